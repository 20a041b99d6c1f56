/* A session's life: its states, its frames and its end. */
#include "openxr.h"

#include "platform/platform.h"

#define STEREO XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO
enum { MOST_FAREWELL_FRAMES = 100 };
/* A runtime that fails a call in every frame for this long is taken for lost. */
#define FAILURE_PATIENCE_S 2.0
#define STAGE_PATIENCE_S 1.0

bool xr_check(headset *self, XrResult result) {
    xr_restore_context(self);
    self->is_lost |= result == XR_ERROR_SESSION_LOST || result == XR_ERROR_INSTANCE_LOST;
    self->call_failed |= result == XR_ERROR_RUNTIME_FAILURE || result == XR_ERROR_CALL_ORDER_INVALID;
    return XR_SUCCEEDED(result);
}

snw_pose xr_play_pose(const headset *self, XrPosef pose) {
    return (snw_pose){{pose.position.x, pose.position.y - self->floor_m, pose.position.z},
                      {pose.orientation.x, pose.orientation.y, pose.orientation.z, pose.orientation.w}};
}

/* Its flags are zero where the call fails. */
static XrSpaceLocation locate_in(headset *self, XrSpace space, XrSpace base) {
    XrSpaceLocation location = {.type = XR_TYPE_SPACE_LOCATION};
    if (!xr_check(self, self->xr.LocateSpace(space, base, self->frame.predictedDisplayTime, &location)))
        location.locationFlags = 0;
    return location;
}

/* A pose that is valid but not tracked is the runtime's guess, which drifts and then jumps. */
snw_pose xr_locate(headset *self, XrSpace space) {
    const XrSpaceLocationFlags tracked =
        XR_SPACE_LOCATION_POSITION_VALID_BIT | XR_SPACE_LOCATION_ORIENTATION_VALID_BIT |
        XR_SPACE_LOCATION_POSITION_TRACKED_BIT | XR_SPACE_LOCATION_ORIENTATION_TRACKED_BIT;
    XrSpaceLocation location = locate_in(self, space, self->play_space);
    return (location.locationFlags & tracked) == tracked ? xr_play_pose(self, location.pose) : (snw_pose){0};
}

/* A runtime lists a stage even where no room has been set up, and then locates nothing in it. Returns whether the play
 * space has changed. */
static bool check_stage(headset *self, double elapsed_s) {
    if (self->space_type != XR_REFERENCE_SPACE_TYPE_STAGE)
        return false;
    bool is_missing =
        !(locate_in(self, self->head_space, self->play_space).locationFlags & XR_SPACE_LOCATION_POSITION_VALID_BIT) &&
        locate_in(self, self->head_space, self->local_space).locationFlags & XR_SPACE_LOCATION_POSITION_TRACKED_BIT;
    self->stage_missing_s = is_missing ? self->stage_missing_s + elapsed_s : 0;
    if (self->stage_missing_s < STAGE_PATIENCE_S)
        return false;
    xr_leave_stage(self);
    return true;
}

/* Begins or ends the session where its state asks for that, so a call that failed is made again. */
static void follow_state(headset *self) {
    if (self->state == XR_SESSION_STATE_READY && !self->is_running) {
        XrSessionBeginInfo info = {XR_TYPE_SESSION_BEGIN_INFO, NULL, STEREO};
        self->is_running = xr_check(self, self->xr.BeginSession(self->session, &info));
        self->frame.predictedDisplayTime = 0;
        self->frame_is_due = false;
    } else if (self->state == XR_SESSION_STATE_STOPPING && self->is_running) {
        self->is_running = !xr_check(self, self->xr.EndSession(self->session));
    }
}

static void give_up_on_lasting_failure(headset *self) {
    double now_s = platform_clock_s();
    self->failing_since_s = !self->call_failed ? 0 : self->failing_since_s > 0 ? self->failing_since_s : now_s;
    self->is_lost |= self->call_failed && now_s - self->failing_since_s > FAILURE_PATIENCE_S;
    self->call_failed = false;
}

static void poll_events(headset *self) {
    for (;;) {
        union {
            XrEventDataBuffer any;
            XrEventDataSessionStateChanged session;
            XrEventDataReferenceSpaceChangePending space;
        } event = {.any.type = XR_TYPE_EVENT_DATA_BUFFER};
        XrResult result = self->xr.PollEvent(self->instance, &event.any);
        if (!xr_check(self, result) || result == XR_EVENT_UNAVAILABLE)
            return;
        self->is_lost |= event.any.type == XR_TYPE_EVENT_DATA_INSTANCE_LOSS_PENDING;
        if (event.any.type == XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED)
            self->state = event.session.state;
        self->is_lost |= self->state == XR_SESSION_STATE_LOSS_PENDING;
        if (event.any.type == XR_TYPE_EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING &&
            event.space.referenceSpaceType == self->space_type)
            self->recentre_time = event.space.changeTime;
    }
}

/* A second wait would block until the frame of the first has begun. */
static bool start_frame(headset *self) {
    XrFrameState next = {.type = XR_TYPE_FRAME_STATE};
    if (!self->frame_is_due) {
        if (!xr_check(self, self->xr.WaitFrame(self->session, NULL, &next)))
            return false;
        self->frame = next;
    }
    self->frame_is_due = !xr_check(self, self->xr.BeginFrame(self->session, NULL));
    return !self->frame_is_due;
}

headset_phase headset_begin_frame(headset *self, headset_frame *out_frame) {
    *out_frame = (headset_frame){0};
    give_up_on_lasting_failure(self);
    poll_events(self);
    follow_state(self);
    XrTime before = self->frame.predictedDisplayTime;
    if (self->is_lost || !self->is_running || self->state == XR_SESSION_STATE_STOPPING || !start_frame(self))
        return self->is_lost ? HEADSET_LOST : self->state == XR_SESSION_STATE_EXITING ? HEADSET_QUIT : HEADSET_IDLE;
    XrTime now = self->frame.predictedDisplayTime;
    out_frame->elapsed_s = before ? 1e-9 * (double)(now - before) : 0;
    out_frame->is_focused = self->state == XR_SESSION_STATE_FOCUSED;
    out_frame->was_recentred = self->recentre_time && now >= self->recentre_time;
    self->recentre_time = out_frame->was_recentred ? 0 : self->recentre_time;
    out_frame->was_recentred |= check_stage(self, out_frame->elapsed_s);
    out_frame->head = xr_locate(self, self->head_space);
    if (pose_is_tracked(out_frame->head))
        self->raw_head_m = out_frame->head.position.y + self->floor_m;
    xr_read_controllers(self, out_frame);
    return HEADSET_RUNNING;
}

bool headset_assume_floor(headset *self, double eye_height_m) {
    if (self->space_type == XR_REFERENCE_SPACE_TYPE_STAGE)
        return false;
    self->floor_m = self->raw_head_m - eye_height_m;
    return true;
}

/* Copies the picture that was just drawn into the eye's swapchain. */
static bool submit_eye(headset *self, int eye, image *capture) {
    XrSwapchain swapchain = self->swapchains[eye];
    image_stage *stage = &self->image_stages[eye];
    XrSwapchainImageWaitInfo wait = {XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO, NULL, XR_INFINITE_DURATION};
    if (*stage == IMAGE_TO_ACQUIRE &&
        xr_check(self, self->xr.AcquireSwapchainImage(swapchain, NULL, &self->image_indices[eye])))
        *stage = IMAGE_TO_WAIT_FOR;
    if (*stage == IMAGE_TO_WAIT_FOR && xr_check(self, self->xr.WaitSwapchainImage(swapchain, &wait)))
        *stage = IMAGE_TO_RELEASE;
    if (*stage != IMAGE_TO_RELEASE)
        return false;
    uint32_t index = self->image_indices[eye];
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, self->eye_framebuffer);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, self->images[eye][index].image, 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, self->target.framebuffer);
    glBlitFramebuffer(0, 0, self->width, self->height, 0, 0, self->width, self->height, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
    if (capture)
        image_read(capture, self->eye_framebuffer, self->width, self->height, eye, 2);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    if (xr_check(self, self->xr.ReleaseSwapchainImage(swapchain, NULL)))
        *stage = IMAGE_TO_ACQUIRE;
    return *stage == IMAGE_TO_ACQUIRE;
}

/* With no position the runtime still turns the view, which is kinder than none. */
static bool locate_eyes(headset *self, XrView views[2]) {
    XrViewLocateInfo info = {XR_TYPE_VIEW_LOCATE_INFO, NULL, STEREO, self->frame.predictedDisplayTime,
                             self->play_space};
    XrViewState state = {.type = XR_TYPE_VIEW_STATE};
    uint32_t count;
    if (!xr_check(self, self->xr.LocateViews(self->session, &info, &state, 2, &count, views)) ||
        !(state.viewStateFlags & XR_VIEW_STATE_ORIENTATION_VALID_BIT))
        return false;
    for (int eye = 0; eye < 2; eye++) {
        if (state.viewStateFlags & XR_VIEW_STATE_POSITION_VALID_BIT)
            self->eye_positions[eye] = views[eye].pose.position;
        views[eye].pose.position = self->eye_positions[eye];
    }
    return true;
}

static void end_frame(headset *self, const XrCompositionLayerProjectionView *eyes) {
    XrCompositionLayerProjection projection = {
        XR_TYPE_COMPOSITION_LAYER_PROJECTION, NULL, 0, self->play_space, 2, eyes};
    const XrCompositionLayerBaseHeader *layers[] = {(const XrCompositionLayerBaseHeader *)&projection};
    XrFrameEndInfo info = {XR_TYPE_FRAME_END_INFO, NULL,         self->frame.predictedDisplayTime,
                           self->blend_mode,       eyes ? 1 : 0, eyes ? layers : NULL};
    xr_check(self, self->xr.EndFrame(self->session, &info));
}

void headset_end_frame(headset *self, renderer *painter, const picture *frame, snw_pose origin, bool is_under_water,
                       image *capture) {
    XrView views[2] = {{.type = XR_TYPE_VIEW}, {.type = XR_TYPE_VIEW}};
    XrCompositionLayerProjectionView eyes[2];
    bool drawn = self->frame.shouldRender && locate_eyes(self, views);
    for (int eye = 0; drawn && eye < 2; eye++) {
        XrFovf fov = views[eye].fov;
        camera view = {snw_pose_mul(origin, xr_play_pose(self, views[eye].pose)),
                       tanf(fov.angleLeft),
                       tanf(fov.angleRight),
                       tanf(fov.angleDown),
                       tanf(fov.angleUp),
                       self->width,
                       self->height,
                       .is_first_person = true,
                       .is_under_water = is_under_water};
        renderer_draw(painter, frame, &view, self->target.framebuffer);
        drawn = submit_eye(self, eye, capture);
        eyes[eye] =
            (XrCompositionLayerProjectionView){XR_TYPE_COMPOSITION_LAYER_PROJECTION_VIEW,
                                               NULL,
                                               views[eye].pose,
                                               fov,
                                               {self->swapchains[eye], {{0, 0}, {self->width, self->height}}, 0}};
    }
    end_frame(self, drawn ? eyes : NULL);
}

void xr_end_session(headset *self) {
    headset_frame unused;
    if (self->is_running && !self->is_lost && xr_check(self, self->xr.RequestExitSession(self->session)))
        for (int k = 0; k < MOST_FAREWELL_FRAMES && headset_begin_frame(self, &unused) == HEADSET_RUNNING; k++)
            end_frame(self, NULL);
}

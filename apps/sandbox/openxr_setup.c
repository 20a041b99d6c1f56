/* From no OpenXR at all to a session with its spaces and swapchains. Each step returns NULL, or why it failed. */
#include "openxr.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

#define STEREO XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO
enum { MOST_CHOICES = 128, MOST_EXTENSIONS = 512 };
/* Asking a runtime for its headset is cheap. Starting one that does not answer is not, so those pauses grow. */
#define FIRST_PAUSE_S 0.5
#define LONGEST_PAUSE_S 30.0

static bool has_extension(PFN_xrGetInstanceProcAddr find, const char *name) {
    PFN_xrEnumerateInstanceExtensionProperties enumerate;
    XrExtensionProperties offered[MOST_EXTENSIONS];
    uint32_t count = 0;
    for (int k = 0; k < MOST_EXTENSIONS; k++)
        offered[k] = (XrExtensionProperties){.type = XR_TYPE_EXTENSION_PROPERTIES};
    if (XR_FAILED(find(XR_NULL_HANDLE, "xrEnumerateInstanceExtensionProperties", (PFN_xrVoidFunction *)&enumerate)) ||
        XR_FAILED(enumerate(NULL, MOST_EXTENSIONS, &count, offered)))
        return false;
    for (uint32_t k = 0; k < count; k++)
        if (strcmp(offered[k].extensionName, name) == 0)
            return true;
    return false;
}

static const char *create_instance(headset *self) {
    PFN_xrGetInstanceProcAddr find = self->search.find;
    PFN_xrCreateInstance create;
    self->has_vive_trackers = has_extension(find, XR_HTCX_VIVE_TRACKER_INTERACTION_EXTENSION_NAME);
    const char *const extensions[] = {XR_KHR_OPENGL_ENABLE_EXTENSION_NAME,
                                      XR_HTCX_VIVE_TRACKER_INTERACTION_EXTENSION_NAME};
    XrInstanceCreateInfo info = {
        .type = XR_TYPE_INSTANCE_CREATE_INFO,
        .enabledExtensionCount = 1 + self->has_vive_trackers,
        .enabledExtensionNames = extensions,
        .applicationInfo = {"Sinew sandbox", SNW_VERSION, "Sinew", SNW_VERSION, XR_MAKE_VERSION(1, 0, 0)}};
    XrResult result = find(XR_NULL_HANDLE, "xrCreateInstance", (PFN_xrVoidFunction *)&create);
    if (XR_SUCCEEDED(result))
        result = create(&info, &self->instance);
    if (!xr_check(self, result))
        return result == XR_ERROR_EXTENSION_NOT_PRESENT ? "the OpenXR runtime has no OpenGL"
                                                        : "no OpenXR runtime answers";
    bool complete = true;
#define FIND(name) complete &= XR_SUCCEEDED(find(self->instance, "xr" #name, (PFN_xrVoidFunction *)&self->xr.name));
    XR_FUNCTIONS(FIND)
#undef FIND
    return complete ? NULL : "the OpenXR runtime lacks a function of OpenXR 1.0";
}

static const char *create_session(headset *self) {
    XrGraphicsRequirementsOpenGLKHR needs = {.type = XR_TYPE_GRAPHICS_REQUIREMENTS_OPENGL_KHR};
    if (!xr_check(self, self->xr.GetOpenGLGraphicsRequirementsKHR(self->instance, self->system, &needs)) ||
        XR_MAKE_VERSION(epoxy_gl_version() / 10, epoxy_gl_version() % 10, 0) < needs.minApiVersionSupported)
        return "the OpenXR runtime needs a newer OpenGL";
    return xr_create_session(self);
}

static bool create_space(headset *self, XrReferenceSpaceType type, XrSpace *out_space) {
    XrReferenceSpaceCreateInfo info = {XR_TYPE_REFERENCE_SPACE_CREATE_INFO, NULL, type, {.orientation.w = 1}};
    return xr_check(self, self->xr.CreateReferenceSpace(self->session, &info, out_space));
}

void xr_leave_stage(headset *self) {
    self->play_space = self->local_space;
    self->space_type = XR_REFERENCE_SPACE_TYPE_LOCAL;
    if (!self->search.options.without_stage)
        fputs("sinew: the OpenXR runtime cannot locate a stage, so the floor is taken from your stature\n", stderr);
}

static const char *create_spaces(headset *self) {
    XrReferenceSpaceType types[MOST_CHOICES];
    uint32_t count = 0;
    if (!xr_check(self, self->xr.EnumerateReferenceSpaces(self->session, MOST_CHOICES, &count, types)) ||
        !create_space(self, XR_REFERENCE_SPACE_TYPE_LOCAL, &self->local_space) ||
        !create_space(self, XR_REFERENCE_SPACE_TYPE_VIEW, &self->head_space))
        return "the OpenXR runtime gives no space to play in";
    self->space_type = XR_REFERENCE_SPACE_TYPE_STAGE;
    while (count && types[count - 1] != self->space_type)
        count--;
    if (self->search.options.without_stage || !count || !create_space(self, self->space_type, &self->play_space))
        xr_leave_stage(self);
    return NULL;
}

static const char *create_swapchains(headset *self, bool plain) {
    const xr_functions *xr = &self->xr;
    XrViewConfigurationView views[2] = {{.type = XR_TYPE_VIEW_CONFIGURATION_VIEW},
                                        {.type = XR_TYPE_VIEW_CONFIGURATION_VIEW}};
    XrEnvironmentBlendMode modes[MOST_CHOICES];
    int64_t formats[MOST_CHOICES];
    uint32_t count = 0;
    if (!xr_check(self, xr->EnumerateViewConfigurationViews(self->instance, self->system, STEREO, 2, &count, views)) ||
        !xr_check(self, xr->EnumerateEnvironmentBlendModes(self->instance, self->system, STEREO, MOST_CHOICES, &count,
                                                           modes)) ||
        !xr_check(self, xr->EnumerateSwapchainFormats(self->session, MOST_CHOICES, &count, formats)))
        return "the headset has no stereo view";
    while (count && formats[count - 1] != GL_SRGB8_ALPHA8)
        count--;
    if (!count)
        return "the OpenXR runtime has no sRGB format";
    self->blend_mode = modes[0];
    self->width = (int)views[0].recommendedImageRectWidth / (plain ? 2 : 1);
    self->height = (int)views[0].recommendedImageRectHeight / (plain ? 2 : 1);
    XrSwapchainCreateInfo info = {XR_TYPE_SWAPCHAIN_CREATE_INFO,
                                  NULL,
                                  0,
                                  XR_SWAPCHAIN_USAGE_COLOR_ATTACHMENT_BIT | XR_SWAPCHAIN_USAGE_TRANSFER_DST_BIT,
                                  GL_SRGB8_ALPHA8,
                                  1,
                                  (uint32_t)self->width,
                                  (uint32_t)self->height,
                                  1,
                                  1,
                                  1};
    for (int eye = 0; eye < 2; eye++) {
        for (int i = 0; i < MOST_SWAPCHAIN_IMAGES; i++)
            self->images[eye][i].type = XR_TYPE_SWAPCHAIN_IMAGE_OPENGL_KHR;
        if (!xr_check(self, xr->CreateSwapchain(self->session, &info, &self->swapchains[eye])) ||
            !xr_check(self, xr->EnumerateSwapchainImages(self->swapchains[eye], MOST_SWAPCHAIN_IMAGES, &count,
                                                         (XrSwapchainImageBaseHeader *)self->images[eye])))
            return "the OpenXR runtime gives no swapchain";
    }
    self->target = render_target_create(self->width, self->height, plain ? 0 : 4, GL_SRGB8_ALPHA8);
    glGenFramebuffers(1, &self->eye_framebuffer);
    return NULL;
}

headset *headset_create(struct GLFWwindow *window, headset_options options) {
    size_t capacity = 0;
    headset *self = grow(NULL, &capacity, 1, sizeof *self);
    self->search = (headset_search){.window = window, .options = options, .pause_s = FIRST_PAUSE_S};
    self->search.reason = xr_find_loader(self);
    return self;
}

const char *headset_connect(headset *self) {
    headset_search *search = &self->search;
    if (!search->find || platform_clock_s() < search->next_attempt_s)
        return search->reason;
    const char *reason = self->instance ? NULL : create_instance(self);
    XrSystemGetInfo wanted = {XR_TYPE_SYSTEM_GET_INFO, NULL, XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY};
    XrResult found = reason ? XR_SUCCESS : self->xr.GetSystem(self->instance, &wanted, &self->system);
    reason = xr_check(self, found) ? reason : "the OpenXR runtime finds no headset";
    reason = reason ? reason : create_session(self);
    reason = reason ? reason : create_spaces(self);
    reason = reason ? reason : create_swapchains(self, search->options.plain);
    reason = reason ? reason : xr_create_actions(self) ? NULL : "the OpenXR runtime refuses the controllers' actions";
    search->reason = reason;
    if (found == XR_ERROR_FORM_FACTOR_UNAVAILABLE)
        search->next_attempt_s = platform_clock_s() + FIRST_PAUSE_S;
    else if (reason)
        headset_disconnect(self);
    else
        search->pause_s = FIRST_PAUSE_S;
    return reason;
}

void headset_disconnect(headset *self) {
    xr_end_session(self);
    render_target_free(&self->target);
    glDeleteFramebuffers(1, &self->eye_framebuffer);
    if (self->session)
        xr_check(self, self->xr.DestroySession(self->session));
    if (self->instance && self->xr.DestroyInstance)
        xr_check(self, self->xr.DestroyInstance(self->instance));
    *self = (headset){.search = self->search};
    self->search.reason = self->search.reason ? self->search.reason : "the headset is lost";
    self->search.next_attempt_s = platform_clock_s() + self->search.pause_s;
    self->search.pause_s = fmin(2 * self->search.pause_s, LONGEST_PAUSE_S);
}

void headset_destroy(headset *self) {
    if (self)
        headset_disconnect(self);
    free(self);
}

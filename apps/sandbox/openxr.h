/* The headset from the inside. */
#ifndef SINEW_SANDBOX_OPENXR_H
#define SINEW_SANDBOX_OPENXR_H

#include "headset.h"

#include <epoxy/gl.h>
#ifdef _WIN32
#include <epoxy/wgl.h>
#include <unknwn.h>
#define XR_USE_PLATFORM_WIN32
#else
#include <epoxy/glx.h>
#define XR_USE_PLATFORM_XLIB
#endif
#define XR_NO_PROTOTYPES
#define XR_USE_GRAPHICS_API_OPENGL
#include <openxr/openxr_platform.h>

/* clang-format off */
#define XR_FUNCTIONS(X) \
    X(DestroyInstance) X(GetSystem) X(GetOpenGLGraphicsRequirementsKHR) X(CreateSession) X(DestroySession) \
    X(BeginSession) X(EndSession) X(RequestExitSession) X(PollEvent) X(EnumerateReferenceSpaces) \
    X(CreateReferenceSpace) X(LocateSpace) X(EnumerateViewConfigurationViews) X(EnumerateEnvironmentBlendModes) \
    X(EnumerateSwapchainFormats) X(CreateSwapchain) X(EnumerateSwapchainImages) X(AcquireSwapchainImage) \
    X(WaitSwapchainImage) X(ReleaseSwapchainImage) X(WaitFrame) X(BeginFrame) X(EndFrame) X(LocateViews) \
    X(StringToPath) X(CreateActionSet) X(CreateAction) X(SuggestInteractionProfileBindings) X(CreateActionSpace) \
    X(AttachSessionActionSets) X(SyncActions) X(GetActionStateBoolean) X(GetActionStateFloat) \
    X(GetActionStateVector2f) X(ApplyHapticFeedback)
/* clang-format on */

typedef struct xr_functions {
#define DECLARE(name) PFN_xr##name name;
    XR_FUNCTIONS(DECLARE)
#undef DECLARE
} xr_functions;

typedef enum action {
    ACTION_GRIP,
    ACTION_AIM,
    ACTION_SQUEEZE,
    ACTION_SELECT,
    ACTION_STICK,
    ACTION_MENU,
    ACTION_HAPTIC,
    ACTION_COUNT
} action;
enum { MOST_SWAPCHAIN_IMAGES = 16 };

/* What a swapchain's image waits for. A call that fails is made again in the next frame. */
typedef enum image_stage { IMAGE_TO_ACQUIRE, IMAGE_TO_WAIT_FOR, IMAGE_TO_RELEASE } image_stage;

/* What outlasts a session. */
typedef struct headset_search {
    struct GLFWwindow *window;
    headset_options options;
    PFN_xrGetInstanceProcAddr find; /* NULL where there is no loader */
    const char *reason;             /* why the last attempt failed */
    double next_attempt_s, pause_s;
} headset_search;

struct headset {
    headset_search search;
    xr_functions xr;
    XrInstance instance;
    XrSystemId system;
    XrSession session;
    XrSessionState state;
    bool is_running, is_lost;
    bool frame_is_due;      /* it has been waited for, and not begun */
    bool call_failed;       /* since the last frame began */
    double failing_since_s; /* 0 while frames go well */

    XrSpace play_space, local_space, head_space;
    double stage_missing_s; /* how long the head has had a place in the local space, and none on the stage */
    XrReferenceSpaceType space_type;
    double floor_m;    /* in the runtime's space, where that has no floor of its own */
    double raw_head_m; /* the head's last height there */
    XrTime recentre_time;

    XrEnvironmentBlendMode blend_mode;
    XrSwapchain swapchains[2];
    XrSwapchainImageOpenGLKHR images[2][MOST_SWAPCHAIN_IMAGES];
    image_stage image_stages[2];
    uint32_t image_indices[2];
    int width, height;
    render_target target;
    GLuint eye_framebuffer;
    XrFrameState frame;
    XrVector3f eye_positions[2]; /* the last valid ones */

    XrActionSet action_set;
    XrAction actions[ACTION_COUNT];
    XrPath hands[2];
    XrSpace hand_spaces[2][2]; /* by side, then grip and aim */
    bool has_vive_trackers;    /* the runtime has their extension */
    XrSpace worn_spaces[SNW_MAX_BODY_TRACKERS];
    int worn_count;
};

/* Whether a call went well. Every call passes through here: it notes a lost session or instance, and gets the
 * OpenGL context back. */
bool xr_check(headset *self, XrResult result);
snw_pose xr_play_pose(const headset *self, XrPosef pose);
/* At the frame's display time; all zero where it is not tracked. */
snw_pose xr_locate(headset *self, XrSpace space);
/* Asks a running session to stop, and gives it empty frames until it has. */
void xr_end_session(headset *self);
/* Plays in the local space from now on, and says so where the stage was wanted. */
void xr_leave_stage(headset *self);

/* openxr_system.c: what differs between X11 and Windows. Each returns NULL, or why it failed. */
const char *xr_find_loader(headset *self);
const char *xr_create_session(headset *self);
/* A runtime may leave a context of its own current, or none. */
void xr_restore_context(const headset *self);

/* openxr_input.c */
bool xr_create_actions(headset *self);
void xr_read_controllers(headset *self, headset_frame *out_frame);

#endif

/* The headset from the inside. */
#ifndef SINEW_SANDBOX_OPENXR_H
#define SINEW_SANDBOX_OPENXR_H

#include "headset.h"

#include <epoxy/gl.h>
#include <epoxy/glx.h>
#define XR_NO_PROTOTYPES
#define XR_USE_PLATFORM_XLIB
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

struct headset {
    xr_functions xr;
    XrInstance instance;
    XrSystemId system;
    XrSession session;
    XrSessionState state;
    bool is_running, is_lost;

    XrSpace play_space, head_space;
    XrReferenceSpaceType space_type;
    double floor_m;    /* in the runtime's space, where that has no floor of its own */
    double raw_head_m; /* the head's last height there */
    XrTime recentre_time;

    XrEnvironmentBlendMode blend_mode;
    XrSwapchain swapchains[2];
    XrSwapchainImageOpenGLKHR images[2][MOST_SWAPCHAIN_IMAGES];
    int width, height;
    render_target target;
    GLuint eye_framebuffer;
    XrFrameState frame;
    XrVector3f eye_positions[2]; /* the last valid ones */

    XrActionSet action_set;
    XrAction actions[ACTION_COUNT];
    XrPath hands[2];
    XrSpace hand_spaces[2][2]; /* by side, then grip and aim */
};

/* Whether a call went well. It notes a lost session or instance. */
bool xr_check(headset *self, XrResult result);
snw_pose xr_play_pose(const headset *self, XrPosef pose);
/* At the frame's display time; all zero where it is not tracked. */
snw_pose xr_locate(headset *self, XrSpace space);

/* openxr_input.c */
bool xr_create_actions(headset *self);
void xr_read_controllers(headset *self, controller out_hands[2]);

#endif

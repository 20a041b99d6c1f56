/* A runtime with a head and two hands that stand still. It holds the program to OpenXR's order of calls, and prints
 * "runtime: ..." on stderr for each fault of the program's and for each frame that holds a picture in both eyes.
 *
 * XR_SCRIPT lists words of the form NAME=FIRST-LAST. Where NAME is a call's, without "xr", those of its calls fail,
 * counted from 1. The other names are of frames:
 *   guessed   the right hand and the head are valid, but not tracked, and have drifted by a metre
 *   no_stage  nothing can be located on the stage
 *   thief     calls leave no OpenGL context current
 *   worn      the runtime has Vive trackers, on the hips and the feet, each with another's role; give it from frame 0
 *   kick      the right foot is raised
 *   menu      the menu buttons are pressed
 *   point     the left hand points at the menu's row for calibration
 *   aside     the left stick is pushed to the right
 *   lose      the session is lost
 *   quit      the runtime asks the program to end */
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each call takes few of its arguments. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

enum { FRAME_NS = 50000000, MOST_EVENTS = 8, MOST_CALLS = 64 };
#define HEAD_HEIGHT_M 1.5F
#define CALIBRATION_ROW_M (4.5F * 0.055F) /* above the eyes */

typedef struct space {
    XrVector3f position; /* on the stage */
} space;
static space stage, local = {{0, HEAD_HEIGHT_M, 0}}, head = {{0, HEAD_HEIGHT_M, 0}},
                    hands[2] = {{{-0.25F, 1.1F, -0.3F}}, {{0.25F, 1.1F, -0.3F}}},
                    worn[3] = {{{0.09F, 0.1F, 0}}, {{0, 0.9F, -0.1F}}, {{-0.09F, 0.1F, 0}}}, unworn;

typedef struct swapchain {
    GLuint texture;
    enum { RELEASED, ACQUIRED, WRITABLE } state;
    bool has_picture;
} swapchain;

static int frame; /* it counts through all sessions */
static struct {
#ifdef _WIN32
    XrGraphicsBindingOpenGLWin32KHR binding;
#else
    XrGraphicsBindingOpenGLXlibKHR binding;
#endif
    XrSessionState events[MOST_EVENTS], state;
    int event_count, swapchain_count;
    bool is_running, is_waited, is_begun;
    swapchain swapchains[2];
} session;

static bool script_says(const char *name, int count) {
    char word[64];
    snprintf(word, sizeof word, " %s=", name);
    const char *found = getenv("XR_SCRIPT") ? strstr(getenv("XR_SCRIPT"), word) : NULL;
    char *dash;
    return found && count >= strtol(found + strlen(word), &dash, 10) && count <= strtol(dash + 1, NULL, 10);
}

bool script_holds(const char *name) {
    return script_says(name, frame);
}

bool script_fails(const char *name) {
    static const char *names[MOST_CALLS];
    static int counts[MOST_CALLS];
    int k = 0;
    while (names[k] && names[k] != name)
        k++;
    names[k] = name;
    bool fails = script_says(name, ++counts[k]);
    if (fails)
        fprintf(stderr, "runtime: failed %s\n", name);
    return fails;
}

static XrResult fault(const char *call) {
    fprintf(stderr, "runtime: fault: %s is out of order\n", call);
    return XR_ERROR_CALL_ORDER_INVALID;
}

static void hold_context(bool held) {
#ifdef _WIN32
    wglMakeCurrent(session.binding.hDC, held ? session.binding.hGLRC : NULL);
#else
    glXMakeCurrent(session.binding.xDisplay, held ? session.binding.glxDrawable : None,
                   held ? session.binding.glxContext : NULL);
#endif
}

/* The end of a call that may touch OpenGL. */
static XrResult succeed_with_graphics(void) {
    if (script_says("thief", frame))
        hold_context(false);
    return XR_SUCCESS;
}

static void enter(XrSessionState state) {
    session.events[session.event_count++] = session.state = state;
}

/* ---- Instance and session ---- */

static XrResult CreateInstance(const XrInstanceCreateInfo *info, XrInstance *out) {
    FAIL_IF_SCRIPTED();
    *out = (XrInstance)&frame;
    return XR_SUCCESS;
}

static XrResult DestroyInstance(XrInstance instance) {
    return XR_SUCCESS;
}

static XrResult GetSystem(XrInstance instance, const XrSystemGetInfo *info, XrSystemId *out) {
    *out = 1;
    return script_fails(__func__) ? XR_ERROR_FORM_FACTOR_UNAVAILABLE : XR_SUCCESS;
}

static XrResult CreateSession(XrInstance instance, const XrSessionCreateInfo *info, XrSession *out) {
    FAIL_IF_SCRIPTED();
    memset(&session, 0, sizeof session);
    memcpy(&session.binding, info->next, sizeof session.binding);
    enter(XR_SESSION_STATE_IDLE);
    enter(XR_SESSION_STATE_READY);
    *out = (XrSession)&session;
    return succeed_with_graphics();
}

static XrResult DestroySession(XrSession handle) {
    return succeed_with_graphics();
}

static XrResult BeginSession(XrSession handle, const XrSessionBeginInfo *info) {
    FAIL_IF_SCRIPTED();
    if (session.state != XR_SESSION_STATE_READY)
        return fault(__func__);
    session.is_running = true;
    enter(XR_SESSION_STATE_SYNCHRONIZED);
    enter(XR_SESSION_STATE_VISIBLE);
    enter(XR_SESSION_STATE_FOCUSED);
    return XR_SUCCESS;
}

static XrResult RequestExitSession(XrSession handle) {
    enter(XR_SESSION_STATE_STOPPING);
    return XR_SUCCESS;
}

static XrResult EndSession(XrSession handle) {
    FAIL_IF_SCRIPTED();
    if (session.state != XR_SESSION_STATE_STOPPING)
        return fault(__func__);
    session.is_running = false;
    enter(XR_SESSION_STATE_IDLE);
    enter(XR_SESSION_STATE_EXITING);
    return XR_SUCCESS;
}

static XrResult PollEvent(XrInstance instance, XrEventDataBuffer *out) {
    FAIL_IF_SCRIPTED();
    if (!session.event_count)
        return XR_EVENT_UNAVAILABLE;
    XrEventDataSessionStateChanged event = {XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED, NULL, (XrSession)&session,
                                            session.events[0], 1};
    memcpy(out, &event, sizeof event);
    memmove(session.events, session.events + 1, (size_t)--session.event_count * sizeof *session.events);
    return XR_SUCCESS;
}

/* ---- Spaces ---- */

static XrResult CreateReferenceSpace(XrSession handle, const XrReferenceSpaceCreateInfo *info, XrSpace *out) {
    FAIL_IF_SCRIPTED();
    XrReferenceSpaceType type = info->referenceSpaceType;
    *out = (XrSpace)(type == XR_REFERENCE_SPACE_TYPE_STAGE   ? &stage
                     : type == XR_REFERENCE_SPACE_TYPE_LOCAL ? &local
                                                             : &head);
    return XR_SUCCESS;
}

static XrResult CreateActionSpace(XrSession handle, const XrActionSpaceCreateInfo *info, XrSpace *out) {
    XrPath path = info->subactionPath;
    *out = (XrSpace)(path < PATH_WAIST    ? &hands[path - PATH_LEFT]
                     : path < PATH_UNWORN ? &worn[path - PATH_WAIST]
                                          : &unworn);
    return XR_SUCCESS;
}

/* Views and spaces have the same flags. */
static XrFlags64 locate(const space *what, const space *base, XrPosef *out) {
    const XrFlags64 valid = XR_SPACE_LOCATION_POSITION_VALID_BIT | XR_SPACE_LOCATION_ORIENTATION_VALID_BIT,
                    tracked = XR_SPACE_LOCATION_POSITION_TRACKED_BIT | XR_SPACE_LOCATION_ORIENTATION_TRACKED_BIT;
    bool is_guessed = what != &hands[0] && script_says("guessed", frame);
    *out = (XrPosef){{0, 0, 0, 1},
                     {what->position.x + (float)is_guessed, what->position.y - base->position.y, what->position.z}};
    out->position.y += what == &worn[0] && script_holds("kick") ? 0.3F : 0;
    if (what == &hands[0] && script_holds("point"))
        out->position.y = HEAD_HEIGHT_M + CALIBRATION_ROW_M;
    if (what == &unworn)
        return 0;
    return base == &stage && script_says("no_stage", frame) ? 0 : is_guessed ? valid : valid | tracked;
}

static XrResult LocateSpace(XrSpace what, XrSpace base, XrTime time, XrSpaceLocation *out) {
    FAIL_IF_SCRIPTED();
    out->locationFlags = locate((space *)what, (space *)base, &out->pose);
    return time > 0 ? XR_SUCCESS : fault(__func__);
}

static XrResult LocateViews(XrSession handle, const XrViewLocateInfo *info, XrViewState *state, uint32_t room,
                            uint32_t *count, XrView *out) {
    FAIL_IF_SCRIPTED();
    *count = 2;
    for (int eye = 0; eye < 2; eye++) {
        state->viewStateFlags = locate(&head, (space *)info->space, &out[eye].pose);
        out[eye].pose.position.x += eye ? 0.03F : -0.03F;
        out[eye].fov = (XrFovf){-0.8F, 0.8F, 0.8F, -0.8F};
    }
    return XR_SUCCESS;
}

/* ---- Frames ---- */

static XrResult CreateSwapchain(XrSession handle, const XrSwapchainCreateInfo *info, XrSwapchain *out) {
    FAIL_IF_SCRIPTED();
    swapchain *chain = &session.swapchains[session.swapchain_count++];
    hold_context(true);
    glGenTextures(1, &chain->texture);
    glBindTexture(GL_TEXTURE_2D, chain->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, (GLsizei)info->width, (GLsizei)info->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, NULL);
    *out = (XrSwapchain)chain;
    return succeed_with_graphics();
}

static XrResult EnumerateSwapchainImages(XrSwapchain chain, uint32_t room, uint32_t *count,
                                         XrSwapchainImageBaseHeader *out) {
    *count = 1;
    ((XrSwapchainImageOpenGLKHR *)out)->image = ((swapchain *)chain)->texture;
    return XR_SUCCESS;
}

static XrResult AcquireSwapchainImage(XrSwapchain handle, const XrSwapchainImageAcquireInfo *info, uint32_t *out) {
    FAIL_IF_SCRIPTED();
    swapchain *chain = (swapchain *)handle;
    if (chain->state != RELEASED)
        return fault(__func__);
    chain->state = ACQUIRED;
    *out = 0;
    return succeed_with_graphics();
}

static XrResult WaitSwapchainImage(XrSwapchain handle, const XrSwapchainImageWaitInfo *info) {
    FAIL_IF_SCRIPTED();
    swapchain *chain = (swapchain *)handle;
    if (chain->state != ACQUIRED)
        return fault(__func__);
    chain->state = WRITABLE;
    return succeed_with_graphics();
}

/* Whether the texture holds more than a few colours. It is left black, so that an old picture does not count again. */
static bool take_picture(GLuint texture) {
    static uint32_t pixels[EYE_PIXELS * EYE_PIXELS];
    GLint before, size, changes = 0;
    hold_context(true);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &before);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &size);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int i = 1; i < size * size; i++)
        changes += pixels[i] != pixels[i - 1];
    memset(pixels, 0, sizeof pixels);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glBindTexture(GL_TEXTURE_2D, (GLuint)before);
    return changes > 2 * size;
}

static XrResult ReleaseSwapchainImage(XrSwapchain handle, const XrSwapchainImageReleaseInfo *info) {
    FAIL_IF_SCRIPTED();
    swapchain *chain = (swapchain *)handle;
    if (chain->state != WRITABLE)
        return fault(__func__);
    *chain = (swapchain){chain->texture, RELEASED, take_picture(chain->texture)};
    return succeed_with_graphics();
}

static XrResult WaitFrame(XrSession handle, const XrFrameWaitInfo *info, XrFrameState *out) {
    FAIL_IF_SCRIPTED();
    if (!session.is_running || session.is_waited)
        return fault(__func__);
    session.is_waited = true;
    *out = (XrFrameState){XR_TYPE_FRAME_STATE, NULL, (XrTime)++frame * FRAME_NS, FRAME_NS, XR_TRUE};
    if (script_says("quit", frame) && session.state != XR_SESSION_STATE_STOPPING)
        enter(XR_SESSION_STATE_STOPPING);
    return script_says("lose", frame) ? XR_ERROR_SESSION_LOST : XR_SUCCESS;
}

static XrResult BeginFrame(XrSession handle, const XrFrameBeginInfo *info) {
    FAIL_IF_SCRIPTED();
    if (!session.is_waited)
        return fault(__func__);
    session.is_waited = false;
    session.is_begun = true;
    return succeed_with_graphics();
}

static XrResult EndFrame(XrSession handle, const XrFrameEndInfo *info) {
    FAIL_IF_SCRIPTED();
    if (!session.is_begun)
        return fault(__func__);
    session.is_begun = false;
    if (info->layerCount && session.swapchains[0].has_picture && session.swapchains[1].has_picture)
        fprintf(stderr, "runtime: shown %d\n", frame);
    session.swapchains[0].has_picture = session.swapchains[1].has_picture = false;
    return succeed_with_graphics();
}

/* ---- The loader's way in ---- */

static XrResult GetInstanceProcAddr(XrInstance instance, const char *name, PFN_xrVoidFunction *out) {
    static const named_call own_calls[] = {CALL(GetInstanceProcAddr),
                                           CALL(CreateInstance),
                                           CALL(DestroyInstance),
                                           CALL(GetSystem),
                                           CALL(CreateSession),
                                           CALL(DestroySession),
                                           CALL(BeginSession),
                                           CALL(RequestExitSession),
                                           CALL(EndSession),
                                           CALL(PollEvent),
                                           CALL(CreateReferenceSpace),
                                           CALL(CreateActionSpace),
                                           CALL(LocateSpace),
                                           CALL(LocateViews),
                                           CALL(CreateSwapchain),
                                           CALL(EnumerateSwapchainImages),
                                           CALL(AcquireSwapchainImage),
                                           CALL(WaitSwapchainImage),
                                           CALL(ReleaseSwapchainImage),
                                           CALL(WaitFrame),
                                           CALL(BeginFrame),
                                           CALL(EndFrame),
                                           {0}};
    *out = NULL;
    for (int table = 0; table < 2; table++)
        for (const named_call *entry = table ? inert_calls : own_calls; entry->name; entry++)
            *out = strcmp(entry->name, name) == 0 ? entry->call : *out;
    return *out ? XR_SUCCESS : XR_ERROR_FUNCTION_UNSUPPORTED;
}

/* XrNegotiateRuntimeRequest, which only newer headers declare. */
typedef struct runtime_request {
    uint32_t type, version;
    size_t size;
    uint32_t interface_version;
    XrVersion api_version;
    PFN_xrGetInstanceProcAddr find;
} runtime_request;

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
    XrResult xrNegotiateLoaderRuntimeInterface(const void *loader, runtime_request *request);

XrResult xrNegotiateLoaderRuntimeInterface(const void *loader, runtime_request *request) {
#ifdef _WIN32
    HMODULE pinned; /* the script has to outlast an instance */
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (LPCWSTR)&frame,
                       &pinned);
#endif
    request->interface_version = 1;
    request->api_version = XR_MAKE_VERSION(1, 0, 0);
    request->find = GetInstanceProcAddr;
    return XR_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters) */

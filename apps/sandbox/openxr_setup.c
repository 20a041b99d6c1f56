/* From no OpenXR at all to a session with its spaces and swapchains. Each step returns NULL, or why it failed. */
#include "openxr.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#define GLFW_EXPOSE_NATIVE_GLX
#define GLFW_NATIVE_INCLUDE_NONE
typedef XID RRCrtc, RROutput; /* all that GLFW's header wants of Xrandr's */
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define STEREO XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO
enum { MOST_CHOICES = 128 };

static const char *create_instance(headset *self) {
    /* The loader stays for good: a runtime may keep threads of its own. */
    void *loader = dlopen("libopenxr_loader.so.1", RTLD_NOW | RTLD_LOCAL);
    void *entry = loader ? dlsym(loader, "xrGetInstanceProcAddr") : NULL;
    PFN_xrGetInstanceProcAddr find;
    PFN_xrCreateInstance create;
    if (!entry)
        return "the OpenXR loader is not installed";
    memcpy(&find, &entry, sizeof find);
    setenv("XR_LOADER_DEBUG", "none", 0); /* else it explains a missing runtime at length */
    const char *const extensions[] = {XR_KHR_OPENGL_ENABLE_EXTENSION_NAME};
    XrInstanceCreateInfo info = {
        .type = XR_TYPE_INSTANCE_CREATE_INFO,
        .enabledExtensionCount = 1,
        .enabledExtensionNames = extensions,
        .applicationInfo = {"Sinew sandbox", SNW_VERSION, "Sinew", SNW_VERSION, XR_MAKE_VERSION(1, 0, 0)}};
    XrResult result = find(XR_NULL_HANDLE, "xrCreateInstance", (PFN_xrVoidFunction *)&create);
    if (XR_SUCCEEDED(result))
        result = create(&info, &self->instance);
    if (XR_FAILED(result))
        return result == XR_ERROR_EXTENSION_NOT_PRESENT ? "the OpenXR runtime has no OpenGL"
                                                        : "no OpenXR runtime answers";
    bool complete = true;
#define FIND(name) complete &= XR_SUCCEEDED(find(self->instance, "xr" #name, (PFN_xrVoidFunction *)&self->xr.name));
    XR_FUNCTIONS(FIND)
#undef FIND
    return complete ? NULL : "the OpenXR runtime lacks a function of OpenXR 1.0";
}

static const char *create_session(headset *self, GLFWwindow *window) {
    XrSystemGetInfo wanted = {XR_TYPE_SYSTEM_GET_INFO, NULL, XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY};
    XrGraphicsRequirementsOpenGLKHR needs = {.type = XR_TYPE_GRAPHICS_REQUIREMENTS_OPENGL_KHR};
    if (!xr_check(self, self->xr.GetSystem(self->instance, &wanted, &self->system)))
        return "the OpenXR runtime finds no headset";
    if (!xr_check(self, self->xr.GetOpenGLGraphicsRequirementsKHR(self->instance, self->system, &needs)) ||
        XR_MAKE_VERSION(epoxy_gl_version() / 10, epoxy_gl_version() % 10, 0) < needs.minApiVersionSupported)
        return "the OpenXR runtime needs a newer OpenGL";
    XrGraphicsBindingOpenGLXlibKHR binding = {.type = XR_TYPE_GRAPHICS_BINDING_OPENGL_XLIB_KHR,
                                              .xDisplay = glfwGetX11Display(),
                                              .glxDrawable = glfwGetGLXWindow(window),
                                              .glxContext = glfwGetGLXContext(window)};
    int config_id = 0, count = 0, visual = 0;
    glXQueryContext(binding.xDisplay, binding.glxContext, GLX_FBCONFIG_ID, &config_id);
    GLXFBConfig *configs = glXChooseFBConfig(binding.xDisplay, DefaultScreen(binding.xDisplay),
                                             (int[]){GLX_FBCONFIG_ID, config_id, None}, &count);
    if (!configs)
        return "the window has no GLX configuration";
    binding.glxFBConfig = configs[0];
    free(configs); /* XFree does just this, and Xlib is not linked */
    glXGetFBConfigAttrib(binding.xDisplay, binding.glxFBConfig, GLX_VISUAL_ID, &visual);
    binding.visualid = (uint32_t)visual;
    XrSessionCreateInfo info = {XR_TYPE_SESSION_CREATE_INFO, &binding, 0, self->system};
    return xr_check(self, self->xr.CreateSession(self->instance, &info, &self->session))
               ? NULL
               : "the OpenXR runtime refuses a session";
}

static bool create_space(headset *self, XrReferenceSpaceType type, XrSpace *out_space) {
    XrReferenceSpaceCreateInfo info = {XR_TYPE_REFERENCE_SPACE_CREATE_INFO, NULL, type, {.orientation.w = 1}};
    return xr_check(self, self->xr.CreateReferenceSpace(self->session, &info, out_space));
}

static const char *create_spaces(headset *self, bool without_stage) {
    XrReferenceSpaceType types[MOST_CHOICES];
    uint32_t count = 0;
    self->space_type = XR_REFERENCE_SPACE_TYPE_LOCAL;
    if (!without_stage && xr_check(self, self->xr.EnumerateReferenceSpaces(self->session, MOST_CHOICES, &count, types)))
        for (uint32_t i = 0; i < count; i++)
            self->space_type = types[i] == XR_REFERENCE_SPACE_TYPE_STAGE ? types[i] : self->space_type;
    bool made = create_space(self, self->space_type, &self->play_space) &&
                create_space(self, XR_REFERENCE_SPACE_TYPE_VIEW, &self->head_space);
    return made ? NULL : "the OpenXR runtime gives no space to play in";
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

headset *headset_open(GLFWwindow *window, headset_options options, const char **out_reason) {
    size_t capacity = 0;
    headset *self = grow(NULL, &capacity, 1, sizeof *self);
    const char *reason =
        glfwGetPlatform() == GLFW_PLATFORM_X11 ? create_instance(self) : "OpenXR needs X11 or XWayland";
    reason = reason ? reason : create_session(self, window);
    reason = reason ? reason : create_spaces(self, options.without_stage);
    reason = reason ? reason : create_swapchains(self, options.plain);
    reason = reason ? reason : xr_create_actions(self) ? NULL : "the OpenXR runtime refuses the controllers' actions";
    *out_reason = reason;
    if (reason)
        headset_close(self);
    /* A runtime may have made another context current. */
    glfwMakeContextCurrent(window);
    return reason ? NULL : self;
}

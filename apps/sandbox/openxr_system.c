/* OpenXR's loader and its binding to OpenGL, on Windows and on X11. The loader stays for good, since a runtime may
 * keep threads of its own. */
#include "openxr.h"

#define GLFW_INCLUDE_NONE
#define GLFW_NATIVE_INCLUDE_NONE
#ifdef _WIN32
#define GLFW_EXPOSE_NATIVE_WGL
#define GLFW_EXPOSE_NATIVE_WIN32
#else
#define GLFW_EXPOSE_NATIVE_X11
#define GLFW_EXPOSE_NATIVE_GLX
typedef XID RRCrtc, RROutput; /* all that GLFW's header wants of Xrandr's */
#include <dlfcn.h>
#endif
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <stdlib.h>
#include <string.h>

static const char *create_session(headset *self, const void *binding) {
    XrSessionCreateInfo info = {XR_TYPE_SESSION_CREATE_INFO, binding, 0, self->system};
    return xr_check(self, self->xr.CreateSession(self->instance, &info, &self->session))
               ? NULL
               : "the OpenXR runtime refuses a session";
}

#ifdef _WIN32
const char *xr_find_loader(headset *self) {
    if (!getenv("XR_LOADER_DEBUG"))
        _putenv("XR_LOADER_DEBUG=none"); /* else it explains a missing runtime at length */
    HMODULE loader = LoadLibraryExW(L"openxr_loader.dll", NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    FARPROC entry = loader ? GetProcAddress(loader, "xrGetInstanceProcAddr") : NULL;
    memcpy(&self->search.find, &entry, sizeof entry);
    return entry ? NULL : "openxr_loader.dll is not beside the program";
}

const char *xr_create_session(headset *self) {
    XrGraphicsBindingOpenGLWin32KHR binding = {XR_TYPE_GRAPHICS_BINDING_OPENGL_WIN32_KHR, NULL, wglGetCurrentDC(),
                                               glfwGetWGLContext(self->search.window)};
    return create_session(self, &binding);
}

void xr_restore_context(const headset *self) {
    GLFWwindow *window = self->search.window;
    if (wglGetCurrentContext() != glfwGetWGLContext(window) ||
        WindowFromDC(wglGetCurrentDC()) != glfwGetWin32Window(window))
        glfwMakeContextCurrent(window);
}
#else
const char *xr_find_loader(headset *self) {
    if (glfwGetPlatform() != GLFW_PLATFORM_X11)
        return "OpenXR needs X11 or XWayland";
    setenv("XR_LOADER_DEBUG", "none", 0); /* else it explains a missing runtime at length */
    void *loader = dlopen("libopenxr_loader.so.1", RTLD_NOW | RTLD_LOCAL);
    void *entry = loader ? dlsym(loader, "xrGetInstanceProcAddr") : NULL;
    memcpy(&self->search.find, &entry, sizeof entry);
    return entry ? NULL : "the OpenXR loader is not installed";
}

const char *xr_create_session(headset *self) {
    XrGraphicsBindingOpenGLXlibKHR binding = {.type = XR_TYPE_GRAPHICS_BINDING_OPENGL_XLIB_KHR,
                                              .xDisplay = glfwGetX11Display(),
                                              .glxDrawable = glfwGetGLXWindow(self->search.window),
                                              .glxContext = glfwGetGLXContext(self->search.window)};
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
    return create_session(self, &binding);
}

void xr_restore_context(const headset *self) {
    GLFWwindow *window = self->search.window;
    if (glXGetCurrentContext() != glfwGetGLXContext(window) || glXGetCurrentDrawable() != glfwGetGLXWindow(window))
        glfwMakeContextCurrent(window);
}
#endif

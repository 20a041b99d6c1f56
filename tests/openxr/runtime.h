/* A small OpenXR runtime that follows a script: see runtime.c. */
#ifndef SINEW_TESTS_OPENXR_RUNTIME_H
#define SINEW_TESTS_OPENXR_RUNTIME_H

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
#include <stdbool.h>

enum { EYE_PIXELS = 96 };

typedef struct named_call {
    const char *name;
    PFN_xrVoidFunction call;
} named_call;
#define CALL(name)                                                                                                     \
    { "xr" #name, (PFN_xrVoidFunction)(name) }

/* Those whose answers never change. The table ends with an all-zero entry. */
extern const named_call inert_calls[];

/* Paths, as StringToPath gives them. */
enum { PATH_LEFT = 1, PATH_RIGHT, PATH_WAIST, PATH_LEFT_FOOT, PATH_RIGHT_FOOT, PATH_UNWORN };

/* Whether the script has this name for the present frame. */
bool script_holds(const char *name);
/* Counts a call, and says whether the script fails it. */
bool script_fails(const char *name);
#define FAIL_IF_SCRIPTED()                                                                                             \
    if (script_fails(__func__))                                                                                        \
    return XR_ERROR_RUNTIME_FAILURE

#endif

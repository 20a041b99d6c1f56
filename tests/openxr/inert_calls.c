#include "runtime.h"

#include <string.h>

/* Each takes few of its arguments. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

static uint64_t menu_action;

static XrResult list(const void *items, uint32_t count, size_t size, uint32_t room, uint32_t *out_count, void *out) {
    *out_count = count;
    if (room && room < count)
        return XR_ERROR_SIZE_INSUFFICIENT;
    if (room)
        memcpy(out, items, count * size);
    return XR_SUCCESS;
}

static XrResult EnumerateInstanceExtensionProperties(const char *layer, uint32_t room, uint32_t *count,
                                                     XrExtensionProperties *out) {
    XrExtensionProperties all[] = {
        {XR_TYPE_EXTENSION_PROPERTIES, NULL, XR_KHR_OPENGL_ENABLE_EXTENSION_NAME, 1},
        {XR_TYPE_EXTENSION_PROPERTIES, NULL, XR_HTCX_VIVE_TRACKER_INTERACTION_EXTENSION_NAME, 1}};
    return list(all, script_holds("worn") ? 2 : 1, sizeof *all, room, count, out);
}

static XrResult GetOpenGLGraphicsRequirementsKHR(XrInstance instance, XrSystemId system,
                                                 XrGraphicsRequirementsOpenGLKHR *out) {
    out->minApiVersionSupported = XR_MAKE_VERSION(3, 3, 0);
    return XR_SUCCESS;
}

static XrResult EnumerateReferenceSpaces(XrSession session, uint32_t room, uint32_t *count, XrReferenceSpaceType *out) {
    const XrReferenceSpaceType types[] = {XR_REFERENCE_SPACE_TYPE_VIEW, XR_REFERENCE_SPACE_TYPE_LOCAL,
                                          XR_REFERENCE_SPACE_TYPE_STAGE};
    return list(types, 3, sizeof *types, room, count, out);
}

static XrResult EnumerateViewConfigurationViews(XrInstance instance, XrSystemId system, XrViewConfigurationType type,
                                                uint32_t room, uint32_t *count, XrViewConfigurationView *out) {
    XrViewConfigurationView view = {
        XR_TYPE_VIEW_CONFIGURATION_VIEW, NULL, EYE_PIXELS, EYE_PIXELS, EYE_PIXELS, EYE_PIXELS, 1, 1};
    return list((XrViewConfigurationView[]){view, view}, 2, sizeof view, room, count, out);
}

static XrResult EnumerateEnvironmentBlendModes(XrInstance instance, XrSystemId system, XrViewConfigurationType type,
                                               uint32_t room, uint32_t *count, XrEnvironmentBlendMode *out) {
    return list(&(XrEnvironmentBlendMode){XR_ENVIRONMENT_BLEND_MODE_OPAQUE}, 1, sizeof *out, room, count, out);
}

static XrResult EnumerateSwapchainFormats(XrSession session, uint32_t room, uint32_t *count, int64_t *out) {
    return list(&(int64_t){GL_SRGB8_ALPHA8}, 1, sizeof *out, room, count, out);
}

static XrResult StringToPath(XrInstance instance, const char *text, XrPath *out) {
    const char *role = strstr(text, "/user/vive_tracker_htcx/role/");
    *out = !role                        ? (strstr(text, "right") ? PATH_RIGHT : PATH_LEFT)
           : strstr(role, "waist")      ? PATH_WAIST
           : strstr(role, "left_foot")  ? PATH_LEFT_FOOT
           : strstr(role, "right_foot") ? PATH_RIGHT_FOOT
                                        : PATH_UNWORN;
    return XR_SUCCESS;
}

static XrResult CreateActionSet(XrInstance instance, const XrActionSetCreateInfo *info, XrActionSet *out) {
    *out = (XrActionSet)instance;
    return XR_SUCCESS;
}

static XrResult CreateAction(XrActionSet set, const XrActionCreateInfo *info, XrAction *out) {
    *out = strcmp(info->actionName, "menu") == 0 ? (XrAction)&menu_action : (XrAction)set;
    return XR_SUCCESS;
}

static XrResult SuggestInteractionProfileBindings(XrInstance instance,
                                                  const XrInteractionProfileSuggestedBinding *bindings) {
    return XR_SUCCESS;
}

static XrResult AttachSessionActionSets(XrSession session, const XrSessionActionSetsAttachInfo *info) {
    return XR_SUCCESS;
}

static XrResult SyncActions(XrSession session, const XrActionsSyncInfo *info) {
    FAIL_IF_SCRIPTED();
    return XR_SUCCESS;
}

static XrResult GetActionStateBoolean(XrSession session, const XrActionStateGetInfo *info, XrActionStateBoolean *out) {
    FAIL_IF_SCRIPTED();
    out->currentState = info->action == (XrAction)&menu_action && script_holds("menu");
    out->isActive = true;
    return XR_SUCCESS;
}

static XrResult GetActionStateFloat(XrSession session, const XrActionStateGetInfo *info, XrActionStateFloat *out) {
    FAIL_IF_SCRIPTED();
    out->isActive = true;
    return XR_SUCCESS;
}

static XrResult GetActionStateVector2f(XrSession session, const XrActionStateGetInfo *info,
                                       XrActionStateVector2f *out) {
    FAIL_IF_SCRIPTED();
    if (info->subactionPath == PATH_LEFT)
        out->currentState = (XrVector2f){script_holds("aside"), 0};
    out->isActive = true;
    return XR_SUCCESS;
}

static XrResult ApplyHapticFeedback(XrSession session, const XrHapticActionInfo *info,
                                    const XrHapticBaseHeader *pulse) {
    return XR_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

const named_call inert_calls[] = {CALL(EnumerateInstanceExtensionProperties),
                                  CALL(GetOpenGLGraphicsRequirementsKHR),
                                  CALL(EnumerateReferenceSpaces),
                                  CALL(EnumerateViewConfigurationViews),
                                  CALL(EnumerateEnvironmentBlendModes),
                                  CALL(EnumerateSwapchainFormats),
                                  CALL(StringToPath),
                                  CALL(CreateActionSet),
                                  CALL(CreateAction),
                                  CALL(SuggestInteractionProfileBindings),
                                  CALL(AttachSessionActionSets),
                                  CALL(SyncActions),
                                  CALL(GetActionStateBoolean),
                                  CALL(GetActionStateFloat),
                                  CALL(GetActionStateVector2f),
                                  CALL(ApplyHapticFeedback),
                                  {0}};

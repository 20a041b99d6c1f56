/* Controllers and Vive trackers: their actions, bindings and haptics. */
#include "openxr.h"

#include <stdio.h>

#define PULSE_NS 25000000

static const struct {
    const char *name, *shown_name;
    XrActionType type;
} action_kinds[ACTION_COUNT] = {
    {"hand_pose", "Hand", XR_ACTION_TYPE_POSE_INPUT},          {"aim_pose", "Point", XR_ACTION_TYPE_POSE_INPUT},
    {"squeeze", "Grip", XR_ACTION_TYPE_FLOAT_INPUT},           {"select", "Select", XR_ACTION_TYPE_BOOLEAN_INPUT},
    {"stick", "Walk and turn", XR_ACTION_TYPE_VECTOR2F_INPUT}, {"menu", "Menu", XR_ACTION_TYPE_BOOLEAN_INPUT},
    {"impact", "Impact", XR_ACTION_TYPE_VIBRATION_OUTPUT},
};

/* Paths below /user/hand/SIDE/input. */
typedef struct profile {
    const char *name, *squeeze, *select, *stick, *menus[2];
} profile;

static const profile profiles[] = {
    {"oculus/touch_controller", "squeeze/value", "trigger/value", "thumbstick", {"menu/click", "b/click"}},
    {"valve/index_controller", "squeeze/value", "trigger/click", "thumbstick", {"b/click", "b/click"}},
    {"htc/vive_controller", "squeeze/click", "trigger/click", "trackpad", {"menu/click", "menu/click"}},
    {"khr/simple_controller", "select/click", "select/click", NULL, {"menu/click", "menu/click"}},
};

/* A runtime shows only trackers that have been given a role. Calibration finds where each is really worn. */
static const char *const worn_roles[SNW_MAX_BODY_TRACKERS] = {"waist",     "left_foot",  "right_foot", "chest",
                                                              "left_knee", "right_knee", "left_elbow", "right_elbow"};

static const char *const side_names[] = {"left", "right"};

static XrPath path_of(headset *self, const char *text) {
    XrPath path = XR_NULL_PATH;
    xr_check(self, self->xr.StringToPath(self->instance, text, &path));
    return path;
}

/* A runtime may refuse a profile that it does not know, and the others still serve. */
static void suggest_bindings(headset *self, const profile *device) {
    XrActionSuggestedBinding bindings[2 * ACTION_COUNT];
    uint32_t count = 0;
    char text[XR_MAX_PATH_LENGTH];
    for (int side = 0; side < 2; side++) {
        const char *const parts[ACTION_COUNT] = {"grip/pose",   "aim/pose",          device->squeeze, device->select,
                                                 device->stick, device->menus[side], "haptic"};
        for (int k = 0; k < ACTION_COUNT; k++) {
            if (!parts[k])
                continue;
            snprintf(text, sizeof text, "/user/hand/%s/%s/%s", side_names[side],
                     k == ACTION_HAPTIC ? "output" : "input", parts[k]);
            bindings[count++] = (XrActionSuggestedBinding){self->actions[k], path_of(self, text)};
        }
    }
    snprintf(text, sizeof text, "/interaction_profiles/%s", device->name);
    XrInteractionProfileSuggestedBinding suggestion = {XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING, NULL,
                                                       path_of(self, text), count, bindings};
    if (!xr_check(self, self->xr.SuggestInteractionProfileBindings(self->instance, &suggestion)))
        fprintf(stderr, "sinew: warning: the runtime refuses the bindings for %s\n", device->name);
}

/* Play goes on without them where any of this fails. */
static void create_worn_spaces(headset *self) {
    XrPath roles[SNW_MAX_BODY_TRACKERS];
    XrActionSuggestedBinding bindings[SNW_MAX_BODY_TRACKERS];
    char text[XR_MAX_PATH_LENGTH];
    for (int k = 0; k < SNW_MAX_BODY_TRACKERS; k++) {
        snprintf(text, sizeof text, "/user/vive_tracker_htcx/role/%s", worn_roles[k]);
        roles[k] = path_of(self, text);
    }
    XrAction pose = XR_NULL_HANDLE;
    XrActionCreateInfo info = {XR_TYPE_ACTION_CREATE_INFO, NULL,  "body_pose",   XR_ACTION_TYPE_POSE_INPUT,
                               SNW_MAX_BODY_TRACKERS,      roles, "Body tracker"};
    bool made = xr_check(self, self->xr.CreateAction(self->action_set, &info, &pose));
    for (int k = 0; k < SNW_MAX_BODY_TRACKERS; k++) {
        snprintf(text, sizeof text, "/user/vive_tracker_htcx/role/%s/input/grip/pose", worn_roles[k]);
        bindings[k] = (XrActionSuggestedBinding){pose, path_of(self, text)};
    }
    XrInteractionProfileSuggestedBinding suggestion = {XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING, NULL,
                                                       path_of(self, "/interaction_profiles/htc/vive_tracker_htcx"),
                                                       SNW_MAX_BODY_TRACKERS, bindings};
    made = made && xr_check(self, self->xr.SuggestInteractionProfileBindings(self->instance, &suggestion));
    for (int k = 0; made && k < SNW_MAX_BODY_TRACKERS; k++) {
        XrActionSpaceCreateInfo space = {XR_TYPE_ACTION_SPACE_CREATE_INFO, NULL, pose, roles[k], {.orientation.w = 1}};
        made = xr_check(self, self->xr.CreateActionSpace(self->session, &space, &self->worn_spaces[k]));
    }
    self->worn_count = made ? SNW_MAX_BODY_TRACKERS : 0;
    if (!made)
        fprintf(stderr, "sinew: warning: the runtime refuses the bindings for Vive trackers\n");
}

bool xr_create_actions(headset *self) {
    const xr_functions *xr = &self->xr;
    XrActionSetCreateInfo set = {
        .type = XR_TYPE_ACTION_SET_CREATE_INFO, .actionSetName = "play", .localizedActionSetName = "Play"};
    self->hands[SNW_LEFT] = path_of(self, "/user/hand/left");
    self->hands[SNW_RIGHT] = path_of(self, "/user/hand/right");
    bool made = xr_check(self, xr->CreateActionSet(self->instance, &set, &self->action_set));
    for (int k = 0; made && k < ACTION_COUNT; k++) {
        XrActionCreateInfo info = {.type = XR_TYPE_ACTION_CREATE_INFO,
                                   .actionType = action_kinds[k].type,
                                   .countSubactionPaths = 2,
                                   .subactionPaths = self->hands};
        snprintf(info.actionName, sizeof info.actionName, "%s", action_kinds[k].name);
        snprintf(info.localizedActionName, sizeof info.localizedActionName, "%s", action_kinds[k].shown_name);
        made = xr_check(self, xr->CreateAction(self->action_set, &info, &self->actions[k]));
    }
    for (size_t i = 0; made && i < sizeof profiles / sizeof *profiles; i++)
        suggest_bindings(self, &profiles[i]);
    for (int k = 0; made && k < 4; k++) {
        XrActionSpaceCreateInfo info = {
            XR_TYPE_ACTION_SPACE_CREATE_INFO, NULL, self->actions[k % 2], self->hands[k / 2], {.orientation.w = 1}};
        made = xr_check(self, xr->CreateActionSpace(self->session, &info, &self->hand_spaces[k / 2][k % 2]));
    }
    if (made && self->has_vive_trackers)
        create_worn_spaces(self);
    XrSessionActionSetsAttachInfo attach = {XR_TYPE_SESSION_ACTION_SETS_ATTACH_INFO, NULL, 1, &self->action_set};
    return made && xr_check(self, xr->AttachSessionActionSets(self->session, &attach));
}

static XrActionStateGetInfo query_of(const headset *self, action which, int side) {
    return (XrActionStateGetInfo){XR_TYPE_ACTION_STATE_GET_INFO, NULL, self->actions[which], self->hands[side]};
}

static bool read_button(headset *self, action which, int side) {
    XrActionStateGetInfo query = query_of(self, which, side);
    XrActionStateBoolean state = {.type = XR_TYPE_ACTION_STATE_BOOLEAN};
    return xr_check(self, self->xr.GetActionStateBoolean(self->session, &query, &state)) && state.isActive &&
           state.currentState;
}

void xr_read_controllers(headset *self, headset_frame *out_frame) {
    XrActiveActionSet active = {self->action_set, XR_NULL_PATH};
    XrActionsSyncInfo sync = {XR_TYPE_ACTIONS_SYNC_INFO, NULL, 1, &active};
    XrResult result = self->xr.SyncActions(self->session, &sync);
    if (!xr_check(self, result) || result == XR_SESSION_NOT_FOCUSED)
        return;
    for (int k = 0; k < self->worn_count; k++)
        out_frame->worn[k] = xr_locate(self, self->worn_spaces[k]);
    for (int side = 0; side < 2; side++) {
        XrActionStateGetInfo squeeze_query = query_of(self, ACTION_SQUEEZE, side),
                             stick_query = query_of(self, ACTION_STICK, side);
        XrActionStateFloat squeeze = {.type = XR_TYPE_ACTION_STATE_FLOAT};
        XrActionStateVector2f stick = {.type = XR_TYPE_ACTION_STATE_VECTOR2F};
        xr_check(self, self->xr.GetActionStateFloat(self->session, &squeeze_query, &squeeze));
        xr_check(self, self->xr.GetActionStateVector2f(self->session, &stick_query, &stick));
        out_frame->hands[side] = (controller){xr_locate(self, self->hand_spaces[side][ACTION_GRIP]),
                                              xr_locate(self, self->hand_spaces[side][ACTION_AIM]),
                                              squeeze.isActive,
                                              squeeze.currentState,
                                              stick.currentState.x,
                                              stick.currentState.y,
                                              read_button(self, ACTION_SELECT, side),
                                              read_button(self, ACTION_MENU, side)};
    }
}

void headset_vibrate(headset *self, snw_side side, double strength) {
    XrHapticActionInfo target = {XR_TYPE_HAPTIC_ACTION_INFO, NULL, self->actions[ACTION_HAPTIC], self->hands[side]};
    XrHapticVibration pulse = {XR_TYPE_HAPTIC_VIBRATION, NULL, PULSE_NS, XR_FREQUENCY_UNSPECIFIED,
                               (float)snw_clamp(strength, 0, 1)};
    xr_check(self, self->xr.ApplyHapticFeedback(self->session, &target, (const XrHapticBaseHeader *)&pulse));
}

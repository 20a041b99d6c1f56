/* Calibration: which body tracker is which, and how each is strapped on. Lengths are for the reference body. */
#include "base/def.h"
#include "base/error.h"
#include "humanoid/rig.h"
#include "player/sense/trackers.h"
#include "player/settings.h"

/* Of someone who stands upright and looks ahead. */
#define EYE_HEIGHT_WITHIN_SHARE 0.12
#define MOST_HEAD_TILT_RAD (35 * SNW_DEGREE)
/* A tracker belongs to a bone if it is within these of it: in height, and as seen from above. A knee's is too high for
 * a foot and too low for the hips, and a chest's is too high. */
#define HIGHEST_OVER_ANKLE_M 0.2
#define HIPS_WITHIN_HEIGHT_M 0.25
#define WITHIN_LEVEL_M 0.35
/* Closer than this across the body, two trackers cannot be told for left and right. */
#define LEAST_FEET_APART_M 0.04

enum { NO_SOURCE = -1 };

typedef struct standing_body {
    snw_pose bones[BODY_TRACKER_COUNT];
    double size;
} standing_body;

/* The T-pose, under the head and facing as it does. The hips hang from the head, and the feet are on the floor. */
static standing_body stand_under(const proportions *body, snw_pose head) {
    snw_quat heading = quat_from_yaw(quat_twist_angle(head.rotation, VEC3_UP));
    snw_vec3 skull = snw_sub(head.position, snw_rotate(head.rotation, body->eye));
    snw_pose rest = {snw_sub(skull, snw_rotate(heading, body->origins[LINK_HEAD])), heading};
    standing_body standing = {{{snw_transform(rest, body->origins[LINK_PELVIS]), heading}}, body->size};
    rest.position.y = 0;
    for (int side = 0; side < 2; side++) {
        snw_vec3 ankle = snw_get_rig_info(body->rig)->bones[SNW_BONE_LEFT_FOOT + side].position_m;
        standing.bones[SNW_TRACKER_LEFT_FOOT + side] =
            snw_make_pose(snw_transform(rest, snw_scale(ankle, body->rig_scale)), heading);
    }
    return standing;
}

static snw_status check_posture(const proportions *body, snw_pose head, snw_error *error) {
    double upright_m = body->origins[LINK_HEAD].y + body->eye.y;
    if (fabs(head.position.y - upright_m) > EYE_HEIGHT_WITHIN_SHARE * upright_m)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the eyes are %.2f m high, and would be %.2f m for a person of this stature: stand upright, "
                         "or set the stature first",
                         head.position.y, upright_m);
    if (snw_rotate(head.rotation, VEC3_UP).y < cos(MOST_HEAD_TILT_RAD))
        return error_set(error, SNW_BAD_ARGUMENT, "the head is tilted: look straight ahead");
    return SNW_OK;
}

static snw_vec3 place_from(const standing_body *standing, int bone, snw_pose tracker_pose) {
    return snw_scale(snw_untransform(standing->bones[bone], tracker_pose.position), 1 / standing->size);
}

/* Elbows hang at about the height of a belt, so the nearest wins. */
static int32_t find_hips(const standing_body *standing, const snw_pose *devices) {
    int32_t found = NO_SOURCE;
    double nearest = INFINITY;
    for (int32_t k = 0; k < SNW_MAX_BODY_TRACKERS; k++) {
        snw_vec3 place = place_from(standing, SNW_TRACKER_HIPS, devices[k]);
        if (tracker_is_valid(devices[k]) && fabs(place.y) < HIPS_WITHIN_HEIGHT_M &&
            snw_length(vec3_horizontal(place)) < WITHIN_LEVEL_M && snw_length(place) < nearest) {
            nearest = snw_length(place);
            found = k;
        }
    }
    return found;
}

static snw_status find_feet(const standing_body *standing, const snw_pose *devices, int32_t out_sources[2],
                            snw_error *error) {
    int32_t found[SNW_MAX_BODY_TRACKERS], count = 0;
    double rightward[SNW_MAX_BODY_TRACKERS];
    for (int32_t k = 0; k < SNW_MAX_BODY_TRACKERS; k++) {
        snw_vec3 place = snw_lerp(place_from(standing, SNW_TRACKER_LEFT_FOOT, devices[k]),
                                  place_from(standing, SNW_TRACKER_RIGHT_FOOT, devices[k]), 0.5);
        if (tracker_is_valid(devices[k]) && fabs(place.y) < HIGHEST_OVER_ANKLE_M &&
            snw_length(vec3_horizontal(place)) < WITHIN_LEVEL_M) {
            found[count] = k;
            rightward[count++] = place.x;
        }
    }
    if (count > 2)
        return error_set(error, SNW_BAD_ARGUMENT, "%d trackers are at the feet: move away from those that are not worn",
                         (int)count);
    if (count == 0)
        return SNW_OK;
    double apart = count == 2 ? rightward[0] - rightward[1] : 2 * rightward[0];
    if (fabs(apart) < LEAST_FEET_APART_M)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "left and right cannot be told apart: stand with the feet side by side, under the hips");
    out_sources[apart > 0] = found[0];
    out_sources[apart < 0] = count == 2 ? found[1] : NO_SOURCE;
    return SNW_OK;
}

static snw_status calibrate(const proportions *body, const snw_player_input *input, snw_tracker_mounts *out_mounts,
                            snw_error *error) {
    if (!tracker_is_valid(input->head))
        return error_set(error, SNW_BAD_ARGUMENT, "the head is not tracked");
    snw_pose head = snw_make_pose(input->head.position, snw_quat_normalize(input->head.rotation));
    RETURN_IF_FAILED(check_posture(body, head, error));
    standing_body standing = stand_under(body, head);
    snw_tracker_mounts mounts;
    for (int k = 0; k < SNW_MAX_BODY_TRACKERS; k++) {
        mounts.sources[k] = NO_SOURCE;
        mounts.bones[k] = snw_pose_identity();
    }
    mounts.sources[SNW_TRACKER_HIPS] = find_hips(&standing, input->body_trackers);
    RETURN_IF_FAILED(find_feet(&standing, input->body_trackers, &mounts.sources[SNW_TRACKER_LEFT_FOOT], error));
    bool has_any = false;
    for (int k = 0; k < BODY_TRACKER_COUNT; k++) {
        if (mounts.sources[k] == NO_SOURCE)
            continue;
        snw_pose device = input->body_trackers[mounts.sources[k]];
        device.rotation = snw_quat_normalize(device.rotation);
        mounts.bones[k] = snw_pose_mul(snw_pose_inverse(device), standing.bones[k]);
        has_any = true;
    }
    if (!has_any)
        return error_set(error, SNW_BAD_ARGUMENT, "no tracker is at the hips or on a foot");
    *out_mounts = mounts;
    return SNW_OK;
}

snw_status snw_calibrate_trackers(const snw_player_def *def, const snw_player_input *standing,
                                  snw_tracker_mounts *out_mounts, snw_error *error) {
    if (!out_mounts)
        return error_set(error, SNW_BAD_ARGUMENT, "out_mounts is NULL");
    snw_player_def full;
    snw_player_input input;
    snw_rig *mannequin = NULL;
    RETURN_IF_FAILED(read_player_def(def, &full, error));
    RETURN_IF_FAILED(read_player_input(standing, &input, error));
    if (!full.rig)
        RETURN_IF_FAILED(rig_create_bare_mannequin(DEFAULT_MANNEQUIN, 0, NULL, &mannequin, error));
    proportions body = measure_proportions(full.rig ? full.rig : mannequin, full.stature_m);
    snw_status status = calibrate(&body, &input, out_mounts, error);
    snw_destroy_rig(mannequin);
    return status;
}

snw_status snw_apply_tracker_mounts(const snw_tracker_mounts *mounts, snw_player_input *input, snw_error *error) {
    if (!mounts)
        return error_set(error, SNW_BAD_ARGUMENT, "mounts is NULL");
    snw_player_input devices = {0};
    RETURN_IF_FAILED(def_read(&devices, sizeof devices, input, "player_input", error));
    snw_player_input bones = devices;
    for (int k = 0; k < SNW_MAX_BODY_TRACKERS; k++) {
        int32_t source = mounts->sources[k];
        bones.body_trackers[k] = (snw_pose){0};
        if (source == NO_SOURCE)
            continue;
        if (source < 0 || source >= SNW_MAX_BODY_TRACKERS || !pose_is_usable(mounts->bones[k]))
            return error_set(error, SNW_BAD_ARGUMENT,
                             "mount %d has no valid source or pose: use snw_calibrate_trackers", k);
        snw_pose device = devices.body_trackers[source];
        if (pose_is_usable(device))
            bones.body_trackers[k] =
                snw_pose_mul(snw_make_pose(device.position, snw_quat_normalize(device.rotation)), mounts->bones[k]);
    }
    bones.struct_size = input->struct_size;
    def_write_result(input, input->struct_size, &bones, sizeof bones);
    return SNW_OK;
}

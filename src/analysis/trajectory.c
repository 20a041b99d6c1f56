#include "analysis/trajectory.h"

#include "base/geometry.h"

#include <stdlib.h>
#include <string.h>

#define SMOOTHING_REACH_S 0.8
/* A loop that ends this near the heading that it began with goes straight on. */
#define STRAIGHT_LAP_RAD (10 * SNW_DEGREE)
/* A pelvis that is nearly upside down faces no way in particular. This is the cosine of half its tilt, squared. */
#define LEAST_UPRIGHTNESS 0.25
/* A straight course keeps this near its chord: the sway of a step, as a share of the leg, and a share of its length. */
#define STRAIGHT_SWAY_SHARE 0.08
#define STRAIGHT_BEND_SHARE 0.02
#define SHORTEST_COURSE_SHARE 0.5 /* of the leg */
#define MOST_PELVIS_SWING_RAD (30 * SNW_DEGREE)
/* A body that faces this near to its way, or to a right angle from it, is meant to go along one of its own axes. */
#define MOST_CRAB_RAD (15 * SNW_DEGREE)

void trajectory_read(const snw_clip *clip, waypoint *out) {
    double heading = 0;
    for (int frame = 0; frame < snw_get_clip_info(clip)->frame_count; frame++) {
        snw_body_pose pose;
        snw_get_clip_pose(clip, frame, &pose, NULL);
        snw_quat hips = pose.rotations[SNW_BONE_HIPS];
        if (frame == 0 || hips.w * hips.w + hips.y * hips.y > LEAST_UPRIGHTNESS)
            heading += wrap_angle(quat_twist_angle(hips, VEC3_UP) - heading);
        out[frame] = (waypoint){vec3_horizontal(pose.pelvis_m), heading};
    }
}

/* The pelvis swings with each step, and a clip may be cut anywhere in a swing. On a straight course that is no turn. */
static void straighten(waypoint *path, const snw_clip *clip, bool loop) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    int count = info->frame_count;
    snw_vec3 chord = snw_sub(path[count - 1].position, path[0].position);
    double leg_m = snw_get_rig_info(info->rig)->leg_length_m, length_m = snw_length(chord), mean = 0;
    if (length_m < SHORTEST_COURSE_SHARE * leg_m ||
        (loop && fabs(path[count - 1].heading - path[0].heading) > STRAIGHT_LAP_RAD))
        return;
    for (int frame = 0; frame < count; frame++)
        mean += path[frame].heading / count;
    for (int frame = 0; frame < count; frame++) {
        snw_vec3 aside = vec3_reject(snw_sub(path[frame].position, path[0].position), snw_scale(chord, 1 / length_m));
        if (snw_length(aside) > STRAIGHT_SWAY_SHARE * leg_m + STRAIGHT_BEND_SHARE * length_m ||
            fabs(path[frame].heading - mean) > MOST_PELVIS_SWING_RAD)
            return;
    }
    double crab = wrap_angle(4 * (mean - atan2(-chord.x, -chord.z))) / 4;
    for (int frame = 0; frame < count; frame++)
        path[frame].heading = fabs(crab) < MOST_CRAB_RAD ? mean - crab : mean;
}

/* Past its ends a loop's path repeats, and any other goes on as its own mirror image, so that steady travel stays
 * steady. */
static waypoint waypoint_at(const waypoint *path, int last, int frame, bool loop) {
    if (frame >= 0 && frame <= last)
        return path[frame];
    waypoint end = path[frame < 0 ? 0 : last];
    if (!loop) {
        waypoint inside = path[frame < 0 ? -frame : 2 * last - frame];
        return (waypoint){snw_sub(snw_scale(end.position, 2), inside.position), 2 * end.heading - inside.heading};
    }
    waypoint other_end = path[frame < 0 ? last : 0], inside = path[frame < 0 ? frame + last : frame - last];
    double turn = end.heading - other_end.heading;
    snw_vec3 onward = snw_sub(inside.position, other_end.position);
    if (fabs(wrap_angle(turn)) > STRAIGHT_LAP_RAD)
        onward = snw_rotate(quat_from_yaw(turn), onward);
    return (waypoint){snw_add(end.position, onward), inside.heading + turn};
}

static void blur(const waypoint *path, waypoint *out, int last, int reach, bool loop) {
    for (int frame = 0; frame <= last; frame++) {
        out[frame] = (waypoint){0};
        for (int away = -reach; away <= reach; away++) {
            double weight = (double)(reach + 1 - abs(away)) / (reach + 1) / (reach + 1);
            waypoint near = waypoint_at(path, last, frame + away, loop);
            out[frame].position = snw_add_scaled(out[frame].position, near.position, weight);
            out[frame].heading += weight * near.heading;
        }
    }
}

void trajectory_smooth(waypoint *path, waypoint *spare, const snw_clip *clip, bool loop, bool keeps_up) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    int last = info->frame_count - 1, reach = (int)min_of(SMOOTHING_REACH_S * info->frame_rate_hz, last);
    waypoint *once = spare, *twice = spare + info->frame_count;
    straighten(path, clip, loop);
    blur(path, once, last, reach, loop);
    memcpy(path, once, (size_t)info->frame_count * sizeof *path);
    if (!keeps_up)
        return;
    /* A second blur cuts a corner about as far again, which shows how much to give back. */
    blur(once, twice, last, reach, loop);
    for (int frame = 0; frame <= last; frame++)
        path[frame] = (waypoint){snw_lerp(twice[frame].position, once[frame].position, 2),
                                 mix(twice[frame].heading, once[frame].heading, 2)};
}

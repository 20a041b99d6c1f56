/* Whether the result moves as the performer does: speed, jerk, style, and the seam of a loop. */
#include "retarget/gates.h"

#include <string.h>

/* Jerk below this is none to the eye, and keeps the ratio meaningful for a take that stands still. */
#define UNSEEN_JERK_RAD_S3 20.0
enum { LIMB_BONES = 2 * CHAIN_COUNT, JERK_FRAMES = 4 };

static finding fastest_joint(const snw_performance *who, int frame) {
    double most = 0;
    snw_bone fastest = SNW_BONE_HIPS;
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_vec3 step =
            snw_sub(performance_bones(who, frame)[bone].position, performance_bones(who, frame - 1)[bone].position);
        if (!(snw_dot(step, step) <= most)) {
            most = snw_dot(step, step);
            fastest = bone;
        }
    }
    return (finding){sqrt(most) * who->rate_hz / who->body.human_scale, frame, snw_get_bone_name(fastest), NULL};
}

static void check_speed(inspection *job) {
    snw_gate *gate = &job->gates->gates[GATE_SPEED];
    for (int frame = 1; frame < job->take->period; frame++)
        gate->limit = max_of(fastest_joint(job->take, frame).value, gate->limit);
    finding stretch = {0};
    for (int frame = 1; frame <= job->take->period; frame++)
        gates_follow(job, GATE_SPEED, &stretch,
                     frame < job->take->period ? fastest_joint(&job->result, frame) : (finding){0});
}

typedef struct direction_history {
    snw_vec3 directions[JERK_FRAMES][LIMB_BONES]; /* the newest first */
} direction_history;

/* Returns the summed square of the third differences of the limbs' directions. */
static double push_frame(direction_history *history, const snw_pose *bones) {
    snw_vec3(*past)[LIMB_BONES] = history->directions;
    memmove(past[1], past[0], (JERK_FRAMES - 1) * sizeof past[0]);
    double sum = 0;
    for (int i = 0; i < LIMB_BONES; i++) {
        snw_bone bone = chain_bone(i / 2, i % 2);
        past[0][i] = snw_normalize_or(snw_sub(bones[next_in_chain(bone)].position, bones[bone].position), VEC3_UP);
        snw_vec3 jerk = snw_add_scaled(snw_sub(past[0][i], past[3][i]), snw_sub(past[2][i], past[1][i]), 3);
        sum += snw_dot(jerk, jerk);
    }
    return sum;
}

/* How far out a hanging arm must be held to clear the body's own trunk. */
static double arm_carriage(const body_shape *body) {
    const snw_bone_info *bones = body->rig->bones;
    snw_vec3 shoulder = bones[SNW_BONE_RIGHT_UPPER_ARM].position_m;
    for (int degrees = 0; degrees < 90; degrees++) {
        snw_quat lowered = snw_quat_from_axis(snw_v3(0, 0, 1), (degrees - 90) * SNW_DEGREE);
        snw_vec3 elbow =
            snw_add(shoulder, snw_rotate(lowered, snw_sub(bones[SNW_BONE_RIGHT_LOWER_ARM].position_m, shoulder)));
        capsule forearm = capsule_place(snw_make_pose(elbow, lowered), body->capsules[SNW_BONE_RIGHT_LOWER_ARM]);
        double gap = INFINITY;
        for (snw_bone bone = SNW_BONE_HIPS; bone <= SNW_BONE_UPPER_CHEST; bone++)
            gap = min_of(capsule_gap(forearm, capsule_place(snw_make_pose(bones[bone].position_m, snw_quat_identity()),
                                                            body->capsules[bone]))
                             .distance,
                         gap);
        if (gap >= 0)
            return degrees;
    }
    return 90;
}

/* How far a bone of the performer's arm would have to rise from the trunk to clear this body's bulk. */
static double room_needed(const snw_pose *bones, snw_vec3 direction, double carriage_rad, double own_carriage_rad) {
    if (carriage_rad <= own_carriage_rad)
        return 0;
    double cosine = -snw_dot(direction, snw_rotate(bones[SNW_BONE_UPPER_CHEST].rotation, VEC3_UP));
    return cosine > cos(carriage_rad) ? carriage_rad - max_of(acos(min_of(cosine, 1)), own_carriage_rad) : 0;
}

/* An arm that must stand out from a belly has lost no style by that much. Legs are excused nothing, and good arms do
 * not make up for them. */
static void check_limb_directions(inspection *job) {
    double carriage = arm_carriage(&job->result.body) * SNW_DEGREE,
           own_carriage = arm_carriage(&job->take->body) * SNW_DEGREE, leg_angles = 0;
    direction_history own = {0}, solved = {0};
    finding roughest = {0}, farthest = {0};
    int count = job->take->period;
    double unseen = UNSEEN_JERK_RAD_S3 / pow(job->take->rate_hz, 3), own_jerk = 0, solved_jerk = 0, angles = 0;
    for (int frame = 0; frame < count; frame++) {
        double own_now = push_frame(&own, performance_bones(job->take, frame));
        double solved_now = push_frame(&solved, performance_bones(&job->result, frame)), angle = 0;
        for (int i = 0; i < LIMB_BONES; i++) {
            double off = acos(snw_clamp(snw_dot(own.directions[0][i], solved.directions[0][i]), -1, 1));
            if (i / 2 < FIRST_ARM_CHAIN)
                leg_angles += off;
            else
                off -= room_needed(performance_bones(job->take, frame), own.directions[0][i], carriage, own_carriage);
            angle += max_of(off, 0);
        }
        finding_offer(&farthest, angle, frame, NULL);
        angles += angle;
        if (frame + 1 < JERK_FRAMES)
            continue;
        finding_offer(&roughest, solved_now - own_now, frame, NULL);
        own_jerk += own_now;
        solved_jerk += solved_now;
    }
    roughest.value = sqrt(solved_jerk / max_of(own_jerk, count * LIMB_BONES * unseen * unseen));
    farthest.value = max_of(angles, 2 * leg_angles) / (count * LIMB_BONES) / SNW_DEGREE;
    gates_record(job, GATE_JERK, roughest, NULL);
    gates_record(job, GATE_STYLE, farthest, NULL);
}

static double kink_at(const snw_performance *who, int frame, snw_bone bone) {
    snw_vec3 ends =
        snw_add(performance_bone(who, frame - 1, bone).position, performance_bone(who, frame + 1, bone).position);
    return snw_distance(ends, snw_scale(performance_bone(who, frame, bone).position, 2));
}

/* A jump in place or in speed is a kink at the seam beyond twice the sharpest near it, or the take's own where that
 * closes. */
static void check_seam(inspection *job) {
    const snw_performance *result = &job->result;
    finding worst = {0};
    double scale = result->body.human_scale / job->take->body.human_scale;
    bool is_open = snw_distance(performance_bone(job->take, -1, SNW_BONE_HIPS).position,
                                performance_bone(job->take, 0, SNW_BONE_HIPS).position) >
                   WIDEST_MENDED_GAP_M * job->take->body.size;
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        double nearby = is_open ? 0 : scale * max_of(kink_at(job->take, 0, bone), kink_at(job->take, -1, bone));
        for (int away = 1; away <= 3; away++)
            nearby = max_of(nearby, max_of(kink_at(result, away, bone), kink_at(result, -1 - away, bone)));
        double jump = max_of(kink_at(result, 0, bone), kink_at(result, -1, bone)) - 2 * nearby;
        if (result->period < result->frame_count)
            jump = max_of(jump, snw_distance(result->frames[result->period].bones[bone].position,
                                             performance_bone(result, result->period, bone).position));
        finding_offer(&worst, 1000 * jump, 0, snw_get_bone_name(bone));
    }
    gates_record(job, GATE_SEAM, worst, NULL);
}

void gates_check_motion(inspection *job) {
    check_speed(job);
    check_limb_directions(job);
    if (job->take->loop)
        check_seam(job);
}

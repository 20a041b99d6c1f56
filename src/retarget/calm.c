/* Capture faults that another body would make worse: flips from one frame to the next, and jitter. */
#include "retarget/draft.h"

#include <string.h>

/* A flip turns a foot or a hand faster than this, and at least twice as fast as it turns a little before or after. */
#define FLIP_RAD_S 35.0
#define FLIP_SPREAD_S 0.035
/* Likewise for the direction of a long bone, of whose leap each neighbouring frame takes this share. */
#define LEAP_RAD_S 25.0
#define LEAP_SHARE 0.15
#define TRAVEL_JITTER_S 0.04
#define MOST_JITTER_RAD (4 * SNW_DEGREE)
/* At a lower rate, what changes from one frame to the next is motion. */
#define JITTER_RATE_HZ 55.0
enum { FLIP_CONTRAST_FRAMES = 2 };

/* One minus the cosine of half the turn to the next frame, which grows with its square. */
static double turn_size(const draft *motion, int bone, int frame) {
    return 1 -
           fabs(snw_quat_dot(draft_at(motion, frame)->rotations[bone], draft_at(motion, frame + 1)->rotations[bone]));
}

static bool stands_out(const draft *motion, int bone, int frame, double least_size) {
    double size = turn_size(motion, bone, frame);
    return size > least_size && size / 4 > min_of(turn_size(motion, bone, frame - FLIP_CONTRAST_FRAMES),
                                                  turn_size(motion, bone, frame + FLIP_CONTRAST_FRAMES));
}

static void spread_flip(draft *motion, int bone, int frame, int reach) {
    snw_quat from = draft_at(motion, frame - reach)->rotations[bone],
             to = draft_at(motion, frame + reach + 1)->rotations[bone];
    for (int i = 1; i <= 2 * reach; i++)
        draft_at(motion, frame - reach + i)->rotations[bone] = snw_slerp(from, to, i / (2.0 * reach + 1));
}

static void soften_leap(draft *motion, int bone, int frame) {
    snw_quat *sides[2] = {&motion->frames[frame].rotations[bone], &motion->frames[frame + 1].rotations[bone]};
    snw_vec3 along = snw_normalize_or(motion->offsets[bone + 2], VEC3_UP);
    snw_vec3 leap = snw_quat_to_vector(quat_from_to(snw_rotate(*sides[0], along), snw_rotate(*sides[1], along)));
    for (int i = 0; i < 2 && snw_length(leap) * motion->take->rate_hz > LEAP_RAD_S; i++)
        *sides[i] = snw_quat_mul(snw_quat_from_vector(snw_scale(leap, i ? -LEAP_SHARE : LEAP_SHARE)), *sides[i]);
}

static void calm_flips(draft *motion) {
    double rate_hz = motion->take->rate_hz;
    double flip_size = 1 - cos(min_of(FLIP_RAD_S / rate_hz, SNW_PI) / 2),
           leap_size = 1 - cos(min_of(LEAP_RAD_S / rate_hz, SNW_PI) / 2);
    int reach = frames_in(FLIP_SPREAD_S, rate_hz), calm_from[SNW_BODY_BONE_COUNT] = {0};
    for (int frame = FLIP_CONTRAST_FRAMES; frame + 1 < motion->take->period; frame++)
        for (snw_bone bone = SNW_BONE_LEFT_UPPER_LEG; bone < SNW_BODY_BONE_COUNT; bone++) {
            bool is_end = bone_is_foot(bone) || bone >= SNW_BONE_LEFT_HAND;
            if (frame < calm_from[bone] || !stands_out(motion, bone, frame, is_end ? flip_size : leap_size))
                continue;
            if (is_end)
                spread_flip(motion, bone, frame, reach);
            else if (bone_is_leg(bone) || bone >= SNW_BONE_LEFT_UPPER_ARM)
                soften_leap(motion, bone, frame);
            calm_from[bone] = frame + (is_end ? reach : 1);
        }
}

/* Jitter in the travel would otherwise pass into planted legs. What a blur removes is blurred again and added back,
 * which keeps the curve of a landing. */
static void calm_travel(draft *motion) {
    const snw_performance *take = motion->take;
    int reach = frames_in(TRAVEL_JITTER_S, take->rate_hz), count = take->period;
    snw_vec3 *jitter = motion->scratch[0], *blurred = motion->scratch[1];
    for (int frame = 0; frame < count; frame++)
        jitter[frame] = motion->frames[frame].pelvis;
    for (int pass = 0; pass < 2; pass++) {
        memcpy(blurred, jitter, (size_t)count * sizeof *blurred);
        smooth_vectors(blurred, motion->scratch[2], count, reach, false);
        for (int frame = 0; frame < count; frame++)
            jitter[frame] = snw_sub(jitter[frame], blurred[frame]);
    }
    for (int frame = 0; frame < count; frame++) {
        double inside = smoothstep(reach, 4 * reach, min_of(frame, count - 1 - frame));
        motion->frames[frame].pelvis = snw_add_scaled(motion->frames[frame].pelvis, jitter[frame], -inside);
    }
}

/* Signs are made to agree from frame to frame, so that rotations can be added. */
static void align_signs(draft *motion) {
    for (int frame = 1; frame < motion->take->period; frame++)
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
            snw_quat *q = &motion->frames[frame].rotations[bone];
            if (snw_quat_dot(*q, motion->frames[frame - 1].rotations[bone]) < 0)
                *q = (snw_quat){-q->x, -q->y, -q->z, -q->w};
        }
}

static inline snw_quat add_scaled(snw_quat a, snw_quat b, double weight) {
    return (snw_quat){a.x + weight * b.x, a.y + weight * b.y, a.z + weight * b.z, a.w + weight * b.w};
}

/* Takes a sixteenth of the fourth difference off each rotation. That removes frame-to-frame jitter whole and leaves
 * what a body can do; the cap spares a deliberate snap. */
static void calm_rotations(draft *motion) {
    snw_quat earlier[2][SNW_BODY_BONE_COUNT];
    align_signs(motion);
    for (int frame = 0; frame + 2 < motion->take->period; frame++) {
        draft_frame *now = &motion->frames[frame];
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
            snw_quat own = now->rotations[bone];
            if (frame >= 2) {
                snw_quat far = add_scaled(earlier[frame % 2][bone], now[2].rotations[bone], 1);
                snw_quat near = add_scaled(earlier[1 - frame % 2][bone], now[1].rotations[bone], 1);
                snw_quat fourth = add_scaled(add_scaled(far, near, -4), own, 6);
                double excess = snw_quat_dot(fourth, fourth) / (64 * MOST_JITTER_RAD * MOST_JITTER_RAD);
                now->rotations[bone] = snw_quat_normalize(add_scaled(own, fourth, -1 / (16 + 16 * excess)));
            }
            earlier[frame % 2][bone] = own;
        }
    }
}

void draft_calm(draft *motion) {
    calm_flips(motion);
    if (motion->take->rate_hz >= JITTER_RATE_HZ)
        calm_rotations(motion);
    calm_travel(motion);
}

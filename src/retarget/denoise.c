/* Capture faults that another body would make worse: flips from one frame to the next, and jitter. */
#include "retarget/draft.h"
#include "contact/lanes.h"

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
    snw_quat *sides[2] = {&draft_at(motion, frame)->rotations[bone], &draft_at(motion, frame + 1)->rotations[bone]};
    snw_vec3 along = snw_normalize_or(motion->offsets[next_in_chain(bone)], VEC3_UP);
    snw_vec3 leap = snw_quat_to_vector(quat_from_to(snw_rotate(*sides[0], along), snw_rotate(*sides[1], along)));
    for (int i = 0; i < 2 && snw_length(leap) * motion->take->rate_hz > LEAP_RAD_S; i++)
        *sides[i] = snw_quat_mul(snw_quat_from_vector(snw_scale(leap, i ? -LEAP_SHARE : LEAP_SHARE)), *sides[i]);
}

static void denoise_flips(draft *motion) {
    double rate_hz = motion->take->rate_hz;
    double flip_size = 1 - cos(min_of(FLIP_RAD_S / rate_hz, SNW_PI) / 2),
           leap_size = 1 - cos(min_of(LEAP_RAD_S / rate_hz, SNW_PI) / 2);
    int reach = frames_in(FLIP_SPREAD_S, rate_hz), clean_from[SNW_BODY_BONE_COUNT] = {0};
    bool loop = motion->take->loop;
    for (int frame = loop ? 0 : FLIP_CONTRAST_FRAMES; frame + !loop < motion->take->period; frame++)
        for (snw_bone bone = SNW_BONE_LEFT_UPPER_LEG; bone < SNW_BODY_BONE_COUNT; bone++) {
            bool is_end = bone_is_foot(bone) || bone_is_hand(bone);
            if (frame < clean_from[bone] || !stands_out(motion, bone, frame, is_end ? flip_size : leap_size))
                continue;
            if (is_end)
                spread_flip(motion, bone, frame, reach);
            else if (chain_of_bone(bone) >= 0)
                soften_leap(motion, bone, frame);
            clean_from[bone] = frame + (is_end ? reach : 1);
        }
}

/* Jitter in the travel would otherwise pass into planted legs. What a blur removes is blurred again and added back,
 * which keeps the curve of a landing. */
static void denoise_travel(draft *motion) {
    const snw_performance *take = motion->take;
    int reach = frames_in(TRAVEL_JITTER_S, take->rate_hz), count = take->period;
    snw_vec3 *jitter = motion->scratch[0], *blurred = motion->scratch[1];
    for (int frame = 0; frame < count; frame++)
        jitter[frame] = snw_add_scaled(motion->frames[frame].pelvis, take->lap_shift, -motion->scale * frame / count);
    for (int pass = 0; pass < 2; pass++) {
        memcpy(blurred, jitter, (size_t)count * sizeof *blurred);
        smooth_vectors(blurred, motion->scratch[2], count, reach, take->loop);
        for (int frame = 0; frame < count; frame++)
            jitter[frame] = snw_sub(jitter[frame], blurred[frame]);
    }
    for (int frame = 0; frame < count; frame++) {
        double inside = take->loop ? 1 : smoothstep(reach, 4 * reach, min_of(frame, count - 1 - frame));
        motion->frames[frame].pelvis = snw_add_scaled(motion->frames[frame].pelvis, jitter[frame], -inside);
    }
}

static inline double dot_of(quad a, quad b) {
    quad products = a * b;
    return (products[0] + products[2]) + (products[1] + products[3]);
}

/* Takes a sixteenth of the fourth difference off the middle one. That removes frame-to-frame jitter whole and leaves
 * what a body can do; the cap spares a deliberate snap. */
static inline void denoise_rotation(const snw_quat *const around[5], int bone, snw_quat *out) {
    static const double weights[5] = {1, -4, 6, -4, 1};
    quad own = *(const quad *)&around[2][bone], fourth = {0};
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) {
        quad other = *(const quad *)&around[i][bone];
        fourth += other * (dot_of(other, own) < 0 ? -weights[i] : weights[i]);
    }
    own = own * (16 + dot_of(fourth, fourth) / (4 * MOST_JITTER_RAD * MOST_JITTER_RAD)) - fourth;
    *(quad *)out = own * (1 / sqrt(dot_of(own, own)));
}

static void denoise_rotations(draft *motion) {
    int count = motion->take->period, margin = motion->take->loop ? 0 : 2;
    /* The frames that have already changed are read from copies: the last three, and a loop's first two. */
    snw_quat recent[3][SNW_BODY_BONE_COUNT], opening[2][SNW_BODY_BONE_COUNT];
    for (int i = 0; i < 2; i++) {
        memcpy(recent[(margin + i + 1) % 3], draft_at(motion, margin + i - 2)->rotations, sizeof recent[0]);
        memcpy(opening[i], draft_at(motion, i)->rotations, sizeof opening[0]);
    }
    for (int frame = margin; frame + margin < count; frame++) {
        snw_quat *own = motion->frames[frame].rotations;
        memcpy(recent[frame % 3], own, sizeof recent[0]);
        const snw_quat *around[5] = {recent[(frame + 1) % 3], recent[(frame + 2) % 3], recent[frame % 3]};
        for (int ahead = frame + 1; ahead <= frame + 2; ahead++)
            around[2 + ahead - frame] = ahead < count ? motion->frames[ahead].rotations : opening[ahead - count];
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            denoise_rotation(around, bone, &own[bone]);
    }
}

void draft_denoise(draft *motion) {
    denoise_flips(motion);
    if (motion->take->rate_hz >= JITTER_RATE_HZ)
        denoise_rotations(motion);
    denoise_travel(motion);
}

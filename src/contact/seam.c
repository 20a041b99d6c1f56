/* Where a loop's end meets its start. */
#include "contact/performance.h"

#define MEND_S 1.0
#define MEND_SPEED_S 0.25
/* A seam that misses by less than this, plus half a frame's motion, is as smooth as any other pair of frames. */
#define SEAMLESS_M 0.002

#define STEP_SPREAD 1.5
/* A last frame repeats the first if its pose is nearer than this share of a frame's change. */
#define REPEAT_SHARE 0.25

#define CYCLE_SPEED_M_S 0.15
#define CYCLE_POSE_TOLERANCE_M 0.12

/* The mean over the bones of how far one frame, moved by `shift`, lies from another. */
static double frame_distance(const snw_performance *take, int from, int to, snw_vec3 shift) {
    double sum = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        sum += snw_distance(snw_add(take->frames[from].bones[bone].position, shift),
                            take->frames[to].bones[bone].position);
    return sum / SNW_BODY_BONE_COUNT;
}

static snw_vec3 pelvis_travel(const snw_performance *take, int from, int to) {
    return vec3_horizontal(snw_sub(pelvis_of(take->frames[to].bones), pelvis_of(take->frames[from].bones)));
}

/* A cycle, such as one stride of a walk, ends in the pose it began in, further on and still moving. */
static bool is_cycle(const snw_performance *take) {
    int last = take->frame_count - 1;
    snw_vec3 travel = pelvis_travel(take, 0, last), way = snw_normalize_or(travel, VEC3_ZERO);
    double step = min_of(snw_dot(pelvis_travel(take, 0, 1), way), snw_dot(pelvis_travel(take, last - 1, last), way));
    return snw_length(travel) > WIDEST_MENDED_GAP_M * take->body.size &&
           step * take->rate_hz > CYCLE_SPEED_M_S * take->body.size &&
           frame_distance(take, 0, last, travel) < CYCLE_POSE_TOLERANCE_M * take->body.size;
}

static double mean_kink(const body_frame *before, const body_frame *now, const body_frame *after, snw_vec3 shift) {
    double sum = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        sum += snw_distance(snw_add(snw_add(before->bones[bone].position, after->bones[bone].position), shift),
                            snw_scale(now->bones[bone].position, 2));
    return sum / SNW_BODY_BONE_COUNT;
}

/* Whether the seam is a step of the usual length, and turns about as sharply as the take does elsewhere, or less. */
static bool is_like_any_step(const snw_performance *take, snw_vec3 shift) {
    const body_frame *frames = take->frames;
    int last = take->frame_count - 1;
    double across = frame_distance(take, 0, last, shift), sharpest = 0;
    double steps[2] = {frame_distance(take, 0, 1, VEC3_ZERO), frame_distance(take, last - 1, last, VEC3_ZERO)};
    if (across < min_of(steps[0], steps[1]) / STEP_SPREAD || across > STEP_SPREAD * max_of(steps[0], steps[1]))
        return false;
    for (int frame = 1; frame < last; frame++)
        sharpest = max_of(sharpest, mean_kink(&frames[frame - 1], &frames[frame], &frames[frame + 1], VEC3_ZERO));
    return max_of(mean_kink(&frames[last - 1], &frames[last], frames, shift),
                  mean_kink(&frames[last], frames, &frames[1], snw_scale(shift, -1))) <= STEP_SPREAD * sharpest;
}

/* Whether the first frame follows the last as any frame follows another, in a loop that travels by `shift`. */
static bool first_follows_last(const snw_performance *take, snw_vec3 shift) {
    const body_frame *first = take->frames, *last = first + take->frame_count - 1;
    double miss = 0, step = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_vec3 before = snw_sub(last->bones[bone].position, last[-1].bones[bone].position);
        snw_vec3 after = snw_sub(first[1].bones[bone].position, first->bones[bone].position);
        snw_vec3 across = snw_sub(snw_add(first->bones[bone].position, shift), last->bones[bone].position);
        miss += snw_distance(across, snw_lerp(before, after, 0.5));
        step += snw_length(snw_lerp(before, after, 0.5));
    }
    return miss < 0.5 * step || is_like_any_step(take, shift);
}

/* In a cycle whose limbs move little, a repeated pose that is carried one step on looks like a next frame too. */
static bool last_repeats_first(const snw_performance *take, snw_vec3 travel) {
    return frame_distance(take, 0, take->frame_count - 1, travel) <
           REPEAT_SHARE * frame_distance(take, 0, 1, pelvis_travel(take, 0, 1));
}

static void measure_gaps(snw_performance *take) {
    snw_pose start[2][SNW_BONE_COUNT], end[2][SNW_BONE_COUNT];
    for (int i = 0; i < 2; i++) {
        performance_read(take, i, start[i]);
        performance_read(take, take->frame_count - 2 + i, end[i]);
    }
    snw_vec3 open = snw_add(pelvis_travel(take, take->frame_count - 1, 0), take->lap_shift);
    snw_vec3 kept =
        snw_length(open) > WIDEST_MENDED_GAP_M * take->body.size ? snw_sub(take->lap_shift, open) : take->lap_shift;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        snw_pose a = end[0][bone], b = end[1][bone], c = start[0][bone], d = start[1][bone];
        take->seam[bone] =
            (seam_gap){.place = snw_sub(snw_add(c.position, kept), b.position),
                       .turn = snw_rotation_between(b.rotation, c.rotation),
                       .place_step = snw_sub(snw_sub(d.position, c.position), snw_sub(b.position, a.position)),
                       .turn_step = snw_sub(snw_rotation_between(c.rotation, d.rotation),
                                            snw_rotation_between(a.rotation, b.rotation))};
        take->mends_seam |= snw_length(take->seam[bone].place) > SEAMLESS_M * take->body.size;
    }
}

void seam_measure(snw_performance *take) {
    int last = take->frame_count - 1;
    snw_vec3 travel = VEC3_ZERO, step = VEC3_ZERO;
    if (is_cycle(take)) {
        travel = pelvis_travel(take, 0, last);
        step = snw_lerp(pelvis_travel(take, 0, 1), pelvis_travel(take, last - 1, last), 0.5);
    }
    take->lap_shift = snw_add(travel, step);
    if (!last_repeats_first(take, travel) && first_follows_last(take, take->lap_shift))
        return;
    take->lap_shift = travel;
    take->period = last;
    measure_gaps(take);
}

void seam_mend(const snw_performance *take, int frame, snw_pose *bones, int bone_count) {
    if (!take->mends_seam)
        return;
    /* Each side of the seam goes half the way, in place and in speed. */
    double half = take->period / 2.0, away = min_of(frame, take->period - frame), side = frame < half ? -1 : 1;
    double share = side / 2 * (1 - smoothstep(0, min_of(MEND_S * take->rate_hz, half), away));
    double left = max_of(1 - away / min_of(MEND_SPEED_S * take->rate_hz, half), 0),
           steps = -away / 2 * left * left * left;
    for (int bone = 0; bone < bone_count && share != 0; bone++) {
        const seam_gap *gap = &take->seam[bone];
        snw_vec3 turn = snw_add_scaled(snw_scale(gap->turn, share), gap->turn_step, steps);
        bones[bone].position =
            snw_add_scaled(snw_add_scaled(bones[bone].position, gap->place, share), gap->place_step, steps);
        bones[bone].rotation = snw_quat_mul(snw_quat_from_vector(turn), bones[bone].rotation);
    }
}

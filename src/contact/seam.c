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

/* A cycle turns where its ends face at least this far apart, and its path or its spin bears that out. */
#define LEAST_LAP_TURN (12 * SNW_DEGREE)
#define CYCLE_SPIN_RAD_S (20 * SNW_DEGREE)

static snw_vec3 bone_at(const snw_performance *take, int frame, int bone) {
    return take->frames[frame].bones[bone].position;
}

/* The mean over the bones of how far one frame, once moved, lies from another. */
static double frame_distance(const snw_performance *take, int from, int to, snw_pose move) {
    double sum = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        sum += snw_distance(snw_transform(move, bone_at(take, from, bone)), bone_at(take, to, bone));
    return sum / SNW_BODY_BONE_COUNT;
}

static snw_vec3 pelvis_at(const snw_performance *take, int frame) {
    return vec3_horizontal(pelvis_of(take->frames[frame].bones));
}

static snw_vec3 pelvis_travel(const snw_performance *take, int from, int to) {
    return snw_sub(pelvis_at(take, to), pelvis_at(take, from));
}

/* The move that turns one frame, and brings its pelvis over another's. */
static snw_pose move_between(const snw_performance *take, int from, int to, double turn) {
    snw_quat rotation = quat_from_yaw(turn);
    return snw_make_pose(snw_sub(pelvis_at(take, to), snw_rotate(rotation, pelvis_at(take, from))), rotation);
}

/* The turn about Y that best lays one frame's bones on another's. */
static double turn_between(const snw_performance *take, int from, int to) {
    double sine = 0, cosine = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_vec3 a = vec3_horizontal(snw_sub(bone_at(take, from, bone), pelvis_at(take, from)));
        snw_vec3 b = vec3_horizontal(snw_sub(bone_at(take, to, bone), pelvis_at(take, to)));
        sine += snw_cross(a, b).y;
        cosine += snw_dot(a, b);
    }
    return atan2(sine, cosine);
}

static bool ends_as_it_began(const snw_performance *take, double turn) {
    int last = take->frame_count - 1;
    return frame_distance(take, 0, last, move_between(take, 0, last, turn)) < CYCLE_POSE_TOLERANCE_M * take->body.size;
}

/* A cycle, such as one stride of a walk, ends in the pose it began in, further on and still moving. */
static bool is_straight_cycle(const snw_performance *take) {
    int last = take->frame_count - 1;
    snw_vec3 travel = pelvis_travel(take, 0, last), way = snw_normalize_or(travel, VEC3_ZERO);
    double step = min_of(snw_dot(pelvis_travel(take, 0, 1), way), snw_dot(pelvis_travel(take, last - 1, last), way));
    return snw_length(travel) > WIDEST_MENDED_GAP_M * take->body.size &&
           step * take->rate_hz > CYCLE_SPEED_M_S * take->body.size && ends_as_it_began(take, 0);
}

/* A stride round a bend leaves in a direction that has turned as the body has. A turn on the spot is still turning at
 * both ends, or else has gone too far to be mended. */
static bool is_turning_cycle(const snw_performance *take, double turn) {
    int last = take->frame_count - 1;
    snw_vec3 before = pelvis_travel(take, 0, 1), after = pelvis_travel(take, last - 1, last);
    if (take->has_props || fabs(turn) < LEAST_LAP_TURN || !ends_as_it_began(take, turn))
        return false;
    if (min_of(snw_length(before), snw_length(after)) * take->rate_hz > CYCLE_SPEED_M_S * take->body.size &&
        vec3_angle(snw_rotate(quat_from_yaw(turn), before), after) < min_of(vec3_angle(before, after), SNW_PI / 4))
        return true;
    double spin = min_of(turn_between(take, 0, 1) / turn, turn_between(take, last - 1, last) / turn) * fabs(turn);
    return fabs(turn) > 3 * LEAST_LAP_TURN && (spin * take->rate_hz > CYCLE_SPIN_RAD_S || !ends_as_it_began(take, 0));
}

/* A frame of the take, or the first or second of the next lap. */
static snw_vec3 bone_in_laps(const snw_performance *take, snw_pose lap, int frame, int bone) {
    return frame < take->frame_count ? bone_at(take, frame, bone)
                                     : snw_transform(lap, bone_at(take, frame - take->frame_count, bone));
}

static double mean_kink(const snw_performance *take, snw_pose lap, int frame) {
    double sum = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        sum += snw_distance(snw_add(bone_in_laps(take, lap, frame - 1, bone), bone_in_laps(take, lap, frame + 1, bone)),
                            snw_scale(bone_in_laps(take, lap, frame, bone), 2));
    return sum / SNW_BODY_BONE_COUNT;
}

/* Whether the seam is a step of the usual length, and turns about as sharply as the take does elsewhere, or less. */
static bool is_like_any_step(const snw_performance *take, snw_pose lap) {
    int last = take->frame_count - 1;
    double across = frame_distance(take, 0, last, lap), sharpest = 0;
    double steps[2] = {frame_distance(take, 0, 1, snw_pose_identity()),
                       frame_distance(take, last - 1, last, snw_pose_identity())};
    if (across < min_of(steps[0], steps[1]) / STEP_SPREAD || across > STEP_SPREAD * max_of(steps[0], steps[1]))
        return false;
    for (int frame = 1; frame < last; frame++)
        sharpest = max_of(sharpest, mean_kink(take, lap, frame));
    return max_of(mean_kink(take, lap, last), mean_kink(take, lap, last + 1)) <= STEP_SPREAD * sharpest;
}

/* Whether the first frame follows the last as any frame follows another. */
static bool first_follows_last(const snw_performance *take, snw_pose lap) {
    int last = take->frame_count - 1;
    double miss = 0, step = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_vec3 moves[3];
        for (int i = 0; i < 3; i++)
            moves[i] = snw_sub(bone_in_laps(take, lap, last + i, bone), bone_in_laps(take, lap, last + i - 1, bone));
        miss += snw_distance(moves[1], snw_lerp(moves[0], moves[2], 0.5));
        step += snw_length(snw_lerp(moves[0], moves[2], 0.5));
    }
    return miss < 0.5 * step || is_like_any_step(take, lap);
}

/* In a cycle whose limbs move little, a repeated pose that is carried one step on looks like a next frame too. */
static bool last_repeats_first(const snw_performance *take, snw_pose lap) {
    return frame_distance(take, 0, take->frame_count - 1, lap) <
           REPEAT_SHARE * frame_distance(take, 0, 1, move_between(take, 0, 1, 0));
}

/* The gaps are as the end of the lap sees them. */
static void measure_gaps(snw_performance *take, snw_pose lap) {
    snw_pose start[2][SNW_BONE_COUNT], end[2][SNW_BONE_COUNT];
    for (int i = 0; i < 2; i++) {
        performance_read(take, i, start[i]);
        performance_read(take, take->frame_count - 2 + i, end[i]);
    }
    snw_vec3 open = snw_sub(snw_transform(lap, pelvis_at(take, 0)), pelvis_at(take, take->frame_count - 1));
    if (snw_length(open) > WIDEST_MENDED_GAP_M * take->body.size)
        lap.position = snw_sub(lap.position, open);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        snw_pose a = end[0][bone], b = end[1][bone], c = snw_pose_mul(lap, start[0][bone]),
                 d = snw_pose_mul(lap, start[1][bone]);
        take->seam[bone] =
            (seam_gap){.place = snw_sub(c.position, b.position),
                       .turn = snw_rotation_between(b.rotation, c.rotation),
                       .place_step = snw_sub(snw_sub(d.position, c.position), snw_sub(b.position, a.position)),
                       .turn_step = snw_sub(snw_rotation_between(c.rotation, d.rotation),
                                            snw_rotation_between(a.rotation, b.rotation))};
        take->mends_seam |= snw_length(take->seam[bone].place) > SEAMLESS_M * take->body.size;
    }
}

void seam_measure(snw_performance *take) {
    int last = take->frame_count - 1;
    double turn = turn_between(take, 0, last);
    turn = is_turning_cycle(take, turn) ? turn : 0;
    /* The lap, if the last frame repeats the first, and if it is one frame short of that. */
    snw_pose lap = snw_pose_identity(), longer = lap;
    double longer_turn = turn * (last + 1) / last;
    if (turn != 0 || is_straight_cycle(take)) {
        lap = move_between(take, 0, last, turn);
        longer = move_between(take, 0, last, longer_turn);
        longer.position = snw_add(longer.position, snw_lerp(snw_rotate(longer.rotation, pelvis_travel(take, 0, 1)),
                                                            pelvis_travel(take, last - 1, last), 0.5));
    }
    bool is_short = !last_repeats_first(take, lap) && first_follows_last(take, longer);
    take->lap_shift = (is_short ? longer : lap).position;
    take->lap_turn = is_short ? longer_turn : turn;
    if (is_short)
        return;
    take->period = last;
    measure_gaps(take, lap);
}

double seam_share(const snw_performance *take, int frame) {
    double half = take->period / 2.0, away = min_of(frame, take->period - frame);
    return (frame < half ? -0.5 : 0.5) * (1 - smoothstep(0, min_of(MEND_S * take->rate_hz, half), away));
}

void seam_mend(const snw_performance *take, int frame, snw_pose *bones, int bone_count) {
    if (!take->mends_seam)
        return;
    /* Each side of the seam goes half the way, in place and in speed. */
    double half = take->period / 2.0, away = min_of(frame, take->period - frame), share = seam_share(take, frame);
    snw_quat to_own_lap = quat_from_yaw(frame < half ? -take->lap_turn : 0);
    double left = max_of(1 - away / min_of(MEND_SPEED_S * take->rate_hz, half), 0),
           steps = -away / 2 * left * left * left;
    for (int bone = 0; bone < bone_count && share != 0; bone++) {
        const seam_gap *gap = &take->seam[bone];
        snw_vec3 turn = snw_rotate(to_own_lap, snw_add_scaled(snw_scale(gap->turn, share), gap->turn_step, steps));
        snw_vec3 shift = snw_rotate(to_own_lap, snw_add_scaled(snw_scale(gap->place, share), gap->place_step, steps));
        bones[bone].position = snw_add(bones[bone].position, shift);
        bones[bone].rotation = snw_quat_mul(snw_quat_from_vector(turn), bones[bone].rotation);
    }
}

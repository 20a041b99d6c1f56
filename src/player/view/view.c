/* Keeping the view with the body and out of walls, by moving the play space. */
#include "player/view/view.h"

#define VIEW_BALL_M 0.03
#define GROUND_LEAD_M 0.2
#define AIR_LEAD_M 0.045
#define LEAD_SHRINK_M_S 2.0
/* While the hands move the body, the view follows it at this rate, beyond a little slack. */
#define FOLLOW_HANDS_PER_S 30.0
#define FOLLOW_HANDS_SLACK_M 0.005
#define SHOVE_N 100.0
#define CEILING_COSINE 0.7
#define UNDUCK_M_S 1.2
#define UNDUCK_BRAKING_M_S2 4.0
#define OVERHEAD_FORCE_SHARE 0.05
/* Narrower than the skull, so that a wall beside it does not hide a ceiling. */
#define SKULL_PROBE_SHARE 0.8
#define LANDING_S 0.6
#define DIP_RECOVERY_M_S 0.3
#define CAST_SKIN_M 1e-4
enum { SLIDE_ATTEMPTS = 3 };

typedef struct view_work {
    const surroundings *around;
    const player_body *body;
    const load_state *loads;
    play_space *space;
    snw_pose head; /* in play space */
    bool is_grounded;
} view_work;

static bool cast_view(const view_work *work, snw_vec3 from, snw_vec3 travel, snw_hit *hit) {
    snw_filter walls = wall_filter(work->around);
    return snw_length(travel) > CAST_SKIN_M &&
           snw_cast_sphere(work->body->world, from, VIEW_BALL_M, travel, &walls, hit);
}

/* On the ground the floor belongs to the ground, so a change of height is a duck. */
static void shift_view(const view_work *work, snw_vec3 shift) {
    if (work->is_grounded) {
        work->space->duck_m -= shift.y;
        shift.y = 0;
    }
    work->space->floor = snw_add(work->space->floor, shift);
}

static void keep_view_near(const view_work *work, snw_vec3 eye, view_state *state) {
    bool is_grounded = work->is_grounded;
    snw_vec3 lead = snw_sub(view_position(work->space, work->head), eye);
    if (is_grounded)
        lead.y = 0;
    double length = snw_length(lead), allowed = is_grounded ? GROUND_LEAD_M : AIR_LEAD_M;
    state->lead_m = max_of(allowed, min_of(state->lead_m, length) - LEAD_SHRINK_M_S * work->body->step_s);
    double shove_n = length > 0 ? -snw_dot(work->loads->steady_hand_force, lead) / length / work->body->force_scale : 0;
    double following = work->loads->bracing * (is_grounded ? smoothstep(SHOVE_N / 4, SHOVE_N, shove_n) : 1);
    double excess =
        max_of(length - FOLLOW_HANDS_SLACK_M, 0) * min_of(FOLLOW_HANDS_PER_S * work->body->step_s, 1) * following;
    if (length > 0)
        shift_view(work, snw_scale(lead, -max_of(excess, length - state->lead_m) / length));
}

/* Standing up under something, the pose must stay as low as the head can be, or the body would wedge itself. */
static void duck_under_ceilings(const view_work *work, snw_vec3 eye) {
    double speed = min_of(sqrt(2 * UNDUCK_BRAKING_M_S2 * fabs(work->space->duck_m)), UNDUCK_M_S);
    double most_unduck = speed * work->body->step_s, radius = work->body->skull_radius_m * SKULL_PROBE_SHARE;
    if (work->loads->overhead_force_n <= OVERHEAD_FORCE_SHARE * work->body->weight_n)
        work->space->duck_m -= snw_clamp(work->space->duck_m, -most_unduck, most_unduck);
    double rise = view_position(work->space, work->head).y - eye.y, skull_m = work->body->skull_reach_m - radius;
    snw_filter walls = wall_filter(work->around);
    snw_hit hit;
    if (work->is_grounded && rise > CAST_SKIN_M &&
        snw_cast_sphere(work->body->world, skeleton_link_centre(work->body->skeleton, LINK_HEAD), radius,
                        snw_v3(0, rise + skull_m, 0), &walls, &hit) &&
        hit.normal.y < -CEILING_COSINE)
        work->space->duck_m += rise - max_of(hit.distance_m - skull_m, 0);
}

/* Each attempt takes off only what lies beyond the surface, so that the view stays true along it. */
static void keep_view_out_of_walls(const view_work *work, snw_vec3 eye) {
    for (int attempt = 0; attempt <= SLIDE_ATTEMPTS; attempt++) {
        snw_vec3 travel = snw_sub(view_position(work->space, work->head), eye);
        snw_hit hit;
        if (!cast_view(work, eye, travel, &hit))
            return;
        snw_vec3 back = snw_scale(travel, hit.distance_m / snw_length(travel) - 1), out = hit.normal;
        if (work->is_grounded)
            out = fabs(out.y) > CEILING_COSINE ? snw_v3(0, out.y, 0) : vec3_horizontal(out);
        double depth = snw_dot(back, hit.normal) + CAST_SKIN_M;
        bool slides = attempt < SLIDE_ATTEMPTS && depth > 0 && snw_dot(out, out) > 0;
        shift_view(work, slides ? snw_scale(out, depth / snw_dot(out, out)) : back);
    }
}

/* Play space goes as the body goes, but for the person's own motion in their room. */
static void fly_with_body(const view_work *work, snw_vec3 room_velocity) {
    snw_vec3 own = snw_rotate(quat_from_yaw(work->space->yaw), room_velocity);
    work->space->floor =
        snw_add_scaled(work->space->floor, snw_sub(body_velocity(work->body), own), work->body->step_s);
}

/* The legs take a landing over a hand's breadth or two. A view that stopped at once would jolt, and leave the body. */
static void sink_with_landing(const view_work *work, snw_vec3 eye, view_state *state) {
    play_space *space = work->space;
    double step_s = work->body->step_s;
    if (state->flies) {
        space->floor.y -= space->dip_m;
        space->dip_m = 0;
    }
    state->landing_s = state->lands ? LANDING_S : max_of(state->landing_s - step_s, 0);
    if (work->is_grounded && state->landing_s > 0)
        space->dip_m = max_of(space->dip_m + view_position(space, work->head).y - eye.y, 0);
    else
        space->dip_m = max_of(space->dip_m - DIP_RECOVERY_M_S * step_s, 0);
}

void correct_view(const surroundings *around, const senses *felt, snw_pose head, snw_vec3 room_velocity,
                  view_state *state, play_space *space) {
    const view_work work = {around, around->body, &felt->loads, space, head, felt->ground.is_grounded};
    snw_vec3 eye = physical_eye(around->body).position;
    if (state->flies)
        fly_with_body(&work, room_velocity);
    sink_with_landing(&work, eye, state);
    duck_under_ceilings(&work, eye);
    keep_view_near(&work, eye, state);
    keep_view_out_of_walls(&work, eye);
}

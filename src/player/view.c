/* Keeping the view with the body and out of walls, by moving the play space. */
#include "player/player.h"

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
#define CAST_SKIN_M 1e-4
enum { SLIDE_ATTEMPTS = 3 };

void move_play_space(play_space *space, snw_pose change) {
    space->floor = snw_transform(change, space->floor);
    space->yaw = wrap_angle(space->yaw + quat_twist_angle(change.rotation, VEC3_UP));
}

snw_vec3 view_position(const player *self) {
    return snw_transform(origin_pose(&self->space), self->trackers.head.position);
}

static bool cast_view(const player *self, snw_vec3 from, snw_vec3 travel, snw_hit *hit) {
    snw_filter walls = wall_filter(self);
    return snw_length(travel) > CAST_SKIN_M && snw_cast_sphere(self->world, from, VIEW_BALL_M, travel, &walls, hit);
}

/* On the ground the floor belongs to the ground, so a change of height is a duck. */
static void shift_view(player *self, snw_vec3 shift) {
    if (self->ground.is_grounded) {
        self->space.duck_m -= shift.y;
        shift.y = 0;
    }
    self->space.floor = snw_add(self->space.floor, shift);
}

static void keep_view_near(player *self, snw_vec3 eye) {
    bool is_grounded = self->ground.is_grounded;
    snw_vec3 lead = snw_sub(view_position(self), eye);
    if (is_grounded)
        lead.y = 0;
    double length = snw_length(lead), allowed = is_grounded ? GROUND_LEAD_M : AIR_LEAD_M;
    self->lead_m = max_of(allowed, min_of(self->lead_m, length) - LEAD_SHRINK_M_S * self->step_s);
    double shove_n = length > 0 ? -snw_dot(self->shove, lead) / length / self->force_scale : 0;
    double following = self->bracing * (is_grounded ? smoothstep(SHOVE_N / 4, SHOVE_N, shove_n) : 1);
    double excess = max_of(length - FOLLOW_HANDS_SLACK_M, 0) * min_of(FOLLOW_HANDS_PER_S * self->step_s, 1) * following;
    if (length > 0)
        shift_view(self, snw_scale(lead, -max_of(excess, length - self->lead_m) / length));
}

/* Standing up under something, the pose must stay as low as the head can be, or the body would wedge itself. */
static void duck_under_ceilings(player *self, snw_vec3 eye) {
    double speed = min_of(sqrt(2 * UNDUCK_BRAKING_M_S2 * fabs(self->space.duck_m)), UNDUCK_M_S);
    double most_unduck = speed * self->step_s, radius = self->skull_radius_m * SKULL_PROBE_SHARE;
    if (self->overhead_force_n <= OVERHEAD_FORCE_SHARE * self->weight_n)
        self->space.duck_m -= snw_clamp(self->space.duck_m, -most_unduck, most_unduck);
    double rise = view_position(self).y - eye.y, skull_m = self->skull_reach_m - radius;
    snw_filter walls = wall_filter(self);
    snw_hit hit;
    if (self->ground.is_grounded && rise > CAST_SKIN_M &&
        snw_cast_sphere(self->world, skeleton_link_centre(self->skeleton, LINK_HEAD), radius,
                        snw_v3(0, rise + skull_m, 0), &walls, &hit) &&
        hit.normal.y < -CEILING_COSINE)
        self->space.duck_m += rise - max_of(hit.distance_m - skull_m, 0);
}

/* Each attempt takes off only what lies beyond the surface, so that the view stays true along it. */
static void keep_view_out_of_walls(player *self, snw_vec3 eye) {
    for (int attempt = 0; attempt <= SLIDE_ATTEMPTS; attempt++) {
        snw_vec3 travel = snw_sub(view_position(self), eye);
        snw_hit hit;
        if (!cast_view(self, eye, travel, &hit))
            return;
        snw_vec3 back = snw_scale(travel, hit.distance_m / snw_length(travel) - 1), out = hit.normal;
        if (self->ground.is_grounded)
            out = fabs(out.y) > CEILING_COSINE ? snw_v3(0, out.y, 0) : vec3_horizontal(out);
        double depth = snw_dot(back, hit.normal) + CAST_SKIN_M;
        bool slides = attempt < SLIDE_ATTEMPTS && depth > 0 && snw_dot(out, out) > 0;
        shift_view(self, slides ? snw_scale(out, depth / snw_dot(out, out)) : back);
    }
}

void correct_view(player *self) {
    snw_vec3 eye = physical_eye(self).position;
    duck_under_ceilings(self, eye);
    keep_view_near(self, eye);
    keep_view_out_of_walls(self, eye);
}

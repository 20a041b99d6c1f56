/* What the player stands on. Lengths are for the reference body. */
#include "player/estimate/posture.h"
#include "player/sense/senses.h"

#define WALKABLE_SLOPE_RAD (35.5 * SNW_DEGREE)
/* Anything steeper is a wall, and no footing at all. */
#define STEEPEST_FOOTING_RAD (65 * SNW_DEGREE)
#define STEP_DOWN_M 0.42
/* Ground above a step is stood on once the hips are over it by this share of their height, and a probe further
 * back agrees. One ray alone would take a table under the hips for a step. */
#define HIGH_GROUND_CLEARANCE 0.6
#define BACK_PROBE_M 0.12
#define PROBES_AGREE_M 0.08
/* Where there is nothing under the hips, a foot this far out may still find something. */
#define FOOT_SPREAD_M 0.14
/* Hips too low to pass over a step look for it this far ahead. */
#define LOOK_AHEAD_M 0.3
#define LOW_HIPS_M 0.55
#define NARROWEST_PROP_M 0.15
/* The feet have just come over a thing if they were not over it this long ago, at the speed that they have. */
#define STEPPING_OVER_S 0.2
/* The legs leave the ground when hands or water hold the hips this far above the pose's height. */
#define LIFT_OFF_M 0.025
#define TOUCH_DOWN_M 0.005
#define LIFTING_SHARE 0.4
/* Soles grip better than most things; but a loose prop gets only what it can pass on to the floor. */
#define SOLE_FRICTION 1.7
#define LOOSE_PROP_GRIP 0.8
enum { MOST_PASSED_OVER = 8 };

typedef struct ground_search {
    const surroundings *around;
    const player_body *body;
    const ground_state *last; /* as it was before this tick */
    snw_vec3 heading;
} ground_search;

static bool is_loose(const world_body *body) {
    return body->motion == SNW_DYNAMIC || body->is_link;
}

/* Feet pass over what is too small to stand on, over round things that are lower than a step, and over what is held or
 * still in the body, unless they stood on it first. */
static bool is_footing(const ground_search *self, snw_body_id id) {
    const world_body *body = world_body_at(self->body->world, id.slot);
    if (!is_loose(body) || is_same_id(id, self->last->body))
        return true;
    snw_shape_part part, second;
    snw_get_body_part(self->body->world, id, 0, &part, sizeof part, NULL);
    bool is_compound = snw_get_body_part(self->body->world, id, 1, &second, sizeof second, NULL) == SNW_OK;
    snw_vec3 size = part.size_m;
    double middle = max_of(min_of(size.x, size.y), min_of(max_of(size.x, size.y), size.z));
    bool is_round = part.kind == SNW_SHAPE_SPHERE || (body->is_link && part.kind != SNW_SHAPE_BOX);
    const grasp_state *grasp = self->around->grasp;
    bool is_held =
        is_same_id(id, grasp->hands[SNW_LEFT].held.body) || is_same_id(id, grasp->hands[SNW_RIGHT].held.body);
    return !is_held && !is_passing_through(self->around, id) &&
           (is_compound || middle >= (is_round ? STEP_HEIGHT_M * self->body->shape.size : NARROWEST_PROP_M));
}

typedef struct footing_search {
    const ground_search *self;
    snw_body_id passed[MOST_PASSED_OVER];
    int passed_count;
} footing_search;

static bool accept_footing(void *context, snw_body_id body, uint64_t user_data) {
    (void)user_data;
    const footing_search *search = context;
    for (int k = 0; k < search->passed_count; k++)
        if (is_same_id(body, search->passed[k]))
            return false;
    bool has_given_up = search->passed_count == MOST_PASSED_OVER;
    return has_given_up ? !is_loose(world_body_at(search->self->body->world, body.slot))
                        : is_footing(search->self, body);
}

/* A standing player steps up onto a loose thing only by moving over its edge. One that fell or slid in among the legs,
 * which are not simulated, would otherwise lift the player. */
static bool came_under_by_itself(const ground_search *self, snw_vec3 from, snw_vec3 travel, snw_hit *hit) {
    if (!is_loose(world_body_at(self->body->world, hit->body.slot)) || is_same_id(hit->body, self->last->body))
        return false;
    if (hit->distance_m == 0)
        return true;
    if (!self->last->is_grounded || hit->point_m.y < self->last->point.y + PROBES_AGREE_M ||
        is_immovable(self->body, hit->body))
        return false;
    snw_vec3 own = vec3_horizontal(
        snw_sub(skeleton_link_motion(self->body->skeleton, LINK_PELVIS).velocity, self->last->velocity));
    snw_filter it_alone = {.accept = accept_one, .context = &hit->body};
    return snw_cast_ray(self->body->world, snw_add_scaled(from, own, -STEPPING_OVER_S), travel, &it_alone, NULL);
}

static bool probe(const ground_search *self, snw_vec3 from, double lowest, snw_hit *hit) {
    footing_search search = {.self = self};
    snw_filter filter = probe_filter(self->body, SNW_SKIP_WALKERS, accept_footing, &search);
    snw_vec3 travel = {0, lowest - from.y, 0};
    while (from.y > lowest && snw_cast_ray(self->body->world, from, travel, &filter, hit)) {
        if (!came_under_by_itself(self, from, travel, hit))
            return hit->distance_m > 0 && hit->normal.y > cos(STEEPEST_FOOTING_RAD);
        search.passed[search.passed_count++] = hit->body;
    }
    return false;
}

static bool is_walkable(const snw_hit *hit) {
    return hit->normal.y >= cos(WALKABLE_SLOPE_RAD);
}

static bool probe_under_feet(const ground_search *self, snw_vec3 hips, double lowest, bool is_on_arms, snw_hit *best) {
    bool found = probe(self, hips, lowest, best);
    double step = STEP_HEIGHT_M * self->body->shape.size, level = self->last->point.y;
    bool is_vaulting = !self->last->is_grounded && is_on_arms;
    if (is_vaulting ? found : !self->last->is_grounded || (found && best->point_m.y > level - PROBES_AGREE_M))
        return found;
    snw_vec3 out = snw_scale(self->heading, FOOT_SPREAD_M * self->body->shape.size);
    for (int k = 0; k < 4; k++, out = snw_v3(out.z, 0, -out.x)) {
        snw_hit hit;
        if (probe(self, snw_add(hips, out), lowest, &hit) && is_walkable(&hit) &&
            (is_vaulting || hit.point_m.y < level + step) &&
            (!found || hit.point_m.y > best->point_m.y + PROBES_AGREE_M)) {
            *best = hit;
            found = true;
        }
    }
    return found;
}

static void look_ahead_for_a_step(const ground_search *self, snw_vec3 hips, double lowest, snw_hit *under) {
    snw_vec3 from = snw_add_scaled(hips, self->heading, LOOK_AHEAD_M * self->body->shape.size);
    snw_hit ahead;
    from.y = self->last->point.y + STEP_HEIGHT_M * self->body->shape.size;
    if (probe(self, from, lowest, &ahead) && is_walkable(&ahead))
        *under = ahead;
}

static bool may_step_onto(const ground_search *self, snw_vec3 hips, const snw_hit *hit) {
    if (hit->point_m.y <= self->last->point.y + STEP_HEIGHT_M * self->body->shape.size)
        return true;
    snw_hit behind;
    snw_vec3 back = snw_add_scaled(hips, self->heading, -BACK_PROBE_M * self->body->shape.size);
    return hips.y - hit->point_m.y >= HIGH_GROUND_CLEARANCE * self->body->shape.origins[LINK_PELVIS].y &&
           probe(self, back, hit->point_m.y - PROBES_AGREE_M, &behind);
}

static ground_state stand_on(const ground_search *self, const snw_hit *hit) {
    const world_body *body = world_body_at(self->body->world, hit->body.slot);
    double friction = sqrt(SOLE_FRICTION * body->friction);
    ground_state ground = {.body = hit->body,
                           .point = hit->point_m,
                           .normal = hit->normal,
                           .friction = body->motion == SNW_DYNAMIC ? LOOSE_PROP_GRIP * body->friction : friction,
                           .is_grounded = true,
                           .is_walkable = is_walkable(hit)};
    if (body->motion != SNW_STATIC)
        ground.velocity = world_point_velocity(self->body->world, hit->body.slot, hit->point_m);
    if (body->motion != SNW_STATIC && is_wall(self->around, hit->body)) {
        snw_vec3 beside = world_point_velocity(self->body->world, hit->body.slot, snw_add(hit->point_m, VEC3_FORWARD));
        ground.turn_rad_s = ground.velocity.x - beside.x;
    }
    return ground;
}

static double hip_height_within_reach(const player_body *body, double hip_height_m) {
    double size = body->shape.size;
    return snw_clamp(hip_height_m, LOWEST_HIPS_M * size, body->shape.origins[LINK_PELVIS].y + STEP_DOWN_M * size);
}

ground_state no_ground(const player_body *body, double hip_height_m) {
    return (ground_state){.point = snw_add_scaled(link_pose(body, LINK_PELVIS).position, VEC3_UP,
                                                  -hip_height_within_reach(body, hip_height_m))};
}

ground_state find_ground(const surroundings *around, const senses *felt, const ground_query *query) {
    const ground_search *self = &(ground_search){around, around->body, &felt->ground, query->heading};
    backend_motion pelvis = skeleton_link_motion(self->body->skeleton, LINK_PELVIS);
    snw_vec3 hips = pelvis.pose.position;
    double size = self->body->shape.size, hip_height = hip_height_within_reach(self->body, query->hip_height_m);
    bool was_grounded = self->last->is_grounded;
    double slack =
        was_grounded ? STEP_DOWN_M * size : TOUCH_DOWN_M + max_of(-pelvis.velocity.y, 0) * self->body->step_s;
    snw_hit hit;
    bool found = probe_under_feet(self, hips, hips.y - hip_height - slack, felt->loads.arm_support > 0, &hit);
    if (found && was_grounded && hip_height < LOW_HIPS_M * size && !query->is_crawling && query->uses_stick)
        look_ahead_for_a_step(self, hips, hit.point_m.y + PROBES_AGREE_M, &hit);
    /* The rounded edge of a step is no slope. */
    if (found && was_grounded && self->last->is_walkable && !is_walkable(&hit))
        look_ahead_for_a_step(self, hips, self->last->point.y - PROBES_AGREE_M, &hit);
    double rise = found ? hit.point_m.y - self->last->point.y : 0;
    bool is_borne = felt->loads.hand_force.y > LIFTING_SHARE * self->body->weight_n || felt->water.is_afloat;
    if (!found || (was_grounded && is_borne && hips.y - hit.point_m.y > hip_height + LIFT_OFF_M))
        return no_ground(self->body, hip_height);
    ground_state same = felt->ground;
    same.point = snw_v3(hips.x, same.point.y, hips.z);
    if (was_grounded && same.is_walkable && !is_walkable(&hit) && rise >= 0 && rise < STEP_HEIGHT_M * size) {
        /* At the foot of a steep slope the feet stay on the level, and the slope turns the stick aside. */
        same.uphill = snw_normalize_or(snw_scale(vec3_horizontal(hit.normal), -1), VEC3_ZERO);
        same.slope_rise_m = rise;
        return same;
    }
    return !was_grounded || may_step_onto(self, hips, &hit) ? stand_on(self, &hit) : same;
}

double ground_height_near(const surroundings *around, const ground_state *ground, snw_vec3 place,
                          snw_vec3 *out_normal) {
    const ground_search *self = &(ground_search){.around = around, .body = around->body, .last = ground};
    double level = self->last->point.y, step = STEP_HEIGHT_M * self->body->shape.size;
    snw_hit hit;
    bool is_found = probe(self, snw_v3(place.x, level + step, place.z), level - step, &hit);
    *out_normal = is_found && is_walkable(&hit) ? hit.normal : VEC3_UP;
    return is_found ? hit.point_m.y : level;
}

/* What the player stands on. Lengths are for the reference body. */
#include "player/player.h"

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

static bool is_loose(const world_body *body) {
    return body->motion == SNW_DYNAMIC || body->is_link;
}

/* Feet pass over what is too small to stand on, over round things that are lower than a step, and over what is held or
 * still in the body, unless they stood on it first. */
static bool is_footing(const player *self, snw_body_id id) {
    const world_body *body = world_body_at(self->world, id.slot);
    if (!is_loose(body) || is_same_id(id, self->ground.body))
        return true;
    snw_shape_part part, second;
    snw_get_body_part(self->world, id, 0, &part, sizeof part, NULL);
    bool is_compound = snw_get_body_part(self->world, id, 1, &second, sizeof second, NULL) == SNW_OK;
    snw_vec3 size = part.size_m;
    double middle = max_of(min_of(size.x, size.y), min_of(max_of(size.x, size.y), size.z));
    bool is_round = part.kind == SNW_SHAPE_SPHERE || (body->is_link && part.kind != SNW_SHAPE_BOX);
    bool is_held = is_same_id(id, self->hands[SNW_LEFT].held) || is_same_id(id, self->hands[SNW_RIGHT].held);
    return !is_held && !is_passing_through(self, id) &&
           (is_compound || middle >= (is_round ? STEP_HEIGHT_M * self->body.size : NARROWEST_PROP_M));
}

typedef struct footing_search {
    const player *self;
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
    return has_given_up ? !is_loose(world_body_at(search->self->world, body.slot)) : is_footing(search->self, body);
}

static bool accept_one(void *wanted, snw_body_id body, uint64_t user_data) {
    (void)user_data;
    return is_same_id(body, *(const snw_body_id *)wanted);
}

/* A standing player steps up onto a loose thing only by moving over its edge. One that fell or slid in among the legs,
 * which are not simulated, would otherwise lift the player. */
static bool came_under_by_itself(const player *self, snw_vec3 from, snw_vec3 travel, snw_hit *hit) {
    if (!is_loose(world_body_at(self->world, hit->body.slot)) || is_same_id(hit->body, self->ground.body))
        return false;
    if (hit->distance_m == 0)
        return true;
    if (!self->ground.is_grounded || hit->point_m.y < self->ground.point.y + PROBES_AGREE_M ||
        is_immovable(self, hit->body))
        return false;
    snw_vec3 own =
        vec3_horizontal(snw_sub(skeleton_link_motion(self->skeleton, LINK_PELVIS).velocity, self->ground.velocity));
    snw_filter it_alone = {.accept = accept_one, .context = &hit->body};
    return snw_cast_ray(self->world, snw_add_scaled(from, own, -STEPPING_OVER_S), travel, &it_alone, NULL);
}

static bool probe(const player *self, snw_vec3 from, double lowest, snw_hit *hit) {
    footing_search search = {.self = self};
    snw_filter filter = world_probe_filter(self->character, SNW_SKIP_WALKERS);
    filter.accept = accept_footing;
    filter.context = &search;
    snw_vec3 travel = {0, lowest - from.y, 0};
    while (from.y > lowest && snw_cast_ray(self->world, from, travel, &filter, hit)) {
        if (!came_under_by_itself(self, from, travel, hit))
            return hit->distance_m > 0 && hit->normal.y > cos(STEEPEST_FOOTING_RAD);
        search.passed[search.passed_count++] = hit->body;
    }
    return false;
}

static bool is_walkable(const snw_hit *hit) {
    return hit->normal.y >= cos(WALKABLE_SLOPE_RAD);
}

static snw_vec3 heading_of(const player *self) {
    snw_vec3 facing = snw_rotate(quat_from_yaw(self->space.yaw + self->goal.trunk.yaw), VEC3_FORWARD);
    return snw_length(self->walk_velocity) > 0.1 ? snw_normalize_or(self->walk_velocity, facing) : facing;
}

static bool probe_under_feet(const player *self, snw_vec3 hips, double lowest, snw_hit *best) {
    bool found = probe(self, hips, lowest, best);
    double step = STEP_HEIGHT_M * self->body.size, level = self->ground.point.y;
    bool is_vaulting = !self->ground.is_grounded && self->vaulting > 0;
    if (is_vaulting ? found : !self->ground.is_grounded || (found && best->point_m.y > level - PROBES_AGREE_M))
        return found;
    snw_vec3 out = snw_scale(heading_of(self), FOOT_SPREAD_M * self->body.size);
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

static void look_ahead_for_a_step(const player *self, snw_vec3 hips, double lowest, snw_hit *under) {
    snw_vec3 from = snw_add_scaled(hips, heading_of(self), LOOK_AHEAD_M * self->body.size);
    snw_hit ahead;
    from.y = self->ground.point.y + STEP_HEIGHT_M * self->body.size;
    if (probe(self, from, lowest, &ahead) && is_walkable(&ahead))
        *under = ahead;
}

static bool may_step_onto(const player *self, snw_vec3 hips, const snw_hit *hit) {
    if (hit->point_m.y <= self->ground.point.y + STEP_HEIGHT_M * self->body.size)
        return true;
    snw_hit behind;
    snw_vec3 back = snw_add_scaled(hips, heading_of(self), -BACK_PROBE_M * self->body.size);
    return hips.y - hit->point_m.y >= HIGH_GROUND_CLEARANCE * self->body.origins[LINK_PELVIS].y &&
           probe(self, back, hit->point_m.y - PROBES_AGREE_M, &behind);
}

static void stand_on(player *self, const snw_hit *hit) {
    const world_body *body = world_body_at(self->world, hit->body.slot);
    double friction = sqrt(SOLE_FRICTION * body->friction);
    self->ground = (ground_state){.body = hit->body,
                                  .point = hit->point_m,
                                  .normal = hit->normal,
                                  .friction = body->motion == SNW_DYNAMIC ? LOOSE_PROP_GRIP * body->friction : friction,
                                  .is_grounded = true,
                                  .is_walkable = is_walkable(hit)};
    if (body->motion != SNW_STATIC)
        self->ground.velocity = world_point_velocity(self->world, hit->body.slot, hit->point_m);
    if (body->motion != SNW_STATIC && is_wall(self, hit->body)) {
        snw_vec3 beside = world_point_velocity(self->world, hit->body.slot, snw_add(hit->point_m, VEC3_FORWARD));
        self->ground.turn_rad_s = self->ground.velocity.x - beside.x;
    }
}

void find_ground(player *self) {
    backend_motion pelvis = skeleton_link_motion(self->skeleton, LINK_PELVIS);
    snw_vec3 hips = pelvis.pose.position;
    double size = self->body.size, standing = self->body.origins[LINK_PELVIS].y;
    double hip_height =
        snw_clamp(self->goal.trunk.links[LINK_PELVIS].position.y, LOWEST_HIPS_M * size, standing + STEP_DOWN_M * size);
    bool was_grounded = self->ground.is_grounded;
    double slack = was_grounded ? STEP_DOWN_M * size : TOUCH_DOWN_M + max_of(-pelvis.velocity.y, 0) * self->step_s;
    snw_hit hit;
    bool found = probe_under_feet(self, hips, hips.y - hip_height - slack, &hit);
    if (found && was_grounded && hip_height < LOW_HIPS_M * size && self->goal.trunk.crawl == 0 &&
        snw_length(stick_direction(self)) > 0)
        look_ahead_for_a_step(self, hips, hit.point_m.y + PROBES_AGREE_M, &hit);
    /* The rounded edge of a step is no slope. */
    if (found && was_grounded && self->ground.is_walkable && !is_walkable(&hit))
        look_ahead_for_a_step(self, hips, self->ground.point.y - PROBES_AGREE_M, &hit);
    double rise = found ? hit.point_m.y - self->ground.point.y : 0;
    bool is_borne = self->hand_force.y > LIFTING_SHARE * self->weight_n || self->is_afloat;
    if (!found || (was_grounded && is_borne && hips.y - hit.point_m.y > hip_height + LIFT_OFF_M)) {
        self->ground = (ground_state){.point = {hips.x, hips.y - hip_height, hips.z}};
    } else if (was_grounded && self->ground.is_walkable && !is_walkable(&hit) && rise >= 0 &&
               rise < STEP_HEIGHT_M * size) {
        /* At the foot of a steep slope the feet stay on the level, and the slope turns the stick aside. */
        self->ground.point = snw_v3(hips.x, self->ground.point.y, hips.z);
        self->ground.uphill = snw_normalize_or(snw_scale(vec3_horizontal(hit.normal), -1), VEC3_ZERO);
        self->ground.slope_rise_m = rise;
    } else if (!was_grounded || may_step_onto(self, hips, &hit)) {
        stand_on(self, &hit);
    } else {
        self->ground.point = snw_v3(hips.x, self->ground.point.y, hips.z);
    }
}

double ground_height_near(const void *context, snw_vec3 place) {
    const player *self = context;
    double level = self->ground.point.y, step = STEP_HEIGHT_M * self->body.size;
    snw_hit hit;
    return probe(self, snw_v3(place.x, level + step, place.z), level - step, &hit) ? hit.point_m.y : level;
}

/* Blades. Just before the tip would strike, it gets a slider into the target, whose friction is the resistance. So the
 * depth follows from the blow's energy, and what is left of the blow pushes the target. */
#include "joint/mechanism.h"

/* The most that the tip's path may lie off the blade, and the blade off square to the surface. */
static const double MOST_SLANT_RAD = 45 * SNW_DEGREE, MOST_GLANCE_RAD = 65 * SNW_DEGREE;
/* A muscle may speed the tip up within the tick, and it may already lie against the surface. */
static const double LOOK_AHEAD_M = 0.01, LOOK_BEHIND_M = 0.01;
static const double LEAST_APPROACH_M_S = 0.05;

typedef struct thrust {
    const snw_world *world;
    snw_body_id blade;
} thrust;

/* What is carried passes through its carrier, and so cannot stab them. */
static bool accept_target(void *context, snw_body_id body, uint64_t user_data) {
    (void)user_data;
    const thrust *asked = context;
    return !skeleton_passes_through(asked->world, body, asked->blade);
}

static bool find_target(const snw_world *world, const mechanism *self, snw_pose tip, snw_vec3 axis, snw_hit *out_hit) {
    snw_body_id blade = self->def.body;
    snw_vec3 velocity = world_point_velocity(world, blade.slot, tip.position);
    thrust asked = {world, blade};
    snw_filter filter = {SNW_SKIP_IGNORED | SNW_SKIP_WALKERS, world_body_at(world, blade.slot)->character, blade,
                         accept_target, &asked};
    snw_vec3 from = snw_add_scaled(tip.position, axis, -LOOK_BEHIND_M);
    snw_vec3 travel = snw_add_scaled(snw_scale(axis, LOOK_BEHIND_M + LOOK_AHEAD_M), velocity, world_step_s(world));
    if (!snw_cast_ray(world, from, travel, &filter, out_hit) || out_hit->distance_m == 0)
        return false;
    velocity = snw_sub(velocity, world_point_velocity(world, out_hit->body.slot, out_hit->point_m));
    return world_body_at(world, out_hit->body.slot)->layers & self->def.layers &&
           snw_dot(velocity, axis) >= self->def.least_speed_m_s && vec3_angle(velocity, axis) <= MOST_SLANT_RAD &&
           vec3_angle(snw_scale(out_hit->normal, -1), axis) <= MOST_GLANCE_RAD;
}

/* Friction would stop an arrow within one tick, before it had moved at all. So a blade that flies free coasts to the
 * depth at which its energy is spent, and a limit stops it there. */
static double coasting_depth_m(const snw_world *world, const mechanism *self, const snw_hit *hit, snw_vec3 axis) {
    const world_body *blade = world_body_at(world, self->def.body.slot), *target = world_body_at(world, hit->body.slot);
    double speed = snw_dot(snw_sub(world_point_velocity(world, self->def.body.slot, hit->point_m),
                                   world_point_velocity(world, hit->body.slot, hit->point_m)),
                           axis);
    double mass_kg = blade->mass_kg / (1 + (target->motion == SNW_DYNAMIC ? blade->mass_kg / target->mass_kg : 0));
    return min_of(mass_kg * speed * speed / (2 * self->def.friction_n), self->def.length_m);
}

static void stab(snw_world *world, mechanism *self) {
    snw_body_id blade = self->def.body;
    snw_pose tip = snw_pose_mul(world_body_pose(world, blade.slot), self->def.pose);
    snw_vec3 axis = snw_rotate(tip.rotation, VEC3_FORWARD);
    snw_hit hit;
    if (!find_target(world, self, tip, axis, &hit))
        return;
    double gap_m = snw_dot(snw_sub(tip.position, hit.point_m), hit.normal) / -snw_dot(axis, hit.normal);
    snw_pose entry = snw_make_pose(snw_add_scaled(tip.position, axis, gap_m), tip.rotation);
    snw_joint_def slider;
    snw_init_joint_def(&slider, sizeof slider);
    slider.kind = SNW_JOINT_SLIDER;
    slider.in_parent = along_forward(snw_pose_mul(snw_pose_inverse(world_body_pose(world, hit.body.slot)), entry));
    slider.in_child = along_forward(self->def.pose);
    const world_body *own = world_body_at(world, blade.slot);
    self->is_coasting = own->motion == SNW_DYNAMIC && own->holder_count == 0;
    slider.most = self->is_coasting ? coasting_depth_m(world, self, &hit, axis) : self->def.length_m;
    if (snw_create_joint(world, hit.body, blade, &slider, &self->joint, NULL) != SNW_OK)
        return;
    /* A figure's bones overlap, so the blade has to pass through them all. */
    world_set_passage(world, blade.slot, world_body_at(world, hit.body.slot)->character);
    self->other = hit.body;
    note_engagement(world, self, true);
}

void free_blade(snw_world *world, mechanism *self) {
    snw_destroy_joint(world, self->joint, NULL);
    if (world_find_body(world, self->def.body))
        world_set_passage(world, self->def.body.slot, 0);
    note_engagement(world, self, false);
}

static void resist(snw_world *world, mechanism *self) {
    snw_joint_info now;
    if (snw_get_joint(world, self->joint, &now, sizeof now, NULL) != SNW_OK ||
        (now.position < 0 && now.speed < LEAST_APPROACH_M_S && !self->def.locked)) {
        free_blade(world, self);
        return;
    }
    snw_joint_def slider = *world_joint_def(world, self->joint);
    self->is_coasting &= now.speed >= LEAST_APPROACH_M_S;
    if (self->is_coasting)
        return;
    /* Only the part of the tick's travel that lies inside meets any resistance. */
    double share_inside = now.position >= 0 ? 1 : snw_clamp(1 + now.position / (now.speed * world_step_s(world)), 0, 1);
    bool was_locked = isfinite(slider.least);
    if (slider.friction == self->def.friction_n * share_inside && was_locked == self->def.locked &&
        slider.most == self->def.length_m)
        return;
    slider.friction = self->def.friction_n * share_inside;
    slider.most = self->def.length_m;
    slider.least = self->def.locked ? min_of(now.position, slider.most) : -INFINITY;
    snw_configure_joint(world, self->joint, &slider, NULL);
}

void tick_blade(snw_world *world, mechanism *self) {
    uint32_t slot = self->def.body.slot;
    if (!self->is_engaged && !self->def.locked && world_body_is_awake(world, slot) &&
        world_body_at(world, slot)->passes_through != WORLD_EVERYTHING)
        stab(world, self);
    if (self->is_engaged)
        resist(world, self);
}

/* One tick of a walker: on the ground, in the air or in water. */
#include "walker/walker.h"

static const double CROUCH_SPEED_SHARE = 0.5, WADING_SPEED_LOSS = 0.5, BLOCKED_SHARE = 0.25;
/* Shares of its height that are under water where it starts to swim, and where it floats. */
static const double SWIM_DEPTH_SHARE = 0.72, FLOAT_DEPTH_SHARE = 0.82;
static const double WATER_DAMPING_PER_S = 4, FLOAT_GAIN_PER_S = 2, RISE_SPEED_M_S = 0.5;
/* It comes down a step at this speed, so that it neither flies off nor jumps down. */
static const double STEP_DOWN_SPEED_M_S = 3;
static const double SNAP_MARGIN_M = 0.005, NEARBY_M = 0.15, REST_SPEED_M_S = 1e-4, SLIDE_LEAD_M_S = 2;

typedef struct tick {
    snw_world *world;
    walker *self;
    walker_state *state;
    double step_s;
    backend_footing before;
    snw_water_sample water; /* all zero where there is none */
    snw_vec3 wanted;        /* what it is steered to, against the ground */
    bool jumped;
} tick;

void walker_note_ground(const snw_world *world, walker *self, const backend_footing *footing) {
    walker_state *state = &self->state;
    state->grounded = footing->grounded;
    state->ground = footing->grounded ? world_body_id(world, footing->ground_slot) : (snw_body_id){0};
    state->ground_normal = footing->grounded ? footing->ground_normal : VEC3_UP;
    state->ground_material = footing->grounded ? footing->ground_material : 0;
}

typedef struct stir_search {
    const snw_world *world;
    bool found;
} stir_search;

static void note_if_stirring(void *context, uint32_t slot) {
    stir_search *search = context;
    const world_body *body = world_body_at(search->world, slot);
    search->found |= body->is_link ? body->is_scenery : backend_is_awake(world_backend(search->world), slot);
}

static bool is_stirred(const snw_world *world, const walker *self) {
    snw_vec3 min, max, margin = {NEARBY_M, NEARBY_M, NEARBY_M};
    stir_search search = {world, false};
    backend_get_bounds(world_backend(world), self->body.slot, &min, &max);
    backend_visit_region(world_backend(world), snw_sub(min, margin), snw_add(max, margin),
                         1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_AWAKE, note_if_stirring, &search);
    return search.found;
}

static void change_stance(snw_world *world, walker *self) {
    bool crouch = self->state.wants_crouch;
    if (crouch == self->state.crouching || !backend_crouch_character(self->capsule, crouch))
        return;
    self->state.crouching = crouch;
    world_set_link_shape(world, self->body.slot, crouch ? self->crouching : self->standing);
}

static void feel_water(tick *now) {
    /* A little above the feet, which may stand on the volume's very floor. */
    snw_vec3 shin = snw_add_scaled(now->before.position, VEC3_UP, now->self->def.radius_m);
    bool wet = snw_sample_water(now->world, shin, &now->water, sizeof now->water);
    now->state->water_depth_m = wet ? max_of(now->water.surface_height_m - now->before.position.y, 0) : 0;
    now->state->swimming = now->state->water_depth_m > SWIM_DEPTH_SHARE * now->self->def.height_m;
}

static snw_vec3 swim(tick *now) {
    const snw_walker_def *def = &now->self->def;
    walker_state *state = now->state;
    double too_deep = state->water_depth_m - (FLOAT_DEPTH_SHARE * def->height_m);
    now->wanted = snw_scale(state->move, def->swim_speed_m_s);
    /* It cannot swim up out of the water, and it drifts up unless it dives. */
    if (now->wanted.y >= 0)
        now->wanted.y = min_of(FLOAT_GAIN_PER_S * too_deep, RISE_SPEED_M_S + now->wanted.y);
    snw_vec3 goal = snw_add(now->wanted, now->water.flow_m_s);
    snw_vec3 velocity = snw_lerp(goal, state->velocity, exp(-WATER_DAMPING_PER_S * now->step_s));
    now->jumped = state->wants_jump && too_deep < def->radius_m;
    if (now->jumped)
        velocity.y = def->jump_speed_m_s;
    state->carried = VEC3_ZERO;
    return velocity;
}

static snw_vec3 walk_or_fall(tick *now) {
    const snw_walker_def *def = &now->self->def;
    walker_state *state = now->state;
    double wading = state->water_depth_m / (SWIM_DEPTH_SHARE * def->height_m);
    double speed = def->walk_speed_m_s * (state->crouching ? CROUCH_SPEED_SHARE : 1) * (1 - WADING_SPEED_LOSS * wading);
    now->wanted = snw_scale(vec3_horizontal(state->move), speed);
    snw_vec3 own = snw_add_scaled(now->wanted, vec3_horizontal(now->water.flow_m_s), WADING_SPEED_LOSS * wading);
    if (!state->grounded) {
        snw_vec3 velocity = snw_add(own, vec3_horizontal(state->carried));
        velocity.y = max_of(state->velocity.y + world_settings(now->world)->gravity_m_s2.y * now->step_s,
                            -def->terminal_speed_m_s);
        return velocity;
    }
    state->carried = now->before.ground_velocity;
    snw_vec3 velocity = snw_add(own, state->carried);
    now->jumped = state->wants_jump;
    /* The mean speed over its first tick, so that the jump is as high at any rate. */
    if (now->jumped)
        velocity.y += def->jump_speed_m_s + world_settings(now->world)->gravity_m_s2.y * now->step_s / 2;
    else if (!now->before.grounded)
        velocity.y -= STEP_DOWN_SPEED_M_S;
    return velocity;
}

/* Between two stairs it counts as grounded. */
static void look_for_step_below(tick *now, snw_vec3 feet) {
    snw_hit below;
    snw_filter filter = world_probe_filter(now->self->character, SNW_SKIP_IGNORED);
    filter.skip_body = now->self->body;
    if (!snw_find_ground(now->world, feet, now->self->def.step_height_m, &filter, &below) ||
        below.normal.y < cos(now->self->def.walkable_slope_rad))
        return;
    walker_note_ground(now->world, now->self,
                       &(backend_footing){.grounded = true,
                                          .ground_slot = below.body.slot,
                                          .ground_material = below.material,
                                          .ground_normal = below.normal});
}

/* Jolt presses on props by itself, but takes links for kinematic, and reports no force. */
static void press_on_ground(tick *now, const backend_footing *footing) {
    const snw_walker_def *def = &now->self->def;
    const world_body *ground = world_find_body(now->world, now->state->ground);
    if (!footing->grounded || !ground || def->push_force_n == 0)
        return;
    snw_vec3 weight = snw_scale(world_settings(now->world)->gravity_m_s2, def->mass_kg);
    world_report_force(now->world, now->self->body.slot, now->state->ground.slot, footing->ground_point,
                       footing->ground_normal, snw_scale(weight, -1));
    if (ground->is_scenery)
        snw_add_impulse(now->world, now->state->ground, snw_scale(weight, now->step_s), footing->ground_point, NULL);
}

static void keep_velocity(tick *now, snw_vec3 tried) {
    walker_state *state = now->state;
    double risen = state->measured_velocity.y;
    state->velocity = tried;
    /* A ceiling ends a jump, and a fall that something holds up gathers no speed. */
    if (state->grounded && !state->swimming)
        state->velocity.y = state->carried.y;
    else if (tried.y > 0 && risen < tried.y / 2)
        state->velocity.y = max_of(risen, 0);
    else if (tried.y < 0)
        state->velocity.y = max_of(tried.y, min_of(risen, 0) - SLIDE_LEAD_M_S);
    snw_vec3 wanted = vec3_horizontal(now->wanted), made = snw_sub(state->measured_velocity, state->carried);
    snw_vec3 expected = state->swimming ? vec3_horizontal(tried) : wanted;
    state->blocked = snw_dot(wanted, wanted) > 0 && snw_dot(made, wanted) < BLOCKED_SHARE * snw_dot(expected, wanted);
}

static backend_footing sweep(tick *now, snw_vec3 velocity, bool keeps_ground) {
    walker *self = now->self;
    const backend_footing *before = &now->before;
    double step_height = self->def.step_height_m, lift = before->grounded ? before->ground_velocity.y : 0;
    double slope_rise = snw_length(vec3_horizontal(velocity)) * now->step_s * tan(self->def.walkable_slope_rad);
    double snap = keeps_ground && lift <= 0 ? min_of(slope_rise + SNAP_MARGIN_M, step_height) : 0;
    bool may_step = keeps_ground || now->state->swimming;
    backend_move_character(self->capsule, velocity, may_step ? step_height : 0, snap, now->step_s);
    backend_footing after = backend_get_footing(self->capsule);
    /* Lifted by a step's height, the capsule's round foot would catch on an edge that is higher still. */
    double climbed = after.ground_point.y - (before->grounded ? before->ground_point.y : before->position.y);
    if (!keeps_ground || !after.supported || after.position.y - before->position.y < SNAP_MARGIN_M ||
        climbed <= step_height + lift * now->step_s + SNAP_MARGIN_M)
        return after;
    backend_place_character(self->capsule, before->position);
    backend_move_character(self->capsule, velocity, 0, snap, now->step_s);
    return backend_get_footing(self->capsule);
}

static backend_footing undo_if_impossible(tick *now, backend_footing after) {
    if (world_accepts_pose(snw_make_pose(after.position, snw_quat_identity())) &&
        snw_distance(after.position, now->before.position) <= world_max_jump_m(now->world) + now->self->def.height_m)
        return after;
    world_count(now->world, SNW_BODY_ROLLBACKS_LIFETIME, 1, world_body_name(now->world, now->self->body.slot),
                "it turned non-finite or jumped an impossible distance, and was put back");
    backend_place_character(now->self->capsule, now->before.position);
    return backend_get_footing(now->self->capsule);
}

static backend_footing move(tick *now, snw_vec3 velocity) {
    const walker_state *state = now->state;
    bool keeps_ground = state->grounded && !now->jumped && !state->swimming;
    backend_footing after = undo_if_impossible(now, sweep(now, velocity, keeps_ground));
    /* On the way up it brushes past ledges without landing on them. */
    bool flies_up = velocity.y > after.ground_velocity.y &&
                    after.position.y - now->before.position.y > velocity.y * now->step_s / 2;
    if (now->jumped || (flies_up && !state->grounded && !state->swimming))
        after.grounded = false;
    walker_note_ground(now->world, now->self, &after);
    if (keeps_ground && !after.grounded)
        look_for_step_below(now, after.position);
    return after;
}

/* A prop may have fallen asleep on its head. */
static void shake_off_props(snw_world *world, const walker *self) {
    snw_vec3 min, max;
    backend_get_bounds(world_backend(world), self->body.slot, &min, &max);
    min.y = max.y - self->def.radius_m;
    max.y += NEARBY_M;
    backend_wake_region(world_backend(world), min, max);
}

static void stop_at_kill_plane(snw_world *world, walker *self, snw_vec3 feet) {
    if (feet.y >= world_settings(world)->kill_height_m)
        return;
    self->state.killed = self->state.resting = true;
    self->state.velocity = self->state.measured_velocity = VEC3_ZERO;
    world_count(world, SNW_BODIES_KILLED_LIFETIME, 1, world_body_name(world, self->body.slot),
                "it fell below the kill height, and was stopped");
    world_raise_event(world, (snw_event){.kind = SNW_EVENT_KILL_PLANE, .body = self->body, .point_m = feet});
}

void walker_tick(snw_world *world, walker *self) {
    walker_state *state = &self->state;
    if (state->killed || (state->resting && !is_stirred(world, self))) {
        state->resting = true;
        return;
    }
    if (snw_length(state->measured_velocity) > REST_SPEED_M_S || state->wants_crouch != state->crouching)
        shake_off_props(world, self);
    change_stance(world, self);
    tick now = {.world = world, .self = self, .state = state, .step_s = world_step_s(world)};
    now.before = backend_get_footing(self->capsule);
    feel_water(&now);
    snw_vec3 velocity =
        vec3_limit(state->swimming ? swim(&now) : walk_or_fall(&now), world_settings(world)->max_speed_m_s);
    state->wants_jump = false;
    backend_footing after = move(&now, velocity);
    state->measured_velocity = snw_scale(snw_sub(after.position, now.before.position), 1 / now.step_s);
    keep_velocity(&now, velocity);
    press_on_ground(&now, &after);

    snw_pose pose = snw_make_pose(after.position, snw_quat_identity());
    world_publish_links(world, &self->body.slot, &pose, 1, false);
    world_breathe(world, self->body, snw_add_scaled(after.position, VEC3_UP, walker_eye_height(self)),
                  snw_add_scaled(after.position, VEC3_UP, SNAP_MARGIN_M), &state->breath);
    state->resting = after.grounded && snw_length(velocity) + snw_length(state->measured_velocity) < REST_SPEED_M_S &&
                     state->water_depth_m == 0 && state->breath.left_s == state->breath.capacity_s &&
                     state->crouching == state->wants_crouch;
    stop_at_kill_plane(world, self, after.position);
}

/* The lower level of detail. The skeleton sleeps, and a few times a second it is put in the pose that the standing
 * controller asks for. Whatever wakes it, and whatever the controller could not stand on, brings the simulation back.
 */
#include "ragdoll/balance/gait.h"

static const double LEAST_CALM_S = 0.5, LOOK_AHEAD_S = 0.3, BODY_DEPTH_M = 0.3, STILL_GROUND_M_S = 0.01;

/* From the last update toward the next, at a share of the current tick. */
static void interpolate(const ragdoll *self, double tick_share, snw_pose *out_bodies) {
    const distant_state *distant = &self->balance.distant;
    double share = (distant->tick - 1 + tick_share) / distant->tick_count;
    for (int i = 0; i < self->body_count; i++)
        out_bodies[i] = snw_pose_lerp(distant->last[i], skeleton_link_pose(self->frame, i), share);
}

bool balance_get_distant_pose(const snw_world *world, const ragdoll *self, snw_pose *out_bodies) {
    if (self->balance.distant.tick_count == 0)
        return false;
    interpolate(self, world_interpolation(world), out_bodies);
    return true;
}

void resume_simulation(const snw_world *world, ragdoll *self) {
    balance_state *balance = &self->balance;
    distant_state *distant = &balance->distant;
    if (distant->tick_count == 0)
        return;
    snw_pose now[SNW_BODY_BONE_COUNT];
    backend_motion motions[SNW_BODY_BONE_COUNT];
    interpolate(self, 1, now);
    double rate = 1 / (distant->tick_count * world_step_s(world));
    snw_vec3 velocity = VEC3_ZERO;
    for (int i = 0; i < self->body_count; i++) {
        /* What it has from a blow is kept. */
        backend_motion struck = skeleton_link_motion(self->frame, i);
        snw_vec3 centre = self->build.centres[i];
        snw_vec3 travel = snw_sub(snw_transform(struck.pose, centre), snw_transform(distant->last[i], centre));
        snw_vec3 turn = snw_rotation_between(distant->last[i].rotation, struck.pose.rotation);
        motions[i] = (backend_motion){now[i], snw_add_scaled(struck.velocity, travel, rate),
                                      snw_add_scaled(struck.spin, turn, rate)};
        velocity = snw_add_scaled(velocity, travel, rate * self->build.mass_shares[i]);
    }
    skeleton_place(self->frame, motions);
    balance->sense.velocity_m_s = velocity;
    distant->tick_count = 0;
    distant->calm_s = 0;
}

/* A sleeping skeleton would be left behind between updates. */
static bool stands_on_still_ground(const figure_tick *tick, const foot_state *foot) {
    if (!foot->has_ground || !world_find_body(tick->world, foot->ground))
        return false;
    return snw_length(world_point_velocity(tick->world, foot->ground.slot, foot->print.centre)) < STILL_GROUND_M_S;
}

static bool has_clear_way(const figure_tick *tick, const ragdoll *self) {
    const balance_state *balance = &self->balance;
    snw_vec3 travel = snw_scale(balance->reference.velocity_m_s, LOOK_AHEAD_S);
    travel = snw_add_scaled(travel, snw_normalize_or(travel, VEC3_ZERO), BODY_DEPTH_M * tick->build->size);
    snw_filter filter = world_probe_filter(self->character, 0);
    return stands_on_still_ground(tick, &balance->feet[SNW_LEFT]) &&
           stands_on_still_ground(tick, &balance->feet[SNW_RIGHT]) &&
           !snw_cast_ray(tick->world, balance->target_hips, travel, &filter, NULL);
}

static void update(const figure_tick *tick, ragdoll *self) {
    balance_state *balance = &self->balance;
    reference_pose pose;
    advance_animation(tick, self, &pose);
    balance->pendulum = (pendulum_state){.centre = balance->reference.centre,
                                         .handover = balance->reference.centre,
                                         .velocity_m_s = balance->reference.velocity_m_s};
    body_sense ideal = {.bodies[0] = {balance->target_hips, balance->target[0]}, .is_imagined = true};
    balance_outlook outlook = {0};
    outlook.plan = plan_steps(&(gait){tick, &ideal, &pose, &outlook, balance});
    balance->reference.tempo = 1;
    step_feet(tick, &ideal, &pose, &outlook, balance);
    take_stance(tick, &ideal, pose.hips.y, balance, pose.locals);
    for (int i = 0; i < self->body_count; i++) {
        balance->target[i] = pose.locals[i];
        balance->distant.last[i] = skeleton_link_pose(self->frame, i);
    }
    figure_place_locals(tick->map, pose.locals, balance->target_hips, self->scratch);
    skeleton_place_asleep(self->frame, self->scratch);
}

bool animate_from_afar(snw_world *world, ragdoll *self, double step_s) {
    balance_state *balance = &self->balance;
    distant_state *distant = &balance->distant;
    bool was_distant = distant->tick_count > 0;
    if (was_distant && skeleton_is_awake(self->frame)) {
        resume_simulation(world, self);
        return false;
    }
    if (was_distant && distant->tick < distant->tick_count) {
        distant->tick++;
        return true;
    }
    if (!was_distant && (!balance->tuning.distant || distant->calm_s < LEAST_CALM_S || !self->has_target))
        return false;
    int tick_count = (int)max_of(round(1 / (DISTANT_RATE_HZ * step_s)), 1);
    /* Each takes its turn in another tick, so that a crowd costs the same in all. */
    if (!was_distant && (world_tick_count(world) + self->character) % (uint64_t)tick_count != 0)
        return false;
    figure_tick tick = describe_tick(world, self, tick_count * step_s);
    if (!balance->tuning.distant || !has_clear_way(&tick, self)) {
        resume_simulation(world, self);
        distant->calm_s = 0;
        return false;
    }
    if (!was_distant) {
        end_help(self);
        skeleton_sleep(self->frame);
    }
    update(&tick, self);
    distant->tick = 1;
    distant->tick_count = tick_count;
    return true;
}

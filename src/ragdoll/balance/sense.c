/* What a figure feels: its motion, its load, blows, pulls, and the motion of what it stands on. */
#include "ragdoll/balance/balance.h"

static const double LEAST_LOAD_SHARE = 0.02, LOAD_SMOOTHING_S = 0.08;
/* A blow is too short to count as a pull, however hard it is. */
static const double STRONGEST_PULL_M_S2 = 2.5, PULL_SMOOTHING_S = 0.25;
/* Over the whole mass, a blow of the first size starts to weaken a limb, and one of the second leaves it weakest. */
static const double LIGHT_BLOW_M_S = 0.015, HEAVY_BLOW_M_S = 0.08;
static const double STILL_M_S = 0.3;
/* A loose prop underfoot moves because of the figure, so only a heavy one is a deck. */
static const double LEAST_DECK_MASS_SHARE = 1, LOOSE_DECK_SMOOTHING_S = 0.15, STEEPEST_DECK_COSINE = 0.64;

void read_body(const figure_tick *tick, const skeleton *frame, body_sense *out_body) {
    *out_body = (body_sense){.velocity_m_s = skeleton_velocity(frame)};
    for (int i = 0; i < tick->map->body_count; i++) {
        backend_motion motion = skeleton_link_motion(frame, i);
        snw_vec3 moment = snw_scale(skeleton_link_centre(frame, i), tick->build->mass_shares[i]);
        out_body->bodies[i] = motion.pose;
        out_body->centre = snw_add(out_body->centre, moment);
        out_body->spin_m2_s =
            snw_add(out_body->spin_m2_s, snw_cross(moment, snw_sub(motion.velocity, out_body->velocity_m_s)));
    }
}

/* The whole limb that a body is part of. */
static void weaken_limb(const rig_map *map, int struck, double weakness, sense_state *sense) {
    snw_bone bone = map->bones[struck];
    for (int i = 1; i < map->body_count; i++) {
        snw_bone other = map->bones[i];
        bool is_same_kind = is_leg_bone(bone) == is_leg_bone(other) && is_arm_bone(bone) == is_arm_bone(other);
        bool is_in_limb = bone > SNW_BONE_HEAD ? is_same_kind && bone % 2 == other % 2
                                               : is_same_kind && (bone >= SNW_BONE_NECK) == (other >= SNW_BONE_NECK);
        if (is_in_limb)
            sense->weakness[i] = max_of(sense->weakness[i], weakness);
    }
}

void sense_forces(const figure_tick *tick, skeleton *frame, sense_state *sense, body_sense *body) {
    const figure_build *build = tick->build;
    double step_s = tick->step_s, least_n = LEAST_LOAD_SHARE * build->mass_kg * tick->gravity_m_s2;
    snw_vec3 from_feet = VEC3_ZERO;
    for (int i = 0; i < tick->map->body_count; i++)
        sense->weakness[i] = max_of(sense->weakness[i] - step_s / max_of(tick->tuning->weakness_s, step_s), 0);
    for (int i = 0; i < tick->map->body_count; i++) {
        snw_vec3 force = body->contact_forces_n[i] = skeleton_link_contact_force(frame, i);
        double blow_n_s = skeleton_take_pushes(frame, i);
        body->load_n += force.y;
        if (i == build->legs[SNW_LEFT].foot || i == build->legs[SNW_RIGHT].foot) {
            body->foot_loads_n[tick->map->bones[i] % 2] = force.y > least_n ? force.y : 0;
            from_feet = snw_add(from_feet, force);
        } else {
            blow_n_s += snw_length(force) * step_s;
        }
        bool is_held = world_body_at(tick->world, tick->ids[i].slot)->holder_count > 0;
        body->is_held |= is_held;
        body->is_touched |= is_held || blow_n_s > 0;
        double weakness = smoothstep(LIGHT_BLOW_M_S, HEAVY_BLOW_M_S, blow_n_s / build->mass_kg);
        /* An arm that is held goes with the hand that holds it. */
        if (is_held && is_arm_bone(tick->map->bones[i]))
            weakness = 1;
        if (weakness > 0 && tick->tuning->weakness_s > 0)
            weaken_limb(tick->map, i, weakness, sense);
    }
    body->load_n = body->load_n > least_n ? body->load_n : 0;
    sense->load_n = mix(sense->load_n, body->load_n, smoothing(tick, LOAD_SMOOTHING_S));
    sense->airborne_s = body->load_n > 0 ? 0 : sense->airborne_s + step_s;

    snw_vec3 gained = snw_sub(body->velocity_m_s, sense->velocity_m_s);
    body->push_m_s = vec3_horizontal(snw_add_scaled(gained, from_feet, -step_s / build->mass_kg));
    sense->velocity_m_s = body->velocity_m_s;
    sense->pull_m_s2 =
        snw_lerp(sense->pull_m_s2, vec3_limit(snw_scale(body->push_m_s, 1 / step_s), STRONGEST_PULL_M_S2),
                 smoothing(tick, PULL_SMOOTHING_S));
    bool is_still = snw_distance(body->velocity_m_s, sense->deck_m_s) < STILL_M_S * build->time_scale;
    sense->still_s = is_still && sense->load_n > least_n ? sense->still_s + step_s : 0;
}

/* A foot that bears weight does not probe the ground, and would be left on its edge as that tilts. */
static void tilt_with_deck(const figure_tick *tick, snw_body_id id, foot_state feet[2]) {
    snw_quat turn = snw_quat_from_vector(snw_scale(world_body_motion(tick->world, id.slot).spin, tick->step_s));
    for (foot_state *foot = feet; foot < feet + 2; foot++) {
        snw_vec3 normal = snw_rotate(turn, foot->normal);
        if (foot->is_planted && foot->ground.slot == id.slot && normal.y > STEEPEST_DECK_COSINE)
            foot->normal = normal;
    }
}

void ride_deck(const figure_tick *tick, balance_state *balance) {
    const foot_state *feet = balance->feet;
    int side =
        !feet[SNW_LEFT].is_planted || (feet[SNW_RIGHT].is_planted && feet[SNW_RIGHT].phase_s < feet[SNW_LEFT].phase_s);
    const world_body *deck = world_find_body(tick->world, feet[side].ground);
    snw_vec3 velocity = VEC3_ZERO, *deck_m_s = &balance->sense.deck_m_s, centre = balance->pendulum.centre;
    double yaw = 0;
    bool is_loose = deck && (deck->motion == SNW_DYNAMIC || deck->is_link);
    if (deck && deck->motion != SNW_STATIC &&
        (!is_loose || deck->mass_kg > LEAST_DECK_MASS_SHARE * tick->build->mass_kg)) {
        uint32_t slot = feet[side].ground.slot;
        velocity = world_point_velocity(tick->world, slot, snw_v3(centre.x, feet[side].print.centre.y, centre.z));
        yaw = world_body_motion(tick->world, slot).spin.y * tick->step_s;
        tilt_with_deck(tick, feet[side].ground, balance->feet);
    }
    if (is_loose)
        velocity = snw_lerp(*deck_m_s, velocity, smoothing(tick, LOOSE_DECK_SMOOTHING_S));
    /* The body keeps its own velocity when the deck's changes. */
    balance->pendulum.velocity_m_s =
        snw_add(balance->pendulum.velocity_m_s, vec3_horizontal(snw_sub(*deck_m_s, velocity)));
    *deck_m_s = velocity;
    if (yaw == 0 && snw_dot(velocity, velocity) == 0)
        return;
    snw_quat turn = quat_from_yaw(yaw);
    snw_vec3 travel = snw_scale(velocity, tick->step_s);
    snw_pose carry = {snw_sub(snw_add(centre, vec3_horizontal(travel)), snw_rotate(turn, centre)), turn};
    balance->displacement = snw_pose_mul(carry, balance->displacement);
    balance->reference.centre = snw_transform(carry, balance->reference.centre);
    balance->pendulum.centre = snw_transform(carry, centre);
    balance->pendulum.handover = snw_transform(carry, balance->pendulum.handover);
    balance->stance.level_m += travel.y;
    for (foot_state *foot = balance->feet; foot < balance->feet + 2; foot++) {
        foot->print.centre = snw_transform(carry, foot->print.centre);
        foot->print.centre.y += travel.y;
        foot->print.yaw += yaw;
        foot->goal = snw_transform(carry, foot->goal);
        foot->foothold = snw_transform(carry, foot->foothold);
    }
}

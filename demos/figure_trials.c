#include "demos/figure_trials.h"

#include <stdlib.h>

static const snw_vec3 UP = {0, 1, 0};

static void require(bool holds) {
    if (!holds)
        abort();
}

static double yaw_toward(snw_vec3 way) {
    return atan2(-way.x, -way.z);
}

static double scale_of_clip(const trial_def *def) {
    return snw_get_rig_info(def->rig)->pelvis_height_m /
           snw_get_rig_info(snw_get_clip_info(def->clip)->rig)->pelvis_height_m;
}

/* It faces the way that its clip goes or, where that stays on the spot, the way that it starts. */
static snw_pose pose_at_origin(const trial_def *def) {
    if (!def->clip)
        return snw_pose_identity();
    snw_body_pose first, last;
    snw_sample_clip(def->clip, 0, &first, NULL);
    snw_sample_clip(def->clip, INFINITY, &last, NULL);
    snw_vec3 way = snw_sub(last.pelvis_m, first.pelvis_m);
    if (snw_length(way) < 1)
        way = snw_rotate(first.rotations[SNW_BONE_HIPS], snw_v3(0, 0, -1));
    snw_quat turn = snw_quat_from_axis(UP, -yaw_toward(way));
    return snw_make_pose(
        snw_rotate(turn, snw_scale(snw_v3(first.pelvis_m.x, 0, first.pelvis_m.z), -scale_of_clip(def))), turn);
}

snw_body_id add_trial_box(const figure_trial *trial, snw_vec3 size_m, snw_pose pose, snw_motion motion) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.size_m = size_m;
    snw_body_def box;
    snw_init_body_def(&box, sizeof box);
    box.shape = &shape;
    box.pose = pose;
    box.motion = motion;
    box.friction = trial->def.floor_friction > 0 ? trial->def.floor_friction : box.friction;
    snw_body_id body;
    require(snw_create_body(trial->world, &box, &body, NULL) == SNW_OK);
    return body;
}

static snw_pose unturned(double x, double y, double z) {
    return snw_make_pose(snw_v3(x, y, z), snw_quat_identity());
}

figure_trial open_figure_trial(trial_def def, double floor_size_m) {
    figure_trial trial = {.def = def};
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = def.hz;
    settings.log = def.log;
    settings.max_bodies = 2048;
    settings.max_contacts = 256;
    require(snw_create_world(&settings, &trial.world, NULL) == SNW_OK);
    if (floor_size_m > 0)
        add_trial_box(&trial, snw_v3(floor_size_m, 1, floor_size_m), unturned(0, -0.5, 0), SNW_STATIC);
    snw_body_def volume;
    snw_init_body_def(&volume, sizeof volume);
    volume.mass_kg = def.mass_kg;
    snw_ragdoll_def figure;
    snw_init_ragdoll_def(&figure, sizeof figure);
    figure.name = "figure";
    figure.mode = def.is_powered ? SNW_RAGDOLL_POWERED : SNW_RAGDOLL_BALANCED;
    figure.rig = def.rig;
    figure.clip = def.clip;
    figure.flesh = &volume;
    figure.pose = pose_at_origin(&def);
    require(snw_create_ragdoll(trial.world, &figure, &trial.figure, NULL) == SNW_OK);
    snw_balance_tuning tuning;
    snw_init_balance_tuning(&tuning, sizeof tuning);
    tuning.help -= def.withheld_help;
    require(snw_tune_ragdoll(trial.world, trial.figure, &tuning, NULL) == SNW_OK);
    snw_get_ragdoll(trial.world, trial.figure, &trial.info, sizeof trial.info, NULL);
    return trial;
}

void tick_figure_trial(figure_trial *trial) {
    enum { MOST_EVENTS = 64 };
    snw_tick_world(trial->world);
    snw_get_ragdoll(trial->world, trial->figure, &trial->info, sizeof trial->info, NULL);
    snw_event events[MOST_EVENTS];
    size_t count = snw_get_events(trial->world, events, MOST_EVENTS, sizeof *events);
    for (size_t i = 0; i < count && i < MOST_EVENTS; i++) {
        trial->staggers += events[i].kind == SNW_EVENT_STAGGERED;
        trial->falls += events[i].kind == SNW_EVENT_FELL;
        trial->get_ups += events[i].kind == SNW_EVENT_GETTING_UP;
        trial->recoveries += events[i].kind == SNW_EVENT_RECOVERED;
    }
    if (trial->def.watch)
        trial->def.watch(trial->def.context, trial);
}

void run_figure_trial(figure_trial *trial, double seconds) {
    for (long tick = lround(seconds * trial->def.hz); tick > 0; tick--)
        tick_figure_trial(trial);
}

static snw_body_info trial_body(const figure_trial *trial, int index) {
    snw_body_info body;
    snw_get_body(trial->world, trial->info.bodies[index], &body, sizeof body, NULL);
    return body;
}

snw_body_info trial_bone(const figure_trial *trial, snw_bone bone) {
    return trial_body(trial, trial->info.bone_bodies[bone]);
}

static double trial_mass_kg(const figure_trial *trial) {
    return trial->def.mass_kg > 0 ? trial->def.mass_kg : snw_get_rig_info(trial->def.rig)->mass_kg;
}

snw_vec3 trial_velocity(const figure_trial *trial) {
    snw_vec3 velocity = {0};
    for (int i = 0; i < trial->info.body_count; i++) {
        snw_body_info body = trial_body(trial, i);
        velocity = snw_add_scaled(velocity, body.velocity_m_s, body.mass_kg / trial_mass_kg(trial));
    }
    return velocity;
}

bool trial_stands(const figure_trial *trial) {
    const snw_bone_info *bones = snw_get_rig_info(trial->def.rig)->bones;
    double feet_m = fmin(trial_bone(trial, SNW_BONE_LEFT_FOOT).pose.position.y,
                         trial_bone(trial, SNW_BONE_RIGHT_FOOT).pose.position.y);
    return trial_bone(trial, SNW_BONE_HEAD).pose.position.y - feet_m >
           0.75 * (bones[SNW_BONE_HEAD].position_m.y - bones[SNW_BONE_LEFT_FOOT].position_m.y);
}

/* ---- Following ---- */

typedef struct joint_pair {
    snw_vec3 real, wanted;
    bool is_foot;
} joint_pair;

static size_t pair_joints(const figure_trial *trial, joint_pair *out_pairs) {
    const snw_rig *rig = trial->def.rig;
    snw_body_pose real, wanted;
    snw_get_ragdoll_pose(trial->world, trial->figure, &real, NULL);
    snw_sample_clip(trial->def.clip, trial->info.clip_time_s, &wanted, NULL);
    wanted.pelvis_m = snw_scale(wanted.pelvis_m, scale_of_clip(&trial->def));
    snw_adapt_body_pose(rig, &wanted);
    snw_pose real_bones[SNW_BONE_COUNT], wanted_bones[SNW_BONE_COUNT];
    snw_place_bones(rig, &real, real_bones);
    snw_place_bones(rig, &wanted, wanted_bones);
    size_t count = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        if (snw_get_rig_info(rig)->bones[bone].joint >= 0)
            out_pairs[count++] = (joint_pair){real_bones[bone].position, wanted_bones[bone].position,
                                              bone / 2 == SNW_BONE_LEFT_FOOT / 2};
    return count;
}

/* Adds up their distances, after the level turn and shift that fit best. */
static void judge_pass(const joint_pair *pairs, size_t count, following_result *result) {
    joint_pair mean = {0};
    for (size_t i = 0; i < count; i++)
        mean = (joint_pair){snw_add_scaled(mean.real, pairs[i].real, 1 / (double)count),
                            snw_add_scaled(mean.wanted, pairs[i].wanted, 1 / (double)count), false};
    mean.real.y = mean.wanted.y = 0;
    double sine = 0, cosine = 0;
    for (size_t i = 0; i < count; i++) {
        snw_vec3 real = snw_sub(pairs[i].real, mean.real), wanted = snw_sub(pairs[i].wanted, mean.wanted);
        sine += snw_cross(wanted, real).y;
        cosine += wanted.x * real.x + wanted.z * real.z;
    }
    snw_quat turn = snw_quat_from_axis(UP, atan2(sine, cosine));
    for (size_t i = 0; i < count; i++) {
        double distance_m =
            snw_distance(snw_sub(pairs[i].real, mean.real), snw_rotate(turn, snw_sub(pairs[i].wanted, mean.wanted)));
        result->error_m += distance_m;
        result->worst_foot_m = fmax(result->worst_foot_m, pairs[i].is_foot ? distance_m : 0);
    }
}

typedef struct plant {
    snw_vec3 slide_m;
    double seconds;
} plant;

static void end_plant(plant *now, following_result *result) {
    if (now->seconds >= 0.1) {
        double slide_m = snw_length(now->slide_m);
        result->plants++;
        result->long_slides += slide_m >= 0.01;
        result->mean_slide_m += (slide_m - result->mean_slide_m) / result->plants;
        result->worst_slide_m = fmax(result->worst_slide_m, slide_m);
    }
    *now = (plant){0};
}

/* A sole is planted while it is within 1 mm of the floor, for at least 0.1 s. */
static void watch_plant(const figure_trial *trial, int side, plant *now, following_result *result) {
    snw_body_info foot = trial_bone(trial, SNW_BONE_LEFT_FOOT + side);
    snw_shape_part part;
    snw_get_body_part(trial->world, trial->info.bodies[trial->info.bone_bodies[SNW_BONE_LEFT_FOOT + side]], 0, &part,
                      sizeof part, NULL);
    snw_pose capsule = snw_pose_mul(foot.pose, part.pose);
    snw_vec3 half = snw_rotate(capsule.rotation, snw_scale(UP, part.height_m / 2 - part.radius_m));
    snw_vec3 lowest = snw_add_scaled(snw_add_scaled(capsule.position, half, half.y > 0 ? -1 : 1), UP, -part.radius_m);
    if (lowest.y < 0.001) {
        snw_vec3 velocity =
            snw_add(foot.velocity_m_s, snw_cross(foot.spin_rad_s, snw_sub(lowest, foot.centre_of_mass_m)));
        /* The first tick's velocity is that of the way down. */
        if (now->seconds > 0)
            now->slide_m = snw_add_scaled(now->slide_m, snw_v3(velocity.x, 0, velocity.z), 1 / trial->def.hz);
        now->seconds += 1 / trial->def.hz;
        return;
    }
    end_plant(now, result);
}

following_result trial_following(trial_def def, double seconds) {
    figure_trial trial = open_figure_trial(def, 400);
    long ticks = lround(seconds * def.hz);
    joint_pair *pairs = calloc((size_t)ticks * SNW_BODY_BONE_COUNT, sizeof *pairs);
    require(pairs != NULL);
    following_result result = {0};
    plant plants[2] = {0};
    size_t count = 0, total = 0;
    for (long tick = 0; tick < ticks; tick++) {
        double before_s = trial.info.clip_time_s;
        tick_figure_trial(&trial);
        if (trial.info.clip_time_s < before_s) {
            judge_pass(pairs, count, &result);
            total += count;
            count = 0;
        }
        count += pair_joints(&trial, pairs + count);
        for (int side = 0; side < 2; side++)
            watch_plant(&trial, side, &plants[side], &result);
        result.mean_help_n_m += trial.info.help_n_m / (double)ticks;
    }
    judge_pass(pairs, count, &result);
    for (int side = 0; side < 2; side++)
        end_plant(&plants[side], &result);
    result.error_m /= (double)(total + count);
    result.staggers = trial.staggers;
    result.falls = trial.falls;
    free(pairs);
    snw_destroy_world(trial.world);
    return result;
}

/* ---- Slopes, pushes and falls ---- */

bool trial_climb(trial_def def, bool has_steps, int direction) {
    enum { STEPS = 8 };
    const double angle_rad = 18 * SNW_DEGREE, width_m = 30;
    double rise_m = 0.17 * direction, tread_m = 0.28;
    double start_m = 1.5, height_m = STEPS * rise_m,
           run_m = has_steps ? (STEPS - 1) * tread_m : fabs(height_m) / tan(angle_rad);
    figure_trial trial = open_figure_trial(def, 0);
    add_trial_box(&trial, snw_v3(width_m, 1, 10), unturned(0, -0.5, 5 - start_m), SNW_STATIC);
    add_trial_box(&trial, snw_v3(width_m, 1, 10), unturned(0, height_m - 0.5, -start_m - run_m - 5), SNW_STATIC);
    for (int step = 1; has_steps && step < STEPS; step++)
        add_trial_box(&trial, snw_v3(width_m, 1, tread_m),
                      unturned(0, step * rise_m - 0.5, -start_m - (step - 0.5) * tread_m), SNW_STATIC);
    if (!has_steps) {
        snw_pose middle = {{0, height_m / 2, -start_m - run_m / 2},
                           snw_quat_from_axis(snw_v3(1, 0, 0), angle_rad * direction)};
        add_trial_box(&trial, snw_v3(width_m, 1, hypot(run_m, height_m)), snw_pose_mul(middle, unturned(0, -0.5, 0)),
                      SNW_STATIC);
    }
    bool has_arrived = false;
    while (!has_arrived && trial.falls == 0 && snw_get_world_time(trial.world) < 40) {
        tick_figure_trial(&trial);
        has_arrived = trial_bone(&trial, SNW_BONE_HIPS).pose.position.z < -start_m - run_m - 1;
    }
    has_arrived &= trial_stands(&trial);
    snw_destroy_world(trial.world);
    return has_arrived;
}

static void strike(figure_trial *trial, snw_bone bone, double impulse_n_s, double angle_rad) {
    trial->blows++;
    snw_add_impulse(trial->world, trial->info.bodies[trial->info.bone_bodies[bone]],
                    snw_scale(snw_v3(-sin(angle_rad), 0, -cos(angle_rad)), impulse_n_s),
                    trial_bone(trial, bone).centre_of_mass_m, NULL);
}

push_result trial_push(trial_def def, double impulse_n_s, double angle_rad, double after_s) {
    figure_trial trial = open_figure_trial(def, 400);
    run_figure_trial(&trial, after_s);
    strike(&trial, SNW_BONE_CHEST, impulse_n_s, angle_rad);
    double least_m = snw_get_rig_info(def.rig)->pelvis_height_m / 2;
    push_result result = {.stays_up = true};
    while (result.stays_up && snw_get_world_time(trial.world) < after_s + 4) {
        tick_figure_trial(&trial);
        result.stays_up = trial_bone(&trial, SNW_BONE_HIPS).pose.position.y > least_m && trial.get_ups == 0;
    }
    result.stays_up &= trial.falls == 0;
    result.steps = (int)trial.info.catching_step_count;
    snw_destroy_world(trial.world);
    return result;
}

static double next_share(uint32_t *state) {
    *state = *state * 747796405U + 2891336453U;
    uint32_t bits = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737U;
    return ((bits >> 22) ^ bits) / 4294967296.0;
}

fall_result trial_fall(trial_def def, uint32_t seed) {
    figure_trial trial = open_figure_trial(def, 400);
    run_figure_trial(&trial, 0.3 + 0.5 * next_share(&seed));
    snw_bone bone = (snw_bone)(4 * next_share(&seed));
    double speed_m_s = 3.5 + 1.5 * next_share(&seed), start_s = snw_get_world_time(trial.world);
    strike(&trial, bone, speed_m_s * trial_mass_kg(&trial), 2 * SNW_PI * next_share(&seed));
    fall_result result = {.standing_s = INFINITY};
    for (double since_s = 0; since_s < fmin(15, result.standing_s + 1);) {
        int falls = trial.falls;
        tick_figure_trial(&trial);
        since_s = snw_get_world_time(trial.world) - start_s;
        if (trial.get_ups == 0)
            result.is_from_back = snw_rotate(trial_bone(&trial, SNW_BONE_HIPS).pose.rotation, snw_v3(0, 0, -1)).y > 0;
        for (int i = 0; i < trial.info.body_count && trial.get_ups > 0; i++)
            result.fastest_m_s = fmax(result.fastest_m_s, snw_length(trial_body(&trial, i).velocity_m_s));
        if (trial.falls > falls)
            result.standing_s = INFINITY;
        else if (trial.get_ups > 0 && trial.info.balance == SNW_BALANCE_STEADY && trial_stands(&trial))
            result.standing_s = fmin(result.standing_s, since_s);
    }
    snw_destroy_world(trial.world);
    return result;
}

/* ---- With a player ---- */

typedef struct opponent {
    snw_player_id player;
    snw_pose place; /* of its feet as it starts; it faces along -Z there */
    double eye_m;
} opponent;

/* Its hands are given from its feet, which have gone `advance_m` forward. */
static void pose_opponent(figure_trial *trial, const opponent *self, double advance_m, const snw_vec3 hands[2],
                          double grip) {
    snw_pose feet = snw_pose_mul(self->place, unturned(0, 0, -advance_m));
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_pose_mul(feet, unturned(0, self->eye_m, 0));
    for (int side = 0; side < 2; side++)
        input.hands[side] = snw_pose_mul(feet, snw_make_pose(hands[side], snw_quat_from_axis(snw_v3(1, 0, 0), 1.2)));
    input.grips[SNW_RIGHT] = grip;
    snw_set_player_input(trial->world, self->player, &input, NULL);
    tick_figure_trial(trial);
}

/* It crouches for a short figure. */
static opponent add_opponent(figure_trial *trial, snw_vec3 target, double angle_rad, double distance_m,
                             double eye_above_m) {
    snw_pose around = {{target.x, 0, target.z}, snw_quat_from_axis(UP, angle_rad)};
    opponent self = {.place = snw_pose_mul(around, unturned(0, 0, distance_m)),
                     .eye_m = fmin(1.64, target.y + eye_above_m)};
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    def.stature_m = 1.75;
    require(snw_create_player(trial->world, &def, &self.player, NULL) == SNW_OK);
    return self;
}

static double ease(double from_s, double to_s, double time_s) {
    double share = snw_clamp((time_s - from_s) / (to_s - from_s), 0, 1);
    return share * share * (3 - 2 * share);
}

double trial_lead(trial_def def) {
    figure_trial trial = open_figure_trial(def, 400);
    run_figure_trial(&trial, 0.3);
    snw_vec3 start = trial_bone(&trial, SNW_BONE_HIPS).pose.position,
             arm = trial_bone(&trial, SNW_BONE_LEFT_LOWER_ARM).centre_of_mass_m;
    opponent player = add_opponent(&trial, snw_add(arm, snw_v3(0.2, 0, 0)), SNW_PI, 0.42, 0.55);
    snw_vec3 rest = {0.2, player.eye_m - 0.5, -0.15};
    snw_vec3 hold = snw_add(snw_untransform(player.place, arm), snw_v3(0, 0, 0.05));
    for (long tick = 0; tick < lround(6 * def.hz); tick++) {
        double time_s = (double)tick / def.hz;
        snw_vec3 hands[2] = {{-rest.x, rest.y, rest.z}, snw_lerp(rest, hold, ease(0.3, 1, time_s))};
        pose_opponent(&trial, &player, -1.5 * ease(1.5, 5, time_s), hands, time_s > 1.1);
    }
    double come_m =
        trial.falls == 0 && trial_stands(&trial) ? start.z - trial_bone(&trial, SNW_BONE_HIPS).pose.position.z : 0;
    snw_destroy_world(trial.world);
    return come_m;
}

bool trial_shove(trial_def def, double angle_rad) {
    figure_trial trial = open_figure_trial(def, 400);
    run_figure_trial(&trial, 0.3);
    snw_vec3 chest = trial_bone(&trial, SNW_BONE_UPPER_CHEST).centre_of_mass_m;
    opponent player = add_opponent(&trial, chest, angle_rad, 0.55, 0.35);
    for (long tick = 0; tick < lround(3.5 * def.hz) && trial.falls == 0; tick++) {
        double time_s = (double)tick / def.hz, reach_m = 0.15 + 0.5 * ease(0.6, 0.85, time_s);
        snw_vec3 hands[2] = {{-0.1, chest.y, -reach_m}, {0.1, chest.y, -reach_m}};
        pose_opponent(&trial, &player, 0.45 * ease(0.5, 0.95, time_s), hands, 0);
    }
    snw_destroy_world(trial.world);
    return trial.falls > 0;
}

/* The steps that the animation is about to take. A clip is read ahead. Poses that are given each frame are expected to
 * step as they last did. */
#include "ragdoll/balance/balance.h"

/* A foot is planted below the first speed and height, and lifted above the second. Speeds grow with the body's. */
static const double PLANT_M_S = 0.15, PLANT_SPEED_SHARE = 0.4, PLANT_HEIGHT_M = 0.05;
static const double LIFT_M_S = 0.3, LIFT_SPEED_SHARE = 0.45, LIFT_HEIGHT_M = 0.08;
/* Below this the slower foot stands, even if the animation lets it skate. */
static const double FLIGHT_HEIGHT_M = 0.04;
static const double HORIZON_S = 1.4, SCOUTING_S = 0.0333333333, SPEED_SMOOTHING_S = 0.15;
/* Captured feet twitch and bounce. A step or a stance that is less than these is not meant. */
static const double LEAST_STEP_M = 0.05, LONGEST_TWITCH_S = 0.25, LEAST_STANCE_S = 0.15;
/* A planted foot that a loop's seam moves this far takes a step, which lasts this long. */
static const double SEAM_STEP_M = 0.2, SEAM_STEP_S = 0.3;
/* A foot leaves the ground this long before its speed shows it, and is at rest this long after that has dropped. */
static const double LIFT_DELAY_S = 0.054, SETTLING_S = 0.031;
static const double NEVER_S = 1e6;
/* What is expected of poses until they have taken a step; and the least that is left of a swing that goes on. */
static const double USUAL_SWING_S = 0.4, USUAL_OVERLAP_S = 0.13, LEAST_LEFT_S = 0.06, WALKING_M_S = 0.3;

void judge_plants(const figure_build *build, const double speeds_m_s[2], const double heights_m[2], double travel_m_s,
                  bool are_planted[2]) {
    double size = build->size;
    for (int side = 0; side < 2; side++)
        are_planted[side] = are_planted[side] ? speeds_m_s[side] < LIFT_M_S * size + LIFT_SPEED_SHARE * travel_m_s &&
                                                    heights_m[side] < LIFT_HEIGHT_M * size
                                              : speeds_m_s[side] < PLANT_M_S * size + PLANT_SPEED_SHARE * travel_m_s &&
                                                    heights_m[side] < PLANT_HEIGHT_M * size;
    int slower = speeds_m_s[SNW_RIGHT] < speeds_m_s[SNW_LEFT];
    if (!are_planted[!slower] && heights_m[slower] < FLIGHT_HEIGHT_M * size)
        are_planted[slower] = true;
}

/* ---- Clips ---- */

/* Past the end of a loop it goes on into the next pass. Returns how many seams that crossed. */
static int sample_feet(ragdoll *self, double time_s, snw_vec3 *out_hips, snw_vec3 out_feet[2]) {
    const clip_seam *seam = find_seam(self, time_s);
    snw_pose onward = snw_pose_identity(), bodies[SNW_BODY_BONE_COUNT];
    int passes = 0;
    for (; seam && time_s >= seam->end_s && passes < MOST_COMING_STEPS; passes++) {
        time_s -= seam->end_s - seam->start_s;
        onward = snw_pose_mul(onward, seam->onward);
    }
    humanoid_sample_clip(&self->map, self->clip, time_s, bodies);
    *out_hips = snw_transform(onward, bodies[0].position);
    for (int side = 0; side < 2; side++) {
        const leg_build *leg = &self->build.legs[side];
        out_feet[side] = snw_transform(onward, read_footprint(leg, bodies[leg->foot]).centre);
    }
    return passes;
}

static void begin_step(scouted_foot *foot, double time_s) {
    bool has_bounced = foot->count > 0 && time_s - foot->steps[foot->count - 1].land_s < LEAST_STANCE_S;
    if (!has_bounced) {
        foot->steps[foot->count++].lift_s = time_s;
        foot->lifted_at = foot->centre;
    }
    foot->steps[foot->count - 1].land_s = NEVER_S;
}

static void end_step(const figure_build *build, scouted_foot *foot, double time_s) {
    coming_step *step = &foot->steps[foot->count - 1];
    step->land_s = time_s;
    foot->count -= time_s - step->lift_s < LONGEST_TWITCH_S &&
                   snw_distance(foot->lifted_at, step->place) < LEAST_STEP_M * build->size;
}

static bool is_in_swing(const scouted_foot *foot) {
    return foot->count > 0 && foot->steps[foot->count - 1].land_s == NEVER_S;
}

static void scout_one_sample(ragdoll *self, scout_state *scout) {
    snw_vec3 hips, centres[2];
    double before_s = scout->time_s, speeds_m_s[2], heights_m[2];
    const clip_seam *seam = find_seam(self, before_s + SCOUTING_S);
    int passes = sample_feet(self, scout->time_s += SCOUTING_S, &hips, centres);
    bool is_cut = seam && passes != scout->passes, are_planted[2];
    double speed_m_s = snw_length(vec3_horizontal(snw_sub(hips, scout->hips))) / SCOUTING_S;
    scout->speed_m_s = scout->speed_m_s < 0
                           ? speed_m_s
                           : mix(scout->speed_m_s, speed_m_s, SCOUTING_S / (SCOUTING_S + SPEED_SMOOTHING_S));
    scout->hips = hips;
    scout->passes = passes;
    for (int side = 0; side < 2; side++) {
        speeds_m_s[side] = snw_length(vec3_horizontal(snw_sub(centres[side], scout->feet[side].centre))) / SCOUTING_S;
        heights_m[side] = centres[side].y;
        are_planted[side] = !is_in_swing(&scout->feet[side]);
    }
    if (!is_cut)
        judge_plants(&self->build, speeds_m_s, heights_m, scout->speed_m_s, are_planted);
    for (int side = 0; side < 2; side++) {
        scouted_foot *foot = &scout->feet[side];
        bool jumps = is_cut && are_planted[side] && speeds_m_s[side] * SCOUTING_S > SEAM_STEP_M * self->build.size;
        if (jumps || (!are_planted[side] && !is_in_swing(foot)))
            begin_step(foot, jumps ? before_s : before_s + SCOUTING_S / 2 - LIFT_DELAY_S);
        foot->centre = centres[side];
        if (!is_in_swing(foot))
            continue;
        foot->steps[foot->count - 1].place = centres[side];
        if (are_planted[side])
            end_step(&self->build, foot, jumps ? before_s + SEAM_STEP_S : scout->time_s + SETTLING_S);
    }
}

/* What lay in the next pass of the loop now lies in this one. */
static void cross_seam(const clip_seam *seam, scout_state *scout) {
    double period_s = seam->end_s - seam->start_s;
    scout->time_s -= period_s;
    scout->passes -= scout->passes > 0;
    scout->hips = snw_untransform(seam->onward, scout->hips);
    for (scouted_foot *foot = scout->feet; foot < scout->feet + 2; foot++) {
        foot->centre = snw_untransform(seam->onward, foot->centre);
        foot->lifted_at = snw_untransform(seam->onward, foot->lifted_at);
        for (coming_step *step = foot->steps; step < foot->steps + foot->count; step++)
            *step = (coming_step){step->lift_s - period_s, step->land_s == NEVER_S ? NEVER_S : step->land_s - period_s,
                                  snw_untransform(seam->onward, step->place)};
    }
}

void scout_clip(ragdoll *self, animation_frame *frame) {
    scout_state *scout = &self->balance.scout;
    double now_s = self->clip_time_s;
    if (frame->has_looped && scout->is_started)
        cross_seam(&self->playback.seam, scout);
    if (!scout->is_started || scout->time_s < now_s || scout->time_s > now_s + 2 * HORIZON_S) {
        snw_vec3 centres[2];
        *scout = (scout_state){.time_s = now_s, .speed_m_s = -1, .is_started = true};
        scout->passes = sample_feet(self, now_s, &scout->hips, centres);
        for (int side = 0; side < 2; side++)
            scout->feet[side].centre = centres[side];
    }
    for (scouted_foot *foot = scout->feet; foot < scout->feet + 2; foot++)
        while (foot->count > 0 && foot->steps[0].land_s <= now_s) {
            foot->count--;
            for (int k = 0; k < foot->count; k++)
                foot->steps[k] = foot->steps[k + 1];
        }
    for (int left = (int)ceil((now_s + HORIZON_S - scout->time_s) / SCOUTING_S);
         left > 0 && scout->feet[SNW_LEFT].count < MOST_COMING_STEPS &&
         scout->feet[SNW_RIGHT].count < MOST_COMING_STEPS;
         left--)
        scout_one_sample(self, scout);
    double rate = max_of(self->playback.speed * self->balance.reference.clip_rate, 1e-3);
    for (int side = 0; side < 2; side++) {
        const scouted_foot *foot = &scout->feet[side];
        frame->coming[side].count = foot->count;
        for (int k = 0; k < foot->count; k++)
            frame->coming[side].steps[k] =
                (coming_step){(foot->steps[k].lift_s - now_s) / rate,
                              (min_of(foot->steps[k].land_s, scout->time_s + SEAM_STEP_S) - now_s) / rate,
                              snw_transform(self->owner, foot->steps[k].place)};
    }
    frame->is_scouted = true;
}

/* ---- Poses ---- */

void start_rhythm(const figure_tick *tick, reference_state *state) {
    for (reference_foot *foot = state->feet; foot < state->feet + 2; foot++)
        foot->swing_s = USUAL_SWING_S * tick->build->time_scale;
    state->overlap_s = USUAL_OVERLAP_S * tick->build->time_scale;
}

void note_rhythm(const figure_tick *tick, const bool are_planted[2], reference_state *state) {
    for (int side = 0; side < 2; side++) {
        reference_foot *foot = &state->feet[side];
        const reference_foot *other = &state->feet[!side];
        foot->phase_s = min_of(foot->phase_s + tick->step_s, 60);
        if (are_planted[side] == foot->is_planted)
            continue;
        if (are_planted[side] && foot->phase_s > USUAL_SWING_S / 2)
            foot->swing_s = min_of(foot->phase_s, 2 * USUAL_SWING_S);
        if (!are_planted[side] && other->phase_s < USUAL_SWING_S)
            state->overlap_s = mix(state->overlap_s, other->is_planted ? other->phase_s : 0, 0.5);
        foot->is_planted = are_planted[side];
        foot->phase_s = 0;
    }
}

void expect_steps(const figure_tick *tick, const reference_state *state, coming_steps out_coming[2]) {
    const reference_foot *feet = state->feet;
    bool walks = snw_length(state->travel_m_s) > WALKING_M_S * tick->build->time_scale;
    int side = feet[0].is_planted == feet[1].is_planted ? feet[1].phase_s > feet[0].phase_s : feet[0].is_planted;
    double lift_s =
        feet[side].is_planted ? max_of(state->overlap_s - feet[!side].phase_s, LEAST_LEFT_S / 2) : -feet[side].phase_s;
    /* Feet that have both stood for a step's time are not walking, however the hips move. */
    walks &= !feet[side].is_planted || feet[!side].phase_s < USUAL_SWING_S;
    out_coming[SNW_LEFT].count = out_coming[SNW_RIGHT].count = 0;
    for (int k = 0; k < (walks ? MOST_COMING_STEPS : !feet[side].is_planted); k++, side = !side) {
        const reference_foot *foot = &feet[side];
        double land_s = max_of(lift_s + foot->swing_s, LEAST_LEFT_S);
        snw_vec3 way = snw_normalize_or(state->travel_m_s, VEC3_ZERO);
        /* It lands beside the path of the hips, where they will be halfway through its stance. */
        snw_vec3 beside = vec3_reject(snw_sub(foot->given, state->hips), way);
        snw_vec3 place = snw_add_scaled(snw_add(state->hips, beside), state->travel_m_s,
                                        land_s + foot->swing_s / 2 + state->overlap_s / 2);
        if (lift_s <= 0)
            place = snw_lerp(snw_add_scaled(foot->given, foot->velocity_m_s, land_s / 2), place,
                             walks * smoothstep(0.3, 0.7, land_s / foot->swing_s));
        out_coming[side].steps[out_coming[side].count++] = (coming_step){lift_s, land_s, place};
        lift_s = land_s + state->overlap_s;
    }
}

#include "demos/figure_support.h"

static const snw_vec3 UP = {0, 1, 0};
static const double GRAVITY_M_S2 = 9.81, WINDOW_S = 0.2, TOUCHING_M = 0.003, OUTSIDE_M = 0.005;

/* A body's mass is shared evenly among its capsules, and each counts as a cylinder. */
static void survey_body(const figure_trial *trial, int index, const snw_body_info *body, figure_survey *survey) {
    for (uint32_t k = 0; k < body->part_count; k++) {
        snw_shape_part part;
        snw_get_body_part(trial->world, trial->info.bodies[index], k, &part, sizeof part, NULL);
        snw_pose capsule = snw_pose_mul(body->pose, part.pose);
        snw_vec3 axis = snw_rotate(capsule.rotation, UP), arm = snw_sub(capsule.position, body->centre_of_mass_m);
        double radius_m = part.radius_m, length_m = part.height_m - 2 * radius_m / 3;
        double along = radius_m * radius_m / 2, across = along / 2 + length_m * length_m / 12;
        snw_vec3 spin = body->spin_rad_s,
                 own = snw_add_scaled(snw_scale(spin, across), axis, (along - across) * snw_dot(spin, axis));
        survey->spin_momentum =
            snw_add_scaled(survey->spin_momentum, snw_add(own, snw_cross(arm, snw_cross(spin, arm))),
                           body->mass_kg / body->part_count);
        for (int end = -1; end <= 1 && survey->patch_count < MOST_PATCHES; end += 2) {
            snw_vec3 centre = snw_add_scaled(capsule.position, axis, end * (part.height_m / 2 - radius_m));
            if (centre.y - radius_m < TOUCHING_M)
                survey->patches[survey->patch_count++] = (floor_patch){{centre.x, 0, centre.z}, radius_m};
        }
    }
}

/* Adds how far a tick's impulse and its moment about the origin exceed what the patches allow, or fall short of it. */
static void add_tick(support_audit *audit, const figure_survey *survey, snw_vec3 impulse, snw_vec3 moment,
                     snw_vec3 middle) {
    moment = snw_sub(moment, snw_cross(middle, impulse));
    double load = survey->patch_count > 0 ? fmax(impulse.y, 0) : 0, furthest_m = 0;
    for (int k = 0; k < SUPPORT_DIRECTIONS; k++) {
        snw_vec3 way = {cos(2 * SNW_PI * k / SUPPORT_DIRECTIONS), 0, sin(2 * SNW_PI * k / SUPPORT_DIRECTIONS)};
        double reach_m = survey->patch_count > 0 ? -INFINITY : 0;
        for (const floor_patch *patch = survey->patches; patch < survey->patches + survey->patch_count; patch++)
            reach_m = fmax(reach_m, snw_dot(snw_sub(patch->centre, middle), way) + patch->radius_m);
        audit->tipping_n_m_s[k] += snw_dot(snw_cross(UP, moment), way) - load * reach_m;
        furthest_m = fmax(furthest_m, reach_m);
    }
    for (int k = 0; k < 2; k++)
        audit->twisting_n_m_s[k] += (k ? moment.y : -moment.y) - audit->friction * load * furthest_m;
}

static void end_window(support_audit *audit, double mass_kg) {
    double weight_n_s = mass_kg * GRAVITY_M_S2 * audit->window_s, tipping_m = 0;
    for (int k = 0; k < SUPPORT_DIRECTIONS; k++) {
        tipping_m = fmax(tipping_m, audit->tipping_n_m_s[k] / weight_n_s);
        audit->tipping_n_m_s[k] = 0;
    }
    for (int k = 0; k < 2; k++) {
        audit->worst_twisting_m = fmax(audit->worst_twisting_m, audit->twisting_n_m_s[k] / weight_n_s);
        audit->twisting_n_m_s[k] = 0;
    }
    audit->worst_tipping_m = fmax(audit->worst_tipping_m, tipping_m);
    audit->outside_count += tipping_m > OUTSIDE_M;
    audit->window_count++;
    audit->window_s = 0;
}

void audit_support(void *context, const figure_trial *trial) {
    support_audit *audit = context;
    figure_survey survey = {0};
    snw_vec3 impulse = {0}, moment = {0}, middle = {0};
    double step_s = 1 / trial->def.hz, mass_kg = 0;
    for (int i = 0; i < trial->info.body_count; i++) {
        snw_body_info body;
        snw_get_body(trial->world, trial->info.bodies[i], &body, sizeof body, NULL);
        survey_body(trial, i, &body, &survey);
        snw_vec3 momentum = snw_scale(body.velocity_m_s, body.mass_kg);
        snw_vec3 gained =
            snw_add_scaled(snw_sub(momentum, audit->momenta[i]), UP, body.mass_kg * GRAVITY_M_S2 * step_s);
        impulse = snw_add(impulse, gained);
        moment = snw_add(moment, snw_cross(audit->centres[i], gained));
        audit->centres[i] = body.centre_of_mass_m;
        audit->momenta[i] = momentum;
        mass_kg += body.mass_kg;
    }
    /* A part may press in a tick that it starts or ends on the floor. */
    figure_survey before = audit->last;
    audit->last = survey;
    for (int k = 0; k < before.patch_count && survey.patch_count < MOST_PATCHES; k++)
        survey.patches[survey.patch_count++] = before.patches[k];
    for (int k = 0; k < survey.patch_count; k++)
        middle = snw_add_scaled(middle, survey.patches[k].centre, 1.0 / survey.patch_count);
    if (survey.patch_count == 0)
        middle = snw_v3(audit->centres[0].x, 0, audit->centres[0].z);
    /* A blow is no help. A fall gets none, and its impacts are too quick to survey. */
    bool counts = audit->has_started && audit->blows == trial->blows && trial->info.awake &&
                  trial->info.balance != SNW_BALANCE_FALLING && trial->info.balance != SNW_BALANCE_FALLEN;
    if (counts) {
        add_tick(audit, &survey, impulse, snw_add(moment, snw_sub(survey.spin_momentum, before.spin_momentum)), middle);
        audit->window_s += step_s;
    }
    if (audit->window_s > WINDOW_S - step_s / 2)
        end_window(audit, mass_kg);
    audit->blows = trial->blows;
    audit->has_started = true;
}

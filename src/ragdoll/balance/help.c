/* The one thing that helps a balanced figure: a torque that stands for the breadth of its contacts.
 *
 * A capsule touches the ground at a point or along a line, where a sole, a knee or a palm has a patch. So each part
 * that bears weight adds what a disc of its own radius could: its load times that radius against tipping, and what its
 * friction has left against twisting. Wherever the real contacts press, the sum then presses within the outline of
 * those parts. No force helps: only real contacts move its centre of mass. */
#include "ragdoll/balance/balance.h"

static const double HELP_GAIN_PER_S = 13, HELP_TOP_SPEED_RAD_S = 4;
/* The load of one tick limits the help of the next, so the spike of an impact must not count. */
static const double MOST_LOAD_IN_WEIGHTS = 1.5;
/* The mean distance of an evenly loaded disc from its centre, in radii. */
static const double TWISTING_RADII = 2.0 / 3;
enum { DRIVE_HELP = DRIVE_ROTATION };

typedef struct help_limits {
    double tipping_n_m, twisting_n_m;
} help_limits;

static help_limits limit_help(const figure_tick *tick, const ragdoll *self, const body_sense *body,
                              double ground_friction) {
    const figure_build *build = tick->build;
    help_limits most = {0};
    double load_n = 0;
    for (int i = 0; i < tick->map->body_count; i++) {
        snw_vec3 force = body->contact_forces_n[i];
        if (force.y <= 0)
            continue;
        double friction = friction_of_body(tick, &self->balance, i) * ground_friction;
        double unused_n = sqrt(max_of(friction * force.y * force.y - force.x * force.x - force.z * force.z, 0));
        most.tipping_n_m += force.y * build->patches_m[i];
        most.twisting_n_m += unused_n * TWISTING_RADII * build->patches_m[i];
        load_n += force.y;
    }
    double share = tick->tuning->help * min_of(self->bodies[0].strength, 1) *
                   min_of(MOST_LOAD_IN_WEIGHTS * build->mass_kg * tick->gravity_m_s2 / load_n, 1);
    return (help_limits){share * most.tipping_n_m, share * most.twisting_n_m};
}

void end_help(ragdoll *self) {
    skeleton_set_drive(self->frame, DRIVE_HELP, NULL);
    self->balance.help_limit_n_m = 0;
}

void help_hips(const figure_tick *tick, ragdoll *self, const body_sense *body, snw_quat hips, snw_body_id ground) {
    balance_state *balance = &self->balance;
    const world_body *under = world_find_body(tick->world, ground);
    help_limits most = under && body->load_n > 0 ? limit_help(tick, self, body, under->friction) : (help_limits){0};
    if (!under || most.tipping_n_m == 0) {
        end_help(self);
        return;
    }
    snw_vec3 error = snw_rotation_between(body->bodies[0].rotation, balance->target[0]);
    snw_vec3 spin = snw_add_scaled(vec3_limit(snw_scale(error, HELP_GAIN_PER_S), HELP_TOP_SPEED_RAD_S),
                                   snw_rotation_between(balance->target[0], hips), 1 / tick->step_s);
    /* The drive's spin is against that body's. */
    if (under->motion != SNW_STATIC)
        spin = snw_sub(spin, world_body_motion(tick->world, ground.slot).spin);
    skeleton_set_drive(self->frame, DRIVE_HELP,
                       &(skeleton_drive){.other = ground,
                                         .is_angular = true,
                                         .velocity = spin,
                                         .axis = VEC3_UP,
                                         .axial_least = -most.twisting_n_m,
                                         .axial_most = most.twisting_n_m,
                                         .lateral_most = most.tipping_n_m});
    balance->help_limit_n_m = hypot(most.tipping_n_m, most.twisting_n_m);
}

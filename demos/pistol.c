/* The game code behind the playground's pistol. Its slide, spring and magazine are in the scene. */
#include "sinew/math.h"
#include "stage.h"

#define BULLET_MOMENTUM_N_S 3.0
#define RANGE_M 100.0
#define MUZZLE_M 0.15
/* Muscles that answered at once would swallow the recoil. So the arm is this weak until the slide has closed again. */
#define STARTLED_STRENGTH 0.1
#define CLOSED_M 0.002

static bool holds(const snw_player_info *player, int side, snw_body_id body) {
    return player->hands[side].held.generation && player->hands[side].held.slot == body.slot;
}

static bool is_loaded(const snw_world *world, snw_body_id pistol) {
    snw_mechanism_id well;
    snw_mechanism_info magazine;
    return snw_list_mechanisms(world, pistol, &well, 1) &&
           snw_get_mechanism(world, well, &magazine, sizeof magazine, NULL) == SNW_OK && magazine.engaged;
}

static bool is_open(const snw_world *world, snw_body_id slide) {
    snw_joint_id rail;
    snw_joint_info info;
    return snw_list_joints(world, slide, &rail, 1) && snw_get_joint(world, rail, &info, sizeof info, NULL) == SNW_OK &&
           info.position > CLOSED_M;
}

static void shoot(snw_world *world, snw_body_id slide) {
    snw_body_info barrel;
    snw_hit hit;
    snw_get_body(world, slide, &barrel, sizeof barrel, NULL);
    snw_vec3 aim = snw_rotate(barrel.pose.rotation, snw_v3(0, 0, -1));
    if (snw_cast_ray(world, snw_add_scaled(barrel.pose.position, aim, MUZZLE_M), snw_scale(aim, RANGE_M), NULL, &hit))
        snw_add_impulse(world, hit.body, snw_scale(aim, BULLET_MOMENTUM_N_S), hit.point_m, NULL);
    snw_add_impulse(world, slide, snw_scale(aim, -BULLET_MOMENTUM_N_S), barrel.centre_of_mass_m, NULL);
}

void stage_work_pistol(const stage *self, snw_player_id player, bool pulls_trigger) {
    snw_world *world = self->world;
    snw_player_tuning tuning;
    snw_player_info info;
    if (snw_get_player_tuning(world, player, &tuning, sizeof tuning, NULL) != SNW_OK ||
        !(pulls_trigger || fmin(tuning.arm_strengths[0], tuning.arm_strengths[1]) == STARTLED_STRENGTH))
        return;
    snw_body_id pistol = snw_find_body(world, "pistol"), slide = snw_find_body(world, "pistol_slide");
    if (!pistol.generation || !slide.generation || snw_get_player(world, player, &info, sizeof info, NULL) != SNW_OK)
        return;
    bool fires = pulls_trigger && (holds(&info, SNW_LEFT, pistol) || holds(&info, SNW_RIGHT, pistol)) &&
                 is_loaded(world, pistol);
    if (fires)
        shoot(world, slide);
    for (int side = 0; side < 2; side++) {
        double usual = self->def->player_tuning ? self->def->player_tuning->arm_strengths[side] : 1;
        bool is_startled = holds(&info, side, pistol) && (fires || is_open(world, slide));
        tuning.arm_strengths[side] = is_startled ? STARTLED_STRENGTH : usual;
    }
    snw_tune_player(world, player, &tuning, NULL);
}

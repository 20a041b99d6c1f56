/* Fingers and reach on real avatars. Fingers are judged by the skinned mesh, against the held shape's own equation. */
#include "trial.h"

#include "sinew/io.h"

#include <stdlib.h>

enum { FINGERS = 5, SAMPLES_AN_EDGE = 6 };

typedef struct held_shape {
    snw_shape_kind kind;
    snw_vec3 half_m; /* its X is from the palm; a bar lies along Z */
} held_shape;

static const held_shape SHAPES[] = {{SNW_SHAPE_SPHERE, {0.04, 0.04, 0.04}},
                                    {SNW_SHAPE_CYLINDER, {0.017, 0.017, 0.2}},
                                    {SNW_SHAPE_BOX, {0.02, 0.03, 0.08}}};

static double distance_to(const held_shape *shape, snw_vec3 p) {
    snw_vec3 out = {fabs(p.x) - shape->half_m.x, fabs(p.y) - shape->half_m.y, fabs(p.z) - shape->half_m.z};
    if (shape->kind == SNW_SHAPE_BOX)
        return snw_length(snw_v3(fmax(out.x, 0), fmax(out.y, 0), fmax(out.z, 0))) +
               fmin(fmax(out.x, fmax(out.y, out.z)), 0);
    return (shape->kind == SNW_SHAPE_SPHERE ? snw_length(p) : hypot(p.x, p.y)) - shape->half_m.x;
}

static snw_asset *load_avatar(const char *name) {
    snw_load_def def;
    snw_asset *asset;
    snw_error error;
    snw_init_load_def(&def, sizeof def);
    assert_ok(snw_load_rig(data_path(name).text, &def, &asset, &error));
    return asset;
}

static trial start_as(const snw_asset *avatar) {
    trial run = start_trial("floor", BUILDS[0]);
    snw_error error;
    run.def.rig = snw_get_asset_info(avatar)->rig;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    return run;
}

static void hand_over(trial *run, const held_shape *held, int side) {
    snw_shape_def shape;
    snw_body_def body;
    snw_grip_def grip;
    snw_item_def item;
    snw_error error;
    snw_init_shape_def(&shape, sizeof shape);
    snw_init_body_def(&body, sizeof body);
    snw_init_grip_def(&grip, sizeof grip);
    snw_init_item_def(&item, sizeof item);
    shape.kind = held->kind;
    shape.size_m = snw_scale(held->half_m, 2);
    shape.radius_m = grip.radius_m = held->half_m.x;
    shape.height_m = shape.size_m.z;
    shape.pose.rotation = snw_quat_from_axis(VEC3_RIGHT, held->kind == SNW_SHAPE_CYLINDER ? SNW_PI / 2 : 0);
    body.shape = &shape;
    body.motion = SNW_DYNAMIC;
    body.mass_kg = 0.3;
    item.grips = (const snw_grip_def *[]){&grip};
    item.grip_count = 1;
    assert_ok(snw_create_body(run->scene.world, &body, &run->prop, &error));
    assert_ok(snw_set_item(run->scene.world, run->prop, &item, &error));
    assert_ok(snw_grab(run->scene.world, run->player, (snw_side)side, run->prop, 0, SNW_GRAB_AT_ONCE, &error));
}

/* Which finger of this hand a vertex mostly follows, or -1. The thumb's root is part of the palm. */
static int finger_of(const snw_rig_info *rig, const snw_skin_vertex *vertex, int side) {
    for (int phalanx = 1; phalanx < 3 * FINGERS; phalanx++)
        for (int k = 0; k < 4; k++)
            if (vertex->weights[k] > 0.5 &&
                vertex->joints[k] == rig->bones[SNW_BONE_LEFT_THUMB_METACARPAL + 2 * phalanx + side].joint)
                return phalanx / 3;
    return -1;
}

/* Each finger's least distance from the held shape, over points along the edges of its skin; infinite where it has
 * none. */
static void measure_gaps(const trial *run, const held_shape *held, int side, double out_gaps_m[FINGERS]) {
    const snw_rig_info *rig = snw_get_rig_info(run->def.rig);
    snw_pose *posed = calloc(2 * (size_t)rig->joint_count, sizeof *posed), *rest = posed + rig->joint_count;
    snw_body_pose pose;
    assert_non_null(posed);
    snw_get_player_pose(run->scene.world, run->player, &pose, NULL);
    snw_pose_joints(run->def.rig, &pose, posed);
    snw_place_joints(run->def.rig, posed, posed);
    for (int k = 0; k < rig->joint_count; k++)
        rest[k] = rig->joints[k].rest;
    snw_place_joints(run->def.rig, rest, rest);
    for (int finger = 0; finger < FINGERS; finger++)
        out_gaps_m[finger] = INFINITY;
    for (uint32_t corner = 0; corner < rig->skin.index_count; corner++) {
        const snw_skin_vertex *ends[] = {
            &rig->skin.vertices[rig->skin.indices[corner]],
            &rig->skin.vertices[rig->skin.indices[corner - corner % 3 + (corner + 1) % 3]]};
        int finger = finger_of(rig, ends[0], side);
        if (finger < 0 || finger_of(rig, ends[1], side) != finger)
            continue;
        snw_vec3 points[2] = {0};
        for (int end = 0; end < 2; end++) {
            const float *at = ends[end]->position_m;
            for (int k = 0; k < 4; k++) {
                int joint = ends[end]->joints[k];
                points[end] = snw_add_scaled(
                    points[end], snw_transform(posed[joint], snw_untransform(rest[joint], snw_v3(at[0], at[1], at[2]))),
                    ends[end]->weights[k]);
            }
            points[end] = snw_untransform(LAST(*run).prop.pose,
                                          snw_lerp(pose.pelvis_m, points[end], LAST(*run).player.rig_scale));
        }
        for (int k = 0; k <= SAMPLES_AN_EDGE; k++)
            out_gaps_m[finger] = fmin(out_gaps_m[finger],
                                      distance_to(held, snw_lerp(points[0], points[1], (double)k / SAMPLES_AN_EDGE)));
    }
    free(posed);
}

static void fingers_close_until_they_touch(void **state) {
    (void)state;
    /* The last has a cartoon's fingers, which a capsule fits less well. */
    enum { SLENDER_COUNT = 4 };
    const char *const names[] = {"bodies/gdquest_mannequin.glb", "bodies/quaternius_female_unreal.glb",
                                 "bodies/quaternius_rigify_mannequin.gltf", "bodies/pab_arnaud.fbx",
                                 "bodies/godette_vrm0.vrm"};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        snw_asset *avatar = load_avatar(names[k]);
        for (size_t which = 0; which < COUNT_OF(SHAPES); which++) {
            int side = (int)(which + k) % 2;
            trial run = start_as(avatar);
            snw_player_input input = standing_input(1.75);
            double gaps_m[FINGERS];
            input.grips[side] = 1;
            step_trial(&run, &input);
            hand_over(&run, &SHAPES[which], side);
            hold_trial(&run, &input, 0.5);
            measure_gaps(&run, &SHAPES[which], side, gaps_m);
            int count = 0;
            for (int finger = 0; finger < FINGERS; finger++)
                if (isfinite(gaps_m[finger])) {
                    assert_near(gaps_m[finger], 0, k < SLENDER_COUNT ? 0.003 : 0.008);
                    count++;
                }
            assert_at_least(count, 4);
            finish_trial(&run);
        }
        snw_destroy_asset(avatar);
    }
}

static double bend_of(const snw_body_pose *pose, snw_bone bone) {
    return snw_length(snw_rotation_between(pose->rotations[snw_get_bone_parent(bone)], pose->rotations[bone]));
}

static void tracked_fingers_are_drawn_and_stop_at_what_is_held(void **state) {
    (void)state;
    snw_asset *avatar = load_avatar("bodies/quaternius_rigify_mannequin.gltf");
    trial run = start_as(avatar);
    snw_player_input input = standing_input(1.75);
    snw_fingers *fingers = &input.fingers[SNW_RIGHT];
    snw_body_pose pose;
    double gaps_m[FINGERS];
    fingers->tracked = true;
    for (int k = 6; k < 15; k++)
        fingers->bends_rad[k] = 1.4;
    fingers->bends_rad[0] = NAN;
    step_trial(&run, &input);
    snw_get_player_pose(run.scene.world, run.player, &pose, NULL);
    assert_near(bend_of(&pose, SNW_BONE_RIGHT_MIDDLE_INTERMEDIATE), 1.4, 1e-6);
    assert_near(bend_of(&pose, SNW_BONE_RIGHT_THUMB_METACARPAL), 0, 1e-6);
    hand_over(&run, &SHAPES[1], SNW_RIGHT);
    hold_trial(&run, &input, 0.5);
    measure_gaps(&run, &SHAPES[1], SNW_RIGHT, gaps_m);
    snw_get_player_pose(run.scene.world, run.player, &pose, NULL);
    assert_near(bend_of(&pose, SNW_BONE_RIGHT_INDEX_INTERMEDIATE), 0, 1e-6);
    assert_near(gaps_m[2], 0, 0.003);
    finish_trial(&run);
    snw_destroy_asset(avatar);
}

static void a_short_arm_has_the_persons_reach_mapped_onto_it(void **state) {
    (void)state;
    snw_asset *avatar = load_avatar("bodies/kaykit_knight.glb");
    for (int maps = 0; maps < 2; maps++) {
        trial run = start_as(avatar);
        snw_player_input input = standing_input(1.75);
        stage_tune_player(&run.scene, run.player, (stage_aids){.maps_reach = maps}, NULL);
        /* Out from the chest to the person's full reach, in two seconds. */
        while (trial_time_s(&run) < 2.5) {
            input.hands[SNW_RIGHT] =
                hand_at(input.head.position, snw_v3(0.2, 1.35, -0.1 - 0.21 * max_of(trial_time_s(&run) - 0.5, 0)));
            step_trial(&run, &input);
        }
        FIND_MOST(beyond, &run, 0.5, 2.3, tick->player.hands[SNW_RIGHT].out_of_reach);
        double late_m = tick_at(&run, 2)->player.hands[SNW_RIGHT].palm.position.z -
                        LAST(run).player.hands[SNW_RIGHT].palm.position.z;
        assert_int_equal(beyond > 0, !maps);
        assert_at_least(late_m, maps ? 0.03 : 0);
        finish_trial(&run);
    }
    snw_destroy_asset(avatar);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fingers_close_until_they_touch),
        cmocka_unit_test(tracked_fingers_are_drawn_and_stop_at_what_is_held),
        cmocka_unit_test(a_short_arm_has_the_persons_reach_mapped_onto_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

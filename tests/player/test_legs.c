/* The drawn legs, through the pose that needs no physics. */
#include "sinew/tracker_file.h"
#include "trial.h"

#define FRAME_S (1.0 / 90)

typedef struct posed {
    snw_poser *poser;
    snw_rig *rig;
    snw_pose bones[SNW_BONE_COUNT];
    double scale;
} posed;

static posed start_posing(void) {
    posed body;
    snw_player_def def;
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    assert_ok(snw_create_mannequin("adult", 1.75, NULL, &body.rig, &error));
    def.rig = body.rig;
    assert_ok(snw_create_poser(&def, NULL, &body.poser, &error));
    return body;
}

static void pose_for(posed *body, const snw_player_input *input) {
    snw_body_pose pose;
    snw_error error;
    assert_ok(snw_update_poser(body->poser, input, FRAME_S, &pose, &body->scale, &error));
    snw_place_bones(body->rig, &pose, body->bones);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        body->bones[bone].position = snw_lerp(pose.pelvis_m, body->bones[bone].position, body->scale);
}

static snw_vec3 ball_of(const posed *body, int side) {
    return snw_transform(body->bones[SNW_BONE_LEFT_FOOT + side],
                         snw_scale(snw_get_rig_info(body->rig)->soles[side].ball_m, body->scale));
}

static void finish_posing(posed *body) {
    snw_destroy_poser(body->poser);
    snw_destroy_rig(body->rig);
}

static snw_player_input moved_by(snw_vec3 shift) {
    snw_player_input input = standing_input(1.75);
    input.head.position = snw_add(input.head.position, shift);
    for (int side = 0; side < 2; side++)
        input.hands[side].position = snw_add(input.hands[side].position, shift);
    return input;
}

static void a_real_walker_steps_with_the_opposite_arm(void **state) {
    (void)state;
    /* In m/s, strides a second, and the share of a stride by which the feet may follow the arms. In the takes that is
     * about a twentieth. The network is later in a slow walk. */
    const double walks[][3] = {{0.7, 0.7, 1.0 / 6}, {1.3, 0.9, 0.1}, {1.6, 1.05, 0.1}};
    for (size_t k = 0; k < COUNT_OF(walks); k++) {
        posed body = start_posing();
        double agreement = 0, arms = 0, feet = 0, sliding = 0;
        snw_vec3 before[2] = {0};
        for (int frame = 0; frame * FRAME_S < 8; frame++) {
            double time_s = frame * FRAME_S, phase = 2 * SNW_PI * walks[k][1] * time_s, swing = 0.15 * cos(phase);
            snw_player_input input = moved_by(snw_v3(-0.025 * sin(phase), -0.02, -walks[k][0] * time_s));
            input.hands[SNW_LEFT].position.z += swing;
            input.hands[SNW_RIGHT].position.z -= swing;
            pose_for(&body, &input);
            snw_vec3 left = ball_of(&body, SNW_LEFT), right = ball_of(&body, SNW_RIGHT);
            if (time_s > 2) {
                agreement += swing * (right.z - left.z);
                arms += swing * swing;
                feet += (right.z - left.z) * (right.z - left.z);
                sliding += min_of(fabs(left.z - before[0].z), fabs(right.z - before[1].z));
            }
            before[0] = left;
            before[1] = right;
        }
        assert_at_least(agreement / sqrt(arms * feet), cos(2 * SNW_PI * walks[k][2]));
        assert_at_most(sliding, 0.001);
        finish_posing(&body);
    }
}

/* As a script or a mouse moves the trackers: with no sway, and no swing of the arms. */
static void someone_who_glides_along_still_takes_steps(void **state) {
    (void)state;
    const double speeds_m_s[] = {-0.8, 0.3, 0.8, 1.3, 2};
    for (size_t k = 0; k < COUNT_OF(speeds_m_s); k++) {
        posed body = start_posing();
        double sliding_m = 0;
        snw_vec3 before[2] = {0};
        for (int frame = 0; frame * FRAME_S < 7; frame++) {
            snw_player_input input = moved_by(snw_v3(0, -0.04, -speeds_m_s[k] * frame * FRAME_S));
            pose_for(&body, &input);
            snw_vec3 left = ball_of(&body, SNW_LEFT), right = ball_of(&body, SNW_RIGHT);
            if (frame * FRAME_S > 3)
                sliding_m += min_of(fabs(left.z - before[0].z), fabs(right.z - before[1].z));
            before[0] = left;
            before[1] = right;
        }
        assert_at_most(sliding_m / (4 * fabs(speeds_m_s[k])), 0.001);
        finish_posing(&body);
    }
}

static void feet_do_not_cross_in_a_sidestep(void **state) {
    (void)state;
    posed body = start_posing();
    double narrowest = INFINITY, furthest = 0;
    for (int frame = 0; frame * FRAME_S < 4; frame++) {
        snw_player_input input = moved_by(snw_v3(0.7 * frame * FRAME_S, 0, 0));
        pose_for(&body, &input);
        double left = body.bones[SNW_BONE_LEFT_FOOT].position.x;
        narrowest = min_of(narrowest, body.bones[SNW_BONE_RIGHT_FOOT].position.x - left);
        furthest = max_of(furthest, input.head.position.x - left);
    }
    assert_at_least(narrowest, 0.05);
    assert_at_most(furthest, 0.5);
    finish_posing(&body);
}

static void knees_stay_above_the_floor_in_a_low_lunge(void **state) {
    (void)state;
    posed body = start_posing();
    double lowest = INFINITY;
    for (int frame = 0; frame * FRAME_S < 3; frame++) {
        snw_player_input input = moved_by(snw_v3(0, -0.85, -2.5 * frame * FRAME_S));
        pose_for(&body, &input);
        for (int side = 0; side < 2; side++)
            lowest = min_of(lowest, body.bones[SNW_BONE_LEFT_LOWER_LEG + side].position.y);
    }
    assert_at_least(lowest, 0.04);
    finish_posing(&body);
}

/* Returns how far behind the head the feet come, while the head is down for this long. */
static double feet_behind_a_low_head(double low_s) {
    posed body = start_posing();
    double behind = 0;
    for (int frame = 0; frame * FRAME_S < 1.6 + low_s; frame++) {
        double down = smoothstep(0.5, 1, frame * FRAME_S) - smoothstep(1 + low_s, 1.5 + low_s, frame * FRAME_S);
        snw_player_input input = moved_by(snw_v3(0, -down, -0.4 * down));
        input.head.position.y -= 0.15 * down;
        input.head.rotation = snw_quat_from_axis(VEC3_RIGHT, -0.8 * down);
        pose_for(&body, &input);
        behind = max_of(behind, ball_of(&body, SNW_LEFT).z - input.head.position.z);
    }
    finish_posing(&body);
    return behind;
}

static void touching_the_floor_is_no_crawl_but_staying_down_is(void **state) {
    (void)state;
    assert_at_most(feet_behind_a_low_head(0.1), 0.7);
    assert_at_least(feet_behind_a_low_head(1.5), 1.2);
}

static void a_tracked_foot_stays_out_of_the_floor(void **state) {
    (void)state;
    posed body = start_posing();
    snw_player_input input = standing_with_body_trackers(1.75);
    input.body_trackers[SNW_TRACKER_LEFT_FOOT].rotation = snw_quat_from_axis(VEC3_RIGHT, -1.4);
    pose_for(&body, &input);
    assert_at_least(ball_of(&body, SNW_LEFT).y, -0.021);
    finish_posing(&body);
}

/* The person plays a song on the spot, with fast arms and a swaying head. */
static void feet_do_not_fidget_under_a_real_player(void **state) {
    (void)state;
    snw_tracker_file *file;
    snw_error error;
    assert_ok(snw_open_tracker_file(data_path("trackers/beatsaber_vive_30s.csv").text, NULL, &file, &error));
    posed body = start_posing();
    snw_player_input input = standing_input(1.75);
    double travel_m = 0, time_s = 0;
    for (bool has_row = true; has_row;) {
        snw_vec3 before[2] = {0};
        for (int side = 0; time_s > 1 && side < 2; side++)
            before[side] = ball_of(&body, side);
        bool counts = time_s > 1;
        assert_ok(snw_read_tracker_row(file, &time_s, &input, &has_row, &error));
        /* From the person's stature to the rig's. */
        snw_pose *poses[] = {&input.head, &input.hands[SNW_LEFT], &input.hands[SNW_RIGHT]};
        for (size_t k = 0; has_row && k < COUNT_OF(poses); k++)
            poses[k]->position = snw_scale(poses[k]->position, 0.9);
        pose_for(&body, &input);
        for (int side = 0; counts && side < 2; side++)
            travel_m += snw_length(vec3_horizontal(snw_sub(ball_of(&body, side), before[side])));
    }
    assert_at_most(travel_m, 0.05);
    finish_posing(&body);
    snw_close_tracker_file(file);
}

static double lag_behind_a_walker(int first_sample_repeats, double noise_m) {
    trial run = start_trial("floor", (build){1.75, 90});
    double behind = 0;
    for (int tick = 0; tick < 90; tick++) {
        snw_player_input input = moved_by(snw_v3(0, 0, -2 * max_of(tick - first_sample_repeats, 0) * FRAME_S));
        input.head.position.x += tick % 2 * noise_m;
        snw_player_info now;
        snw_set_player_input(run.scene.world, run.player, &input, NULL);
        snw_tick_world(run.scene.world);
        snw_get_player(run.scene.world, run.player, &now, sizeof now, NULL);
        behind = max_of(behind, snw_distance(now.eye.position, input.head.position));
    }
    finish_trial(&run);
    return behind;
}

static void a_body_appears_at_the_speed_of_its_walker(void **state) {
    (void)state;
    assert_at_most(lag_behind_a_walker(0, 0), 0.004);
    assert_at_most(lag_behind_a_walker(3, 0), 0.015);
    assert_at_most(lag_behind_a_walker(3, 0.001), 0.015);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_walker_steps_with_the_opposite_arm),
        cmocka_unit_test(someone_who_glides_along_still_takes_steps),
        cmocka_unit_test(feet_do_not_cross_in_a_sidestep),
        cmocka_unit_test(knees_stay_above_the_floor_in_a_low_lunge),
        cmocka_unit_test(touching_the_floor_is_no_crawl_but_staying_down_is),
        cmocka_unit_test(a_tracked_foot_stays_out_of_the_floor),
        cmocka_unit_test(feet_do_not_fidget_under_a_real_player),
        cmocka_unit_test(a_body_appears_at_the_speed_of_its_walker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

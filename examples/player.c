/* A world, a player, three poses in, a body out. */
#include <sinew/sinew.h>
#include <stdio.h>

int main(void) {
    snw_error error;
    snw_world_def world_def;
    snw_init_world_def(&world_def, sizeof world_def);
    snw_shape_def ground;
    snw_init_shape_def(&ground, sizeof ground);
    ground.kind = SNW_SHAPE_PLANE;
    snw_body_def floor;
    snw_init_body_def(&floor, sizeof floor);
    floor.shape = &ground;
    snw_player_def player_def;
    snw_init_player_def(&player_def, sizeof player_def);
    player_def.stature_m = 1.8;

    snw_world *world = NULL;
    snw_player_id player;
    if (snw_create_world(&world_def, &world, &error) != SNW_OK ||
        snw_create_body(world, &floor, NULL, &error) != SNW_OK ||
        snw_create_player(world, &player_def, &player, &error) != SNW_OK) {
        fprintf(stderr, "%s\n", error.message);
        snw_destroy_world(world);
        return 1;
    }

    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    snw_player_info state;
    snw_body_pose pose;
    for (int frame = 0; frame < 90; frame++) {
        /* These would come from the headset. */
        input.head = snw_make_pose(snw_v3(0, 1.68, 0), snw_quat_identity());
        input.hands[SNW_LEFT] = snw_make_pose(snw_v3(-0.25, 0.9, 0), snw_quat_identity());
        input.hands[SNW_RIGHT] = snw_make_pose(snw_v3(0.25, 0.9, 0), snw_quat_identity());
        input.move_y = 1;
        snw_set_player_input(world, player, &input, NULL);
        snw_step_world(world, 1.0 / 90);
        /* Place the camera at state.drawn_origin times the head's pose, and draw the avatar in `pose`. */
        snw_get_player(world, player, &state, sizeof state, NULL);
        snw_get_player_pose(world, player, &pose, NULL);
    }
    printf("walked %.2f m, with the hips %.2f m up\n", -state.drawn_origin.position.z, pose.pelvis_m.y);
    snw_destroy_world(world);
    return 0;
}

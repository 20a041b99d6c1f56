/* Three trackers that are strapped on anyhow, a calibration, and a raised foot. */
#include <sinew/sinew.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    snw_error error;
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    /* These would come from the runtime: the right shoe, the belt and the left shoe. */
    snw_quat askew = snw_quat_from_axis(snw_v3(1, 0, 0), 1);
    snw_pose devices[] = {{{0.1, 0.1, -0.05}, askew}, {{0, 1, -0.12}, askew}, {{-0.1, 0.1, -0.05}, askew}};
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.64, 0), snw_quat_identity());

    /* Once, while the person stands upright: */
    snw_tracker_mounts mounts;
    memcpy(input.body_trackers, devices, sizeof devices);
    snw_status status = snw_calibrate_trackers(&def, &input, &mounts, &error);
    snw_poser *poser;
    if (status != SNW_OK || snw_create_poser(&def, NULL, &poser, &error) != SNW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    devices[0].position = snw_v3(0.1, 0.4, -0.4);
    /* Each frame, before the input is given to a player or a poser: */
    memcpy(input.body_trackers, devices, sizeof devices);
    snw_apply_tracker_mounts(&mounts, &input, NULL);

    snw_body_pose pose;
    snw_update_poser(poser, &input, 1.0 / 90, &pose, NULL, NULL);
    double raised = snw_length(snw_quat_to_vector(pose.rotations[SNW_BONE_RIGHT_UPPER_LEG]));
    printf("the right thigh is raised by %.0f degrees\n", raised / SNW_DEGREE);
    snw_destroy_poser(poser);
    return 0;
}

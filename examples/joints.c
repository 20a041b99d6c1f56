/* A door on a sprung hinge, which a motor then opens. */
#include <sinew/sinew.h>

#include <stdio.h>

static snw_status hang_door(snw_world *world, snw_body_id door, snw_vec3 pivot, snw_joint_id *out_hinge,
                            snw_error *error) {
    const snw_body_id the_world = {0};
    snw_joint_def hinge;
    snw_init_joint_def(&hinge, sizeof hinge);
    hinge.kind = SNW_JOINT_HINGE;
    hinge.least = 0;
    hinge.most = 110 * SNW_DEGREE;
    hinge.stiffness = 20;
    hinge.damping = 15;
    /* A joint's axis is the X of its frame, so turn that upward. */
    snw_pose frame = snw_make_pose(pivot, snw_quat_from_axis(snw_v3(0, 0, 1), 90 * SNW_DEGREE));
    if (snw_place_joint(world, the_world, door, frame, &hinge, error) != SNW_OK)
        return error->status;
    return snw_create_joint(world, the_world, door, &hinge, out_hinge, error);
}

static snw_status open_by_motor(snw_world *world, snw_joint_id hinge, snw_error *error) {
    snw_joint_def def;
    if (snw_get_joint_def(world, hinge, &def, sizeof def, error) != SNW_OK)
        return error->status;
    def.motor_speed = 45 * SNW_DEGREE;
    def.motor_force = 100;
    return snw_configure_joint(world, hinge, &def, error);
}

static snw_status play(snw_world *world, snw_error *error) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.size_m = snw_v3(0.9, 2, 0.04);
    snw_body_def leaf;
    snw_init_body_def(&leaf, sizeof leaf);
    leaf.shape = &shape;
    leaf.motion = SNW_DYNAMIC;
    leaf.mass_kg = 20;
    leaf.pose.position = snw_v3(0.45, 1, 0);
    snw_body_id door;
    snw_joint_id hinge = {0};
    if (snw_create_body(world, &leaf, &door, error) != SNW_OK ||
        hang_door(world, door, snw_v3(0, 1, 0), &hinge, error) != SNW_OK ||
        open_by_motor(world, hinge, error) != SNW_OK)
        return error->status;
    for (int frame = 0; frame < 90; frame++)
        snw_step_world(world, 1.0 / 90);
    snw_joint_info info;
    snw_status status = snw_get_joint(world, hinge, &info, sizeof info, error);
    if (status == SNW_OK)
        printf("After a second the door is open by %.0f degrees.\n", info.position / SNW_DEGREE);
    return status;
}

int main(void) {
    snw_error error;
    snw_world_def def;
    snw_world *world = NULL;
    snw_init_world_def(&def, sizeof def);
    bool failed = snw_create_world(&def, &world, &error) != SNW_OK || play(world, &error) != SNW_OK;
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    snw_destroy_world(world);
    return failed;
}

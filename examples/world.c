/* Drops a crate and a ragdoll on a floor, and reports what hits what. */
#include <sinew/sinew.h>

#include <stdio.h>

static snw_status add_box(snw_world *world, const char *name, snw_vec3 size, snw_vec3 position, double mass_kg,
                          snw_error *error) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.kind = SNW_SHAPE_BOX;
    shape.size_m = size;

    snw_body_def body;
    snw_init_body_def(&body, sizeof body);
    body.name = name;
    body.shape = &shape;
    body.pose.position = position;
    body.motion = mass_kg > 0 ? SNW_DYNAMIC : SNW_STATIC;
    body.mass_kg = mass_kg;
    body.impact_threshold_n = mass_kg > 0 ? 1000 : 0;
    return snw_create_body(world, &body, NULL, error);
}

static snw_status add_ragdoll(snw_world *world, snw_error *error) {
    snw_rig *rig = NULL;
    snw_status status = snw_create_mannequin("adult", 0, NULL, &rig, error);
    if (status != SNW_OK)
        return status;
    snw_ragdoll_def ragdoll;
    snw_init_ragdoll_def(&ragdoll, sizeof ragdoll);
    ragdoll.name = "guard";
    ragdoll.rig = rig;
    ragdoll.pose.position = snw_v3(0, 0.1, 0);
    ragdoll.velocity_m_s = snw_v3(0, 0, -1);
    status = snw_create_ragdoll(world, &ragdoll, NULL, error);
    snw_destroy_rig(rig);
    return status;
}

static size_t run_frame(snw_world *world, double frame_s) {
    snw_step_world(world, frame_s);

    snw_event events[64];
    size_t event_count = snw_get_events(world, events, 64, sizeof *events);
    for (size_t i = 0; i < event_count && i < 64; i++)
        if (events[i].kind == SNW_EVENT_IMPACT)
            printf("%.2f s: an impact of %.0f N\n", events[i].time_s, events[i].value);

    /* Copy each one's pose to whatever draws it. */
    snw_moved_body moved[64];
    return snw_get_moved_bodies(world, moved, 64);
}

int main(void) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    snw_world *world = NULL;
    snw_error error;
    if (snw_create_world(&def, &world, &error) != SNW_OK ||
        add_box(world, "floor", snw_v3(20, 1, 20), snw_v3(0, -0.5, 0), 0, &error) != SNW_OK ||
        add_box(world, "crate", snw_v3(0.5, 0.5, 0.5), snw_v3(3, 2, 0), 10, &error) != SNW_OK ||
        add_ragdoll(world, &error) != SNW_OK) {
        fprintf(stderr, "%s\n", error.message);
        snw_destroy_world(world);
        return 1;
    }
    while (run_frame(world, 1.0 / 60) > 0 && snw_get_world_time(world) < 20)
        continue;

    snw_hit hit;
    if (snw_cast_ray(world, snw_v3(3, 5, 0), snw_v3(0, -10, 0), NULL, &hit))
        printf("at rest after %.1f s; the crate's top is at %.2f m\n", snw_get_world_time(world), hit.point_m.y);
    snw_destroy_world(world);
    return 0;
}

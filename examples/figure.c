/* A guard stands on its own feet. It is pushed, and then knocked down, and tells what it does. */
#include <sinew/sinew.h>

#include <stdio.h>

static snw_status add_floor(snw_world *world, snw_error *error) {
    snw_shape_def plane;
    snw_init_shape_def(&plane, sizeof plane);
    plane.kind = SNW_SHAPE_PLANE;
    snw_body_def floor;
    snw_init_body_def(&floor, sizeof floor);
    floor.shape = &plane;
    return snw_create_body(world, &floor, NULL, error);
}

static snw_status add_guard(snw_world *world, const snw_rig *rig, snw_ragdoll_id *guard, snw_error *error) {
    snw_ragdoll_def def;
    snw_init_ragdoll_def(&def, sizeof def);
    def.rig = rig;
    def.mode = SNW_RAGDOLL_BALANCED;
    return snw_create_ragdoll(world, &def, guard, error);
}

/* Returns whether it is steady again after that time. */
static bool strike_and_watch(snw_world *world, snw_ragdoll_id guard, double impulse_n_s, int seconds) {
    enum { MOST_EVENTS = 16, FRAME_HZ = 90 };
    snw_ragdoll_info info;
    snw_body_info chest;
    snw_get_ragdoll(world, guard, &info, sizeof info, NULL);
    snw_body_id body = info.bodies[info.bone_bodies[SNW_BONE_CHEST]];
    snw_get_body(world, body, &chest, sizeof chest, NULL);
    snw_add_impulse(world, body, snw_v3(0, 0, impulse_n_s), chest.centre_of_mass_m, NULL);
    for (int frame = 0; frame < seconds * FRAME_HZ; frame++) {
        snw_step_world(world, 1.0 / FRAME_HZ);
        snw_event events[MOST_EVENTS];
        size_t count = snw_get_events(world, events, MOST_EVENTS, sizeof *events);
        for (size_t i = 0; i < count && i < MOST_EVENTS; i++) {
            if (events[i].kind == SNW_EVENT_FELL)
                printf("it fell at %.1f s\n", events[i].time_s);
            if (events[i].kind == SNW_EVENT_RECOVERED)
                printf("it recovered at %.1f s\n", events[i].time_s);
        }
    }
    snw_get_ragdoll(world, guard, &info, sizeof info, NULL);
    return info.balance == SNW_BALANCE_STEADY;
}

int main(void) {
    snw_error error;
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    snw_world *world = NULL;
    snw_rig *rig = NULL;
    snw_ragdoll_id guard;
    bool is_made = snw_create_world(&settings, &world, &error) == SNW_OK && add_floor(world, &error) == SNW_OK &&
                   snw_create_mannequin("adult", 0, NULL, &rig, &error) == SNW_OK &&
                   add_guard(world, rig, &guard, &error) == SNW_OK;
    if (!is_made)
        fprintf(stderr, "%s\n", error.message);
    bool stands = is_made && strike_and_watch(world, guard, 50, 3) && strike_and_watch(world, guard, 200, 9);
    snw_destroy_world(world);
    snw_destroy_rig(rig);
    return !stands;
}

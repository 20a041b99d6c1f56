/* Short ways to set up and watch a world, for the tests of this folder. */
#ifndef SINEW_TESTS_WORLD_FIXTURE_H
#define SINEW_TESTS_WORLD_FIXTURE_H

#include "support/support.h"

#include "sinew/sinew.h"

#define GRAVITY_M_S2 9.81
#define TICK_S (1.0 / 144)

/* Its log goes to logged(), which starts empty. */
snw_world_def world_def(void);
snw_world *make_world_from(snw_world_def def);
snw_world *make_world(void);
const char *logged(void);
/* Asserts that nothing had to be recovered, and destroys it. */
void finish(snw_world *world);

snw_shape_def box_shape(double x, double y, double z);
snw_shape_def round_shape(snw_shape_kind kind, double radius, double height);
snw_shape_def point_shape(snw_shape_kind kind, const snw_vec3 *points, size_t count);
snw_shape_def compound_shape(const snw_shape_def *children, size_t count);
/* Static where the mass is 0. */
snw_body_def body_def(const char *name, const snw_shape_def *shape, snw_vec3 position, double mass_kg);
snw_body_id add_body(snw_world *world, snw_body_def def);
snw_body_id add_shape(snw_world *world, snw_shape_def shape, snw_vec3 position, double mass_kg);
snw_body_id add_box(snw_world *world, const char *name, snw_vec3 size, snw_vec3 position, double mass_kg);
snw_body_id add_ball(snw_world *world, const char *name, double radius, snw_vec3 position, double mass_kg);
/* Its top is at height 0. */
snw_body_id add_floor(snw_world *world);
/* 20 m square and 5 m deep, with its surface at height 0. */
snw_water_def pool_def(void);
snw_water_id add_water(snw_world *world, snw_water_def def);
snw_pose pose_at(double x, double y, double z);

snw_body_info body_info(const snw_world *world, snw_body_id body);
/* For snw_configure_body. */
snw_body_def def_of(const snw_world *world, snw_body_id body);
void configure(snw_world *world, snw_body_def def);
snw_vec3 position_of(const snw_world *world, snw_body_id body);
bool same_body(snw_body_id a, snw_body_id b);
/* Straight down from 100 m above (x, 0, z); NaN where it hits nothing. */
double height_at(const snw_world *world, double x, double z);
/* Of every body's pose and velocity, bit for bit. */
uint64_t state_hash(const snw_world *world);

enum { EVENT_KINDS = 32 };

typedef struct event_tally {
    int counts[EVENT_KINDS];
    snw_event last[EVENT_KINDS];
    double sums[EVENT_KINDS];
} event_tally;

void tally_events(const snw_world *world, event_tally *tally);
/* In frames at this rate. */
event_tally run_frames(snw_world *world, double seconds, double frame_hz);
/* Tick by tick. */
event_tally run_for(snw_world *world, double seconds);
/* Returns the time that it took until nothing was awake, or infinity. */
double run_to_rest(snw_world *world, double most_s);

/* The built-in adult, which lasts until exit. */
const snw_rig *adult_rig(void);
snw_joint_def joint_def(snw_joint_kind kind, int32_t parent, int32_t child, snw_vec3 in_parent, snw_vec3 in_child);
snw_ragdoll_def ragdoll_def(const snw_rig *rig, snw_pose pose);
snw_ragdoll_id add_ragdoll(snw_world *world, snw_ragdoll_def def);
snw_ragdoll_info ragdoll_info(const snw_world *world, snw_ragdoll_id ragdoll);
snw_body_id bone_body(const snw_world *world, snw_ragdoll_id ragdoll, snw_bone bone);
snw_walker_def walker_def(snw_vec3 position, snw_vec3 move);
snw_walker_id add_walker(snw_world *world, snw_walker_def def);
snw_walker_info walker_info(const snw_world *world, snw_walker_id walker);

/* Props that tumble, a platform, a sensor, waves, ragdolls and walkers, all in one another's way. */
void add_busy_scene(snw_world *world);

#endif

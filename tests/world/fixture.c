#include "world/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char log_text[1 << 14];

static void write_log(void *context, snw_log_level level, const char *message) {
    (void)context;
    (void)level;
    size_t length = strlen(log_text);
    snprintf(log_text + length, sizeof log_text - length, "%s\n", message);
}

snw_world_def world_def(void) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    def.log.write = write_log;
    def.max_bodies = 8192;
    def.max_contacts = 4096;
    log_text[0] = '\0';
    return def;
}

snw_world *make_world_from(snw_world_def def) {
    snw_error error;
    snw_world *world = NULL;
    assert_ok(snw_create_world(&def, &world, &error));
    return world;
}

snw_world *make_world(void) {
    return make_world_from(world_def());
}

const char *logged(void) {
    return log_text;
}

void finish(snw_world *world) {
    uint64_t recoveries = snw_count_recoveries(world);
    snw_destroy_world(world);
    if (recoveries)
        fail_msg("the world had to recover:\n%s", log_text);
}

snw_shape_def box_shape(double x, double y, double z) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.size_m = snw_v3(x, y, z);
    return shape;
}

snw_shape_def round_shape(snw_shape_kind kind, double radius, double height) {
    snw_shape_def shape = box_shape(1, 1, 1);
    shape.kind = kind;
    shape.radius_m = radius;
    shape.height_m = height;
    return shape;
}

snw_shape_def point_shape(snw_shape_kind kind, const snw_vec3 *points, size_t count) {
    snw_shape_def shape = round_shape(kind, 0, 0);
    shape.points_m = points;
    shape.point_count = count;
    return shape;
}

snw_shape_def compound_shape(const snw_shape_def *children, size_t count) {
    snw_shape_def shape = round_shape(SNW_SHAPE_COMPOUND, 0, 0);
    shape.children = children;
    shape.child_count = count;
    return shape;
}

snw_body_def body_def(const char *name, const snw_shape_def *shape, snw_vec3 position, double mass_kg) {
    snw_body_def def;
    snw_init_body_def(&def, sizeof def);
    def.name = name;
    def.shape = shape;
    def.pose.position = position;
    def.mass_kg = mass_kg;
    def.motion = mass_kg > 0 ? SNW_DYNAMIC : SNW_STATIC;
    return def;
}

snw_body_id add_body(snw_world *world, snw_body_def def) {
    snw_error error;
    snw_body_id body;
    assert_ok(snw_create_body(world, &def, &body, &error));
    return body;
}

snw_body_id add_shape(snw_world *world, snw_shape_def shape, snw_vec3 position, double mass_kg) {
    return add_body(world, body_def("shape", &shape, position, mass_kg));
}

snw_body_id add_box(snw_world *world, const char *name, snw_vec3 size, snw_vec3 position, double mass_kg) {
    snw_shape_def shape = box_shape(size.x, size.y, size.z);
    return add_body(world, body_def(name, &shape, position, mass_kg));
}

snw_body_id add_ball(snw_world *world, const char *name, double radius, snw_vec3 position, double mass_kg) {
    snw_shape_def shape = round_shape(SNW_SHAPE_SPHERE, radius, 0);
    return add_body(world, body_def(name, &shape, position, mass_kg));
}

snw_body_id add_floor(snw_world *world) {
    return add_box(world, "floor", snw_v3(200, 1, 200), snw_v3(0, -0.5, 0), 0);
}

snw_water_def pool_def(void) {
    snw_water_def def;
    snw_init_water_def(&def, sizeof def);
    def.size_m = snw_v3(20, 5, 20);
    def.position_m.y = -2.5;
    return def;
}

snw_water_id add_water(snw_world *world, snw_water_def def) {
    snw_error error;
    snw_water_id water;
    assert_ok(snw_create_water(world, &def, &water, &error));
    return water;
}

snw_pose pose_at(double x, double y, double z) {
    return snw_make_pose(snw_v3(x, y, z), snw_quat_identity());
}

snw_body_info body_info(const snw_world *world, snw_body_id body) {
    snw_error error;
    snw_body_info info;
    assert_ok(snw_get_body(world, body, &info, sizeof info, &error));
    return info;
}

snw_body_def def_of(const snw_world *world, snw_body_id body) {
    snw_body_def def;
    snw_error error;
    assert_ok(snw_get_body_def(world, body, &def, sizeof def, &error));
    return def;
}

void configure(snw_world *world, snw_body_def def) {
    snw_error error;
    assert_ok(snw_configure_body(world, def.shape_of, &def, &error));
}

snw_vec3 position_of(const snw_world *world, snw_body_id body) {
    return body_info(world, body).pose.position;
}

bool same_body(snw_body_id a, snw_body_id b) {
    return a.slot == b.slot && a.generation == b.generation;
}

double height_at(const snw_world *world, double x, double z) {
    snw_hit hit;
    return snw_cast_ray(world, snw_v3(x, 100, z), snw_v3(0, -200, 0), NULL, &hit) ? hit.point_m.y : NAN;
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3ULL;
    return hash;
}

uint64_t state_hash(const snw_world *world) {
    snw_body_id bodies[1024];
    size_t count = snw_list_bodies(world, bodies, COUNT_OF(bodies));
    uint64_t hash = count;
    for (size_t i = 0; i < count && i < COUNT_OF(bodies); i++) {
        snw_body_info info;
        snw_get_body(world, bodies[i], &info, sizeof info, NULL);
        hash = hash_bytes(hash, &info.pose, sizeof info.pose);
        hash = hash_bytes(hash, &info.velocity_m_s, sizeof info.velocity_m_s);
        hash = hash_bytes(hash, &info.awake, sizeof info.awake);
    }
    return hash;
}

void tally_events(const snw_world *world, event_tally *tally) {
    snw_event events[256];
    size_t count = snw_get_events(world, events, COUNT_OF(events), sizeof *events);
    for (size_t i = 0; i < count && i < COUNT_OF(events); i++) {
        tally->counts[events[i].kind]++;
        tally->last[events[i].kind] = events[i];
        tally->sums[events[i].kind] += events[i].value;
    }
}

event_tally run_frames(snw_world *world, double seconds, double frame_hz) {
    event_tally tally = {0};
    for (long frame = lround(seconds * frame_hz); frame > 0; frame--) {
        snw_step_world(world, 1 / frame_hz);
        tally_events(world, &tally);
    }
    return tally;
}

event_tally run_for(snw_world *world, double seconds) {
    event_tally tally = {0};
    for (double end_s = snw_get_world_time(world) + seconds - 1e-9; snw_get_world_time(world) < end_s;) {
        snw_tick_world(world);
        tally_events(world, &tally);
    }
    return tally;
}

double run_to_rest(snw_world *world, double most_s) {
    for (double start_s = snw_get_world_time(world); snw_get_world_time(world) < start_s + most_s;) {
        snw_tick_world(world);
        if (snw_get_counter(world, SNW_PROPS_AWAKE) + snw_get_counter(world, SNW_BONES_AWAKE) == 0)
            return snw_get_world_time(world) - start_s;
    }
    return INFINITY;
}

const snw_rig *adult_rig(void) {
    static snw_rig *rig;
    snw_error error;
    if (!rig)
        assert_ok(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    return rig;
}

snw_joint_def joint_def(snw_joint_kind kind, int32_t parent, int32_t child, snw_vec3 in_parent, snw_vec3 in_child) {
    snw_joint_def joint;
    snw_init_joint_def(&joint, sizeof joint);
    joint.kind = kind;
    joint.parent = parent;
    joint.child = child;
    joint.in_parent.position = in_parent;
    joint.in_child.position = in_child;
    return joint;
}

snw_ragdoll_def ragdoll_def(const snw_rig *rig, snw_pose pose) {
    snw_ragdoll_def def;
    snw_init_ragdoll_def(&def, sizeof def);
    def.name = "doll";
    def.rig = rig;
    def.pose = pose;
    return def;
}

snw_ragdoll_id add_ragdoll(snw_world *world, snw_ragdoll_def def) {
    snw_error error;
    snw_ragdoll_id ragdoll;
    assert_ok(snw_create_ragdoll(world, &def, &ragdoll, &error));
    return ragdoll;
}

snw_ragdoll_info ragdoll_info(const snw_world *world, snw_ragdoll_id ragdoll) {
    snw_error error;
    snw_ragdoll_info info;
    assert_ok(snw_get_ragdoll(world, ragdoll, &info, sizeof info, &error));
    return info;
}

snw_body_id bone_body(const snw_world *world, snw_ragdoll_id ragdoll, snw_bone bone) {
    snw_ragdoll_info info = ragdoll_info(world, ragdoll);
    return info.bodies[info.bone_bodies[bone]];
}

snw_walker_def walker_def(snw_vec3 position, snw_vec3 move) {
    snw_walker_def def;
    snw_init_walker_def(&def, sizeof def);
    def.name = "walker";
    def.position_m = position;
    def.move = move;
    return def;
}

snw_walker_id add_walker(snw_world *world, snw_walker_def def) {
    snw_error error;
    snw_walker_id walker;
    assert_ok(snw_create_walker(world, &def, &walker, &error));
    return walker;
}

snw_walker_info walker_info(const snw_world *world, snw_walker_id walker) {
    snw_error error;
    snw_walker_info info;
    assert_ok(snw_get_walker(world, walker, &info, sizeof info, &error));
    return info;
}

void add_busy_scene(snw_world *world) {
    add_floor(world);
    uint64_t seed = 7;
    snw_shape_def shapes[] = {box_shape(0.4, 0.3, 0.5), round_shape(SNW_SHAPE_SPHERE, 0.2, 0),
                              round_shape(SNW_SHAPE_CAPSULE, 0.12, 0.6), round_shape(SNW_SHAPE_CYLINDER, 0.2, 0.3)};
    for (size_t i = 0; i < 120; i++) {
        snw_body_def def = body_def("prop", &shapes[i % 4], snw_add(random_vec3(&seed, 2), snw_v3(0, 2.5, 0)), 5);
        def.pose.rotation = random_rotation(&seed);
        def.restitution = 0.3;
        def.impact_threshold_n = 500;
        add_body(world, def);
    }
    snw_shape_def slab = box_shape(2, 0.2, 2), zone = box_shape(2, 2, 2);
    snw_body_def platform = body_def("platform", &slab, snw_v3(-3, 0.1, 0), 0),
                 sensor = body_def("sensor", &zone, VEC3_UP, 0);
    platform.motion = SNW_KINEMATIC;
    platform.velocity_m_s.x = 0.7;
    sensor.sensor = true;
    add_body(world, platform);
    add_body(world, sensor);
    snw_water_def pond = pool_def();
    pond.position_m = snw_v3(11, -2, 0);
    pond.wave_height_m = 0.1;
    add_water(world, pond);
    for (int i = 0; i < 3; i++) {
        snw_ragdoll_def def = ragdoll_def(adult_rig(), pose_at(2.5 * i - 2.5, 0.4, 2.6));
        def.mode = i == 1 ? SNW_RAGDOLL_POWERED : SNW_RAGDOLL_LIMP;
        def.velocity_m_s.z = -2;
        add_ragdoll(world, def);
        add_walker(world, walker_def(snw_v3(i - 1, 0, -3.5), snw_v3(0.1, 0, 1)));
    }
}

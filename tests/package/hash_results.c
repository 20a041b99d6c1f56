/* Prints a hash of every bit of some results, which must be the same on every platform. */
#include "sinew/io.h"
#include "sinew/math.h"
#include "sinew/sinew.h"

#include <inttypes.h>
#include <string.h>

static snw_error error;

static void require(snw_status status) {
    if (status == SNW_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

/* FNV-1a, by words. The shift carries high bits down, so that two changes of sign cannot cancel. */
static void add_doubles(uint64_t *hash, const void *values, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)values + at, sizeof word);
        *hash = (*hash ^ word) * 0x100000001B3U;
        *hash ^= *hash >> 32;
    }
}

static uint64_t hash_retarget(void) {
    snw_rig *performer, *body;
    snw_clip *take, *result;
    snw_script *truth, *script;
    snw_performance *performance;
    snw_prop pole;
    require(snw_create_mannequin("adult", 0, NULL, &performer, &error));
    require(snw_create_mannequin("stocky", 0, NULL, &body, &error));
    require(snw_create_pole_routine(performer, 30, &take, &truth, &pole, &error));
    snw_performance_def performed;
    snw_init_performance_def(&performed, sizeof performed);
    performed.take = take;
    performed.props = &pole;
    performed.prop_count = 1;
    performed.loop = true;
    require(snw_create_performance(&performed, &performance, &error));
    require(snw_extract_script(performance, &script, &error));
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = performance;
    def.script = script;
    def.body = body;
    require(snw_retarget(&def, &result, &error));

    uint64_t hash = 0;
    for (int32_t frame = 0; frame < snw_get_clip_info(result)->frame_count; frame++) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(result, frame, NULL, bones);
        add_doubles(&hash, bones, SNW_BODY_BONE_COUNT * sizeof *bones);
    }
    snw_destroy_clip(result);
    snw_destroy_script(script);
    snw_destroy_performance(performance);
    snw_destroy_script(truth);
    snw_destroy_clip(take);
    snw_destroy_rig(body);
    snw_destroy_rig(performer);
    return hash;
}

#if HAS_PHYSICS
#include "demos/scenario.h"

#define TICK_HZ 144.0

static void open_stage(stage *scene, const char *name, uint32_t thread_count) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    def.tick_hz = TICK_HZ;
    def.thread_count = thread_count;
    require(stage_open(scene, name, &def, &error));
}

static void tick_and_hash(snw_world *world, uint64_t *hash) {
    enum { MOST_BODIES = 2048 };
    static snw_moved_body moved[MOST_BODIES];
    snw_tick_world(world);
    size_t count = snw_get_moved_bodies(world, moved, MOST_BODIES);
    for (size_t i = 0; i < count && i < MOST_BODIES; i++) {
        snw_body_info body;
        require(snw_get_body(world, moved[i].body, &body, sizeof body, &error));
        add_doubles(hash, &body.pose, sizeof body.pose);
        add_doubles(hash, &body.velocity_m_s, sizeof body.velocity_m_s);
    }
}

static uint64_t hash_course(void) {
    const scenario *course = scenario_find("course");
    stage scene;
    open_stage(&scene, scenario_scene(course), 1);
    snw_player_def def;
    snw_player_id player;
    snw_init_player_def(&def, sizeof def);
    require(stage_add_player(&scene, &def, (stage_aids){.solid_legs = true}, &player, &error));
    uint64_t hash = 0;
    for (int tick = 0; tick < scenario_duration_s(course) * TICK_HZ; tick++) {
        snw_player_input input = scenario_input(course, def.stature_m, tick / TICK_HZ);
        snw_player_info state;
        scenario_place_player(course, &scene, player, tick / TICK_HZ, 1 / TICK_HZ);
        require(snw_set_player_input(scene.world, player, &input, &error));
        tick_and_hash(scene.world, &hash);
        require(snw_get_player(scene.world, player, &state, sizeof state, &error));
        add_doubles(&hash, &state.view, sizeof state.view);
        snw_body_pose pose;
        require(snw_get_player_pose(scene.world, player, &pose, &error));
        add_doubles(&hash, &pose, sizeof pose);
    }
    stage_close(&scene);
    return hash;
}

/* Ragdolls and props of several shapes fall on one spot, on two threads where there are threads. */
static uint64_t hash_pile(void) {
    enum { RAGDOLLS = 10, PROPS_EACH = 3, SECONDS = 3 };
    static const snw_shape_kind kinds[PROPS_EACH] = {SNW_SHAPE_BOX, SNW_SHAPE_SPHERE, SNW_SHAPE_CYLINDER};
    stage scene;
    open_stage(&scene, "floor", 2);
    snw_rig *rig;
    require(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    for (int level = 0; level < RAGDOLLS; level++) {
        snw_quat lying =
            snw_quat_mul(snw_quat_from_axis(snw_v3(0, 1, 0), level), snw_quat_from_axis(snw_v3(1, 0, 0), 1.5));
        snw_vec3 centre = snw_v3(0, 0.3 + 0.8 * level, 0);
        snw_ragdoll_def ragdoll;
        snw_init_ragdoll_def(&ragdoll, sizeof ragdoll);
        ragdoll.rig = rig;
        ragdoll.pose = snw_make_pose(snw_add(centre, snw_rotate(lying, snw_v3(0, -0.9, 0))), lying);
        require(snw_create_ragdoll(scene.world, &ragdoll, NULL, &error));
        for (int k = 0; k < PROPS_EACH; k++) {
            snw_shape_def shape;
            snw_init_shape_def(&shape, sizeof shape);
            shape.kind = kinds[k];
            shape.size_m = snw_v3(0.3, 0.2, 0.25);
            shape.radius_m = 0.12;
            shape.height_m = 0.25;
            snw_body_def prop;
            snw_init_body_def(&prop, sizeof prop);
            prop.shape = &shape;
            prop.pose = snw_make_pose(snw_add(centre, snw_v3(0.45 * (k - 1), 0.4, 0)), lying);
            prop.motion = SNW_DYNAMIC;
            prop.mass_kg = 2 + k;
            require(snw_create_body(scene.world, &prop, NULL, &error));
        }
    }
    uint64_t hash = 0;
    for (int tick = 0; tick < SECONDS * TICK_HZ; tick++)
        tick_and_hash(scene.world, &hash);
    snw_destroy_rig(rig);
    stage_close(&scene);
    return hash;
}
#endif

/* An empty result would agree everywhere. */
static void print_hash(const char *name, uint64_t hash) {
    snprintf(error.message, sizeof error.message, "nothing moved in the %s", name);
    require(hash ? SNW_OK : SNW_BAD_ARGUMENT);
    printf("%016" PRIx64 "  %s\n", hash, name);
}

int main(void) {
    print_hash("retarget", hash_retarget());
#if HAS_PHYSICS
    print_hash("course", hash_course());
    print_hash("pile", hash_pile());
#endif
    return 0;
}

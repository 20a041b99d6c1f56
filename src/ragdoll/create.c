/* The life of ragdolls in a world. */
#include "ragdoll/ragdoll.h"

#include "base/def.h"
#include "base/memory.h"

#include <stdio.h>

static const double FURTHEST_SEED_M = 10;
/* The root's support turns it with the support's force on a lever of this share of the ragdoll's size. */
static const double SUPPORT_LEVER_SHARE = 0.4;
/* A body with air in its lungs just floats, whatever volume its capsules happen to have. */
static const double FLESH_DENSITY_KG_M3 = 940;

static const snw_ragdoll_def DEFAULT_RAGDOLL = {
    .pose.rotation.w = 1, .root_support = 1.5, .metres_per_unit = 1, .self_collision = true};

typedef struct ragdoll_system {
    snw_world *world;
    world_table table;
} ragdoll_system;

#define FOR_EACH_RAGDOLL(system, self)                                                                                 \
    for (size_t slot = 0; slot < (system)->table.count; slot++)                                                        \
        for (ragdoll * (self) = (system)->table.slots[slot].item; self; (self) = NULL)

static void control_ragdolls(void *context, double step_s) {
    const ragdoll_system *system = context;
    FOR_EACH_RAGDOLL(system, self) {
        ragdoll_control(system->world, self, step_s);
    }
}

static bool any_is_driven(void *context) {
    const ragdoll_system *system = context;
    FOR_EACH_RAGDOLL(system, self) {
        if (ragdoll_is_driven(self))
            return true;
    }
    return false;
}

static void save_ragdolls(void *context, world_stream *stream) {
    const ragdoll_system *system = context;
    world_save_table(stream, &system->table);
    FOR_EACH_RAGDOLL(system, self) {
        world_stream_write(stream, self, self->size);
    }
}

static void restore_ragdolls(void *context, world_stream *stream) {
    ragdoll_system *system = context;
    world_restore_table(system->world, stream, &system->table);
    FOR_EACH_RAGDOLL(system, self) {
        world_stream_read(stream, self, self->size);
    }
}

/* The skeletons go with their own system. */
static void destroy_system(void *context) {
    ragdoll_system *system = context;
    world_release_table(system->world, &system->table);
    memory_release(world_allocator(system->world), system);
}

static ragdoll_system *start_system(snw_world *world) {
    static const world_system CALLS = {.control = control_ragdolls,
                                       .is_awake = any_is_driven,
                                       .save = save_ragdolls,
                                       .restore = restore_ragdolls,
                                       .destroy = destroy_system};
    ragdoll_system *system = world_system_context(world, WORLD_SYSTEM_RAGDOLL);
    if (system)
        return system;
    system = ALLOCATE(world_allocator(world), ragdoll_system, 1);
    if (system) {
        system->world = world;
        world_register_system(world, WORLD_SYSTEM_RAGDOLL, &CALLS, system);
    }
    return system;
}

const world_table *find_ragdoll_table(const snw_world *world) {
    const ragdoll_system *system = world_system_context(world, WORLD_SYSTEM_RAGDOLL);
    return system ? &system->table : NULL;
}

world_table *start_ragdoll_table(snw_world *world) {
    ragdoll_system *system = start_system(world);
    return system ? &system->table : NULL;
}

void snw_init_ragdoll_def(snw_ragdoll_def *def, size_t size) {
    def_init(def, size, &DEFAULT_RAGDOLL, sizeof DEFAULT_RAGDOLL);
}

static snw_status check_def(const snw_ragdoll_def *def, snw_error *error) {
    if (def->rig ? def->body_count || def->joint_count : !def->bodies || def->seed || def->clip)
        return error_set(error, SNW_BAD_ARGUMENT, "give either a rig, with its seed and clip, or bodies and joints");
    if (def->mode == SNW_RAGDOLL_BALANCED && !def->rig)
        return error_set(error, SNW_BAD_ARGUMENT, "only one that is built from a rig can be balanced");
    const named_range ranges[] = {
        {"mode", def->mode, SNW_RAGDOLL_LIMP, SNW_RAGDOLL_BALANCED},
        {"velocity_m_s's length", snw_length(def->velocity_m_s), 0, 1e4},
        {"root_support", def->root_support, 0, 100},
        {"metres_per_unit", def->metres_per_unit, 1e-9, 1e9},
        {"body_count", def->body_count, def->rig ? 0 : 1, SNW_MAX_RAGDOLL_BODIES},
        {"joint_count", def->joint_count, 0, def->joints ? SNW_MAX_RAGDOLL_JOINTS : 0},
    };
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    if (!world_accepts_pose(def->pose))
        return error_set(error, SNW_BAD_ARGUMENT, "its pose is not finite, or is out of range");
    return SNW_OK;
}

static void release_blueprint(const snw_allocator *allocator, blueprint *plan) {
    if (!plan)
        return;
    void *blocks[] = {plan->links, plan->extras, plan->joints, plan->strengths_n_m, plan};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        memory_release(allocator, blocks[i]);
}

static snw_status draw_blueprint(snw_world *world, const snw_ragdoll_def *def, blueprint **out_plan, snw_error *error) {
    const snw_allocator *allocator = world_allocator(world);
    size_t links = def->rig ? SNW_BODY_BONE_COUNT : (size_t)def->body_count + 1;
    size_t joints = def->rig ? SNW_BODY_BONE_COUNT : (size_t)def->joint_count;
    blueprint *plan = *out_plan = ALLOCATE(allocator, blueprint, 1);
    if (!plan)
        return error_no_memory(error, "it");
    plan->links = ALLOCATE(allocator, snw_body_def, links);
    plan->extras = ALLOCATE(allocator, blueprint_link, links);
    plan->joints = ALLOCATE(allocator, skeleton_joint_def, joints);
    plan->strengths_n_m = ALLOCATE(allocator, double, joints);
    if (!plan->links || !plan->extras || !plan->joints || !plan->strengths_n_m)
        return error_no_memory(error, "it");
    return def->rig ? blueprint_from_rig(def, plan, error) : blueprint_from_spec(world, def, plan, error);
}

ragdoll *ragdoll_allocate(snw_world *world, const char *name, int link_count, int joint_count) {
    size_t links = (size_t)link_count, joints = (size_t)joint_count;
    size_t size = sizeof(ragdoll) + links * (sizeof(ragdoll_body) + sizeof(snw_pose) + sizeof(snw_body_id)) +
                  joints * sizeof(ragdoll_joint);
    ragdoll *self = shared_allocate(world_allocator(world), size, NULL);
    if (!self)
        return NULL;
    *self = (ragdoll){
        .size = size, .bodies = (ragdoll_body *)(self + 1), .link_count = link_count, .joint_count = joint_count};
    self->playback.speed = self->balance.pace = 1;
    self->balance.tuning = DEFAULT_BALANCE_TUNING;
    self->scratch = (snw_pose *)(self->bodies + links);
    self->joints = (ragdoll_joint *)(self->scratch + links);
    self->ids = (snw_body_id *)(self->joints + joints);
    snprintf(self->name, sizeof self->name, "%s", name ? name : "unnamed");
    return self;
}

static ragdoll *ragdoll_from_blueprint(snw_world *world, const snw_ragdoll_def *def, const blueprint *plan) {
    ragdoll *self = ragdoll_allocate(world, def->name, plan->link_count, plan->joint_count);
    if (!self)
        return NULL;
    self->body_count = plan->body_count;
    self->map = plan->map;
    self->owner = snw_make_pose(def->pose.position, snw_quat_normalize(def->pose.rotation));
    self->clip = def->clip;
    self->playback.loops = def->mode == SNW_RAGDOLL_BALANCED;
    for (int i = 0; i < plan->link_count; i++)
        self->bodies[i] = (ragdoll_body){.start = plan->links[i].pose, .strength = 1, .motion = plan->links[i].motion};
    for (int k = 0; k < plan->joint_count; k++)
        self->joints[k] = (ragdoll_joint){plan->joints[k].parent, plan->joints[k].child, plan->strengths_n_m[k]};
    return self;
}

static snw_status read_seed(snw_world *world, const snw_ragdoll_def *def, ragdoll *self, snw_error *error) {
    if (!def->seed && !def->clip && def->mode != SNW_RAGDOLL_BALANCED)
        return SNW_OK;
    if (!def->seed && !def->clip) {
        place_at_ease(&self->map, self->scratch);
    } else if (!def->seed) {
        humanoid_sample_clip(&self->map, def->clip, 0, self->scratch);
    } else if (!humanoid_place_bodies(&self->map, def->seed, self->scratch) ||
               snw_distance(def->seed->pelvis_m, def->pose.position) > FURTHEST_SEED_M + self->map.pelvis_height_m) {
        const char *cause = "its seed pose is not finite, or is far from its owner";
        world_count(world, SNW_POSES_REFUSED_LIFETIME, 1, self->name, "%s", cause);
        return error_set(error, SNW_BAD_ARGUMENT, "%s", cause);
    }
    for (int i = 0; i < self->body_count; i++)
        self->bodies[i].start =
            def->seed ? snw_pose_mul(snw_pose_inverse(self->owner), self->scratch[i]) : self->scratch[i];
    return SNW_OK;
}

static void size_support(const snw_world *world, const snw_ragdoll_def *def, const blueprint *plan, ragdoll *self) {
    double mass = 0, reach = 0;
    for (int i = 0; i < self->link_count; i++) {
        /* What is fixed somewhere needs no support. */
        if (self->bodies[i].motion != SNW_DYNAMIC)
            return;
        snw_body_info info;
        snw_get_body(world, self->ids[i], &info, sizeof info, NULL);
        mass += info.mass_kg;
        reach = max_of(reach, snw_distance(plan->links[i].pose.position, plan->links[0].pose.position) +
                                  snw_distance(info.bounds_min_m, info.bounds_max_m) / 2);
    }
    self->support_n = def->root_support * mass * max_of(snw_length(world_settings(world)->gravity_m_s2), 1);
    self->support_n_m = self->support_n * SUPPORT_LEVER_SHARE * reach;
}

static void match_flesh_density(const snw_world *world, ragdoll *self) {
    for (int i = 0; i < self->map.body_count; i++)
        skeleton_set_water_scale(self->frame, i,
                                 world_body_at(world, self->ids[i].slot)->mass_kg / FLESH_DENSITY_KG_M3 /
                                     world_body_volume(world, self->ids[i].slot));
}

/* A rig's skeleton is made in the T-pose, which settles the pairs that collide, and is then put in its seed. */
static snw_status build_skeleton(snw_world *world, const snw_ragdoll_def *def, blueprint *plan, ragdoll *self,
                                 snw_error *error) {
    const snw_world_def *caps = world_settings(world);
    for (int i = 0; i < plan->link_count; i++) {
        snw_body_def *link = &plan->links[i];
        link->pose = snw_pose_mul(self->owner, link->pose);
        link->velocity_m_s = vec3_limit(
            snw_add(snw_rotate(self->owner.rotation, link->velocity_m_s), def->velocity_m_s), caps->max_speed_m_s);
        link->spin_rad_s = vec3_limit(snw_rotate(self->owner.rotation, link->spin_rad_s), caps->max_spin_rad_s);
    }
    self->character = world_new_character(world);
    skeleton_def frame = {.name = self->name,
                          .links = plan->links,
                          .joints = plan->joints,
                          .link_count = plan->link_count,
                          .joint_count = plan->joint_count,
                          .drive_count = RAGDOLL_DRIVE_COUNT,
                          .character = self->character,
                          .self_collision = def->self_collision,
                          .has_free_parts = !def->rig,
                          .may_collide = def->rig ? humanoid_may_collide : NULL,
                          .context = &self->map};
    RETURN_IF_FAILED(skeleton_create(world, &frame, &self->frame, error));
    for (int i = 0; i < self->link_count; i++) {
        self->ids[i] = skeleton_link_body(self->frame, i);
        if (def->scenery)
            world_mark_scenery(world, self->ids[i].slot);
    }
    if (plan->link_count > plan->body_count)
        skeleton_make_intangible(self->frame, plan->body_count);
    size_support(world, def, plan, self);
    match_flesh_density(world, self);
    self->mode = def->mode;
    if (def->rig) {
        figure_measure(world, &self->map, self->ids, &self->build);
        ragdoll_start(world, self, plan->links[0].velocity_m_s);
    } else {
        ragdoll_hold_pose(self);
    }
    skeleton_set_keyframed(self->frame, def->mode == SNW_RAGDOLL_KEYFRAMED);
    if (def->asleep && snw_length(def->velocity_m_s) == 0)
        skeleton_sleep(self->frame);
    return SNW_OK;
}

static snw_status build(snw_world *world, const snw_ragdoll_def *def, ragdoll **out_self, snw_error *error) {
    RETURN_IF_FAILED(check_def(def, error));
    blueprint *plan = NULL;
    ragdoll *self = NULL;
    snw_status status = draw_blueprint(world, def, &plan, error);
    if (status == SNW_OK) {
        self = ragdoll_from_blueprint(world, def, plan);
        status = self ? read_seed(world, def, self, error) : error_no_memory(error, "it");
    }
    if (status == SNW_OK)
        status = build_skeleton(world, def, plan, self, error);
    release_blueprint(world_allocator(world), plan);
    if (status == SNW_OK)
        *out_self = self;
    else
        shared_release(world_allocator(world), self);
    return status;
}

snw_status snw_create_ragdoll(snw_world *world, const snw_ragdoll_def *def, snw_ragdoll_id *out_ragdoll,
                              snw_error *error) {
    if (out_ragdoll)
        *out_ragdoll = (snw_ragdoll_id){0};
    if (!world)
        return error_set(error, SNW_BAD_ARGUMENT, "the world is NULL");
    snw_ragdoll_def full = DEFAULT_RAGDOLL;
    RETURN_IF_FAILED(def_read(&full, sizeof full, def, "ragdoll_def", error));
    ragdoll_system *system = start_system(world);
    uint32_t slot = 0;
    ragdoll *self = NULL;
    snw_status status = system && world_table_reserve(world, &system->table, &slot) ? build(world, &full, &self, error)
                                                                                    : error_no_memory(error, "it");
    if (status != SNW_OK)
        return error_prefix(error, status, "ragdoll '%.80s'", full.name ? full.name : "unnamed");
    uint32_t generation = world_table_put(&system->table, slot, self);
    if (out_ragdoll)
        *out_ragdoll = (snw_ragdoll_id){slot, generation};
    return SNW_OK;
}

snw_status ragdoll_find(const snw_world *world, snw_ragdoll_id id, ragdoll **out_self, snw_error *error) {
    const ragdoll_system *system = world ? world_system_context(world, WORLD_SYSTEM_RAGDOLL) : NULL;
    *out_self = system ? world_table_get(&system->table, id.slot, id.generation) : NULL;
    return *out_self ? SNW_OK
                     : error_set(error, SNW_STALE_ID, "ragdoll id %u:%u names no ragdoll", id.slot, id.generation);
}

snw_status snw_destroy_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    ragdoll_system *system = world_system_context(world, WORLD_SYSTEM_RAGDOLL);
    system->table.slots[ragdoll_id.slot].item = NULL;
    skeleton_destroy(self->frame);
    shared_release(world_allocator(world), self);
    return SNW_OK;
}

snw_ragdoll_id snw_get_body_ragdoll(const snw_world *world, snw_body_id body) {
    const world_body *found = world_find_body(world, body);
    const ragdoll_system *system = found ? world_system_context(world, WORLD_SYSTEM_RAGDOLL) : NULL;
    if (!system)
        return (snw_ragdoll_id){0};
    FOR_EACH_RAGDOLL(system, self) {
        if (self->character == found->character)
            return (snw_ragdoll_id){(uint32_t)slot, system->table.slots[slot].generation};
    }
    return (snw_ragdoll_id){0};
}

#include "world/stress.h"

#include "base/error.h"
#include "world/fixture.h"

enum { KEPT_BODIES = 48, KEPT_OTHERS = 3, MOST_BODIES = 110, POINT_COUNT = 12, SPEC_BODIES = 4 };

/* Ids are overwritten at random and never cleared, so many are stale. */
typedef struct monkey {
    uint64_t random;
    double madness; /* the chance that a value is insane */
    test_heap heap;
    snw_world *world;
    snw_error error;
    snw_body_id bodies[KEPT_BODIES];
    snw_water_id waters[KEPT_OTHERS];
    snw_ragdoll_id ragdolls[KEPT_OTHERS];
    snw_walker_id walkers[KEPT_OTHERS];
    snw_player_id player;
    snw_snapshot *snapshot;
    snw_vec3 points[POINT_COUNT];
    double heights[POINT_COUNT];
    uint32_t indices[POINT_COUNT];
    snw_shape_def children[3];
} monkey;

#define ANY_OF(self, array) (array)[below(self, COUNT_OF(array))]

static uint32_t below(monkey *self, size_t count) {
    return (uint32_t)(random_bits(&self->random) % count);
}

static bool is_mad(monkey *self) {
    return random_between(&self->random, 0, 1) < self->madness;
}

static double number(monkey *self, double low, double high) {
    static const double INSANE[] = {NAN,  INFINITY, -INFINITY, 0,   -1,  1e-300, 1e-9,
                                    1e-4, 300,      -9e3,      9e5, 1e9, -1e38,  1e308};
    return is_mad(self) ? ANY_OF(self, INSANE) : random_between(&self->random, low, high);
}

static snw_vec3 vector(monkey *self, double low, double high) {
    double x = number(self, low, high), y = number(self, low, high);
    return snw_v3(x, y, number(self, low, high));
}

static snw_pose pose(monkey *self) {
    snw_vec3 axis = vector(self, -1, 1), position = snw_add(vector(self, -3, 3), snw_v3(0, 2, 0));
    return snw_make_pose(position, (snw_quat){axis.x, axis.y, axis.z, number(self, -1, 1)});
}

static snw_body_id any_body(monkey *self) {
    if (is_mad(self))
        return (snw_body_id){(uint32_t)random_bits(&self->random) >> below(self, 32), below(self, 9)};
    return ANY_OF(self, self->bodies);
}

static snw_shape_def shape(monkey *self, bool may_nest) {
    snw_shape_def def = box_shape(1, 1, 1);
    def.kind = (snw_shape_kind)below(self, is_mad(self) ? 12 : SNW_SHAPE_PLANE);
    def.size_m = vector(self, 0.1, 1.5);
    def.radius_m = number(self, 0.05, 0.5);
    def.height_m = number(self, 0.1, 1.5);
    if (below(self, 4) == 0) {
        def.scale = vector(self, -2, 2);
        def.pose = pose(self);
    }
    for (size_t i = 0; i < POINT_COUNT && def.kind >= SNW_SHAPE_HULL; i++) {
        self->points[i] = vector(self, -1, 1);
        self->heights[i] = number(self, -1, 1);
        self->indices[i] = below(self, POINT_COUNT + 1);
    }
    def.points_m = is_mad(self) ? NULL : self->points;
    def.point_count = below(self, POINT_COUNT + 1);
    def.indices = below(self, 2) ? self->indices : NULL;
    def.triangle_count = below(self, POINT_COUNT / 3 + 1);
    def.heights_m = self->heights;
    def.column_count = 1 + below(self, 4);
    def.row_count = 1 + below(self, 3);
    if (may_nest && below(self, 6) == 0) {
        def.kind = SNW_SHAPE_COMPOUND;
        def.children = self->children;
        def.child_count = below(self, COUNT_OF(self->children) + 1);
        for (size_t i = 0; i < COUNT_OF(self->children); i++)
            self->children[i] = shape(self, false);
    }
    return def;
}

static snw_body_def body(monkey *self, const snw_shape_def *form) {
    snw_body_def def =
        body_def(below(self, 2) ? "thing" : NULL, below(self, 9) ? form : NULL, VEC3_ZERO, number(self, 0.1, 50));
    def.motion = below(self, 2) ? SNW_DYNAMIC : (snw_motion)below(self, 3 + is_mad(self));
    def.shape_of = any_body(self);
    def.pose = pose(self);
    def.velocity_m_s = vector(self, -3, 3);
    def.spin_rad_s = vector(self, -3, 3);
    def.friction = number(self, 0, 1);
    def.restitution = number(self, 0, 1);
    def.linear_damping_per_s = number(self, 0, 1);
    def.impact_threshold_n = number(self, 0, 500);
    def.metres_per_unit = is_mad(self) ? number(self, 0.01, 10) : 1;
    def.z_up = below(self, 4) == 0;
    def.sensor = below(self, 12) == 0;
    def.asleep = below(self, 2);
    def.struct_size -= is_mad(self) ? below(self, def.struct_size / 8) * 8 : 0;
    return def;
}

static snw_status create_bodies(monkey *self) {
    snw_shape_def form = shape(self, true);
    snw_body_def defs[3] = {body(self, &form)};
    snw_body_id *ids = &self->bodies[3 * below(self, KEPT_BODIES / 3)];
    bool many = below(self, 3) == 0;
    snw_destroy_bodies(self->world, ids, many ? 3 : below(self, 30) > 0);
    if (!many)
        return snw_create_body(self->world, defs, ids, &self->error);
    for (size_t i = 0; i < COUNT_OF(defs); i++) {
        defs[i] = body(self, &form);
        defs[i].struct_size = sizeof *defs;
    }
    return snw_create_bodies(self->world, defs, COUNT_OF(defs), ids, &self->error);
}

static snw_status control_body(monkey *self) {
    snw_body_id id = any_body(self);
    snw_pose place = pose(self);
    snw_vec3 push = vector(self, -9, 9);
    switch (below(self, 8)) {
    case 0:
        return snw_destroy_body(self->world, id, &self->error);
    case 1:
        return snw_teleport_body(self->world, id, place, &self->error);
    case 2:
        return snw_move_body(self->world, id, place, number(self, 0, 1), &self->error);
    case 3:
        return snw_set_body_velocity(self->world, id, push, vector(self, -9, 9), &self->error);
    case 4:
        return snw_set_body_motion(self->world, id, (snw_motion)below(self, 4), &self->error);
    case 5:
        return snw_wake_body(self->world, id, &self->error);
    default:
        return snw_add_impulse(self->world, id, push, place.position, &self->error);
    }
}

static snw_status change_water(monkey *self) {
    snw_water_def def = pool_def();
    snw_water_id *id = &ANY_OF(self, self->waters);
    def.position_m = vector(self, -3, 1);
    def.size_m = vector(self, 1, 8);
    def.flow_m_s = vector(self, -2, 2);
    def.density_kg_m3 = number(self, 500, 2000);
    def.wave_height_m = number(self, 0, 0.4);
    def.damage_per_s = number(self, 0, 1);
    def.current = below(self, 4) == 0;
    def.surface_corners_m = self->points;
    def.surface_triangle_count = below(self, 3) ? 0 : POINT_COUNT / 3;
    if (below(self, 2))
        return snw_set_water(self->world, *id, &def, &self->error);
    snw_status status = snw_destroy_water(self->world, *id, &self->error);
    return below(self, 2) ? snw_create_water(self->world, &def, id, &self->error) : status;
}

static snw_joint_def joint(monkey *self) {
    snw_joint_def def;
    snw_init_joint_def(&def, sizeof def);
    def.kind = (snw_joint_kind)below(self, 7);
    def.parent = (int32_t)below(self, SPEC_BODIES + 2) - 1;
    def.child = (int32_t)below(self, SPEC_BODIES);
    def.in_parent = pose(self);
    def.in_child.position = vector(self, -0.5, 0.5);
    def.least = number(self, -2, 0.5);
    def.most = number(self, -0.5, 2);
    def.cone_rad = number(self, 0, 4);
    def.damping = number(self, 0, 2);
    def.friction = number(self, 0, 2);
    def.strength_n_m = number(self, 0, 90);
    def.break_force_n = number(self, 0, 5000);
    return def;
}

static snw_body_pose body_pose(monkey *self) {
    snw_body_pose posture;
    snw_get_t_pose(adult_rig(), &posture);
    for (int i = 0; i < 4; i++)
        posture.rotations[below(self, SNW_BODY_BONE_COUNT)] = pose(self).rotation;
    posture.pelvis_m = pose(self).position;
    return posture;
}

static snw_status create_ragdoll(monkey *self) {
    snw_ragdoll_id *id = &ANY_OF(self, self->ragdolls);
    snw_destroy_ragdoll(self->world, *id, NULL);
    snw_shape_def form = shape(self, true);
    snw_body_def bodies[SPEC_BODIES];
    snw_joint_def joints[SPEC_BODIES];
    snw_body_pose seed = body_pose(self);
    snw_ragdoll_def def = ragdoll_def(below(self, 3) ? NULL : adult_rig(), pose(self));
    def.mode = (snw_ragdoll_mode)below(self, 3);
    def.velocity_m_s = vector(self, -2, 2);
    def.scenery = below(self, 2);
    def.seed = def.rig && below(self, 2) ? &seed : NULL;
    for (int i = 0; !def.rig && i < SPEC_BODIES; i++) {
        bodies[def.body_count++] = body(self, &form);
        bodies[i].struct_size = sizeof *bodies;
        joints[def.joint_count++] = joint(self);
    }
    def.bodies = bodies;
    def.joints = joints;
    snw_status status = snw_create_ragdoll(self->world, &def, id, &self->error);
    if (status == SNW_OK)
        ANY_OF(self, self->bodies) = ragdoll_info(self->world, *id).bodies[1];
    return status;
}

static snw_status control_ragdoll(monkey *self) {
    snw_ragdoll_id id = ANY_OF(self, self->ragdolls);
    snw_body_pose posture = body_pose(self);
    snw_pose targets[SNW_BODY_BONE_COUNT];
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        targets[i] = i < SPEC_BODIES ? pose(self) : targets[0];
    switch (below(self, 6)) {
    case 0:
        return snw_set_ragdoll_mode(self->world, id, (snw_ragdoll_mode)below(self, 4), &self->error);
    case 1:
        return snw_set_ragdoll_strength(self->world, id, (int32_t)below(self, 6) - 1, number(self, 0, 2), &self->error);
    case 2:
        return snw_drive_ragdoll(self->world, id, targets, number(self, 0, 1), &self->error);
    case 3:
        return snw_drive_ragdoll_pose(self->world, id, &posture, number(self, 0, 1), &self->error);
    case 4:
        return snw_teleport_ragdoll(self->world, id, targets[0], &self->error);
    default:
        RETURN_IF_FAILED(snw_get_ragdoll_pose(self->world, id, &posture, &self->error));
        assert_true(pose_is_usable(snw_make_pose(posture.pelvis_m, posture.rotations[SNW_BONE_HEAD])));
        return SNW_OK;
    }
}

static snw_status control_walker(monkey *self) {
    snw_walker_id *id = &ANY_OF(self, self->walkers);
    snw_vec3 place = pose(self).position, camera = VEC3_ZERO;
    snw_walker_def def = walker_def(place, vector(self, -1, 1));
    def.radius_m = number(self, 0.1, 0.5);
    def.height_m = number(self, 1, 2);
    def.step_height_m = number(self, 0, 0.5);
    def.push_force_n = number(self, 0, 500);
    def.breath_s = number(self, 0, 1);
    snw_walker_info info;
    switch (below(self, 12)) {
    case 0:
        snw_test_walker_place(self->world, &def, NULL);
        snw_destroy_walker(self->world, *id, NULL);
        return snw_create_walker(self->world, &def, id, &self->error);
    case 1:
        return snw_teleport_walker(self->world, *id, place, &self->error);
    case 2:
        snw_cast_walker_aim(self->world, *id, place, NULL, NULL);
        RETURN_IF_FAILED(snw_get_walker(self->world, *id, &info, sizeof info, &self->error));
        RETURN_IF_FAILED(snw_sweep_walker_boom(self->world, *id, place, def.radius_m, &camera, &self->error));
        assert_true(vec3_is_finite(snw_add(snw_add(info.eye_m, info.velocity_m_s), camera)));
        return SNW_OK;
    default:
        return snw_steer_walker(self->world, *id, def.move, below(self, 4), &self->error);
    }
}

/* Its hands close on whatever is there, which other calls then destroy or teleport. */
static snw_status control_player(monkey *self) {
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    def.stature_m = number(self, 1.4, 2);
    if (below(self, 40) == 0) {
        snw_destroy_player(self->world, self->player, NULL);
        return snw_create_player(self->world, &def, &self->player, &self->error);
    }
    if (below(self, 10) == 0)
        return snw_move_player(self->world, self->player, vec3_horizontal(vector(self, -2, 2)), number(self, -3, 3),
                               &self->error);
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_add(vector(self, -0.05, 0.05), snw_v3(0, 1.5, 0)), snw_quat_identity());
    input.move_y = number(self, -1, 1);
    snw_player_info player;
    RETURN_IF_FAILED(snw_get_player(self->world, self->player, &player, sizeof player, &self->error));
    assert_true(pose_is_usable(player.view) && pose_is_usable(player.hands[SNW_LEFT].palm));
    for (int side = 0; side < 2; side++) {
        input.hands[side] =
            snw_make_pose(snw_add(vector(self, -0.1, 0.1), snw_v3(0.5 * side - 0.25, 1.1, -0.3)), pose(self).rotation);
        input.grips[side] = number(self, 0.2, 1);
        if (player.hands[side].held.generation && below(self, 4) == 0)
            snw_destroy_body(self->world, player.hands[side].held, NULL);
    }
    snw_teleport_body(self->world, any_body(self), player.hands[SNW_RIGHT].palm, NULL);
    return snw_set_player_input(self->world, self->player, &input, &self->error);
}

static void check_hits(const snw_hit *hits, size_t count) {
    for (const snw_hit *hit = hits; hit < hits + count; hit++)
        assert_true(vec3_is_finite(snw_add(hit->point_m, hit->normal)) && isfinite(hit->distance_m));
}

static snw_status query(monkey *self) {
    snw_filter filter = {below(self, 2) ? 0 : below(self, 64), below(self, 9), any_body(self), NULL, NULL};
    snw_vec3 a = pose(self).position, b = snw_add(a, vector(self, -1, 1)), travel = vector(self, -5, 5), corners[6];
    double radius = number(self, 0, 0.5);
    snw_hit hits[4];
    snw_water_sample water;
    snw_census_entry entries[2];
    switch (below(self, 8)) {
    case 0:
        check_hits(hits, snw_cast_ray(self->world, a, travel, &filter, hits));
        break;
    case 1:
        check_hits(hits, snw_cast_capsule(self->world, a, b, radius, travel, &filter, hits));
        break;
    case 2:
        check_hits(hits, snw_overlap_capsule(self->world, a, b, radius, &filter, hits, below(self, 5)));
        break;
    case 3:
        check_hits(hits, snw_find_near(self->world, a, radius, &filter, hits, below(self, 5)));
        break;
    case 4:
        check_hits(hits, snw_find_ground(self->world, a, radius, &filter, hits));
        break;
    case 5:
        snw_take_census(self->world, a, radius, number(self, 0, 1), entries, 2, sizeof *entries, NULL);
        break;
    case 6:
        snw_get_body_triangles(self->world, filter.skip_body, below(self, 3), corners, 2);
        break;
    default:
        snw_sample_water(self->world, a, &water, sizeof water);
        assert_true(vec3_is_finite(snw_add(water.flow_m_s, water.normal)) && isfinite(water.depth_m));
    }
    return SNW_OK;
}

static snw_status save_or_restore(monkey *self) {
    if (below(self, 2))
        return snw_restore_world(self->world, self->snapshot, &self->error);
    snw_destroy_snapshot(self->snapshot);
    RETURN_IF_FAILED(snw_save_world(self->world, &self->snapshot, &self->error));
    snw_tick_world(self->world);
    return snw_restore_world(self->world, self->snapshot, &self->error);
}

static snw_status step(monkey *self) {
    snw_step_world(self->world, number(self, 0, 0.02));
    snw_moved_body moved[MOST_BODIES];
    for (size_t i = snw_get_moved_bodies(self->world, moved, MOST_BODIES); i-- > 0;) {
        snw_body_info info = body_info(self->world, moved[i].body);
        assert_true(pose_is_usable(moved[i].pose) && pose_is_usable(info.pose));
        assert_true(vec3_is_finite(
            snw_add(snw_add(info.velocity_m_s, info.spin_rad_s), snw_sub(info.bounds_max_m, info.bounds_min_m))));
    }
    snw_event events[64];
    size_t count = snw_get_events(self->world, events, COUNT_OF(events), sizeof *events);
    for (size_t i = 0; i < count && i < COUNT_OF(events); i++)
        assert_true(vec3_is_finite(snw_add(events[i].point_m, events[i].normal)) && isfinite(events[i].value));
    return SNW_OK;
}

static snw_status call_at_random(monkey *self) {
    static const struct {
        snw_status (*call)(monkey *self);
        uint32_t weight;
    } CALLS[] = {{step, 15},           {create_bodies, 100},  {control_body, 300},  {change_water, 15},
                 {create_ragdoll, 8},  {control_ragdoll, 50}, {control_walker, 80}, {control_player, 30},
                 {save_or_restore, 2}, {query, 400}};
    size_t chosen = 0;
    for (uint32_t roll = below(self, 1000); roll >= CALLS[chosen].weight; chosen++)
        roll -= CALLS[chosen].weight;
    return CALLS[chosen].call(self);
}

void stress_world(uint64_t seed, long call_count, stress_tally *tally) {
    monkey self = {.random = seed, .madness = seed % 2 ? 0.05 : 0.004};
    snw_world_def def = world_def();
    def.log = (snw_log){0};
    def.allocator = heap_allocator(&self.heap);
    def.max_bodies = MOST_BODIES;
    def.thread_count = 1 + (seed % 5 == 0);
    self.world = make_world_from(def);
    add_floor(self.world);
    for (long call = 0; call < call_count; call++) {
        if (below(&self, 100) == 0)
            self.heap.fail_in = 1 + below(&self, 12);
        self.error.message[0] = '\0';
        snw_status status = call_at_random(&self);
        assert_true(status == SNW_OK || (self.error.status == status && self.error.message[0]));
        tally->calls++;
        tally->successes += status == SNW_OK;
        tally->stale_ids += status == SNW_STALE_ID;
        tally->bad_arguments += status == SNW_BAD_ARGUMENT;
        tally->out_of_memory += status == SNW_NO_MEMORY;
        tally->full += status == SNW_FULL;
    }
    tally->ticks += (long)snw_get_counter(self.world, SNW_TICKS_LIFETIME);
    snw_destroy_world(self.world);
    snw_destroy_snapshot(self.snapshot);
    assert_int_equal(self.heap.live_blocks, 0);
}

/* A ragdoll from any humanoid rig, and poses between the two. */
#include "ragdoll/ragdoll.h"

#include "base/def.h"
#include "humanoid/strength.h"

static const double NOMINAL_MASS_KG = 70, NOMINAL_STATURE_M = 1.75;
/* Of a joint's strength. Soft tissue resists a little, and that is what brings a limp body to rest. */
static const double FRICTION_SHARE = 0.012, DAMPING_SHARE_S = 0.003;
static const double HINGE_LEAST_RAD = -3 * SNW_DEGREE;

/* A balanced figure has the player's ranges and strengths, from humanoid/strength.h. Programs rely on how the three
 * older modes move, so those keep the strengths that they were released with, and these ranges above the hips. */
static const double RELEASED_STRENGTHS_N_M[SNW_BODY_BONE_COUNT / 2] = {300, 300, 40, 300, 250, 120, 0, 120, 90, 70, 15};

static joint_range released_range(snw_bone bone) {
    joint_range range = range_of_joint(bone);
    const double degree = SNW_DEGREE;
    if (bone <= SNW_BONE_UPPER_CHEST)
        return (joint_range){range.axis, {0, 1, -0.3}, 90 * degree, 75 * degree};
    if (bone <= SNW_BONE_HEAD)
        return (joint_range){range.axis, range.middle, 80 * degree, 85 * degree};
    if (bone_on_left(bone) == SNW_BONE_LEFT_SHOULDER)
        range.twist_rad = 25 * degree;
    if (bone_on_left(bone) == SNW_BONE_LEFT_UPPER_ARM)
        return (joint_range){range.axis, {1, -0.3, -0.4}, 110 * degree, 100 * degree};
    if (bone_on_left(bone) == SNW_BONE_LEFT_HAND)
        return (joint_range){range.axis, range.middle, 75 * degree, 110 * degree};
    return range;
}

static bool is_limb(snw_bone bone) {
    return bone >= SNW_BONE_LEFT_UPPER_LEG;
}

static bool is_hinge(snw_bone bone) {
    return bone_on_left(bone) == SNW_BONE_LEFT_LOWER_LEG || bone_on_left(bone) == SNW_BONE_LEFT_LOWER_ARM;
}

static joint_range on_its_side(joint_range range, snw_bone bone) {
    if (bone % 2 == SNW_RIGHT)
        return range;
    /* An axis of rotation mirrors the other way from a direction. */
    range.axis = is_hinge(bone) ? snw_v3(range.axis.x, -range.axis.y, -range.axis.z)
                                : snw_v3(-range.axis.x, range.axis.y, range.axis.z);
    range.middle.x = -range.middle.x;
    return range;
}

int count_joints_beside(const rig_map *map, snw_bone bone) {
    int count = 0;
    for (int i = 1; i < map->body_count; i++)
        count += !is_limb(map->bones[i]) && (map->bones[i] <= SNW_BONE_UPPER_CHEST) == (bone <= SNW_BONE_UPPER_CHEST);
    return count;
}

/* The trunk's and the neck's ranges are shared among as many joints as the rig has there. */
static joint_range range_in(const rig_map *map, snw_bone bone, snw_ragdoll_mode mode) {
    joint_range range = mode == SNW_RAGDOLL_BALANCED ? range_of_joint(bone) : released_range(bone);
    if (is_limb(bone))
        return on_its_side(range, bone);
    int sharing = count_joints_beside(map, bone);
    range.middle.z /= sharing;
    range.cone_rad /= sharing;
    range.twist_rad /= sharing;
    return range;
}

static bool is_toes(snw_bone bone) {
    return bone == SNW_BONE_LEFT_TOES || bone == SNW_BONE_RIGHT_TOES;
}

/* A bone that the rig lacks, and the toes, ride on their parent's body. */
static void map_bones(const snw_rig *rig, rig_map *map) {
    const snw_rig_info *info = snw_get_rig_info(rig);
    snw_body_pose t_pose;
    snw_get_t_pose(rig, &t_pose);
    map->pelvis_height_m = t_pose.pelvis_m.y;
    for (snw_bone bone = 0; bone < SNW_BONE_COUNT; bone++) {
        int parent = bone == SNW_BONE_HIPS ? -1 : map->bone_bodies[snw_get_bone_parent(bone)];
        if (parent >= 0 && (bone >= SNW_BODY_BONE_COUNT || info->bones[bone].joint < 0 || is_toes(bone))) {
            map->bone_bodies[bone] = parent;
            continue;
        }
        int body = map->bone_bodies[bone] = map->body_count++;
        map->bones[body] = bone;
        map->parents[body] = parent;
        map->offsets[body] = snw_sub(info->bones[bone].position_m,
                                     parent < 0 ? t_pose.pelvis_m : info->bones[map->bones[parent]].position_m);
    }
}

static snw_shape_def capsule_between(snw_vec3 a, snw_vec3 b, double radius) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.kind = SNW_SHAPE_CAPSULE;
    shape.radius_m = max_of(radius, SNW_MIN_EXTENT_M);
    shape.height_m = snw_distance(a, b) + 2 * shape.radius_m;
    shape.pose = snw_make_pose(snw_lerp(a, b, 0.5), quat_from_to(VEC3_UP, snw_normalize_or(snw_sub(b, a), VEC3_UP)));
    return shape;
}

/* One capsule from heel to tip, whose underside is the sole. */
static snw_shape_def foot_capsule(const snw_rig_info *info, snw_bone foot) {
    const snw_sole *sole = &info->soles[foot % 2];
    double radius = min_of(info->bones[foot].capsule_radius_m, snw_distance(sole->heel_m, sole->tip_m) / 2);
    snw_vec3 inward = snw_scale(snw_normalize_or(snw_sub(sole->tip_m, sole->heel_m), VEC3_FORWARD), radius);
    return capsule_between(snw_add_scaled(snw_add(sole->heel_m, inward), VEC3_UP, radius),
                           snw_add_scaled(snw_sub(sole->tip_m, inward), VEC3_UP, radius), radius);
}

static void add_flesh(const snw_rig_info *info, blueprint *plan, snw_bone bone) {
    int body = plan->map.bone_bodies[bone];
    snw_bone carrier = plan->map.bones[body];
    const snw_bone_info *volume = &info->bones[bone];
    snw_shape_def *whole = &plan->extras[body].shape;
    if ((bone != carrier && is_limb(bone)) || whole->child_count == MOST_CAPSULES_A_LINK)
        return;
    snw_vec3 offset = snw_sub(volume->position_m, info->bones[carrier].position_m);
    plan->capsules[body][whole->child_count++] =
        bone / 2 == SNW_BONE_LEFT_FOOT / 2
            ? foot_capsule(info, bone)
            : capsule_between(snw_add(offset, volume->capsule_start_m), snw_add(offset, volume->capsule_end_m),
                              volume->capsule_radius_m);
}

static void add_joint(blueprint *plan, int body, snw_ragdoll_mode mode, double strength_scale) {
    snw_bone bone = plan->map.bones[body];
    joint_range model = range_in(&plan->map, bone, mode);
    snw_quat frame = quat_from_to(VEC3_RIGHT, model.axis);
    snw_quat to_middle = quat_from_to(model.axis, snw_normalize_or(model.middle, model.axis));
    double strength = RELEASED_STRENGTHS_N_M[bone / 2] * strength_scale;
    plan->strengths_n_m[plan->joint_count] = strength;
    plan->joints[plan->joint_count++] =
        (skeleton_joint_def){.kind = is_hinge(bone) ? SKELETON_HINGE : SKELETON_BALL,
                             .parent = plan->map.parents[body],
                             .child = body,
                             .in_parent = {plan->map.offsets[body], snw_quat_mul(to_middle, frame)},
                             .in_child = {VEC3_ZERO, frame},
                             .limited = model.twist_rad > 0,
                             .least = is_hinge(bone) ? HINGE_LEAST_RAD : -model.twist_rad,
                             .most = model.twist_rad,
                             .cone_rad = model.cone_rad,
                             .damping = strength * DAMPING_SHARE_S,
                             .friction = strength * FRICTION_SHARE};
}

static void add_link(const snw_ragdoll_def *def, const snw_body_def *flesh, blueprint *plan, int body) {
    snw_bone bone = plan->map.bones[body];
    snw_shape_def *shape = &plan->extras[body].shape;
    snw_init_shape_def(shape, sizeof *shape);
    shape->kind = SNW_SHAPE_COMPOUND;
    shape->children = plan->capsules[body];
    shape->material = def->material;
    snw_body_def *link = &plan->links[body];
    *link = *flesh;
    link->motion = SNW_DYNAMIC;
    link->shape = shape;
    link->pose = snw_make_pose(snw_get_rig_info(def->rig)->bones[bone].position_m, snw_quat_identity());
    link->velocity_m_s = link->spin_rad_s = VEC3_ZERO;
    link->mass_kg = 0;
    link->has_centre_of_mass = false;
    link->inertia_kg_m2 = VEC3_ZERO;
    link->metres_per_unit = 1;
    link->z_up = false;
    blueprint_name_link(plan, body, def->name, snw_get_bone_name(bone));
}

snw_status blueprint_from_rig(const snw_ragdoll_def *def, blueprint *plan, snw_error *error) {
    const snw_rig_info *info = snw_get_rig_info(def->rig);
    snw_body_def flesh;
    snw_init_body_def(&flesh, sizeof flesh);
    if (def->flesh)
        RETURN_IF_FAILED(def_read(&flesh, sizeof flesh, def->flesh, "body_def", error));
    double mass = flesh.mass_kg != 0 ? flesh.mass_kg : info->mass_kg;
    RETURN_IF_FAILED(world_check_ranges(&(named_range){"the whole mass", mass, 1e-3, 1e9}, 1, error));
    map_bones(def->rig, &plan->map);
    plan->map.untwists_hips = def->mode == SNW_RAGDOLL_BALANCED;
    plan->body_count = plan->link_count = plan->map.body_count;
    for (int body = 0; body < plan->body_count; body++) {
        add_link(def, &flesh, plan, body);
        if (body > 0)
            add_joint(plan, body, def->mode, mass / NOMINAL_MASS_KG * info->stature_m / NOMINAL_STATURE_M);
    }
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        add_flesh(info, plan, bone);
        plan->links[plan->map.bone_bodies[bone]].mass_kg += mass * info->bones[bone].mass_share;
    }
    return SNW_OK;
}

/* Limbs keep out of the rest of the body. Near the trunk, where joint limits do that, capsules must be free to overlap.
 */
bool humanoid_may_collide(void *map, int link, int other_link) {
    const rig_map *known = map;
    snw_bone bones[2] = {known->bones[link], known->bones[other_link]};
    bool is_outer[2];
    for (int i = 0; i < 2; i++) {
        snw_bone kind = bones[i] & ~1;
        is_outer[i] = is_limb(bones[i]) && kind != SNW_BONE_LEFT_UPPER_LEG && kind != SNW_BONE_LEFT_SHOULDER &&
                      kind != SNW_BONE_LEFT_UPPER_ARM;
    }
    return is_outer[0] || is_outer[1];
}

/* Twists the upper bone about its length until its hinge lies in the plane that the limb really bends in, so that
 * the hand or foot ends up where the pose has it. */
static void fit_hinge(const rig_map *map, int lower, snw_pose *bodies) {
    const double from_rad = 0.05, to_rad = 0.25;
    snw_quat *upper = &bodies[map->parents[lower]].rotation;
    snw_vec3 along = snw_normalize_or(map->offsets[lower], VEC3_UP),
             hinge = on_its_side(range_of_joint(map->bones[lower]), map->bones[lower]).axis;
    snw_vec3 onward = snw_unrotate(*upper, snw_rotate(bodies[lower].rotation, along)), bend = snw_cross(along, onward);
    double in_plane = snw_dot(bend, hinge), off_plane = snw_dot(bend, snw_cross(along, hinge));
    /* Near straight, or bent backward, the plane is not to be trusted. */
    double twist = atan2(off_plane, fabs(in_plane)) * smoothstep(from_rad, to_rad, in_plane);
    snw_quat turn = snw_quat_from_axis(along, twist);
    double angle = atan2(snw_dot(bend, snw_rotate(turn, hinge)), snw_dot(along, onward));
    *upper = snw_quat_mul(*upper, turn);
    bodies[lower].rotation = snw_quat_mul(*upper, snw_quat_from_axis(hinge, angle));
}

/* Inertial suits can lose the hips' heading. No legs could stand under such hips, so they are turned back in range. */
static void untwist_hips(const rig_map *map, snw_pose *bodies) {
    const double most_rad = 35 * SNW_DEGREE;
    snw_vec3 right = VEC3_ZERO;
    for (int side = 0; side < 2; side++)
        right =
            snw_add(right, snw_rotate(bodies[map->bone_bodies[SNW_BONE_LEFT_UPPER_LEG + side]].rotation, VEC3_RIGHT));
    right = snw_unrotate(bodies[0].rotation, right);
    double twist = atan2(-right.z, right.x), excess = twist - snw_clamp(twist, -most_rad, most_rad);
    if (excess != 0)
        bodies[0].rotation = snw_quat_mul(bodies[0].rotation, quat_from_yaw(excess));
}

bool humanoid_place_bodies(const rig_map *map, const snw_body_pose *pose, snw_pose *out_bodies) {
    bool usable = vec3_is_finite(pose->pelvis_m);
    for (int body = 0; body < map->body_count; body++) {
        usable &= quat_is_usable(pose->rotations[map->bones[body]]);
        out_bodies[body].rotation = snw_quat_normalize(pose->rotations[map->bones[body]]);
        if (is_hinge(map->bones[body]))
            fit_hinge(map, body, out_bodies);
    }
    if (map->untwists_hips)
        untwist_hips(map, out_bodies);
    out_bodies[0].position = snw_add(pose->pelvis_m, snw_rotate(out_bodies[0].rotation, map->offsets[0]));
    for (int body = 1; body < map->body_count; body++)
        out_bodies[body].position = snw_transform(out_bodies[map->parents[body]], map->offsets[body]);
    return usable;
}

void humanoid_read_pose(const rig_map *map, const snw_pose *bodies, snw_body_pose *out_pose) {
    out_pose->pelvis_m = snw_transform(bodies[0], snw_scale(map->offsets[0], -1));
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        out_pose->rotations[bone] = bodies[map->bone_bodies[bone]].rotation;
}

void humanoid_sample_clip(const rig_map *map, const snw_clip *clip, double time_s, snw_pose *out_bodies) {
    snw_body_pose pose;
    snw_sample_clip(clip, time_s, &pose, NULL);
    double own_height_m = snw_get_rig_info(snw_get_clip_info(clip)->rig)->pelvis_height_m;
    pose.pelvis_m = snw_scale(pose.pelvis_m, map->pelvis_height_m / own_height_m);
    /* Where this trunk has fewer bones than the clip's, its top one carries the shoulders. */
    int top = map->bone_bodies[SNW_BONE_UPPER_CHEST];
    if (top > 0)
        pose.rotations[map->bones[top]] = pose.rotations[SNW_BONE_UPPER_CHEST];
    humanoid_place_bodies(map, &pose, out_bodies);
}

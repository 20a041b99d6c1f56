/* A ragdoll from any humanoid rig, and poses between the two. */
#include "ragdoll/ragdoll.h"

#include "base/def.h"

static const double NOMINAL_MASS_KG = 70, NOMINAL_STATURE_M = 1.75;
/* Of a joint's strength. Flesh resists a little, and that is what brings a limp body to rest. */
static const double FRICTION_SHARE = 0.012, DAMPING_SHARE_S = 0.003;
static const double HINGE_LEAST_DEG = -3, HINGE_MOST_DEG = 150;

/* For the right side in the T-pose; the left is its mirror image. */
typedef struct joint_model {
    snw_vec3 axis;   /* along the bone; of a hinge, what it bends about */
    snw_vec3 middle; /* of the cone that the axis moves in; zero for a hinge */
    double cone_deg, twist_deg, strength_n_m;
} joint_model;

/* The trunk's and the neck's ranges are shared among as many joints as the rig has there. */
static const joint_model TRUNK = {{0, 1, 0}, {0, 1, -0.3}, 90, 75, 300};
static const joint_model NECK = {{0, 1, 0}, {0, 1, 0}, 80, 85, 40};
static const joint_model LIMBS[SNW_BODY_BONE_COUNT / 2] = {
    [SNW_BONE_LEFT_UPPER_LEG / 2] = {{0, -1, 0}, {0.2, -1, -0.8}, 85, 55, 300},
    [SNW_BONE_LEFT_LOWER_LEG / 2] = {{-1, 0, 0}, {0, 0, 0}, 0, 0, 250},
    [SNW_BONE_LEFT_FOOT / 2] = {{0, 0, -1}, {0, -0.2, -1}, 50, 35, 120},
    [SNW_BONE_LEFT_SHOULDER / 2] = {{1, 0, 0}, {1, 0, 0}, 35, 25, 120},
    [SNW_BONE_LEFT_UPPER_ARM / 2] = {{1, 0, 0}, {1, -0.3, -0.4}, 110, 100, 90},
    [SNW_BONE_LEFT_LOWER_ARM / 2] = {{0, 1, 0}, {0, 0, 0}, 0, 0, 70},
    [SNW_BONE_LEFT_HAND / 2] = {{1, 0, 0}, {1, 0, 0}, 75, 110, 15},
};

static bool is_limb(snw_bone bone) {
    return bone >= SNW_BONE_LEFT_UPPER_LEG;
}

static bool is_hinge(snw_bone bone) {
    return is_limb(bone) && LIMBS[bone / 2].cone_deg == 0;
}

static joint_model limb_model(snw_bone bone) {
    joint_model model = LIMBS[bone / 2];
    if (bone % 2 == SNW_RIGHT)
        return model;
    /* An axis of rotation mirrors the other way from a direction. */
    model.axis = is_hinge(bone) ? snw_v3(model.axis.x, -model.axis.y, -model.axis.z)
                                : snw_v3(-model.axis.x, model.axis.y, model.axis.z);
    model.middle.x = -model.middle.x;
    return model;
}

static joint_model model_of(const rig_map *map, snw_bone bone) {
    if (is_limb(bone))
        return limb_model(bone);
    bool in_trunk = bone <= SNW_BONE_UPPER_CHEST;
    int sharing = 0;
    for (int i = 1; i < map->body_count; i++)
        sharing += !is_limb(map->bones[i]) && (map->bones[i] <= SNW_BONE_UPPER_CHEST) == in_trunk;
    joint_model model = in_trunk ? TRUNK : NECK;
    model.middle.z /= sharing;
    model.cone_deg /= sharing;
    model.twist_deg /= sharing;
    return model;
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
    const snw_bone_info *flesh = &info->bones[bone];
    snw_shape_def *whole = &plan->extras[body].shape;
    if ((bone != carrier && is_limb(bone)) || whole->child_count == MOST_CAPSULES_A_LINK)
        return;
    snw_vec3 offset = snw_sub(flesh->position_m, info->bones[carrier].position_m);
    plan->capsules[body][whole->child_count++] =
        bone / 2 == SNW_BONE_LEFT_FOOT / 2
            ? foot_capsule(info, bone)
            : capsule_between(snw_add(offset, flesh->capsule_start_m), snw_add(offset, flesh->capsule_end_m),
                              flesh->capsule_radius_m);
}

static void add_joint(blueprint *plan, int body, double strength_scale) {
    snw_bone bone = plan->map.bones[body];
    joint_model model = model_of(&plan->map, bone);
    snw_quat frame = quat_from_to(VEC3_RIGHT, model.axis);
    snw_quat to_middle = quat_from_to(model.axis, snw_normalize_or(model.middle, model.axis));
    double strength = model.strength_n_m * strength_scale;
    plan->strengths_n_m[plan->joint_count] = strength;
    plan->joints[plan->joint_count++] =
        (skeleton_joint_def){.kind = is_hinge(bone) ? SKELETON_HINGE : SKELETON_BALL,
                             .parent = plan->map.parents[body],
                             .child = body,
                             .in_parent = {plan->map.offsets[body], snw_quat_mul(to_middle, frame)},
                             .in_child = {VEC3_ZERO, frame},
                             .limited = true,
                             .least = (is_hinge(bone) ? HINGE_LEAST_DEG : -model.twist_deg) * SNW_DEGREE,
                             .most = (is_hinge(bone) ? HINGE_MOST_DEG : model.twist_deg) * SNW_DEGREE,
                             .cone_rad = model.cone_deg * SNW_DEGREE,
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
    plan->body_count = plan->link_count = plan->map.body_count;
    for (int body = 0; body < plan->body_count; body++) {
        add_link(def, &flesh, plan, body);
        if (body > 0)
            add_joint(plan, body, mass / NOMINAL_MASS_KG * info->stature_m / NOMINAL_STATURE_M);
    }
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        add_flesh(info, plan, bone);
        plan->links[plan->map.bone_bodies[bone]].mass_kg += mass * info->bones[bone].mass_share;
    }
    return SNW_OK;
}

/* Limbs keep out of the rest of the body. Near the trunk, where joint limits do that, flesh must be free to overlap. */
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
    snw_vec3 along = snw_normalize_or(map->offsets[lower], VEC3_UP), hinge = limb_model(map->bones[lower]).axis;
    snw_vec3 onward = snw_unrotate(*upper, snw_rotate(bodies[lower].rotation, along)), bend = snw_cross(along, onward);
    double in_plane = snw_dot(bend, hinge), off_plane = snw_dot(bend, snw_cross(along, hinge));
    /* Near straight, or bent backward, the plane is not to be trusted. */
    double twist = atan2(off_plane, fabs(in_plane)) * smoothstep(from_rad, to_rad, in_plane);
    snw_quat turn = snw_quat_from_axis(along, twist);
    double angle = atan2(snw_dot(bend, snw_rotate(turn, hinge)), snw_dot(along, onward));
    *upper = snw_quat_mul(*upper, turn);
    bodies[lower].rotation = snw_quat_mul(*upper, snw_quat_from_axis(hinge, angle));
}

bool humanoid_place_bodies(const rig_map *map, const snw_body_pose *pose, snw_pose *out_bodies) {
    bool usable = vec3_is_finite(pose->pelvis_m);
    for (int body = 0; body < map->body_count; body++) {
        usable &= quat_is_usable(pose->rotations[map->bones[body]]);
        out_bodies[body].rotation = snw_quat_normalize(pose->rotations[map->bones[body]]);
        if (is_hinge(map->bones[body]))
            fit_hinge(map, body, out_bodies);
    }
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
    snw_body_pose pose, t_pose;
    snw_sample_clip(clip, time_s, &pose, NULL);
    snw_get_t_pose(snw_get_clip_info(clip)->rig, &t_pose);
    pose.pelvis_m = snw_scale(pose.pelvis_m, map->pelvis_height_m / t_pose.pelvis_m.y);
    /* Where this trunk has fewer bones than the clip's, its top one carries the shoulders. */
    int top = map->bone_bodies[SNW_BONE_UPPER_CHEST];
    if (top > 0)
        pose.rotations[map->bones[top]] = pose.rotations[SNW_BONE_UPPER_CHEST];
    humanoid_place_bodies(map, &pose, out_bodies);
}

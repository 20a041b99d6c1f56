/* A file's unit, up axis and facing, and whether its root channels add to the offset. */
#include "base/statistics.h"
#include "io/asset.h"

enum { MOTION_SAMPLES = 120 };

/* From the ankles to the head's joint, along the bones, in an adult. */
#define REFERENCE_SIZE_M 1.5
/* A unit that a file declares is believed for any body between these sizes. */
#define SMALLEST_BODY_M 0.2
#define LARGEST_BODY_M 6.0

/* Each unit, with the sizes for which it is the likely one. The common units allow children and giants. */
static const struct {
    double unit_m, least_m, most_m;
} known_units[] = {
    {1, 0.6, 2.4},        {0.01, 0.78, 2.4},         {0.001, 0.6, 1.95},
    {0.0254, 1.15, 1.95}, {0.0254 / 0.45, 1.1, 1.9}, /* the CMU database's */
    {0.1, 1.3, 1.8},      {0.3048, 1.3, 1.8},
};

snw_vec3 axis_vector(snw_axis axis) {
    double sign = axis < 0 ? -1 : 1;
    int which = axis < 0 ? -axis : axis;
    return snw_v3(which == SNW_AXIS_X ? sign : 0, which == SNW_AXIS_Y ? sign : 0, which == SNW_AXIS_Z ? sign : 0);
}

snw_axis axis_nearest(snw_vec3 direction) {
    snw_axis nearest = SNW_AXIS_Y;
    for (snw_axis axis = SNW_AXIS_MINUS_Z; axis <= SNW_AXIS_Z; axis++)
        if (snw_dot(direction, axis_vector(axis)) > snw_dot(direction, axis_vector(nearest)))
            nearest = axis;
    return nearest;
}

static snw_vec3 trunk_of(const loader *load) {
    return snw_sub(load_bone_position(load, SNW_BONE_HEAD), load_pair_middle(load, SNW_BONE_LEFT_UPPER_LEG));
}

static double infer_unit(double size, double declared_m) {
    if (size * declared_m >= SMALLEST_BODY_M && size * declared_m <= LARGEST_BODY_M)
        return declared_m;
    /* A converter may have taken the first file's unit for a metre, and scaled it to its own. */
    const double factors[] = {1, declared_m};
    for (size_t f = 0; f < COUNT_OF(factors); f++)
        for (size_t i = 0; i < COUNT_OF(known_units); i++) {
            double unit_m = known_units[i].unit_m * factors[f], size_m = size * unit_m;
            if (size_m >= known_units[i].least_m && size_m <= known_units[i].most_m)
                return unit_m;
        }
    return REFERENCE_SIZE_M / size;
}

/* How the body lies along one axis through the take. */
typedef struct axis_evidence {
    double uprightness;
    double lowest[MOTION_SAMPLES];
} axis_evidence;

static int gather_evidence(loader *load, axis_evidence *by_axis) {
    int frames = load->asset->file.frame_count, count = frames < MOTION_SAMPLES ? frames : MOTION_SAMPLES;
    for (int i = 0; i < count; i++) {
        load_pose_frame(load, (int)((int64_t)frames * (2 * i + 1) / (2 * count)));
        snw_vec3 rise = snw_normalize_or(
            snw_sub(load_bone_position(load, SNW_BONE_HEAD), load_pair_middle(load, SNW_BONE_LEFT_FOOT)), VEC3_ZERO);
        for (snw_axis axis = SNW_AXIS_MINUS_Z; axis <= SNW_AXIS_Z; axis++) {
            by_axis[axis].uprightness += snw_dot(rise, axis_vector(axis)) / count;
            by_axis[axis].lowest[i] = INFINITY;
            for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
                if (load->bones[bone] >= 0)
                    by_axis[axis].lowest[i] =
                        min_of(by_axis[axis].lowest[i], snw_dot(load_bone_position(load, bone), axis_vector(axis)));
        }
    }
    return count;
}

/* People mostly stand along the up axis, but not when they crawl or lie. Then it is the axis along which their lowest
 * point stays put, near zero, and which the rest pose stands along. */
static snw_axis infer_up(axis_evidence *by_axis, int count, snw_axis rest_up, double leg) {
    snw_axis up = SNW_AXIS_Y;
    double best = -INFINITY;
    for (snw_axis axis = SNW_AXIS_MINUS_Z; axis <= SNW_AXIS_Z; axis++) {
        double *lowest = by_axis[axis].lowest, floor = percentile_of(lowest, count, 0.1) / leg;
        double wander = percentile_of(lowest, count, 0.8) / leg - floor;
        /* Along a level axis a body near the origin straddles zero, and does not rest on it. */
        double on_zero = floor > -0.03 && floor < 0.12 ? 0.8 : 0.4 * (fabs(floor) < 0.2);
        double score = by_axis[axis].uprightness + 0.55 * (axis == rest_up) + on_zero - 0.8 * min_of(2 * wander, 1) +
                       (axis == SNW_AXIS_Y   ? 0.3
                        : axis == SNW_AXIS_Z ? 0.2
                                             : -0.2);
        if (axis != SNW_AXIS_INFER && score > best) {
            best = score;
            up = axis;
        }
    }
    return up;
}

/* The channels replace the offset, unless that puts the feet far under the ground and adding brings them back. */
static void settle_root_channels(loader *load, double floor, double leg) {
    snw_asset *asset = load->asset;
    double lift = 0;
    for (int j = load->bones[SNW_BONE_HIPS]; j >= 0; j = load->joints[j].parent) {
        const source_node *node = &asset->file.nodes[asset->joints[j].node];
        snw_quat frame =
            load->joints[j].parent < 0 ? snw_quat_identity() : load->world[load->joints[j].parent].rotation;
        double height = node->tracks & SNW_TRACK_POSITION
                            ? snw_dot(snw_rotate(frame, node->stored.pose.position), axis_vector(asset->info.up))
                            : 0;
        floor -= node->bvh.adds ? height : 0;
        lift += height;
    }
    snw_choice given = load->def->root_adds;
    asset->info.root_adds = given ? given == SNW_YES : floor < -0.4 * leg && fabs(floor + lift) < -0.5 * floor;
    for (int j = load->bones[SNW_BONE_HIPS]; j >= 0; j = load->joints[j].parent)
        asset->file.nodes[asset->joints[j].node].bvh.adds = asset->info.root_adds;
}

void load_find_space(loader *load) {
    snw_asset *asset = load->asset;
    const snw_load_def *def = load->def;
    load_pose_joints(load, load->rest);
    double leg = load_limb_length(load, SNW_BONE_LEFT_UPPER_LEG), size = leg + snw_length(trunk_of(load));
    snw_vec3 trunk = trunk_of(load);
    snw_vec3 right =
        snw_sub(load_bone_position(load, SNW_BONE_RIGHT_UPPER_LEG), load_bone_position(load, SNW_BONE_LEFT_UPPER_LEG));
    asset->info.facing = axis_nearest(snw_cross(trunk, right));
    asset->info.up = def->up ? def->up : axis_nearest(trunk);
    if (asset->file.frame_count) {
        axis_evidence evidence[2 * SNW_AXIS_Z + 1] = {0}, *by_axis = evidence + SNW_AXIS_Z;
        int count = gather_evidence(load, by_axis);
        if (!def->up)
            asset->info.up = infer_up(by_axis, count, load->stands_up ? SNW_AXIS_INFER : asset->info.up, leg);
        if (asset->file.channel_values)
            settle_root_channels(load, percentile_of(by_axis[asset->info.up].lowest, count, 0.1), leg);
    }
    asset->to_y_up = asset->info.up == SNW_AXIS_MINUS_Y ? (snw_quat){1, 0, 0, 0}
                                                        : quat_from_to(axis_vector(asset->info.up), VEC3_UP);
    asset->info.metres_per_unit =
        def->metres_per_unit > 0 ? def->metres_per_unit : infer_unit(size, asset->file.declared_unit_m);
}

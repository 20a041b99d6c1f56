/* A take's unit, up axis and facing. */
#include "base/statistics.h"
#include "analysis/raw_take.h"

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

static snw_vec3 trunk_of(const raw_take *take) {
    return snw_sub(raw_bone_position(take, SNW_BONE_HEAD), raw_pair_middle(take, SNW_BONE_LEFT_UPPER_LEG));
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

static int gather_evidence(raw_take *take, axis_evidence *by_axis) {
    int frames = take->def->frame_count, count = frames < MOTION_SAMPLES ? frames : MOTION_SAMPLES;
    for (int i = 0; i < count; i++) {
        raw_pose_frame(take, (int)((int64_t)frames * (2 * i + 1) / (2 * count)));
        snw_vec3 rise = snw_normalize_or(
            snw_sub(raw_bone_position(take, SNW_BONE_HEAD), raw_pair_middle(take, SNW_BONE_LEFT_FOOT)), VEC3_ZERO);
        for (snw_axis axis = SNW_AXIS_MINUS_Z; axis <= SNW_AXIS_Z; axis++) {
            by_axis[axis].uprightness += snw_dot(rise, axis_vector(axis)) / count;
            by_axis[axis].lowest[i] = INFINITY;
            for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
                if (take->bones[bone] >= 0)
                    by_axis[axis].lowest[i] =
                        min_of(by_axis[axis].lowest[i], snw_dot(raw_bone_position(take, bone), axis_vector(axis)));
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

void space_find(raw_take *take) {
    const snw_analysis_def *def = take->def;
    raw_pose(take, take->rest);
    double leg = raw_limb_length(take, SNW_BONE_LEFT_UPPER_LEG), size = leg + snw_length(trunk_of(take));
    snw_vec3 trunk = trunk_of(take);
    snw_vec3 right =
        snw_sub(raw_bone_position(take, SNW_BONE_RIGHT_UPPER_LEG), raw_bone_position(take, SNW_BONE_LEFT_UPPER_LEG));
    take->found.facing = axis_nearest(snw_cross(trunk, right));
    take->found.up = def->up ? def->up : axis_nearest(trunk);
    if (def->frame_count && !def->up) {
        axis_evidence evidence[2 * SNW_AXIS_Z + 1] = {0}, *by_axis = evidence + SNW_AXIS_Z;
        int count = gather_evidence(take, by_axis);
        take->found.up = infer_up(by_axis, count, take->stands_up ? SNW_AXIS_INFER : take->found.up, leg);
    }
    take->found.metres_per_unit =
        def->metres_per_unit > 0 ? def->metres_per_unit : infer_unit(size, def->stated_metres_per_unit);
}

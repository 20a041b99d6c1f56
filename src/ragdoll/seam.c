/* Where a looped clip's end joins its start, and where one walk joins another, so that the feet keep in step. */
#include "ragdoll/ragdoll.h"

/* A loop that ends within these of how it began is meant to go straight on, or to stay on its spot. */
static const double LEAST_LOOP_TURN_RAD = 25 * SNW_DEGREE, LEAST_LOOP_TRAVEL_LEGS = 0.1;
/* Ends whose feet differ by less than this many legs' lengths are kept. Otherwise a second of the clip is worth that
 * much difference. */
static const double MATCHING_LEGS = 0.12, TRIMMING_LEGS_PER_S = 0.1;
/* The most of a clip that is left out, at its start and at its end. */
static const double HEAD_SHARE = 0.4, TAIL_SHARE = 0.25;
enum { SEAM_RATE_HZ = 30, MOST_HEAD_FRAMES = 75, MOST_TAIL_FRAMES = 30, MOST_SKIPPED_FRAMES = 40, STRIDE_FRAMES = 3 };

typedef struct gait_sample {
    snw_pose ground; /* under the hips, and turned with them */
    snw_vec3 points[3];
} gait_sample;

static gait_sample sample_gait(const ragdoll *self, const snw_clip *clip, double time_s) {
    snw_pose bodies[SNW_BODY_BONE_COUNT];
    humanoid_sample_clip(&self->map, clip, time_s, bodies);
    return (gait_sample){{vec3_horizontal(bodies[0].position), quat_from_yaw(heading_of(bodies[0].rotation))},
                         {bodies[0].position, bodies[self->build.legs[SNW_LEFT].foot].position,
                          bodies[self->build.legs[SNW_RIGHT].foot].position}};
}

/* The places of the hips and the feet now and a moment later, which stand for their velocities too. */
typedef struct gait_phase {
    snw_vec3 points[6];
} gait_phase;

static gait_phase phase_of(const gait_sample *now, const gait_sample *later) {
    gait_phase phase;
    for (int k = 0; k < 3; k++) {
        phase.points[k] = snw_untransform(now->ground, now->points[k]);
        phase.points[k + 3] = snw_untransform(now->ground, later->points[k]);
    }
    return phase;
}

static double compare_phases(const gait_phase *a, const gait_phase *b) {
    double sum = 0;
    for (int k = 0; k < 6; k++)
        sum += snw_dot(snw_sub(a->points[k], b->points[k]), snw_sub(a->points[k], b->points[k]));
    return sqrt(sum / 2);
}

/* Nothing follows the last frame, so it is taken to go on as it came. */
static gait_phase phase_at_end(const ragdoll *self, double time_s) {
    gait_sample now = sample_gait(self, self->clip, time_s),
                later = sample_gait(self, self->clip, time_s - 1.0 / SEAM_RATE_HZ);
    for (int k = 0; k < 3; k++)
        later.points[k] = snw_lerp(now.points[k], later.points[k], -STRIDE_FRAMES);
    return phase_of(&now, &later);
}

static void list_phases(const ragdoll *self, const snw_clip *clip, double from_s, int count, gait_phase *out_phases) {
    gait_sample now = sample_gait(self, clip, from_s);
    for (int i = 0; i < count; i++) {
        gait_sample next = sample_gait(self, clip, from_s + (i + 1.0) / SEAM_RATE_HZ), later = next;
        for (int k = 0; k < 3; k++)
            later.points[k] = snw_lerp(now.points[k], next.points[k], STRIDE_FRAMES);
        out_phases[i] = phase_of(&now, &later);
        now = next;
    }
}

double find_time_in_step(const ragdoll *self, const snw_clip *clip, double from_s) {
    gait_phase now, phases[MOST_SKIPPED_FRAMES];
    int count = (int)snw_clamp((snw_get_clip_info(clip)->duration_s - from_s) * SEAM_RATE_HZ, 1, MOST_SKIPPED_FRAMES);
    list_phases(self, self->clip, self->clip_time_s, 1, &now);
    list_phases(self, clip, from_s, count, phases);
    double least = INFINITY, skipped_s = 0;
    for (int i = 0; i < count; i++) {
        double cost = compare_phases(&phases[i], &now) / self->build.leg_m + TRIMMING_LEGS_PER_S * i / SEAM_RATE_HZ;
        if (cost < least) {
            least = cost;
            skipped_s = (double)i / SEAM_RATE_HZ;
        }
    }
    return from_s + skipped_s;
}

static void trim_to_match(const ragdoll *self, double duration_s, clip_seam *seam) {
    int head_count = 1 + (int)min_of(HEAD_SHARE * duration_s * SEAM_RATE_HZ, MOST_HEAD_FRAMES);
    int tail_count = 1 + (int)min_of(TAIL_SHARE * duration_s * SEAM_RATE_HZ, MOST_TAIL_FRAMES);
    gait_phase heads[MOST_HEAD_FRAMES + 1];
    list_phases(self, self->clip, 0, head_count, heads);
    double least = INFINITY;
    for (int k = 0; k < tail_count; k++) {
        double end_s = duration_s - (double)k / SEAM_RATE_HZ;
        gait_phase tail = phase_at_end(self, end_s);
        for (int i = 0; i < head_count; i++) {
            double cost =
                compare_phases(&heads[i], &tail) / self->build.leg_m + TRIMMING_LEGS_PER_S * (i + k) / SEAM_RATE_HZ;
            if (i + k == 0 && cost < MATCHING_LEGS)
                return;
            if (cost < least) {
                least = cost;
                seam->start_s = (double)i / SEAM_RATE_HZ;
                seam->end_s = end_s;
            }
        }
    }
}

snw_pose join_hips(const ragdoll *self, snw_pose old, snw_pose fresh, bool is_loop) {
    double yaw = wrap_angle(heading_of(old.rotation) - heading_of(fresh.rotation));
    snw_quat turn = quat_from_yaw(is_loop && fabs(yaw) < LEAST_LOOP_TURN_RAD ? 0 : yaw);
    snw_vec3 from = vec3_horizontal(fresh.position), to = vec3_horizontal(old.position);
    if (is_loop && snw_distance(from, to) < LEAST_LOOP_TRAVEL_LEGS * self->build.leg_m)
        to = from;
    return snw_make_pose(snw_sub(to, snw_rotate(turn, from)), turn);
}

const clip_seam *find_seam(ragdoll *self, double time_s) {
    clip_seam *seam = &self->playback.seam;
    double duration_s = snw_get_clip_info(self->clip)->duration_s;
    bool may_trim = self->mode == SNW_RAGDOLL_BALANCED;
    if (!self->playback.loops || duration_s == 0 ||
        time_s < duration_s - may_trim * (double)MOST_TAIL_FRAMES / SEAM_RATE_HZ)
        return NULL;
    if (seam->end_s == 0) {
        *seam = (clip_seam){.end_s = duration_s};
        if (may_trim)
            trim_to_match(self, duration_s, seam);
        snw_pose last[SNW_BODY_BONE_COUNT], first[SNW_BODY_BONE_COUNT];
        humanoid_sample_clip(&self->map, self->clip, seam->end_s, last);
        humanoid_sample_clip(&self->map, self->clip, seam->start_s, first);
        seam->onward = join_hips(self, last[0], first[0], true);
    }
    return time_s >= seam->end_s ? seam : NULL;
}

/* Soles and palms are planned as a few points. Where the body has a skin, each goal is then moved across its surface
 * until that skin just touches. */
#include "retarget/clearance.h"

#include "retarget/frame_skin.h"

#define LOOK_M 0.1
#define FINGER_DEPTH_M 0.003
#define CURL_SMOOTHING_S 0.1
enum { CURL_STEPS = 8 };

/* The draft's own skin is measured against a surface that is moved by as much as the goal lies from the draft. */
static double gap_at_goal(const draft *motion, int frame, int chain, const surface *solid) {
    const end_goal *goal = &motion->frames[frame].goals[chain];
    snw_bone bone = chain_bone(chain, LINK_END);
    snw_vec3 local = chain >= FIRST_ARM_CHAIN ? motion->body.palms[chain % 2]
                     : goal->on_heel          ? motion->body.feet[chain].heel
                                              : motion->body.feet[chain].toe;
    snw_vec3 shift = snw_sub(goal->target, snw_transform(draft_bone(motion, frame, bone), local));
    surface moved = *solid;
    if (solid->kind != SURFACE_FLOOR) {
        moved.pose.position = snw_sub(solid->pose.position, shift);
        moved.core = capsule_place(snw_make_pose(snw_scale(shift, -1), snw_quat_identity()), solid->core);
    }
    frame_skin own;
    skin_pose *skin = frame_skin_of_draft(&own, motion, frame);
    double gap = solid->kind == SURFACE_FLOOR ? INFINITY : LOOK_M;
    for (bone_set bones = bones_of_limb((snw_limb)chain); bones; bones &= bones - 1)
        gap = min_of(skin_gap_to_surface(skin, first_bone_of(bones), &moved, gap).distance, gap);
    return solid->kind == SURFACE_FLOOR ? gap + shift.y : gap;
}

static void settle_goal(draft *motion, int frame, int chain) {
    end_goal *goal = &motion->frames[frame].goals[chain];
    surface moved;
    const surface *solid = surface_at(&motion->take->surfaces[goal->surface], frame, &moved);
    float grip = goal->grip;
    goal->grip = 0;
    /* Only along a flat surface is one move exact. */
    for (int round = 0; round < (solid->kind == SURFACE_FLOOR ? 1 : 2); round++) {
        double gap = gap_at_goal(motion, frame, chain, solid);
        gap += solid->kind == SURFACE_POLE ? POLE_DEPTH_M : 0;
        /* An edge under a sole, or a pole, may lie between probes, so there a goal is only ever raised. */
        if (gap >= LOOK_M ||
            (gap > 0 && (chain < FIRST_ARM_CHAIN ? solid->kind != SURFACE_FLOOR : solid->kind == SURFACE_POLE)))
            break;
        goal->target = snw_add_scaled(goal->target, surface_gap_to_point(solid, goal->target).normal, -gap);
    }
    goal->grip = grip;
}

/* Fingers close until they meet what the hand holds. Returns the share of a full grip. */
static double find_curl(draft *motion, int frame, int chain) {
    end_goal *goal = &motion->frames[frame].goals[chain];
    surface moved;
    const surface *solid = surface_at(&motion->take->surfaces[goal->surface], frame, &moved);
    float grip = goal->grip;
    int step = 1;
    for (; step <= CURL_STEPS; step++) {
        goal->grip = (float)step / CURL_STEPS;
        if (gap_at_goal(motion, frame, chain, solid) < -FINGER_DEPTH_M)
            break;
    }
    goal->grip = grip;
    return (step - 1.0) / CURL_STEPS;
}

/* One share serves a whole hold, with its approach and its release. */
static void fit_fingers(draft *motion, int chain) {
    int period = motion->take->period, stride = frames_in(CURL_SMOOTHING_S, motion->take->rate_hz);
    for (int first = 0, end; first < period; first = end + 1) {
        double least = 1;
        for (end = first; end < period && motion->frames[end].goals[chain].grip > 0; end++) {
            const end_goal *goal = &motion->frames[end].goals[chain];
            if (goal->kind && !goal->is_inferred && (end - first) % stride == 0)
                least = min_of(find_curl(motion, end, chain), least);
        }
        for (int frame = first; frame < end; frame++)
            motion->frames[frame].goals[chain].grip *= (float)least;
    }
}

void plan_on_skin(draft *motion, int chain) {
    for (int frame = 0; frame < motion->take->period; frame++) {
        const end_goal *goal = &motion->frames[frame].goals[chain];
        /* A foot on the floor pitches in the solve, and is measured there. */
        if (goal->kind && !goal->is_inferred && (chain >= FIRST_ARM_CHAIN || goal->surface != FLOOR_SURFACE))
            settle_goal(motion, frame, chain);
    }
    if (chain >= FIRST_ARM_CHAIN && motion->body.has_small_bones)
        fit_fingers(motion, chain);
}

/* Each body is solved with the other's latest motion as a moving surface. The first only meets its partner halfway; the
 * partner then closes every hold, and the first closes what that could not reach. */
#include "retarget/pair.h"

#include "base/memory.h"
#include "contact/replay.h"
#include "retarget/solve.h"

/* A body keeps its own scale for what is quicker than this, such as the sway of a step. */
#define PATH_SMOOTHING_S 0.6
/* Long strides are harder for short legs than short strides for long ones. */
#define SHORTER_LEGS_SAY 0.7
/* Partners this far apart no longer touch, and keep their distance in the scale of their travel. */
#define APART_M 1.6

static double trunk_depth(const body_shape *body) {
    double depth = 0;
    for (snw_bone bone = SNW_BONE_HIPS; bone <= SNW_BONE_HEAD; bone++)
        depth = max_of(body->capsules[bone].radius, depth);
    return depth;
}

/* How far an arm reaches along the floor, to a hand that is level with the middle between the two people's shoulders.
 */
static double level_reach(const body_shape *own, const body_shape *other) {
    double rise = (own->rig->bones[SNW_BONE_LEFT_UPPER_ARM].position_m.y -
                   other->rig->bones[SNW_BONE_LEFT_UPPER_ARM].position_m.y) /
                  2;
    double arm = own->rig->arm_length_m;
    return sqrt(max_of(arm * arm - rise * rise, arm * arm / 4));
}

/* The bodies' distance, given the performers'. */
static double spacing_for(const draft motions[2], double distance, double travel_scale) {
    const body_shape *own[2] = {&motions[0].take->body, &motions[1].take->body};
    const body_shape *bodies[2] = {&motions[0].body, &motions[1].body};
    double own_depth = trunk_depth(own[0]) + trunk_depth(own[1]),
           depth = trunk_depth(bodies[0]) + trunk_depth(bodies[1]);
    double reach = (level_reach(bodies[0], bodies[1]) + level_reach(bodies[1], bodies[0])) /
                   (level_reach(own[0], own[1]) + level_reach(own[1], own[0]));
    double near = min_of(distance, APART_M * own[0]->size);
    if (near < own_depth)
        return near * depth / own_depth;
    return depth + (near - own_depth) * reach + (distance - near) * travel_scale;
}

void pair_share_space(draft motions[2]) {
    double scale =
        mix(max_of(motions[0].scale, motions[1].scale), min_of(motions[0].scale, motions[1].scale), SHORTER_LEGS_SAY);
    for (int who = 0; who < 2; who++) {
        const snw_performance *take = motions[who].take, *other = motions[!who].take;
        for (int frame = 0; frame < take->period; frame++) {
            snw_vec3 own = pelvis_of(performance_bones(take, frame)),
                     others = pelvis_of(performance_bones(other, frame));
            snw_vec3 apart = vec3_horizontal(snw_sub(own, others)), middle = snw_scale(snw_add(own, others), scale / 2);
            /* Among props each is already placed by what is near. */
            if (take->has_props)
                middle = snw_lerp(motions[who].frames[frame].pelvis, draft_at(&motions[!who], frame)->pelvis, 0.5);
            snw_vec3 wanted = snw_add_scaled(middle, snw_normalize_or(apart, VEC3_ZERO),
                                             spacing_for(motions, snw_length(apart), scale) / 2);
            double nearness = take->has_props ? 1 - smoothstep(APART_M, 2 * APART_M, snw_length(apart)) : 1;
            motions[who].scratch[0][frame] =
                snw_scale(vec3_horizontal(snw_sub(wanted, motions[who].frames[frame].pelvis)), nearness);
        }
    }
    for (draft *motion = motions; motion < motions + 2; motion++) {
        const snw_performance *take = motion->take;
        smooth_vectors(motion->scratch[0], motion->scratch[1], take->period, frames_in(PATH_SMOOTHING_S, take->rate_hz),
                       take->loop);
        for (int frame = 0; frame < take->period; frame++)
            motion->frames[frame].pelvis = snw_add(motion->frames[frame].pelvis, motion->scratch[0][frame]);
    }
}

bool pair_solve(draft motions[2], const snw_script *script, snw_clip *const clips[2]) {
    const snw_allocator *allocator = &motions[0].take->allocator;
    enum { TURNS = 3 };
    replay *replays = ALLOCATE(allocator, replay, 2);
    bool done = replays && plan_partner_links(&motions[0], &motions[1], script);
    for (int who = 0; done && who < 2; who++) {
        done = replay_open(&replays[who], motions[who].take, clips[who]);
        motions[!who].partner = &replays[who];
        motions[!who].partner_take = motions[who].take;
    }
    if (done)
        finish_unsolved(&motions[1], clips[1]);
    for (int turn = 0; done && turn < TURNS; turn++) {
        draft *motion = &motions[turn % 2];
        replay_read(motion->partner);
        motion->meets_halfway = turn == 0;
        done = progress_part(motion->meter, 0.2 + 0.75 * (turn + 1) / TURNS) && solve_motion(motion, clips[turn % 2]);
    }
    for (int who = 0; replays && who < 2; who++) {
        replay_close(&replays[who]);
        motions[who].partner = NULL;
    }
    memory_release(allocator, replays);
    return done;
}

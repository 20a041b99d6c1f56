/* From spans to what each frame must touch. Each span is planned from the take and the draft alone, never from
 * another span, so that an edit stays local. */
#include "retarget/draft.h"

#include "base/memory.h"

#include <string.h>

/* A foot or a hand takes this long to turn from its contact back to the performer's own rotation. */
#define RELEASE_S 0.25
/* Anchors are rounded in files, and shift a little with a span's times. */
#define ANCHOR_ROUNDING_M 0.001
#define SWING_LIFT_M 0.012
#define SWING_M_S 1.5
#define SWING_SPEED_REACH_S 0.06
#define SAME_FACE_COSINE 0.95
enum { FACE_HALVINGS = 5 };

snw_vec3 plan_anchor_edit(const draft *motion, const snw_span *span, frame_range range) {
    if (isnan(span->anchor_m.x))
        return VEC3_ZERO;
    snw_vec3 edit = snw_sub(span->anchor_m,
                            limb_point(motion->take, span->limb, stance_anchor_frame(motion->take, span->limb, range)));
    return snw_length(edit) > ANCHOR_ROUNDING_M ? snw_scale(edit, motion->scale) : VEC3_ZERO;
}

snw_vec3 plan_on_same_face(const surface *solid, snw_vec3 own, snw_vec3 wanted) {
    surface_gap face = surface_gap_to_point(solid, own);
    snw_vec3 start = snw_add_scaled(own, face.normal, -face.distance);
    snw_vec3 along = vec3_reject(snw_sub(wanted, start), face.normal);
    const double hover_m = 0.01;
    for (int i = 0; i < FACE_HALVINGS; i++, along = snw_scale(along, 0.5)) {
        snw_vec3 above = snw_add_scaled(snw_add(start, along), face.normal, hover_m);
        if (snw_dot(surface_gap_to_point(solid, above).normal, face.normal) > SAME_FACE_COSINE)
            return surface_nearest_point(solid, above);
    }
    return start;
}

static void plan_touch(draft *motion, const snw_span *span, int surface_index) {
    const snw_performance *take = motion->take;
    frame_range range = performance_range(take, span);
    limb_place place = body_shape_of_limb(&motion->body, span->limb);
    touch wanted = {(uint8_t)span->limb, (uint8_t)span->type, surface_index, 0};
    if (span_is_on_inferred_support(take, span)) {
        snw_pose middle = draft_bone(motion, (range.first + range.last) / 2, place.bone);
        wanted.raised_m = (float)surface_gap_to_capsule(take->surfaces, capsule_place(middle, place.shape)).distance;
    }
    if (span->type == SNW_SPAN_WRAP)
        plan_wrap_side(motion, span, surface_index);
    for (int frame = range.first; frame <= range.last; frame++) {
        draft_frame *now = draft_at(motion, frame);
        if (now->touch_count < MOST_TOUCHES)
            now->touches[now->touch_count++] = wanted;
    }
}

/* Fades the turns and the hold from the frame `edge`, through the free frames that follow it in one direction. */
static void fade_from(draft *motion, int chain, const end_turns *turns, int edge, int step) {
    const snw_performance *take = motion->take;
    int longest = frames_in(RELEASE_S, take->rate_hz), length = 1;
    for (; length < longest; length++) {
        int frame = edge + step * length;
        if ((take->loop || (frame >= 0 && frame < take->period)) && draft_at(motion, frame)->goals[chain].kind)
            break;
    }
    for (int away = 1; away < length; away++) {
        int frame = edge + step * away, index = performance_index(take, frame);
        if (index != frame && !take->loop)
            break;
        double share = 1 - smoothstep(0, length, away);
        turns->end[index] = snw_add_scaled(turns->end[index], turns->end[edge], share);
        turns->toes[index] = snw_add_scaled(turns->toes[index], turns->toes[edge], share);
        end_goal *goal = &motion->frames[index].goals[chain];
        goal->hold = (float)min_of(goal->hold + share, 1);
        goal->grip = (float)min_of(goal->grip + share * motion->frames[edge].goals[chain].grip, 1);
        goal->ground_m = (float)max_of(goal->ground_m, share * motion->frames[edge].goals[chain].ground_m);
        if (share > goal->hold / 2) {
            goal->surface = motion->frames[edge].goals[chain].surface;
            goal->target = motion->frames[edge].goals[chain].target;
        }
    }
}

/* A drag keeps the performer's heading and a plant its own, so the drag turns to meet the plant. */
static void meet_plant(draft *motion, int chain, const end_turns *turns, int edge, int step) {
    const snw_performance *take = motion->take;
    int longest = frames_in(RELEASE_S, take->rate_hz), start = 1, length;
    while (start < longest && !draft_at(motion, edge + step * start)->goals[chain].kind)
        start++;
    for (length = 0;
         length < longest && draft_at(motion, edge + step * (start + length))->goals[chain].kind == GOAL_SLIDE;)
        length++;
    double turn = turns->end[edge].y - turns->end[performance_index(take, edge + step * start)].y;
    for (int i = 0; i < length; i++) {
        int index = performance_index(take, edge + step * (start + i));
        double angle = turn * (1 - smoothstep(0, longest, start)) * (1 - smoothstep(-1, length, i));
        snw_vec3 *both[] = {&turns->end[index], &turns->toes[index]};
        for (int part = 0; part < 2; part++)
            *both[part] = snw_quat_to_vector(snw_quat_mul(quat_from_yaw(angle), snw_quat_from_vector(*both[part])));
    }
}

static void apply_turns(draft *motion, int chain, const end_turns *turns) {
    for (int frame = 0; frame < motion->take->period && chain < FIRST_ARM_CHAIN; frame++)
        for (int step = -1; step <= 1 && motion->frames[frame].goals[chain].kind == GOAL_PIN; step += 2)
            meet_plant(motion, chain, turns, frame, step);
    for (int frame = 0; frame < motion->take->period; frame++)
        for (int step = -1; step <= 1 && motion->frames[frame].goals[chain].kind; step += 2)
            fade_from(motion, chain, turns, frame, step);
    for (int frame = 0; frame < motion->take->period; frame++) {
        if (motion->frames[frame].goals[chain].hold == 0)
            continue;
        snw_quat *end = &motion->frames[frame].rotations[chain_bone(chain, 2)];
        *end = snw_quat_mul(snw_quat_from_vector(turns->end[frame]), *end);
        if (chain < FIRST_ARM_CHAIN) {
            snw_quat *toes = &motion->frames[frame].rotations[SNW_BONE_LEFT_TOES + chain];
            *toes = motion->body.feet[chain].has_toes ? snw_quat_mul(snw_quat_from_vector(turns->toes[frame]), *toes)
                                                      : *end;
        }
    }
}

/* A foot that is long for its leg would otherwise scrape the floor all through its swing. */
static void lift_swings(draft *motion, int side) {
    const snw_performance *take = motion->take;
    int reach = frames_in(SWING_SPEED_REACH_S, take->rate_hz);
    for (int frame = 0; frame < take->period; frame++) {
        end_goal *goal = &motion->frames[frame].goals[side];
        if (goal->kind)
            continue;
        double moved = snw_distance(performance_bone(take, frame - reach, SNW_BONE_LEFT_TOES + side).position,
                                    performance_bone(take, frame + reach, SNW_BONE_LEFT_TOES + side).position);
        double swing = smoothstep(0, SWING_M_S, moved * take->rate_hz / (2 * reach) / take->body.size);
        goal->lift_m = (float)(SWING_LIFT_M * motion->body.size * swing * (1 - goal->hold * goal->hold));
    }
}

static void plan_spans(draft *motion, const snw_script *script, snw_limb limb, bool drags, const end_turns *turns) {
    for (const snw_span *span = script->spans; span < script->spans + script->span_count; span++) {
        if (span->limb != limb || (span->type == SNW_SPAN_DRAG) != drags || !span_can_be_met(motion->take, span))
            continue;
        int surface_index = span_surface(motion->take, span);
        if (limb_is_foot(limb))
            plan_foot_span(motion, span, surface_index, turns);
        else if (limb_is_hand(limb))
            plan_hand_span(motion, span, surface_index, turns);
        else
            plan_touch(motion, span, surface_index);
    }
}

bool draft_plan_contacts(draft *motion, const snw_script *script) {
    const snw_performance *take = motion->take;
    size_t count = (size_t)take->period;
    snw_vec3 *vectors = ALLOCATE(&take->allocator, snw_vec3, 2 * count);
    if (!vectors)
        return false;
    end_turns turns = {vectors, vectors + count};
    for (snw_limb limb = 0; (int)limb < LIMB_COUNT && script->span_count; limb++) {
        /* A frame that a drag shares with a plant is the plant's. */
        plan_spans(motion, script, limb, true, &turns);
        plan_spans(motion, script, limb, false, &turns);
        if ((int)limb < CHAIN_COUNT) {
            apply_turns(motion, (int)limb, &turns);
            memset(vectors, 0, 2 * count * sizeof *vectors);
        }
    }
    for (snw_side side = SNW_LEFT; side <= SNW_RIGHT; side++) {
        lift_swings(motion, side);
        plan_hand_sides(motion, side);
    }
    memory_release(&take->allocator, vectors);
    return true;
}

/* From spans to what each frame must touch. Each span is planned from the take and the draft alone, never from
 * another span, so that an edit stays local. Only spans that touch are one hold, since the limb never lets go. */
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
    limb_place places[MOST_LIMB_PLACES];
    touch wanted = {(uint8_t)span->limb, (uint8_t)span->type, surface_index, 0};
    if (span_is_on_inferred_support(take, span)) {
        wanted.raised_m = INFINITY;
        for (int i = body_shape_touching(&motion->body, span->limb, span->type, places) - 1; i >= 0; i--) {
            capsule volume =
                capsule_place(draft_bone(motion, range_key_frame(take, range), places[i].bone), places[i].shape);
            wanted.raised_m = (float)min_of(surface_gap_to_capsule(take->surfaces, volume).distance, wanted.raised_m);
        }
        wanted.raised_m = (float)max_of(wanted.raised_m, 0);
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
        snw_quat *end = &motion->frames[frame].rotations[chain_bone(chain, LINK_END)];
        *end = snw_quat_mul(snw_quat_from_vector(turns->end[frame]), *end);
        if (chain < FIRST_ARM_CHAIN) {
            snw_quat *toes = &motion->frames[frame].rotations[leg_bone(chain, LINK_TIP)];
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
        double moved = snw_distance(performance_bone(take, frame - reach, leg_bone(side, LINK_TIP)).position,
                                    performance_bone(take, frame + reach, leg_bone(side, LINK_TIP)).position);
        double swing = smoothstep(0, SWING_M_S, moved * take->rate_hz / (2 * reach) / take->body.size);
        goal->lift_m = (float)(SWING_LIFT_M * motion->body.size * swing * (1 - goal->hold * goal->hold));
    }
}

/* The spans of one foot or hand, by frame. */
typedef struct span_track {
    draft *motion;
    const snw_span **spans;
} span_track;

static const snw_span *span_at(const span_track *track, int frame) {
    return track->spans[performance_index(track->motion->take, frame)];
}

/* Whether the hold of the frame before goes on in this one. */
static bool goes_on(const span_track *track, int frame) {
    const snw_performance *take = track->motion->take;
    const snw_span *before = span_at(track, frame - 1), *now = span_at(track, frame);
    return before && now &&
           (before == now || (before->type == now->type && span_surface(take, before) == span_surface(take, now)));
}

/* One span for all within the range. It pivots if any does, and moves with the anchor that was moved furthest. */
static snw_span join_spans(const span_track *track, frame_range range) {
    const snw_performance *take = track->motion->take;
    const snw_span *own = span_at(track, range.first), *counted = NULL;
    if (range_length(performance_range(take, own)) == range_length(range) && own == span_at(track, range.last))
        return *own;
    snw_span joined = span_make(own->limb, own->type);
    joined.prop = own->prop;
    performance_set_times(take, range, &joined);
    snw_vec3 edit = VEC3_ZERO;
    for (int frame = range.first; frame <= range.last; frame++, counted = own) {
        if ((own = span_at(track, frame)) == counted)
            continue;
        snw_vec3 moved = plan_anchor_edit(track->motion, own, performance_range(take, own));
        edit = snw_length(moved) > snw_length(edit) ? moved : edit;
        joined.pivot = joined.pivot ? joined.pivot : own->pivot;
    }
    int stillest = stance_anchor_frame(take, joined.limb, performance_range(take, &joined));
    joined.anchor_m = snw_add_scaled(limb_point(take, joined.limb, stillest), edit, 1 / track->motion->scale);
    return joined;
}

static void plan_holds(const span_track *track, const end_turns *turns) {
    const snw_performance *take = track->motion->take;
    int start = 0;
    while (take->loop && start < take->period && goes_on(track, start))
        start++;
    for (int first = start, end; first < start + take->period; first = end) {
        for (end = first + 1; end < start + take->period && goes_on(track, end);)
            end++;
        if (!span_at(track, first))
            continue;
        snw_span hold = join_spans(track, (frame_range){first, end - 1});
        int surface_index = span_surface(take, span_at(track, first));
        (limb_is_foot(hold.limb) ? plan_foot_span : plan_hand_span)(track->motion, &hold, surface_index, turns);
        bool is_inferred = span_is_on_inferred_support(take, &hold);
        for (int frame = first; frame < end; frame++)
            draft_at(track->motion, frame)->goals[hold.limb].is_inferred = is_inferred;
    }
}

static void plan_end(const span_track *track, const snw_script *script, snw_limb limb, bool drags,
                     const end_turns *turns) {
    const snw_performance *take = track->motion->take;
    bool any = false;
    for (const snw_span *span = script->spans; span < script->spans + script->span_count; span++) {
        if (span->limb != limb || span_joins_limbs(span) || (span->type == SNW_SPAN_DRAG) != drags ||
            !span_can_be_met(take, span))
            continue;
        frame_range range = performance_range(take, span);
        for (int frame = range.first; frame <= range.last; frame++)
            if (!limb_is_foot(limb) || !draft_at(track->motion, frame)->dangles[limb])
                track->spans[performance_index(take, frame)] = span;
        any = true;
    }
    if (!any)
        return;
    plan_holds(track, turns);
    memset(track->spans, 0, (size_t)take->period * sizeof *track->spans);
}

static void plan_limbs(const span_track *track, const snw_script *script, const end_turns *turns) {
    draft *motion = track->motion;
    for (snw_limb limb = 0; (int)limb < CHAIN_COUNT; limb++) {
        /* A frame that a drag shares with a plant is the plant's. */
        plan_end(track, script, limb, true, turns);
        plan_end(track, script, limb, false, turns);
        apply_turns(motion, (int)limb, turns);
        if (motion->body.skin)
            plan_on_skin(motion, (int)limb);
        memset(turns->end, 0, (size_t)motion->take->period * sizeof *turns->end);
        memset(turns->toes, 0, (size_t)motion->take->period * sizeof *turns->toes);
    }
    for (const snw_span *span = script->spans; span < script->spans + script->span_count; span++)
        if ((int)span->limb >= CHAIN_COUNT && !span_joins_limbs(span) && span_can_be_met(motion->take, span))
            plan_touch(motion, span, span_surface(motion->take, span));
}

static bool has_touches(const snw_script *script) {
    bool found = false;
    for (int i = 0; i < script->span_count; i++)
        found |= script->spans[i].type == SNW_SPAN_TOUCH;
    return found;
}

bool draft_plan_contacts(draft *motion, const snw_script *script) {
    const snw_performance *take = motion->take;
    size_t count = (size_t)take->period;
    snw_vec3 *vectors = ALLOCATE(&take->allocator, snw_vec3, 2 * count);
    span_track track = {motion, ALLOCATE(&take->allocator, const snw_span *, count)};
    bool done = vectors && track.spans;
    if (done && script->span_count)
        plan_limbs(&track, script, &(end_turns){vectors, vectors + count});
    for (snw_side side = SNW_LEFT; done && side <= SNW_RIGHT; side++) {
        plan_dangling(motion, side);
        lift_swings(motion, side);
        plan_hand_sides(motion, side);
    }
    memory_release(&take->allocator, vectors);
    memory_release(&take->allocator, track.spans);
    /* Only a touch can drag a hand through the trunk. */
    for (int side = 0; done && side < 2 && has_touches(script) && !motion->shares_skeleton; side++)
        plan_ways_out(motion, side);
    return done && plan_own_links(motion, script);
}

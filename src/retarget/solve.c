/* The corrections are found coarse to fine: on sparse nodes with springs that stiffen, and then on every frame.
 * A long take is solved in overlapping windows, and a loop with a piece of itself on each side. Since a correction dies
 * away within two seconds, neither shows in the result. */
#include "retarget/solve.h"

#include "base/memory.h"
#include "retarget/assembly.h"

#include <string.h>

#define COARSE_RATE_HZ 15.0
#define SKIN_RATE_HZ 30.0
#define WINDOW_S 30.0
#define OVERLAP_S 2.5
#define CROSS_FADE_S 0.5
/* Stiffness and force are in units of style: a limb that is swung by an angle pulls back with twice that angle. */
static const double rough_stiffnesses[] = {50, 500, 5000};
#define COARSE_STIFFNESS 30000.0

#define CONTACT_FORCE 100.0
#define CLEARANCE_FORCE 100.0
#define FINE_CLEARANCE_FORCE 400.0
#define TOUCH_FORCE 100.0
#define SELF_STIFFNESS 2000.0
/* Softer on every frame, so that smoothness evens out what the skin's offsets still shake. */
#define FINE_SELF_STIFFNESS 500.0
#define SELF_FORCE 50.0
#define LINK_STIFFNESS 5000.0
#define LINK_FORCE 40.0
#define COARSE_TOLERANCE 0.025
#define FINE_TOLERANCE 0.003
#define VIOLATED_TOLERANCE 0.003
#define COARSE_VIOLATION_M 0.004
#define FINE_VIOLATION_M 0.002
#define COARSE_DAMPING 15.0
#define FINE_DAMPING 1.0
/* What the coarse solve leaves of a contact beyond this is out of reach, and the fine one does not try for it. */
#define REACHABLE_M 0.015
#define MOST_ROUNDING 0.0001
#define ROUNDING_RATE_HZ 48.0
enum {
    MOST_COARSE_STEPS = 24,
    MOST_FINE_STEPS = 20,
    MOST_LINK_STEPS = 7,
    MOST_OVERLAP_STEPS = 5,
    MOST_HOLD_ROUNDS = 3,
    LOOSE_STEPS = 5,
    USUAL_NODE_ROWS = 8
};

/* A bit for each step before which the skin is measured again. The later steps then settle on fixed offsets. */
enum { COARSE_MEASURING_STEPS = 1 << 1 | 1 << 4, FINE_MEASURING_STEPS = 1 << 0 | 1 << 1 | 1 << 3 | 1 << 5 };

/* What a solve is for. The first two only change the draft. */
typedef enum solve_pass { PASS_PATH, PASS_HOLDS, PASS_MOTION } solve_pass;

/* Evenly spaced nodes that cover a window. */
typedef struct level {
    node *nodes;
    int first_frame, count, stride;
} level;

typedef struct window {
    newton solver;
    draft *motion;
    level rough, coarse, fine;
    snw_vec3 *given_up; /* by fine node and chain */
    int first_frame, frame_count;
    int origin; /* a frame on which every level has a node */
} window;

int solve_grid_frames(double rate_hz) {
    return 2 * frames_in(1 / COARSE_RATE_HZ, rate_hz) * frames_in(1 / SKIN_RATE_HZ, rate_hz);
}

static level create_level(const snw_allocator *allocator, int most_frames, int stride) {
    return (level){ALLOCATE(allocator, node, (size_t)(most_frames / stride + 3)), 0, 0, stride};
}

static bool create_window(window *work, draft *motion, int most_frames) {
    const snw_allocator *allocator = &motion->take->allocator;
    int stride = frames_in(1 / COARSE_RATE_HZ, motion->take->rate_hz);
    size_t count = (size_t)most_frames + 3;
    *work = (window){.solver.terms = {.motion = motion,
                                      .wakes = ALLOCATE(allocator, uint8_t, count),
                                      .violations = ALLOCATE(allocator, bool, count),
                                      .last_terms = ALLOCATE(allocator, unsigned, count),
                                      .skins = ALLOCATE(allocator, frame_skin, motion->body.skin ? LANE_COUNT : 0)},
                     .solver.sums = {ALLOCATE(allocator, snw_vec3, 2 * count)},
                     .motion = motion,
                     .rough = create_level(allocator, most_frames, 2 * stride),
                     .coarse = create_level(allocator, most_frames, stride),
                     .fine = create_level(allocator, most_frames, 1),
                     .given_up = ALLOCATE(allocator, snw_vec3, count * CHAIN_COUNT)};
    term_list *terms = &work->solver.terms;
    work->solver.sums[1] = work->solver.sums[0] ? work->solver.sums[0] + count : NULL;
    terms->sparse.stride = stride;
    terms->dense.stride = frames_in(1 / SKIN_RATE_HZ, motion->take->rate_hz);
    for (offset_table *table = &terms->sparse; table; table = table == &terms->sparse ? &terms->dense : NULL)
        table->samples =
            ALLOCATE(allocator, offset_sample, motion->body.skin ? (size_t)(most_frames / table->stride + 3) : 0);
    terms->fingers.stride = work->rough.stride;
    terms->fingers.samples =
        ALLOCATE(allocator, finger_sample, motion->body.skin ? (size_t)(most_frames / work->rough.stride + 3) : 0);
    for (int unknown = 0; unknown < UNKNOWN_VECTORS * LANE_COUNT; unknown++) {
        double most = unknown < UNKNOWN_COUNT ? unknown_rule_of(unknown).most_rad : 0;
        terms->limits.of[unknown] = most > 0 ? (float)most : INFINITY;
    }
    return terms->skins && terms->fingers.samples && terms->sparse.samples && terms->dense.samples &&
           RESERVE(allocator, terms->rows, terms->row_capacity, USUAL_NODE_ROWS * count) &&
           skyline_create(&work->solver.system, (int)count * UNKNOWN_COUNT, allocator) && terms->wakes &&
           terms->violations && terms->last_terms && work->rough.nodes && work->coarse.nodes && work->fine.nodes &&
           work->given_up && work->solver.sums[0];
}

static void release_window(window *work) {
    void *buffers[] = {work->solver.terms.wakes,
                       work->solver.terms.violations,
                       work->solver.terms.last_terms,
                       work->solver.terms.rows,
                       work->solver.terms.skins,
                       work->solver.terms.fingers.samples,
                       work->rough.nodes,
                       work->coarse.nodes,
                       work->fine.nodes,
                       work->given_up,
                       work->solver.sums[0],
                       work->solver.terms.sparse.samples,
                       work->solver.terms.dense.samples};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(&work->motion->take->allocator, buffers[i]);
    skyline_release(&work->solver.system);
}

/* A cubic through a level's nodes, at a frame that they cover. */
static void interpolate(const level *from, int frame, node *out) {
    frame -= from->first_frame;
    int before = frame / from->stride, last = from->count - 1;
    float t = (float)(frame - before * from->stride) / (float)from->stride, u = 1 - t;
    const float weights[4] = {-t * u * u / 2, 0, t * (1 + u - 1.5f * u * u), -u * t * t / 2};
    const node *around[4];
    for (int i = 0; i < 4; i++)
        around[i] = &from->nodes[before + i < 1 ? 0 : before + i > last ? last : before + i - 1];
    for (int v = 0; v < UNKNOWN_VECTORS; v++) {
        lanes own = around[1]->unknowns.vectors[v];
        out->unknowns.vectors[v] = own + (weights[0] * (around[0]->unknowns.vectors[v] - own) +
                                          weights[2] * (around[2]->unknowns.vectors[v] - own) +
                                          weights[3] * (around[3]->unknowns.vectors[v] - own));
    }
    out->awake = around[1]->awake | around[2]->awake;
}

/* Starts from the solution of a sparser level, or from no correction at all. */
static void start_level(window *work, level *own, const level *sparser) {
    int early = ((work->first_frame - work->origin) % own->stride + own->stride) % own->stride;
    own->first_frame = work->first_frame - early;
    own->count = (early + work->frame_count + own->stride - 2) / own->stride + 1;
    work->solver.nodes = own->nodes;
    work->solver.node_count = own->count;
    work->solver.first_frame = own->first_frame;
    work->solver.terms.stride = own->stride;
    work->solver.relaxes = false;
    for (int i = 0; i < own->count; i++) {
        if (sparser)
            interpolate(sparser, own->first_frame + i * own->stride, &own->nodes[i]);
        else
            own->nodes[i] = (node){0};
        const draft_frame *base = draft_at(work->motion, own->first_frame + i * own->stride);
        for (int side = 0; side < 2; side++) {
            own->nodes[i].lies_flat[side] = base->goals[side].flat > WHOLLY_FLAT;
            if (own->nodes[i].lies_flat[side])
                own->nodes[i].unknowns.of[limb_unknown(side, LIMB_END_PITCH)] = 0;
        }
        own->nodes[i].last_step = (correction){0};
        own->nodes[i].unsettled = ALL_PARTS;
        work->solver.terms.wakes[i] = 0;
    }
}

/* Lays a table's samples over the present level, in step with the origin, and measures them all. */
static void start_offsets(window *work, offset_table *table) {
    const newton *solver = &work->solver;
    int late = ((work->origin - solver->first_frame) % table->stride + table->stride) % table->stride;
    int frames = (solver->node_count - 1) * solver->terms.stride - late;
    table->first_frame = solver->first_frame + late;
    table->count = work->motion->body.skin && frames >= 0 ? frames / table->stride + 1 : 0;
    for (int i = 0; i < table->count; i++)
        table->samples[i].count = 0;
    newton_measure_skin(&work->solver, table);
}

static bool step_with_stiffness(window *work, double stiffness, double tolerance) {
    term_list *terms = &work->solver.terms;
    terms->contact = (spring){stiffness, CONTACT_FORCE};
    terms->ground = terms->clearance = (spring){stiffness / 4, CLEARANCE_FORCE};
    terms->touch = (spring){stiffness / 4, TOUCH_FORCE};
    terms->self = (spring){min_of(stiffness, SELF_STIFFNESS), SELF_FORCE};
    terms->link = (spring){min_of(stiffness, LINK_STIFFNESS), LINK_FORCE};
    terms->most_damping = COARSE_DAMPING;
    terms->violation_m = COARSE_VIOLATION_M * work->motion->body.size;
    return newton_step(&work->solver, tolerance, false);
}

static void solve_rough(window *work) {
    work->solver.violated_tolerance = work->solver.terms.loosens_holds ? COARSE_TOLERANCE : 0;
    work->solver.terms.sparse.count = work->solver.terms.dense.count = 0;
    start_level(work, &work->rough, NULL);
    for (int i = 0; work->solver.terms.loosens_holds && i < work->rough.count; i++) {
        const end_goal *hands =
            draft_at(work->motion, work->rough.first_frame + i * work->rough.stride)->goals + FIRST_ARM_CHAIN;
        work->rough.nodes[i].unsettled = hands[0].hold > 0 || hands[1].hold > 0 ? ALL_PARTS : 0;
    }
    finger_table *fingers = &work->solver.terms.fingers;
    fingers->first_frame = work->rough.first_frame;
    fingers->count = work->motion->body.skin ? work->rough.count : 0;
    for (int i = 0; i < fingers->count; i++)
        fingers->samples[i].is_known = false;
    for (size_t i = 0;
         i < COUNT_OF(rough_stiffnesses) &&
         step_with_stiffness(work, rough_stiffnesses[i], work->solver.terms.loosens_holds ? COARSE_TOLERANCE : 0);)
        i++;
}

static void solve_coarse(window *work) {
    start_level(work, &work->coarse, &work->rough);
    start_offsets(work, &work->solver.terms.sparse);
    bool unsettled = step_with_stiffness(work, rough_stiffnesses[COUNT_OF(rough_stiffnesses) - 1], 0);
    for (int step = 0; step < MOST_COARSE_STEPS && unsettled; step++) {
        if (COARSE_MEASURING_STEPS >> step & 1)
            newton_measure_skin(&work->solver, &work->solver.terms.sparse);
        work->solver.violated_tolerance = VIOLATED_TOLERANCE;
        work->solver.relaxes = step >= 1;
        unsettled = step_with_stiffness(work, COARSE_STIFFNESS, COARSE_TOLERANCE);
    }
}

static snw_vec3 out_of_reach(const window *work, const posed_frame *posed, int chain) {
    snw_vec3 point, miss = terms_goal_miss(posed, chain, &point);
    /* The floor is never given up on. */
    const end_goal *goal = &posed->base->goals[chain];
    miss.y = goal->surface == FLOOR_SURFACE && !goal->is_inferred ? min_of(miss.y, 0) : miss.y;
    double reachable = REACHABLE_M * work->motion->body.size;
    return snw_scale(miss, smoothstep(reachable, 3 * reachable, snw_length(miss)));
}

/* Spreads what a coarse node could not reach over the frames about it. */
static void give_up_at(window *work, const posed_frame *posed, int chain) {
    snw_vec3 miss = posed->base->goals[chain].kind ? out_of_reach(work, posed, chain) : VEC3_ZERO;
    int stride = work->coarse.stride;
    for (int away = 1 - stride; away < stride && snw_dot(miss, miss) > 0; away++) {
        int frame = posed->frame + away - work->first_frame, neighbour = posed->frame + (away < 0 ? -stride : stride);
        if (frame < 0 || frame >= work->frame_count)
            continue;
        double share = draft_at(work->motion, neighbour)->goals[chain].kind ? 1 - fabs((double)away) / stride : 1;
        snw_vec3 *sum = &work->given_up[frame * CHAIN_COUNT + chain];
        *sum = snw_add_scaled(*sum, miss, share);
    }
}

/* Poses up to a batch of evenly spaced nodes. */
static void pose_nodes(const draft *motion, const node *nodes, int count, int first_frame, int stride,
                       posed_batch *out) {
    posing_start(out, motion);
    for (int i = 0; i < count && !posing_add(out, i, first_frame + i * stride, &nodes[i].unknowns);)
        i++;
    posing_apply(out);
}

static void find_given_up(window *work) {
    const level *coarse = &work->coarse;
    memset(work->given_up, 0, (size_t)work->frame_count * CHAIN_COUNT * sizeof *work->given_up);
    for (int first = 0; first < coarse->count; first += LANE_COUNT) {
        posed_batch batch;
        pose_nodes(work->motion, coarse->nodes + first, coarse->count - first,
                   coarse->first_frame + first * coarse->stride, coarse->stride, &batch);
        posing_place_volume(&batch);
        for (int lane = 0; lane < batch.count; lane++)
            for (int chain = 0; chain < CHAIN_COUNT; chain++)
                give_up_at(work, &batch.frames[lane], chain);
    }
}

/* A stiff contact starts and ends with a step in acceleration, which shows at a high rate. Taking off a sixteenth of
 * the fourth difference rounds the step and leaves the rest. */
static void round_corners(level *fine) {
    correction earlier[2];
    for (int i = 0; i + 2 < fine->count; i++)
        for (int v = 0; v < UNKNOWN_VECTORS; v++) {
            node *own = &fine->nodes[i];
            lanes value = own->unknowns.vectors[v], most = lanes_of(MOST_ROUNDING);
            if (i >= 2) {
                lanes far = (earlier[i % 2].vectors[v] - value) + (own[2].unknowns.vectors[v] - value);
                lanes near = (earlier[1 - i % 2].vectors[v] - value) + (own[1].unknowns.vectors[v] - value);
                own->unknowns.vectors[v] -= lanes_min(lanes_max((far - 4 * near) / 16, -most), most);
            }
            earlier[i % 2].vectors[v] = value;
        }
}

static void solve_fine(window *work) {
    term_list *terms = &work->solver.terms;
    double smoothness = assembly_smoothness_weight(work->motion->take->rate_hz);
    find_given_up(work);
    start_level(work, &work->fine, &work->coarse);
    start_offsets(work, &terms->dense);
    for (node *own = work->fine.nodes; own < work->fine.nodes + work->fine.count; own++)
        for (int side = 0; side < 2; side++)
            if (!(own->awake & WAKE_JOINED_ARM << side))
                own->awake &= (uint8_t) ~(WAKE_LIMB << (FIRST_ARM_CHAIN + side));
    terms->is_fine = true;
    /* On every frame a contact must also outweigh the smoothness that resists cancelling the take's jitter. */
    terms->given_up = work->given_up;
    terms->most_damping = FINE_DAMPING;
    terms->violation_m = FINE_VIOLATION_M * work->motion->body.size;
    work->solver.violated_tolerance = FINE_TOLERANCE;
    work->solver.holds_slow_unknowns = true;
    terms->contact = (spring){4 * COARSE_STIFFNESS + 300 * smoothness, INFINITY};
    terms->ground = (spring){COARSE_STIFFNESS + 30 * smoothness, INFINITY};
    terms->clearance = (spring){COARSE_STIFFNESS + 2 * smoothness, FINE_CLEARANCE_FORCE + smoothness / 30};
    terms->link.stiffness += smoothness;
    terms->link.most_force += smoothness / 200;
    terms->self.stiffness = FINE_SELF_STIFFNESS + smoothness * 0.4;
    terms->self.most_force += smoothness / 64;
    terms->touch.stiffness += smoothness;
    terms->touch.most_force += smoothness / 200;
    for (int step = 0; step < MOST_FINE_STEPS; step++) {
        /* A skin is checked once even where nothing moved. */
        if (!newton_step(&work->solver, FINE_TOLERANCE, step > 0) &&
            (step || !work->motion->body.skin || terms->out_of_memory))
            break;
        work->solver.measures_violations = FINE_MEASURING_STEPS >> step & 1;
        terms->doubts_offsets = step == 0 && work->motion->body.skin;
        terms->checks_overlaps = step < MOST_OVERLAP_STEPS && work->motion->body.skin;
        terms->gives_up_links = step >= MOST_LINK_STEPS;
        terms->most_damping *= 2;
        work->solver.holds_slow_unknowns = false;
        work->solver.relaxes = step >= 1;
    }
    for (int pass = 1; pass <= 2 && work->motion->take->rate_hz >= pass * ROUNDING_RATE_HZ; pass++)
        round_corners(&work->fine);
    terms->given_up = NULL;
    terms->doubts_offsets = terms->gives_up_links = terms->checks_overlaps = terms->is_fine = false;
    work->solver.holds_slow_unknowns = false;
}

/* Each window fades in from the corrections that the one before found for the same frames. A loop's first frames wait
 * for its last window. */
typedef struct hand_over {
    node *carried, *opening;
    int length;
    solve_pass pass;
    snw_clip *clip;
} hand_over;

/* The shifts of the path, or of each hand's hold, go to the draft's first scratch arrays. */
static void deliver_shifts(draft *motion, int first_frame, const node *nodes, int count, solve_pass pass) {
    for (int i = 0; i < count; i++) {
        int frame = performance_index(motion->take, first_frame + i);
        const float *travel = nodes[i].unknowns.of + UNKNOWN_TRAVEL;
        motion->scratch[0][frame] =
            pass == PASS_PATH ? snw_scale(snw_v3(travel[0], 0, travel[2]), motion->body.rig->leg_length_m) : VEC3_ZERO;
        motion->scratch[1][frame] = VEC3_ZERO;
    }
    posed_batch batch;
    posing_start(&batch, motion);
    for (int i = 0; pass == PASS_HOLDS && i < count; i++) {
        const end_goal *goals = draft_at(motion, first_frame + i)->goals + FIRST_ARM_CHAIN;
        if (goals[0].may_move || goals[1].may_move)
            posing_add(&batch, i, first_frame + i, &nodes[i].unknowns);
        if (!batch.count || (batch.count < LANE_COUNT && i + 1 < count))
            continue;
        posing_apply(&batch);
        for (const posed_frame *posed = batch.frames; posed < batch.frames + batch.count; posed++)
            for (int side = 0; side < 2; side++)
                motion->scratch[side][performance_index(motion->take, posed->frame)] =
                    snw_sub(posed_point(posed, &batch.ends[FIRST_ARM_CHAIN + side]),
                            posed->base->goals[FIRST_ARM_CHAIN + side].target);
        posing_start(&batch, motion);
    }
}

static void deliver_frames(draft *motion, int first_frame, const node *nodes, int count, const hand_over *fade) {
    snw_clip *clip = fade->clip;
    if (!clip)
        deliver_shifts(motion, first_frame, nodes, count, fade->pass);
    for (int first = 0; clip && first < count; first += LANE_COUNT) {
        posed_batch batch;
        pose_nodes(motion, nodes + first, count - first, first_frame + first, 1, &batch);
        for (const posed_frame *posed = batch.frames; posed < batch.frames + batch.count; posed++) {
            snw_quat rotations[SNW_BODY_BONE_COUNT];
            for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
                rotations[bone] = quat_in_lane(&batch.bones[bone].rotation, posed->lane);
            finish_frame(motion, performance_index(motion->take, posed->frame), posed->pelvis, rotations, clip);
        }
    }
}

static void fade_in(const hand_over *fade, node *nodes) {
    for (int i = 0; i < fade->length; i++) {
        float share = (float)smoothstep(-1, fade->length, i);
        for (int v = 0; v < UNKNOWN_VECTORS; v++) {
            lanes from = fade->carried[i].unknowns.vectors[v], *to = &nodes[i].unknowns.vectors[v];
            *to = from + (*to - from) * share;
        }
    }
}

static void deliver(window *work, frame_range kept, frame_range whole, const hand_over *fade) {
    bool loop = work->motion->take->loop;
    node *nodes = work->fine.nodes + (kept.first - work->first_frame);
    size_t size = (size_t)fade->length * sizeof *nodes;
    if (kept.first > whole.first)
        fade_in(fade, nodes);
    else if (loop)
        memcpy(fade->opening, nodes, size);
    deliver_frames(work->motion, kept.first, nodes, range_length(kept), fade);
    if (kept.last < whole.last || loop)
        memcpy(fade->carried, nodes + range_length(kept), size);
    if (kept.last < whole.last || !loop)
        return;
    fade_in(fade, fade->opening);
    deliver_frames(work->motion, whole.first, fade->opening, fade->length, fade);
}

/* Nodes and windows are laid out from a frame that does not depend on where the take starts: its last, or in a loop the
 * one in which it moves fastest. */
static int find_origin(const snw_performance *take) {
    int origin = take->period - 1;
    double most = 0;
    for (int frame = 0; take->loop && frame < take->period; frame++) {
        double moved = 0;
        for (int chain = 0; chain < CHAIN_COUNT; chain++) {
            snw_vec3 step = snw_sub(performance_bone(take, frame + 1, chain_bone(chain, LINK_END)).position,
                                    performance_bone(take, frame, chain_bone(chain, LINK_END)).position);
            /* Rising counts for more, or a loop that plays forth and back would have two such frames. */
            moved += snw_length(step) + step.y / 2;
        }
        origin = moved > most ? frame : origin;
        most = max_of(moved, most);
    }
    return origin;
}

static void solve_window(window *work, solve_pass pass) {
    work->solver.terms.trunk_only = pass == PASS_PATH;
    work->solver.terms.loosens_holds = pass == PASS_HOLDS;
    solve_rough(work);
    for (int step = 0; pass == PASS_HOLDS && step < LOOSE_STEPS &&
                       step_with_stiffness(work, rough_stiffnesses[COUNT_OF(rough_stiffnesses) - 1], COARSE_TOLERANCE);)
        step++;
    for (int i = 0; pass != PASS_MOTION && i < work->frame_count; i++)
        interpolate(&work->rough, work->first_frame + i, &work->fine.nodes[i]);
    if (pass != PASS_MOTION)
        return;
    solve_coarse(work);
    solve_fine(work);
}

static bool solve_in_windows(draft *motion, solve_pass pass, snw_clip *clip) {
    const snw_performance *take = motion->take;
    int overlap = frames_in(OVERLAP_S, take->rate_hz), windows = take->period / frames_in(WINDOW_S, take->rate_hz) + 1;
    int length = (take->period + windows - 1) / windows;
    hand_over fade = {
        .length = (int)min_of(frames_in(CROSS_FADE_S, take->rate_hz), length), .pass = pass, .clip = clip};
    fade.carried = ALLOCATE(&take->allocator, node, 2 * (size_t)fade.length);
    window work;
    bool done = create_window(&work, motion, length + (take->loop || windows > 1 ? 2 * overlap : 0)) && fade.carried;
    fade.opening = done ? fade.carried + fade.length : NULL;
    work.origin = find_origin(take);
    frame_range whole = {take->loop ? work.origin : 0, take->loop ? work.origin + take->period - 1 : work.origin};
    for (int i = 0; done && i < windows; i++) {
        frame_range kept = {whole.first + (int)((int64_t)take->period * i / windows),
                            whole.first + (int)((int64_t)take->period * (i + 1) / windows) - 1};
        work.first_frame = kept.first - (take->loop || i > 0 ? overlap : 0);
        work.frame_count = kept.last + (take->loop || i + 1 < windows ? overlap : 0) + 1 - work.first_frame;
        solve_window(&work, pass);
        done = !work.solver.terms.out_of_memory && progress_at(motion->meter, (i + 1.0) / windows);
        if (done)
            deliver(&work, kept, whole, &fade);
    }
    release_window(&work);
    memory_release(&take->allocator, fade.carried);
    return done;
}

bool solve_path(draft *motion) {
    const snw_performance *take = motion->take;
    if (!take->has_props)
        return true;
    if (!solve_in_windows(motion, PASS_PATH, NULL))
        return false;
    for (int frame = 0; frame < take->period; frame++)
        motion->frames[frame].pelvis = snw_add(motion->frames[frame].pelvis, motion->scratch[0][frame]);
    return true;
}

bool solve_holds(draft *motion) {
    bool any_free = plan_free_crowded_holds(motion);
    for (int round = 0; round < MOST_HOLD_ROUNDS && any_free; round++) {
        if (!solve_in_windows(motion, PASS_HOLDS, NULL))
            return false;
        any_free = plan_move_holds(motion, SNW_LEFT, motion->scratch[0]);
        any_free |= plan_move_holds(motion, SNW_RIGHT, motion->scratch[1]);
    }
    return true;
}

bool solve_motion(draft *motion, snw_clip *clip) {
    return solve_in_windows(motion, PASS_MOTION, clip);
}

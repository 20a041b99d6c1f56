/* The corrections are found coarse to fine: on sparse nodes with springs that stiffen, and then on every frame.
 * A long take is solved in overlapping windows, and a loop with a piece of itself on each side. Since a correction dies
 * away within two seconds, neither shows in the result. */
#include "retarget/solve.h"

#include "base/memory.h"
#include "retarget/newton.h"

#include <string.h>

#define COARSE_RATE_HZ 20.0
#define WINDOW_S 30.0
#define OVERLAP_S 2.5
#define CROSS_FADE_S 0.5
/* Stiffness and force are in units of style: a limb that is swung by an angle pulls back with twice that angle. */
#define SOFTEST_STIFFNESS 30.0
#define COARSE_STIFFNESS 30000.0
#define STIFFENING 6.0
#define CONTACT_FORCE 40.0
#define CLEARANCE_FORCE 50.0
#define TOUCH_FORCE 14.0
#define SELF_STIFFNESS 150.0
#define SELF_FORCE 1.5
#define COARSE_TOLERANCE 0.01
#define FINE_TOLERANCE 0.002
#define COARSE_DAMPING 15.0
#define FINE_DAMPING 1.0
/* What the coarse solve leaves of a contact beyond this is out of reach, and the fine one does not strain for it. */
#define REACHABLE_M 0.002
enum { MOST_COARSE_STEPS = 24, MOST_FINE_STEPS = 20 };

typedef struct window {
    newton solver;
    draft *motion;
    node *coarse, *fine;
    snw_vec3 *given_up; /* by fine node and chain */
    int coarse_count, stride, first_frame, frame_count;
} window;

static bool create_window(window *work, draft *motion, int most_frames) {
    const snw_allocator *allocator = &motion->take->allocator;
    int stride = frames_in(1 / COARSE_RATE_HZ, motion->take->rate_hz);
    size_t count = (size_t)most_frames + 2;
    *work = (window){.solver = {.terms = {.motion = motion,
                                          .wakes = ALLOCATE(allocator, uint8_t, count),
                                          .strains = ALLOCATE(allocator, bool, count)},
                                .system = {.allocator = allocator}},
                     .motion = motion,
                     .coarse = ALLOCATE(allocator, node, count / (size_t)stride + 2),
                     .fine = ALLOCATE(allocator, node, count),
                     .given_up = ALLOCATE(allocator, snw_vec3, count * CHAIN_COUNT),
                     .stride = stride};
    return work->solver.terms.wakes && work->solver.terms.strains && work->coarse && work->fine && work->given_up;
}

static void release_window(window *work) {
    void *buffers[] = {work->solver.terms.wakes,
                       work->solver.terms.strains,
                       work->solver.terms.rows,
                       work->coarse,
                       work->fine,
                       work->given_up};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(&work->motion->take->allocator, buffers[i]);
    skyline_release(&work->solver.system);
}

static void start_level(window *work, node *nodes, int count, int stride) {
    work->solver.nodes = nodes;
    work->solver.node_count = count;
    work->solver.first_frame = work->first_frame;
    work->solver.terms.stride = stride;
    memset(work->solver.terms.wakes, 0, (size_t)count);
    for (int i = 0; i < count; i++) {
        posing_find_axes(work->motion, draft_at(work->motion, work->first_frame + i * stride), nodes[i].axes);
        nodes[i].unsettled = true;
    }
}

static void solve_coarse(window *work) {
    term_list *terms = &work->solver.terms;
    work->coarse_count = (work->frame_count + work->stride - 2) / work->stride + 1;
    memset(work->coarse, 0, (size_t)work->coarse_count * sizeof *work->coarse);
    start_level(work, work->coarse, work->coarse_count, work->stride);
    terms->most_damping = COARSE_DAMPING;
    double stiffness = SOFTEST_STIFFNESS;
    for (int step = 0; step < MOST_COARSE_STEPS; step++) {
        terms->contact = (spring){stiffness, CONTACT_FORCE};
        terms->ground = terms->clearance = (spring){stiffness / 4, CLEARANCE_FORCE};
        terms->touch = (spring){stiffness / 8, TOUCH_FORCE};
        terms->self = (spring){min_of(stiffness, SELF_STIFFNESS), SELF_FORCE};
        bool stiffest = stiffness == COARSE_STIFFNESS;
        if (!newton_step(&work->solver, stiffest ? COARSE_TOLERANCE : -1, false))
            break;
        stiffness = min_of(stiffness * STIFFENING, COARSE_STIFFNESS);
    }
}

/* A cubic through the coarse nodes. */
static void interpolate(const window *work, int frame, node *out) {
    int before = frame / work->stride, last = work->coarse_count - 1;
    double t = (double)(frame - before * work->stride) / work->stride, u = 1 - t;
    const double weights[4] = {-t * u * u / 2, u * (1 + t - 1.5 * t * t), t * (1 + u - 1.5 * u * u), -u * t * t / 2};
    const double *values[4];
    for (int i = 0; i < 4; i++)
        values[i] = work->coarse[(int)snw_clamp(before + i - 1, 0, last)].unknowns;
    for (int unknown = 0; unknown < UNKNOWN_COUNT; unknown++)
        out->unknowns[unknown] = weights[0] * values[0][unknown] + weights[1] * values[1][unknown] +
                                 weights[2] * values[2][unknown] + weights[3] * values[3][unknown];
    out->awake = work->coarse[before].awake | work->coarse[before < last ? before + 1 : last].awake;
}

static snw_vec3 out_of_reach(const window *work, const posed_frame *posed, int chain) {
    snw_vec3 point, miss = terms_goal_miss(work->motion, posed, chain, &point);
    double reachable = REACHABLE_M * work->motion->body.size;
    return snw_scale(miss, smoothstep(reachable, 3 * reachable, snw_length(miss)));
}

/* Spreads what each coarse node could not reach over the frames about it. */
static void find_given_up(window *work) {
    memset(work->given_up, 0, (size_t)work->frame_count * CHAIN_COUNT * sizeof *work->given_up);
    for (int i = 0; i < work->coarse_count; i++) {
        posed_frame posed;
        int centre = i * work->stride;
        posing_apply(work->motion, work->first_frame + centre, work->coarse[i].axes, work->coarse[i].unknowns, &posed);
        for (int chain = 0; chain < CHAIN_COUNT; chain++) {
            snw_vec3 miss = posed.base->goals[chain].kind ? out_of_reach(work, &posed, chain) : VEC3_ZERO;
            for (int away = 1 - work->stride; away < work->stride && snw_dot(miss, miss) > 0; away++) {
                int frame = centre + away,
                    neighbour = work->first_frame + centre + (away < 0 ? -work->stride : work->stride);
                if (frame < 0 || frame >= work->frame_count)
                    continue;
                double share =
                    draft_at(work->motion, neighbour)->goals[chain].kind ? 1 - fabs((double)away) / work->stride : 1;
                snw_vec3 *sum = &work->given_up[frame * CHAIN_COUNT + chain];
                *sum = snw_add_scaled(*sum, miss, share);
            }
        }
    }
}

static void solve_fine(window *work) {
    term_list *terms = &work->solver.terms;
    double smoothness = newton_smoothness_weight(work->motion->take->rate_hz);
    find_given_up(work);
    for (int frame = 0; frame < work->frame_count; frame++)
        interpolate(work, frame, &work->fine[frame]);
    start_level(work, work->fine, work->frame_count, 1);
    /* On every frame a contact must also outweigh the smoothness that resists cancelling the take's jitter. */
    terms->given_up = work->given_up;
    terms->most_damping = FINE_DAMPING;
    terms->contact = (spring){4 * COARSE_STIFFNESS + 300 * smoothness, INFINITY};
    terms->ground = (spring){COARSE_STIFFNESS + 30 * smoothness, INFINITY};
    terms->clearance = (spring){COARSE_STIFFNESS + 2 * smoothness, CLEARANCE_FORCE + smoothness / 200};
    terms->touch.stiffness += smoothness;
    terms->touch.most_force += smoothness / 200;
    for (int step = 0; step < MOST_FINE_STEPS && newton_step(&work->solver, FINE_TOLERANCE, step > 0); step++)
        terms->most_damping *= 2;
    terms->given_up = NULL;
}

/* Where a window overlaps the one before, `carried` holds that one's corrections for the frames of the fade. */
typedef struct hand_over {
    double (*carried)[UNKNOWN_COUNT];
    int fade_frames;
} hand_over;

static void deliver(window *work, frame_range kept, const hand_over *fade, snw_clip *clip) {
    for (int frame = kept.first; frame <= kept.last; frame++) {
        node *own = &work->fine[frame - work->first_frame];
        int into = frame - kept.first;
        for (int unknown = 0; unknown < UNKNOWN_COUNT && kept.first > 0 && into < fade->fade_frames; unknown++)
            own->unknowns[unknown] =
                mix(fade->carried[into][unknown], own->unknowns[unknown], smoothstep(0, fade->fade_frames, into));
        if (!clip) {
            double leg = work->motion->body.rig->leg_length_m;
            work->motion->scratch[0][frame] =
                snw_v3(leg * own->unknowns[UNKNOWN_TRAVEL], 0, leg * own->unknowns[UNKNOWN_TRAVEL + 2]);
            continue;
        }
        posed_frame posed;
        posing_apply(work->motion, frame, own->axes, own->unknowns, &posed);
        finish_frame(work->motion, frame, posed.bones, false, clip);
    }
    int next = kept.last + 1 - work->first_frame;
    for (int i = 0; i < fade->fade_frames && next + i < work->frame_count; i++)
        memcpy(fade->carried[i], work->fine[next + i].unknowns, sizeof fade->carried[i]);
}

/* With no clip, it solves the path alone and leaves its shifts in the draft's first scratch array. */
static bool solve_in_windows(draft *motion, snw_clip *clip) {
    const snw_performance *take = motion->take;
    int overlap = frames_in(OVERLAP_S, take->rate_hz), windows = take->period / frames_in(WINDOW_S, take->rate_hz) + 1;
    int length = (take->period + windows - 1) / windows;
    hand_over fade = {.fade_frames = frames_in(CROSS_FADE_S, take->rate_hz)};
    fade.carried = memory_allocate(&take->allocator, (size_t)fade.fade_frames, sizeof *fade.carried);
    window work;
    bool done = create_window(&work, motion, length + (take->loop || windows > 1 ? 2 * overlap : 0)) && fade.carried;
    work.solver.terms.trunk_only = !clip;
    for (int first = 0; done && first < take->period; first += length) {
        frame_range kept = {first, first + length < take->period ? first + length - 1 : take->period - 1};
        work.first_frame = take->loop || first > overlap ? first - overlap : 0;
        work.frame_count = (take->loop || kept.last + overlap < take->period ? kept.last + overlap + 1 : take->period) -
                           work.first_frame;
        solve_coarse(&work);
        for (int frame = 0; !clip && frame < work.frame_count; frame++)
            interpolate(&work, frame, &work.fine[frame]);
        if (clip)
            solve_fine(&work);
        done = !work.solver.terms.out_of_memory;
        if (done)
            deliver(&work, kept, &fade, clip);
    }
    release_window(&work);
    memory_release(&take->allocator, fade.carried);
    return done;
}

bool solve_path(draft *motion) {
    const snw_performance *take = motion->take;
    if (!take->has_props)
        return true;
    if (!solve_in_windows(motion, NULL))
        return false;
    for (int frame = 0; frame < take->period; frame++)
        motion->frames[frame].pelvis = snw_add(motion->frames[frame].pelvis, motion->scratch[0][frame]);
    return true;
}

bool solve_motion(draft *motion, snw_clip *clip) {
    return solve_in_windows(motion, clip);
}

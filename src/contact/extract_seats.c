/* A trunk that stays at one height, and that the limbs could not be holding there, rests on a seat or a bed. With no
 * scene that is inferred, and among props it is the one underneath. */
#include "contact/extract_touches.h"

#include "base/error.h"
#include "base/memory.h"
#include "contact/audit.h"

#define SPEED_REACH_S 0.1
#define RISING_M_S 0.12
#define SHIFTING_M_S 0.25
#define BRIDGE_S 0.5
#define SEAT_LEAST_S 0.25
#define UNBALANCED_LEAST_S 0.15
/* The centre of mass lies this far from the feet, along the floor, before they cannot bear it. */
#define UNBALANCED_M 0.07
/* Cosines from straight down or up: a seated thigh, and a lying trunk. */
#define SEATED_THIGH_COSINE 0.82
#define LYING_COSINE 0.4
/* A hand this far above the hips may be what holds the body up. */
#define HANGING_M 0.25
#define HAND_ON_BODY_M 0.04

static snw_vec3 centre_of_mass(posed_body body) {
    snw_vec3 sum = VEC3_ZERO;
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        capsule volume = capsule_of(body, bone);
        sum = snw_add_scaled(sum, snw_lerp(volume.start, volume.end, 0.5), body.shape->rig->bones[bone].mass_share);
    }
    return sum;
}

/* How far the centre of mass lies behind the heels of the feet that are down, across the way that the hips face. */
static bool is_unbalanced(const touch_search *job, int frame) {
    const snw_performance *take = job->take;
    const body_frame *own = performance_frame(take, frame);
    snw_vec3 back = snw_cross(snw_rotate(own->bones[SNW_BONE_HIPS].rotation, VEC3_RIGHT), VEC3_UP);
    snw_vec3 centre = centre_of_mass(posed_performer(take, frame));
    for (int side = 0; side < 2; side++)
        if (search_is_held(job, SNW_LIMB_LEFT_FOOT + side, frame) &&
            min_of(snw_dot(snw_sub(centre, own->heels[side]), back), snw_dot(snw_sub(centre, own->ends[side]), back)) <
                UNBALANCED_M * take->body.size)
            return false;
    return true;
}

static bool hands_may_bear_it(const touch_search *job, int frame) {
    const body_frame *own = performance_frame(job->take, frame);
    for (int side = 0; side < 2; side++) {
        double height = own->ends[FIRST_ARM_CHAIN + side].y, size = job->take->body.size;
        if (search_is_held(job, SNW_LIMB_LEFT_KNEE + side, frame) ||
            search_is_held(job, SNW_LIMB_LEFT_LEG + side, frame) ||
            search_is_held(job, SNW_LIMB_LEFT_ARM + side, frame) ||
            (search_is_held(job, SNW_LIMB_LEFT_HAND + side, frame) &&
             (height < 1.5 * FOOTING_M * size || height > own->bones[SNW_BONE_HIPS].position.y + HANGING_M * size) &&
             nearest_bones(posed_performer(job->take, frame), bones_of_limb(SNW_LIMB_LEFT_HAND + side),
                           posed_performer(job->take, frame), TRUNK_BONE_SET | bones_of_limb(SNW_LIMB_HEAD))
                     .gap.distance > HAND_ON_BODY_M * size))
            return true;
    }
    return false;
}

static bool has_posture(const touch_search *job, snw_limb limb, int frame) {
    const snw_pose *bones = performance_bones(job->take, frame);
    double thighs[2];
    for (int side = 0; side < 2; side++)
        thighs[side] = snw_rotate(bones[leg_bone(side, LINK_UPPER)].rotation, VEC3_UP).y;
    double upright = snw_rotate(bones[SNW_BONE_CHEST].rotation, VEC3_UP).y;
    double facing = snw_rotate(bones[SNW_BONE_CHEST].rotation, VEC3_FORWARD).y;
    if (limb == SNW_LIMB_SEAT)
        return max_of(thighs[0], thighs[1]) < SEATED_THIGH_COSINE + 0.1 &&
               min_of(thighs[0], thighs[1]) < SEATED_THIGH_COSINE && (upright > LYING_COSINE || facing > 0);
    if (fabs(upright) > LYING_COSINE)
        return false;
    return limb == SNW_LIMB_BACK ? facing > 0.5
                                 : facing < -0.5 && max_of(fabs(thighs[0]), fabs(thighs[1])) < LYING_COSINE &&
                                       min_of(sole_height(job->take, 0, frame), sole_height(job->take, 1, frame)) >
                                           FOOTING_M * job->take->body.size;
}

static bool may_rest(const touch_search *job, snw_limb limb, int frame) {
    const snw_performance *take = job->take;
    if (search_is_held(job, limb, frame) || !has_posture(job, limb, frame))
        return false;
    int reach = frames_in(SPEED_REACH_S, take->rate_hz);
    snw_vec3 velocity = snw_scale(snw_sub(limb_point(take, limb, frame + reach), limb_point(take, limb, frame - reach)),
                                  take->rate_hz / (2 * reach) / take->body.size);
    return fabs(velocity.y) < RISING_M_S && snw_length(velocity) < SHIFTING_M_S && !hands_may_bear_it(job, frame) &&
           limb_gap(take, limb, SNW_SPAN_PRESS, frame, take->surfaces).distance > 1.5 * FOOTING_M * take->body.size;
}

static bool needs_support(const touch_search *job, snw_limb limb, frame_range range) {
    int unbalanced = 0, enough = frames_in(UNBALANCED_LEAST_S, job->take->rate_hz);
    for (int frame = range.first; frame <= range.last && unbalanced < enough; frame++)
        unbalanced += limb != SNW_LIMB_SEAT || is_unbalanced(job, frame);
    return unbalanced >= enough && range_length(range) >= frames_in(SEAT_LEAST_S, job->take->rate_hz);
}

/* With the feet off the floor, any still hand was taken to hold on. One that lies on the seated body does not. */
static void drop_false_grips(touch_search *job) {
    const snw_performance *take = job->take;
    for (int i = job->script->span_count - 1; i >= 0; i--) {
        const snw_span *span = &job->script->spans[i];
        int key = range_key_frame(take, performance_range(take, span));
        bone_set body = AXIAL_BONE_SET | BOTH_SIDES(UPPER_LEG) | BOTH_SIDES(LOWER_LEG);
        if (span->type == SNW_SPAN_GRIP &&
            (search_is_held(job, SNW_LIMB_SEAT, key) || search_is_held(job, SNW_LIMB_BACK, key)) &&
            nearest_bones(posed_performer(take, key), bones_of_limb(span->limb), posed_performer(take, key), body)
                    .gap.distance < HAND_ON_BODY_M * take->body.size)
            script_remove(job->script, i);
    }
}

/* Where no foot ever stands on the floor, the floor was misjudged, and heights say nothing. */
static bool ever_stands(const touch_search *job) {
    for (int frame = 0; frame < job->take->period; frame++)
        for (int side = 0; side < 2; side++)
            if (search_is_held(job, SNW_LIMB_LEFT_FOOT + side, frame) &&
                sole_height(job->take, side, frame) < FOOTING_M * job->take->body.size)
                return true;
    return false;
}

/* Among props, a rest that has a span anywhere, of any part of the trunk, is accounted for. */
static bool is_borne(const touch_search *job, frame_range range) {
    for (int frame = range.first - 1; job->take->has_props && frame <= range.last + 1; frame++)
        for (snw_limb limb = SNW_LIMB_SEAT; limb <= SNW_LIMB_CHEST; limb++)
            if (search_is_held(job, limb, frame))
                return true;
    return false;
}

/* Fills `runs` with the stretches in which this limb needs a support and has no span. */
static snw_status find_rests(touch_search *job, snw_limb limb) {
    bool stands = ever_stands(job);
    for (int frame = 0; frame < job->take->period; frame++)
        job->labels[frame] = stands && may_rest(job, limb, frame);
    RETURN_IF_FAILED(search_find_runs(job, BRIDGE_S));
    int kept = 0;
    for (int i = 0; i < job->runs.count; i++)
        if (needs_support(job, limb, job->runs.items[i]) && !is_borne(job, job->runs.items[i]))
            job->runs.items[kept++] = job->runs.items[i];
    job->runs.count = kept;
    return SNW_OK;
}

static int find_prop_under(const snw_performance *take, snw_limb limb, int frame) {
    int best = NO_SURFACE;
    double highest = -INFINITY;
    for (int i = 0; i < take->surface_count; i++) {
        const surface *solid = &take->surfaces[i];
        if (solid->kind == SURFACE_FLOOR || solid->path || !solid->name[0])
            continue;
        seat_top top = seat_top_under(take, limb, frame, solid);
        if (top.rise_m != 0 && top.height_m > highest) {
            highest = top.height_m;
            best = i;
        }
    }
    return best;
}

snw_status extract_seats(touch_search *job) {
    const snw_performance *take = job->take;
    for (snw_limb limb = SNW_LIMB_SEAT; limb <= SNW_LIMB_CHEST; limb++) {
        RETURN_IF_FAILED(find_rests(job, limb));
        for (int i = 0; i < job->runs.count; i++) {
            frame_range range = job->runs.items[i];
            int support = take->has_props ? find_prop_under(take, limb, range_key_frame(take, range)) : FLOOR_SURFACE;
            snw_span span = span_make(limb, SNW_SPAN_PRESS);
            span.prop = support > FLOOR_SURFACE ? take->surfaces[support].name : NULL;
            performance_set_times(take, range, &span);
            if (support != NO_SURFACE && audit_alone(take, &span).ok)
                RETURN_IF_FAILED(
                    script_add_derived(job->script, take, limb, SNW_SPAN_PRESS, range, support, job->error));
        }
    }
    search_mark_held(job);
    if (!take->has_props)
        drop_false_grips(job);
    return SNW_OK;
}

bool find_missing_seat(const snw_performance *take, const snw_script *script, snw_span *out_span) {
    size_t count = (size_t)take->period;
    touch_search job = {take, (snw_script *)script, .held = ALLOCATE(&take->allocator, uint32_t, count),
                        .labels = ALLOCATE(&take->allocator, uint8_t, count)};
    bool done = job.held && job.labels;
    if (done)
        search_mark_held(&job);
    done = done && find_rests(&job, SNW_LIMB_SEAT) == SNW_OK;
    *out_span = span_make(SNW_LIMB_SEAT, SNW_SPAN_PRESS);
    out_span->start_s = NAN;
    if (done && job.runs.count)
        performance_set_times(take, job.runs.items[0], out_span);
    void *buffers[] = {job.held, job.labels, job.runs.items};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(&take->allocator, buffers[i]);
    return done;
}

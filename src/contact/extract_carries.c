/* Two hands carry one thing while they are held out, keep their distance, and move together. */
#include "contact/extract_touches.h"

#include "base/error.h"

#define WINDOW_S 0.4
#define BRIDGE_S 0.3
#define CARRY_LEAST_S 0.8
#define CARRY_LEAST_TRAVEL_M 0.3
#define NARROWEST_M 0.12
#define WIDEST_M 1.0
/* Within a window, the palms' distance changes by less than the first, and the place of each in the other's space by
 * less than the second. */
#define WIDTH_CHANGE_M 0.035
#define PLACE_CHANGE_M 0.2
#define HELD_OUT_M 0.15
#define WIDTH_RANGE_M 0.045
#define STEADY_SHARE 0.6

static bool is_held_out(const touch_search *job, int frame) {
    const snw_performance *take = job->take;
    const body_frame *own = performance_frame(take, frame);
    snw_vec3 line = carry_line(take, frame);
    double width = snw_length(line), size = take->body.size, facing = 0, ahead = 0;
    if (width < NARROWEST_M * size || width > WIDEST_M * size)
        return false;
    snw_vec3 across = snw_rotate(own->bones[SNW_BONE_UPPER_CHEST].rotation, VEC3_RIGHT);
    snw_vec3 forward = snw_cross(VEC3_UP, snw_rotate(own->bones[SNW_BONE_HIPS].rotation, VEC3_RIGHT));
    for (int side = 0; side < 2; side++) {
        if (search_is_held(job, SNW_LIMB_LEFT_HAND + side, frame))
            return false;
        ahead += snw_dot(snw_sub(own->ends[FIRST_ARM_CHAIN + side], own->bones[SNW_BONE_HIPS].position), forward) / 2;
        snw_vec3 back = snw_rotate(own->bones[arm_bone(side, LINK_END)].rotation, VEC3_UP);
        facing += (max_of(snw_dot(back, line) / width * (side ? -1 : 1), 0) + max_of(-back.y, 0)) / 2;
    }
    /* Palms press a box between them, or bear it from below. On a rifle, one hand is ahead of the other. */
    return ahead > HELD_OUT_M * size && (facing > 0.6 || fabs(snw_dot(line, across)) < 0.75 * width);
}

static bool is_steady(const snw_performance *take, int frame) {
    int reach = frames_in(WINDOW_S / 2, take->rate_hz);
    snw_vec3 line = carry_line(take, frame);
    snw_vec3 place = snw_unrotate(performance_bone(take, frame, SNW_BONE_RIGHT_HAND).rotation, line);
    for (int other = frame - reach; other <= frame + reach; other += 2 * reach) {
        snw_vec3 moved = carry_line(take, other);
        if (fabs(snw_length(moved) - snw_length(line)) > WIDTH_CHANGE_M * take->body.size ||
            snw_distance(snw_unrotate(performance_bone(take, other, SNW_BONE_RIGHT_HAND).rotation, moved), place) >
                PLACE_CHANGE_M * take->body.size)
            return false;
    }
    return true;
}

/* The longest stretch from `first` on in which the hands keep one distance. */
static frame_range keep_width(const snw_performance *take, int first, int last) {
    double least = INFINITY, most = 0;
    for (int frame = first; frame <= last; frame++) {
        least = min_of(snw_length(carry_line(take, frame)), least);
        most = max_of(snw_length(carry_line(take, frame)), most);
        if (most - least > WIDTH_RANGE_M * take->body.size)
            return (frame_range){first, frame - 1};
    }
    return (frame_range){first, last};
}

/* Hands that have come to rest on something fixed, such as a pole, only travelled on their way there. */
static bool travels(const snw_performance *take, frame_range range) {
    while (range.first < range.last && !is_steady(take, range.first))
        range.first++;
    while (range.first < range.last && !is_steady(take, range.last))
        range.last--;
    double farthest[2] = {0, 0};
    for (int frame = range.first; frame <= range.last; frame++)
        for (int side = 0; side < 2; side++)
            farthest[side] = max_of(snw_distance(limb_point(take, SNW_LIMB_LEFT_HAND + side, frame),
                                                 limb_point(take, SNW_LIMB_LEFT_HAND + side, range.first)),
                                    farthest[side]);
    return min_of(farthest[0], farthest[1]) > CARRY_LEAST_TRAVEL_M * take->body.size;
}

/* Hands may shift on what they carry, so each stretch at one distance is a span. */
static snw_status add_carries(touch_search *job, frame_range whole) {
    const snw_performance *take = job->take;
    int steady = 0, least = frames_in(CARRY_LEAST_S, take->rate_hz);
    for (int frame = whole.first; frame <= whole.last; frame++)
        steady += is_steady(take, frame);
    if (steady < STEADY_SHARE * range_length(whole) || !travels(take, whole))
        return SNW_OK;
    for (int first = whole.first; first + least <= whole.last + 1; first++) {
        frame_range range = is_steady(take, first) ? keep_width(take, first, whole.last) : (frame_range){first, first};
        while (range.last > first && !is_steady(take, range.last))
            range.last--;
        if (range_length(range) < least)
            continue;
        snw_span span = span_make(SNW_LIMB_LEFT_HAND, SNW_SPAN_CARRY);
        performance_set_times(take, range, &span);
        span.width_m = carry_width(take, performance_range(take, &span));
        RETURN_IF_FAILED(snw_add_span(job->script, &span, job->error));
        first = range.last + frames_in(BRIDGE_S, take->rate_hz);
    }
    return SNW_OK;
}

snw_status extract_carries(touch_search *job) {
    for (int frame = 0; frame < job->take->period; frame++)
        job->labels[frame] = is_held_out(job, frame);
    RETURN_IF_FAILED(search_find_runs(job, BRIDGE_S));
    for (int i = 0; i < job->runs.count; i++)
        RETURN_IF_FAILED(add_carries(job, job->runs.items[i]));
    return SNW_OK;
}

#include "retarget/sections.h"

#include "base/memory.h"
#include "contact/span_measure.h"
#include "humanoid/rig.h"
#include "retarget/solve.h"

/* What happens further than this from a seam does not show there. */
#define INFLUENCE_S 4.0
/* A contact is planned from this much of the motion before and after it. */
#define CONTEXT_S 1.5
#define CROSS_FADE_S 0.5

/* Whether they overlap, or one follows straight on the other. */
static bool ranges_meet(frame_range a, frame_range b) {
    return a.first <= b.last + 1 && b.first <= a.last + 1;
}

static frame_range range_around(frame_range a, frame_range b) {
    return (frame_range){a.first < b.first ? a.first : b.first, a.last > b.last ? a.last : b.last};
}

/* Spans of one kind that follow straight on each other are planned as one hold. */
static frame_range whole_hold(const snw_performance *take, const snw_script *script, const snw_span *span) {
    frame_range hold = performance_range(take, span);
    for (int length = 0; length < range_length(hold);) {
        length = range_length(hold);
        for (const snw_span *other = script->spans; other < script->spans + script->span_count; other++)
            if (other->limb == span->limb && other->type == span->type &&
                ranges_meet(hold, performance_range(take, other)))
                hold = range_around(hold, performance_range(take, other));
    }
    return hold;
}

/* The frames that the sections on both sides of a seam need. */
static frame_range overlap_at(const snw_performance *take, const snw_script *script, int seam) {
    int reach = frames_in(INFLUENCE_S, take->rate_hz), context = frames_in(CONTEXT_S, take->rate_hz);
    frame_range near = {seam - reach, seam + reach}, all = near;
    for (int i = 0; i < snw_get_span_count(script); i++)
        if (ranges_meet(near, performance_range(take, &script->spans[i])))
            all = range_around(all, whole_hold(take, script, &script->spans[i]));
    return (frame_range){performance_index(take, all.first - context), performance_index(take, all.last + context)};
}

/* The first frame from this one on that can be a seam. A hand's hold that no prop fixes may be moved by the solve, and
 * not just alike in both sections, so a seam lies in none. */
static int find_seam(const snw_performance *take, const snw_script *script, int seam) {
    int fade = frames_in(CROSS_FADE_S, take->rate_hz);
    for (int tried = -1; tried < seam && seam < take->period;) {
        tried = seam;
        for (int i = 0; i < snw_get_span_count(script); i++) {
            const snw_span *span = &script->spans[i];
            frame_range range = performance_range(take, span);
            if (limb_is_hand(span->limb) && !span->prop && !span_joins_limbs(span) &&
                ranges_meet(range, (frame_range){seam - fade, seam}))
                seam = range.last + fade + 2;
        }
    }
    return seam;
}

static bool cut_take(section *out, const snw_performance *whole, frame_range range) {
    snw_performance *take = &out->take;
    take->take = out->own_clip = clip_copy_frames(whole->take, range.first, range_length(range));
    take->frame_count = take->period = range_length(range);
    take->duration_s = (take->frame_count - 1) / take->rate_hz;
    take->cache = NULL;
    take->frames = ALLOCATE(&whole->allocator, body_frame, (size_t)take->frame_count);
    take->surfaces = ALLOCATE(&whole->allocator, surface, (size_t)take->surface_count);
    if (!take->take || !take->frames || !take->surfaces)
        return false;
    for (int frame = 0; frame < take->frame_count; frame++)
        performance_read_body(take, frame, true, &take->frames[frame]);
    for (int i = 0; i < take->surface_count; i++) {
        surface *solid = &take->surfaces[i];
        *solid = whole->surfaces[i];
        if (!solid->path)
            continue;
        int passed = range.first < solid->path_count ? range.first : solid->path_count - 1;
        solid->path += passed;
        solid->path_count -= passed;
    }
    return true;
}

/* A span that the section would cut short is far from all that it keeps, and is left out. */
static bool cut_script(section *out, const snw_performance *whole, const snw_script *script) {
    if (snw_create_script(&whole->allocator, &out->script, NULL) != SNW_OK)
        return false;
    for (int i = 0; i < script->span_count; i++) {
        snw_span span = script->spans[i];
        frame_range own = performance_range(whole, &span), range = {own.first - out->first, own.last - out->first};
        if (range.first < 0 || range.last >= out->take.period || !span_can_be_met(whole, &span))
            continue;
        performance_set_times(&out->take, range, &span);
        if (snw_add_span(out->script, &span, NULL) == SNW_NO_MEMORY)
            return false;
    }
    return script_carry_style(out->script, &out->take, script, whole, out->first);
}

bool section_cut(section *out, const snw_performance *whole, const snw_script *script, int start, int length) {
    frame_range range = start > 0 ? overlap_at(whole, script, start) : (frame_range){0, 0};
    /* The next seam comes after the contacts of this one, so that a long contact is not solved again and again. */
    int seam = whole->period - range.last > length + length / 4 ? find_seam(whole, script, range.last + length)
                                                                : whole->period;
    range.last = overlap_at(whole, script, seam).last;
    /* Its nodes then lie where the whole take's would. */
    range.last += (whole->period - 1 - range.last) % solve_grid_frames(whole->rate_hz);
    *out = (section){
        .take = *whole, .first = range.first, .kept = {start, range.last + 1 < whole->period ? seam - 1 : range.last}};
    return cut_take(out, whole, range) && (!script || cut_script(out, whole, script));
}

void section_release(section *own) {
    memory_release(&own->take.allocator, own->take.frames);
    memory_release(&own->take.allocator, own->take.surfaces);
    snw_destroy_clip(own->own_clip);
    snw_destroy_script(own->script);
}

void section_join(const section *own, const snw_clip *solved, snw_clip *clip) {
    int start = own->kept.first, fade = start > 0 ? frames_in(CROSS_FADE_S, own->take.rate_hz) : 0;
    for (int frame = start - fade; frame <= own->kept.last; frame++)
        clip_blend_frame(clip, frame, solved, frame - own->first, smoothstep(start - fade - 1, start, frame));
}

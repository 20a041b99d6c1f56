#include "sinew/retarget.h"

#include "base/def.h"
#include "base/error.h"
#include "contact/extract_touches.h"
#include "contact/frame_cache.h"
#include "contact/skin.h"
#include "humanoid/rig.h"
#include "retarget/joint_match.h"
#include "retarget/laps.h"
#include "retarget/pair.h"
#include "retarget/sections.h"
#include "retarget/solve.h"

enum { SECTION_FRAMES = MOST_HELD_FRAMES / 2 };

static const snw_retarget_def default_def = {0};

void snw_init_retarget_def(snw_retarget_def *def, size_t size) {
    def_init(def, size, &default_def, sizeof default_def);
}

static bool create_clip(const snw_performance *take, const snw_rig *body, const uint8_t *tracks, snw_clip **out_clip) {
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = body;
    def.tracks = tracks;
    def.frame_count = take->frame_count;
    def.frame_rate_hz = take->rate_hz;
    return snw_create_clip(&def, out_clip, NULL) == SNW_OK;
}

static bool plan(draft *motion, const snw_script *script) {
    plan_seats(motion, script);
    return solve_path(motion) && draft_plan_contacts(motion, script) && solve_holds(motion);
}

static bool solve(draft *motion, const snw_performance *take, const snw_script *script, const snw_rig *body,
                  snw_clip *clip, progress *meter) {
    if (!progress_part(meter, 0.1) || !draft_transfer(motion, take, script, body) || !progress_at(meter, 1))
        return false;
    motion->meter = meter;
    if (script)
        return progress_part(meter, 0.2) && plan(motion, script) && progress_part(meter, 0.95) &&
               solve_motion(motion, clip);
    finish_unsolved(motion, clip);
    return true;
}

/* False when memory is out. */
static bool warn(const snw_retarget_def *def) {
    body_shape body;
    body_shape_measure(def->body, &body);
    if (def->script && skin_attach(&body, def->body) && skin_is_markers(&body))
        log_write(&def->log, SNW_LOG_WARNING,
                  "the body's mesh reaches far under its soles at rest, so it is not taken for skin: contacts go by "
                  "capsules, and self_penetration is not measured");
    const snw_performance *take = def->performance;
    if (!def->script || !take->has_props || !take->finds_touches)
        return true;
    snw_span seat;
    if (!find_missing_seat(take, def->script, &seat))
        return false;
    if (!isnan(seat.start_s))
        log_write(&def->log, SNW_LOG_WARNING,
                  "the performer sits from %.2f to %.2f s, and no span puts them on a prop, so the body sits on air. "
                  "A seat must lie under the hips, within %.0f mm of their height, with its faces up",
                  seat.start_s, seat.end_s, 1000 * SEAT_DOUBT_M * take->body.size);
    return true;
}

static bool fill_at_once(const snw_performance *take, const snw_script *script, const joint_match *match,
                         snw_clip *clip, progress *meter) {
    const snw_rig *body = snw_get_clip_info(clip)->rig;
    draft motion = {.take = take};
    laps unrolled = {0};
    snw_clip *all_laps = NULL;
    bool done = take->lap_turn == 0
                    ? solve(&motion, take, script, body, clip, meter)
                    : laps_unroll(&unrolled, take, script) && create_clip(&unrolled.take, body, NULL, &all_laps) &&
                          solve(&motion, &unrolled.take, unrolled.script, body, all_laps, meter);
    if (done && all_laps)
        laps_close(&unrolled, take, all_laps, clip);
    done = done && joint_match_apply(match, &motion, unrolled.first, take, clip);
    draft_release(&motion);
    snw_destroy_clip(all_laps);
    laps_release(&unrolled);
    return done;
}

static bool fill_in_sections(const snw_retarget_def *def, const joint_match *match, snw_clip *clip, progress *meter) {
    const snw_performance *take = def->performance;
    bool done = true;
    for (int start = 0; done && start < take->period;) {
        section own;
        snw_clip *solved = NULL;
        progress own_meter = progress_start(progress_nested(meter), meter->task);
        done = section_cut(&own, take, def->script, start, SECTION_FRAMES) &&
               progress_part(meter, 0.95 * (own.kept.last + 1) / take->period) &&
               create_clip(&own.take, def->body, match->tracks, &solved) &&
               fill_at_once(&own.take, own.script, match, solved, &own_meter);
        if (done)
            section_join(&own, solved, clip);
        start = own.kept.last + 1;
        snw_destroy_clip(solved);
        section_release(&own);
    }
    return done;
}

static bool fill_clip(const snw_retarget_def *def, const joint_match *match, snw_clip *clip, progress *meter) {
    const snw_performance *take = def->performance;
    bool done = (take->frames ? fill_at_once(take, def->script, match, clip, meter)
                              : fill_in_sections(def, match, clip, meter)) &&
                warn(def);
    clip_raise(clip, -performance_lift_for(take, def->body));
    return done;
}

static snw_status read_def(const snw_retarget_def *given, snw_retarget_def *out, snw_error *error) {
    *out = default_def;
    RETURN_IF_FAILED(def_read(out, sizeof *out, given, "retarget_def", error));
    if (!out->performance || !out->body)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_retarget_def.%s is NULL", out->body ? "performance" : "body");
    return SNW_OK;
}

static progress start_meter(const snw_retarget_def *def) {
    return progress_start(def->progress.report ? def->progress : def->performance->progress, "solve");
}

snw_status snw_retarget(const snw_retarget_def *given, snw_clip **out_clip, snw_error *error) {
    if (!out_clip)
        return error_set(error, SNW_BAD_ARGUMENT, "out_clip is NULL");
    *out_clip = NULL;
    snw_retarget_def def;
    RETURN_IF_FAILED(read_def(given, &def, error));
    progress meter = start_meter(&def);
    joint_match match;
    const snw_performance *take = def.performance;
    def.performance = performance_open(take, USUAL_CACHED_FRAMES);
    bool done = def.performance && joint_match_find(&match, take->take, def.body, &def.log) &&
                create_clip(take, def.body, match.tracks, out_clip) && fill_clip(&def, &match, *out_clip, &meter);
    performance_close(def.performance, take);
    if (done)
        return SNW_OK;
    snw_destroy_clip(*out_clip);
    *out_clip = NULL;
    return progress_status(&meter, error_no_memory(error, "the motion solve"), error);
}

static snw_status check_pair(const snw_retarget_def defs[2], snw_error *error) {
    if (defs[0].performance->partner != defs[1].performance)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the second performance is not the one that the first was given as its partner");
    if (!defs[0].script || !defs[1].script)
        return error_set(error, SNW_BAD_ARGUMENT, "each of a pair needs a script");
    for (int who = 0; who < 2; who++)
        if (defs[who].performance->lap_turn != 0 || snw_length(defs[who].performance->lap_shift) > 0)
            return error_set(error, SNW_UNSUPPORTED, "partners cannot be solved as a loop that travels or turns on");
    if (defs[0].performance->lifted || defs[1].performance->lifted)
        return error_set(error, SNW_UNSUPPORTED,
                         "partners share a floor, and the feet of one hang under it throughout");
    return SNW_OK;
}

static bool fill_pair(const snw_retarget_def defs[2], snw_clip *clips[2], progress *meter) {
    joint_match matches[2];
    draft motions[2] = {{.take = defs[0].performance}, {.take = defs[1].performance}};
    bool done = true;
    for (int who = 0; who < 2; who++) {
        const snw_retarget_def *def = &defs[who];
        done = done && joint_match_find(&matches[who], def->performance->take, def->body, &def->log) &&
               create_clip(def->performance, def->body, matches[who].tracks, &clips[who]) &&
               draft_transfer(&motions[who], def->performance, def->script, def->body);
        motions[who].meter = meter;
    }
    if (done)
        pair_share_space(motions);
    for (int who = 0; who < 2; who++)
        done = done && progress_part(meter, 0.1 * (who + 1)) && plan(&motions[who], defs[who].script);
    done = done && pair_solve(motions, defs[0].script, clips);
    for (int who = 0; who < 2; who++) {
        done = done && joint_match_apply(&matches[who], &motions[who], 0, defs[who].performance, clips[who]) &&
               warn(&defs[who]);
        draft_release(&motions[who]);
    }
    return done;
}

snw_status snw_retarget_pair(const snw_retarget_def *def, const snw_retarget_def *partner_def, snw_clip **out_clip,
                             snw_clip **out_partner_clip, snw_error *error) {
    if (!out_clip || !out_partner_clip)
        return error_set(error, SNW_BAD_ARGUMENT, "out_clip or out_partner_clip is NULL");
    *out_clip = *out_partner_clip = NULL;
    snw_retarget_def defs[2];
    RETURN_IF_FAILED(read_def(def, &defs[0], error));
    RETURN_IF_FAILED(read_def(partner_def, &defs[1], error));
    RETURN_IF_FAILED(check_pair(defs, error));
    progress meter = start_meter(&defs[0]);
    snw_clip *clips[2] = {NULL, NULL};
    const snw_performance *take = defs[0].performance, *opened = performance_open(take, USUAL_CACHED_FRAMES);
    defs[0].performance = opened;
    defs[1].performance = opened ? opened->partner : NULL;
    bool done = opened && fill_pair(defs, clips, &meter);
    performance_close(opened, take);
    if (!done) {
        snw_destroy_clip(clips[0]);
        snw_destroy_clip(clips[1]);
        return progress_status(&meter, error_no_memory(error, "the motion solve"), error);
    }
    *out_clip = clips[0];
    *out_partner_clip = clips[1];
    return SNW_OK;
}

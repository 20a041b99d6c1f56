#include "sinew/retarget.h"

#include "base/def.h"
#include "base/error.h"
#include "humanoid/rig.h"
#include "retarget/joint_match.h"
#include "retarget/laps.h"
#include "retarget/solve.h"

static const snw_retarget_def default_def = {0};

void snw_init_retarget_def(snw_retarget_def *def, size_t size) {
    def_init(def, size, &default_def, sizeof default_def);
}

static void write_copy(const draft *motion, snw_clip *clip) {
    for (int frame = 0; frame < motion->take->period; frame++)
        finish_frame(motion, frame, motion->frames[frame].pelvis, motion->frames[frame].rotations, clip);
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

static bool solve(draft *motion, const snw_performance *take, const snw_script *script, const snw_rig *body,
                  snw_clip *clip, progress *meter) {
    if (!progress_part(meter, 0.1) || !draft_transfer(motion, take, script, body) || !progress_at(meter, 1))
        return false;
    motion->meter = meter;
    if (script)
        return progress_part(meter, 0.2) && solve_path(motion) && draft_plan_contacts(motion, script) &&
               progress_part(meter, 0.95) && solve_motion(motion, clip);
    write_copy(motion, clip);
    return true;
}

static bool fill_clip(const snw_retarget_def *def, const joint_match *match, snw_clip *clip, progress *meter) {
    const snw_performance *take = def->performance;
    draft motion = {.take = take};
    laps unrolled = {0};
    snw_clip *all_laps = NULL;
    bool done = take->lap_turn == 0 ? solve(&motion, take, def->script, def->body, clip, meter)
                                    : laps_unroll(&unrolled, take, def->script) &&
                                          create_clip(&unrolled.take, def->body, NULL, &all_laps) &&
                                          solve(&motion, &unrolled.take, unrolled.script, def->body, all_laps, meter);
    if (done && all_laps)
        laps_close(&unrolled, take, all_laps, clip);
    done = done && joint_match_apply(match, &motion, unrolled.first, take, clip);
    clip_raise(clip, -performance_lift_for(take, def->body));
    draft_release(&motion);
    snw_destroy_clip(all_laps);
    laps_release(&unrolled);
    return done;
}

snw_status snw_retarget(const snw_retarget_def *given, snw_clip **out_clip, snw_error *error) {
    if (!out_clip)
        return error_set(error, SNW_BAD_ARGUMENT, "out_clip is NULL");
    *out_clip = NULL;
    snw_retarget_def def = default_def;
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "retarget_def", error));
    if (!def.performance || !def.body)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_retarget_def.%s is NULL", def.body ? "performance" : "body");
    progress meter = progress_start(def.progress.report ? def.progress : def.performance->progress, "solve");
    joint_match match;
    if (joint_match_find(&match, def.performance->take, def.body, &def.log) &&
        create_clip(def.performance, def.body, match.tracks, out_clip) && fill_clip(&def, &match, *out_clip, &meter))
        return SNW_OK;
    snw_destroy_clip(*out_clip);
    *out_clip = NULL;
    return progress_status(&meter, error_no_memory(error, "the motion solve"), error);
}

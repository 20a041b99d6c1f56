#include "sinew/retarget.h"

#include "base/def.h"
#include "base/error.h"
#include "retarget/solve.h"

static const snw_retarget_def default_def = {0};

void snw_init_retarget_def(snw_retarget_def *def, size_t size) {
    def_init(def, size, &default_def, sizeof default_def);
}

static void write_copy(const draft *motion, snw_clip *clip) {
    for (int frame = 0; frame < motion->take->period; frame++)
        finish_frame(motion, frame, motion->frames[frame].pelvis, motion->frames[frame].rotations, clip);
}

static bool fill_clip(const snw_retarget_def *def, snw_clip *clip) {
    draft motion;
    bool done = draft_transfer(&motion, def->performance, def->script, def->body);
    if (done && def->script)
        done = solve_path(&motion) && draft_plan_contacts(&motion, def->script) && solve_motion(&motion, clip);
    else if (done)
        write_copy(&motion, clip);
    draft_release(&motion);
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
    snw_clip_def clip_def;
    snw_init_clip_def(&clip_def, sizeof clip_def);
    clip_def.rig = def.body;
    clip_def.frame_count = def.performance->frame_count;
    clip_def.frame_rate_hz = def.performance->rate_hz;
    RETURN_IF_FAILED(snw_create_clip(&clip_def, out_clip, error));
    if (fill_clip(&def, *out_clip))
        return SNW_OK;
    snw_destroy_clip(*out_clip);
    *out_clip = NULL;
    return error_no_memory(error, "the motion solve");
}

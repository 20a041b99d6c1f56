#include "edit_flags.h"

#include "sinew/math.h"

#include <string.h>

const cli_flag *cli_edit_flags(cli_edit *edit) {
    *edit = (cli_edit){0};
    snw_edit_def *def = &edit->def;
    snw_init_edit_def(def, sizeof *def);
    const cli_flag flags[CLI_EDIT_FLAG_COUNT] = {
        {"--from", NULL, "S", "start this many seconds into the take", .number = &def->from_s, .least = 0, .most = 1e9},
        {"--to", NULL, "S", "end at this time of the take", .number = &def->to_s, .least = 0, .most = 1e9},
        {"--rate", NULL, "HZ", "frames a second of the result (default: the take's)", .number = &def->frame_rate_hz,
         .least = 1, .most = 1000},
        {"--root-motion", NULL, "hips|root|none", "what carries travel and heading (default: hips)",
         .text = &edit->root_motion},
        {"--no-root-motion", NULL, NULL, "take the travel out, and keep the turns", .on = &edit->no_travel},
        {"--recentre", NULL, NULL, "start above the origin", .on = &def->recentres},
        {"--face-forward", NULL, NULL, "start facing the way that the body rests", .on = &def->faces_forward},
        {"--turn", NULL, "DEGREES", "turn the result about the origin, anticlockwise from above",
         .number = &edit->turn_deg, .least = -3600, .most = 3600},
    };
    memcpy(edit->flags, flags, sizeof flags);
    return edit->flags;
}

int cli_edit_def(const cli_edit *edit, snw_edit_def *out_def) {
    static const char *const carriers[] = {
        [SNW_ROOT_MOTION_HIPS] = "hips", [SNW_ROOT_MOTION_ROOT] = "root", [SNW_ROOT_MOTION_NONE] = "none"};
    *out_def = edit->def;
    out_def->turn_rad = edit->turn_deg * SNW_DEGREE;
    out_def->root_motion = edit->no_travel ? SNW_ROOT_MOTION_TURN_ONLY : SNW_ROOT_MOTION_HIPS;
    if (out_def->to_s <= out_def->from_s)
        return cli_fail("--to %g must lie after --from %g", out_def->to_s, out_def->from_s);
    if (!edit->root_motion)
        return CLI_CONTINUE;
    if (edit->no_travel)
        return cli_fail("give --root-motion or --no-root-motion, not both");
    for (; out_def->root_motion <= SNW_ROOT_MOTION_NONE; out_def->root_motion++)
        if (strcmp(edit->root_motion, carriers[out_def->root_motion]) == 0)
            return CLI_CONTINUE;
    return cli_fail("--root-motion takes hips, root or none, not \"%s\"", edit->root_motion);
}

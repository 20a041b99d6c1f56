#include "commands.h"
#include "edit_flags.h"
#include "load.h"
#include "retarget_job.h"

enum { MOST_MISSES_SHOWN = 12 };

static void print_clip(json_t *result) {
    printf("take: %s\nbody: %s\n", json_string_value(json_object_get(result, "take_read_as")),
           json_string_value(json_object_get(result, "body_read_as")));
    const json_t *root = json_object_get(result, "root_joint");
    if (json_is_string(root))
        printf("root motion: on the joint \"%s\"\n", json_string_value(root));
    else if (root)
        printf("root motion: on node %d, which has no name\n", (int)json_integer_value(root));
    const char *name;
    json_t *gate;
    json_object_foreach(json_object_get(result, "gates"), name, gate) {
        const json_t *least = json_object_get(gate, "least");
        printf("  %-19s %9.3f %-3s  %s %-5.4g %s\n", name, json_number_value(json_object_get(gate, "value")),
               json_string_value(json_object_get(gate, "unit")), least ? "at least" : "at most ",
               json_number_value(least ? least : json_object_get(gate, "most")),
               json_is_true(json_object_get(gate, "ok")) ? "ok" : "FAILS");
    }
    const json_t *misses = json_object_get(result, "misses");
    for (size_t i = 0; i < json_array_size(misses) && i < MOST_MISSES_SHOWN; i++)
        puts(json_string_value(json_object_get(json_array_get(misses, i), "text")));
    if (json_array_size(misses) > MOST_MISSES_SHOWN)
        printf("and %zu more, which --json and --report list\n", json_array_size(misses) - MOST_MISSES_SHOWN);
    printf("%s: %d frames, %zu contacts, %s\n", json_string_value(json_object_get(result, "output")),
           (int)json_integer_value(json_object_get(result, "frames")),
           json_array_size(json_object_get(json_object_get(result, "audit"), "spans")),
           json_array_size(misses)                       ? "written with failed gates"
           : json_is_true(json_object_get(result, "ok")) ? "every gate passes"
                                                         : "written from a script that fails its audit");
}

static void print_result(json_t *result) {
    const json_t *clips = json_object_get(result, "clips");
    size_t passing = 0;
    if (!clips)
        print_clip(result);
    if (json_object_get(result, "partner")) {
        puts("\npartner:");
        print_clip(json_object_get(result, "partner"));
    }
    for (size_t i = 0; i < json_array_size(clips); i++) {
        printf("%sclip: %s\n", i ? "\n" : "", json_string_value(json_object_get(json_array_get(clips, i), "clip")));
        print_clip(json_array_get(clips, i));
        passing += json_is_true(json_object_get(json_array_get(clips, i), "ok"));
    }
    if (clips)
        printf("\n%zu of %zu clips pass\n", passing, json_array_size(clips));
    json_decref(result);
}

static int check_partner(const retarget_job *job) {
    const motion_request *take = &job->take;
    int given = !!take->partner_path + !!job->partner_body_path + !!job->partner_output;
    if (!given && !take->partner_script_path && !take->partner_figure)
        return CLI_CONTINUE;
    if (given < 3)
        return cli_fail("--partner TAKE, --partner-body RIG and --partner-output OUT go together");
    if (job->takes || job->all_clips)
        return cli_fail("--partner is for one clip: give one take, and no --all-clips");
    if (job->edit.recentres || job->edit.faces_forward ||
        (job->edit.root_motion != SNW_ROOT_MOTION_HIPS && job->edit.root_motion != SNW_ROOT_MOTION_ROOT))
        return cli_fail(
            "partners share one space, which --recentre, --face-forward and taking out root motion would break");
    if (take->partner_script_path && !take->script_path && (job->edit.from_s > 0 || !isinf(job->edit.to_s)))
        return cli_fail("--partner-script covers the whole take, so with --from or --to it needs a --script too");
    return CLI_CONTINUE;
}

int command_retarget(int argc, char **argv) {
    const cli_usage usage = {
        "retarget TAKE... --body RIG -o OUT.bvh|.fbx|.glb|.gltf|.vrm|.vrma [flags]",
        "Puts a take on another body, with feet planted, hands on their holds and no limb through a\n"
        "prop, and measures the result. RIG is a file, or adult, child, lanky or stocky.\n"
        "Several takes become the clips of one file, each named after its take.",
        "sinew retarget dance.bvh --body knight.glb -o out.glb --report out.html", 1, INT32_MAX};
    retarget_job job = {0};
    cli_load take, body;
    cli_edit edit;
    bool as_json = false;
    const cli_flag flags[] = {
        {"--body", NULL, "RIG", "the body to move", .text = &job.body_path},
        {"--output", "-o", "OUT", "where to write the animation", .text = &job.output},
        {"--script", NULL, "SCRIPT.json", "the contacts; extracted from the take if not given",
         .text = &job.take.script_path},
        {"--scene", NULL, "SCENE", "the props; with none, steps and holds are inferred", .text = &job.take.scene_path},
        {"--loop", NULL, NULL, "the take's end leads back to its start", .on = &job.take.loop},
        {"--all-clips", NULL, NULL, "take every clip of each file, not only its first", .on = &job.all_clips},
        MOTION_PARTNER_FLAGS(job.take),
        {"--partner-body", NULL, "RIG", "the body that the partner's take moves", .text = &job.partner_body_path},
        {"--partner-output", NULL, "OUT", "where to write the partner's animation", .text = &job.partner_output},
        {"--partner-script", NULL, "SCRIPT.json", "the partner's own contacts; those between the two are in --script",
         .text = &job.take.partner_script_path},
        CLI_GROUP(cli_edit_flags(&edit)),
        {"--report", NULL, "OUT.html", "write a replay of take, rotation copy and result", .text = &job.report_path},
        {"--json", NULL, NULL, "print the audit and the gates as JSON", .on = &as_json},
        CLI_GROUP(cli_take_flags(&take)),
        CLI_GROUP(cli_body_flags(&body)),
        {0}};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    if (status != CLI_CONTINUE || (status = cli_load_def(&take, &job.take.load)) != CLI_CONTINUE ||
        (status = cli_load_def(&body, &job.body_load)) != CLI_CONTINUE ||
        (status = cli_edit_def(&edit, &job.edit)) != CLI_CONTINUE)
        return status;
    if (!job.body_path || !job.output)
        return cli_fail("retarget needs %s: see sinew retarget --help", job.body_path ? "-o OUT" : "--body RIG");
    job.take.take_path = operands.items[0];
    job.takes = operands.count > 1 ? &operands : NULL;
    if ((job.takes || job.all_clips) && (job.take.script_path || job.report_path))
        return cli_fail("%s is for one clip: give one take, and no --all-clips",
                        job.report_path ? "--report" : "--script");
    if (job.all_clips && job.take.load.clip)
        return cli_fail("--all-clips takes every clip, so none can be named beside it");
    if ((status = check_partner(&job)) != CLI_CONTINUE)
        return status;
    json_t *result;
    status = retarget_job_run(&job, &result);
    if (result)
        (as_json ? cli_print_json : print_result)(result);
    return status;
}

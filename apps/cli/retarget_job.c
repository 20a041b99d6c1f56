#include "retarget_job.h"

#include "load.h"
#include "motion_report.h"
#include "sinew/math.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_SIZE = 256, FEWEST_LOOP_FRAMES = 5 };
#define ADD_A_ROOT                                                                                                     \
    "open the body in Blender or Maya, add a bone named root at the origin as the parent of its top bone, and export " \
    "it again"

/* What goes into the output. */
typedef struct clip_set {
    snw_asset *body;
    snw_rig *rooted_rig; /* the body's with a root joint added, or NULL */
    snw_clip **clips;
    struct clip_set *partner; /* or NULL */
    json_t *results;          /* one a clip, with its name in "clip" */
} clip_set;

typedef struct retarget_run {
    const retarget_job *job;
    motion_input input;
    const snw_asset *body;
    const snw_rig *rooted_rig;
    snw_clip *result, *copy, *edited;
    snw_gates *gates;
    const clip_set *partner; /* or NULL */
    snw_clip *partner_result, *partner_edited;
    snw_gates *partner_gates;
    snw_error error;
} retarget_run;

static snw_retarget_def make_def(const motion_input *input, const snw_script *script, const snw_asset *body) {
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = input->performance;
    def.script = script;
    def.body = snw_get_asset_info(body)->rig;
    def.log = script ? cli_log() : (snw_log){0};
    return def;
}

static snw_status solve(retarget_run *run, const snw_script *script, snw_clip **out_clip) {
    snw_retarget_def def = make_def(&run->input, script, run->body);
    return snw_retarget(&def, out_clip, &run->error);
}

static bool solve_and_measure(retarget_run *run) {
    const motion_input *input = &run->input, *partner = input->partner;
    if (!partner)
        return solve(run, input->source.script, &run->result) == SNW_OK &&
               snw_measure_gates(input->performance, input->source.script, run->result, &run->gates, &run->error) ==
                   SNW_OK;
    snw_retarget_def defs[2] = {make_def(input, input->source.script, run->body),
                                make_def(partner, partner->source.script, run->partner->body)};
    return snw_retarget_pair(&defs[0], &defs[1], &run->result, &run->partner_result, &run->error) == SNW_OK &&
           snw_measure_pair_gates(input->performance, input->source.script, run->result, run->partner_result,
                                  &run->gates, &run->error) == SNW_OK &&
           snw_measure_gates(partner->performance, partner->source.script, run->partner_result, &run->partner_gates,
                             &run->error) == SNW_OK;
}

static int write_report(retarget_run *run) {
    const motion_input *input = &run->input;
    const snw_script *script = input->source.script;
    if (solve(run, NULL, &run->copy) != SNW_OK)
        return cli_fail_with(&run->error);
    char title[600];
    snprintf(title, sizeof title, "%s on %s", file_name_of(input->source.take_path), file_name_of(run->job->body_path));
    report *page =
        report_create(title, "Bodies are drawn as the capsules that the solve keeps clear. Dots mark the contacts.",
                      snw_get_clip_info(input->clip)->duration_s);
    report_add_performer(page, "take", input->clip, REPORT_BLUE, input->performance, script);
    if (input->partner)
        report_add_body(page, input->partner->clip, REPORT_TEAL, false);
    report_add_performer(page, "rotation copy", run->copy, REPORT_GREY, input->performance, script);
    report_add_performer(page, "result", run->result, REPORT_ORANGE, input->performance, script);
    if (input->partner)
        report_add_body(page, run->partner_result, REPORT_TEAL, false);
    report_add_script(page, input->performance, script);
    report_add_gates(page, run->gates);
    report_add_foot_plots(page, input->clip, run->result);
    return report_write(page, run->job->report_path);
}

static json_t *rounded(double value) {
    return cli_json_number(round(value * 1e4) / 1e4);
}

static void describe_gates(const snw_gates *gates, json_t *result) {
    json_t *table = json_object(), *misses = json_array();
    const snw_gate *gate;
    const snw_miss *miss;
    for (int32_t i = 0; (gate = snw_get_gate(gates, i)); i++)
        json_object_set_new(table, gate->name,
                            json_pack("{so ss so sb}", "value", rounded(gate->value), "unit", gate->unit,
                                      gate->at_least ? "least" : "most", rounded(gate->limit), "ok", gate->ok));
    for (int32_t i = 0; (miss = snw_get_miss(gates, i)); i++)
        json_array_append_new(misses, json_pack("{ss ss so so so}", "gate", miss->gate, "part", miss->part, "time",
                                                rounded(miss->time_s), "value", rounded(miss->value), "text",
                                                cli_json_text(miss->text)));
    json_object_set_new(result, "gates", table);
    json_object_set_new(result, "misses", misses);
}

/* A script's times count from the start of the whole take, so with one the result is cut, and not the take. */
static motion_request request_take(const retarget_job *job) {
    motion_request request = job->take;
    request.rate_hz = job->edit.frame_rate_hz;
    request.from_s = request.script_path ? 0 : job->edit.from_s;
    request.to_s = request.script_path || isinf(job->edit.to_s) ? 0 : job->edit.to_s;
    return request;
}

static int edit_result(retarget_run *run) {
    const snw_asset_info *take = snw_get_asset_info(run->input.asset);
    snw_edit_def edit = run->job->edit;
    edit.clip = run->result;
    edit.rooted_rig = run->rooted_rig;
    edit.frame_rate_hz = 0;
    if (!run->job->take.script_path) {
        edit.from_s = 0;
        edit.to_s = INFINITY;
    }
    edit.loop = run->input.source.loop && edit.from_s == 0 && isinf(edit.to_s);
    /* A take that moves in place was given the ground's speed, so that its feet could be planted. */
    double scale =
        snw_get_rig_info(snw_get_asset_info(run->body)->rig)->leg_length_m / snw_get_rig_info(take->rig)->leg_length_m;
    if (take->in_place && edit.root_motion != SNW_ROOT_MOTION_ROOT && edit.root_motion != SNW_ROOT_MOTION_NONE) {
        edit.added_velocity_m_s = snw_scale(take->ground_velocity_m_s, -scale);
        edit.recentres |= run->job->edit.from_s > 0;
    }
    return snw_edit_clip(&edit, &run->edited, &run->error) == SNW_OK
               ? CLI_CONTINUE
               : cli_fail("%s: %s", run->input.source.take_path, run->error.message);
}

static json_t *describe_asset(const snw_asset *asset) {
    char text[256];
    cli_describe_asset(asset, text, sizeof text);
    return cli_json_text(text);
}

static json_t *name_clip(const snw_script_file *source) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s", source->clip ? source->clip : file_name_of(source->take_path));
    char *dot = source->clip ? NULL : strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
    return cli_json_text(name);
}

/* Partners are cut and turned alike. Nothing that would place each by its own motion is allowed. */
static int finish_partner(retarget_run *run, json_t *result) {
    const retarget_job *job = run->job;
    snw_edit_def edit = job->edit;
    edit.clip = run->partner_result;
    edit.rooted_rig = run->partner->rooted_rig;
    edit.frame_rate_hz = 0;
    if (!job->take.script_path) {
        edit.from_s = 0;
        edit.to_s = INFINITY;
    }
    edit.loop = run->input.source.loop && edit.from_s == 0 && isinf(edit.to_s);
    if (snw_edit_clip(&edit, &run->partner_edited, &run->error) != SNW_OK)
        return cli_fail("%s: %s", job->take.partner_path, run->error.message);
    json_t *audit = motion_audit_json(run->input.partner);
    bool ok = !motion_print_failures(audit, stderr) && !snw_get_miss(run->partner_gates, 0);
    json_t *own = json_pack("{sb so so so so si}", "ok", ok, "take", cli_json_text(job->take.partner_path), "body",
                            cli_json_text(job->partner_body_path), "output", cli_json_text(job->partner_output),
                            "audit", audit, "frames", snw_get_clip_info(run->partner_edited)->frame_count);
    json_object_set_new(own, "take_read_as", describe_asset(run->input.partner->asset));
    json_object_set_new(own, "body_read_as", describe_asset(run->partner->body));
    describe_gates(run->partner_gates, own);
    json_object_set_new(own, "clip", name_clip(&run->input.partner->source));
    json_array_append(run->partner->results, own);
    json_object_set_new(result, "partner", own);
    if (!ok)
        json_object_set_new(result, "ok", json_false());
    return CLI_DONE;
}

static int run_job(retarget_run *run, json_t *result) {
    const retarget_job *job = run->job;
    const snw_script_file *source = &run->input.source;
    if (job->take.script_path && job->take.loop && (job->edit.from_s > 0 || !isinf(job->edit.to_s)))
        return cli_fail("--loop cannot close a stretch that --from or --to cuts from a take with a --script, which "
                        "covers the whole take. Leave out --script, and the stretch's own contacts are found");
    motion_request request = request_take(job);
    if (motion_input_open(&request, &run->input) != CLI_CONTINUE ||
        cli_refuse_overwriting((cli_paths){{job->output, job->report_path, job->partner_output},
                                           {source->take_path, source->scene_path}}) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    const snw_clip_info *take = snw_get_clip_info(run->input.clip);
    if (cli_check_frame_count(job->output, snw_get_asset_info(run->body)->rig, take->duration_s, take->frame_rate_hz) !=
        CLI_CONTINUE)
        return CLI_BAD_INPUT;
    json_t *audit = motion_audit_json(&run->input);
    json_object_set_new(result, "audit", audit);
    int failures = motion_print_failures(audit, stderr);
    if (failures)
        fprintf(stderr,
                "sinew: the script fails its audit, and is solved as it is. To repair it: sinew audit %s --repair -o "
                "FIXED.json\n",
                job->take.script_path ? job->take.script_path : "SCRIPT.json");
    if (!solve_and_measure(run))
        return cli_fail_with(&run->error);
    if (edit_result(run) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    const snw_clip_info *clip = snw_get_clip_info(run->edited);
    bool ok = !failures && !snw_get_miss(run->gates, 0);
    json_object_set_new(result, "ok", json_boolean(ok));
    json_object_set_new(result, "frames", json_integer(clip->frame_count));
    json_object_set_new(result, "frame_rate", rounded(clip->frame_rate_hz));
    json_object_set_new(result, "take_read_as", describe_asset(run->input.asset));
    json_object_set_new(result, "body_read_as", describe_asset(run->body));
    if (job->edit.root_motion == SNW_ROOT_MOTION_ROOT)
        json_object_set_new(result, "root_joint",
                            cli_json_text(snw_get_rig_info(clip->rig)->joints[snw_find_root_joint(clip->rig)].name));
    describe_gates(run->gates, result);
    json_object_set_new(result, "clip", name_clip(source));
    if (run->partner && finish_partner(run, result) != CLI_DONE)
        return CLI_BAD_INPUT;
    return job->report_path ? write_report(run) : CLI_DONE;
}

/* `name` is NULL for the usual one. Returns CLI_DONE or CLI_BAD_INPUT. */
static int add_clip(const retarget_job *job, const char *name, clip_set *set) {
    size_t count = json_array_size(set->results);
    snw_clip **clips = realloc((void *)set->clips, (count + 1) * sizeof *clips);
    set->clips = clips ? clips : set->clips;
    json_t *result = json_pack("{sb so so so}", "ok", false, "take", cli_json_text(job->take.take_path), "body",
                               cli_json_text(job->body_path), "output", cli_json_text(job->output));
    if (json_array_append_new(clips ? set->results : NULL, result) != 0)
        return cli_fail("out of memory");
    retarget_run run = {.job = job, .body = set->body, .rooted_rig = set->rooted_rig, .partner = set->partner};
    int status = run_job(&run, result);
    if (name)
        json_object_set_new(result, "clip", cli_json_text(name));
    set->clips[count] = run.edited;
    if (set->partner)
        set->partner->clips[0] = run.partner_edited;
    snw_destroy_gates(run.partner_gates);
    snw_destroy_clip(run.partner_result);
    snw_destroy_gates(run.gates);
    snw_destroy_clip(run.copy);
    snw_destroy_clip(run.result);
    motion_input_close(&run.input);
    return status;
}

/* A clip that cannot be a take, such as one that only moves a face, is left out with a warning. */
static int add_listed_clip(retarget_job job, const snw_asset_info *file, int32_t index, clip_set *set) {
    const char *name = file->clip_names[index], *bar = strrchr(name, '|');
    char number[16];
    snprintf(number, sizeof number, "%d", (int)index);
    job.take.load.clip = *name ? name : number;
    for (int32_t earlier = 0; earlier < index; earlier++)
        job.take.load.clip = strcmp(name, file->clip_names[earlier]) == 0 ? number : job.take.load.clip;
    snw_load_def quiet = job.take.load;
    quiet.log = (snw_log){0};
    snw_asset *trial;
    snw_error error;
    if (snw_load_take(job.take.take_path, &quiet, &trial, &error) != SNW_OK) {
        fprintf(stderr, "sinew: warning: the clip \"%s\" is left out: %s\n", name, error.message);
        return CLI_DONE;
    }
    if (job.take.loop && snw_get_clip_info(snw_get_asset_info(trial)->clip)->frame_count < FEWEST_LOOP_FRAMES) {
        fprintf(stderr, "sinew: warning: the clip \"%s\" is too short to loop, and is solved as it is\n", name);
        job.take.loop = false;
    }
    snw_destroy_asset(trial);
    /* Exporters put the armature's name before the clip's. */
    return add_clip(&job, bar && bar[1] ? bar + 1 : NULL, set);
}

static int add_take(retarget_job job, const char *path, clip_set *set) {
    job.take.take_path = path;
    snw_load_def quiet = job.take.load;
    quiet.log = (snw_log){0};
    snw_asset *file = NULL;
    snw_error error;
    if (job.all_clips && snw_load_take(path, &quiet, &file, &error) != SNW_OK)
        return cli_fail_with(&error);
    /* A lone clip is named after its file, since exporters give them all one name. */
    int32_t count = file ? snw_get_asset_info(file)->clip_count : 1;
    int status = count > 1 ? CLI_DONE : add_clip(&job, NULL, set);
    for (int32_t i = 0; count > 1 && status == CLI_DONE && i < count; i++)
        status = add_listed_clip(job, snw_get_asset_info(file), i, set);
    snw_destroy_asset(file);
    return status;
}

static int load_body(const retarget_job *job, snw_asset **out_body) {
    snw_error error;
    if (snw_load_rig(job->body_path, &job->body_load, out_body, &error) != SNW_OK ||
        snw_check_clip_path(*out_body, job->output, &error) != SNW_OK)
        return cli_fail_with(&error);
    if (cli_protect_side_files(*out_body) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    const snw_asset_info *body = snw_get_asset_info(*out_body);
    /* A glTF or FBX body may be its own output: that only adds an animation to it. */
    if (strcmp(body->format, "bvh") != 0)
        cli_allow_update(job->body_path, job->output);
    return CLI_DONE;
}

static double rest_height_m(const snw_rig_info *rig, int32_t joint) {
    snw_pose rest = snw_pose_identity();
    for (; joint >= 0; joint = rig->joints[joint].parent)
        rest = snw_pose_mul(rig->joints[joint].rest, rest);
    return rest.position.y;
}

static int load_body_with_root(const retarget_job *job, clip_set *set) {
    snw_load_def def = job->body_load;
    def.adds_root = true;
    def.log = (snw_log){0};
    snw_error error;
    snw_destroy_asset(set->body);
    if (snw_load_rig(job->body_path, &def, &set->body, &error) != SNW_OK)
        return cli_fail_with(&error);
    fprintf(stderr,
            "sinew: warning: %s: it has no root joint on the ground, so the result has one more joint. Import the "
            "result as the model, too\n",
            job->body_path);
    return CLI_DONE;
}

/* A body with no root on the ground gains one, unless its author named a joint so. */
static int prepare_root(const retarget_job *job, clip_set *set) {
    const snw_asset_info *body = snw_get_asset_info(set->body);
    const snw_rig_info *rig = snw_get_rig_info(body->rig);
    int32_t root = snw_find_root_joint(body->rig);
    if (root >= 0 && rest_height_m(rig, root) <= rig->pelvis_height_m / 2)
        return CLI_DONE;
    bool is_bare = strcmp(body->format, "bvh") == 0 || strcmp(body->format, "mannequin") == 0;
    const char *name = root < 0 ? "" : rig->joints[root].name;
    if (!is_bare && strncasecmp(strrchr(name, ':') ? strrchr(name, ':') + 1 : name, "root", 4) != 0)
        return load_body_with_root(job, set);
    snw_error error;
    if (root < 0)
        return snw_create_rooted_rig(body->rig, &set->rooted_rig, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
    fprintf(stderr,
            "sinew: warning: %s: the root motion is on \"%s\", which rests %.2f m up and stays at that height. "
            "For a root on the ground, " ADD_A_ROOT "\n",
            job->body_path, name, rest_height_m(rig, root));
    return CLI_DONE;
}

static int write_clips(const retarget_job *job, const clip_set *set) {
    snw_save_def def;
    snw_init_save_def(&def, sizeof def);
    def.clip_count = (int32_t)json_array_size(set->results);
    const char **names = (const char **)calloc((size_t)def.clip_count + 1, sizeof *names);
    for (int32_t i = 0; names && i < def.clip_count; i++)
        names[i] = json_string_value(json_object_get(json_array_get(set->results, (size_t)i), "clip"));
    def.clips = (const snw_clip *const *)set->clips;
    def.names = names;
    def.body = set->rooted_rig ? NULL : set->body;
    def.log = cli_log();
    snw_error error;
    snw_output *output = names ? cli_open_output(job->output) : NULL;
    int status = !names                                            ? cli_fail("out of memory")
                 : !output                                         ? CLI_BAD_INPUT
                 : snw_write_clips(&def, output, &error) == SNW_OK ? CLI_DONE
                                                                   : cli_fail_with(&error);
    free((void *)names);
    return status;
}

static int open_set(const retarget_job *job, clip_set *set) {
    int status = load_body(job, &set->body);
    return status == CLI_DONE && job->edit.root_motion == SNW_ROOT_MOTION_ROOT ? prepare_root(job, set) : status;
}

int retarget_job_run(const retarget_job *job, json_t **out_result) {
    snw_clip *partner_clip = NULL;
    clip_set partner = {.clips = &partner_clip, .results = json_array()};
    clip_set set = {.results = json_array(), .partner = job->take.partner_path ? &partner : NULL};
    retarget_job partner_job = *job;
    partner_job.body_path = job->partner_body_path;
    partner_job.output = job->partner_output;
    /* What the flags say of the first body is not true of the second. */
    snw_init_load_def(&partner_job.body_load, sizeof partner_job.body_load);
    partner_job.body_load.log = job->body_load.log;
    int status = open_set(job, &set);
    if (status == CLI_DONE && set.partner)
        status = open_set(&partner_job, &partner);
    for (int i = 0; status == CLI_DONE && i < (job->takes ? job->takes->count : 1); i++)
        status = add_take(*job, job->takes ? job->takes->items[i] : job->take.take_path, &set);
    if (status == CLI_DONE)
        status = write_clips(job, &set);
    if (status == CLI_DONE && set.partner)
        status = write_clips(&partner_job, &partner);
    snw_destroy_clip(partner_clip);
    json_decref(partner.results);
    snw_destroy_rig(partner.rooted_rig);
    snw_destroy_asset(partner.body);
    bool ok = true;
    for (size_t i = 0; i < json_array_size(set.results); i++) {
        ok &= json_is_true(json_object_get(json_array_get(set.results, i), "ok"));
        snw_destroy_clip(set.clips[i]);
    }
    *out_result = status != CLI_DONE ? NULL
                  : job->takes || job->all_clips
                      ? json_pack("{sb so so sO}", "ok", ok, "body", cli_json_text(job->body_path), "output",
                                  cli_json_text(job->output), "clips", set.results)
                      : json_incref(json_array_get(set.results, 0));
    json_decref(set.results);
    free((void *)set.clips);
    snw_destroy_rig(set.rooted_rig);
    snw_destroy_asset(set.body);
    return status != CLI_DONE ? CLI_BAD_INPUT : ok ? CLI_DONE : CLI_CHECK_FAILED;
}

#include "retarget_job.h"

#include "load.h"
#include "sinew/math.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_SIZE = 256, FEWEST_LOOP_FRAMES = 5 };

/* What goes into the output. */
typedef struct clip_set {
    snw_asset *body;
    snw_rig *rooted_rig; /* the body's with a root joint added, or NULL */
    snw_clip **clips;
    struct clip_set *partner; /* or NULL */
    json_t *results;          /* one a clip, with its name in "clip" */
} clip_set;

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

/* By its name, or its index in the file where it has none. A .vrma has no joint above the hips. */
static json_t *name_root_joint(const retarget_job *job, const snw_rig *rig, const snw_asset *body) {
    int32_t root = snw_find_root_joint(rig);
    const char *name = snw_get_rig_info(rig)->joints[root].name;
    if (strcasecmp(extension_of(job->output), ".vrma") == 0)
        return json_string(snw_get_bone_name(SNW_BONE_HIPS));
    return *name ? cli_json_text(name) : json_integer(snw_get_asset_info(body)->joint_numbers[root]);
}

static json_t *describe_result(const retarget_job *job, const motion_input *input, const clip_set *set) {
    const snw_clip_info *clip = snw_get_clip_info(input->done->result);
    json_t *audit = motion_audit_json(input);
    int failures = motion_print_failures(audit, stderr);
    if (failures)
        fprintf(stderr,
                "sinew: the script fails its audit, and is solved as it is. To repair it: sinew audit %s --repair -o "
                "FIXED.json\n",
                job->take.script_path ? job->take.script_path : "SCRIPT.json");
    json_t *result = json_pack("{sb so so so so si so so so}", "ok", !failures && !snw_get_miss(input->done->gates, 0),
                               "take", cli_json_text(job->take.take_path), "body", cli_json_text(job->body_path),
                               "output", cli_json_text(job->output), "audit", audit, "frames", clip->frame_count,
                               "frame_rate", rounded(clip->frame_rate_hz), "take_read_as", describe_asset(input->asset),
                               "body_read_as", describe_asset(set->body));
    if (job->edit.root_motion == SNW_ROOT_MOTION_ROOT)
        json_object_set_new(result, "root_joint", name_root_joint(job, clip->rig, set->body));
    describe_gates(input->done->gates, result);
    json_object_set_new(result, "clip", name_clip(&input->source));
    return result;
}

/* Takes over `result`. */
static int keep_result(const motion_input *input, json_t *result, clip_set *set) {
    size_t count = json_array_size(set->results);
    snw_clip **clips = realloc((void *)set->clips, (count + 1) * sizeof *clips);
    set->clips = clips ? clips : set->clips;
    if (json_array_append_new(clips ? set->results : NULL, result) != 0)
        return cli_fail("out of memory");
    set->clips[count] = snw_keep_job_result(input->job);
    return CLI_DONE;
}

static retarget_job describe_partner(const retarget_job *job) {
    retarget_job own = *job;
    own.take.take_path = job->take.partner_path;
    own.take.script_path = job->take.partner_script_path;
    own.body_path = job->partner_body_path;
    own.output = job->partner_output;
    /* What the flags say of the first body is not true of the second. */
    snw_init_load_def(&own.body_load, sizeof own.body_load);
    own.body_load.log = job->body_load.log;
    return own;
}

static int check_frame_counts(const retarget_job *job, const motion_input *input) {
    const snw_clip_info *take = snw_get_clip_info(snw_get_asset_info(input->asset)->clip);
    double duration_s = take->duration_s, rate_hz = job->edit.frame_rate_hz;
    if (!job->takes && !job->all_clips && isfinite(job->edit.to_s) && job->edit.to_s > duration_s + 1)
        fprintf(stderr, "sinew: warning: --to is in seconds, and the take ends at %.2f\n", duration_s);
    if (!job->take.script_path)
        duration_s = fmin(job->edit.to_s, duration_s) - job->edit.from_s;
    if (cli_check_frame_count(input->source.take_path, take->rig, duration_s, rate_hz) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    return cli_check_frame_count(job->output, input->body, duration_s, rate_hz > 0 ? rate_hz : take->frame_rate_hz);
}

static int solve(const retarget_job *job, const clip_set *set, motion_input *input) {
    if (job->take.script_path && job->take.loop && (job->edit.from_s > 0 || !isinf(job->edit.to_s)))
        return cli_fail("--loop cannot close a stretch that --from or --to cuts from a take with a --script, which "
                        "covers the whole take. Leave out --script, and the stretch's own contacts are found");
    if (motion_input_load(&job->take, &job->edit, input) != CLI_CONTINUE ||
        cli_refuse_overwriting((cli_paths){{job->output, job->report_path, job->partner_output},
                                           {input->source.take_path, input->source.scene_path}}) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    for (motion_input *person = input; person && set; person = person->partner, set = set->partner) {
        person->body = snw_get_asset_info(set->body)->rig;
        person->rooted_rig = set->rooted_rig;
    }
    if (check_frame_counts(job, input) != CLI_CONTINUE || motion_input_run(input, &job->edit) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    return job->report_path ? motion_write_report(input, job->body_path, job->report_path) : CLI_DONE;
}

/* `name` is NULL for the usual one. Returns CLI_DONE or CLI_BAD_INPUT. */
static int add_clip(const retarget_job *job, const char *name, clip_set *set) {
    motion_input input = {0};
    int status = solve(job, set, &input);
    json_t *result = status == CLI_DONE ? describe_result(job, &input, set) : NULL;
    if (result && name)
        json_object_set_new(result, "clip", cli_json_text(name));
    if (result && input.partner) {
        retarget_job partner_job = describe_partner(job);
        json_t *own = describe_result(&partner_job, input.partner, set->partner);
        if (!json_is_true(json_object_get(own, "ok")))
            json_object_set_new(result, "ok", json_false());
        json_object_set(result, "partner", own);
        status = keep_result(input.partner, own, set->partner);
    }
    if (status == CLI_DONE)
        status = keep_result(&input, result, set);
    else
        json_decref(result);
    motion_input_close(&input);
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

static int open_set(const retarget_job *job, clip_set *set) {
    snw_error error;
    snw_status status = job->edit.root_motion == SNW_ROOT_MOTION_ROOT
                            ? snw_load_rooted_rig(job->body_path, &job->body_load, &set->body, &set->rooted_rig, &error)
                            : snw_load_rig(job->body_path, &job->body_load, &set->body, &error);
    if (status != SNW_OK || snw_check_clip_path(set->body, job->output, &error) != SNW_OK)
        return cli_fail_with(&error);
    if (cli_protect_side_files(set->body) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    /* A glTF or FBX body may be its own output: that only adds an animation to it. */
    if (strcmp(snw_get_asset_info(set->body)->format, "bvh") != 0)
        cli_allow_update(job->body_path, job->output);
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

static void close_set(clip_set *set) {
    for (size_t i = 0; i < json_array_size(set->results); i++)
        snw_destroy_clip(set->clips[i]);
    json_decref(set->results);
    free((void *)set->clips);
    snw_destroy_rig(set->rooted_rig);
    snw_destroy_asset(set->body);
}

int retarget_job_run(const retarget_job *job, json_t **out_result) {
    clip_set partner = {.results = json_array()};
    clip_set set = {.results = json_array(), .partner = job->take.partner_path ? &partner : NULL};
    retarget_job partner_job = describe_partner(job);
    int status = open_set(job, &set);
    if (status == CLI_DONE && set.partner)
        status = open_set(&partner_job, &partner);
    for (int i = 0; status == CLI_DONE && i < (job->takes ? job->takes->count : 1); i++)
        status = add_take(*job, job->takes ? job->takes->items[i] : job->take.take_path, &set);
    if (status == CLI_DONE)
        status = write_clips(job, &set);
    if (status == CLI_DONE && set.partner)
        status = write_clips(&partner_job, &partner);
    bool ok = true;
    for (size_t i = 0; i < json_array_size(set.results); i++)
        ok &= json_is_true(json_object_get(json_array_get(set.results, i), "ok"));
    *out_result = status != CLI_DONE ? NULL
                  : job->takes || job->all_clips
                      ? json_pack("{sb so so sO}", "ok", ok, "body", cli_json_text(job->body_path), "output",
                                  cli_json_text(job->output), "clips", set.results)
                      : json_incref(json_array_get(set.results, 0));
    close_set(&partner);
    close_set(&set);
    return status != CLI_DONE ? CLI_BAD_INPUT : ok ? CLI_DONE : CLI_CHECK_FAILED;
}

/* Each job runs in a process of its own, so that no file can take the batch down. A finished job leaves its result as
 * JSON beside its output, with a note of the inputs and flags that it came from. */
#include "batch_plan.h"
#include "batch_workers.h"
#include "commands.h"
#include "edit_flags.h"
#include "load.h"
#include "platform/program.h"
#include "retarget_job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BAR_WIDTH = 30, NOTE_SIZE = 2048 };

typedef struct batch {
    retarget_job shared;
    const char *folder, *format;
    batch_files takes, bodies;
    int shard, shard_count, job_count; /* slot S of this shard is job shard + S * shard_count */
    int worker_count, finished, skipped, failed, errors;
    bool combines;
    json_t *results; /* by slot */
} batch;

typedef struct job_files {
    retarget_job job;
    char output[BATCH_PATH_SIZE], result[BATCH_PATH_SIZE + 8], note[NOTE_SIZE];
} job_files;

static void note_file(char note[NOTE_SIZE], const char *path) {
    const int64_t second_ns = 1000000000;
    path_facts found = path ? platform_examine(path) : (path_facts){0};
    snprintf(note + strlen(note), NOTE_SIZE - strlen(note), " %lld@%lld.%09lld", (long long)found.size,
             (long long)(found.modified_ns / second_ns), (long long)(found.modified_ns % second_ns));
}

static void note_load(char note[NOTE_SIZE], const snw_load_def *load) {
    snprintf(note + strlen(note), NOTE_SIZE - strlen(note), " %d %d %d %d %d %d %d %g %g %g %.200s", load->up,
             load->facing, load->root_adds, load->calibration, load->in_place, load->floor_drifts, load->stored_pose,
             load->metres_per_unit, load->floor, load->frame_rate_hz, load->clip ? load->clip : "");
    note_file(note, load->bone_map_path);
    if (load->figure)
        snprintf(note + strlen(note), NOTE_SIZE - strlen(note), " figure %.60s", load->figure);
}

static void describe_job(const batch *self, const char *take, const char *body, const char *output, job_files *out) {
    snprintf(out->output, sizeof out->output, "%s", output);
    snprintf(out->result, sizeof out->result, "%s.json", out->output);
    retarget_job *job = &out->job;
    *job = self->shared;
    job->take.take_path = take;
    job->body_path = body;
    job->output = out->output;
    snprintf(out->note, sizeof out->note, "%s %d %d %g %.200s", snw_get_version_string(), job->take.loop,
             (int)job->edit.root_motion, job->edit.frame_rate_hz,
             job->take.scene_path ? file_name_of(job->take.scene_path) : "");
    snprintf(out->note + strlen(out->note), NOTE_SIZE - strlen(out->note), " %.9g %.9g %.9g %d %d", job->edit.from_s,
             job->edit.to_s, job->edit.turn_rad, job->edit.recentres, job->edit.faces_forward);
    note_file(out->note, take);
    note_file(out->note, body);
    note_file(out->note, job->take.scene_path);
    note_load(out->note, &job->take.load);
    note_load(out->note, &job->body_load);
}

static void describe_slot(const batch *self, int slot, job_files *out) {
    long long index = self->shard + (long long)slot * self->shard_count;
    const batch_file *take = &self->takes.items[index / self->bodies.count],
                     *body = &self->bodies.items[index % self->bodies.count];
    const char *own = extension_of(body->path);
    const char *format = self->format                   ? self->format
                         : strcasecmp(own, ".bvh") == 0 ? "bvh"
                         : strcasecmp(own, ".vrm") == 0 ? "vrm"
                                                        : "glb";
    char output[BATCH_PATH_SIZE];
    snprintf(output, sizeof output, "%s/%s@%s.%s", self->folder, take->name, body->name, format);
    describe_job(self, take->path, body->path, output, out);
}

/* NULL unless the job is done, from the same inputs, and its output is still whole. */
static json_t *read_result(const job_files *files) {
    json_t *result = platform_exists(files->output) ? cli_read_json(files->result) : NULL;
    json_t *note = cli_json_text(files->note);
    bool is_current =
        json_equal(json_object_get(result, "inputs"), note) &&
        json_integer_value(json_object_get(result, "output_bytes")) == platform_examine(files->output).size;
    json_decref(note);
    if (!is_current) {
        json_decref(result);
        return NULL;
    }
    json_object_del(json_object_get(result, "audit"), "spans");
    json_object_del(result, "misses");
    json_object_del(result, "inputs");
    return result;
}

static void write_result(FILE *file, const void *result) {
    json_dumpf(result, file, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    fputc('\n', file);
}

/* What a worker does. */
static int run_job(const batch *self, const char *take, const char *body, const char *output) {
    job_files files;
    describe_job(self, take, body, output, &files);
    files.job.output = output;
    platform_remove(files.result);
    json_t *result;
    int status = retarget_job_run(&files.job, &result);
    if (status != CLI_BAD_INPUT && (status = cli_commit_outputs()) == CLI_DONE) {
        json_object_set_new(result, "inputs", cli_json_text(files.note));
        json_object_set_new(result, "output_bytes", json_integer(platform_examine(output).size));
        status = cli_write_file(files.result, write_result, result);
    }
    json_decref(result);
    return status;
}

static void show_progress(const batch *self) {
    int filled = self->job_count ? (int)((long long)BAR_WIDTH * self->finished / self->job_count) : BAR_WIDTH;
    bool moved = !self->finished || filled != (long long)BAR_WIDTH * (self->finished - 1) / self->job_count;
    bool is_terminal = program_stderr_is_terminal();
    if (is_terminal || moved)
        fprintf(stderr, "%s[%-*.*s] %d/%d%s", is_terminal ? "\r" : "", BAR_WIDTH, filled,
                "##############################", self->finished, self->job_count,
                is_terminal && self->finished < self->job_count ? "" : "\n");
}

static void record(batch *self, int slot, json_t *result) {
    self->finished++;
    self->errors += json_object_get(result, "error") != NULL;
    self->failed += json_is_false(json_object_get(result, "ok")) && !json_object_get(result, "error");
    json_array_set_new(self->results, (size_t)slot, result);
    show_progress(self);
}

static json_t *error_result(const job_files *files, const char *cause) {
    return json_pack("{sb so so so}", "ok", false, "take", cli_json_text(files->job.take.take_path), "body",
                     cli_json_text(files->job.body_path), "error", cli_json_text(cause));
}

static void wait_for_worker(batch *self) {
    char cause[BATCH_CAUSE_SIZE];
    int slot = workers_wait(cause);
    job_files files;
    describe_slot(self, slot, &files);
    json_t *result = read_result(&files);
    record(self, slot, result ? result : error_result(&files, cause));
}

static void start_job(batch *self, int slot) {
    job_files files;
    describe_slot(self, slot, &files);
    json_t *earlier = read_result(&files);
    if (earlier) {
        self->skipped++;
        record(self, slot, earlier);
        return;
    }
    if (cli_is_protected(files.output)) {
        cli_fail("%s: it is also an input of this batch: give another --out", files.output);
        record(self, slot, error_result(&files, "its output would replace an input of this batch"));
        return;
    }
    while (workers_running() == self->worker_count)
        wait_for_worker(self);
    if (workers_start(slot, files.job.take.take_path, files.job.body_path, files.output))
        return;
    cli_fail("%s: its process cannot start: %s", files.output, strerror(errno));
    record(self, slot, error_result(&files, "its process could not start"));
}

/* The jobs have shown which takes can be read. Those are solved again here, to go into one file. */
static int combine_takes(const batch *self, int body) {
    cli_list takes = {(char **)calloc((size_t)self->takes.count, sizeof *takes.items), 0};
    for (int take = 0; takes.items && take < self->takes.count; take++)
        if (!json_object_get(json_array_get(self->results, (size_t)take * self->bodies.count + body), "error"))
            takes.items[takes.count++] = self->takes.items[take].path;
    const batch_file *file = &self->bodies.items[body];
    char output[BATCH_PATH_SIZE];
    snprintf(output, sizeof output, "%s/%s.%s", self->folder, file->name,
             self->format                                        ? self->format
             : strcasecmp(extension_of(file->path), ".vrm") == 0 ? "vrm"
                                                                 : "glb");
    retarget_job job = self->shared;
    job.takes = &takes;
    job.body_path = file->path;
    job.output = output;
    json_t *result = NULL;
    int status = takes.items ? CLI_DONE : cli_fail("out of memory");
    if (status == CLI_DONE && cli_is_protected(output))
        status = cli_fail("%s: the combined file would replace the body or a take: give another --out", output);
    if (status == CLI_DONE && takes.count)
        status = retarget_job_run(&job, &result) == CLI_BAD_INPUT ? CLI_BAD_INPUT : cli_commit_outputs();
    json_decref(result);
    free((void *)takes.items);
    return status;
}

static int make_folders(const char *folder) {
    char path[BATCH_PATH_SIZE / 2];
    if (snprintf(path, sizeof path, "%s/", folder) >= (int)sizeof path || !folder[0])
        return cli_fail("--out needs a folder's name of under %zu bytes", sizeof path - 1);
    for (char *end = path + 1; (end = strpbrk(end, PATH_SEPARATORS)); end++) {
        char separator = *end;
        *end = '\0';
        platform_make_folder(path);
        *end = separator;
    }
    return platform_examine(folder).kind == PATH_FOLDER ? CLI_CONTINUE
                                                        : cli_fail("%s: the folder cannot be made", folder);
}

static int run_batch(batch *self, bool as_json) {
    char summary[BATCH_PATH_SIZE];
    if (self->shard_count > 1)
        snprintf(summary, sizeof summary, "%s/summary-%d-of-%d.csv", self->folder, self->shard + 1, self->shard_count);
    else
        snprintf(summary, sizeof summary, "%s/summary.csv", self->folder);
    if (cli_refuse_overwriting((cli_paths){.outputs = {summary}}) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    for (int i = 0; i < self->takes.count + self->bodies.count; i++)
        if (cli_protect_input(i < self->takes.count ? self->takes.items[i].path
                                                    : self->bodies.items[i - self->takes.count].path) != CLI_CONTINUE)
            return CLI_BAD_INPUT;
    long long total = (long long)self->takes.count * self->bodies.count;
    self->job_count = (int)((total - self->shard + self->shard_count - 1) / self->shard_count);
    self->results = json_array();
    for (int slot = 0; slot < self->job_count; slot++)
        json_array_append_new(self->results, json_null());
    for (int slot = 0; slot < self->job_count; slot++)
        start_job(self, slot);
    while (workers_running())
        wait_for_worker(self);
    int status = CLI_DONE;
    for (int body = 0; self->combines && status == CLI_DONE && body < self->bodies.count; body++)
        status = combine_takes(self, body);
    if (status == CLI_DONE)
        status = batch_write_summary(summary, self->results);
    int passed = self->job_count - self->failed - self->errors;
    if (status == CLI_DONE && as_json)
        cli_print_json(json_pack("{sb so si si si si sO}", "ok", passed == self->job_count, "summary",
                                 cli_json_text(summary), "passed", passed, "failed", self->failed, "errors",
                                 self->errors, "skipped", self->skipped, "results", self->results));
    else if (status == CLI_DONE)
        printf("%s: %d pass, %d fail a gate, %d could not run (%d were already done)\n", summary, passed, self->failed,
               self->errors, self->skipped);
    json_decref(self->results);
    return status == CLI_DONE && passed < self->job_count ? CLI_CHECK_FAILED : status;
}

static int check_options(batch *self, const char *shard, const cli_list *bodies) {
    if (!bodies->count || !self->folder)
        return cli_fail("batch needs %s: see sinew batch --help", bodies->count ? "--out FOLDER" : "--body RIG");
    char *slash, *end = NULL;
    long part = strtol(shard, &slash, 10), parts = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (part < 1 || part > parts || parts > INT32_MAX || !end || *end)
        return cli_fail("--shard takes K/N with K from 1 to N, such as 2/8, not \"%s\"", shard);
    self->shard = (int)part - 1;
    self->shard_count = (int)parts;
    const char *format = self->format;
    static const char *const formats[] = {"bvh", "fbx", "glb", "gltf", "vrm", "vrma"};
    bool is_known = !format;
    for (size_t i = 0; format && i < sizeof formats / sizeof *formats; i++)
        is_known |= strcmp(format, formats[i]) == 0;
    if (!is_known)
        return cli_fail("--format takes bvh, fbx, glb, gltf, vrm or vrma, not \"%s\"", format);
    if (self->combines && (parts > 1 || (format && strcmp(format, "bvh") == 0)))
        return cli_fail("--combine needs all of a body's takes in one run, and a format that holds several clips: "
                        "give no --shard, and not --format bvh");
    snw_scene_file *scene;
    int status = motion_load_scene(self->shared.take.scene_path, &scene);
    snw_destroy_scene_file(scene);
    return status;
}

int command_batch(int argc, char **argv) {
    const cli_usage usage = {"batch TAKE_OR_FOLDER... --body RIG... --out FOLDER [flags]",
                             "Retargets every take onto every body, as FOLDER/TAKE@BODY.ext, and lists the gates in\n"
                             "FOLDER/summary.csv. A bad file stops nothing, and a rerun skips what is done.",
                             "sinew batch takes --body knight.glb child --out results", 1, INT32_MAX};
    batch self = {0};
    cli_load take, body;
    cli_edit edit;
    cli_list bodies = {0}, operands;
    const char *shard = "1/1", *job_output = NULL;
    double jobs = platform_core_count();
    bool as_json = false;
    const cli_flag flags[] = {
        {"--body", NULL, "RIG...", "the bodies: files, folders or built-in names", .list = &bodies},
        {"--out", "-o", "FOLDER", "where to write", .text = &self.folder},
        {"--jobs", "-j", "N", "how many at once (default: the cores that it may use)", .number = &jobs, .least = 1,
         .most = BATCH_MOST_WORKERS},
        {"--shard", NULL, "K/N", "do only the Kth of N equal parts, from 1", .text = &shard},
        {"--format", NULL, "EXT", "bvh, fbx, glb, gltf, vrm or vrma (default: bvh or vrm for such a body, else glb)",
         .text = &self.format},
        {"--combine", NULL, NULL, "also write FOLDER/BODY.ext, with all its takes as named clips",
         .on = &self.combines},
        {"--scene", NULL, "SCENE", "the props of every take", .text = &self.shared.take.scene_path},
        {"--loop", NULL, NULL, "every take is a loop", .on = &self.shared.take.loop},
        CLI_GROUP(cli_edit_flags(&edit)),
        {"--json", NULL, NULL, "print every job's gates as JSON", .on = &as_json},
        {BATCH_JOB_FLAG, .value_name = "OUT", .text = &job_output},
        CLI_GROUP(cli_take_flags(&take)),
        CLI_GROUP(cli_body_flags(&body)),
        {0}};
    /* Parsing reorders the words. */
    cli_list words = {malloc((size_t)argc * sizeof *argv), argc};
    if (!words.items)
        return cli_fail("out of memory");
    memcpy(words.items, argv, (size_t)argc * sizeof *argv);
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    self.worker_count = jobs < 1 ? 1 : jobs > BATCH_MOST_WORKERS ? BATCH_MOST_WORKERS : (int)jobs;
    if (status == CLI_CONTINUE && (status = cli_load_def(&take, &self.shared.take.load)) == CLI_CONTINUE &&
        (status = cli_load_def(&body, &self.shared.body_load)) == CLI_CONTINUE &&
        (status = cli_edit_def(&edit, &self.shared.edit)) == CLI_CONTINUE && job_output && bodies.count)
        status = run_job(&self, operands.items[0], bodies.items[0], job_output);
    if (status == CLI_CONTINUE && (status = check_options(&self, shard, &bodies)) == CLI_CONTINUE &&
        (status = batch_files_gather(&operands, self.folder, &self.takes)) == CLI_CONTINUE &&
        (status = batch_files_gather(&bodies, self.folder, &self.bodies)) == CLI_CONTINUE &&
        (status = make_folders(self.folder)) == CLI_CONTINUE &&
        (status = workers_open(&words, &operands, &bodies)) == CLI_CONTINUE)
        status = run_batch(&self, as_json);
    batch_files_free(&self.takes);
    batch_files_free(&self.bodies);
    workers_close();
    cli_free_list(&bodies);
    cli_free_list(&words);
    return status;
}

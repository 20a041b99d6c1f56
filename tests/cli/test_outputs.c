/* What becomes of files when a command fails, is interrupted, or is told to write over its input. */
#include "support/support.h"

#include "platform/platform.h"
#include "sinew/io.h"

#include <unistd.h>

#define TAKE "demo/synthetic_pole.bvh"
#define SCENE "demo/synthetic_pole.scene.json"
#define SCRIPT "demo/synthetic_pole.script.json"

static void put(const char *name, const char *text) {
    write_scratch_file(name, text);
}

static void assert_holds(const char *path, const char *expected) {
    char *text = read_whole_file(path, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static void refuse_temporary(void *context, const char *name, bool is_folder) {
    (void)context, (void)is_folder;
    assert_null(strstr(name, ".part"));
}

static void assert_no_temporary_in(const char *folder) {
    assert_true(platform_list_folder(folder, refuse_temporary, NULL));
}

static void assert_refused(cli_run run, const char *cause) {
    assert_contains(run.err, cause);
    assert_int_equal(run.status, 2);
    assert_no_temporary_in(".");
}

/* The script calls the CLI as `sinew`, or as `exec $sinew`, and its stderr goes to "err". */
static int run_shell(const char *script) {
    need_posix_shell();
    char command[2048];
    snprintf(command, sizeof command, "sinew='%s'; sinew() { \"$sinew\" \"$@\"; }; { %s; } 2>err; echo $? >status",
             cli_path(), script);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
    char *text = read_whole_file("status", NULL);
    int status = (int)strtol(text, NULL, 10);
    free(text);
    return status;
}

static void assert_shell_said(const char *part) {
    char *text = read_whole_file("err", NULL);
    assert_contains(text, part);
    free(text);
}

static int make_inputs(void **state) {
    (void)state;
    return chdir(scratch_path("").text) || run_cli("sample demo --rate 20").status ||
           run_cli("inspect " TAKE " --save-map map.json").status ||
           run_cli("play throw --trackers trackers.csv -o body.glb").status;
}

static void no_output_replaces_an_input(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {TAKE, "inspect " TAKE " --save-map " TAKE},
        {TAKE, "inspect " TAKE " --save-map=demo/../" TAKE},
        {TAKE, "audit " SCRIPT " --report " TAKE},
        {SCRIPT, "audit " SCRIPT " --report " SCRIPT},
        {SCENE, "simulate " SCENE " --seconds 0.1 --trace ./" SCENE},
        {"map.json", "contacts " TAKE " --take-map map.json -o map.json"},
        {"map.json", "retarget " TAKE " --take-map=map.json --body child -o x.glb --report map.json"},
        {"body.glb", "retarget " TAKE " --body body.glb -o x.glb --report body.glb"},
        {"trackers.csv", "play trackers.csv --trackers trackers.csv"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        path_facts before = platform_examine(cases[i][0]);
        assert_refused(run_cli("%s", cases[i][1]), "also an input");
        path_facts after = platform_examine(cases[i][0]);
        assert_true(path_facts_match(before, after) && before.modified_ns == after.modified_ns);
    }
    assert_refused(run_cli("play throw --trace new.csv --trackers demo/../new.csv"), "two outputs");
    assert_int_equal(run_cli("audit " SCRIPT " --repair -o " SCRIPT).status, 0);
}

static void a_later_output_that_fails_leaves_the_earlier_ones_as_they_were(void **state) {
    (void)state;
    if (platform_examine("/dev/full").kind != PATH_DEVICE)
        skip_because("there is no /dev/full");
    static const char *const cases[][2] = {{"old.bvh", "play throw -o old.bvh --report /dev/full"},
                                           {"old.bvh", "play throw -o old.bvh --trace /dev/full"},
                                           {"old.csv", "play throw --trackers old.csv --trace /dev/full"},
                                           {"old.html", "contacts " TAKE " --report old.html -o /dev/full"},
                                           {"old.html", "audit " SCRIPT " --report old.html --repair -o /dev/full"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put(cases[i][0], "old");
        assert_refused(run_cli("%s", cases[i][1]), "/dev/full: cannot write it");
        assert_holds(cases[i][0], "old");
    }
}

static void a_file_that_is_held_open_is_replaced_or_named(void **state) {
    (void)state;
    put("old.bvh", "old");
    put("held.csv", "old");
    FILE *held = fopen("held.csv", "rb");
    cli_run run = run_cli("play throw -o old.bvh --trace held.csv");
    fclose(held);
#ifdef _WIN32
    assert_refused(run, "held.csv: cannot write it: another program has it open");
    assert_holds("old.bvh", "old");
#else
    assert_int_equal(run.status, 0);
    assert_at_least(platform_examine("held.csv").size, 1000);
#endif
}

static void outputs_are_committed_together_or_not_at_all(void **state) {
    (void)state;
    snw_error error;
    for (int is_blocked = 1; is_blocked >= 0; is_blocked--) {
        snw_output *outputs[2];
        put("first", "old");
        assert_ok(snw_open_output("first", &outputs[0], &error));
        assert_ok(snw_open_output("second", &outputs[1], &error));
        assert_ok(snw_write_output(outputs[0], "new\n", 4, &error));
        assert_true(!is_blocked || platform_make_folder("second"));
        assert_int_equal(snw_commit_outputs(outputs, 2, &error), is_blocked ? SNW_IO_FAILED : SNW_OK);
        assert_holds("first", is_blocked ? "old" : "new\n");
        assert_true(platform_remove("second"));
        assert_no_temporary_in(".");
    }
}

static void a_failed_write_to_stdout_is_an_error(void **state) {
    (void)state;
    put("old.csv", "old");
    assert_int_equal(run_shell("sinew --help >/dev/full"), 2);
    assert_int_equal(run_shell("sinew audit " SCRIPT " --json >/dev/full"), 2);
    assert_shell_said("cannot write to stdout: No space");
    assert_int_equal(run_shell("sinew play throw --json --trace old.csv >/dev/full"), 2);
    assert_holds("old.csv", "old");
    assert_int_equal(run_shell("sinew play throw --trace old.csv >&-"), 2);
    assert_holds("old.csv", "old");
    /* A reader that has left does not cost the files. */
    run_shell("sinew contacts " TAKE " -o piped.json --json | true");
    assert_true(platform_exists("piped.json"));
}

static void an_interrupted_run_leaves_nothing(void **state) {
    (void)state;
    put("old.csv", "old");
    static const char *const signals[] = {"INT", "TERM", "HUP"};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        char script[256];
        snprintf(script, sizeof script,
                 "timeout -s %s 0.4 \"$sinew\" simulate playground --seconds 1e6 --trace old.csv", signals[i]);
        assert_int_equal(run_shell(script), 124);
        assert_holds("old.csv", "old");
        assert_no_temporary_in(".");
    }
    assert_int_equal(run_shell("(ulimit -f 8; sinew play throw --trace old.csv)"), 2);
    assert_holds("old.csv", "old");
    assert_no_temporary_in(".");
}

/* Each worker waits at a take that is a pipe. A writer of that pipe then finds out whether the worker is still there.
 */
static void a_batch_uses_the_cores_it_may_and_stops_its_workers(void **state) {
    (void)state;
    assert_int_equal(run_shell("mkfifo a.bvh b.bvh; core=$(taskset -cp $$ | sed 's/.*[ ,-]//'); "
                               "taskset -c $core \"$sinew\" batch a.bvh b.bvh --body child --out piped & "
                               "exec 3>a.bvh; timeout 1 sh -c ': >b.bvh'; second=$?; kill $!; wait; "
                               "! (echo x >&3) && [ $second = 124 ]"),
                     0);
    assert_no_temporary_in("piped");
}

static void a_rate_cannot_pass_the_frame_limit(void **state) {
    (void)state;
    char *text = read_whole_file(TAKE, NULL), *step = strstr(text, "Frame Time: 0.05");
    assert_non_null(step);
    step[strlen("Frame Time: ")] = '9';
    put("slow.bvh", text);
    free(text);
    assert_refused(run_cli("retarget slow.bvh --body child --rate 1000 -o x.bvh"), "frames, and the limit for");
    assert_refused(run_cli("play slow.bvh --fps 1000 -o x.bvh"), "frames, and the limit for");
}

static void names_are_utf8_and_files_are_replaced(void **state) {
    (void)state;
#define FOLDER "танец 舞 😀"
    for (int pass = 0; pass < 2; pass++) {
        assert_int_equal(run_cli("sample '" FOLDER "' --rate 10").status, 0);
        assert_int_equal(run_cli("contacts '" FOLDER "/synthetic_pole.bvh' -o '" FOLDER "/é.json'").status, 0);
    }
    char *script = read_whole_file(FOLDER "/é.json", NULL);
    assert_contains(script, "\"take\": \"synthetic_pole.bvh\"");
    assert_null(strchr(script, '\r'));
    free(script);
    assert_contains(run_cli("audit '" FOLDER "/é.json'").out, FOLDER "/é.json: ");
    assert_contains(run_cli("batch '" FOLDER "' --body child --out 'résultats/\xE8\x88\x9E' --loop").out,
                    "0 could not run");
    assert_true(platform_exists("résultats/舞/synthetic_pole@child.glb"));

    char deep[600] = "";
    for (int level = 0; level < 5; level++) {
        snprintf(deep + strlen(deep), sizeof deep - strlen(deep), "%070d/", level);
        assert_true(platform_make_folder(deep));
    }
    assert_int_equal(run_cli("play throw -o %sx.bvh", deep).status, 0);
    assert_int_equal(run_cli("inspect %sx.bvh", deep).status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_output_replaces_an_input),
                                       cmocka_unit_test(a_later_output_that_fails_leaves_the_earlier_ones_as_they_were),
                                       cmocka_unit_test(a_file_that_is_held_open_is_replaced_or_named),
                                       cmocka_unit_test(outputs_are_committed_together_or_not_at_all),
                                       cmocka_unit_test(a_failed_write_to_stdout_is_an_error),
                                       cmocka_unit_test(an_interrupted_run_leaves_nothing),
                                       cmocka_unit_test(a_batch_uses_the_cores_it_may_and_stops_its_workers),
                                       cmocka_unit_test(a_rate_cannot_pass_the_frame_limit),
                                       cmocka_unit_test(names_are_utf8_and_files_are_replaced)};
    return cmocka_run_group_tests(tests, make_inputs, NULL);
}

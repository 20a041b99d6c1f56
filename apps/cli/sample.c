#include "commands.h"
#include "motion_input.h"
#include "platform/platform.h"

#include <errno.h>
#include <string.h>

enum { PATH_SIZE = 4096 };

static void write_scene(FILE *file, const void *context) {
    const snw_prop *pole = context;
    fprintf(
        file,
        "{\"version\": 1,\n \"objects\": [\n"
        "  {\"name\": \"floor\", \"shape\": \"box\", \"size\": [40, 1, 40], \"position\": [0, -0.5, 0]},\n"
        "  {\"name\": \"%s\", \"shape\": \"cylinder\", \"radius\": %g, \"height\": %g, \"position\": [%g, %g, %g]}]}\n",
        pole->name, pole->radius_m, pole->height_m, pole->pose.position.x, pole->pose.position.y,
        pole->pose.position.z);
}

static int write_files(const char *folder, const snw_clip *take, const snw_script *truth, const snw_prop *pole) {
    char take_path[PATH_SIZE], scene_path[PATH_SIZE], script_path[PATH_SIZE];
    snprintf(take_path, sizeof take_path, "%s/synthetic_pole.bvh", folder);
    snprintf(scene_path, sizeof scene_path, "%s/synthetic_pole.scene.json", folder);
    if (snprintf(script_path, sizeof script_path, "%s/synthetic_pole.script.json", folder) >= PATH_SIZE)
        return cli_fail("%s: the path is too long", folder);
    if (!platform_make_folder(folder) && errno != EEXIST)
        return cli_fail("%s: the folder cannot be made: %s", folder, strerror(errno));
    snw_script_file file;
    snw_init_script_file(&file, sizeof file);
    file.loop = true;
    file.script = truth;
    file.take_path = take_path;
    file.scene_path = scene_path;
    snw_output *take_file = cli_open_output(take_path), *script_file = take_file ? cli_open_output(script_path) : NULL;
    snw_error error;
    if (!script_file || cli_write_file(scene_path, write_scene, pole) != CLI_DONE)
        return CLI_BAD_INPUT;
    if (snw_write_clip(take, NULL, NULL, take_file, &error) != SNW_OK ||
        snw_write_script(&file, script_file, &error) != SNW_OK)
        return cli_fail_with(&error);
    printf("Wrote the synthetic pole routine, its scene and its true contacts. Try:\n"
           "  sinew retarget %s --script %s --body stocky -o stocky.glb --report stocky.html\n",
           take_path, script_path);
    return CLI_DONE;
}

int command_sample(int argc, char **argv) {
    const cli_usage usage = {
        "sample FOLDER [flags]",
        "Writes a synthetic 28 s looping pole routine, made in code: the take, its scene, and the\n"
        "contact script that it was made from.",
        "sinew sample demo", 1, 1};
    double rate_hz = 60;
    const cli_flag flags[] = {
        {"--rate", NULL, "HZ", "frames a second (default 60)", .number = &rate_hz, .least = 10, .most = 1000}, {0}};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    if (status != CLI_CONTINUE)
        return status;
    snw_rig *adult = NULL;
    snw_clip *take = NULL;
    snw_script *truth = NULL;
    snw_prop pole;
    snw_error error;
    bool made = snw_create_mannequin("adult", 0, NULL, &adult, &error) == SNW_OK &&
                snw_create_pole_routine(adult, rate_hz, &take, &truth, &pole, &error) == SNW_OK;
    status = made ? write_files(operands.items[0], take, truth, &pole) : cli_fail_with(&error);
    snw_destroy_script(truth);
    snw_destroy_clip(take);
    snw_destroy_rig(adult);
    return status;
}

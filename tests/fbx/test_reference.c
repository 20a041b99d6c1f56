/* Real exports, beside tables of every node's world matrix as the ufbx library evaluates it. */
#include "base/memory.h"
#include "io/fbx/fbx.h"
#include "support/support.h"

#include <dirent.h>
#include <stdlib.h>

#define HUMAN_HEIGHT_M 1.75
#define MOST_DISTANCE_M 1e-4
#define MOST_ANGLE (0.0002 * SNW_DEGREE)
#define MOST_SCALE_SHARE 1e-4

typedef struct row {
    const char *take, *node;
    double time_s;
    affine world;
} row;

/* The worst differences of a file, and how far its nodes reach. */
typedef struct differences {
    double distance, angle, scale_share, extent;
} differences;

static char *take_quoted(char **at) {
    char *start = strchr(*at, '"') + 1, *end = strchr(start, '"');
    *end = '\0';
    *at = end + 2;
    return start;
}

static row take_row(char **at) {
    row out = {.take = take_quoted(at)};
    out.time_s = strtod(*at, at);
    out.node = take_quoted(at);
    double m[12];
    for (size_t i = 0; i < COUNT_OF(m); i++, ++*at)
        m[i] = strtod(*at, at);
    out.world = (affine){{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}, {m[9], m[10], m[11]}};
    return out;
}

static const fbx_object *find_stack(fbx_scene *scene, const char *name) {
    for (size_t i = 0; *name && i < scene->object_count; i++)
        if (scene->objects[i].kind == FBX_STACK &&
            strcmp(fbx_object_name(&scene->document, scene->objects[i].record), name) == 0)
            return &scene->objects[i];
    assert_string_equal(name, "");
    return NULL;
}

static affine world_of(const fbx_scene *scene, const fbx_take *take, const char *name) {
    int node = 0;
    while (node < (int)scene->node_count && strcmp(scene->nodes[node].name, name) != 0)
        node++;
    assert_true(node < (int)scene->node_count);
    affine world = AFFINE_IDENTITY;
    for (; node >= 0; node = scene->nodes[node].parent)
        world = affine_mul(*fbx_posed_node(take, node), world);
    return world;
}

static void compare(affine got, affine right, differences *worst) {
    assert_true(vec3_is_finite(got.origin) && isfinite(affine_determinant(&got)));
    worst->distance = max_of(worst->distance, snw_distance(got.origin, right.origin));
    worst->extent = max_of(worst->extent, snw_length(right.origin));
    const snw_vec3 axes[][2] = {{got.x, right.x}, {got.y, right.y}, {got.z, right.z}};
    for (int k = 0; k < 3; k++) {
        worst->angle = max_of(worst->angle, vec3_angle(axes[k][0], axes[k][1]));
        worst->scale_share = max_of(worst->scale_share, fabs(snw_length(axes[k][0]) / snw_length(axes[k][1]) - 1));
    }
}

static void check_file(const char *path, const char *table_path) {
    file_data data;
    fbx_scene scene;
    snw_error error;
    assert_ok(file_read(path, NULL, &data, &error));
    snw_status status = fbx_open_scene(&scene, (fbx_text){data.bytes, data.size}, NULL, &error);
    if (strstr(path, "_6100_")) {
        assert_int_equal(status, SNW_BAD_FILE);
        assert_contains(error.message, "version 6100");
    } else {
        assert_ok(status);
        char *table = read_whole_file(table_path, NULL);
        const char *open_take = NULL;
        fbx_take take = {0};
        differences worst = {.extent = 1};
        for (char *at = strchr(table, '\n'); strchr(at, '"');) {
            row right = take_row(&at);
            if (!open_take || strcmp(open_take, right.take) != 0) {
                fbx_close_take(&scene, &take);
                assert_ok(fbx_open_take(&scene, find_stack(&scene, open_take = right.take), &take, &error));
            }
            fbx_pose_take(&scene, &take, right.time_s);
            compare(world_of(&scene, &take, right.node), right.world, &worst);
        }
        /* A small scene is judged as if it were as large as a person. */
        double distance_m = worst.distance * max_of(scene.unit_m, HUMAN_HEIGHT_M / worst.extent);
        print_message("%s: %.4f mm, %.4f°\n", strrchr(path, '/') + 1, 1000 * distance_m, worst.angle / SNW_DEGREE);
        assert_non_null(open_take);
        assert_at_most(distance_m, MOST_DISTANCE_M);
        assert_at_most(worst.angle, MOST_ANGLE);
        assert_at_most(worst.scale_share, MOST_SCALE_SHARE);
        fbx_close_take(&scene, &take);
        free(table);
    }
    fbx_close_document(&scene.document);
    memory_release(NULL, data.bytes);
}

static void check_folder(const char *relative, int least_files) {
    test_path folder = data_path(relative), path, table;
    DIR *listing = opendir(folder.text);
    int files = 0;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        if (!path_has_extension(entry->d_name, ".csv"))
            continue;
        snprintf(table.text, sizeof table.text, "%s/%s", folder.text, entry->d_name);
        snprintf(path.text, sizeof path.text, "%.*s.fbx", (int)strlen(table.text) - 4, table.text);
        check_file(strstr(entry->d_name, "100style") ? data_path("bodies/100style_skeleton.fbx").text : path.text,
                   table.text);
        files++;
    }
    closedir(listing);
    assert_at_least(files, least_files);
}

static void matches_edited_takes(void **state) {
    (void)state;
    check_folder("../cases/fbx", 9);
}

static void matches_exports_of_four_programs(void **state) {
    (void)state;
    check_folder("../cases/fbx/public", 27);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_edited_takes),
                                       cmocka_unit_test(matches_exports_of_four_programs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

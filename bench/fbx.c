/* Loading FBX files from memory, beside Assimp. They take turns, and each one's least time counts. */
#include "base/memory.h"
#include "frame/frame.h"
#include "io/source.h"
#include "peers/assimp.h"
#include "sinew/io.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 25 };

typedef struct sample_file {
    const char *key, *path;
    bool is_take;
} sample_file;

/* As far as Assimp goes, and a step further: the nodes, the triangles and every frame of the take. */
static double read_s(const char *path, file_data whole) {
    snw_error error;
    source file = {.path = path};
    file_data data;
    int clip;
    double start_s = bench_cpu_s();
    bench_check(file_copy(path, whole.bytes, whole.size, NULL, &data, &error), &error);
    bench_check(fbx_read(&file, &data, &error), &error);
    bench_check(source_choose_clip(&file, NULL, 0, &clip, &error), &error);
    affine *local = bench_allocate(file.node_count, sizeof *local);
    for (int frame = 0; frame < file.frame_count; frame++)
        source_sample(&file, frame, local);
    free(local);
    source_destroy(&file);
    return bench_cpu_s() - start_s;
}

/* With all that Sinew infers: the bones, the rest pose, the body's shape and the floor. */
static double load_s(const sample_file *sample, file_data whole) {
    snw_error error;
    snw_load_def def;
    snw_asset *asset;
    snw_init_load_def(&def, sizeof def);
    def.bytes = whole.bytes;
    def.size = whole.size;
    double start_s = bench_cpu_s();
    bench_check((sample->is_take ? snw_load_take : snw_load_rig)(sample->path, &def, &asset, &error), &error);
    snw_destroy_asset(asset);
    return bench_cpu_s() - start_s;
}

static double peer_s(file_data whole) {
#ifdef SINEW_HAS_ASSIMP
    double start_s = bench_cpu_s();
    if (assimp_import_fbx(whole.bytes, whole.size))
        return bench_cpu_s() - start_s;
#endif
    (void)whole;
    return NAN;
}

int main(void) {
    static const sample_file samples[] = {{"run", "takes/cmu_09_11_run.fbx", true},
                                          {"cartwheel", "takes/cmu_49_08_cartwheel.fbx", true},
                                          {"walk", "takes/pab_walk.fbx", true},
                                          {"skeleton", "bodies/100style_skeleton.fbx", false},
                                          {"skinned", "bodies/pab_arnaud.fbx", false},
                                          {"ascii", "../cases/fbx/public/maya_human_ik_7400_ascii.fbx", false}};
    bench_heading(
        "Loading FBX, in ms: Assimp's import; Sinew's reading, and its speed-up; Sinew's whole load, likewise");
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *path = bench_data_path(samples[i].path);
        if (!path)
            continue;
        snw_error error;
        file_data whole;
        bench_check(file_read(path, NULL, &whole, &error), &error);
        double peer = NAN, read = NAN, load = NAN;
        for (int round = 0; round < ROUNDS; round++) {
            peer = fmin(peer, peer_s(whole));
            read = fmin(read, read_s(path, whole));
            load = fmin(load, load_s(&samples[i], whole));
        }
        printf("%-10s %7.2f %7.2f %5.1fx %7.2f %5.1fx\n", samples[i].key, 1000 * peer, 1000 * read, peer / read,
               1000 * load, peer / load);
        char key[64];
        snprintf(key, sizeof key, "fbx_%s_read_speedup_vs_assimp", samples[i].key);
        bench_record(key, peer / read);
        snprintf(key, sizeof key, "fbx_%s_load_speedup_vs_assimp", samples[i].key);
        bench_record(key, peer / load);
        memory_release(NULL, whole.bytes);
    }
    return 0;
}

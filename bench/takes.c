/* How faithful a retarget is to its take: what cutting the take's start does to the rest, and how a take comes back on
 * its own rig. */
#include "base/geometry.h"
#include "base/statistics.h"
#include "frame/frame.h"
#include "humanoid/rig.h"
#include "io/file.h"
#include "sinew/io.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CUTS = 40 };
#define SETTLED_S 1.0
#define SHORTEST_REST_S 1.2
#define CUT_LIMIT_M 0.01
/* A contact's correction dies away within this. */
#define CORRECTION_REACH_S 2.0
#define NEAR_FLOOR_M 0.02
#define CLEAR_OF_FLOOR_M 1.0

static const char *const takes[] = {
    "takes/accad_cartwheel.bvh",
    "takes/accad_crawl.bvh",
    "takes/accad_crouch_to_lie.bvh",
    "takes/accad_run_turn.bvh",
    "takes/accad_sidestep.bvh",
    "takes/accad_wait_shuffle.bvh",
    "takes/accad_walk.bvh",
    "takes/accad_walk_turn_180.bvh",
    "takes/cmu_01_02_climb.bvh",
    "takes/cmu_01_03_ladder_and_bar.bvh",
    "takes/cmu_01_10_climb_swing_lean_back.bvh",
    "takes/cmu_01_12_pull_up_dangle.bvh",
    "takes/cmu_03_01_uneven_terrain_ccbase.bvh",
    "takes/cmu_05_20_dance_daz.bvh",
    "takes/cmu_05_20_dance_motionbuilder.bvh",
    "takes/cmu_09_11_run.fbx",
    "takes/cmu_12_01_walk.bvh",
    "takes/cmu_131_01_dance_walk_3dsmax.bvh",
    "takes/cmu_131_03_dance_hop_metres.bvh",
    "takes/cmu_49_08_cartwheel.fbx",
    "takes/cmu_85_02_jump_twist_daz.bvh",
    "takes/fair_jump_zup.bvh",
    "takes/fair_zombie_walk_zup.bvh",
    "takes/mocopi_sit_stand.bvh",
    "takes/neuron_style_stand_turn.bvh",
    "takes/pab_walk.fbx",
    "takes/pybvh_step_zup_mixed_orders.bvh",
    "takes/pymo_walk_inches.bvh",
    "takes/rokoko_dance.bvh",
    "takes/xsens_style_stand.bvh",
    "touch/accad_crouch_to_walk.bvh",
    "touch/accad_lie_to_crouch.bvh",
    "touch/accad_lift_box.bvh",
    "touch/accad_stand.bvh",
    "touch/accad_walk_with_box.bvh",
    "touch/cmu_02_10_wash_self.bvh",
    "touch/cmu_13_01_high_stool.bvh",
    "touch/cmu_14_30_sit_hand_on_chin.bvh",
    "touch/cmu_salsa_partner_a.bvh",
    "touch/cmu_salsa_partner_b.bvh",
};

typedef struct solution {
    snw_asset *take;
    snw_script *script;
    snw_clip *clip;
} solution;

/* A take that is given a floor is meant to touch nothing, and gets an empty script. */
static solution solve(const char *path, const snw_load_def *load, const snw_rig *body) {
    solution out;
    snw_error error;
    bench_check(snw_load_take(path, load, &out.take, &error), &error);
    snw_performance_def stage;
    snw_init_performance_def(&stage, sizeof stage);
    stage.take = snw_get_asset_info(out.take)->clip;
    snw_performance *performance;
    bench_check(snw_create_performance(&stage, &performance, &error), &error);
    bool is_lifted = load && isfinite(load->floor);
    bench_check(is_lifted ? snw_create_script(NULL, &out.script, &error)
                          : snw_extract_script(performance, &out.script, &error),
                &error);
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = performance;
    def.script = out.script;
    def.body = body;
    bench_check(snw_retarget(&def, &out.clip, &error), &error);
    snw_destroy_performance(performance);
    return out;
}

static void release(solution done) {
    snw_destroy_clip(done.clip);
    snw_destroy_script(done.script);
    snw_destroy_asset(done.take);
}

/* Solves the BVH with its first lines of values taken out. */
static solution solve_cut(const char *path, file_data text, int first_frame, const snw_rig *body) {
    const char *values = strchr(strstr(text.bytes, "Frame Time"), '\n') + 1, *kept = values;
    for (int frame = 0; frame < first_frame; frame++)
        kept = strchr(kept, '\n') + 1;
    char *cut = bench_allocate(text.size + 1, 1);
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.bytes = cut;
    def.size = (size_t)snprintf(cut, text.size + 1, "%.*s%s", (int)(values - text.bytes), text.bytes, kept);
    solution out = solve(path, &def, body);
    free(cut);
    return out;
}

static double farthest_move(const snw_clip *whole, const snw_clip *cut, int first_frame) {
    const snw_clip_info *info = snw_get_clip_info(cut);
    double farthest = 0;
    for (int frame = (int)ceil(SETTLED_S * info->frame_rate_hz); frame < info->frame_count; frame++) {
        snw_pose before[SNW_BONE_COUNT], after[SNW_BONE_COUNT];
        snw_get_clip_pose(whole, first_frame + frame, NULL, before);
        snw_get_clip_pose(cut, frame, NULL, after);
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            farthest = max_of(farthest, snw_distance(before[bone].position, after[bone].position));
    }
    return farthest;
}

/* Adds one figure for each cut. */
static void measure_cuts(const char *path, const snw_rig *body, double *moves_m, size_t *count) {
    file_data text;
    snw_error error;
    bench_check(file_read_text(path, NULL, &text, &error), &error);
    solution whole = solve(path, NULL, body);
    const snw_clip_info *info = snw_get_clip_info(whole.clip);
    int latest = info->frame_count - (int)(SHORTEST_REST_S * info->frame_rate_hz);
    for (int i = 1; i <= CUTS && latest >= CUTS; i++) {
        solution cut = solve_cut(path, text, latest * i / CUTS, body);
        moves_m[(*count)++] = farthest_move(whole.clip, cut.clip, latest * i / CUTS);
        release(cut);
    }
    release(whole);
    free(text.bytes);
}

/* Marks the frames near a contact of anything but a foot, or in which anything but a foot is at the floor. */
static bool *find_corrected_frames(const solution *own) {
    const snw_clip *take = snw_get_asset_info(own->take)->clip;
    const snw_clip_info *info = snw_get_clip_info(take);
    const snw_bone_info *shapes = snw_get_rig_info(info->rig)->bones;
    bool *corrected = bench_allocate((size_t)info->frame_count, sizeof *corrected);
    for (int frame = 0; frame < info->frame_count; frame++) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(take, frame, NULL, bones);
        bool touches = false;
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            touches |= (bone < SNW_BONE_LEFT_LOWER_LEG || bone > SNW_BONE_RIGHT_TOES) &&
                       min_of(snw_transform(bones[bone], shapes[bone].capsule_start_m).y,
                              snw_transform(bones[bone], shapes[bone].capsule_end_m).y) <
                           shapes[bone].capsule_radius_m + NEAR_FLOOR_M;
        for (int i = 0; i < snw_get_span_count(own->script); i++) {
            const snw_span *span = snw_get_span(own->script, i);
            double time_s = frame / info->frame_rate_hz;
            touches |= span->limb > SNW_LIMB_RIGHT_FOOT && time_s >= span->start_s && time_s <= span->end_s;
        }
        int reach = (int)(CORRECTION_REACH_S * info->frame_rate_hz);
        for (int near = frame > reach ? frame - reach : 0; touches && near <= frame + reach && near < info->frame_count;
             near++)
            corrected[near] = true;
    }
    return corrected;
}

enum { UPPER_BODY, HIPS_AND_SPINE, LEGS, FEET, TOES, PART_COUNT };

static int part_of(snw_bone bone) {
    if (bone < SNW_BONE_CHEST)
        return HIPS_AND_SPINE;
    if (bone < SNW_BONE_LEFT_UPPER_LEG || bone > SNW_BONE_RIGHT_TOES)
        return UPPER_BODY;
    return bone < SNW_BONE_LEFT_FOOT ? LEGS : bone < SNW_BONE_LEFT_TOES ? FEET : TOES;
}

/* In degrees. A frame's figure is the largest turn of any joint of the part, mapped or not. */
typedef struct own_rig_turns {
    double free; /* the worst of all parts, with no contact */
    double median[PART_COUNT], worst[PART_COUNT];
} own_rig_turns;

static void measure_turns(const solution *own, const bool *skipped, own_rig_turns *out) {
    const snw_clip *clips[] = {snw_get_asset_info(own->take)->clip, own->clip};
    const snw_clip_info *info = snw_get_clip_info(own->clip);
    static snw_pose world[2][SNW_MAX_JOINTS];
    size_t frames = (size_t)info->frame_count, count = 0;
    double *turns = bench_allocate(PART_COUNT * frames, sizeof *turns);
    for (int frame = 0; frame < info->frame_count; frame++) {
        if (skipped && skipped[frame])
            continue;
        for (int i = 0; i < 2; i++) {
            snw_get_clip_joints(clips[i], frame, world[i]);
            snw_place_joints(snw_get_clip_info(clips[i])->rig, world[i], world[i]);
        }
        for (int j = 0; j < info->rig->info.joint_count; j++) {
            snw_bone bone = (snw_bone)info->rig->details[j].owner;
            double *turn = &turns[(size_t)part_of(bone) * frames + count];
            if (bone != SNW_BONE_NONE)
                *turn = max_of(*turn, snw_length(snw_rotation_between(world[0][j].rotation, world[1][j].rotation)));
        }
        count++;
    }
    for (size_t part = 0; part < PART_COUNT; part++) {
        out->median[part] = max_of(out->median[part], percentile_of(turns + part * frames, count, 0.5) / SNW_DEGREE);
        out->worst[part] = max_of(out->worst[part], percentile_of(turns + part * frames, count, 1) / SNW_DEGREE);
    }
    free(turns);
}

/* Raises `out` to one clip's figures: with its contacts, and then held clear of the floor with none. */
static void measure_own_clip(const char *path, const snw_rig *body, const char *clip_name, own_rig_turns *out) {
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.clip = clip_name;
    solution own = solve(path, &def, body);
    bool *corrected = find_corrected_frames(&own);
    measure_turns(&own, corrected, out);
    free(corrected);
    def.floor = snw_get_asset_info(own.take)->floor - CLEAR_OF_FLOOR_M / snw_get_asset_info(own.take)->metres_per_unit;
    release(own);
    own = solve(path, &def, body);
    own_rig_turns free_turns = {0};
    measure_turns(&own, NULL, &free_turns);
    for (int part = 0; part < PART_COUNT; part++)
        out->free = max_of(out->free, free_turns.worst[part]);
    release(own);
}

static own_rig_turns measure_own_rig(const char *relative) {
    const char *path = bench_data_path(relative);
    snw_asset *body;
    snw_error error;
    bench_check(snw_load_rig(path, NULL, &body, &error), &error);
    own_rig_turns turns = {0};
    for (int clip = 0; clip < snw_get_asset_info(body)->clip_count; clip++) {
        char name[16];
        snprintf(name, sizeof name, "%d", clip);
        measure_own_clip(path, snw_get_asset_info(body)->rig, name, &turns);
    }
    printf("%-44s %7.2f", relative, turns.free);
    for (int part = 0; part < PART_COUNT; part++)
        printf("  %5.1f %5.1f", turns.median[part], turns.worst[part]);
    printf("\n");
    snw_destroy_asset(body);
    return turns;
}

static void report_own_rigs(void) {
    static const char *const avatars[] = {"bodies/cesium_man_unnamed.glb", "bodies/gdquest_mannequin.glb",
                                          "bodies/kaykit_knight.glb", "bodies/quaternius_rigify_mannequin.gltf"};
    bench_heading("Each take on its own rig: degrees from the take, at the median and at worst");
    printf("%-44s %7s  %11s  %11s  %11s  %11s  %11s\n", "", "no span", "chest up", "hips, spine", "legs", "feet",
           "toes");
    double worst = 0;
    for (size_t i = 0; i < COUNT_OF(takes) + COUNT_OF(avatars); i++) {
        own_rig_turns turns = measure_own_rig(i < COUNT_OF(takes) ? takes[i] : avatars[i - COUNT_OF(takes)]);
        worst = max_of(worst, max_of(turns.free, turns.worst[UPPER_BODY]));
    }
    bench_record("own_rig_worst_deg", worst);
}

static void report_cuts(void) {
    snw_rig *adult;
    snw_error error;
    bench_check(snw_create_mannequin("adult", 0, NULL, &adult, &error), &error);
    bench_heading("%d cuts of each take's start, on the adult", CUTS);
    printf("%-44s %9s %6s %7s\n", "", "median mm", "worst", "over 10");
    double moves_m[CUTS * COUNT_OF(takes)];
    size_t count = 0, over = 0;
    for (size_t i = 0; i < COUNT_OF(takes); i++) {
        const char *path = bench_data_path(takes[i]);
        size_t first = count, over_before = over;
        if (!path_has_extension(path, ".bvh"))
            continue;
        measure_cuts(path, adult, moves_m, &count);
        for (size_t k = first; k < count; k++)
            over += moves_m[k] > CUT_LIMIT_M;
        printf("%-44s %9.1f %6.1f %7zu\n", takes[i], 1e3 * percentile_of(moves_m + first, count - first, 0.5),
               1e3 * percentile_of(moves_m + first, count - first, 1), over - over_before);
    }
    printf("%zu of %zu cuts move a bone by over 10 mm; the median is %.1f mm, and the worst %.1f\n", over, count,
           1e3 * percentile_of(moves_m, count, 0.5), 1e3 * percentile_of(moves_m, count, 1));
    bench_record("cuts_over_10_mm_share", (double)over / (double)count);
    snw_destroy_rig(adult);
}

/* With "cuts" or "own", only that table. */
int main(int count, char **arguments) {
    if (!bench_data_path(takes[0]))
        return 0;
    if (count < 2 || strcmp(arguments[1], "cuts") == 0)
        report_cuts();
    if (count < 2 || strcmp(arguments[1], "own") == 0)
        report_own_rigs();
    return 0;
}

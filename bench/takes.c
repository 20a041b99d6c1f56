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

static solution solve(const char *path, const snw_load_def *load, const snw_rig *body) {
    solution out;
    snw_error error;
    bench_check(snw_load_take(path, load, &out.take, &error), &error);
    snw_performance_def stage;
    snw_init_performance_def(&stage, sizeof stage);
    stage.take = snw_get_asset_info(out.take)->clip;
    snw_performance *performance;
    bench_check(snw_create_performance(&stage, &performance, &error), &error);
    bench_check(snw_extract_script(performance, &out.script, &error), &error);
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

/* The largest turn of any joint in the world, mapped or not, above the waist. Planted feet correct the legs and the
 * pelvis. */
static double measure_own_rig(const char *path, const char *clip_name, snw_bone *out_bone) {
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    snw_asset *body;
    snw_error error;
    bench_check(snw_load_rig(path, &def, &body, &error), &error);
    def.clip = clip_name;
    solution own = solve(path, &def, snw_get_asset_info(body)->rig);
    const snw_clip *clips[] = {snw_get_asset_info(own.take)->clip, own.clip};
    const snw_rig_info *rig = snw_get_rig_info(snw_get_asset_info(body)->rig);
    bool *corrected = find_corrected_frames(&own);
    static snw_pose world[2][SNW_MAX_JOINTS];
    double worst = 0;
    for (int frame = 0; frame < snw_get_clip_info(own.clip)->frame_count; frame++) {
        for (int i = 0; i < 2; i++) {
            snw_get_clip_joints(clips[i], frame, world[i]);
            snw_place_joints(snw_get_clip_info(clips[i])->rig, world[i], world[i]);
        }
        for (int j = 0; j < rig->joint_count && !corrected[frame]; j++) {
            snw_bone bone = (snw_bone)snw_get_asset_info(body)->rig->details[j].owner;
            if (bone < SNW_BONE_CHEST || (bone >= SNW_BONE_LEFT_UPPER_LEG && bone <= SNW_BONE_RIGHT_TOES))
                continue;
            double turn = snw_length(snw_rotation_between(world[0][j].rotation, world[1][j].rotation));
            *out_bone = turn > worst ? bone : *out_bone;
            worst = max_of(turn, worst);
        }
    }
    free(corrected);
    release(own);
    snw_destroy_asset(body);
    return worst / SNW_DEGREE;
}

static double measure_own_clips(const char *relative) {
    const char *path = bench_data_path(relative);
    snw_asset *body;
    snw_error error;
    bench_check(snw_load_rig(path, NULL, &body, &error), &error);
    double worst = 0;
    snw_bone worst_bone = SNW_BONE_HIPS;
    for (int clip = 0; clip < snw_get_asset_info(body)->clip_count; clip++) {
        char name[16];
        snprintf(name, sizeof name, "%d", clip);
        snw_bone bone = SNW_BONE_HIPS;
        double turn = measure_own_rig(path, name, &bone);
        worst_bone = turn > worst ? bone : worst_bone;
        worst = max_of(turn, worst);
    }
    printf("%-48s %3d clips %23.2f  %s\n", relative, snw_get_asset_info(body)->clip_count, worst,
           snw_get_bone_name(worst_bone));
    snw_destroy_asset(body);
    return worst;
}

int main(void) {
    static const char *const avatars[] = {"bodies/cesium_man_unnamed.glb", "bodies/gdquest_mannequin.glb",
                                          "bodies/kaykit_knight.glb", "bodies/quaternius_rigify_mannequin.gltf"};
    snw_rig *adult;
    snw_error error;
    if (!bench_data_path(takes[0]))
        return 0;
    bench_check(snw_create_mannequin("adult", 0, NULL, &adult, &error), &error);
    bench_heading("%d cuts of each take's start, on the adult; and each take on its own rig", CUTS);
    printf("%-48s %9s %6s %7s %8s\n", "", "median mm", "worst", "over 10", "own, deg");
    double moves_m[CUTS * COUNT_OF(takes)], worst_turn = 0;
    size_t count = 0, over = 0;
    for (size_t i = 0; i < COUNT_OF(takes); i++) {
        const char *path = bench_data_path(takes[i]);
        size_t first = count, over_before = over;
        if (path_has_extension(path, ".bvh"))
            measure_cuts(path, adult, moves_m, &count);
        for (size_t k = first; k < count; k++)
            over += moves_m[k] > CUT_LIMIT_M;
        snw_bone bone = SNW_BONE_HIPS;
        double turn = measure_own_rig(path, NULL, &bone);
        worst_turn = max_of(worst_turn, turn);
        printf("%-48s %9.1f %6.1f %7zu %8.2f  %s\n", takes[i], 1e3 * percentile_of(moves_m + first, count - first, 0.5),
               1e3 * percentile_of(moves_m + first, count - first, 1), over - over_before, turn,
               snw_get_bone_name(bone));
    }
    for (size_t i = 0; i < COUNT_OF(avatars); i++)
        worst_turn = max_of(worst_turn, measure_own_clips(avatars[i]));
    printf("%zu of %zu cuts move a bone by over 10 mm; the median is %.1f mm, and the worst %.1f\n", over, count,
           1e3 * percentile_of(moves_m, count, 0.5), 1e3 * percentile_of(moves_m, count, 1));
    bench_record("cuts_over_10_mm_share", (double)over / (double)count);
    bench_record("own_rig_worst_deg", worst_turn);
    snw_destroy_rig(adult);
    return 0;
}

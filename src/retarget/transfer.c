/* The performer's posture and travel on another body. Nothing here depends on a span. */
#include "retarget/draft.h"

#include "base/memory.h"
#include "contact/skin.h"
#include "retarget/joint_match.h"
#include "retarget/trunk.h"

#define TRAVEL_SMOOTHING_S 0.5
#define UNDERFOOT_M 0.15
/* Style curves are rounded in files; a smaller difference from the take is no edit. */
#define STYLE_ROUNDING 2e-3

snw_pose draft_bone(const draft *motion, int frame, snw_bone bone) {
    const draft_frame *now = draft_at(motion, frame);
    snw_vec3 position = snw_add(now->pelvis, draft_shift(motion, frame));
    for (snw_bone link = bone; link != SNW_BONE_NONE; link = motion->parents[link]) {
        snw_bone carrier = link == SNW_BONE_HIPS ? link : motion->parents[link];
        position = snw_add(position, snw_rotate(now->rotations[carrier], motion->offsets[link]));
    }
    return snw_make_pose(position, now->rotations[bone]);
}

static void measure_skeleton(draft *motion) {
    const snw_bone_info *bones = motion->body.rig->bones;
    snw_vec3 pelvis =
        snw_lerp(bones[SNW_BONE_LEFT_UPPER_LEG].position_m, bones[SNW_BONE_RIGHT_UPPER_LEG].position_m, 0.5);
    bool has_chest = bones[SNW_BONE_CHEST].joint >= 0 || bones[SNW_BONE_UPPER_CHEST].joint >= 0;
    for (snw_bone bone = 0; bone < SNW_BONE_COUNT; bone++)
        motion->parents[bone] = snw_get_bone_parent(bone);
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_bone parent = motion->parents[bone];
        motion->offsets[bone] = snw_sub(bones[bone].position_m, parent < 0 ? pelvis : bones[parent].position_m);
        if (bone != SNW_BONE_HIPS)
            motion->chest_shares[bone] = bones[bone].joint < 0                 ? motion->chest_shares[parent]
                                         : bone == SNW_BONE_SPINE && has_chest ? 0.5
                                                                               : 1;
    }
}

static void compare_skeletons(draft *motion) {
    const snw_bone_info *own = motion->take->body.rig->bones, *bones = motion->body.rig->bones;
    motion->shares_skeleton = rigs_share_skeleton(snw_get_clip_info(motion->take->take)->rig, motion->rig);
    if (motion->shares_skeleton)
        body_shape_bare_toes(&motion->body);
    for (snw_bone bone = 0; bone < SNW_BONE_COUNT; bone++) {
        /* With no skin to stand on, only the performer's feet tell what flat is. */
        bool is_exact = motion->shares_skeleton && (!bone_is_foot(bone) || motion->body.rig->skin.vertex_count);
        if (is_exact && own[bone].joint >= 0 && bones[bone].joint >= 0)
            motion->to_body[bone] =
                snw_quat_mul(own[bone].joint_rotation, snw_quat_inverse(bones[bone].joint_rotation));
        else
            motion->to_body[bone] = is_exact ? motion->to_body[motion->parents[bone]] : snw_quat_identity();
    }
}

static double height_underfoot(const snw_performance *take, const surface *solid, const snw_pose *bones) {
    snw_vec3 left = bones[SNW_BONE_LEFT_TOES].position, right = bones[SNW_BONE_RIGHT_TOES].position;
    snw_vec3 lower = left.y < right.y ? left : right;
    double margin = UNDERFOOT_M * take->body.size;
    if (solid->path ||
        !surface_is_near(solid, snw_v3(lower.x, snw_clamp(lower.y, solid->low.y, solid->high.y), lower.z), margin))
        return 0;
    if (solid->kind != SURFACE_MESH)
        return lower.y > solid->high.y - margin ? solid->high.y : 0;
    /* A mesh has many levels, of which this is the one nearest the foot. */
    surface_gap gap = surface_gap_to_point(solid, lower);
    return gap.distance < 2 * margin && gap.normal.y > 0.5 ? max_of(lower.y - gap.normal.y * gap.distance, 0) : 0;
}

/* The point about which travel is scaled in each frame: the nearby props, so that they stay within reach. Those that
 * the performer never approaches have no say. */
static void find_centres(const draft *motion, snw_vec3 *centres) {
    const snw_performance *take = motion->take;
    snw_vec3 *weights = motion->scratch[1];
    bool any_near = false;
    for (int i = 0; i < take->surface_count; i++)
        any_near = any_near || take->surfaces[i].is_approached;
    for (int i = 0; i < take->surface_count; i++) {
        const surface *solid = &take->surfaces[i];
        if (solid->kind == SURFACE_FLOOR || (any_near && !solid->is_approached))
            continue;
        for (int frame = 0; frame < take->period; frame++) {
            const snw_pose *bones = performance_bones(take, frame);
            surface moved;
            surface_gap gap = surface_gap_to_point(surface_at(solid, frame, &moved), pelvis_of(bones));
            double depth = max_of(gap.distance, 0) + (solid->kind == SURFACE_POLE ? solid->core.radius : 0);
            double weight = 1 / (depth * depth + UNDERFOOT_M * UNDERFOOT_M);
            snw_vec3 nearest = vec3_horizontal(snw_add_scaled(gap.point, gap.normal, -depth));
            weights[frame].x += weight;
            double height = max_of(centres[frame].y, height_underfoot(take, solid, bones));
            centres[frame] = snw_lerp(centres[frame], nearest, weight / weights[frame].x);
            centres[frame].y = height;
        }
    }
    if (take->has_props)
        smooth_vectors(centres, weights, take->period, frames_in(TRAVEL_SMOOTHING_S, take->rate_hz), take->loop);
}

static double ankle_height(const snw_rig_info *rig) {
    return rig->pelvis_height_m - rig->leg_length_m;
}

static void copy_frames(draft *motion, const snw_vec3 *centres, bool is_plain_copy) {
    const snw_performance *take = motion->take;
    trunk_map trunk = trunk_map_measure(take->body.rig, motion->body.rig);
    double lift = ankle_height(motion->body.rig) - motion->scale * ankle_height(take->body.rig);
    snw_body_pose pose;
    snw_get_t_pose(motion->rig, &pose);
    for (int frame = 0; frame < take->period; frame++) {
        const snw_pose *bones = performance_bones(take, frame);
        draft_frame *now = &motion->frames[frame];
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            pose.rotations[bone] = motion->shares_skeleton ? snw_quat_mul(bones[bone].rotation, motion->to_body[bone])
                                                           : bones[bone].rotation;
        if (!is_plain_copy && !motion->shares_skeleton)
            trunk_map_apply(&trunk, bones, &pose);
        snw_adapt_body_pose(motion->rig, &pose);
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            now->rotations[bone] = pose.rotations[bone];
        now->pelvis = snw_lerp(centres[frame], pelvis_of(bones), motion->scale);
        now->pelvis.y += lift;
    }
}

static void turn_bone(draft_frame *now, int bone, snw_vec3 axis, double angle) {
    now->rotations[bone] = snw_quat_mul(snw_quat_from_axis(axis, angle), now->rotations[bone]);
}

static void apply_style(const draft *motion, draft_frame *now, snw_style style, double change) {
    if (style == SNW_STYLE_PELVIS_HEIGHT) {
        now->pelvis.y += change * motion->scale;
    } else if (style == SNW_STYLE_LEAN) {
        snw_vec3 left = snw_rotate(now->rotations[SNW_BONE_HIPS], snw_v3(-1, 0, 0));
        for (int bone = SNW_BONE_SPINE; bone < SNW_BODY_BONE_COUNT; bone++)
            if (!bone_is_leg(bone))
                turn_bone(now, bone, left, change * motion->chest_shares[bone]);
    } else {
        /* A knee bends under its hip, with the foot as it was; an elbow takes its hand along. */
        int chain = (int)style - SNW_STYLE_LEFT_KNEE;
        bool is_leg = chain < FIRST_ARM_CHAIN;
        snw_vec3 hinge = snw_rotate(now->rotations[chain_bone(chain, LINK_UPPER)], chain_hinge(chain));
        turn_bone(now, chain_bone(chain, is_leg ? 0 : 2), hinge, is_leg ? -change / 2 : change);
        turn_bone(now, chain_bone(chain, LINK_LOWER), hinge, is_leg ? change / 2 : change);
    }
}

static double style_edit(const snw_performance *take, const snw_script *script, snw_style style, int sample) {
    if (sample >= script->curve_lengths[style])
        sample = script->curve_lengths[style] - 1;
    double change = script->curves[style][sample] - style_of_take(take, style, sample);
    return fabs(change) > STYLE_ROUNDING ? change : 0;
}

static void apply_style_edits(draft *motion, const snw_script *script, snw_style style) {
    const snw_performance *take = motion->take;
    snw_vec3 *changes = motion->scratch[0];
    double frames_per_sample = take->rate_hz / SNW_STYLE_RATE_HZ, change = 0;
    bool edited = false;
    for (int frame = 0, sample = -1; frame < take->period; frame++) {
        int nearest = (int)(frame / frames_per_sample + 0.5);
        if (nearest != sample)
            change = style_edit(take, script, style, sample = nearest);
        changes[frame] = snw_v3(change, 0, 0);
        edited |= change != 0;
    }
    if (!edited)
        return;
    smooth_vectors(changes, motion->scratch[1], take->period, (int)(1.5 * frames_per_sample), take->loop);
    for (int frame = 0; frame < take->period; frame++)
        apply_style(motion, &motion->frames[frame], style, changes[frame].x);
}

bool draft_transfer(draft *motion, const snw_performance *take, const snw_script *script, const snw_rig *rig) {
    size_t count = (size_t)take->period;
    *motion = (draft){.take = take,
                      .rig = rig,
                      .frames = ALLOCATE(&take->allocator, draft_frame, count),
                      .scratch = {ALLOCATE(&take->allocator, snw_vec3, COUNT_OF(motion->scratch) * count)}};
    if (!motion->frames || !motion->scratch[0])
        return false;
    for (size_t i = 1; i < COUNT_OF(motion->scratch); i++)
        motion->scratch[i] = motion->scratch[0] + i * count;
    body_shape_measure(rig, &motion->body);
    if (script && !skin_attach(&motion->body, rig))
        return false;
    motion->scale = motion->body.size / take->body.size;
    measure_skeleton(motion);
    compare_skeletons(motion);
    find_centres(motion, motion->scratch[0]);
    copy_frames(motion, motion->scratch[0], !script);
    /* A capture's faults are no worse on its own skeleton, and may be what its author meant. */
    if (script && !motion->shares_skeleton) {
        draft_denoise(motion);
        draft_limit_speed(motion);
    }
    for (snw_style style = 0; script && (int)style < STYLE_COUNT; style++)
        if (script->curve_lengths[style])
            apply_style_edits(motion, script, style);
    return true;
}

void draft_release(draft *motion) {
    memory_release(&motion->take->allocator, motion->frames);
    memory_release(&motion->take->allocator, motion->scratch[0]);
    memory_release(&motion->take->allocator, motion->links);
}

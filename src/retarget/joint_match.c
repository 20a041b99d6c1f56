/* A joint's motion is read against the bone that it hangs from, in that bone's T-pose axes, so the two rigs' own axes
 * need not agree. */
#include "retarget/joint_match.h"

#include "base/error.h"
#include "base/memory.h"
#include "humanoid/rig.h"
#include "retarget/posing.h"

#include <string.h>

#define SAME_PLACE_SHARE 0.01 /* of the leg */
#define UNMOVED_SHARE 1e-4
#define UNTURNED_RAD (0.05 * SNW_DEGREE)

/* What stands before a colon is the character's name. */
static bool are_named_alike(const char *a, const char *b) {
    const char *colon_a = strrchr(a, ':'), *colon_b = strrchr(b, ':');
    return strcmp(colon_a ? colon_a + 1 : a, colon_b ? colon_b + 1 : b) == 0;
}

static snw_vec3 place_in_parent(const snw_rig *rig, int bone) {
    const snw_pose *parent = &rig->details[rig->bones[rig->links[bone].parent].joint].t_pose;
    return snw_scale(snw_untransform(*parent, rig->bones[bone].position_m), 1 / rig->info.leg_length_m);
}

bool rigs_share_skeleton(const snw_rig *take, const snw_rig *body) {
    for (int bone = SNW_BONE_SPINE; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (rig_has(take, bone) != rig_has(body, bone))
            return false;
        if (rig_has(take, bone) &&
            (!are_named_alike(take->joints[take->bones[bone].joint].name, body->joints[body->bones[bone].joint].name) ||
             snw_distance(place_in_parent(take, bone), place_in_parent(body, bone)) > SAME_PLACE_SHARE))
            return false;
    }
    return true;
}

/* A joint with no name, or one that others have too, is known by its place in the tree. */
static int find_twin(const snw_rig *take, const snw_rig *body, const int16_t *twins, int j, bool on_any_bone) {
    const rig_joint *own = &body->details[j];
    if (own->is_bone)
        return take->bones[own->owner].joint;
    const char *name = body->joints[j].name;
    int parent = body->joints[j].parent, twin_parent = parent < 0 ? -1 : twins[parent], found = -1, rank = 0;
    for (int k = parent + 1; k < j; k++)
        rank += body->joints[k].parent == parent && are_named_alike(name, body->joints[k].name);
    for (int i = 0; i < take->info.joint_count; i++) {
        const rig_joint *other = &take->details[i];
        if (other->is_bone || (other->owner != own->owner && !on_any_bone) ||
            other->leads_to_bone != own->leads_to_bone || !are_named_alike(name, take->joints[i].name))
            continue;
        if (take->joints[i].parent == twin_parent && rank-- == 0)
            return *name || take->info.joint_count == body->info.joint_count ? i : -1;
        found = found < 0 && *name ? i : found;
    }
    return found;
}

/* The SNW_TRACK_ flags of what really leaves its rest pose. Many clips key every joint. */
static bool find_moving(const snw_clip *clip, bool with_bones, uint8_t *moves) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    const snw_rig *rig = info->rig;
    snw_pose *local = ALLOCATE(&rig->allocator, snw_pose, rig->info.joint_count);
    bool undecided = true;
    for (int frame = 0; local && undecided && frame < info->frame_count; frame++) {
        snw_get_clip_joints(clip, frame, local);
        undecided = false;
        for (int j = 0; j < rig->info.joint_count; j++) {
            snw_pose rest = rig->joints[j].rest;
            if ((rig->details[j].is_bone && !with_bones) || moves[j] == info->tracks[j])
                continue;
            undecided = true;
            if (snw_distance(local[j].position, rest.position) > UNMOVED_SHARE * rig->info.leg_length_m)
                moves[j] |= SNW_TRACK_POSITION;
            if (fabs(snw_quat_dot(snw_quat_normalize(local[j].rotation), rest.rotation)) <
                1 - UNTURNED_RAD * UNTURNED_RAD / 8)
                moves[j] |= SNW_TRACK_ROTATION;
        }
    }
    memory_release(&rig->allocator, local);
    return local != NULL;
}

/* A bone stands for all the joints from its own to the one that it points at. Where the take has the same ones, and
 * bends them, they share the turn as they do there. */
static void match_chain(joint_match *match, const snw_rig *take, const snw_rig *body, const int16_t *twins,
                        const uint8_t *moves, int bone) {
    int own = body->bones[bone].joint, aim = body->links[bone].aim_joint;
    if (own < 0 || body->links[bone].aim_core < 0 || !rig_has(take, bone) || take->links[bone].aim_core < 0 ||
        !joint_is_below(body->joints, aim, own) || twins[aim] != take->links[bone].aim_joint)
        return;
    bool bends = false;
    for (int j = aim; j != own; j = body->joints[j].parent) {
        if (twins[j] < 0 || take->joints[twins[j]].parent != twins[body->joints[j].parent])
            return;
        bends |= j != aim && moves[twins[j]] & SNW_TRACK_ROTATION;
    }
    for (int j = body->joints[aim].parent; bends && j >= own; j = body->joints[j].parent) {
        match->sources[j] = twins[j];
        match->tracks[j] |= SNW_TRACK_ROTATION;
    }
}

/* Whether turning a joint that leads to a bone leaves alone all that the solve has placed. */
static bool leads_only_to_small_bones(const rig_joint *joint) {
    return joint->owner == SNW_BONE_HEAD || joint->owner >= SNW_BONE_LEFT_HAND;
}

/* The top of the trunk and a clavicle point at no one joint, so what lies between them and the next bones is in no
 * chain. */
static bool connects_upper_body(const snw_rig *rig, int j) {
    int owner = (int)rig->details[j].owner;
    return !rig->details[j].is_bone && rig->details[j].leads_to_bone && owner > SNW_BONE_HIPS &&
           (owner < SNW_BONE_NECK || bone_on_left(owner) == SNW_BONE_LEFT_SHOULDER) &&
           rig->links[owner].aim_joint < 0 &&
           !joint_is_below(rig->joints, rig->bones[SNW_BONE_LEFT_UPPER_LEG].joint, j) &&
           !joint_is_below(rig->joints, rig->bones[SNW_BONE_RIGHT_UPPER_LEG].joint, j);
}

static bool carries_an_arm(const snw_rig *rig, int j) {
    return joint_is_below(rig->joints, rig->bones[SNW_BONE_LEFT_UPPER_ARM].joint, j) ||
           joint_is_below(rig->joints, rig->bones[SNW_BONE_RIGHT_UPPER_ARM].joint, j);
}

static bool aims_through(const snw_rig *rig, int j) {
    int owner = (int)rig->details[j].owner;
    return owner >= 0 && rig->links[owner].aim_core >= 0 && joint_is_below(rig->joints, rig->links[owner].aim_joint, j);
}

/* On its own skeleton a take keeps the stretch of an arm, or a finger or a jaw that slides. A knee or an ankle stays
 * where it was solved, and slides only so that the bone above it can turn as in the take. */
static void match_slide(joint_match *match, const snw_rig *body, const int16_t *twins, const uint8_t *moves, int bone) {
    int j = body->bones[bone].joint, parent = (int)body->links[bone].parent;
    if (j < 0 || twins[j] < 0 || !(moves[twins[j]] & SNW_TRACK_POSITION) ||
        body->details[j].tracks & SNW_TRACK_POSITION)
        return;
    match->slides[j] = true;
    match->tracks[j] |= SNW_TRACK_POSITION;
    match->sources[j] = twins[j];
    if (bone_is_long(parent))
        match->sources[body->bones[parent].joint] = twins[body->bones[parent].joint];
}

/* The take's joint that has the name of one with no twin, as where only one of the two has bones below it; or -1. */
static int find_namesake(const snw_rig *take, const snw_rig *body, const int16_t *twins, int j) {
    if (twins[j] >= 0 || body->details[j].is_bone || !*body->joints[j].name)
        return -1;
    for (int i = 0; i < take->info.joint_count; i++)
        if (!take->details[i].is_bone && take->details[i].owner != body->details[j].owner &&
            are_named_alike(body->joints[j].name, take->joints[i].name))
            return i;
    return -1;
}

static const char *name_owner(const snw_rig *rig, int j) {
    return rig->details[j].owner < 0 ? "no bone" : snw_get_bone_name((snw_bone)rig->details[j].owner);
}

static void warn_of_namesakes(const snw_rig *take, const snw_rig *body, const int16_t *twins, const uint8_t *moves,
                              const snw_log *log) {
    for (int j = 0; j < body->info.joint_count; j++) {
        int i = find_namesake(take, body, twins, j);
        if (i >= 0 && moves[i])
            log_write(log, SNW_LOG_WARNING,
                      "the joint \"%.60s\" loses its motion: it carries bones, and hangs from %s in the take but from "
                      "%s in the body",
                      body->joints[j].name, name_owner(take, i), name_owner(body, j));
    }
}

bool joint_match_find(joint_match *match, const snw_clip *clip, const snw_rig *body, const snw_log *log) {
    const snw_rig *take = snw_get_clip_info(clip)->rig;
    int16_t twins[SNW_MAX_JOINTS];
    uint8_t moves[SNW_MAX_JOINTS] = {0};
    bool any_twin = false;
    for (int j = 0; j < body->info.joint_count; j++) {
        twins[j] = (int16_t)find_twin(take, body, twins, j, false);
        if (twins[j] < 0 && !body->details[j].leads_to_bone && *body->joints[j].name)
            twins[j] = (int16_t)find_twin(take, body, twins, j, true);
        int alike = twins[j] >= 0 ? twins[j] : find_namesake(take, body, twins, j);
        any_twin |= alike >= 0 && !body->details[j].is_bone && snw_get_clip_info(clip)->tracks[alike];
    }
    bool is_own = rigs_share_skeleton(take, body);
    if ((any_twin || is_own) && !find_moving(clip, is_own, moves))
        return false;
    warn_of_namesakes(take, body, twins, moves, log);
    for (int j = 0; j < body->info.joint_count; j++) {
        const rig_joint *joint = &body->details[j];
        bool is_free =
            !joint->is_bone && (!joint->leads_to_bone || leads_only_to_small_bones(joint)) && !aims_through(body, j);
        is_free |= is_own && connects_upper_body(body, j);
        int twin_owner = twins[j] < 0 ? -1 : (int)take->details[twins[j]].owner;
        /* What a bone carries in the take moves, even if it is never keyed. */
        bool is_moved = twins[j] >= 0 && (moves[twins[j]] || (joint->owner < 0 && twin_owner >= 0));
        match->sources[j] = (int16_t)(is_free && is_moved ? twins[j] : -1);
        match->tracks[j] = joint->tracks;
        match->slides[j] = false;
        if (match->sources[j] >= 0)
            match->tracks[j] |=
                SNW_TRACK_ROTATION | (joint->owner < 0 || twin_owner < 0 ? SNW_TRACK_POSITION : moves[twins[j]]);
    }
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        match_chain(match, take, body, twins, moves, bone);
    for (int bone = SNW_BONE_LEFT_LOWER_LEG; is_own && bone < SNW_BONE_COUNT; bone++)
        if (bone < SNW_BONE_LEFT_TOES || bone > SNW_BONE_RIGHT_TOES)
            match_slide(match, body, twins, moves, bone);
    match->any = false;
    for (int j = 0; j < body->info.joint_count; j++)
        match->any |= match->sources[j] >= 0;
    return true;
}

/* One rig in one frame. */
typedef struct posed_rig {
    const snw_rig *rig;
    snw_pose *local, *world;
    snw_pose bones[SNW_BONE_COUNT];
} posed_rig;

static void place_rig(posed_rig *posed) {
    snw_pose core[RIG_MAX_CORE_JOINTS];
    snw_place_joints(posed->rig, posed->local, posed->world);
    for (int i = 0; i < posed->rig->core_count; i++)
        core[i] = posed->world[posed->rig->core[i].joint];
    pose_read_core(posed->rig, core, SNW_BONE_COUNT, posed->bones);
}

/* A chain that bends is a little shorter than the rigid bone that the solve placed, so it straightens under a contact.
 */
static double freedom_to_bend(const draft_frame *now, int bone) {
    int chain = bone < SNW_BODY_BONE_COUNT ? chain_of_bone(bone) : -1;
    if (chain >= 0)
        return chain < FIRST_ARM_CHAIN ? 0 : 1 - now->goals[chain].hold;
    return bone < SNW_BONE_NECK || bone_on_left(bone) == SNW_BONE_LEFT_SHOULDER
               ? 1 - max_of(now->goals[FIRST_ARM_CHAIN].hold, now->goals[FIRST_ARM_CHAIN + 1].hold)
               : 1;
}

/* Twins that hang from different bones each move against their own. Where only one hangs from a bone, as a prop may lie
 * in a hand or beside the hips, both move against that bone. */
static int reference_bone(const rig_joint *joint, const rig_joint *twin) {
    return (int)(joint->owner >= 0 ? joint->owner : twin->owner);
}

static snw_quat matched_rotation(const joint_match *match, const draft *motion, const draft_frame *now,
                                 const posed_rig *take, const posed_rig *body, int i, int j) {
    const rig_joint *joint = &body->rig->details[j], *twin = &take->rig->details[i];
    int bone = reference_bone(joint, twin);
    if (joint->owner != twin->owner) {
        snw_quat turn = snw_quat_mul(snw_quat_inverse(take->bones[reference_bone(twin, joint)].rotation),
                                     snw_quat_mul(take->world[i].rotation, snw_quat_inverse(twin->t_pose.rotation)));
        return snw_quat_mul(body->bones[bone].rotation, snw_quat_mul(turn, joint->t_pose.rotation));
    }
    snw_quat from_t_pose = snw_quat_mul(
        take->world[i].rotation,
        snw_quat_inverse(motion->shares_skeleton ? joint->t_pose.rotation : take->rig->details[i].t_pose.rotation));
    if (bone < 0)
        return snw_quat_mul(from_t_pose, joint->t_pose.rotation);
    snw_quat turn =
        snw_quat_mul(snw_quat_inverse(snw_quat_mul(take->bones[bone].rotation, motion->to_body[bone])), from_t_pose);
    double freedom = aims_through(body->rig, j) || joint->is_bone ? freedom_to_bend(now, bone) : 1;
    if (bone_is_leg(bone) && bone_is_long(bone) && match->slides[body->rig->bones[bone + NEXT_BONE].joint])
        freedom = 1;
    if (freedom < 1 && body->rig->links[bone].aim_joint >= 0) {
        snw_vec3 aim = body->rig->details[body->rig->links[bone].aim_joint].t_pose.position;
        snw_vec3 axis = snw_normalize_or(snw_sub(aim, joint->t_pose.position), VEC3_UP);
        turn = snw_slerp(snw_quat_from_axis(axis, quat_twist_angle(turn, axis)), turn, freedom);
    }
    if (connects_upper_body(body->rig, j) && carries_an_arm(body->rig, j))
        turn = snw_slerp(snw_quat_identity(), turn, freedom_to_bend(now, bone));
    return snw_quat_mul(body->bones[bone].rotation, snw_quat_mul(turn, joint->t_pose.rotation));
}

/* `above` is the parent's new pose. What a hand holds keeps its size, and all else scales with the body. */
static snw_vec3 matched_position(const draft *motion, const posed_rig *take, const posed_rig *body, int i, int j,
                                 snw_pose above) {
    const rig_joint *joint = &body->rig->details[j], *twin = &take->rig->details[i];
    int bone = reference_bone(joint, twin), own_bone = reference_bone(twin, joint),
        parent = body->rig->joints[j].parent;
    int own_parent = take->rig->joints[i].parent;
    if (bone < 0)
        return snw_scale(take->world[i].position, motion->scale);
    double scale =
        bone >= SNW_BONE_LEFT_HAND && bone_on_left(bone) != SNW_BONE_JAW && bone_on_left(bone) != SNW_BONE_LEFT_EYE
            ? 1
            : motion->scale;
    snw_vec3 from_bone = snw_untransform(take->bones[own_bone], take->world[i].position);
    if (joint->owner < 0 || twin->owner < 0)
        return snw_transform(body->bones[bone], snw_scale(from_bone, scale));
    if (joint->is_adopted || parent < 0 || own_parent < 0 || twin->is_adopted) {
        snw_vec3 shift = snw_sub(from_bone, snw_sub(twin->t_pose.position, take->rig->bones[own_bone].position_m));
        snw_vec3 rest = snw_sub(joint->t_pose.position, body->rig->bones[bone].position_m);
        return snw_transform(body->bones[bone], snw_add_scaled(rest, shift, scale));
    }
    snw_vec3 shift = snw_sub(take->local[i].position, take->rig->joints[i].rest.position);
    if (!motion->shares_skeleton || bone != own_bone)
        shift = snw_unrotate(body->rig->details[parent].t_pose.rotation,
                             snw_rotate(take->rig->details[own_parent].t_pose.rotation, shift));
    return snw_transform(above, snw_add_scaled(body->rig->joints[j].rest.position, shift, scale));
}

/* Every bone keeps its rotation in the world, unless it starts a matched chain. */
static void match_frame(const joint_match *match, const draft *motion, const draft_frame *now, const posed_rig *take,
                        posed_rig *body) {
    for (int j = 0; j < body->rig->info.joint_count; j++) {
        int parent = body->rig->joints[j].parent, i = match->sources[j];
        uint8_t solved = body->rig->details[j].tracks;
        snw_pose above = parent < 0 ? snw_pose_identity() : body->world[parent];
        snw_pose pose = snw_pose_mul(above, body->local[j]);
        if (solved & SNW_TRACK_ROTATION)
            pose.rotation = body->world[j].rotation;
        if (solved & SNW_TRACK_POSITION)
            pose.position = body->world[j].position;
        if (i >= 0)
            pose.rotation = matched_rotation(match, motion, now, take, body, i, j);
        if (i >= 0 && !body->rig->details[j].is_bone && match->tracks[j] & SNW_TRACK_POSITION)
            pose.position = matched_position(motion, take, body, i, j, above);
        if (match->slides[j] && bone_is_leg((snw_bone)body->rig->details[j].owner))
            pose.position = body->world[j].position;
        else if (match->slides[j])
            pose.position = snw_transform(above, snw_lerp(body->local[j].position,
                                                          snw_scale(take->local[i].position, motion->scale),
                                                          freedom_to_bend(now, (int)body->rig->details[j].owner)));
        pose.rotation = snw_quat_normalize(pose.rotation);
        body->world[j] = pose;
        body->local[j] = snw_pose_mul(snw_pose_inverse(above), pose);
    }
}

/* `ends` holds a loop's first frame and then its last. Each side of the seam goes half the way to the other. */
static void mend_seam(const snw_performance *take, int frame, const snw_pose *ends, posed_rig *posed) {
    double share = take->period == take->frame_count ? 0 : frame == take->period ? 0.5 : seam_share(take, frame);
    for (int j = 0, count = posed->rig->info.joint_count; share != 0 && j < count; j++) {
        if (posed->rig->details[j].owner < 0 || posed->rig->details[j].is_bone)
            continue;
        snw_pose *local = &posed->local[j], first = ends[j], last = ends[count + j];
        local->position = snw_add_scaled(local->position, snw_sub(first.position, last.position), share);
        local->rotation =
            snw_quat_mul(snw_quat_from_vector(snw_scale(snw_rotation_between(last.rotation, first.rotation), share)),
                         local->rotation);
    }
}

bool joint_match_apply(const joint_match *match, const draft *motion, int first, const snw_performance *take,
                       snw_clip *clip) {
    if (!match->any)
        return true;
    const snw_rig *take_rig = snw_get_clip_info(take->take)->rig;
    size_t own = (size_t)take_rig->info.joint_count, count = (size_t)motion->rig->info.joint_count;
    snw_pose *poses = ALLOCATE(&take->allocator, snw_pose, 4 * own + 2 * count);
    if (!poses)
        return false;
    snw_pose *ends = poses + 2 * own;
    posed_rig performer = {.rig = take_rig, .local = poses, .world = poses + own};
    posed_rig body = {.rig = motion->rig, .local = poses + 4 * own, .world = poses + 4 * own + count};
    snw_get_clip_joints(take->take, 0, ends);
    snw_get_clip_joints(take->take, take->frame_count - 1, ends + own);
    for (int frame = 0; frame < take->frame_count; frame++) {
        snw_get_clip_joints(take->take, frame, performer.local);
        mend_seam(take, frame, ends, &performer);
        place_rig(&performer);
        performance_aim_limbs(take, performer.bones);
        snw_get_clip_joints(clip, frame, body.local);
        place_rig(&body);
        match_frame(match, motion, draft_at(motion, first + frame), &performer, &body);
        snw_set_clip_joints(clip, frame, body.local);
    }
    memory_release(&take->allocator, poses);
    return true;
}

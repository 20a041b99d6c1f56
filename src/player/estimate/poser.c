/* The pose from the trackers on its own, with no physics. */
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/rig.h"
#include "platform/platform.h"
#include "player/estimate/estimator.h"
#include "player/settings.h"

/* After a longer pause there is no motion to follow. */
#define LONGEST_STEP_S 1.0

struct snw_poser {
    snw_allocator allocator;
    snw_rig *mannequin;
    proportions body;
    tracker_filter filter;
    pose_estimate pose;
    predictor memory;
    leg_state legs;
    double wrist_twists[2];
    bool seated;
};

snw_status snw_create_poser(const snw_player_def *def, const snw_allocator *allocator, snw_poser **out_poser,
                            snw_error *error) {
    if (!out_poser)
        return error_set(error, SNW_BAD_ARGUMENT, "out_poser is NULL");
    *out_poser = NULL;
    snw_player_def full;
    snw_rig *mannequin = NULL;
    RETURN_IF_FAILED(read_player_def(def, &full, error));
    const char *lack = platform_check_processor();
    if (lack)
        return error_set(error, SNW_UNSUPPORTED, "%s", lack);
    if (!full.rig)
        RETURN_IF_FAILED(rig_create_bare_mannequin(DEFAULT_MANNEQUIN, 0, allocator, &mannequin, error));
    snw_poser *poser = ALLOCATE(allocator, snw_poser, 1);
    if (!poser) {
        snw_destroy_rig(mannequin);
        return error_no_memory(error, "a poser");
    }
    poser->allocator = allocator ? *allocator : (snw_allocator){0};
    poser->mannequin = mannequin;
    poser->body = measure_proportions(full.rig ? full.rig : mannequin, full.stature_m);
    poser->seated = full.seated;
    *out_poser = poser;
    return SNW_OK;
}

void snw_destroy_poser(snw_poser *poser) {
    if (!poser)
        return;
    snw_allocator allocator = poser->allocator;
    snw_destroy_rig(poser->mannequin);
    memory_release(&allocator, poser);
}

static void pose_upper_body(snw_poser *poser, stance *out_stance) {
    snw_quat rotations[LINK_COUNT];
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        rotations[link] = poser->pose.trunk.links[link].rotation;
    for (int side = 0; side < 2; side++) {
        arm_pose arm =
            solve_arm(&poser->body, side, poser->pose.trunk.links[LINK_CHEST], poser->pose.trackers.hands[side],
                      &(arm_hints){.last_twist = poser->wrist_twists[side], .guess = poser->pose.arms[side]});
        poser->wrist_twists[side] = arm.wrist_twist;
        for (arm_part part = 0; part < ARM_PART_COUNT; part++)
            rotations[arm_link(part, side)] = arm.rotations[part];
    }
    set_upper_body(out_stance, poser->pose.trunk.links[LINK_PELVIS].position, rotations);
}

snw_status snw_update_poser(snw_poser *poser, const snw_player_input *input, double elapsed_s, snw_body_pose *out_pose,
                            double *out_rig_scale, snw_error *error) {
    if (!poser || !out_pose)
        return error_set(error, SNW_BAD_ARGUMENT, "%s is NULL", poser ? "out_pose" : "poser");
    snw_player_input full;
    RETURN_IF_FAILED(read_player_input(input, &full, error));
    double step_s = snw_clamp(elapsed_s, 0, LONGEST_STEP_S);
    snw_pose jump;
    bool jumped = find_tracker_jump(&poser->filter, &full, &jump), continues = poser->filter.head.was_seen && !jumped;
    if (jumped)
        move_trackers(&poser->filter, jump);
    if (!continues)
        poser->legs = (leg_state){0};
    tracker_poses trackers = filter_trackers(&poser->filter, &poser->body, &full, 1, step_s);
    pose_estimate before = poser->pose;
    poser->pose = estimate_pose(&poser->body, &(pose_task){&trackers, 0, poser->seated, true}, &poser->memory,
                                continues ? &before : NULL, step_s);
    const snw_pose *links = poser->pose.trunk.links;
    leg_goal goal = {
        .pelvis = links[LINK_PELVIS], .chest = links[LINK_CHEST], .is_grounded = true, .seated = poser->seated};
    if (continues && step_s > 0)
        goal.velocity =
            snw_scale(snw_sub(links[LINK_CHEST].position, before.trunk.links[LINK_CHEST].position), 1 / step_s);
    stance body;
    pose_upper_body(poser, &body);
    aim_legs(&poser->body, &poser->pose, snw_pose_identity(), &goal);
    move_feet(&poser->legs, &poser->body, &goal, step_s);
    for (int side = 0; side < 2; side++)
        set_leg(&body, side, pose_leg(&poser->legs, &poser->body, &goal, side, step_s).rotations);
    const snw_fingers fingers[] = {fingers_of_input(&full, SNW_LEFT), fingers_of_input(&full, SNW_RIGHT)};
    complete_body_pose(&body, poser->body.rig, fingers, out_pose);
    if (out_rig_scale)
        *out_rig_scale = poser->body.rig_scale;
    return SNW_OK;
}

/* Every field of a player's state, by the key that it has in a save. A test finds one that is missing here. */
#include "player/player.h"
#include "player/stored.h"

#define LAYOUT(name, type, ...) static const stored_layout name = STORED_LAYOUT(type, __VA_ARGS__)
#define ANY(type, field) STORED_KIND(type, field, STORED_UNCHECKED)

LAYOUT(FINGERS, snw_fingers, STORED(snw_fingers, bends_rad, spreads_rad, tracked));
LAYOUT(INPUT, snw_player_input, ANY(snw_player_input, head), ANY(snw_player_input, hands),
       ANY(snw_player_input, body_trackers),
       STORED(snw_player_input, grips, move_x, move_y, turn, jump, sprint, crouch),
       STORED_PART(snw_player_input, fingers, FINGERS));
LAYOUT(TRACKER, tracker, STORED(tracker, pose, raw, held, blend_left, is_lost, was_seen));
LAYOUT(BODY_TRACKER, body_tracker, STORED_PART(body_tracker, samples, TRACKER), STORED(body_tracker, presence));
LAYOUT(TRACKER_POSES, tracker_poses, STORED(tracker_poses, head, hands, body, trusts, lost_bits));
LAYOUT(TRACKING, tracking_state, STORED_PART(tracking_state, filter.head, TRACKER),
       STORED_PART(tracking_state, filter.hands, TRACKER), STORED_PART(tracking_state, filter.body, BODY_TRACKER),
       STORED_PART(tracking_state, poses, TRACKER_POSES),
       STORED(tracking_state, filter.doubted_s, is_appearing, has_distant_tracker));

LAYOUT(GROUND, ground_state, STORED(ground_state, body, point, normal, velocity, uphill, turn_rad_s, slope_rise_m),
       STORED(ground_state, friction, is_grounded, is_walkable));
LAYOUT(LOADS, load_state,
       STORED(load_state, hand_force, steady_hand_force, solved_rise_m_s, overhead_force_n, trunk_contact,
              hand_contacts, bracing, arm_support));
LAYOUT(WATER, water_state,
       STORED(water_state, breath.left_s, breath.capacity_s, breath.drowned, is_in_water, is_afloat, is_submerged));

LAYOUT(FRAME, tracker_frame, STORED(tracker_frame, poses, seen_bits));
LAYOUT(PREDICTION, prediction, STORED(prediction, vectors, contacts));
LAYOUT(PHASE, predictor_phase, STORED_PART(predictor_phase, history.last, FRAME),
       STORED(predictor_phase, history.means), STORED_KIND(predictor_phase, memory, STORED_FLOAT),
       STORED_PART(predictor_phase, latest, PREDICTION));
LAYOUT(PREDICTOR, predictor, STORED_PART(predictor, phases, PHASE), STORED_PART(predictor, smoothed, PREDICTION),
       STORED_PART(predictor, earlier, PREDICTION), STORED_PART(predictor, last_frame, FRAME),
       STORED_PART(predictor, shown, PREDICTION),
       STORED(predictor, head_speed_m_s, top_speed_m_s, age_s, turn_share, next_phase));

LAYOUT(STEADY, steady_point, STORED(steady_point, position, velocity, age_s, has_begun));
LAYOUT(JITTER_CHANNEL, jitter_channel,
       STORED(jitter_channel, travel, pace, acceleration, stride_s, jitter_m, lag, mean_lag, velocity));
LAYOUT(JITTER, jitter_filter, STORED_PART(jitter_filter, position, JITTER_CHANNEL),
       STORED_PART(jitter_filter, rotation, JITTER_CHANNEL), STORED(jitter_filter, last, age_s, has_begun));
LAYOUT(TRUNK, trunk_pose, STORED(trunk_pose, links, neck, velocity, yaw, age_s, crawl, on_feet, learned),
       STORED_PART(trunk_pose, hips, STEADY), STORED(trunk_pose, hips_turn, chest_turn, lowness),
       STORED_RETIRED("travel"), STORED_RETIRED("chest_yaw"));
LAYOUT(ARM_GUESS, arm_guess, STORED(arm_guess, clavicle, upper_arm, share));
LAYOUT(LEG_GUESS, leg_guess, STORED(leg_guess, thigh, shin, foot, contact));
LAYOUT(FOOTING, footing, STORED(footing, ball, yaw));
LAYOUT(FOOT, foot_state, STORED_PART(foot_state, place, FOOTING), STORED_PART(foot_state, lifted_from, FOOTING),
       STORED_PART(foot_state, last_home, FOOTING),
       STORED(foot_state, ground.height, ground.normal, lift_m, freedom, step_share, is_free, is_stepping),
       STORED(foot_state, knee_offsets_rad));
LAYOUT(LEGS, leg_state, STORED_PART(leg_state, foot, FOOT),
       STORED(leg_state, velocity, looseness, by_stick, by_rule, flight_s, age_s, last, is_placed),
       STORED_RETIRED("feet"), STORED_RETIRED("rhythm"));
LAYOUT(SOLID_LEG, solid_leg, STORED(solid_leg, wanted, wanted_before, aimed, ankle_velocity, is_placed));
LAYOUT(STANCE, stance, STORED(stance, pelvis, rotations));

LAYOUT(AIRBORNE, airborne_state, STORED_PART(airborne_state, launch, GROUND),
       STORED(airborne_state, hand_freedoms, push_s, start_height_m, is_launched, is_jump_spent));
LAYOUT(MODES, mode_state, STORED_PART(mode_state, airborne, AIRBORNE),
       STORED(mode_state, mode, standing.leaning, mantling.sway, mantling.is_active, swimming.stroke));

const stored_layout STORED_GRIP =
    STORED_LAYOUT(snw_grip_def, STORED(snw_grip_def, rotation, pose, reach_m, radius_m, axis, length_m, slides, hands));
LAYOUT(HOLD, hold, STORED_PART(hold, grip, STORED_GRIP),
       STORED(hold, body, grip_index, seat, strength, age_s, denied_m),
       STORED(hold, is_drawing_in, is_anchored, is_solid, is_second, is_locked, awaits_squeeze));
LAYOUT(HAND, hand_state, STORED_PART(hand_state, held, HOLD), STORED(hand_state, closed_s, is_squeezing, must_open));
LAYOUT(GRASP, grasp_state, STORED_PART(grasp_state, hands, HAND), STORED(grasp_state, released, is_among_players));
LAYOUT(WRAP, wrap_state, STORED(wrap_state, bends_rad, share, settled_at, body, moving_bits));
LAYOUT(ARM, arm_state,
       STORED(arm_state, wrist_twist, elbow_lift_m, pulling_down, strengths_n_m, goal_velocity, demand_m_s2,
              wrist_slack, is_out_of_reach));

LAYOUT(SPACE, play_space, STORED(play_space, floor, yaw, duck_m, crouch_m, dip_m));
LAYOUT(TRAVEL, travel_state, STORED(travel_state, walk_velocity, floor_speed_m_s, crouch_speed_m_s, has_snapped));
LAYOUT(VIEW, view_state, STORED(view_state, lead_m, landing_s, flies, lands));
/* A save from before body trackers has shorter packets. It waits for the next one. */
LAYOUT(REMOTE, remote_state,
       STORED_AS("queue", remote_state, packets, sizeof(uint8_t[QUEUED_PACKETS][PACKET_SIZE]), STORED_BYTE),
       STORED_AS("queued", remote_state, count, sizeof(uint32_t), STORED_UINT32),
       STORED(remote_state, sender_s, shown_s, carries, is_placed), STORED_RETIRED("packets"), STORED_RETIRED("count"));

#define PART(field, layout) STORED_PART(player_state, field, layout)
const stored_layout STORED_PLAYER_STATE = STORED_LAYOUT(
    player_state, PART(input, INPUT), PART(tracking, TRACKING), PART(felt.ground, GROUND), PART(felt.loads, LOADS),
    PART(felt.water, WATER), PART(predictor, PREDICTOR), PART(pose.trunk, TRUNK), PART(pose.jitters, JITTER),
    PART(pose.arms, ARM_GUESS), PART(pose.legs, LEG_GUESS), PART(pose.trackers, TRACKER_POSES), PART(modes, MODES),
    PART(grasp, GRASP), PART(wraps, WRAP), PART(arms, ARM), PART(space, SPACE), PART(travel, TRAVEL), PART(view, VIEW),
    PART(legs, LEGS), PART(solid_legs, SOLID_LEG), PART(stances, STANCE), PART(remote, REMOTE),
    STORED(player_state, was_jump_pressed, pelvis_goal_velocity, last_origin, legs_back, reset_count, carry_count));

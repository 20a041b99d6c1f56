#include "ragdoll/balance/stored.h"

#include "ragdoll/ragdoll.h"

static const stored_layout TUNING =
    STORED_LAYOUT(snw_balance_tuning, STORED(snw_balance_tuning, distant, help, step_s, turn_rad_s, weakness_s),
                  STORED_KIND(snw_balance_tuning, get_up_delay_s, STORED_UNCHECKED));
static const stored_layout PRINT = STORED_LAYOUT(footprint, STORED(footprint, centre, yaw, roll, pitch));
static const stored_layout SENSE =
    STORED_LAYOUT(sense_state, STORED(sense_state, velocity_m_s, pull_m_s2, deck_m_s, load_n),
                  STORED(sense_state, airborne_s, still_s, weakness));
static const stored_layout REFERENCE_FOOT =
    STORED_LAYOUT(reference_foot, STORED(reference_foot, given, velocity_m_s, phase_s, swing_s, is_planted));
static const stored_layout REFERENCE = STORED_LAYOUT(
    reference_state, STORED(reference_state, hips, travel_m_s, facing, centre, velocity_m_s, overlap_s, floor_m),
    STORED(reference_state, heading, unturned_rad, grade, unsurveyed_s, stride, clip_rate, was_cut),
    STORED(reference_state, tempo, stride_goal, surge_m_s), STORED_PART(reference_state, feet, REFERENCE_FOOT));
static const stored_layout STEP = STORED_LAYOUT(coming_step, STORED(coming_step, lift_s, land_s, place));
static const stored_layout SCOUTED_FOOT =
    STORED_LAYOUT(scouted_foot, STORED(scouted_foot, count, centre, lifted_at), STORED_PART(scouted_foot, steps, STEP));
static const stored_layout SCOUT =
    STORED_LAYOUT(scout_state, STORED(scout_state, hips, time_s, speed_m_s, passes, age_s, is_started),
                  STORED_PART(scout_state, feet, SCOUTED_FOOT));
static const stored_layout PENDULUM =
    STORED_LAYOUT(pendulum_state, STORED(pendulum_state, centre, velocity_m_s, swing_m_s, bias, handover, owed_m));
static const stored_layout FOOT = STORED_LAYOUT(
    foot_state, STORED(foot_state, normal, ground, lift_m, lag_m, goal, offset_m, offset_m_s),
    STORED(foot_state, velocity_m_s, left_s, yaw_offset, placement_m, waited_s, foothold, landing_height_m),
    STORED(foot_state, lifted_from_m, phase_s, freedom, is_planted, has_ground, has_foothold),
    STORED(foot_state, least_s, eased_pitch, heel_freedom), STORED_PART(foot_state, print, PRINT));
static const stored_layout STANCE =
    STORED_LAYOUT(stance_state, STORED(stance_state, level_m, level_m_s, slope, unsunk_m, hips_m_s, sink_m),
                  STORED(stance_state, hips_from_centre, stray_m, stray_rad, alarm));
static const stored_layout GET_UP =
    STORED_LAYOUT(get_up_state, STORED(get_up_state, heading, roll, failure_count, key, held_s),
                  STORED(get_up_state, drags_foot, is_from_back, uses_clip, is_rising));
static const stored_layout DISTANT =
    STORED_LAYOUT(distant_state, STORED(distant_state, last, tick, tick_count, calm_s));
const stored_layout STORED_BALANCE =
    STORED_LAYOUT(balance_state, STORED(balance_state, heading, pace, state, state_s, displacement),
                  STORED(balance_state, fall_direction, slackness, target, blend_from, target_hips),
                  STORED(balance_state, blend_s, blend_left_s, start_height_m, help_limit_n_m, catching_step_count),
                  STORED_PART(balance_state, tuning, TUNING), STORED_PART(balance_state, sense, SENSE),
                  STORED_PART(balance_state, reference, REFERENCE), STORED_PART(balance_state, pendulum, PENDULUM),
                  STORED_PART(balance_state, feet, FOOT), STORED_PART(balance_state, stance, STANCE),
                  STORED_PART(balance_state, scout, SCOUT), STORED(balance_state, owes_recovery),
                  STORED_PART(balance_state, get_up, GET_UP), STORED_PART(balance_state, distant, DISTANT));

bool is_usable_balance(const balance_state *balance, snw_ragdoll_mode mode) {
    const distant_state *distant = &balance->distant;
    return check_balance_tuning(&balance->tuning, NULL) == SNW_OK && balance->pace >= 0 &&
           (unsigned)balance->state <= SNW_BALANCE_GETTING_UP &&
           (balance->state != SNW_BALANCE_NONE) == (mode == SNW_RAGDOLL_BALANCED) &&
           (unsigned)balance->get_up.failure_count <= 1 && balance->get_up.key >= 0 &&
           balance->get_up.key < GET_UP_KEY_COUNT && (unsigned)balance->scout.passes <= MOST_COMING_STEPS &&
           (unsigned)balance->scout.feet[SNW_LEFT].count <= MOST_COMING_STEPS &&
           (unsigned)balance->scout.feet[SNW_RIGHT].count <= MOST_COMING_STEPS && balance->reference.tempo >= 0 &&
           distant->tick >= 0 && distant->tick_count >= 0 &&
           (distant->tick_count == 0 || (distant->tick <= distant->tick_count && balance->state == SNW_BALANCE_STEADY));
}

/* A falling figure reaches for the ground with its arms, and keeps its head away from it. */
#include "ragdoll/balance/balance.h"

static const posture FORWARD = {.spine = 5,
                                .neck = -35,
                                .hip = {35, 20},
                                .hip_out = {6, 6},
                                .knee = {55, 35},
                                .ankle = {-10, -10},
                                .shoulder = {80, 80},
                                .shoulder_out = {22, 22},
                                .elbow = {40, 40}};
static const posture BACKWARD = {.spine = 35,
                                 .neck = 45,
                                 .hip = {55, 40},
                                 .hip_out = {8, 8},
                                 .knee = {65, 45},
                                 .shoulder = {-35, -35},
                                 .shoulder_out = {35, 35},
                                 .elbow = {30, 30}};
/* The upper arm comes across to cover the head. */
static const posture RIGHTWARD = {.spine = 20,
                                  .neck = 20,
                                  .hip = {45, 30},
                                  .hip_out = {0, 8},
                                  .knee = {65, 50},
                                  .shoulder = {95, 35},
                                  .shoulder_out = {5, 60},
                                  .elbow = {110, 30}};
static const posture LYING = {.neck = 5,
                              .hip = {12, 6},
                              .hip_out = {6, 6},
                              .knee = {22, 12},
                              .ankle = {-25, -25},
                              .shoulder = {15, 15},
                              .shoulder_out = {30, 30},
                              .elbow = {50, 50}};
/* Its hands stay by its shoulders, where it will push up from. */
static const posture FACE_DOWN = {.neck = -15,
                                  .hip = {8, 4},
                                  .hip_out = {6, 6},
                                  .knee = {18, 10},
                                  .ankle = {-35, -35},
                                  .shoulder = {30, 30},
                                  .shoulder_out = {30, 30},
                                  .elbow = {125, 125}};
static const muscle_tone BRACED = {.legs = 0.2, .trunk = 0.6, .arms = 0.7, .gain_per_s = 14, .top_speed_rad_s = 9};
static const muscle_tone SLACK = {.legs = 0.06, .trunk = 0.08, .arms = 0.15, .gain_per_s = 4, .top_speed_rad_s = 2};
static const double TURNING_S = 0.08, SLACKENING_S = 0.5, LOOK_AHEAD_S = 0.25;

muscle_tone brace_for_fall(const figure_tick *tick, const body_sense *body, balance_state *balance,
                           snw_quat *out_locals) {
    /* Where the ground is, or soon will be, as the chest sees it. */
    snw_quat chest = body->bodies[tick->map->bone_bodies[SNW_BONE_UPPER_CHEST]].rotation;
    snw_vec3 motion = vec3_horizontal(snw_sub(body->velocity_m_s, balance->sense.deck_m_s));
    snw_vec3 toward = vec3_horizontal(snw_unrotate(chest, snw_sub(snw_scale(motion, LOOK_AHEAD_S), VEC3_UP)));
    balance->fall_direction = snw_lerp(balance->fall_direction, toward, smoothing(tick, TURNING_S));
    snw_vec3 way = snw_normalize_or(balance->fall_direction, VEC3_FORWARD);
    posture sideways = way.x > 0 ? RIGHTWARD : mirror_posture(&RIGHTWARD);
    posture pose = mix_postures(&sideways, way.z < 0 ? &FORWARD : &BACKWARD, smoothstep(0.1, 0.8, fabs(way.z)));

    bool is_slowing = balance->sense.airborne_s == 0 && snw_length(motion) < tick->build->time_scale &&
                      fabs(body->velocity_m_s.y - balance->sense.deck_m_s.y) < 0.5 * tick->build->time_scale;
    /* One that stirs as it goes slack must not brace again, or it would never come to rest. */
    bool slackens = (is_slowing || body->is_held) && (balance->state_s > SLACKENING_S || balance->slackness > 0);
    balance->slackness =
        approach(balance->slackness, slackens || balance->state == SNW_BALANCE_FALLEN, tick->step_s / SLACKENING_S);
    double share = balance->slackness;
    posture lying = mix_postures(&LYING, &FACE_DOWN, smoothstep(0, 0.6, -way.z));
    pose = mix_postures(&pose, &lying, share);
    posture_to_locals(tick->map, &pose, 0, out_locals);
    return (muscle_tone){mix(BRACED.legs, SLACK.legs, share), mix(BRACED.trunk, SLACK.trunk, share),
                         mix(BRACED.arms, SLACK.arms, share), mix(BRACED.gain_per_s, SLACK.gain_per_s, share),
                         mix(BRACED.top_speed_rad_s, SLACK.top_speed_rad_s, share)};
}

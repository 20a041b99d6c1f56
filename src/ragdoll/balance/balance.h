/* The stages of a balanced figure's tick. docs/figures.md describes the method.
 *
 * Lengths and times in this folder are an adult's, and are multiplied by the figure's `size` and `time_scale`. */
#ifndef SINEW_RAGDOLL_BALANCE_BALANCE_H
#define SINEW_RAGDOLL_BALANCE_BALANCE_H

#include "ragdoll/ragdoll.h"

/* What every stage may read. */
typedef struct figure_tick {
    const snw_world *world;
    const rig_map *map;
    const figure_build *build;
    const snw_balance_tuning *tuning;
    const snw_body_id *ids;
    double step_s, gravity_m_s2;
} figure_tick;

/* The body as it is. */
typedef struct body_sense {
    snw_pose bodies[SNW_BODY_BONE_COUNT];
    snw_vec3 centre, velocity_m_s; /* of mass */
    snw_vec3 spin_m2_s;            /* its angular momentum about that centre, over its mass */
    snw_vec3 push_m_s;             /* the level velocity that all but its feet gave it in the last tick */
    snw_vec3 contact_forces_n[SNW_BODY_BONE_COUNT];
    double load_n, foot_loads_n[2];
    bool is_held, is_touched; /* the second: by anything, but for the ground under its feet */
    bool is_imagined;         /* it is not simulated, and is taken to be on its target */
} body_sense;

/* The animation, where the figure is now. */
typedef struct reference_pose {
    snw_quat locals[SNW_BODY_BONE_COUNT];
    footprint feet[2];         /* their heights are above the floor */
    snw_vec3 hips, travel_m_s; /* likewise */
    snw_vec3 foot_velocities_m_s[2];
    coming_steps coming[2]; /* their places are level */
    bool is_planted[2], is_cut;
} reference_pose;

typedef struct planned_step {
    int side;
    double lift_s, land_s; /* from now. The first is below 0 for a step that is under way */
    double least_s;        /* that its swing can take */
    snw_vec3 place;        /* where the animation has it land */
} planned_step;

/* What a steady figure is to do. */
typedef struct step_plan {
    planned_step step; /* the next, or the one that is under way */
    snw_vec3 goal;     /* where that must land, for balance */
    snw_vec3 capture_point, pressure_point;
    double tempo;
    bool lifts;
} step_plan;

/* The inverted pendulum, as the feet need it. */
typedef struct balance_outlook {
    double frequency_per_s;   /* at which it topples */
    snw_vec3 capture_point;   /* where a foot would bring it to rest */
    snw_vec3 pressure_point;  /* where the ground now pushes */
    snw_vec3 wanted_pressure; /* where it should push, were the feet large enough */
    snw_vec3 real_capture_point, animated_capture_point;
    step_plan plan;
    snw_vec3 error_m;      /* of the capture point, from the plan's */
    snw_vec3 escape_m;     /* of the capture point, from the nearest point of the feet */
    snw_vec3 yielding_m_s; /* the velocity at which it follows a pull */
} balance_outlook;

/* How hard the muscles try. */
typedef struct muscle_tone {
    double legs, trunk, arms; /* shares of their strength */
    double gain_per_s, top_speed_rad_s;
} muscle_tone;

/* A pose in degrees, from standing straight with the arms down. Limbs are by snw_side. */
typedef struct posture {
    double pitch, roll; /* of the hips: forward, and about the spine */
    double spine, neck; /* bent forward */
    double twist;       /* of the spine, to the left */
    double wrist;       /* both, bent back to lean on */
    double hip[2], hip_out[2], knee[2], ankle[2], shoulder[2], shoulder_out[2], elbow[2];
} posture;

/* The share of the way to its goal that a value moves in a tick, for a time constant. */
static inline double smoothing(const figure_tick *tick, double time_s) {
    return tick->step_s / (tick->step_s + time_s);
}

static inline double approach(double value, double goal, double most) {
    return value + snw_clamp(goal - value, -most, most);
}

/* What is left of a vector beyond a length. */
static inline snw_vec3 beyond(snw_vec3 v, double length) {
    return snw_sub(v, vec3_limit(v, length));
}

/* From 0 on level ground to 1 on a slope or stairs. */
static inline double roughness(const balance_state *balance) {
    const double full_grade = 0.2;
    return min_of(balance->reference.grade / full_grade, 1);
}

static inline bool is_squatting(const figure_tick *tick, double hips_height_m) {
    return hips_height_m < 0.75 * tick->map->pelvis_height_m;
}

static inline bool is_leg_bone(snw_bone bone) {
    return bone >= SNW_BONE_LEFT_UPPER_LEG && bone <= SNW_BONE_RIGHT_TOES;
}

static inline bool is_arm_bone(snw_bone bone) {
    return bone >= SNW_BONE_LEFT_SHOULDER;
}

/* sense.c */
void read_body(const figure_tick *tick, const skeleton *frame, body_sense *out_body);
/* After read_body, once a tick: adds the forces. */
void sense_forces(const figure_tick *tick, skeleton *frame, sense_state *sense, body_sense *body);
/* Moves all that it remembers in the world along with what it stands on. */
void ride_deck(const figure_tick *tick, balance_state *balance);

/* reference.c */
/* `bodies` and `frame` are in the animation's space. */
void start_reference(const figure_tick *tick, const snw_pose *bodies, double floor_m, snw_vec3 velocity_m_s,
                     balance_state *balance);
void follow_animation(const figure_tick *tick, const snw_pose *bodies, const animation_frame *frame,
                      balance_state *balance, reference_pose *out_pose);
/* Moves the animation over the ground. */
void shift_reference(balance_state *balance, snw_vec3 shift_m);
/* Turns and moves it to where the body stands. */
void bring_reference_to(const figure_tick *tick, const snw_pose *bodies, const body_sense *body,
                        balance_state *balance);

/* foresight.c */
/* Which of the animation's feet stand, from which stood before. */
void judge_plants(const figure_build *build, const double speeds_m_s[2], const double heights_m[2], double travel_m_s,
                  bool are_planted[2]);
/* Adds its clip's coming steps to the frame. */
void scout_clip(ragdoll *self, animation_frame *frame);
void start_rhythm(const figure_tick *tick, reference_state *state);
void note_rhythm(const figure_tick *tick, const bool are_planted[2], reference_state *state);
void expect_steps(const figure_tick *tick, const reference_state *state, coming_steps out_coming[2]);

/* pendulum.c */
/* The nearest level point at which the planted feet can press. */
snw_vec3 nearest_support(const figure_tick *tick, const foot_state feet[2], snw_vec3 point);
balance_outlook swing_pendulum(const figure_tick *tick, const body_sense *body, const reference_pose *pose,
                               balance_state *balance);

/* ground.c */
/* Sets a swinging foot's ground, so that it clears what lies within `ahead_m` of it. */
void follow_ground(const figure_tick *tick, int side, snw_vec3 ahead_m, double level_m, foot_state *foot);
/* The least shift along the foot that puts all of it on one surface, near the level of the other foot. Sets its landing
 * height. */
snw_vec3 find_foothold(const figure_tick *tick, int side, snw_vec3 landing, double level_m, foot_state *foot);

/* The mean rise or fall of the ground over its length, in the steeper of the stride that it is in and the next. */
double measure_grade(const figure_tick *tick, snw_vec3 from, snw_vec3 way, double level_m);

/* feet.c */
/* Its feet are too far apart to lift either, unless its weight is first brought over the other. */
bool is_straddling(const figure_tick *tick, const foot_state feet[2]);
void plant_feet_where_they_are(const figure_tick *tick, const body_sense *body, foot_state feet[2]);
void step_feet(const figure_tick *tick, const body_sense *body, const reference_pose *pose,
               const balance_outlook *outlook, balance_state *balance);

/* swing.c */
/* Turns a swing that follows the animation into a catching step. */
void begin_catching(const figure_tick *tick, foot_state feet[2]);

/* stance.c */
/* Puts the hips over the pendulum and the feet on their prints. `locals` come in with the upper body's pose. */
void take_stance(const figure_tick *tick, const body_sense *body, double hips_height_m, balance_state *balance,
                 snw_quat *locals);

/* postures.c */
void posture_to_locals(const rig_map *map, const posture *pose, double heading, snw_quat *out_locals);
posture mix_postures(const posture *from, const posture *to, double share);
posture mirror_posture(const posture *pose);
void spread_arms(const rig_map *map, double share, snw_quat *locals);

/* fall.c */
muscle_tone brace_for_fall(const figure_tick *tick, const body_sense *body, balance_state *balance,
                           snw_quat *out_locals);

/* get_up.c. It first takes this long to gather its limbs where it lies. */
#define GATHERING_S 0.45
bool starts_on_floor(const rig_map *map, const snw_clip *clip);
void begin_get_up(const figure_tick *tick, const body_sense *body, bool may_use_clip, get_up_state *get_up);
typedef enum get_up_outcome { GET_UP_GOES_ON, GET_UP_IS_READY, GET_UP_IS_STUCK, GET_UP_LEAVES_CLIP } get_up_outcome;
/* It is ready once it has reached the posture that it rises from. The body's velocity is against the deck. */
get_up_outcome pose_get_up(const figure_tick *tick, const body_sense *body, get_up_state *get_up, double time_s,
                           snw_quat *out_locals);

/* muscles.c */
/* Goes from the balance's `target` to `locals` in the tick. */
void drive_muscles(const figure_tick *tick, ragdoll *self, const snw_quat *locals, muscle_tone tone);
double friction_of_body(const figure_tick *tick, const balance_state *balance, int body);
void set_soles(const figure_tick *tick, ragdoll *self);

/* help.c */
/* Turns them from the balance's `target` to `hips` in the tick. The ground takes the reaction. */
void help_hips(const figure_tick *tick, ragdoll *self, const body_sense *body, snw_quat hips, snw_body_id ground);
void end_help(ragdoll *self);

/* tick.c */
figure_tick describe_tick(const snw_world *world, const ragdoll *self, double step_s);
void advance_animation(const figure_tick *tick, ragdoll *self, reference_pose *out_pose);

/* distant.c */
/* Returns whether it has dealt with this tick. */
bool animate_from_afar(snw_world *world, ragdoll *self, double step_s);
void resume_simulation(const snw_world *world, ragdoll *self);

#endif

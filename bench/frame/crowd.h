/* One humanoid of 16 boxes, and the engines that can step a crowd of them on a floor. */
#ifndef SINEW_BENCH_CROWD_H
#define SINEW_BENCH_CROWD_H

#include "frame/frame.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MAN_LINKS = 16, MAN_HEAD = 3, MAN_FOOT = 9 };

#define MAN_STEP_S (1.0 / 90)
#define MAN_FRICTION 0.8
#define MAN_TWIST_RAD 0.6
#define MAN_GAIN_PER_S 30.0
#define MAN_TOP_SPEED_RAD_S 15.0

/* Standing upright at the origin, with every link's axes the world's. Parents come first. */
typedef struct man_link {
    int parent;
    snw_vec3 pivot, centre, half_size;
    double mass_kg, strength_n_m, cone_rad;
    double bend_rad, swing_rad; /* of its squat, about X */
} man_link;

man_link man_link_at(int link);
/* The joint's frame, with X along the link. */
snw_quat man_joint_frame(int link);
/* A link's rotation against its parent, squatting and swinging its arms at 1.5 Hz. */
snw_quat man_squat(int link, double time_s);
/* Muscle law: the spin against the parent, in the parent's space, that follows the squat. */
snw_vec3 man_muscle_spin(int link, double time_s, snw_quat parent, snw_quat child);

typedef enum jolt_motor { JOLT_VELOCITY_MOTOR, JOLT_FREQUENCY_MOTOR, JOLT_STIFFNESS_MOTOR } jolt_motor;

typedef struct crowd_def {
    int count, thread_count;
    const snw_pose *places;
    bool limp;                    /* no muscles; they collide with one another, and may sleep */
    bool on_mesh, self_collision; /* MuJoCo has neither */
    /* Peers' settings. */
    int substeps;
    int velocity_iterations; /* 0 for Jolt's own 10 */
    jolt_motor motor;
    double spring, damping;      /* in Hz and as a ratio; or as multiples of the strength, per rad and per rad/s */
    double servo_gain_s_per_rad; /* a velocity servo's torque for each rad/s short, over its strength */
    double armature_kg_m2;
} crowd_def;

/* The mesh floor is a grid of square cells about the origin. */
enum { FLOOR_CELLS = 128, FLOOR_POINTS = (FLOOR_CELLS + 1) * (FLOOR_CELLS + 1) };
enum { FLOOR_TRIANGLES = 2 * FLOOR_CELLS * FLOOR_CELLS };
snw_vec3 floor_point(uint32_t point);
uint32_t floor_corner(uint32_t triangle, int corner);

typedef struct crowd_engine {
    void *(*create)(const crowd_def *def);
    /* Sets the muscles for the coming step. It is not timed, for any engine. */
    void (*control)(void *crowd, double time_s);
    void (*step)(void *crowd);
    snw_pose (*get_pose)(void *crowd, int man, int link);
    bool (*is_awake)(void *crowd);
    void (*destroy)(void *crowd);
} crowd_engine;

extern const crowd_engine SINEW_CROWD, JOLT_CROWD, MUJOCO_CROWD;

/* Of a crowd that SINEW_CROWD made. */
snw_world *sinew_crowd_world(void *crowd);

/* The widest gap in any of a man's joints. */
double crowd_joint_gap_m(const crowd_engine *engine, void *crowd, int man);

#ifdef __cplusplus
}
#endif
#endif

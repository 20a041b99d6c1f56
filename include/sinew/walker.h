/* Walkers: kinematic capsule characters, for crowds and flat-screen players. Up is +Y. They move in the world's
 * ticks, so no frame is long enough to tunnel, and they pass through the bones of players and ragdolls. */
#ifndef SINEW_WALKER_H
#define SINEW_WALKER_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct snw_walker_id {
    uint32_t slot, generation;
} snw_walker_id;

typedef struct snw_walker_def {
    uint32_t struct_size;
    uint32_t material;
    const char *name;          /* copied; its body has it too */
    snw_vec3 position_m;       /* of its feet */
    snw_vec3 move;             /* its first input: see snw_steer_walker */
    double radius_m;           /* default 0.3 */
    double height_m;           /* default 1.8 */
    double crouch_height_m;    /* default 1.1 */
    double eye_drop_m;         /* below the top of its head; default 0.12 */
    double step_height_m;      /* the most that it steps up, and snaps down; default 0.35 */
    double walkable_slope_rad; /* it slides down what is steeper; default 45 degrees */
    double walk_speed_m_s;     /* default 3; half that crouching, and less when wading */
    double swim_speed_m_s;     /* default 1.2 */
    double jump_speed_m_s;     /* default 4 */
    double terminal_speed_m_s; /* default 55 */
    double mass_kg;            /* with which it presses on props that it stands on; default 70 */
    double push_force_n;       /* with which it shoves props; at 0 it neither shoves nor presses; default 200 */
    double breath_s;           /* default 30 */
    uint64_t user_data;
    uint32_t colour;
} snw_walker_def;

SNW_API void snw_init_walker_def(snw_walker_def *def, size_t size);
/* Whether a walker of this def has room to stand at its position: for spawn points and doors. Where it has not,
 * `out_obstacle`, which may be NULL, gets the deepest obstacle. False for a def that cannot be made. */
SNW_API bool snw_test_walker_place(const snw_world *world, const snw_walker_def *def, snw_hit *out_obstacle);
/* `out_walker` may be NULL. */
SNW_API snw_status snw_create_walker(snw_world *world, const snw_walker_def *def, snw_walker_id *out_walker,
                                     snw_error *error);
/* Removes the walker and its body. */
SNW_API snw_status snw_destroy_walker(snw_world *world, snw_walker_id walker_id, snw_error *error);
/* The walker whose body this is, or the zero id. */
SNW_API snw_walker_id snw_get_body_walker(const snw_world *world, snw_body_id body);

enum {
    SNW_WALKER_JUMP = 1,   /* once, in the next tick, if it then stands or floats */
    SNW_WALKER_CROUCH = 2, /* without it, it stands up as soon as there is room */
};

/* `move` is in world space, and is shortened to length 1, which is full speed. Its Y counts only when swimming. The
 * input holds until the next call. */
SNW_API snw_status snw_steer_walker(snw_world *world, snw_walker_id walker_id, snw_vec3 move, uint32_t flags,
                                    snw_error *error);
/* Puts its feet there, at rest. */
SNW_API snw_status snw_teleport_walker(snw_world *world, snw_walker_id walker_id, snw_vec3 position_m,
                                       snw_error *error);

typedef struct snw_walker_info {
    snw_body_id body;           /* what queries, sensors and events know it as */
    snw_vec3 position_m, eye_m; /* interpolated */
    snw_vec3 velocity_m_s;      /* as it really moved */
    snw_body_id ground;         /* zero unless grounded */
    snw_vec3 ground_normal;
    double water_depth_m; /* at its feet */
    double breath_left_s;
    uint32_t ground_material;
    bool grounded, crouching, swimming;
    bool blocked; /* it made under a quarter of the way that it was steered */
} snw_walker_info;

/* Reads the walker's state after the last tick. */
SNW_API snw_status snw_get_walker(const snw_world *world, snw_walker_id walker_id, snw_walker_info *out_info,
                                  size_t size, snw_error *error);
/* A ray from its eye, which cannot hit the walker itself. `filter` and `out_hit` may be NULL. */
SNW_API bool snw_cast_walker_aim(const snw_world *world, snw_walker_id walker_id, snw_vec3 travel_m,
                                 const snw_filter *filter, snw_hit *out_hit);
/* Where a third-person camera of this radius ends up, swept from the eye by `offset_m`. Characters never block it. */
SNW_API snw_status snw_sweep_walker_boom(const snw_world *world, snw_walker_id walker_id, snw_vec3 offset_m,
                                         double radius_m, snw_vec3 *out_camera_m, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif

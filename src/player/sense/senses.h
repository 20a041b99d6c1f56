/* What a player knows of its situation: the ground, the water, and the forces on its body. */
#ifndef SINEW_PLAYER_SENSE_SENSES_H
#define SINEW_PLAYER_SENSE_SENSES_H

#include "player/sense/surroundings.h"

/* A force on the arms above this, for the reference body, is a push and not a touch. */
#define BRACING_N 35.0
/* Drag area, coefficient included, of a hand with its forearm: palm first, and edge first. */
#define PADDLE_AREA_M2 0.06
#define PADDLE_EDGE_AREA_M2 0.015

typedef struct ground_state {
    snw_body_id body;
    snw_vec3 point, normal; /* the point's height is the level that the player stands on */
    snw_vec3 velocity;      /* of the ground at that point */
    snw_vec3 uphill;        /* level and unit, where a slope too steep to walk begins underfoot; else zero */
    double turn_rad_s;      /* about the vertical, where it is a deck and not a thing that rocks underfoot */
    double slope_rise_m;    /* how far up that the hips are */
    double friction;
    bool is_grounded, is_walkable;
} ground_state;

/* Contacts come and go from tick to tick, so each is felt as a share from 0 to 1 that rises quickly and fades. */
typedef struct load_state {
    snw_vec3 hand_force;        /* what the world does to the arms */
    snw_vec3 steady_hand_force; /* the same, smoothed */
    double solved_rise_m_s;     /* the body's upward speed, before the game could add an impulse */
    double overhead_force_n;    /* what presses the trunk down */
    double trunk_contact;       /* the trunk is against something */
    double hand_contacts[2];    /* a hand or forearm presses on something */
    double bracing;             /* either does, or holds on to something immovable */
    double arm_support;         /* both arms bear weight from below the neck */
} load_state;

typedef struct water_state {
    world_breath breath;
    bool is_in_water, is_afloat, is_submerged; /* the feet, the chest, the mouth */
} water_state;

typedef struct senses {
    ground_state ground;
    load_state loads;
    water_state water;
} senses;

/* What the legs are doing, which decides where they look for ground. */
typedef struct ground_query {
    double hip_height_m; /* in the pose */
    snw_vec3 heading;    /* level and unit */
    bool is_crawling, uses_stick;
} ground_query;

/* ground.c */
ground_state find_ground(const surroundings *around, const senses *felt, const ground_query *query);
/* In the air, under hips that are this high in the pose. */
ground_state no_ground(const player_body *body, double hip_height_m);
/* Within a step of the level that the player stands on, which it gives where there is nothing. */
double ground_height_near(const surroundings *around, const ground_state *ground, snw_vec3 place, snw_vec3 *out_normal);
/* loads.c: after the solve. */
void feel_loads(const player_body *body, const grasp_state *grasp, load_state *loads);
/* water.c */
void feel_water(const player_body *body, double ground_height_m, water_state *water);

#endif

/* Box figures that are hard on a solver, and what is measured of them. */
#ifndef SINEW_TESTS_SKELETON_FIGURES_H
#define SINEW_TESTS_SKELETON_FIGURES_H

#include "skeleton/skeleton.h"
#include "support/support.h"

enum { FIGURE_MOST_LINKS = 20, MAN_HEAD = 3, ARM_UPPER = 4, ARM_LOWER = 5, ARM_HAND = 6 };

/* Each link's origin is its centre, and joint k hangs link k + 1. */
typedef struct figure {
    snw_shape_def shapes[FIGURE_MOST_LINKS];
    snw_body_def links[FIGURE_MOST_LINKS];
    skeleton_joint_def joints[FIGURE_MOST_LINKS];
    double torques_n_m[FIGURE_MOST_LINKS];
    int link_count, joint_count, drive_count;
    bool self_collision;
    bool (*may_collide)(void *context, int link, int other_link);
    skeleton *built;
} figure;

typedef struct worst_figures {
    double gap_m, overshoot_rad, sink_m, speed_m_s, spin_rad_s;
} worst_figures;

snw_world *make_world(double tick_hz, uint32_t thread_count);
/* Asserts that nothing had to be repaired, and destroys it. */
void finish(snw_world *world);
/* A mass of 0 makes it static. */
snw_body_id add_box(snw_world *world, snw_vec3 centre, snw_vec3 size, double mass_kg);
/* A floor whose top is at y = 0. */
snw_body_id add_floor(snw_world *world, double thickness_m);

/* A mass of 0 fixes the link. With a parent, it hangs by a ball joint whose X runs from the pivot to its centre. */
int add_link(figure *made, int parent, snw_vec3 pivot, snw_vec3 centre, snw_vec3 half_size, double mass_kg);
/* A fixed chest with a light neck and clavicle, each between heavier links. */
void make_arm(figure *made, double torque_n_m);
/* Sixteen links. A hand ratio above 0 gives every link 0.5 kg, and the hands that many times more. */
void make_man(figure *made, double torque_n_m, double hand_ratio);
void move_figure(figure *made, snw_pose change, snw_vec3 velocity);
skeleton *build_figure(snw_world *world, figure *made);
void hold_joint(const figure *made, int link, snw_quat rotation);

/* Raises each figure to what this tick shows. Sink is below y = 0. */
void watch_figure(const figure *made, worst_figures *worst);
worst_figures run_figure(snw_world *world, const figure *made, double seconds);

#endif

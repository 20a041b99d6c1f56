/* The cost along one Newton step is convex and piecewise smooth: find where its slope is zero. */
#include "base/geometry.h"
#include "solver/workspace.h"

enum { MOST_EVALUATIONS = 10 };
#define SLOPE_TOLERANCE 1e-3

typedef struct slope {
    double value, growth;
} slope;

/* The part of the cost that inertia makes is a parabola. This is its slope at the current point. */
static slope inertial_slope(const solver_workspace *workspace, const solver_problem *problem) {
    vec4 value = VEC4_ZERO, growth = VEC4_ZERO;
    for (int i = 0; i < problem->body_count; i++) {
        const solver_node *node = &workspace->nodes[i];
        const solver_body *body = &problem->bodies[i];
        vec4 spin = node->current[SPIN], turn = node->trial[SPIN] - spin;
        vec4 shift = node->trial[SLIDE] - node->current[SLIDE] + cross3(turn, body->to_centre);
        vec4 gained = node->current[SLIDE] + cross3(spin, body->to_centre) - node->free_velocity;
        vec4 turning = mat3_apply(&body->inertia, turn), stiffening = turn * node->geometric_inertia,
             shifting = shift * body->mass;
        value += shifting * gained + turning * (spin - body->free_spin) + stiffening * (spin - node->mean_spin);
        growth += shifting * shift + (turning + stiffening) * turn;
    }
    const vec4 ones = {1, 1, 1, 0};
    return (slope){dot3(value, ones), dot3(growth, ones)};
}

/* An element's slip along the line, in scalars. */
static void project_onto_line(const solver_element *element, element_model *model) {
    vec4 change = model->trial_slip - element->slip;
    double axial = dot3(element->slip, element->axis), axial_change = dot3(change, element->axis);
    vec4 lateral = element->slip - element->axis * axial, lateral_change = change - element->axis * axial_change;
    model->line = (slip_line){axial, axial_change, dot3(lateral, lateral), dot3(lateral, lateral_change),
                              dot3(lateral_change, lateral_change)};
}

static void add_element_slope(slope *sum, const solver_element *element, const element_model *model, double share) {
    const slip_line *line = &model->line;
    double wanted = -element->axial_stiffness * (line->axial + share * line->axial_change);
    double axial = snw_clamp(wanted, element->axial_least, element->axial_most);
    sum->value -= axial * line->axial_change;
    if (axial == wanted)
        sum->growth += element->axial_stiffness * line->axial_change * line->axial_change;
    if (model->lateral_most == 0)
        return;
    double along = line->lateral_dot_change + share * line->change_squared, stiffness = element->lateral_stiffness;
    double squared = line->lateral_squared + share * (line->lateral_dot_change + along);
    if (stiffness * stiffness * squared <= model->lateral_most * model->lateral_most) {
        sum->value += stiffness * along;
        sum->growth += stiffness * line->change_squared;
    } else {
        double inverse = 1 / squared, secant = model->lateral_most * sqrt(inverse);
        sum->value += secant * along;
        sum->growth += secant * max_of(line->change_squared - along * along * inverse, 0);
    }
}

double search_line(solver_workspace *workspace, const solver_problem *problem) {
    slope inertial = inertial_slope(workspace, problem);
    for (int k = 0; k < problem->element_count; k++)
        project_onto_line(&problem->elements[k], &workspace->models[k]);
    double low = 0, high = 1, share = 1;
    for (int evaluation = 0; evaluation < MOST_EVALUATIONS; evaluation++) {
        slope here = {inertial.value + inertial.growth * share, inertial.growth};
        for (int k = 0; k < problem->element_count; k++)
            add_element_slope(&here, &problem->elements[k], &workspace->models[k], share);
        if ((here.value <= 0 && share == 1) || fabs(here.value) <= SLOPE_TOLERANCE * inertial.growth * share)
            return share;
        if (here.value < 0)
            low = share;
        else
            high = share;
        double next = share - here.value / here.growth;
        share = next > low && next < high ? next : (low + high) / 2;
    }
    return low > 0 ? low : share;
}

/* The sparse solver against a slow dense one, in maximal coordinates, on seeded random forests. */
#include "solver/solver.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BODIES = 20, MOST_ELEMENTS = 64, MOST_UNKNOWNS = 9 * MOST_BODIES };

typedef struct random_problem {
    solver_body bodies[MOST_BODIES];
    solver_element elements[MOST_ELEMENTS];
    solver_problem problem;
} random_problem;

typedef struct dense_system {
    long double rows[MOST_UNKNOWNS][MOST_UNKNOWNS + 1];
    int size;
} dense_system;

static int random_below(uint64_t *seed, int count) {
    return (int)(random_bits(seed) % (uint64_t)count);
}

static solver_body random_body(uint64_t *seed, int index) {
    solver_body body = {.mass = exp(random_between(seed, -2, 4)), .parent = SOLVER_NONE};
    mat3 axes = mat3_from_quat(widen_quat(random_rotation(seed)));
    const vec4 columns[3] = {axes.x, axes.y, axes.z};
    for (int k = 0; k < 3; k++)
        body.inertia = mat3_add(body.inertia,
                                mat3_outer(columns[k] * (body.mass * random_between(seed, 0.001, 0.03)), columns[k]));
    body.free_velocity = widen(random_vec3(seed, 2));
    body.free_spin = widen(random_vec3(seed, 5));
    if (index > 0 && random_below(seed, 6) > 0) {
        body.parent = random_below(seed, index);
        body.to_centre = widen(random_vec3(seed, 0.2));
        body.from_parent = widen(random_vec3(seed, 0.3));
        body.drift = widen(random_vec3(seed, 0.1));
    } else if (random_below(seed, 4) == 0) {
        body.mass = 0;
    }
    return body;
}

static solver_element random_element(uint64_t *seed, const solver_problem *problem, bool capped) {
    solver_element element = {.a = random_below(seed, problem->body_count), .is_angular = random_below(seed, 2)};
    element.b = random_below(seed, 2) ? problem->bodies[element.a].parent : random_below(seed, problem->body_count);
    if (element.b == element.a)
        element.b = SOLVER_NONE;
    element.lever_a = widen(random_vec3(seed, 0.3));
    element.lever_b = widen(random_vec3(seed, 0.3));
    element.target = widen(random_vec3(seed, 1));
    element.lateral_stiffness = exp(random_between(seed, 0, 8));
    element.lateral_most = capped ? random_between(seed, 0, 3) : INFINITY;
    if (random_below(seed, 2)) {
        element.axis = widen(snw_rotate(random_rotation(seed), VEC3_UP));
        element.axial_stiffness = exp(random_between(seed, 0, 8));
        element.axial_least = !capped ? -INFINITY : random_below(seed, 2) ? 0 : -random_between(seed, 0, 3);
        element.axial_most = capped && random_below(seed, 2) ? random_between(seed, 0, 3) : INFINITY;
    }
    return element;
}

static void make_problem(random_problem *made, uint64_t seed, bool capped) {
    made->problem = (solver_problem){.bodies = made->bodies, .elements = made->elements, .tolerance = 1e-6};
    made->problem.iteration_cap = 200;
    made->problem.body_count = 1 + random_below(&seed, MOST_BODIES);
    made->problem.element_count = random_below(&seed, MOST_ELEMENTS);
    for (int i = 0; i < made->problem.body_count; i++)
        made->bodies[i] = random_body(&seed, i);
    for (int k = 0; k < made->problem.element_count; k++)
        made->elements[k] = random_element(&seed, &made->problem, capped);
}

static solver_result solve(solver_problem *problem, int couplings) {
    problem->coupling_cap = couplings;
    problem->block_update_cap = MOST_BODIES * MOST_BODIES * MOST_BODIES;
    solver_capacity capacity = {MOST_BODIES, MOST_ELEMENTS, couplings};
    void *memory = malloc(solver_workspace_size(capacity));
    solver_result result = solver_solve(solver_place_workspace(memory, capacity), problem);
    free(memory);
    return result;
}

/* Adds the row that measures a body's motion along a direction. Unknowns are velocity, then spin. */
static void add_jacobian(double *row, int body, snw_vec3 direction, vec4 lever, bool is_angular) {
    if (body == SOLVER_NONE)
        return;
    vec4 linear = is_angular ? VEC4_ZERO : widen(direction);
    vec4 angular = widen(is_angular ? direction : snw_cross(narrow(lever), direction));
    for (int k = 0; k < 3; k++) {
        row[6 * body + k] += linear[k];
        row[6 * body + 3 + k] += angular[k];
    }
}

static void add_element(dense_system *system, const solver_element *element, bool as_impulse) {
    snw_vec3 directions[3] = {snw_normalize_or(narrow(element->axis), VEC3_UP)};
    directions[1] = vec3_perpendicular(directions[0]);
    directions[2] = snw_cross(directions[0], directions[1]);
    for (int k = 0; k < 3; k++) {
        double row[MOST_UNKNOWNS] = {0};
        add_jacobian(row, element->a, directions[k], element->lever_a, element->is_angular);
        add_jacobian(row, element->b, snw_scale(directions[k], -1), element->lever_b, element->is_angular);
        double stiffness =
            k == 0 && element->axial_stiffness > 0 ? element->axial_stiffness : element->lateral_stiffness;
        double push = as_impulse ? snw_dot(directions[k], narrow(element->impulse))
                                 : stiffness * snw_dot(directions[k], narrow(element->target));
        for (int i = 0; i < system->size; i++) {
            system->rows[i][system->size] += row[i] * push;
            for (int j = 0; !as_impulse && row[i] != 0 && j < system->size; j++)
                system->rows[i][j] += stiffness * row[i] * row[j];
        }
    }
}

static void add_body(dense_system *system, const solver_problem *problem, int index) {
    const solver_body *body = &problem->bodies[index];
    const vec4 columns[3] = {body->inertia.x, body->inertia.y, body->inertia.z};
    const snw_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int k = 0; k < 3; k++) {
        int linear = 6 * index + k, joint = 6 * problem->body_count + 3 * index + k;
        system->rows[linear][linear] += body->mass;
        system->rows[linear][system->size] += body->mass * body->free_velocity[k];
        for (int j = 0; j < 3; j++) {
            system->rows[linear + 3][6 * index + 3 + j] += columns[j][k];
            system->rows[linear + 3][system->size] += columns[j][k] * body->free_spin[j];
        }
        if (body->parent == SOLVER_NONE) {
            system->rows[joint][joint] = 1;
            continue;
        }
        double row[MOST_UNKNOWNS] = {0};
        add_jacobian(row, index, axes[k], -body->to_centre, false);
        add_jacobian(row, body->parent, snw_scale(axes[k], -1),
                     body->from_parent - problem->bodies[body->parent].to_centre, false);
        for (int j = 0; j < 6 * problem->body_count; j++) {
            system->rows[joint][j] = row[j];
            system->rows[j][joint] = -row[j];
        }
        system->rows[joint][system->size] = body->drift[k];
    }
}

static void gauss_jordan(dense_system *system) {
    for (int column = 0; column < system->size; column++) {
        int pivot = column;
        for (int i = column; i < system->size; i++)
            if (fabsl(system->rows[i][column]) > fabsl(system->rows[pivot][column]))
                pivot = i;
        /* One step of Newton's method from a double. Emscripten's own long division gives 2 for 1 / 0.999... */
        long double scale = 1 / (double)system->rows[pivot][column];
        scale *= 2 - scale * system->rows[pivot][column];
        for (int j = column; j <= system->size; j++) {
            long double value = system->rows[pivot][j];
            system->rows[pivot][j] = system->rows[column][j];
            system->rows[column][j] = value * scale;
        }
        for (int i = 0; i < system->size; i++) {
            long double factor = i == column ? 0 : system->rows[i][column];
            for (int j = column; factor != 0 && j <= system->size; j++)
                system->rows[i][j] -= factor * system->rows[column][j];
        }
    }
}

/* The largest difference from the dense solve, in velocities and joint impulses. */
static double dense_difference(const solver_problem *problem, bool as_impulses) {
    dense_system *system = calloc(1, sizeof *system);
    system->size = 9 * problem->body_count;
    for (int i = 0; i < problem->body_count; i++)
        add_body(system, problem, i);
    for (int k = 0; k < problem->element_count; k++)
        add_element(system, &problem->elements[k], as_impulses);
    for (int row = 0; row < 6 * problem->body_count; row++) {
        const solver_body *body = &problem->bodies[row / 6];
        if (body->mass > 0)
            continue;
        memset(system->rows[row], 0, sizeof system->rows[row]);
        system->rows[row][row] = 1;
        system->rows[row][system->size] = row % 6 < 3 ? body->free_velocity[row % 3] : body->free_spin[row % 3];
    }
    gauss_jordan(system);
    double worst = 0;
    for (int i = 0; i < problem->body_count; i++)
        for (int k = 0; k < 3; k++) {
            const solver_body *body = &problem->bodies[i];
            double joint = (double)system->rows[6 * problem->body_count + 3 * i + k][system->size];
            double miss = fabs((double)system->rows[6 * i + k][system->size] - body->velocity[k]) +
                          fabs((double)system->rows[6 * i + 3 + k][system->size] - body->spin[k]);
            if (body->parent != SOLVER_NONE)
                miss += fabs(joint - body->joint_impulse[k]) / (1 + fabs(joint));
            worst = miss <= worst ? worst : miss;
        }
    free(system);
    return worst;
}

static double miss_of_law(const solver_problem *problem, const solver_element *element) {
    snw_vec3 slip = snw_scale(narrow(element->target), -1), axis = narrow(element->axis);
    for (int side = 0; side < 2; side++) {
        int index = side ? element->b : element->a;
        if (index == SOLVER_NONE)
            continue;
        const solver_body *body = &problem->bodies[index];
        vec4 at_point = body->velocity + cross3(body->spin, side ? element->lever_b : element->lever_a);
        slip = snw_add_scaled(slip, narrow(element->is_angular ? body->spin : at_point), side ? -1 : 1);
    }
    double axial =
        snw_clamp(-element->axial_stiffness * snw_dot(slip, axis), element->axial_least, element->axial_most);
    snw_vec3 lateral =
        vec3_limit(snw_scale(vec3_reject(slip, axis), -element->lateral_stiffness), element->lateral_most);
    return snw_distance(snw_add_scaled(lateral, axis, axial), narrow(element->impulse)) / (1 + fabs(axial));
}

static void uncapped_forests_with_loops_match_in_one_iteration(void **state) {
    (void)state;
    static random_problem made;
    for (uint64_t seed = 1; seed <= 150; seed++) {
        make_problem(&made, seed, false);
        assert_int_equal(solve(&made.problem, 256).iterations, 1);
        assert_at_most(dense_difference(&made.problem, false), 1e-5);
    }
}

/* The cost is strictly convex, so impulses that obey their laws and explain the velocities are the answer. */
static void capped_forests_reach_the_optimum(void **state) {
    (void)state;
    static random_problem made;
    for (uint64_t seed = 1; seed <= 150; seed++) {
        make_problem(&made, seed, true);
        assert_true(solve(&made.problem, 256).converged);
        assert_at_most(dense_difference(&made.problem, true), 5e-3);
        for (int k = 0; k < made.problem.element_count; k++)
            assert_at_most(miss_of_law(&made.problem, &made.elements[k]), 1e-4);
        assert_at_most(solve(&made.problem, 256).iterations, 2);
    }
}

static void sliding_friction_is_a_cone(void **state) {
    (void)state;
    solver_body puck = {.inertia = mat3_diagonal(1), .free_velocity = {3, -1, 4, 0}, .mass = 2, .parent = SOLVER_NONE};
    solver_element contact = {.axis = {0, 1, 0, 0}, .axial_stiffness = 1e6, .axial_most = INFINITY, .friction = 0.5};
    contact.lateral_stiffness = 1e6;
    contact.lateral_most = INFINITY;
    contact.b = SOLVER_NONE;
    assert_true(solve(&(solver_problem){.bodies = &puck,
                                        .elements = &contact,
                                        .body_count = 1,
                                        .element_count = 1,
                                        .tolerance = 1e-4,
                                        .iteration_cap = 12},
                      0)
                    .converged);
    assert_at_most(snw_distance(narrow(puck.velocity), snw_v3(2.7, 0, 3.6)), 1e-3);
}

static void running_out_of_couplings_is_reported(void **state) {
    (void)state;
    static random_problem made;
    int reported = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        make_problem(&made, seed, false);
        if (solve(&made.problem, 12).too_dense)
            reported++;
        else
            assert_at_most(dense_difference(&made.problem, false), 1e-5);
    }
    assert_true(reported > 0 && reported < 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uncapped_forests_with_loops_match_in_one_iteration),
        cmocka_unit_test(capped_forests_reach_the_optimum),
        cmocka_unit_test(sliding_friction_is_a_cone),
        cmocka_unit_test(running_out_of_couplings_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

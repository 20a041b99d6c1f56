/* Joints as the solver's elements: muscles, limits, locks, dampers and the pivots that close loops. */
#include "skeleton/model.h"

#include <assert.h>

#define LIMIT_STIFFNESS 300.0
/* A joint outside its limits is eased back by a share each tick, no faster than the cap. */
#define EASE_SHARE 0.2
#define EASE_CAP_PER_S 2.0
/* A game may move a limit far past a joint, which must then come back even in a dissipative solve. */
#define DISSIPATIVE_EASE_CAP_PER_S 0.5
/* Dry friction reaches its cap at this slip, in rad/s. Under a smaller load a joint creeps at less. */
#define FRICTION_SLIP 0.01
/* A joint that a game makes has to hold a stuck arrow for minutes, so its friction creeps far less. */
#define HOLDING_SLIP 1e-4
/* A spring loses no energy while it swings through less than the first of these in a tick, in radians of its cycle. At
 * the second it is fully implicit, which stops it ringing at the tick rate. */
#define SOFT_SPRING_PHASE 0.5
#define STIFF_SPRING_PHASE 1.5
#define LOCK_SHARE 0.5
#define LOCK_CAP_PER_S 10.0
/* The twist has no axis where the swing is half a turn. */
#define LEAST_TWIST_DIVISOR 0.2
#define LEAST_SINE 1e-6
#define NEARLY_CAPPED 0.9
/* A limb with no friction of its own would swing for minutes, so a skeleton that has lain this long is damped. */
#define SETTLE_AFTER_S 1.0
enum { JOINTS_A_BATCH = 16 };

typedef struct joint_view {
    island_scratch *scratch;
    skeleton_joint *joint;
    const collider *parent, *child;
    vec4 parent_frame, relative; /* the joint's frame on the parent, and the child's frame in that */
    vec4 motor_spin;             /* what its muscle or motor asks for, where it turns */
    double step_s, scale;
    bool is_settling, is_world_joint;
    bool is_projecting; /* only limits and locks act, and all of their error is to be closed: see projection.c */
} joint_view;

WIDE vec4 relative_frame(const skeleton_joint *joint, vec4 parent_frame, vec4 child_rotation) {
    vec4 relative = quat_product(quat_conjugate(parent_frame), quat_product(child_rotation, joint->frames[1]));
    return relative[3] < 0 ? -relative : relative;
}

WIDE void view_between(joint_view *view, const skeleton *self, skeleton_joint *joint, const collider *parent,
                       const collider *child, island_scratch *scratch) {
    view->scratch = scratch;
    view->joint = joint;
    view->parent = parent;
    view->child = child;
    view->step_s = self->system->step_s;
    view->scale = self->stiffness_scale;
    view->is_settling = self->lying_s > SETTLE_AFTER_S;
    view->is_world_joint = view->is_projecting = false;
    view->parent_frame = quat_product(parent->rotation, joint->frames[0]);
    view->relative = relative_frame(joint, view->parent_frame, child->rotation);
}

WIDE void view_joint(joint_view *view, const skeleton *self, skeleton_joint *joint, island_scratch *scratch) {
    view_between(view, self, joint, &self->links[joint->def.parent].shape, &self->links[joint->def.child].shape,
                 scratch);
}

WIDE vec4 x_axis_of(vec4 q) {
    return mat3_from_quat(q).x;
}

static double swing_of(vec4 relative) {
    return 2 * atan2(sqrt(relative[1] * relative[1] + relative[2] * relative[2]),
                     sqrt(relative[0] * relative[0] + relative[3] * relative[3]));
}

WIDE solver_element *begin_angular(const joint_view *view, int part) {
    solver_element *element = begin_element(view->scratch, view->child, view->parent, &view->joint->warm[part]);
    element->is_angular = true;
    return element;
}

/* Makes it one-sided: it may close the gap in this tick, less what the curve of its path will take, and no more. */
static void set_limit(solver_element *element, const joint_view *view, vec4 inward, double gap, double curvature,
                      double stiffness) {
    double opening =
        gap > 0 || view->is_projecting ? -gap / view->step_s : min_of(-EASE_SHARE * gap / view->step_s, EASE_CAP_PER_S);
    element->axis = inward;
    opening += curvature / view->step_s;
    if (view->scratch->is_dissipative && !view->is_projecting)
        opening = min_of(opening, view->is_world_joint && gap < 0 ? DISSIPATIVE_EASE_CAP_PER_S : 0);
    element->target = inward * opening;
    element->axial_stiffness = stiffness * view->scale;
    element->axial_most = INFINITY;
}

static void set_lock(solver_element *element, const joint_view *view, vec4 error) {
    element->target += view->is_projecting ? error / -view->step_s
                                           : limit_length(error * (-LOCK_SHARE / view->step_s), LOCK_CAP_PER_S);
    element->lateral_stiffness = WELD_STIFFNESS * view->scale;
    element->lateral_most = INFINITY;
}

/* The angles that the limits measure. */
typedef struct joint_angles {
    double swing, twist;
} joint_angles;

static joint_angles angles_of(vec4 relative, bool wants_swing, bool wants_twist) {
    double sign = relative[3] < 0 ? -1 : 1;
    return (joint_angles){wants_swing ? swing_of(relative) : 0,
                          wants_twist ? 2 * atan2(sign * relative[0], sign * relative[3]) : 0};
}

/* In a fast turn the angles curve away from their tangents. This is how much further than the tangents they get. */
static joint_angles curvature_of_angles(const joint_view *view, joint_angles now, vec4 swing_axis, vec4 twist_axis) {
    vec4 parent_turn = view->parent->next_spin * view->step_s, child_turn = view->child->next_spin * view->step_s;
    vec4 parent = turned(view->parent_frame, parent_turn);
    vec4 child = turned(quat_product(view->parent_frame, view->relative), child_turn);
    joint_angles next = angles_of(quat_product(quat_conjugate(parent), child), true, true);
    return (joint_angles){next.swing - now.swing - dot3(child_turn - parent_turn, swing_axis),
                          wrap_angle(next.twist - now.twist - dot3(child_turn - parent_turn, twist_axis))};
}

static void add_angular_limits(const joint_view *view, int pass) {
    skeleton_joint *joint = view->joint;
    vec4 q = view->relative, spin = view->child->next_spin - view->parent->next_spin;
    double unswung = q[0] * q[0] + q[3] * q[3], turn_squared = dot3(spin, spin) * view->step_s * view->step_s;
    bool is_slow = pass == 0 && turn_squared < LIMIT_MARGIN_RAD * LIMIT_MARGIN_RAD;
    bool near_cone = is_slow ? unswung < joint->clear_swing : isfinite(joint->def.cone_rad);
    bool near_twist = is_slow ? q[3] * q[3] < joint->clear_twist * unswung : isfinite(joint->half_range);
    bool used[WARM_COUNT] = {0};
    if (near_cone || near_twist) {
        /* After an impact no spin can be predicted, so later passes take every limit within a quarter turn. */
        double reach = pass > 0 ? SNW_PI / 2 : LIMIT_MARGIN_RAD + sqrt(turn_squared);
        vec4 parent_axis = x_axis_of(view->parent_frame), child_axis = quat_rotate(view->parent_frame, x_axis_of(q));
        vec4 outward = cross3(parent_axis, child_axis), middle = parent_axis + child_axis;
        double sine = length3(outward), length = max_of(length3(middle), LEAST_TWIST_DIVISOR);
        outward /= max_of(sine, LEAST_SINE);
        middle /= length;
        /* Spin about the axis midway between the two turns the twist by 2 / length as much. */
        joint_angles now = angles_of(q, near_cone, near_twist), extra = {0, 0};
        if (!is_slow)
            extra = curvature_of_angles(view, now, outward, middle * (2 / length));
        double gap = joint->def.cone_rad - now.swing;
        used[WARM_CONE] = near_cone && gap < reach && sine > LEAST_SINE;
        if (used[WARM_CONE])
            set_limit(begin_angular(view, WARM_CONE), view, -outward, gap, max_of(extra.swing, 0), LIMIT_STIFFNESS);
        for (int side = -1; near_twist && length > LEAST_TWIST_DIVISOR && side <= 1; side += 2) {
            int part = side < 0 ? WARM_LOW : WARM_HIGH;
            gap = (joint->half_range - side * now.twist) * length / 2;
            used[part] = gap < reach;
            if (used[part])
                set_limit(begin_angular(view, part), view, middle * -side, gap,
                          max_of(side * extra.twist, 0) * length / 2, LIMIT_STIFFNESS);
        }
    }
    for (int part = WARM_CONE; part <= WARM_HIGH; part++)
        if (!used[part])
            joint->warm[part] = (warm_start){0};
}

/* What acts along a joint's free directions: its muscle; or else its motor; or else dry friction. */
typedef struct joint_motor {
    double cap, stiffness;
} joint_motor;

WIDE joint_motor motor_of(const joint_view *view, double friction_slip) {
    const skeleton_joint *joint = view->joint;
    double most = joint->muscle_torque, slip = max_of(joint->muscle_slip, SATURATION_SLIP);
    if (most == 0) {
        most = joint->def.motor_force > 0 ? joint->def.motor_force : joint->def.friction;
        slip = view->is_world_joint || joint->def.motor_force > 0 ? HOLDING_SLIP : friction_slip;
    }
    double cap = view->is_projecting ? 0 : most * view->step_s;
    return (joint_motor){cap, min_of(cap / slip, WELD_STIFFNESS * view->scale)};
}

/* A spring's force is taken at a mean of the last, this and the next position (Newmark's rule), which is stable at any
 * stiffness and keeps the energy. Returns the element's stiffness, and sets its target. */
static double set_spring(solver_element *element, const joint_view *view, vec4 stretch, vec4 velocity,
                         double inverse_mass) {
    double stiffness = view->joint->def.stiffness, step_s = view->step_s;
    double phase = sqrt(stiffness * inverse_mass) * step_s;
    double implicit = snw_clamp((phase - SOFT_SPRING_PHASE) / (STIFF_SPRING_PHASE - SOFT_SPRING_PHASE), 0, 1);
    double behind = (1 - implicit) / 4, ahead = behind + implicit;
    element->target = (velocity * behind - stretch / step_s) / ahead;
    return min_of(stiffness * step_s * step_s * ahead, WELD_STIFFNESS * view->scale);
}

/* About the joint: along `axis`, or, where that is zero, in its lightest direction. */
static double inverse_moment(const joint_view *view, int side, vec4 axis) {
    const collider *shape = side ? view->child : view->parent;
    if (shape->mass == 0)
        return 0;
    const mat3 *inertia = &view->scratch->problem.bodies[shape->solver_index].inertia;
    if (dot3(axis, axis) == 0)
        return 1 / min_of(inertia->x[0], min_of(inertia->y[1], inertia->z[2]));
    vec4 arm = cross3(axis, mat3_apply(&shape->axes, view->joint->anchors[side]));
    return 1 / (dot3(axis, mat3_apply(inertia, axis)) + shape->mass * dot3(arm, arm));
}

static void add_turning_spring(const joint_view *view) {
    const skeleton_joint *joint = view->joint;
    solver_element *element = begin_angular(view, WARM_SPRING);
    vec4 spin = view->child->spin - view->parent->spin, stretch;
    if (joint->def.kind == SKELETON_HINGE) {
        double angle = angles_of(view->relative, false, true).twist + joint->middle - joint->def.rest;
        element->axis = x_axis_of(view->parent_frame);
        stretch = element->axis * (isfinite(joint->half_range) ? angle : wrap_angle(angle));
    } else {
        vec4 from_rest = widen_quat(snw_quat_from_axis(VEC3_RIGHT, joint->middle - joint->def.rest));
        stretch = quat_rotate(view->parent_frame, rotation_vector(quat_product(view->relative, from_rest)));
    }
    double stiffness = set_spring(element, view, stretch, spin,
                                  inverse_moment(view, 0, element->axis) + inverse_moment(view, 1, element->axis));
    if (joint->def.kind == SKELETON_HINGE) {
        element->axial_stiffness = stiffness;
        element->axial_least = -INFINITY;
        element->axial_most = INFINITY;
    } else {
        element->lateral_stiffness = stiffness;
        element->lateral_most = INFINITY;
    }
}

/* The rotation that takes the child to where its muscle wants it. */
WIDE vec4 muscle_error_of(const joint_view *view) {
    if (view->joint->muscle_torque == 0)
        return VEC4_ZERO;
    vec4 wanted = quat_product(view->parent->rotation, view->joint->muscle_rotation);
    return quat_product(wanted, quat_conjugate(view->child->rotation));
}

/* Feed-forward plus gain times error. With no strength it is the joint's motor, or its friction. */
WIDE vec4 motor_spin_of(const joint_view *view, vec4 error) {
    const skeleton_joint *joint = view->joint;
    if (joint->muscle_torque == 0)
        return joint->def.motor_force > 0 ? x_axis_of(view->parent_frame) * joint->def.motor_speed : VEC4_ZERO;
    return limit_length(mat3_apply(&view->parent->axes, joint->muscle_spin) +
                            rotation_vector(error) * joint->muscle_gain,
                        joint->muscle_top_speed);
}

/* Only a muscle that was at its cap can be forced back. */
static void add_eccentric_element(const joint_view *view, double cap) {
    skeleton_joint *joint = view->joint;
    vec4 pull = unpack(joint->warm[WARM_MOTOR].impulse);
    if (joint->def.kind == SKELETON_HINGE)
        pull = x_axis_of(view->parent_frame) * dot3(pull, x_axis_of(view->parent_frame));
    if (dot3(pull, pull) < NEARLY_CAPPED * NEARLY_CAPPED * cap * cap) {
        joint->warm[WARM_ECCENTRIC] = (warm_start){0};
        return;
    }
    solver_element *element = begin_angular(view, WARM_ECCENTRIC);
    element->axis = pull / length3(pull);
    element->axial_most = joint->eccentric_share * cap;
    element->axial_stiffness = element->axial_most / joint->eccentric_speed;
}

static void add_turning_elements(const joint_view *view, int pass) {
    skeleton_joint *joint = view->joint;
    joint_motor motor = motor_of(view, FRICTION_SLIP);
    double cap = motor.cap, stiffness = motor.stiffness;
    if (joint->def.kind == SKELETON_HINGE) {
        solver_element *element = begin_angular(view, WARM_MOTOR);
        element->axis = x_axis_of(view->parent_frame);
        element->target = element->axis * dot3(view->motor_spin, element->axis);
        element->axial_stiffness = stiffness;
        element->axial_least = -cap;
        element->axial_most = cap;
        set_lock(element, view, cross3(element->axis, quat_rotate(view->parent_frame, x_axis_of(view->relative))));
    } else if (cap > 0) {
        solver_element *element = begin_angular(view, WARM_MOTOR);
        element->target = view->motor_spin;
        element->lateral_stiffness = stiffness;
        element->lateral_most = cap;
    }
    if (joint->eccentric_share > 0 && joint->muscle_torque > 0 && !view->is_projecting)
        add_eccentric_element(view, cap);
    double damping =
        joint->def.damping + (view->is_settling && joint->muscle_torque == 0 ? joint->settling_damping : 0);
    /* A muscle that resists being forced back is its own damper, which saves an element. */
    if (joint->eccentric_share > 0 && joint->muscle_torque > 0) {
        joint->warm[WARM_DAMPER] = (warm_start){0};
    } else if (damping > 0 && !view->is_projecting) {
        solver_element *element = begin_angular(view, WARM_DAMPER);
        element->lateral_stiffness = damping * view->step_s;
        element->lateral_most = INFINITY;
    }
    if (joint->def.stiffness > 0 && !view->is_projecting)
        add_turning_spring(view);
    add_angular_limits(view, pass);
}

static vec4 separation_of(const joint_view *view) {
    return view->child->centre - view->parent->centre + mat3_apply(&view->child->axes, view->joint->anchors[1]) -
           mat3_apply(&view->parent->axes, view->joint->anchors[0]);
}

static solver_element *begin_linear(const joint_view *view, int part) {
    solver_element *element = begin_element(view->scratch, view->child, view->parent, &view->joint->warm[part]);
    element->lever_a = mat3_apply(&view->child->axes, view->joint->anchors[1]);
    element->lever_b = view->joint->def.kind == SKELETON_SLIDER
                           ? view->child->centre + element->lever_a - view->parent->centre
                           : mat3_apply(&view->parent->axes, view->joint->anchors[0]);
    return element;
}

/* How much faster the two anchors part than their velocities say, because each moves on a curve. */
static vec4 curvature_of(const joint_view *view, const solver_element *element) {
    return curved_drift(view->child->next_spin, element->lever_a, view->step_s) -
           curved_drift(view->parent->next_spin, element->lever_b, view->step_s);
}

static double sliding_speed(const skeleton_joint *joint, double travel) {
    if (joint->muscle_torque == 0)
        return joint->def.motor_force > 0 ? joint->def.motor_speed : 0;
    return snw_clamp(joint->muscle_spin[1] + (joint->muscle_spin[0] - travel) * joint->muscle_gain,
                     -joint->muscle_top_speed, joint->muscle_top_speed);
}

static void add_sliding_spring(const joint_view *view, vec4 axis, double travel) {
    const collider *child = view->child, *parent = view->parent;
    solver_element *element = begin_linear(view, WARM_SPRING);
    vec4 velocity = child->velocity + cross3(child->spin, element->lever_a) - parent->velocity -
                    cross3(parent->spin, element->lever_b);
    element->axis = axis;
    element->axial_stiffness =
        set_spring(element, view, axis * (travel - view->joint->def.rest), velocity,
                   (child->mass > 0 ? 1 / child->mass : 0) + (parent->mass > 0 ? 1 / parent->mass : 0));
    element->axial_least = -INFINITY;
    element->axial_most = INFINITY;
}

static void add_sliding_elements(const joint_view *view) {
    const skeleton_joint_def *def = &view->joint->def;
    vec4 apart = separation_of(view), axis = x_axis_of(view->parent_frame);
    if (def->kind == SKELETON_DISTANCE)
        axis = widen(snw_normalize_or(narrow(apart), narrow(axis)));
    double travel = dot3(apart, axis);
    solver_element *element = begin_linear(view, WARM_PIVOT);
    element->axis = axis;
    joint_motor motor = motor_of(view, SATURATION_SLIP);
    element->target = axis * sliding_speed(view->joint, travel);
    element->axial_most = motor.cap;
    element->axial_least = -motor.cap;
    element->axial_stiffness = max_of(motor.stiffness, motor.cap / SATURATION_SLIP);
    if (def->kind == SKELETON_SLIDER)
        set_lock(element, view, apart - axis * travel);
    if (def->stiffness > 0 && !view->is_projecting)
        add_sliding_spring(view, axis, travel);
    if (def->damping > 0) {
        element = begin_linear(view, WARM_DAMPER);
        element->axis = axis;
        element->axial_stiffness = def->damping * view->step_s;
        element->axial_least = -INFINITY;
        element->axial_most = INFINITY;
    }
    for (int side = -1; def->limited && side <= 1; side += 2) {
        element = begin_linear(view, side < 0 ? WARM_LOW : WARM_HIGH);
        vec4 relative = view->child->next_velocity + cross3(view->child->next_spin, element->lever_a) -
                        view->parent->next_velocity - cross3(view->parent->next_spin, element->lever_b);
        vec4 across = (relative - axis * dot3(relative, axis)) * view->step_s;
        double curvature = 0;
        if (def->kind == SKELETON_DISTANCE)
            curvature = sqrt(travel * travel + dot3(across, across)) - travel +
                        dot3(curvature_of(view, element), axis) * view->step_s;
        set_limit(element, view, axis * -side, side < 0 ? travel - def->least : def->most - travel, side * curvature,
                  WELD_STIFFNESS);
    }
}

WIDE void add_one_joint(const joint_view *view, int pass) {
    skeleton_joint_kind kind = view->joint->def.kind;
    if (kind == SKELETON_BALL || kind == SKELETON_HINGE)
        add_turning_elements(view, pass);
    if (kind == SKELETON_WELD || kind == SKELETON_SLIDER)
        set_lock(begin_angular(view, WARM_LOCK), view,
                 quat_rotate(view->parent_frame, rotation_vector(view->relative)));
    if (kind == SKELETON_SLIDER || kind == SKELETON_DISTANCE) {
        add_sliding_elements(view);
    } else if (view->joint->tree_child == SOLVER_NONE) {
        solver_element *pivot = begin_linear(view, WARM_PIVOT);
        pivot->target = view->scratch->is_dissipative ? VEC4_ZERO : -curvature_of(view, pivot);
        set_lock(pivot, view, separation_of(view));
    }
}

/* Each stage is one long chain of arithmetic. In a short loop of its own, the processor overlaps several joints'
 * chains. */
static void add_elements(island_scratch *scratch, skeleton *self, int pass, bool is_projecting) {
    joint_view views[JOINTS_A_BATCH];
    for (int first = 0; first < self->joint_count; first += JOINTS_A_BATCH) {
        int count = self->joint_count - first < JOINTS_A_BATCH ? self->joint_count - first : JOINTS_A_BATCH;
        for (int k = 0; k < count; k++)
            view_joint(&views[k], self, &self->joints[first + k], scratch);
        for (int k = 0; k < count; k++)
            views[k].motor_spin = muscle_error_of(&views[k]);
        for (int k = 0; k < count; k++)
            views[k].motor_spin = motor_spin_of(&views[k], views[k].motor_spin);
        for (joint_view *view = views; view < views + count; view++) {
            view->is_projecting = is_projecting;
            if (!view->joint->is_broken && view->parent->mass + view->child->mass > 0)
                add_one_joint(view, pass);
        }
    }
}

void add_world_joint_elements(island_scratch *scratch, const skeleton *group, skeleton_joint *joint,
                              const collider *parent, const collider *child, int pass) {
    joint_view view;
    view_between(&view, group, joint, parent, child, scratch);
    view.is_world_joint = true;
    view.motor_spin = motor_spin_of(&view, muscle_error_of(&view));
    add_one_joint(&view, pass);
}

void add_joint_elements(island_scratch *scratch, skeleton *self, int pass) {
    add_elements(scratch, self, pass, false);
}

void add_limit_elements(island_scratch *scratch, skeleton *self) {
    add_elements(scratch, self, 1, true);
}

double measure_overshoot(const skeleton_joint *joint, vec4 parent_rotation, vec4 child_rotation) {
    vec4 relative = relative_frame(joint, quat_product(parent_rotation, joint->frames[0]), child_rotation);
    if (joint->def.kind == SKELETON_WELD || joint->def.kind == SKELETON_SLIDER)
        return length3(rotation_vector(relative));
    double cone = joint->def.kind == SKELETON_HINGE ? 0 : joint->def.cone_rad;
    double twist = fabs(2 * atan2(relative[0], relative[3]));
    return max_of(max_of(swing_of(relative) - cone, twist - joint->half_range), 0);
}

void sum_joint_impulses(const skeleton_joint *joint, vec4 *out_linear, vec4 *out_angular) {
    *out_linear = *out_angular = VEC4_ZERO;
    for (int part = 0; part < WARM_COUNT; part++)
        *(part == WARM_PIVOT || (!has_pivot(joint) && part != WARM_LOCK) ? out_linear : out_angular) +=
            unpack(joint->warm[part].impulse);
}

bool is_overloaded(const skeleton_joint *joint, double force_n, double torque_n_m) {
    return (joint->def.break_force_n > 0 && force_n > joint->def.break_force_n) ||
           (joint->def.break_torque_n_m > 0 && torque_n_m > joint->def.break_torque_n_m);
}

void break_overloaded_joints(skeleton *self) {
    bool any_broke = false;
    for (int k = 0; k < self->joint_count; k++) {
        skeleton_joint *joint = &self->joints[k];
        vec4 force, torque;
        sum_joint_impulses(joint, &force, &torque);
        if (joint->tree_child != SOLVER_NONE)
            force += self->links[joint->tree_child].joint_impulse;
        double force_n = length3(force) / self->system->step_s;
        if (joint->is_broken || !is_overloaded(joint, force_n, length3(torque) / self->system->step_s))
            continue;
        any_broke = joint->is_broken = joint->broke_now = true;
        joint->break_load_n = force_n;
    }
    if (any_broke)
        grow_forest(self);
}

skeleton_joint_state skeleton_get_joint(const skeleton *self, int index) {
    assert(index >= 0 && index < self->joint_count);
    skeleton_joint *joint = &self->joints[index];
    const skeleton_joint_def *def = &joint->def;
    joint_view view;
    view_joint(&view, self, joint, NULL);
    vec4 apart = separation_of(&view), axis = x_axis_of(view.parent_frame);
    double travel = def->kind == SKELETON_SLIDER ? dot3(apart, axis) : length3(apart);
    double beyond = def->limited ? max_of(max_of(def->least - travel, travel - def->most), 0) : 0;
    skeleton_joint_state state = {.gap_m = length3(apart), .broken = joint->is_broken};
    if (def->kind == SKELETON_SLIDER || def->kind == SKELETON_DISTANCE)
        state.gap_m = beyond + (def->kind == SKELETON_SLIDER ? length3(apart - axis * travel) : 0);
    state.overshoot_rad = measure_overshoot(joint, view.parent->rotation, view.child->rotation);
    return state;
}

double skeleton_muscle_torque(const skeleton *self, int index) {
    assert(index >= 0 && index < self->joint_count);
    const skeleton_joint *joint = &self->joints[index];
    vec4 torque = unpack(joint->warm[WARM_MOTOR].impulse) / self->system->step_s;
    if (joint->muscle_torque == 0)
        return 0;
    if (joint->def.kind != SKELETON_HINGE)
        return length3(torque);
    return fabs(dot3(torque, x_axis_of(quat_product(self->links[joint->def.parent].shape.rotation, joint->frames[0]))));
}

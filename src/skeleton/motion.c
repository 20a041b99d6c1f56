/* Moving links: what a tick may reach, the step itself, the caps on it, and rest. */
#include "skeleton/groups.h"

/* A skeleton rests while no point of it strays this far from where it came to rest. */
#define REST_RADIUS_M 0.004
#define REST_RADIUS_SHARE 0.25
/* The longer it has lain, the more creep counts as rest: the radius is multiplied at this rate, this far. */
#define PATIENCE_PER_S 2.0
#define MOST_PATIENCE 4.0
#define LYING_SPEED_M_S 0.4

WIDE vec4 absolute(vec4 v) {
    return (vec4)((vec4_mask)v & INT64_MAX);
}

WIDE packed4 least_of(packed4 a, packed4 b) {
    packed4_mask is_less = a < b;
    return (packed4)(((packed4_mask)a & is_less) | ((packed4_mask)b & ~is_less));
}

WIDE packed4 most_of(packed4 a, packed4 b) {
    return -least_of(-a, -b);
}

static void sweep_collider(collider *shape, double margin_m) {
    vec4 middle = shape->centre, half;
    if (shape->capsule_radius > 0) {
        half = absolute(mat3_apply(&shape->axes, shape->half_axis)) + shape->capsule_radius;
    } else {
        mat3 spread = {absolute(shape->axes.x), absolute(shape->axes.y), absolute(shape->axes.z)};
        middle += mat3_apply(&shape->axes, shape->box_centre);
        half = mat3_apply(&spread, shape->box_half);
    }
    half += shape->turn_reach + margin_m / 2;
    packed4 first = pack(shape->travel[0]), second = pack(shape->travel[1]), none = {0};
    shape->swept_min = pack(middle - half) + least_of(least_of(first, second), none);
    shape->swept_max = pack(middle + half) + most_of(most_of(first, second), none);
}

void predict_collider(collider *shape, const skeleton_system *system, int pass) {
    double step_s = system->step_s, turn = min_of(length3(shape->next_spin) * step_s, 2);
    shape->travel[1] = limit_length(shape->next_velocity, system->settings->max_speed_m_s) * step_s;
    shape->turn_reach = max_of(turn * shape->radius, pass > 0 ? shape->turn_reach : 0);
    if (pass == 0)
        shape->travel[0] = shape->travel[1];
    sweep_collider(shape, contact_margin(pass));
}

void sweep_skeleton(skeleton *self, int pass) {
    packed4 low = {INFINITY, INFINITY, INFINITY, 0}, high = -low;
    for (int i = 0; i <= self->link_count; i++) {
        collider *shape = i < self->link_count ? &self->links[i].shape : &self->side_collider;
        if (shape == &self->side_collider) {
            if (shape->capsule_radius == 0)
                break;
            const collider *carrier = shape->carrier;
            shape->next_spin = carrier->next_spin;
            shape->next_velocity = carrier->next_velocity + cross3(carrier->next_spin, shape->centre - carrier->centre);
            shape->mass = carrier->mass;
        }
        if (shape->is_intangible)
            continue;
        predict_collider(shape, self->system, pass);
        low = least_of(low, shape->swept_min);
        high = most_of(high, shape->swept_max);
    }
    self->swept_min = low;
    self->swept_max = high;
}

void predict_motion(skeleton *self) {
    double step_s = self->system->step_s;
    vec4 fall = widen(self->system->settings->gravity_m_s2) * step_s, sum = VEC4_ZERO;
    for (int i = 0; i < self->link_count; i++)
        sum += self->links[i].shape.velocity + self->links[i].shape.spin;
    /* Caught here, a fault cannot spread to what the skeleton touches. */
    if (!isfinite(dot3(sum, sum))) {
        stop_skeleton(self);
        self->tick_faults |= FAULT_ROLLED_BACK;
    }
    for (int i = 0; i < self->link_count; i++) {
        collider *shape = &self->links[i].shape;
        if (shape->mass == 0 && !self->links[i].has_target)
            shape->velocity = shape->spin = VEC4_ZERO;
        shape->next_velocity =
            shape->mass > 0 ? shape->velocity + fall * self->links[i].gravity_scale : shape->velocity;
        shape->next_spin = shape->spin;
    }
    sweep_skeleton(self, 0);
}

/* Moves each child onto its pivot, and each free tree back so that its centre of mass stays where it was. */
void close_joints(skeleton *self) {
    vec4 shifts[SKELETON_MAX_LINKS], moments[SKELETON_MAX_LINKS];
    int roots[SKELETON_MAX_LINKS];
    for (int k = 0; k < self->link_count; k++) {
        int i = self->order[k];
        const skeleton_link *link = &self->links[i];
        roots[i] = i;
        shifts[i] = moments[i] = VEC4_ZERO;
        if (link->parent != SOLVER_NONE) {
            const collider *parent = &self->links[link->parent].shape;
            roots[i] = roots[link->parent];
            shifts[i] = parent->centre - link->shape.centre + mat3_apply(&parent->axes, link->pivot_in_parent) -
                        mat3_apply(&link->shape.axes, link->pivot) + shifts[link->parent];
        }
        /* The spare lane gathers the mass. */
        moments[roots[i]] += (shifts[i] + (vec4){0, 0, 0, 1}) * link->mass;
    }
    for (int k = 0; k < self->link_count; k++) {
        int i = self->order[k];
        collider *shape = &self->links[i].shape;
        if (roots[i] == i)
            moments[i] = shape->mass > 0 ? quat_vector(moments[i]) / moments[i][3] : VEC4_ZERO;
        shape->centre += shifts[i] - moments[roots[i]];
    }
}

void stop_skeleton(skeleton *self) {
    for (int i = 0; i < self->link_count; i++) {
        skeleton_link *link = &self->links[i];
        link->shape.velocity = link->shape.spin = link->solved_spin = VEC4_ZERO;
        link->geometric_inertia = 0;
        link->has_target = false;
    }
    for (int k = 0; k < self->joint_count; k++)
        for (int part = 0; part < WARM_COUNT; part++)
            self->joints[k].warm[part] = (warm_start){0};
    for (int k = 0; k < self->drive_count; k++)
        self->drives[k].warm = (warm_start){0};
    self->contacts.pair_count = self->contacts.point_count = 0;
    self->lying_s = 0;
}

/* The squares of the fastest speed, spin and joint speed. NaN where anything is. */
static vec4 measure_speeds(const skeleton *self) {
    double speed = 0, spin = 0, joint = 0, sum = 0;
    for (int i = 0; i < self->link_count; i++) {
        const skeleton_link *link = &self->links[i];
        double own_speed = dot3(link->shape.next_velocity, link->shape.next_velocity);
        double own_spin = dot3(link->shape.next_spin, link->shape.next_spin);
        speed = max_of(own_speed, speed);
        spin = max_of(own_spin, spin);
        sum += own_speed + own_spin;
        if (link->parent != SOLVER_NONE) {
            vec4 relative = link->shape.next_spin - self->links[link->parent].shape.next_spin;
            joint = max_of(dot3(relative, relative), joint);
        }
    }
    return isfinite(sum) ? (vec4){speed, spin, joint, 0} : (vec4){NAN, NAN, NAN, 0};
}

/* Slows the motion about the centre of mass, and that centre's own, each by one factor, so joints stay closed. */
static void cap_speeds(skeleton *self, vec4 squares) {
    const snw_world_def *caps = self->system->settings;
    double speed = sqrt(squares[0]), spin = sqrt(squares[1]), joint = sqrt(squares[2]), mass = 0;
    if (speed <= caps->max_speed_m_s && spin <= caps->max_spin_rad_s && joint <= caps->max_joint_speed_rad_s)
        return;
    self->tick_faults |= (speed > world_offending_speed(self->system->world) ? FAULT_SPEED : 0) |
                         (spin > caps->max_spin_rad_s ? FAULT_SPIN : 0) |
                         (joint > caps->max_joint_speed_rad_s ? FAULT_JOINT_SPEED : 0);
    double overall = min_of(caps->max_speed_m_s / speed, 1);
    double inner = min_of(min_of(caps->max_spin_rad_s / spin, caps->max_joint_speed_rad_s / joint), overall);
    vec4 mean = VEC4_ZERO;
    for (int i = 0; i < self->link_count; i++) {
        mean += self->links[i].shape.next_velocity * self->links[i].mass;
        mass += self->links[i].mass;
    }
    mean /= mass;
    for (int i = 0; i < self->link_count; i++) {
        collider *shape = &self->links[i].shape;
        if (shape->mass == 0)
            continue;
        shape->next_velocity = mean * overall + (shape->next_velocity - mean) * inner;
        shape->next_spin *= inner;
    }
}

static bool is_lying(const skeleton *self, double size) {
    double mass = 0, energy = 0;
    bool is_supported = false;
    for (int i = 0; i < self->link_count; i++) {
        const collider *shape = &self->links[i].shape;
        mass += shape->mass;
        energy += shape->mass * dot3(shape->velocity, shape->velocity);
        /* Its contacts with skeletons earlier in the island are theirs, and have been tallied by now. */
        is_supported |= dot3(self->links[i].contact_impulse, self->links[i].contact_impulse) > 0;
    }
    for (int k = 0; k < self->contacts.pair_count && !is_supported; k++)
        is_supported = self->contacts.pairs[k].near_count > 0 && self->contacts.pairs[k].b->owner != self;
    return is_supported && energy < mass * LYING_SPEED_M_S * LYING_SPEED_M_S * size;
}

void restart_rest(skeleton *self) {
    self->resting_s = self->system->step_s;
    restart_group_rest(self);
    for (int i = 0; i < self->link_count; i++) {
        self->links[i].rest_centre = self->links[i].shape.centre;
        self->links[i].rest_rotation = self->links[i].shape.rotation;
    }
}

bool track_rest(skeleton *self) {
    /* A giant creeps in proportion to its size, and its limbs swing faster by the root of that. */
    double size = self->stiffness_scale > 1 ? cbrt(self->stiffness_scale) : 1;
    self->lying_s = is_lying(self, size) ? self->lying_s + self->system->step_s : 0;
    double rest_radius = REST_RADIUS_M * size * snw_clamp(self->lying_s * PATIENCE_PER_S, 1, MOST_PATIENCE);
    bool strayed = self->is_restless || self->resting_s == 0;
    for (int i = 0; i < self->link_count && !strayed; i++) {
        const skeleton_link *link = &self->links[i];
        vec4 turn = quat_vector(quat_product(link->shape.rotation, quat_conjugate(link->rest_rotation)));
        strayed = length3(link->shape.centre - link->rest_centre) + 2 * length3(turn) * link->shape.radius >
                  min_of(rest_radius, link->shape.radius * REST_RADIUS_SHARE);
    }
    self->resting_s += self->system->step_s;
    return strayed;
}

static bool has_jumped(const skeleton *self) {
    double most = world_max_jump_m(self->system->world);
    for (int i = 0; i < self->link_count; i++) {
        vec4 jump = self->links[i].shape.centre - self->links[i].last_centre;
        if (!(dot3(jump, jump) <= most * most))
            return true;
    }
    return false;
}

void integrate_skeleton(skeleton *self) {
    vec4 squares = measure_speeds(self);
    if (isnan(squares[0]) || self->tick_faults & FAULT_ROLLED_BACK) {
        self->tick_faults |= FAULT_ROLLED_BACK;
        stop_skeleton(self);
        return;
    }
    cap_speeds(self, squares);
    for (int i = 0; i < self->link_count; i++) {
        skeleton_link *link = &self->links[i];
        collider *shape = &link->shape;
        link->last_centre = shape->centre;
        link->last_rotation = shape->rotation;
        self->is_restless |= link->has_target;
        link->has_target = false;
        shape->velocity = shape->next_velocity;
        link->solved_spin = shape->spin = shape->next_spin;
        shape->centre += shape->velocity * self->system->step_s;
        shape->rotation = turned(shape->rotation, shape->spin * self->system->step_s);
    }
    for (int i = 0; i < self->link_count; i++)
        self->links[i].shape.axes = mat3_from_quat(self->links[i].shape.rotation);
    close_joints(self);
    if (has_jumped(self)) {
        self->tick_faults |= FAULT_ROLLED_BACK;
        stop_skeleton(self);
        for (int i = 0; i < self->link_count; i++) {
            self->links[i].shape.centre = self->links[i].last_centre;
            self->links[i].shape.rotation = self->links[i].last_rotation;
            self->links[i].shape.axes = mat3_from_quat(self->links[i].last_rotation);
        }
    }
}

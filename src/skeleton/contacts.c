/* Contacts and drives as the solver's elements. */
#include "skeleton/model.h"

#define CONTACT_STIFFNESS 3000.0
/* Overlap is pushed out by a share each tick, no faster than the cap; within the slop, only enough to stop creep. */
#define SLOP_SHARE 0.02
#define SLOP_M 0.001
#define PUSH_OUT_SHARE 0.2
#define PUSH_OUT_CAP_M_S 0.5
#define LEAST_BOUNCE_M_S 1.0
#define SUPPORTING_COSINE 0.3
#define LEAST_SIDEWAYS_SHARE 0.6

WIDE vec4 velocity_at(const collider *body, vec4 lever) {
    return body->velocity + cross3(body->spin, lever);
}

/* A side that is not in the solve still moves, and the target takes its velocity up. */
static void absorb_outsiders(solver_element *element, const collider *a, const collider *b) {
    if (element->a == SOLVER_NONE)
        element->target -= element->is_angular ? a->spin : velocity_at(a, element->lever_a);
    if (b && element->b == SOLVER_NONE)
        element->target += element->is_angular ? b->spin : velocity_at(b, element->lever_b);
}

/* A side collider that could bear weight would ride up over what it should stop at. False where it only meets a floor.
 */
static bool turn_sideways(contact_frame *frame, vec4 down) {
    vec4 level = frame->normal - down * dot3(frame->normal, down);
    double length = length3(level);
    if (length < LEAST_SIDEWAYS_SHARE)
        return false;
    frame->normal = level / length;
    frame->gap /= length;
    return true;
}

static double kick_restitution(const collider *link, const collider *prop) {
    return link->owner && prop->is_prop && prop->mass > 0 ? link->owner->kick_restitution : 0;
}

static void add_pair_elements(island_scratch *scratch, const skeleton *self, const contact_pair *pair) {
    const collider *a = pair->a->carrier, *b = pair->b->carrier;
    double rate = 1 / self->system->step_s, friction = sqrt(pair->a->friction * pair->b->friction);
    double restitution = sqrt(pair->a->restitution * pair->b->restitution);
    double kick = max_of(kick_restitution(a, b), kick_restitution(b, a));
    double stiffness = CONTACT_STIFFNESS * max_of(self->stiffness_scale, (a->mass + b->mass) / NOMINAL_MASS_KG);
    /* Jolt solves the contacts with a prop that was not adopted. Here it counts only as something to rest on. */
    bool only_as_support = a->is_prop && b->is_prop && !b->is_adopted;
    vec4 down = widen(snw_normalize_or(self->system->settings->gravity_m_s2, VEC3_ZERO));
    for (int k = 0; k < pair->point_count; k++) {
        contact_point *point = &self->contacts.points[pair->first_point + k];
        if (!point->is_near)
            continue;
        contact_frame frame = frame_of_contact(pair, point);
        if (only_as_support && -dot3(frame.normal, down) < SUPPORTING_COSINE)
            continue;
        bool a_is_side = is_side_collider(pair->a), b_is_side = is_side_collider(pair->b);
        if ((a_is_side || b_is_side) && !turn_sideways(&frame, down))
            continue;
        solver_element *element = begin_element(scratch, a, b, &point->warm);
        element->lever_a = a_is_side ? VEC4_ZERO : pair->a->centre - a->centre + frame.lever_a;
        element->lever_b = b_is_side ? VEC4_ZERO : pair->b->centre - b->centre + frame.lever_b;
        double parting = -frame.gap * rate;
        if (frame.gap < 0)
            parting = min_of(max_of(-PUSH_OUT_SHARE * (frame.gap + SLOP_M), -SLOP_SHARE * frame.gap) * rate,
                             PUSH_OUT_CAP_M_S);
        double closing = dot3(velocity_at(b, element->lever_b) - velocity_at(a, element->lever_a), frame.normal);
        bool strikes = closing > LEAST_BOUNCE_M_S && closing > frame.gap * rate;
        if (strikes && max_of(restitution, kick) > 0)
            parting = max_of(parting, max_of(restitution, kick) * closing);
        point->closing_speed = (float)closing;
        point->closing_left = (float)-parting;
        /* A kick does add energy, and its drives are what bound it. */
        if (scratch->is_dissipative)
            parting = min_of(parting, strikes ? kick * closing : 0);
        element->axis = frame.normal;
        element->target = frame.normal * parting;
        element->axial_stiffness = element->lateral_stiffness = stiffness;
        element->axial_most = INFINITY;
        element->lateral_most = friction > 0 ? INFINITY : 0;
        element->friction = friction;
        absorb_outsiders(element, a, b);
    }
}

void add_contact_elements(island_scratch *scratch, skeleton *self) {
    for (int k = 0; k < self->contacts.pair_count; k++) {
        const contact_pair *pair = &self->contacts.pairs[k];
        if (pair->near_count > 0 &&
            (pair->a->carrier->solver_index != SOLVER_NONE || pair->b->carrier->solver_index != SOLVER_NONE))
            add_pair_elements(scratch, self, pair);
    }
}

static double drive_stiffness(const skeleton *self, double damping, double cap) {
    double step_s = self->system->step_s, weld = WELD_STIFFNESS * self->stiffness_scale;
    return damping > 0 ? damping * step_s : min_of(cap * step_s / SATURATION_SLIP, weld);
}

void add_drive_elements(island_scratch *scratch, skeleton *self) {
    double step_s = self->system->step_s;
    for (int k = 0; k < self->drive_count; k++) {
        drive_slot *slot = &self->drives[k];
        const skeleton_drive *drive = &slot->drive;
        const collider *a = &self->links[drive->link].shape, *b = slot->other ? slot->other->carrier : NULL;
        if (!slot->is_on || a == b)
            continue;
        solver_element *element = begin_element(scratch, a, b, &slot->warm);
        element->is_angular = drive->is_angular;
        element->lever_a = widen(drive->point) - a->centre;
        element->lever_b = b ? widen(drive->other_point) - b->centre : VEC4_ZERO;
        element->axis = widen(drive->axis);
        element->target = widen(drive->velocity);
        if (dot3(element->axis, element->axis) > 0) {
            element->axial_least = drive->axial_least * step_s;
            element->axial_most = drive->axial_most * step_s;
            element->axial_stiffness =
                drive_stiffness(self, drive->axial_damping, max_of(drive->axial_most, -drive->axial_least));
        }
        element->lateral_most = drive->lateral_most * step_s;
        element->lateral_stiffness = drive_stiffness(self, drive->lateral_damping, drive->lateral_most);
        element->friction = drive->friction;
        absorb_outsiders(element, a, b);
    }
}

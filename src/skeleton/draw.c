/* Debug lines for joints and contacts. */
#include "skeleton/model.h"

enum { LEVER_COLOUR = 0xFFD040, AXIS_COLOUR = 0x40A0FF, CONTACT_COLOUR = 0xFF4040 };
#define MARK_LENGTH_M 0.08

void draw_pivot(snw_vec3 centre, snw_pose frame, const snw_debug_draw *draw) {
    draw->line(draw->context, centre, frame.position, LEVER_COLOUR);
    draw->line(draw->context, frame.position, snw_transform(frame, snw_v3(MARK_LENGTH_M, 0, 0)), AXIS_COLOUR);
}

static void draw_joint(const skeleton *self, const skeleton_joint *joint, const snw_debug_draw *draw) {
    for (int side = 0; side < 2; side++) {
        const collider *link = &self->links[side ? joint->def.child : joint->def.parent].shape;
        vec4 pivot = link->centre + mat3_apply(&link->axes, joint->anchors[side]);
        draw_pivot(narrow(link->centre),
                   (snw_pose){narrow(pivot), narrow_quat(quat_product(link->rotation, joint->frames[side]))}, draw);
    }
}

/* A pair's colliders may be gone by now, so each point is drawn from its own link, along its impulse. */
static void draw_pair(const skeleton *self, const contact_pair *pair, const snw_debug_draw *draw) {
    for (int i = 0; i < self->link_count; i++) {
        const collider *link = &self->links[i].shape;
        for (int k = 0; is_same_body(link->body, pair->body_a) && k < pair->point_count; k++) {
            const contact_point *point = &self->contacts.points[pair->first_point + k];
            vec4 at = link->centre + mat3_apply(&link->axes, unpack(point->on_a)), push = unpack(point->warm.impulse);
            if (dot3(push, push) > 0)
                draw->line(draw->context, narrow(at), narrow(at + push * (MARK_LENGTH_M / length3(push))),
                           CONTACT_COLOUR);
        }
    }
}

void draw_skeleton(const skeleton *self, const snw_debug_draw *draw) {
    for (int k = 0; draw->flags & SNW_DRAW_JOINTS && k < self->joint_count; k++)
        if (!self->joints[k].is_broken)
            draw_joint(self, &self->joints[k], draw);
    for (int k = 0; draw->flags & SNW_DRAW_CONTACTS && k < self->contacts.pair_count; k++)
        draw_pair(self, &self->contacts.pairs[k], draw);
}

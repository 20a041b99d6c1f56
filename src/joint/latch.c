/* Latches, which close a joint's limits on one position. */
#include "joint/mechanism.h"

static const double CATCH_WITHIN_RAD = 0.01, CATCH_WITHIN_M = 0.002;

void open_latch(snw_world *world, mechanism *self) {
    snw_joint_def def;
    if (snw_get_joint_def(world, self->def.joint, &def, sizeof def, NULL) == SNW_OK) {
        def.least = self->least;
        def.most = self->most;
        snw_configure_joint(world, self->def.joint, &def, NULL);
    }
    note_engagement(world, self, false);
}

static void catch_joint(snw_world *world, mechanism *self, snw_body_id parent) {
    snw_joint_def def = *world_joint_def(world, self->def.joint);
    self->least = def.least;
    self->most = def.most;
    def.least = def.most = self->def.position;
    if (snw_configure_joint(world, self->def.joint, &def, NULL) != SNW_OK)
        return;
    self->joint = self->def.joint;
    self->other = parent;
    note_engagement(world, self, true);
}

void tick_latch(snw_world *world, mechanism *self) {
    snw_joint_info now, handle = {0};
    snw_get_joint(world, self->def.joint, &now, sizeof now, NULL);
    snw_get_joint(world, self->def.handle, &handle, sizeof handle, NULL);
    bool is_turned = fabs(handle.position) >= self->def.opens_at;
    bool turns = world_joint_def(world, self->def.joint)->kind == SNW_JOINT_HINGE;
    double off = now.position - self->def.position, was_off = self->last_position - self->def.position;
    /* A hinge with no limits also changes sign on the far side. */
    bool has_crossed = off * was_off < 0 && (!turns || fabs(off - was_off) < SNW_PI);
    bool is_there = fabs(off) <= (turns ? CATCH_WITHIN_RAD : CATCH_WITHIN_M) || has_crossed;
    self->last_position = now.position;
    self->is_held_open &= is_there;
    if (self->def.locked)
        return;
    if (self->is_engaged && is_turned)
        open_latch(world, self);
    else if (!self->is_engaged && !is_turned && is_there && !self->is_held_open)
        catch_joint(world, self, now.parent);
}

// Where the links of awake skeletons are.
//
// Only queries see those links, and moving each one in Jolt's broad phase on every tick would cost a sixth of the tick.
// So their poses are kept beside Jolt, with one box around each skeleton, and their Jolt bodies stay where they last
// were. A query leaves those bodies out of Jolt's search, and tests the links here with the same arithmetic.
#ifndef SINEW_BACKEND_AWAKE_LINKS_HPP
#define SINEW_BACKEND_AWAKE_LINKS_HPP

#include "backend/jolt.hpp"

#include <Jolt/Physics/Collision/TransformedShape.h>

// Hands the poses of a body's skeleton back to Jolt. Call it before changing the body's pose, shape or layer there.
void flush_link_poses(backend &engine, uint32_t slot);
void save_link_poses(const backend &engine, JPH::StateRecorder &recorder);
// After Jolt's own state is restored.
void restore_link_poses(backend &engine, JPH::StateRecorder &recorder);

inline bool is_in_link_set(const backend &engine, uint32_t slot) {
    return engine.slots[slot].link_set != NO_INDEX;
}

// These three are right for any body.
inline JPH::Quat rotation_of(const backend &engine, uint32_t slot) {
    return is_in_link_set(engine, slot) ? engine.slots[slot].link_rotation : engine.body(slot).GetRotation();
}
inline JPH::Vec3 centre_of(const backend &engine, uint32_t slot) {
    const BodySlot &own = engine.slots[slot];
    return is_in_link_set(engine, slot) ? own.link_origin + own.link_rotation * own.body->GetShape()->GetCenterOfMass()
                                        : own.body->GetCenterOfMassPosition();
}
inline JPH::AABox bounds_of(const backend &engine, uint32_t slot) {
    const JPH::Body &body = engine.body(slot);
    if (!is_in_link_set(engine, slot))
        return body.GetWorldSpaceBounds();
    return body.GetShape()->GetWorldSpaceBounds(
        JPH::Mat44::sRotationTranslation(rotation_of(engine, slot), centre_of(engine, slot)), JPH::Vec3::sOne());
}

inline JPH::TransformedShape placed_shape_of(const backend &engine, uint32_t slot) {
    return {centre_of(engine, slot), rotation_of(engine, slot), engine.body(slot).GetShape(),
            engine.body(slot).GetID()};
}

// Visits the slot of each link in a set whose bounds may be reached. `reaches` takes a box.
template <class Reaches, class Visit>
void for_each_awake_link(const backend &engine, uint32_t layer_bits, Reaches reaches, Visit visit) {
    if (!(layer_bits & layer_bit(BACKEND_LAYER_LINK_AWAKE)))
        return;
    for (const LinkSet &set : engine.link_sets)
        for (uint32_t slot = reaches(set.bounds) ? set.first_slot : NO_INDEX; slot != NO_INDEX;
             slot = engine.slots[slot].next_link) {
            const BodySlot &link = engine.slots[slot];
            if (reaches(JPH::AABox(link.link_origin, link.link_radius)) &&
                link.body->GetObjectLayer() == BACKEND_LAYER_LINK_AWAKE)
                visit(slot);
        }
}

#endif

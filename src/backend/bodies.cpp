// Jolt's bodies, by slot.
#include "backend/awake_links.hpp"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhase.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>

#include <algorithm>

using namespace JPH;

namespace {

// Jolt replaces an inertia this small (kg m^2) by that of a ball of 1 m, so tiny bodies get theirs set after.
constexpr float TINY_INERTIA = 1e-5F;

EMotionType motion_type(snw_motion motion) {
    if (motion == SNW_STATIC)
        return EMotionType::Static;
    return motion == SNW_KINEMATIC ? EMotionType::Kinematic : EMotionType::Dynamic;
}

MassProperties mass_properties(const backend_shape &shape, const backend_properties &given) {
    MassProperties properties;
    if (given.mass.mass_kg > 0) {
        properties = shape.whole->GetMassProperties();
        properties.ScaleToMass(float(given.mass.mass_kg));
    } else {
        properties.SetMassAndInertiaOfSolidBox(Vec3::sOne(), 1);
    }
    for (uint row = 0; given.has_own_inertia && row < 3; row++)
        for (uint column = 0; column < 3; column++)
            properties.mInertia(row, column) = float(given.mass.inertia[row][column]);
    return properties;
}

RefConst<Shape> about_its_centre(const backend_shape &shape, const backend_properties &given) {
    if (!given.has_own_centre)
        return shape.whole;
    return new OffsetCenterOfMassShape(shape.whole, to_jolt(given.mass.centre) - shape.whole->GetCenterOfMass());
}

void attach_pair_filter(backend &engine, uint32_t slot) {
    bool is_needed = engine.slots[slot].adoption != BACKEND_NOT_ADOPTED || engine.slots[slot].is_filtered;
    engine.body(slot).GetCollisionGroup().SetGroupFilter(is_needed ? engine.pair_filter.GetPtr() : nullptr);
}

void keep_tiny_inertia(Body &body, MassProperties properties) {
    float largest = properties.mInertia.GetDiagonal3().ReduceMax();
    if (largest >= TINY_INERTIA || !(largest > 0))
        return;
    properties.mInertia = properties.mInertia * (1 / largest);
    Mat44 axes;
    Vec3 moments;
    if (properties.DecomposePrincipalMomentsOfInertia(axes, moments))
        body.GetMotionPropertiesUnchecked()->SetInverseInertia((moments * largest).Reciprocal(), axes.GetQuaternion());
}

void set_surface(backend &engine, uint32_t slot, const backend_properties &given) {
    Body &body = engine.body(slot);
    MotionProperties &motion = *body.GetMotionPropertiesUnchecked();
    body.SetFriction(float(given.friction));
    body.SetRestitution(float(given.restitution));
    motion.SetLinearDamping(float(given.linear_damping_per_s));
    motion.SetAngularDamping(float(given.angular_damping_per_s));
    motion.SetGravityFactor(float(given.gravity_scale));
    engine.slots[slot].impact_threshold_n = float(given.impact_threshold_n);
    backend_set_filtered(&engine, slot, given.is_filtered);
}

} // namespace

void backend_stage_body(backend *engine, const backend_body_def *def) {
    BodyCreationSettings settings(about_its_centre(*def->shape, def->properties), to_jolt(def->pose.position),
                                  to_jolt(def->pose.rotation), motion_type(def->motion), ObjectLayer(def->layer));
    settings.mUserData = def->character;
    settings.mCollisionGroup.SetGroupID(def->slot);
    settings.mAllowDynamicOrKinematic = true;
    settings.mMaxLinearVelocity = engine->max_speed;
    settings.mMaxAngularVelocity = engine->max_spin;
    settings.mMotionQuality = def->properties.mass.mass_kg > 0 ? EMotionQuality::LinearCast : EMotionQuality::Discrete;
    settings.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
    settings.mMassPropertiesOverride = mass_properties(*def->shape, def->properties);

    while (engine->slots.size() <= def->slot)
        engine->slots.emplace_back();
    while (engine->slot_bits.size() <= def->slot / 64)
        engine->slot_bits.push_back(0);
    BodySlot &slot = engine->slots[def->slot];
    // The sequence number keeps Jolt's contact cache from taking a new body for the slot's last one.
    slot.body = engine->bodies().CreateBodyWithID(BodyID(def->slot, uint8(def->generation / 2)), settings);
    slot.shape = def->shape;
    slot.tree = nullptr;
    if (engine->has_had_walkers)
        prepare_for_walkers(slot);
    slot.adoption = BACKEND_NOT_ADOPTED;
    keep_tiny_inertia(*slot.body, settings.mMassPropertiesOverride);
    set_surface(*engine, def->slot, def->properties);
    if (def->layer != BACKEND_LAYER_DORMANT)
        engine->staged.push_back(slot.body->GetID());
}

void backend_set_properties(backend *engine, uint32_t slot, const backend_properties *properties) {
    flush_link_poses(*engine, slot);
    Body &body = engine->body(slot);
    const backend_shape &shape = *engine->slots[slot].shape;
    RefConst<Shape> centred = about_its_centre(shape, *properties);
    if (centred->GetCenterOfMass() != body.GetShape()->GetCenterOfMass())
        engine->bodies().SetShape(body.GetID(), centred, false, EActivation::DontActivate);
    MassProperties mass = mass_properties(shape, *properties);
    body.GetMotionPropertiesUnchecked()->SetMassProperties(EAllowedDOFs::All, mass);
    keep_tiny_inertia(body, mass);
    set_surface(*engine, slot, *properties);
}

void backend_set_filtered(backend *engine, uint32_t slot, bool is_filtered) {
    engine->slots[slot].is_filtered = is_filtered;
    attach_pair_filter(*engine, slot);
}

void backend_insert_staged(backend *engine) {
    if (engine->staged.empty())
        return;
    auto count = int(engine->staged.size());
    BodyInterface &bodies = engine->bodies();
    // First, so that the nodes of removed bodies are free before these take theirs.
    engine->note_tree_edits(uint32_t(count));
    BodyInterface::AddState state = bodies.AddBodiesPrepare(engine->staged.data(), count);
    bodies.AddBodiesFinalize(engine->staged.data(), count, state, EActivation::DontActivate);
    engine->staged.clear();
    engine->note_tree_edits(uint32_t(count));
}

void backend_remove_body(backend *engine, uint32_t slot) {
    flush_link_poses(*engine, slot);
    BodyID id = engine->body(slot).GetID();
    if (engine->body(slot).IsInBroadPhase())
        engine->bodies().RemoveBody(id);
    engine->bodies().DestroyBody(id);
    engine->slots[slot].body = nullptr;
    // Removal takes no tree nodes: the next insertion's upkeep frees the empty ones.
    engine->tree_edits++;
    engine->trees_widened = true;
}

backend_motion backend_get_motion(const backend *engine, uint32_t slot) {
    const Body &body = engine->body(slot);
    Quat rotation = rotation_of(*engine, slot);
    return {{from_jolt(centre_of(*engine, slot) - rotation * body.GetShape()->GetCenterOfMass()), from_jolt(rotation)},
            from_jolt(body.GetLinearVelocity()),
            from_jolt(body.GetAngularVelocity())};
}

void backend_get_bounds(const backend *engine, uint32_t slot, snw_vec3 *out_min, snw_vec3 *out_max) {
    AABox bounds = bounds_of(*engine, slot);
    *out_min = from_jolt(bounds.mMin);
    *out_max = from_jolt(bounds.mMax);
}

// BodyInterface would take a lock.
void place_in_jolt(backend &engine, uint32_t slot, Vec3Arg origin, QuatArg rotation) {
    auto &broad_phase = static_cast<BroadPhase &>(const_cast<BroadPhaseQuery &>(engine.system.GetBroadPhaseQuery()));
    Body &body = engine.body(slot);
    BodyID id = body.GetID();
    body.SetPositionAndRotationInternal(origin, rotation, body.GetObjectLayer() == BACKEND_LAYER_MOVING);
    if (body.IsInBroadPhase())
        broad_phase.NotifyBodiesAABBChanged(&id, 1, false);
    engine.trees_widened = true;
}

void backend_set_poses(backend *engine, const uint32_t *slots, const snw_pose *poses, size_t count) {
    for (size_t i = 0; i < count; i++) {
        flush_link_poses(*engine, slots[i]);
        place_in_jolt(*engine, slots[i], to_jolt(poses[i].position), to_jolt(poses[i].rotation));
    }
}

void backend_set_velocity(backend *engine, uint32_t slot, snw_vec3 velocity, snw_vec3 spin) {
    Body &body = engine->body(slot);
    if (body.IsStatic() || !body.IsInBroadPhase())
        return;
    body.SetLinearVelocityClamped(to_jolt(velocity));
    body.SetAngularVelocityClamped(to_jolt(spin));
}

snw_vec3 backend_spin_from_impulse(const backend *engine, uint32_t slot, snw_vec3 angular_impulse) {
    Mat44 inverse = engine->body(slot).GetInverseInertia();
    auto row = [&](uint i) {
        return inverse(i, 0) * angular_impulse.x + inverse(i, 1) * angular_impulse.y +
               inverse(i, 2) * angular_impulse.z;
    };
    return {row(0), row(1), row(2)};
}

void backend_set_motion_type(backend *engine, uint32_t slot, snw_motion motion, backend_layer layer) {
    engine->bodies().SetMotionType(engine->body(slot).GetID(), motion_type(motion), EActivation::DontActivate);
    backend_set_layer(engine, slot, layer);
}

void backend_set_layer(backend *engine, uint32_t slot, backend_layer layer) {
    flush_link_poses(*engine, slot);
    const Body &body = engine->body(slot);
    if (body.GetObjectLayer() == BACKEND_LAYER_INTANGIBLE)
        return;
    bool changes_tree = TREE_OF_LAYER[body.GetObjectLayer()] != TREE_OF_LAYER[layer] || !body.IsInBroadPhase();
    if (layer == BACKEND_LAYER_DORMANT && body.IsInBroadPhase())
        engine->bodies().RemoveBody(body.GetID());
    engine->bodies().SetObjectLayer(body.GetID(), ObjectLayer(layer));
    if (layer != BACKEND_LAYER_DORMANT && !body.IsInBroadPhase())
        engine->bodies().AddBody(body.GetID(), EActivation::DontActivate);
    if (changes_tree)
        engine->note_tree_edits(1);
}

void backend_mark_scenery(backend *engine, uint32_t slot) {
    flush_link_poses(*engine, slot);
    engine->body(slot).SetUserData(engine->body(slot).GetUserData() | SCENERY_BIT);
}

void backend_set_shape(backend *engine, uint32_t slot, const backend_shape *shape) {
    flush_link_poses(*engine, slot);
    engine->slots[slot].shape = shape;
    engine->bodies().SetShape(engine->body(slot).GetID(), shape->whole, false, EActivation::DontActivate);
}

void backend_set_adoption(backend *engine, uint32_t slot, backend_adoption adoption) {
    engine->slots[slot].adoption = adoption;
    attach_pair_filter(*engine, slot);
}

bool backend_is_awake(const backend *engine, uint32_t slot) {
    return engine->body(slot).IsActive();
}

void backend_wake(backend *engine, uint32_t slot) {
    Body &body = engine->body(slot);
    if (body.IsActive())
        body.ResetSleepTimer();
    else if (!body.IsStatic() && body.IsInBroadPhase())
        engine->bodies().ActivateBody(body.GetID());
}

void backend_sleep(backend *engine, uint32_t slot) {
    backend_set_velocity(engine, slot, {}, {});
    engine->bodies().DeactivateBody(engine->body(slot).GetID());
}

void backend_forget_contacts(backend *engine, const uint32_t *slots, size_t count) {
    struct Others final : StateRecorderFilter {
        bool ShouldSaveContact(const BodyID &a, const BodyID &b) const override {
            return !std::binary_search(first, last, a.GetIndex()) && !std::binary_search(first, last, b.GetIndex());
        }
        const uint32_t *first = nullptr, *last = nullptr;
    } others;
    others.first = slots;
    others.last = slots + count;
    MemoryRecorder kept;
    engine->system.SaveState(kept, EStateRecorderState::Contacts, &others);
    engine->system.RestoreState(kept);
}

void backend_wake_region(backend *engine, snw_vec3 min, snw_vec3 max) {
    backend_visit_region(
        engine, min, max, layer_bit(BACKEND_LAYER_MOVING),
        [](void *context, uint32_t slot) {
            auto *owner = static_cast<backend *>(context);
            if (owner->body(slot).IsDynamic())
                backend_wake(owner, slot);
        },
        engine);
}

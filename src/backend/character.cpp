// A capsule that Jolt sweeps through the world.
#include "backend/jolt.hpp"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>

#include "backend/character.h"

#include <algorithm>

using namespace JPH;

namespace {

// The gap that Jolt keeps around the capsule. The capsule is that much thinner, so the whole has the def's size.
constexpr float PADDING_M = 0.02F, PADDING_SHARE = 0.1F;
constexpr float HEADROOM_SLOP_M = 0.005F;
// Of the padding: on a dense mesh, lower bumps than this do not steer it.
constexpr float SMOOTHING_SHARE = 0.4F;
// Less than Jolt's 0.1 m, since each bump in reach costs a search. The sweep finds what lies beyond.
constexpr float DENSE_LOOK_AHEAD_M = 0.03F;
constexpr uint32_t SOLID_LAYERS = ~(layer_bit(BACKEND_LAYER_SENSOR) | layer_bit(BACKEND_LAYER_INTANGIBLE));

RefConst<Shape> make_capsule(double radius_m, double height_m, float padding) {
    float radius = float(radius_m) - padding, half = std::max(float(height_m / 2 - radius_m), 0.0F);
    return new RotatedTranslatedShape(Vec3(0, half + radius, 0), Quat::sIdentity(),
                                      CapsuleShapeSettings(half, radius).Create().Get());
}

} // namespace

void prepare_for_walkers(BodySlot &slot) {
    const backend_shape &shape = *slot.shape;
    auto is_mesh = [](const backend_shape::Leaf &leaf) { return TriangleTree::holds(*leaf.shape); };
    if (!shape.tree && std::any_of(shape.leaves.begin(), shape.leaves.end(), is_mesh))
        shape.tree.emplace(*shape.whole);
    slot.tree = shape.tree && !shape.tree->is_empty() ? &*shape.tree : nullptr;
}

// Takes dense meshes out of Jolt's own queries, and answers for them through the hook that Jolt has for other
// characters.
struct DenseMeshes final : CharacterVsCharacterCollision, ShapeFilter {
    bool ShouldCollide(const Shape *, const SubShapeID &, const Shape *part, const SubShapeID &) const override {
        return !TriangleTree::holds(*part) || engine->slots[mBodyID2.GetIndex()].tree == nullptr;
    }

    void CollideCharacter(const CharacterVirtual *self, RMat44Arg transform, const CollideShapeSettings &settings,
                          RVec3Arg origin, CollideShapeCollector &collector) const override {
        float reach = std::min(settings.mMaxSeparationDistance, self->GetCharacterPadding() + DENSE_LOOK_AHEAD_M),
              smoothing = SMOOTHING_SHARE * self->GetCharacterPadding();
        for_each_tree(
            transform, reach, collector, [&](const Body &body, const TriangleTree &tree, const auto &capsule) {
                Mat44 placed = body.GetCenterOfMassTransform().PostTranslated(-origin);
                for (const TriangleTree::Hit &hit : tree.find_contacts(capsule, reach, smoothing))
                    collector.AddHit({placed * (hit.point + hit.normal * hit.gap), placed * hit.point,
                                      placed.Multiply3x3(-hit.normal), -hit.gap, SubShapeID(), hit.leaf, body.GetID()});
            });
    }

    void CastCharacter(const CharacterVirtual *, RMat44Arg transform, Vec3Arg travel, const ShapeCastSettings &,
                       RVec3Arg origin, CastShapeCollector &collector) const override {
        float reach = travel.Length() * collector.GetEarlyOutFraction();
        for_each_tree(
            transform, reach, collector, [&](const Body &body, const TriangleTree &tree, const auto &capsule) {
                Mat44 placed = body.GetCenterOfMassTransform().PostTranslated(-origin);
                if (auto hit =
                        tree.cast(capsule, placed.Multiply3x3Transposed(travel), collector.GetEarlyOutFraction()))
                    collector.AddHit({hit->fraction, placed * hit->point, placed * hit->point,
                                      placed.Multiply3x3(-hit->normal), false, SubShapeID(), hit->leaf, body.GetID()});
            });
    }

    template <class Collector, class Visit>
    void for_each_tree(RMat44Arg transform, float reach, Collector &collector, Visit visit) const {
        AABox bounds = worn->GetWorldSpaceBounds(transform, Vec3::sOne());
        Vec3 half_size = worn->GetLocalBounds().GetExtent(), half_axis(0, half_size.GetY() - half_size.GetX(), 0);
        bounds.ExpandBy(Vec3::sReplicate(reach));
        near.clear();
        backend_visit_region(
            engine, from_jolt(bounds.mMin), from_jolt(bounds.mMax),
            layer_bit(BACKEND_LAYER_STATIC) | layer_bit(BACKEND_LAYER_MOVING),
            [](void *list, uint32_t slot) { static_cast<Array<uint32_t> *>(list)->push_back(slot); }, &near);
        std::sort(near.begin(), near.end());
        for (uint32_t slot : near) {
            if (engine->slots[slot].tree == nullptr || !engine->lets_collide(own_slot, slot))
                continue;
            const Body &body = engine->body(slot);
            Mat44 local = body.GetInverseCenterOfMassTransform() * transform;
            TransformedShape context = body.GetTransformedShape();
            collector.SetContext(&context);
            visit(body, *engine->slots[slot].tree,
                  TriangleTree::Capsule{local * -half_axis, local * half_axis, half_size.GetX()});
            collector.SetContext(nullptr);
        }
    }

    const backend *engine = nullptr;
    uint32_t own_slot = 0;
    const Shape *worn = nullptr; // the capsule that is being tested, which Jolt does not pass on
    mutable Array<uint32_t> near;
};

struct backend_character final : CharacterContactListener, BodyFilter {
    JPH_OVERRIDE_NEW_DELETE

    bool ShouldCollideLocked(const Body &body) const override {
        bool is_link =
            body.GetObjectLayer() == BACKEND_LAYER_LINK_AWAKE || body.GetObjectLayer() == BACKEND_LAYER_LINK_ASLEEP;
        return slot_of(body) != own_slot && (!is_link || is_scenery(body)) &&
               engine->lets_collide(own_slot, slot_of(body));
    }
    // A thrown can must not shove a person.
    void OnContactAdded(const CharacterVirtual *, const BodyID &id, const SubShapeID &, RVec3Arg, Vec3Arg,
                        CharacterContactSettings &settings) override {
        const Body &body = engine->body(id.GetIndex());
        settings.mCanPushCharacter = !body.IsDynamic() || body.GetMotionProperties()->GetInverseMass() * mass_kg < 1;
        settings.mCanReceiveImpulses = capsule->GetMaxStrength() > 0;
    }
    void OnContactPersisted(const CharacterVirtual *self, const BodyID &id, const SubShapeID &leaf, RVec3Arg point,
                            Vec3Arg normal, CharacterContactSettings &settings) override {
        OnContactAdded(self, id, leaf, point, normal, settings);
    }
    bool reshape(bool crouch, float most_penetration) {
        meshes.worn = crouch ? crouching : standing;
        bool fits = capsule->SetShape(meshes.worn, most_penetration, layers, layers, *this, meshes, *engine->scratch);
        meshes.worn = capsule->GetShape();
        return fits;
    }

    backend *engine = nullptr;
    uint32_t own_slot = 0;
    float mass_kg = 0;
    LayerFilter layers{SOLID_LAYERS};
    RefConst<Shape> standing, crouching;
    DenseMeshes meshes;
    Ref<CharacterVirtual> capsule;
};

backend_character *backend_create_character(backend *engine, const snw_walker_def *def, uint32_t own_slot) {
    auto *character = new backend_character;
    float padding = std::min(PADDING_M, PADDING_SHARE * float(def->radius_m));
    character->engine = engine;
    character->own_slot = own_slot;
    character->mass_kg = float(def->mass_kg);
    character->standing = make_capsule(def->radius_m, def->height_m, padding);
    character->crouching = make_capsule(def->radius_m, def->crouch_height_m, padding);
    CharacterVirtualSettings settings;
    settings.mID = CharacterID(own_slot);
    settings.mShape = character->standing;
    settings.mCharacterPadding = padding;
    // Otherwise it hops over the edges inside a flat mesh.
    settings.mEnhancedInternalEdgeRemoval = true;
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -float(def->radius_m));
    settings.mMaxSlopeAngle = float(def->walkable_slope_rad);
    settings.mMass = def->push_force_n > 0 ? character->mass_kg : 0;
    settings.mMaxStrength = float(def->push_force_n);
    character->capsule = new CharacterVirtual(&settings, to_jolt(def->position_m), Quat::sIdentity(), &engine->system);
    character->capsule->SetListener(character);
    character->meshes.engine = engine;
    character->meshes.own_slot = own_slot;
    character->meshes.worn = character->standing;
    character->capsule->SetCharacterVsCharacterCollision(&character->meshes);
    for (BodySlot &slot : engine->slots)
        if (slot.body && !engine->has_had_walkers)
            prepare_for_walkers(slot);
    engine->has_had_walkers = true;
    backend_place_character(character, def->position_m);
    return character;
}

void backend_destroy_character(backend_character *character) {
    delete character;
}

backend_footing backend_get_footing(backend_character *character) {
    CharacterVirtual &capsule = *character->capsule;
    backend_footing footing = {};
    footing.position = from_jolt(capsule.GetPosition());
    BodyID id = capsule.GetGroundBodyID();
    const Body *ground =
        id.IsInvalid() ? nullptr : character->engine->system.GetBodyLockInterfaceNoLock().TryGetBody(id);
    if (!ground)
        return footing;
    capsule.UpdateGroundVelocity();
    footing.grounded = capsule.GetGroundState() == CharacterBase::EGroundState::OnGround;
    footing.supported = capsule.IsSupported();
    footing.ground_slot = slot_of(*ground);
    footing.ground_material = material_of(*ground->GetShape(), capsule.GetGroundSubShapeID());
    footing.ground_point = from_jolt(capsule.GetGroundPosition());
    footing.ground_normal = from_jolt(capsule.GetGroundNormal());
    footing.ground_velocity = from_jolt(capsule.GetGroundVelocity());
    return footing;
}

void backend_place_character(backend_character *character, snw_vec3 position) {
    character->capsule->SetPosition(to_jolt(position));
    character->capsule->SetLinearVelocity(Vec3::sZero());
    character->capsule->RefreshContacts(character->layers, character->layers, *character, character->meshes,
                                        *character->engine->scratch);
}

void backend_move_character(backend_character *character, snw_vec3 velocity, double step_up, double snap_down,
                            double step_s) {
    CharacterVirtual &capsule = *character->capsule;
    const LayerFilter &layers = character->layers;
    TempAllocator &scratch = *character->engine->scratch;
    CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mWalkStairsStepUp = Vec3(0, float(step_up), 0);
    settings.mStickToFloorStepDown = Vec3::sZero();
    capsule.SetLinearVelocity(to_jolt(velocity));
    capsule.ExtendedUpdate(float(step_s), character->engine->system.GetGravity(), settings, layers, layers, *character,
                           character->meshes, scratch);
    // Jolt's own snap lets go wherever the last move went upward, as at the top of every ramp.
    if (snap_down > 0 && !capsule.IsSupported())
        capsule.StickToFloor(Vec3(0, -float(snap_down), 0), layers, layers, *character, character->meshes, scratch);
}

bool backend_crouch_character(backend_character *character, bool crouch) {
    return character->reshape(crouch, crouch ? FLT_MAX : HEADROOM_SLOP_M);
}

void backend_save_character(const backend_character *character, const backend_stream *stream) {
    StreamRecorder recorder(stream);
    character->capsule->SaveState(recorder);
}

void backend_restore_character(backend_character *character, bool crouching, const backend_stream *stream) {
    StreamRecorder recorder(stream);
    character->reshape(crouching, FLT_MAX);
    character->capsule->RestoreState(recorder);
}

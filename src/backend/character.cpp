// A capsule that Jolt sweeps through the world.
#include "backend/jolt.hpp"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>

#include "backend/character.h"

#include <algorithm>

using namespace JPH;

namespace {

// The gap that Jolt keeps around the capsule. The capsule is that much thinner, so the whole has the def's size.
constexpr float PADDING_M = 0.02F, PADDING_SHARE = 0.1F;
constexpr float HEADROOM_SLOP_M = 0.005F;
constexpr uint32_t SOLID_LAYERS = ~layer_bit(BACKEND_LAYER_SENSOR);

RefConst<Shape> make_capsule(double radius_m, double height_m, float padding) {
    float radius = float(radius_m) - padding, half = std::max(float(height_m / 2 - radius_m), 0.0F);
    return new RotatedTranslatedShape(Vec3(0, half + radius, 0), Quat::sIdentity(),
                                      CapsuleShapeSettings(half, radius).Create().Get());
}

} // namespace

struct backend_character final : CharacterContactListener, BodyFilter {
    JPH_OVERRIDE_NEW_DELETE

    bool ShouldCollideLocked(const Body &body) const override {
        bool is_link =
            body.GetObjectLayer() == BACKEND_LAYER_LINK_AWAKE || body.GetObjectLayer() == BACKEND_LAYER_LINK_ASLEEP;
        return slot_of(body) != own_slot && (!is_link || is_scenery(body));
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
        return capsule->SetShape(crouch ? crouching : standing, most_penetration, layers, layers, *this, {},
                                 *engine->scratch);
    }

    backend *engine = nullptr;
    uint32_t own_slot = 0;
    float mass_kg = 0;
    LayerFilter layers{SOLID_LAYERS};
    RefConst<Shape> standing, crouching;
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
    character->capsule->RefreshContacts(character->layers, character->layers, *character, {},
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
                           {}, scratch);
    // Jolt's own snap lets go wherever the last move went upward, as at the top of every ramp.
    if (snap_down > 0 && !capsule.IsSupported())
        capsule.StickToFloor(Vec3(0, -float(snap_down), 0), layers, layers, *character, {}, scratch);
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

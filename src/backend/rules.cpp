// What Jolt asks of us during a step: which bodies collide, and how; and what it tells us of contacts and sleep.
#include "backend/seams.hpp"

#include <Jolt/Physics/Collision/EstimateCollisionResponse.h>

#include <algorithm>
#include <cmath>

using namespace JPH;

namespace {

constexpr float PENETRATION_SLOP_M = 0.002F;

float combine_friction(const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) {
    return std::sqrt(a.GetFriction() * b.GetFriction());
}

float combine_restitution(const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) {
    return std::sqrt(a.GetRestitution() * b.GetRestitution());
}

bool is_solid(ObjectLayer layer) {
    return layer != BACKEND_LAYER_SENSOR && layer != BACKEND_LAYER_LINK_AWAKE && layer < BACKEND_LAYER_INTANGIBLE;
}

float inverse_mass(const Body &body) {
    return body.IsDynamic() ? body.GetMotionProperties()->GetInverseMass() : 0;
}

// The fastest approach among the points that will meet within the step.
float closing_speed(const Body &a, const Body &b, const ContactManifold &manifold, float step_s) {
    float fastest = 0;
    for (uint i = 0; i < manifold.mRelativeContactPointsOn1.size(); i++) {
        RVec3 on_a = manifold.GetWorldSpaceContactPointOn1(i), on_b = manifold.GetWorldSpaceContactPointOn2(i);
        float speed = (a.GetPointVelocity(on_a) - b.GetPointVelocity(on_b)).Dot(manifold.mWorldSpaceNormal);
        if (speed * step_s > (on_b - on_a).Dot(manifold.mWorldSpaceNormal))
            fastest = std::max(fastest, speed);
    }
    return fastest;
}

bool is_moving_kinematic(const Body &body) {
    return body.IsKinematic() && body.IsActive();
}

// Only bodies that are filtered or adopted carry it. Contacts that the skeleton solver has solved are left out.
struct PairFilter final : GroupFilter {
    explicit PairFilter(const backend &owner) : engine(owner) {}
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override {
        return (is_jolts_own(a.GetGroupID()) || is_jolts_own(b.GetGroupID())) &&
               engine.lets_collide(a.GetGroupID(), b.GetGroupID());
    }
    bool is_jolts_own(uint32_t slot) const { return !engine.slots[slot].adoption && engine.body(slot).IsDynamic(); }

    const backend &engine;
};

} // namespace

struct backend::Rules final : BroadPhaseLayerInterface,
                              ObjectVsBroadPhaseLayerFilter,
                              ObjectLayerPairFilter,
                              ContactListener,
                              BodyActivationListener {
    explicit Rules(backend &owner) : engine(owner) {}

    uint GetNumBroadPhaseLayers() const override { return TREE_COUNT; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override {
        return BroadPhaseLayer(TREE_OF_LAYER[layer]);
    }
    bool ShouldCollide(ObjectLayer layer, BroadPhaseLayer tree) const override {
        return layer == BACKEND_LAYER_MOVING && tree.GetValue() != TREE_OF_LAYER[BACKEND_LAYER_SENSOR];
    }
    bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override {
        return (a == BACKEND_LAYER_MOVING && is_solid(b)) || (b == BACKEND_LAYER_MOVING && is_solid(a));
    }

    void OnBodyActivated(const BodyID &, uint64) override {}
    void OnBodyDeactivated(const BodyID &id, uint64) override {
        if (engine.stepping)
            engine.workers[worker_index].fell_asleep.push_back(id.GetIndex());
    }

    // Outside the narrow phase this is a fast prop's sweep, whose hits cannot be corrected, but only refused.
    ValidateResult OnContactValidate(const Body &prop, const Body &other, RVec3Arg origin,
                                     const CollideShapeResult &hit) override {
        if (engine.workers[worker_index].is_in_narrow_phase)
            return ValidateResult::AcceptAllContactsForThisBodyPair;
        const BodySlot &swept = engine.slots[slot_of(prop)];
        // A hit would stop it short for the rest of the step, and the kinematic body behind it would overrun it.
        if (other.IsDynamic())
            return swept.pushed.step == engine.step_count ? ValidateResult::RejectAllContactsForThisBodyPair
                                                          : ValidateResult::AcceptAllContactsForThisBodyPair;
        // The sweep sees a kinematic body where the step leaves it. A prop that it pushes would hit it from behind,
        // and has had its contacts with it from the narrow phase.
        if (is_moving_kinematic(other) &&
            (swept.pushed.step == engine.step_count || swept.approached.step == engine.step_count))
            return ValidateResult::RejectAllContactsForThisBodyPair;
        std::optional<Vec3> surface = find_flush_normal(engine, other, origin, hit);
        bool glides = surface && -surface->Dot(prop.GetLinearVelocity()) * engine.step_s < PENETRATION_SLOP_M;
        return glides ? ValidateResult::RejectContact : ValidateResult::AcceptContact;
    }

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                        ContactSettings &settings) override {
        OnContactPersisted(a, b, manifold, settings);
    }
    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                            ContactSettings &settings) override {
        WorkerNotes &notes = engine.workers[worker_index];
        uint64_t pair = uint64_t(slot_of(a)) << 32 | slot_of(b);
        notes.pair_count += pair != notes.last_pair;
        notes.last_pair = pair;
        notes.contact_count += manifold.mRelativeContactPointsOn1.size();
        notes.manifold_count++;
        if (is_moving_kinematic(a) || is_moving_kinematic(b))
            engine.slots[slot_of(a.IsDynamic() ? a : b)].pushed.step = engine.step_count;

        const BodySlot &first = engine.slots[slot_of(a)], &second = engine.slots[slot_of(b)];
        if (first.adoption == BACKEND_ADOPTED_IMMOVABLE)
            settings.mInvMassScale1 = settings.mInvInertiaScale1 = 0;
        else if (second.adoption == BACKEND_ADOPTED_IMMOVABLE)
            settings.mInvMassScale2 = settings.mInvInertiaScale2 = 0;
        if (first.impact_threshold_n > 0 || second.impact_threshold_n > 0)
            note_impact(a, b, manifold, settings, notes);
    }

    // Jolt keeps its solved impulses to itself, so the force is that of this pair alone.
    void note_impact(const Body &a, const Body &b, const ContactManifold &manifold, const ContactSettings &settings,
                     WorkerNotes &notes) const {
        float of_a = engine.slots[slot_of(a)].impact_threshold_n, of_b = engine.slots[slot_of(b)].impact_threshold_n;
        float threshold = of_a > 0 && of_b > 0 ? std::min(of_a, of_b) : std::max(of_a, of_b);
        float closing = closing_speed(a, b, manifold, engine.step_s);
        float most_impulse = (1 + settings.mCombinedRestitution) * closing / (inverse_mass(a) + inverse_mass(b));
        if (!(most_impulse > threshold * engine.step_s))
            return;
        CollisionEstimationResult estimate;
        EstimateCollisionResponse(a, b, manifold, estimate, settings.mCombinedFriction, settings.mCombinedRestitution);
        float impulse = 0;
        Vec3 weighted = Vec3::sZero();
        // They have yet to meet, and will do so where the one that stays put is.
        const ContactPoints &points =
            a.IsDynamic() ? manifold.mRelativeContactPointsOn2 : manifold.mRelativeContactPointsOn1;
        for (uint i = 0; i < estimate.mImpulses.size(); i++) {
            impulse += estimate.mImpulses[i].mContactImpulse;
            weighted += estimate.mImpulses[i].mContactImpulse * points[i];
        }
        if (impulse > 0)
            notes.impacts.push_back({slot_of(a), slot_of(b), material_of(*a.GetShape(), manifold.mSubShapeID1),
                                     material_of(*b.GetShape(), manifold.mSubShapeID2),
                                     from_jolt(manifold.mBaseOffset + weighted / impulse),
                                     from_jolt(-manifold.mWorldSpaceNormal), impulse / engine.step_s, impulse, closing,
                                     false});
    }

    backend &engine;
};

void create_rules(backend &engine) {
    engine.rules = std::make_shared<backend::Rules>(engine);
    engine.pair_filter = new PairFilter(engine);
}

void start_system(backend &engine) {
    backend::Rules &rules = *engine.rules;
    PhysicsSystem &system = engine.system;
    system.Init(engine.body_capacity, 0, 2 * engine.contact_capacity, engine.contact_capacity, rules, rules, rules);
    PhysicsSettings physics;
    physics.mPenetrationSlop = PENETRATION_SLOP_M;
    system.SetPhysicsSettings(physics);
    system.SetCombineFriction(combine_friction);
    system.SetCombineRestitution(combine_restitution);
    system.SetContactListener(&rules);
    system.SetBodyActivationListener(&rules);
    system.SetSimCollideBodyVsBody([&engine](const Body &prop, const Body &other, Mat44Arg prop_transform,
                                             Mat44Arg other_transform, CollideShapeSettings &settings,
                                             CollideShapeCollector &collector, const ShapeFilter &) {
        bool &is_in_narrow_phase = engine.workers[worker_index].is_in_narrow_phase;
        is_in_narrow_phase = true;
        if (is_moving_kinematic(other))
            engine.slots[slot_of(prop)].approached.step = engine.step_count;
        collide_in_step(engine, prop, other, prop_transform, other_transform, settings, collector);
        is_in_narrow_phase = false;
    });
}

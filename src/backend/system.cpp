// Jolt's start-up, its collision rules and listeners, the step, threads and snapshots.
#include "backend/jolt.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/Collision/EstimateCollisionResponse.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <atomic>
#include <cmath>

using namespace JPH;

namespace {

constexpr float PENETRATION_SLOP_M = 0.002F;
constexpr uint32_t SCRATCH_BYTES = 8U << 20, SCRATCH_BYTES_PER_CONTACT = 1024;
// Jolt sizes its pool of tree nodes by the body limit, and frees nodes only in a step.
constexpr uint32_t SPARE_BODIES = 4096, TREE_EDITS_PER_UPKEEP = 256;
constexpr uint32_t STEPS_PER_UPKEEP = 16;

// 0 on every thread that is not one of a pool's own.
thread_local uint32_t worker_index = 0;

float combine_friction(const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) {
    return std::sqrt(a.GetFriction() * b.GetFriction());
}

float combine_restitution(const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) {
    return std::sqrt(a.GetRestitution() * b.GetRestitution());
}

bool is_solid(ObjectLayer layer) {
    return layer != BACKEND_LAYER_SENSOR && layer != BACKEND_LAYER_LINK_AWAKE;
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

// Only adopted props carry it. It spares Jolt the narrow phase for contacts that the skeleton solver has solved.
struct AdoptionFilter final : GroupFilter {
    explicit AdoptionFilter(const backend &owner) : engine(owner) {}
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override {
        return is_jolts_own(a.GetGroupID()) || is_jolts_own(b.GetGroupID());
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

        const BodySlot &first = engine.slots[slot_of(a)], &second = engine.slots[slot_of(b)];
        if (first.adoption == BACKEND_ADOPTED_AT_FRONTIER)
            settings.mInvMassScale1 = settings.mInvInertiaScale1 = 0;
        else if (second.adoption == BACKEND_ADOPTED_AT_FRONTIER)
            settings.mInvMassScale2 = settings.mInvInertiaScale2 = 0;
        if (first.impact_threshold_n > 0 || second.impact_threshold_n > 0)
            note_impact(a, b, manifold, settings, notes);
    }

    // Jolt keeps its solved impulses to itself, so the force is that of this pair alone.
    void note_impact(const Body &a, const Body &b, const ContactManifold &manifold, const ContactSettings &settings,
                     WorkerNotes &notes) const {
        float of_a = engine.slots[slot_of(a)].impact_threshold_n, of_b = engine.slots[slot_of(b)].impact_threshold_n;
        float threshold = of_a > 0 && of_b > 0 ? std::min(of_a, of_b) : std::max(of_a, of_b);
        float most_impulse = (1 + settings.mCombinedRestitution) * closing_speed(a, b, manifold, engine.step_s) /
                             (inverse_mass(a) + inverse_mass(b));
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
                                     from_jolt(-manifold.mWorldSpaceNormal), impulse / engine.step_s});
    }

    backend &engine;
};

const char *backend_start(void) {
    static const char *const failure = []() -> const char * {
        if (!VerifyJoltVersionID())
            return "the loaded Jolt library differs in version or build options from the one Sinew was built against";
        // A host that uses Jolt itself has done this already.
        if (!Factory::sInstance) {
            if (!Allocate)
                RegisterDefaultAllocator();
            Factory::sInstance = new Factory;
            RegisterTypes();
        }
        return nullptr;
    }();
    return failure;
}

static std::unique_ptr<JobSystem> make_jobs(uint32_t thread_count) {
    if (thread_count == 1)
        return std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
    auto pool = std::make_unique<JobSystemThreadPool>();
    pool->SetThreadInitFunction([](int thread) { worker_index = uint32_t(thread) + 1; });
    pool->Init(cMaxPhysicsJobs, cMaxPhysicsBarriers, int(thread_count) - 1);
    return pool;
}

backend *backend_create(const snw_world_def *settings) {
    auto *engine = new backend;
    engine->rules = std::make_shared<backend::Rules>(*engine);
    engine->adoption_filter = new AdoptionFilter(*engine);
    backend::Rules &rules = *engine->rules;
    PhysicsSystem &system = engine->system;
    system.Init(settings->max_bodies + SPARE_BODIES, 0, 2 * settings->max_contacts, settings->max_contacts, rules,
                rules, rules);
    PhysicsSettings physics;
    physics.mPenetrationSlop = PENETRATION_SLOP_M;
    system.SetPhysicsSettings(physics);
    system.SetGravity(to_jolt(settings->gravity_m_s2));
    system.SetCombineFriction(combine_friction);
    system.SetCombineRestitution(combine_restitution);
    system.SetContactListener(&rules);
    system.SetBodyActivationListener(&rules);

    engine->scratch = std::make_unique<TempAllocatorImplWithMallocFallback>(SCRATCH_BYTES + SCRATCH_BYTES_PER_CONTACT *
                                                                                                settings->max_contacts);
    engine->jobs = make_jobs(settings->thread_count);
    engine->workers.resize(settings->thread_count);
    // Jolt clamps in silence, so its caps lie above the world's, which count.
    engine->max_speed = float(2 * settings->max_speed_m_s);
    engine->max_spin = float(2 * settings->max_spin_rad_s);
    build_unit_hulls(*engine);
    return engine;
}

void backend_destroy(backend *engine) {
    delete engine;
}

// A step of no time rebuilds one changed tree, and frees the nodes of the one before.
static void tidy_trees(backend &engine) {
    for (uint32_t tree = 0; tree < TREE_COUNT; tree++)
        engine.system.Update(0, 1, engine.scratch.get(), engine.jobs.get());
    engine.tree_edits = engine.steps_since_upkeep = 0;
    engine.trees_widened = false;
}

void backend::note_tree_edits(uint32_t count) {
    tree_edits += count;
    if (tree_edits >= TREE_EDITS_PER_UPKEEP)
        tidy_trees(*this);
}

// Jolt's list of awake bodies is in an order that depends on thread timing.
static void list_in_slot_order(backend &engine, bool with_fallen_asleep) {
    uint32_t lowest = UINT32_MAX, highest = 0;
    auto mark = [&](uint32_t slot) {
        engine.slot_bits[slot / 64] |= uint64_t(1) << slot % 64;
        lowest = std::min(lowest, slot / 64);
        highest = std::max(highest, slot / 64);
    };
    const BodyID *awake = engine.system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (uint32_t i = 0, count = backend_count_awake(&engine); i < count; i++)
        mark(awake[i].GetIndex());
    if (with_fallen_asleep)
        for (const WorkerNotes &notes : engine.workers)
            for (uint32_t slot : notes.fell_asleep)
                mark(slot);
    engine.listed.clear();
    for (uint32_t word = lowest; word <= highest; word++)
        for (uint64_t &bits = engine.slot_bits[word]; bits; bits &= bits - 1)
            engine.listed.push_back(word * 64 + uint32_t(__builtin_ctzll(bits)));
}

backend_report backend_step(backend *engine, double step_s) {
    backend_report report = {};
    if (!backend_is_busy(engine)) {
        if (engine->trees_widened && ++engine->steps_since_upkeep >= STEPS_PER_UPKEEP)
            tidy_trees(*engine);
        return report;
    }
    for (WorkerNotes &notes : engine->workers) {
        notes.pair_count = notes.contact_count = 0;
        notes.last_pair = 0;
        notes.impacts.clear();
        notes.fell_asleep.clear();
    }
    // One more step after the last body sleeps empties the contact cache.
    engine->holds_contacts = backend_count_awake(engine) > 0;
    engine->step_s = float(step_s);
    engine->stepping = true;
    report.overflowed = engine->system.Update(engine->step_s, 1, engine->scratch.get(), engine->jobs.get()) !=
                        EPhysicsUpdateError::None;
    engine->stepping = false;

    engine->impacts.clear();
    for (const WorkerNotes &notes : engine->workers) {
        report.pair_count += notes.pair_count;
        report.contact_count += notes.contact_count;
        for (const backend_impact &impact : notes.impacts)
            engine->impacts.push_back(impact);
    }
    list_in_slot_order(*engine, true);
    report.stepped = engine->listed.data();
    report.stepped_count = engine->listed.size();
    report.impacts = engine->impacts.data();
    report.impact_count = engine->impacts.size();
    return report;
}

bool backend_is_busy(const backend *engine) {
    return engine->holds_contacts || backend_count_awake(engine) > 0;
}

uint32_t backend_count_awake(const backend *engine) {
    return engine->system.GetNumActiveBodies(EBodyType::RigidBody);
}

const uint32_t *backend_list_awake(backend *engine, size_t *out_count) {
    list_in_slot_order(*engine, false);
    *out_count = engine->listed.size();
    return engine->listed.data();
}

void backend_save(const backend *engine, const backend_stream *stream) {
    StreamRecorder recorder(stream);
    engine->system.SaveState(recorder);
    recorder.Write(engine->holds_contacts);
}

void backend_restore(backend *engine, const backend_stream *stream) {
    StreamRecorder recorder(stream);
    engine->system.RestoreState(recorder);
    recorder.Read(engine->holds_contacts);
    engine->trees_widened = true;
}

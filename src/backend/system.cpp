// Jolt's capacities, the step, threads and snapshots.
#include "backend/awake_links.hpp"
#include "backend/host_jobs.hpp"

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>

#include <algorithm>

using namespace JPH;

namespace {

constexpr uint32_t SCRATCH_BYTES = 8U << 20, SCRATCH_BYTES_PER_CONTACT = 1024;
// Jolt sizes its pool of tree nodes by the body limit, and frees nodes only in a step.
constexpr uint32_t SPARE_BODIES = 4096, TREE_EDITS_PER_UPKEEP = 256;
constexpr uint32_t STEPS_PER_UPKEEP = 16;
// Boxes that are packed face to face come to 13 manifolds each, and a loose heap to about 3.
constexpr uint32_t CONTACTS_RESERVED_A_PROP = 8;
// Jolt's buffer for them must stay under 4 GB, or under 1 GB where pointers have 32 bits.
constexpr uint32_t MOST_CONTACTS = sizeof(void *) > 4 ? 4000000 : 1000000;

} // namespace

thread_local uint32_t worker_index = 0;

static std::unique_ptr<JobSystem> make_jobs(uint32_t thread_count) {
    if (thread_count == 1)
        return std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
    auto pool = std::make_unique<JobSystemThreadPool>();
    pool->SetThreadInitFunction([](int thread) { worker_index = uint32_t(thread) + 1; });
    pool->Init(cMaxPhysicsJobs, cMaxPhysicsBarriers, int(thread_count) - 1);
    return pool;
}

static void make_scratch(backend &engine) {
    engine.scratch.reset();
    engine.scratch = std::make_unique<TempAllocatorImplWithMallocFallback>(SCRATCH_BYTES + SCRATCH_BYTES_PER_CONTACT *
                                                                                               engine.contact_capacity);
}

backend *backend_create(const snw_world_def *settings, backend_pair_filter *may_collide, const void *context) {
    auto *engine = new backend;
    engine->may_collide = may_collide;
    engine->filter_context = context;
    engine->body_capacity = settings->max_bodies + SPARE_BODIES;
    engine->contact_capacity = settings->max_contacts;
    create_rules(*engine);
    start_system(*engine);
    engine->system.SetGravity(to_jolt(settings->gravity_m_s2));
    make_scratch(*engine);
    if (settings->thread_count > 1 && settings->tasks.start != nullptr)
        engine->jobs.reset(engine->host_jobs = new HostJobs(settings->tasks, settings->thread_count));
    else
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

void backend_set_gravity(backend *engine, snw_vec3 gravity) {
    engine->system.SetGravity(to_jolt(gravity));
}

// Jolt fixes its room for contacts when a system starts. So the bodies, and all that it remembers of them, move to a
// new system, which takes the old one's address because walkers point at that.
static void grow_contact_capacity(backend &engine, uint64_t needed) {
    if (needed <= engine.contact_capacity || engine.contact_capacity == MOST_CONTACTS)
        return;
    engine.contact_capacity =
        uint32_t(std::min<uint64_t>(std::max<uint64_t>(needed, 2ULL * engine.contact_capacity), MOST_CONTACTS));
    MemoryRecorder state;
    engine.system.SaveState(state);
    BodyIDVector ids;
    engine.system.GetBodies(ids);
    auto count = int(ids.size());
    Array<Body *> moved(ids.size());
    BodyIDVector present;
    for (BodyID id : ids)
        if (engine.body(id.GetIndex()).IsInBroadPhase())
            present.push_back(id);
    auto present_count = int(present.size());
    engine.bodies().RemoveBodies(present.data(), present_count);
    engine.bodies().UnassignBodyIDs(ids.data(), count, moved.data());
    engine.system.~PhysicsSystem();
    new (&engine.system) PhysicsSystem;
    start_system(engine);
    make_scratch(engine);
    for (int i = 0; i < count; i++)
        engine.bodies().AssignBodyID(moved[i], ids[i]);
    BodyInterface::AddState adding = engine.bodies().AddBodiesPrepare(present.data(), present_count);
    engine.bodies().AddBodiesFinalize(present.data(), present_count, adding, EActivation::DontActivate);
    engine.system.RestoreState(state);
}

// A step of no time rebuilds one changed tree, and frees the nodes of the one before.
static void tidy_trees(backend &engine) {
    for (uint32_t tree = 0; tree <= TREE_COUNT; tree++)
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
    grow_contact_capacity(
        *engine, std::max(uint64_t(CONTACTS_RESERVED_A_PROP) * backend_count_awake(engine), engine->contacts_wanted));
    for (WorkerNotes &notes : engine->workers) {
        notes.pair_count = notes.contact_count = notes.manifold_count = 0;
        notes.last_pair = 0;
        notes.impacts.clear();
        notes.fell_asleep.clear();
    }
    // One more step after the last body sleeps empties the contact cache.
    engine->holds_contacts = backend_count_awake(engine) > 0;
    engine->step_s = float(step_s);
    engine->step_count++;
    widen_fast_kinematic_bodies(*engine);
    HostJobs::Shift shift(engine->host_jobs);
    engine->stepping = true;
    report.overflowed = engine->system.Update(engine->step_s, 1, engine->scratch.get(), engine->jobs.get()) !=
                        EPhysicsUpdateError::None;
    engine->stepping = false;

    engine->impacts.clear();
    const uint64_t growth_after_overflow = 4;
    engine->contacts_wanted = report.overflowed ? growth_after_overflow * engine->contact_capacity : 0;
    report.is_at_contact_limit = engine->contact_capacity == MOST_CONTACTS;
    for (const WorkerNotes &notes : engine->workers) {
        engine->contacts_wanted += 2ULL * notes.manifold_count;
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
    save_link_poses(*engine, recorder);
}

void backend_restore(backend *engine, const backend_stream *stream) {
    StreamRecorder recorder(stream);
    engine->system.RestoreState(recorder);
    recorder.Read(engine->holds_contacts);
    restore_link_poses(*engine, recorder);
    engine->trees_widened = true;
}

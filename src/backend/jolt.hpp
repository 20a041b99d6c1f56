// What the backend's C++ files share: Jolt's objects behind the seam, and conversions.
#ifndef SINEW_BACKEND_JOLT_HPP
#define SINEW_BACKEND_JOLT_HPP

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystem.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyActivationListener.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/StateRecorder.h>

#include "backend/backend.h"
#include "backend/triangle_tree.hpp"

#include <atomic>
#include <memory>
#include <vector>

inline JPH::Vec3 to_jolt(snw_vec3 v) {
    return {float(v.x), float(v.y), float(v.z)};
}
inline JPH::Quat to_jolt(snw_quat q) {
    return JPH::Quat(float(q.x), float(q.y), float(q.z), float(q.w)).Normalized();
}
inline JPH::Mat44 to_jolt(const snw_pose &pose) {
    return JPH::Mat44::sRotationTranslation(to_jolt(pose.rotation), to_jolt(pose.position));
}
inline snw_vec3 from_jolt(JPH::Vec3Arg v) {
    return {v.GetX(), v.GetY(), v.GetZ()};
}
inline snw_quat from_jolt(JPH::QuatArg q) {
    return {q.GetX(), q.GetY(), q.GetZ(), q.GetW()};
}

inline uint32_t slot_of(const JPH::Body &body) {
    return body.GetID().GetIndex();
}
// A body's user data is its character, and above that whether it is a link of jointed scenery.
constexpr uint64_t SCENERY_BIT = uint64_t(1) << 32;
inline bool is_scenery(const JPH::Body &body) {
    return body.GetUserData() & SCENERY_BIT;
}
inline uint32_t character_of(const JPH::Body &body) {
    return uint32_t(body.GetUserData());
}
// A leaf shape's user data is its part number above its material.
inline uint32_t material_of(const JPH::Shape &shape, const JPH::SubShapeID &leaf) {
    return uint32_t(shape.GetSubShapeUserData(leaf));
}
inline uint32_t part_of(const JPH::Shape &shape, const JPH::SubShapeID &leaf) {
    return uint32_t(shape.GetSubShapeUserData(leaf) >> 32);
}

constexpr uint32_t layer_bit(backend_layer layer) {
    return 1U << layer;
}

// Links and walkers share a tree, so that falling asleep moves nothing in the broad phase. A dormant body is in no
// tree, since every change to a large one costs a rebuild.
constexpr uint32_t TREE_COUNT = 4;
constexpr uint8_t TREE_OF_LAYER[BACKEND_LAYER_COUNT] = {0, 1, 2, 3, 3, 3, 3, 3};

// Passes the layers whose bits are set. Give it to a query as both of its layer filters.
class LayerFilter final : public JPH::BroadPhaseLayerFilter, public JPH::ObjectLayerFilter {
  public:
    explicit LayerFilter(uint32_t layer_bits) : layers(layer_bits) {
        for (uint32_t layer = 0; layer < BACKEND_LAYER_COUNT; layer++)
            trees |= (layer_bits >> layer & 1) << TREE_OF_LAYER[layer];
    }
    bool ShouldCollide(JPH::BroadPhaseLayer tree) const override { return trees >> tree.GetValue() & 1; }
    bool ShouldCollide(JPH::ObjectLayer layer) const override { return layers >> layer & 1; }

  private:
    uint32_t layers, trees = 0;
};

class StreamRecorder final : public JPH::StateRecorder {
  public:
    explicit StreamRecorder(const backend_stream *target) : stream(target) {}
    void WriteBytes(const void *bytes, size_t size) override { stream->write(stream->context, bytes, size); }
    void ReadBytes(void *bytes, size_t size) override { stream->read(stream->context, bytes, size); }
    bool IsEOF() const override { return false; }
    bool IsFailed() const override { return false; }

  private:
    const backend_stream *stream;
};

// Jolt's own is built on iostreams, which would be a twentieth of a web page's download.
class MemoryRecorder final : public JPH::StateRecorder {
  public:
    void WriteBytes(const void *data, size_t size) override {
        const auto *first = static_cast<const uint8_t *>(data);
        bytes.insert(bytes.end(), first, first + size);
    }
    void ReadBytes(void *data, size_t size) override {
        memcpy(data, bytes.data() + place, size);
        place += size;
    }
    [[nodiscard]] bool IsEOF() const override { return false; }
    [[nodiscard]] bool IsFailed() const override { return false; }

  private:
    std::vector<uint8_t> bytes;
    size_t place = 0;
};

struct backend_shape {
    JPH_OVERRIDE_NEW_DELETE

    struct Leaf {
        JPH::RefConst<JPH::Shape> shape;
        snw_pose pose; // in the body
    };
    JPH::RefConst<JPH::Shape> whole;
    JPH::Array<Leaf> leaves;
    // For walkers alone, so it is built only once the world has had one.
    mutable std::optional<TriangleTree> tree;
};

constexpr uint32_t NO_INDEX = UINT32_MAX;

// The links of an awake skeleton, whose poses are kept here and not in Jolt: see awake_links.hpp.
struct LinkSet {
    JPH::AABox bounds;
    uint32_t first_slot;
};

struct BodySlot {
    JPH::Vec3 link_origin;
    JPH::Quat link_rotation;
    float link_radius = 0; // about its origin
    uint32_t link_set = NO_INDEX, next_link = NO_INDEX;
    JPH::Body *body = nullptr;
    const TriangleTree *tree = nullptr; // where walkers use one for its meshes
    const backend_shape *shape = nullptr;
    float impact_threshold_n = 0;
    backend_adoption adoption = BACKEND_NOT_ADOPTED;
    bool is_filtered = false;
    // The last step in which a moving kinematic body came near it, and touched it. Several threads may write that at
    // once.
    struct StepStamp {
        StepStamp() = default;
        StepStamp(const StepStamp &other) : step(other.step.load()) {}
        std::atomic<uint64_t> step{0};
    } approached, pushed;
};

// What one thread gathers during a step.
struct alignas(JPH_CACHE_LINE_SIZE) WorkerNotes {
    uint32_t pair_count = 0, contact_count = 0, manifold_count = 0;
    bool is_in_narrow_phase = false;
    uint64_t last_pair = 0;
    JPH::Array<backend_impact> impacts;
    JPH::Array<uint32_t> fell_asleep;
};

struct backend {
    JPH_OVERRIDE_NEW_DELETE

    JPH::Body &body(uint32_t slot) const { return *slots[slot].body; }
    JPH::BodyInterface &bodies() { return system.GetBodyInterfaceNoLock(); }
    bool lets_collide(uint32_t a, uint32_t b) const {
        return !(slots[a].is_filtered || slots[b].is_filtered) || may_collide(filter_context, a, b);
    }
    // Call after adding, removing or re-layering bodies.
    void note_tree_edits(uint32_t count);

    // The system refers to these, so they come first.
    struct Rules;
    std::shared_ptr<Rules> rules;
    JPH::PhysicsSystem system;
    JPH::RefConst<JPH::GroupFilter> pair_filter;
    backend_pair_filter *may_collide = nullptr;
    const void *filter_context = nullptr;
    std::unique_ptr<JPH::TempAllocator> scratch;
    std::unique_ptr<JPH::JobSystem> jobs;
    class HostJobs *host_jobs = nullptr; // the same, where they run on the host's tasks
    struct Team;
    Team *team = nullptr; // while one is up

    JPH::Array<BodySlot> slots;
    JPH::Array<LinkSet> link_sets;
    JPH::Array<WorkerNotes> workers;
    JPH::Array<JPH::BodyID> staged, batch;
    JPH::Array<uint32_t> listed;
    JPH::Array<uint64_t> slot_bits;
    JPH::Array<backend_impact> impacts;
    JPH::RefConst<JPH::Shape> unit_cylinder, unit_dome; // hulls that stand in for round parts under water

    float step_s = 0, max_speed = 0, max_spin = 0;
    uint32_t body_capacity = 0, contact_capacity = 0;
    uint64_t contacts_wanted = 0, step_count = 0;
    uint32_t tree_edits = 0, steps_since_upkeep = 0;
    bool trees_widened = false, holds_contacts = false, stepping = false, has_had_walkers = false;
};

// 0 on every thread that is not one of a pool's own.
extern thread_local uint32_t worker_index;

// In bodies.cpp. It does not wake the body.
void place_in_jolt(backend &engine, uint32_t slot, JPH::Vec3Arg origin, JPH::QuatArg rotation);
// In rules.cpp. The second starts `system` at the engine's capacities.
void create_rules(backend &engine);
void start_system(backend &engine);
// In narrow_phase.cpp. The transforms are relative to the prop's centre of mass.
void collide_in_step(const backend &engine, const JPH::Body &prop, const JPH::Body &other, JPH::Mat44Arg prop_transform,
                     JPH::Mat44Arg other_transform, const JPH::CollideShapeSettings &settings,
                     JPH::CollideShapeCollector &collector);
void widen_fast_kinematic_bodies(backend &engine);
// A bound on the speed of any of its points.
float top_point_speed(const JPH::Body &body);
// In character.cpp.
void prepare_for_walkers(BodySlot &slot);
// In shapes.cpp.
void build_unit_hulls(backend &engine);

#endif

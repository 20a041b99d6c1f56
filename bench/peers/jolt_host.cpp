#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include "peers/jolt_host.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

using namespace JPH;

namespace {

constexpr double REACH_M = 2.5;
constexpr float EDGE_RADIUS_M = 0.005F, FRICTION = 0.6F, SLOP_M = 0.002F;
constexpr ObjectLayer FIXED = 0, MOVING = 1;

Vec3 to_host(snw_vec3 v) {
    return {float(v.x), float(v.y), float(v.z)};
}
snw_vec3 to_sinew(Vec3Arg v) {
    return {v.GetX(), v.GetY(), v.GetZ()};
}

struct Box {
    Body *body;
    snw_body_id copy;
    snw_host_order order;
};

} // namespace

struct jolt_host final : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
    uint GetNumBroadPhaseLayers() const override { return 2; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(uint8(layer)); }

    void report(size_t number) {
        const Body &body = *boxes[number].body;
        Quat turn = body.GetRotation();
        snw_host_body state;
        snw_init_host_body(&state, sizeof state);
        state.body = boxes[number].copy;
        state.pose = {to_sinew(body.GetPosition()), {turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW()}};
        state.velocity_m_s = to_sinew(body.GetLinearVelocity());
        state.spin_rad_s = to_sinew(body.GetAngularVelocity());
        state.asleep = !body.IsActive();
        reports.push_back(state);
    }

    void obey(Box &box, const snw_host_body &given) {
        BodyInterface &bodies = system.GetBodyInterfaceNoLock();
        snw_quat turn = given.pose.rotation;
        box.order = given.order;
        if (given.order == SNW_HOST_KEEP)
            return;
        if (given.order != SNW_HOST_FOLLOW)
            bodies.SetPositionAndRotation(box.body->GetID(), to_host(given.pose.position),
                                          Quat(float(turn.x), float(turn.y), float(turn.z), float(turn.w)).Normalized(),
                                          EActivation::Activate);
        bodies.SetGravityFactor(box.body->GetID(), given.order == SNW_HOST_RESUME ? 1 : 0);
        bodies.SetLinearAndAngularVelocity(box.body->GetID(), to_host(given.velocity_m_s), to_host(given.spin_rad_s));
    }

    snw_world *world = nullptr;
    PhysicsSystem system;
    TempAllocatorImpl scratch{16 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    std::vector<Box> boxes;
    std::vector<size_t> reported;
    std::vector<snw_host_body> reports;
    std::vector<snw_region> regions;
    AllHitCollisionCollector<CollideShapeBodyCollector> near;
    bool has_new_boxes = false;
};

// Making the Sinew world has started Jolt.
jolt_host *create_jolt_host(snw_world *world) {
    auto *host = new jolt_host;
    host->world = world;
    host->system.Init(16384, 0, 16384, 8192, *host, *host, *host);
    PhysicsSettings settings;
    settings.mPenetrationSlop = SLOP_M;
    host->system.SetPhysicsSettings(settings);
    return host;
}

void destroy_jolt_host(jolt_host *host) {
    delete host;
}

int add_host_box(jolt_host *host, snw_motion motion, snw_vec3 size_m, snw_vec3 position_m, double mass_kg,
                 bool asleep) {
    const std::array<EMotionType, 3> types = {EMotionType::Static, EMotionType::Kinematic, EMotionType::Dynamic};
    BodyCreationSettings settings(new BoxShape(to_host(size_m) / 2, EDGE_RADIUS_M), to_host(position_m),
                                  Quat::sIdentity(), types[motion], motion == SNW_STATIC ? FIXED : MOVING);
    settings.mUserData = host->boxes.size();
    settings.mFriction = FRICTION;
    settings.mLinearDamping = 0;
    settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    settings.mMassPropertiesOverride.mMass = mass_kg > 0 ? float(mass_kg) : 1;
    Box box = {host->system.GetBodyInterfaceNoLock().CreateBody(settings), {}, SNW_HOST_KEEP};
    host->system.GetBodyInterfaceNoLock().AddBody(box.body->GetID(),
                                                  asleep ? EActivation::DontActivate : EActivation::Activate);
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.size_m = size_m;
    snw_body_def copy;
    snw_init_body_def(&copy, sizeof copy);
    copy.shape = &shape;
    copy.motion = motion;
    copy.pose.position = position_m;
    copy.mass_kg = mass_kg;
    copy.friction = FRICTION;
    copy.mirrored = true;
    if (snw_create_body(host->world, &copy, &box.copy, nullptr) != SNW_OK)
        std::abort();
    host->boxes.push_back(box);
    host->has_new_boxes = true;
    return int(host->boxes.size()) - 1;
}

void set_host_velocity(jolt_host *host, int box, snw_vec3 velocity_m_s) {
    host->system.GetBodyInterfaceNoLock().SetLinearVelocity(host->boxes[size_t(box)].body->GetID(),
                                                            to_host(velocity_m_s));
}

host_box get_host_box(const jolt_host *host, int box) {
    const Box &found = host->boxes[size_t(box)];
    return {to_sinew(found.body->GetPosition()), to_sinew(found.body->GetLinearVelocity()), found.copy, found.order,
            std::binary_search(host->reported.begin(), host->reported.end(), size_t(box))};
}

void step_sinew_beside(jolt_host *host, double frame_s) {
    if (host->has_new_boxes)
        host->system.OptimizeBroadPhase();
    host->has_new_boxes = false;

    // The bodies that are taken, and those in the regions, each once.
    std::vector<size_t> &numbers = host->reported;
    numbers.erase(std::remove_if(numbers.begin(), numbers.end(),
                                 [host](size_t number) {
                                     snw_host_order last = host->boxes[number].order;
                                     return last == SNW_HOST_KEEP || last == SNW_HOST_RESUME;
                                 }),
                  numbers.end());
    host->regions.resize(snw_get_host_regions(host->world, REACH_M, nullptr, 0));
    snw_get_host_regions(host->world, REACH_M, host->regions.data(), host->regions.size());
    host->near.Reset();
    for (const snw_region &region : host->regions)
        host->system.GetBroadPhaseQuery().CollideAABox(AABox(to_host(region.min_m), to_host(region.max_m)), host->near,
                                                       SpecifiedBroadPhaseLayerFilter(BroadPhaseLayer(MOVING)));
    for (const BodyID &id : host->near.mHits)
        numbers.push_back(size_t(host->system.GetBodyInterfaceNoLock().GetUserData(id)));
    std::sort(numbers.begin(), numbers.end());
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());

    host->reports.clear();
    for (size_t number : numbers)
        host->report(number);
    if (snw_step_beside_host(host->world, frame_s, host->reports.data(), host->reports.size(), nullptr) != SNW_OK)
        std::abort();
    for (size_t i = 0; i < numbers.size(); i++)
        host->obey(host->boxes[numbers[i]], host->reports[i]);
}

void step_jolt_host(jolt_host *host, double frame_s) {
    host->system.Update(float(frame_s), 1, &host->scratch, &host->jobs);
}

#include "backend/link_contacts.h"

#include "backend/jolt.hpp"

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>

#include <algorithm>
#include <optional>

namespace {

constexpr unsigned MOST_PATCHES = 6, POINTS_IN_A_PATCH = 4;
constexpr float SAME_PATCH_COSINE = 0.996F;
// Looking further than asked lets the caller skip the pair until it has moved this much.
constexpr float LOOK_AHEAD_M = 0.02F;
constexpr float END_ON_COSINE = 0.95F;
constexpr float LEAST_HALF_HEIGHT_M = 1e-3F;

// The points that share one normal, which points from a into b.
struct Patch {
    JPH::Vec3 axis;
    float depth;
    JPH::SubShapeID leaf_a, leaf_b;
    JPH::ContactPoints on_a, on_b;
};

class PatchCollector final : public JPH::CollideShapeCollector {
  public:
    PatchCollector(const backend_placed_shape &shape, float reach_m)
        : half_axis(to_jolt(shape.half_axis)), radius(float(shape.radius)), reach(reach_m) {}

    void AddHit(const JPH::CollideShapeResult &hit) override {
        clearance = std::min(clearance, -hit.mPenetrationDepth);
        if (-hit.mPenetrationDepth > reach || hit.mPenetrationAxis.IsNearZero(1e-24F))
            return;
        JPH::Vec3 axis = hit.mPenetrationAxis.Normalized();
        Patch *patch = patch_for(hit, axis);
        if (patch == nullptr)
            return;
        JPH::ContactPoints on_a, on_b;
        JPH::ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, axis, reach, face_of_a(hit, axis),
                                     hit.mShape2Face, on_a, on_b);
        if (on_a.size() > POINTS_IN_A_PATCH)
            JPH::PruneContactPoints(axis, on_a, on_b);
        for (unsigned i = 0; i < on_a.size(); i++) {
            patch->on_a.push_back(on_a[i]);
            patch->on_b.push_back(on_b[i]);
        }
        if (patch->on_a.size() > POINTS_IN_A_PATCH)
            JPH::PruneContactPoints(patch->axis, patch->on_a, patch->on_b);
    }

    JPH::StaticArray<Patch, MOST_PATCHES> patches;
    float clearance = FLT_MAX;

  private:
    Patch *patch_for(const JPH::CollideShapeResult &hit, JPH::Vec3Arg axis) {
        Patch *found = nullptr, *shallowest = patches.begin();
        for (Patch &patch : patches) {
            if (found == nullptr && patch.axis.Dot(axis) > SAME_PATCH_COSINE)
                found = &patch;
            if (patch.depth < shallowest->depth)
                shallowest = &patch;
        }
        if (found == nullptr) {
            if (patches.size() < MOST_PATCHES) {
                patches.emplace_back();
                shallowest = &patches.back();
            } else if (shallowest->depth > hit.mPenetrationDepth) {
                return nullptr;
            }
            found = shallowest;
            found->on_a.clear();
            found->on_b.clear();
        }
        if (found->on_a.empty() || hit.mPenetrationDepth > found->depth) {
            found->axis = axis;
            found->depth = hit.mPenetrationDepth;
            found->leaf_a = hit.mSubShapeID1;
            found->leaf_b = hit.mSubShapeID2;
        }
        return found;
    }

    // Jolt gives a tilted capsule one point, which would let its far end swing through the surface in a tick.
    const JPH::Shape::SupportingFace &face_of_a(const JPH::CollideShapeResult &hit, JPH::Vec3Arg axis) {
        if (radius == 0 || std::abs(half_axis.Dot(axis)) >= END_ON_COSINE * half_axis.Length())
            return hit.mShape1Face;
        side.clear();
        side.push_back(axis * radius + half_axis);
        side.push_back(axis * radius - half_axis);
        return side;
    }

    JPH::Shape::SupportingFace side;
    JPH::Vec3 half_axis;
    float radius, reach;
};

// A body's shape, or a loose capsule on the stack, placed relative to `origin`.
struct Placed {
    Placed(const backend &engine, const backend_placed_shape &placed, const snw_vec3 &origin) {
        const snw_vec3 &at = placed.centre.position;
        JPH::Vec3 offset = to_jolt(snw_vec3{at.x - origin.x, at.y - origin.y, at.z - origin.z});
        JPH::Quat rotation = to_jolt(placed.centre.rotation);
        if (placed.radius > 0) {
            JPH::Vec3 half_axis = to_jolt(placed.half_axis);
            capsule.emplace(std::max(half_axis.Length(), LEAST_HALF_HEIGHT_M), float(placed.radius));
            capsule->SetEmbedded();
            rotation = JPH::Quat::sFromTo(JPH::Vec3::sAxisY(), half_axis);
        }
        shape = capsule ? &*capsule : engine.body(placed.slot).GetShape();
        transform = JPH::Mat44::sRotationTranslation(rotation, offset);
    }

    std::optional<JPH::CapsuleShape> capsule;
    const JPH::Shape *shape;
    JPH::Mat44 transform;
};

} // namespace

int backend_collide_shapes(const backend *engine, const backend_placed_shape *a, const backend_placed_shape *b,
                           double reach, snw_vec3 travel, backend_contact out_contacts[BACKEND_MOST_PAIR_CONTACTS],
                           double *out_clearance) {
    Placed first(*engine, *a, a->centre.position), second(*engine, *b, a->centre.position);
    JPH::CollideShapeSettings settings;
    settings.mCollectFacesMode = JPH::ECollectFacesMode::CollectFaces;
    settings.mMaxSeparationDistance = float(reach) + LOOK_AHEAD_M;
    settings.mActiveEdgeMovementDirection = to_jolt(travel);
    PatchCollector collector(*a, float(reach));
    JPH::CollisionDispatch::sCollideShapeVsShape(first.shape, second.shape, JPH::Vec3::sOne(), JPH::Vec3::sOne(),
                                                 first.transform, second.transform, JPH::SubShapeIDCreator(),
                                                 JPH::SubShapeIDCreator(), settings, collector);
    *out_clearance = std::min(collector.clearance, settings.mMaxSeparationDistance);
    int count = 0;
    for (unsigned taken = 0; taken < collector.patches.size(); taken++) {
        Patch &patch = *std::max_element(collector.patches.begin(), collector.patches.end(),
                                         [](const Patch &x, const Patch &y) { return x.depth < y.depth; });
        patch.depth = -FLT_MAX;
        for (unsigned i = 0; i < patch.on_a.size() && count < BACKEND_MOST_PAIR_CONTACTS; i++)
            out_contacts[count++] = {from_jolt(patch.on_a[i]),
                                     from_jolt(patch.on_b[i]),
                                     from_jolt(-patch.axis),
                                     (patch.on_b[i] - patch.on_a[i]).Dot(patch.axis),
                                     material_of(*first.shape, patch.leaf_a),
                                     material_of(*second.shape, patch.leaf_b)};
    }
    return count;
}

void backend_get_rigid(const backend *engine, uint32_t slot, backend_rigid *out_rigid) {
    const JPH::Body &body = engine->body(slot);
    const JPH::AABox &bounds = body.GetWorldSpaceBounds();
    JPH::AABox local = body.GetShape()->GetLocalBounds();
    *out_rigid = {{from_jolt(body.GetCenterOfMassPosition()), from_jolt(body.GetRotation())},
                  from_jolt(body.GetLinearVelocity()),
                  from_jolt(body.GetAngularVelocity()),
                  from_jolt(bounds.mMin),
                  from_jolt(bounds.mMax),
                  from_jolt(local.mMin),
                  from_jolt(local.mMax),
                  body.IsDynamic(),
                  body.IsActive()};
}

backend_inertia backend_get_inertia(const backend *engine, uint32_t slot) {
    const JPH::MotionProperties &motion = *engine->body(slot).GetMotionProperties();
    JPH::Vec3 inverse = JPH::Vec3::sMax(motion.GetInverseInertiaDiagonal(), JPH::Vec3::sReplicate(1e-20F));
    return {1.0 / motion.GetInverseMass(), motion.GetLinearDamping(), motion.GetAngularDamping(),
            from_jolt(inverse.Reciprocal()), from_jolt(motion.GetInertiaRotation())};
}

double backend_get_top_speed(const backend *engine) {
    const JPH::BodyID *awake = engine->system.GetActiveBodiesUnsafe(JPH::EBodyType::RigidBody);
    float squared = 0;
    for (uint32_t i = 0, count = engine->system.GetNumActiveBodies(JPH::EBodyType::RigidBody); i < count; i++)
        squared = std::max(squared, engine->body(awake[i].GetIndex()).GetLinearVelocity().LengthSq());
    return std::sqrt(squared);
}

#include "backend/awake_links.hpp"
#include "backend/link_contacts.h"

#include "backend/seams.hpp"

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>

#include <algorithm>
#include <optional>

namespace {

constexpr unsigned MOST_PATCHES = 6, POINTS_IN_A_PATCH = 4;
// A millimetre of depth counts as this many of distance from the middle.
constexpr float DEPTH_BIAS = 20;
constexpr float SAME_PATCH_COSINE = 0.996F;
// Looking further than asked lets the caller skip the pair until it has moved this much.
constexpr float LOOK_AHEAD_M = 0.02F;
constexpr float TRIM_MARGIN_M = 0.5F;
constexpr float END_ON_COSINE = 0.95F;
constexpr float LEAST_HALF_HEIGHT_M = 1e-3F;

// The points that share one normal, which points from a into b.
struct Patch {
    JPH::Vec3 axis;
    float depth;
    JPH::SubShapeID leaf_a, leaf_b;
    JPH::ContactPoints on_a, on_b;
};

// Keeps the four points that best span the patch: the outermost, with a bias to the deepest; the furthest from that;
// and the furthest to each side of those two. Jolt's own choice favours points with a wide gap, which bear nothing.
void keep_corners(Patch &patch) {
    unsigned count = patch.on_a.size();
    if (count <= POINTS_IN_A_PATCH)
        return;
    auto best_by = [&](auto score) {
        unsigned best = 0;
        for (unsigned i = 1; i < count; i++)
            best = score(i) > score(best) ? i : best;
        return best;
    };
    JPH::Vec3 middle = JPH::Vec3::sZero();
    for (JPH::Vec3 point : patch.on_a)
        middle += point / float(count);
    unsigned first = best_by([&](unsigned i) {
        return (patch.on_a[i] - middle).Length() + DEPTH_BIAS * (patch.on_a[i] - patch.on_b[i]).Dot(patch.axis);
    });
    unsigned second = best_by([&](unsigned i) { return (patch.on_a[i] - patch.on_a[first]).LengthSq(); });
    JPH::Vec3 aside = (patch.on_a[second] - patch.on_a[first]).Cross(patch.axis);
    const unsigned kept[] = {first, second, best_by([&](unsigned i) { return patch.on_a[i].Dot(aside); }),
                             best_by([&](unsigned i) { return -patch.on_a[i].Dot(aside); })};
    JPH::ContactPoints on_a, on_b;
    for (const unsigned *index = kept; index < std::end(kept); index++) {
        if (std::find(kept, index, *index) != index)
            continue;
        on_a.push_back(patch.on_a[*index]);
        on_b.push_back(patch.on_b[*index]);
    }
    patch.on_a = on_a;
    patch.on_b = on_b;
}

class PatchCollector final : public JPH::CollideShapeCollector {
  public:
    PatchCollector(const backend_placed_shape &a, const backend_placed_shape &b, float reach_m)
        : first(a), second(b), reach(reach_m) {}

    void AddHit(const JPH::CollideShapeResult &hit) override {
        clearance = std::min(clearance, -hit.mPenetrationDepth);
        if (-hit.mPenetrationDepth > reach || hit.mPenetrationAxis.IsNearZero(1e-24F))
            return;
        JPH::Vec3 axis = hit.mPenetrationAxis.Normalized();
        Patch *patch = patch_for(hit, axis);
        if (patch == nullptr)
            return;
        JPH::ContactPoints on_a, on_b;
        bool is_end_of_b = second.radius > 0 && is_end_on(second, axis);
        JPH::ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, axis, reach, face_of_a(hit, axis),
                                     is_end_of_b ? no_face : hit.mShape2Face, on_a, on_b);
        for (unsigned i = 0; i < on_a.size(); i++) {
            if (patch->on_a.size() == patch->on_a.capacity())
                keep_corners(*patch);
            patch->on_a.push_back(on_a[i]);
            patch->on_b.push_back(on_b[i]);
        }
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

    // True of a ball in any direction. Jolt would give a short capsule its side for a face even then.
    static bool is_end_on(const backend_placed_shape &capsule, JPH::Vec3Arg axis) {
        JPH::Vec3 half_axis = to_jolt(capsule.half_axis);
        return std::abs(half_axis.Dot(axis)) >= END_ON_COSINE * half_axis.Length();
    }

    // Jolt gives a tilted capsule one point, which would let its far end swing through the surface in a tick.
    const JPH::Shape::SupportingFace &face_of_a(const JPH::CollideShapeResult &hit, JPH::Vec3Arg axis) {
        if (first.radius == 0)
            return hit.mShape1Face;
        if (is_end_on(first, axis))
            return no_face;
        side.clear();
        side.push_back(axis * float(first.radius) + to_jolt(first.half_axis));
        side.push_back(axis * float(first.radius) - to_jolt(first.half_axis));
        return side;
    }

    JPH::Shape::SupportingFace side, no_face;
    const backend_placed_shape &first, &second;
    float reach;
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

    const JPH::BoxShape *as_box() const {
        return shape->GetSubType() == JPH::EShapeSubType::Box ? static_cast<const JPH::BoxShape *>(shape) : nullptr;
    }

    // GJK loses centimetres against a box tens of metres wide, so only the part of it near the other shape is kept.
    void trim_box(const JPH::AABox &near) {
        const JPH::BoxShape &whole = *as_box();
        JPH::AABox kept = whole.GetLocalBounds().Intersect(near);
        if (!kept.IsValid() || kept.GetExtent().ReduceMin() <= whole.GetConvexRadius())
            return;
        box.emplace(kept.GetExtent(), whole.GetConvexRadius());
        box->SetEmbedded();
        box->SetUserData(whole.GetUserData());
        shape = &*box;
        transform = transform.PreTranslated(kept.GetCenter());
    }

    std::optional<JPH::CapsuleShape> capsule;
    std::optional<JPH::BoxShape> box;
    const JPH::Shape *shape;
    JPH::Mat44 transform;
};

// The face of a box that `bounds`, in its space, lies wholly over; zero where there is none.
JPH::Vec3 face_under(JPH::Vec3Arg half_extent, const JPH::AABox &bounds) {
    JPH::Vec3 centre = bounds.GetCenter(), normal = JPH::Vec3::sZero();
    int axis = (centre.Abs() - half_extent).GetHighestComponentIndex();
    JPH::Vec3 overhang = centre.Abs() + bounds.GetExtent() - half_extent;
    if (overhang[(axis + 1) % 3] <= 0 && overhang[(axis + 2) % 3] <= 0)
        normal.SetComponent(axis, centre[axis] < 0 ? -1.0F : 1.0F);
    return normal;
}

// A box or a capsule against the plane at `height` along `normal` from its centre: the commonest pair by far.
int collide_with_plane(const Placed &first, const backend_placed_shape &a, JPH::Vec3Arg normal, float height,
                       float reach, backend_contact *out_contacts, double *out_clearance) {
    int count = 0, corner_count = first.capsule ? 2 : 8;
    *out_clearance = FLT_MAX;
    for (int corner = 0; corner < corner_count; corner++) {
        JPH::Vec3 sign(corner & 1 ? 1.0F : -1.0F, corner & 2 ? 1.0F : -1.0F, corner & 4 ? 1.0F : -1.0F);
        JPH::Vec3 point = first.capsule ? to_jolt(a.half_axis) * sign.GetX() - normal * float(a.radius)
                                        : first.transform.Multiply3x3(first.as_box()->GetHalfExtent() * sign);
        float gap = point.Dot(normal) - height;
        *out_clearance = std::min(*out_clearance, double(gap));
        if (gap <= reach)
            out_contacts[count++] = {from_jolt(point),
                                     from_jolt(point - normal * gap),
                                     from_jolt(normal),
                                     gap,
                                     uint32_t(first.shape->GetUserData()),
                                     0};
    }
    return count;
}

} // namespace

int backend_collide_shapes(const backend *engine, const backend_placed_shape *a, const backend_placed_shape *b,
                           double reach, snw_vec3 travel, backend_contact out_contacts[BACKEND_MOST_PAIR_CONTACTS],
                           double *out_clearance) {
    Placed first(*engine, *a, a->centre.position), second(*engine, *b, a->centre.position);
    if (const JPH::BoxShape *box = second.as_box()) {
        JPH::AABox bounds = first.shape->GetWorldSpaceBounds(
            second.transform.InversedRotationTranslation() * first.transform, JPH::Vec3::sOne());
        JPH::Vec3 face = face_under(box->GetHalfExtent(), bounds);
        if ((first.capsule || first.as_box() != nullptr) && face != JPH::Vec3::sZero()) {
            JPH::Vec3 normal = second.transform.Multiply3x3(face);
            float height = normal.Dot(second.transform * (face * box->GetHalfExtent()));
            int count = collide_with_plane(first, *a, normal, height, float(reach), out_contacts, out_clearance);
            for (int k = 0; k < count; k++)
                out_contacts[k].material_b = uint32_t(box->GetUserData());
            return count;
        }
        bounds.ExpandBy(JPH::Vec3::sReplicate(float(reach) + TRIM_MARGIN_M));
        second.trim_box(bounds);
    }
    JPH::CollideShapeSettings settings;
    settings.mCollectFacesMode = JPH::ECollectFacesMode::CollectFaces;
    settings.mMaxSeparationDistance = float(reach) + LOOK_AHEAD_M;
    settings.mActiveEdgeMovementDirection = to_jolt(travel);
    PatchCollector collector(*a, *b, float(reach));
    const JPH::Body &other = engine->body(b->slot);
    SeamCollector seams(*engine, *first.shape, first.transform, other, to_jolt(a->centre.position), collector);
    bool may_have_seams = other.IsStatic() || (other.IsKinematic() && other.GetObjectLayer() == BACKEND_LAYER_MOVING);
    JPH::CollisionDispatch::sCollideShapeVsShape(
        first.shape, second.shape, JPH::Vec3::sOne(), JPH::Vec3::sOne(), first.transform, second.transform,
        JPH::SubShapeIDCreator(), JPH::SubShapeIDCreator(), settings,
        may_have_seams ? seams : static_cast<JPH::CollideShapeCollector &>(collector));
    *out_clearance = std::min(collector.clearance, settings.mMaxSeparationDistance);
    int count = 0;
    for (unsigned taken = 0; taken < collector.patches.size(); taken++) {
        Patch &patch = *std::max_element(collector.patches.begin(), collector.patches.end(),
                                         [](const Patch &x, const Patch &y) { return x.depth < y.depth; });
        patch.depth = -FLT_MAX;
        keep_corners(patch);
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
    JPH::AABox bounds = bounds_of(*engine, slot);
    JPH::AABox local = body.GetShape()->GetLocalBounds();
    *out_rigid = {{from_jolt(centre_of(*engine, slot)), from_jolt(rotation_of(*engine, slot))},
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
    return {1.0 / motion.GetInverseMass(), motion.GetLinearDamping(),       motion.GetAngularDamping(),
            motion.GetGravityFactor(),     from_jolt(inverse.Reciprocal()), from_jolt(motion.GetInertiaRotation())};
}

double backend_get_top_speed(const backend *engine) {
    const JPH::BodyID *awake = engine->system.GetActiveBodiesUnsafe(JPH::EBodyType::RigidBody);
    float fastest = 0;
    for (uint32_t i = 0, count = engine->system.GetNumActiveBodies(JPH::EBodyType::RigidBody); i < count; i++) {
        const JPH::Body &body = engine->body(awake[i].GetIndex());
        fastest = std::max(fastest, body.IsKinematic() ? top_point_speed(body) : body.GetLinearVelocity().Length());
    }
    return fastest;
}

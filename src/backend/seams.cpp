#include "backend/seams.hpp"

#include <Jolt/Physics/Collision/Shape/SphereShape.h>

#include <algorithm>
#include <cmath>

using namespace JPH;

namespace {

// Two faces are flush where they differ by less than this in height, and by a degree in slope.
constexpr float FLUSH_M = 0.003F, FLUSH_COSINE = 0.99985F;
constexpr float SAME_NORMAL_COSINE = 0.99999F;
// The neighbouring piece is looked for this far from the contact, which clears the rounded edges of both.
constexpr float PROBE_OFFSET_M = 0.015F, PROBE_RADIUS_M = 0.022F;
constexpr float NEAR_EDGE_M = 0.01F;
// A body touches hundreds of triangles this small, and their mesh is almost always welded, which Jolt makes use of.
constexpr float SMALL_TRIANGLE_M = 0.08F;
constexpr float FLOOR_COSINE = 0.7F;
// A buried side face may lean in a little under the surface.
constexpr float MOST_UNDERCUT_SINE = 0.2F;

using Face = Shape::SupportingFace;

// By the face's winding; zero for a point or an edge.
Vec3 normal_of(const Face &face) {
    Vec3 sum = Vec3::sZero();
    for (uint i = 2; i < face.size(); i++)
        sum += (face[i - 1] - face[0]).Cross(face[i] - face[0]);
    return sum.NormalizedOr(Vec3::sZero());
}

// How far inside the face's edges a point lies, seen along its normal; negative outside.
float inset_of(const Face &face, Vec3Arg normal, Vec3Arg point) {
    float inset = FLT_MAX;
    for (uint i = 0, last = face.size() - 1; i < face.size(); last = i++)
        inset = std::min(inset, normal.Cross(face[i] - face[last]).NormalizedOr(Vec3::sZero()).Dot(point - face[last]));
    return inset;
}

Face face_toward(const Shape &shape, Mat44Arg transform, const SubShapeID &leaf, Vec3Arg outward) {
    Face face;
    shape.GetSupportingFace(leaf, transform.Multiply3x3Transposed(-outward), Vec3::sOne(), transform, face);
    return face;
}

// Of a convex leaf.
Vec3 furthest_point(const Shape &shape, Mat44Arg transform, const SubShapeID &leaf, Vec3Arg direction) {
    SubShapeID rest;
    TransformedShape part = shape.GetSubShapeTransformedShape(leaf, transform.GetTranslation(),
                                                              transform.GetQuaternion(), Vec3::sOne(), rest);
    // A body's parts are one level deep, and those that move are all convex.
    ConvexShape::SupportBuffer buffer;
    const ConvexShape::Support &support =
        *static_cast<const ConvexShape *>(part.mShape.GetPtr())
             ->GetSupportFunction(ConvexShape::ESupportMode::ExcludeConvexRadius, buffer, Vec3::sOne());
    Mat44 placed = part.GetCenterOfMassTransform();
    return placed * support.GetSupport(placed.Multiply3x3Transposed(direction)) + direction * support.GetConvexRadius();
}

// Most hits lie well inside a face, or on ground that faces up, and need no search.
bool may_be_buried(const CollideShapeResult &hit, Vec3Arg normal) {
    const Face &face = hit.mShape2Face;
    if (face.size() == 3 && std::max((face[1] - face[0]).Length(), (face[2] - face[0]).Length()) < SMALL_TRIANGLE_M)
        return false;
    Vec3 face_normal = normal_of(face);
    if (std::abs(face_normal.Dot(normal)) < SAME_NORMAL_COSINE)
        return true;
    bool is_ground_triangle = hit.mShape2Face.size() == 3 && normal.GetY() > FLOOR_COSINE;
    return !is_ground_triangle && inset_of(hit.mShape2Face, face_normal, hit.mContactPointOn2) < NEAR_EDGE_M;
}

// Looks among the faces beside a hit for one that the hit's normal leans over, and that its piece continues.
// Positions are relative to the hit's point.
struct NeighbourSearch final : CollideShapeCollector, BodyFilter {
    bool ShouldCollideLocked(const Body &body) const override { return !body.IsDynamic(); }

    void AddHit(const CollideShapeResult &beside) override {
        const Face &face = beside.mShape2Face;
        Vec3 wound = normal_of(face),
             surface = face.size() == 3 || wound.Dot(beside.mPenetrationAxis) < 0 ? wound : -wound;
        float cosine = surface.Dot(normal);
        uint64_t key = uint64_t(beside.mBodyID2.GetIndex()) << 32 | beside.mSubShapeID2.GetValue();
        if (face.size() < 3 || cosine > SAME_NORMAL_COSINE || cosine < -MOST_UNDERCUT_SINE || key > found_key)
            return;
        Vec3 lean = (normal - surface * cosine).Normalized();
        if (inset_of(face, wound, lean * PROBE_OFFSET_M) < -FLUSH_M || !is_continued(surface, face[0]))
            return;
        found = surface;
        found_key = key;
    }

    // A triangle of a mesh may be a side face, with no top of its own, so it need only stay under the surface.
    bool is_continued(Vec3Arg surface, Vec3Arg on_surface) const {
        Face own = face_toward(*shape, transform, leaf, surface);
        float highest = -FLT_MAX;
        for (Vec3 corner : own)
            highest = std::max(highest, surface.Dot(corner - on_surface));
        float cosine = std::abs(normal_of(own).Dot(surface));
        if (cosine > FLUSH_COSINE) {
            Vec3 own_normal = normal_of(own);
            return std::abs(own_normal.Dot(own[0]) / own_normal.Dot(surface) - surface.Dot(on_surface)) < FLUSH_M;
        }
        return own.size() == 3 && cosine < MOST_UNDERCUT_SINE && std::abs(highest) < FLUSH_M;
    }

    const Shape *shape = nullptr;
    Mat44 transform = Mat44::sIdentity();
    SubShapeID leaf;
    Vec3 normal = Vec3::sZero();
    std::optional<Vec3> found;
    uint64_t found_key = UINT64_MAX; // the lowest wins, since the broad phase's order is not fixed
};

} // namespace

std::optional<Vec3> find_flush_normal(const backend &engine, const Body &fixed, RVec3Arg origin,
                                      const CollideShapeResult &hit) {
    NeighbourSearch search;
    search.normal = -hit.mPenetrationAxis.NormalizedOr(Vec3::sZero());
    if (!may_be_buried(hit, search.normal))
        return std::nullopt;
    RVec3 point = origin + hit.mContactPointOn2;
    search.shape = fixed.GetShape();
    search.transform = fixed.GetCenterOfMassTransform().PostTranslated(-point);
    search.leaf = hit.mSubShapeID2;
    SphereShape probe(PROBE_RADIUS_M);
    probe.SetEmbedded();
    CollideShapeSettings settings;
    settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    LayerFilter layers(layer_bit(BACKEND_LAYER_STATIC) | (fixed.IsStatic() ? 0 : layer_bit(BACKEND_LAYER_MOVING)));
    engine.system.GetNarrowPhaseQueryNoLock().CollideShape(&probe, Vec3::sOne(),
                                                           RMat44::sTranslation(point + search.normal * PROBE_OFFSET_M),
                                                           settings, point, search, layers, layers, search);
    return search.found;
}

void SeamCollector::add_flat_hit(CollideShapeResult hit, Vec3Arg surface) {
    hit.mShape1Face = face_toward(shape, transform, hit.mSubShapeID1, -surface);
    hit.mShape2Face = face_toward(*fixed.GetShape(), fixed.GetCenterOfMassTransform().PostTranslated(-origin),
                                  hit.mSubShapeID2, surface);
    if (hit.mShape1Face.size() <= 2)
        hit.mContactPointOn1 = furthest_point(shape, transform, hit.mSubShapeID1, -surface);
    Vec3 wound = normal_of(hit.mShape2Face);
    if (std::abs(wound.Dot(surface)) < FLUSH_COSINE ||
        inset_of(hit.mShape2Face, wound, hit.mContactPointOn1) < -NEAR_EDGE_M)
        return;
    hit.mPenetrationAxis = -surface;
    hit.mPenetrationDepth = surface.Dot(hit.mShape2Face[0] - hit.mContactPointOn1);
    hit.mContactPointOn2 = hit.mContactPointOn1 + surface * hit.mPenetrationDepth;
    next.AddHit(hit);
}

// At an edge inside a mesh, Jolt turns the normal and leaves the point on the side of the ball. A rolling ball's
// surface moves into the ground there, so it would hop. The point is put back on the normal.
void SeamCollector::add_round_hit(CollideShapeResult hit) {
    Vec3 axis = hit.mPenetrationAxis.NormalizedOr(-Vec3::sAxisY());
    SubShapeID rest_of_id;
    if (shape.GetLeafShape(hit.mSubShapeID1, rest_of_id)->GetSubType() == EShapeSubType::Sphere) {
        hit.mContactPointOn1 = furthest_point(shape, transform, hit.mSubShapeID1, axis);
        hit.mContactPointOn2 = hit.mContactPointOn1 - axis * hit.mPenetrationDepth;
    }
    next.AddHit(hit);
}

void SeamCollector::AddHit(const CollideShapeResult &hit) {
    if (std::optional<Vec3> surface = find_flush_normal(engine, fixed, origin, hit))
        add_flat_hit(hit, *surface);
    else if (hit.mShape1Face.empty() && hit.mShape2Face.size() == 3)
        add_round_hit(hit);
    else
        next.AddHit(hit);
    if (next.ShouldEarlyOut())
        ForceEarlyOut();
}

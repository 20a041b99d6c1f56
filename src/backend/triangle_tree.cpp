#include "backend/triangle_tree.hpp"

#include <Jolt/Geometry/ConvexSupport.h>
#include <Jolt/Geometry/GJKClosestPoint.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

#include <algorithm>
#include <cmath>

using namespace JPH;

namespace {

// A mesh gets a tree where this many of its triangles are under the area of a cell of 10 cm.
constexpr uint32_t LEAST_SMALL_TRIANGLES = 200;
constexpr float SMALL_TRIANGLE_M2 = 0.0049F;
// At 60 bytes each. A larger mesh is left to Jolt.
constexpr uint32_t MOST_TRIANGLES = 8000000;
constexpr uint32_t TRIANGLES_IN_A_LEAF = 4;
// A node that could better the best so far by no more than this is passed over.
constexpr float NEGLIGIBLE_M = 2e-5F;
// Among bumps, where no bound is tight, it may be by their height, up to this.
constexpr float NEGLIGIBLE_AMONG_BUMPS_M = 0.003F;
constexpr float ON_TRIANGLE_M = 1e-4F;
// That can leave the contact a few millimetres from the true nearest point, so a normal this near a face's is the
// face's.
constexpr float FACE_COSINE = 0.9995F;
constexpr int MOST_ADVANCES = 8;

JPH_INLINE Vec3 nearest_on_axis(const TriangleTree::Capsule &capsule, Vec3Arg point) {
    Vec3 along = capsule.b - capsule.a;
    return capsule.a + along * Clamp((point - capsule.a).Dot(along) / std::max(along.LengthSq(), FLT_MIN), 0.0F, 1.0F);
}

TriangleTree::Hit measure(const TriangleTree::Capsule &capsule, Vec3Arg shift, const Float3 (&corners)[3]) {
    Vec3 origin(corners[0]), second = Vec3(corners[1]) - origin, third = Vec3(corners[2]) - origin;
    Vec3 a = capsule.a + shift - origin, b = capsule.b + shift - origin;
    Vec3 face = second.Cross(third).NormalizedOr(Vec3::sAxisY()), guess = a, on_axis = a, on_triangle = Vec3::sZero();
    GJKClosestPoint gjk;
    float distance = std::sqrt(gjk.GetClosestPoints(TriangleConvexSupport(a, b, b),
                                                    TriangleConvexSupport(Vec3::sZero(), second, third), ON_TRIANGLE_M,
                                                    FLT_MAX, guess, on_axis, on_triangle));
    Vec3 normal = distance > ON_TRIANGLE_M ? (on_axis - on_triangle).Normalized() : face;
    if (std::abs(normal.Dot(face)) > FACE_COSINE)
        normal = normal.Dot(face) > 0 ? face : -face;
    return {origin + on_triangle, normal, distance - capsule.radius, 0, {}};
}

template <class Node> float height_along(const Node &node, Vec3Arg direction) {
    float cosine = node.axis.Dot(direction);
    return node.centre.Dot(direction) + node.half_height * std::abs(cosine) +
           node.radius * node.axis.Cross(direction).Length();
}

template <class Node> float negligible_m(const Node &node) {
    return Clamp(node.half_height, NEGLIGIBLE_M, NEGLIGIBLE_AMONG_BUMPS_M);
}

template <class Triangle> float height_of_corners(const Triangle &triangle, Vec3Arg direction) {
    const Float3 *corners = triangle.corners;
    return std::max(
        {direction.Dot(Vec3(corners[0])), direction.Dot(Vec3(corners[1])), direction.Dot(Vec3(corners[2]))});
}

template <class Triangle> Vec3 area_vector(const Triangle &triangle) {
    Vec3 origin(triangle.corners[0]);
    return (Vec3(triangle.corners[1]) - origin).Cross(Vec3(triangle.corners[2]) - origin) / 2;
}

template <class Triangle> Vec3 centroid(const Triangle &triangle) {
    return (Vec3(triangle.corners[0]) + Vec3(triangle.corners[1]) + Vec3(triangle.corners[2])) / 3;
}

// Where the capsule's lowest point lies along a direction.
float bottom_along(const TriangleTree::Capsule &capsule, Vec3Arg direction) {
    return std::min(capsule.a.Dot(direction), capsule.b.Dot(direction)) - capsule.radius;
}

} // namespace

TriangleTree::TriangleTree(const Shape &shape) {
    // A sphere round the whole shape touches every triangle, and gives each with the id that contacts need.
    struct Harvest final : CollideShapeCollector, ShapeFilter {
        bool ShouldCollide(const Shape *, const SubShapeID &, const Shape *part, const SubShapeID &) const override {
            return part->GetType() != EShapeType::Convex && part->GetSubType() != EShapeSubType::Plane;
        }
        void AddHit(const CollideShapeResult &hit) override {
            Triangle triangle = {{}, hit.mSubShapeID2};
            for (uint i = 0; i < 3; i++)
                hit.mShape2Face[i].StoreFloat3(&triangle.corners[i]);
            small_count += area_vector(triangle).Length() < SMALL_TRIANGLE_M2;
            found.push_back(triangle);
            if (found.size() > MOST_TRIANGLES)
                ForceEarlyOut();
        }
        Array<Triangle> found;
        uint32_t small_count = 0;
    } harvest;
    AABox bounds = shape.GetLocalBounds();
    SphereShape all(Vec3::sMax(bounds.mMin.Abs(), bounds.mMax.Abs()).Length() + 1);
    all.SetEmbedded();
    CollideShapeSettings settings;
    settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    CollisionDispatch::sCollideShapeVsShape(&all, &shape, Vec3::sOne(), Vec3::sOne(), Mat44::sIdentity(),
                                            Mat44::sIdentity(), SubShapeIDCreator(), SubShapeIDCreator(), settings,
                                            harvest, harvest);
    if (harvest.small_count < LEAST_SMALL_TRIANGLES || harvest.found.size() > MOST_TRIANGLES)
        return;
    triangles.swap(harvest.found);
    nodes.emplace_back();
    build(0, 0, uint32_t(triangles.size()));
}

void TriangleTree::build(uint32_t index, uint32_t first, uint32_t count) {
    Triangle *begin = triangles.data() + first, *end = begin + count;
    AABox spread;
    Vec3 facing = Vec3::sZero();
    for (const Triangle *triangle = begin; triangle < end; triangle++) {
        spread.Encapsulate(centroid(*triangle));
        facing += area_vector(*triangle);
    }
    Node node = {spread.GetCenter(), facing.NormalizedOr(Vec3::sAxisY()), 0, 0, first, count};
    float lowest = FLT_MAX, highest = -FLT_MAX;
    for (const Triangle *triangle = begin; triangle < end; triangle++)
        for (const Float3 &corner : triangle->corners) {
            Vec3 offset = Vec3(corner) - node.centre;
            lowest = std::min(lowest, offset.Dot(node.axis));
            highest = std::max(highest, offset.Dot(node.axis));
            node.radius = std::max(node.radius, offset.Cross(node.axis).LengthSq());
        }
    node.centre += node.axis * ((lowest + highest) / 2);
    node.half_height = (highest - lowest) / 2;
    node.radius = std::sqrt(node.radius);
    if (count <= TRIANGLES_IN_A_LEAF) {
        nodes[index] = node;
        return;
    }
    // Written out, since std::partition leaves an order that differs between platforms.
    int longest = spread.GetSize().GetHighestComponentIndex();
    uint32_t below = 0;
    for (Triangle *triangle = begin; triangle < end; triangle++)
        if (centroid(*triangle)[longest] < spread.GetCenter()[longest])
            std::swap(*triangle, begin[below++]);
    if (below == 0 || below == count)
        below = count / 2;
    node.first = uint32_t(nodes.size());
    node.count = 0;
    nodes[index] = node;
    nodes.emplace_back();
    nodes.emplace_back();
    build(node.first, first, below);
    build(node.first + 1, first + below, count - below);
}

// Depth first, with the nearer child first, so that the best so far soon rules out the rest.
template <class Search> void TriangleTree::walk(uint32_t index, Search &search) const {
    const Node &node = nodes[index];
    if (search.can_skip(node))
        return;
    for (uint32_t i = 0; i < node.count; i++)
        search.try_triangle(triangles[node.first + i]);
    if (node.count > 0)
        return;
    uint32_t nearer = search.distance_to(nodes[node.first + 1].centre) < search.distance_to(nodes[node.first].centre);
    walk(node.first + nearer, search);
    walk(node.first + 1 - nearer, search);
}

struct TriangleTree::ContactSearch {
    float distance_to(Vec3Arg point) const { return (nearest_on_axis(capsule, point) - point).LengthSq(); }

    // Any direction gives a lower bound on the gap. The best are toward the capsule, and along the node's axis.
    bool can_skip(const Node &node) const {
        Vec3 toward = (nearest_on_axis(capsule, node.centre) - node.centre).NormalizedOr(node.axis);
        for (Vec3 direction : {toward, toward.Dot(node.axis) < 0 ? -node.axis : node.axis})
            if (bottom_along(capsule, direction) - height_along(node, direction) > best.gap - negligible_m(node))
                return true;
        return std::any_of(found.begin(), found.end(), [&](const Hit &plane) {
            return height_along(node, plane.normal) < plane.normal.Dot(plane.point) + smoothing;
        });
    }

    void try_triangle(const Triangle &triangle) {
        for (const Hit &plane : found)
            if (height_of_corners(triangle, plane.normal) < plane.normal.Dot(plane.point) + smoothing)
                return;
        Vec3 middle = centroid(triangle),
             toward = (nearest_on_axis(capsule, middle) - middle).NormalizedOr(Vec3::sAxisY());
        if (bottom_along(capsule, toward) - height_of_corners(triangle, toward) > best.gap)
            return;
        Hit hit = measure(capsule, Vec3::sZero(), triangle.corners);
        hit.leaf = triangle.leaf;
        if (hit.gap < best.gap)
            best = hit;
    }

    Capsule capsule;
    float smoothing;
    Hit best;
    Hits found;
};

TriangleTree::Hits TriangleTree::find_contacts(const Capsule &capsule, float reach, float smoothing) const {
    ContactSearch search = {capsule, smoothing, {}, {}};
    while (search.found.size() < Hits::Capacity) {
        search.best.gap = reach;
        walk(0, search);
        if (!(search.best.gap < reach))
            break;
        search.found.push_back(search.best);
    }
    return search.found;
}

struct TriangleTree::CastSearch {
    float distance_to(Vec3Arg point) const { return (nearest_on_axis(capsule, point) - point).LengthSq(); }

    // Whether a plane with this normal, and the geometry under this height, stays clear until the best hit so far.
    bool stays_clear(Vec3Arg direction, float height) const {
        float gap = bottom_along(capsule, direction) - height;
        return gap > 0 && gap + direction.Dot(travel) * fraction > -NEGLIGIBLE_M;
    }

    Vec3 toward_end(Vec3Arg point) const {
        Vec3 shifted = point - travel * fraction;
        return (nearest_on_axis(capsule, shifted) - shifted).NormalizedOr(Vec3::sAxisY());
    }

    bool can_skip(const Node &node) const {
        Vec3 toward = (nearest_on_axis(capsule, node.centre) - node.centre).NormalizedOr(node.axis);
        for (Vec3 direction : {toward_end(node.centre), toward, toward.Dot(node.axis) < 0 ? -node.axis : node.axis})
            if (stays_clear(direction, height_along(node, direction) - negligible_m(node)))
                return true;
        return false;
    }

    // Conservative advancement: it moves up to the plane that parts the two, and measures again.
    void try_triangle(const Triangle &triangle) {
        Vec3 toward = toward_end(centroid(triangle));
        if (stays_clear(toward, height_of_corners(triangle, toward)))
            return;
        float reached = 0;
        for (int advance = 1; reached < fraction; advance++) {
            Hit hit = measure(capsule, travel * reached, triangle.corners);
            float closing = -hit.normal.Dot(travel);
            if (closing <= 0 || (reached == 0 && hit.gap <= 0))
                return;
            if (reached > 0 && (hit.gap < ON_TRIANGLE_M || advance == MOST_ADVANCES)) {
                hit.leaf = triangle.leaf;
                fraction = hit.fraction = reached;
                best = hit;
                return;
            }
            reached += hit.gap / closing;
        }
    }

    Capsule capsule;
    Vec3 travel;
    float fraction;
    std::optional<Hit> best;
};

std::optional<TriangleTree::Hit> TriangleTree::cast(const Capsule &capsule, Vec3Arg travel, float most_fraction) const {
    CastSearch search = {capsule, travel, most_fraction, {}};
    walk(0, search);
    return search.best;
}

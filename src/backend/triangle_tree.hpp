// A capsule against a mesh of small triangles, at a cost that does not grow with their number.
//
// Jolt reports every triangle near a shape: thousands, for a walker on a scanned floor. This tree finds the nearest
// one, and then only those that stand clear of the planes already found. Each node is bounded by a flat cylinder along
// its mean normal, so a smooth stretch of any slope is dismissed in one test.
#ifndef SINEW_BACKEND_TRIANGLE_TREE_HPP
#define SINEW_BACKEND_TRIANGLE_TREE_HPP

#include <Jolt/Jolt.h>

#include <Jolt/Core/StaticArray.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>
#include <Jolt/Physics/Collision/Shape/SubShapeID.h>

#include <optional>

// Everything is in the space of the shape's centre of mass.
class TriangleTree {
  public:
    struct Capsule {
        JPH::Vec3 a, b;
        float radius;
    };
    struct Hit {
        JPH::Vec3 point, normal; // on the mesh, and toward the capsule
        float gap, fraction;
        JPH::SubShapeID leaf;
    };
    using Hits = JPH::StaticArray<Hit, 6>;

    // Takes the triangles of all its meshes and height fields, or none where Jolt is quick enough with them.
    explicit TriangleTree(const JPH::Shape &shape);
    bool is_empty() const { return triangles.empty(); }
    static bool holds(const JPH::Shape &leaf) {
        return leaf.GetType() == JPH::EShapeType::Mesh || leaf.GetType() == JPH::EShapeType::HeightField;
    }

    // The nearest point of each surface within `reach`. A bump under `smoothing` high is part of its surface.
    Hits find_contacts(const Capsule &capsule, float reach, float smoothing) const;
    // The first triangle that it runs into, before `most_fraction` of the way. One that it starts in does not count.
    std::optional<Hit> cast(const Capsule &capsule, JPH::Vec3Arg travel, float most_fraction) const;

  private:
    struct Triangle {
        JPH::Float3 corners[3];
        JPH::SubShapeID leaf;
    };
    struct Node {
        JPH::Vec3 centre, axis;
        float half_height, radius;
        uint32_t first, count; // triangles; or, with a count of 0, its two children
    };
    struct ContactSearch;
    struct CastSearch;

    void build(uint32_t node, uint32_t first, uint32_t count);
    template <class Search> void walk(uint32_t node, Search &search) const;

    JPH::Array<Triangle> triangles;
    JPH::Array<Node> nodes;
};

#endif

// Builds Jolt's shapes from flattened parts, and measures them.
#include "backend/jolt.hpp"

#include <Jolt/Geometry/Plane.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

#include <algorithm>
#include <cstdio>

using namespace JPH;

namespace {

// Jolt rounds edges by this much, which keeps shallow contacts off its slow path.
constexpr float EDGE_RADIUS_M = 0.005F, EDGE_RADIUS_SHARE = 0.2F;
constexpr float HULL_TOLERANCE_SHARE = 0.01F, HULL_TOLERANCE_M = 1e-3F;
constexpr uint32_t LEAST_FIELD_SAMPLES = 4;
constexpr int ROUND_SIDES = 16, DOME_RINGS = 3;

float edge_radius(const snw_shape_part &form) {
    return std::min(EDGE_RADIUS_M, EDGE_RADIUS_SHARE * to_jolt(form.size_m).ReduceMin() / 2);
}

Shape::ShapeResult build_hull(const backend_part &part) {
    ConvexHullShapeSettings settings;
    for (uint32_t i = 0; i < part.point_count; i++)
        settings.mPoints.push_back(to_jolt(part.points[i]));
    settings.mMaxConvexRadius = settings.mMaxErrorConvexRadius = edge_radius(part.form);
    settings.mHullTolerance = std::min(HULL_TOLERANCE_M, HULL_TOLERANCE_SHARE * float(part.thickness_m));
    return settings.Create();
}

Shape::ShapeResult build_mesh(backend_part &part) {
    VertexList vertices(part.point_count);
    for (uint32_t i = 0; i < part.point_count; i++)
        to_jolt(part.points[i]).StoreFloat3(&vertices[i]);
    IndexedTriangleList triangles;
    triangles.reserve(part.triangle_count);
    for (size_t i = 0; i < part.triangle_count; i++)
        triangles.emplace_back(part.indices[3 * i], part.indices[3 * i + 1], part.indices[3 * i + 2], 0);
    MeshShapeSettings settings(std::move(vertices), std::move(triangles));
    part.triangles_lost = part.triangle_count - uint32_t(settings.mIndexedTriangles.size());
    return settings.Create();
}

// Jolt's fields are square, so the rest is filled with holes.
Shape::ShapeResult build_height_field(const backend_part &part) {
    uint32_t side = std::max({part.column_count, part.row_count, LEAST_FIELD_SAMPLES});
    Array<float> samples(size_t(side) * side, HeightFieldShapeConstants::cNoCollisionValue);
    for (size_t row = 0; row < part.row_count; row++)
        std::copy_n(part.heights + row * part.column_count, part.column_count, &samples[row * side]);
    Vec3 size = to_jolt(part.form.size_m);
    Vec3 corner(-size.GetX() / 2, 0, -size.GetZ() / 2);
    Vec3 spacing(size.GetX() / float(part.column_count - 1), 1, size.GetZ() / float(part.row_count - 1));
    return HeightFieldShapeSettings(samples.data(), corner, spacing, side).Create();
}

Shape::ShapeResult build_leaf(backend_part &part) {
    const snw_shape_part &form = part.form;
    auto radius = float(form.radius_m), half_height = float(form.height_m / 2);
    switch (form.kind) {
    case SNW_SHAPE_BOX:
        return BoxShapeSettings(to_jolt(form.size_m) / 2, edge_radius(form)).Create();
    case SNW_SHAPE_CAPSULE: // Jolt makes a sphere of one with no length
        return CapsuleShapeSettings(std::max(half_height - radius, 0.0F), radius).Create();
    case SNW_SHAPE_CYLINDER:
        return CylinderShapeSettings(half_height, radius, edge_radius(form)).Create();
    case SNW_SHAPE_HULL:
        return build_hull(part);
    case SNW_SHAPE_MESH:
        return build_mesh(part);
    case SNW_SHAPE_HEIGHT_FIELD:
        return build_height_field(part);
    case SNW_SHAPE_PLANE:
        return PlaneShapeSettings(Plane(Vec3::sAxisY(), 0), nullptr, float(form.size_m.x / 2)).Create();
    default:
        return SphereShapeSettings(radius).Create();
    }
}

void note_failure(backend_part &part, const Shape::ShapeResult &result) {
    std::snprintf(part.failure, sizeof part.failure, "%s", result.GetError().c_str());
}

struct Submerged {
    float whole = 0, under = 0;
    Vec3 moment = Vec3::sZero();

    // `true_volume`, where given, corrects for the facets of a hull that stands in for something round.
    void add(const Shape &shape, Mat44Arg origin, Vec3Arg scale, const Plane &surface, float true_volume = 0) {
        float all = 0, part = 0;
        Vec3 centre = Vec3::sZero();
        shape.GetSubmergedVolume(origin.PreTranslated(scale * shape.GetCenterOfMass()), scale, surface, all, part,
                                 centre);
        float correction = true_volume > 0 && all > 0 ? true_volume / all : 1;
        whole += all * correction;
        if (part > 0) {
            under += part * correction;
            moment += part * correction * centre;
        }
    }
};

void add_ring(Array<Vec3> &points, float radius, float height) {
    for (int side = 0; side < ROUND_SIDES; side++) {
        float angle = 2 * JPH_PI * float(side) / ROUND_SIDES;
        points.emplace_back(radius * Cos(angle), height, radius * Sin(angle));
    }
}

} // namespace

void build_unit_hulls(backend &engine) {
    Array<Vec3> cylinder, dome = {Vec3::sAxisY()};
    add_ring(cylinder, 1, -1);
    add_ring(cylinder, 1, 1);
    for (int ring = 0; ring < DOME_RINGS; ring++) {
        float latitude = JPH_PI / 2 * float(ring) / DOME_RINGS;
        add_ring(dome, Cos(latitude), Sin(latitude));
    }
    engine.unit_cylinder = ConvexHullShapeSettings(cylinder, 0).Create().Get();
    engine.unit_dome = ConvexHullShapeSettings(dome, 0).Create().Get();
}

backend_shape *backend_build_shape(backend_part *parts, size_t count) {
    auto shape = std::make_unique<backend_shape>();
    StaticCompoundShapeSettings compound;
    for (size_t i = 0; i < count; i++) {
        Shape::ShapeResult leaf = build_leaf(parts[i]);
        if (leaf.HasError()) {
            note_failure(parts[i], leaf);
            continue;
        }
        const snw_shape_part &form = parts[i].form;
        leaf.Get()->SetUserData(uint64_t(shape->leaves.size()) << 32 | form.material);
        shape->leaves.push_back({leaf.Get().GetPtr(), form.pose});
        compound.AddShape(to_jolt(form.pose.position), to_jolt(form.pose.rotation), leaf.Get());
    }
    if (shape->leaves.empty())
        return nullptr;
    // Of a single part, Jolt makes no compound.
    Shape::ShapeResult whole = compound.Create();
    if (whole.HasError()) {
        for (size_t i = 0; i < count; i++)
            note_failure(parts[i], whole);
        return nullptr;
    }
    shape->whole = whole.Get();
    return shape.release();
}

void backend_release_shape(backend_shape *shape) {
    delete shape;
}

backend_mass backend_get_shape_mass(const backend_shape *shape) {
    MassProperties properties = shape->whole->GetMassProperties();
    backend_mass mass = {properties.mMass, from_jolt(shape->whole->GetCenterOfMass()), {}};
    for (uint row = 0; row < 3; row++)
        for (uint column = 0; column < 3; column++)
            mass.inertia[row][column] = properties.mInertia(row, column);
    return mass;
}

void backend_visit_triangles(const backend_shape *shape, uint32_t part, backend_triangle_visitor *visit,
                             void *context) {
    constexpr int BATCH = Shape::cGetTrianglesMinTrianglesRequested;
    const backend_shape::Leaf &leaf = shape->leaves[part];
    Shape::GetTrianglesContext walk;
    leaf.shape->GetTrianglesStart(walk, AABox(Vec3::sZero(), float(10 * SNW_MAX_COORDINATE_M)),
                                  to_jolt(leaf.pose) * leaf.shape->GetCenterOfMass(), to_jolt(leaf.pose.rotation),
                                  Vec3::sOne());
    Float3 points[3 * BATCH];
    for (int count = 0; (count = leaf.shape->GetTrianglesNext(walk, BATCH, points)) > 0;)
        for (int i = 0; i < count; i++) {
            snw_vec3 corners[3];
            for (int corner = 0; corner < 3; corner++)
                corners[corner] = from_jolt(Vec3(points[3 * i + corner]));
            visit(context, corners);
        }
}

// Jolt would take a capsule or a cylinder for its bounding box.
double backend_measure_submerged(const backend *engine, const backend_shape *shape, uint32_t part, snw_pose pose,
                                 snw_vec3 plane_normal, double *out_whole_volume, snw_vec3 *out_centre) {
    const Shape &leaf = *shape->leaves[part].shape;
    Mat44 origin = to_jolt(pose) * to_jolt(shape->leaves[part].pose);
    Plane surface(to_jolt(plane_normal), 0);
    Submerged sum;
    if (leaf.GetSubType() == EShapeSubType::Capsule) {
        const auto &capsule = static_cast<const CapsuleShape &>(leaf);
        float radius = capsule.GetRadius(), half = capsule.GetHalfHeightOfCylinder(), disc = JPH_PI * radius * radius;
        sum.add(*engine->unit_cylinder, origin, Vec3(radius, half, radius), surface, disc * 2 * half);
        for (float end : {-1.0F, 1.0F})
            sum.add(*engine->unit_dome, origin.PreTranslated(Vec3(0, end * half, 0)),
                    Vec3(end * radius, end * radius, radius), surface, disc * radius * 2 / 3);
    } else if (leaf.GetSubType() == EShapeSubType::Cylinder) {
        sum.add(*engine->unit_cylinder, origin, leaf.GetLocalBounds().GetExtent(), surface, leaf.GetVolume());
    } else {
        sum.add(leaf, origin, Vec3::sOne(), surface);
    }
    *out_whole_volume = sum.whole;
    *out_centre = from_jolt(sum.under > 0 ? sum.moment / sum.under : Vec3::sZero());
    return sum.under;
}

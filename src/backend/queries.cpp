// Casts and overlaps. Query shapes live on the stack, and ties go to the lowest slot, whatever the tree's order.
#include "backend/awake_links.hpp"

#include <Jolt/Geometry/RayAABox.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

#include <algorithm>
#include <cmath>

using namespace JPH;

namespace {

constexpr float LEAST_HALF_LENGTH_M = 1e-5F;
constexpr float FAR_HIT_M = 5, RETRY_SHARE = 0.02F;

uint32_t layers_for(const snw_filter &filter) {
    uint32_t layers = 0;
    if (!(filter.flags & SNW_SKIP_STATIC))
        layers |= layer_bit(BACKEND_LAYER_STATIC);
    if (!(filter.flags & SNW_SKIP_KINEMATIC) || !(filter.flags & SNW_SKIP_DYNAMIC))
        layers |= layer_bit(BACKEND_LAYER_MOVING);
    if (!(filter.flags & SNW_SKIP_BONES) || !(filter.flags & SNW_SKIP_DYNAMIC))
        layers |= layer_bit(BACKEND_LAYER_LINK_AWAKE) | layer_bit(BACKEND_LAYER_LINK_ASLEEP);
    if (!(filter.flags & SNW_SKIP_WALKERS))
        layers |= layer_bit(BACKEND_LAYER_WALKER);
    if (filter.flags & SNW_FIND_SENSORS)
        layers |= layer_bit(BACKEND_LAYER_SENSOR);
    return layers;
}

class UserFilter final : public BodyFilter {
  public:
    explicit UserFilter(const snw_filter &wanted) : filter(wanted) {}
    bool ShouldCollideLocked(const Body &body) const override {
        return passes_skips(body) && (filter.accept == nullptr || filter.accept(filter.context, {slot_of(body), 0}, 0));
    }

  private:
    bool passes_skips(const Body &body) const {
        if (filter.skip_body.generation && slot_of(body) == filter.skip_body.slot)
            return false;
        if (filter.skip_character && character_of(body) == filter.skip_character)
            return false;
        if (body.GetObjectLayer() == BACKEND_LAYER_LINK_AWAKE || body.GetObjectLayer() == BACKEND_LAYER_LINK_ASLEEP)
            return !(filter.flags & (is_scenery(body) ? SNW_SKIP_DYNAMIC : SNW_SKIP_BONES));
        return body.GetObjectLayer() != BACKEND_LAYER_MOVING ||
               !(filter.flags & (body.IsDynamic() ? SNW_SKIP_DYNAMIC : SNW_SKIP_KINEMATIC));
    }

    snw_filter filter;
};

// For Jolt's own search, in which awake links are not where they belong.
class WithoutAwakeLinks final : public BodyFilter {
  public:
    WithoutAwakeLinks(const backend &owner, const BodyFilter &wanted) : engine(owner), filter(wanted) {}
    bool ShouldCollide(const BodyID &id) const override {
        return !is_in_link_set(engine, id.GetIndex()) && filter.ShouldCollide(id);
    }
    bool ShouldCollideLocked(const Body &body) const override { return filter.ShouldCollideLocked(body); }

  private:
    const backend &engine;
    const BodyFilter &filter;
};

// Runs `test` on the shape of each awake link that a box may touch as it travels.
template <class Test>
void test_awake_links(const backend &engine, uint32_t layer_bits, const BodyFilter &filter, const AABox &box,
                      Vec3Arg travel, Test test) {
    RayInvDirection inverse(travel);
    Vec3 start = box.GetCenter(), extent = box.GetExtent();
    for_each_awake_link(
        engine, layer_bits,
        [&](const AABox &bounds) { return RayAABox(start, inverse, bounds.mMin - extent, bounds.mMax + extent) <= 1; },
        [&](uint32_t slot) {
            if (filter.ShouldCollide(engine.body(slot).GetID()) && filter.ShouldCollideLocked(engine.body(slot)))
                test(placed_shape_of(engine, slot));
        });
}

class Probe {
  public:
    explicit Probe(const backend_probe &given) {
        snw_vec3 a = given.pose.position, b = given.end;
        if (given.shape != nullptr || given.size.x > 0) {
            chosen = given.shape != nullptr ? given.shape->whole.GetPtr() : &box.emplace(to_jolt(given.size) / 2, 0.0F);
            placed = to_jolt(given.pose).PreTranslated(chosen->GetCenterOfMass());
        } else {
            Vec3 axis = to_jolt(snw_vec3{b.x - a.x, b.y - a.y, b.z - a.z});
            bool is_round = axis.Length() / 2 < LEAST_HALF_LENGTH_M;
            if (is_round)
                chosen = &sphere.emplace(float(given.radius));
            else
                chosen = &capsule.emplace(axis.Length() / 2, float(given.radius));
            placed = RMat44::sRotationTranslation(is_round ? Quat::sIdentity() : Quat::sFromTo(Vec3::sAxisY(), axis),
                                                  to_jolt(snw_vec3{(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2}));
        }
        if (given.shape == nullptr)
            chosen->SetEmbedded();
    }
    const Shape *shape() const { return chosen; }
    RVec3 origin() const { return placed.GetTranslation(); }
    RMat44 transform() const { return placed; }

  private:
    RMat44 placed;
    std::optional<SphereShape> sphere;
    std::optional<CapsuleShape> capsule;
    std::optional<BoxShape> box;
    const Shape *chosen = nullptr;
};

snw_hit make_hit(const backend &engine, BodyID id, const SubShapeID &leaf, RVec3Arg point, Vec3Arg normal,
                 double distance) {
    const Shape &shape = *engine.body(id.GetIndex()).GetShape();
    return {{id.GetIndex(), 0}, part_of(shape, leaf), material_of(shape, leaf),
            from_jolt(point),   from_jolt(normal),    distance};
}

BodyID body_of(const RayCastResult &result) {
    return result.mBodyID;
}
BodyID body_of(const ShapeCastResult &result) {
    return result.mBodyID2;
}
bool is_leaving(const RayCastResult &, Vec3Arg) {
    return false;
}
bool is_leaving(const ShapeCastResult &result, Vec3Arg travel) {
    return result.mFraction <= 0 && result.mPenetrationAxis.Dot(travel) <= 0;
}

template <class Collector> class FirstHit final : public Collector {
  public:
    using Result = typename Collector::ResultType;

    explicit FirstHit(Vec3Arg along) : travel(along) {}
    void AddHit(const Result &result) override {
        float order = result.GetEarlyOutFraction();
        if (is_leaving(result, travel) ||
            (found && (order > best_order || (order == best_order && !(body_of(result) < body_of(best))))))
            return;
        best = result;
        best_order = order;
        found = true;
        // Just past the hit, so that equal hits still come in.
        this->ResetEarlyOutFraction(std::max(std::nextafter(order, FLT_MAX), FLT_MIN));
    }

    Result best;
    bool found = false;

  private:
    Vec3 travel;
    float best_order = 0;
};

// Keeps each body's deepest contact, and hands it on when the body is done.
class DeepestPerBody final : public CollideShapeCollector {
  public:
    DeepestPerBody(const backend &owner, RVec3Arg base, backend_hit_visitor *visitor, void *visitor_context)
        : engine(owner), origin(base), visit(visitor), context(visitor_context) {}
    void AddHit(const CollideShapeResult &result) override {
        if (found && -result.mPenetrationDepth >= deepest.distance_m)
            return;
        found = true;
        deepest = make_hit(engine, result.mBodyID2, result.mSubShapeID2, origin + result.mContactPointOn2,
                           -result.mPenetrationAxis.NormalizedOr(-Vec3::sAxisY()), -result.mPenetrationDepth);
    }
    void OnBodyEnd() override {
        if (found)
            visit(context, &deepest);
        found = false;
    }

  private:
    const backend &engine;
    RVec3 origin;
    backend_hit_visitor *visit;
    void *context;
    snw_hit deepest = {};
    bool found = false;
};

void collide(const backend &engine, const Shape &shape, RMat44Arg transform, double margin, uint32_t layer_bits,
             const BodyFilter &filter, backend_hit_visitor *visit, void *context) {
    CollideShapeSettings settings;
    settings.mMaxSeparationDistance = float(margin);
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    RVec3 origin = transform.GetTranslation();
    DeepestPerBody collector(engine, origin, visit, context);
    LayerFilter layers(layer_bits);
    engine.system.GetNarrowPhaseQueryNoLock().CollideShape(&shape, Vec3::sOne(), transform, settings, origin, collector,
                                                           layers, layers, WithoutAwakeLinks(engine, filter));
    AABox bounds = shape.GetWorldSpaceBounds(transform, Vec3::sOne());
    bounds.ExpandBy(Vec3::sReplicate(settings.mMaxSeparationDistance));
    test_awake_links(engine, layer_bits, filter, bounds, Vec3::sZero(), [&](const TransformedShape &link) {
        link.CollideShape(&shape, Vec3::sOne(), transform, settings, origin, collector);
        collector.OnBodyEnd();
    });
}

struct SortedHits {
    snw_hit *hits;
    size_t capacity, count;
};

void insert_sorted(void *context, const snw_hit *hit) {
    auto &list = *static_cast<SortedHits *>(context);
    auto precedes = [hit](const snw_hit &other) {
        return hit->distance_m != other.distance_m ? hit->distance_m < other.distance_m
                                                   : hit->body.slot < other.body.slot;
    };
    size_t place = list.count;
    for (; place > 0 && precedes(list.hits[place - 1]); place--)
        if (place < list.capacity)
            list.hits[place] = list.hits[place - 1];
    if (place < list.capacity)
        list.hits[place] = *hit;
    list.count = std::min(list.count + 1, list.capacity);
}

bool cast_ray(const backend &engine, snw_vec3 from, Vec3Arg travel, const snw_filter &filter, snw_hit &hit) {
    RRayCast ray(to_jolt(from), travel);
    RayCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    FirstHit<CastRayCollector> first(travel);
    LayerFilter layers(layers_for(filter));
    UserFilter wanted(filter);
    engine.system.GetNarrowPhaseQueryNoLock().CastRay(ray, settings, first, layers, layers,
                                                      WithoutAwakeLinks(engine, wanted));
    test_awake_links(engine, layers_for(filter), wanted, AABox(ray.mOrigin, 0.0F), travel,
                     [&](const TransformedShape &link) { link.CastRay(ray, settings, first); });
    if (!first.found)
        return false;
    RayCastResult best = first.best;
    TransformedShape struck = placed_shape_of(engine, best.mBodyID.GetIndex());
    RVec3 point = ray.GetPointOnRay(best.mFraction);
    // On round shapes Jolt's error grows with the square of the distance, so a far hit is cast again from nearby.
    if (best.mFraction * travel.Length() > FAR_HIT_M) {
        float margin = RETRY_SHARE * best.mFraction;
        RRayCast last_stretch(ray.GetPointOnRay(best.mFraction - margin), 2 * margin * travel);
        RayCastResult exact;
        if (struck.CastRay(last_stretch, exact)) {
            point = last_stretch.GetPointOnRay(exact.mFraction);
            best.mFraction += margin * (2 * exact.mFraction - 1);
            best.mSubShapeID2 = exact.mSubShapeID2;
        }
    }
    Vec3 normal = struck.GetWorldSpaceSurfaceNormal(best.mSubShapeID2, point);
    if (normal.IsNaN())
        normal = Vec3::sAxisY();
    hit = make_hit(engine, best.mBodyID, best.mSubShapeID2, point,
                   best.mFraction > 0 && normal.Dot(travel) > 0 ? -normal : normal, best.mFraction * travel.Length());
    return true;
}

} // namespace

bool backend_cast(const backend *engine, const backend_probe *given, snw_vec3 travel, const snw_filter *filter,
                  snw_hit *out_hit) {
    Vec3 along = to_jolt(travel);
    if (given->shape == nullptr && given->size.x == 0 && given->radius == 0)
        return cast_ray(*engine, given->pose.position, along, *filter, *out_hit);
    Probe probe(*given);
    ShapeCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mUseShrunkenShapeAndConvexRadius = true;
    settings.mReturnDeepestPoint = true;
    FirstHit<CastShapeCollector> first(along);
    LayerFilter layers(layers_for(*filter));
    UserFilter wanted(*filter);
    RShapeCast cast(probe.shape(), Vec3::sOne(), probe.transform(), along);
    engine->system.GetNarrowPhaseQueryNoLock().CastShape(cast, settings, probe.origin(), first, layers, layers,
                                                         WithoutAwakeLinks(*engine, wanted));
    test_awake_links(*engine, layers_for(*filter), wanted, cast.mShapeWorldBounds, along,
                     [&](const TransformedShape &link) { link.CastShape(cast, settings, probe.origin(), first); });
    if (first.found)
        *out_hit = make_hit(
            *engine, first.best.mBodyID2, first.best.mSubShapeID2, probe.origin() + first.best.mContactPointOn2,
            -first.best.mPenetrationAxis.NormalizedOr(-Vec3::sAxisY()), first.best.mFraction * along.Length());
    return first.found;
}

size_t backend_overlap(const backend *engine, const backend_probe *given, const snw_filter *filter, snw_hit *out_hits,
                       size_t capacity) {
    Probe probe(*given);
    SortedHits list = {out_hits, capacity, 0};
    collide(*engine, *probe.shape(), probe.transform(), 0, layers_for(*filter), UserFilter(*filter), insert_sorted,
            &list);
    return list.count;
}

void backend_visit_touching(const backend *engine, uint32_t slot, uint32_t layer_bits, double margin,
                            backend_hit_visitor *visit, void *context) {
    const Body &body = engine->body(slot);
    collide(*engine, *body.GetShape(),
            RMat44::sRotationTranslation(rotation_of(*engine, slot), centre_of(*engine, slot)), margin, layer_bits,
            IgnoreSingleBodyFilter(body.GetID()), visit, context);
}

void backend_visit_touching_capsule(const backend *engine, snw_vec3 a, snw_vec3 b, double radius, uint32_t layer_bits,
                                    backend_hit_visitor *visit, void *context) {
    Probe probe({nullptr, {a, {0, 0, 0, 1}}, {}, b, radius});
    collide(*engine, *probe.shape(), probe.transform(), 0, layer_bits, BodyFilter(), visit, context);
}

void backend_visit_region(const backend *engine, snw_vec3 min, snw_vec3 max, uint32_t layer_bits,
                          backend_slot_visitor *visit, void *context) {
    // The tree's boxes only ever widen between rebuilds, so each body's own bounds decide.
    struct Visitor final : CollideShapeBodyCollector {
        void AddHit(const BodyID &id) override {
            if (!is_in_link_set(*engine, id.GetIndex()) &&
                engine->body(id.GetIndex()).GetWorldSpaceBounds().Overlaps(box))
                visit(context, id.GetIndex());
        }
        const backend *engine = nullptr;
        AABox box;
        backend_slot_visitor *visit = nullptr;
        void *context = nullptr;
    } visitor;
    visitor.engine = engine;
    visitor.box = AABox(to_jolt(min), to_jolt(max));
    visitor.visit = visit;
    visitor.context = context;
    LayerFilter layers(layer_bits);
    engine->system.GetBroadPhaseQuery().CollideAABox(visitor.box, visitor, layers, layers);
    for_each_awake_link(
        *engine, layer_bits, [&](const AABox &bounds) { return bounds.Overlaps(visitor.box); },
        [&](uint32_t slot) {
            if (bounds_of(*engine, slot).Overlaps(visitor.box))
                visit(context, slot);
        });
}

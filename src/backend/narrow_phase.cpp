// What Jolt's step needs beyond its own narrow phase: flush seams, and kinematic bodies that outrun it.
//
// Jolt sweeps a fast prop, but not a fast kinematic body, which would pass through whatever is thinner than its travel
// in a step. So such a body's bounds are widened for the step, and each prop that it may reach gets speculative
// contacts where the two would first meet.
#include "backend/seams.hpp"

#include <Jolt/Physics/Collision/BroadPhase/BroadPhase.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>

#include <algorithm>
#include <cmath>

using namespace JPH;

namespace {

// Under Jolt's speculative contact distance of 2 cm, so that nothing is missed between two samples.
constexpr float SAMPLE_SPACING_M = 0.015F;
constexpr float TOUCHING_M = 0.002F;
constexpr int MOST_SAMPLES = 1024;
constexpr uint POINTS_IN_A_MANIFOLD = 4;

float radius_of(const Body &body) {
    AABox bounds = body.GetShape()->GetLocalBounds();
    return Vec3::sMax(bounds.mMin.Abs(), bounds.mMax.Abs()).Length();
}

Mat44 advanced(const Body &body, Mat44Arg transform, float time_s) {
    Vec3 spin = body.GetAngularVelocity();
    Quat turn = Quat::sRotation(spin.NormalizedOr(Vec3::sAxisY()), spin.Length() * time_s);
    Mat44 moved = Mat44::sRotation(turn) * transform.GetRotation();
    moved.SetTranslation(transform.GetTranslation() + body.GetLinearVelocity() * time_s);
    return moved;
}

// Takes hits that are `time_s` ahead. Where the two touch then, it passes on each point with the gap that closes in
// that time. A near miss gives no contact, as it would if the nearest points were taken for planes.
struct FutureCollector final : CollideShapeCollector {
    FutureCollector(const Body &prop_body, const Body &bat_body, float whole_step_s,
                    CollideShapeCollector &next_collector)
        : prop(prop_body), bat(bat_body), next(next_collector), step_s(whole_step_s) {}

    float closing_speed(Vec3Arg point, Vec3Arg axis) const {
        RVec3 in_world = prop.GetCenterOfMassPosition() + point;
        return (prop.GetPointVelocity(in_world) - bat.GetPointVelocity(in_world)).Dot(axis);
    }

    void AddHit(const CollideShapeResult &hit) override {
        Vec3 local_axis = hit.mPenetrationAxis.NormalizedOr(Vec3::sAxisY()), axis = to_then.Multiply3x3(local_axis);
        float gap = -hit.mPenetrationDepth, closing = closing_speed(back_to_start * hit.mContactPointOn1, axis);
        bool is_blow = closing * step_s > TOUCHING_M;
        if (gap > TOUCHING_M && is_blow)
            advance_s = std::min(advance_s, gap / closing);
        if (gap > TOUCHING_M || (time_s > 0 && !is_blow))
            return;
        has_met |= is_blow;
        ContactPoints on_prop, on_bat;
        ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, local_axis, SAMPLE_SPACING_M,
                                hit.mShape1Face, hit.mShape2Face, on_prop, on_bat);
        if (on_prop.size() > POINTS_IN_A_MANIFOLD)
            PruneContactPoints(local_axis, on_prop, on_bat);
        for (uint i = 0; i < on_prop.size() && !next.ShouldEarlyOut(); i++) {
            Vec3 point = back_to_start * on_prop[i];
            float depth = (on_prop[i] - on_bat[i]).Dot(local_axis) - closing_speed(point, axis) * time_s;
            next.AddHit({point, point - axis * depth, axis, depth, hit.mSubShapeID1, hit.mSubShapeID2, hit.mBodyID2});
        }
    }

    const Body &prop, &bat;
    CollideShapeCollector &next;
    Mat44 back_to_start = Mat44::sIdentity(), to_then = Mat44::sIdentity();
    float step_s, time_s = 0, advance_s = 0;
    bool has_met = false;
};

// False where the two are slow enough for Jolt's own contacts.
bool sweep_pair(const backend &engine, const Body &prop, const Body &bat, Mat44Arg prop_transform,
                Mat44Arg bat_transform, const CollideShapeSettings &settings, CollideShapeCollector &collector) {
    float step_s = engine.step_s;
    Vec3 relative = prop.GetLinearVelocity() - bat.GetPointVelocity(prop.GetCenterOfMassPosition());
    float travel = (relative.Length() + bat.GetAngularVelocity().Length() * radius_of(prop)) * step_s;
    if (!(travel > SAMPLE_SPACING_M))
        return false;
    FutureCollector future(prop, bat, step_s, collector);
    for (int sample = 0; sample < MOST_SAMPLES && future.time_s < step_s && !future.has_met; sample++) {
        future.advance_s = step_s * SAMPLE_SPACING_M / travel;
        // The prop is moved as the bat sees it, so the bat stays where the search for seams finds it.
        future.to_then = advanced(bat, bat_transform, future.time_s) * bat_transform.InversedRotationTranslation();
        Mat44 prop_then = future.to_then.InversedRotationTranslation() * advanced(prop, prop_transform, future.time_s);
        future.back_to_start = prop_transform * prop_then.InversedRotationTranslation();
        SeamCollector seams(engine, *prop.GetShape(), prop_then, bat, prop.GetCenterOfMassPosition(), future);
        CollisionDispatch::sCollideShapeVsShape(prop.GetShape(), bat.GetShape(), Vec3::sOne(), Vec3::sOne(), prop_then,
                                                bat_transform, SubShapeIDCreator(), SubShapeIDCreator(), settings,
                                                seams);
        future.time_s += future.advance_s;
    }
    return true;
}

} // namespace

float top_point_speed(const Body &body) {
    return body.GetLinearVelocity().Length() + body.GetAngularVelocity().Length() * radius_of(body);
}

void widen_fast_kinematic_bodies(backend &engine) {
    auto &broad_phase = static_cast<BroadPhase &>(const_cast<BroadPhaseQuery &>(engine.system.GetBroadPhaseQuery()));
    const BodyID *awake = engine.system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (uint32_t i = 0, count = backend_count_awake(&engine); i < count; i++) {
        Body &body = engine.body(awake[i].GetIndex());
        if (!body.IsKinematic() || !(top_point_speed(body) * engine.step_s > SAMPLE_SPACING_M))
            continue;
        // The step sets the true bounds again, when it moves the body.
        auto &bounds = const_cast<AABox &>(body.GetWorldSpaceBounds());
        AABox later = bounds;
        later.Translate(body.GetLinearVelocity() * engine.step_s);
        bounds.Encapsulate(later);
        bounds.ExpandBy(
            Vec3::sReplicate(std::min(body.GetAngularVelocity().Length() * engine.step_s, 2.0F) * radius_of(body)));
        BodyID id = body.GetID();
        broad_phase.NotifyBodiesAABBChanged(&id, 1, false);
        engine.bodies().InvalidateContactCache(id);
    }
}

void collide_in_step(const backend &engine, const Body &prop, const Body &other, Mat44Arg prop_transform,
                     Mat44Arg other_transform, const CollideShapeSettings &settings, CollideShapeCollector &collector) {
    if (other.IsKinematic() && other.IsActive() &&
        sweep_pair(engine, prop, other, prop_transform, other_transform, settings, collector))
        return;
    SeamCollector seams(engine, *prop.GetShape(), prop_transform, other, prop.GetCenterOfMassPosition(), collector);
    CollisionDispatch::sCollideShapeVsShape(prop.GetShape(), other.GetShape(), Vec3::sOne(), Vec3::sOne(),
                                            prop_transform, other_transform, SubShapeIDCreator(), SubShapeIDCreator(),
                                            settings, other.IsDynamic() ? collector : seams);
}

// Stock Jolt, with nothing of Sinew's in its step.
#include "backend/jolt.hpp"

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

#include "frame/crowd.h"
#include "peers/jolt.h"

#include <vector>

using namespace JPH;

namespace {

constexpr float EDGE_RADIUS_M = 0.005F, SLOP_M = 0.002F;
constexpr ObjectLayer GROUND = 0, LOOSE = 1, FIRST_MAN = 2;

// Bodies in the same man's layer pass through one another, unless `collides_with_itself`.
struct Engine : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
    Engine(int thread_count, bool movers_collide) : crowded(movers_collide) {
        system.Init(8192, 0, 65536, 32768, *this, *this, *this);
        PhysicsSettings settings;
        settings.mPenetrationSlop = SLOP_M;
        system.SetPhysicsSettings(settings);
        if (thread_count > 1)
            jobs = std::make_unique<JobSystemThreadPool>(cMaxPhysicsJobs, cMaxPhysicsBarriers, thread_count - 1);
        else
            jobs = std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
    }
    uint GetNumBroadPhaseLayers() const override { return 2; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(layer != GROUND); }
    bool ShouldCollide(ObjectLayer, BroadPhaseLayer tree) const override { return crowded || tree.GetValue() == 0; }
    bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override {
        return a != b || a == LOOSE || collides_with_itself;
    }

    Body *add(BodyCreationSettings settings, double mass_kg) {
        settings.mMotionType = mass_kg > 0 ? EMotionType::Dynamic : EMotionType::Static;
        settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        settings.mMassPropertiesOverride.mMass = float(mass_kg);
        Body *body = system.GetBodyInterfaceNoLock().CreateBody(settings);
        system.GetBodyInterfaceNoLock().AddBody(body->GetID(), EActivation::Activate);
        return body;
    }
    void step(double step_s, int substeps) { system.Update(float(step_s), substeps, &scratch, jobs.get()); }

    bool crowded, collides_with_itself = false;
    PhysicsSystem system;
    TempAllocatorImpl scratch{64 << 20};
    std::unique_ptr<JobSystem> jobs;
};

BodyCreationSettings place(const Shape *shape, const snw_pose &pose, ObjectLayer layer, double friction) {
    BodyCreationSettings settings(shape, to_jolt(pose.position), to_jolt(pose.rotation), EMotionType::Dynamic, layer);
    settings.mFriction = float(friction);
    return settings;
}

// It is made once, as a sweep of settings makes hundreds of worlds.
const Shape *mesh_floor() {
    static const RefConst<Shape> floor = [] {
        TriangleList triangles;
        for (uint32_t i = 0; i < FLOOR_TRIANGLES; i++)
            triangles.emplace_back(to_jolt(floor_point(floor_corner(i, 0))), to_jolt(floor_point(floor_corner(i, 1))),
                                   to_jolt(floor_point(floor_corner(i, 2))));
        return MeshShapeSettings(triangles).Create().Get();
    }();
    return floor;
}

MotorSettings make_motor(const crowd_def &def, double strength_n_m) {
    MotorSettings motor(float(def.spring), float(def.damping), 0, float(strength_n_m));
    if (def.motor == JOLT_STIFFNESS_MOTOR)
        motor.mSpringSettings = SpringSettings(ESpringMode::StiffnessAndDamping, float(def.spring * strength_n_m),
                                               float(def.damping * strength_n_m));
    return motor;
}

struct Crowd final : Engine {
    explicit Crowd(const crowd_def &given)
        : Engine(given.thread_count, given.limp || given.self_collision), def(given) {
        collides_with_itself = def.self_collision;
        for (int link = 1; link < MAN_LINKS; link++)
            jointed->DisableCollision(link, man_link_at(link).parent);
        PhysicsSettings settings = system.GetPhysicsSettings();
        settings.mNumVelocitySteps =
            def.velocity_iterations ? uint(def.velocity_iterations) : settings.mNumVelocitySteps;
        system.SetPhysicsSettings(settings);
        const Shape *floor = def.on_mesh ? mesh_floor() : new BoxShape(Vec3(60, 1, 60), EDGE_RADIUS_M);
        add(place(floor, {{0, def.on_mesh ? 0.0 : -1.0, 0}, {0, 0, 0, 1}}, GROUND, MAN_FRICTION), 0);
        for (int man = 0; man < def.count; man++)
            for (int link = 0; link < MAN_LINKS; link++)
                add_link(man, link);
        system.OptimizeBroadPhase();
    }

    void add_link(int man, int link) {
        man_link part = man_link_at(link);
        snw_pose origin = def.places[man];
        BodyCreationSettings body =
            place(new BoxShape(to_jolt(part.half_size), EDGE_RADIUS_M),
                  {snw_transform(origin, part.centre), origin.rotation}, ObjectLayer(FIRST_MAN + man), MAN_FRICTION);
        body.mAllowSleeping = def.limp;
        if (def.self_collision)
            body.mCollisionGroup = CollisionGroup(jointed, man, link);
        links.push_back(add(body, part.mass_kg));
        joints.push_back(link > 0 ? join(*links[man * MAN_LINKS + part.parent], *links.back(), origin, link) : nullptr);
    }

    SwingTwistConstraint *join(Body &parent, Body &child, const snw_pose &origin, int link) {
        man_link part = man_link_at(link);
        Quat frame = to_jolt(snw_quat_mul(origin.rotation, man_joint_frame(link)));
        SwingTwistConstraintSettings settings;
        settings.mPosition1 = settings.mPosition2 = to_jolt(snw_transform(origin, part.pivot));
        settings.mTwistAxis1 = settings.mTwistAxis2 = frame.RotateAxisX();
        settings.mPlaneAxis1 = settings.mPlaneAxis2 = frame.RotateAxisY();
        settings.mNormalHalfConeAngle = settings.mPlaneHalfConeAngle = float(part.cone_rad);
        settings.mTwistMinAngle = -float(MAN_TWIST_RAD);
        settings.mTwistMaxAngle = float(MAN_TWIST_RAD);
        settings.mSwingMotorSettings = settings.mTwistMotorSettings = make_motor(def, part.strength_n_m);
        auto *joint = static_cast<SwingTwistConstraint *>(settings.Create(parent, child));
        if (!def.limp) {
            EMotorState state = def.motor == JOLT_VELOCITY_MOTOR ? EMotorState::Velocity : EMotorState::Position;
            joint->SetSwingMotorState(state);
            joint->SetTwistMotorState(state);
        }
        system.AddConstraint(joint);
        return joint;
    }

    void control(double time_s) {
        for (size_t i = 0; i < joints.size(); i++) {
            SwingTwistConstraint *joint = joints[i];
            if (!joint)
                continue;
            int link = int(i % MAN_LINKS);
            Quat parent = joint->GetBody1()->GetRotation(), child = joint->GetBody2()->GetRotation();
            Vec3 spin = parent * to_jolt(man_muscle_spin(link, time_s, from_jolt(parent), from_jolt(child)));
            joint->SetTargetAngularVelocityCS((child * joint->GetConstraintToBody2()).Conjugated() * spin);
            joint->SetTargetOrientationBS(to_jolt(man_squat(link, time_s + MAN_STEP_S)));
        }
    }

    crowd_def def;
    Ref<GroupFilterTable> jointed = new GroupFilterTable(MAN_LINKS);
    std::vector<Body *> links;
    std::vector<SwingTwistConstraint *> joints;
};

Crowd &crowd_of(void *context) {
    return *static_cast<Crowd *>(context);
}

snw_pose pose_of(const Body &body) {
    return {from_jolt(body.GetPosition()), from_jolt(body.GetRotation())};
}

} // namespace

const crowd_engine JOLT_CROWD = {
    [](const crowd_def *def) -> void * {
        backend_start();
        return new Crowd(*def);
    },
    [](void *crowd, double time_s) { crowd_of(crowd).control(time_s); },
    [](void *crowd) { crowd_of(crowd).step(MAN_STEP_S, crowd_of(crowd).def.substeps); },
    [](void *crowd, int man, int link) { return pose_of(*crowd_of(crowd).links[man * MAN_LINKS + link]); },
    [](void *crowd) { return crowd_of(crowd).system.GetNumActiveBodies(EBodyType::RigidBody) > 0; },
    [](void *crowd) { delete &crowd_of(crowd); },
};

struct jolt_props final : Engine {
    using Engine::Engine;
};

jolt_props *jolt_create_props(const snw_body_def *bodies, size_t count, int thread_count) {
    backend_start();
    auto *props = new jolt_props(thread_count, true);
    RefConst<Shape> shape;
    for (size_t i = 0; i < count; i++) {
        const snw_body_def &body = bodies[i];
        bool is_shared = i > 0 && body.shape == bodies[i - 1].shape;
        if (!is_shared && body.shape->kind == SNW_SHAPE_SPHERE)
            shape = new SphereShape(float(body.shape->radius_m));
        else if (!is_shared)
            shape = new BoxShape(to_jolt(body.shape->size_m) / 2, EDGE_RADIUS_M);
        BodyCreationSettings settings =
            place(shape, body.pose, body.motion == SNW_DYNAMIC ? LOOSE : GROUND, body.friction);
        settings.mMotionQuality = EMotionQuality::LinearCast;
        settings.mLinearDamping = float(body.linear_damping_per_s);
        settings.mAngularDamping = float(body.angular_damping_per_s);
        props->add(settings, body.mass_kg);
    }
    props->system.OptimizeBroadPhase();
    return props;
}

size_t jolt_step_props(jolt_props *props, double step_s, snw_pose *out_poses) {
    props->step(step_s, 1);
    size_t count = props->system.GetNumActiveBodies(EBodyType::RigidBody);
    const BodyID *awake = props->system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (size_t i = 0; i < count; i++)
        out_poses[i] = pose_of(*props->system.GetBodyLockInterfaceNoLock().TryGetBody(awake[i]));
    return count;
}

void jolt_destroy_props(jolt_props *props) {
    delete props;
}

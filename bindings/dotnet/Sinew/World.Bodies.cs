using System;
using static Sinew.Raw.Api;

namespace Sinew
{
    public sealed unsafe partial class World
    {
        /// <summary>Adds a body. The name is for warnings and errors.</summary>
        public BodyId CreateBody(Shape shape, BodyDef def, string? name = null)
        {
            using Lease self = handle.Open();
            using var pins = new Pins();
            ShapeDef form = shape.Describe(pins);
            def.Shape = &form;
            def.Name = pins.Add(name);
            BodyId result;
            Error error = default;
            error.ThrowIfFailed(snw_create_body(self, &def, &result, &error));
            return result;
        }

        /// <summary>Removes it, with its joints and mechanisms.</summary>
        public void Destroy(BodyId body)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_destroy_body(self, body, &error));
        }

        /// <summary>Its state after the last tick.</summary>
        public BodyInfo GetBody(BodyId body)
        {
            using Lease self = handle.Open();
            BodyInfo result;
            Error error = default;
            error.ThrowIfFailed(snw_get_body(self, body, &result, (nuint)sizeof(BodyInfo), &error));
            return result;
        }

        /// <summary>The def that would make it as it is now.</summary>
        public BodyDef GetBodyDef(BodyId body)
        {
            using Lease self = handle.Open();
            BodyDef result;
            Error error = default;
            error.ThrowIfFailed(snw_get_body_def(self, body, &result, (nuint)sizeof(BodyDef), &error));
            return result;
        }

        /// <summary>Changes its mass, material, damping and layers. Start from <see cref="GetBodyDef"/>.</summary>
        public void Configure(BodyId body, BodyDef def)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_configure_body(self, body, &def, &error));
        }

        /// <summary>Places it with no sweep, and keeps its velocity.</summary>
        public void Teleport(BodyId body, Pose pose)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_teleport_body(self, body, pose, &error));
        }

        /// <summary>Drives a kinematic body to a pose, pushing what it meets.</summary>
        public void Move(BodyId body, Pose target, double seconds)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_move_body(self, body, target, seconds, &error));
        }

        /// <summary>In metres and radians a second.</summary>
        public void SetVelocity(BodyId body, Vec3 velocity, Vec3 spin = default)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_set_body_velocity(self, body, velocity, spin, &error));
        }

        /// <summary>In newton seconds, at a point in the world.</summary>
        public void AddImpulse(BodyId body, Vec3 impulse, Vec3 point)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_add_impulse(self, body, impulse, point, &error));
        }

        /// <summary>Gives it handles. The strength multiplies that of an arm that holds it.</summary>
        public void SetGrips(BodyId body, ReadOnlySpan<GripDef> grips, double strength = 1, bool gripsOnly = false)
        {
            using Lease self = handle.Open();
            using var pins = new Pins();
            GripDef* first = pins.Add(grips.ToArray());
            ItemDef item = ItemDef.Default;
            item.Grips = (GripDef**)pins.Add(new IntPtr[grips.Length]);
            for (int i = 0; i < grips.Length; i++)
                item.Grips[i] = first + i;
            item.GripCount = (nuint)grips.Length;
            item.Strength = strength;
            item.GripsOnly = gripsOnly;
            Error error = default;
            error.ThrowIfFailed(snw_set_item(self, body, &item, &error));
        }

        /// <summary>Joins two bodies at a frame in the world, whose X is the axis. A parent of <c>default</c> is the world.</summary>
        public JointId CreateJoint(BodyId parent, BodyId child, Pose frame, JointDef def)
        {
            using Lease self = handle.Open();
            JointId result;
            Error error = default;
            error.ThrowIfFailed(snw_place_joint(self, parent, child, frame, &def, &error));
            error.ThrowIfFailed(snw_create_joint(self, parent, child, &def, &result, &error));
            return result;
        }

        /// <summary>Its position, speed and load after the last tick.</summary>
        public JointInfo GetJoint(JointId joint)
        {
            using Lease self = handle.Open();
            JointInfo result;
            Error error = default;
            error.ThrowIfFailed(snw_get_joint(self, joint, &result, (nuint)sizeof(JointInfo), &error));
            return result;
        }

        /// <summary>Removes it.</summary>
        public void Destroy(JointId joint)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_destroy_joint(self, joint, &error));
        }

        /// <summary>Adds a socket, a blade or a latch. A socket may be on a bone, such as a player's "pelvis".</summary>
        public MechanismId CreateMechanism(MechanismDef def, string? bone = null)
        {
            using Lease self = handle.Open();
            using var pins = new Pins();
            def.Bone = pins.Add(bone);
            MechanismId result;
            Error error = default;
            error.ThrowIfFailed(snw_create_mechanism(self, &def, &result, &error));
            return result;
        }

        /// <summary>Removes it, and lets go of what it holds.</summary>
        public void Destroy(MechanismId mechanism)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_destroy_mechanism(self, mechanism, &error));
        }
    }
}

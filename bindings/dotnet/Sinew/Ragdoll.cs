using System;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>A limp, powered or keyframed body for a rig. It lasts until it, or its world, is disposed of.</summary>
    public sealed unsafe class Ragdoll : IDisposable
    {
        private readonly Handle world;

        /// <summary>It starts in the given pose, which is in the world, or else in the T-pose at the def's.</summary>
        public Ragdoll(World world, RagdollDef def, Rig rig, BodyPose? start = null)
        {
            this.world = (Handle)world.Handle;
            using Lease self = this.world.Open(), body = ((Handle)rig.Handle).Open();
            BodyPose seed = start.GetValueOrDefault();
            def.Rig = body;
            def.Seed = start.HasValue ? &seed : null;
            RagdollId made;
            Error error = default;
            error.ThrowIfFailed(snw_create_ragdoll(self, &def, &made, &error));
            Id = made;
        }

        /// <summary>For calls to <see cref="Raw.Api"/>.</summary>
        public RagdollId Id { get; }

        /// <summary>Keeps its pose and its speed.</summary>
        public void SetMode(RagdollMode mode)
        {
            using Lease self = world.Open();
            Error error = default;
            error.ThrowIfFailed(snw_set_ragdoll_mode(self, Id, mode, &error));
        }

        /// <summary>The pose to reach in this time, which is usually the frame's.</summary>
        public void Drive(in BodyPose target, double seconds)
        {
            using Lease self = world.Open();
            Error error = default;
            fixed (BodyPose* given = &target)
                error.ThrowIfFailed(snw_drive_ragdoll_pose(self, Id, given, seconds, &error));
        }

        /// <summary>Its pose, for <see cref="Rig.PoseJoints"/>.</summary>
        public void GetPose(out BodyPose pose)
        {
            using Lease self = world.Open();
            Error error = default;
            fixed (BodyPose* result = &pose)
                error.ThrowIfFailed(snw_get_ragdoll_pose(self, Id, result, &error));
        }

        /// <summary>Takes it out of its world.</summary>
        public void Dispose()
        {
            if (world.IsDisposed)
                return;
            using Lease self = world.Open();
            _ = snw_destroy_ragdoll(self, Id, null);
        }
    }
}

using System;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>A limp, powered, keyframed or balanced body for a rig. It lasts until it, or its world, is disposed of.</summary>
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

        /// <summary>Fades to a take's clip, which the world then keeps. With no take, it changes how the present one plays.</summary>
        public void Play(PlaybackDef def, Asset? take = null)
        {
            using Lease self = world.Open();
            def.Clip = Borrow(take);
            Error error = default;
            error.ThrowIfFailed(snw_play_ragdoll_clip(self, Id, &def, &error));
        }

        /// <summary>Turns a balanced one to face along a heading, unless that is zero. The pace multiplies its speed.</summary>
        public void Steer(Vec3 heading, double pace = 1)
        {
            using Lease self = world.Open();
            Error error = default;
            error.ThrowIfFailed(snw_steer_ragdoll(self, Id, heading, pace, &error));
        }

        /// <summary>How it balances. Get it, change it, and set it again.</summary>
        public BalanceTuning Tuning
        {
            get
            {
                using Lease self = world.Open();
                BalanceTuning result;
                Error error = default;
                error.ThrowIfFailed(snw_get_ragdoll_tuning(self, Id, &result, (nuint)sizeof(BalanceTuning), &error));
                return result;
            }
            set
            {
                using Lease self = world.Open();
                Error error = default;
                error.ThrowIfFailed(snw_tune_ragdoll(self, Id, &value, &error));
            }
        }

        /// <summary>The takes that it gets up by, which the world then keeps. For one that is null it has its own way.</summary>
        public void SetGetUps(Asset? fromFront, Asset? fromBack)
        {
            BalanceTuning tuning = Tuning;
            tuning.GetUpFromFront = Borrow(fromFront);
            tuning.GetUpFromBack = Borrow(fromBack);
            Tuning = tuning;
        }

        /// <summary>Its mode, the state of its balance, and the help that it has had.</summary>
        public RagdollInfo GetInfo()
        {
            using Lease self = world.Open();
            RagdollInfo result;
            Error error = default;
            error.ThrowIfFailed(snw_get_ragdoll(self, Id, &result, (nuint)sizeof(RagdollInfo), &error));
            return result;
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

        private IntPtr Borrow(Asset? take)
        {
            if (take == null)
                return IntPtr.Zero;
            using Lease asset = ((Handle)take.Handle).Open();
            IntPtr clip = snw_get_asset_info(asset)->Clip;
            if (clip == IntPtr.Zero)
                throw new SinewException(Status.BadArgument, "it was read as a body, and has no motion");
            // However often a take is played, the world keeps it once.
            world.Forget(take.Handle);
            world.Keep(take.Handle);
            return clip;
        }
    }
}

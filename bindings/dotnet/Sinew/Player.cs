using System;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>A physical body that a head, two hands and any body trackers drive. It lasts until it, or its world, is disposed of.</summary>
    public sealed unsafe class Player : IDisposable
    {
        private readonly Handle world;
        private readonly Handle? rig;

        /// <summary>The body appears under the first valid head pose. With no rig it is the "adult" mannequin.</summary>
        public Player(World world, PlayerDef def, Rig? rig = null)
        {
            this.world = (Handle)world.Handle;
            this.rig = (Handle?)rig?.Handle;
            using Lease self = this.world.Open();
            if (this.rig != null)
            {
                using Lease avatar = this.rig.Open();
                def.Rig = avatar;
                this.world.Keep(this.rig);
            }
            PlayerId made;
            Error error = default;
            Status status = snw_create_player(self, &def, &made, &error);
            if (status != Status.Ok && this.rig != null)
                this.world.Forget(this.rig);
            error.ThrowIfFailed(status);
            Id = made;
        }

        /// <summary>For calls to <see cref="Raw.Api"/>.</summary>
        public PlayerId Id { get; }

        /// <summary>How it moves and takes hold. Get it, change it, and set it again.</summary>
        public PlayerTuning Tuning
        {
            get
            {
                using Lease self = world.Open();
                PlayerTuning result;
                Error error = default;
                error.ThrowIfFailed(snw_get_player_tuning(self, Id, &result, (nuint)sizeof(PlayerTuning), &error));
                return result;
            }
            set
            {
                using Lease self = world.Open();
                Error error = default;
                error.ThrowIfFailed(snw_tune_player(self, Id, &value, &error));
            }
        }

        /// <summary>The trackers and controls, as they are at the end of the next frame.</summary>
        public void SetInput(in PlayerInput input)
        {
            using Lease self = world.Open();
            Error error = default;
            fixed (PlayerInput* given = &input)
                error.ThrowIfFailed(snw_set_player_input(self, Id, given, &error));
        }

        /// <summary>Its state. Draw from <see cref="PlayerInfo.DrawnOrigin"/> times the newest head pose.</summary>
        public PlayerInfo GetInfo()
        {
            using Lease self = world.Open();
            PlayerInfo result;
            Error error = default;
            error.ThrowIfFailed(snw_get_player(self, Id, &result, (nuint)sizeof(PlayerInfo), &error));
            return result;
        }

        /// <summary>What a hand holds, and what it could take.</summary>
        public HandState GetHand(Side side)
        {
            using Lease self = world.Open();
            HandState result;
            Error error = default;
            error.ThrowIfFailed(snw_get_player_hand(self, Id, side, &result, (nuint)sizeof(HandState), &error));
            return result;
        }

        /// <summary>The whole body, for <see cref="Rig.PoseJoints"/>. Scale the posed rig by <see cref="PlayerInfo.RigScale"/> about its pelvis.</summary>
        public void GetPose(out BodyPose pose)
        {
            using Lease self = world.Open();
            Error error = default;
            fixed (BodyPose* result = &pose)
                error.ThrowIfFailed(snw_get_player_pose(self, Id, result, &error));
        }

        /// <summary>Moves the play space, with the body and what it holds. Returns false where there is no room.</summary>
        public bool TryMove(Vec3 origin, double yaw)
        {
            using Lease self = world.Open();
            Error error = default;
            Status status = snw_move_player(self, Id, origin, yaw, &error);
            error.ThrowIfFailed(status == Status.NoRoom ? Status.Ok : status);
            return status == Status.Ok;
        }

        /// <summary>Puts a body into a hand, by its nearest grip. Opening the hand does not let go of one that is locked.</summary>
        public void Grab(Side side, BodyId body, bool locked = false)
        {
            using Lease self = world.Open();
            uint flags = SNW_GRAB_AT_ONCE | (locked ? SNW_GRAB_LOCKED : 0u);
            Error error = default;
            error.ThrowIfFailed(snw_grab(self, Id, side, body, SNW_NEAREST_GRIP, flags, &error));
        }

        /// <summary>Lets go.</summary>
        public void Release(Side side)
        {
            using Lease self = world.Open();
            Error error = default;
            error.ThrowIfFailed(snw_release(self, Id, side, &error));
        }

        /// <summary>Takes it out of its world.</summary>
        public void Dispose()
        {
            if (world.IsDisposed)
                return;
            using Lease self = world.Open();
            if (snw_destroy_player(self, Id, null) == Status.Ok && rig != null)
                world.Forget(rig);
        }
    }
}

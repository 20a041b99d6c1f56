using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>Trackers on the hips and the feet, as they are strapped on.</summary>
    public static unsafe class Trackers
    {
        /// <summary>
        /// Finds which of <see cref="PlayerInput.BodyTrackers"/> is which, and how each is strapped on. The person stands
        /// upright and looks ahead, with the feet under the hips. Give it the player's def and rig.
        /// </summary>
        public static TrackerMounts Calibrate(PlayerInput standing, PlayerDef def, Rig? rig = null)
        {
            if (rig != null)
            {
                using Lease avatar = ((Handle)rig.Handle).Open();
                def.Rig = avatar;
                return Calibrate(standing, def);
            }
            TrackerMounts result;
            Error error = default;
            error.ThrowIfFailed(snw_calibrate_trackers(&def, &standing, &result, &error));
            return result;
        }

        /// <summary>Turns the devices' poses, in the order of the calibration, into those of the hips and the ankles.</summary>
        public static void Apply(in TrackerMounts mounts, ref PlayerInput input)
        {
            Error error = default;
            fixed (TrackerMounts* given = &mounts)
            fixed (PlayerInput* changed = &input)
                error.ThrowIfFailed(snw_apply_tracker_mounts(given, changed, &error));
        }
    }
}

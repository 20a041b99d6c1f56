using System;
using System.Numerics;

namespace Sinew
{
    public partial struct Vec3
    {
        /// <summary>X is to the right, Y is up, and forward is -Z.</summary>
        public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        /// <summary>The same vector.</summary>
        public static implicit operator Vec3(Vector3 v) => new(v.X, v.Y, v.Z);

        /// <summary>The same vector, in single precision.</summary>
        public static explicit operator Vector3(Vec3 v) => new((float)v.X, (float)v.Y, (float)v.Z);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X:0.####}, {Y:0.####}, {Z:0.####})");
    }

    public partial struct Quat
    {
        /// <summary>The real part comes last.</summary>
        public Quat(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

        /// <summary>No rotation.</summary>
        public static Quat Identity => new(0, 0, 0, 1);

        /// <summary>The same rotation.</summary>
        public static implicit operator Quat(Quaternion q) => new(q.X, q.Y, q.Z, q.W);

        /// <summary>The same rotation, in single precision.</summary>
        public static explicit operator Quaternion(Quat q) => new((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
    }

    public partial struct Pose
    {
        /// <summary>A place and a rotation.</summary>
        public Pose(Vec3 position, Quat rotation) => (Position, Rotation) = (position, rotation);

        /// <summary>A place, with no rotation.</summary>
        public Pose(double x, double y, double z) : this(new Vec3(x, y, z), Quat.Identity) { }
    }

    public partial struct BodyId : IEquatable<BodyId>
    {
        /// <summary>Whether it names no body, as the default does.</summary>
        public readonly bool IsNone => Generation == 0;

        /// <summary>Whether both name one body.</summary>
        public static bool operator ==(BodyId a, BodyId b) => a.Equals(b);

        /// <summary>Whether they name different bodies.</summary>
        public static bool operator !=(BodyId a, BodyId b) => !a.Equals(b);

        /// <inheritdoc/>
        public readonly bool Equals(BodyId other) => Slot == other.Slot && Generation == other.Generation;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is BodyId other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(Slot, Generation);
    }
}

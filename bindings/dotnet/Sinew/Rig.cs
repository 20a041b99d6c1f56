using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>A joint of a skeleton at rest.</summary>
    public readonly struct Joint
    {
        /// <summary>The parent is an earlier joint, or -1. The pose is in that parent, in metres and with no scale.</summary>
        public Joint(string name, int parent, Pose rest) => (Name, Parent, Rest) = (name, parent, rest);

        /// <summary>It may be empty.</summary>
        public string Name { get; }

        /// <summary>An earlier joint, or -1.</summary>
        public int Parent { get; }

        /// <summary>In its parent.</summary>
        public Pose Rest { get; }
    }

    /// <summary>A humanoid skeleton. It never changes, and whatever uses it keeps it alive after it is disposed of.</summary>
    public sealed unsafe class Rig : IDisposable
    {
        private readonly Handle handle;

        /// <summary>From an engine's skeleton. The bones are found from its shape, so the names may be any.</summary>
        public Rig(ReadOnlySpan<Joint> joints) : this(Create(joints.ToArray())) { }

        internal Rig(Handle made)
        {
            handle = made;
            using Lease self = handle.Open();
            RigInfo* info = snw_get_rig_info(self);
            var joints = new Joint[info->JointCount];
            for (int i = 0; i < joints.Length; i++)
                joints[i] = new Joint(Utf8.Read(info->Joints[i].Name), info->Joints[i].Parent, info->Joints[i].Rest);
            Joints = Array.AsReadOnly(joints);
        }

        /// <summary>The <c>snw_rig</c>, for calls to <see cref="Raw.Api"/>.</summary>
        public SafeHandle Handle => handle;

        /// <summary>Parents come before their children.</summary>
        public IReadOnlyList<Joint> Joints { get; }

        /// <inheritdoc/>
        public void Dispose() => handle.Dispose();

        /// <summary>A built-in body: "adult", "child", "lanky" or "stocky". A stature of 0 keeps its own.</summary>
        public static Rig Mannequin(string name = "adult", double stature = 0)
        {
            Sinew.Handle.CheckVersion();
            using var pins = new Pins();
            IntPtr made;
            Error error = default;
            error.ThrowIfFailed(snw_create_mannequin(pins.Add(name), stature, null, &made, &error));
            return new Rig(new Handle(made, snw_destroy_rig));
        }

        /// <summary>The index of the joint that is this bone, or -1.</summary>
        public int FindJoint(Bone bone)
        {
            using Lease self = handle.Open();
            return (uint)bone < SNW_BONE_COUNT ? snw_get_rig_info(self)->Bones[(int)bone].Joint : -1;
        }

        /// <summary>Writes each joint's pose in its parent.</summary>
        public void PoseJoints(in BodyPose pose, Span<Pose> local)
        {
            using Lease self = handle.Open();
            CheckLength(local.Length);
            fixed (BodyPose* given = &pose)
            fixed (Pose* first = local)
                snw_pose_joints(self, given, first);
        }

        /// <summary>Reads a pose from each joint's in the world, as from an engine's animation.</summary>
        public void ReadPose(ReadOnlySpan<Pose> placed, out BodyPose pose)
        {
            using Lease self = handle.Open();
            CheckLength(placed.Length);
            // Mono 6 lacks the methods with which C# pins and indexes a ReadOnlySpan.
            fixed (Pose* first = &MemoryMarshal.GetReference(placed))
            fixed (BodyPose* result = &pose)
                snw_read_body_pose(self, first, result);
        }

        internal void CheckLength(int length)
        {
            if (length != Joints.Count)
                throw new ArgumentException($"There are {length} poses, and the rig has {Joints.Count} joints.");
        }

        private static Handle Create(Joint[] joints)
        {
            Sinew.Handle.CheckVersion();
            using var pins = new Pins();
            RigDef def = RigDef.Default;
            def.JointCount = joints.Length;
            def.Joints = pins.Add(new RigJoint[joints.Length]);
            for (int i = 0; i < joints.Length; i++)
                def.Joints[i] = new RigJoint { Name = pins.Add(joints[i].Name), Parent = joints[i].Parent, Rest = joints[i].Rest };
            IntPtr made;
            Error error = default;
            error.ThrowIfFailed(snw_create_rig(&def, &made, &error));
            return new Handle(made, snw_destroy_rig);
        }
    }
}

using System;
using System.Collections.Generic;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>One measure of a retargeted clip.</summary>
    public readonly struct GateResult
    {
        internal unsafe GateResult(Gate* gate) =>
            (Name, Unit, Value, Limit, IsPassed) = (Utf8.Read(gate->Name), Utf8.Read(gate->Unit), gate->Value, gate->Limit, gate->Ok);

        /// <summary>Such as "slide".</summary>
        public string Name { get; }

        /// <summary>Such as "mm", or empty for a count or a ratio.</summary>
        public string Unit { get; }

        /// <summary>As measured.</summary>
        public double Value { get; }

        /// <summary>The greatest that passes, or for some gates the least.</summary>
        public double Limit { get; }

        /// <summary>Whether the value is within the limit.</summary>
        public bool IsPassed { get; }
    }

    /// <summary>A take on another body, with its contacts kept.</summary>
    public sealed unsafe class Retargeting : IDisposable
    {
        private readonly Handle handle;
        private readonly Asset body;

        /// <summary>Solves it, as <c>sinew retarget</c> does. A gate that fails is no error: see <see cref="Misses"/>.</summary>
        public Retargeting(Asset take, Asset body, bool loop = false)
        {
            using Lease source = ((Handle)take.Handle).Open(), target = ((Handle)body.Handle).Open();
            PerformanceDef performance = PerformanceDef.Default;
            performance.Take = snw_get_asset_info(source)->Clip;
            performance.Loop = loop;
            performance.FindsTouches = true;
            if (performance.Take == IntPtr.Zero)
                throw new ArgumentException("It has no motion: load it with Asset.LoadTake.", nameof(take));
            EditDef edit = EditDef.Default;
            var warnings = new Warnings();
            JobDef def = JobDef.Default;
            def.Performance = &performance;
            def.Body = snw_get_asset_info(target)->Rig;
            def.Edit = &edit;
            def.GroundVelocityMS = snw_get_asset_info(source)->GroundVelocityMS;
            def.Log = warnings.Log;
            IntPtr made;
            Error error = default;
            Status status = snw_run_job(&def, &made, &error);
            warnings.Close();
            error.ThrowIfFailed(status);
            handle = new Handle(made, snw_destroy_job, take.Handle, body.Handle);
            this.body = body;

            JobInfo* info = snw_get_job_info(made);
            var gates = new List<GateResult>();
            var misses = new List<string>();
            while (snw_get_gate(info->Gates, gates.Count) != null)
                gates.Add(new GateResult(snw_get_gate(info->Gates, gates.Count)));
            while (snw_get_miss(info->Gates, misses.Count) != null)
                misses.Add(snw_get_miss(info->Gates, misses.Count)->Text.ToString());
            (Gates, Misses, Warnings) = (gates, misses, warnings.ToArray());
            (FrameCount, FrameRate) = (snw_get_clip_info(info->Result)->FrameCount, snw_get_clip_info(info->Result)->FrameRateHz);
        }

        /// <summary>The measures of the result.</summary>
        public IReadOnlyList<GateResult> Gates { get; }

        /// <summary>A sentence for each stretch in which a gate fails.</summary>
        public IReadOnlyList<string> Misses { get; }

        /// <summary>What could not be carried over.</summary>
        public IReadOnlyList<string> Warnings { get; }

        /// <summary>As many as the take has.</summary>
        public int FrameCount { get; }

        /// <summary>Frames a second.</summary>
        public double FrameRate { get; }

        /// <inheritdoc/>
        public void Dispose() => handle.Dispose();

        /// <summary>Writes the pose of each of the body's joints in its parent.</summary>
        public void GetFrame(int frame, Span<Pose> local)
        {
            using Lease self = handle.Open();
            if (frame < 0 || frame >= FrameCount)
                throw new ArgumentOutOfRangeException(nameof(frame));
            body.Rig.CheckLength(local.Length);
            fixed (Pose* first = local)
                snw_get_clip_joints(snw_get_job_info(self)->Result, frame, first);
        }

        /// <summary>Writes the body with this animation, whole or not at all, as .glb, .gltf, .vrm, .vrma, .fbx or .bvh.</summary>
        public void Save(string path, string? name = null)
        {
            using Lease self = handle.Open();
            using var pins = new Pins();
            IntPtr clip = snw_get_job_info(self)->Result;
            Error error = default;
            error.ThrowIfFailed(snw_save_clip(clip, body.Handle.DangerousGetHandle(), pins.Add(name), pins.Add(path), &error));
        }
    }
}

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>A take or a body, from a BVH, glTF, GLB, VRM or FBX file.</summary>
    public sealed unsafe class Asset : IDisposable
    {
        private readonly Handle handle;

        private Asset(string path, ReadOnlySpan<byte> bytes, bool isTake, string? clip)
        {
            Sinew.Handle.CheckVersion();
            using var pins = new Pins();
            LoadDef def = LoadDef.Default;
            def.Clip = pins.Add(clip);
            byte* name = pins.Add(path);
            IntPtr made;
            Error error = default;
            Status status;
            byte none;
            var warnings = new Warnings();
            def.Log = warnings.Log;
            fixed (byte* content = &MemoryMarshal.GetReference(bytes))
            {
                // Empty content is a bad file, and no request to read the disk.
                def.Bytes = bytes == default ? null : content == null ? &none : content;
                def.Size = (nuint)bytes.Length;
                status = isTake ? snw_load_take(name, &def, &made, &error) : snw_load_rig(name, &def, &made, &error);
            }
            warnings.Close();
            error.ThrowIfFailed(status);
            handle = new Handle(made, snw_destroy_asset);
            Rig = new Rig(new Handle(snw_get_asset_info(made)->Rig, null, handle));
            Warnings = warnings.ToArray();
        }

        /// <summary>The <c>snw_asset</c>, for calls to <see cref="Raw.Api"/>.</summary>
        public SafeHandle Handle => handle;

        /// <summary>Its skeleton, in metres with Y up.</summary>
        public Rig Rig { get; }

        /// <summary>What was doubtful in the file.</summary>
        public IReadOnlyList<string> Warnings { get; }

        /// <summary>A skeleton and one of its clips, by default the first that moves. With bytes, the path only names them.</summary>
        public static Asset LoadTake(string path, ReadOnlySpan<byte> bytes = default, string? clip = null) => new(path, bytes, true, clip);

        /// <summary>A skeleton and its skin. The path may also be a mannequin's name.</summary>
        public static Asset LoadBody(string path, ReadOnlySpan<byte> bytes = default) => new(path, bytes, false, null);

        /// <summary>Disposes of its rig too. Whatever uses either keeps it alive.</summary>
        public void Dispose()
        {
            Rig.Dispose();
            handle.Dispose();
        }
    }
}

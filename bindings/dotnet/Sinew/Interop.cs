using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>A call that the library refused. Nothing has changed.</summary>
    public sealed class SinewException : Exception
    {
        internal SinewException(Status status, string message) : base(message) => Status = status;

        /// <summary>The kind of the fault. The message names its place and its cause.</summary>
        public Status Status { get; }
    }

    public partial struct Error
    {
        /// <summary>Throws this error, unless the call that filled it returned <see cref="Status.Ok"/>.</summary>
        public void ThrowIfFailed(Status returned)
        {
            if (returned != Status.Ok)
                throw new SinewException(returned, Message.ToString());
        }
    }

    /// <summary>C's one-byte <c>bool</c>. It converts to and from <see cref="bool"/> by itself.</summary>
    public readonly struct Flag
    {
        private readonly byte value;

        private Flag(bool isSet) => value = isSet ? (byte)1 : (byte)0;

        /// <summary>Whether it is set.</summary>
        public static implicit operator bool(Flag flag) => flag.value != 0;

        /// <summary>A flag of this value.</summary>
        public static implicit operator Flag(bool isSet) => new(isSet);

        /// <inheritdoc/>
        public override string ToString() => (value != 0).ToString();
    }

    internal static unsafe class Utf8
    {
        public static byte[]? Write(string? text)
        {
            if (text != null && text.Contains('\0'))
                throw new ArgumentException("Sinew's names and paths cannot hold a null character.", nameof(text));
            return text == null ? null : Encoding.UTF8.GetBytes(text + '\0');
        }

        public static string Read(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

        public static string Read(ReadOnlySpan<byte> text) => Encoding.UTF8.GetString(text[..text.IndexOf((byte)0)]);
    }

    /// <summary>Something of the library's, which keeps alive whatever it borrows.</summary>
    internal sealed class Handle : SafeHandle
    {
        private readonly Action<IntPtr>? destroy;
        private readonly List<SafeHandle> kept = new();

        public Handle(IntPtr pointer, Action<IntPtr>? destroy, params SafeHandle[] borrowed) : base(IntPtr.Zero, true)
        {
            SetHandle(pointer);
            this.destroy = destroy;
            Array.ForEach(borrowed, Keep);
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        // The runtime's own flag is set only once the last borrower has let go.
        public bool IsDisposed { get; private set; }

        // The first call also loads libsinew, by which name libsinew_io then finds it.
        public static void CheckVersion()
        {
            uint found = snw_get_version();
            if (found / 10000 != SNW_VERSION_MAJOR || found < SNW_VERSION)
                throw new SinewException(Status.Unsupported, $"the native library is version {found}, and {SNW_VERSION} is needed");
        }

        public void Keep(SafeHandle other)
        {
            bool isAdded = false;
            other.DangerousAddRef(ref isAdded);
            kept.Add(other);
        }

        public void Forget(SafeHandle other)
        {
            if (kept.Remove(other))
                other.DangerousRelease();
        }

        public Lease Open() => IsDisposed ? throw new ObjectDisposedException(nameof(Sinew)) : new Lease(this);

        protected override void Dispose(bool disposing)
        {
            IsDisposed = true;
            base.Dispose(disposing);
        }

        protected override bool ReleaseHandle()
        {
            destroy?.Invoke(handle);
            kept.ForEach(other => other.DangerousRelease());
            return true;
        }
    }

    /// <summary>Keeps a handle from being freed during a call.</summary>
    internal readonly ref struct Lease
    {
        private readonly SafeHandle handle;

        public Lease(SafeHandle opened)
        {
            bool isAdded = false;
            opened.DangerousAddRef(ref isAdded);
            handle = opened;
        }

        public static implicit operator IntPtr(Lease lease) => lease.handle.DangerousGetHandle();

        public void Dispose() => handle.DangerousRelease();
    }

    /// <summary>Pins the arrays that a def points to, for one call.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private readonly List<GCHandle> pins = new();

        public T* Add<T>(T[]? items) where T : unmanaged
        {
            if (items == null)
                return null;
            pins.Add(GCHandle.Alloc(items, GCHandleType.Pinned));
            return (T*)pins[^1].AddrOfPinnedObject();
        }

        public byte* Add(string? text) => Add(Utf8.Write(text));

        public void Dispose() => pins.ForEach(pin => pin.Free());
    }

    /// <summary>Collects the library's warnings. No code of the user's runs here, since an exception could not pass through C.</summary>
    internal sealed unsafe class Warnings
    {
        private const int Limit = 256;
        private static readonly Write Callback = Add;

        private readonly Queue<string> lines = new();
        private GCHandle self;

        public Warnings() => self = GCHandle.Alloc(this);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void Write(IntPtr context, LogLevel level, byte* message);

        public Log Log => new() { Write = Marshal.GetFunctionPointerForDelegate(Callback), Context = (void*)GCHandle.ToIntPtr(self) };

        public bool TryTake(out string line) => lines.TryDequeue(out line);

        public string[] ToArray() => lines.ToArray();

        // Once the library no longer has the log.
        public void Close() => self.Free();

        [MonoPInvokeCallback]
        private static void Add(IntPtr context, LogLevel level, byte* message)
        {
            Queue<string> lines = ((Warnings)GCHandle.FromIntPtr(context).Target).lines;
            if (level == LogLevel.Warning && lines.Count < Limit)
                lines.Enqueue(Utf8.Read(message));
        }

        // Unity's ahead-of-time compiler looks for an attribute of this name.
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute { }
    }
}

namespace Sinew.Raw
{
    /// <summary>Each function and constant of Sinew's C API, under its own name. A pointer to an opaque struct or to a
    /// function is an <see cref="IntPtr"/>, and text is UTF-8 that ends in a zero.</summary>
    public static unsafe partial class Api { }
}

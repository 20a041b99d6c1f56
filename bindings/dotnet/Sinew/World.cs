using System;
using System.Runtime.InteropServices;
using static Sinew.Raw.Api;

namespace Sinew
{
    /// <summary>A physical world, which owns all that is made in it. Use it from one thread at a time.</summary>
    public sealed unsafe partial class World : IDisposable
    {
        private readonly Warnings warnings = new();
        private readonly Handle handle;

        /// <summary>With the default settings: 144 ticks a second, on one thread.</summary>
        public World() : this(WorldDef.Default) { }

        /// <summary>Start the def from <see cref="WorldDef.Default"/>. Unless it has a log, see <see cref="TryTakeWarning"/>.</summary>
        public World(WorldDef def)
        {
            Sinew.Handle.CheckVersion();
            Warnings log = warnings;
            def.Log = def.Log.Write == IntPtr.Zero ? log.Log : def.Log;
            IntPtr made;
            Error error = default;
            Status status = snw_create_world(&def, &made, &error);
            if (status != Status.Ok)
                log.Close();
            error.ThrowIfFailed(status);
            handle = new Handle(made, world =>
            {
                snw_destroy_world(world);
                log.Close();
            });
        }

        /// <summary>The <c>snw_world</c>, for calls to <see cref="Raw.Api"/>.</summary>
        public SafeHandle Handle => handle;

        /// <summary>Simulated time, in seconds.</summary>
        public double Time
        {
            get
            {
                using Lease self = handle.Open();
                return snw_get_world_time(self);
            }
        }

        /// <summary>Frees it, with its players and ragdolls.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>The oldest warning that has not been taken, such as of a shape that was changed. Up to 256 wait.</summary>
        public bool TryTakeWarning(out string warning) => warnings.TryTake(out warning);

        /// <summary>Advances by a frame's time, and returns how many ticks ran.</summary>
        public int Step(double seconds)
        {
            using Lease self = handle.Open();
            return (int)snw_step_world(self, seconds);
        }

        /// <summary>Steps beside an engine that keeps its own physics. Each report is overwritten with an order for that body.</summary>
        public void StepBesideHost(double seconds, Span<HostBody> reports)
        {
            using Lease self = handle.Open();
            Error error = default;
            fixed (HostBody* first = reports)
                error.ThrowIfFailed(snw_step_beside_host(self, seconds, first, (nuint)reports.Length, &error));
        }

        /// <summary>Where a host has to report its bodies. Fills as many as fit, and returns how many there are.</summary>
        public int GetHostRegions(double reach, Span<Region> items)
        {
            using Lease self = handle.Open();
            fixed (Region* first = items)
                return (int)snw_get_host_regions(self, reach, first, (nuint)items.Length);
        }

        /// <summary>The events of the last frame. Fills as many as fit, and returns how many there are.</summary>
        public int GetEvents(Span<Event> items)
        {
            using Lease self = handle.Open();
            fixed (Event* first = items)
                return (int)snw_get_events(self, first, (nuint)items.Length, (nuint)sizeof(Event));
        }

        /// <summary>The bodies whose drawn pose the last frame changed. Fills as many as fit, and returns how many there are.</summary>
        public int GetMovedBodies(Span<MovedBody> items)
        {
            using Lease self = handle.Open();
            fixed (MovedBody* first = items)
                return (int)snw_get_moved_bodies(self, first, (nuint)items.Length);
        }

        /// <summary>Finds the first hit along the query's travel.</summary>
        public bool Cast(QueryDef query, out QueryHit hit)
        {
            using Lease self = handle.Open();
            Flag isFound;
            Error error = default;
            fixed (QueryHit* found = &hit)
                error.ThrowIfFailed(snw_cast(self, &query, &isFound, found, (nuint)sizeof(QueryHit), &error));
            return isFound;
        }

        /// <summary>Finds the bodies that the query's shape touches, deepest first, and returns how many it wrote.</summary>
        public int Overlap(QueryDef query, Span<QueryHit> hits)
        {
            using Lease self = handle.Open();
            nuint count;
            Error error = default;
            fixed (QueryHit* first = hits)
                error.ThrowIfFailed(snw_overlap(self, &query, first, (nuint)hits.Length, (nuint)sizeof(QueryHit), &count, &error));
            return (int)count;
        }

        /// <summary>Adds a volume of water.</summary>
        public WaterId CreateWater(WaterDef def)
        {
            using Lease self = handle.Open();
            WaterId result;
            Error error = default;
            error.ThrowIfFailed(snw_create_water(self, &def, &result, &error));
            return result;
        }

        /// <summary>Removes it.</summary>
        public void Destroy(WaterId water)
        {
            using Lease self = handle.Open();
            Error error = default;
            error.ThrowIfFailed(snw_destroy_water(self, water, &error));
        }
    }
}

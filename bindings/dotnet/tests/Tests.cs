// Run in a folder that has layout.txt, and the sample take with the CLI's retarget of it.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;
using Sinew.Raw;

namespace Sinew.Tests
{
    internal static class Cases
    {
        private const double Frame = 1.0 / 90;
        private const string Take = "demo/synthetic_pole.bvh";

        public static void EveryStructIsLaidOutAsInC()
        {
            string[] lines = File.ReadAllLines("layout.txt");
            Check(lines.Length > 70, "there are structs");
            foreach (string[] words in lines.Select(line => line.Split(' ')))
            {
                Type type = typeof(World).Assembly.GetType("Sinew." + words[0], true)!;
                var found = type.GetFields(BindingFlags.Instance | BindingFlags.Public)
                    .Select(field => (int)Marshal.OffsetOf(type, field.Name)).Prepend(Marshal.SizeOf(type));
                Check(found.SequenceEqual(words.Skip(1).Select(word => int.Parse(word, CultureInfo.InvariantCulture))), words[0]);
            }
        }

        public static void EveryFunctionIsFound()
        {
            Check(Api.snw_get_version() == Api.SNW_VERSION, "the versions agree");
            Marshal.PrelinkAll(typeof(Api));
        }

        public static void StrappedOnTrackersAreCalibrated()
        {
            using Rig rig = Rig.Mannequin("lanky");
            PlayerInput input = Standing();
            input.BodyTrackers[0] = new Pose(0.1, 0.1, 0);
            input.BodyTrackers[4] = new Pose(-0.1, 0.1, 0);
            TrackerMounts mounts = Trackers.Calibrate(input, PlayerDef.Default, rig);
            input.BodyTrackers[4] = new Pose(-0.1, 0.4, 0);
            Trackers.Apply(mounts, ref input);
            double raised = input.BodyTrackers[(int)BodyTracker.LeftFoot].Position.Y - input.BodyTrackers[(int)BodyTracker.RightFoot].Position.Y;
            Check(mounts.Sources[(int)BodyTracker.Hips] == -1 && Math.Abs(raised - 0.3) < 1e-6, "the left foot is raised");
        }

        public static void APlayerLiftsACrateWithNoGarbage()
        {
            using World world = WithFloor();
            using Rig rig = Rig.Mannequin("lanky");
            world.CreateBody(Shape.Compound(Shape.Box(1, 1, 0.4).At(new Pose(0, 0.5, -0.6))), BodyDef.Default);
            BodyId crate = world.CreateBody(Shape.Box(0.12, 0.12, 0.12), Loose(0.15, 1.06, -0.48));
            using var player = new Player(world, PlayerDef.Default, rig);
            RagdollDef far = RagdollDef.Default;
            far.Pose = new Pose(5, 0, 0);
            using var ragdoll = new Ragdoll(world, far, rig);
            PlayerInput input = Standing();
            QueryDef ray = QueryDef.Default;
            ray.FromM = new Vec3(2, 1, 0);
            ray.TravelM = new Vec3(0, -2, 0);
            Span<Pose> joints = new Pose[rig.Joints.Count];
            Span<Event> events = stackalloc Event[16];
            Span<MovedBody> moved = stackalloc MovedBody[64];
            int grabs = 0;
            long before = 0;
            for (int frame = 0; frame < 300; frame++)
            {
                before = frame == 20 ? GC.GetAllocatedBytesForCurrentThread() : before;
                input.Hands[1].Position = new Vec3(0.23, 1.12 + Ramp(frame, 120, 180) * 0.3, -0.1 - Ramp(frame, 30, 80) * 0.36);
                input.Grips[1] = frame > 100 ? 1 : 0;
                player.SetInput(input);
                world.Step(Frame);
                player.GetPose(out BodyPose pose);
                rig.PoseJoints(pose, joints);
                ragdoll.GetPose(out pose);
                ragdoll.Drive(pose, Frame);
                foreach (Event happened in events[..world.GetEvents(events)])
                    grabs += happened.Kind == EventKind.Grab && happened.Other == crate ? 1 : 0;
                Check(world.GetMovedBodies(moved) > 10 && player.GetInfo().MassKg > 50 && !world.GetBody(crate).Sensor, "the state is read");
                Check(world.Cast(ray, out QueryHit hit) && Math.Abs(hit.DistanceM - 1) < 1e-3, "a ray finds the floor");
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Check(garbage == 0, $"280 frames made {garbage} bytes of garbage");
            GC.KeepAlive(new byte[100]);
            Check(GC.GetAllocatedBytesForCurrentThread() - before >= 100, "this runtime counts allocations");
            Check(grabs == 1 && player.GetHand(Side.Right).Info.Held == crate, "it took the crate");
            Check(world.GetBody(crate).Pose.Position.Y > 1.3, "it lifted it");
            Check(Math.Abs(joints[rig.FindJoint(Bone.Hips)].Position.Y * player.GetInfo().RigScale - 0.95) < 0.15, "the avatar stands");
        }

        public static void ARagdollTakesAnEnginesPoseAndFalls()
        {
            using World world = WithFloor();
            using Rig rig = Rig.Mannequin();
            var placed = new Pose[rig.Joints.Count];
            for (int i = 0; i < placed.Length; i++)
            {
                Joint joint = rig.Joints[i];
                Vector3 parent = joint.Parent < 0 ? new Vector3(3, 0, 0) : (Vector3)placed[joint.Parent].Position;
                placed[i] = new Pose(parent + (Vector3)joint.Rest.Position, Quaternion.Identity);
            }
            rig.ReadPose(placed, out BodyPose pose);
            RagdollDef def = RagdollDef.Default;
            def.Mode = RagdollMode.Powered;
            using var ragdoll = new Ragdoll(world, def, rig, pose);
            Run(world, 45);
            QueryDef chest = QueryDef.Default;
            chest.FromM = new Vec3(3, 1.3, 0);
            chest.RadiusM = 0.05;
            Span<QueryHit> hits = stackalloc QueryHit[4];
            Check(world.Overlap(chest, hits) > 0, "it stands where the pose is");
            ragdoll.SetMode(RagdollMode.Limp);
            world.AddImpulse(hits[0].Body, new Vec3(0, 0, 40), chest.FromM);
            Run(world, 200);
            ragdoll.GetPose(out pose);
            Check(pose.PelvisM.Y < 0.4 && world.Overlap(chest, hits) == 0, "it has fallen");
        }

        public static void ABalancedFigureFallsAndGetsUpWhenLet()
        {
            using World world = WithFloor();
            using Rig rig = Rig.Mannequin();
            RagdollDef def = RagdollDef.Default;
            def.Mode = RagdollMode.Balanced;
            def.VelocityMS = new Vec3(0, 0, 3);
            using var figure = new Ragdoll(world, def, rig);
            BalanceTuning tuning = figure.Tuning;
            tuning.GetUpDelayS = double.PositiveInfinity;
            figure.Tuning = tuning;
            figure.SetGetUps(null, null);
            figure.Steer(new Vec3(1, 0, 0));
            Run(world, 400);
            Check(figure.GetInfo().Balance == BalanceState.Fallen, "it stays down");
            figure.Tuning = BalanceTuning.Default;
            Run(world, 700);
            figure.GetPose(out BodyPose pose);
            Check(figure.GetInfo().Balance == BalanceState.Steady && pose.PelvisM.Y > 0.8, "it has got up");
        }

        public static void BodiesAndPlayersCanBeChanged()
        {
            using World world = WithFloor();
            BodyId ball = world.CreateBody(Shape.Sphere(0.1), Loose(0, 1, 0));
            BodyDef def = world.GetBodyDef(ball);
            def.GravityScale = 0;
            world.Configure(ball, def);
            world.Teleport(ball, new Pose(5, 2, 0));
            world.SetVelocity(ball, new Vec3(1, 0, 0));
            var player = new Player(world, PlayerDef.Default);
            PlayerTuning tuning = player.Tuning;
            tuning.WalkSpeedMS = 1;
            player.Tuning = tuning;
            player.SetInput(Standing());
            Run(world, 90);
            Check(Vector3.Distance((Vector3)world.GetBody(ball).Pose.Position, new Vector3(6, 2, 0)) < 0.02, "the ball glides");
            Check(player.Tuning.WalkSpeedMS == 1 && Math.Abs(world.Time - 1) < 0.01, "the tuning and the time are read");
            world.CreateBody(Shape.Box(9, 9, 9).At(new Pose(20, 0, 0)), BodyDef.Default);
            Check(!player.TryMove(new Vec3(20, 0, 0), 0) && player.TryMove(new Vec3(-5, 0, 0), 0), "it moves only where there is room");
            world.Destroy(ball);
            Throws<SinewException>(() => world.GetBody(ball));
        }

        public static void EachShapeBearsABall()
        {
            Vec3[] corners = { new(-1, 0, -1), new(-1, 0, 1), new(1, 0, 0), new(0, -1, 0) };
            foreach (Shape shape in new[]
            {
                Shape.Hull(corners), Shape.Mesh(corners, new uint[] { 0, 1, 2 }), Shape.HeightField(new double[6], 3, 4, 4),
                Shape.Cylinder(1, 1).At(new Pose(0, -1, 0), new Vec3(1, 2, 1)), Shape.Capsule(1, 4).At(new Pose(0, -2, 0)),
            })
            {
                using var world = new World();
                world.CreateBody(shape, BodyDef.Default);
                BodyId ball = world.CreateBody(Shape.Sphere(0.1), Loose(0, 0.3, 0));
                Run(world, 45);
                Check(Math.Abs(world.GetBody(ball).Pose.Position.Y - 0.1) < 0.01, "the ball rests on it");
            }
        }

        public static void JointsWaterAndSocketsAct()
        {
            using var world = new World();
            BodyId bob = world.CreateBody(Shape.Sphere(0.1), Loose(1, 5, 0)), raft = world.CreateBody(Shape.Box(0.2, 0.05, 0.2), Loose(9, 1, 0));
            JointId joint = world.CreateJoint(default, bob, new Pose(0, 5, 0), JointDef.Default);
            WaterDef pool = WaterDef.Default;
            pool.PositionM = new Vector3(9, 0, 0);
            world.CreateWater(pool);
            MechanismDef rack = MechanismDef.Default;
            rack.Pose = new Pose(-4, 2, 0);
            rack.Item = world.CreateBody(Shape.Sphere(0.1), Loose(0, 0, 0));
            world.CreateMechanism(rack);
            Run(world, 600);
            Check(Math.Abs(Vector3.Distance((Vector3)world.GetBody(bob).Pose.Position, new Vector3(0, 5, 0)) - 1) < 0.01, "the bob swings");
            Check(world.GetJoint(joint).Child == bob, "the joint names it");
            Check(Math.Abs(world.GetBody(raft).Pose.Position.Y - 0.5) < 0.01, "the raft floats");
            Check(Math.Abs(world.GetBody(rack.Item).Pose.Position.Y - 2) < 0.01, "the socket holds its item");
        }

        public static void AHostIsOrderedToFollowWhatHitsThePlayer()
        {
            using World world = WithFloor();
            BodyDef copy = Loose(0, 1.3, -0.5);
            copy.Mirrored = true;
            Span<HostBody> reports = stackalloc[] { HostBody.Default };
            reports[0].Body = world.CreateBody(Shape.Sphere(0.1), copy);
            reports[0].Pose = copy.Pose;
            reports[0].VelocityMS = new Vec3(0, 0, 3);
            new Player(world, PlayerDef.Default).SetInput(Standing());
            for (int frame = 0; frame < 20 && reports[0].Order == HostOrder.Keep; frame++, reports[0].Pose.Position.Z += 3 * Frame)
                world.StepBesideHost(Frame, reports);
            Check(reports[0].Order != HostOrder.Keep && world.GetHostRegions(2, default) > 0, "it is taken");
        }

        public static void FaultsAreExceptionsThatNameThem()
        {
            using World world = WithFloor();
            BodyDef heavy = Loose(0, 0, 0);
            heavy.MassKg = -1;
            SinewException refusal = Throws<SinewException>(() => world.CreateBody(Shape.Sphere(1), heavy, "Amboß"));
            Check(refusal.Status == Status.BadArgument && refusal.Message.Contains("Amboß"), refusal.Message);
            Check(world.TryTakeWarning(out string warning) && warning.Contains("Amboß"), "it was logged too");
            Check(Throws<SinewException>(() => world.GetBody(default)).Status == Status.StaleId, "a stale id");
            Throws<SinewException>(() => world.CreateBody(Shape.Sphere(1), new BodyDef()));
            Throws<SinewException>(() => world.CreateBody(Shape.Mesh(new Vec3[3], new uint[] { 0, 1, 9 }), BodyDef.Default));
            Throws<SinewException>(() => _ = new Rig(new[] { new Joint("stick", -1, new Pose(0, 0, 0)) }));
            Check(Throws<SinewException>(() => Asset.LoadTake("absent.bvh")).Status == Status.IoFailed, "a missing file");
            Check(Throws<SinewException>(() => Asset.LoadTake(Take, Array.Empty<byte>())).Status == Status.BadFile, "empty content");
            Throws<ArgumentException>(() => Rig.Mannequin().PoseJoints(default, new Pose[3]));
        }

        public static void ThingsMayBeDisposedOfInAnyOrderOrNever()
        {
            for (int round = 0; round < 8; round++)
            {
                World world = WithFloor();
                Asset body = Asset.LoadBody("stocky");
                var player = new Player(world, PlayerDef.Default, round % 2 == 0 ? body.Rig : new Rig(body.Rig.Joints.ToArray()));
                body.Dispose();
                Throws<ObjectDisposedException>(() => body.Rig.FindJoint(Bone.Hips));
                GC.Collect();
                GC.WaitForPendingFinalizers();
                player.SetInput(Standing());
                Run(world, 20);
                Check(Math.Abs(player.GetInfo().Eye.Position.Y - 1.63) < 0.02, "the player has kept its rig");
                if (round < 2)
                {
                    player.Dispose();
                    Throws<SinewException>(() => player.GetInfo());
                }
                if (round < 4)
                {
                    world.Dispose();
                    Throws<ObjectDisposedException>(() => player.GetInfo());
                    player.Dispose();
                }
            }
        }

        public static void ARetargetIsThatOfTheCommand()
        {
            Asset take = Asset.LoadTake("in memory.bvh", File.ReadAllBytes(Take)), body = Asset.LoadBody("child");
            using var result = new Retargeting(take, body);
            take.Dispose();
            body.Dispose();
            result.Save("résultat.glb", "synthetic_pole");
            Check(File.ReadAllBytes("résultat.glb").SequenceEqual(File.ReadAllBytes("expected.glb")), "the files are the same");
            Check(result.Gates.Any(gate => gate.Name == "slide" && gate.Unit == "mm"), "there are gates");
            Check(result.Gates.All(gate => gate.IsPassed) == (result.Misses.Count == 0), "each failure has its miss");
            var joints = new Pose[body.Rig.Joints.Count];
            result.GetFrame(0, joints);
            Check(joints[0].Position.Y > 0.3 && joints[0].Position.Y < 1, "the child's hips are low");
        }

        private static double Ramp(int frame, int from, int to) => Math.Clamp((frame - from) / (double)(to - from), 0, 1);

        private static World WithFloor()
        {
            var world = new World();
            world.CreateBody(Shape.Plane(), BodyDef.Default);
            return world;
        }

        private static BodyDef Loose(double x, double y, double z)
        {
            BodyDef def = BodyDef.Default;
            def.Motion = Motion.Dynamic;
            def.MassKg = 1;
            def.Pose = new Pose(x, y, z);
            return def;
        }

        private static PlayerInput Standing()
        {
            PlayerInput input = PlayerInput.Default;
            input.Head = new Pose(0, 1.63, 0);
            input.Hands[0] = new Pose(-0.25, 1.1, -0.1);
            input.Hands[1] = new Pose(0.25, 1.1, -0.1);
            return input;
        }

        private static void Run(World world, int frames)
        {
            for (int frame = 0; frame < frames; frame++)
                world.Step(Frame);
        }

        private static void Check(bool isTrue, string what)
        {
            if (!isTrue)
                throw new InvalidOperationException("not so: " + what);
        }

        private static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T thrown)
            {
                return thrown;
            }
            throw new InvalidOperationException("nothing threw " + typeof(T).Name);
        }

        private static int Main()
        {
            MethodInfo[] cases = typeof(Cases).GetMethods(BindingFlags.Public | BindingFlags.Static);
            int failed = 0;
            foreach (MethodInfo test in cases)
            {
                try
                {
                    test.Invoke(null, null);
                }
                catch (TargetInvocationException thrown)
                {
                    failed++;
                    Console.WriteLine($"failed: {test.Name}: {thrown.InnerException}");
                }
            }
            Console.WriteLine($"{cases.Length - failed} passed, {failed} failed, 0 skipped");
            return failed;
        }
    }
}

// A player walks for three seconds, with a sword in its hand. Then, if there is a take here, it is retargeted.
using System;
using Sinew;

using var world = new World();
world.CreateBody(Shape.Plane(), BodyDef.Default);

BodyDef loose = BodyDef.Default;
loose.Motion = Motion.Dynamic;
loose.MassKg = 1.3;
loose.Pose = new Pose(1, 0.1, 0);
BodyId sword = world.CreateBody(Shape.Box(0.03, 0.03, 0.9), loose, "sword");
GripDef hilt = GripDef.Default;
hilt.Pose = new Pose(0, 0, 0.35);
world.SetGrips(sword, new[] { hilt }, strength: 6);

var player = new Player(world, PlayerDef.Default);
PlayerInput input = PlayerInput.Default;
input.Head = new Pose(0, 1.63, 0);
input.Hands[(int)Side.Left] = new Pose(-0.25, 1.1, -0.2);
input.Hands[(int)Side.Right] = new Pose(0.25, 1.1, -0.2);
input.MoveY = 1;

Span<Event> events = stackalloc Event[32];
for (int frame = 0; frame < 270; frame++)
{
    if (frame == 10)
        player.Grab(Side.Right, sword);
    player.SetInput(input);
    world.Step(1.0 / 90);
    foreach (Event happened in events[..Math.Min(world.GetEvents(events), events.Length)])
        Console.WriteLine($"{happened.TimeS:0.00} s: {happened.Kind}");
}
Console.WriteLine($"The sword is at {world.GetBody(sword).Pose.Position}.");

if (System.IO.File.Exists("dance.fbx"))
{
    using var take = Asset.LoadTake("dance.fbx");
    using var body = Asset.LoadBody("knight.glb");
    using var result = new Retargeting(take, body);
    result.Save("out.glb");
}

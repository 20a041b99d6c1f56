"""A player walks into a ball."""

import sinew

world = sinew.World("floor")
ball = world.add_body(sinew.Shape.sphere(0.6), (0, 0.6, -2), mass_kg=2)
player = world.add_player(stature_m=1.8)
trackers = sinew.PlayerInput(head=(0, 1.68, 0), left=(-0.25, 0.9, 0), right=(0.25, 0.9, 0), move_y=1)
for _ in range(180):
    player.set_input(trackers)
    world.step(1 / 90)
print(player.pose().joint_poses().shape, world.poses([ball])[0, :3])

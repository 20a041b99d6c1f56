import csv
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import cli

import sinew

STANDING = sinew.PlayerInput(head=(0, 1.68, 0), left=(-0.25, 0.9, 0), right=(0.25, 0.9, 0))


def test_a_scene_runs_as_it_does_in_the_command():
    Path("drop.json").write_text("""{"version": 1, "gravity": [0, -3, 0], "objects": [
        {"name": "ball", "shape": "sphere", "radius": 0.1, "mass": 1, "position": [0, 5, 0],
         "velocity": [1, 0, 0]}]}""")
    cli("simulate", "drop.json", "--seconds", 1, "--trace", "trace.csv")
    with open("trace.csv") as file:
        row = list(csv.DictReader(file))[-1]
    world = sinew.World("drop.json")
    world.tick(144)
    assert world.time_s == pytest.approx(float(row["time"]))
    expected = [float(row[f"ball_{axis}"]) for axis in "xyz"]
    np.testing.assert_allclose(world.poses([world.find_body("ball")])[0, :3], expected, atol=1e-5)
    assert expected[1] == pytest.approx(3.5, abs=0.02)


def test_bodies_events_casts_and_rollback():
    world = sinew.World()
    ball = world.add_body(sinew.Shape.sphere(0.1), (0, 1, 0), name="ball", mass_kg=2, impact_threshold_n=1)
    snapshot, events = world.snapshot(), []
    for _ in range(90):
        world.step(1 / 90)
        events += world.events()
    assert any(event.kind == "impact" and ball in (event.body, event.other) for event in events)
    assert ball.state().pose[1] == pytest.approx(0.1, abs=0.02)
    hit = world.cast((0, 2, 0), (0, -5, 0))
    assert (hit.body, hit.distance_m) == (ball, pytest.approx(1.8, abs=0.02))
    assert world.cast((0, 2, 0), (0, 5, 0)) is None
    ball.destroy()
    with pytest.raises(sinew.StaleIdError):
        world.poses([ball])
    world.roll_back(snapshot)
    ball.add_impulse((4, 0, 0))
    assert ball.state().velocity_m_s == pytest.approx((2, 0, 0))
    assert world.poses()[world.bodies().index(ball), 1] == 1


def test_bad_settings_are_named():
    world = sinew.World(None)
    assert world.poses().shape == (0, 7)
    with pytest.raises(TypeError, match="fricton"):
        world.add_body(sinew.Shape.plane(), fricton=1)
    with pytest.raises(TypeError, match="body_count"):
        world.add_ragdoll(sinew.load_rig("adult"), body_count=5)
    with pytest.raises(ValueError, match="layers"):
        world.add_body(sinew.Shape.plane(), layers=-1)
    with pytest.raises(ValueError, match="tick_hz"):
        sinew.World(tick_hz=1)


def test_strapped_on_trackers_raise_a_solid_leg():
    devices = [(0.09, 0.1, -0.05, 0, 0.6, 0, 0.8), None, (0, 1, -0.1), (-0.09, 0.1, -0.05)]
    mounts = sinew.TrackerMounts(STANDING.head, devices, stature_m=1.79)
    world = sinew.World()
    player = world.add_player(stature_m=1.79)
    player.tune(solid_legs=True)
    devices[0] = (0.09, 0.4, -0.4, 0, 0.6, 0, 0.8)
    trackers = mounts.apply(STANDING, devices)
    assert trackers.right_foot[1] - trackers.left_foot[1] == pytest.approx(0.3)
    player.set_input(trackers)
    world.tick(20)
    assert world.find_body("player: right foot").state().pose[:3] == pytest.approx(trackers.right_foot[:3], abs=0.02)
    with pytest.raises(ValueError, match="stand upright"):
        sinew.TrackerMounts((0, 1, 0), devices)


def test_the_example_walks_into_its_ball():
    names = runpy.run_path(str(Path(__file__).parent.parent / "examples/walk.py"))
    player = names["player"]
    state = player.state()
    assert (state.mode, state.left.held, state.ground.state().name) == ("standing", None, "floor")
    assert state.pelvis[2] < -2
    assert names["ball"].state().pose[2] < -3
    palm, hand = state.left.palm[:3], player.pose().joint_poses()[player.rig.bones["leftHand"], :3]
    assert np.linalg.norm(hand - palm) < 0.15


def test_the_poser_follows_a_recording():
    columns = [
        f"{part}_{axis}" for part in ("head", "left", "right") for axis in ["x", "y", "z", "qx", "qy", "qz", "qw"]
    ]
    rows = [f"{n / 30},0,{1.68 - n / 100},0,0,0,0,1,-0.25,0.9,0,0,0,0,1,,,,,,," for n in range(30)]
    Path("crouch.csv").write_text("\n".join([",".join(["time", *columns]), *rows]))
    poser, recording = sinew.Poser(stature_m=1.8), list(sinew.read_trackers("crouch.csv"))
    heads = [poser.update(trackers, 1 / 30).bone_poses()[sinew.BONES.index("head"), 1] for _, trackers in recording]
    assert recording[0][1].right is None
    assert heads[0] - heads[-1] == pytest.approx(0.29, abs=0.05)


def test_ragdolls_and_walkers():
    world, take = sinew.World(), sinew.load_take("dance.fbx")
    ragdoll = world.add_ragdoll(take.rig, mode="powered", clip=take)
    walker = world.add_walker((5, 0, 0), walk_speed_m_s=2)
    walker.steer((1, 0, 0))
    world.tick(144)
    np.testing.assert_allclose(ragdoll.pose().pelvis_m, take.sample(1).pelvis_m, atol=0.15)
    assert walker.state().position_m[0] == pytest.approx(7, abs=0.3)
    ragdoll.set_mode("limp")
    world.tick(400)
    assert ragdoll.body("head").state().pose[1] < 0.7


def test_a_balanced_figure_is_steered_falls_and_stays_down():
    world, take = sinew.World(tick_hz=60), sinew.load_take("dance.fbx")
    figure = world.add_ragdoll(sinew.load_rig("adult"), mode="balanced")
    figure.tune(get_up_delay_s=float("inf"), get_up_from_back=take)
    figure.tune(help=0.9)
    figure.steer((1, 0, 0))
    world.tick(180)
    assert figure.state().balance == "steady"
    assert abs(figure.body("hips").state().pose[4]) == pytest.approx(0.5**0.5, abs=0.05)
    figure.play(take, speed=0.5)
    world.tick(12)
    assert figure.state().clip_time_s == pytest.approx(0.1)
    figure.body("chest").add_impulse((300, 0, 0))
    world.tick(400)
    assert (figure.state().balance, figure.state().help_n_m) == ("fallen", 0)


def test_threads_take_turns_at_one_world():
    world = sinew.World("playground", thread_count=2)
    world.add_player().set_input(STANDING)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: (world.tick(10), world.poses()), range(9)))
    assert world.time_s == pytest.approx(90 / 144)

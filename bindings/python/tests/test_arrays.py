"""Rigs, clips and props with no files."""

import ctypes
import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from conftest import SCENE, SOURCE, TAKE

import sinew


def test_raw_layer_has_the_layout_of_c():
    api = json.loads((SOURCE / "api/sinew.json").read_bytes())
    for struct in api["structs"]:
        kind = getattr(sinew.raw, struct["name"])
        assert ctypes.sizeof(kind) == struct["size"]["64"]
        assert [getattr(kind, field["name"]).offset for field in struct["fields"]] == [
            field["offset"]["64"] for field in struct["fields"]
        ]
    for function in api["functions"]:
        assert len(getattr(sinew.raw, function["name"]).argtypes) == len(function["parameters"])


def test_a_clip_and_a_rig_come_back_from_their_arrays():
    take = sinew.load_take("dance.fbx")
    rig = sinew.Rig(take.rig.skeleton())
    clip = sinew.Clip(rig, take.local_poses(), take.rate_hz)
    assert rig.stature_m == pytest.approx(take.rig.stature_m)
    np.testing.assert_allclose(clip.joint_poses(), take.joint_poses(), atol=1e-6)
    head = clip.joint_poses()[:, rig.bones["head"], :3]
    np.testing.assert_allclose(clip.bone_poses()[:, sinew.BONES.index("head"), :3], head, atol=1e-6)
    np.testing.assert_allclose(clip.sample(1.0).joint_poses()[rig.bones["head"], :3], head[20], atol=1e-3)
    np.testing.assert_allclose(clip.trim(1, 2).local_poses(), clip.local_poses()[20:41], atol=1e-6)
    assert sinew.retarget(clip, rig).gates["slide"].value < 1


def test_arrays_in_centimetres_with_z_up():
    take = sinew.load_take("dance.fbx")
    skeleton, poses = take.rig.skeleton(), take.local_poses()

    def convert(values):
        x, y, z, qx, qy, qz, qw = np.moveaxis(values, -1, 0)
        return np.stack([100 * x, -100 * z, 100 * y, qx, -qz, qy, qw], -1)

    bare = sinew.Skeleton(skeleton.names, skeleton.parents, convert(skeleton.rest))
    found = sinew.analyse_take(bare, convert(poses), take.rate_hz)
    assert (found.analysis.up, found.analysis.metres_per_unit) == ("z", 0.01)
    assert sinew.infer_bones(bare) == take.rig.bones
    np.testing.assert_allclose(found.joint_poses()[..., :3], take.joint_poses()[..., :3], atol=0.01)
    assert sinew.analyse_rig(bare).leg_length_m == pytest.approx(take.rig.leg_length_m)


def test_props_in_code_are_those_of_a_scene():
    pole = json.loads(Path(SCENE).read_bytes())["objects"][1]
    prop = sinew.Prop(pole["name"], sinew.Shape.cylinder(pole["radius"], pole["height"]), pole["position"])
    spans = sinew.find_contacts(TAKE, scene=[prop]).spans
    assert spans == sinew.find_contacts(TAKE, scene=SCENE).spans
    assert any(span.prop == pole["name"] for span in spans)


def test_an_edited_anchor_moves_the_foot():
    take = sinew.load_take("dance.fbx")
    first = sinew.retarget(take, "adult")
    assert sinew.retarget(take, "adult", script=first.script).to_bytes("bvh") == first.to_bytes("bvh")
    plant = next(span for span in first.script.spans if span.type == "plant" and span.limb == "left_foot")
    plant.anchor_m = np.add(plant.anchor_m, (0.05, 0, 0))
    second = sinew.retarget(take, "adult", script=first.script)
    at = round(take.rate_hz * (plant.start_s + plant.end_s) / 2), sinew.BONES.index("leftToes"), 0
    assert second.clip.bone_poses()[at] - first.clip.bone_poses()[at] == pytest.approx(0.05, abs=0.003)


def test_files_in_memory_and_a_bone_map_in_code():
    rig = sinew.load_rig("knight.glb")
    bones = {bone: rig.joint_names[joint] for bone, joint in rig.bones.items() if bone != "neck"}
    held = sinew.load_rig("elsewhere/k.glb", files={"elsewhere/k.glb": Path("knight.glb").read_bytes()}, bone_map=bones)
    assert set(held.bones) == set(rig.bones) - {"neck"}
    with pytest.raises(sinew.FileAccessError):
        sinew.load_rig("knight.glb", files={})
    with pytest.raises(ValueError, match="must be a joint's name"):
        sinew.load_rig("knight.glb", bone_map=rig.bones)
    with pytest.raises(ValueError, match="content goes in `data`"):
        sinew.retarget(Path("dance.fbx").read_bytes(), "adult")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda own: dict(rest=own.rest[:, :6]), "shape"),
        (lambda own: dict(parents=own.parents + 0.5), "whole numbers"),
        (lambda own: dict(parents=own.parents + 500), "parent"),
        (lambda own: dict(bones={"hips": "tail"}), "no single joint 'tail'"),
        (lambda own: dict(bones={"tail": 0}), "a bone is one of"),
        (lambda own: dict(skin=dataclasses.replace(own.skin, triangles=own.skin.triangles + 10**6)), "names vertex"),
        (lambda own: dict(skin=dataclasses.replace(own.skin, joints=own.skin.joints + 1000)), "joint"),
    ],
)
def test_bad_skeletons_are_named(change, words):
    skeleton = sinew.load_rig("adult").skeleton()
    with pytest.raises(ValueError, match=words):
        sinew.Rig(dataclasses.replace(skeleton, **change(skeleton)))


def test_bad_frames_and_props_are_named():
    take = sinew.load_take("dance.fbx")
    poses = take.local_poses()
    poses[7, 3, 0] = np.nan
    with pytest.raises(ValueError, match="frame 7, joint 3"):
        sinew.Clip(take.rig, poses)
    with pytest.raises(ValueError, match="frame 7"):
        sinew.analyse_take(take.rig.skeleton(), poses)
    with pytest.raises(ValueError, match="torn"):
        sinew.find_contacts(take, scene=[sinew.Prop("torn", sinew.Shape.mesh(np.eye(3), [[0, 1, 90000]]))])

"""Scenes for the tests, and measures of them that use only Blender's own evaluation."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion

import sinew

DATA = Path(os.environ["SINEW_SOURCE"]).parent / "shared/data"
needs_data = unittest.skipUnless(DATA.is_dir(), "the real takes and bodies are absent")
is_slow = unittest.skipUnless(os.environ.get("FULL"), "it is slow: set FULL=1")
_folder = tempfile.TemporaryDirectory()
FOLDER = Path(_folder.name)


def clear():
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene.sinew


def import_file(path, **options):
    before = set(bpy.data.objects)
    with contextlib.redirect_stdout(io.StringIO()):
        if path.suffix == ".bvh":
            bpy.ops.import_anim.bvh(filepath=str(path), update_scene_fps=True, **options)
        elif path.suffix == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path), **options)
        else:
            bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40, **options)
    bpy.context.view_layer.update()
    return next(thing for thing in set(bpy.data.objects) - before if thing.type == "ARMATURE")


def synthetic_walk(seconds=3):
    """The adult mannequin walks forward with legs that swing as pendulums, so that its feet skid a little."""
    rig = sinew.load_rig("adult")
    poses = np.tile(rig.skeleton().rest, (30 * seconds + 1, 1, 1))
    time = np.arange(len(poses)) / 30
    joints, hips = rig.bones, rig.bones["hips"]

    def turn(bone, axis, angles):
        poses[:, joints[bone], 3 + axis], poses[:, joints[bone], 6] = np.sin(angles / 2), np.cos(angles / 2)

    for side, sign in ("left", 1), ("right", -1):
        phase = (time + (sign < 0) / 2) % 1
        swing = np.clip(2 * phase - 1, 0, 1)
        thigh = np.where(phase < 0.5, 0.25 - phase, -0.25 * np.cos(np.pi * swing))
        knee = np.sin(np.pi * swing) ** 2
        turn(side + "UpperLeg", 0, thigh + knee / 2)
        turn(side + "LowerLeg", 0, -knee)
        turn(side + "Foot", 0, knee / 2 - thigh)
        turn(side + "UpperArm", 2, sign * (1.2 + 0.1 * np.sin(2 * np.pi * time)))
    poses[:, hips, 1] += rig.leg_length_m * (np.cos(0.25 - time % 0.5) - 1)
    poses[:, hips, 2] -= 0.95 * rig.leg_length_m * time
    sinew.Clip(rig, poses).save(FOLDER / "walk.bvh")
    return import_file(FOLDER / "walk.bvh")


def mannequin(name):
    """With its skin, as Blender imports it from glTF."""
    rig = sinew.load_rig(name)
    sinew.Clip(rig, rig.skeleton().rest[None], name="rest").save(FOLDER / f"{name}.glb")
    armature = import_file(FOLDER / f"{name}.glb")
    armature.name = name
    return armature


def rigify_human(metarig="basic_human"):
    """Another Blender generates it. In 4.3, to generate one and then open another file leaves a dangling pointer."""
    path = FOLDER / f"{metarig}.blend"
    steps = [
        "import addon_utils, bpy; addon_utils.enable('rigify', default_set=True)",
        f"bpy.ops.object.armature_{metarig}_metarig_add(); bpy.ops.pose.rigify_generate()",
        f"bpy.ops.wm.save_as_mainfile(filepath={str(path)!r})",
    ]
    if not path.exists():
        command = [os.environ["BLENDER"], "--background", "--factory-startup", "--python-expr", "\n".join(steps)]
        subprocess.run(command, check=True, capture_output=True)
    with bpy.data.libraries.load(str(path)) as (_, wanted):
        wanted.objects = ["rig"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    return wanted.objects[0]


def add_prop(make, **options):
    settings = bpy.context.scene.sinew
    settings.props = settings.props or bpy.data.collections.new("Props")
    make(**options)
    settings.props.objects.link(bpy.context.object)
    return bpy.context.object


def retarget(source, target, **options):
    settings = bpy.context.scene.sinew
    settings.source, settings.target = source, target
    for name, value in options.items():
        setattr(settings, name, value)
    assert bpy.ops.sinew.retarget() == {"FINISHED"}, messages()
    return target.animation_data.action


def messages():
    return [message.text for message in bpy.context.scene.sinew.messages]


def trace(armature, names, frames):
    """(frames, bones, 3): the bones' heads in the world, in the user's own scene."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        played = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
        found.append([played.matrix_world @ played.pose.bones[name].head for name in names])
    return np.array(found)


def frames_of(action):
    return range(round(action.frame_range[0]), round(action.frame_range[1]) + 1)


def bone_of(role, side="target"):
    return getattr(bpy.context.scene.sinew, side + "_map")[role].bone


def slides_mm(armature, spans, frames, metres_per_unit=1.0, toes=None, margin=0.2):
    """For each plant, how far its toes' joint strays along the ground while it is down.

    As the data set's judge does, it leaves out a share at each end, where the foot rolls. `toes` gives the frames from
    another result, so that two are compared on the same ones. Returns the slides and the frames.
    """
    paths = metres_per_unit * trace(armature, [bone_of("leftToes"), bone_of("rightToes")], frames)
    if toes is None:
        toes = []
        for span in (each for each in spans if each.type == "plant" and each.pivot != "heel" and each.start < each.end):
            side, held = int(span.limb == "right_foot"), np.arange(np.ceil(span.start), span.end + 0.01).astype(int)
            held = held[int(margin * len(held)) : len(held) - int(margin * len(held))] - frames[0]
            heights = paths[held, side, 2]
            toes.append((side, held[heights < np.median(heights) + 0.0005]))
    slides = [1000 * np.linalg.norm(paths[at, side, :2] - paths[at[0], side, :2], axis=1).max() for side, at in toes]
    return slides, toes


def copy_rotations(source, target):
    """Drives the target as a careful user would with Copy Rotation constraints.

    Each bone copies an empty on the source's bone, which is turned so that the two rest poses match. The hips copy
    the source's location, scaled by the legs. The target's action is taken off.
    """
    scene, settings = bpy.context.scene, bpy.context.scene.sinew
    target.animation_data.action = None
    for bone in target.pose.bones:
        bone.matrix_basis.identity()
        if "IK_FK" in bone:
            bone["IK_FK"] = 1.0
    bpy.context.view_layer.update()

    def rest(armature, role):
        side = "source" if armature == source else "target"
        return armature.matrix_world @ armature.data.bones[bone_of(role, side)].matrix_local

    def between(armature, first, second):
        return rest(armature, second).translation - rest(armature, first).translation

    facing = between(target, "leftUpperLeg", "rightUpperLeg").xy.angle_signed(
        between(source, "leftUpperLeg", "rightUpperLeg").xy
    )
    turn = Quaternion((0, 0, 1), -facing)
    legs = [
        sum(between(each, *pair).length for pair in (("leftUpperLeg", "leftLowerLeg"), ("leftLowerLeg", "leftFoot")))
        for each in (source, target)
    ]
    below = {"UpperLeg": "LowerLeg", "LowerLeg": "Foot"}
    for role in ["hips", *(side + part for side in ("left", "right") for part in ("UpperLeg", "LowerLeg", "Foot"))]:
        name = settings.target_map[role].bone
        if name.startswith("DEF-") and "torso" in target.pose.bones:
            name = "torso" if role == "hips" else name[4:].replace(".", "_fk.")
        wanted = turn @ (target.matrix_world @ target.data.bones[name].matrix_local).to_quaternion()
        for part, child in below.items():
            if role.endswith(part):
                pair = role, role.replace(part, child)
                wanted = (turn @ between(target, *pair)).rotation_difference(between(source, *pair)) @ wanted
        empty = bpy.data.objects.new("offset", None)
        scene.collection.objects.link(empty)
        empty.parent, empty.parent_type, empty.parent_bone = source, "BONE", bone_of(role, "source")
        empty.rotation_euler = (rest(source, role).to_quaternion().inverted() @ wanted).to_euler()
        target.pose.bones[name].constraints.new("COPY_ROTATION").target = empty
        if role == "hips":
            travel = target.pose.bones[name].constraints.new("TRANSFORM")
            travel.target, travel.subtarget, travel.use_motion_extrapolate = source, bone_of(role, "source"), True
            travel.mix_mode = "REPLACE"
            for axis in "xyz":
                setattr(travel, f"from_max_{axis}", 1)
                setattr(travel, f"to_max_{axis}", legs[1] / legs[0])


def curves_of(action):
    return action.layers[0].strips[0].channelbags[0].fcurves if hasattr(action, "slots") else action.fcurves


def pole_routine():
    """Writes the sample's files, and returns its pole."""
    program = FOLDER / "sinew"
    native = Path(sinew.__file__).parent / "native"
    # Blender installs wheels without their permissions.
    shutil.copyfile(native / "bin/sinew", program)
    program.chmod(0o755)
    subprocess.run(
        [program, "sample", FOLDER, "--rate", "20"],
        env={"LD_LIBRARY_PATH": native / "lib"},
        check=True,
        capture_output=True,
    )
    unit = sinew.load_take(FOLDER / "synthetic_pole.bvh").analysis.metres_per_unit
    return {**json.loads((FOLDER / "synthetic_pole.scene.json").read_bytes())["objects"][1], "unit": unit}

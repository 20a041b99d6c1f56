"""Imports files into Blender, and writes where their bones and vertices are at some times. See tools/check-engines.

Usage: blender -b --python blender_poses.py -- CLIP TIMES FILE...
With SINEW_RENDER set, it also draws each of those frames, as FILE.N.png.
"""
import json
import os
import sys
from typing import Any

import bpy
from mathutils import Vector


def play(clip: str) -> None:
    """Gives every object its action of the clip. The glTF importer keeps them in tracks, and the FBX one by name."""
    for thing in bpy.data.objects:
        tracks = thing.animation_data.nla_tracks if thing.animation_data else []
        actions = [track.strips[0].action for track in tracks if track.name == clip]
        actions += [action for action in bpy.data.actions if action.name.startswith(f"{thing.name}|{clip}")]
        if actions or thing.animation_data:
            data = thing.animation_data_create()
            data.use_nla = False
            data.action = actions[0] if actions else None


def read_pose() -> dict[str, Any]:
    graph = bpy.context.evaluated_depsgraph_get()
    bones: dict[str, list[float]] = {}
    nodes: dict[str, list[float]] = {}
    vertices: list[list[float]] = []
    for thing in bpy.context.scene.objects:
        posed = thing.evaluated_get(graph)
        if thing.type == "ARMATURE":
            bones.update({bone.name: list(posed.matrix_world @ bone.head) for bone in posed.pose.bones})
        elif thing.type == "MESH":
            vertices += [list(posed.matrix_world @ vertex.co) for vertex in posed.data.vertices]
        nodes[thing.name] = list(posed.matrix_world.translation)
    return {"bones": bones, "nodes": nodes, "vertices": vertices}


def render(path: str, points: list[list[float]]) -> None:
    scene = bpy.context.scene
    low, high = (Vector([pick(point[k] for point in points) for k in range(3)]) for pick in (min, max))
    if not scene.camera:
        scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
        scene.collection.objects.link(scene.camera)
        scene.world = bpy.data.worlds.new("sky")
        scene.world.color = (0.4, 0.4, 0.4)
        sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
        sun.data.energy, sun.rotation_euler = 2, (0.8, 0, 0.3)
        scene.collection.objects.link(sun)
    away = Vector((1, -1, 0.3)).normalized()
    scene.camera.location = (low + high) / 2 + 1.5 * (high - low).length * away
    scene.camera.rotation_euler = away.to_track_quat("Z", "Y").to_euler()
    scene.render.engine = "CYCLES"
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.use_denoising = 6, False
    scene.render.resolution_x = scene.render.resolution_y = 240
    scene.render.filepath = path
    bpy.ops.render.render(write_still=True)


def main(clip: str, times: str, *paths: str) -> None:
    for path in paths:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        scene = bpy.context.scene
        if path.endswith(".fbx"):
            bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
        else:
            bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
        play(clip)
        poses = []
        for index, time in enumerate(times.split(",")):
            frame = round(float(time) * scene.render.fps / scene.render.fps_base, 4)
            scene.frame_set(int(frame), subframe=frame % 1)
            poses.append(read_pose())
            if os.environ.get("SINEW_RENDER") and poses[-1]["vertices"]:
                render(f"{path}.{index}.png", poses[-1]["vertices"])
        with open(f"{path}.blender.json", "w", encoding="utf-8") as out:
            json.dump(poses, out)


main(*sys.argv[sys.argv.index("--") + 1:])

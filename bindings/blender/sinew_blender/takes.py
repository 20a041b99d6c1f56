"""An action of the source armature, and the props about it, as Sinew's take and scene."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

import sinew

from .meshes import find_skin_objects, read_prop, read_skin
from .skeletons import Joints, RefusalError
from .stage import Stage
from .transforms import TO_Y_UP, relative, to_poses, translation


@dataclass
class Take:
    clip: sinew.Clip
    analysis: sinew.Analysis
    frames: range
    props: list[sinew.Prop]

    def frame_at(self, time_s: float) -> float:
        return round(self.frames[0] + time_s * self.clip.rate_hz, 3)

    def time_at(self, frame: float) -> float:
        return (frame - self.frames[0]) / self.clip.rate_hz


def find_props(collection: Any, *armatures: Any) -> list[Any]:
    skins = [thing for armature in armatures for thing in find_skin_objects(armature) if thing.parent_type != "BONE"]
    things = collection.all_objects if collection else ()
    return [each for each in things if each.type in ("MESH", "CURVE") and not each.hide_viewport and each not in skins]


def read_take(
    armature: Any, bone_map: Mapping[str, str], action: Any, props: list[Any], *, loop: bool, from_own_origin: bool
) -> Generator[float, None, Take]:
    """Yields the share that is done. With `from_own_origin`, the armature's place in the world is left out."""
    scene = bpy.context.scene
    first, last = (round(frame) for frame in action.frame_range)
    frames = range(first, last + 1)
    if len(frames) < 2:
        raise RefusalError(f'The action "{action.name}" has only one frame.')
    things = find_skin_objects(armature)
    joints = Joints(armature, bone_map, with_tails=not things)
    bones = joints.mapped()
    posed, placed = np.empty((len(frames), len(joints.names), 4, 4)), np.empty((len(props), len(frames), 4, 4))
    with Stage() as stage:
        twin = stage.perform(armature, action)
        for prop in props:
            stage.link(prop)
        # Backwards, so that the stage is left on the first frame.
        for index in reversed(range(len(frames))):
            stage.go_to(frames[index])
            posed[index] = joints.posed(stage.evaluated(twin))
            for path, prop in zip(placed, props):
                path[index] = stage.evaluated(prop).matrix_world
            yield 1 - index / len(frames)
        if np.allclose(posed, posed[0], 0, 1e-7):
            raise RefusalError(f'The action "{action.name}" moves no bone of "{armature.name}".')
        world = np.array(stage.evaluated(twin).matrix_world)
        if from_own_origin:
            posed = translation((-world[0, 3], 0, world[1, 3])) @ posed
        rest = to_poses(relative(joints.rest(world), joints.parents))
        skeleton = sinew.Skeleton(joints.names, joints.parents, rest, bones, read_skin(joints, bones, world, things))
        # Among props the take must stay exactly where Blender shows it.
        clip = sinew.analyse_take(
            skeleton,
            to_poses(relative(posed, joints.parents)),
            scene.render.fps / scene.render.fps_base,
            name=action.name,
            stated_metres_per_unit=scene.unit_settings.scale_length,
            up="y" if props else None,
            floor_drifts=False if props or loop else None,
            in_place=False if props else None,
            rest_may_be_posed=True,
        )
        found = clip.analysis
        assert found
        to_take = translation((0, -found.floor, 0)) @ TO_Y_UP
        read = [
            read_prop(stage.evaluated(prop), to_take @ path, found.metres_per_unit) for prop, path in zip(props, placed)
        ]
    return Take(clip, found, frames, [prop for prop in read if prop])

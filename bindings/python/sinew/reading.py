"""Takes and bodies from files or arrays, brought to metres with Y up. Whatever is left as None is inferred."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping
from typing import Any

from . import raw
from ._calls import Progress, text
from ._files import Source
from ._origins import ArrayOrigin, FileOrigin
from ._values import ArrayLike, FilePath, array, index_of, listed
from .clips import Clip
from .errors import BadArgumentError
from .rigs import AXES, Rig
from .skeleton import Skeleton

MANNEQUINS: tuple[str, ...] = tuple(map(text, listed(raw.snw_get_mannequin_name)))
"""The built-in bodies, whose names `load_rig` takes in place of a path."""


def _axis(name: str | None) -> int | None:
    return None if name is None else index_of(AXES, name.lower().lstrip("+"), "an axis") + raw.SNW_AXIS_MINUS_Z


def _choice(value: bool | None) -> int | None:
    return None if value is None else raw.SNW_YES if value else raw.SNW_NO


def _describe_file(
    source: Source, bone_map: FilePath | Mapping[str, str] | None, is_take: bool, **settings: Any
) -> FileOrigin:
    if isinstance(bone_map, Mapping):
        import json

        # A file counts its joints in another way than `Rig.bones` does, so a number could mean either of two.
        for bone, joint in bone_map.items():
            if joint is not None and not isinstance(joint, str):
                raise BadArgumentError(f"bone_map[{bone!r}] must be a joint's name, such as rig.joint_names[{joint}]")
        settings["bone_map_path"] = "the bone map"
        source = source.holding({"the bone map": json.dumps({"version": 1, "bones": dict(bone_map)}).encode()})
    elif bone_map is not None:
        settings["bone_map_path"] = os.path.abspath(bone_map) if source.on_disk else os.fspath(bone_map)
    for key in "clip", "figure":
        settings[key] = None if settings.get(key) is None else str(settings[key])
    return FileOrigin(settings, source, is_take)


def load_take(
    path: FilePath,
    *,
    clip: str | int | None = None,
    figure: str | int | None = None,
    bone_map: FilePath | Mapping[str, str] | None = None,
    metres_per_unit: float | None = None,
    up: str | None = None,
    facing: str | None = None,
    stored_pose: bool | None = None,
    rate_hz: float | None = None,
    floor: float | None = None,
    floor_drifts: bool | None = None,
    root_adds: bool | None = None,
    calibration: bool | None = None,
    in_place: bool | None = None,
    data: bytes | None = None,
    files: Mapping[str, bytes] | None = None,
    progress: Progress | None = None,
) -> Clip:
    """Reads one clip of a BVH, FBX, glTF, GLB or VRM file.

    Args:
        path: The file. With `data` or `files`, it is only a name.
        clip: Which of its clips, by name or index.
        figure: Which of its humanoids, by index or by a joint's name.
        bone_map: A saved bone map, or a mapping from names in `BONES` to joints' names.
        metres_per_unit: The file's unit.
        up: The file's up axis, such as "z" or "-y".
        facing: The way that its rest pose faces, which settles left and right.
        stored_pose: Rest as the nodes are stored, and not in the skin's bind pose.
        rate_hz: The rate at which glTF and FBX keys are sampled.
        floor: The floor's height, in the file's units.
        floor_drifts: The floor wanders, and is to be levelled.
        root_adds: A BVH root's position channels add to its offset.
        calibration: The first frame is a calibration pose.
        in_place: It walks or runs on the spot.
        data: The file's content.
        files: The content of each file, by path. With it, nothing is read from the disk.
        progress: Hears of the task "load".
    """
    origin = _describe_file(
        Source.open(path, data, files),
        bone_map,
        True,
        clip=clip,
        figure=figure,
        metres_per_unit=metres_per_unit,
        up=_axis(up),
        facing=_axis(facing),
        stored_pose=_choice(stored_pose),
        frame_rate_hz=rate_hz,
        floor=floor,
        floor_drifts=_choice(floor_drifts),
        root_adds=_choice(root_adds),
        calibration=_choice(calibration),
        in_place=_choice(in_place),
    )
    return origin.make_clip(progress, quiet=False)


def load_rig(
    path: FilePath,
    *,
    figure: str | int | None = None,
    bone_map: FilePath | Mapping[str, str] | None = None,
    metres_per_unit: float | None = None,
    up: str | None = None,
    facing: str | None = None,
    stored_pose: bool | None = None,
    data: bytes | None = None,
    files: Mapping[str, bytes] | None = None,
    progress: Progress | None = None,
) -> Rig:
    """Reads a body from a file, or makes one of `MANNEQUINS`. The options are those of `load_take`."""
    origin = _describe_file(
        Source.open(path, data, files),
        bone_map,
        False,
        figure=figure,
        metres_per_unit=metres_per_unit,
        up=_axis(up),
        facing=_axis(facing),
        stored_pose=_choice(stored_pose),
    )
    return origin.make(progress, quiet=False)[0]


def analyse_take(
    skeleton: Skeleton,
    poses: ArrayLike,
    rate_hz: float = 30.0,
    *,
    name: str = "take",
    metres_per_unit: float | None = None,
    stated_metres_per_unit: float | None = None,
    up: str | None = None,
    floor: float | None = None,
    floor_drifts: bool | None = None,
    calibration: bool | None = None,
    in_place: bool | None = None,
    rest_may_be_posed: bool = False,
    progress: Progress | None = None,
) -> Clip:
    """A take from (frames, joints, 7) poses, each in its parent's frame, in any unit and with any axis up.

    `stated_metres_per_unit` is believed only if it gives the body a likely size. `rest_may_be_posed` lets a lopsided
    rest pose be replaced by one from the motion. The other options are those of `load_take`.
    """
    frames = array(poses, (None, len(skeleton.names), 7), "poses")
    if not len(frames):
        raise BadArgumentError("poses has no frame")
    settings = dict(
        frame_rate_hz=rate_hz,
        metres_per_unit=metres_per_unit,
        stated_metres_per_unit=stated_metres_per_unit,
        up=_axis(up),
        floor=floor,
        floor_drifts=_choice(floor_drifts),
        calibration=_choice(calibration),
        in_place=_choice(in_place),
        rest_may_be_posed=rest_may_be_posed,
    )
    return ArrayOrigin(settings, copy.deepcopy(skeleton), frames, name).make_clip(progress, quiet=False)


def analyse_rig(
    skeleton: Skeleton,
    *,
    metres_per_unit: float | None = None,
    stated_metres_per_unit: float | None = None,
    up: str | None = None,
) -> Rig:
    """A body from a skeleton in any unit and with any axis up. The options are those of `analyse_take`."""
    settings = dict(metres_per_unit=metres_per_unit, stated_metres_per_unit=stated_metres_per_unit, up=_axis(up))
    return ArrayOrigin(settings, copy.deepcopy(skeleton)).make(quiet=False)[0]

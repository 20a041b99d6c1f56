"""Clips: evenly spaced frames of one rig's joints."""

from __future__ import annotations

import ctypes
import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import raw
from ._calls import LOG, Handle, LongCall, Progress, check
from ._files import bytes_of, file_output, memory_output, refuse_overwriting
from ._values import Array, ArrayLike, FilePath, array, encode, fill, new, np, numbers_of, point_at
from .errors import BadArgumentError
from .rigs import Analysis, BodyPose, Rig
from .skeleton import BONES

if TYPE_CHECKING:
    from ._origins import Origin


class Clip:
    """A take or a result. Its frames never change, so threads may share it.

    `load_take` reads one from a file, and `analyse_take` makes one from arrays in any unit and axes.
    """

    rig: Rig
    name: str
    """What the animation is called in a file that it is saved to."""
    analysis: Analysis | None = None
    """None where nothing had to be inferred."""
    clip_names: tuple[str, ...] = ()
    """Every clip in the file that it was read from."""
    _origin: Origin | None = None
    _inputs: tuple[str, ...] = ()

    def __init__(self, rig: Rig, poses: ArrayLike, rate_hz: float = 30.0, name: str = "sinew") -> None:
        """From (frames, joints, 7) poses, each in its parent's frame, in metres with Y up and the floor at 0."""
        frames = array(poses, (None, rig._info.joint_count, 7), "poses")
        usable = np.isfinite(frames).all(axis=2) & frames[..., 3:].any(axis=2)
        if not usable.all():
            frame, joint = np.argwhere(~usable)[0]
            raise BadArgumentError(f"in frame {frame}, joint {joint} has a pose that is not finite, or no rotation")
        rest = np.array([numbers_of(joint.rest) for joint in rig._info.joints[: rig._info.joint_count]])
        moves = (frames[..., :3] != rest[:, :3]).any(axis=(0, 2))
        tracks = (raw.SNW_TRACK_ROTATION + raw.SNW_TRACK_POSITION * moves).astype("uint8").tobytes()
        self._build(rig, frames, rate_hz, tracks, (0, 0, 0))
        self.name = name

    def _build(self, rig: Rig, frames: Array, rate_hz: float, tracks: bytes, forward: Sequence[float]) -> None:
        definition = fill(new(raw.snw_clip_def), {"frame_rate_hz": rate_hz, "forward": forward})
        definition.rig, definition.frame_count = rig._handle.pointer, len(frames)
        definition.tracks = (ctypes.c_uint8 * len(tracks))(*tracks)
        self.rig, self._handle = rig, Handle(raw.snw_clip, raw.snw_destroy_clip, rig._handle)
        check(raw.snw_create_clip, definition, self._handle.out)
        for frame, poses in enumerate(frames):
            raw.snw_set_clip_joints(self._handle, frame, point_at(poses, raw.snw_pose))

    @classmethod
    def _adopt(cls, handle: Handle, rig: Rig, name: str) -> Clip:
        clip = cls.__new__(cls)
        clip._handle, clip.rig, clip.name = handle, rig, name
        return clip

    def _pack(self) -> tuple[Any, ...]:
        tracks = bytes(self._info.tracks[: self.rig._info.joint_count])
        stored = self.local_poses()[:, np.frombuffer(tracks, "uint8") != 0].astype("float32")
        return stored, self.rate_hz, tracks, numbers_of(self._info.forward)

    @classmethod
    def _unpack(cls, rig: Rig, stored: Array, rate_hz: float, tracks: bytes, forward: Sequence[float]) -> Clip:
        frames = np.zeros((len(stored), rig._info.joint_count, 7))
        frames[:, np.frombuffer(tracks, "uint8") != 0] = stored
        clip = cls.__new__(cls)
        clip._build(rig, frames, rate_hz, tracks, forward)
        return clip

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"name": self.name, "analysis": self.analysis, "_inputs": self._inputs}
        if self._origin:
            return type(self._origin).make_clip, (self._origin,), state
        return Clip._unpack, (self.rig, *self._pack()), state

    def __repr__(self) -> str:
        return f"<Clip {self.name!r} of {self.frame_count} frames at {self.rate_hz:g} Hz>"

    @property
    def _info(self) -> Any:
        return raw.snw_get_clip_info(self._handle).contents

    @property
    def frame_count(self) -> int:
        """At least 1."""
        return int(self._info.frame_count)

    @property
    def rate_hz(self) -> float:
        """Frames a second."""
        return float(self._info.frame_rate_hz)

    @property
    def duration_s(self) -> float:
        """From the first frame to the last."""
        return float(self._info.duration_s)

    def local_poses(self) -> Array:
        """(frames, joints, 7): each joint in its parent's frame."""
        poses = np.empty((self.frame_count, self.rig._info.joint_count, 7))
        for frame, row in enumerate(poses):
            raw.snw_get_clip_joints(self._handle, frame, point_at(row, raw.snw_pose))
        return poses

    def joint_poses(self) -> Array:
        """(frames, joints, 7): each joint in the world."""
        poses = self.local_poses()
        for row in poses:
            joints = point_at(row, raw.snw_pose)
            raw.snw_place_joints(self.rig._handle, joints, joints)
        return poses

    def bone_poses(self) -> Array:
        """(frames, 55, 7): each of `BONES` in the world. These are laid out alike for every rig."""
        poses = np.empty((self.frame_count, len(BONES), 7))
        for frame, row in enumerate(poses):
            raw.snw_get_clip_pose(self._handle, frame, None, point_at(row, raw.snw_pose))
        return poses

    def sample(self, time_s: float) -> BodyPose:
        """The posture at any time from the first frame, blended between frames."""
        pose = raw.snw_body_pose()
        raw.snw_sample_clip(self._handle, time_s, pose, None)
        return BodyPose._read(pose, self.rig)

    def trim(self, start_s: float = 0.0, end_s: float = math.inf, rate_hz: float | None = None) -> Clip:
        """A stretch of it, to the nearest frame, and at another rate if one is given."""
        edit = fill(new(raw.snw_edit_def), {"from_s": start_s, "to_s": end_s, "frame_rate_hz": rate_hz})
        edit.clip = self._handle.pointer
        clip = Clip._adopt(Handle(raw.snw_clip, raw.snw_destroy_clip, self.rig._handle), self.rig, self.name)
        check(raw.snw_edit_clip, edit, clip._handle.out)
        clip.analysis, clip._inputs = self.analysis, self._inputs
        return clip

    def save(self, path: FilePath, *, progress: Progress | None = None) -> None:
        """Writes a .bvh, .fbx, .glb, .gltf, .vrm or .vrma, whole or not at all.

        Where the rig came from a file of that format, this is that file with one animation added.
        """
        save_clips([self], path, progress=progress)

    def to_bytes(self, format: str) -> bytes:
        """What `save` would write, for a format such as "glb"."""
        output = memory_output(f"{self.name}.{format.lstrip('.')}")
        _write([self], output, None)
        return bytes_of(output)


def _on_rig(clip: Clip, rig: Rig) -> Clip:
    """Clips that were pickled apart, or made by separate calls, each have a copy of the rig."""
    if clip.rig is rig:
        return clip
    if clip.rig.joint_names != rig.joint_names or not np.array_equal(clip.rig.skeleton().rest, rig.skeleton().rest):
        raise BadArgumentError(f"the clip {clip.name!r} moves another rig than the first does")
    return Clip._unpack(rig, *clip._pack())


def _write(clips: Sequence[Clip], output: Any, progress: Progress | None) -> None:
    rig = clips[0].rig
    own = [_on_rig(clip, rig) for clip in clips]
    definition = new(raw.snw_save_def)
    definition.clip_count, definition.log = len(own), LOG
    definition.clips = (ctypes.POINTER(raw.snw_clip) * len(own))(*(clip._handle.pointer for clip in own))
    definition.names = (ctypes.c_char_p * len(own))(*(encode(clip.name) for clip in clips))
    if rig._asset:
        definition.body = rig._asset.pointer
    with LongCall(progress) as call:
        definition.progress = call.hook
        check(raw.snw_write_clips, definition, output)


def save_clips(clips: Sequence[Clip], path: FilePath, *, progress: Progress | None = None) -> None:
    """Writes several clips of one rig into one file, each under its `name`."""
    if not clips:
        raise BadArgumentError("there is no clip to write")
    refuse_overwriting(path, [each for clip in clips for each in clip._inputs])
    with file_output(os.path.abspath(path)) as output:
        _write(clips, output, progress)

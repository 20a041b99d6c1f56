"""Rigs, and poses that fit any rig."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import raw
from ._calls import Handle, check, text
from ._values import Array, ArrayLike, Vector, array, np, numbers_of, point_at
from .skeleton import BONES, Skeleton, describe_skeleton, read_skin

if TYPE_CHECKING:
    from ._origins import Origin

AXES = ("-z", "-y", "-x", "", "x", "y", "z")


@dataclass(frozen=True)
class Analysis:
    """What was inferred about a take or a body, to bring it to metres with Y up and its floor at height 0."""

    metres_per_unit: float
    up: str
    """The source's own, such as "y" or "-z"."""
    facing: str
    floor: float
    """Its height in the source's units."""
    floor_drift_m: float
    """How far the floor wandered. It has been levelled."""
    calibration: bool
    """The first frame was a calibration pose, and has been replaced."""
    in_place: bool
    ground_velocity_m_s: Vector
    """What was added to motion in place, so that its planted feet stand still."""


class Rig:
    """A humanoid's joints and skin, in metres with Y up. It never changes, so threads may share it.

    `load_rig` reads one from a file, and `analyse_rig` makes one from a skeleton in any unit and axes.
    """

    analysis: Analysis | None = None
    """None where nothing had to be inferred."""
    _origin: Origin | None = None
    _asset: Handle | None = None
    _rooted_from: Rig | None = None

    def __init__(self, skeleton: Skeleton) -> None:
        """From a skeleton that is in metres, with Y up."""
        self._handle = Handle(raw.snw_rig, raw.snw_destroy_rig)
        check(raw.snw_create_rig, describe_skeleton(skeleton), self._handle.out)
        self._skeleton = copy.deepcopy(skeleton)

    @classmethod
    def _adopt(cls, handle: Handle) -> Rig:
        rig = cls.__new__(cls)
        rig._handle = handle
        return rig

    def __reduce__(self) -> tuple[Any, ...]:
        if self._rooted_from:
            return Rig._with_root, (self._rooted_from,)
        return (type(self._origin).make_rig, (self._origin,)) if self._origin else (Rig, (self._skeleton,))

    def __repr__(self) -> str:
        return f"<Rig of {self._info.joint_count} joints, {self.stature_m:.2f} m tall>"

    def _with_root(self) -> Rig:
        rooted = Rig._adopt(Handle(raw.snw_rig, raw.snw_destroy_rig))
        check(raw.snw_create_rooted_rig, self._handle, rooted._handle.out)
        rooted._rooted_from = self
        return rooted

    @property
    def _info(self) -> Any:
        return raw.snw_get_rig_info(self._handle).contents

    @property
    def joint_names(self) -> list[str]:
        """In the order of every array of joints. A joint with no name has ""."""
        return [text(joint.name) for joint in self._info.joints[: self._info.joint_count]]

    @property
    def bones(self) -> dict[str, int]:
        """From each VRM bone that the rig has, such as "leftFoot", to its joint's index."""
        return {name: bone.joint for name, bone in zip(BONES, self._info.bones[: len(BONES)]) if bone.joint >= 0}

    @property
    def root_joint(self) -> int | None:
        """The joint above the hips that would take root motion."""
        joint: int = raw.snw_find_root_joint(self._handle)
        return joint if joint >= 0 else None

    @property
    def stature_m(self) -> float:
        """From the soles to the top of the head."""
        return float(self._info.stature_m)

    @property
    def leg_length_m(self) -> float:
        """From hip to knee to ankle."""
        return float(self._info.leg_length_m)

    def skeleton(self) -> Skeleton:
        """A copy of the joints, the bone map and the skin, as arrays."""
        joints = self._info.joints[: self._info.joint_count]
        parents = np.array([joint.parent for joint in joints])
        rest = np.array([numbers_of(joint.rest) for joint in joints])
        return Skeleton(self.joint_names, parents, rest, self.bones, read_skin(self._info.skin))


@dataclass(frozen=True, eq=False)
class BodyPose:
    """A posture that fits any rig, with the rig that it was read from."""

    pelvis_m: ArrayLike
    """Midway between the hip joints, in the world."""
    rotations: ArrayLike
    """(55, 4): the turn of each of `BONES` in the world, from the T-pose."""
    rig: Rig
    scale: float = 1.0
    """How much larger than its rig the body is, as a player is where the person is taller than the avatar."""

    @classmethod
    def _read(cls, pose: raw.snw_body_pose, rig: Rig, scale: float = 1.0) -> BodyPose:
        numbers = np.frombuffer(pose, "float64")
        return cls(numbers[:3], numbers[3:].reshape(-1, 4), rig, scale)

    def _describe(self) -> raw.snw_body_pose:
        parts = array(self.pelvis_m, (3,), "pelvis_m"), array(self.rotations, (len(BONES), 4), "rotations").ravel()
        return raw.snw_body_pose.from_buffer_copy(np.concatenate(parts).tobytes())

    def _scaled(self, poses: Array) -> Array:
        if self.scale != 1:
            poses[:, :3] += (poses[:, :3] - np.asarray(self.pelvis_m)) * (self.scale - 1)
        return poses

    def bone_poses(self) -> Array:
        """(55, 7): each of `BONES` in the world."""
        poses = np.empty((len(BONES), 7))
        raw.snw_place_bones(self.rig._handle, self._describe(), point_at(poses, raw.snw_pose))
        return self._scaled(poses)

    def joint_poses(self) -> Array:
        """(joints, 7): each joint of the rig in the world."""
        poses = np.empty((self.rig._info.joint_count, 7))
        joints = point_at(poses, raw.snw_pose)
        raw.snw_pose_joints(self.rig._handle, self._describe(), joints)
        raw.snw_place_joints(self.rig._handle, joints, joints)
        return self._scaled(poses)

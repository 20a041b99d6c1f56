"""Joints and skins as arrays.

A *pose* is seven numbers: the position x, y, z and then the rotation x, y, z, w.
"""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import raw
from ._calls import check, text
from ._values import ArrayLike, array, encode, index_of, new, np, point_at, to_struct
from .errors import BadArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

BONES: tuple[str, ...] = tuple(text(raw.snw_get_bone_name(bone)) for bone in range(raw.SNW_BONE_COUNT))
"""The VRM humanoid's bones, in the order of every array of bones."""

_VERTEX = [
    ("position", "f4", 3),
    ("normal", "f4", 3),
    ("weights", "f4", 4),
    ("joints", "u2", 4),
    ("colour", "u1", 4),
    ("uv", "f4", 2),
    ("image", "u4"),
]


@dataclass(frozen=True, eq=False)
class Skin:
    """A mesh in the rest pose, in the space that the root joints are given in. It sizes the soles and the limbs."""

    positions: ArrayLike
    """(vertices, 3)"""
    triangles: ArrayLike
    """(triangles, 3), anticlockwise from outside"""
    joints: ArrayLike
    """(vertices, 4)"""
    weights: ArrayLike
    """(vertices, 4); each row sums to 1"""


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A tree of joints at rest. It may stand in a T, an A or any other way."""

    names: Sequence[str]
    parents: ArrayLike
    """For each joint an earlier joint's index, or -1."""
    rest: ArrayLike
    """(joints, 7): each pose in its parent's frame."""
    bones: Mapping[str, str | int] | None = None
    """From a name in `BONES` to a joint's name or index. None infers the map."""
    skin: Skin | None = None
    facing: Sequence[float] = (0.0, 0.0, 0.0)
    """Roughly, at rest. Zero leaves left and right to the feet and the names."""


def infer_bones(skeleton: Skeleton) -> dict[str, int]:
    """Finds each bone's joint from the shape of the tree, in any unit and axes. Raises where there is no humanoid."""
    joints = (ctypes.c_int32 * len(BONES))()
    check(raw.snw_infer_bones, describe_skeleton(skeleton), joints)
    return {bone: joint for bone, joint in zip(BONES, joints) if joint >= 0}


def _vertex_normals(positions: NDArray[Any], triangles: NDArray[Any]) -> NDArray[Any]:
    corners = positions[triangles]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sums = np.zeros_like(positions)
    np.add.at(sums, triangles, faces[:, None])
    normals: NDArray[Any] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)
    return normals


def _describe_skin(skin: Skin, out: raw.snw_skin) -> None:
    positions = array(skin.positions, (None, 3), "the skin's positions")
    triangles = array(skin.triangles, (None, 3), "the skin's triangles", "uint32")
    if triangles.size and triangles.max() >= len(positions):
        raise BadArgumentError(f"a triangle of the skin names vertex {triangles.max()}, of {len(positions)}")
    vertices = np.zeros(len(positions), _VERTEX)
    vertices["position"], vertices["normal"] = positions, _vertex_normals(positions, triangles)
    vertices["joints"] = array(skin.joints, (len(positions), 4), "the skin's joints", "uint16")
    vertices["weights"] = array(skin.weights, (len(positions), 4), "the skin's weights")
    vertices["colour"] = (200, 200, 200, 255)
    out.vertices, out.vertex_count = point_at(vertices, raw.snw_skin_vertex), len(vertices)
    out.indices, out.index_count = point_at(triangles, ctypes.c_uint32), triangles.size


def describe_skeleton(skeleton: Skeleton) -> raw.snw_rig_def:
    """The def, which keeps its arrays alive."""
    names = list(skeleton.names)
    parents = array(skeleton.parents, (len(names),), "parents", "int32")
    rest = array(skeleton.rest, (len(names), 7), "rest")
    definition = new(raw.snw_rig_def)
    joints = (raw.snw_rig_joint * len(names))()
    for joint, name, parent, pose in zip(joints, names, parents, rest):
        joint.name, joint.parent, joint.rest = encode(name), parent, to_struct(raw.snw_pose, pose, "rest")
    definition.joints, definition.joint_count = joints, len(names)
    definition.facing = to_struct(raw.snw_vec3, skeleton.facing, "facing")
    if skeleton.bones is not None:
        mapped = [-1] * len(BONES)
        for bone, reference in skeleton.bones.items():
            if names.count(reference) != 1 if isinstance(reference, str) else not 0 <= reference < len(names):
                raise BadArgumentError(f"{bone}: the skeleton has no single joint {reference!r}")
            mapped[index_of(BONES, bone, "a bone")] = (
                names.index(reference) if isinstance(reference, str) else reference
            )
        definition.bone_joints = (ctypes.c_int32 * len(BONES))(*mapped)
    if skeleton.skin is not None:
        _describe_skin(skeleton.skin, definition.skin)
    return definition


def read_skin(skin: raw.snw_skin) -> Skin | None:
    """A copy of a rig's skin."""
    if not skin.vertex_count:
        return None
    size = skin.vertex_count * ctypes.sizeof(raw.snw_skin_vertex)
    vertices: NDArray[Any] = np.frombuffer(ctypes.string_at(skin.vertices, size), _VERTEX).copy()
    triangles = np.array(skin.indices[: skin.index_count], "uint32").reshape(-1, 3)
    return Skin(vertices["position"], triangles, vertices["joints"], vertices["weights"])

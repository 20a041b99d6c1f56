"""Meshes as skins and as props."""

from typing import Any

import bpy
import numpy as np

import sinew

from .skeletons import Joints
from .stage import Stage
from .transforms import TO_Y_UP, Array, rigid, to_poses, transform

# The modifiers that a skin is measured with. The others pose it, simulate it or only add detail.
SHAPING_MODIFIERS = {"MIRROR", "SOLIDIFY", "ARRAY", "MASK", "SKIN"}


def _read_triangles(mesh: Any, matrix: Array) -> tuple[Array, Array]:
    points, triangles = np.empty(3 * len(mesh.vertices), np.float32), np.empty(3 * len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    winding = 1 if np.linalg.det(matrix) > 0 else -1
    return transform(matrix, points.reshape(-1, 3)), triangles.reshape(-1, 3)[:, ::winding]


def find_skin_objects(armature: Any) -> list[Any]:
    def is_skinned(thing: Any) -> bool:
        return any(each.type == "ARMATURE" and each.object == armature for each in thing.modifiers) or (
            thing.parent == armature and thing.parent_type in ("ARMATURE", "BONE")
        )

    return [
        each for each in bpy.context.scene.objects if each.type == "MESH" and not each.hide_render and is_skinned(each)
    ]


def _read_weights(thing: Any, mesh: Any, joints: Joints) -> tuple[Array, Array]:
    bones = joints.armature.data.bones
    indices, weights = np.zeros((len(mesh.vertices), 4), int), np.zeros((len(mesh.vertices), 4))
    if thing.parent_type == "BONE" and thing.parent_bone in bones:
        joint = joints.joint_of(bones[thing.parent_bone])
        indices[:, 0], weights[:, 0] = joint or 0, joint is not None
        return indices, weights
    groups = {
        group.index: joints.joint_of(bones[group.name])
        for group in thing.vertex_groups
        if group.name in bones and bones[group.name].use_deform
    }
    for vertex in mesh.vertices:
        shares: dict[int, float] = {}
        for entry in vertex.groups:
            joint = groups.get(entry.group)
            if joint is not None:
                shares[joint] = shares.get(joint, 0) + entry.weight
        for slot, joint in enumerate(sorted(shares, key=shares.__getitem__, reverse=True)[:4]):
            indices[vertex.index, slot], weights[vertex.index, slot] = joint, shares[joint]
    return indices, weights


def _place_at_rest(thing: Any, armature: Any) -> Array:
    """In the armature's space. Both must be evaluated on a stage: Blender leaves a disabled object's matrix stale."""
    matrix = armature.matrix_world.inverted_safe() @ thing.matrix_world
    bone = armature.pose.bones.get(thing.parent_bone) if thing.parent_type == "BONE" else None
    return np.array(bone.bone.matrix_local @ bone.matrix.inverted_safe() @ matrix if bone else matrix)


def _is_held(thing: Any, joints: Joints, bones: dict[str, int]) -> bool:
    bone = joints.armature.data.bones.get(thing.parent_bone) if thing.parent_type == "BONE" else None
    joint = joints.joint_of(bone) if bone else None
    return joint is not None and bool({joint, *joints.above(joint)} & {bones.get("leftHand"), bones.get("rightHand")})


def read_skin(joints: Joints, bones: dict[str, int], world: Any, things: list[Any]) -> sinew.Skin | None:
    """At rest, with Y up, where the armature's matrix is `world`."""
    # A body of rigid parts has its hands as such parts. On a skinned one they are swords and shields.
    if any(thing.parent_type != "BONE" for thing in things):
        things = [thing for thing in things if not _is_held(thing, joints, bones)]
    parts, count = [], 0
    with Stage() as stage:
        twins = [stage.copy(thing) for thing in things]
        armature = stage.copy(joints.armature)
        for thing, twin in zip(things, twins):
            for modifier in twin.modifiers:
                modifier.show_viewport &= modifier.type in SHAPING_MODIFIERS
            if twin.parent_type == "ARMATURE":
                twin.parent_type, twin.matrix_parent_inverse = "OBJECT", thing.matrix_parent_inverse
        stage.go_to(bpy.context.scene.frame_current)
        for thing, twin in zip(things, twins):
            mesh = stage.evaluated(twin).data
            place = _place_at_rest(stage.evaluated(twin), stage.evaluated(armature))
            points, triangles = _read_triangles(mesh, TO_Y_UP @ np.array(world) @ place)
            indices, weights = _read_weights(thing, mesh, joints)
            # A vertex with no weight stays behind when the body moves, so it is no part of the body.
            kept = weights.sum(axis=1) > 1e-6
            triangles = (np.cumsum(kept) - 1 + count)[triangles[kept[triangles].all(axis=1)]]
            parts.append((points[kept], triangles, indices[kept], weights[kept] / weights[kept].sum(axis=1)[:, None]))
            count += int(kept.sum())
    return sinew.Skin(*map(np.concatenate, zip(*parts))) if count else None


def _fit_shape(points: Array, triangles: Array) -> tuple[sinew.Shape, Array]:
    """A shape and its frame. Boxes and cylinders are recognised, since only a cylinder can be a pole to hook round."""
    low, high = points.min(axis=0), points.max(axis=0)
    size, frame = high - low, np.eye(4)
    frame[:3, 3] = (low + high) / 2
    centred = points - frame[:3, 3]
    on_face = np.abs(np.abs(centred) - size / 2) <= 1e-3 * size
    corners = np.unique(np.sign(centred[on_face.all(axis=1)]), axis=0)
    if size.min() > 1e-3 and len(corners) == 8 and on_face.all():
        return sinew.Shape.box(tuple(size)), frame
    for axis in range(3):
        across = np.delete(centred, axis, axis=1)
        radii = np.linalg.norm(across, axis=1)
        on_rim = radii > 0.97 * radii.max()
        sectors = np.unique(np.arctan2(*across[on_rim].T) // (np.pi / 3))
        if size.min() > 1e-3 and (on_rim | on_face[:, axis]).all() and len(sectors) >= 6:
            ends = centred[on_rim, axis]
            if ends.max() - ends.min() > 0.99 * size[axis]:
                frame[:3, :3] = np.roll(np.eye(3), axis - 1, axis=0)
                return sinew.Shape.cylinder(radii.max(), size[axis]), frame
    return sinew.Shape.mesh(points, triangles), np.eye(4)


def read_prop(evaluated: Any, matrices: Array, metres_per_unit: float) -> sinew.Prop | None:
    """`matrices` has the object's in each frame of the take, with Y up and the floor at 0."""
    frames = rigid(matrices)
    points, triangles = _read_triangles(evaluated.to_mesh(), np.linalg.inv(frames[0]) @ matrices[0])
    evaluated.to_mesh_clear()
    if not len(triangles):
        return None
    shape, offset = _fit_shape(points * metres_per_unit, triangles)
    frames[:, :3, 3] *= metres_per_unit
    poses = to_poses(frames @ offset)
    return sinew.Prop(evaluated.name, shape, poses[0] if np.allclose(frames, frames[0], 0, 1e-6) else poses)

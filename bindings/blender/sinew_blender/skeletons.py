"""An armature as Sinew's joints."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

import sinew

from . import rigify
from .transforms import TO_Y_UP, Array, read_matrices, relative, rigid, to_poses, translation


class RefusalError(Exception):
    """Why a retarget cannot be done, in words for the panel."""


def _plain_tree(armature: Any, wanted: Iterable[str]) -> dict[str, str | None]:
    """The deform bones and those above them, which leaves out IK targets and controls."""
    bones = armature.data.bones
    chosen = [bone for bone in bones if bone.use_deform] or list(bones)
    chosen += [bones[name] for name in wanted]
    kept = {each.name for bone in chosen for each in (bone, *bone.parent_recursive)}
    return {bone.name: bone.parent and bone.parent.name for bone in bones if bone.name in kept}


def _tails_are_joints(bones: list[Any]) -> bool:
    """Importers of FBX and glTF make tails up. Where bones end at their children, the last ones' tails are real too."""
    links = [bone for bone in bones if len(bone.children) == 1]
    meeting = sum((bone.tail_local - bone.children[0].head_local).length < 0.01 * bone.length for bone in links)
    return bool(meeting > 0.8 * len(links))


class Joints:
    """Some of an armature's bones, parents first. A joint named "" is the tail of its parent."""

    def __init__(self, armature: Any, bone_map: Mapping[str, str] | None = None, with_tails: bool = True) -> None:
        self.armature, self.bone_map = armature, bone_map
        self.is_rigify = rigify.is_rigify(armature)
        bones = armature.data.bones
        if not bones:
            raise RefusalError(f'"{armature.name}" has no bones.')
        for role, name in (bone_map or {}).items():
            if name not in bones:
                raise RefusalError(f'"{armature.name}" has no bone "{name}", which its bone map gives for {role}.')
        tree = rigify.deform_tree(armature) if self.is_rigify else _plain_tree(armature, (bone_map or {}).values())
        for role, name in (bone_map or {}).items():
            if name not in tree:
                raise RefusalError(
                    f'The bone map of "{armature.name}" gives "{name}" for {role}. On a Rigify rig it '
                    "takes DEF- bones, and their controls get the keys."
                )

        def depth(name: str | None) -> int:
            return 0 if name is None else 1 + depth(tree[name])

        self.names = sorted(tree, key=depth)
        self.parents = [self.names.index(tree[name] or "") if tree[name] else -1 for name in self.names]
        self._rows = [bones.find(name) for name in self.names]
        self._pose_rows = [armature.pose.bones.find(name) for name in self.names]
        self._offsets = [np.eye(4)] * len(self.names)
        if with_tails and (self.is_rigify or _tails_are_joints([bones[name] for name in self.names])):
            for leaf in sorted(set(range(len(self.names))) - set(self.parents)):
                self._offsets.append(translation((0, bones[self.names[leaf]].length, 0)))
                self._rows.append(self._rows[leaf])
                self._pose_rows.append(self._pose_rows[leaf])
                self.names.append("")
                self.parents.append(leaf)

    def _place(self, world: Any, matrices: Array) -> Array:
        return rigid(TO_Y_UP @ np.array(world) @ matrices @ np.array(self._offsets))

    def rest(self, world: Any) -> Array:
        """(joints, 4, 4) with Y up, in Blender's units, where the armature's matrix is `world`."""
        return self._place(world, read_matrices(self.armature.data.bones, "matrix_local")[self._rows])

    def posed(self, evaluated: Any) -> Array:
        return self._place(evaluated.matrix_world, read_matrices(evaluated.pose.bones, "matrix")[self._pose_rows])

    def above(self, joint: int) -> list[int]:
        parent = self.parents[joint]
        return [] if parent < 0 else [parent, *self.above(parent)]

    def joint_of(self, bone: Any) -> int | None:
        """The joint that a bone moves with."""
        names = (each.name for each in (bone, *bone.parent_recursive))
        names = (rigify.joint_name(name) if self.is_rigify else name for name in names)
        return next((self.names.index(name) for name in names if name in self.names), None)

    def mapped(self) -> dict[str, int]:
        """Each humanoid bone's joint, from the given map or else inferred."""
        if self.bone_map:
            return {role: self.names.index(name) for role, name in self.bone_map.items()}
        rest = to_poses(relative(self.rest(self.armature.matrix_world), self.parents))
        try:
            found = sinew.infer_bones(sinew.Skeleton(self.names, self.parents, rest))
        except sinew.SinewError as error:
            raise RefusalError(
                f'"{self.armature.name}": {error}. If it is a humanoid, fill in its bone map.'
            ) from error
        # Rigify's face has controls of its own kind.
        skipped = ("jaw", "leftEye", "rightEye") if self.is_rigify else ()
        return {role: joint for role, joint in found.items() if self.names[joint] and role not in skipped}

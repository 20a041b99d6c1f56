"""The target armature as Sinew's body, and which of its bones follow which joints."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import sinew

from . import rigify
from .meshes import find_skin_objects, read_skin
from .skeletons import Joints, RefusalError
from .transforms import TO_Y_UP, Array, relative, rigid, to_matrices, to_poses, translation


def active_constraints(bone: Any) -> list[Any]:
    return [each for each in bone.constraints if each.enabled]


def _check(armature: Any) -> None:
    if armature.library:
        raise RefusalError(f'"{armature.name}" is linked from another file. Make a library override of it.')
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise RefusalError(f'"{armature.name}" is tweaking an NLA strip. Leave tweak mode first.')
    axes = np.array(armature.matrix_world)[:3, :3]
    scales = np.linalg.svd(axes, compute_uv=False)
    if scales[0] > 1.001 * scales[2] or np.linalg.det(axes) <= 0:
        raise RefusalError(
            f'"{armature.name}" is mirrored or scaled unevenly, so its bones would change length as they '
            "turn. Apply its scale, and that of its parents."
        )


class Target:
    """What is known of the target before any take."""

    def __init__(self, armature: Any, bone_map: Mapping[str, str], needs_root: bool) -> None:
        _check(armature)
        things = find_skin_objects(armature)
        self.armature, self.world = armature, np.array(armature.matrix_world)
        self.basis = np.array(armature.matrix_basis)
        self.joints = joints = Joints(armature, bone_map, with_tails=not things)
        self.bones = joints.mapped()
        if "hips" not in self.bones:
            raise RefusalError(f'The bone map of "{armature.name}" gives no bone for the hips.')
        self.rest = joints.rest(self.world)
        self.skin = read_skin(joints, self.bones, self.world, things)
        self.ground = self._find_ground()
        self.essential = {each for joint in self.bones.values() for each in (joint, *joints.above(joint))}
        """The joints that decide where the humanoid's bones are."""
        self.drives = self._drive_controls() if joints.is_rigify else self._drive_bones()
        """For each bone that may get keys, the joint that it moves with."""
        self.moves_object = needs_root and not self._has_root()
        """With no root bone, the object itself carries the root motion."""

    def _heights(self) -> tuple[float, float]:
        """Of the soles and of the hips."""
        feet = [self.bones[role] for role in ("leftFoot", "rightFoot") if role in self.bones]
        low = [joint for joint in range(len(self.rest)) if {joint, *self.joints.above(joint)} & set(feet)]
        return float(self.rest[low or slice(None), 1, 3].min()), float(self.rest[self.bones["hips"], 1, 3])

    def _find_ground(self) -> float:
        """The height of the object's origin, unless the body rests with its feet well below that."""
        soles, hips = self._heights()
        return soles if self.world[2, 3] - soles > 0.25 * (hips - soles) > 0 else float(self.world[2, 3])

    def _has_root(self) -> bool:
        above, (soles, hips) = self.joints.above(self.bones["hips"]), self._heights()
        return any(
            self.rest[joint, 1, 3] < (soles + hips) / 2 and self.drives.get(self.joints.names[joint]) == joint
            for joint in above
        )

    def _drive_bones(self) -> dict[str, int]:
        poses = self.armature.pose.bones
        drives = {
            name: joint
            for joint, name in enumerate(self.joints.names)
            if name and (joint in self.essential or not active_constraints(poses[name]))
        }
        # Connected hips cannot leave their parent, so that goes with them.
        bone = poses[self.joints.names[self.bones["hips"]]].bone
        while bone.use_connect:
            bone = bone.parent
            drives[bone.name] = self.bones["hips"]
        return drives

    def _drive_controls(self) -> dict[str, int]:
        roles, drives = {joint: role for role, joint in self.bones.items()}, {}
        for joint in sorted(self.essential):
            control = rigify.find_control(self.armature, self.joints.names[joint], roles.get(joint))
            if control and (joint in roles or not control.startswith("palm")):
                drives[control] = joint
        # The torso goes with the first control that hangs from it, which then needs no offset of its own.
        for control, joint in list(drives.items()):
            above = [bone.name for bone in self.armature.data.bones[control].parent_recursive]
            if next(filter(rigify.is_control, above), None) == "torso":
                drives.setdefault("torso", joint)
        return drives

    def make_rig(self, stated_metres_per_unit: float) -> sinew.Rig:
        # A joint with no name takes no motion from a namesake in the source.
        driven = set(self.drives.values())
        names = [name if joint in driven else "" for joint, name in enumerate(self.joints.names)]
        parents, rest, bones, skin = self.joints.parents, self.rest, self.bones, self.skin
        if self.moves_object:
            above = self.joints.above(bones["hips"])
            names = ["root", *("" if joint in above else name for joint, name in enumerate(names))]
            parents, rest = [-1, *(parent + 1 for parent in parents)], np.concatenate([self._root_rest()[None], rest])
            bones = {role: joint + 1 for role, joint in bones.items()}
            skin = skin and sinew.Skin(skin.positions, skin.triangles, np.asarray(skin.joints) + 1, skin.weights)
        skeleton = sinew.Skeleton(names, parents, to_poses(relative(rest, parents)), bones, skin)
        try:
            return sinew.analyse_rig(skeleton, stated_metres_per_unit=stated_metres_per_unit)
        except sinew.SinewError as error:
            raise RefusalError(f'"{self.armature.name}": {error}.') from error

    def _root_rest(self) -> Array:
        return TO_Y_UP @ rigid(self.world)

    def place(self, clip: sinew.Clip, metres_per_unit: float, origin: Any) -> tuple[Array, Array | None]:
        """How each joint moves from rest in the armature's space, and the object's basis where that moves too.

        `origin` is where the clip's origin lies in Blender's world.
        """
        poses = clip.joint_poses()
        poses[..., :3] /= metres_per_unit
        solved = translation(origin) @ TO_Y_UP.T @ to_matrices(poses)
        world, basis = self.world, None
        if self.moves_object:
            world = solved[:, :1] @ np.linalg.inv(rigid(self.world)) @ self.world
            solved, basis = solved[:, 1:], self.basis @ np.linalg.inv(self.world) @ world[:, 0]
        return np.linalg.inv(world) @ solved @ np.linalg.inv(TO_Y_UP.T @ self.rest) @ self.world, basis

"""Writing an action's curves."""

from typing import Any

import numpy as np
from mathutils import Quaternion

from .transforms import Array, rigid, to_poses

LINEAR = 1  # as foreach_set counts the kinds of interpolation
UNCHANGED = 2e-6


class Keys:
    def __init__(self, action: Any, owner_name: str, frames: range) -> None:
        self.frames = np.array(frames)
        self._holder = action
        # From Blender 4.4 the curves belong to a slot.
        if hasattr(action, "slots"):
            slot = action.slots.new("OBJECT", owner_name)
            self._holder = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)

    def write(self, path: str, values: Array, group: str) -> None:
        """(frames, channels). A channel that does not change gets a single key."""
        curves, groups = self._holder.fcurves, self._holder.groups
        for index, channel in enumerate(values.T):
            curve = curves.find(path, index=index)
            if not curve:
                curve = curves.new(path, index=index)
                curve.group = groups.get(group) or groups.new(group)
            count = 1 if np.ptp(channel) < UNCHANGED else len(channel)
            points = curve.keyframe_points
            points.clear()
            points.add(count)
            points.foreach_set("co", np.stack([self.frames[:count], channel[:count]], 1).astype(np.float32).ravel())
            points.foreach_set("interpolation", [LINEAR] * count)
            curve.update()

    def write_transform(self, owner: Any, matrices: Array, still: float = 0.0) -> None:
        """Of a pose bone or an object, in its own rotation mode. A location within `still` of zero is zero."""
        is_bone = hasattr(owner, "bone")
        prefix, group = (owner.path_from_id() + ".", owner.name) if is_bone else ("", "Object Transforms")
        poses = to_poses(rigid(matrices))
        self.write(prefix + "location", poses[:, :3] * (np.abs(poses[:, :3]).max() > still), group)
        rotations = poses[:, [6, 3, 4, 5]]
        flips = np.einsum("ij,ij->i", rotations, np.vstack([(1, 0, 0, 0), rotations[:-1]])) < 0
        rotations *= np.cumprod(1 - 2 * flips)[:, None]
        if owner.rotation_mode == "QUATERNION":
            self.write(prefix + "rotation_quaternion", rotations, group)
        elif owner.rotation_mode == "AXIS_ANGLE":
            pairs = (Quaternion(each).to_axis_angle() for each in rotations)
            self.write(prefix + "rotation_axis_angle", np.array([(angle, *axis) for axis, angle in pairs]), group)
        else:
            angles: list[Any] = []
            for each in rotations:
                angles.append(Quaternion(each).to_euler(owner.rotation_mode, *angles[-1:]))
            self.write(prefix + "rotation_euler", np.array(angles), group)
        if is_bone:
            self.write(prefix + "scale", np.ones((1, 3)), group)

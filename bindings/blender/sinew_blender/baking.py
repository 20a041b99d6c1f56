"""From solved joints to keys, which are corrected until Blender's own evaluation agrees with the solve."""

from collections.abc import Generator
from typing import Any

import numpy as np
from mathutils import Matrix

from . import rigify
from .keys import Keys
from .stage import Stage
from .targets import Target, active_constraints
from .transforms import Array, read_matrices, relative

MOST_PASSES = 6
CLOSE_ENOUGH_M = 5e-5
# A turn counts as the distance that it moves a point this far from the bone's head.
LEVER_M = 0.2


def _choose_bones(target: Target, moves: Array) -> list[str]:
    """Of the bones that could be keyed, those that must be. The rest only ride on their parents."""
    own = relative(moves, target.joints.parents)[..., :3, :]
    tolerance = 1e-5 * np.append(np.ones(3), np.abs(moves[..., :3, 3]).max())
    moving = (np.abs(own - np.eye(4)[:3]) > tolerance).any(axis=(0, 2, 3))
    return [name for name, joint in target.drives.items() if joint in target.essential or moving[joint]]


def _hold_the_rest(target: Target, driven: list[str], keys: Keys) -> None:
    """Keys whatever else would move the body away from the solve: IK, constraints, and bones that are left posed."""
    armature, is_rigify = target.armature, target.joints.is_rigify
    head = target.joints.names[target.bones["head"]]
    for bone in armature.pose.bones:
        if bone.name in driven:
            for constraint in () if is_rigify else active_constraints(bone):
                keys.write(constraint.path_from_id("influence"), np.zeros((1, 1)), bone.name)
        elif (not is_rigify or rigify.is_control(bone.name)) and not np.allclose(bone.matrix_basis, np.eye(4), 0, 1e-5):
            is_face = any(rigify.joint_name(above.name) == head for above in bone.parent_recursive)
            if not is_face:
                keys.write_transform(bone, np.eye(4)[None])
    for path in rigify.fk_switches(armature) if is_rigify else ():
        keys.write(path, np.ones((1, 1)), "IK to FK")


def bake(
    target: Target, moves: Array, basis: Array | None, action: Any, frames: range, metres_per_unit: float
) -> Generator[float, None, tuple[str, float]]:
    """Fills the action with what Target.place gave, and yields the share that is done.

    Returns the humanoid's bone that Blender then puts farthest from the solve, and that distance in metres.
    """
    armature, keys = target.armature, Keys(action, target.armature.name, frames)
    bones, unit_m = armature.pose.bones, metres_per_unit * float(np.linalg.norm(target.world[:3, 0]))
    names = _choose_bones(target, moves)
    _hold_the_rest(target, names, keys)
    if basis is not None:
        keys.write_transform(armature, basis)

    rest = np.array([bones[name].bone.matrix_local for name in names])
    wanted = moves[:, [target.drives[name] for name in names]] @ rest
    above = [
        next((names.index(each.name) for each in bones[name].parent_recursive if each.name in names), -1)
        for name in names
    ]
    from_above = relative(wanted, above)
    # This is exact where each bone hangs rigidly from the driven bone above it.
    local = np.linalg.inv(relative(rest, above)) @ from_above

    checked = [target.joints.names[joint] for joint in target.bones.values()]
    heads = np.array([(*bones[name].bone.head_local, 1) for name in checked])
    wanted_heads = np.einsum("fjab,jb->fja", moves[:, list(target.bones.values())], heads)
    rows, checked_rows = [bones.find(name) for name in names], [bones.find(name) for name in checked]
    weights_m = (
        np.array([LEVER_M, LEVER_M, LEVER_M, unit_m])
        * np.array([target.drives[name] in target.essential for name in names])[:, None, None]
    )
    changed, last_error_m = np.ones(len(names), bool), np.inf
    with Stage() as stage:
        twin = stage.perform(armature, action)
        for attempt in range(MOST_PASSES):
            for index in np.flatnonzero(changed):
                keys.write_transform(bones[names[index]], local[:, index], CLOSE_ENOUGH_M / 5 / unit_m)
            action.update_tag()
            changed[:], error_m, gaps_m = False, 0.0, np.zeros(len(checked))
            for at, frame in enumerate(frames):
                stage.go_to(frame)
                played = stage.evaluated(twin)
                found = read_matrices(played.pose.bones, "matrix")
                gaps_m = np.maximum(
                    gaps_m, unit_m * np.linalg.norm(found[checked_rows, :, 3] - wanted_heads[at], axis=1)
                )
                # Each bone is corrected against the one above as that now is, since that is being corrected too.
                aims = np.concatenate([found[rows], np.eye(4)[None]])[above] @ from_above[at]
                errors_m = (np.abs(found[rows] - aims) * weights_m).max(axis=(1, 2))
                error_m = max(error_m, errors_m.max())
                for index in np.flatnonzero(errors_m > CLOSE_ENOUGH_M / 5):
                    local[at, index] = played.convert_space(
                        pose_bone=played.pose.bones[rows[index]],
                        matrix=Matrix(aims[index]),
                        from_space="POSE",
                        to_space="LOCAL",
                    )
                    changed[index] = True
                yield 1 - 0.5**attempt * (1 - 0.5 * at / len(frames))
            if error_m < CLOSE_ENOUGH_M or abs(error_m - last_error_m) < CLOSE_ENOUGH_M:
                break
            last_error_m = error_m
    return checked[gaps_m.argmax()], float(gaps_m.max())

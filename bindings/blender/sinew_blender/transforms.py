"""Arrays of 4x4 matrices, and Sinew's poses of seven numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Blender has Z up, and Sinew has Y up.
TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def read_matrices(collection: Any, attribute: str) -> Array:
    values = np.empty(len(collection) * 16, np.float32)
    collection.foreach_get(attribute, values)
    return values.reshape(-1, 4, 4).transpose(0, 2, 1).astype(float)


def translation(offset: Any) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def transform(matrix: Array, points: Array) -> Array:
    moved: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def rigid(matrices: Array) -> Array:
    """Without scale, shear or mirroring. Each keeps its Y axis, along which a bone points."""

    def unit(vectors: Array) -> Array:
        found: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
        return found

    y = unit(matrices[..., :3, 1])
    x = unit(np.cross(y, matrices[..., :3, 2]))
    found = matrices.copy()
    found[..., :3, :3] = np.stack([x, y, np.cross(x, y)], axis=-1)
    return found


def to_poses(matrices: Array) -> Array:
    """Of rigid matrices."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices[..., :3, :3], (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own parts. The row of the largest part loses the least precision.
    rows = np.moveaxis(
        np.array(
            [
                [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
                [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
                [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
                [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
            ]
        ),
        (0, 1),
        (-2, -1),
    )
    best = np.diagonal(rows, axis1=-2, axis2=-1).argmax(axis=-1)
    rotations = np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :]
    return np.concatenate([matrices[..., :3, 3], rotations / np.linalg.norm(rotations, axis=-1, keepdims=True)], -1)


def to_matrices(poses: Array) -> Array:
    x, y, z, w = np.moveaxis(poses[..., 3:] / np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True), -1, 0)
    matrices = np.zeros((*poses.shape[:-1], 4, 4))
    matrices[..., :3, :3] = np.moveaxis(
        np.array(
            [
                [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
                [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
                [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
            ]
        ),
        (0, 1),
        (-2, -1),
    )
    matrices[..., :3, 3], matrices[..., 3, 3] = poses[..., :3], 1
    return matrices


def relative(matrices: Array, parents: Any) -> Array:
    """From (..., joints, 4, 4) in one space to each in its parent's frame. A parent of -1 is that space."""
    above = np.where((np.asarray(parents) < 0)[:, None, None], np.eye(4), matrices[..., parents, :, :])
    found: Array = np.linalg.inv(above) @ matrices
    return found

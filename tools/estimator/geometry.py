"""Vectors and rotations over whole batches. Components come first, which keeps PyTorch's inner loops long: a vector is
(3, ...), and a rotation is (3, 3, ...), by row and then column."""
import torch
from torch import Tensor


def rotate(rotation: Tensor, vector: Tensor) -> Tensor:
    return rotation[:, 0] * vector[0] + rotation[:, 1] * vector[1] + rotation[:, 2] * vector[2]


def compose(first: Tensor, second: Tensor) -> Tensor:
    return torch.stack([rotate(first, second[:, column]) for column in range(3)], 1)


def cross(a: Tensor, b: Tensor) -> Tensor:
    return torch.stack([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def length(vector: Tensor) -> Tensor:
    return ((vector * vector).sum(0) + 1e-8).sqrt()


def unit(vector: Tensor) -> Tensor:
    return vector / length(vector)


def turn_level(cosine: Tensor, sine: Tensor, vector: Tensor) -> Tensor:
    """Turns a vector, or each column of a rotation, about +Y."""
    return torch.stack([cosine * vector[0] + sine * vector[2], vector[1], cosine * vector[2] - sine * vector[0]])


def from_quaternion(q: Tensor) -> Tensor:
    x, y, z, w = unit(q)
    rows = [[1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)]]
    return torch.stack([torch.stack(row) for row in rows])


def from_small_turn(vector: Tensor) -> Tensor:
    """Near enough to the rotation by a rotation vector, for random turns."""
    return from_quaternion(torch.cat([vector / 2, torch.ones_like(vector[:1])]))


def from_axes(up: Tensor, back: Tensor) -> Tensor:
    y = unit(up)
    x = unit(cross(y, back))
    return torch.stack([x, y, cross(x, y)], 1)

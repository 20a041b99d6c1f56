"""Draws triangles into a PNG, with a depth buffer and plain shading."""
import struct
import zlib
from pathlib import Path

import numpy as np

from figure import Array

Shape = tuple[Array, tuple[int, int, int]]  # triangles as [triangle, corner, xyz], and their colour
OVERSAMPLING = 2


def box(centre: list[float], size: list[float]) -> Array:
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) * size / 2 + centre
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    triangles: Array = corners[[corner for a, b, c, d in faces for corner in ((a, b, c), (a, c, d))], :]
    return triangles


def draw(shapes: list[Shape], centre: Array, height_m: float, yaw_deg: float, size: tuple[int, int]) -> Array:
    """A view from a little above, with no perspective."""
    yaw, pitch = np.radians(yaw_deg), np.radians(10)
    toward = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    width, height = size[0] * OVERSAMPLING, size[1] * OVERSAMPLING
    axes = np.array([right, -np.cross(toward, right), toward])
    corners = (np.vstack([shape for shape, _ in shapes]) - centre) @ axes.T * (height / height_m)
    corners += [width / 2, height / 2, 0]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    light = abs(normals @ [-0.35, -0.55, 0.76]) / (np.linalg.norm(normals, axis=1) + 1e-12)
    colours = np.vstack([np.tile(colour, (len(shape), 1)) for shape, colour in shapes]) * (0.4 + 0.6 * light[:, None])
    image, depth = np.full((height, width, 3), 250.0), np.full((height, width), -np.inf)
    low = np.ceil(corners[..., :2].min(1)).clip(0, [width, height]).astype(int)
    high = np.ceil(corners[..., :2].max(1)).clip(0, [width, height]).astype(int)
    for i in np.flatnonzero((high > low).all(1) & (abs(normals[:, 2]) > 1e-9)):
        window = np.s_[low[i, 1]:high[i, 1], low[i, 0]:high[i, 0]]
        origin, first, second = corners[i, 0], corners[i, 1] - corners[i, 0], corners[i, 2] - corners[i, 0]
        x, y = np.arange(low[i, 0], high[i, 0]) - origin[0], np.arange(low[i, 1], high[i, 1])[:, None] - origin[1]
        u, v = (x * second[1] - y * second[0]) / normals[i, 2], (y * first[0] - x * first[1]) / normals[i, 2]
        z = origin[2] + u * first[2] + v * second[2]
        seen = (u >= 0) & (v >= 0) & (u + v <= 1) & (z > depth[window])
        depth[window][seen], image[window][seen] = z[seen], colours[i]
    small: Array = image.reshape(size[1], OVERSAMPLING, size[0], OVERSAMPLING, 3).mean((1, 3))
    return small


def save(image: Array, path: Path) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + row.tobytes() for row in image.astype(np.uint8))
    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8, 2, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)

"""A written GLB, skinned and measured with none of Sinew's code. Only the names of its bones come from `sinew`."""
import json
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
TRUNK = ["hips", "spine", "chest", "upperChest", "leftShoulder", "rightShoulder"]
LIMBS = {"foot": ["Foot", "Toes"], "hand": ["Hand"], "knee": ["UpperLeg", "LowerLeg"], "leg": ["LowerLeg"],
         "arm": ["LowerArm"], "thigh": ["UpperLeg"], "upper_arm": ["UpperArm"]}


def bones_of(limb: str) -> list[str]:
    side, _, name = limb.partition("_")
    return [side + bone for bone in LIMBS[name]] if name else ["neck", "head"] if limb == "head" else TRUNK


def bones_near(limb: str) -> list[str]:
    """Rigs share the skin at a joint as they please, so what a hand lies on takes in that limb's neighbours."""
    side, _, name = limb.partition("_")
    if name in ("hand", "foot") or limb == "head":
        return bones_of(limb)
    if not name:
        return [*TRUNK, "neck", "leftUpperLeg", "rightUpperLeg"]
    if "arm" in name:
        return [side + bone for bone in ("UpperArm", "LowerArm", "Hand")]
    return [side + "UpperLeg", side + "LowerLeg", *(TRUNK if name == "thigh" else [])]


def matrix_of(translation: Array, rotation: Array, scale: Array) -> Array:
    x, y, z, w = rotation / np.linalg.norm(rotation)
    out = np.eye(4)
    out[:3, :3] = np.array([[1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
                            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
                            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)]]) * scale
    out[:3, 3] = translation
    return out


class Figure:
    """The file's last animation, on all of its meshes."""

    def __init__(self, path: Path, sinew: Path) -> None:
        data = path.read_bytes()
        length = struct.unpack_from("<I", data, 12)[0]
        self.gltf, self.binary = json.loads(data[20:20 + length]), data[28 + length:]
        self.nodes = self.gltf["nodes"]
        self.parents = {child: i for i, node in enumerate(self.nodes) for child in node.get("children", [])}
        animation = self.gltf["animations"][-1]
        self.tracks = {(channel["target"]["node"], channel["target"]["path"]):
                       self.read(animation["samplers"][channel["sampler"]]["output"])
                       for channel in animation["channels"]}
        self.times = max((self.read(sampler["input"])[:, 0] for sampler in animation["samplers"]), key=len)
        found = json.loads(subprocess.run([sinew, "inspect", path, "--json"], capture_output=True, check=True).stdout)
        self.unit = found["metres_per_unit"]
        names = {node.get("name"): i for i, node in enumerate(self.nodes)}
        self.bones = {bone: joint if isinstance(joint, int) else names[joint] for bone, joint in found["bones"].items()}
        self.read_meshes()
        heaviest = self.joints[np.arange(len(self.joints)), self.weights.argmax(1)]
        self.parts = np.array([self.part_of(node) for node in self.slot_nodes] + [""])[heaviest]

    def read(self, index: int) -> Array:
        accessor = self.gltf["accessors"][index]
        view, kind = self.gltf["bufferViews"][accessor["bufferView"]], np.dtype(COMPONENTS[accessor["componentType"]])
        width = WIDTHS[accessor["type"]]
        values: Array = np.ndarray((accessor["count"], width), kind, self.binary,
                                   view.get("byteOffset", 0) + accessor.get("byteOffset", 0),
                                   (view.get("byteStride", width * kind.itemsize), kind.itemsize))
        return values

    def read_meshes(self) -> None:
        self.slot_nodes: list[int] = []
        binds: list[Array] = []
        points, joints, weights = [np.zeros((0, 3))], [np.zeros((0, 4), int)], [np.zeros((0, 4))]
        triangles = [np.zeros((0, 3), int)]
        for index, node in enumerate(self.nodes):
            # Of the rigid things on a skinned figure, such as a sword or a cape, only a helmet is part of it.
            if "mesh" not in node or ("skin" not in node and self.part_of(index) != "head"
                                      and any("skin" in other for other in self.nodes)):
                continue
            first, skin = len(binds), self.gltf["skins"][node["skin"]] if "skin" in node else None
            self.slot_nodes += skin["joints"] if skin else [index]
            stored = self.read(skin["inverseBindMatrices"]) if skin else np.eye(4)
            binds += list(stored.reshape(-1, 4, 4).transpose(0, 2, 1))
            for primitive in self.gltf["meshes"][node["mesh"]]["primitives"]:
                attributes = primitive["attributes"]
                own = self.read(attributes["POSITION"])
                indices = self.read(primitive["indices"]) if "indices" in primitive else np.arange(len(own))
                triangles.append(indices.reshape(-1, 3).astype(int) + sum(map(len, points)))
                points.append(own)
                joints.append(first + (self.read(attributes["JOINTS_0"]).astype(int) if skin
                                       else np.zeros((len(own), 4), int)))
                weights.append(self.read(attributes["WEIGHTS_0"]) if skin else np.tile([1, 0, 0, 0], (len(own), 1)))
        self.points, self.joints, self.weights = np.vstack(points), np.vstack(joints), np.vstack(weights)
        self.weights = self.weights / self.weights.sum(1, keepdims=True)
        self.triangles, self.binds = np.vstack(triangles), np.array(binds).reshape(-1, 4, 4)

    def part_of(self, node: int) -> str:
        """The body bone that a node hangs from, or nothing for hair and the like, which hang on chains of their own."""
        by_node, depth = {index: bone for bone, index in self.bones.items()}, 0
        while node not in by_node and node in self.parents:
            node, depth = self.parents[node], depth + 1
        bone: str = by_node.get(node, "")
        if any(finger in bone for finger in FINGERS):
            return "leftHand" if bone.startswith("left") else "rightHand"
        return "" if depth > 1 and bone in [*TRUNK[:4], "head"] else "head" if bone[-3:] in ("jaw", "Eye") else bone

    def pose(self, frame: int) -> list[Array]:
        world: dict[int, Array] = {}

        def place(index: int) -> Array:
            if index not in world:
                node = self.nodes[index]
                parts = [self.tracks[index, key][min(frame, len(self.tracks[index, key]) - 1)].astype(float)
                         if (index, key) in self.tracks else np.array(node.get(key, rest), float) for key, rest in
                         (("translation", [0, 0, 0]), ("rotation", [0, 0, 0, 1]), ("scale", [1, 1, 1]))]
                local = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else matrix_of(*parts)
                world[index] = place(self.parents[index]) @ local if index in self.parents else local
            return world[index]

        return [place(index) for index in range(len(self.nodes))]

    def joint(self, frame: int, bone: str) -> Array:
        place: Array = self.pose(frame)[self.bones[bone]][:3, 3] * self.unit
        return place

    def skin(self, frame: int) -> Array:
        matrices = (np.array(self.pose(frame))[self.slot_nodes] @ self.binds)[:, :3]
        blended = np.einsum("vk,vkij->vij", self.weights, matrices[self.joints])
        placed: Array = (np.einsum("vij,vj->vi", blended[..., :3], self.points) + blended[..., 3]) * self.unit
        return placed

    def flesh(self, frame: int) -> Array:
        """The skin without hair and the like."""
        points: Array = self.skin(frame)[self.parts != ""]
        return points

    def frames(self, start_s: float, end_s: float, most: int) -> list[int]:
        inside = np.flatnonzero((self.times > start_s - 1e-4) & (self.times < end_s + 1e-4))
        return sorted({int(inside[int(i)]) for i in np.linspace(0, len(inside) - 1, most)})

    def patch(self, skin: Array, bones: list[str]) -> Array:
        """The triangles of some bones, as [triangle, corner, xyz]."""
        corners: Array = skin[self.triangles[np.isin(self.parts, bones)[self.triangles].sum(1) >= 2]]
        return corners


def distances(points: Array, triangles: Array) -> Array:
    """From each point to the nearest triangle."""
    apart = points[:, None, None] - triangles
    edges = np.roll(triangles, -1, 1) - triangles
    normals = np.cross(edges[:, 0], edges[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    along = ((apart * edges).sum(3) / ((edges * edges).sum(2) + 1e-30)).clip(0, 1)
    to_edges = np.linalg.norm(apart - along[..., None] * edges, axis=3).min(2)
    over = ((apart * np.cross(normals[:, None], edges)).sum(3) > 0).all(2)
    nearest: Array = np.where(over, abs((apart[:, :, 0] * normals).sum(2)), to_edges).min(1)
    return nearest


def windings(points: Array, triangles: Array) -> Array:
    """The generalised winding number, which is over a half inside a surface, even one with openings."""
    a, b, c = np.moveaxis(triangles - points[:, None, None], 2, 0)
    la, lb, lc = (np.linalg.norm(v, axis=2) for v in (a, b, c))
    below = la * lb * lc + (a * b).sum(2) * lc + (b * c).sum(2) * la + (c * a).sum(2) * lb
    turns: Array = np.arctan2((a * np.cross(b, c)).sum(2), below).sum(1) / (2 * np.pi)
    return turns


def signed_gap(first: Array, second: Array) -> float:
    """Between two patches, either way: the least distance, or minus the depth of the deepest corner inside."""
    gaps = []
    for own, other in ((first, second), (second, first)):
        points, centres = np.unique(own.reshape(-1, 3).round(6), axis=0), other.mean(1)
        squares = (points ** 2).sum(1)[:, None] + (centres ** 2).sum(1) - 2 * points @ centres.T
        bounds = np.sqrt(squares.clip(0)) - np.linalg.norm(other - centres[:, None], axis=2).max(1)
        near = np.argsort(bounds.min(1))[:80]
        found = distances(points[near], other[np.argsort(bounds[near].min(0))[:300]])
        gaps.append(float(np.where(windings(points[near], other) > 0.6, -found, found).min()))
    return min(gaps) if min(gaps) >= 0 else gaps[0] if gaps[0] < 0 else max(gaps[1], -gaps[0])

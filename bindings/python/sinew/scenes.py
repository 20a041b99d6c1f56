"""Shapes, props and scene files."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import raw
from ._calls import LOG, Handle, LongCall, Progress, check
from ._files import Source
from ._libraries import NATIVE
from ._values import IDENTITY, ArrayLike, FilePath, array, encode, fill, index_of, listed, new, np, point_at

_PROP_SHAPES = ("box", "sphere", "cylinder", "capsule", "hull", "mesh")
_BODY_SHAPES = ("sphere", "box", "capsule", "cylinder", "hull", "mesh", "", "plane")


@dataclass(frozen=True, eq=False)
class Shape:
    """The form of a prop or of a world's body. Make one with `Shape.box` and the like."""

    kind: str
    size_m: Sequence[float] | None = None
    radius_m: float | None = None
    height_m: float | None = None
    points_m: ArrayLike | None = None
    triangles: ArrayLike | None = None

    @classmethod
    def box(cls, size_m: Sequence[float]) -> Shape:
        """By its full extent."""
        return cls("box", size_m=size_m)

    @classmethod
    def sphere(cls, radius_m: float) -> Shape:
        """About its centre."""
        return cls("sphere", radius_m=radius_m)

    @classmethod
    def cylinder(cls, radius_m: float, height_m: float) -> Shape:
        """Along Y. A slender one is a pole or a bar."""
        return cls("cylinder", radius_m=radius_m, height_m=height_m)

    @classmethod
    def capsule(cls, radius_m: float, height_m: float) -> Shape:
        """Along Y. The height includes its caps."""
        return cls("capsule", radius_m=radius_m, height_m=height_m)

    @classmethod
    def hull(cls, points_m: ArrayLike) -> Shape:
        """The convex hull of (points, 3)."""
        return cls("hull", points_m=points_m)

    @classmethod
    def mesh(cls, points_m: ArrayLike, triangles: ArrayLike) -> Shape:
        """(points, 3), and (triangles, 3) indices that go anticlockwise seen from outside."""
        return cls("mesh", points_m=points_m, triangles=triangles)

    @classmethod
    def plane(cls) -> Shape:
        """Solid below y = 0. It is for worlds: a retarget always has its floor."""
        return cls("plane")

    def _describe(self, sizes: Any, mesh: Any) -> None:
        fill(sizes, {"size_m": self.size_m, "radius_m": self.radius_m, "height_m": self.height_m})
        if self.points_m is not None:
            points = array(self.points_m, (None, 3), "points_m")
            mesh.points_m, mesh.point_count = point_at(points, raw.snw_vec3), len(points)
        if self.triangles is not None:
            triangles = array(self.triangles, (None, 3), "triangles", "uint32")
            mesh.indices, mesh.triangle_count = point_at(triangles, ctypes.c_uint32), len(triangles)

    def _shape_def(self) -> raw.snw_shape_def:
        definition = new(raw.snw_shape_def)
        definition.kind = index_of(_BODY_SHAPES, self.kind, "a body's shape")
        self._describe(definition, definition)
        return definition


@dataclass(frozen=True, eq=False)
class Prop:
    """Something to touch or to keep clear of, in the take's space."""

    name: str
    shape: Shape
    pose: ArrayLike = IDENTITY
    """A position, a pose, or (frames, 7) poses for a prop that moves."""

    def _describe(self) -> raw.snw_prop_def:
        definition = new(raw.snw_prop_def)
        definition.prop.name = encode(self.name)
        definition.prop.shape = index_of(_PROP_SHAPES, self.shape.kind, "a prop's shape")
        self.shape._describe(definition.prop, definition)
        if np.ndim(self.pose) == 2:
            poses = array(self.pose, (None, 7), "a moving prop's poses")
            definition.poses, definition.pose_count = point_at(poses, raw.snw_pose), len(poses)
        else:
            fill(definition.prop, {"pose": self.pose})
        return definition


class Scene:
    """What `load_scene` read. It gives a retarget its props, and a world its bodies."""

    def __init__(self, source: Source, progress: Progress | None = None, quiet: bool = True) -> None:
        """Use `load_scene`."""
        definition = new(raw.snw_input_def)
        source.describe(definition)
        if not quiet:
            definition.log = LOG
        self._source = source
        self._handle = Handle(raw.snw_scene_file, raw.snw_destroy_scene_file, definition)
        with LongCall(progress) as call:
            definition.progress = call.hook
            check(raw.snw_load_scene_from, encode(source.name), definition, self._handle.out)
        sizes = raw.snw_scene_sizes(ctypes.sizeof(raw.snw_scene_sizes))
        for name, *_ in raw.snw_scene_sizes._fields_[1:]:
            setattr(sizes, name, ctypes.sizeof(getattr(raw, f"snw_{name}_def", None) or getattr(raw, f"snw_{name}")))
        self._definition = raw.snw_get_sized_scene_def(self._handle, sizes)
        if not self._definition:
            raise MemoryError("out of memory for a scene")

    def __reduce__(self) -> tuple[Any, ...]:
        return Scene, (Scene(self._source.holding({}))._source,)

    @property
    def _inputs(self) -> list[str]:
        references = listed(lambda index: raw.snw_get_scene_reference(self._handle, index))
        return [self._source.name, *map(os.fsdecode, references)]


def load_scene(
    path: FilePath,
    *,
    data: bytes | None = None,
    files: Mapping[str, bytes] | None = None,
    progress: Progress | None = None,
) -> Scene:
    """Reads scene JSON, a glTF level, or the built-in "floor" or "playground". The options are those of `load_take`."""
    if path in ("floor", "playground") and data is None and files is None:
        with open(os.path.join(NATIVE, "scenes", f"{path}.json"), "rb") as file:
            data = file.read()
    return Scene(Source.open(path, data, files), progress, quiet=False)

"""How rigs and clips are made from files and from arrays."""

from __future__ import annotations

import ctypes
import os
from dataclasses import dataclass, field, replace
from typing import Any

from . import raw
from ._calls import LOG, Handle, LongCall, Progress, check, text, view
from ._files import Source
from ._values import array, encode, fill, new, point_at, read
from .clips import Clip
from .rigs import AXES, Analysis, Rig
from .skeleton import Skeleton, describe_skeleton


def _read_analysis(found: Any) -> Analysis:
    return read(Analysis, found, **{key: AXES[getattr(found, key) - raw.SNW_AXIS_MINUS_Z] for key in ("up", "facing")})


@dataclass(frozen=True, eq=False)
class Origin:
    """All that a rig and its clip were made from. It is what gets pickled, and it can make them again."""

    settings: dict[str, Any]
    """Fields of the C def."""

    def make(self, progress: Progress | None = None, quiet: bool = True) -> tuple[Rig, Clip | None]:
        raise NotImplementedError

    def make_rig(self) -> Rig:
        return self.make()[0]

    def make_clip(self, progress: Progress | None = None, quiet: bool = True) -> Clip:
        clip = self.make(progress, quiet)[1]
        assert clip
        return clip

    def changed(self, **settings: Any) -> Origin:
        return replace(self, settings={**self.settings, **settings})


@dataclass(frozen=True, eq=False)
class FileOrigin(Origin):
    source: Source
    is_take: bool
    needs_root: bool = False
    _gathered: list[Source] = field(default_factory=list)

    def __reduce__(self) -> tuple[Any, ...]:
        if not self._gathered:
            self._gathered.append(self._gather())
        source = self._gathered[0]
        return FileOrigin, (self.settings, source, self.is_take, self.needs_root, [source])

    def _gather(self) -> Source:
        """The source with every side file, for a machine that lacks them. Loading textures too finds them all."""
        source = self.source.holding({})
        rig = FileOrigin({**self.settings, "keeps_images": True}, source, self.is_take).make_rig()
        for path in side_files(rig):
            source.fetch(path)
        return source

    def make(self, progress: Progress | None = None, quiet: bool = True) -> tuple[Rig, Clip | None]:
        definition = fill(new(raw.snw_load_def), self.settings)
        self.source.describe(definition)
        if not quiet:
            definition.log = LOG
        asset = Handle(raw.snw_asset, raw.snw_destroy_asset, definition)
        rooted = Handle(raw.snw_rig, raw.snw_destroy_rig)
        arguments = encode(self.source.name), definition, asset.out
        with LongCall(progress) as call:
            definition.progress = call.hook
            if self.needs_root:
                check(raw.snw_load_rooted_rig, *arguments, rooted.out)
            else:
                check(raw.snw_load_take if self.is_take else raw.snw_load_rig, *arguments)
        info = raw.snw_get_asset_info(asset).contents
        rig = Rig._adopt(view(info.rig, asset))
        rig._asset, rig._origin, rig.analysis = asset, self, _read_analysis(info)
        if not info.clip:
            return rig, None
        name = self.settings.get("clip") or os.path.splitext(os.path.basename(self.source.name))[0]
        clip = Clip._adopt(view(info.clip, asset), rig, name)
        clip._origin, clip.analysis, clip._inputs = self, rig.analysis, (self.source.name, *side_files(rig))
        clip.clip_names = tuple(map(text, info.clip_names[: info.clip_count])) if info.clip_count else ()
        return rig, clip


@dataclass(frozen=True, eq=False)
class ArrayOrigin(Origin):
    skeleton: Skeleton
    poses: Any = None
    name: str = ""

    def make(self, progress: Progress | None = None, quiet: bool = True) -> tuple[Rig, Clip | None]:
        definition = fill(new(raw.snw_analysis_def), self.settings)
        definition.skeleton = ctypes.pointer(describe_skeleton(self.skeleton))
        if self.poses is not None:
            frames = array(self.poses, (None, len(self.skeleton.names), 7), "poses")
            definition.frames, definition.frame_count = point_at(frames, raw.snw_pose), len(frames)
        if not quiet:
            definition.log = LOG
        rig = Rig._adopt(Handle(raw.snw_rig, raw.snw_destroy_rig))
        clip = Clip._adopt(Handle(raw.snw_clip, raw.snw_destroy_clip, rig._handle), rig, self.name)
        found = raw.snw_analysis()
        with LongCall(progress) as call:
            definition.progress = call.hook
            check(raw.snw_analyse_take, definition, rig._handle.out, clip._handle.out, found, ctypes.sizeof(found))
        rig._origin = clip._origin = self
        rig.analysis = clip.analysis = _read_analysis(found)
        return rig, clip if clip._handle.pointer else None


def side_files(rig: Rig) -> list[str]:
    if not rig._asset:
        return []
    info = raw.snw_get_asset_info(rig._asset).contents
    return [os.fsdecode(info.side_files[i]) for i in range(info.side_file_count)]


def format_of(rig: Rig) -> str:
    return text(raw.snw_get_asset_info(rig._asset).contents.format) if rig._asset else ""

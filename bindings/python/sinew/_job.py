"""From what the caller gave, to an snw_job."""

from __future__ import annotations

import copy
import ctypes
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Union

from . import raw
from ._calls import LOG, Handle, LongCall, Progress, check, text
from ._files import Source
from ._origins import FileOrigin, format_of, side_files
from ._values import FilePath, encode, fill, new
from .clips import Clip
from .contacts import Script, Span, Verdict, load_script
from .errors import BadArgumentError
from .reading import load_rig, load_take
from .rigs import Rig
from .scenes import Prop, Scene, load_scene

TakeLike = Union[FilePath, Clip]
BodyLike = Union[FilePath, Rig]
SceneLike = Union[FilePath, Scene, Sequence[Prop]]
ScriptLike = Union[FilePath, Script]


@dataclass(frozen=True, eq=False)
class Partner:
    """Another person in the same space. The spans between the two belong in the first one's script."""

    take: TakeLike
    body: BodyLike | None = None
    """A retarget needs it."""
    script: ScriptLike | None = None
    """The partner's own contacts. None finds them."""


@dataclass(eq=False)
class Person:
    take: Clip
    script: Script | None
    body: Rig | None
    rooted: Rig | None = None

    def name(self) -> str:
        origin = self.take._origin
        return origin.source.name if isinstance(origin, FileOrigin) else self.take.name

    def title(self) -> str:
        origin = self.body._origin if self.body else None
        names = [self.name(), *([origin.source.name] if isinstance(origin, FileOrigin) else [])]
        return " on ".join(map(os.path.basename, names))


def _open_script(script: ScriptLike | None) -> Script | None:
    if isinstance(script, (str, os.PathLike)):
        return load_script(script)
    return copy.deepcopy(script)


def _open_take(take: TakeLike, script: Script | None, closes: bool, progress: Progress | None) -> Clip:
    """With `closes`, the floor is held level: one that drifted would not come back to where it began."""
    if not isinstance(take, Clip):
        clip, figure = (script.clip, script.figure) if script else (None, None)
        return load_take(take, clip=clip, figure=figure, floor_drifts=False if closes else None, progress=progress)
    drifts = take.analysis and take.analysis.floor_drift_m > 0
    if closes and drifts and take._origin and take._origin.settings.get("floor_drifts") is None:
        level = take._origin.changed(floor_drifts=raw.SNW_NO).make_clip(progress)
        level.name = take.name
        return level
    return take


def _open_body(body: BodyLike, needs_root: bool, progress: Progress | None) -> tuple[Rig, Rig | None]:
    if not needs_root:
        return body if isinstance(body, Rig) else load_rig(body, progress=progress), None
    origin = body._origin if isinstance(body, Rig) else FileOrigin({}, Source.open(body), False)
    if isinstance(origin, FileOrigin):
        body = FileOrigin(origin.settings, origin.source, False, needs_root=True).make(progress, quiet=False)[0]
    assert isinstance(body, Rig)
    return body, body._with_root() if body.root_joint is None else None


def _in_unit_of(first: Clip, second: Clip, progress: Progress | None) -> Clip:
    """Two files of one format that share a space share their unit, whatever was inferred of each."""
    assert second._origin and second.analysis
    unit = first.analysis.metres_per_unit if first.analysis else None
    if format_of(first.rig) != format_of(second.rig) or unit == second.analysis.metres_per_unit:
        return second
    return second._origin.changed(metres_per_unit=unit).make_clip(progress)


@dataclass(eq=False)
class Request:
    """A job's inputs, loaded. Running it again gives the same bits."""

    people: list[Person]
    scene: Scene | list[Prop]
    loop: bool
    edit: dict[str, Any]
    """Fields of the snw_edit_def."""

    @classmethod
    def open(
        cls,
        people: Sequence[Partner],
        scene: SceneLike | None,
        loop: bool,
        edit: dict[str, Any],
        progress: Progress | None,
    ) -> Request:
        scripts = [_open_script(person.script) for person in people]
        cuts = edit.get("from_s", 0) != 0 or edit.get("to_s", math.inf) != math.inf
        if loop and cuts and scripts[0]:
            raise BadArgumentError(
                "a loop cannot be closed on a stretch that is cut from a take with a script, which covers the whole "
                "take. Leave out the script, and the stretch's own contacts are found"
            )
        if scripts[0]:
            loop, cuts = loop or scripts[0].loop, False
            scene = scripts[0].scene if scene is None else scene
        if isinstance(scene, (str, os.PathLike)):
            scene = load_scene(scene, progress=progress)
        request = cls([], scene if isinstance(scene, Scene) else copy.deepcopy(list(scene or ())), loop, edit)
        for person, script in zip(people, scripts):
            take = _open_take(person.take, script, loop and not cuts, progress)
            if request.people and not isinstance(person.take, Clip):
                take = _in_unit_of(request.people[0].take, take, progress)
            needs_root = edit.get("root_motion") == raw.SNW_ROOT_MOTION_ROOT
            rigs = (None, None) if person.body is None else _open_body(person.body, needs_root, progress)
            request.people.append(Person(take, script, *rigs))
        return request

    def inputs(self) -> tuple[str, ...]:
        """The files that a result must not replace. A glTF or FBX body may gain an animation."""
        found = list(self.scene._inputs) if isinstance(self.scene, Scene) else []
        for person in self.people:
            found += person.take._inputs
            if person.body and isinstance(person.body._origin, FileOrigin):
                found += side_files(person.body)
                found += [person.body._origin.source.name] if format_of(person.body) == "bvh" else []
        return tuple(found)

    def _describe(self, person: Person, hook: raw.snw_progress, handle: Handle, quiet: bool) -> raw.snw_job_def:
        performance = fill(new(raw.snw_performance_def), {"loop": self.loop, "finds_touches": True})
        performance.take, performance.progress = person.take._handle.pointer, hook
        if isinstance(self.scene, Scene):
            performance.scene = self.scene._definition
        else:
            props = [ctypes.pointer(prop._describe()) for prop in self.scene]
            performance.prop_defs = (ctypes.POINTER(raw.snw_prop_def) * len(props))(*props)
            performance.prop_def_count = len(props)
        job = new(raw.snw_job_def)
        job.name, job.performance = encode(person.name()), ctypes.pointer(performance)
        if not quiet:
            job.log = LOG
        if person.take.analysis:
            fill(job, {"ground_velocity_m_s": person.take.analysis.ground_velocity_m_s})
        held = {
            "script": person.script._describe() if person.script else None,
            "body": person.body._handle if person.body else None,
            "rooted_rig": person.rooted._handle if person.rooted else None,
        }
        for name, part in held.items():
            if part:
                setattr(job, name, part.pointer)
        handle.borrowed += [job, person.take._handle, *held.values()]
        return job

    def run(self, call: LongCall, quiet: bool = False) -> Handle:
        """The job keeps the call's hook, so use it only within that call."""
        handle = Handle(raw.snw_job, raw.snw_destroy_job)
        first, *partner = (self._describe(person, call.hook, handle, quiet) for person in self.people)
        first.edit = ctypes.pointer(fill(new(raw.snw_edit_def), self.edit))
        if partner:
            first.partner = ctypes.pointer(partner[0])
        check(raw.snw_run_job, first, handle.out)
        return handle

    def read_script(self, script: Any, person: Person) -> Script:
        """With the names of its files, unless its times are those of a stretch that was cut from the take."""
        read = Script._read(script, self.loop)
        origin = person.take._origin
        if isinstance(self.scene, Scene):
            read.scene = self.scene._source.name
        if isinstance(origin, FileOrigin) and (person.script or not self.edit.get("from_s")):
            read = replace(
                read, take=origin.source.name, clip=origin.settings["clip"], figure=origin.settings["figure"]
            )
        return read


def audit_spans(info: Any, spans: Sequence[Span]) -> tuple[Verdict, ...]:
    found, verdicts = raw.snw_verdict(), []
    for index, span in enumerate(spans):
        raw.snw_audit_span(info.performance, info.script, index, found, ctypes.sizeof(found))
        verdicts.append(Verdict(span, found.ok, text(found.reason), found.travel_m, found.turn_rad))
    return tuple(verdicts)

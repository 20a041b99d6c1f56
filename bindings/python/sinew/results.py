"""What a retarget gives."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import Any

from . import raw
from ._calls import Handle, LongCall, Progress, check, logger
from ._files import bytes_of, memory_output, refuse_overwriting, write_file
from ._job import Request, audit_spans
from ._values import FilePath, encode, listed, read
from .clips import Clip
from .contacts import Script, Verdict


@dataclass(frozen=True)
class Gate:
    """One measure of a result, such as "slide"."""

    name: str
    value: float
    unit: str
    limit: float
    at_least: bool
    """The limit is a least value, and not a greatest."""
    ok: bool


@dataclass(frozen=True)
class Miss:
    """One stretch in which a gate fails."""

    gate: str
    part: str
    """A limb or a bone. It is empty for the whole body."""
    time_s: float
    """Of the worst moment."""
    value: float
    text: str


class Result:
    """A retargeted clip, with its contacts and its gates. In a notebook it shows its replay.

    A pickle of it holds the take and the body too, so it can be saved on a machine that has neither. They are unpacked
    only when `clip` or the report is first needed.
    """

    script: Script
    """The contacts that were solved. Edit it, and give it to `retarget` to solve again."""
    verdicts: tuple[Verdict, ...]
    """The audit of each span."""
    gates: dict[str, Gate]
    misses: tuple[Miss, ...]
    """In order of time."""
    partner: Result | None = None
    _parts: tuple[Clip, Request] | bytes

    def __init__(self, request: Request, job: Any, index: int = 0) -> None:
        """Use `retarget`."""
        person, info = request.people[index], raw.snw_get_job_info(job).contents
        self.script = request.read_script(info.script, person)
        self.verdicts = audit_spans(info, self.script.spans)
        for verdict in self.verdicts:
            if not verdict.ok:
                logger.warning(
                    "%s: the script fails its audit, and is solved as it is: %s", person.name(), verdict.reason
                )
        gates = [read(Gate, gate.contents) for gate in listed(lambda at: raw.snw_get_gate(info.gates, at))]
        self.gates = {gate.name: gate for gate in gates}
        self.misses = tuple(read(Miss, miss.contents) for miss in listed(lambda at: raw.snw_get_miss(info.gates, at)))
        rig = person.rooted or person.body
        assert rig
        clip = Clip._adopt(Handle(raw.snw_clip, raw.snw_destroy_clip, rig._handle), rig, person.take.name)
        ctypes.pointer(clip._handle.pointer)[0] = raw.snw_keep_job_result(job)
        clip._inputs = request.inputs()
        self._parts = clip, request
        if info.partner:
            self.partner = Result(request, info.partner, 1)

    def __getstate__(self) -> dict[str, Any]:
        import pickle

        return {**vars(self), "_parts": self._parts if isinstance(self._parts, bytes) else pickle.dumps(self._parts)}

    def _unpack(self) -> tuple[Clip, Request]:
        parts = self._parts
        if not isinstance(parts, bytes):
            return parts
        import pickle

        unpacked: tuple[Clip, Request] = pickle.loads(parts)
        self._parts = unpacked
        return unpacked

    def __repr__(self) -> str:
        failed = [name for name, gate in self.gates.items() if not gate.ok]
        failed += [] if all(verdict.ok for verdict in self.verdicts) else ["the audit"]
        return f"<Result of {len(self.verdicts)} contacts: {'fails ' + ', '.join(failed) if failed else 'passes'}>"

    @property
    def clip(self) -> Clip:
        """The motion, on the body's rig."""
        return self._unpack()[0]

    @property
    def ok(self) -> bool:
        """Every span passes its audit and every gate its limit, for a partner too."""
        return not self.misses and all(each.ok for each in self.verdicts) and (not self.partner or self.partner.ok)

    def save(self, path: FilePath, *, progress: Progress | None = None) -> None:
        """Writes the clip, also where a gate fails: see `Clip.save`."""
        self.clip.save(path, progress=progress)

    def to_bytes(self, format: str) -> bytes:
        """What `save` would write, for a format such as "glb"."""
        return self.clip.to_bytes(format)

    def report(self) -> str:
        """A page of HTML that replays the take, a plain copy of its rotations and the result. It solves once more."""
        request = self._unpack()[1]
        output = memory_output("report.html")
        with LongCall(None) as call:
            check(raw.snw_write_job_report, request.run(call, quiet=True), encode(request.people[0].title()), output)
        return bytes_of(output).decode()

    def save_report(self, path: FilePath) -> None:
        """Writes that page. It needs no network."""
        refuse_overwriting(path, self.clip._inputs)
        write_file(path, self.report().encode())

    def _repr_html_(self) -> str:
        import html

        return (
            f'<iframe title="Sinew replay" sandbox="allow-scripts" style="width: 100%; height: 760px; border: 0" '
            f'srcdoc="{html.escape(self.report())}"></iframe>'
        )

"""Finding, auditing and solving contacts. Each call takes paths, or what was loaded from them."""

from __future__ import annotations

import math
from typing import Literal

from . import raw
from ._calls import Handle, LongCall, Progress, check
from ._job import BodyLike, Partner, Request, SceneLike, ScriptLike, TakeLike, audit_spans
from ._values import index_of
from .contacts import Script, Verdict, load_script
from .errors import BadArgumentError
from .results import Result

_ROOT_MOTIONS = ("hips", "root", "none", "turn_only")


def retarget(
    take: TakeLike,
    body: BodyLike,
    *,
    script: ScriptLike | None = None,
    scene: SceneLike | None = None,
    partner: Partner | None = None,
    loop: bool = False,
    start_s: float = 0.0,
    end_s: float = math.inf,
    rate_hz: float | None = None,
    root_motion: Literal["hips", "root", "none", "turn_only"] = "hips",
    recentre: bool = False,
    face_forward: bool = False,
    turn_rad: float = 0.0,
    progress: Progress | None = None,
) -> Result:
    """Puts a take on another body with its contacts kept, as `sinew retarget` does. A failed gate is no exception.

    Args:
        take: A file, or a `Clip`.
        body: A file, one of `MANNEQUINS`, or a `Rig`.
        script: The contacts. None finds them.
        scene: The props: a file, a `Scene`, or a list of `Prop`. With none, steps and holds are inferred.
        partner: A second person, who is solved together with the first. See `Result.partner`.
        loop: The take's end leads back to its start.
        start_s: The start of the stretch to keep. With no script, the times in the result count from here.
        end_s: Its end.
        rate_hz: Resamples the take before the solve.
        root_motion: What carries travel and heading: the hips, a root joint, or nothing. "turn_only" keeps the turns.
        recentre: Starts above the origin.
        face_forward: Starts facing the way that the body rests.
        turn_rad: Turns the result about the origin, anticlockwise from above.
        progress: Hears of each task, and can cancel.
    """
    edit = {
        "from_s": start_s,
        "to_s": end_s,
        "frame_rate_hz": rate_hz,
        "root_motion": index_of(_ROOT_MOTIONS, root_motion, "root_motion"),
        "recentres": recentre,
        "faces_forward": face_forward,
        "turn_rad": turn_rad,
    }
    if not end_s > start_s:
        raise BadArgumentError(f"end_s, {end_s}, must lie after start_s, {start_s}")
    if body is None:
        raise TypeError("a retarget needs a body")
    people = [Partner(take, body, script), *([partner] if partner else [])]
    request = Request.open(people, scene, loop, edit, progress)
    with LongCall(progress) as call:
        return Result(request, request.run(call))


def _open(
    take: TakeLike | None,
    script: ScriptLike | None,
    scene: SceneLike | None,
    partner: TakeLike | None,
    loop: bool,
    progress: Progress | None,
) -> Request:
    if script is not None and not isinstance(script, Script):
        script = load_script(script)
    take = script.take if take is None and script else take
    if take is None:
        raise BadArgumentError("the script names no take: give one")
    people = [Partner(take, None, script), *([] if partner is None else [Partner(partner)])]
    return Request.open(people, scene, loop, {}, progress)


def find_contacts(
    take: TakeLike,
    *,
    scene: SceneLike | None = None,
    partner: TakeLike | None = None,
    loop: bool = False,
    progress: Progress | None = None,
) -> Script:
    """Finds what touches what in a take, as `sinew contacts` does."""
    request = _open(take, None, scene, partner, loop, progress)
    with LongCall(progress) as call:
        job = request.run(call)
        return request.read_script(raw.snw_get_job_info(job).contents.script, request.people[0])


def audit(
    script: ScriptLike,
    take: TakeLike | None = None,
    *,
    scene: SceneLike | None = None,
    partner: TakeLike | None = None,
    progress: Progress | None = None,
) -> tuple[Verdict, ...]:
    """Tests each span against the take, which is by default the one that the script names."""
    request = _open(take, script, scene, partner, False, progress)
    given = request.people[0].script
    assert given
    with LongCall(progress) as call:
        job = request.run(call)
        return audit_spans(raw.snw_get_job_info(job).contents, given.spans)


def repair(
    script: ScriptLike,
    take: TakeLike | None = None,
    *,
    scene: SceneLike | None = None,
    partner: TakeLike | None = None,
    progress: Progress | None = None,
) -> Script:
    """A new script that passes its audit. Each false span is cut down to the stretches that the take bears out."""
    request = _open(take, script, scene, partner, False, progress)
    repaired = Handle(raw.snw_script, raw.snw_destroy_script)
    with LongCall(progress) as call:
        job = request.run(call)
        info = raw.snw_get_job_info(job).contents
        check(raw.snw_repair_script, info.performance, info.script, repaired.out)
    return request.read_script(repaired, request.people[0])

"""The whole job, as a generator of progress, so that an operator can run it a little at a time."""

import contextlib
import logging
from collections.abc import Generator, Iterator
from typing import Any, TypeVar

import bpy
from mathutils import Matrix

import sinew

from .baking import bake
from .settings import active_action, read_bone_map, say
from .skeletons import RefusalError
from .stage import assign_action
from .takes import Take, find_props, read_take
from .targets import Target

T = TypeVar("T")
NOTICEABLE_M = 0.001


class _Notes(logging.Handler):
    def __init__(self, settings: Any) -> None:
        super().__init__(logging.WARNING)
        self.settings = settings

    def emit(self, record: logging.LogRecord) -> None:
        # Failed spans are listed with the gates.
        if "fails its audit" not in record.getMessage():
            say(self.settings, record.getMessage())


@contextlib.contextmanager
def _warnings_in_panel(settings: Any) -> Iterator[None]:
    handler = _Notes(settings)
    logging.getLogger("sinew").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("sinew").removeHandler(handler)


def _part(steps: Generator[float, None, T], start: float, end: float) -> Generator[float, None, T]:
    with contextlib.closing(steps):
        while True:
            try:
                share = next(steps)
            except StopIteration as done:
                value: T = done.value
                return value
            yield start + share * (end - start)


def _read_script(spans: Any, take: Take) -> sinew.Script:
    """Anchors and the like are left to be derived, so the spans stay true when the source or a prop is moved."""
    names = {prop.name for prop in take.props}
    return sinew.Script(
        [
            sinew.Span(
                span.limb,
                span.type,
                take.time_at(span.start),
                take.time_at(span.end),
                prop=span.prop.name if span.prop and span.prop.name in names else None,
                on=span.on if span.type == "touch" else None,
                pivot=span.pivot if span.type == "plant" and span.pivot != "none" else None,
            )
            for span in spans
        ]
    )


def _store(result: sinew.Result, take: Take, source_action: Any, stored: Any) -> None:
    stored.source_action = source_action
    failures = [(miss.time_s, miss.gate, miss.text) for miss in result.misses]
    for verdict in result.verdicts:
        span, own = verdict.span, stored.spans.add()
        own.limb, own.type, own.on, own.pivot = span.limb, span.type, span.on or "head", span.pivot or "none"
        own.start, own.end = take.frame_at(span.start_s), take.frame_at(span.end_s)
        own.prop, own.fault = bpy.data.objects.get(span.prop or ""), verdict.reason
        failures += [] if verdict.ok else [(span.start_s, "audit", verdict.reason)]
    for time_s, gate, text in sorted(failures):
        miss = stored.misses.add()
        miss.frame, miss.gate, miss.text = round(take.frame_at(time_s)), gate, text
    stored.slide_mm, stored.is_edited = result.gates["slide"].value, False


def _solve(settings: Any, target: Target, source_action: Any, spans: Any) -> Generator[float, None, Any]:
    props = find_props(settings.props, settings.source, settings.target)
    place = "source" if props else settings.place
    in_place = settings.root_motion in ("none", "turn_only")
    take = yield from _part(
        read_take(
            settings.source,
            read_bone_map(settings.source_map),
            source_action,
            props,
            loop=settings.loop,
            from_own_origin=place != "source",
        ),
        0,
        0.3,
    )
    rig = target.make_rig(take.analysis.metres_per_unit if props else bpy.context.scene.unit_settings.scale_length)
    assert rig.analysis
    unit_m = rig.analysis.metres_per_unit
    if props and abs(unit_m / take.analysis.metres_per_unit - 1) > 1e-6:
        raise RefusalError(
            f'"{target.armature.name}" is too far from the size of "{settings.source.name}" to use the same '
            "props. Scale one of them."
        )
    result = sinew.retarget(
        take.clip,
        rig,
        script=None if spans is None else _read_script(spans, take),
        scene=take.props,
        loop=settings.loop,
        root_motion=settings.root_motion,
        recentre=place == "recentre",
        face_forward=place == "recentre",
    )
    origin = (*target.world[:2, 3], target.ground)
    if place == "source" and not in_place:
        origin = (0, 0, take.analysis.floor if props else target.ground)
    action = bpy.data.actions.new(f"{source_action.name} on {target.armature.name}")
    try:
        moves, basis = target.place(result.clip, unit_m, origin)
        bone, gap_m = yield from _part(bake(target, moves, basis, action, take.frames, unit_m), 0.4, 1)
        _store(result, take, source_action, action.sinew)
        action.sinew.moves_object, action.sinew.home = target.moves_object, Matrix(target.basis)
    except BaseException:
        bpy.data.actions.remove(action)
        raise
    if gap_m > NOTICEABLE_M:
        say(
            settings,
            f'In "{action.name}", Blender puts "{bone}" up to {1000 * gap_m:.0f} mm from where it was solved. A '
            "driver, a constraint or a bone's inheritance overrides its keys, so contacts may slip.",
        )
    action.use_fake_user = action.use_frame_range = True
    action.frame_start, action.frame_end, action.use_cyclic = take.frames[0], take.frames[-1], settings.loop
    return action


def _open_target(settings: Any) -> Target:
    if not settings.source or not settings.target:
        raise RefusalError("Pick a source and a target armature.")
    if settings.source == settings.target:
        raise RefusalError("The source and the target are the same armature.")
    bpy.context.view_layer.update()
    # Otherwise the new result would start from wherever the last one has carried the object in this frame.
    shown = active_action(settings.target)
    if shown and shown.sinew.moves_object:
        settings.target.matrix_basis = shown.sinew.home
        bpy.context.view_layer.update()
    return Target(settings.target, read_bone_map(settings.target_map), settings.root_motion == "root")


def _show(settings: Any, action: Any) -> None:
    before = active_action(settings.target)
    # Otherwise Blender would leave it out of the saved file.
    if before and before.users == 1:
        before.use_fake_user = True
    assign_action(settings.target, action)
    if settings.target.data.pose_position == "REST":
        say(settings, f'"{settings.target.name}" is set to Rest Position. Choose Pose Position to see the result.')
    if any(track.is_solo for track in settings.target.animation_data.nla_tracks):
        say(settings, f'"{settings.target.name}" has a solo NLA track, which plays in place of the result.')


def retarget(settings: Any) -> Generator[float, None, None]:
    """Each listed action, or else the source's own. One that fails is reported, and the others go on."""
    with _warnings_in_panel(settings):
        target = _open_target(settings)
        actions = [entry.action for entry in settings.actions if entry.action] or [active_action(settings.source)]
        if not actions[0]:
            raise RefusalError(f'"{settings.source.name}" has no action. Give it one, or list some under Actions.')
        made = []
        try:
            for index, action in enumerate(actions):
                settings.task = f"{action.name} ({index + 1} of {len(actions)})"
                try:
                    steps = _solve(settings, target, action, None)
                    made.append((yield from _part(steps, index / len(actions), (index + 1) / len(actions))))
                except (RefusalError, sinew.SinewError) as error:
                    say(settings, str(error), is_error=True)
        finally:
            if made:
                _show(settings, made[-1])


def solve_again(settings: Any) -> Generator[float, None, None]:
    """Replaces the target's action with one that is solved for its spans as they now are."""
    with _warnings_in_panel(settings):
        target, old = _open_target(settings), active_action(settings.target)
        settings.task = name = old.name
        new = yield from _solve(settings, target, old.sinew.source_action, old.sinew.spans)
        new.sinew.span_index = old.sinew.span_index
        old.user_remap(new)
        bpy.data.actions.remove(old)
        new.name = name
        assign_action(settings.target, new)

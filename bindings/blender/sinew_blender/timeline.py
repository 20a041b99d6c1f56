"""Contacts as bars in the Timeline and the Dope Sheet, where they can be dragged."""

from dataclasses import dataclass
from typing import Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

import sinew

from .operators import redraw
from .settings import label, shown_result

# In pixels at a UI scale of 1.
ROW, SCROLL_BAR, RULER, GRIP = 17, 16, 28, 5
COLOURS = {
    "plant": (0.23, 0.65, 0.43),
    "drag": (0.91, 0.57, 0.23),
    "grip": (0.58, 0.4, 0.74),
    "wrap": (0.16, 0.69, 0.72),
    "press": (0.23, 0.49, 0.85),
    "touch": (0.85, 0.33, 0.62),
    "carry": (0.6, 0.42, 0.24),
}
FAILED = (0.9, 0.2, 0.2)

_undo_registration: list[Any] = []


@dataclass
class Bar:
    index: int
    left: float
    right: float
    bottom: float
    top: float


def _visible_result(context: Any) -> Any:
    return shown_result(context) if context.scene.sinew.shows_contacts else None


def _x_of(context: Any, frame: float) -> float:
    return float(context.region.view2d.view_to_region(frame, 0, clip=False)[0])


def lay_out(context: Any, result: Any) -> tuple[dict[str, float], list[Bar]]:
    """The bottom of each limb's row, and the bars. A span that wraps round a loop has two."""
    scale, (first, last) = context.preferences.system.ui_scale, result.id_data.frame_range
    limbs = sorted({span.limb for span in result.spans}, key=sinew.LIMBS.index, reverse=True)
    height = min(scale * ROW, max(4, (context.region.height - scale * (SCROLL_BAR + RULER)) / max(1, len(limbs))))
    rows = {limb: scale * SCROLL_BAR + height * row for row, limb in enumerate(limbs)}
    bars = []
    for index, span in enumerate(result.spans):
        for start, end in (
            [(span.start, span.end)] if span.start <= span.end else [(span.start, last), (first, span.end)]
        ):
            bottom = rows[span.limb]
            bars.append(Bar(index, _x_of(context, start), _x_of(context, end), bottom, bottom + 0.8 * height))
    return rows, bars


def _fill(left: float, right: float, bottom: float, top: float, colour: tuple[float, ...]) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    batch = batch_for_shader(shader, "TRI_STRIP", {"pos": [(left, bottom), (right, bottom), (left, top), (right, top)]})
    shader.uniform_float("color", colour)
    batch.draw(shader)


def _draw() -> None:
    context = bpy.context
    result = _visible_result(context)
    if not result or not result.spans:
        return
    scale, (rows, bars) = context.preferences.system.ui_scale, lay_out(context, result)
    low, high, height = min(rows.values()) - 3, max(bar.top for bar in bars) + 3, bars[0].top - bars[0].bottom
    gpu.state.blend_set("ALPHA")
    _fill(0, context.region.width, low, high, (0.08, 0.08, 0.08, 0.85))
    for bar in sorted(bars, key=lambda each: each.index == result.span_index):
        span = result.spans[bar.index]
        if bar.index == result.span_index:
            _fill(bar.left - 2, bar.right + 2, bar.bottom - 2, bar.top + 2, (1, 1, 1, 1))
        _fill(
            bar.left,
            bar.right,
            bar.bottom,
            bar.top,
            (*(FAILED if span.fault else COLOURS.get(span.type, (0.6,) * 3)), 1),
        )
    for miss in result.misses:
        _fill(
            _x_of(context, miss.frame) - scale, _x_of(context, miss.frame) + scale, low, high + 5 * scale, (*FAILED, 1)
        )
    blf.size(0, 0.8 * height)
    _fill(0, 8 * scale + max(blf.dimensions(0, label(limb))[0] for limb in rows), low, high, (0.08, 0.08, 0.08, 0.6))
    gpu.state.blend_set("NONE")
    blf.color(0, 1, 1, 1, 1)
    for limb, bottom in rows.items():
        blf.position(0, 4 * scale, bottom + 0.2 * height, 0)
        blf.draw(0, label(limb))


class SINEW_OT_drag_span(bpy.types.Operator):
    """Move a contact, or one of its ends"""

    bl_idname, bl_label, bl_options = "sinew.drag_span", "Move Contact", {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _visible_result(context) is not None

    def invoke(self, context: Any, event: Any) -> set[str]:
        result, x, y = shown_result(context), event.mouse_region_x, event.mouse_region_y
        grip = GRIP * context.preferences.system.ui_scale
        near = [
            bar
            for bar in lay_out(context, result)[1]
            if bar.bottom <= y <= bar.top and bar.left - grip <= x <= bar.right + grip
        ]
        if not near:
            return {"PASS_THROUGH"}
        bar = min(near, key=lambda each: max(each.left - x, x - each.right))
        result.span_index, self._span = bar.index, result.spans[bar.index]
        self._from = self._span.start, self._span.end, result.is_edited
        self._grabbed = context.region.view2d.region_to_view(x, 0)[0]
        grip = min(grip, (bar.right - bar.left) / 3)
        self._moves_start, self._moves_end = x < bar.right - grip, x > bar.left + grip
        context.window_manager.modal_handler_add(self)
        redraw(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        start, end, was_edited = self._from
        stops = event.type in ("ESC", "RIGHTMOUSE")
        shift = 0 if stops else round(context.region.view2d.region_to_view(event.mouse_region_x, 0)[0] - self._grabbed)
        moved = start + shift * self._moves_start, end + shift * self._moves_end
        if moved[0] < moved[1] or start > end:
            self._span.start, self._span.end = moved
        shown_result(context).is_edited = was_edited or shift != 0
        redraw(context)
        if stops:
            return {"CANCELLED"}
        return {"FINISHED"} if (event.type, event.value) == ("LEFTMOUSE", "RELEASE") else {"RUNNING_MODAL"}


CLASSES = [SINEW_OT_drag_span]


def register() -> None:
    editor = bpy.types.SpaceDopeSheetEditor
    handler = editor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    _undo_registration.append(lambda: editor.draw_handler_remove(handler, "WINDOW"))
    config = bpy.context.window_manager.keyconfigs.addon
    if config:
        keymap = config.keymaps.new(name="Dopesheet", space_type="DOPESHEET_EDITOR")
        item = keymap.keymap_items.new(SINEW_OT_drag_span.bl_idname, "LEFTMOUSE", "PRESS")
        _undo_registration.append(lambda: keymap.keymap_items.remove(item))


def unregister() -> None:
    while _undo_registration:
        _undo_registration.pop()()

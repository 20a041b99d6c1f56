"""Contact scripts as plain data, to read and to edit."""

from __future__ import annotations

import ctypes
import math
import os
from dataclasses import dataclass, field
from typing import Any

from . import raw
from ._calls import LOG, Handle, check, text
from ._files import file_output, refuse_overwriting
from ._values import FilePath, Vector, encode, fill, index_of, listed, new, numbers_of
from .errors import BadArgumentError

LIMBS: tuple[str, ...] = tuple(map(text, listed(raw.snw_get_limb_name)))
SPAN_TYPES: tuple[str, ...] = tuple(map(text, listed(raw.snw_get_span_type_name)))
_PIVOTS = ("", "heel", "toe")
_WINDINGS = ("", "anticlockwise", "clockwise")
_STYLES = ("pelvis_height", "lean", "left_knee", "right_knee", "left_elbow", "right_elbow")
_NUMBERS = ("anchor_m", "heading_rad", "band_m", "corridor_half_width_rad", "width_m")


@dataclass
class Span:
    """One contact. The first four fields make a span; what is left as None is derived from the take."""

    limb: str
    """One of `LIMBS`, such as "left_foot"."""
    type: str
    """One of `SPAN_TYPES`, such as "plant"."""
    start_s: float
    end_s: float
    """In a loop, an end before the start wraps the seam."""
    prop: str | None = None
    on: str | None = None
    """The limb that a touch lies on."""
    on_partner: bool = False
    pivot: str | None = None
    """Of a plant that turns on the spot: "heel" or "toe"."""
    anchor_m: Vector | None = None
    """Where the toes' joint or the palm dwells. Moving it moves a plant or a hold."""
    heading_rad: tuple[float, float] | None = None
    band_m: tuple[float, float] | None = None
    winding: str | None = None
    azimuths_rad: tuple[float, ...] = ()
    corridor_half_width_rad: float | None = None
    width_m: float | None = None

    def _describe(self) -> raw.snw_span:
        span = fill(new(raw.snw_span), {name: getattr(self, name) for name in ("start_s", "end_s", "prop", *_NUMBERS)})
        span.limb, span.type = index_of(LIMBS, self.limb, "limb"), index_of(SPAN_TYPES, self.type, "type")
        span.pivot = index_of(_PIVOTS, self.pivot or "", "pivot")
        span.winding = index_of(_WINDINGS, self.winding or "", "winding")
        if self.on is not None or self.type == "touch":
            span.on = index_of(LIMBS, self.on or "", "what a touch is `on`")
        span.on_partner = self.on_partner
        if len(self.azimuths_rad):
            span.azimuth_count = len(self.azimuths_rad)
            span.azimuths_rad = (ctypes.c_double * span.azimuth_count)(*self.azimuths_rad)
        return span

    @classmethod
    def _read(cls, span: Any) -> Span:
        def pair(values: Any) -> Any:
            return None if math.isnan(values[0]) else tuple(values)

        return cls(
            LIMBS[span.limb],
            SPAN_TYPES[span.type],
            span.start_s,
            span.end_s,
            text(span.prop) or None,
            LIMBS[span.on] if span.type == raw.SNW_SPAN_TOUCH else None,
            span.on_partner,
            _PIVOTS[span.pivot] or None,
            pair(numbers_of(span.anchor_m)),
            pair(span.heading_rad),
            pair(span.band_m),
            _WINDINGS[span.winding] or None,
            tuple(span.azimuths_rad[: span.azimuth_count]),
            None if math.isnan(span.corridor_half_width_rad) else span.corridor_half_width_rad,
            None if math.isnan(span.width_m) else span.width_m,
        )


@dataclass(frozen=True)
class Verdict:
    """Whether the take bears a span out."""

    span: Span
    ok: bool
    reason: str
    """Empty where it does."""
    travel_m: float
    """How far the contact strays from its anchor or its surface."""
    turn_rad: float


@dataclass
class Script:
    """What touches what in a take, and when. Times count from the take's first frame."""

    spans: list[Span] = field(default_factory=list)
    loop: bool = False
    style: dict[str, list[float]] = field(default_factory=dict, repr=False)
    """Curves of ten values a second, such as "pelvis_height". Where one departs from the take, the solve follows."""
    take: str | None = None
    """The path of its take."""
    scene: str | None = None
    """The path of its scene, which is used where a call is given none."""
    clip: str | None = None
    figure: str | None = None

    def save(self, path: FilePath) -> None:
        """Writes the JSON that the command line reads, whole or not at all."""
        refuse_overwriting(path, filter(None, (self.take, self.scene)))
        script = self._describe()
        names = {"loop": self.loop, "take_path": self.take, "scene_path": self.scene, "clip": self.clip}
        file = fill(new(raw.snw_script_file), names)
        file.script = script.pointer
        with file_output(path) as output:
            check(raw.snw_write_figure_script, file, encode(self.figure), output)

    def _describe(self) -> Handle:
        script = Handle(raw.snw_script, raw.snw_destroy_script)
        check(raw.snw_create_script, None, script.out)
        for span in self.spans:
            try:
                check(raw.snw_add_sized_span, script, span._describe(), ctypes.sizeof(raw.snw_span))
            except BadArgumentError as error:
                raise BadArgumentError(f"the {span.limb} {span.type} from {span.start_s:.2f} s: {error}") from None
        for name, values in self.style.items():
            curve = (ctypes.c_double * len(values))(*values)
            check(raw.snw_set_style_curve, script, index_of(_STYLES, name, "a style curve"), curve, len(values))
        return script

    @classmethod
    def _read(cls, script: Any, loop: bool) -> Script:
        read = cls([Span._read(span.contents) for span in listed(lambda index: raw.snw_get_span(script, index))], loop)
        for index, name in enumerate(_STYLES):
            count = ctypes.c_int32()
            values = raw.snw_get_style_curve(script, index, count)
            if values:
                read.style[name] = values[: count.value]
        return read


def load_script(path: FilePath) -> Script:
    """Reads a contact script's JSON."""
    file = Handle(raw.snw_script_file, raw.snw_destroy_script_file)
    check(raw.snw_load_script, encode(os.path.abspath(path)), None, LOG, file.out)
    found = file.pointer.contents
    script = Script._read(found.script, found.loop)
    names = found.take_path, found.scene_path, found.clip, raw.snw_get_script_figure(file)
    script.take, script.scene, script.clip, script.figure = (os.fsdecode(name) if name else None for name in names)
    return script

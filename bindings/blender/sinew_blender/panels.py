"""The Sinew tab in the 3D Viewport's sidebar."""

import re
import textwrap
from typing import Any, ClassVar

from bpy.types import Panel, UIList

from .settings import active_action, label, shown_result

CHARACTER_WIDTH = 6.2  # in pixels at a UI scale of 1


def _paragraph(context: Any, layout: Any, text: str, icon: str) -> None:
    width = (context.region.width / context.preferences.system.ui_scale - 80) / CHARACTER_WIDTH
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(10, int(width)))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def _list_with_buttons(layout: Any, kind: str, owner: Any, name: str, rows: int) -> None:
    row = layout.row()
    row.template_list(kind, "", owner, name + "s", owner, name + "_index", rows=rows)
    buttons = row.column(align=True)
    buttons.operator(f"sinew.add_{name}", text="", icon="ADD")
    buttons.operator(f"sinew.remove_{name}", text="", icon="REMOVE")


class SINEW_UL_bones(UIList):
    def draw_item(
        self, _context: Any, layout: Any, settings: Any, item: Any, _icon: int, _owner: Any, _key: str
    ) -> None:
        layout.label(text=re.sub("([A-Z])", r" \1", item.name).capitalize())
        for armature, rows in (settings.source, settings.source_map), (settings.target, settings.target_map):
            if armature and item.name in rows:
                layout.prop_search(rows[item.name], "bone", armature.data, "bones", text="")


class SINEW_UL_actions(UIList):
    def draw_item(
        self, _context: Any, layout: Any, _settings: Any, item: Any, _icon: int, _owner: Any, _key: str
    ) -> None:
        layout.label(icon="DOT")
        layout.prop(item, "action", text="")


class SINEW_UL_spans(UIList):
    def draw_item(
        self, _context: Any, layout: Any, _result: Any, item: Any, _icon: int, _owner: Any, _key: str
    ) -> None:
        row = layout.split(factor=0.58)
        row.alert = bool(item.fault)
        row.label(text=f"{label(item.limb)} {item.type}", icon="ERROR" if item.fault else "NONE")
        row.label(text=f"{item.start:.0f} to {item.end:.0f}")


class SINEW_UL_misses(UIList):
    def draw_item(
        self, _context: Any, layout: Any, _result: Any, item: Any, _icon: int, _owner: Any, _key: str, index: int
    ) -> None:
        layout.alignment = "LEFT"
        layout.operator(
            "sinew.go_to_failure", text=f"Frame {item.frame}: {label(item.gate)}", emboss=False
        ).index = index


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Sinew"


class SINEW_PT_retarget(Sidebar, Panel):
    bl_label = "Retarget"

    def draw(self, context: Any) -> None:
        settings, column = context.scene.sinew, self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        for name in "source", "target", "props", "root_motion":
            column.prop(settings, name)
        place = column.row()
        place.active = not settings.props
        place.prop(settings, "place")
        column.prop(settings, "loop")
        row, count = self.layout.row(), sum(bool(entry.action) for entry in settings.actions)
        row.scale_y = 1.5
        if settings.task and any(each.bl_idname.startswith("SINEW") for each in context.window.modal_operators):
            row.progress(factor=settings.progress, text=f"{settings.task}. Esc stops")
        else:
            row.operator("sinew.retarget", text=f"Retarget {count} Actions" if count > 1 else "Retarget")
        for message in settings.messages:
            box = self.layout.box()
            box.alert = message.is_error
            _paragraph(context, box, message.text, "ERROR" if message.is_error else "INFO")
        if settings.source and not count and not settings.messages and not active_action(settings.source):
            _paragraph(context, self.layout, f'"{settings.source.name}" has no action yet.', "INFO")


class SINEW_PT_bones(Sidebar, Panel):
    bl_label = "Bone Map"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        settings, header = context.scene.sinew, self.layout.row()
        header.label(text="")
        for side in "source", "target":
            if getattr(settings, side):
                header.label(text=label(side))
        rows = "target_map" if settings.target else "source_map"
        self.layout.template_list("SINEW_UL_bones", "", settings, rows, settings, "map_index", rows=12)
        self.layout.operator("sinew.find_bones")


class SINEW_PT_actions(Sidebar, Panel):
    bl_label = "Actions"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        if not context.scene.sinew.actions:
            _paragraph(context, self.layout, "With none listed, the source's own action is used.", "INFO")
        _list_with_buttons(self.layout, "SINEW_UL_actions", context.scene.sinew, "action", 3)
        self.layout.operator("sinew.list_actions")


class ResultPanel(Sidebar):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return shown_result(context) is not None


class SINEW_PT_contacts(ResultPanel, Panel):
    bl_label = "Contacts"

    def draw(self, context: Any) -> None:
        result, layout = shown_result(context), self.layout
        layout.label(text=result.id_data.name, icon="ACTION", translate=False)
        _list_with_buttons(layout, "SINEW_UL_spans", result, "span", 4)
        if 0 <= result.span_index < len(result.spans):
            span, grid = result.spans[result.span_index], layout.grid_flow(row_major=True, columns=2, even_columns=True)
            for name in "limb", "type":
                grid.prop(span, name, text="")
            for name in "start", "end":
                grid.prop(span, name)
            for name in {"touch": ["on"], "plant": ["pivot", "prop"], "carry": []}.get(span.type, ["prop"]):
                grid.prop(span, name)
        row = layout.row()
        row.prop(context.scene.sinew, "shows_contacts", text="In Timeline")
        row.operator("sinew.solve_again", depress=result.is_edited)


class SINEW_PT_gates(ResultPanel, Panel):
    bl_label = "Gates"

    def draw(self, context: Any) -> None:
        result = shown_result(context)
        verdict = f"Failures: {len(result.misses)}" if result.misses else "Every gate passes"
        icon = "ERROR" if result.misses else "CHECKMARK"
        self.layout.label(text=f"{verdict}. Feet slide {result.slide_mm:.1f} mm", icon=icon)
        if result.misses:
            self.layout.template_list("SINEW_UL_misses", "", result, "misses", result, "miss_index", rows=2)
        if 0 <= result.miss_index < len(result.misses):
            _paragraph(context, self.layout, result.misses[result.miss_index].text, "INFO")


CLASSES = [
    SINEW_UL_bones,
    SINEW_UL_actions,
    SINEW_UL_spans,
    SINEW_UL_misses,
    SINEW_PT_retarget,
    SINEW_PT_bones,
    SINEW_PT_actions,
    SINEW_PT_contacts,
    SINEW_PT_gates,
]

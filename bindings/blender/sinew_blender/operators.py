"""The panel's buttons."""

import time
from collections.abc import Generator
from typing import Any, ClassVar

import bpy
from bpy.props import IntProperty
from bpy.types import Operator

import sinew

from . import retargeting
from .settings import find_bone_map, say, shown_result
from .skeletons import RefusalError

SLICE_S = 0.1


def redraw(context: Any) -> None:
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


class Job:
    """From a button it runs in slices, shows its progress, and stops at Esc. From a script it runs to its end."""

    bl_options: ClassVar = {"UNDO"}
    report: Any
    poll_message_set: ClassVar[Any]

    def steps(self, settings: Any) -> Generator[float, None, None]:
        raise NotImplementedError

    def _start(self, context: Any) -> None:
        self._settings = context.scene.sinew
        self._settings.messages.clear()
        self._before = {action.session_uid for action in bpy.data.actions}
        self._steps = self.steps(self._settings)

    def _advance(self, until: float) -> bool:
        """Returns whether there is more to do."""
        try:
            for share in self._steps:
                self._settings.progress = share
                if time.monotonic() > until:
                    return True
        except (RefusalError, sinew.SinewError) as error:
            say(self._settings, str(error), is_error=True)
        return False

    def _finish(self, context: Any) -> set[str]:
        self._steps.close()
        self._settings.task = ""
        for message in self._settings.messages:
            self.report({"WARNING"}, message.text)
        redraw(context)
        return {"FINISHED" if any(each.session_uid not in self._before for each in bpy.data.actions) else "CANCELLED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        # Bones that are being edited have no poses yet.
        cls.poll_message_set("Leave Edit Mode first")
        return bool(context.mode != "EDIT_ARMATURE")

    def execute(self, context: Any) -> set[str]:
        self._start(context)
        self._advance(float("inf"))
        return self._finish(context)

    def invoke(self, context: Any, _event: Any) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        self._start(context)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        goes_on = False
        try:
            goes_on = event.type != "ESC" and (event.type != "TIMER" or self._advance(time.monotonic() + SLICE_S))
        finally:
            status = {"RUNNING_MODAL"} if goes_on else self._stop(context)
        redraw(context)
        return status

    def cancel(self, context: Any) -> None:
        self._stop(context)

    def _stop(self, context: Any) -> set[str]:
        context.window_manager.event_timer_remove(self._timer)
        return self._finish(context)


class SINEW_OT_retarget(Job, Operator):
    """Make a new action for the target from the source's, with its contacts kept"""

    bl_idname, bl_label = "sinew.retarget", "Retarget"

    def steps(self, settings: Any) -> Generator[float, None, None]:
        return retargeting.retarget(settings)


class SINEW_OT_solve_again(Job, Operator):
    """Replace the keys of the target's action, keeping to its contacts as they now are"""

    bl_idname, bl_label = "sinew.solve_again", "Solve Again"

    @classmethod
    def poll(cls, context: Any) -> bool:
        if shown_result(context) is None:
            cls.poll_message_set("The target's action is no result of Sinew's, or its source action was deleted")
            return False
        return super().poll(context)

    def steps(self, settings: Any) -> Generator[float, None, None]:
        return retargeting.solve_again(settings)


class SINEW_OT_find_bones(Operator):
    """Find both bone maps again, in place of any edits"""

    bl_idname, bl_label, bl_options = "sinew.find_bones", "Find Again", {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        for side in "source", "target":
            find_bone_map(context.scene.sinew, side)
        return {"FINISHED"}


class SINEW_OT_add_action(Operator):
    """Add a row for an action"""

    bl_idname, bl_label, bl_options = "sinew.add_action", "Add Action", {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.sinew
        settings.actions.add()
        settings.action_index = len(settings.actions) - 1
        return {"FINISHED"}


def _keyed_bones(action: Any) -> set[str]:
    bags = [bag for layer in getattr(action, "layers", ()) for strip in layer.strips for bag in strip.channelbags]
    curves = [curve for holder in (bags if hasattr(action, "slots") else [action]) for curve in holder.fcurves]
    return {curve.data_path.rpartition("]")[0] + "]" for curve in curves if curve.data_path.startswith("pose.bones")}


class SINEW_OT_list_actions(Operator):
    """List every action that fits the source's bones, apart from Sinew's own results"""

    bl_idname, bl_label, bl_options = "sinew.list_actions", "List All That Fit", {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.scene.sinew.source is not None

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.sinew
        bones = {bone.path_from_id() for bone in settings.source.pose.bones}
        settings.actions.clear()
        for action in bpy.data.actions:
            keyed = _keyed_bones(action)
            if len(keyed & bones) > 0.8 * len(keyed) and not action.sinew.source_action:
                settings.actions.add().action = action
        return {"FINISHED"}


class SINEW_OT_remove_action(Operator):
    """Take the selected row off the list"""

    bl_idname, bl_label, bl_options = "sinew.remove_action", "Remove Action", {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.sinew
        settings.actions.remove(settings.action_index)
        settings.action_index = max(0, min(settings.action_index, len(settings.actions) - 1))
        return {"FINISHED"}


class ResultOperator:
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return shown_result(context) is not None


class SINEW_OT_add_span(ResultOperator, Operator):
    """Add a contact at the current frame, of the same limb and type as the selected one"""

    bl_idname, bl_label = "sinew.add_span", "Add Contact"

    def execute(self, context: Any) -> set[str]:
        result, scene = shown_result(context), context.scene
        span = result.spans.add()
        if 0 <= result.span_index < len(result.spans) - 1:
            span.limb, span.type = result.spans[result.span_index].limb, result.spans[result.span_index].type
        span.start, span.end = scene.frame_current, scene.frame_current + max(1, scene.render.fps // 4)
        result.span_index = len(result.spans) - 1
        redraw(context)
        return {"FINISHED"}


class SINEW_OT_remove_span(ResultOperator, Operator):
    """Delete the selected contact"""

    bl_idname, bl_label = "sinew.remove_span", "Delete Contact"

    def execute(self, context: Any) -> set[str]:
        result = shown_result(context)
        result.spans.remove(result.span_index)
        result.span_index, result.is_edited = max(0, min(result.span_index, len(result.spans) - 1)), True
        redraw(context)
        return {"FINISHED"}


class SINEW_OT_go_to_failure(ResultOperator, Operator):
    """Go to the frame of this failure"""

    bl_idname, bl_label, bl_options = "sinew.go_to_failure", "Go to Failure", {"INTERNAL"}
    index: IntProperty()

    def execute(self, context: Any) -> set[str]:
        result = shown_result(context)
        result.miss_index = self.index
        context.scene.frame_set(result.misses[self.index].frame)
        return {"FINISHED"}


CLASSES = [
    SINEW_OT_retarget,
    SINEW_OT_solve_again,
    SINEW_OT_find_bones,
    SINEW_OT_add_action,
    SINEW_OT_list_actions,
    SINEW_OT_remove_action,
    SINEW_OT_add_span,
    SINEW_OT_remove_span,
    SINEW_OT_go_to_failure,
]

"""What is saved in the file: the panel's settings on the scene, and each result's contacts on its action."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

import sinew

from .skeletons import Joints, RefusalError


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _items(names: tuple[str, ...]) -> list[tuple[str, str, str]]:
    return [(name, label(name), "") for name in names]


def say(settings: Any, text: str, is_error: bool = False, about: str = "") -> None:
    if all(message.text != text for message in settings.messages):
        message = settings.messages.add()
        message.text, message.is_error, message.name = text, is_error, about


def active_action(thing: Any) -> Any:
    return thing and thing.animation_data and thing.animation_data.action


def shown_result(context: Any) -> Any:
    """The SinewResult of the target's action, or None."""
    action = active_action(context.scene.sinew.target)
    return action.sinew if action and action.sinew.source_action else None


def read_bone_map(rows: Any) -> dict[str, str]:
    return {row.name: row.bone for row in rows if row.bone}


def find_bone_map(settings: Any, side: str) -> None:
    """`side` is "source" or "target". Where there is no humanoid, the rows stay empty for the user to fill."""
    armature, rows = getattr(settings, side), getattr(settings, side + "_map")
    rows.clear()
    for index in reversed(range(len(settings.messages))):
        if settings.messages[index].name in (side, ""):
            settings.messages.remove(index)
    if not armature:
        return
    found = {}
    try:
        joints = Joints(armature)
        found = {role: joints.names[joint] for role, joint in joints.mapped().items()}
    except RefusalError as error:
        say(settings, str(error), is_error=True, about=side)
    for role in sinew.BONES:
        row = rows.add()
        row.name, row.bone = role, found.get(role, "")


def _note_edit(span: Any, _context: Any) -> None:
    span.id_data.sinew.is_edited = True


class SinewSpan(PropertyGroup):
    limb: EnumProperty(name="Limb", items=_items(sinew.LIMBS), update=_note_edit)
    type: EnumProperty(name="Type", items=_items(sinew.SPAN_TYPES), update=_note_edit)
    start: FloatProperty(name="Start", description="The first frame", precision=0, step=100, update=_note_edit)
    end: FloatProperty(
        name="End",
        description="The last frame. In a loop, an end before the start wraps round",
        precision=0,
        step=100,
        update=_note_edit,
    )
    prop: PointerProperty(
        name="Prop",
        description="With none, it is the nearest prop or the floor",
        type=bpy.types.Object,
        update=_note_edit,
    )
    on: EnumProperty(name="On", description="What the limb touches", items=_items(sinew.LIMBS), update=_note_edit)
    pivot: EnumProperty(
        name="Pivot", description="What the foot turns on", items=_items(("none", "heel", "toe")), update=_note_edit
    )
    fault: StringProperty()


class SinewMiss(PropertyGroup):
    frame: IntProperty()
    gate: StringProperty()
    text: StringProperty()


class SinewResult(PropertyGroup):
    source_action: PointerProperty(type=bpy.types.Action)
    spans: CollectionProperty(type=SinewSpan)
    span_index: IntProperty(name="Contact")
    misses: CollectionProperty(type=SinewMiss)
    miss_index: IntProperty(name="Failure")
    slide_mm: FloatProperty()
    is_edited: BoolProperty()
    moves_object: BoolProperty()
    home: FloatVectorProperty(size=(4, 4), subtype="MATRIX", description="The object's basis before root motion")


class SinewBone(PropertyGroup):
    bone: StringProperty(name="Bone")


class SinewAction(PropertyGroup):
    action: PointerProperty(name="Action", type=bpy.types.Action)


class SinewMessage(PropertyGroup):
    text: StringProperty()
    is_error: BoolProperty()


def _is_armature(_settings: Any, thing: Any) -> bool:
    return bool(thing.type == "ARMATURE")


class SinewSettings(PropertyGroup):
    source: PointerProperty(
        name="Source",
        description="The armature that has the motion",
        type=bpy.types.Object,
        poll=_is_armature,
        update=lambda self, _: find_bone_map(self, "source"),
    )
    target: PointerProperty(
        name="Target",
        description="The armature that gets a new action",
        type=bpy.types.Object,
        poll=_is_armature,
        update=lambda self, _: find_bone_map(self, "target"),
    )
    props: PointerProperty(
        name="Props",
        description="Things to touch and to keep clear of. The floor is always there",
        type=bpy.types.Collection,
    )
    root_motion: EnumProperty(
        name="Travel",
        items=[
            ("hips", "On the Hips", "The hips carry travel and heading"),
            ("root", "Root Motion", "The root bone carries them. With no root bone, the armature object does"),
            ("none", "In Place", "Travel and heading are taken out"),
            ("turn_only", "In Place, Turning", "Travel is taken out, and the turns are kept"),
        ],
    )
    place: EnumProperty(
        name="Place",
        items=[
            ("target", "At the Target", "It moves about its own origin as the source does about the source's"),
            ("source", "On the Source", "It moves where the source does. With props it always does"),
            ("recentre", "From Rest", "It starts above its own origin, facing the way that it rests"),
        ],
    )
    loop: BoolProperty(name="Loop", description="The end leads back to the start, with no seam")
    shows_contacts: BoolProperty(name="Show in Timeline", default=True)
    source_map: CollectionProperty(type=SinewBone)
    target_map: CollectionProperty(type=SinewBone)
    map_index: IntProperty(name="Bone")
    actions: CollectionProperty(type=SinewAction)
    action_index: IntProperty(name="Action")
    messages: CollectionProperty(type=SinewMessage)
    task: StringProperty()
    progress: FloatProperty()


CLASSES = [SinewSpan, SinewMiss, SinewResult, SinewBone, SinewAction, SinewMessage, SinewSettings]

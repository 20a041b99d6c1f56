"""Sinew in Blender: retargets an armature's actions onto another armature."""

import bpy

from . import operators, panels, settings, timeline

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    settings.CLASSES + operators.CLASSES + timeline.CLASSES + panels.CLASSES
)


def register() -> None:
    _register_classes()
    bpy.types.Scene.sinew = bpy.props.PointerProperty(type=settings.SinewSettings)
    bpy.types.Action.sinew = bpy.props.PointerProperty(type=settings.SinewResult)
    timeline.register()


def unregister() -> None:
    timeline.unregister()
    del bpy.types.Action.sinew
    del bpy.types.Scene.sinew
    _unregister_classes()

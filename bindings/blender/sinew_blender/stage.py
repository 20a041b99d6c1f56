"""A scene of our own, in which copies of the user's objects are played.

So the user's frame, poses and actions stay as they are, hidden objects work, and no mesh is skinned on each frame.
"""

from typing import Any

import bpy


def assign_action(thing: Any, action: Any) -> None:
    animation = thing.animation_data or thing.animation_data_create()
    if animation.action != action:
        animation.action = action
    # From Blender 4.4 an action has slots, and one that was made for another object is not chosen by itself.
    if hasattr(animation, "action_slot") and not animation.action_slot and animation.action_suitable_slots:
        animation.action_slot = animation.action_suitable_slots[0]


class Stage:
    def __init__(self) -> None:
        self.scene = bpy.data.scenes.new(".Sinew")
        self.scene.render.fps = bpy.context.scene.render.fps
        self.scene.render.fps_base = bpy.context.scene.render.fps_base
        self.layer = self.scene.view_layers[0]
        self._made: list[Any] = []

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *_: object) -> None:
        bpy.data.batch_remove([self.scene, *self._made])

    def link(self, thing: Any) -> None:
        self.scene.collection.objects.link(thing)

    def copy(self, thing: Any) -> Any:
        twin = thing.copy()
        self._made.append(twin)
        twin.hide_viewport = False
        self.link(twin)
        return twin

    def perform(self, armature: Any, action: Any) -> Any:
        """A copy that plays this action alone."""
        twin = self.copy(armature)
        if twin.data.pose_position == "REST":
            twin.data = twin.data.copy()
            self._made.append(twin.data)
            twin.data.pose_position = "POSE"
        animation = twin.animation_data or twin.animation_data_create()
        animation.use_tweak_mode = animation.use_nla = False
        animation.action_blend_type, animation.action_influence = "REPLACE", 1
        assign_action(twin, action)
        return twin

    def go_to(self, frame: int) -> None:
        self.scene.frame_set(frame)

    def evaluated(self, thing: Any) -> Any:
        return thing.evaluated_get(self.layer.depsgraph)

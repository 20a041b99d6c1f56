@tool
@icon("icons/figure.svg")
class_name SinewRetargeter
extends Node
## Puts an [Animation] onto another humanoid skeleton, and keeps its contacts.
##
## It finds where the feet and hands are planted, and solves the new body's own motion around that, so that feet do not
## slide. [i]Gates[/i] then measure the result. Set the properties and press [b]Retarget[/b] in the inspector, or call
## [method retarget]. The skeletons need no common names, rest pose or bone axes.

## Emitted after each try, in the editor or from code.
signal finished

## What carries the travel and the heading.
enum RootMotion {
	HIPS, ## The hips. A walk on the spot stays on the spot.
	ROOT, ## The bone above the hips, for [member AnimationMixer.root_motion_track].
	NONE, ## Nothing: the body stays at its origin, and faces forward.
}

const _Retarget := preload("internal/retarget.gd")
const _Rig := preload("internal/rig.gd")
const _Take := preload("internal/take.gd")

@export_group("Source")
## The [AnimationPlayer] or [AnimationTree] that has the animation. Its skeleton is the one that the tracks lead to.
@export var source: AnimationMixer:
	set(value):
		source = value
		notify_property_list_changed()
		update_configuration_warnings()
## Which of its animations.
@export var animation := &"":
	set(value):
		animation = value
		update_configuration_warnings()
## Names the source's bones, with a [SkeletonProfileHumanoid]. It is needed only where they are found wrongly.
@export var source_bone_map: BoneMap

@export_group("Target")
## The skeleton to animate.
@export var target: Skeleton3D:
	set(value):
		target = value
		update_configuration_warnings()
## Gets the result, under the animation's own name in [member library]. The tracks are made for its root node.
@export var target_player: AnimationMixer:
	set(value):
		target_player = value
		update_configuration_warnings()
## The [AnimationLibrary] that holds the results. It is made if need be.
@export var library := &"retargeted"
## Likewise, for the target's bones.
@export var target_bone_map: BoneMap
## What carries the travel and the heading.
@export var root_motion := RootMotion.HIPS
## How many keys the result has a second.
@export_range(10, 240, 1, "suffix:FPS") var frame_rate := 30.0

var _last := _Retarget.new()


## Makes the new animation, and gives it to [member target_player] if there is one. With none, its tracks start from the
## target's parent. Returns [code]null[/code] on failure: see [method get_error].
func retarget() -> Animation:
	var result := _make()
	if result and target_player:
		_store(target_player, library, _get_result_name(), result)
	return result


## Why the last try failed, or an empty string.
func get_error() -> String:
	return _last.error


## The measures of the last result. Each has a [code]name[/code], such as [code]"slide"[/code], a [code]value[/code], its
## [code]unit[/code] and its [code]limit[/code]. [code]at_least[/code] says that the limit is a least value, and
## [code]ok[/code] that the gate is passed.
func get_gates() -> Array[Dictionary]:
	return _last.gates


## A sentence for each stretch of the last result in which a gate fails.
func get_misses() -> PackedStringArray:
	return _last.misses


func _validate_property(property: Dictionary) -> void:
	if property.name == "animation" and is_instance_valid(source):
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(source.get_animation_list())


func _get_configuration_warnings() -> PackedStringArray:
	var fault := _find_fault()
	return [fault] if fault else []


func _get_result_name() -> StringName:
	return String(animation).get_file()


# Null takes it out.
static func _store(player: AnimationMixer, library_name: StringName, key: StringName, result: Animation) -> void:
	if not player.has_animation_library(library_name):
		player.add_animation_library(library_name, AnimationLibrary.new())
	var shelf := player.get_animation_library(library_name)
	if result:
		shelf.add_animation(key, result)
	else:
		shelf.remove_animation(key)


func _find_fault() -> String:
	if not is_instance_valid(source) or not source.has_animation(animation):
		return "Set Source, and choose one of its animations."
	if not _find_source_skeleton():
		return "The animation moves the bones of no Skeleton3D."
	if not is_instance_valid(target):
		return "Set Target to a Skeleton3D."
	return ""


func _get_track_node(take: Animation, track: int) -> Skeleton3D:
	var root := source.get_node_or_null(source.root_node)
	if not root or not _Take.is_bone_track(take, track):
		return null
	return root.get_node_or_null(take.track_get_path(track)) as Skeleton3D


func _find_source_skeleton() -> Skeleton3D:
	var take := source.get_animation(animation)
	for track: int in take.get_track_count():
		if _get_track_node(take, track):
			return _get_track_node(take, track)
	return null


func _make() -> Animation:
	_last = _Retarget.new()
	_last.error = _find_fault()
	if not _last.error:
		_run()
	finished.emit()
	return _last.animation


func _run() -> void:
	var take := source.get_animation(animation)
	var skeleton := _find_source_skeleton()
	var source_rig := _Rig.new(skeleton, source_bone_map)
	var target_rig := _Rig.new(target, target_bone_map)
	if not source_rig.handle or not target_rig.handle:
		_last.error = "The source: " + source_rig.error if source_rig.error else "The target: " + target_rig.error
		return
	var tracks := _Take.find_tracks(take, skeleton)
	for track: int in tracks.keys():
		if _get_track_node(take, track) != skeleton:
			tracks.erase(track)
	var root := target_player.get_node_or_null(target_player.root_node) if target_player else target.get_parent()
	if not root:
		_last.error = "The target has no root node for the tracks to start from."
		return
	_last.run(take, tracks, skeleton, source_rig, target, target_rig, root.get_path_to(target), frame_rate, root_motion)

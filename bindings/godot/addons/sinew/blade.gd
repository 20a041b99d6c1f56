@tool
@icon("icons/blade.svg")
class_name SinewBlade
extends SinewAttachment
## The tip of a dagger or an arrow, which goes into what it strikes and stays until it is pulled out.
##
## Make it a child of a [RigidBody3D], at the tip, with its -Z the way that it points.

## Emitted when the tip goes into [param body].
signal stabbed(body: Node3D)
## Emitted when it comes out.
signal withdrawn

## How deep it goes.
@export_range(0.01, 1, 0.01, "or_greater", "suffix:m") var length := 0.15:
	set(value):
		length = value
		_change()
## What resists its going in and coming out.
@export_range(0, 500, 0.1, "or_greater", "suffix:N") var friction := 30.0:
	set(value):
		friction = value
		_change()
## The least speed at which it goes in.
@export_range(0, 20, 0.1, "suffix:m/s") var minimum_speed := 1.0:
	set(value):
		minimum_speed = value
		_change()
## The layers of the bodies that it goes into.
@export_flags_3d_physics var stab_mask := 0xFFFFFFFF:
	set(value):
		stab_mask = value
		_change()

var _id := 0
var _body := 0
var _accepted := 0
var _is_in := false


## Frees the blade from what it is in.
func withdraw() -> void:
	if _id:
		SinewNative.release_mechanism(_world._handle, _id)


func _get_configuration_warnings() -> PackedStringArray:
	return [] if get_parent() is RigidBody3D else ["A blade must be the child of a RigidBody3D."]


func _create() -> void:
	_body = _pin(get_parent() as RigidBody3D)
	_accepted = _world._mirror.layers.select(stab_mask)
	if _body:
		_id = _check(SinewNative.create_mechanism(_world._handle, {kind = SinewNative.BLADE, body = _body, layers = _accepted,
				pose = _to_body(get_parent(), global_transform), length_m = length, friction_n = friction,
				least_speed_m_s = minimum_speed}))
	_world._mirror.layers.added.connect(_on_new_layer)


func _destroy() -> void:
	_world._mirror.layers.added.disconnect(_on_new_layer)
	SinewNative.destroy_mechanism(_world._handle, _id)
	_id = 0
	_is_in = false


# Making it again would pull it out, so that waits.
func _on_new_layer() -> void:
	if not _is_in and _world._mirror.layers.select(stab_mask) != _accepted:
		_change()


func _on_event(event: Dictionary) -> void:
	if not _id or event.body != _body or event.value != SinewNative.BLADE:
		return
	if event.kind == SinewNative.EVENT_ENGAGED:
		_is_in = true
		_add_exception(get_parent(), SinewWorld._node_of(event.other_user_data))
		stabbed.emit(SinewWorld._node_of(event.other_user_data))
	elif event.kind == SinewNative.EVENT_DISENGAGED:
		_is_in = false
		_clear_exceptions()
		_on_new_layer()
		withdrawn.emit()

@tool
@abstract
class_name SinewAttachment
extends Node3D
## The base of Sinew's joints, sockets and blades.
##
## The bodies that it is on stay in Sinew's world wherever they are. It is made again when they, or its properties, change.

const _Copy := preload("internal/copy.gd")

var _world: SinewWorld
var _pinned: Array[_Copy]
# Pairs of instance ids.
var _exceptions: Array[Array]


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		SinewWorld._join(self)


@abstract func _create() -> void


@abstract func _destroy() -> void


@abstract func _on_event(event: Dictionary) -> void


func _change() -> void:
	SinewWorld._renew(self)
	update_gizmos()
	update_configuration_warnings()


func _attach(world: SinewWorld) -> void:
	_world = world
	world._happened.connect(_on_event)
	_create()


func _detach() -> void:
	if not _world:
		return
	_destroy()
	_clear_exceptions()
	for copy: _Copy in _pinned:
		copy.pins -= 1
		copy.destroyed.disconnect(_change)
	_pinned.clear()
	_world._happened.disconnect(_on_event)
	_world = null


# The id of the body's copy, or 0.
func _pin(body: Node) -> int:
	var copy := _world._mirror.fetch(body)
	if copy and copy not in _pinned:
		copy.pins += 1
		copy.destroyed.connect(_change)
		_pinned.append(copy)
	return copy.id if copy else 0


# A place in the world, in the space of a body's copy. That has no scale.
static func _to_body(body: Node3D, place: Transform3D) -> Transform3D:
	return body.global_transform.orthonormalized().inverse() * place if body else place


# Godot's copies of two joined bodies must pass through each other too.
func _add_exception(one: Node, other: Node) -> void:
	if one is PhysicsBody3D and other is PhysicsBody3D:
		(one as PhysicsBody3D).add_collision_exception_with(other)
		_exceptions.append([one.get_instance_id(), (other as PhysicsBody3D).get_rid()])


func _clear_exceptions() -> void:
	for pair: Array in _exceptions:
		var body := instance_from_id(pair[0]) as PhysicsBody3D
		if body:
			PhysicsServer3D.body_remove_collision_exception(body.get_rid(), pair[1])
	_exceptions.clear()


func _check(id: int) -> int:
	if not id:
		push_warning("%s cannot be made: %s" % [get_path(), SinewNative.get_error()])
	return id

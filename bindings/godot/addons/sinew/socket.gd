@tool
@icon("icons/socket.svg")
class_name SinewSocket
extends SinewAttachment
## Takes a [RigidBody3D] that a hand lets go of nearby, and gives it up to a hand that takes it.
##
## As the child of a body it is a magazine well or a rack on that body. As the child of a [SinewPlayer] it is a holster,
## and its transform is from [member player_bone]. Anywhere else it is fixed in the world.

## Emitted when the socket takes [param body].
signal filled(body: RigidBody3D)
## Emitted when it lets go. [param body] is [code]null[/code] if it has been freed.
signal emptied(body: RigidBody3D)

## What the socket holds. Set it to put a body in from anywhere, or to [code]null[/code] to drop that.
@export var item: RigidBody3D:
	set(value):
		item = value
		if not _is_following:
			_change()
## The layers of the bodies that it takes.
@export_flags_3d_physics var accept_mask := 0xFFFFFFFF:
	set(value):
		accept_mask = value
		_change()
## How near the item must come.
@export_range(0.01, 1, 0.01, "or_greater", "suffix:m") var reach := 0.15:
	set(value):
		reach = value
		_change()
## The place, in an item, that goes to this node.
@export var item_offset := Transform3D.IDENTITY:
	set(value):
		item_offset = value
		_change()
## It also takes what comes within reach with no hand on it.
@export var take_loose := false:
	set(value):
		take_loose = value
		_change()
## What carries the socket feels nothing of the item, which collides with nothing meanwhile. A holster always is.
@export var weightless := false:
	set(value):
		weightless = value
		_change()
## Above 0 the socket is a rail, which the item has to slide off along -Z, as an arrow does.
@export_range(0, 1, 0.001, "or_greater", "suffix:m") var rail_length := 0.0:
	set(value):
		rail_length = value
		_change()
## Against that sliding.
@export_range(0, 200, 0.1, "or_greater", "suffix:N") var rail_friction := 30.0:
	set(value):
		rail_friction = value
		_change()
## Which part of a player carries it.
@export_enum("pelvis", "chest") var player_bone := "pelvis":
	set(value):
		player_bone = value
		_change()
## While it is locked, it neither takes nor gives up anything by itself.
@export var locked := false:
	set(value):
		locked = value
		if _id:
			SinewNative.lock_mechanism(_world._handle, _id, value)

var _id := 0
var _accepted := 0
# `item` is being set to what has happened, and not to what should.
var _is_following := false
var _held := 0


## What a hand is holding within reach of the empty socket, as for a highlight, or [code]null[/code].
func get_offered() -> RigidBody3D:
	var copy := _world._mirror.get_copy(SinewNative.get_mechanism(_world._handle, _id).get(&"offered", 0)) if _id else null
	return copy.get_node() as RigidBody3D if copy else null


func _get_configuration_warnings() -> PackedStringArray:
	if accept_mask == 0:
		return ["Accept Mask has no layers, so the socket takes nothing."]
	if item and item == get_parent():
		return ["The socket cannot hold the body that carries it."]
	return []


func _create() -> void:
	var carrier := get_parent() as Node3D
	var def := {kind = SinewNative.SOCKET, pose = global_transform, reach_m = reach, item_pose = item_offset,
			takes_loose = take_loose, weightless = weightless, length_m = rail_length, friction_n = rail_friction, locked = locked}
	if carrier is SinewPlayer:
		def.merge({bone = "%s: %s" % [(carrier as SinewPlayer)._get_body_name(), player_bone], pose = transform, weightless = true}, true)
	elif carrier is PhysicsBody3D:
		def.merge({body = _pin(carrier), pose = _to_body(carrier, global_transform)}, true)
	if take_loose:
		_world._regions[self] = AABB(global_position, Vector3.ZERO).grow(reach + 0.5)
	var copy := _world._mirror.fetch(item) if is_instance_valid(item) else null
	if copy:
		def.item = copy.id
	_accepted = _world._mirror.layers.select(accept_mask)
	def.layers = _accepted
	_id = _check(SinewNative.create_mechanism(_world._handle, def))
	_world._mirror.layers.added.connect(_on_new_layer)
	_world._advanced.connect(_follow)


func _destroy() -> void:
	_world._mirror.layers.added.disconnect(_on_new_layer)
	if _world._advanced.is_connected(_follow):
		_world._advanced.disconnect(_follow)
	_world._regions.erase(self)
	SinewNative.destroy_mechanism(_world._handle, _id)
	_id = 0


func _on_new_layer() -> void:
	if _world._mirror.layers.select(accept_mask) != _accepted:
		_change()


func _on_event(event: Dictionary) -> void:
	if _world and event.kind in [SinewNative.EVENT_ENGAGED, SinewNative.EVENT_DISENGAGED] and not _world._advanced.is_connected(_follow):
		_follow()


# It runs after an event, and once after the socket is made, since that may have emptied it with no event.
func _follow() -> void:
	if not _world:
		return
	if _world._advanced.is_connected(_follow):
		_world._advanced.disconnect(_follow)
	var copy := _world._mirror.get_copy(SinewNative.get_mechanism(_world._handle, _id).get(&"other", 0))
	var now := copy.get_node() as RigidBody3D if copy else null
	_clear_exceptions()
	_add_exception(now, get_parent())
	var earlier := _held
	_held = copy.node_id if copy else 0
	if _held == earlier:
		return
	if not _world._waiting.has(self):
		_is_following = true
		item = now
		_is_following = false
	if earlier:
		emptied.emit(instance_from_id(earlier))
	if is_instance_valid(now):
		filled.emit(now)

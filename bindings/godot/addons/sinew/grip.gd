@tool
@icon("icons/grip.svg")
class_name SinewGrip
extends Node3D
## A handle on a body, which a closing hand snaps to.
##
## Make it a child of a [RigidBody3D], or of any other body. The middle of the fist goes to this node, with the thumb
## toward its -Z and the wrist toward its +Y. A body with no grip is held wherever it is touched.

## Emitted when a hand takes this grip.
signal grabbed(player: SinewPlayer, hand: SinewPlayer.Hand)
## Emitted when that hand lets go.
signal released(player: SinewPlayer, hand: SinewPlayer.Hand)

## How the hand may turn on the handle.
enum Hold {
	FIXED, ## Not at all, as on a sword.
	TURNS, ## About the handle, as on a crank.
	PIVOTS, ## Every way, as on a ring or a bowstring.
}

## Whether a hand can take it.
@export var enabled := true:
	set(value):
		enabled = value
		_change()
## Which hands may take it.
@export_flags("Left", "Right") var hands := 3:
	set(value):
		hands = value
		_change()
## How the hand may turn on the handle.
@export var hold := Hold.FIXED:
	set(value):
		hold = value
		_change()
## How near a closing palm must be.
@export_range(0.01, 1, 0.01, "or_greater", "suffix:m") var reach := 0.1:
	set(value):
		reach = value
		_change()
## Of the handle. The palm lies this far from its middle.
@export_range(0, 0.1, 0.001, "suffix:m") var radius := 0.015:
	set(value):
		radius = value
		_change()
## Of the handle, along Z. It can be taken anywhere along that.
@export_range(0, 2, 0.01, "or_greater", "suffix:m") var length := 0.0:
	set(value):
		length = value
		_change()
## The hand slides along the handle while the other hand holds the body, or while it is squeezed lightly.
@export var slides := false:
	set(value):
		slides = value
		_change()

@export_group("Whole Body")
## Multiplies the strength of an arm that holds the body. A real arm cannot swing a sword as fast as it swings a
## controller, so give a weapon about 6. Of several grips, the greatest counts.
@export_range(0.1, 20, 0.1, "or_greater") var strength := 1.0:
	set(value):
		strength = value
		_change()
## The body can be held only by its grips, and not by its surface.
@export var exclusive := false:
	set(value):
		exclusive = value
		_change()

# Its parent's instance id, which outlasts its leaving the tree.
var _body := 0
var _holders: Dictionary[Array, bool]


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			_body = get_parent().get_instance_id()
			set_notify_local_transform(true)
			_change()
		NOTIFICATION_EXIT_TREE, NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			_change()


func _get_configuration_warnings() -> PackedStringArray:
	var body := get_parent()
	if body is not PhysicsBody3D and body is not CSGShape3D:
		return ["A grip must be the child of a body, such as a RigidBody3D."]
	if body is PhysicsBody3D and (body as PhysicsBody3D).get_shape_owners().is_empty():
		return ["The body has no collision shape, so it cannot be held."]
	if hands == 0:
		return ["Neither hand may take this grip."]
	return []


func _change() -> void:
	if Engine.is_editor_hint():
		update_gizmos()
		update_configuration_warnings()
		return
	var world := SinewWorld.find(self)
	if world and world._mirror:
		world._mirror.note_new_grips(_body)


func _describe(body: Node3D) -> Dictionary:
	return {pose = transform.scaled(body.global_basis.get_scale()), rotation = hold, reach_m = reach, radius_m = radius,
			length_m = length, slides = slides, hands = [hands & 1, hands & 2]}


func _be_grabbed(player: SinewPlayer, hand: SinewPlayer.Hand) -> void:
	if not player.released.is_connected(_on_released):
		player.released.connect(_on_released.bind(player))
	_holders[[player.get_instance_id(), hand]] = true
	grabbed.emit(player, hand)


func _on_released(hand: SinewPlayer.Hand, _held: Node3D, player: SinewPlayer) -> void:
	if _holders.erase([player.get_instance_id(), hand]):
		released.emit(player, hand)

@tool
@icon("icons/joint.svg")
class_name SinewJoint
extends SinewAttachment
## A hinge, slider, rope or weld that is solved together with the hands that hold it.
##
## Place it where the two bodies are joined. Its X axis is the joint's axis, and it reads zero with the bodies as they
## stand at the start. Sinew moves a jointed body at all times, so push one with [method SinewWorld.apply_impulse].
## [br][br]
## Godot's own [HingeJoint3D], [SliderJoint3D], [PinJoint3D] and [ConeTwistJoint3D] are mirrored by themselves. This node
## adds springs, friction, breaking and latches, and does not stretch under a load.

## Emitted when the joint breaks, under a [param force] in newtons.
signal broke(force: float)
## Emitted when the latch catches.
signal latched
## Emitted when the latch lets go.
signal unlatched

## What the joint allows.
enum Kind {
	BALL, ## Turning every way.
	CONE_TWIST, ## Turning within [member cone], and twisting within the limits.
	HINGE, ## Turning about the axis.
	SLIDER, ## Moving along the axis.
	DISTANCE, ## Moving at the end of a rod, a rope or a spring, which runs from this node to [member anchor].
	WELD, ## Nothing.
}

## What the joint allows.
@export var kind := Kind.HINGE:
	set(value):
		kind = value
		notify_property_list_changed()
		_change()
## The body that moves. If this is empty, it is this node's parent.
@export var body: PhysicsBody3D:
	set(value):
		body = value
		_frames.clear()
		_change()
## What it is joined to. If this is empty, it is the world.
@export var base: PhysicsBody3D:
	set(value):
		base = value
		_frames.clear()
		_change()
## The end of a distance joint that is on the base, in this node's space.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var anchor := Vector3.UP:
	set(value):
		anchor = value
		_frames.clear()
		_change()
## Whether the two bodies collide with each other.
@export var collide := false:
	set(value):
		collide = value
		_change()

@export_group("Limits")
## Whether [member lower] and [member upper] apply.
@export_custom(PROPERTY_HINT_GROUP_ENABLE, "") var limited := false:
	set(value):
		limited = value
		_reconfigure()
## The least position: an angle, or for a slider or a distance joint a length.
@export var lower := 0.0:
	set(value):
		lower = value
		_reconfigure()
## The greatest position.
@export var upper := 1.0:
	set(value):
		upper = value
		_reconfigure()

@export_group("Resistance")
## How far the axis of a cone and twist joint may swing.
@export_range(0, 180, 0.1, "radians_as_degrees") var cone := PI / 4:
	set(value):
		cone = value
		_reconfigure()
## Of a spring toward [member rest], in N·m/rad or N/m.
@export_range(0, 1000, 0.1, "or_greater") var stiffness := 0.0:
	set(value):
		stiffness = value
		_reconfigure()
## The position that the spring pulls toward.
@export var rest := 0.0:
	set(value):
		rest = value
		_reconfigure()
## In N·m·s/rad or N·s/m.
@export_range(0, 100, 0.01, "or_greater") var damping := 0.0:
	set(value):
		damping = value
		_reconfigure()
## In N·m or N.
@export_range(0, 100, 0.01, "or_greater") var friction := 0.0:
	set(value):
		friction = value
		_reconfigure()
## The load that breaks it. At 0 it never breaks.
@export_range(0, 10000, 1, "or_greater", "suffix:N") var break_force := 0.0:
	set(value):
		break_force = value
		_reconfigure()

@export_group("Motor", "motor_")
## The speed that the motor drives at.
@export var motor_speed := 0.0:
	set(value):
		motor_speed = value
		_reconfigure()
## The most that the motor gives, in N·m or N. At 0 there is no motor.
@export_range(0, 1000, 0.1, "or_greater") var motor_force := 0.0:
	set(value):
		motor_force = value
		_reconfigure()

@export_group("Latch", "latch_")
## Whether a hinge or a slider catches when it comes to zero, as a door does.
@export_custom(PROPERTY_HINT_GROUP_ENABLE, "") var latch_enabled := false:
	set(value):
		latch_enabled = value
		_change()
## The joint that opens the latch when it is turned.
@export var latch_handle: SinewJoint:
	set(value):
		latch_handle = value
		_change()
## How far that handle must turn.
@export_range(0, 180, 0.1, "radians_as_degrees") var latch_opens_at := 0.5:
	set(value):
		latch_opens_at = value
		_change()
## While it is locked, the handle does nothing.
@export var latch_locked := false:
	set(value):
		latch_locked = value
		if _latch:
			SinewNative.lock_mechanism(_world._handle, _latch, value)

var _id := 0
var _latch := 0
var _latch_handle_id := 0
var _child := 0
var _is_broken := false
var _had_base := false
# It mirrors one of Godot's joints, which already keeps the two bodies apart there.
var _is_twin := false
# In the base and in the body. They are kept, so that a joint that is made again has the same zero.
var _frames: Array[Transform3D]


## The joint's angle in radians, or its length in meters.
func get_joint_position() -> float:
	return SinewNative.get_joint(_world._handle, _id).get(&"position", 0.0) if _id else 0.0


## Whether it has broken.
func is_broken() -> bool:
	return _is_broken


## Opens the latch, whether or not it is locked.
func unlatch() -> void:
	if _latch:
		SinewNative.release_mechanism(_world._handle, _latch)


func _validate_property(property: Dictionary) -> void:
	var is_linear := kind in [Kind.SLIDER, Kind.DISTANCE]
	if property.name in ["lower", "upper", "rest", "motor_speed"]:
		property.hint = PROPERTY_HINT_RANGE
		property.hint_string = "-2,2,0.001,or_less,or_greater,suffix:m" if is_linear else "-180,180,0.1,or_less,or_greater,radians_as_degrees,suffix:°"
		property.hint_string += "/s" if property.name == "motor_speed" else ""
	elif (property.name == "cone" and kind != Kind.CONE_TWIST) or (property.name == "anchor" and kind != Kind.DISTANCE):
		property.usage &= ~PROPERTY_USAGE_EDITOR


func _get_configuration_warnings() -> PackedStringArray:
	if not _get_body():
		return ["Set Body, or make this node the child of the body that moves."]
	if _get_body() == base:
		return ["Body and Base are the same."]
	if _get_body() is not RigidBody3D and base is not RigidBody3D:
		return ["Neither body is a RigidBody3D, so nothing can move."]
	if limited and lower > upper:
		return ["The lower limit is above the upper."]
	if latch_enabled and kind not in [Kind.HINGE, Kind.SLIDER]:
		return ["Only a hinge or a slider can have a latch."]
	return []


func _get_body() -> PhysicsBody3D:
	return body if is_instance_valid(body) else get_parent() as PhysicsBody3D


func _describe() -> Dictionary:
	return {
		kind = kind, in_parent = _frames[0], in_child = _frames[1], collides = collide,
		least = lower if limited else -INF, most = upper if limited else INF, cone_rad = cone,
		stiffness = stiffness, rest = rest, damping = damping, friction = friction, break_force_n = break_force,
		motor_speed = motor_speed, motor_force = motor_force,
	}


func _reconfigure() -> void:
	if _id and not _latch:
		SinewNative.configure_joint(_world._handle, _id, _describe())
	else:
		_change()


func _create() -> void:
	# A base that has been freed does not turn into the world.
	var has_base := is_instance_valid(base)
	if _is_broken or not _get_body() or (_frames and has_base != _had_base):
		return
	_child = _pin(_get_body())
	var parent := _pin(base) if has_base else 0
	if not _child or (has_base and not parent):
		return
	if _frames.is_empty():
		var on_base := global_transform.translated_local(anchor) if kind == Kind.DISTANCE else global_transform
		_frames = [_to_body(base if has_base else null, on_base), _to_body(_get_body(), global_transform)]
		_had_base = has_base
	_id = _check(SinewNative.create_joint(_world._handle, parent, _child, _describe()))
	if _id and has_base and not collide and not _is_twin:
		_add_exception(_get_body(), base)
	if _id and latch_enabled:
		_world.stepping.connect(_keep_latch)


# The handle may be made after this joint, or made again.
func _keep_latch(_delta: float) -> void:
	if not _id:
		return
	var handle := latch_handle._id if is_instance_valid(latch_handle) else 0
	if _latch and handle == _latch_handle_id:
		return
	SinewNative.destroy_mechanism(_world._handle, _latch)
	_latch_handle_id = handle
	_latch = _check(SinewNative.create_mechanism(_world._handle, {kind = SinewNative.LATCH, joint = _id, handle = handle,
			opens_at = latch_opens_at, locked = latch_locked}))
	if not _latch:
		_world.stepping.disconnect(_keep_latch)


func _destroy() -> void:
	if _world.stepping.is_connected(_keep_latch):
		_world.stepping.disconnect(_keep_latch)
	SinewNative.destroy_joint(_world._handle, _id)
	_id = 0
	_latch = 0


func _on_event(event: Dictionary) -> void:
	if not _id or event.body != _child:
		return
	if event.kind == SinewNative.EVENT_JOINT_BROKE and not SinewNative.get_joint(_world._handle, _id):
		_is_broken = true
		_detach()
		broke.emit(event.value)
	elif _latch and event.kind == SinewNative.EVENT_ENGAGED and event.value == SinewNative.LATCH:
		latched.emit()
	elif _latch and event.kind == SinewNative.EVENT_DISENGAGED and event.value == SinewNative.LATCH:
		unlatched.emit()

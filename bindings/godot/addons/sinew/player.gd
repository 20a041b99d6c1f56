@tool
@icon("icons/player.svg")
class_name SinewPlayer
extends XROrigin3D
## A physical VR body, with muscles, weight and honest strength.
##
## Drop [code]addons/sinew/player.tscn[/code] into a level, or give this script to the [XROrigin3D] that you have. The
## node is the play space, and moves as the player walks, climbs and falls. Moving it from code teleports the player.
## [br][br]
## With no headset, click in the window to play. The mouse looks, its buttons reach and hold, [kbd]W[/kbd] [kbd]A[/kbd]
## [kbd]S[/kbd] [kbd]D[/kbd] walk, [kbd]Space[/kbd] jumps, [kbd]Shift[/kbd] sprints and [kbd]C[/kbd] crouches.
## [br][br]
## A change of [member height], [member mass], the avatar or the node's parent makes a new body, whose hands are empty.
## While its [member Node.process_mode] is disabled, the player reads no input and stands still.
## [br][br]
## Rays and areas report this node as the body that they find.

# The scripts in internal/ emit most of these.
@warning_ignore_start("unused_signal")
## Emitted when [param hand] takes hold of [param body]. [param grip] is [code]null[/code] where it holds the surface.
signal grabbed(hand: Hand, body: Node3D, grip: SinewGrip)
## Emitted when [param hand] lets go. [param body] is [code]null[/code] if it has been freed.
signal released(hand: Hand, body: Node3D)
## Emitted when the player's body strikes [param body], or is struck by it. [param impulse] is in newton seconds.
signal impacted(body: Node3D, position: Vector3, normal: Vector3, impulse: float)
## Emitted when what [param hand] holds strikes [param body], as a sword does.
signal held_impacted(hand: Hand, body: Node3D, position: Vector3, normal: Vector3, impulse: float)
## Emitted for each pulse that [member haptics] sends to a controller, with a [param strength] from 0 to 1.
signal pulsed(hand: Hand, strength: float, duration: float)
## Emitted when [method get_mode] changes.
signal mode_changed(mode: Mode)
## Emitted when the player's breath runs out under water.
signal drowned
## Emitted in each physics frame, once [param input] has been read and before it is used. You may change it.
signal input_read(input: SinewInput)
@warning_ignore_restore("unused_signal")

enum Hand {
	LEFT, ## The left hand.
	RIGHT, ## The right hand.
}

## How the body is borne. Later releases may add modes.
enum Mode {
	STANDING, ## On its feet.
	AIRBORNE, ## Jumping or falling.
	CLIMBING, ## Hanging from its hands.
	MANTLING, ## Pushing itself up over a ledge.
	CRAWLING, ## Down on the ground.
	SEATED, ## See [member seated].
	SWIMMING, ## Afloat in a [SinewWater].
}

const _Avatar := preload("internal/avatar.gd")
const _BodyView := preload("internal/body_view.gd")
const _Controls := preload("internal/controls.gd")
const _Events := preload("internal/player_events.gd")
const _Headset := preload("internal/headset.gd")
const _Shapes := preload("internal/shapes.gd")
const _FRAME_FIELDS := {drawn_origin = true, rig_scale = true, mode = true}
const _USUAL_HEIGHT := 1.75
const _LOWEST_STANDING_EYE := 1.15
# A step of the origin that is larger than these is a teleport or a snap turn, and is not interpolated.
const _JUMP_DISTANCE := 0.5
const _JUMP_ANGLE := 0.1

@export_group("Body")
## The person's height. At 0 it is measured from the headset when it is first tracked: see [method calibrate].
@export_range(0, 2.5, 0.01, "suffix:m") var height := 0.0:
	set(value):
		height = value
		_change_body()
## At 0 it follows from the height, and is 60 kg at 1.75 m.
@export_range(0, 300, 0.1, "suffix:kg") var mass := 0.0:
	set(value):
		mass = value
		_change_body()
## Multiplies the strength of every muscle.
@export_range(0.25, 3, 0.01) var strength := 1.0:
	set(value):
		strength = value
		_change_body()
## For someone who plays sitting down. The hips are carried as if on a chair.
@export var seated := false:
	set(value):
		seated = value
		_change_body()
## The legs push and kick things, and stop at walls. They never trip the player.
@export var solid_legs := false:
	set(value):
		solid_legs = value
		_is_tuned = false

@export_group("Avatar")
## Any humanoid, which a modifier then poses. It is scaled so that its eyes are at the person's. If this is empty, the
## first skeleton below this node is used, or else a [SinewMannequin].
@export var skeleton: Skeleton3D:
	set(value):
		skeleton = value
		_change_avatar()
## Names the skeleton's bones, with a [SkeletonProfileHumanoid]. It is needed only where they are found wrongly.
@export var bone_map: BoneMap:
	set(value):
		bone_map = value
		_change_avatar()
## Whether a player with no skeleton shows a mannequin.
@export var show_mannequin := true:
	set(value):
		show_mannequin = value
		_change_avatar()
## Shrinks the avatar's head away, so that it does not block the view.
@export var hide_head := true

@export_group("Movement")
## At full stick.
@export_range(0, 20, 0.1, "suffix:m/s") var walk_speed := 2.2:
	set(value):
		walk_speed = value
		_is_tuned = false
## At full stick, while sprinting.
@export_range(0, 20, 0.1, "suffix:m/s") var sprint_speed := 4.5:
	set(value):
		sprint_speed = value
		_is_tuned = false
## At 0 the player cannot jump.
@export_range(0, 10, 0.01, "suffix:m") var jump_height := 0.4:
	set(value):
		jump_height = value
		_is_tuned = false
## Turns steadily, and not in snaps.
@export var smooth_turn := false:
	set(value):
		smooth_turn = value
		_change_body()
## The size of a snap turn.
@export_range(1, 179, 1, "radians_as_degrees") var snap_turn := PI / 6:
	set(value):
		snap_turn = value
		_is_tuned = false
## Of a smooth turn, at full stick.
@export_range(1, 570, 1, "radians_as_degrees", "suffix:°/s") var turn_speed := 2.5:
	set(value):
		turn_speed = value
		_is_tuned = false
## Afloat, the stick makes the legs kick. Otherwise only strokes of the arms swim.
@export var swim_by_stick := true:
	set(value):
		swim_by_stick = value
		_is_tuned = false

@export_group("Hands")
## A hand that closes on nothing pulls the loose body that it points at, from this far. At 0 it pulls nothing.
@export_range(0, 20, 0.1, "suffix:m") var pull_range := 0.0:
	set(value):
		pull_range = value
		_is_tuned = false
## A hand that is held this far from its controller lets go. At 0 it never does.
@export_range(0, 10, 0.01, "suffix:m") var break_distance := 0.0:
	set(value):
		break_distance = value
		_is_tuned = false
## A hand that is already closed is a fist, and does not take what it strikes.
@export var fists := false:
	set(value):
		fists = value
		_is_tuned = false
## Hands, and what they carry, stop at the player's own trunk and head.
@export var self_collision := false:
	set(value):
		self_collision = value
		_is_tuned = false
## Scales the pulses that grabs and impacts send to the controllers. At 0 there are none.
@export_range(0, 2, 0.01) var haptics := 1.0

@export_group("Collision")
## The layers that the player's body is in.
@export_flags_3d_physics var collision_layer := 1:
	set(value):
		collision_layer = value
		_is_tuned = false
## The layers that it stands on and runs into.
@export_flags_3d_physics var collision_mask := 0xFFFFFFFF:
	set(value):
		collision_mask = value
		_is_tuned = false

@export_group("Controls")
## Shows the game in the headset once OpenXR has started, and runs physics at the headset's rate.
@export var start_xr := true
## Lets the mouse and keys drive the player while there is no headset.
@export var desktop_controls := true
## The hand whose stick walks and sprints. The other turns, jumps and crouches.
@export var walking_hand := Hand.LEFT
## The action, in the OpenXR action map, that closes a hand.
@export var grip_action := &"grip"
## The action of the sticks.
@export var stick_action := &"primary"
## The action that sprints.
@export var sprint_action := &"primary_click"
## The action that jumps.
@export var jump_action := &"ax_button"
## The action that crouches.
@export var crouch_action := &"by_button"
## The [XRBodyTracker] that gives the head and the hands wherever they have no tracker of their own.
@export var body_tracker := &"/user/body_tracker"
## Up to eight trackers that may be worn on the hips and the feet, in any order: see [method calibrate_trackers]. Their
## [code]default[/code] poses are read. Where none exists, the hips and feet of [member body_tracker] are.
@export var worn_trackers: Array[StringName] = [
	&"/user/vive_tracker_htcx/role/waist", &"/user/vive_tracker_htcx/role/left_foot", &"/user/vive_tracker_htcx/role/right_foot",
]

var _world: SinewWorld
var _id := 0
var _has_body := false
var _mode := Mode.STANDING
# All that the library says of the player. Most frames need little of it, so it is fetched when it is asked for.
var _state: Dictionary:
	get:
		if _has_body and _state.is_empty():
			_state = SinewNative.get_player(_world._handle, _id)
		return _state
var _view: _BodyView
var _avatar: _Avatar
var _controls := _Controls.new(self)
var _events := _Events.new(self)
var _headset := _Headset.new()
var _measured_height := 0.0
var _has_new_children := false
var _is_configured := false
var _is_tuned := false
var _has_jumped := false
# Where this script last put the node. If it is anywhere else, the game has moved it.
var _placed: Transform3D
var _wanted_grabs: Dictionary[Hand, Callable]


## Measures the person's height again, if [member height] is 0. Have them stand upright.
func calibrate() -> void:
	_measured_height = 0
	_is_configured = false


## Finds which of [member worn_trackers] is which, and how each is strapped on. From then on they move the hips and the
## feet. Have the person stand upright and look ahead, with the feet under the hips. Call it again after a change of
## [member height] or of the avatar. Returns [code]false[/code], with a warning that gives the cause, where it fails.
func calibrate_trackers() -> bool:
	return _check(_controls.calibrate(_avatar.rig if _avatar else null, _find_height))


## Puts the player's feet at [param destination], facing along its -Z. What the hands carry comes along. Returns
## [code]false[/code], and does nothing, where there is no room.
func teleport(destination: Transform3D) -> bool:
	var head := global_transform.affine_inverse() * (_state.view as Transform3D) if _state else Transform3D.IDENTITY
	var turn := Basis(Vector3.UP, _get_yaw(destination) - _get_yaw(head))
	return _move(Transform3D(turn, destination.origin - turn * (head.origin * Vector3(1, 0, 1))))


## Puts [param body] into a hand from any distance, by its nearest [SinewGrip]. An open hand keeps it until it has closed
## and opened again, or with [param locked] until [method release].
func grab(hand: Hand, body: PhysicsBody3D, locked := false) -> void:
	if body:
		_wanted_grabs[hand] = _grab_now.bind(hand, body.get_instance_id(), locked)
	else:
		push_warning("%s cannot grab null. To empty a hand, call release()." % name)


## Lets go. The hand takes nothing until it has opened.
func release(hand: Hand) -> void:
	_wanted_grabs.erase(hand)
	if _id:
		SinewNative.release(_world._handle, _id, hand)


## What [param hand] holds, or [code]null[/code].
func get_held(hand: Hand) -> Node3D:
	return SinewWorld._node_of(_events.held[hand])


## What an empty [param hand] would take if it closed now, as for a highlight, or [code]null[/code].
func get_in_reach(hand: Hand) -> Node3D:
	return _find_node(SinewNative.get_player_hand(_world._handle, _id, hand).in_reach) if _state else null


## Where the physical palm is in the world, as a grip pose. A wall or a load keeps it from its controller.
func get_palm_transform(hand: Hand) -> Transform3D:
	return _state.hands[hand].palm if _state else global_transform


## Where the physical pelvis is in the world.
func get_pelvis_transform() -> Transform3D:
	return _state.pelvis if _state else global_transform


## The velocity of the body's center of mass.
func get_velocity() -> Vector3:
	return _state.velocity_m_s if _state else Vector3.ZERO


## Whether the player stands, flies, climbs or swims.
func get_mode() -> Mode:
	return _mode


## What the player stands on, or [code]null[/code].
func get_ground() -> Node3D:
	return _find_node(_state.ground) if _state else null


## The bodies that stand for the player in Godot's physics, for [member PhysicsRayQueryParameters3D.exclude].
func get_hitboxes() -> Array[RID]:
	return _view.get_hitboxes() if _view else ([] as Array[RID])


## Throws the player, view and all. [param impulse] is in newton seconds.
func apply_impulse(impulse: Vector3) -> void:
	var chest: int = SinewNative.find_body(_world._handle, "%s: chest" % _get_body_name()) if _state else 0
	if chest:
		SinewNative.add_impulse(_world._handle, chest, impulse, _state.chest.origin)


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		SinewWorld._join(self)
	elif what == NOTIFICATION_READY and start_xr and not Engine.is_editor_hint():
		_headset.start(get_viewport())
	elif what == NOTIFICATION_CHILD_ORDER_CHANGED:
		_has_new_children = true


func _get_configuration_warnings() -> PackedStringArray:
	var warnings: PackedStringArray
	if not global_basis.is_equal_approx(Basis(Vector3.UP, _get_yaw(global_transform))) or world_scale != 1:
		warnings.append("The player stands upright, at a scale of 1. Its tilt and scale are not kept.")
	return warnings + _Avatar.list_faults(self) + _Shapes.list_faults(owner)


func _change_body() -> void:
	_is_configured = false


func _change_avatar() -> void:
	SinewWorld._renew(self)
	update_configuration_warnings()


func _attach(world: SinewWorld) -> void:
	_world = world
	_avatar = _Avatar.new(self)
	_has_new_children = false
	world._wire(&"connect", _before_step, _after_step, _events.handle)


func _detach() -> void:
	if not _world:
		return
	_world._wire(&"disconnect", _before_step, _after_step, _events.handle)
	_world._regions.erase(self)
	if _id:
		SinewNative.destroy_player(_world._handle, _id)
	_close_view()
	_avatar.close()
	_events.release_all()
	_world = null
	_id = 0
	_has_body = false
	_state = {}
	_avatar = null


func _close_view() -> void:
	if _view:
		_view.close()
	_view = null


func _before_step(delta: float) -> void:
	if not _world:
		return
	if _has_new_children and _avatar.is_outdated():
		_change_avatar()
	_has_new_children = false
	var input := _controls.read(delta)
	if not _world or (not _id and input.head.basis.determinant() == 0):
		return
	if not _is_configured or not _id:
		_configure(input.head)
	if not _id:
		return
	if not _is_tuned:
		_tune()
	if not global_transform.is_equal_approx(_placed):
		_check(_move(global_transform))
	# A body that is about to be made anew would drop it again.
	if _wanted_grabs and _has_body and not _world._waiting.has(self):
		for wanted: Callable in _wanted_grabs.values():
			wanted.call()
	# The ground has to be there before the body is, and what a hand may pull lies beyond the usual reach.
	if not _has_body or pull_range > _world.reach:
		_world._regions[self] = AABB(to_global(input.head.origin), Vector3.ZERO).grow(maxf(pull_range, _world.reach + 1))
		_world._mirror.is_survey_due = _world._mirror.is_survey_due or not _has_body
	else:
		_world._regions.erase(self)
	SinewNative.set_player_input(_world._handle, _id, input._describe())


func _get_body_name() -> String:
	return "%s#%d" % [name.left(24), get_instance_id() & 0xFFFFFF]


func _find_height(head: Transform3D) -> float:
	if _measured_height == 0:
		var is_standing := not seated and head.origin.y > _LOWEST_STANDING_EYE
		_measured_height = minf(SinewNative.get_stature_from_eye_height(head.origin.y), 2.5) if is_standing else _USUAL_HEIGHT
	return clampf(height, 0.8, 2.5) if height > 0 else _measured_height


func _configure(head: Transform3D) -> void:
	var def := {
		name = _get_body_name(), rig = _avatar.rig, user_data = get_instance_id(),
		stature_m = _find_height(head), mass_kg = maxf(mass, 10) if mass > 0 else 0.0,
		strength = strength, seated = seated, smooth_turn = smooth_turn,
		origin_m = global_position, origin_yaw_rad = _get_yaw(global_transform),
	}
	_is_configured = true
	_is_tuned = false
	_close_view()
	if _id:
		_check(SinewNative.configure_player(_world._handle, _id, def))
		return
	_id = SinewNative.create_player(_world._handle, def)
	_placed = global_transform
	if not _check(_id != 0):
		_detach()


func _tune() -> void:
	_is_tuned = true
	_check(SinewNative.tune_player(_world._handle, _id, _world._mirror.layers.translate(collision_layer, collision_mask).merged({
		walk_speed_m_s = walk_speed, sprint_speed_m_s = sprint_speed, jump_height_m = jump_height,
		snap_turn_rad = snap_turn, turn_speed_rad_s = turn_speed, swims_by_stick = swim_by_stick,
		pull_range_m = pull_range, break_distance_m = break_distance, grabs_only_when_closing = fists,
		arms_collide = self_collision, held_things_collide = self_collision, solid_legs = solid_legs,
	})))


func _check(is_done: bool) -> bool:
	if not is_done:
		push_warning("%s: %s" % [get_path(), SinewNative.get_error()])
	return is_done


static func _get_yaw(place: Transform3D) -> float:
	return atan2(place.basis.z.x, place.basis.z.z)


func _move(origin: Transform3D) -> bool:
	if _id:
		# Whether there is room depends on bodies that may not have been mirrored yet.
		_world._mirror.look_at(AABB(origin.origin + (_state.eye.origin - _placed.origin if _state else Vector3.ZERO), Vector3.ZERO).grow(3))
		if not SinewNative.move_player(_world._handle, _id, origin.origin, _get_yaw(origin)):
			return false
	_place(origin)
	return true


func _place(origin: Transform3D) -> void:
	if origin == global_transform and origin == _placed:
		return
	var is_jump := (origin.origin.distance_to(_placed.origin) > _JUMP_DISTANCE
			or absf(angle_difference(_get_yaw(origin), _get_yaw(_placed))) > _JUMP_ANGLE)
	global_transform = origin
	_placed = global_transform
	if is_jump:
		_has_jumped = true
		reset_physics_interpolation()


func _grab_now(hand: Hand, body_id: int, locked: bool) -> void:
	_wanted_grabs.erase(hand)
	var copy := _world._mirror.fetch(instance_from_id(body_id) as Node)
	if not copy:
		return
	if not copy.id:
		push_warning("%s cannot grab %s, which has no usable collision shape." % [get_path(), copy.get_node().get_path()])
		return
	if copy.motion == SinewNative.DYNAMIC and copy.list_grips().is_empty():
		# With no grip it is held as it lies, so it is laid against the palm.
		var bounds := copy.get_bounds()
		var palm := get_palm_transform(hand)
		var facing := palm.basis.x * (1 if hand == Hand.LEFT else -1)
		var middle := palm.origin + facing * bounds.get_shortest_axis_size() / 2
		SinewNative.teleport_body(_world._handle, copy.id, copy.get_node().global_transform.translated(middle - bounds.get_center()))
	var flags: int = SinewNative.GRAB_AT_ONCE | (SinewNative.GRAB_LOCKED if locked else 0)
	_check(SinewNative.grab(_world._handle, _id, hand, copy.id, SinewNative.NEAREST_GRIP, flags))


func _after_step() -> void:
	_state = {}
	# The body appears in the first tick, and a short frame may have none.
	_has_body = _id != 0 and (_has_body or SinewNative.get_player(_world._handle, _id).hands[Hand.LEFT].body != 0)
	if not _has_body:
		return
	var state: Dictionary = SinewNative.get_player(_world._handle, _id, _FRAME_FIELDS)
	_place(state.drawn_origin)
	if not _view:
		_view = _BodyView.new(_avatar.rig, state.rig_scale, _world._mirror)
		_view.replace_bodies(self)
	_view.set_pose(SinewNative.get_player_pose(_world._handle, _id), _has_jumped)
	_has_jumped = false
	if _view.hitbox_layer != collision_layer:
		_view.set_hitboxes(self, collision_layer)
	_avatar.show(_view)
	if state.mode != _mode:
		_mode = state.mode
		mode_changed.emit(_mode)


func _find_node(body: int) -> Node3D:
	var info: Dictionary = SinewNative.get_body(_world._handle, body) if body else {}
	return SinewWorld._node_of(info.user_data) if info else null

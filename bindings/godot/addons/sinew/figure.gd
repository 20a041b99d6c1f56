@tool
@icon("icons/figure.svg")
class_name SinewFigure
extends SkeletonModifier3D
## Gives any humanoid [Skeleton3D] a physical body, which follows its animation, keeps its balance or falls limp.
##
## Make it a child of the skeleton. It finds the bones, and fits limbs to the mesh. Whatever animates the skeleton, such
## as an [AnimationPlayer], an [AnimationTree] or an earlier modifier, gives the pose that its muscles aim for. Players
## can push, strike and hold it.
## [br][br]
## Rays and areas report this node as the body that they find. A [CharacterBody3D] that carries the skeleton keeps moving
## it as before, and players then meet the limbs in place of its capsule.
## [br][br]
## A balanced figure walks by its feet, so its animation's planted feet must stand still in the world: use root motion, or
## move the skeleton at the animation's speed. Once pushed, it follows the animation from where it has got to, and
## [method get_displacement] tells where that is.

## Emitted when the figure strikes [param body], or is struck by it. [param impulse] is in newton seconds.
signal impacted(body: Node3D, position: Vector3, normal: Vector3, impulse: float)
## Emitted when a balanced figure begins to step, to catch itself or to follow a pull.
signal staggered
## Emitted when a balanced figure loses its footing.
signal fell
## Emitted when a balanced figure begins to get up.
signal getting_up(from_back: bool)
## Emitted when a balanced figure follows its animation again, after a stagger or a fall.
signal recovered

## How the body follows the animation. Later releases may add modes.
enum Mode {
	LIMP, ## Not at all: it is a ragdoll.
	POWERED, ## By its muscles, which give way to what is stronger. [member support] holds it up.
	ANIMATED, ## Exactly, pushing the world aside.
	BALANCED, ## On its own feet. It staggers, falls and gets up. To kill it, make it limp.
}
## What a balanced figure is doing. Later releases may add states.
enum Balance {
	NONE, ## It is in another mode.
	STEADY, ## It follows its animation.
	STAGGERING, ## It steps to catch itself, or to follow a pull.
	FALLING, ## It is off its feet and in motion, or is carried or dragged.
	FALLEN, ## It lies at rest.
	GETTING_UP, ## It is on its way from the ground to its feet.
}

const _BodyView := preload("internal/body_view.gd")
const _Rig := preload("internal/rig.gd")
const _Take := preload("internal/take.gd")
const _GET_UP_RATE := 30.0
const _IMPACT_FORCE := 300.0
# A skeleton that moves further than this in a frame has been teleported.
const _JUMP_DISTANCE := 2.0

## How the body follows the animation. It keeps its pose and its speed when this changes.
@export var mode := Mode.POWERED:
	set(value):
		mode = value
		if _id:
			SinewNative.set_ragdoll_mode(_world._handle, _id, value)
## Multiplies the strength of every muscle, and of the support.
@export_range(0, 3, 0.01) var strength := 1.0:
	set(value):
		strength = value
		if _id:
			SinewNative.set_ragdoll_strength(_world._handle, _id, 0, value)
## A powered figure does not balance. A spring pulls its hips toward the animation, with up to this many times its weight.
@export_range(0, 5, 0.01) var support := 1.5:
	set(value):
		support = value
		_change()
## At 0 it follows from the figure's size.
@export_range(0, 300, 0.1, "or_greater", "suffix:kg") var mass := 0.0:
	set(value):
		mass = value
		_change()
## Names the skeleton's bones, with a [SkeletonProfileHumanoid]. It is needed only where they are found wrongly.
@export var bone_map: BoneMap:
	set(value):
		bone_map = value
		_change()

@export_group("Balance")
## The share that it may use of the help that its contacts allow. With less, it is clumsier.
@export_range(0, 1, 0.01) var balance_help := 1.0:
	set(value):
		balance_help = value
		_tune()
## Whether it gets up after a fall.
@export var gets_up := true:
	set(value):
		gets_up = value
		_tune()
## How long it lies at rest before it gets up.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var get_up_delay := 0.2:
	set(value):
		get_up_delay = value
		_tune()
## An animation of this skeleton that starts on the floor, face down, and ends on the feet. The muscles follow it, and
## where that fails, every second try is the built-in one. If this is empty, every try is.
@export var get_up_from_front: Animation:
	set(value):
		get_up_from_front = value
		_read_get_ups()
## Likewise, face up.
@export var get_up_from_back: Animation:
	set(value):
		get_up_from_back = value
		_read_get_ups()
## Further than this from the camera, it is only animated until something disturbs it. At 0 it is always simulated.
@export_range(0, 100, 0.1, "or_greater", "suffix:m") var simulation_distance := 0.0

@export_group("Collision")
## The layers that the figure is in.
@export_flags_3d_physics var collision_layer := 1:
	set(value):
		collision_layer = value
		_change()
## The layers that it lands on and runs into.
@export_flags_3d_physics var collision_mask := 0xFFFFFFFF:
	set(value):
		collision_mask = value
		_change()

var _world: SinewWorld
var _id := 0
var _rig: _Rig
var _rig_source := 0
var _is_rig_stale := true
var _view: _BodyView
var _target: PackedByteArray
var _bodies: Array
var _placed: Vector3
var _is_distant := false
var _heading := Vector3.ZERO
var _pace := 1.0
# By the name of their property, which is also the tuning's. The library only borrows their clips.
var _get_ups: Dictionary[String, _Take]


## Strikes the limb that is nearest to [param at], which is in the world. [param impulse] is in newton seconds. Spread
## a shove of hundreds over several frames: all at once, it throws that limb past the limit of speed, which warns.
func apply_impulse(impulse: Vector3, at: Vector3) -> void:
	var nearest := 0
	var least := INF
	for body: int in _bodies:
		var distance := at.distance_to(SinewNative.get_body(_world._handle, body).centre_of_mass_m)
		if distance < least:
			least = distance
			nearest = body
	if nearest:
		SinewNative.add_impulse(_world._handle, nearest, impulse, at)


## Where the physical pelvis is in the world. The skeleton's node stays where it is when the body falls.
func get_pelvis_transform() -> Transform3D:
	return SinewNative.get_body(_world._handle, _bodies[0]).pose if _id else global_transform


## Turns a balanced figure until it faces along [param heading], which is in the world. Zero leaves the turning to its
## animation. [param pace], from 0 to 2, multiplies the length of its strides.
func steer(heading: Vector3, pace := 1.0) -> void:
	_heading = heading
	_pace = pace
	if _id and not SinewNative.steer_ragdoll(_world._handle, _id, heading, pace):
		push_warning("%s: %s" % [get_path(), SinewNative.get_error()])


## What a balanced figure is doing.
func get_balance() -> Balance:
	return SinewNative.get_ragdoll(_world._handle, _id).balance if _id else Balance.NONE


## From where the animation is to where pushes, steering and the ground have taken a balanced figure, in the world.
func get_displacement() -> Transform3D:
	return SinewNative.get_ragdoll(_world._handle, _id).displacement if get_balance() else Transform3D.IDENTITY


## Whether the body has come to rest.
func is_sleeping() -> bool:
	return _id != 0 and not SinewNative.get_ragdoll(_world._handle, _id).awake


## The bodies that stand for the figure in Godot's physics, for [member PhysicsRayQueryParameters3D.exclude].
func get_hitboxes() -> Array[RID]:
	return _view.get_hitboxes() if _view else ([] as Array[RID])


## Puts the body back onto the animated pose, at rest.
func reset() -> void:
	SinewWorld._renew(self)


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		SinewWorld._join(self)


func _get_configuration_warnings() -> PackedStringArray:
	var rig := _Rig.new(get_parent() as Skeleton3D, bone_map, false)
	return [] if rig.handle else ["The figure has no body: %s" % rig.error]


func _process_modification_with_delta(_delta: float) -> void:
	var skeleton := get_skeleton()
	if not _id or skeleton.get_bone_count() != _rig.bones.size():
		return
	_target = SinewNative.read_skeleton(_rig.binding, skeleton, skeleton.global_transform) if mode != Mode.LIMP else PackedByteArray()
	_view.write(_rig, skeleton)


func _change() -> void:
	_is_rig_stale = true
	SinewWorld._renew(self)
	update_configuration_warnings()


func _tune() -> void:
	var tuning := {help = balance_help, get_up_delay_s = get_up_delay if gets_up else INF, distant = _is_distant}
	for key: String in _get_ups:
		tuning[key] = _get_ups[key].clip
	if _id and not SinewNative.tune_ragdoll(_world._handle, _id, tuning):
		push_warning("%s: %s" % [get_path(), SinewNative.get_error()])


func _read_get_ups() -> void:
	if not _id:
		_is_rig_stale = true
		return
	# It must let go of the old clips, even if the new tuning is refused.
	SinewNative.tune_ragdoll(_world._handle, _id, {})
	_get_ups = {}
	for key: String in ["get_up_from_front", "get_up_from_back"]:
		var animation: Animation = get(key)
		if not animation:
			continue
		var tracks := _Take.find_tracks(animation, get_skeleton())
		var take := _Take.new(animation, tracks, get_skeleton(), _rig, _GET_UP_RATE, false, {calibration = SinewNative.NO,
				in_place = SinewNative.NO, floor_drifts = SinewNative.NO}) if tracks else null
		if take and take.clip:
			_get_ups[key] = take
		else:
			push_warning("%s cannot use its %s: %s" % [get_path(), key, take.error if take else "it moves no bone of this skeleton"])
	_tune()


func _choose_detail() -> void:
	var camera := get_viewport().get_camera_3d() if simulation_distance > 0 else null
	var is_distant := camera != null and camera.global_position.distance_to(get_pelvis_transform().origin) > simulation_distance
	if is_distant != _is_distant:
		_is_distant = is_distant
		_tune()


func _attach(world: SinewWorld) -> void:
	var skeleton := get_skeleton()
	var is_new_rig := _is_rig_stale or not _rig.handle or _rig_source != get_parent().get_instance_id()
	if is_new_rig:
		_rig = _Rig.new(skeleton, bone_map)
		_rig_source = get_parent().get_instance_id()
		_is_rig_stale = false
	if not _rig.handle:
		push_warning("%s has no body: %s" % [get_path(), _rig.error])
		return
	var pose: PackedByteArray = SinewNative.read_skeleton(_rig.binding, skeleton, skeleton.global_transform)
	var flesh := world._mirror.layers.translate(collision_layer, collision_mask).merged({mass_kg = mass,
			user_data = get_instance_id(), impact_threshold_n = _IMPACT_FORCE, grabbable = collision_layer & world.grab_mask})
	_placed = skeleton.global_position
	_id = SinewNative.create_ragdoll(world._handle, {name = str(name), rig = _rig.handle, seed = pose, mode = mode,
			pose = Transform3D(Basis.IDENTITY, skeleton.global_transform * skeleton.get_bone_global_pose(_rig.find_bone(0)).origin),
			root_support = support, flesh = flesh})
	if not _id:
		push_warning("%s has no body: %s" % [get_path(), SinewNative.get_error()])
		return
	_world = world
	SinewNative.set_ragdoll_strength(world._handle, _id, 0, strength)
	if is_new_rig:
		_read_get_ups()
	else:
		_tune()
	steer(_heading, _pace)
	_bodies = SinewNative.get_ragdoll(world._handle, _id).bodies
	_view = _BodyView.new(_rig.handle, 1, world._mirror)
	_view.set_pose(pose)
	_view.replace_bodies(skeleton)
	_view.set_hitboxes(self, collision_layer)
	world._wire(&"connect", _before_step, _after_step, _on_event)


func _detach() -> void:
	if not _world:
		return
	_world._wire(&"disconnect", _before_step, _after_step, _on_event)
	SinewNative.destroy_ragdoll(_world._handle, _id)
	_view.close()
	_view = null
	_world = null
	_id = 0
	_bodies = []
	_target = []


func _before_step(delta: float) -> void:
	if not _id:
		return
	var place := get_skeleton().global_position
	if mode != Mode.LIMP and place.distance_to(_placed) > _JUMP_DISTANCE:
		reset()
	elif mode != Mode.LIMP and _target:
		SinewNative.drive_ragdoll_pose(_world._handle, _id, _target, delta)
	_placed = place
	_choose_detail()


func _after_step() -> void:
	if _id:
		_view.set_pose(SinewNative.get_ragdoll_pose(_world._handle, _id))


func _on_event(event: Dictionary) -> void:
	if event.kind == SinewNative.EVENT_IMPACT:
		_on_impact(event)
	elif event.user_data == get_instance_id():
		match event.kind:
			SinewNative.EVENT_STAGGERED: staggered.emit()
			SinewNative.EVENT_FELL: fell.emit()
			SinewNative.EVENT_GETTING_UP: getting_up.emit(event.value != 0)
			SinewNative.EVENT_RECOVERED: recovered.emit()


func _on_impact(event: Dictionary) -> void:
	if event.user_data == event.other_user_data:
		return
	if event.user_data == get_instance_id():
		impacted.emit(SinewWorld._node_of(event.other_user_data), event.point_m, event.normal, event.impulse_n_s)
	elif event.other_user_data == get_instance_id():
		impacted.emit(SinewWorld._node_of(event.user_data), event.point_m, -event.normal, event.impulse_n_s)

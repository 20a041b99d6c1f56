@tool
@icon("icons/figure.svg")
class_name SinewFigure
extends SkeletonModifier3D
## Gives any humanoid [Skeleton3D] a physical body, which follows its animation or falls limp.
##
## Make it a child of the skeleton. It finds the bones, and fits limbs to the mesh. Whatever animates the skeleton, such
## as an [AnimationPlayer], an [AnimationTree] or an earlier modifier, gives the pose that its muscles aim for. Players
## can push, strike and hold it.
## [br][br]
## Rays and areas report this node as the body that they find. A [CharacterBody3D] that carries the skeleton keeps moving
## it as before, and players then meet the limbs in place of its capsule.

## Emitted when the figure strikes [param body], or is struck by it. [param impulse] is in newton seconds.
signal impacted(body: Node3D, position: Vector3, normal: Vector3, impulse: float)

## How the body follows the animation. Later releases may add modes.
enum Mode {
	LIMP, ## Not at all: it is a ragdoll.
	POWERED, ## By its muscles, which give way to what is stronger. [member support] holds it up.
	ANIMATED, ## Exactly, pushing the world aside.
}

const _BodyView := preload("internal/body_view.gd")
const _Rig := preload("internal/rig.gd")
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


## Strikes the limb that is nearest to [param at], which is in the world. [param impulse] is in newton seconds.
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


func _attach(world: SinewWorld) -> void:
	var skeleton := get_skeleton()
	if _is_rig_stale or not _rig.handle or _rig_source != get_parent().get_instance_id():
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
	_bodies = SinewNative.get_ragdoll(world._handle, _id).bodies
	_view = _BodyView.new(_rig.handle, 1, world._mirror)
	_view.set_pose(pose)
	_view.replace_bodies(skeleton)
	_view.set_hitboxes(self, collision_layer)
	world.stepping.connect(_before_step)
	world._advanced.connect(_after_step)
	world._happened.connect(_on_event)


func _detach() -> void:
	if not _world:
		return
	_world.stepping.disconnect(_before_step)
	_world._advanced.disconnect(_after_step)
	_world._happened.disconnect(_on_event)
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


func _after_step() -> void:
	if _id:
		_view.set_pose(SinewNative.get_ragdoll_pose(_world._handle, _id))


func _on_event(event: Dictionary) -> void:
	if event.kind != SinewNative.EVENT_IMPACT or event.user_data == event.other_user_data:
		return
	if event.user_data == get_instance_id():
		impacted.emit(SinewWorld._node_of(event.other_user_data), event.point_m, event.normal, event.impulse_n_s)
	elif event.other_user_data == get_instance_id():
		impacted.emit(SinewWorld._node_of(event.user_data), event.point_m, -event.normal, event.impulse_n_s)

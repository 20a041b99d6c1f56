@tool
@icon("icons/world.svg")
class_name SinewWorld
extends Node
## The simulation that Sinew's nodes share, beside Godot's own physics.
##
## One is made when the first Sinew node enters a [World3D]. Add your own to a scene only to change its settings.
## [br][br]
## It mirrors the bodies near each [SinewPlayer] and [SinewFigure]. A [RigidBody3D] stays Godot's until a character
## touches it. Sinew then [i]takes[/i] it, and hands it back a quarter of a second after the last touch. A body that has
## a joint, or lies in a [SinewWater], stays taken.

## Emitted in each physics frame, just before Sinew steps.
signal stepping(delta: float)
## Emitted in each physics frame, after Sinew has stepped and its nodes have emitted their signals.
signal stepped

signal _advanced
signal _happened(event: Dictionary)

const _Mirror := preload("internal/mirror.gd")
const _DebugView := preload("internal/debug_view.gd")
const _GodotJoints := preload("internal/godot_joints.gd")
const _KEY := &"_sinew_world"
const _AFTER_GAME_CODE := 1000
const _LARGE_MESH_POINTS := 3000

## How often Sinew's own simulation ticks. It need not match the project's physics rate. It is read on starting.
@export_range(60, 500, 1, "suffix:Hz") var tick_rate := 144
## How far around each character bodies are mirrored. Raise it if something moves further than this in three frames.
@export_range(1, 20, 0.1, "suffix:m") var reach := 2.0
## Hands can hold only the bodies in these layers. Leave out the layer of your walls to keep them from being climbed.
@export_flags_3d_physics var grab_mask := 0xFFFFFFFF
## Draws what Sinew simulates near the camera. [b]Debug > Visible Collision Shapes[/b] turns on joints and contacts.
@export_flags("Shapes", "Joints", "Contacts", "Water") var debug_draw := 0

var _handle: SinewHandle
var _mirror: _Mirror
var _world_3d: World3D
var _members: Dictionary[Node, bool]
var _waiting: Dictionary[Node, bool]
# Regions that nodes ask for, besides those of the characters.
var _regions: Dictionary[Node, AABB]
var _gravity := Vector3.INF
var _is_automatic := false
var _debug_view: _DebugView
var _godot_joints: _GodotJoints


## The world that [param node] is in, or [code]null[/code] if no Sinew node has entered that yet.
static func find(node: Node) -> SinewWorld:
	var world_3d := node.get_viewport().find_world_3d() if node.is_inside_tree() else null
	return instance_from_id(world_3d.get_meta(_KEY, 0)) if world_3d else null


## Whether Sinew is moving [param body] at the moment. Godot's own forces and impulses then have no effect on it.
func is_taken(body: PhysicsBody3D) -> bool:
	var copy := _mirror.fetch(body) if _mirror else null
	return copy != null and copy.id in SinewNative.get_taken_bodies(_mirror._exchange)


## As [method RigidBody3D.apply_impulse], but it also works while the body is taken, as for the recoil of a held gun.
func apply_impulse(body: RigidBody3D, impulse: Vector3, position := Vector3.ZERO) -> void:
	if is_taken(body):
		SinewNative.add_impulse(_handle, _mirror.fetch(body).id, impulse, body.global_position + position)
	else:
		body.apply_impulse(impulse, position)


## Takes over changes to [param body]'s shapes, layers, mass or material at once. Otherwise they are noticed within a
## few frames.
func refresh(body: PhysicsBody3D) -> void:
	if _mirror:
		_mirror.fetch(body)


## Builds the copies of the large meshes and height maps under [param root] now, so that walking up to one causes no
## hitch. The scene that is there at the start is prepared by itself. Call this for a level that you add later.
func prepare(root: Node) -> void:
	for node: CollisionShape3D in root.find_children("", "CollisionShape3D", true, false):
		var mesh := node.shape as ConcavePolygonShape3D
		var is_large := node.shape is HeightMapShape3D or (mesh and mesh.get_faces().size() > _LARGE_MESH_POINTS)
		if _mirror and is_large and node.get_parent() is StaticBody3D and node.get_world_3d() == _world_3d:
			_mirror.prepare(node.get_parent())


func _notification(what: int) -> void:
	if Engine.is_editor_hint():
		return
	match what:
		NOTIFICATION_ENTER_TREE:
			_open()
		NOTIFICATION_EXIT_TREE:
			_close()
		NOTIFICATION_PHYSICS_PROCESS:
			_step(get_physics_process_delta_time())


# A member has `_attach(world)`, which is called before a step, and `_detach()`.
static func _join(member: Node) -> void:
	if not Engine.is_editor_hint():
		_join_now.call_deferred(member.get_instance_id())


static func _join_now(member_id: int) -> void:
	var member := instance_from_id(member_id) as Node
	if not member or not member.is_inside_tree():
		return
	var world := find(member)
	if not world:
		world = SinewWorld.new()
		world.name = "SinewWorld"
		world._is_automatic = true
		member.get_viewport().add_child(world, false, INTERNAL_MODE_BACK)
	if not world._members.has(member):
		world._members[member] = true
		world._waiting[member] = true
		member.tree_exiting.connect(world._leave.bind(member))


# Has the member detached, and attached again before the next step.
static func _renew(member: Node) -> void:
	var world := null if Engine.is_editor_hint() else find(member)
	if world and world._members.has(member):
		world._waiting[member] = true


# Connects a character to each step, or disconnects it.
func _wire(verb: StringName, before_step: Callable, after_step: Callable, on_event: Callable) -> void:
	call(verb, stepping.get_name(), before_step)
	call(verb, _advanced.get_name(), after_step)
	call(verb, _happened.get_name(), on_event)


func _leave(member: Node) -> void:
	member.tree_exiting.disconnect(_leave)
	_members.erase(member)
	if _handle:
		member.call(&"_detach")
	_waiting.erase(member)
	# The next scene then starts afresh.
	if _is_automatic and _members.is_empty() and not is_queued_for_deletion():
		queue_free()
		_close()


func _open() -> void:
	var other := find(self)
	if other and not other._is_automatic:
		push_warning("%s is not used, since this World3D already has %s." % [get_path(), other.get_path()])
		return
	if other:
		other.queue_free()
		other._close()
	_world_3d = get_viewport().find_world_3d()
	_world_3d.set_meta(_KEY, get_instance_id())
	_handle = SinewNative.create_world({tick_hz = tick_rate, max_ticks_per_frame = 32})
	if not _handle:
		push_error("Sinew cannot start: %s" % SinewNative.get_error())
		return
	_mirror = _Mirror.new(_handle, _world_3d.space)
	process_physics_priority = _AFTER_GAME_CODE
	set_physics_process(true)


func _close() -> void:
	set_physics_process(false)
	for member: Node in _members.keys():
		_leave(member)
		_join(member)
	if _godot_joints:
		_godot_joints.close()
	if _mirror:
		_mirror.close()
	if _world_3d:
		_world_3d.remove_meta(_KEY)
	_godot_joints = null
	_mirror = null
	_handle = null
	_world_3d = null
	_gravity = Vector3.INF


func _step(delta: float) -> void:
	if not _handle:
		return
	_mirror.grab_mask = grab_mask
	if not _godot_joints:
		prepare(get_viewport())
		_godot_joints = _GodotJoints.new(self)
	_godot_joints.update()
	_follow_gravity()
	for member: Node in _waiting.keys():
		member.call(&"_detach")
		_waiting.erase(member)
		member.call(&"_attach", self)
		_mirror.is_survey_due = true
	stepping.emit(delta)
	# Game code may take this node out of the tree from any signal.
	if not _handle:
		return
	_mirror.step(delta, _list_regions)
	_advanced.emit()
	for event: Dictionary in SinewNative.get_events(_handle) if _handle else []:
		_happened.emit(event)
	if _handle:
		_draw_debug()
		stepped.emit()


func _list_regions() -> Array[AABB]:
	var regions: Array[AABB] = _regions.values()
	for region: Dictionary in SinewNative.get_host_regions(_handle, reach):
		regions.append(AABB(region.min_m, region.max_m - region.min_m))
	return regions


func _follow_gravity() -> void:
	var space := _world_3d.space
	var gravity: Vector3 = (PhysicsServer3D.area_get_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR)
			* PhysicsServer3D.area_get_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY))
	if gravity != _gravity:
		_gravity = gravity
		if not SinewNative.set_gravity(_handle, gravity):
			push_warning("Sinew keeps its last gravity: %s" % SinewNative.get_error())


func _draw_debug() -> void:
	var flags := debug_draw
	if get_tree().debug_collisions_hint:
		flags |= SinewNative.DRAW_JOINTS | SinewNative.DRAW_CONTACTS
	if flags and not _debug_view:
		_debug_view = _DebugView.new()
		add_child(_debug_view, false, INTERNAL_MODE_BACK)
	if _debug_view:
		_debug_view.draw(_handle, flags)


# The node that an event's body stands for: a mirrored body's collider, or a bone's player or figure.
static func _node_of(user_data: int) -> Node3D:
	return instance_from_id(user_data) as Node3D

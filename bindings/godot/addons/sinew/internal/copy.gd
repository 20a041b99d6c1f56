extends RefCounted
# Sinew's copy of one body of the physics server. Godot announces few changes to a body, so each is found by comparing.

# Its Sinew body is gone, and with it the joints and mechanisms that were on it.
signal destroyed

const Layers := preload("layers.gd")
const Shapes := preload("shapes.gd")
# A blow is reported where it presses this much harder than a body's own weight could.
const IMPACT_FORCE := 40.0
const IMPACT_ACCELERATION := 30.0
const LOCKED_INERTIA := Vector3(1e6, 1e6, 1e6)

var rid: RID
var node_id: int
# Its node is the CollisionObject3D that owns the RID. Any other RID may be freed without notice, and so is used only
# in a frame in which a query has found it.
var is_owned: bool
# 0 while it has no usable shape.
var id := 0
var motion: int = SinewNative.STATIC
var is_present := false
var is_excepted := false
var pins := 0
var parked_msec := 0
# Before which step a node last asked for it. That node may have put it into a hand or a socket.
var fetched_step := -1

var _world: SinewHandle
var _exchange: SinewHandle
var _layers: Layers
var _changed: Dictionary[RID, bool]
var _form: Array
var _settings: Dictionary
var _place: Transform3D
var _has_moved := false


func _init(body: RID, collider: Object, world: SinewHandle, exchange: SinewHandle, layers: Layers,
		changed: Dictionary[RID, bool]) -> void:
	rid = body
	node_id = collider.get_instance_id() if collider else 0
	is_owned = collider is CollisionObject3D and (collider as CollisionObject3D).get_rid() == body
	_world = world
	_exchange = exchange
	_layers = layers
	_changed = changed
	if collider is Node:
		(collider as Node).tree_exiting.connect(_note_change)


func get_node() -> Node3D:
	return instance_from_id(node_id) as Node3D


# Makes it present, as Godot's body is now. True where a new Sinew body was made.
func update(grab_mask: int) -> bool:
	var place: Transform3D = PhysicsServer3D.body_get_state(rid, PhysicsServer3D.BODY_STATE_TRANSFORM)
	var mode := PhysicsServer3D.body_get_mode(rid)
	if id and motion == SinewNative.STATIC and not place.is_equal_approx(_place):
		# Once a script has moved a static body, it is followed on every frame.
		_has_moved = true
	var wanted: int = SinewNative.STATIC
	if mode >= PhysicsServer3D.BODY_MODE_RIGID:
		wanted = SinewNative.DYNAMIC
	elif mode == PhysicsServer3D.BODY_MODE_KINEMATIC or _has_moved:
		wanted = SinewNative.KINEMATIC
	var disabled := _list_disabled()
	var form := _read_form(disabled)
	var settings := _read_settings(mode, grab_mask, place)
	var is_new := (form != _form or wanted != motion
			or not place.basis.get_scale().distance_to(_place.basis.get_scale()) < 1e-3 * place.basis.get_scale().length())
	if is_new:
		destroy(true)
		motion = wanted
		_form = form
		_place = place
		_build(disabled, settings)
	elif id and (settings != _settings or not is_present):
		_configure(settings)
	if id and motion == SinewNative.DYNAMIC and (is_new or not is_present):
		# A joint or a hand may take it before the exchange has reported it.
		SinewNative.teleport_body(_world, id, place)
		SinewNative.set_body_velocity(_world, id, PhysicsServer3D.body_get_state(rid, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY),
				PhysicsServer3D.body_get_state(rid, PhysicsServer3D.BODY_STATE_ANGULAR_VELOCITY))
	if id and motion != SinewNative.STATIC and (is_new or not is_present or settings != _settings):
		SinewNative.watch_body(_exchange, id, rid, node_id if is_owned else 0)
	_settings = settings
	is_present = true
	return is_new and id != 0


# Nothing meets it until it is updated again, so it does not matter what happens to Godot's body meanwhile.
func park() -> void:
	is_present = false
	parked_msec = Time.get_ticks_msec()
	SinewNative.unwatch_body(_exchange, id, is_owned and get_node() != null)
	if id and motion == SinewNative.STATIC:
		SinewNative.configure_body(_world, id, {layers = 0, collides_with = 0})


func destroy(rid_exists: bool) -> void:
	if id:
		SinewNative.unwatch_body(_exchange, id, rid_exists)
		SinewNative.destroy_body(_world, id)
		id = 0
		destroyed.emit()


func get_bounds() -> AABB:
	var info: Dictionary = SinewNative.get_body(_world, id)
	return AABB(info.bounds_min_m, info.bounds_max_m - info.bounds_min_m) if info else AABB()


func apply_grips() -> void:
	var node := get_node()
	if not id or not node:
		return
	var item := {grips = [], grip_count = 0, strength = 1.0, grips_only = false}
	for grip: SinewGrip in list_grips():
		item.grips.append(grip._describe(node))
		item.strength = grip.strength if item.grip_count == 0 else maxf(item.strength, grip.strength)
		item.grips_only = item.grips_only or grip.exclusive
		item.grip_count += 1
	if not SinewNative.set_item(_world, id, item if item.grip_count else {}):
		push_warning("Sinew cannot use the grips of %s: %s" % [node.get_path(), SinewNative.get_error()])


func list_grips() -> Array[SinewGrip]:
	var grips: Array[SinewGrip] = []
	for child: Node in get_node().get_children():
		if child is SinewGrip and child.is_inside_tree() and (child as SinewGrip).enabled:
			grips.append(child)
	return grips


func _note_change() -> void:
	_changed[rid] = true


func _note_new_shape() -> void:
	_form = []
	_note_change()


func _list_disabled() -> PackedInt32Array:
	var disabled: PackedInt32Array
	var node := get_node() as CollisionObject3D
	if is_owned:
		for owner_id: int in node.get_shape_owners():
			if node.is_shape_owner_disabled(owner_id):
				for part: int in node.shape_owner_get_shape_count(owner_id):
					disabled.append(node.shape_owner_get_shape_index(owner_id, part))
	return disabled


func _read_form(disabled: PackedInt32Array) -> Array:
	var form: Array = [disabled]
	for index: int in PhysicsServer3D.body_get_shape_count(rid):
		form.append(PhysicsServer3D.body_get_shape(rid, index))
		form.append(PhysicsServer3D.body_get_shape_transform(rid, index))
	# CSG refills the shape that it has, whenever it makes a new mesh.
	var csg := get_node() as CSGShape3D
	if csg and csg.get_meshes():
		form.append(csg.get_meshes()[1].get_instance_id())
	return form


func _read_settings(mode: PhysicsServer3D.BodyMode, grab_mask: int, place: Transform3D) -> Dictionary:
	var is_rigid := mode >= PhysicsServer3D.BODY_MODE_RIGID
	var layer := PhysicsServer3D.body_get_collision_layer(rid)
	var friction := _get_parameter(PhysicsServer3D.BODY_PARAM_FRICTION)
	var bounce := clampf(_get_parameter(PhysicsServer3D.BODY_PARAM_BOUNCE), 0, 1)
	# Godot takes the lesser friction and the sum of the bounces, and Sinew the geometric mean of each. With squares the
	# two agree against Godot's default material, provided that a fixed body leaves the bounce to what strikes it.
	var settings := {
		layers = layer,
		collides_with = PhysicsServer3D.body_get_collision_mask(rid) if is_rigid else 0,
		friction = minf(friction * friction, 1),
		restitution = bounce * bounce if is_rigid else 1.0,
		user_data = node_id,
		grabbable = (layer & grab_mask) != 0,
	}
	if is_rigid:
		settings.mass_kg = _get_parameter(PhysicsServer3D.BODY_PARAM_MASS)
		settings.impact_threshold_n = IMPACT_FORCE + IMPACT_ACCELERATION * settings.mass_kg
		settings.gravity_scale = _get_parameter(PhysicsServer3D.BODY_PARAM_GRAVITY_SCALE)
		settings.linear_damping_per_s = _get_damping(PhysicsServer3D.BODY_PARAM_LINEAR_DAMP,
				PhysicsServer3D.BODY_PARAM_LINEAR_DAMP_MODE, &"physics/3d/default_linear_damp")
		settings.angular_damping_per_s = _get_damping(PhysicsServer3D.BODY_PARAM_ANGULAR_DAMP,
				PhysicsServer3D.BODY_PARAM_ANGULAR_DAMP_MODE, &"physics/3d/default_angular_damp")
		settings.has_centre_of_mass = true
		# Jolt's `center_of_mass_local` is wrong for a scaled body.
		var centre := PhysicsServer3D.body_get_direct_state(rid).center_of_mass
		settings.centre_of_mass_m = (centre * place.basis.get_rotation_quaternion()).snappedf(1e-5)
		var body := get_node() as RigidBody3D
		if mode == PhysicsServer3D.BODY_MODE_RIGID_LINEAR:
			settings.inertia_kg_m2 = LOCKED_INERTIA
		elif body and body.inertia[body.inertia.min_axis_index()] > 0:
			settings.inertia_kg_m2 = body.inertia
	return settings


func _get_parameter(parameter: PhysicsServer3D.BodyParameter) -> float:
	return PhysicsServer3D.body_get_param(rid, parameter)


func _get_damping(amount: PhysicsServer3D.BodyParameter, mode: PhysicsServer3D.BodyParameter, default: StringName) -> float:
	var is_added := int(_get_parameter(mode)) == PhysicsServer3D.BODY_DAMP_MODE_COMBINE
	return _get_parameter(amount) + (ProjectSettings.get_setting(default) if is_added else 0.0)


func _translate(settings: Dictionary) -> Dictionary:
	return settings.merged(_layers.translate(settings.layers, settings.collides_with), true)


func _configure(settings: Dictionary) -> void:
	if not SinewNative.configure_body(_world, id, _translate(settings)):
		push_warning("Sinew cannot follow a change to %s: %s" % [_get_name(), SinewNative.get_error()])


func _get_name() -> String:
	var node := get_node()
	return str(node.get_path()) if node and node.is_inside_tree() else str(rid)


func _build(disabled: PackedInt32Array, settings: Dictionary) -> void:
	var node := get_node() as CollisionObject3D
	if is_owned:
		for owner_id: int in node.get_shape_owners():
			for part: int in node.shape_owner_get_shape_count(owner_id):
				var resource := node.shape_owner_get_shape(owner_id, part)
				if not resource.changed.is_connected(_note_new_shape):
					resource.changed.connect(_note_new_shape)
	var shape := Shapes.describe_body(rid, disabled, _place.basis.get_scale())
	if shape.is_empty():
		return
	id = SinewNative.create_body(_world, _translate(settings).merged({name = _get_name(), motion = motion, shape = shape,
			pose = _place, mirrored = true}))
	# The library has warned of a body that it refused.
	if id and get_node() and list_grips():
		apply_grips()

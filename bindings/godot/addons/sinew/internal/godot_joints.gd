extends RefCounted
# Gives each of Godot's own joints a SinewJoint. Without one, a door would come off its hinges when a hand took it.

# Godot's hinge turns about Z, and reads its angle the other way round.
const HINGE_AXIS := Basis(Vector3.FORWARD, Vector3.UP, Vector3.RIGHT)

var _tree: SceneTree
var _world_3d: World3D
var _new: Array[int]
var _twins: Dictionary[int, int]
var _to_check: Array[int]


func _init(world: SinewWorld) -> void:
	_tree = world.get_tree()
	_world_3d = world._world_3d
	_tree.node_added.connect(_note)
	for joint: Node in world.get_viewport().find_children("", "Joint3D", true, false):
		_note(joint)


func close() -> void:
	_tree.node_added.disconnect(_note)
	for twin: int in _twins.values():
		if is_instance_id_valid(twin):
			(instance_from_id(twin) as Node).queue_free()


# New joints, and one old one a frame.
func update() -> void:
	if _to_check.is_empty():
		_to_check = _twins.keys()
	if _to_check:
		_new.append(_to_check.pop_back())
	for id: int in _new:
		var joint := instance_from_id(id) as Joint3D
		if not joint:
			_twins.erase(id)
		elif joint.is_inside_tree() and joint.get_world_3d() == _world_3d:
			_follow(joint)
	_new.clear()


func _note(node: Node) -> void:
	if node is Joint3D:
		_new.append(node.get_instance_id())


func _follow(joint: Joint3D) -> void:
	var twin := instance_from_id(_twins.get(joint.get_instance_id(), 0)) as SinewJoint
	var settings := _describe(joint)
	if settings.is_empty():
		_twins[joint.get_instance_id()] = 0
		if twin:
			twin.queue_free()
		return
	var is_new := not twin
	if is_new:
		twin = SinewJoint.new()
		twin.name = "Mirrored"
		twin._is_twin = true
		twin.basis = HINGE_AXIS if joint is HingeJoint3D else Basis.IDENTITY
	for key: StringName in settings:
		if not is_same(twin.get(key), settings[key]):
			twin.set(key, settings[key])
	if is_new:
		_twins[joint.get_instance_id()] = twin.get_instance_id()
		joint.add_child(twin, false, Node.INTERNAL_MODE_BACK)


func _describe(joint: Joint3D) -> Dictionary:
	var first := joint.get_node_or_null(joint.node_a) as PhysicsBody3D
	var second := joint.get_node_or_null(joint.node_b) as PhysicsBody3D
	if first is not RigidBody3D and second is not RigidBody3D:
		return {}
	# A path that leads nowhere is a body that has gone, and not the world.
	if (not first and not joint.node_a.is_empty()) or (not second and not joint.node_b.is_empty()):
		return {}
	var settings := {body = second if second else first, base = first if second else null,
			collide = not joint.exclude_nodes_from_collision}
	var hinge := joint as HingeJoint3D
	var slider := joint as SliderJoint3D
	var cone := joint as ConeTwistJoint3D
	if hinge:
		var has_motor := hinge.get_flag(HingeJoint3D.FLAG_ENABLE_MOTOR)
		settings.merge({kind = SinewJoint.Kind.HINGE, limited = hinge.get_flag(HingeJoint3D.FLAG_USE_LIMIT),
				lower = hinge.get_param(HingeJoint3D.PARAM_LIMIT_LOWER), upper = hinge.get_param(HingeJoint3D.PARAM_LIMIT_UPPER),
				motor_speed = hinge.get_param(HingeJoint3D.PARAM_MOTOR_TARGET_VELOCITY),
				motor_force = hinge.get_param(HingeJoint3D.PARAM_MOTOR_MAX_IMPULSE) * Engine.physics_ticks_per_second * int(has_motor)})
	elif slider:
		settings.merge({kind = SinewJoint.Kind.SLIDER, lower = slider.get_param(SliderJoint3D.PARAM_LINEAR_LIMIT_LOWER),
				upper = slider.get_param(SliderJoint3D.PARAM_LINEAR_LIMIT_UPPER)})
		settings.limited = settings.lower <= settings.upper
	elif cone:
		settings.merge({kind = SinewJoint.Kind.CONE_TWIST, limited = true, cone = cone.swing_span, lower = -cone.twist_span,
				upper = cone.twist_span})
	else:
		settings.merge(_describe_six_axes(joint as Generic6DOFJoint3D) if joint is Generic6DOFJoint3D else {kind = SinewJoint.Kind.BALL})
	if not (first and second) and settings.has(&"lower") and not _is_world_first():
		settings.merge({lower = -settings.upper, upper = -settings.lower, motor_speed = -settings.get(&"motor_speed", 0.0)}, true)
	return settings


# Which of a joint's two bodies the world stands in for, where only one is named. The other way round, it reads backward.
static func _is_world_first() -> bool:
	return (ProjectSettings.get_setting_with_override(&"physics/3d/physics_engine") == "Jolt Physics"
			and ProjectSettings.get_setting(&"physics/jolt_physics_3d/joints/world_node", 0) == 0)


# Sinew has no such joint. One that is fixed on every axis is a weld, and any other is taken for a ball joint.
func _describe_six_axes(joint: Generic6DOFJoint3D) -> Dictionary:
	var is_fixed := true
	for axis: String in "xyz":
		for limit: Array in [["linear_limit_", "distance"], ["angular_limit_", "angle"]]:
			var group: String = limit[0] + axis
			is_fixed = (is_fixed and joint.get(group + "/enabled")
					and joint.get("%s/lower_%s" % [group, limit[1]]) == joint.get("%s/upper_%s" % [group, limit[1]]))
	if not is_fixed and not _twins.get(joint.get_instance_id()):
		push_warning("Sinew takes %s for a ball joint. Use a SinewJoint or a simpler joint in its place." % joint.get_path())
	return {kind = SinewJoint.Kind.WELD if is_fixed else SinewJoint.Kind.BALL}

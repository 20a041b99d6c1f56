@tool
extends EditorNode3DGizmoPlugin
# Draws grips, joints, sockets, blades and water.

const SEGMENTS := 32


func _init() -> void:
	create_material("main", Color(1, 0.6, 0.15), false, true)
	create_material("reach", Color(0.4, 0.75, 1, 0.6))


func _get_gizmo_name() -> String:
	return "Sinew"


func _has_gizmo(node: Node3D) -> bool:
	return node is SinewGrip or node is SinewAttachment or node is SinewWater or node is SinewPlayer


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node := gizmo.get_node_3d()
	var lines := PackedVector3Array()
	var reach: PackedVector3Array
	if node is SinewGrip:
		lines = _draw_grip(node)
		reach = _draw_sphere((node as SinewGrip).reach)
	elif node is SinewSocket:
		lines = _draw_box(Vector3.ONE * 0.04) + _draw_arrow(Vector3.ZERO, Vector3.FORWARD * 0.08)
		reach = _draw_sphere((node as SinewSocket).reach)
	elif node is SinewJoint:
		lines = _draw_joint(node)
	elif node is SinewBlade:
		lines = _draw_arrow(Vector3.BACK * (node as SinewBlade).length, Vector3.ZERO)
	elif node is SinewWater:
		reach = _draw_box((node as SinewWater).size)
	elif node is SinewPlayer:
		lines = _draw_arc(Vector3.ZERO, Vector3.RIGHT * 0.3, Vector3.UP) + _draw_arrow(Vector3.ZERO, Vector3.FORWARD * 0.5)
	if lines:
		gizmo.add_lines(lines, get_material("main", gizmo))
		gizmo.add_collision_segments(lines)
	if reach:
		gizmo.add_lines(reach, get_material("reach", gizmo))


# The handle, the fingers round it, an arrow for the thumb, and the forearm.
func _draw_grip(grip: SinewGrip) -> PackedVector3Array:
	var half := maxf(grip.length / 2, 0.045)
	var lines := _draw_arrow(Vector3.BACK * half, Vector3.FORWARD * (half + 0.05))
	for z: float in [-half, half]:
		lines += _draw_arc(Vector3(0, 0, z), Vector3.UP * grip.radius, Vector3.BACK)
	for z: float in [-0.03, -0.01, 0.01, 0.03]:
		lines += _draw_arc(Vector3(0, 0, z), Vector3.UP * (grip.radius + 0.015), Vector3.BACK)
	for side: float in [-1, 1]:
		var wrist := Vector3(0, 0.08, 0.025 * side)
		lines += PackedVector3Array([Vector3(0, grip.radius + 0.015, 0.03 * side), wrist, wrist, Vector3(0, 0.25, 0.035 * side)])
	return lines


func _draw_joint(joint: SinewJoint) -> PackedVector3Array:
	match joint.kind:
		SinewJoint.Kind.DISTANCE:
			return PackedVector3Array([Vector3.ZERO, joint.anchor]) + _draw_sphere(0.02)
		SinewJoint.Kind.SLIDER:
			return _draw_arrow(Vector3.RIGHT * (joint.lower if joint.limited else -0.2), Vector3.RIGHT * (joint.upper if joint.limited else 0.2))
		SinewJoint.Kind.WELD:
			return _draw_box(Vector3.ONE * 0.05)
		SinewJoint.Kind.BALL:
			return _draw_sphere(0.05)
	var lines := _draw_arrow(Vector3.LEFT * 0.15, Vector3.RIGHT * 0.15)
	var spoke := Vector3.UP * 0.15
	if joint.kind == SinewJoint.Kind.CONE_TWIST:
		lines += _draw_arc(Vector3.RIGHT * 0.15 * cos(joint.cone), spoke * sin(joint.cone), Vector3.RIGHT)
	if not joint.limited:
		return lines + _draw_arc(Vector3.ZERO, spoke, Vector3.RIGHT)
	for limit: float in [joint.lower, joint.upper]:
		lines += PackedVector3Array([Vector3.ZERO, spoke.rotated(Vector3.RIGHT, limit)])
	return lines + _draw_arc(Vector3.ZERO, spoke, Vector3.RIGHT, joint.lower, joint.upper)


func _draw_arc(centre: Vector3, spoke: Vector3, axis: Vector3, from := 0.0, to := TAU) -> PackedVector3Array:
	var lines := PackedVector3Array()
	for segment: int in SEGMENTS:
		for end: float in [segment, segment + 1]:
			lines.append(centre + spoke.rotated(axis, lerpf(from, to, end / SEGMENTS)))
	return lines


func _draw_sphere(radius: float) -> PackedVector3Array:
	return (_draw_arc(Vector3.ZERO, Vector3.UP * radius, Vector3.RIGHT) + _draw_arc(Vector3.ZERO, Vector3.UP * radius, Vector3.BACK)
			+ _draw_arc(Vector3.ZERO, Vector3.RIGHT * radius, Vector3.UP))


func _draw_box(size: Vector3) -> PackedVector3Array:
	var lines := PackedVector3Array()
	var bounds := AABB(-size / 2, size)
	for corner: int in 8:
		for axis: int in [1, 2, 4]:
			if not corner & axis:
				lines += PackedVector3Array([bounds.get_endpoint(corner), bounds.get_endpoint(corner | axis)])
	return lines


func _draw_arrow(from: Vector3, to: Vector3) -> PackedVector3Array:
	var back := (from - to).limit_length(maxf(0.02, from.distance_to(to) / 8))
	var side := back.cross(Vector3.UP) / 2
	return [from, to, to, to + back + side, to, to + back - side]

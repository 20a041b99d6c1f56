extends RefCounted
# Godot's collision shapes as Sinew's shape defs.

const RAY_RADIUS := 0.005
const MOST_FAULTS := 8


# One compound of the body's enabled shapes, or nothing where it has none.
static func describe_body(rid: RID, disabled: PackedInt32Array, scale: Vector3) -> Dictionary:
	var parts: Array[Dictionary] = []
	for index: int in PhysicsServer3D.body_get_shape_count(rid):
		if index in disabled:
			continue
		var part := _describe(PhysicsServer3D.body_get_shape(rid, index))
		if part.is_empty():
			continue
		var place := PhysicsServer3D.body_get_shape_transform(rid, index)
		parts.append({kind = SinewNative.SHAPE_COMPOUND, children = part, child_count = 1, pose = place,
				scale = place.basis.get_scale()})
	if parts.is_empty():
		return {}
	return {kind = SinewNative.SHAPE_COMPOUND, children = parts, child_count = parts.size(), scale = scale}


# A sentence for each of the first faulty shapes in a scene.
static func list_faults(scene: Node) -> PackedStringArray:
	var faults: PackedStringArray
	for shape: CollisionShape3D in scene.find_children("", "CollisionShape3D") if scene else []:
		var fault := find_fault(shape)
		if fault and shape.get_parent() is PhysicsBody3D:
			faults.append("%s %s." % [scene.get_path_to(shape), fault])
	return faults.slice(0, MOST_FAULTS)


# Why Sinew cannot use this shape as it is, or "".
static func find_fault(node: CollisionShape3D) -> String:
	var shape := node.shape
	if not node.global_transform.is_finite() or is_zero_approx(node.global_basis.determinant()):
		return "has a scale of zero, or one that is not finite"
	if shape is ConvexPolygonShape3D and not _has_volume((shape as ConvexPolygonShape3D).points):
		return "has a convex shape with no volume"
	if shape is ConcavePolygonShape3D and (shape as ConcavePolygonShape3D).get_faces().is_empty():
		return "has a concave shape with no triangles"
	if shape is BoxShape3D and not (shape as BoxShape3D).size.is_finite():
		return "has a size that is not finite"
	var body := node.get_parent() as RigidBody3D
	if body and not body.freeze and (shape is HeightMapShape3D or shape is WorldBoundaryShape3D):
		return "has a shape that a moving body cannot have"
	if body and not body.freeze and shape is ConcavePolygonShape3D:
		return "is concave on a moving body, so a hand meets its convex hull"
	return ""


static func _has_volume(points: PackedVector3Array) -> bool:
	var edge := Vector3.ZERO
	var normal := Vector3.ZERO
	var depth := 0.0
	for point: Vector3 in points:
		var offset := point - points[0]
		if not offset.is_finite():
			return false
		if edge == Vector3.ZERO:
			edge = offset.normalized()
		elif normal == Vector3.ZERO:
			normal = edge.cross(offset).normalized() if edge.cross(offset).length() > 1e-5 else Vector3.ZERO
		else:
			depth = maxf(depth, absf(normal.dot(offset)))
	return depth > 1e-5


static func _describe(shape: RID) -> Dictionary:
	var data: Variant = PhysicsServer3D.shape_get_data(shape)
	match PhysicsServer3D.shape_get_type(shape):
		PhysicsServer3D.SHAPE_SPHERE:
			return {kind = SinewNative.SHAPE_SPHERE, radius_m = data}
		PhysicsServer3D.SHAPE_BOX:
			return {kind = SinewNative.SHAPE_BOX, size_m = 2 * data}
		PhysicsServer3D.SHAPE_CAPSULE:
			return {kind = SinewNative.SHAPE_CAPSULE, radius_m = data.radius, height_m = data.height}
		PhysicsServer3D.SHAPE_CYLINDER:
			return {kind = SinewNative.SHAPE_CYLINDER, radius_m = data.radius, height_m = data.height}
		PhysicsServer3D.SHAPE_CONVEX_POLYGON:
			return {kind = SinewNative.SHAPE_HULL, points_m = data, point_count = len(data)}
		PhysicsServer3D.SHAPE_CONCAVE_POLYGON:
			return _describe_mesh(data.faces, data.backface_collision)
		PhysicsServer3D.SHAPE_HEIGHTMAP:
			return {kind = SinewNative.SHAPE_HEIGHT_FIELD, heights_m = data.heights, column_count = data.width,
					row_count = data.depth, size_m = Vector3(data.width - 1, 1, data.depth - 1)}
		PhysicsServer3D.SHAPE_WORLD_BOUNDARY:
			var plane := (data as Plane).normalized()
			var turn := Quaternion(Vector3.UP, plane.normal) if plane.normal else Quaternion.IDENTITY
			return {kind = SinewNative.SHAPE_PLANE, pose = Transform3D(Basis(turn), plane.get_center())}
		PhysicsServer3D.SHAPE_SEPARATION_RAY:
			return {kind = SinewNative.SHAPE_CAPSULE, radius_m = RAY_RADIUS, height_m = data.length,
					pose = Transform3D(Basis(Vector3.RIGHT, PI / 2), Vector3(0, 0, data.length / 2))}
	return {}


static func _describe_mesh(faces: PackedVector3Array, is_two_sided: bool) -> Dictionary:
	if faces.is_empty():
		return {}
	# Godot's triangles are clockwise.
	var points := faces.duplicate()
	points.reverse()
	if is_two_sided:
		points.append_array(faces)
	@warning_ignore("integer_division")
	return {kind = SinewNative.SHAPE_MESH, points_m = points, point_count = points.size(), triangle_count = points.size() / 3}

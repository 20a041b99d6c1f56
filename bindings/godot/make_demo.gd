extends SceneTree
# Turns demos/playground.json into the demo's scene, so that the two have the same stations.
# Usage: godot --headless --script make_demo.gd -- PLAYGROUND.json

const FOLDER := "res://addons/sinew/demo/"
const HOLDS := ["fixed", "turns", "pivots"]
const JOINTS := ["ball", "cone_twist", "hinge", "slider", "distance", "weld"]

var _level := Node3D.new()
var _named: Dictionary[String, Node3D]
var _materials: Dictionary[String, Material]
var _player: SinewPlayer


func _initialize() -> void:
	var scene: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]))
	_level.name = "Playground"
	_add_surroundings()
	for object: Dictionary in scene.objects:
		_add_body(object, _level)
	for ragdoll: Dictionary in scene.ragdolls:
		_add_ragdoll(ragdoll)
	for joint: Dictionary in scene.joints:
		_add_joint(joint)
	for mechanism: Dictionary in scene.mechanisms:
		_add_mechanism(mechanism)
	for pool: Dictionary in scene.water:
		_add_water(pool)
	var stations := _add(Node3D.new(), "stations", _level, {script = load(FOLDER + "stations.gd"), player = _player})
	for place: Dictionary in scene.places:
		_add(Marker3D.new(), place.name, stations, {transform = _read_pose(place)})
	var packed := PackedScene.new()
	packed.pack(_level)
	_level.free()
	quit(ResourceSaver.save(packed, FOLDER + "playground.tscn"))


func _add(node: Node, title: String, parent: Node, properties := {}) -> Node:
	node.name = title.to_pascal_case()
	for key: StringName in properties:
		node.set(key, properties[key])
	parent.add_child(node, true)
	node.owner = _level
	return node


func _read_vector(from: Dictionary, key: String, default := Vector3.ZERO) -> Vector3:
	return Vector3(from[key][0], from[key][1], from[key][2]) if from.has(key) else default


func _read_pose(from: Dictionary) -> Transform3D:
	var turn: Array = from.get("rotation", [0, 0, 0, 1])
	return Transform3D(Basis(Quaternion(turn[0], turn[1], turn[2], turn[3]).normalized()), _read_vector(from, "position"))


func _read_layers(layers: Array) -> int:
	return layers.reduce(func(mask: int, layer: float) -> int: return mask | 1 << int(layer), 0)


func _add_surroundings() -> void:
	var environment := Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color(0.62, 0.74, 0.88)
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(0.6, 0.6, 0.6)
	_add(WorldEnvironment.new(), "environment", _level, {environment = environment})
	_add(DirectionalLight3D.new(), "sun", _level, {rotation = Vector3(-0.9, 0.6, 0), shadow_enabled = true, light_energy = 0.35,
			directional_shadow_max_distance = 30})
	# The last layer marks what can be held.
	_add(SinewWorld.new(), "world", _level, {grab_mask = 1 << 7})
	_player = _add(load("res://addons/sinew/player.tscn").instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), "player", _level)
	_add(Label3D.new(), "help", _level, {position = Vector3(0, 2.1, -3), pixel_size = 0.002, font_size = 48,
			text = "Click to play. W A S D walk, and Space jumps.\nHold a mouse button to reach and hold.\nTab goes to the next station."})


func _add_body(object: Dictionary, parent: Node) -> void:
	var body: PhysicsBody3D = RigidBody3D.new() if object.has("mass") else StaticBody3D.new()
	var surface := PhysicsMaterial.new()
	surface.friction = object.get("friction", 0.6)
	surface.bounce = object.get("restitution", 0.0)
	_named[object.name] = _add(body, object.name, parent, {transform = _read_pose(object), physics_material_override = surface,
			collision_layer = _read_layers([object.get("layer", 0)]) | int(object.get("grabbable", true)) << 7, collision_mask = 0xFF,
			mass = object.get("mass", 1), angular_damp = object.get("angular_damping", 0), linear_damp = object.get("linear_damping", 0)})
	for part: Dictionary in object.get("children", [object]):
		var place := _read_pose(part) if object.has("children") else Transform3D.IDENTITY
		var pair := _make_shape(part)
		var holder := _add(CollisionShape3D.new(), "shape", body, {transform = place, shape = pair[0]})
		_add(MeshInstance3D.new(), "mesh", holder, {mesh = pair[1], material_override = _get_material(object.get("colour", "#999999"))})
	for grip: Dictionary in object.get("grips", []):
		_add(SinewGrip.new(), "grip", body, {transform = _read_pose(grip), radius = grip.get("radius", 0), reach = grip.get("reach", 0.1),
				length = grip.get("length", 0), slides = grip.get("slides", false), hold = HOLDS.find(grip.get("hold", "fixed")),
				strength = object.get("hand_strength", 1)})


func _get_material(colour: String) -> Material:
	if not _materials.has(colour):
		_materials[colour] = StandardMaterial3D.new()
		_materials[colour].set(&"albedo_color", Color(colour))
	return _materials[colour]


# Its shape and its mesh.
func _make_shape(part: Dictionary) -> Array[Resource]:
	if part.shape == "hull":
		return _make_hull(part.points.map(func(point: Array) -> Vector3: return Vector3(point[0], point[1], point[2])))
	var pair: Array[Resource] = [ClassDB.instantiate(part.shape.capitalize() + "Shape3D"), ClassDB.instantiate(part.shape.capitalize() + "Mesh")]
	var radius: float = part.get("radius", 0.5)
	for resource: Resource in pair:
		for key: String in ["radius", "top_radius", "bottom_radius"]:
			resource.set(key, radius)
		resource.set(&"height", part.get("height", 2 * radius))
		resource.set(&"size", _read_vector(part, "size"))
		resource.set(&"radial_segments", 24)
	return pair


# A face is any three points that have all the others behind them.
func _make_hull(points: Array) -> Array[Resource]:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for a: int in points.size():
		for b: int in range(a + 1, points.size()):
			for c: int in range(a + 1, points.size()):
				var plane := Plane(points[a], points[b], points[c])
				if b != c and points.all(func(point: Vector3) -> bool: return plane.distance_to(point) < 1e-4):
					surface.set_normal(plane.normal)
					for corner: int in [a, b, c]:
						surface.add_vertex(points[corner])
	var shape := ConvexPolygonShape3D.new()
	shape.points = points
	return [shape, surface.commit()]


func _add_ragdoll(ragdoll: Dictionary) -> void:
	if ragdoll.has("rig"):
		var skeleton := _add(SinewMannequin.new(), ragdoll.name, _level, {transform = _read_pose(ragdoll), color = Color(ragdoll.colour)})
		_add(SinewFigure.new(), "figure", skeleton, {mode = SinewFigure.Mode[ragdoll.get("mode", "limp").to_upper()],
				mass = ragdoll.get("mass", 0), collision_layer = _read_layers([ragdoll.get("layer", 0), 7])})
		return
	var group := _add(Node3D.new(), ragdoll.name, _level)
	for body: Dictionary in ragdoll.bodies:
		_add_body(body, group)
	for joint: Dictionary in ragdoll.joints:
		_add_joint(joint)


func _add_joint(joint: Dictionary) -> void:
	var child := _named[joint.child]
	var place := Transform3D(Basis(Quaternion(Vector3.RIGHT, _read_vector(joint, "axis", Vector3.RIGHT))), _read_vector(joint, "pivot", child.position))
	var limits: Array = joint.get("limits", joint.get("limits_deg", []).map(deg_to_rad))
	var spring: Dictionary = joint.get("spring", {})
	_named[joint.get("name", "")] = _add(SinewJoint.new(), joint.type, child, {
		kind = JOINTS.find(joint.type), transform = child.transform.inverse() * place, base = _named.get(joint.get("parent", "?")),
		anchor = place.inverse() * _read_vector(joint, "parent_pivot", place * Vector3.UP),
		limited = not limits.is_empty(), lower = limits[0] if limits else 0, upper = limits[1] if limits else 1,
		damping = joint.get("damping", spring.get("damping", 0)), friction = joint.get("friction", 0),
		stiffness = spring.get("stiffness", 0), rest = spring.get("rest", deg_to_rad(spring.get("rest_deg", 0))),
	})


func _add_mechanism(mechanism: Dictionary) -> void:
	var carrier: Node = _player if mechanism.has("bone") else _named.get(mechanism.get("body", "?"), _level)
	match mechanism.type:
		"socket":
			_add(SinewSocket.new(), "socket", carrier, {transform = _read_pose(mechanism), item = _named.get(mechanism.get("item", "?")),
					accept_mask = _read_layers(mechanism.layers), reach = mechanism.get("reach", 0.15),
					item_offset = Transform3D(Basis.IDENTITY, _read_vector(mechanism, "item_position")),
					rail_length = mechanism.get("length", 0), rail_friction = mechanism.get("friction", 30)})
		"blade":
			_add(SinewBlade.new(), "blade", carrier, {transform = _read_pose(mechanism), length = mechanism.length,
					friction = mechanism.friction, stab_mask = _read_layers(mechanism.layers)})
		"latch":
			var hinge := _named[mechanism.joint] as SinewJoint
			hinge.latch_enabled = true
			hinge.latch_handle = _named[mechanism.handle]
			hinge.latch_opens_at = deg_to_rad(mechanism.opens_at_deg)


func _add_water(pool: Dictionary) -> void:
	var size := _read_vector(pool, "size")
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.2, 0.5, 0.75, 0.6)
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	var surface := PlaneMesh.new()
	surface.size = Vector2(size.x, size.z)
	var water := _add(SinewWater.new(), pool.name, _level, {position = _read_vector(pool, "position"), size = size})
	_add(MeshInstance3D.new(), "surface", water, {mesh = surface, material_override = material, position = Vector3.UP * size.y / 2})

extends "case.gd"
# What the player stands on, and passes through.


# Drops a player from 1 m, and gives the height at which its feet stop.
func land(at: Vector3) -> float:
	if not player:
		add_player(at + Vector3.UP)
	player.position = at + Vector3.UP
	await wait(1.2)
	return player.position.y


# Each has a level top at this height, above its origin.
func list_shapes() -> Dictionary:
	var sphere := SphereShape3D.new()
	var capsule := CapsuleShape3D.new()
	var cylinder := CylinderShape3D.new()
	var heights := HeightMapShape3D.new()
	var boundary := WorldBoundaryShape3D.new()
	var mesh := BoxMesh.new()
	sphere.radius = 3
	capsule.radius = 3
	capsule.height = 7
	cylinder.radius = 1
	heights.map_width = 5
	heights.map_depth = 3
	heights.map_data = [0, 0, 0, 0, 0, 0, 0.3, 0.3, 0.3, 0, 0, 0.3, 0.3, 0.3, 0]
	boundary.plane = Plane(Vector3.UP, 0.25)
	mesh.size = Vector3(2, 0.8, 2)
	return {box(Vector3(2, 1, 2)): 0.5, sphere: 3, capsule: 3.5, cylinder: 1, mesh.create_convex_shape(): 0.4,
			mesh.create_trimesh_shape(): 0.4, heights: 0.3, boundary: 0.25}


func test_every_shape_bears_it() -> void:
	var shapes := list_shapes()
	var x := 0.0
	for shape: Shape3D in shapes:
		var body := add_body(StaticBody3D.new(), shape, Vector3(x, -shapes[shape], -0.3 * int(shape is HeightMapShape3D)))
		check_range(await land(Vector3(x, 0, 0)), -0.02, 0.02, shape.get_class())
		body.free()
		x += 20


func test_scale_and_offsets_hold() -> void:
	var body := add_block(Vector3.ONE, Vector3.ZERO)
	body.get_child(0).transform = Transform3D(Basis(Vector3.RIGHT, PI / 2).scaled(Vector3.ONE * 1.5), Vector3(1, 0.25, 0))
	body.rotation.y = PI / 2
	body.scale = Vector3.ONE * 2
	check_range(await land(Vector3(0, 2, -2)), 1.98, 2.02, "the top")


func test_csg_and_its_changes() -> void:
	add_floor()
	var slab := CSGBox3D.new()
	slab.size = Vector3(4, 2, 4)
	slab.use_collision = true
	add_child(slab)
	check_range(await land(Vector3.UP), 0.98, 1.02, "on the slab")
	var hole := CSGBox3D.new()
	hole.operation = CSGShape3D.OPERATION_SUBTRACTION
	hole.size = Vector3(2, 4, 2)
	slab.add_child(hole)
	await wait(1.5)
	check_range(player.position.y, -0.02, 0.02, "through the hole")


func test_a_grid_map_and_its_changes() -> void:
	add_floor()
	var grid := GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [box(Vector3.ONE * 2), Transform3D.IDENTITY])
	for cell: Vector3i in [Vector3i.ZERO, Vector3i(0, 1, 0), Vector3i(1, 0, 0)]:
		grid.set_cell_item(cell, 0)
	add_child(grid)
	check_range(await land(Vector3(1, 4, 1)), 3.98, 4.02, "on two cells")
	grid.set_cell_item(Vector3i(0, 1, 0), GridMap.INVALID_CELL_ITEM)
	await wait(2)
	check_range(player.position.y, 1.98, 2.02, "on one cell")
	grid.clear()
	await wait(2)
	check_range(player.position.y, -0.02, 0.02, "on none")


func test_changes_to_a_body_are_followed() -> void:
	add_floor()
	var body := add_block(Vector3(2, 2, 2), Vector3.ZERO)
	var holder: CollisionShape3D = body.get_child(0)
	check_range(await land(Vector3.UP), 0.98, 1.02, "at first")
	holder.shape.size.y = 1
	await wait(1)
	check_range(player.position.y, 0.48, 0.52, "resized")
	holder.disabled = true
	await wait(1)
	check_range(player.position.y, -0.02, 0.02, "disabled")
	holder.disabled = false
	check_range(await land(Vector3.UP), 0.48, 0.52, "enabled")
	await land(Vector3(20, 0, 0))
	body.position.x = -10
	check_range(await land(Vector3.UP), -0.02, 0.02, "where it was moved from, unseen")
	check_range(await land(Vector3(-10, 1, 0)), 0.48, 0.52, "where it was moved to")


func test_layers_hold() -> void:
	add_floor().collision_mask = 0
	var block := add_block(Vector3(2, 1, 2), Vector3(0, 0.5, 0))
	block.collision_layer = 4
	check_range(await land(Vector3.UP), 0.98, 1.02, "with every layer in its mask")
	player.collision_mask = 1
	await wait(1.2)
	check_range(player.position.y, -0.02, 0.02, "with the block's layer left out")
	block.free()
	# Only the crate lists the other.
	var crate := add_crate(Vector3.ONE * 0.3, Vector3(0, 1.3, -1), 5)
	crate.collision_layer = 2
	crate.linear_velocity = Vector3(0, 1, 5)
	var impacts := record(player.impacted)
	await wait(0.6)
	check(not impacts.is_empty() and impacts[0][0] == crate and crate.position.z < 0, "a crate that lists the player hits it")
	crate.collision_mask = 8
	crate.position = Vector3(0, 1.3, -1.5)
	crate.linear_velocity = Vector3(0, 1.5, 5)
	await wait(0.6)
	check(crate.position.z > 1, "one that does not passes through")


func test_friction_holds() -> void:
	var ground := add_floor()
	ground.physics_material_override = PhysicsMaterial.new()
	ground.physics_material_override.friction = 0.2
	add_player()
	# One crate slides in Godot. A slack rope keeps the other in Sinew.
	var crates := [add_crate(Vector3(0.5, 0.1, 0.5), Vector3(1, 0.05, 0)), add_crate(Vector3(0.5, 0.1, 0.5), Vector3(-1, 0.05, 0))]
	var rope := SinewJoint.new()
	rope.kind = SinewJoint.Kind.DISTANCE
	rope.limited = true
	rope.upper = 50
	crates[1].add_child(rope)
	await wait(0.5)
	for crate: RigidBody3D in crates:
		SinewWorld.find(self).apply_impulse(crate, Vector3(0, 0, 2.5))
	check(SinewWorld.find(self).is_taken(crates[1]) and not SinewWorld.find(self).is_taken(crates[0]), "one is taken")
	await wait(2)
	check_range(crates[1].position.z / crates[0].position.z, 0.95, 1.05, "the ratio of their slides")


func test_it_rides_an_animatable_body() -> void:
	var lift := add_body(AnimatableBody3D.new(), box(Vector3(3, 0.2, 3)), Vector3(0, -0.1, 0))
	await land(Vector3.ZERO)
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).set_trans(Tween.TRANS_SINE)
	await tween.tween_property(lift, "position", Vector3(5, 1.9, 0), 4).finished
	await wait(0.3)
	check_range(player.position.distance_to(Vector3(5, 2, 0)), 0, 0.1, "its slip on the lift")


func test_it_stands_on_rigid_bodies_and_server_bodies() -> void:
	var rid := PhysicsServer3D.body_create()
	var shape := box(Vector3(8, 1, 8))
	PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(rid, shape.get_rid())
	PhysicsServer3D.body_set_space(rid, get_world_3d().space)
	add_crate(Vector3(1, 0.5, 1), Vector3(0, 0.75, 0), 20)
	check_range(await land(Vector3.UP * 0.2), 0.97, 1.02, "on the crate")
	PhysicsServer3D.free_rid(rid)
	await wait(1)
	check(player.position.y < -1, "both fall once the ground is freed")


func test_rays_and_areas_find_the_player() -> void:
	add_floor()
	add_player()
	var area := Area3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = box(Vector3(2, 0.3, 2))
	area.add_child(holder)
	area.position = Vector3(0, 0.2, -3)
	add_child(area)
	var entries := record(area.body_entered)
	await wait(0.3)
	var hit := get_world_3d().direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(Vector3(0, 1.3, -2), Vector3(0, 1.3, 2)))
	check(hit.get("collider") == player and entries.is_empty(), "a ray hits it")
	await walk(Vector2(0, 1), 1.6)
	check([player] in entries, "the area saw its feet")


func test_a_body_that_sinew_refuses_is_left_out_with_a_warning() -> void:
	add_floor()
	var crate := RigidBody3D.new()
	crate.gravity_scale = 1000
	crate.axis_lock_linear_y = true
	add_body(crate, box(Vector3.ONE * 0.1), Vector3(1, 0.05, 0))
	expected_messages = ["refused: gravity_scale"]
	check_range(await land(Vector3.ZERO), -0.02, 0.02, "on the floor")


func test_odd_shapes_do_no_harm() -> void:
	add_floor()
	var holes := HeightMapShape3D.new()
	holes.map_width = 4
	holes.map_depth = 4
	holes.map_data = [NAN, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
	var mirrored := add_body(StaticBody3D.new(), BoxMesh.new().create_trimesh_shape(), Vector3(0, 0.5, 0))
	mirrored.scale = -Vector3.ONE
	add_body(StaticBody3D.new(), ConcavePolygonShape3D.new(), Vector3(1, 0, 0))
	add_body(StaticBody3D.new(), null, Vector3(1, 0, 1))
	add_body(CharacterBody3D.new(), SeparationRayShape3D.new(), Vector3(-1, 1, 0))
	add_body(RigidBody3D.new(), BoxMesh.new().create_trimesh_shape(), Vector3(0, 0.6, 1.5))
	add_body(StaticBody3D.new(), holes, Vector3(10, 0.5, 0))
	allowed_messages = ["refused", "dropped", "hull", "two concave shapes"]
	check_range(await land(Vector3.UP), 0.98, 1.02, "on a mirrored mesh")
	check_range(await land(Vector3(10.5, 0.5, 0.5)), 0.48, 0.52, "on a height map with a hole")


func test_a_scaled_rigid_body_is_held_at_its_size() -> void:
	add_floor()
	add_player()
	var club := add_crate(Vector3(0.1, 0.1, 1), Vector3(0, 0.2, -1))
	club.get_child(0).position.z = -0.4
	var grip := SinewGrip.new()
	club.add_child(grip)
	club.scale = Vector3.ONE * 0.5
	await wait(0.5)
	# Jolt keeps a rigid body's scale, and GodotPhysics drops it.
	var size := club.scale
	var world := SinewWorld.find(self)
	var copy: Dictionary = SinewNative.get_body(world._handle, world._mirror.fetch(club).id)
	check_range((copy.centre_of_mass_m * copy.pose).distance_to(Vector3(0, 0, -0.4) * size), 0, 0.002, "the error of its center of mass")
	player.grab(RIGHT, club)
	await wait(1)
	check(player.get_held(RIGHT) == club, "it is held")
	check_range(grip.global_position.distance_to(player.get_palm_transform(RIGHT).origin), 0, 0.04, "from the grip to the palm")
	check_range(club.scale.distance_to(size), 0, 0.001, "the change of its scale")
	if size.x < 0.9:
		club.scale = size / 2
		await wait(0.5)
		check_range(club.scale.distance_to(size / 2), 0, 0.001, "the error of a scale that it was given in the hand")

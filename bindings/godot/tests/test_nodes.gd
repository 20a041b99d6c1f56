extends "case.gd"
# Grips, sockets, joints, blades and water.


func start() -> void:
	add_floor()
	add_player()
	await wait(0.3)


func add_sword(at: Vector3) -> SinewGrip:
	var grip := SinewGrip.new()
	grip.position.z = 0.3
	grip.strength = 6
	add_crate(Vector3(0.03, 0.03, 0.8), at).add_child(grip)
	return grip


func test_a_grip_snaps_into_the_hand() -> void:
	add_block(Vector3(1, 1, 0.6), Vector3(0, 0.5, -0.8))
	var grip := add_sword(Vector3(0.2, 1.015, -0.72))
	var grabs := record(grip.grabbed)
	var releases := record(grip.released)
	await start()
	await move_hands({RIGHT: Vector3(0.25, 1.08, -0.4)}, 0.4)
	check(player.get_in_reach(RIGHT) == grip.get_parent(), "the sword is in reach")
	squeeze(RIGHT, 1)
	await move_hands({RIGHT: Vector3(0.25, 1.3, -0.3)}, 0.5)
	await wait(0.5)
	var palm := player.get_palm_transform(RIGHT)
	check_range(palm.origin.distance_to(grip.global_position), 0.01, 0.02, "from the palm to the handle's middle")
	check_range(palm.basis.z.angle_to(grip.global_basis.z), 0, 0.02, "the angle between them")
	squeeze(RIGHT, 0)
	await wait(0.1)
	check(grabs == [[player, RIGHT]] and releases == grabs, "the grip said so")


func test_code_gives_a_far_sword_and_a_holster_takes_it() -> void:
	var sword: RigidBody3D = add_sword(Vector3(20, 0.1, 0)).get_parent()
	add_floor()
	add_player()
	player.grab(RIGHT, sword, true)
	var holster := SinewSocket.new()
	holster.position = Vector3(0.25, 0.1, -0.1)
	holster.reach = 0.3
	holster.item_offset.origin.z = 0.3
	player.add_child(holster)
	var fills := record(holster.filled)
	var empties := record(holster.emptied)
	await wait(0.5)
	check(player.get_held(RIGHT) == sword and sword.position.distance_to(Vector3(0.25, 1.1, -0.4)) < 0.1, "it is in the hand")
	check(holster.get_offered() == sword, "the holster is offered it")
	player.release(RIGHT)
	await move_hands({RIGHT: Vector3(0.3, 1.4, -0.1)}, 0.3)
	await walk(Vector2(0, 1), 3)
	await wait(0.5)
	check(fills == [[sword]] and holster.item == sword, "the holster took it")
	check_range(sword.position.distance_to(player.get_pelvis_transform().origin), 0.3, 0.6, "from the sword to the pelvis")
	holster.item = null
	await wait(1.5)
	check(empties == [[sword]] and sword.position.y < 0.5, "it is dropped")


func test_a_socket_starts_with_its_item() -> void:
	var gun := add_crate(Vector3(0.05, 0.1, 0.2), Vector3(10, 0.05, 0))
	var socket := SinewSocket.new()
	socket.item = add_crate(Vector3(0.02, 0.06, 0.03), Vector3(15, 1, 0), 0.1)
	socket.position.z = 0.05
	gun.add_child(socket)
	await start()
	await wait(3)
	check_range(socket.item.position.distance_to(Vector3(10, 0.05, 0.05)), 0, 0.005, "the magazine's distance from its place")


func push_door(door: RigidBody3D) -> void:
	await start()
	await move_hands({RIGHT: Vector3(0.2, 1.3, -0.25)}, 0.2)
	await walk(Vector2(0, 0.5), 2.5)
	check_range((door.transform * Vector3(-0.5, 0, 0)).distance_to(Vector3(-0.6, 1.1, -1)), 0, 0.003, "the hinge's gap")


func test_a_door_on_a_joint_opens_to_its_limit() -> void:
	var door := add_crate(Vector3(1, 2, 0.05), Vector3(-0.1, 1.1, -1), 15)
	var hinge := SinewJoint.new()
	hinge.transform = Transform3D(Basis(Vector3.BACK, PI / 2), Vector3(-0.5, 0, 0))
	hinge.limited = true
	hinge.upper = 0.6
	door.add_child(hinge)
	await push_door(door)
	check_range(door.rotation.y, 0.5, 0.62, "the door's angle")
	check_range(hinge.get_joint_position() - door.rotation.y, -0.02, 0.02, "the joint's reading, less that")


func test_a_door_on_godots_own_hinge_stays_on_it() -> void:
	var door := add_crate(Vector3(1, 2, 0.05), Vector3(-0.1, 1.1, -1), 15)
	var hinge := HingeJoint3D.new()
	hinge.transform = Transform3D(Basis(Vector3.RIGHT, PI / 2), Vector3(-0.6, 1.1, -1))
	hinge.set_flag(HingeJoint3D.FLAG_USE_LIMIT, true)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_LOWER, -0.1)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_UPPER, 0.6)
	hinge.node_a = add_block(Vector3.ONE * 0.1, Vector3(-0.7, 2.5, -1)).get_path()
	hinge.node_b = door.get_path()
	add_child(hinge)
	await push_door(door)
	check_range(door.rotation.y, 0.5, 0.62, "the door's angle")


# Whichever of its bodies is named, and whichever way it is pushed.
func test_godots_joints_keep_their_limits() -> void:
	for kind: String in ["HingeJoint3D", "SliderJoint3D"]:
		for names: Array in [["node_a"], ["node_b"], ["node_b", "node_a"], ["node_a", "node_b"]]:
			var ends := []
			for has_sinew: bool in [false, true]:
				var parts: Array[Node] = [ClassDB.instantiate(kind), add_crate(Vector3.ONE * 0.2, Vector3(0.5, 0, 0)),
						add_block(Vector3.ONE * 0.1, Vector3(0, 5, 0)), SinewWorld.new() if has_sinew else Node.new()]
				parts[1].gravity_scale = 0
				for key: String in ["angular_limit/lower", "linear_limit/lower_distance"]:
					parts[0].set(key, -0.1)
				for key: String in ["angular_limit/upper", "linear_limit/upper_distance"]:
					parts[0].set(key, 0.6)
				parts[0].set("angular_limit/enable", true)
				for index: int in names.size():
					parts[0].set(names[index], parts[1 + index].get_path())
				add_child(parts[0])
				add_child(parts[3])
				await wait(0.1)
				for frame: int in 90:
					var push := Vector3(0.03, 0, 0) if kind == "SliderJoint3D" else Vector3(0, 0.03, 0)
					if has_sinew:
						parts[3].apply_impulse(parts[1], push)
					else:
						parts[1].apply_impulse(push)
					await wait(0)
				ends.append(parts[1].position)
				for part: Node in parts:
					part.free()
			check_range(ends[0].distance_to(ends[1]), 0, 0.06, "%s on %s, from where Godot stops it" % [kind, names])


func test_a_latch_holds_until_its_handle_turns_and_a_joint_breaks() -> void:
	var door := add_crate(Vector3(1, 2, 0.05), Vector3(5, 1.1, 0), 15)
	var lever := add_crate(Vector3(0.12, 0.02, 0.02), Vector3(5.4, 1.1, 0.06), 0.3)
	var hinge := SinewJoint.new()
	var handle := SinewJoint.new()
	hinge.transform = Transform3D(Basis(Vector3.BACK, PI / 2), Vector3(-0.5, 0, 0))
	hinge.motor_speed = 1
	hinge.motor_force = 5
	hinge.latch_enabled = true
	hinge.latch_handle = handle
	handle.rotation.y = PI / 2
	handle.base = door
	handle.stiffness = 1
	handle.damping = 0.05
	door.add_child(hinge)
	lever.add_child(handle)
	var openings := record(hinge.unlatched)
	await wait(1)
	check_range(absf(door.rotation.y), 0, 0.01, "the latched door's angle")
	handle.rest = 0.8
	await wait(1.5)
	check(door.rotation.y > 0.4 and openings.size() == 1, "it opens")
	var breaks := record(hinge.broke)
	hinge.break_force = 50
	await wait(1)
	check(breaks.size() == 1 and hinge.is_broken() and door.position.y < 0, "it breaks under its own weight")


func test_a_thrown_blade_sticks() -> void:
	var wall := add_block(Vector3(4, 4, 0.5), Vector3(0, 2, -6))
	var dagger := add_crate(Vector3(0.02, 0.02, 0.3), Vector3(1, 0.01, 0), 0.3)
	var blade := SinewBlade.new()
	blade.position.z = -0.15
	blade.friction = 200
	dagger.add_child(blade)
	var stabs := record(blade.stabbed)
	await start()
	player.grab(RIGHT, dagger)
	await wait(0.3)
	player.release(RIGHT)
	await wait(0)
	dagger.global_transform = Transform3D(Basis.IDENTITY, Vector3(0, 2, -1))
	await wait(0.03)
	SinewWorld.find(self).apply_impulse(dagger, Vector3(0, 1.5, -10) * dagger.mass)
	await wait(2)
	check(stabs == [[wall]], "it went into the wall")
	check_range(dagger.position.y, 1, 2.2, "its height")


func test_water_floats_crates_and_the_player() -> void:
	add_block(Vector3(40, 1, 40), Vector3(0, -3.5, 0))
	var water := SinewWater.new()
	water.size = Vector3(30, 3, 6)
	water.position.y = -1.5
	add_child(water)
	var splashes := record(water.splashed)
	var raft := add_crate(Vector3(1, 0.2, 1), Vector3(10, 1, 0), 50)
	var stone := add_crate(Vector3.ONE * 0.1, Vector3(12, 1, 0), 3)
	add_player()
	await wait(7)
	check_range(raft.position.y, 0.035, 0.065, "the raft's height")
	check_range(stone.position.y, -2.96, -2.94, "the stone's")
	check(player.get_mode() == SinewPlayer.Mode.SWIMMING, "the player swims")
	check(splashes.any(func(splash: Array) -> bool: return splash[0] == raft), "the raft splashed")
	check_range(water.get_surface_height(Vector3.ZERO), -1e-4, 1e-4, "the surface")
	water.free()
	await wait(2)
	check(raft.position.y < -2.8 and not SinewWorld.find(self).is_taken(raft), "the raft is Godot's again")


func test_a_held_sword_reports_its_blows() -> void:
	var wall := add_block(Vector3(4, 4, 0.5), Vector3(0, 2, -1.3))
	var sword: RigidBody3D = add_sword(Vector3(1, 0.1, 0)).get_parent()
	await start()
	player.grab(RIGHT, sword)
	await wait(0.3)
	var blows := record(player.held_impacted)
	var pulses := record(player.pulsed)
	await move_hands({RIGHT: Vector3(0.25, 1.2, -0.5)}, 0.15)
	await wait(0.2)
	check(not blows.is_empty() and blows[0].slice(0, 2) == [RIGHT, wall] and blows[0][3].z > 0.9, "it struck the wall")
	check(not pulses.is_empty() and pulses[0][0] == RIGHT and pulses[0][1] > 0.2, "the hand felt it")
	check_range(sword.position.z, -0.66, -0.5, "where the sword stops")

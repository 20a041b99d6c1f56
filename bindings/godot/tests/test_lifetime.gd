extends "case.gd"
# Freeing, in any order and at any time.


# Every kind of node, with the sword in the player's hand.
func build_scene() -> Array[Node]:
	var ground := add_floor()
	add_player()
	var sword := add_crate(Vector3(0.03, 0.03, 0.8), Vector3(1, 0.1, 0))
	var door := add_crate(Vector3(1, 2, 0.05), Vector3(0, 1.1, -1.5), 15)
	var figure := add_figure(Transform3D(Basis.IDENTITY, Vector3(-1.5, 0, 0)), SinewFigure.Mode.POWERED)
	var nodes: Array[Node] = [SinewGrip.new(), SinewBlade.new(), SinewJoint.new(), SinewSocket.new(), SinewWater.new(), SinewWorld.new()]
	nodes[2].latch_enabled = true
	nodes[3].item = add_crate(Vector3.ONE * 0.05, Vector3(2, 1, 0))
	nodes[4].position = Vector3(3.5, 0, 0)
	nodes[5].debug_draw = 6
	for index: int in nodes.size():
		[sword, sword, door, door, self, self][index].add_child(nodes[index])
	player.grab(RIGHT, sword)
	nodes.append_array([ground, sword, door, figure, figure.get_parent(), nodes[3].item, player])
	return nodes


func clear() -> void:
	for child: Node in get_children():
		child.free()


func test_any_node_can_be_freed_at_any_time() -> void:
	seed(1)
	for round_number: int in 26:
		var nodes: Array = Array(build_scene()).map(func(node: Node) -> int: return node.get_instance_id())
		await wait(0.1)
		check(player.get_held(RIGHT) != null, "the scene runs")
		nodes.shuffle()
		for id: int in nodes:
			var node := instance_from_id(id) as Node
			if node and round_number % 2:
				node.queue_free()
			elif node:
				node.free()
			await wait(randf() * 0.04)
		clear()


func test_nodes_can_be_freed_from_their_signals() -> void:
	for index: int in 13:
		var nodes := build_scene()
		var victim := nodes[index]
		player.grabbed.connect(func(...arguments: Array) -> void:
			if arguments and victim != player and victim is not SinewWorld:
				victim.free()
			else:
				remove_child(victim)
				victim.queue_free())
		await wait(0.15)
		check(not is_instance_valid(victim), "it was freed")
		clear()


func test_a_held_body_may_be_freed_reparented_or_frozen() -> void:
	add_floor()
	add_player()
	var releases := record(player.released)
	var crate := add_crate(Vector3.ONE * 0.1, Vector3(1, 0.1, 0))
	player.grab(RIGHT, crate)
	await wait(0.3)
	crate.reparent(get_child(0))
	await wait(0.3)
	check(player.get_held(RIGHT) == crate and crate.global_position.y > 0.9, "it is held under its new parent")
	crate.freeze = true
	await wait(0.3)
	check(releases == [[RIGHT, crate]], "freezing lets go of it")
	crate.freeze = false
	await wait(0.2)
	player.grab(RIGHT, crate)
	await wait(0.3)
	crate.free()
	await wait(0.1)
	check(releases.size() == 2 and releases[1][1] == null and player.get_held(RIGHT) == null, "so does freeing")
	crate = add_crate(Vector3.ONE * 0.1, Vector3(1, 0.1, 0))
	player.grab(RIGHT, crate)
	await wait(0.3)
	player.free()
	await wait(1)
	check_range(crate.position.y, 0.02, 0.07, "the height of what a freed player held")


func get_resident_kb() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("RssAnon"):
			return line.to_int()
	return -1


# Godot counts its own memory and objects. Only the process's size shows Sinew's.
func test_a_hundred_reloads_leak_nothing() -> void:
	var counts := []
	for load_number: int in 121:
		build_scene()
		await wait(0.06)
		clear()
		await wait(0.04)
		if load_number in [20, 120]:
			counts.append([Performance.get_monitor(Performance.OBJECT_COUNT), OS.get_static_memory_usage(), get_resident_kb()])
	check_range(counts[1][0] - counts[0][0], 0, 0, "objects gained")
	check_range(counts[1][1] - counts[0][1], -INF, 1000, "bytes of Godot's gained")
	check_range(counts[1][2] - counts[0][2], -INF, 1000, "kB of the process gained")


func test_an_avatar_may_come_and_go() -> void:
	add_floor()
	add_player()
	var crate := add_crate(Vector3.ONE * 0.1, Vector3(0, 0.1, -1))
	await wait(0.1)
	var avatar := SinewMannequin.new()
	player.add_child(avatar)
	player.grab(RIGHT, crate)
	await wait(0.7)
	check(player.find_children("", "Skeleton3D", true, false) == [avatar], "the avatar has replaced the mannequin")
	if failed:
		return
	var rig := preload("res://addons/sinew/internal/rig.gd").new(avatar, null)
	var wrist := await get_drawn_bone(avatar, rig.find_bone(SinewNative.BONE_RIGHT_HAND))
	check_range(wrist.origin.distance_to(player.get_palm_transform(RIGHT).origin), 0, 0.12, "from its wrist to the palm")
	check(player.get_held(RIGHT) == crate, "a grab in the same frame holds")
	avatar.queue_free()
	await wait(0.1)
	check(player.find_children("", "Skeleton3D", true, false).size() == 1, "the mannequin is back")
	player.grab(RIGHT, crate)
	await wait(0.2)
	player.add_child(Skeleton3D.new())
	await wait(0.1)
	check(player.get_held(RIGHT) == crate, "a prop's skeleton changes nothing")


func test_a_reparented_player_says_what_it_dropped() -> void:
	add_floor()
	add_player()
	var crate := add_crate(Vector3.ONE * 0.1, Vector3(0, 0.1, -1))
	var grip := SinewGrip.new()
	crate.add_child(grip)
	player.grab(RIGHT, crate)
	await wait(0.3)
	var releases := record(player.released)
	var grip_releases := record(grip.released)
	player.reparent(get_child(0))
	await wait(0.1)
	check(releases == [[RIGHT, crate]] and grip_releases.size() == 1 and not player.get_held(RIGHT), "both signals came once")


func test_a_disabled_player_stands_still() -> void:
	add_floor()
	add_player()
	var crate := add_crate(Vector3.ONE * 0.1, Vector3(0, 0.1, -1))
	player.grab(RIGHT, crate)
	await walk(Vector2.DOWN, 0.3)
	player.process_mode = PROCESS_MODE_DISABLED
	await wait(0.5)
	var place := player.position
	await walk(Vector2.DOWN, 0.5)
	check(player.position.distance_to(place) < 0.01 and player.get_held(RIGHT) == crate, "it stays, with its crate")
	player.process_mode = PROCESS_MODE_INHERIT
	await walk(Vector2.DOWN, 0.5)
	check(player.position.distance_to(place) > 0.5, "it walks again")


func test_what_cannot_be_grabbed_is_named() -> void:
	add_floor()
	add_player()
	expected_messages = ["cannot grab null", "no usable collision shape"]
	player.grab(LEFT, null)
	player.grab(RIGHT, add_body(RigidBody3D.new(), null, Vector3.ONE))
	await wait(0.1)
	check(not player.get_held(LEFT) and not player.get_held(RIGHT), "the hands are empty")

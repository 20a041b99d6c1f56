extends "case.gd"
# A level with no script, into which the player's scene has been dropped.


func open_level(start: Vector3) -> Node3D:
	var level: Node3D = load("res://tests/level.tscn").instantiate()
	player = level.get_node("Player")
	player.position = start
	add_child(level)
	return level


func test_it_walks_up_stairs() -> void:
	var level := open_level(Vector3.ZERO)
	put_on_headset()
	await wait(0.3)
	await walk(Vector2(0, 1), 2.2)
	await wait(0.5)
	check_range(player.position.y, 0.89, 0.91, "the play space's height")
	check_range(level.get_node("Player/Camera").global_position.y, 2.5, 2.56, "the camera's height")
	check(player.get_ground() == level.get_node("Stairs"), "it stands on the stairs")


func test_it_lifts_and_throws_a_crate() -> void:
	var crate: RigidBody3D = open_level(Vector3(10, 0, 0)).get_node("Crate")
	put_on_headset()
	var grabs := record(player.grabbed)
	var releases := record(player.released)
	var pulses := record(player.pulsed)
	await wait(0.3)
	await move_hands({RIGHT: Vector3(0.23, 1.12, -0.46)}, 0.5)
	squeeze(RIGHT, 1)
	await wait(0.2)
	check(grabs == [[RIGHT, crate, null]] and player.get_held(RIGHT) == crate, "it took the crate")
	check(not pulses.is_empty() and pulses[-1][0] == RIGHT, "the right controller pulsed")
	await move_hands({RIGHT: Vector3(0.3, 1.4, 0.05)}, 0.6)
	await wait(0.4)
	var lifted: Transform3D = PhysicsServer3D.body_get_state(crate.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM)
	check_range(lifted.origin.y, 1.25, 1.42, "the crate's height in Godot's physics")
	var offset := player.get_palm_transform(RIGHT).origin.distance_to(crate.global_position)
	await move_hands({RIGHT: Vector3(0.3, 1.62, -0.45)}, 0.14)
	check_range(player.get_palm_transform(RIGHT).origin.distance_to(crate.global_position) - offset, -0.02, 0.02, "its slip")
	squeeze(RIGHT, 0)
	await wait(0.4)
	check(releases == [[RIGHT, crate]], "it let go")
	check(not SinewWorld.find(self).is_taken(crate), "the crate is Godot's again")
	check_range(-crate.linear_velocity.z, 2, 5, "the crate's speed")
	await wait(1.5)
	check_range(crate.position.y, 0.03, 0.08, "its height on the floor")
	check_range(-crate.position.z, 2, 7, "its range")


func test_a_wall_stops_it() -> void:
	open_level(Vector3(20, 0, 0))
	put_on_headset()
	await wait(0.3)
	await walk(Vector2(0, 1), 3)
	check_range(player.get_node("Camera").global_position.z, -2.98, -2.5, "where the camera stops")
	await move_hands({RIGHT: Vector3(0.2, 1.4, -0.6)}, 0.3)
	await wait(0.3)
	check_range(player.get_palm_transform(RIGHT).origin.z, -3, -2.85, "where the palm stops")


func test_it_climbs() -> void:
	open_level(Vector3(20, 0, -2.68))
	put_on_headset()
	await wait(0.3)
	for pull: int in 3:
		for hand: int in 2:
			squeeze(hand, 0)
			await move_hands({hand: Vector3(0.4 * hand - 0.2, 1.75, -0.19)}, 0.2)
			await move_hands({hand: Vector3(0.4 * hand - 0.2, 2, -0.31)}, 0.2)
			squeeze(hand, 1)
			await wait(0.15)
		await move_hands({LEFT: Vector3(-0.2, 1.5, -0.31), RIGHT: Vector3(0.2, 1.5, -0.31)}, 0.9)
	await wait(0.3)
	check(player.get_mode() == SinewPlayer.Mode.CLIMBING, "it hangs")
	check_range(player.position.y, 1, 1.6, "the height climbed")
	squeeze(LEFT, 0)
	squeeze(RIGHT, 0)
	await wait(1.5)
	check_range(player.position.y, -0.02, 0.02, "the height after letting go")


func press(button: MouseButton, is_pressed: bool) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = button
	event.pressed = is_pressed
	get_viewport().push_input(event)


func test_mouse_and_keys_drive_it() -> void:
	var crate: RigidBody3D = open_level(Vector3(10.15, 0, 0.4)).get_node("Crate")
	await wait(0.3)
	press(MOUSE_BUTTON_LEFT, true)
	press(MOUSE_BUTTON_LEFT, false)
	var look := InputEventMouseMotion.new()
	look.screen_relative = Vector2(0, 190)
	get_viewport().push_input(look)
	await wait(0.3)
	press(MOUSE_BUTTON_LEFT, true)
	await wait(1.8)
	check(player.get_held(RIGHT) == crate, "a click took the crate")
	var key := InputEventKey.new()
	key.physical_keycode = KEY_S
	key.pressed = true
	Input.parse_input_event(key)
	await wait(1)
	key = key.duplicate()
	key.pressed = false
	Input.parse_input_event(key)
	check_range(player.position.z, 1.8, 3, "where the key walked it")
	check_range(crate.position.z, 1.3, 3, "where it carried the crate")
	press(MOUSE_BUTTON_LEFT, false)
	await wait(0.2)
	check(player.get_held(RIGHT) == null, "it let go")


class Headset:
	extends XRInterfaceExtension
	@warning_ignore("unused_signal")
	signal session_begun
	@warning_ignore("unused_signal")
	signal refresh_rate_changed(rate: float)
	var rate := 0.0
	var pulses := []

	func _is_initialized() -> bool:
		return true

	func _trigger_haptic_pulse(action: String, tracker: StringName, _hz: float, amplitude: float, _seconds: float, _delay: float) -> void:
		pulses.append([action, tracker, amplitude > 0])

	func get_display_refresh_rate() -> float:
		return rate


func test_it_starts_a_headset_and_pulses_its_controllers() -> void:
	var headset := Headset.new()
	XRServer.primary_interface = headset
	var crate: RigidBody3D = open_level(Vector3(10, 0, 0)).get_node("Crate")
	put_on_headset()
	headset.rate = 72
	headset.session_begun.emit()
	check(get_viewport().use_xr and Engine.physics_ticks_per_second == 72, "it draws to the headset, and runs at its rate")
	get_viewport().use_xr = false
	player.grab(LEFT, crate)
	await wait(0.2)
	check(["haptic", &"left_hand", true] in headset.pulses, "the left controller pulsed")
	XRServer.primary_interface = null
	Engine.physics_ticks_per_second = 90

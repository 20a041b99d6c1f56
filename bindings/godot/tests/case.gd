extends Node3D
# What the tests share: checks, level pieces, and a person who is played through XR trackers.

const LEFT := SinewPlayer.Hand.LEFT
const RIGHT := SinewPlayer.Hand.RIGHT
const EYE := Vector3(0, 1.63, 0)

var checks := 0
var failed := false
var skipped := false
var expected_messages: Array[String] = []
var allowed_messages: Array[String] = []
var player: SinewPlayer
var head: XRPositionalTracker
var controllers: Array[XRControllerTracker] = []


func _exit_tree() -> void:
	for tracker: XRTracker in ([head] + controllers if head else []):
		XRServer.remove_tracker(tracker)


func check(is_true: bool, what: String) -> void:
	checks += 1
	if not is_true:
		failed = true
		printerr("  not so: ", what)


func check_range(value: float, least: float, most: float, what: String) -> void:
	if OS.has_environment("SINEW_SHOW_FIGURES"):
		print("  %s: %.4f" % [what, value])
	check(value >= least and value <= most, "%s is %.4f, and not %s to %s" % [what, value, least, most])


func wait(seconds: float) -> void:
	for frame: int in maxi(roundi(seconds * Engine.physics_ticks_per_second), 1):
		await get_tree().physics_frame


# A file of the data set, or "" after skipping the test.
func find_data(file: String) -> String:
	var path := OS.get_environment("SINEW_TEST_DATA").path_join(file)
	skipped = skipped or not FileAccess.file_exists(path)
	return "" if skipped else path


func load_model(path: String) -> Node3D:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_DISCARD_TEXTURES
	document.append_from_file(path, state)
	return document.generate_scene(state)


func box(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func add_body(body: PhysicsBody3D, shape: Shape3D, at: Vector3) -> PhysicsBody3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.position = at
	add_child(body)
	return body


func add_block(size: Vector3, at: Vector3) -> StaticBody3D:
	return add_body(StaticBody3D.new(), box(size), at)


func add_floor() -> StaticBody3D:
	return add_block(Vector3(60, 1, 60), Vector3(0, -0.5, 0))


func add_crate(size: Vector3, at: Vector3, mass := 1.0) -> RigidBody3D:
	var crate := RigidBody3D.new()
	crate.mass = mass
	return add_body(crate, box(size), at)


func add_figure(at: Transform3D, mode: SinewFigure.Mode) -> SinewFigure:
	var skeleton := SinewMannequin.new()
	var figure := SinewFigure.new()
	figure.mode = mode
	skeleton.transform = at
	skeleton.add_child(figure)
	add_child(skeleton)
	return figure


func add_player(at := Vector3.ZERO) -> void:
	player = load("res://addons/sinew/player.tscn").instantiate()
	player.position = at
	add_child(player)
	put_on_headset()


func put_on_headset() -> void:
	if head:
		return
	head = XRPositionalTracker.new()
	head.type = XRServer.TRACKER_HEAD
	head.name = &"head"
	XRServer.add_tracker(head)
	set_pose(head, &"default", Transform3D(Basis.IDENTITY, EYE))
	for hand: int in 2:
		controllers.append(XRControllerTracker.new())
		controllers[hand].name = [&"left_hand", &"right_hand"][hand]
		XRServer.add_tracker(controllers[hand])
		set_pose(controllers[hand], &"grip", Transform3D(Basis.IDENTITY, Vector3(0.5 * hand - 0.25, 1.1, -0.1)))


func set_pose(tracker: XRPositionalTracker, pose_name: StringName, pose: Transform3D) -> void:
	tracker.set_pose(pose_name, pose, Vector3.ZERO, Vector3.ZERO, XRPose.XR_TRACKING_CONFIDENCE_HIGH)


# In play space. A target is the place of each hand that moves, by hand.
func move_hands(targets: Dictionary, seconds: float) -> void:
	var starts := controllers.map(func(tracker: XRControllerTracker) -> Transform3D: return tracker.get_pose(&"grip").transform)
	var frames := roundi(seconds * Engine.physics_ticks_per_second)
	for frame: int in frames:
		for hand: int in targets:
			var start: Transform3D = starts[hand]
			set_pose(controllers[hand], &"grip", Transform3D(start.basis, start.origin.lerp(targets[hand], (frame + 1.0) / frames)))
		await get_tree().physics_frame


func squeeze(hand: int, amount: float) -> void:
	controllers[hand].set_input(&"grip", amount)


func walk(stick: Vector2, seconds: float) -> void:
	controllers[LEFT].set_input(&"primary", stick)
	await wait(seconds)
	controllers[LEFT].set_input(&"primary", Vector2.ZERO)


# The arguments of each emission, as they come.
func record(from: Signal) -> Array:
	var emissions := []
	from.connect(func(...arguments: Array) -> void: emissions.append(arguments))
	return emissions


# Where a bone is drawn, in the world. Modifiers' poses last only for this signal.
func get_drawn_bone(skeleton: Skeleton3D, bone: int) -> Transform3D:
	var drawn := []
	skeleton.skeleton_updated.connect(func() -> void:
		drawn.append(skeleton.global_transform * skeleton.get_bone_global_pose(bone)), CONNECT_ONE_SHOT)
	while drawn.is_empty():
		await get_tree().process_frame
	return drawn[0]

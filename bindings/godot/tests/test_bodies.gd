extends "case.gd"
# Avatars and figures, read from their skeletons as they are drawn.

const MODELS := ["gdquest_mannequin.glb", "kaykit_knight.glb", "cesium_man_unnamed.glb", "kenney_zombie_unreal.glb",
		"quaternius_rigify_mannequin.gltf", "big_buck_bunny_unreal.glb"]
const Rig := preload("res://addons/sinew/internal/rig.gd")


func check_avatar(skeleton: Skeleton3D, title: String) -> void:
	var rig := Rig.new(skeleton, null)
	await move_hands({RIGHT: Vector3(0.2, 1.3, -0.25)}, 0.3)
	await wait(0.5)
	var scale_of_hand: float = rig.info.palms[RIGHT].origin.length() * player._state.rig_scale
	var wrist := await get_drawn_bone(skeleton, rig.find_bone(SinewNative.BONE_RIGHT_HAND))
	check_range(wrist.origin.distance_to(player.get_palm_transform(RIGHT).origin), 0.02, 2 * scale_of_hand, title + ": wrist to palm")
	var ankle := await get_drawn_bone(skeleton, rig.find_bone(SinewNative.BONE_LEFT_FOOT))
	check_range(ankle.origin.y, 0, 0.3, title + ": the ankle's height")


func test_the_mannequin_is_posed() -> void:
	add_floor()
	add_player(Vector3(3, 0, 2))
	player.rotation.y = 1
	await wait(0.2)
	await check_avatar(player.find_children("", "Skeleton3D", true, false)[0], "mannequin")


func test_real_avatars_are_posed() -> void:
	add_floor()
	for file: String in MODELS:
		if not find_data("bodies/" + file):
			return
		add_player(Vector3(3, 0, 2))
		player.rotation.y = 1
		player.add_child(load_model(find_data("bodies/" + file)))
		await check_avatar(player.find_children("", "Skeleton3D", true, false)[0], file)
		player.free()


func test_the_avatar_is_interpolated() -> void:
	get_tree().physics_interpolation = true
	add_floor()
	add_player()
	await wait(0.3)
	var skeleton: Skeleton3D = player.find_children("", "Skeleton3D", true, false)[0]
	Engine.physics_ticks_per_second = 36
	controllers[LEFT].set_input(&"primary", Vector2(0, 1))
	await wait(2)
	var steps := []
	var places := []
	skeleton.skeleton_updated.connect(func() -> void:
		places.append((skeleton.get_global_transform_interpolated() * skeleton.get_bone_global_pose(0)).origin.z))
	await wait(0.5)
	for index: int in range(1, places.size()):
		steps.append((places[index - 1] - places[index]) * 90)
	check_range(steps.min(), 1.9, 2.5, "the least speed of the hips in a drawn frame")
	check_range(steps.max(), 1.9, 2.5, "the greatest")
	Engine.physics_ticks_per_second = 90
	get_tree().physics_interpolation = false


func test_a_body_tracker_and_tracked_fingers_drive_it() -> void:
	add_floor()
	player = load("res://addons/sinew/player.tscn").instantiate()
	add_child(player)
	var body := XRBodyTracker.new()
	body.name = player.body_tracker
	body.has_tracking_data = true
	# It faces -Z, and holds its right hand out with the palm down.
	var palm := Transform3D(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP, Vector3(0.2, 1.3, -0.35)).rotated_local(Vector3.UP, PI)
	var joints := {XRBodyTracker.JOINT_HEAD: Transform3D(Basis(Vector3.UP, PI), Vector3(0, 1.56, 0.09)), XRBodyTracker.JOINT_RIGHT_PALM: palm}
	for joint: int in joints:
		body.set_joint_transform(joint, joints[joint])
		body.set_joint_flags(joint, XRBodyTracker.JOINT_FLAG_POSITION_VALID)
	var fingers := XRHandTracker.new()
	fingers.name = &"/user/hand_tracker/right"
	XRServer.add_tracker(body)
	XRServer.add_tracker(fingers)
	await wait(1)
	check_range(player.get_node("Camera").position.distance_to(EYE), 0, 1e-3, "the eye's error")
	check_range(player.get_palm_transform(RIGHT).origin.distance_to(palm.origin), 0, 0.01, "the palm's")
	var grip := player.get_palm_transform(RIGHT).basis
	check(grip.x.y > 0.95 and grip.y.z > 0.95, "the back of the hand is up, and the wrist toward the body")
	var inputs := record(player.input_read)
	fingers.has_tracking_data = true
	for joint: int in XRHandTracker.HAND_JOINT_MAX:
		fingers.set_hand_joint_transform(joint, palm.rotated_local(Vector3.RIGHT, 1.2 * ((joint - 6) % 5) if joint > 5 else 0.0))
	await wait(0.1)
	check(inputs[-1][0].grips == [0.0, 1.0], "a fist closes the grip")
	XRServer.remove_tracker(body)
	XRServer.remove_tracker(fingers)


func test_worn_trackers_kick_a_crate() -> void:
	add_floor()
	add_player()
	player.solid_legs = true
	var crate := add_crate(Vector3(0.12, 0.3, 0.12), Vector3(0.09, 0.15, -0.45), 0.5)
	await wait(0.2)
	expected_messages.append("no tracker is at the hips or on a foot")
	check(not player.calibrate_trackers(), "there is nothing to calibrate")
	# Each is worn elsewhere than its role says.
	var places: Array[Vector3] = [Vector3(0.09, 0.1, -0.05), Vector3(0, 1, -0.1), Vector3(-0.09, 0.1, -0.05)]
	var worn: Array[XRPositionalTracker]
	for index: int in 3:
		worn.append(XRControllerTracker.new())
		worn[index].name = player.worn_trackers[index]
		XRServer.add_tracker(worn[index])
		set_pose(worn[index], &"default", Transform3D(Basis(Vector3.RIGHT, 1 + index), places[index]))
	check(player.calibrate_trackers(), "they are calibrated")
	await wait(0.6)
	check_range(crate.position.z, -0.46, -0.44, "the crate before the kick")
	for frame: int in 15:
		set_pose(worn[0], &"default", Transform3D(Basis(Vector3.RIGHT, 1), places[0] + Vector3(0, 0.01, -0.03) * frame))
		await wait(0)
	await wait(0.5)
	check_range(crate.position.z, -4, -0.8, "the crate after it")
	for tracker: XRTracker in worn:
		XRServer.remove_tracker(tracker)


func test_a_figure_follows_its_animation_and_falls() -> void:
	add_floor()
	var figure := add_figure(Transform3D(Basis(Vector3.UP, 2), Vector3(4, 0, 1)), SinewFigure.Mode.POWERED)
	var skeleton := figure.get_skeleton()
	var rig := Rig.new(skeleton, null)
	var arm := rig.find_bone(SinewNative.BONE_RIGHT_UPPER_ARM)
	var hand := rig.find_bone(SinewNative.BONE_RIGHT_HAND)
	var raise := Animation.new()
	raise.add_track(Animation.TYPE_ROTATION_3D)
	raise.track_set_path(0, ".:" + skeleton.get_bone_name(arm))
	raise.rotation_track_insert_key(0, 0, Quaternion.IDENTITY)
	raise.rotation_track_insert_key(0, 1, Quaternion(Vector3.BACK, 1))
	var animator := AnimationPlayer.new()
	animator.add_animation_library("", AnimationLibrary.new())
	animator.get_animation_library("").add_animation("raise", raise)
	skeleton.add_child(animator)
	animator.play("raise")
	await wait(2)
	for mode: SinewFigure.Mode in [SinewFigure.Mode.POWERED, SinewFigure.Mode.ANIMATED]:
		figure.mode = mode
		await wait(0.5)
		var animated := skeleton.global_transform * skeleton.get_bone_global_pose(hand).origin
		check(animated.y > 1.75, "the animation raises the hand")
		check_range((await get_drawn_bone(skeleton, hand)).origin.distance_to(animated), 0, 0.05, "the hand's error")
	var impacts := record(figure.impacted)
	figure.mode = SinewFigure.Mode.LIMP
	figure.apply_impulse(Vector3(40, 0, 0), Vector3(4, 1.4, 1))
	await wait(6)
	var skull := (await get_drawn_bone(skeleton, rig.find_bone(SinewNative.BONE_HEAD))).origin
	check(skull.y < 0.4 and skull.x > 4.2 and figure.is_sleeping() and impacts, "it has fallen the way that it was struck")


# Over a tenth of a second. All at once, it would throw one limb past the world's limit of speed.
func shove(figure: SinewFigure, impulse: Vector3) -> void:
	for frame: int in 9:
		figure.apply_impulse(impulse / 9, figure.get_pelvis_transform().origin + Vector3(0, 0.3, 0))
		await get_tree().physics_frame


func test_a_balanced_figure_follows_its_animation_staggers_falls_and_gets_up() -> void:
	add_floor()
	var figure := add_figure(Transform3D(Basis(Vector3.UP, 2), Vector3(4, 0, 1)), SinewFigure.Mode.BALANCED)
	var skeleton := figure.get_skeleton()
	var rig := Rig.new(skeleton, null)
	var hand := rig.find_bone(SinewNative.BONE_RIGHT_HAND)
	var raise := Animation.new()
	raise.add_track(Animation.TYPE_ROTATION_3D)
	raise.track_set_path(0, ".:" + skeleton.get_bone_name(rig.find_bone(SinewNative.BONE_RIGHT_UPPER_ARM)))
	raise.rotation_track_insert_key(0, 0, Quaternion.IDENTITY)
	raise.rotation_track_insert_key(0, 1, Quaternion(Vector3.BACK, 1))
	var animator := AnimationPlayer.new()
	animator.add_animation_library("", AnimationLibrary.new())
	animator.get_animation_library("").add_animation("raise", raise)
	skeleton.add_child(animator)
	animator.play("raise")
	var heard: Array[String] = []
	for title: String in ["staggered", "fell", "recovered"]:
		figure.connect(title, heard.append.bind(title))
	figure.getting_up.connect(func(_from_back: bool) -> void: heard.append("getting_up"))
	for impulse: float in [0, 55, 250]:
		heard.clear()
		await shove(figure, Vector3(impulse, 0, 0))
		await wait(9 if impulse > 100 else 3)
		var wanted := figure.get_displacement() * skeleton.global_transform * skeleton.get_bone_global_pose(hand).origin
		check_range((await get_drawn_bone(skeleton, hand)).origin.distance_to(wanted), 0, 0.06, "the hand's error")
		check(figure.get_balance() == SinewFigure.Balance.STEADY and wanted.y > 1.7, "it stands with its hand up")
		check(("recovered" in heard) == (impulse > 0) and ("fell" in heard) == (impulse > 100), "it tells what happened")
	check("getting_up" in heard and figure.get_pelvis_transform().origin.x > 5, "it got up where it fell")
	var camera := Camera3D.new()
	add_child(camera)
	camera.position.z = 50
	camera.make_current()
	figure.simulation_distance = 20
	figure.steer(Vector3.RIGHT)
	await wait(4)
	check(figure.is_sleeping() and figure.get_pelvis_transform().basis.z.x < -0.9, "it is steered while it is not simulated")


# This get-up only lies face down and raises its heels, which the built-in one never does.
func test_a_balanced_figure_follows_the_games_get_up() -> void:
	add_floor()
	var figures := [0, 4].map(func(x: float) -> SinewFigure:
		return add_figure(Transform3D(Basis.IDENTITY, Vector3(x, 0, 0)), SinewFigure.Mode.BALANCED))
	var skeleton: Skeleton3D = figures[0].get_skeleton()
	var rig := Rig.new(skeleton, null)
	var get_up := Animation.new()
	get_up.length = 2
	for bone: int in [0, SinewNative.BONE_LEFT_LOWER_LEG, SinewNative.BONE_RIGHT_LOWER_LEG]:
		var track := get_up.add_track(Animation.TYPE_ROTATION_3D)
		get_up.track_set_path(track, "Skeleton3D:" + skeleton.get_bone_name(rig.find_bone(bone)))
		get_up.rotation_track_insert_key(track, 0, Quaternion(Vector3.RIGHT, -PI / 2))
	get_up.add_track(Animation.TYPE_POSITION_3D)
	get_up.track_set_path(3, get_up.track_get_path(0))
	get_up.position_track_insert_key(3, 0, Vector3(0, 0.12, 0))
	figures[0].get_up_from_front = get_up
	figures[1].get_up_from_back = Animation.new()
	expected_messages = ["get_up_from_back: it moves no bone"]
	await wait(0.2)
	figures[0].get_up_from_back = get_up
	var rises := []
	for figure: SinewFigure in figures:
		await shove(figure, Vector3(0, 0, -250))
		for frame: int in 500:
			if figure.get_balance() != SinewFigure.Balance.GETTING_UP:
				await get_tree().physics_frame
		await wait(1.5)
		var foot := await get_drawn_bone(figure.get_skeleton(), rig.find_bone(SinewNative.BONE_LEFT_FOOT))
		rises.append(foot.origin.y - figure.get_pelvis_transform().origin.y)
	check_range(rises[0], 0.2, 0.5, "the heel over the hips")
	check_range(rises[1], -1, 0.1, "and with the built-in get-up")


func test_real_figures_stand_and_fall() -> void:
	add_floor()
	for file: String in MODELS:
		if not find_data("bodies/" + file):
			return
		var model := load_model(find_data("bodies/" + file))
		var skeleton: Skeleton3D = model.find_children("", "Skeleton3D", true, false)[0]
		var figure := SinewFigure.new()
		skeleton.add_child(figure)
		model.rotation.y = 1
		add_child(model)
		var rig := Rig.new(skeleton, null, false)
		var bone := rig.find_bone(SinewNative.BONE_HEAD)
		await wait(1)
		var rest := skeleton.global_transform * skeleton.get_bone_global_pose(bone)
		var drawn := await get_drawn_bone(skeleton, bone)
		check_range(drawn.origin.distance_to(rest.origin) / rest.origin.y, 0, 0.06, file + ": the head's error")
		check_range(drawn.basis.get_scale().x / rest.basis.get_scale().x, 0.99, 1.01, file + ": its scale")
		figure.mode = SinewFigure.Mode.LIMP
		figure.apply_impulse(Vector3(0, 0, 30), rest.origin)
		await wait(3)
		check_range((await get_drawn_bone(skeleton, bone)).origin.y / rest.origin.y, 0, 0.7, file + ": its height, fallen")
		model.free()


func test_a_player_holds_a_figure() -> void:
	add_floor()
	add_player()
	var figure := add_figure(Transform3D(Basis(Vector3.UP, PI), Vector3(0.2, 0, -0.55)), SinewFigure.Mode.POWERED)
	await wait(0.3)
	await move_hands({RIGHT: Vector3(0.2, 1.3, -0.45)}, 0.5)
	squeeze(RIGHT, 1)
	await wait(0.2)
	check(player.get_held(RIGHT) == figure, "it holds the figure")


func test_a_skeleton_that_is_no_humanoid_is_a_warning() -> void:
	add_floor()
	add_player()
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("stick")
	skeleton.add_child(SinewFigure.new())
	player.add_child(skeleton)
	add_child(SinewFigure.new())
	expected_messages = ["cannot pose", "there is no Skeleton3D", "has no body"]
	await walk(Vector2(0, 1), 1)
	check(player.position.z < -1, "the player still walks")


func test_a_figure_walks_inside_its_character_body() -> void:
	add_floor()
	var capsule := CapsuleShape3D.new()
	var guard: CharacterBody3D = add_body(CharacterBody3D.new(), capsule, Vector3(0, 1.01, 0))
	var figure := add_figure(Transform3D(Basis.IDENTITY, Vector3(0, 0.02, 0)), SinewFigure.Mode.POWERED)
	figure.get_skeleton().reparent(guard)
	await wait(0.3)
	for frame: int in 180:
		guard.velocity = Vector3(1, 0, 0)
		guard.move_and_slide()
		await wait(0)
	await wait(1)
	check_range(guard.position.distance_to(Vector3(2, 1.01, 0)), 0, 0.02, "how far the capsule is from where it was sent")
	check_range(((figure.get_pelvis_transform().origin - guard.position) * Vector3(1, 0, 1)).length(), 0, 0.05, "and the pelvis from it")


func test_a_figure_follows_an_animation_tree() -> void:
	var figure := add_figure(Transform3D.IDENTITY, SinewFigure.Mode.POWERED)
	var skeleton := figure.get_skeleton()
	var rise := Animation.new()
	rise.add_track(Animation.TYPE_POSITION_3D)
	rise.track_set_path(0, ".:" + skeleton.get_bone_name(0))
	rise.position_track_insert_key(0, 0, Vector3(0, 1, 0))
	rise.position_track_insert_key(0, 1, Vector3(0.5, 1.5, 0))
	var tree := AnimationTree.new()
	tree.add_animation_library("", AnimationLibrary.new())
	tree.get_animation_library("").add_animation("rise", rise)
	tree.tree_root = AnimationNodeAnimation.new()
	tree.tree_root.animation = &"rise"
	skeleton.add_child(tree)
	await wait(2)
	check_range((await get_drawn_bone(skeleton, 0)).origin.distance_to(Vector3(0.5, 1.5, 0)), 0, 0.05, "the hips' error")

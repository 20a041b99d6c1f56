extends RefCounted
# Reads a player's input from Godot's XR trackers.

const CONTROLLERS: Array[StringName] = [&"left_hand", &"right_hand"]
const HAND_TRACKERS: Array[StringName] = [&"/user/hand_tracker/left", &"/user/hand_tracker/right"]
const BODY_PALMS: Array[int] = [XRBodyTracker.JOINT_LEFT_PALM, XRBodyTracker.JOINT_RIGHT_PALM]
const BODY_WORN: Array[int] = [XRBodyTracker.JOINT_HIPS, XRBodyTracker.JOINT_LEFT_FOOT, XRBodyTracker.JOINT_RIGHT_FOOT]
# From a joint of Godot's trackers, with Y along the fingers and Z out of the palm, to a grip pose.
const PALM_TO_GRIP: Array[Basis] = [
	Basis(Vector3.BACK, Vector3.DOWN, Vector3.RIGHT), Basis(Vector3.FORWARD, Vector3.DOWN, Vector3.LEFT),
]
# The head's joint faces +Z, and lies behind and below the eyes.
const HEAD_TO_EYE := Transform3D(Vector3.LEFT, Vector3.UP, Vector3.FORWARD, Vector3(0, 0.07, 0.09))
# Each finger has three bones that bend, after the one that is named here.
const FINGER_BASES: Array[int] = [
	XRHandTracker.HAND_JOINT_WRIST, XRHandTracker.HAND_JOINT_INDEX_FINGER_METACARPAL,
	XRHandTracker.HAND_JOINT_MIDDLE_FINGER_METACARPAL, XRHandTracker.HAND_JOINT_RING_FINGER_METACARPAL,
	XRHandTracker.HAND_JOINT_PINKY_FINGER_METACARPAL,
]
const FIST_BEND := 3.0


# A controller comes first, then hand tracking, and then the body tracker.
static func read(player: SinewPlayer, input: SinewInput) -> void:
	var body := XRServer.get_tracker(player.body_tracker) as XRBodyTracker
	if body and not body.has_tracking_data:
		body = null
	input.head = _read_pose(XRServer.get_tracker(&"head"), &"default")
	if body and input.head == SinewInput.LOST:
		input.head = _read_body_joint(body, XRBodyTracker.JOINT_HEAD) * HEAD_TO_EYE
	for hand: int in 2:
		var controller := XRServer.get_tracker(CONTROLLERS[hand]) as XRPositionalTracker
		input.hands[hand] = _read_pose(controller, &"grip" if controller and controller.has_pose(&"grip") else &"default")
		if controller:
			_read_controls(player, controller, hand, input)
		var fingers := XRServer.get_tracker(HAND_TRACKERS[hand]) as XRHandTracker
		if fingers and fingers.has_tracking_data and fingers.hand_tracking_source != XRHandTracker.HAND_TRACKING_SOURCE_CONTROLLER:
			_read_hand(fingers, hand, input)
		if body and input.hands[hand] == SinewInput.LOST:
			input.hands[hand] = _read_body_joint(body, BODY_PALMS[hand]) * Transform3D(PALM_TO_GRIP[hand])


# The devices' own poses. Where none of them exists, the body tracker's hips and feet stand in.
static func read_worn(player: SinewPlayer) -> Array[Transform3D]:
	var trackers := player.worn_trackers.map(XRServer.get_tracker)
	var body := XRServer.get_tracker(player.body_tracker) as XRBodyTracker
	var poses: Array[Transform3D]
	if body and body.has_tracking_data and trackers.count(null) == trackers.size():
		for joint: int in BODY_WORN:
			poses.append(_read_body_joint(body, joint))
	else:
		for tracker: XRTracker in trackers:
			poses.append(_read_pose(tracker as XRPositionalTracker, &"default"))
	return SinewInput._fill(poses)


static func apply_mounts(mounts: Dictionary, devices: Array[Transform3D], input: SinewInput) -> void:
	var bones: Array[Transform3D]
	for bone: int in 3:
		var device: Transform3D = devices[mounts.sources[bone]] if mounts.sources[bone] >= 0 else SinewInput.LOST
		bones.append(device if device == SinewInput.LOST else device * (mounts.bones[bone] as Transform3D))
	input.hips = bones[0]
	input.feet = [bones[1], bones[2]]


static func _read_pose(tracker: XRPositionalTracker, pose_name: StringName) -> Transform3D:
	var pose := tracker.get_pose(pose_name) if tracker else null
	return pose.get_adjusted_transform() if pose and pose.has_tracking_data else SinewInput.LOST


static func _read_body_joint(body: XRBodyTracker, joint: XRBodyTracker.Joint) -> Transform3D:
	if body.get_joint_flags(joint) & XRBodyTracker.JOINT_FLAG_POSITION_VALID:
		return XRServer.get_reference_frame() * body.get_joint_transform(joint)
	return SinewInput.LOST


static func _read_amount(controller: XRPositionalTracker, action: StringName) -> float:
	var value: Variant = controller.get_input(action)
	return float(value) if value is float or value is bool else 0.0


static func _read_controls(player: SinewPlayer, controller: XRPositionalTracker, hand: int, input: SinewInput) -> void:
	var value: Variant = controller.get_input(player.stick_action)
	var stick: Vector2 = value if value is Vector2 else Vector2.ZERO
	input.grips[hand] = _read_amount(controller, player.grip_action)
	if hand == player.walking_hand:
		input.move = stick
		input.sprint = _read_amount(controller, player.sprint_action)
	else:
		input.turn = stick.x
		input.jump = _read_amount(controller, player.jump_action) > 0.5
		input.crouch = _read_amount(controller, player.crouch_action)


static func _read_hand(tracker: XRHandTracker, hand: int, input: SinewInput) -> void:
	var bends: PackedFloat64Array
	var spreads: PackedFloat64Array
	var curl := 0.0
	for base: int in FINGER_BASES:
		for part: int in 3:
			var parent := tracker.get_hand_joint_transform(base + part).basis
			var along := tracker.get_hand_joint_transform(base + part + 1).basis.y * parent
			bends.append(atan2(along.z, along.y))
			if base != FINGER_BASES[0]:
				curl += bends[-1] / 4
			if part == 0:
				# A flat hand's thumb already stands out to the side.
				spreads.append(0.0 if base == FINGER_BASES[0] else asin(clampf(along.x, -1, 1)) * (1 if hand else -1))
	input._fingers[hand] = {bends_rad = bends, spreads_rad = spreads, tracked = true}
	input.grips[hand] = maxf(input.grips[hand], clampf(curl / FIST_BEND, 0, 1))
	if input.hands[hand] == SinewInput.LOST:
		var palm := tracker.get_hand_joint_transform(XRHandTracker.HAND_JOINT_PALM)
		input.hands[hand] = XRServer.get_reference_frame() * palm * Transform3D(PALM_TO_GRIP[hand])

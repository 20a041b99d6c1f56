extends RefCounted
# One Animation, from its own skeleton to another.

const Rig := preload("rig.gd")
const Take := preload("take.gd")

var animation: Animation
var gates: Array[Dictionary]
var misses: PackedStringArray
var error := ""


# `tracks` gives the bone of each of the animation's tracks that moves the source. `path` leads to the target.
func run(take: Animation, tracks: Dictionary[int, int], source: Skeleton3D, source_rig: Rig, target: Skeleton3D,
		target_rig: Rig, path: NodePath, frame_rate: float, root_motion: int) -> bool:
	var is_loop := take.loop_mode == Animation.LOOP_LINEAR
	var sampled := Take.new(take, tracks, source, source_rig, frame_rate, is_loop,
			{floor_drifts = SinewNative.NO if is_loop else SinewNative.INFER})
	if not sampled.clip:
		error = sampled.error
		return false
	var job: SinewHandle = SinewNative.run_job({performance = {take = sampled.clip, loop = is_loop, finds_touches = true},
			body = target_rig.handle, ground_velocity_m_s = sampled.ground_velocity,
			edit = {root_motion = root_motion, turn_rad = _get_heading(target, target_rig) - _get_heading(source, source_rig)}})
	if not job:
		error = SinewNative.get_error()
		return false
	var outcome: Dictionary = SinewNative.get_job_info(job)
	_read_gates(outcome.gates)
	_write(outcome.result, sampled.frame_count, sampled.frame_rate, is_loop, target, target_rig, path)
	animation.length = take.length
	animation.loop_mode = take.loop_mode
	return true


func _read_gates(measured: SinewHandle) -> void:
	while SinewNative.get_gate(measured, gates.size()):
		var gate: Dictionary = SinewNative.get_gate(measured, gates.size())
		gates.append({name = gate.name, value = gate.value, limit = gate.limit, unit = gate.unit, at_least = gate.at_least, ok = gate.ok})
	while SinewNative.get_miss(measured, misses.size()):
		misses.append(SinewNative.get_miss(measured, misses.size()).text)


static func _get_rest(skeleton: Skeleton3D, rig: Rig, humanoid_bone: int) -> Vector3:
	return rig.frame * skeleton.get_bone_global_rest(rig.find_bone(humanoid_bone)).origin


static func _get_heading(skeleton: Skeleton3D, rig: Rig) -> float:
	var right := _get_rest(skeleton, rig, SinewNative.BONE_RIGHT_UPPER_LEG) - _get_rest(skeleton, rig, SinewNative.BONE_LEFT_UPPER_LEG)
	return snappedf(atan2(-right.z, right.x), PI / 2)


func _write(clip: SinewHandle, count: int, rate: float, is_loop: bool, skeleton: Skeleton3D, rig: Rig, path: NodePath) -> void:
	var frames: Array[Array] = []
	for frame: int in count:
		frames.append(SinewNative.get_clip_joints(clip, frame))
	# The clip's floor is at height 0. A skeleton whose origin is not on its floor, as one centred on its hips, keeps its own.
	var floor_height: float = _get_rest(skeleton, rig, SinewNative.BONE_LEFT_FOOT).y - rig.info.bones[SinewNative.BONE_LEFT_FOOT].position_m.y
	var lift := Vector3.UP * floor_height if absf(floor_height) > 0.1 * rig.info.leg_length_m else Vector3.ZERO
	var humanoid: Array = rig.info.bones.map(func(bone: Dictionary) -> int: return bone.joint)
	animation = Animation.new()
	animation.step = 1 / rate
	for joint: int in rig.bones.size():
		var rest := skeleton.get_bone_rest(rig.bones[joint])
		var positions: Array[Variant] = []
		var rotations: Array[Variant] = []
		for frame: Array in frames:
			var local: Transform3D = frame[joint]
			local = rig.to_bone(joint, local.translated(lift) if rig.info.joints[joint].parent < 0 else local)
			positions.append(local.origin / skeleton.motion_scale)
			rotations.append(local.basis.get_rotation_quaternion())
		var bone_path := NodePath("%s:%s" % [path, skeleton.get_bone_name(rig.bones[joint])])
		var slack := 1e-5 / rig.metres_per_unit[joint]
		if positions.any(func(position: Vector3) -> bool: return (position * skeleton.motion_scale).distance_to(rest.origin) > slack):
			if is_loop:
				positions.append(_close_loop(positions, rig.metres_per_unit[joint] * skeleton.motion_scale))
			_add_track(Animation.TYPE_POSITION_3D, bone_path, positions, rate)
		var rest_rotation := rest.basis.get_rotation_quaternion()
		if joint in humanoid or rotations.any(func(rotation: Quaternion) -> bool: return rotation.angle_to(rest_rotation) > 2e-3):
			_add_track(Animation.TYPE_ROTATION_3D, bone_path, rotations, rate)


# The key at a loop's very end. It is the first again, unless the bone travels: it then must not sweep back to its start.
static func _close_loop(positions: Array[Variant], metres_per_unit: float) -> Vector3:
	var onward: Vector3 = 2 * positions[-1] - positions[maxi(positions.size() - 2, 0)]
	return onward if onward.distance_to(positions[0]) * metres_per_unit > 0.1 else positions[0]


func _add_track(type: Animation.TrackType, path: NodePath, keys: Array[Variant], rate: float) -> void:
	var track := animation.add_track(type)
	animation.track_set_path(track, path)
	for frame: int in keys.size():
		animation.track_insert_key(track, frame / rate, keys[frame])

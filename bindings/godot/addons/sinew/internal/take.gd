extends RefCounted
# An Animation of a skeleton, as a clip of the library's.

const Rig := preload("rig.gd")
const MOST_FRAMES := 100000

# Null where it failed.
var clip: SinewHandle
var error := ""
var frame_count := 0
var frame_rate := 0.0
var ground_velocity: Vector3

var _clip_rig: SinewHandle


# `tracks` is from `find_tracks`. `settings` are further fields of the analysis.
func _init(animation: Animation, tracks: Dictionary[int, int], skeleton: Skeleton3D, rig: Rig, wanted_rate: float,
		is_loop: bool, settings: Dictionary) -> void:
	var steps := maxi(roundi(animation.length * wanted_rate), 1)
	if steps > MOST_FRAMES or animation.length <= 0:
		error = "the animation has no length, or more than %d frames" % MOST_FRAMES
		return
	frame_rate = steps / animation.length
	# A loop's last frame leads on to its first.
	frame_count = steps if is_loop else steps + 1
	var frames: Array[Transform3D] = []
	for frame: int in frame_count:
		frames.append_array(rig.to_joints(skeleton, _sample(animation, tracks, skeleton, rig, frame / frame_rate)))
	var analysed: Array = SinewNative.analyse_take(settings.merged({skeleton = rig.def, frames = frames, frame_count = frame_count,
			frame_rate_hz = frame_rate, metres_per_unit = 1, up = SinewNative.AXIS_Y}))
	if analysed.is_empty():
		error = SinewNative.get_error()
		return
	_clip_rig = analysed[0]
	clip = analysed[1]
	ground_velocity = analysed[2].ground_velocity_m_s


# The bone of each track that moves one, by the bones' names alone.
static func find_tracks(animation: Animation, skeleton: Skeleton3D) -> Dictionary[int, int]:
	var tracks: Dictionary[int, int] = {}
	for track: int in animation.get_track_count():
		if is_bone_track(animation, track) and animation.track_is_enabled(track) and animation.track_get_key_count(track) > 0:
			var bone := skeleton.find_bone(animation.track_get_path(track).get_subname(0))
			if bone >= 0:
				tracks[track] = bone
	return tracks


static func is_bone_track(animation: Animation, track: int) -> bool:
	return (animation.track_get_type(track) in [Animation.TYPE_POSITION_3D, Animation.TYPE_ROTATION_3D, Animation.TYPE_SCALE_3D]
			and animation.track_get_path(track).get_subname_count() == 1)


# Each bone's pose in the skeleton's space.
static func _sample(take: Animation, tracks: Dictionary[int, int], skeleton: Skeleton3D, rig: Rig, time: float) -> Array[Transform3D]:
	var positions: Array[Vector3] = []
	var rotations: Array[Quaternion] = []
	var scales: Array[Vector3] = []
	for bone: int in skeleton.get_bone_count():
		var rest := skeleton.get_bone_rest(bone)
		positions.append(rest.origin)
		rotations.append(rest.basis.get_rotation_quaternion())
		scales.append(rest.basis.get_scale())
	for track: int in tracks:
		match take.track_get_type(track):
			Animation.TYPE_POSITION_3D:
				positions[tracks[track]] = take.position_track_interpolate(track, time) * skeleton.motion_scale
			Animation.TYPE_ROTATION_3D:
				rotations[tracks[track]] = take.rotation_track_interpolate(track, time).normalized()
			Animation.TYPE_SCALE_3D:
				scales[tracks[track]] = take.scale_track_interpolate(track, time)
	var poses: Array[Transform3D] = []
	poses.resize(positions.size())
	for bone: int in rig.bones:
		var local := Transform3D(Basis(rotations[bone]) * Basis.from_scale(scales[bone]), positions[bone])
		var parent := skeleton.get_bone_parent(bone)
		poses[bone] = poses[parent] * local if parent >= 0 else local
	return poses

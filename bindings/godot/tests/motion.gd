extends RefCounted
# Measures animations as Godot plays them.

const Rig := preload("res://addons/sinew/internal/rig.gd")
const RATE := 30.0
const PLANTED_SPEED := 0.12
const LEAST_PLANT_FRAMES := 5


static func find_player(model: Node) -> AnimationPlayer:
	return model.find_children("", "AnimationPlayer", true, false)[0]


static func find_skeleton(model: Node) -> Skeleton3D:
	return model.find_children("", "Skeleton3D", true, false)[0]


# The path of each foot's toe joint, or of its ankle where it has none, in the world.
static func trace(player: AnimationPlayer, animation: StringName, skeleton: Skeleton3D) -> Dictionary:
	var rig := Rig.new(skeleton, null, false)
	var toes := [[], []]
	var note := func() -> void:
		for side: int in 2:
			var bone := rig.find_bone(SinewNative.BONE_LEFT_TOES + side)
			bone = bone if bone >= 0 else rig.find_bone(SinewNative.BONE_LEFT_FOOT + side)
			toes[side].append(skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin)
	player.play(animation)
	player.pause()
	for frame: int in floori(player.get_animation(animation).length * RATE):
		player.seek(frame / RATE, true)
		await player.get_tree().process_frame
		await player.get_tree().process_frame
		note.call()
	return {toes = toes}


# For each stretch in which a toe of the take stands still on the floor: how far the result's strays, along the floor.
static func measure_slides(take: Dictionary, result: Dictionary) -> Array:
	var slides := []
	for side: int in 2:
		var path: Array = take.toes[side]
		var lowest: float = path.map(func(toe: Vector3) -> float: return toe.y).min()
		var start := 0
		for frame: int in range(1, path.size() + 1):
			if frame < path.size() and path[frame].distance_to(path[frame - 1]) * RATE < PLANTED_SPEED and path[frame].y < lowest + 0.06:
				continue
			if frame - start >= LEAST_PLANT_FRAMES:
				var stretch: Array = result.toes[side].slice(start, frame)
				slides.append(stretch.map(func(toe: Vector3) -> float: return ((toe - stretch[0]) * Vector3(1, 0, 1)).length()).max())
			start = frame
	return slides

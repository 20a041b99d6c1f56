extends "case.gd"
# Real takes on real bodies, by SinewRetargeter and by Godot's RetargetModifier3D.

const Motion := preload("motion.gd")
const TAKES := ["accad_walk.bvh", "accad_walk_turn_180.bvh", "accad_sidestep.bvh", "cmu_12_01_walk.bvh"]
const SOURCE := "bodies/quaternius_female_unreal.glb"
const TARGETS := ["kaykit_knight.glb", "kenney_zombie_unreal.glb", "big_buck_bunny_unreal.glb"]


# What Godot's importer does with a bone map: the profile's names, and the hips' height as the scale of the motion.
func conform(skeleton: Skeleton3D, take: Animation) -> void:
	var rig := Motion.Rig.new(skeleton, null, false)
	var names := {}
	for bone: int in SinewNative.BODY_BONE_COUNT:
		if rig.find_bone(bone) >= 0:
			var key: String = SinewNative.get_bone_name(bone)
			names[skeleton.get_bone_name(rig.find_bone(bone))] = key[0].to_upper() + key.substr(1)
	for old: String in names:
		if old != names[old]:
			skeleton.set_bone_name(skeleton.find_bone(old), names[old])
	skeleton.motion_scale = skeleton.get_bone_global_rest(skeleton.find_bone("Hips")).origin.y
	for track: int in take.get_track_count() if take else 0:
		var path := take.track_get_path(track)
		if path.get_subname_count() == 1:
			take.track_set_path(track, "%s:%s" % [path.get_concatenated_names(), names.get(String(path.get_subname(0)), path.get_subname(0))])
		for key: int in take.track_get_key_count(track) if take.track_get_type(track) == Animation.TYPE_POSITION_3D else 0:
			take.track_set_key_value(track, key, take.track_get_key_value(track, key) / skeleton.motion_scale)


func test_foot_slide() -> void:
	var slides := {"the source": [], "SinewRetargeter": [], "RetargetModifier3D": []}
	for file: String in TAKES:
		if not find_data("takes/" + file):
			return
		var path := ProjectSettings.globalize_path("user://take.glb")
		OS.execute(OS.get_environment("SINEW_CLI"), ["retarget", find_data("takes/" + file), "--body", find_data(SOURCE), "-o", path])
		for body: String in TARGETS:
			var models := [load_model(path), load_model(find_data("bodies/" + body))]
			var retargeter := SinewRetargeter.new()
			for node: Node in models + [retargeter]:
				add_child(node)
			var source := Motion.find_skeleton(models[0])
			retargeter.source = Motion.find_player(models[0])
			retargeter.animation = file.get_basename()
			retargeter.target = Motion.find_skeleton(models[1])
			retargeter.target_player = AnimationPlayer.new()
			models[1].add_child(retargeter.target_player)
			check(retargeter.retarget() != null, retargeter.get_error())
			var take := await Motion.trace(retargeter.source, retargeter.animation, source)
			slides["the source"] += Motion.measure_slides(take, take)
			slides.SinewRetargeter += Motion.measure_slides(take,
					await Motion.trace(retargeter.target_player, "retargeted/" + retargeter.animation, retargeter.target))

			retargeter.target_player.free()
			retargeter.target.reset_bone_poses()
			conform(source, retargeter.source.get_animation(retargeter.animation))
			conform(retargeter.target, null)
			retargeter.source.clear_caches()
			var modifier := RetargetModifier3D.new()
			modifier.profile = SkeletonProfileHumanoid.new()
			source.add_child(modifier)
			retargeter.target.owner = null
			retargeter.target.reparent(modifier)
			var copied := await Motion.trace(retargeter.source, retargeter.animation, retargeter.target)
			check(copied.toes[0][0].distance_to(copied.toes[0][-1]) > 0.2 * take.toes[0][0].distance_to(take.toes[0][-1]), "Godot's travels")
			slides.RetargetModifier3D += Motion.measure_slides(take, copied)
			for child: Node in get_children():
				child.free()
	for title: String in slides:
		var sorted: Array = slides[title]
		sorted.sort()
		print("  %s: slide in %d plants, mm: median %.1f, 90th %.1f, greatest %.1f" % [title, sorted.size(),
				1000 * sorted[sorted.size() >> 1], 1000 * sorted[int(0.9 * sorted.size())], 1000 * sorted[-1]])

extends "case.gd"

const Motion := preload("motion.gd")


func retarget(source: Node, target: Node) -> SinewRetargeter:
	var retargeter := SinewRetargeter.new()
	retargeter.source = Motion.find_player(source)
	retargeter.animation = retargeter.source.get_animation_list()[0]
	retargeter.target = Motion.find_skeleton(target)
	retargeter.target_player = AnimationPlayer.new()
	target.add_child(retargeter.target_player)
	add_child(retargeter)
	check(retargeter.retarget() != null, "it retargets: " + retargeter.get_error())
	return retargeter


func add_model(path: String) -> Node3D:
	var model := load_model(path)
	add_child(model)
	return model


func test_a_take_goes_onto_a_child_with_its_feet_planted() -> void:
	var path := ProjectSettings.globalize_path("user://take.glb")
	var folder := ProjectSettings.globalize_path("user://sample")
	OS.execute(OS.get_environment("SINEW_CLI"), ["play", write_walk(folder), "-o", path])
	var source := add_model(path)
	var child := SinewMannequin.new()
	child.build = "child"
	var target := Node3D.new()
	target.add_child(child)
	add_child(target)
	var retargeter := retarget(source, target)
	check(retargeter.get_gates().any(func(gate: Dictionary) -> bool: return gate.name == "slide" and gate.ok), "the gates say so")
	var take := await Motion.trace(retargeter.source, retargeter.animation, Motion.find_skeleton(source))
	var result := await Motion.trace(retargeter.target_player, "retargeted/" + retargeter.animation, child)
	check_range(result.toes[0][0].distance_to(result.toes[0][-1]) / take.toes[0][0].distance_to(take.toes[0][-1]), 0.5, 0.8, "its share of the way")
	check_range(Motion.measure_slides(take, result).max(), 0, 0.01, "the worst slide")


# Someone who walks 4 m, as a tracker file.
func write_walk(folder: String) -> String:
	DirAccess.make_dir_recursive_absolute(folder)
	var file := FileAccess.open(folder.path_join("walk.csv"), FileAccess.WRITE)
	var columns := ["time"]
	for part: String in ["head", "left", "right"]:
		columns.append_array(["x", "y", "z", "qx", "qy", "qz", "qw"].map(func(axis: String) -> String: return part + "_" + axis))
	file.store_csv_line(columns)
	for frame: int in 150:
		var z := -frame / 37.5
		file.store_csv_line([frame / 30.0, 0, 1.6, z, 0, 0, 0, 1, -0.25, 0.9, z, 0, 0, 0, 1, 0.25, 0.9, z, 0, 0, 0, 1].map(str))
	return file.get_path_absolute()


func test_a_real_loop_on_the_spot_stays_there() -> void:
	if not find_data("bodies/gdquest_mannequin.glb"):
		return
	var source := add_model(find_data("bodies/gdquest_mannequin.glb"))
	var target := add_model(find_data("bodies/cesium_man_unnamed.glb"))
	var player_of_source := Motion.find_player(source)
	var retargeter := SinewRetargeter.new()
	retargeter.source = player_of_source
	retargeter.animation = &"run"
	player_of_source.get_animation(&"run").loop_mode = Animation.LOOP_LINEAR
	retargeter.target = Motion.find_skeleton(target)
	retargeter.target_player = Motion.find_player(target)
	add_child(retargeter)
	expected_messages = ["under the file's floor"]
	var result := retargeter.retarget()
	check(result != null and result.loop_mode == Animation.LOOP_LINEAR, "it is a loop: " + retargeter.get_error())
	var traced := await Motion.trace(retargeter.target_player, &"retargeted/run", retargeter.target)
	check_range(traced.toes[0].map(func(toe: Vector3) -> float: return toe.length()).max(), 0.2, 1, "the furthest that a toe goes")
	check_range(traced.toes[0].map(func(toe: Vector3) -> float: return toe.y).min(), -0.02, 0.1, "the lowest")


func test_faults_are_named() -> void:
	var retargeter := SinewRetargeter.new()
	add_child(retargeter)
	check(retargeter.retarget() == null and "Source" in retargeter.get_error(), "no source")

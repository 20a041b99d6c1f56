extends "case.gd"
# A real recording, through XR trackers, beside `sinew play`.

const PARTS := ["head", "left", "right"]


func read_rows(path: String) -> Array[Dictionary]:
	var file := FileAccess.open(path, FileAccess.READ)
	var names := file.get_csv_line()
	var rows: Array[Dictionary] = []
	while file.get_position() < file.get_length():
		var cells := file.get_csv_line()
		rows.append({})
		for column: int in cells.size():
			rows[-1][names[column]] = cells[column].to_float()
	return rows


func read_pose(row: Dictionary, part: String) -> Transform3D:
	var turn := Quaternion(row[part + "_qx"], row[part + "_qy"], row[part + "_qz"], row[part + "_qw"])
	if absf(turn.length() - 1) > 0.1:
		return SinewInput.LOST
	return Transform3D(Basis(turn.normalized()), Vector3(row[part + "_x"], row[part + "_y"], row[part + "_z"]))


# The distance of each palm from its tracker after each frame, in millimetres and in order of size.
func play(rows: Array[Dictionary], rate: int) -> Array:
	Engine.physics_ticks_per_second = rate
	await wait(0.1)
	add_player()
	player.height = 1.8
	var errors := []
	var row := 0
	for frame: int in floori((rows[-1].time - rows[0].time) * rate):
		var time: float = rows[0].time + float(frame) / rate
		while rows[row + 1].time <= time:
			row += 1
		for part: int in 3:
			var poses := [read_pose(rows[row], PARTS[part]), read_pose(rows[row + 1], PARTS[part])]
			var tracker: XRPositionalTracker = controllers[part - 1] if part else head
			var pose_name := &"grip" if part else &"default"
			if SinewInput.LOST in poses:
				tracker.invalidate_pose(pose_name)
			else:
				set_pose(tracker, pose_name, poses[0].interpolate_with(poses[1], inverse_lerp(rows[row].time, rows[row + 1].time, time)))
		await get_tree().physics_frame
		for hand: Dictionary in player._state.get(&"hands", []):
			if not hand.lost:
				errors.append(1000 * hand.palm.origin.distance_to(hand.tracked.origin))
	player.free()
	Engine.physics_ticks_per_second = 90
	errors.sort()
	return errors


func test_palm_errors_are_those_of_sinew_play() -> void:
	add_floor()
	for file: String in ["beatsaber_vive_30s.csv", "aframe_crouch_reach_16s.csv"]:
		var path := find_data("trackers/" + file)
		if not path:
			return
		var output := []
		OS.execute(OS.get_environment("SINEW_CLI"), ["play", path, "--height", "1.8", "--json"], output)
		var reference: Dictionary = JSON.parse_string(output[0]).palm_error_mm
		for rate: int in [144, 90]:
			var errors := await play(read_rows(path), rate)
			for share: Array in [["median", 0.5], ["p90", 0.9], ["p99", 0.99]]:
				check_range(errors[int(share[1] * errors.size())] - reference[share[0]], -1, 1,
						"%s at %d Hz: the %s, less the command's %.2f mm" % [file, rate, share[0], reference[share[0]]])

extends "case.gd"
# A real recording, through XR trackers, beside `sinew play`.

const PARTS := ["head", "left", "right"]
const TICK_RATE := 144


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


# The recording as an engine at this rate sees it: the poses of PARTS in each frame.
func resample(rows: Array[Dictionary], rate: int) -> Array:
	var frames := []
	var row := 0
	for frame: int in floori((rows[-1].time - rows[0].time) * rate):
		var time: float = rows[0].time + float(frame) / rate
		while rows[row + 1].time <= time:
			row += 1
		frames.append(PARTS.map(func(part: String) -> Transform3D:
			var poses := [read_pose(rows[row], part), read_pose(rows[row + 1], part)]
			if SinewInput.LOST in poses:
				return SinewInput.LOST
			return poses[0].interpolate_with(poses[1], inverse_lerp(rows[row].time, rows[row + 1].time, time))))
	return frames


func write_frames(frames: Array, rate: int) -> String:
	var file := FileAccess.open("user://frames.csv", FileAccess.WRITE)
	var columns := ["time"]
	for part: String in PARTS:
		columns.append_array(["x", "y", "z", "qx", "qy", "qz", "qw"].map(func(axis: String) -> String: return part + "_" + axis))
	file.store_csv_line(columns)
	for frame: int in frames.size():
		# A frame's poses are those of its end, and the command's first row is that of its first tick.
		var cells := [(frame + 1.0) / rate - 1.0 / TICK_RATE if frame else 0.0]
		for pose: Transform3D in frames[frame]:
			var turn := Quaternion(0, 0, 0, 0) if pose == SinewInput.LOST else pose.basis.get_rotation_quaternion()
			cells.append_array([pose.origin.x, pose.origin.y, pose.origin.z, turn.x, turn.y, turn.z, turn.w])
		file.store_csv_line(cells.map(str))
	return file.get_path_absolute()


func play_by_command(path: String) -> Dictionary:
	var output := []
	OS.execute(OS.get_environment("SINEW_CLI"), ["play", path, "--height", "1.8", "--json"], output)
	return JSON.parse_string(output[0]).palm_error_mm


# The distance of each palm from its tracker after each frame, in millimetres and in order of size.
func play(frames: Array, rate: int) -> Array:
	Engine.physics_ticks_per_second = rate
	await wait(0.1)
	add_player()
	player.height = 1.8
	var errors := []
	for poses: Array in frames:
		for part: int in 3:
			var tracker: XRPositionalTracker = controllers[part - 1] if part else head
			var pose_name := &"grip" if part else &"default"
			if poses[part] == SinewInput.LOST:
				tracker.invalidate_pose(pose_name)
			else:
				set_pose(tracker, pose_name, poses[part])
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
		var reference := play_by_command(path)
		for rate: int in [144, 90]:
			var frames := resample(read_rows(path), rate)
			var errors := await play(frames, rate)
			# Resampling alone moves the command's own p99 by 2 mm, so that is held to the span of its two results.
			var shift: float = play_by_command(write_frames(frames, rate)).p99 - reference.p99
			for share: Array in [["median", 0.5, 0], ["p90", 0.9, 0], ["p99", 0.99, shift]]:
				check_range(errors[int(share[1] * errors.size())] - reference[share[0]], minf(share[2], 0) - 1, maxf(share[2], 0) + 1,
						"%s at %d Hz: the %s, less the command's %.2f mm" % [file, rate, share[0], reference[share[0]]])

extends "case.gd"
# What the add-on adds to a whole frame, in a level of 2,000 bodies. Stretches with and without the player take turns.

const BODY_COUNT := 2000
const TURNS := 8
const FRAMES := 450

var processor_us := [0.0, 0.0]
var step_start := 0
var step_times := []


# The add-on's step comes next.
func _ready() -> void:
	process_physics_priority = 999


func _physics_process(_delta: float) -> void:
	step_start = Time.get_ticks_usec()


# Of all threads. Unlike the clock, it leaves out the time in which other programs ran.
func get_processor_us() -> float:
	var total := 0.0
	for thread: String in DirAccess.get_directories_at("/proc/self/task"):
		total += FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ).get_line().split(" ")[0].to_int() / 1000.0
	return total


func build_level(width: float) -> void:
	seed(1)
	add_block(Vector3(200, 1, 200), Vector3(0, -0.5, 0))
	for index: int in BODY_COUNT - 1:
		var at := Vector3(randf_range(-0.5, 0.5) * width, 0.15, randf_range(-0.5, 0.5) * width)
		if index % 2:
			add_crate(Vector3.ONE * 0.3, at, 3).can_sleep = index % 20 != 1
		else:
			add_block(Vector3.ONE * 0.3, at)


# The player walks a circle with a crate in one hand, and swings both.
func time_frames(has_player: bool) -> Array:
	var held := add_crate(Vector3.ONE * 0.1, Vector3(0, 2, 0))
	held.can_sleep = false
	if has_player:
		add_player()
		player.grab(RIGHT, held, true)
	put_on_headset()
	var times := []
	for frame: int in FRAMES + 45:
		if frame == 45 and has_player:
			SinewWorld.find(self).stepped.connect(func() -> void: step_times.append(Time.get_ticks_usec() - step_start))
		if frame == 45:
			processor_us[int(has_player)] -= get_processor_us()
		controllers[LEFT].set_input(&"primary", Vector2.from_angle(frame / 120.0))
		for hand: int in 2:
			set_pose(controllers[hand], &"grip", Transform3D(Basis.IDENTITY, Vector3(0.5 * hand - 0.25, 1.2, 0.2 * sin(frame / 10.0 + 3 * hand) - 0.2)))
		var start := Time.get_ticks_usec()
		await get_tree().physics_frame
		times.append(Time.get_ticks_usec() - start)
	processor_us[int(has_player)] += get_processor_us()
	check(not has_player or player.position.length() > 2, "the player has walked")
	held.free()
	if has_player:
		player.free()
	return times.slice(45)


func test_cost() -> void:
	for width: float in [80, 30]:
		build_level(width)
		await wait(3)
		var times := [[], []]
		processor_us = [0.0, 0.0]
		for turn: int in 2 * TURNS:
			times[turn % 2].append_array(await time_frames(turn % 2))
		var figures := []
		for share: float in [0.5, 0.9, 0.99]:
			for series: Array in times:
				series.sort()
				figures.append(series[int(share * series.size())])
		print("  %d m square, us a frame without and with: median %d %d, 90th %d %d, 99th %d %d" % ([width] + figures))
		print("  it adds, of a 90 Hz frame: %.1f%% to the median, and %.1f%% of processor time on average" % [
				(figures[1] - figures[0]) * 90e-4, (processor_us[1] - processor_us[0]) / (TURNS * FRAMES) * 90e-4])
		step_times.sort()
		print("  its own step, us: median %d, 90th %d" % [step_times[step_times.size() >> 1], step_times[int(0.9 * step_times.size())]])
		step_times.clear()
		for child: Node in get_children():
			child.free()

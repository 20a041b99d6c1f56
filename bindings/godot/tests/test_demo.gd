extends "case.gd"
# The playground that the package holds.


func open_demo() -> Node3D:
	var demo: Node3D = load("res://addons/sinew/demo/playground.tscn").instantiate()
	player = demo.get_node("Player")
	add_child(demo)
	put_on_headset()
	return demo


func test_it_stays_as_built_while_the_player_visits_each_station() -> void:
	var demo := open_demo()
	var starts := {}
	for body: Node3D in demo.find_children("", "RigidBody3D"):
		starts[body] = body.global_position
	await wait(3)
	for body: Node3D in starts:
		check(body.global_position.distance_to(starts[body]) < 0.2, "%s is where it was built" % body.name)
	for station: Node3D in demo.get_node("Stations").get_children():
		check(player.teleport(station.global_transform), "there is room at " + station.name)
		await wait(0.25)
		check(absf(player.position.y - station.position.y) < 0.1, "there is ground at " + station.name)


func test_the_bow_shoots_its_arrow_into_the_target() -> void:
	var demo := open_demo()
	var stabs := record(demo.get_node("Arrow/Blade").stabbed)
	var slider: SinewJoint = demo.get_node("Bowstring/Slider")
	await wait(0.5)
	slider.motor_speed = 0.5
	slider.motor_force = 200
	await wait(1)
	slider.motor_force = 0
	await wait(1.5)
	check(stabs == [[demo.get_node("Target")]], "it struck the target")
	check_range(demo.get_node("Arrow").position.y, 1, 1.6, "the arrow's height")

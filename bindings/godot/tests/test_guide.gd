extends "case.gd"
# The guide's example.


func test_the_guides_script_gives_a_sword_and_fells_a_guard() -> void:
	add_floor()
	add_player()
	var sword := add_crate(Vector3(0.03, 0.03, 0.8), Vector3(2, 0.1, 0))
	var figure := add_figure(Transform3D(Basis.IDENTITY, Vector3(0, 0, -3)), SinewFigure.Mode.POWERED)
	var scene: Node3D = load("res://tests/guide_scene.gd").new()
	var guard := Node3D.new()
	scene.add_child(guard)
	var names := {guard: "Guard", player: "Player", sword: "Sword", figure: "SinewFigure", figure.get_parent(): "Skeleton3D"}
	for node: Node3D in [player, sword, figure.get_parent()]:
		remove_child(node)
		(guard if node is Skeleton3D else scene).add_child(node)
	for node: Node in names:
		node.name = names[node]
	add_child(scene)
	await wait(0.5)
	check(player.get_held(RIGHT) == sword, "the sword is in the hand")
	figure.impacted.emit(sword, Vector3.ZERO, Vector3.UP, 4.0)
	check(figure.mode == SinewFigure.Mode.LIMP, "the guard is limp")

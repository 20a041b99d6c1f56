@tool
extends EditorPlugin
# Opens a scene full of faults in the real editor, given "-- check-editor", and reads its warnings.

var failures := 0


func _ready() -> void:
	if "check-editor" in OS.get_cmdline_user_args():
		await run()
		print("the editor: %d failed" % failures)
		get_tree().quit(failures)


func check(is_true: bool, what: String) -> void:
	if not is_true:
		failures += 1
		printerr("  not so: ", what)


func open_scene(path: String) -> Node:
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	await get_tree().create_timer(1).timeout
	EditorInterface.open_scene_from_path(path)
	await get_tree().create_timer(0.5).timeout
	return EditorInterface.get_edited_scene_root()


func run() -> void:
	var level := await open_scene("res://tests/editor/faults.tscn")
	var expected := {"Player": "Flat/Shape has a convex shape with no volume", "Grip": "child of a body", "Joint": "Set Body",
			"Figure": "no Skeleton3D", "Stick/Figure": "not a humanoid", "Blade": "RigidBody3D", "Retargeter": "Set Source"}
	for path: String in expected:
		var node := level.get_node(path)
		check(expected[path] in "\n".join(node._get_configuration_warnings()), "%s warns of \"%s\"" % [path, expected[path]])
		EditorInterface.inspect_object(node)
		await get_tree().process_frame
	check(level.get_node("Grip").get_gizmos().size() == 1, "a grip has its gizmo")
	level = await open_scene("res://addons/sinew/demo/playground.tscn")
	for node: Node in level.find_children("*"):
		if node.has_method(&"_get_configuration_warnings") and node.get_script():
			check(node._get_configuration_warnings().is_empty(), "%s has no warning" % node.name)

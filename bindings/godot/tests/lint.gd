extends SceneTree
# Compiles each script of the add-on again, with every warning that Godot gives by default as an error.


func _initialize() -> void:
	for setting: Dictionary in ProjectSettings.get_property_list():
		if setting.name.begins_with("debug/gdscript/warnings/") and is_same(ProjectSettings.get_setting(setting.name), 1):
			ProjectSettings.set_setting(setting.name, 2)
	# The settings are read again once the frame ends.
	await process_frame
	await process_frame
	quit(compile("res://addons/sinew"))


func compile(folder: String) -> int:
	var failures := 0
	for inner: String in DirAccess.get_directories_at(folder):
		failures += compile(folder.path_join(inner))
	for file: String in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			failures += int(load(folder.path_join(file)).reload(true) != OK)
	return failures

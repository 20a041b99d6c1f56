@tool
extends EditorPlugin

const Gizmos := preload("gizmos.gd")
const RetargetPanel := preload("retarget_panel.gd")


class Inspector:
	extends EditorInspectorPlugin

	func _can_handle(object: Object) -> bool:
		return object is SinewRetargeter

	func _parse_begin(object: Object) -> void:
		add_custom_control(RetargetPanel.new(object))


var _gizmos := Gizmos.new()
var _inspector := Inspector.new()
var _pause: Timer


func _enter_tree() -> void:
	add_node_3d_gizmo_plugin(_gizmos)
	add_inspector_plugin(_inspector)
	_pause = Timer.new()
	_pause.one_shot = true
	_pause.timeout.connect(_check_scene)
	add_child(_pause)
	get_undo_redo().history_changed.connect(_note_edit)
	get_undo_redo().version_changed.connect(_note_edit)


func _exit_tree() -> void:
	remove_node_3d_gizmo_plugin(_gizmos)
	remove_inspector_plugin(_inspector)


func _note_edit() -> void:
	_pause.start(0.5)


# These nodes warn of faults in others, and Godot does not tell them when those change.
func _check_scene() -> void:
	var root := EditorInterface.get_edited_scene_root()
	for node: Node in root.find_children("*") + [root] if root else []:
		if node is SinewPlayer or node is SinewGrip or node is SinewAttachment or node is SinewFigure:
			node.update_configuration_warnings()

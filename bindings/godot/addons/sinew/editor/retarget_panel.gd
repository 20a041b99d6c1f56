@tool
extends VBoxContainer
# A SinewRetargeter's button, and the gates of its last result.

var _retargeter: SinewRetargeter
var _summary := Label.new()
var _table := GridContainer.new()


func _init(retargeter: SinewRetargeter) -> void:
	_retargeter = retargeter
	var button := Button.new()
	button.text = "Retarget"
	button.pressed.connect(_retarget)
	_summary.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_table.columns = 3
	for control: Control in [button, _summary, _table]:
		add_child(control)
	retargeter.finished.connect(_show_gates)


func _ready() -> void:
	_show_gates()


func _retarget() -> void:
	var player := _retargeter.target_player
	var library := _retargeter.library
	var shelf := player.get_animation_library(library) if player and player.has_animation_library(library) else null
	if not player:
		_summary.text = "Set Target Player, to have somewhere to put the result."
		return
	if shelf and FileAccess.file_exists(shelf.resource_path.get_slice("::", 0) + ".import"):
		_summary.text = "That library is imported, and would not keep the result. Name another."
		return
	var result := _retargeter._make()
	if not result:
		return
	var key := _retargeter._get_result_name()
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Retarget Animation", UndoRedo.MERGE_DISABLE, _retargeter)
	history.add_do_method(_retargeter, &"_store", player, library, key, result)
	history.add_undo_method(_retargeter, &"_store", player, library, key,
			shelf.get_animation(key) if shelf and shelf.has_animation(key) else null)
	history.commit_action()


func _show_gates() -> void:
	for cell: Node in _table.get_children():
		cell.free()
	var passed := 0
	for gate: Dictionary in _retargeter.get_gates():
		passed += int(gate.ok)
		for text: String in [gate.name.replace("_", " "), "%s %s" % [String.num(gate.value, 2), gate.unit],
				"%s %s" % ["at least" if gate.at_least else "at most", String.num(gate.limit, 2)]]:
			var cell := Label.new()
			cell.text = text
			cell.size_flags_horizontal = SIZE_EXPAND_FILL
			cell.add_theme_color_override(&"font_color", get_theme_color(&"success_color" if gate.ok else &"error_color", &"Editor"))
			_table.add_child(cell)
	_summary.text = _retargeter.get_error()
	if _retargeter.get_gates() and not _retargeter.get_error():
		var lines := PackedStringArray(["%d of %d gates are passed." % [passed, _retargeter.get_gates().size()]])
		_summary.text = "\n".join(lines + _retargeter.get_misses())

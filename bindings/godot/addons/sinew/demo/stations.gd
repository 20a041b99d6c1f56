extends Node3D
# Tab, or the walking hand's B button, takes the player to the next of this node's markers. Shift goes back.

@export var player: SinewPlayer

var _station := 0


func _ready() -> void:
	player.get_node("LeftController").button_pressed.connect(func(button: String) -> void: _go(1 if button == "by_button" else 0))


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and key.keycode == KEY_TAB:
		_go(-1 if key.shift_pressed else 1)


func _go(steps: int) -> void:
	if steps != 0:
		_station = posmod(_station + steps, get_child_count())
		player.teleport((get_child(_station) as Node3D).global_transform)

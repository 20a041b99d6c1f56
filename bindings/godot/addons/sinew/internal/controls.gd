extends RefCounted
# Chooses where a player's input comes from, and reads it.

const DesktopInput := preload("desktop_input.gd")
const XRInput := preload("xr_input.gd")

var _player: SinewPlayer
var _desktop: DesktopInput
var _mounts: Dictionary
var _last := SinewInput.new()


func _init(player: SinewPlayer) -> void:
	_player = player


func read(delta: float) -> SinewInput:
	if not _player.can_process():
		# It keeps its pose and what it holds, and stands still.
		_last.move = Vector2.ZERO
		_last.turn = 0
		return _last
	var input := SinewInput.new()
	_last = input
	var has_headset := XRServer.get_tracker(&"head") != null
	_use_desktop(_player.desktop_controls and not has_headset and not XRServer.get_tracker(_player.body_tracker))
	if _desktop:
		_desktop.read(_player, input, delta)
	else:
		XRInput.read(_player, input)
	if _mounts:
		XRInput.apply_mounts(_mounts, XRInput.read_worn(_player), input)
	_player.input_read.emit(input)
	if not has_headset and input.head != SinewInput.LOST:
		for child: Node in _player.get_children():
			if child is XRCamera3D:
				(child as XRCamera3D).transform = input.head
	return input


# `find_height` takes the head's pose. After a failure, the last calibration stays.
func calibrate(rig: SinewHandle, find_height: Callable) -> bool:
	var input := SinewInput.new()
	XRInput.read(_player, input)
	var mounts: Dictionary = SinewNative.calibrate_trackers({rig = rig, stature_m = find_height.call(input.head)},
			{head = input.head, body_trackers = XRInput.read_worn(_player)})
	if mounts:
		_mounts = mounts
	return not mounts.is_empty()


func _use_desktop(is_used: bool) -> void:
	if is_used and not _desktop:
		_desktop = DesktopInput.new()
		_player.add_child(_desktop, false, Node.INTERNAL_MODE_BACK)
	elif _desktop and not is_used:
		_desktop.queue_free()
		_desktop = null

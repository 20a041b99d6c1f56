extends Node
# Stands in for a headset: the mouse turns the head, and a button sends a hand to what lies under the crosshair.

const EYE_HEIGHT := 1.63
const TURN_PER_PIXEL := 0.003
const ARM_REACH := 0.55
const MOST_STOOP := 1.15
const HAND_PITCH := 1.3
const HAND_SPEED := 3.0
const HEAD_SPEED := 2.0
const CLOSE_AFTER := 0.9
const BUTTONS: Array[MouseButton] = [MOUSE_BUTTON_RIGHT, MOUSE_BUTTON_LEFT]
const RESTS: Array[Vector3] = [Vector3(-0.22, -0.2, -0.42), Vector3(0.22, -0.2, -0.42)]

var _look := Vector2.ZERO
var _stoop := Vector3.ZERO
# From the head, in its own space.
var _offsets: Array[Vector3] = RESTS.duplicate()
var _is_pressed: Array[bool] = [false, false]
var _pressed_for: Array[float] = [0.0, 0.0]
# In the world.
var _targets: Array[Vector3] = [Vector3.INF, Vector3.INF]
var _is_playing := false
var _crosshair := ColorRect.new()


func _init() -> void:
	var layer := CanvasLayer.new()
	_crosshair.mouse_filter = Control.MOUSE_FILTER_IGNORE
	_crosshair.set_anchors_preset(Control.PRESET_CENTER)
	_crosshair.offset_left = -2
	_crosshair.offset_top = -2
	_crosshair.offset_right = 2
	_crosshair.offset_bottom = 2
	layer.add_child(_crosshair)
	add_child(layer)


func _exit_tree() -> void:
	_set_playing(false)


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if event.is_action_pressed(&"ui_cancel"):
		_set_playing(false)
	elif button and button.button_index in BUTTONS:
		_is_pressed[BUTTONS.find(button.button_index)] = button.pressed and _is_playing
		_set_playing(_is_playing or button.pressed)
	elif event is InputEventMouseMotion and _is_playing:
		_look -= (event as InputEventMouseMotion).screen_relative * TURN_PER_PIXEL
		_look.y = clampf(_look.y, -1.4, 1.4)


func read(player: SinewPlayer, input: SinewInput, delta: float) -> void:
	var facing := Basis.from_euler(Vector3(_look.y, _look.x, 0))
	var upright := Transform3D(facing, Vector3(0, EYE_HEIGHT, 0))
	var stoop := Vector3.ZERO
	input.head = upright.translated(_stoop)
	for hand: int in 2:
		var wanted := RESTS[hand]
		var held := player.get_held(hand)
		_pressed_for[hand] = _pressed_for[hand] + delta if _is_pressed[hand] else 0.0
		if not _is_pressed[hand]:
			_targets[hand] = Vector3.INF
		elif not _targets[hand].is_finite():
			_targets[hand] = _aim(player, player.global_transform * input.head)
		if _is_pressed[hand] and not held:
			var target := player.to_local(_targets[hand])
			var away := target - upright.origin
			stoop = away.normalized() * clampf(away.length() - ARM_REACH, 0, MOST_STOOP)
			stoop.y = minf(stoop.y, 0)
			wanted = (input.head.inverse() * target).limit_length(ARM_REACH + 0.1)
		elif held and held is not RigidBody3D and held is not SinewFigure:
			# On something fixed the hand keeps its place in the view, so looking down climbs.
			wanted = _offsets[hand]
			stoop = _stoop
		_offsets[hand] = _offsets[hand].move_toward(wanted, HAND_SPEED * delta)
		input.hands[hand] = input.head * Transform3D(Basis(Vector3.RIGHT, HAND_PITCH), _offsets[hand])
		var has_come := player.get_palm_transform(hand).origin.distance_to(_targets[hand]) < 0.08
		input.grips[hand] = float(_is_pressed[hand] and (held != null or has_come or _pressed_for[hand] > CLOSE_AFTER))
	_stoop = _stoop.move_toward(stoop, HEAD_SPEED * delta)
	input.move = Vector2(_key(KEY_D) - _key(KEY_A), _key(KEY_W) - _key(KEY_S)).limit_length()
	input.jump = _key(KEY_SPACE) > 0
	input.sprint = _key(KEY_SHIFT)
	input.crouch = _key(KEY_C)


func _set_playing(is_playing: bool) -> void:
	if is_playing != _is_playing:
		_is_playing = is_playing
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if is_playing else Input.MOUSE_MODE_VISIBLE


func _key(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key) and get_viewport().gui_get_focus_owner() is not LineEdit)


# The nearest grip of the body under the crosshair, or else its surface.
func _aim(player: SinewPlayer, eye: Transform3D) -> Vector3:
	var ray := PhysicsRayQueryParameters3D.create(eye.origin, eye * Vector3(0, 0, -ARM_REACH - MOST_STOOP),
			player.collision_mask, player.get_hitboxes())
	var hit := player.get_world_3d().direct_space_state.intersect_ray(ray)
	if hit.is_empty():
		return eye * Vector3(0, 0, -ARM_REACH)
	var target: Vector3 = hit.position
	var nearest := INF
	for child: Node in hit.collider.get_children() if hit.collider is Node else []:
		var grip := child as SinewGrip
		if grip and grip.enabled and grip.global_position.distance_to(hit.position) < nearest:
			nearest = grip.global_position.distance_to(hit.position)
			target = grip.global_position
	return target

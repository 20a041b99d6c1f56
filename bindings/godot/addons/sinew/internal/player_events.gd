extends RefCounted
# Turns the world's events into a player's signals and haptic pulses.

const XRInput := preload("xr_input.gd")
const FULL_PULSE_IMPULSE := 4.0
const GRAB_PULSE := 0.3

# The instance id of what each hand holds.
var held: Array[int] = [0, 0]

var _player: SinewPlayer
var _player_id: int


func _init(player: SinewPlayer) -> void:
	_player = player
	_player_id = player.get_instance_id()


func handle(event: Dictionary) -> void:
	# Most events are of other bodies, and the player's state is costly to fetch.
	if not (_is_involved(event.user_data) or _is_involved(event.other_user_data)) or not _player._state:
		return
	var is_own: bool = event.user_data == _player_id
	var hands: Array = _player._state.hands
	var hand := [hands[0].body, hands[1].body].find(event.body)
	if event.kind == SinewNative.EVENT_IMPACT:
		_on_impact(hands, event.body, event.user_data, event.other_user_data, event.normal, event)
		_on_impact(hands, event.other, event.other_user_data, event.user_data, -event.normal, event)
	elif event.kind == SinewNative.EVENT_GRAB and hand >= 0:
		_on_grab(hand, event)
	elif event.kind == SinewNative.EVENT_RELEASE and is_own:
		# A body that was built anew has other hands.
		hand = hand if hand >= 0 else held.find(event.other_user_data)
		if hand >= 0:
			var body := held[hand]
			held[hand] = 0
			_announce_release(hand, body)
	elif event.kind == SinewNative.EVENT_DROWNED and is_own:
		_player.drowned.emit()


# For a body that leaves its world, and so hears no more events. The tree is busy then, so the signals wait.
func release_all() -> void:
	for hand: int in 2:
		if held[hand]:
			_announce_release.call_deferred(hand, held[hand])
	held = [0, 0]


func _is_involved(user_data: int) -> bool:
	return user_data == _player_id or user_data in held


func _announce_release(hand: int, body_id: int) -> void:
	if is_instance_valid(_player):
		_player.released.emit(hand, SinewWorld._node_of(body_id))


func _on_grab(hand: SinewPlayer.Hand, event: Dictionary) -> void:
	held[hand] = event.other_user_data
	var copy := _player._world._mirror.get_copy(event.other)
	var grips := copy.list_grips() if copy and copy.get_node() else ([] as Array[SinewGrip])
	var grip := grips[int(event.value)] if event.value >= 0 and event.value < grips.size() else null
	_pulse(hand, GRAB_PULSE)
	if grip:
		grip._be_grabbed(_player, hand)
	if is_instance_valid(_player):
		_player.grabbed.emit(hand, SinewWorld._node_of(held[hand]), grip if is_instance_valid(grip) else null)


# As one of the two bodies feels it.
func _on_impact(hands: Array, body: int, own_id: int, other_id: int, normal: Vector3, event: Dictionary) -> void:
	for hand: int in 2:
		if body == hands[hand].body or body == hands[hand].held:
			_pulse(hand, 0.1 + event.impulse_n_s / FULL_PULSE_IMPULSE)
		if body == hands[hand].held and other_id != _player_id:
			_player.held_impacted.emit(hand, SinewWorld._node_of(other_id), event.point_m, normal, event.impulse_n_s)
	if own_id == _player_id:
		_player.impacted.emit(SinewWorld._node_of(other_id), event.point_m, normal, event.impulse_n_s)


func _pulse(hand: SinewPlayer.Hand, amount: float) -> void:
	amount = minf(amount * _player.haptics, 1)
	if amount <= 0:
		return
	var duration := lerpf(0.02, 0.1, amount)
	if XRServer.primary_interface:
		XRServer.primary_interface.trigger_haptic_pulse("haptic", XRInput.CONTROLLERS[hand], 0, amount, duration, 0)
	_player.pulsed.emit(hand, amount, duration)

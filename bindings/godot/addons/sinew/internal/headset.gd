extends RefCounted
# Shows the game in a headset, and runs physics at its rate.


func start(viewport: Viewport) -> void:
	var headset := XRServer.primary_interface
	if not headset or not headset.is_initialized():
		return
	viewport.use_xr = true
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	# These are OpenXR's. Its session may begin before this scene or after.
	if headset.has_signal(&"refresh_rate_changed"):
		headset.connect(&"session_begun", _follow_rate)
		headset.connect(&"refresh_rate_changed", _follow_rate.unbind(1))
		_follow_rate()


# A runtime that does not know its rate gives 0.
func _follow_rate() -> void:
	var rate: float = XRServer.primary_interface.call(&"get_display_refresh_rate")
	Engine.physics_ticks_per_second = roundi(rate) if rate > 0 else 90

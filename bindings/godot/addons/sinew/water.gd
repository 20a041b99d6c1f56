@tool
@icon("icons/water.svg")
class_name SinewWater
extends Node3D
## A box of water that players swim in, and that figures and rigid bodies float in.
##
## The top of the box is the surface. The node draws nothing, so give it a mesh of your own. Sinew moves every
## [RigidBody3D] that lies in it: see [SinewWorld].

## Emitted when [param body] hits the surface, at a [param speed] in meters a second.
signal splashed(body: Node3D, position: Vector3, speed: float)

## The full extent of the box, about this node. It turns only about Y.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(4, 2, 4):
	set(value):
		size = value
		_change()
## The current, in the world's space.
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s") var flow := Vector3.ZERO:
	set(value):
		flow = value
		_change()
## A body floats if it is less dense than this.
@export_range(1, 3000, 1, "or_greater", "suffix:kg/m³") var density := 1000.0:
	set(value):
		density = value
		_change()

@export_group("Waves", "wave_")
## From trough to crest. Waves travel along this node's -Z.
@export_range(0, 3, 0.01, "or_greater", "suffix:m") var wave_height := 0.0:
	set(value):
		wave_height = value
		_change()
## From crest to crest. Their speed follows from it.
@export_range(0.5, 50, 0.1, "or_greater", "suffix:m") var wave_length := 4.0:
	set(value):
		wave_length = value
		_change()

var _world: SinewWorld
var _id := 0


## The height of the surface above or below [param point], waves included, or [constant @GDScript.NAN] where there is none.
func get_surface_height(point: Vector3) -> float:
	var sample: Dictionary = SinewNative.sample_water(_world._handle, point) if _id else {}
	return sample.surface_height_m if sample and sample.water == _id else NAN


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		set_notify_transform(true)
		SinewWorld._join(self)
	elif what == NOTIFICATION_TRANSFORM_CHANGED:
		_change()


func _get_configuration_warnings() -> PackedStringArray:
	if size[size.min_axis_index()] <= 0:
		return ["Each side of Size must be above zero."]
	if not global_basis.y.normalized().is_equal_approx(Vector3.UP):
		return ["Water stays level, so this node's tilt has no effect."]
	return []


func _change() -> void:
	if _id:
		_check(SinewNative.set_water(_world._handle, _id, _describe()))
	else:
		SinewWorld._renew(self)
	update_gizmos()
	update_configuration_warnings()


func _describe() -> Dictionary:
	var extent := size * global_basis.get_scale().abs()
	var yaw := atan2(global_basis.z.x, global_basis.z.z)
	# A body has to be mirrored before it reaches the surface, or there is no splash.
	_world._regions[self] = (Transform3D(Basis(Vector3.UP, yaw), global_position) * AABB(-extent / 2, extent).abs()).grow(wave_height + _world.reach)
	return {name = str(name), position_m = global_position, size_m = extent, yaw_rad = yaw, flow_m_s = flow,
			density_kg_m3 = density, wave_height_m = wave_height, wave_length_m = wave_length, wave_heading_rad = yaw}


func _check(is_done: bool) -> void:
	if not is_done:
		push_warning("%s: %s" % [get_path(), SinewNative.get_error()])


func _attach(world: SinewWorld) -> void:
	_world = world
	_id = SinewNative.create_water(world._handle, _describe())
	_check(_id != 0)
	world._happened.connect(_on_event)


func _detach() -> void:
	if not _world:
		return
	SinewNative.destroy_water(_world._handle, _id)
	_world._happened.disconnect(_on_event)
	_world._regions.erase(self)
	_world = null
	_id = 0


func _on_event(event: Dictionary) -> void:
	if event.kind == SinewNative.EVENT_SPLASH and not is_nan(get_surface_height(event.point_m)):
		splashed.emit(SinewWorld._node_of(event.user_data), event.point_m, event.value)

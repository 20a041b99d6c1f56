extends MeshInstance3D
# Draws Sinew's world as lines.

const RANGE := 8.0

var _lines := ArrayMesh.new()


func _init() -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.vertex_color_use_as_albedo = true
	material.no_depth_test = true
	material_override = material
	mesh = _lines
	top_level = true
	cast_shadow = SHADOW_CASTING_SETTING_OFF


func draw(world: SinewHandle, flags: int) -> void:
	_lines.clear_surfaces()
	var camera := get_viewport().get_camera_3d()
	var drawn: Array = SinewNative.draw_lines(world, flags, camera.global_position if camera else Vector3.ZERO, RANGE)
	if len(drawn[0]) == 0:
		return
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = drawn[0]
	arrays[Mesh.ARRAY_COLOR] = drawn[1]
	_lines.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, arrays)

@tool
@icon("icons/figure.svg")
class_name SinewMannequin
extends Skeleton3D
## A plain humanoid that makes its own bones and mesh.
##
## It stands in for a character that you do not have yet. A [SinewPlayer] with no skeleton shows one.

## Its proportions.
@export_enum("adult", "child", "lanky", "stocky") var build := "adult":
	set(value):
		build = value
		_make()
## The color of its mesh.
@export_color_no_alpha var color := Color(0.6, 0.5, 0.42):
	set(value):
		color = value
		_material.albedo_color = value

var _material := StandardMaterial3D.new()
var _skin := MeshInstance3D.new()


func _init() -> void:
	_material.albedo_color = color
	_skin.material_override = _material
	_skin.skeleton = ^".."
	add_child(_skin, false, INTERNAL_MODE_FRONT)
	_make()


func _create_rig(size: float) -> SinewHandle:
	var rig: SinewHandle = SinewNative.create_mannequin(build, 0)
	if rig and not is_equal_approx(size, 1):
		rig = SinewNative.create_mannequin(build, size * SinewNative.get_rig_info(rig).stature_m)
	return rig


func _make() -> void:
	var rig := _create_rig(1)
	if not rig:
		push_warning("Sinew has no such mannequin: %s" % SinewNative.get_error())
		return
	_skin.skin = null
	clear_bones()
	for joint: Dictionary in SinewNative.get_rig_info(rig).joints:
		var bone := add_bone(joint.name)
		set_bone_parent(bone, joint.parent)
		set_bone_rest(bone, joint.rest)
	reset_bone_poses()
	var parts: Array = SinewNative.unpack_skin(rig)
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	for slot: int in [Mesh.ARRAY_VERTEX, Mesh.ARRAY_NORMAL, Mesh.ARRAY_BONES, Mesh.ARRAY_WEIGHTS, Mesh.ARRAY_INDEX]:
		arrays[slot] = parts.pop_front()
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	_skin.mesh = mesh
	_skin.skin = create_skin_from_rest_transforms()

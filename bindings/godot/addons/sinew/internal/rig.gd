extends RefCounted
# A Skeleton3D as a Sinew rig. The rig's space is the skeleton's, turned upright and brought to metres.

var handle: SinewHandle
var binding: SinewHandle
# Why there is no handle.
var error := ""
var def: Dictionary
var info: Dictionary
# From the skeleton's space to the rig's.
var frame := Transform3D.IDENTITY
# The skeleton's bone for each joint. Sinew wants parents first, and Godot does not.
var bones: PackedInt32Array
# The reverse.
var joints: PackedInt32Array
var metres_per_unit: PackedFloat64Array


# The skin sizes the limbs and soles, and takes a moment to read.
func _init(skeleton: Skeleton3D, bone_map: BoneMap, reads_skin := true) -> void:
	if not skeleton or skeleton.get_bone_count() == 0:
		error = "there is no Skeleton3D with bones"
		return
	var size := (skeleton.global_basis if skeleton.is_inside_tree() else skeleton.basis).get_scale()
	if not size.x > 0 or size.distance_to(Vector3.ONE * size.x) > 0.01 * size.x:
		error = "the skeleton's scale is not uniform and positive"
		return
	joints.resize(skeleton.get_bone_count())
	joints.fill(-1)
	for bone: int in joints.size():
		_add_joint(skeleton, bone)
	frame = frame.scaled(Vector3.ONE * size.x)
	if skeleton is SinewMannequin:
		handle = (skeleton as SinewMannequin)._create_rig(size.x)
	else:
		_create(skeleton, bone_map, reads_skin)
	if not handle:
		error = error if error else SinewNative.get_error()
		return
	for bone: int in bones:
		var parent := skeleton.get_bone_parent(bone)
		metres_per_unit.append(size.x * (skeleton.get_bone_global_rest(parent).basis.get_scale().x if parent >= 0 else 1.0))
	info = SinewNative.get_rig_info(handle)
	def = def if def else _describe(skeleton)
	binding = SinewNative.create_binding(handle, frame, bones, metres_per_unit)


# The skeleton's bone for one of Sinew's, or -1.
func find_bone(humanoid_bone: int) -> int:
	var joint: int = info.bones[humanoid_bone].joint
	return bones[joint] if joint >= 0 else -1


# Poses in the skeleton's space, by bone, as the joints' poses in their parents.
func to_joints(skeleton: Skeleton3D, global_poses: Array[Transform3D]) -> Array[Transform3D]:
	var placed: Array[Transform3D] = []
	var local: Array[Transform3D] = []
	for bone: int in bones:
		var parent := skeleton.get_bone_parent(bone)
		var pose := frame * global_poses[bone]
		placed.append(Transform3D(Basis(pose.basis.get_rotation_quaternion()), pose.origin))
		local.append(placed[joints[parent]].inverse() * placed[-1] if parent >= 0 else placed[-1])
	return local


# A joint's pose in its parent as its bone's, with no scale.
func to_bone(joint: int, local: Transform3D) -> Transform3D:
	if info.joints[joint].parent < 0:
		local = frame.orthonormalized().inverse() * local
	return Transform3D(local.basis, local.origin / metres_per_unit[joint])


func _add_joint(skeleton: Skeleton3D, bone: int) -> void:
	if bone >= 0 and joints[bone] < 0:
		_add_joint(skeleton, skeleton.get_bone_parent(bone))
		joints[bone] = bones.size()
		bones.append(bone)


func _describe(skeleton: Skeleton3D) -> Dictionary:
	var rests: Array[Transform3D] = []
	for bone: int in bones.size():
		rests.append(skeleton.get_bone_global_rest(bone))
	var described: Array[Dictionary] = []
	for rest: Transform3D in to_joints(skeleton, rests):
		var bone := bones[described.size()]
		var parent := skeleton.get_bone_parent(bone)
		described.append({name = skeleton.get_bone_name(bone), parent = joints[parent] if parent >= 0 else -1, rest = rest})
	return {joints = described, joint_count = described.size()}


# Godot's humanoid profile has Sinew's names, with a capital.
func _read_map(skeleton: Skeleton3D, bone_map: BoneMap) -> Array:
	var mapped := []
	for humanoid_bone: int in SinewNative.BONE_COUNT:
		var key: String = SinewNative.get_bone_name(humanoid_bone)
		key = key[0].to_upper() + key.substr(1)
		var bone := -1
		if bone_map.profile and bone_map.profile.find_bone(key) >= 0:
			bone = skeleton.find_bone(bone_map.get_skeleton_bone_name(key))
		mapped.append(joints[bone] if bone >= 0 else -1)
	return mapped


func _create(skeleton: Skeleton3D, bone_map: BoneMap, reads_skin: bool) -> void:
	var mapped: Array = _read_map(skeleton, bone_map) if bone_map else SinewNative.infer_bones(_describe(skeleton))
	if mapped.is_empty():
		return
	if -1 not in [mapped[SinewNative.BONE_HEAD], mapped[SinewNative.BONE_LEFT_FOOT]]:
		var rise := (skeleton.get_bone_global_rest(bones[mapped[SinewNative.BONE_HEAD]]).origin
				- skeleton.get_bone_global_rest(bones[mapped[SinewNative.BONE_LEFT_FOOT]]).origin)
		var up := Vector3.ZERO
		up[rise.abs().max_axis_index()] = 1 if rise[rise.abs().max_axis_index()] >= 0 else -1
		frame = Transform3D(Basis(Quaternion(up, Vector3.UP))) * frame
	def = _describe(skeleton)
	def.bone_joints = mapped
	if reads_skin:
		def.skin = _read_skin(skeleton)
	handle = SinewNative.create_rig(def)


func _read_skin(skeleton: Skeleton3D) -> Dictionary:
	var skin := {vertices = PackedByteArray(), indices = PackedInt32Array(), vertex_count = 0}
	var family := skeleton.get_parent() if skeleton.get_parent() else skeleton
	for node: MeshInstance3D in family.find_children("", "MeshInstance3D", true, false):
		if node.mesh is not ArrayMesh or not node.visible or node.get_node_or_null(node.skeleton) != skeleton:
			continue
		var binds := node.skin if node.skin else skeleton.create_skin_from_rest_transforms()
		var to_rest: Array[Transform3D] = []
		var bound: PackedInt32Array
		for bind: int in binds.get_bind_count():
			var bone := skeleton.find_bone(binds.get_bind_name(bind)) if binds.get_bind_name(bind) else binds.get_bind_bone(bind)
			bone = clampi(bone, 0, bones.size() - 1)
			to_rest.append(frame * skeleton.get_bone_global_rest(bone) * binds.get_bind_pose(bind))
			bound.append(joints[bone])
		for surface: int in node.mesh.get_surface_count():
			if (node.mesh as ArrayMesh).surface_get_primitive_type(surface) == Mesh.PRIMITIVE_TRIANGLES:
				_add_surface(skin, node.mesh.surface_get_arrays(surface), to_rest, bound)
	skin.index_count = len(skin.indices)
	return skin


static func _add_surface(skin: Dictionary, arrays: Array, to_rest: Array[Transform3D], bound: PackedInt32Array) -> void:
	if not arrays[Mesh.ARRAY_BONES] or not arrays[Mesh.ARRAY_WEIGHTS]:
		return
	var count := len(arrays[Mesh.ARRAY_VERTEX])
	var order: PackedInt32Array = arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else PackedInt32Array(range(count))
	var indices: PackedInt32Array = skin.indices
	var first: int = skin.vertex_count
	# Backward, since Godot's triangles are clockwise.
	for index: int in range(order.size() - 1, -1, -1):
		indices.append(first + order[index])
	skin.vertices += SinewNative.pack_skin(arrays[Mesh.ARRAY_VERTEX], arrays[Mesh.ARRAY_NORMAL], arrays[Mesh.ARRAY_BONES],
			arrays[Mesh.ARRAY_WEIGHTS], to_rest, bound)
	skin.indices = indices
	skin.vertex_count += count

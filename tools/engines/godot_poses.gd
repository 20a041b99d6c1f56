# Imports files into Godot, and writes where their bones and vertices are at some times. See tools/check-engines.
# Usage: godot --headless --script godot_poses.gd -- CLIP TIMES FILE...
extends SceneTree


func _initialize() -> void:
	var words: PackedStringArray = OS.get_cmdline_user_args()
	for path: String in words.slice(2):
		await measure(path, words[0], words[1].split_floats(","))
	quit()


func measure(path: String, clip: String, times: PackedFloat64Array) -> void:
	var is_fbx: bool = path.ends_with(".fbx")
	var document: GLTFDocument = FBXDocument.new() if is_fbx else GLTFDocument.new()
	var state: GLTFState = FBXState.new() if is_fbx else GLTFState.new()
	if document.append_from_file(path, state) != OK:
		return
	var scene: Node = document.generate_scene(state)
	root.add_child(scene)
	var player: AnimationPlayer = scene.find_children("*", "AnimationPlayer", true, false)[0]
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	player.play(clip)
	var poses: Array[Dictionary] = []
	for time: float in times:
		await process_frame
		player.seek(time, true)
		# What hangs from a bone follows it in the next frame.
		await process_frame
		await process_frame
		poses.append({"bones": read_bones(scene), "nodes": read_nodes(scene), "vertices": read_vertices(scene)})
	FileAccess.open(path + ".godot.json", FileAccess.WRITE).store_string(JSON.stringify(poses))
	scene.free()


func as_list(point: Vector3) -> Array[float]:
	return [point.x, point.y, point.z]


func read_bones(scene: Node) -> Dictionary:
	var bones: Dictionary = {}
	for skeleton: Skeleton3D in scene.find_children("*", "Skeleton3D", true, false):
		for bone: int in skeleton.get_bone_count():
			var pose: Transform3D = skeleton.global_transform * skeleton.get_bone_global_pose(bone)
			bones[skeleton.get_bone_name(bone)] = as_list(pose.origin)
	return bones


func read_nodes(scene: Node) -> Dictionary:
	var nodes: Dictionary = {}
	for node: Node3D in scene.find_children("*", "Node3D", true, false):
		nodes[node.name] = as_list(node.global_position)
	return nodes


func bind_transforms(skeleton: Skeleton3D, skin: Skin) -> Array[Transform3D]:
	var transforms: Array[Transform3D] = []
	for bind: int in skin.get_bind_count():
		var name: String = skin.get_bind_name(bind)
		var bone: int = skeleton.find_bone(name) if name else skin.get_bind_bone(bind)
		transforms.append(skeleton.global_transform * skeleton.get_bone_global_pose(bone) * skin.get_bind_pose(bind))
	return transforms


# A headless Godot skins nothing, so this does it, from the skin as Godot imported it.
func read_vertices(scene: Node) -> Array[Array]:
	var out: Array[Array] = []
	for node: Node3D in scene.find_children("*", "Node3D", true, false):
		if not (node is MeshInstance3D or node is ImporterMeshInstance3D):
			continue
		var mesh: Mesh = node.mesh if node is MeshInstance3D else node.mesh.get_mesh()
		var binds: Array[Transform3D] = []
		if node.skin:
			binds = bind_transforms(node.get_node(node.skeleton if node is MeshInstance3D else node.skeleton_path), node.skin)
		for surface: int in mesh.get_surface_count():
			out.append_array(skin_surface(mesh.surface_get_arrays(surface), binds, node.global_transform))
	return out


func skin_surface(arrays: Array, binds: Array[Transform3D], rigid: Transform3D) -> Array[Array]:
	var out: Array[Array] = []
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var width: int = arrays[Mesh.ARRAY_BONES].size() / points.size() if binds else 0
	for index: int in points.size():
		var point: Vector3 = Vector3.ZERO if width else rigid * points[index]
		for at: int in range(index * width, (index + 1) * width):
			point += arrays[Mesh.ARRAY_WEIGHTS][at] * (binds[arrays[Mesh.ARRAY_BONES][at]] * points[index])
		out.append(as_list(point))
	return out

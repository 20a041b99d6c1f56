extends RefCounted
# Shows a simulated body to Godot: its pose on a Skeleton3D, and hitboxes for rays, areas and character bodies.

const Mirror := preload("mirror.gd")
const Rig := preload("rig.gd")

var pose: PackedByteArray
var scale := 1.0
var hitbox_layer := 0

var _earlier: PackedByteArray
var _frame := 0
var _rig: SinewHandle
var _mirror: Mirror
var _hitboxes: Dictionary[int, RID]
var _replaced: Array[RID]
var _shapes: Array[Shape3D]


func _init(rig: SinewHandle, rig_scale: float, mirror: Mirror) -> void:
	_rig = rig
	scale = rig_scale
	_mirror = mirror


func close() -> void:
	_remove_hitboxes()
	for body: RID in _replaced:
		_mirror.heed(body)
	_replaced.clear()


# A character may already have a capsule that carries it, or Godot's own ragdoll. Those would fight with its new body.
func replace_bodies(root: Node) -> void:
	var family := root.find_children("", "PhysicsBody3D", true, false)
	while root:
		family.append(root)
		root = root.get_parent()
	for node: Node in family:
		if node is CharacterBody3D or node is PhysicalBone3D:
			_replaced.append((node as PhysicsBody3D).get_rid())
			_mirror.ignore(_replaced[-1])


func _remove_hitboxes() -> void:
	for hitbox: RID in _hitboxes.values():
		_mirror.remove_hitbox(hitbox)
		PhysicsServer3D.free_rid(hitbox)
	_hitboxes.clear()
	_shapes.clear()


# A jump is not interpolated.
func set_pose(next: PackedByteArray, is_jump := false) -> void:
	_earlier = next if is_jump or pose.is_empty() else pose
	pose = next
	_frame = Engine.get_physics_frames()
	if _hitboxes:
		SinewNative.place_hitboxes(_rig, pose, scale, _hitboxes)


# Queries name `collider` as what they hit. A layer of 0 has no hitboxes.
func set_hitboxes(collider: Node3D, layer: int) -> void:
	_remove_hitboxes()
	hitbox_layer = layer
	if layer == 0 or pose.is_empty():
		return
	var bones: Array = SinewNative.get_rig_info(_rig).bones
	for bone: int in SinewNative.BODY_BONE_COUNT:
		if bone not in [SinewNative.BONE_NECK, SinewNative.BONE_LEFT_SHOULDER, SinewNative.BONE_RIGHT_SHOULDER,
				SinewNative.BONE_LEFT_TOES, SinewNative.BONE_RIGHT_TOES]:
			_hitboxes[bone] = _create_hitbox(bones[bone], collider, layer)
	SinewNative.place_hitboxes(_rig, pose, scale, _hitboxes)
	for hitbox: RID in _hitboxes.values():
		PhysicsServer3D.body_set_mode(hitbox, PhysicsServer3D.BODY_MODE_KINEMATIC)
		PhysicsServer3D.body_set_space(hitbox, collider.get_world_3d().space)
		_mirror.add_hitbox(hitbox)


func get_hitboxes() -> Array[RID]:
	return _hitboxes.values()


# Godot interpolates nodes and not bones, so the pose is blended here, against where the skeleton is drawn.
func write(rig: Rig, skeleton: Skeleton3D) -> void:
	var share := 1.0
	var placement := skeleton.global_transform
	if skeleton.get_tree().physics_interpolation and not Engine.is_in_physics_frame():
		placement = skeleton.get_global_transform_interpolated()
		share = Engine.get_physics_interpolation_fraction() if _frame == Engine.get_physics_frames() else 1.0
	SinewNative.write_skeleton(rig.binding, skeleton, placement, _earlier, pose, share, scale)


func _create_hitbox(bone: Dictionary, collider: Node3D, layer: int) -> RID:
	var start: Vector3 = bone.capsule_start_m * scale
	var axis: Vector3 = bone.capsule_end_m * scale - start
	var capsule := CapsuleShape3D.new()
	capsule.radius = bone.capsule_radius_m * scale
	capsule.height = axis.length() + 2 * capsule.radius
	_shapes.append(capsule)
	var turn := Quaternion.IDENTITY if axis.is_zero_approx() else Quaternion(Vector3.UP, axis.normalized())
	var hitbox := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(hitbox, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(hitbox, capsule.get_rid(), Transform3D(Basis(turn), start + axis / 2))
	PhysicsServer3D.body_set_collision_layer(hitbox, layer)
	PhysicsServer3D.body_set_collision_mask(hitbox, 0)
	for body: RID in _replaced:
		PhysicsServer3D.body_add_collision_exception(hitbox, body)
	PhysicsServer3D.body_attach_object_instance_id(hitbox, collider.get_instance_id())
	return hitbox

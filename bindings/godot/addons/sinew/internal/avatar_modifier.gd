extends SkeletonModifier3D
# Puts a player's pose on its skeleton.

const BodyView := preload("body_view.gd")
const Rig := preload("rig.gd")

var rig: Rig
var view: BodyView
var hides_head := true


func _process_modification_with_delta(_delta: float) -> void:
	var skeleton := get_skeleton()
	if not view or view.pose.is_empty() or skeleton.get_bone_count() != rig.bones.size():
		return
	view.write(rig, skeleton)
	if hides_head:
		skeleton.set_bone_pose_scale(rig.find_bone(SinewNative.BONE_HEAD), Vector3.ONE * 0.001)

extends "case.gd"
# The same mannequin falls down stairs as a SinewFigure, and as PhysicalBone3Ds with the same limbs and masses.

const Rig := preload("res://addons/sinew/internal/rig.gd")
const DROPS := 8
const SECONDS := 12
const RESTING_SPEED := 0.03
# Each bone that has a body, and the one that it hangs from.
const PARENTS := {"hips": "", "spine": "hips", "chest": "spine", "head": "chest", "UpperLeg": "hips", "LowerLeg": "UpperLeg",
		"Foot": "LowerLeg", "UpperArm": "chest", "LowerArm": "UpperArm", "Hand": "LowerArm"}


func list_links() -> Dictionary:
	var names := range(SinewNative.BODY_BONE_COUNT).map(func(bone: int) -> String: return SinewNative.get_bone_name(bone))
	var links := {}
	for part: String in PARENTS:
		for side: String in [""] if part in names else ["left", "right"]:
			links[names.find(side + part)] = maxi(names.find(PARENTS[part]), names.find(side + PARENTS[part]))
	return links


# Cones and hinges with human ranges, and enough damping to help it settle.
func add_physical_bones(skeleton: Skeleton3D, rig: Rig) -> Dictionary:
	var simulator := PhysicalBoneSimulator3D.new()
	skeleton.add_child(simulator)
	var bodies := {}
	var links := list_links()
	var shares: float = links.keys().reduce(func(sum: float, bone: int) -> float: return sum + rig.info.bones[bone].mass_share, 0.0)
	for bone: int in links:
		var limb: Dictionary = rig.info.bones[bone]
		var title: String = SinewNative.get_bone_name(bone)
		var axis: Vector3 = limb.capsule_end_m - limb.capsule_start_m
		var middle: Vector3 = limb.capsule_start_m + axis / 2
		var holder := CollisionShape3D.new()
		holder.shape = CapsuleShape3D.new()
		holder.shape.radius = limb.capsule_radius_m
		holder.shape.height = axis.length() + 2 * limb.capsule_radius_m
		holder.quaternion = Quaternion(Vector3.UP, axis.normalized()) if axis else Quaternion.IDENTITY
		var body := PhysicalBone3D.new()
		body.add_child(holder)
		body.set("bone_name", skeleton.get_bone_name(rig.find_bone(bone)))
		body.mass = rig.info.mass_kg * limb.mass_share / shares
		body.friction = 0.6
		body.angular_damp = 2
		body.body_offset = Transform3D(Basis.IDENTITY, middle)
		var is_hinge := "Lower" in title
		var along := Vector3.UP if bone <= SinewNative.BONE_HEAD else middle.normalized()
		var turn := Quaternion(Vector3.RIGHT, along)
		if is_hinge:
			turn = Quaternion(Vector3.BACK, Vector3.RIGHT if "Leg" in title else Vector3.UP if "left" in title else Vector3.DOWN)
		body.joint_offset = Transform3D(Basis(turn), -middle)
		body.joint_type = PhysicalBone3D.JOINT_TYPE_NONE if links[bone] < 0 else PhysicalBone3D.JOINT_TYPE_HINGE if is_hinge else PhysicalBone3D.JOINT_TYPE_CONE
		var limits := {angular_limit_enabled = true, angular_limit_lower = 0, angular_limit_upper = 140,
				swing_span = 80 if "Upper" in title else 35, twist_span = 30}
		for key: String in limits:
			body.set("joint_constraints/" + key, limits[key])
		# Its own limbs overlap as built, so they do not collide.
		body.collision_layer = 2
		simulator.add_child(body)
		bodies[bone] = body
	simulator.physical_bones_start_simulation()
	return bodies


# Its worst joint gap, and the time after which nothing moves.
func drop(is_sinew: bool, number: int) -> Array:
	var place := Transform3D(Basis.from_euler(Vector3(0.4 + 0.35 * number, 0.9 * number, 0)), Vector3(0, 3.2, 0.1 * number))
	var figure := add_figure(place, SinewFigure.Mode.LIMP)
	var skeleton := figure.get_skeleton()
	var rig := Rig.new(skeleton, null)
	var bodies := {}
	if not is_sinew:
		figure.free()
		figure = null
		bodies = add_physical_bones(skeleton, rig)
	await wait(0.03)
	var get_pose := func(bone: int) -> Transform3D:
		if not is_sinew:
			return PhysicsServer3D.body_get_state(bodies[bone].get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM)
		var ragdoll: Dictionary = SinewNative.get_ragdoll(figure._world._handle, figure._id)
		return SinewNative.get_body(figure._world._handle, ragdoll.bodies[ragdoll.bone_bodies[bone]]).pose
	# The pivots of the limbs, in both their bodies, while it still falls as one piece.
	var links := list_links()
	var pivots := {}
	var fallen: Vector3 = Vector3.DOWN * ((place * rig.info.bones[SinewNative.BONE_HIPS].position_m).y - (await get_drawn_bone(skeleton, 0)).origin.y)
	for bone: int in links:
		if bone > SinewNative.BONE_HEAD and "UpperArm" not in SinewNative.get_bone_name(bone):
			var pivot: Vector3 = place * rig.info.bones[bone].position_m + fallen
			pivot = get_pose.call(bone) * (bodies[bone].joint_offset.origin if bodies else get_pose.call(bone).inverse() * pivot)
			pivots[bone] = [get_pose.call(bone).inverse() * pivot, get_pose.call(links[bone]).inverse() * pivot]
	var worst := 0.0
	var rest_time := 0.0
	var last := {}
	for frame: int in SECONDS * 90:
		await get_tree().physics_frame
		for bone: int in links:
			var pose: Transform3D = get_pose.call(bone)
			if pivots.has(bone):
				worst = maxf(worst, (pose * pivots[bone][0]).distance_to(get_pose.call(links[bone]) * pivots[bone][1]))
			if pose.origin.distance_to(last.get(bone, Vector3.INF)) * 90 > RESTING_SPEED:
				rest_time = (frame + 1) / 90.0
			last[bone] = pose.origin
	check(last[SinewNative.BONE_HIPS].y > 0 and last[SinewNative.BONE_HIPS].y < 2, "it lies on the stairs")
	skeleton.free()
	return [1000 * worst, rest_time]


func test_ragdolls() -> void:
	add_floor()
	for step: int in 8:
		add_block(Vector3(8, 0.2 * step + 0.2, 0.3), Vector3(0, 0.1 * step + 0.1, 0.3 * step - 1.5))
	for is_sinew: bool in [true, false]:
		var columns := [[], []]
		for number: int in DROPS:
			var figures := await drop(is_sinew, number)
			columns[0].append(figures[0])
			columns[1].append(figures[1])
		columns[0].sort()
		columns[1].sort()
		print("  %s: worst joint gap, mm: median %.1f, greatest %.1f; time to rest, s: median %.1f, greatest %.1f; never at rest: %d" % [
				"SinewFigure" if is_sinew else "PhysicalBone3D", columns[0][DROPS >> 1], columns[0][-1], columns[1][DROPS >> 1],
				columns[1][-1], columns[1].count(float(SECONDS))])

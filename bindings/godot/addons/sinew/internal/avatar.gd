extends RefCounted
# What a player is seen as: the game's skeleton, a mannequin, or nothing.

const BodyView := preload("body_view.gd")
const Modifier := preload("avatar_modifier.gd")
const Rig := preload("rig.gd")

# The proportions of the player's body.
var rig: SinewHandle

var _player: SinewPlayer
var _modifier: Modifier
var _mannequin: SinewMannequin
# The instance id of the game's skeleton, where that is what is posed.
var _worn := 0


func _init(player: SinewPlayer) -> void:
	_player = player
	var skeleton := find_skeleton(player)
	var posed := Rig.new(skeleton, player.bone_map) if skeleton else null
	if posed and posed.handle:
		_worn = skeleton.get_instance_id()
	elif posed:
		push_warning("%s cannot pose %s: %s" % [player.get_path(), skeleton.name, posed.error])
		posed = null
	if not posed and player.show_mannequin:
		_mannequin = SinewMannequin.new()
		player.add_child(_mannequin, false, Node.INTERNAL_MODE_BACK)
		skeleton = _mannequin
		posed = Rig.new(skeleton, null)
	if posed:
		_modifier = Modifier.new()
		_modifier.rig = posed
		skeleton.add_child(_modifier, false, Node.INTERNAL_MODE_FRONT)
	rig = posed.handle if posed else SinewNative.create_mannequin("adult", 0)


static func find_skeleton(player: SinewPlayer, passed_over: Skeleton3D = null) -> Skeleton3D:
	if is_instance_valid(player.skeleton):
		return player.skeleton
	for found: Skeleton3D in player.find_children("", "Skeleton3D", true, false):
		if found != passed_over and not found.is_queued_for_deletion():
			return found
	return null


static func list_faults(player: SinewPlayer) -> PackedStringArray:
	var skeleton := find_skeleton(player)
	if not skeleton:
		return [] if player.show_mannequin else ["There is no Skeleton3D, so the player has no visible body."]
	var posed := Rig.new(skeleton, player.bone_map, false)
	return [] if posed.handle else ["The skeleton cannot be posed: %s" % posed.error]


func close() -> void:
	for helper: Variant in [_modifier, _mannequin]:
		if is_instance_valid(helper):
			helper.queue_free()


# Whether its skeleton has gone, or a humanoid has come to replace the mannequin. A prop's skeleton changes nothing.
func is_outdated() -> bool:
	if _worn:
		var worn := instance_from_id(_worn) as Skeleton3D
		return not worn or not (worn == _player.skeleton or _player.is_ancestor_of(worn))
	var found := find_skeleton(_player, _mannequin if is_instance_valid(_mannequin) else null)
	return found != null and Rig.new(found, _player.bone_map, false).handle != null


func show(view: BodyView) -> void:
	if is_instance_valid(_modifier):
		_modifier.view = view
		_modifier.hides_head = _player.hide_head

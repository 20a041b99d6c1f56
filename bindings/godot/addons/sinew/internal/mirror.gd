extends RefCounted
# Keeps copies of the bodies that are near a character. It finds them with Godot's own queries, so it needs no set-up, it
# sees bodies that have no node of their own, and the rest of the level costs nothing.

const Copy := preload("copy.gd")
const Layers := preload("layers.gd")

# The regions reach far enough for new bodies to be looked for only on every third frame.
const FRAMES_PER_SURVEY := 3
# How many known bodies are checked for changes in each survey.
const CHECKS_PER_SURVEY := 3
const HITS_PER_QUERY := 16
const FORGET_AFTER_MSEC := 60000
const TOUCHING := 0.05

var layers := Layers.new()
var grab_mask := 0xFFFFFFFF
# Something has appeared that needs its surroundings at once.
var is_survey_due := false

var _world: SinewHandle
var _exchange: SinewHandle
var _space: RID
var _copies: Dictionary[RID, Copy]
var _by_id: Dictionary[int, Copy]
var _changed: Dictionary[RID, bool]
var _regripped: Dictionary[int, bool]
# The present copies, in the order of their next check. Queries pass over them until then.
var _known: Array[RID]
# Present too, but looked for on every frame: they move, and their RIDs may be freed at any time.
var _unsure: Array[RID]
# Hitboxes, the bodies that a character replaces, and soft bodies.
var _ignored: Array[RID]
var _hitboxes: Array[RID]
var _step_count := 0
var _to_sweep: Array[RID]
var _query := PhysicsShapeQueryParameters3D.new()
var _boxes: Dictionary[Vector3, BoxShape3D]


func _init(world: SinewHandle, space: RID) -> void:
	_world = world
	_space = space
	_exchange = SinewNative.create_exchange(world)


func close() -> void:
	for copy: Copy in _copies.values():
		_drop(copy)


# `list_regions` gives an Array[AABB] of where bodies are needed.
func step(delta: float, list_regions: Callable) -> void:
	for rid: RID in _changed.keys():
		_follow_change(_copies.get(rid))
	_changed.clear()
	if _regripped:
		for copy: Copy in _copies.values():
			if _regripped.has(copy.node_id):
				copy.apply_grips()
		_regripped.clear()
	if _step_count % FRAMES_PER_SURVEY == 0 or _unsure or is_survey_due:
		is_survey_due = false
		_survey(_merge(list_regions.call()))
		_sweep()
	SinewNative.step_exchange(_exchange, delta)
	_step_count += 1


# The node's copy, made present wherever it is. Null for what has no body of its own.
func fetch(node: Node) -> Copy:
	if node is not PhysicsBody3D or not node.is_inside_tree():
		return null
	var copy := _copy_for((node as PhysicsBody3D).get_rid(), node)
	copy.fetched_step = _step_count
	_update(copy)
	return copy


# Builds a large shape ahead of time, so that walking up to it causes no hitch.
func prepare(node: PhysicsBody3D) -> void:
	if not _copies.has(node.get_rid()):
		var copy := fetch(node)
		_park(copy)
		copy.parked_msec = -1


func get_copy(id: int) -> Copy:
	return _by_id.get(id)


func note_new_grips(node_id: int) -> void:
	_regripped[node_id] = true


# Mirrors a place before a character has come to it.
func look_at(region: AABB) -> void:
	_adopt(_find_bodies([region]))


func ignore(rid: RID) -> void:
	_ignored.append(rid)
	if _copies.has(rid):
		_drop(_copies[rid])


func heed(rid: RID) -> void:
	_ignored.erase(rid)


# Sinew already solves a character against each rigid body, so Godot must not do so again.
func add_hitbox(hitbox: RID) -> void:
	ignore(hitbox)
	_hitboxes.append(hitbox)
	for copy: Copy in _copies.values():
		if copy.is_excepted:
			PhysicsServer3D.body_add_collision_exception(hitbox, copy.rid)


func remove_hitbox(hitbox: RID) -> void:
	heed(hitbox)
	_hitboxes.erase(hitbox)


func _copy_for(rid: RID, collider: Object) -> Copy:
	if not _copies.has(rid):
		_copies[rid] = Copy.new(rid, collider, _world, _exchange, layers, _changed)
	return _copies[rid]


func _follow_change(copy: Copy) -> void:
	if not copy:
		return
	var node := copy.get_node()
	if not node or not node.is_inside_tree() or node.get_world_3d().space != _space:
		_drop(copy)
	elif copy.is_owned and copy.is_present:
		_update(copy)


func _update(copy: Copy) -> void:
	if copy.is_owned and not PhysicsServer3D.body_get_space(copy.rid).is_valid():
		_park(copy)
		return
	var old_id := copy.id
	var is_new := copy.update(grab_mask)
	if copy.id != old_id:
		_by_id.erase(old_id)
	_known.erase(copy.rid)
	_unsure.erase(copy.rid)
	(_known if copy.is_owned or copy.motion == SinewNative.STATIC else _unsure).append(copy.rid)
	_set_excepted(copy, copy.id != 0 and copy.motion == SinewNative.DYNAMIC)
	if not is_new:
		return
	_by_id[copy.id] = copy
	if copy.is_owned:
		for other: PhysicsBody3D in (copy.get_node() as PhysicsBody3D).get_collision_exceptions():
			var partner := fetch(other)
			if partner and partner.id:
				SinewNative.ignore_pair(_world, copy.id, partner.id, true)


func _set_excepted(copy: Copy, is_excepted: bool) -> void:
	if copy.is_excepted == is_excepted:
		return
	copy.is_excepted = is_excepted
	for hitbox: RID in _hitboxes:
		if is_excepted:
			PhysicsServer3D.body_add_collision_exception(hitbox, copy.rid)
		else:
			PhysicsServer3D.body_remove_collision_exception(hitbox, copy.rid)


func _park(copy: Copy) -> void:
	_known.erase(copy.rid)
	_unsure.erase(copy.rid)
	_set_excepted(copy, false)
	copy.park()


func _drop(copy: Copy) -> void:
	_park(copy)
	_copies.erase(copy.rid)
	_by_id.erase(copy.id)
	copy.destroy(false)


# A query costs much the same whatever its size, so boxes that mostly overlap become one.
static func _merge(regions: Array[AABB]) -> Array[AABB]:
	var merged: Array[AABB] = []
	for region: AABB in regions:
		var index := 0
		while index < merged.size() and merged[index].merge(region).get_volume() > merged[index].get_volume() + region.get_volume():
			index += 1
		if index < merged.size():
			merged[index] = merged[index].merge(region)
		else:
			merged.append(region)
	return merged


func _survey(regions: Array[AABB]) -> void:
	var due: Array[RID] = _known.slice(0, CHECKS_PER_SURVEY)
	_known = _known.slice(due.size())
	due.append_array(_unsure)
	var found := _find_bodies(regions)
	_adopt(found)
	for rid: RID in due:
		if not found.has(rid) and _copies.has(rid):
			_check_missing(_copies[rid], regions)


func _adopt(found: Dictionary[RID, Object]) -> void:
	for rid: RID in found:
		if found[rid] is SoftBody3D:
			ignore(rid)
		else:
			_update(_copy_for(rid, found[rid]))


# Their colliders, by RID. Jolt gives a hit for each triangle, so a full answer is asked again without what it named.
func _find_bodies(regions: Array[AABB]) -> Dictionary[RID, Object]:
	var found: Dictionary[RID, Object] = {}
	var space := PhysicsServer3D.space_get_direct_state(_space)
	var skipped: Array[RID] = _known + _ignored
	_query.exclude = skipped
	if _boxes.size() > 4 * regions.size() + 16:
		_boxes.clear()
	for region: AABB in regions:
		var size := region.size.ceil()
		if not _boxes.has(size):
			_boxes[size] = BoxShape3D.new()
			_boxes[size].size = size
		_query.shape = _boxes[size]
		_query.transform = Transform3D(Basis.IDENTITY, region.get_center())
		var is_full := true
		while is_full:
			var hits := space.intersect_shape(_query, HITS_PER_QUERY)
			is_full = hits.size() == HITS_PER_QUERY
			for hit: Dictionary in hits:
				found[hit.rid] = hit.collider
			if is_full:
				skipped.append_array(found.keys())
				_query.exclude = skipped
	return found


func _check_missing(copy: Copy, regions: Array[AABB]) -> void:
	var taken: Array = SinewNative.get_taken_bodies(_exchange)
	if copy.is_owned and (copy.pins > 0 or copy.id in taken or copy.fetched_step == _step_count):
		_update(copy)
	elif copy.motion == SinewNative.STATIC and _bears_sleeper(copy, taken, regions):
		_known.erase(copy.rid)
		_known.append(copy.rid)
	else:
		_park(copy)


# A jointed prop stays Sinew's while it sleeps, and then has no region. What it lies on has to stay.
func _bears_sleeper(copy: Copy, taken: Array, regions: Array[AABB]) -> bool:
	var bounds := copy.get_bounds().grow(TOUCHING)
	for id: int in taken:
		var sleeper := _by_id[id].get_bounds()
		if sleeper.intersects(bounds) and not regions.any(func(region: AABB) -> bool: return region.encloses(sleeper)):
			return true
	return false


# One parked copy a survey is forgotten, if it has been away for long.
func _sweep() -> void:
	if _to_sweep.is_empty():
		_to_sweep = _copies.keys()
		return
	var copy: Copy = _copies.get(_to_sweep.pop_back())
	if copy and not copy.is_present and copy.parked_msec >= 0 and Time.get_ticks_msec() > copy.parked_msec + FORGET_AFTER_MSEC:
		if copy.motion != SinewNative.STATIC or copy.get_bounds().get_longest_axis_size() < 10 or not copy.get_node():
			_drop(copy)

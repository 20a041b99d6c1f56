extends RefCounted
# Two bodies meet in Godot when either lists the other's layer, and in Sinew only when both do. So each distinct pair of
# layer and mask gets one of Sinew's 32 layers, and lists those that Godot would have it meet.

signal added

const LIMIT := 32

var _layers: PackedInt64Array
var _masks: PackedInt64Array
var _has_warned := false


# The fields of a def. Give a mask of 0 for a body that nothing can push.
func translate(layer: int, mask: int) -> Dictionary:
	var index := _find(layer, mask)
	# It lists the layers that are not in use yet, so that each later one decides for itself.
	var meets := (1 << LIMIT) - 1
	for other: int in _layers.size():
		if not _meets(_layers[index], _masks[index], other):
			meets &= ~(1 << other)
	return {layers = 1 << index, collides_with = meets}


# Sinew's layers for the bodies that are in any of these of Godot's.
func select(mask: int) -> int:
	var chosen := 0
	for index: int in _layers.size():
		if _layers[index] & mask:
			chosen |= 1 << index
	return chosen


func _meets(layer: int, mask: int, other: int) -> bool:
	return (mask & _layers[other]) != 0 or (layer & _masks[other]) != 0


func _find(layer: int, mask: int) -> int:
	for index: int in _layers.size():
		if _layers[index] == layer and _masks[index] == mask:
			return index
	if _layers.size() < LIMIT:
		_layers.append(layer)
		_masks.append(mask)
		added.emit()
		return _layers.size() - 1
	var nearest := 0
	var fewest := LIMIT + 1
	for index: int in LIMIT:
		var differences := 0
		for other: int in LIMIT:
			differences += int(_meets(layer, mask, other) != _meets(_layers[index], _masks[index], other))
		if differences < fewest:
			nearest = index
			fewest = differences
	if not _has_warned:
		push_warning("Sinew tells %d pairs of collision layer and mask apart. Further ones act as the nearest of those." % LIMIT)
		_has_warned = true
	return nearest

class_name SinewInput
extends RefCounted
## What drives a [SinewPlayer] in one physics frame.
##
## The player fills it from the trackers, or from the mouse and keys, and then emits [signal SinewPlayer.input_read].
## Change it there to add your own controls, or to play a recording. Poses are in the player's own space.

## The pose of a tracker that is lost. The body holds its last pose, and blends back when the tracker returns.
const LOST := Transform3D(Vector3.ZERO, Vector3.ZERO, Vector3.ZERO, Vector3.ZERO)

## The point between the eyes.
var head := LOST
## OpenXR's grip pose of each hand, by [enum SinewPlayer.Hand].
var hands: Array[Transform3D] = [LOST, LOST]
## The point between the hip joints. Its basis is the identity when the person stands upright and faces -Z. This and
## [member feet] are filled once [method SinewPlayer.calibrate_trackers] has succeeded. What is lost is estimated.
var hips := LOST
## The left and the right ankle, likewise.
var feet: Array[Transform3D] = [LOST, LOST]
## How far each hand is closed, from 0 to 1.
var grips: Array[float] = [0.0, 0.0]
## The walking stick: [code]x[/code] is to the right and [code]y[/code] is forward, as the head faces.
var move := Vector2.ZERO
## The turning stick, from -1 to 1. Positive is to the right.
var turn := 0.0
## The player jumps once each time that this turns on.
var jump := false
## From the walking speed at 0 to the sprinting speed at 1.
var sprint := 0.0
## Lowers the view and the body, from 0 to 1.
var crouch := 0.0

var _fingers: Array[Dictionary] = [{}, {}]


# What is left out is lost or at rest, and costs nothing to convert.
func _describe() -> Dictionary:
	var fields := {head = head, hands = hands, grips = grips, move_x = move.x, move_y = move.y, turn = turn, jump = float(jump),
			sprint = sprint, crouch = crouch}
	if _fingers[0] or _fingers[1]:
		fields.fingers = _fingers
	if hips != LOST or feet[0] != LOST or feet[1] != LOST:
		fields.body_trackers = _fill([hips, feet[0], feet[1]])
	return fields


static func _fill(poses: Array[Transform3D]) -> Array[Transform3D]:
	while poses.size() < SinewNative.MAX_BODY_TRACKERS:
		poses.append(LOST)
	return poses.slice(0, SinewNative.MAX_BODY_TRACKERS)

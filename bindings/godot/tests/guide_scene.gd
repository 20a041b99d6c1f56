extends Node3D
# The script that the guide shows.


func _ready() -> void:
	$Player.grab(SinewPlayer.Hand.RIGHT, $Sword)
	$Guard/Skeleton3D/SinewFigure.impacted.connect(_on_guard_struck)


func _on_guard_struck(body: Node3D, _position: Vector3, _normal: Vector3, impulse: float) -> void:
	if body == $Sword and impulse > 3.0:
		$Guard/Skeleton3D/SinewFigure.mode = SinewFigure.Mode.LIMP

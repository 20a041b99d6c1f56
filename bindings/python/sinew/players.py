"""A body from trackers: the physical player, and the poser, which needs no world."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from . import raw
from ._calls import Handle, check
from ._values import ArrayLike, FilePath, Vector, encode, fill, new, numbers_of, read, to_struct, vector
from .bodies import Body, Member, body_or_none
from .errors import BadArgumentError
from .reading import load_rig
from .rigs import BodyPose, Rig

if TYPE_CHECKING:
    from .world import World

_MODES = {value: name[11:].lower() for name, value in vars(raw).items() if name.startswith("SNW_PLAYER_")}
_CONTROLS = ("move_x", "move_y", "turn", "jump", "sprint", "crouch")
_BODY_TRACKERS = ("hips", "left_foot", "right_foot")


@dataclass
class PlayerInput:
    """Trackers in play space, whose floor is y = 0, and the controls. A pose that is None is lost tracking."""

    head: ArrayLike | None = None
    """The point between the eyes."""
    left: ArrayLike | None = None
    """OpenXR's grip pose."""
    right: ArrayLike | None = None
    left_grip: float = 0.0
    right_grip: float = 0.0
    move_x: float = 0.0
    move_y: float = 0.0
    """The stick, from -1 to 1. Positive is forward."""
    turn: float = 0.0
    jump: float = 0.0
    sprint: float = 0.0
    crouch: float = 0.0
    hips: ArrayLike | None = None
    """Midway between the hip joints. `TrackerMounts` makes this and the feet from real trackers."""
    left_foot: ArrayLike | None = None
    """The ankle."""
    right_foot: ArrayLike | None = None

    def _describe(self) -> raw.snw_player_input:
        found = fill(new(raw.snw_player_input), {name: getattr(self, name) for name in ("head", *_CONTROLS)})
        found.grips[:] = self.left_grip, self.right_grip
        for side, hand in enumerate((self.left, self.right)):
            if hand is not None:
                found.hands[side] = to_struct(raw.snw_pose, hand, "a hand")
        return _wear(found, [getattr(self, name) for name in _BODY_TRACKERS])


def _wear(found: raw.snw_player_input, poses: Sequence[ArrayLike | None]) -> raw.snw_player_input:
    if len(poses) > len(found.body_trackers):
        raise BadArgumentError(f"there is room for {len(found.body_trackers)} body trackers, not {len(poses)}")
    for place, pose in enumerate(poses):
        if pose is not None:
            found.body_trackers[place] = to_struct(raw.snw_pose, pose, "a body tracker")
    return found


def _pose_or_none(pose: raw.snw_pose) -> Any:
    numbers = numbers_of(pose)
    return numbers if any(numbers[3:]) else None


def _body_of(found: raw.snw_player_input) -> dict[str, Any]:
    return dict(zip(_BODY_TRACKERS, map(_pose_or_none, found.body_trackers)))


class TrackerMounts:
    """Which device is on the hips and on each foot, and how each is strapped on."""

    def __init__(
        self, head: ArrayLike, devices: Sequence[ArrayLike | None], rig: Rig | None = None, *, stature_m: float = 1.75
    ) -> None:
        """From the poses of someone who stands upright and looks ahead, with the feet under the hips."""
        self._mounts = raw.snw_tracker_mounts()
        standing = _wear(PlayerInput(head)._describe(), devices)
        check(raw.snw_calibrate_trackers, describe_player(rig, {"stature_m": stature_m}), standing, self._mounts)

    def apply(self, trackers: PlayerInput, devices: Sequence[ArrayLike | None]) -> PlayerInput:
        """A copy, with the hips and the feet that these devices give. They come in the order of the calibration."""
        found = _wear(new(raw.snw_player_input), devices)
        check(raw.snw_apply_tracker_mounts, self._mounts, found)
        return replace(trackers, **_body_of(found))


def read_trackers(path: FilePath) -> Iterator[tuple[float, PlayerInput]]:
    """Each row of a tracker CSV, with its time in seconds."""
    file = Handle(raw.snw_tracker_file, raw.snw_close_tracker_file)
    check(raw.snw_open_tracker_file, encode(path), None, file.out)
    time_s, has_row, row = ctypes.c_double(), ctypes.c_bool(), new(raw.snw_player_input)
    while True:
        check(raw.snw_read_tracker_row, file, time_s, row, has_row)
        if not has_row:
            return
        head, left, right = map(_pose_or_none, (row.head, *row.hands))
        grips = {"left_grip": row.grips[0], "right_grip": row.grips[1]}
        yield time_s.value, read(PlayerInput, row, head=head, left=left, right=right, **grips, **_body_of(row))


def describe_player(rig: Rig | None, settings: dict[str, Any]) -> raw.snw_player_def:
    """The def that a player and a poser share."""
    definition = fill(new(raw.snw_player_def), settings)
    if rig:
        definition.rig = rig._handle.pointer
    return definition


@dataclass(frozen=True)
class HandState:
    """Both poses are grip poses, in the world."""

    palm: tuple[float, ...]
    tracked: tuple[float, ...]
    held: Body | None
    effort: float
    """From 0 to 1 of the arm's strength."""
    out_of_reach: bool
    lost: bool


@dataclass(frozen=True)
class PlayerState:
    """After the last tick, in the world."""

    origin: tuple[float, ...]
    """Of play space."""
    view: tuple[float, ...]
    eye: tuple[float, ...]
    chest: tuple[float, ...]
    pelvis: tuple[float, ...]
    left: HandState
    right: HandState
    velocity_m_s: Vector
    ground: Body | None
    mode: str
    """Such as "standing", "climbing" or "swimming"."""
    mass_kg: float


class Player(Member):
    """A body with muscles and weight, which follows its trackers as far as its strength allows."""

    def __init__(self, world: World, identity: Any, rig: Rig | None) -> None:
        """Use `World.add_player`."""
        super().__init__(world, identity)
        self.rig = rig or load_rig("adult")

    def set_input(self, trackers: PlayerInput) -> None:
        """The trackers as they are at the end of the next step. The body appears under the first valid head pose."""
        self._call(raw.snw_set_player_input, trackers._describe())

    def tune(self, **settings: Any) -> None:
        """Changes fields of snw_player_tuning, such as `jump_height_m`."""
        self._call(raw.snw_tune_player, fill(self._get(raw.snw_get_player_tuning, raw.snw_player_tuning), settings))

    def move(self, origin_m: ArrayLike, yaw_rad: float = 0.0) -> None:
        """Moves play space. Raises `NoRoomError` where the body would not fit."""
        self._call(raw.snw_move_player, vector(origin_m), yaw_rad)

    def state(self) -> PlayerState:
        """Where its main parts are, and what it holds and stands on."""
        info = self._get(raw.snw_get_player, raw.snw_player_info)
        left, right = (read(HandState, hand, held=body_or_none(self.world, hand.held)) for hand in info.hands)
        ground = body_or_none(self.world, info.ground)
        return read(PlayerState, info, left=left, right=right, ground=ground, mode=_MODES[info.mode])

    def pose(self) -> BodyPose:
        """The whole body, with legs and fingers."""
        pose = raw.snw_body_pose()
        self._call(raw.snw_get_player_pose, pose)
        return BodyPose._read(pose, self.rig, self._get(raw.snw_get_player, raw.snw_player_info).rig_scale)

    def destroy(self) -> None:
        """Takes it out of the world."""
        self._call(raw.snw_destroy_player)


class Poser:
    """Estimates a whole body from its trackers, with no physics."""

    def __init__(self, rig: Rig | None = None, *, stature_m: float = 1.75, seated: bool = False) -> None:
        """`stature_m` is the person's. The rig, by default the adult mannequin, is scaled to it."""
        self.rig = rig or load_rig("adult")
        self._lock = threading.Lock()
        self._handle = Handle(raw.snw_poser, raw.snw_destroy_poser, self.rig._handle)
        definition = describe_player(rig, {"stature_m": stature_m, "seated": seated})
        check(raw.snw_create_poser, definition, None, self._handle.out)

    def update(self, trackers: PlayerInput, elapsed_s: float) -> BodyPose:
        """Advances, and gives the body in play space."""
        pose, scale = raw.snw_body_pose(), ctypes.c_double()
        with self._lock:
            check(raw.snw_update_poser, self._handle, trackers._describe(), elapsed_s, pose, scale)
        return BodyPose._read(pose, self.rig, scale.value)

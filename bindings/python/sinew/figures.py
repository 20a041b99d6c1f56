"""The characters that no person drives: ragdolls and walkers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import raw
from ._values import ArrayLike, Vector, fill, index_of, new, read, to_struct, vector
from .bodies import Body, Member, body_or_none
from .clips import Clip
from .rigs import BodyPose, Rig
from .skeleton import BONES

if TYPE_CHECKING:
    from .world import World

_MODES = {name[12:].lower(): value for name, value in vars(raw).items() if name.startswith("SNW_RAGDOLL_")}
_BALANCES = {value: name[12:].lower() for name, value in vars(raw).items() if name.startswith("SNW_BALANCE_")}


def ragdoll_mode(name: str) -> int:
    """The snw_ragdoll_mode of that name."""
    return int(list(_MODES.values())[index_of(list(_MODES), name, "a ragdoll's mode")])


@dataclass(frozen=True)
class RagdollState:
    """All but the first two are zero unless it is balanced."""

    awake: bool
    clip_time_s: float
    balance: str
    """One of "none", "steady", "staggering", "falling", "fallen" and "getting_up"."""
    catching_step_count: int
    help_n_m: float
    """The torque that helped it in the last tick."""
    help_limit_n_m: float
    """The most that its contacts allowed."""


class Ragdoll(Member):
    """A rig's bones as jointed bodies: "limp", "powered" by muscles, "keyframed", or "balanced" on its own feet."""

    def __init__(self, world: World, identity: Any, rig: Rig) -> None:
        """Use `World.add_ragdoll`."""
        super().__init__(world, identity)
        self.rig = rig

    def pose(self) -> BodyPose:
        """The whole body, in the world."""
        pose = raw.snw_body_pose()
        self._call(raw.snw_get_ragdoll_pose, pose)
        return BodyPose._read(pose, self.rig)

    def _body_index(self, bone: str) -> int:
        return int(self._get(raw.snw_get_ragdoll, raw.snw_ragdoll_info).bone_bodies[index_of(BONES, bone, "a bone")])

    def body(self, bone: str) -> Body:
        """The body that carries one of `BONES`, as to push it."""
        with self.world._lock:
            return Body(self.world, self._get(raw.snw_get_ragdoll, raw.snw_ragdoll_info).bodies[self._body_index(bone)])

    def set_mode(self, mode: str) -> None:
        """It keeps its pose and velocity."""
        self._call(raw.snw_set_ragdoll_mode, ragdoll_mode(mode))

    def set_strength(self, strength: float, bone: str = "hips") -> None:
        """Scales the muscles above that bone and all below it. 0 is limp, and 1 is as built."""
        with self.world._lock:
            self._call(raw.snw_set_ragdoll_strength, self._body_index(bone), strength)

    def drive(self, target: BodyPose, duration_s: float) -> None:
        """The posture to reach in that time, in place of any clip."""
        self._call(raw.snw_drive_ragdoll_pose, target._describe(), duration_s)

    def play(self, clip: Clip | None = None, **settings: Any) -> None:
        """Fades to a clip, or changes how the present one plays. `settings` are of snw_playback_def."""
        definition = fill(new(raw.snw_playback_def), settings)
        if clip:
            definition.clip = clip._handle.pointer
        self.world._borrow(clip)
        self._call(raw.snw_play_ragdoll_clip, definition)

    def steer(self, heading: ArrayLike = (0, 0, 0), pace: float = 1.0) -> None:
        """Turns a balanced one to face along `heading`, unless that is zero. `pace` multiplies its speed."""
        self._call(raw.snw_steer_ragdoll, vector(heading), pace)

    def tune(self, **settings: Any) -> None:
        """Changes fields of snw_balance_tuning, such as `distant`. Those for getting up take a `Clip`, or None."""
        clips = {name: settings.pop(name) for name in ("get_up_from_front", "get_up_from_back") if name in settings}
        tuning = fill(self._get(raw.snw_get_ragdoll_tuning, raw.snw_balance_tuning), settings)
        for name, clip in clips.items():
            setattr(tuning, name, clip._handle.pointer if clip else None)
        self.world._borrow(*clips.values())
        self._call(raw.snw_tune_ragdoll, tuning)

    def state(self) -> RagdollState:
        """What it is doing."""
        info = self._get(raw.snw_get_ragdoll, raw.snw_ragdoll_info)
        return read(RagdollState, info, balance=_BALANCES[info.balance])

    def teleport(self, pose: ArrayLike) -> None:
        """Puts it at rest as if it had been made there, and restarts its clip."""
        self._call(raw.snw_teleport_ragdoll, to_struct(raw.snw_pose, pose, "pose"))

    def destroy(self) -> None:
        """Takes it out of the world."""
        self._call(raw.snw_destroy_ragdoll)


@dataclass(frozen=True)
class WalkerState:
    """In the world."""

    position_m: Vector
    """Of its feet."""
    eye_m: Vector
    velocity_m_s: Vector
    ground: Body | None
    grounded: bool
    crouching: bool
    swimming: bool
    blocked: bool


class Walker(Member):
    """A kinematic capsule that walks, climbs steps, jumps and swims."""

    def steer(self, move: ArrayLike, *, jump: bool = False, crouch: bool = False) -> None:
        """`move` is in the world, and a length of 1 is full speed. It holds until the next call."""
        self._call(raw.snw_steer_walker, vector(move), raw.SNW_WALKER_JUMP * jump | raw.SNW_WALKER_CROUCH * crouch)

    def teleport(self, position_m: ArrayLike) -> None:
        """Puts its feet there, at rest."""
        self._call(raw.snw_teleport_walker, vector(position_m))

    def state(self) -> WalkerState:
        """Where it is, and what it stands on."""
        info = self._get(raw.snw_get_walker, raw.snw_walker_info)
        return read(WalkerState, info, ground=body_or_none(self.world, info.ground))

    def destroy(self) -> None:
        """Takes it out of the world."""
        self._call(raw.snw_destroy_walker)

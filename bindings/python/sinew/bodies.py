"""What lives in a world: the part that all share, and plain bodies."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import raw
from ._values import ArrayLike, Vector, read, to_struct, vector

if TYPE_CHECKING:
    from .world import World


class Member:
    """Something that a world owns. It keeps the world alive, and raises `StaleIdError` once it is destroyed."""

    def __init__(self, world: World, identity: Any) -> None:
        """Use the world's `add_` methods."""
        self.world = world
        self.id = type(identity).from_buffer_copy(identity)
        """For the functions of `sinew.raw`."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other.world is self.world and bytes(other.id) == bytes(self.id)

    def __hash__(self) -> int:
        return hash(bytes(self.id))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id.slot}.{self.id.generation}>"

    def _call(self, function: Any, *arguments: Any) -> None:
        self.world._call(function, self.id, *arguments)

    def _get(self, function: Any, kind: Any) -> Any:
        found = kind()
        self._call(function, found, ctypes.sizeof(found))
        return found


@dataclass(frozen=True)
class BodyState:
    """After the last tick, in the world."""

    name: str
    pose: tuple[float, ...]
    velocity_m_s: Vector
    spin_rad_s: Vector
    centre_of_mass_m: Vector
    mass_kg: float
    awake: bool
    in_water: bool


class Body(Member):
    """A rigid body, or a character's bone."""

    def state(self) -> BodyState:
        """For many bodies' poses at once, see `World.poses`."""
        with self.world._lock:
            return read(BodyState, self._get(raw.snw_get_body, raw.snw_body_info))

    def teleport(self, pose: ArrayLike) -> None:
        """Places it with no sweep, and keeps its velocity."""
        self._call(raw.snw_teleport_body, to_struct(raw.snw_pose, pose, "pose"))

    def move(self, pose: ArrayLike, duration_s: float) -> None:
        """Drives a kinematic body there, pushing what it meets."""
        self._call(raw.snw_move_body, to_struct(raw.snw_pose, pose, "pose"), duration_s)

    def set_velocity(self, velocity_m_s: ArrayLike, spin_rad_s: ArrayLike = (0, 0, 0)) -> None:
        """Both are in the world."""
        self._call(raw.snw_set_body_velocity, vector(velocity_m_s), vector(spin_rad_s))

    def add_impulse(self, impulse_n_s: ArrayLike, point_m: ArrayLike | None = None) -> None:
        """At a point in the world, which is by default its centre of mass."""
        self._call(raw.snw_add_impulse, vector(impulse_n_s), self._point(point_m))

    def add_force(self, force_n: ArrayLike, point_m: ArrayLike | None = None) -> None:
        """Likewise. It acts through the next step."""
        self._call(raw.snw_add_force, vector(force_n), self._point(point_m))

    def _point(self, point_m: ArrayLike | Sequence[float] | None) -> Any:
        return vector(self.state().centre_of_mass_m if point_m is None else point_m)

    def destroy(self) -> None:
        """A bone is refused: destroy its character."""
        self._call(raw.snw_destroy_body)


def body_or_none(world: World, identity: Any) -> Body | None:
    """None for the zero id."""
    return Body(world, identity) if any(bytes(identity)) else None

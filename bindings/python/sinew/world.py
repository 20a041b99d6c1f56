"""A physical world. Where a call takes `**settings`, they are the other plain fields of its C def, by name."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from . import raw
from ._calls import LOG, Handle, check
from ._values import IDENTITY, Array, ArrayLike, FilePath, Vector, encode, fill, index_of, new, np, read
from .bodies import Body, body_or_none
from .clips import Clip
from .errors import BadArgumentError
from .figures import Ragdoll, Walker, ragdoll_mode
from .players import Player, describe_player
from .rigs import Rig
from .scenes import Scene, Shape, load_scene

_EVENTS = {value: name[10:].lower() for name, value in vars(raw).items() if name.startswith("SNW_EVENT_")}
_SPARE_BODIES = 32768


@dataclass(frozen=True)
class Event:
    """Something that happened in the last step. sinew/world.h says what `value` is for each kind."""

    kind: str
    """Such as "impact", "sensor_enter" or "grab"."""
    body: Body | None
    other: Body | None
    time_s: float
    point_m: Vector
    normal: Vector
    value: float


@dataclass(frozen=True)
class Hit:
    """What a cast met first."""

    body: Body
    point_m: Vector
    normal: Vector
    distance_m: float


class Snapshot:
    """The whole state of one world, in memory."""

    def __init__(self, world: World) -> None:
        """Use `World.snapshot`."""
        self._handle = Handle(raw.snw_snapshot, raw.snw_destroy_snapshot, world._handle)
        world._call(raw.snw_save_world, self._handle.out)


class World:
    """Bodies and characters, stepped at a fixed rate. Threads take turns at one world, and step several side by side.

    It keeps alive each rig, clip and scene that it was given, for as long as it lives itself.
    """

    def __init__(self, scene: FilePath | Scene | None = "floor", *, tick_hz: float = 144.0, **settings: Any) -> None:
        """`scene` is a file, "floor", "playground", or None for empty space. `settings` are of snw_world_def."""
        self._scene = scene if scene is None or isinstance(scene, Scene) else load_scene(scene)
        self._lock = threading.RLock()
        self._handle = Handle(raw.snw_world, raw.snw_destroy_world, self._scene)
        definition = new(raw.snw_world_def)
        if self._scene:
            asked = self._scene._definition.contents
            definition.gravity_m_s2, definition.kill_height_m = asked.gravity_m_s2, asked.kill_height_m
            definition.max_bodies = max(definition.max_bodies, asked.object_count + _SPARE_BODIES)
        definition.log, definition.tick_hz = LOG, tick_hz
        check(raw.snw_create_world, fill(definition, settings), self._handle.out)
        if self._scene:
            self._call(raw.snw_add_scene, self._scene._definition, None)

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            check(function, self._handle, *arguments)

    def _ask(self, function: Any, *arguments: Any) -> Any:
        with self._lock:
            return function(self._handle, *arguments)

    def _borrow(self, *borrowed: Rig | Clip | None) -> None:
        self._handle.borrowed += [
            each._handle for each in borrowed if each and each._handle not in self._handle.borrowed
        ]

    def _make(self, function: Any, definition: Any, kind: Any, *borrowed: Rig | Clip | None) -> Any:
        self._borrow(*borrowed)
        identity = kind()
        self._call(function, definition, identity)
        return identity

    def _list(self, function: Any, kind: Any, *sizes: int) -> Any:
        with self._lock:
            items = (kind * function(self._handle, None, 0, *sizes))()
            function(self._handle, items, len(items), *sizes)
        return items

    @property
    def pointer(self) -> Any:
        """For the functions of `sinew.raw`. It is valid while the world lives."""
        return self._handle.pointer

    @property
    def time_s(self) -> float:
        """Simulated time."""
        return float(self._ask(raw.snw_get_world_time))

    def step(self, frame_s: float) -> int:
        """Advances by one frame's time in whole ticks, and returns how many ran. For a longer time, use `tick`.

        As in a game, time beyond `max_ticks_per_frame`, which is 8, is dropped.
        """
        return int(self._ask(raw.snw_step_world, frame_s))

    def tick(self, count: int = 1) -> None:
        """Runs exactly this many ticks, each as a frame of its own."""
        for _ in range(count):
            self._ask(raw.snw_tick_world)

    def add_body(
        self,
        shape: Shape,
        pose: ArrayLike = IDENTITY,
        *,
        name: str | None = None,
        mass_kg: float | None = None,
        motion: Literal["static", "kinematic", "dynamic"] | None = None,
        **settings: Any,
    ) -> Body:
        """By default it is dynamic if it has a mass, and else static. `settings` are of snw_body_def."""
        definition = fill(new(raw.snw_body_def), {"pose": pose, "name": name, "mass_kg": mass_kg, **settings})
        chosen = motion or ("static" if mass_kg is None else "dynamic")
        definition.motion = index_of(("static", "kinematic", "dynamic"), chosen, "motion")
        definition.shape = ctypes.pointer(shape._shape_def())
        return Body(self, self._make(raw.snw_create_body, definition, raw.snw_body_id))

    def add_player(self, rig: Rig | None = None, *, stature_m: float = 1.75, **settings: Any) -> Player:
        """`stature_m` is the person's. It gets the scene's tuning. `settings` are of snw_player_def."""
        definition = describe_player(rig, {"stature_m": stature_m, **settings})
        player = Player(self, self._make(raw.snw_create_player, definition, raw.snw_player_id, rig), rig)
        if self._scene and self._scene._definition.contents.player_tuning:
            player._call(raw.snw_tune_player, self._scene._definition.contents.player_tuning)
        return player

    def add_ragdoll(
        self, rig: Rig, pose: ArrayLike = IDENTITY, *, mode: str = "limp", clip: Clip | None = None, **settings: Any
    ) -> Ragdoll:
        """With a clip, that is its target from now on. `settings` are of snw_ragdoll_def."""
        definition = fill(new(raw.snw_ragdoll_def), {"pose": pose, "mode": ragdoll_mode(mode), **settings})
        definition.rig = rig._handle.pointer
        if clip:
            definition.clip = clip._handle.pointer
        return Ragdoll(self, self._make(raw.snw_create_ragdoll, definition, raw.snw_ragdoll_id, rig, clip), rig)

    def add_walker(self, position_m: ArrayLike = (0, 0, 0), **settings: Any) -> Walker:
        """`position_m` is that of its feet. `settings` are of snw_walker_def."""
        definition = fill(new(raw.snw_walker_def), {"position_m": position_m, **settings})
        return Walker(self, self._make(raw.snw_create_walker, definition, raw.snw_walker_id))

    def bodies(self) -> list[Body]:
        """Every body, with the characters' bones."""
        return [Body(self, identity) for identity in self._list(raw.snw_list_bodies, raw.snw_body_id)]

    def find_body(self, name: str) -> Body:
        """The first body of this name. Raises KeyError where there is none."""
        body = body_or_none(self, self._ask(raw.snw_find_body, encode(name)))
        if not body:
            raise KeyError(name)
        return body

    def poses(self, bodies: Sequence[Body] | None = None) -> Array:
        """(bodies, 7) after the last tick, by default in the order of `bodies()`."""
        if any(body.world is not self for body in bodies or ()):
            raise BadArgumentError("a body is of another world")
        with self._lock:
            ids = self._list(raw.snw_list_bodies, raw.snw_body_id) if bodies is None else [body.id for body in bodies]
            infos = (raw.snw_body_info * len(ids))()
            size = ctypes.sizeof(raw.snw_body_info)
            for identity, info in zip(ids, infos):
                if raw.snw_get_body(self.pointer, identity, info, size, None) != raw.SNW_OK:
                    self._call(raw.snw_get_body, identity, info, size)
        first = raw.snw_body_info.pose.offset // 8
        poses: Array = np.frombuffer(infos, "float64").reshape(len(ids), size // 8)[:, first : first + 7].copy()
        return poses

    def events(self) -> list[Event]:
        """Those of the last frame, in order."""
        return [
            read(
                Event,
                event,
                kind=_EVENTS[event.kind],
                body=body_or_none(self, event.body),
                other=body_or_none(self, event.other),
            )
            for event in self._list(raw.snw_get_events, raw.snw_event, ctypes.sizeof(raw.snw_event))
        ]

    def cast(self, from_m: ArrayLike, travel_m: ArrayLike, **settings: Any) -> Hit | None:
        """The first hit of a ray. `settings` are of snw_query_def: `radius_m` makes it a sphere."""
        definition = fill(new(raw.snw_query_def), {"from_m": from_m, "travel_m": travel_m, **settings})
        found, hit = ctypes.c_bool(), raw.snw_query_hit()
        self._call(raw.snw_cast, definition, found, hit, ctypes.sizeof(hit))
        return read(Hit, hit, body=Body(self, hit.body)) if found else None

    def snapshot(self) -> Snapshot:
        """The state now, for `roll_back`."""
        return Snapshot(self)

    def roll_back(self, snapshot: Snapshot) -> None:
        """The run continues from there bit for bit. What was made since goes, and what was destroyed returns."""
        self._call(raw.snw_roll_back_world, snapshot._handle)

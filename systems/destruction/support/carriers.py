"""Notices when fixed matter that something stands on is cut, moved, freed or taken away.

A *carrier* is an entity whose matter holds something up, or `HOST`. What it holds up is its
*rider*: an anchored piece, or a map of tiles that can collapse.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pymunk

from ....ecs import App, Box, Transform
from ....psr import Plain
from ....psr.fields import state
from ...physics import Physics, state_of
from ..model import HOST, DamageWatchers, Piece, PieceDamage
from ..tile_maps import TileMaps

_POLLED_A_TICK = 32
"""The bodies that can move unannounced take turns at being looked at, this many in a tick."""


@dataclass
class DisturbedCarriers:
    """The world's `shardkit_carriers`. It is its own store."""

    moved: dict[int, bool] = state(
        {}, "Each of these carriers has changed since the last tick, and has moved if it says so."
    )

    def save(self) -> Plain:
        """Returns it as plain data."""
        return [list(entry) for entry in sorted(self.moved.items())]

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        moved = {int(entity): bool(has_moved) for entity, has_moved in data}
        return lambda: setattr(self, "moved", moved)

    def clear(self) -> None:
        """Forgets all changes."""
        self.moved = {}


class Disturbance(NamedTuple):
    """What has happened to whole carriers."""

    riders: set[int]
    """These may have lost their support."""
    moved: set[pymunk.Body]
    """These have moved, and so no longer hold what stood on them."""


@dataclass
class _Watch:
    """A carrier's body, with its pose when something came to stand on it."""

    body: pymunk.Body
    pose: tuple[float, ...]
    riders: set[int]


class Carriers:
    """Keeps an index of who stands on what, and watches the carriers."""

    def __init__(self, app: App) -> None:
        self.disturbed = DisturbedCarriers()
        self.on_cut: list[Callable[[Box], object]] = []
        """They are told of each box of the world in which a carrier or a rider has lost matter."""
        self._app = app
        self._physics = app.service(Physics)
        self._watches: dict[int | pymunk.Shape, _Watch] = {}
        """A host's shape has no entity, and so is its own key."""
        self._keys_of_rider: dict[int, set[int | pymunk.Shape]] = {}
        self._polled: list[int | pymunk.Shape] | None = []
        """These keys' bodies can move unannounced. It is None when it must be listed again."""
        self._host_shapes: dict[pymunk.Shape, None] = {}
        self._space_state: object = None
        self._unwatched: set[int] = set()
        """These restored riders stand on a host's shapes, which have yet to be found again."""
        self._physics.core.bodies.fixed_watchers.append(self._note_change)
        app.service(DamageWatchers).add(self._note_damage)
        app.service(TileMaps).watchers.append(self._note_cut)

    def riders_of(self, carrier: int) -> Collection[int]:
        """Returns what stands on an entity."""
        watch = self._watches.get(carrier)
        return watch.riders if watch else ()

    def carriers_of(self, rider: int) -> list[int]:
        """Returns what a rider stands on, in order."""
        keys = self._keys_of_rider.get(rider, ())
        carriers = {key if isinstance(key, int) else HOST for key in keys}
        return sorted(carriers | {HOST} if rider in self._unwatched else carriers)

    def add(self, rider: int, shapes: Iterable[pymunk.Shape]) -> None:
        """Notes that a rider stands on some shapes too."""
        for shape in dict.fromkeys(shapes):
            assert shape.body is not None
            self._watch(rider, self._physics.entity_of(shape) or shape, shape.body)

    def add_restored(self, rider: int, carriers: Iterable[int]) -> None:
        """Notes what a restored rider stands on."""
        for carrier in carriers:
            if carrier == HOST:
                self._unwatched.add(rider)
            elif carrier > 0:
                self._watch(rider, carrier, self._physics.core.body_or_ground(carrier))

    def _watch(self, rider: int, key: int | pymunk.Shape, body: pymunk.Body) -> None:
        watch = self._watches.get(key)
        if watch is None or watch.body is not body:
            riders = watch.riders if watch else set()
            watch = self._watches[key] = _Watch(body, state_of(body)[:3], riders)
            if self._can_move_unannounced(body):
                self._polled = None
            if isinstance(key, pymunk.Shape):
                self._host_shapes[key] = None
        watch.riders.add(rider)
        self._keys_of_rider.setdefault(rider, set()).add(key)

    def forget(self, rider: int) -> None:
        """Notes that a rider stands on nothing."""
        self._unwatched.discard(rider)
        for key in self._keys_of_rider.pop(rider, ()):
            riders = self._watches[key].riders
            riders.discard(rider)
            if not riders:
                del self._watches[key]
                if isinstance(key, pymunk.Shape):
                    del self._host_shapes[key]
                if self._polled:
                    self._polled = None
        if not self._watches:
            self._space_state = None  # It holds a shape.

    def _can_move_unannounced(self, body: pymunk.Body) -> bool:
        bodies = self._physics.core.bodies
        rigid = bodies.by_body.get(body)
        if rigid is None:
            return body is not bodies.space.static_body
        return rigid.loan is not None or body.body_type != pymunk.Body.STATIC

    def _note_change(self, entity: int) -> None:
        watch = self._watches.get(entity)
        if watch is not None and not self._app.restoring:
            moved = self.disturbed.moved
            moved[entity] = moved.get(entity, False) or _has_moved(watch)
            if watch.body.body_type == pymunk.Body.KINEMATIC:
                self._polled = None

    def _note_damage(self, damage: PieceDamage) -> None:
        entity = damage.entity
        if entity not in self._watches and entity not in self._keys_of_rider:
            return
        piece = self._app.try_component(entity, Piece)
        if piece is None or damage.box is None:
            self._note_change(entity)
        elif damage.changes_graph:
            left, top, right, bottom = damage.box
            x, y = piece.origin
            self._note_cut(entity, (left - x, top - y, right - x, bottom - y))

    def _note_cut(self, entity: int, local: Box) -> None:
        if not self._watches:
            return
        left, top, right, bottom = local
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        box = self._app.component(entity, Transform).box_around(corners)
        for listener in self.on_cut:
            listener(box)

    @property
    def may_be_disturbed(self) -> bool:
        """It is false while `look_around` and `take_disturbance` would find nothing."""
        is_polling = self._polled != [] or self._host_shapes
        return bool(is_polling or self.disturbed.moved or self._unwatched)

    def look_around(self) -> Disturbance:
        """Returns all that has happened to the carriers, announced or not. Call it once a tick."""
        riders, moved = self.take_disturbance()
        riders |= self._unwatched
        self._unwatched = set()
        for key in self._due_for_polling():
            watch = self._watches[key]
            if _has_moved(watch) or watch.body.body_type == pymunk.Body.DYNAMIC:
                riders |= watch.riders
                moved.add(watch.body)
                watch.pose = state_of(watch.body)[:3]
        for shape in self._removed_host_shapes():
            riders |= self._watches[shape].riders
        return Disturbance(riders, moved)

    def take_disturbance(self) -> Disturbance:
        """Returns what has been announced since the last call."""
        disturbance = Disturbance(set(), set())
        for entity, has_moved in self.disturbed.moved.items():
            if watch := self._watches.get(entity):
                disturbance.riders.update(watch.riders)
                watch.pose = state_of(watch.body)[:3]
                if has_moved:
                    disturbance.moved.add(watch.body)
        self.disturbed.clear()
        return disturbance

    def take_riders_of_moved(self) -> set[int]:
        """Returns what stands on the carriers that were moved, and forgets those moves."""
        riders: set[int] = set()
        for entity, has_moved in self.disturbed.moved.items():
            if has_moved and (watch := self._watches.get(entity)):
                riders |= watch.riders
                watch.pose = state_of(watch.body)[:3]
                self.disturbed.moved[entity] = False
        return riders

    def _due_for_polling(self) -> list[int | pymunk.Shape]:
        if self._polled is None:
            watches = self._watches.items()
            movable = [key for key, watch in watches if self._can_move_unannounced(watch.body)]
            self._polled = sorted(movable, key=lambda key: key if isinstance(key, int) else HOST)
        turns = len(self._polled) // _POLLED_A_TICK + 1
        return self._polled[self._app.tick % turns :: turns]

    def _removed_host_shapes(self) -> list[pymunk.Shape]:
        if not self._host_shapes:
            return []
        space_state = self._physics.core.shapes_revision()
        if space_state == self._space_state:
            return []
        self._space_state = space_state
        present = self._physics.core.bodies.space.shapes
        return [shape for shape in self._host_shapes if shape not in present]


def _has_moved(watch: _Watch) -> bool:
    return has_moved(watch.pose, state_of(watch.body)[:3])


def has_moved(before: Iterable[float], now: Iterable[float]) -> bool:
    """Returns whether two poses differ by more than rounding."""
    pairs = zip(before, now, strict=True)
    return any(abs(old - new) > 1e-6 + 1e-12 * abs(old) for old, new in pairs)

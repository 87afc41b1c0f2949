"""Collision events, from batched contacts: no handler is ever put on a Space.

A pair of entities is kept as one int, its *key*. The lower entity is in the high 32 bits, and the
other in the low ones. Any body of the host's counts as entity 0, and comes second.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from ....ecs import App
from ....psr import Plain, Vec2
from ....psr.fields import state
from ....psr.kinds import Summary
from ...geometry import Ints
from ..space import Bodies, BodyIndex, ContactBatch, Rigid, shapes_touching

_ASK_SLEEPERS_EVERY = 16
"""Pairs that are asleep are checked at least once in this many ticks."""
_MANY_SENSORS = 8


@dataclass(frozen=True)
class CollisionEndEvent:
    """Two things no longer touch, or one of them is gone."""

    a: int
    b: int | None
    """This is None for a host's own body."""
    sensor: bool

    @property
    def entities(self) -> tuple[int, int | None]:
        """The entities that a listener's `entity` or `tag` may match."""
        return self.a, self.b


@dataclass(frozen=True)
class CollisionBeginEvent:
    """Two things have come to touch, or something has entered a sensor."""

    a: int
    b: int | None
    """This is None for a host's own body."""
    sensor: bool
    point: Vec2
    normal: Vec2
    """This points from `a` toward `b`."""
    impulse: float
    """This is 0 for a sensor."""

    @property
    def entities(self) -> tuple[int, int | None]:
        """The entities that a listener's `entity` or `tag` may match."""
        return self.a, self.b


class Crossing(NamedTuple):
    """A body that comes into a sensor during a step. A host's body is entity 0."""

    sensor: int
    visitor: int
    point: complex
    normal: complex


class _Touch(NamedTuple):
    """A place where the pair with this key touches. The normal is from its first entity."""

    key: int
    impulse: float
    x: float
    y: float
    normal_x: float
    normal_y: float


_Keys = Annotated[set[int], Summary("pairs of entities", lambda keys: [*map(_ends, sorted(keys))])]


@dataclass
class TouchingPairs:
    """The world's repository `shardkit_contacts`, kept while a collision event is listened to."""

    solid: _Keys = state(set(), "These pairs touched in the last step.")
    asleep: _Keys = state(
        set(), "These pairs still touch, but report no contact because a body is asleep."
    )
    sensed: _Keys = state(set(), "These pairs overlap, and one of each is a sensor.")

    def has(self, key: int) -> bool:
        """Returns whether a pair is known to be touching."""
        return key in self.solid or key in self.asleep or key in self.sensed


class Collisions:
    """Tracks which pairs touch, and emits the events. It is also the `Store` of those pairs."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self.pairs = TouchingPairs()
        self._body_index: BodyIndex | None = None
        self.static_changes: int | None = None
        """This was `Bodies.static_changes` when all sensors were last asked, or None if never."""
        self._static_pairs: set[int] = set()
        """These are the sensed pairs whose ends are both static."""

    @property
    def wanted(self) -> bool:
        """Whether anything listens. Pairs are tracked only then."""
        return self._app.is_heard(CollisionBeginEvent) or self._app.is_heard(CollisionEndEvent)

    def update(
        self,
        contacts: ContactBatch,
        body_index: BodyIndex,
        crossings: Sequence[Crossing],
        is_last: bool,
    ) -> None:
        """Emits the events of one step. Call it only while they are `wanted`.

        Before the tick's last step, only one in which something has begun is looked at.
        """
        if not (is_last or crossings or contacts.is_new.any()):
            return
        pairs = self.pairs
        entities = body_index.entities(contacts.ids, self._bodies.poses.entity)
        low = np.minimum(entities[:, 0], entities[:, 1])
        high = np.maximum(entities[:, 0], entities[:, 1])
        keys = np.where(low, low << 32 | high, high << 32)
        solid = set(keys.tolist())
        solid.discard(0)
        begun = solid - pairs.solid - pairs.asleep - pairs.sensed
        new_touches = _new_touches(contacts, entities, keys, begun) if begun else []
        sensed = pairs.sensed
        if is_last or crossings:  # what is slow cannot cross a sensor within one tick
            sensed, sensor_touches = self._sense(crossings)
            new_touches += sensor_touches
        self._emit_ends(solid | sensed if sensed else solid, body_index)
        self._emit_beginnings(new_touches, sensed)
        solid -= sensed
        pairs.solid = solid
        pairs.sensed = sensed

    def _emit_beginnings(self, new_touches: list[_Touch], sensed: set[int]) -> None:
        """Emits one event for each pair, at its hardest touch."""
        by_key: dict[int, list[_Touch]] = {}
        for touch in new_touches:
            by_key.setdefault(touch.key, []).append(touch)
        for key, touches in sorted(by_key.items()):
            hardest = max(touches)
            point = Vec2(hardest.x, hardest.y)
            normal = Vec2(hardest.normal_x, hardest.normal_y)
            impulse = sum(sorted(touch.impulse for touch in touches))
            self._app.emit(CollisionBeginEvent(*_ends(key), key in sensed, point, normal, impulse))

    def _emit_ends(self, touching: set[int], body_index: BodyIndex) -> None:
        """Emits an event for each pair that is no longer touching, unless it has fallen asleep."""
        pairs = self.pairs
        doubtful = pairs.solid - touching
        pairs.asleep -= touching
        # Waking nearly always changes the index of bodies, so sleepers are seldom asked otherwise.
        if body_index is not self._body_index or self._app.tick % _ASK_SLEEPERS_EVERY == 0:
            doubtful |= pairs.asleep
        self._body_index = body_index
        by_entity = self._bodies.by_entity
        present = {entity for key in doubtful for entity in _ends(key)} & by_entity.keys()
        sleepers = {entity for entity in present if entity and by_entity[entity].body.is_sleeping}
        ended = pairs.sensed - touching
        for key in doubtful:
            a, b = _ends(key)
            are_both_present = a in present and (b is None or b in present)
            if are_both_present and (a in sleepers or b in sleepers):
                pairs.asleep.add(key)
            else:
                ended.add(key)
        pairs.asleep -= ended
        for key in sorted(ended):
            self._app.emit(CollisionEndEvent(*_ends(key), key in pairs.sensed))

    def _sense(self, crossings: Sequence[Crossing]) -> tuple[set[int], list[_Touch]]:
        """Returns the keys of all pairs with a sensor, and the touches of those that are new."""
        sensors, sensed = self._sensors_to_ask()
        still_inside, touches = self._overlaps_of(sensors)
        sensed |= still_inside
        for crossing in crossings:
            touch = _sensor_touch(*crossing)
            if touch.key not in still_inside:  # it has gone right through
                sensed.add(touch.key)
                if not self.pairs.has(touch.key):
                    touches.append(touch)
        return sensed, touches

    def _sensors_to_ask(self) -> tuple[Iterable[Rigid], set[int]]:
        """Returns the sensors whose overlaps may have changed, and the pairs that cannot have.

        A static sensor need not be asked while nothing is near it.
        """
        bodies = self._bodies
        sensors = bodies.sensors
        if self.static_changes != bodies.static_changes or len(sensors) < _MANY_SENSORS:
            self.static_changes = bodies.static_changes
            self._static_pairs = set()
            return sensors.values(), set()
        touched: Iterable[Any] = map(bodies.with_id, bodies.reader.near_ids(bodies.space))
        to_ask = {rigid.entity for rigid in map(bodies.by_body.get, touched) if rigid}
        to_ask |= bodies.moving_sensors
        for key in self.pairs.sensed - self._static_pairs:
            ends = [bodies.by_entity.get(entity or 0) for entity in _ends(key)]
            if all(rigid and rigid.component.type == "static" for rigid in ends):
                self._static_pairs.add(key)
            else:
                to_ask.update(rigid.entity for rigid in ends if rigid)
        asked = [sensors[entity] for entity in sorted(to_ask & sensors.keys())]
        return asked, set(self._static_pairs)

    def _overlaps_of(self, sensors: Iterable[Rigid]) -> tuple[set[int], list[_Touch]]:
        """Asks each sensor what overlaps it. A batch cannot tell its contacts from stale ones.

        It returns the keys of the pairs, and the touches of those that are new.
        """
        keys = set()
        touches = []
        for sensor in sensors:
            if not sensor.component.mask:
                continue
            for shape in sensor.shapes.values():
                for other in shapes_touching(self._bodies.space, shape):
                    body = other.body
                    if body is None or body is sensor.body:
                        continue
                    rigid = self._bodies.by_body.get(body)
                    visitor = rigid.entity if rigid else 0
                    key = _key_of(sensor.entity, visitor)
                    keys.add(key)
                    if not self.pairs.has(key):
                        overlap = shape.shapes_collide(other)
                        point = complex(*overlap.points[0].point_b)
                        normal = complex(*overlap.normal)
                        touches.append(_sensor_touch(sensor.entity, visitor, point, normal))
        return keys, touches

    def save(self) -> Plain:
        """Returns each pair's two entities, and whether one of them is a sensor."""
        keys = sorted(self.pairs.solid | self.pairs.asleep | self.pairs.sensed)
        return [[key >> 32, key & 0xFFFFFFFF, key in self.pairs.sensed] for key in keys]

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` returned, and returns a function that puts it in place."""
        solid = {int(a) << 32 | int(b) for a, b, is_sensed in data if not is_sensed}
        sensed = {int(a) << 32 | int(b) for a, b, is_sensed in data if is_sensed}
        return lambda: vars(self.pairs).update(solid=solid, sensed=sensed)

    def clear(self) -> None:
        """Forgets all pairs."""
        self.pairs.solid = set()
        self.pairs.asleep = set()
        self.pairs.sensed = set()
        self.static_changes = None


def _new_touches(batch: ContactBatch, entities: Ints, keys: Ints, begun: set[int]) -> list[_Touch]:
    """Returns a touch for each new contact of a pair that has begun to touch."""
    rows = batch.is_new.nonzero()[0]
    contacts = batch.contacts(rows)
    columns = keys[rows], entities[rows, 0], contacts.impulse, contacts.normal, contacts.points
    touches = []
    for key, first, impulse, normal, points in zip(*map(np.ndarray.tolist, columns), strict=True):
        if key in begun:
            way = normal * (1 if first == key >> 32 else -1)
            point = (points[0] + points[1]) / 2
            touches.append(_Touch(key, abs(impulse), point.real, point.imag, way.real, way.imag))
    return touches


def _sensor_touch(sensor: int, visitor: int, point: complex, normal: complex) -> _Touch:
    key = _key_of(sensor, visitor)
    if key >> 32 != sensor:
        normal = -normal
    return _Touch(key, 0.0, point.real, point.imag, normal.real, normal.imag)


def _key_of(entity: int, other: int) -> int:
    """Returns the key of a pair. `other` is 0 for a host's body."""
    return entity << 32 | other if not other or entity < other else other << 32 | entity


def _ends(key: int) -> tuple[int, int | None]:
    """Returns the two entities of a key, with None for a host's body."""
    return key >> 32, key & 0xFFFFFFFF or None

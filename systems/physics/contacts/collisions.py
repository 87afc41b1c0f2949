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
from ..space import Bodies, BodyIndex, Contacts, Rigid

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
        contacts: Contacts,
        body_index: BodyIndex,
        crossings: Sequence[Crossing],
        is_last: bool,
    ) -> None:
        """Emits the events of one step.

        Before the tick's last step, only one in which something has begun is looked at.
        """
        if not self.wanted:
            self.clear()
            return
        if not (is_last or crossings or contacts.is_new.any()):
            return
        pairs = self.pairs
        entities = body_index.entities(contacts.ids, self._bodies.poses.entity)
        low = np.minimum(*entities.T)
        high = np.maximum(*entities.T)
        keys = np.where(low, low << 32 | high, high << 32)
        solid = set(keys.tolist()) - {0}
        if solid - pairs.solid or self._bodies.sensors:
            known = pairs.solid | pairs.asleep | pairs.sensed
        else:
            known = solid  # nothing can have begun
        new_touches = _new_touches(contacts, entities, keys, known) if solid - known else []
        sensed, sensor_touches = self._sense(crossings)
        new_touches += [touch for touch in sensor_touches if touch.key not in known]
        self._emit_ends(solid | sensed, body_index)
        self._emit_beginnings(new_touches, sensed)
        pairs.solid = solid - sensed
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
        """Returns the keys of all pairs with a sensor, and the touches that were found for them."""
        sensors, sensed = self._sensors_to_ask()
        touches = self._touches_of(sensors)
        still_inside = {touch.key for touch in touches}
        for crossing in crossings:
            touch = _sensor_touch(*crossing)
            if touch.key not in still_inside:  # it has gone right through
                touches.append(touch)
        sensed.update(touch.key for touch in touches)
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

    def _touches_of(self, sensors: Iterable[Rigid]) -> list[_Touch]:
        """Asks each sensor what overlaps it. A batch cannot tell its contacts from stale ones."""
        space = self._bodies.space
        touches = []
        for sensor in sensors:
            if not sensor.component.mask:
                continue
            hits = [hit for shape in sensor.shapes.values() for hit in space.shape_query(shape)]
            for shape, overlap in hits:
                if shape.body is None or shape.body is sensor.body or not overlap.points:
                    continue
                visitor = self._bodies.by_body.get(shape.body)
                visitor_entity = visitor.entity if visitor else 0
                point = complex(*overlap.points[0].point_b)
                normal = complex(*overlap.normal)
                touches.append(_sensor_touch(sensor.entity, visitor_entity, point, normal))
        return touches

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


def _new_touches(contacts: Contacts, entities: Ints, keys: Ints, known: set[int]) -> list[_Touch]:
    """Returns a touch for each new contact of a pair that was not known to be touching."""
    touches = []
    for at in np.flatnonzero(contacts.is_new).tolist():
        key = int(keys[at])
        if key and key not in known:
            is_in_order = entities[at, 0] == key >> 32
            normal = complex(contacts.normal[at]) * (1 if is_in_order else -1)
            point = complex(contacts.points[at].sum()) / 2
            impulse = abs(complex(contacts.impulse[at]))
            touches.append(_Touch(key, impulse, point.real, point.imag, normal.real, normal.imag))
    return touches


def _sensor_touch(sensor: int, visitor: int, point: complex, normal: complex) -> _Touch:
    if not visitor or sensor < visitor:
        key = sensor << 32 | visitor
    else:
        key = visitor << 32 | sensor
        normal = -normal
    return _Touch(key, 0.0, point.real, point.imag, normal.real, normal.imag)


def _ends(key: int) -> tuple[int, int | None]:
    """Returns the two entities of a key, with None for a host's body."""
    return key >> 32, key & 0xFFFFFFFF or None

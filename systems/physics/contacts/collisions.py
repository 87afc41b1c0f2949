"""Collision events, from batched contacts: no handler is ever put on a Space."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ....ecs import App
from ....psr import Plain, Vec2
from ....psr.fields import state
from ....psr.kinds import Summary
from ..space import Bodies, BodyIndex, Contacts, Rigid

Pair = tuple[int, int]
"""Two entities, the lower first; or an entity and 0, for any of a host's bodies."""
_ASK_SLEEPERS_EVERY = 16
_MANY_SENSORS = 8


@dataclass(frozen=True)
class CollisionEndEvent:
    """Two things no longer touch, or one of them is gone."""

    a: int
    b: int | None
    """None for a host's own bodies."""
    sensor: bool

    @property
    def entities(self) -> tuple[int, int | None]:
        """Those that a listener's `entity` or `tag` may match."""
        return self.a, self.b


@dataclass(frozen=True)
class CollisionBeginEvent:
    """Two things have come to touch, or something has entered a sensor."""

    a: int
    b: int | None
    """None for a host's own bodies."""
    sensor: bool
    point: Vec2
    normal: Vec2
    """From a toward b."""
    impulse: float
    """0 for a sensor."""

    @property
    def entities(self) -> tuple[int, int | None]:
        """Those that a listener's `entity` or `tag` may match."""
        return self.a, self.b


_Pairs = Annotated[set[int], Summary("pairs of entities", lambda keys: [*map(_ends, sorted(keys))])]
"""Each pair is one number."""


@dataclass
class TouchingPairs:
    """The world's `shardkit_contacts`. It is kept only while a collision event is listened to."""

    solid: _Pairs = state(set(), "Those that touched in the last step.")
    asleep: _Pairs = state(
        set(), "Sleeping bodies report no contacts, and have not parted for that."
    )
    sensed: _Pairs = state(set(), "Those of which one is a sensor.")


class Collisions:
    """Pairs are tracked only while somebody listens."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self.pairs = TouchingPairs()
        self._body_index: BodyIndex | None = None
        self.static_changes: int | None = None
        """As they stood when every sensor was last asked. None while pairs are not tracked."""
        self._fixed_pairs: set[int] = set()
        """Those of `sensed` whose ends are both static."""

    @property
    def wanted(self) -> bool:
        return self._app.is_heard(CollisionBeginEvent) or self._app.is_heard(CollisionEndEvent)

    def update(
        self,
        contacts: Contacts,
        body_index: BodyIndex,
        crossings: Sequence[tuple[int, int, complex, complex]],
        is_last: bool,
    ) -> None:
        """`crossings` are sensors, what came into each during the step, where, and which way.

        Before the tick's last step, only one in which something has begun is looked at.
        """
        if not self.wanted:
            self.clear()
            return
        if not (is_last or crossings or contacts.first.any()):
            return
        entities = body_index.entities(contacts.ids, self._bodies.poses.entity)
        low, high = np.minimum(*entities.T), np.maximum(*entities.T)
        keys = np.where(low, low << 32 | high, high << 32)
        solid = set(keys.tolist()) - {0}
        known = (
            self.pairs.solid | self.pairs.asleep | self.pairs.sensed
            if solid - self.pairs.solid or self._bodies.sensors
            else solid
        )
        begun: dict[int, list[tuple[float, ...]]] = {}
        for at in np.flatnonzero(contacts.first).tolist() if solid - known else ():
            if (key := int(keys[at])) and key not in known:
                normal = complex(contacts.normal[at]) * (1 if entities[at, 0] == key >> 32 else -1)
                point, impulse = (
                    complex(contacts.points[at].sum()) / 2,
                    abs(complex(contacts.impulse[at])),
                )
                begun.setdefault(key, []).append(
                    (impulse, point.real, point.imag, normal.real, normal.imag)
                )
        asked, sensed = self._sensors_to_ask()
        overlaps = self._sensor_overlaps(asked)
        still_inside = {pair for pair, _ in overlaps}
        passed = [_overlap(*each) for each in crossings]
        for (a, b), overlap in overlaps + [each for each in passed if each[0] not in still_inside]:
            sensed.add(key := a << 32 | b)
            if key not in known:
                begun.setdefault(key, []).append(overlap)
        self._end(solid | sensed, body_index)
        for key, touches in sorted(begun.items()):
            _, x, y, normal_x, normal_y = max(touches)
            impulse = sum(sorted(touch[0] for touch in touches))
            place, way = Vec2(x, y), Vec2(normal_x, normal_y)
            self._app.emit(CollisionBeginEvent(*_ends(key), key in sensed, place, way, impulse))
        self.pairs.solid, self.pairs.sensed = solid - sensed, sensed

    def _end(self, touching: set[int], body_index: BodyIndex) -> None:
        """Waking nearly always changes the index of bodies, so sleepers are seldom asked."""
        doubtful = self.pairs.solid - touching
        self.pairs.asleep -= touching
        if body_index is not self._body_index or self._app.tick % _ASK_SLEEPERS_EVERY == 0:
            doubtful |= self.pairs.asleep
        self._body_index, by_entity = body_index, self._bodies.by_entity
        entities = {each for key in doubtful for each in _ends(key)} & by_entity.keys()
        sleepers = {each for each in entities if each and by_entity[each].body.is_sleeping}
        ended = self.pairs.sensed - touching
        for key in doubtful:
            a, b = _ends(key)
            if (a in sleepers or b in sleepers) and a in entities and (b is None or b in entities):
                self.pairs.asleep.add(key)
            else:
                ended.add(key)
        self.pairs.asleep -= ended
        for key in sorted(ended):
            self._app.emit(CollisionEndEvent(*_ends(key), key in self.pairs.sensed))

    def _sensors_to_ask(self) -> tuple[Iterable[Rigid], set[int]]:
        """A static one need not be while nothing is near it. Also the pairs that stay."""
        bodies, sensors = self._bodies, self._bodies.sensors
        if self.static_changes != bodies.static_changes or len(sensors) < _MANY_SENSORS:
            self.static_changes, self._fixed_pairs = bodies.static_changes, set()
            return sensors.values(), set()
        ids = bodies.reader.near_ids(bodies.space)
        due = {own.entity for each in ids if (own := bodies.by_body.get(bodies.with_id(each)))}  # type: ignore[arg-type]
        due |= bodies.moving_sensors
        for key in self.pairs.sensed - self._fixed_pairs:
            ends = [bodies.by_entity.get(each or 0) for each in _ends(key)]
            if all(own and own.component.type == "static" for own in ends):
                self._fixed_pairs.add(key)
            else:
                due.update(own.entity for own in ends if own)
        return [sensors[each] for each in sorted(due & sensors.keys())], set(self._fixed_pairs)

    def _sensor_overlaps(self, asked: Iterable[Rigid]) -> list[tuple[Pair, tuple[float, ...]]]:
        """A batch cannot tell a sensor's contact from a stale one, so each sensor asks."""
        found: list[tuple[Pair, tuple[float, ...]]] = []
        for rigid in asked:
            entity = rigid.entity
            if not rigid.component.mask:
                continue
            hits = [
                hit for own in rigid.shapes.values() for hit in self._bodies.space.shape_query(own)
            ]
            for shape, touch in hits:
                if shape.body is None or shape.body is rigid.body or not touch.points:
                    continue
                other = self._bodies.by_body.get(shape.body)
                point, normal = complex(*touch.points[0].point_b), complex(*touch.normal)
                found.append(_overlap(entity, other.entity if other else 0, point, normal))
        return found

    def save(self) -> Plain:
        keys = sorted(self.pairs.solid | self.pairs.asleep | self.pairs.sensed)
        return [[key >> 32, key & 0xFFFFFFFF, key in self.pairs.sensed] for key in keys]

    def prepare(self, data: Plain) -> Callable[[], None]:
        solid, sensed = (
            {int(a) << 32 | int(b) for a, b, own in data if bool(own) is kind}
            for kind in (False, True)
        )
        return lambda: vars(self.pairs).update(solid=solid, sensed=sensed)

    def clear(self) -> None:
        self.pairs.solid, self.pairs.asleep, self.pairs.sensed = set(), set(), set()
        self.static_changes = None


def _overlap(sensor: int, other: int, at: complex, way: complex) -> tuple[Pair, tuple[float, ...]]:
    pair, way = ((sensor, other), way) if not other or sensor < other else ((other, sensor), -way)
    return pair, (0.0, at.real, at.imag, way.real, way.imag)


def _ends(key: int) -> tuple[int, int | None]:
    return key >> 32, key & 0xFFFFFFFF or None

"""Collision events, from batched contacts: no handler is ever put on a Space."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pymunk

from ...ecs import App
from ...psr import Plain, Vec2
from ..geometry import Floats
from .batches import Contacts
from .bodies import Bodies
from .census import Census

Pair = tuple[int, int]
"""Two entities, the lower first; or an entity and 0, for any of a host's bodies."""


@dataclass(frozen=True)
class CollisionEndEvent:
    """Two things no longer touch, or one of them is gone."""

    a: int
    b: int | None
    """None for a host's own bodies."""
    sensor: bool

    @property
    def entities(self) -> tuple[int, int | None]:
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
        return self.a, self.b


class Collisions:
    """Pairs are tracked only while somebody listens."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self._touching: dict[Pair, bool] = {}
        """Whether each pair is a sensor's."""

    @property
    def wanted(self) -> bool:
        return self._app.is_heard(CollisionBeginEvent) or self._app.is_heard(CollisionEndEvent)

    def update(self, contacts: Contacts, census: Census) -> None:
        if not self.wanted:
            self._touching = {}
            return
        pairs, rows = self._solid_pairs(contacts, census)
        now: dict[Pair, bool] = dict.fromkeys(pairs, False)
        begun: dict[Pair, list[tuple[float, ...]]] = {}
        for at in np.flatnonzero(rows[:, 5]).tolist():
            if pairs[at] not in self._touching:
                begun.setdefault(pairs[at], []).append(tuple(rows[at, :5].tolist()))
        for pair, overlap in self._sensor_overlaps():
            now[pair] = True
            if pair not in self._touching:
                begun.setdefault(pair, []).append(overlap)
        for pair in sorted(self._touching.keys() - now.keys()):
            if not self._touching[pair] and self._is_asleep(pair):
                now[pair] = False
            else:
                self._app.emit(CollisionEndEvent(pair[0], pair[1] or None, self._touching[pair]))
        for (a, b), touches in sorted(begun.items()):
            _, x, y, normal_x, normal_y = max(touches)
            impulse = sum(sorted(touch[0] for touch in touches))
            normal = Vec2(normal_x, normal_y)
            self._app.emit(
                CollisionBeginEvent(a, b or None, now[a, b], Vec2(x, y), normal, impulse)
            )
        self._touching = now

    def _solid_pairs(self, contacts: Contacts, census: Census) -> tuple[list[Pair], Floats]:
        entities = census.entities(contacts.ids, self._bodies.poses.entity)
        flipped = (entities[:, 0] == 0) | (
            (entities[:, 1] != 0) & (entities[:, 1] < entities[:, 0])
        )
        entities[flipped] = entities[flipped, ::-1]
        normal = np.where(flipped[:, None], -contacts.normal, contacts.normal)
        table = np.column_stack(
            [np.hypot(*contacts.impulse.T), contacts.points.mean(axis=1), normal, contacts.first]
        )
        ours = entities[:, 0] > 0
        return list(zip(*entities[ours].T.tolist(), strict=True)), table[ours].astype(float)

    def _sensor_overlaps(self) -> list[tuple[Pair, tuple[float, ...]]]:
        """A batch cannot tell a sensor's contact from a stale one, so each sensor asks."""
        found: list[tuple[Pair, tuple[float, ...]]] = []
        for entity, rigid in self._bodies.sensors.items():
            hits = [
                hit for own in rigid.shapes.values() for hit in self._bodies.space.shape_query(own)
            ]
            for shape, touch in hits:
                if shape.body is None or shape.body is rigid.body or not touch.points:
                    continue
                other = self._bodies.by_body.get(shape.body)
                first = other is None or entity < other.entity
                ends = (entity, 0 if other is None else other.entity)
                normal = touch.normal if first else -touch.normal
                found.append(
                    (ends if first else ends[::-1], (0.0, *touch.points[0].point_b, *normal))
                )
        return found

    def _is_asleep(self, pair: Pair) -> bool:
        """Sleeping bodies report no contacts, and have not parted for that."""
        rigids = [self._bodies.by_entity.get(entity) for entity in pair if entity]
        bodies: list[pymunk.Body] = [rigid.body for rigid in rigids if rigid]
        return len(bodies) == len(rigids) and any(body.is_sleeping for body in bodies)

    def save(self) -> Plain:
        return sorted([*pair, sensor] for pair, sensor in self._touching.items())

    def prepare(self, data: Plain) -> Callable[[], None]:
        touching = {(int(a), int(b)): bool(sensor) for a, b, sensor in data}
        return lambda: self._touching.update(touching)

    def clear(self) -> None:
        self._touching = {}

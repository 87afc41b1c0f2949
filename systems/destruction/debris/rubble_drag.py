"""`rubble.drag`: what has broken off slows down and stops, in a game that is seen from above."""

import math
from collections.abc import Mapping

import pymunk

from ....ecs import App
from ...physics import Physics
from ..model import Breakable

_AT_REST = 1.0
"""In px/s, at the edge of a piece. With no gravity, pymunk lets only what is quite still sleep."""


class RubbleDrag:
    def __init__(self, app: App, breakables: Mapping[int, Breakable]) -> None:
        self._app, self._physics, self._breakables = app, app.service(Physics), breakables
        self._sources: set[int] = set()

    def watch(self, breakable: Breakable) -> None:
        self._sources.add(breakable.source)

    def run(self, app: App, dt: float) -> None:
        for source in sorted(self._sources):
            own = self._breakables.get(source)
            if own is None or not own.settings.rubble.drag:
                self._sources.discard(source)
                continue
            share, least = math.exp(-own.settings.rubble.drag * dt), _AT_REST * own.pixel
            for entity in own.entities.values():
                body = self._physics.core.body_or_ground(entity)
                is_rubble = entity != source or own.settings.destroyed
                if is_rubble and not body.is_sleeping and body.body_type == pymunk.Body.DYNAMIC:
                    _slow(body, share, least, own.chunk_size, any(app.settings.gravity))


def _slow(body: pymunk.Body, share: float, least: float, size: float, falls: bool) -> None:
    """Setting a velocity wakes a body, so one that is nearly at rest is left alone or stopped."""
    velocity, spin = body.velocity, body.angular_velocity
    speed = velocity.length + abs(spin) * size
    if speed > least:
        body.velocity, body.angular_velocity = velocity * share, spin * share
    elif speed and not falls:
        body.velocity, body.angular_velocity = (0, 0), 0

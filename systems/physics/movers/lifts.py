"""Tells how far lifts have gone since a game last moved its Rects."""

import numpy as np

from ....ecs import App
from ..space import Bodies, Mover, Trait

_LONGEST_FRAME = 0.25
"""A game that has moved no Rect for more seconds than this was not riding anything."""


class Lifts:
    """Measures moves along y. A lift is a body that the game moves, by velocity or by position."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self.farthest = 0.0
        """No kinematic body's velocity has taken it farther along y."""
        self._app = app
        self._bodies = bodies
        self._tick = 0
        self._seconds = 0.0

    def refresh(self) -> None:
        """Takes in the ticks that have run since the last call."""
        app = self._app
        if app.tick == self._tick:
            return
        seconds = (app.tick - self._tick) / app.settings.tick_rate
        self._seconds = seconds if 0 < seconds <= _LONGEST_FRAME else 1 / app.settings.tick_rate
        self._tick = app.tick
        traits = self._bodies.traits
        speeds = self._bodies.poses.world[: len(traits), 4][traits[:, Trait.MOVER] == Mover.GAME]
        self.farthest = float(np.abs(speeds).max(initial=0.0)) * self._seconds

    def travel(self, entity: int | None) -> float:
        """Returns how far an entity's body has gone toward +y."""
        rigid = self._bodies.by_entity.get(entity or 0)
        if rigid is None or rigid.component.type == "dynamic":
            return 0.0
        state = self._bodies.state
        if shift := state.shifts.get(rigid.entity):
            return shift[1]
        _, pace, _, is_felt, _ = state.paces.get(rigid.entity, [0.0] * 5)
        return (rigid.body.velocity.y + pace * is_felt) * self._seconds

"""The `emitter` component."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...ecs import LARGEST
from ...psr import EntityRef, Vec2, fixed_fields, param, state
from .. import geometry
from ..geometry import Floats, Scatterer
from .system import MAX_PARTICLES, ParticleSystem


@fixed_fields
@dataclass
class Emitter:
    """Gives birth to particles, in its entity's frame.

    For a shape or a spray of your own, subclass it, override `positions` or `velocities`, and
    register the subclass as a component.
    """

    system: EntityRef = param(
        None, "By default its own entity, which then gets `particles`.", requires=ParticleSystem
    )
    shape: Literal["point", "disc", "line", "box", "polygon"] = param("point")
    radius: float = param(10.0, "Of a disc.", unit="px", min=0, max=LARGEST)
    size: Vec2 = param(
        Vec2(20, 20), "Of a box; a line is x long. Both are centred.", unit="px", min=0, max=LARGEST
    )
    points: tuple[Vec2, ...] = param((), "Of a polygon.", unit="px")
    rate: float | None = param(
        None, "By default 100, or 0 with a burst.", unit="1/s", min=0, max=1e8
    )
    burst: int = param(0, "How many at once, when it is switched on.", min=0, max=MAX_PARTICLES)
    burst_every: float | None = param(None, "Repeats the burst.", unit="s", above=0)
    velocity: Vec2 = param(Vec2(), unit="px/s", min=-LARGEST, max=LARGEST)
    velocity_spread: Vec2 = param(
        Vec2(), "The standard deviation of x and of y.", unit="px/s", min=0, max=LARGEST
    )
    enabled: bool = param(True)
    seed: int | None = param(None, "By default its entity's id.", min=0, max=2**63)
    emitted: int = state(0, "So far.", local=True)
    owed: float = state(0.0, "The fraction of a particle that the rate has left over.", local=True)
    until_burst: float | None = state(
        0.0, "None when the only burst is over.", unit="s", local=True
    )

    def __post_init__(self) -> None:
        if self.shape == "polygon":
            _scatterer(tuple(map(tuple, self.points)))

    def positions(self, count: int, random: np.random.Generator) -> Floats:
        """`count` rows of x and y, in the entity's frame."""
        if self.shape == "disc":
            reach, angle = (
                self.radius * np.sqrt(random.random(count)),
                random.random(count) * math.tau,
            )
            return np.column_stack([reach * np.cos(angle), reach * np.sin(angle)])
        if self.shape == "polygon":
            return _scatterer(tuple(map(tuple, self.points))).points(count, random)
        if self.shape == "point":
            return np.zeros((count, 2))
        size = self.size[0], self.size[1] if self.shape == "box" else 0.0
        return (random.random((count, 2)) - 0.5) * size

    def velocities(self, positions: Floats, random: np.random.Generator) -> Floats:
        """A row for each of `positions`, in the entity's frame."""
        return random.standard_normal(positions.shape) * self.velocity_spread + self.velocity

    def due(self, dt: float) -> tuple[int, int]:
        """How many this tick's rate and this tick's burst give."""
        if not self.enabled:
            self.until_burst = 0.0
            return 0, 0
        self.owed += dt * ((0 if self.burst else 100) if self.rate is None else self.rate)
        steady = int(self.owed + 1e-9)
        self.owed -= steady
        self._follow_edited_interval()
        bursts = self.until_burst is not None and self.until_burst < 1e-9
        if bursts:
            self.until_burst = self.burst_every
        if self.until_burst is not None:
            self.until_burst -= dt
        return steady, self.burst if bursts else 0

    def _follow_edited_interval(self) -> None:
        """Keeps the wait for the next burst within what `burst_every` is now."""
        if self.until_burst is None:
            self.until_burst = self.burst_every
        elif self.burst_every is not None:
            self.until_burst = min(self.until_burst, self.burst_every)
        elif self.until_burst > 1e-9:
            self.until_burst = None


def keep_rhythm(_: int, before: Emitter) -> Callable[[Emitter], None]:
    """An emitter that a reload makes anew goes on as it was, and does not burst again."""
    rhythm = before.emitted, before.owed, before.until_burst

    def go_on(emitter: Emitter) -> None:
        emitter.emitted, emitter.owed, emitter.until_burst = rhythm

    return go_on


@functools.lru_cache(maxsize=64)
def _scatterer(points: tuple[tuple[float, ...], ...]) -> Scatterer:
    return Scatterer(geometry.polygon(points))

"""The `emitter` component, which says when and where particles are born."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np

from ...ecs import LARGEST
from ...psr import EntityRef, Vec2, fixed_fields, param, state
from .. import geometry
from ..geometry import Floats, Scatterer
from .system import MAX_PARTICLES, ParticleSystem

if TYPE_CHECKING:
    from ... import keywords

_DEFAULT_RATE = 100
_ROUNDING = 1e-9
"""The allowance for rounding in a sum of ticks."""


@fixed_fields
@dataclass
class Emitter:
    """Gives birth to particles, in its entity's frame.

    For a shape or a spray of your own, subclass it, override `positions` or `velocities`, and
    register the subclass as a component.
    """

    system: EntityRef = param(
        None,
        "The particles join this entity's system. By default that is its own entity, which then "
        "gets `particles`.",
        requires=ParticleSystem,
    )
    shape: Literal["point", "disc", "line", "box", "polygon"] = param(
        "point", "The particles are born evenly over this shape."
    )
    radius: float = param(10.0, "A disc has this radius.", unit="px", min=0, max=LARGEST)
    size: Vec2 = param(
        Vec2(20, 20),
        "A box has this size, and a line is x long. Both are centred.",
        unit="px",
        min=0,
        max=LARGEST,
    )
    points: tuple[Vec2, ...] = param((), "A polygon has these corners.", unit="px")
    rate: float | None = param(
        None,
        "It emits this many a second: by default 100, or 0 with a burst.",
        unit="1/s",
        min=0,
        max=1e8,
    )
    burst: int = param(
        0, "It emits this many at once when it is switched on.", min=0, max=MAX_PARTICLES
    )
    burst_every: float | None = param(
        None, "The burst is repeated at this interval.", unit="s", above=0
    )
    velocity: Vec2 = param(
        Vec2(),
        "On average, a particle starts at this velocity.",
        unit="px/s",
        min=-LARGEST,
        max=LARGEST,
    )
    velocity_spread: Vec2 = param(
        Vec2(),
        "The x and y of that velocity have these standard deviations.",
        unit="px/s",
        min=0,
        max=LARGEST,
    )
    enabled: bool = param(True, "While it is false, no particle is born.")
    seed: int | None = param(
        None, "It seeds the random numbers. By default it is the entity's id.", min=0, max=2**63
    )
    emitted: int = state(0, "It has emitted this many so far.", local=True)
    owed: float = state(0.0, "The rate has left over this fraction of a particle.", local=True)
    until_burst: float | None = state(
        0.0,
        "The next burst comes in this time. It is None when the only burst is over.",
        unit="s",
        local=True,
    )

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(self, *values: object, **fields: Unpack["keywords.EmitterFields"]) -> None: ...

    def __post_init__(self) -> None:
        if self.shape == "polygon":
            _scatterer(tuple(map(tuple, self.points)))  # refuses a bad polygon

    def positions(self, count: int, random: np.random.Generator) -> Floats:
        """Returns `count` places of birth, as rows of x and y in the entity's frame."""
        if self.shape == "disc":
            distances = self.radius * np.sqrt(random.random(count))  # the root keeps them even
            angles = random.random(count) * math.tau
            return np.column_stack([distances * np.cos(angles), distances * np.sin(angles)])
        if self.shape == "polygon":
            return _scatterer(tuple(map(tuple, self.points))).points(count, random)
        if self.shape == "point":
            return np.zeros((count, 2))
        height = self.size[1] if self.shape == "box" else 0.0
        return (random.random((count, 2)) - 0.5) * (self.size[0], height)

    def velocities(self, positions: Floats, random: np.random.Generator) -> Floats:
        """Returns a velocity for each of `positions`, in the entity's frame."""
        return random.standard_normal(positions.shape) * self.velocity_spread + self.velocity

    def due(self, dt: float) -> tuple[int, int]:
        """Moves its clocks on by a tick. Returns how many its rate and its burst then give."""
        if not self.enabled:
            self.until_burst = 0.0
            return 0, 0
        rate = self.rate
        if rate is None:
            rate = 0 if self.burst else _DEFAULT_RATE
        self.owed += dt * rate
        steady = int(self.owed + _ROUNDING)
        self.owed -= steady
        self._follow_edited_interval()
        burst = 0
        if self.until_burst is not None and self.until_burst < _ROUNDING:
            burst = self.burst
            self.until_burst = self.burst_every
        if self.until_burst is not None:
            self.until_burst -= dt
        return steady, burst

    def _follow_edited_interval(self) -> None:
        """Keeps the wait for the next burst within what `burst_every` is now."""
        if self.until_burst is None:
            self.until_burst = self.burst_every
        elif self.burst_every is not None:
            self.until_burst = min(self.until_burst, self.burst_every)
        elif self.until_burst > _ROUNDING:
            self.until_burst = None


def keep_rhythm(_: int, before: Emitter) -> Callable[[Emitter], None]:
    """Lets an emitter that a reload makes anew go on as it was, and not burst again."""
    rhythm = before.emitted, before.owed, before.until_burst

    def go_on(emitter: Emitter) -> None:
        emitter.emitted, emitter.owed, emitter.until_burst = rhythm

    return go_on


@functools.lru_cache(maxsize=64)
def _scatterer(points: tuple[tuple[float, ...], ...]) -> Scatterer:
    return Scatterer(geometry.polygon(points))

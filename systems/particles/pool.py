"""The particles of one system, as rows of one array, oldest first."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...psr import Vec2
from ..geometry import Floats

Column: TypeAlias = NDArray[np.float32]
VARIANTS = 16
"""Each particle is of one, which decides how its colour and size stray."""


class Cloud(NamedTuple):
    """Views onto a system's particles. Some may be dead, with an age of 1 or more."""

    x: Column
    y: Column
    vx: Column
    vy: Column
    age: Column
    """From 0 at birth to 1 at death."""
    aging: Column
    """Age gained in a second."""
    variant: Column


class Pool:
    """The dead are left in place until room runs out, since moving the rest costs the most."""

    def __init__(self, rows: Column | None = None) -> None:
        self._rows = np.empty((7, 0), np.float32) if rows is None else np.array(rows, np.float32)
        self._start, self._stop = 0, len(Cloud(*self._rows).x)
        self.count = self._stop
        """Of the living."""

    @property
    def cloud(self) -> Cloud:
        return Cloud(*self._rows[:, self._start : self._stop])

    def living(self) -> Column:
        """A copy."""
        return np.compress(self.cloud.age < 1, self._rows[:, self._start : self._stop], axis=1)

    def add(
        self, positions: Floats, velocities: Floats, lifetimes: Floats, variants: Floats, cap: int
    ) -> None:
        new = np.vstack(
            [positions.T, velocities.T, np.zeros_like(lifetimes), 1 / lifetimes, variants]
        )[:, -cap:]
        count = new.shape[1]
        self.limit(cap - count)
        if self._stop + count > self._rows.shape[1]:
            self._compact(count)
        self._rows[:, self._stop : self._stop + count] = new
        self._stop += count
        self.count += count

    def limit(self, cap: int) -> None:
        excess = self.count - cap
        if excess > 0:
            dead = self._stop - self._start - self.count
            oldest = np.flatnonzero(self.cloud.age[: excess + dead] < 1)
            self._start += int(oldest[excess - 1]) + 1
            self.count = cap

    def _compact(self, coming: int) -> None:
        living = self.living()
        self._rows = np.empty((7, int((self.count + coming) * 1.25) + 64), np.float32)
        self._start, self._stop = 0, self.count
        self._rows[:, : self.count] = living

    def advance(self, gravity: Vec2, dt: float) -> None:
        """Exact for a constant acceleration. Other forces have changed the velocities already."""
        x, y, vx, vy, age, aging, _ = self.cloud
        for position, velocity, pull in ((x, vx, gravity[0]), (y, vy, gravity[1])):
            travel = velocity * dt
            if pull:
                travel += pull * dt * dt / 2
                velocity += pull * dt
            position += travel
        age += aging * dt
        self.count = int(np.count_nonzero(age < 1))
        if self.count * 2 < len(age):
            self._compact(0)

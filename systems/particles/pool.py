"""The particles of one system, as rows of one array, oldest first."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...psr import Vec2
from ..geometry import Floats

Column: TypeAlias = NDArray[np.float32]
VARIANTS = 16
"""Each particle is one of this many variants, which decides how its colour and size stray."""


class Cloud(NamedTuple):
    """Views onto a system's particles. Some may be dead, with an age of 1 or more."""

    x: Column
    y: Column
    vx: Column
    vy: Column
    age: Column
    """It runs from 0 at birth to 1 at death."""
    aging: Column
    """The age that each gains in a second."""
    variant: Column
    """A whole number under `VARIANTS`, which decides how its colour and size stray."""


_FIELDS = len(Cloud._fields)
_PLACE = slice(0, 2)
_VELOCITY = slice(2, 4)
_AGE = Cloud._fields.index("age")
_AGING = Cloud._fields.index("aging")
_VARIANT = Cloud._fields.index("variant")


class Pool:
    """Holds particles in an array that has a row for each field of `Cloud`.

    The dead are left in place until room runs out, since moving the rest costs the most.
    """

    def __init__(self, rows: Column | None = None) -> None:
        self._rows = np.empty((_FIELDS, 0), np.float32)
        if rows is not None:
            self._rows = np.array(rows, np.float32)
        # The particles, dead or alive, are in the columns from `_start` up to `_stop`.
        self._start = 0
        self._stop = len(Cloud(*self._rows).x)
        self.count = self._stop
        """The number of living particles."""

    @property
    def cloud(self) -> Cloud:
        """Views onto its particles, through which they can be changed."""
        return Cloud(*self._rows[:, self._start : self._stop])

    @property
    def has_newborn(self) -> bool:
        """Whether particles have been added since the last `advance`."""
        return self._stop > self._start and not self._rows[_AGE, self._stop - 1]

    def living(self) -> Column:
        """Returns a copy of its array, with only the living particles."""
        rows = self._rows[:, self._start : self._stop]
        return rows.compress(rows[_AGE] < 1, axis=1)

    def add(
        self, positions: Floats, velocities: Floats, lifetimes: Floats, variants: Floats, cap: int
    ) -> None:
        """Adds newborn particles, and drops the oldest if there would be more than `cap`."""
        count = min(len(lifetimes), cap)
        self.limit(cap - count)
        if self._stop + count > self._rows.shape[1]:
            self._compact(count)
        new = self._rows[:, self._stop : self._stop + count]
        new[_PLACE] = positions[-cap:].T
        new[_VELOCITY] = velocities[-cap:].T
        new[_AGE] = 0
        new[_AGING] = 1 / lifetimes[-cap:]
        new[_VARIANT] = variants[-cap:]
        self._stop += count
        self.count += count

    def limit(self, cap: int) -> None:
        """Drops the oldest particles, until at most `cap` are alive."""
        excess = self.count - cap
        if excess > 0:
            dead = self._stop - self._start - self.count
            oldest = np.flatnonzero(self.cloud.age[: excess + dead] < 1)
            self._start += int(oldest[excess - 1]) + 1
            self.count = cap

    def _compact(self, coming: int) -> None:
        """Moves the living to a new array, with room for `coming` more and some to spare."""
        living = self.living()
        capacity = int((self.count + coming) * 1.25) + 64
        self._rows = np.empty((_FIELDS, capacity), np.float32)
        self._start = 0
        self._stop = self.count
        self._rows[:, : self.count] = living

    def advance(self, gravity: Vec2, dt: float, drag: float = 0.0) -> None:
        """Slows, moves and ages the particles by one tick.

        It is exact for gravity. Other forces must have changed the velocities already.
        """
        rows = self._rows[:, self._start : self._stop]
        velocities = rows[_VELOCITY]
        if drag:
            velocities *= math.exp(-drag * dt)
        travels = velocities * dt
        for axis, pull in enumerate(gravity):
            if pull:
                travels[axis] += pull * dt * dt / 2
                velocities[axis] += pull * dt
        rows[_PLACE] += travels
        age = rows[_AGE]
        age += rows[_AGING] * dt
        self.count = int(np.count_nonzero(age < 1))
        if self.count * 2 < len(age):
            self._compact(0)

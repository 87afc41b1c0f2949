"""The base class of an influence, and the arrays that it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...geometry import Floats, Ints
from ..space import Points


class Outlines(NamedTuple):
    """The edges of some bodies, from their centres of mass, as they lie at an angle of 0."""

    starts: Points
    ends: Points
    """A body's edges go round each of its convex parts, from +x toward +y."""
    counts: Ints
    """Each body in turn has this many edges."""
    firsts: Ints
    """Each body's edges begin at this row."""


@dataclass
class LooseThings:
    """Some dynamic bodies, or some shards. Each array has a row for each, and is only to be read.

    A point or a vector is one complex number, `x + y * 1j`. Angles are in radians. An influence
    adds to `gravities`, `accelerations` and `spin_accelerations`.
    """

    entities: Ints
    """A shard has 0 here."""
    positions: Points
    """These are the centres of mass."""
    velocities: Points
    angles: Floats
    spins: Floats
    masses: Floats
    areas: Floats
    radii: Floats
    """No point of each is farther than this from its centre of mass."""
    gyrations: Floats
    """This is each one's moment of inertia for each unit of its mass."""
    gravity_scales: Floats
    buoyancies: Floats
    """These are their materials'."""
    outlines_of: Callable[[Ints], Outlines] | None = None
    """It gives the outlines of some rows. It is None unless they are bodies."""
    gravities: Points = field(init=False)
    """This is the gravity at each, before its own scale."""
    accelerations: Points = field(init=False)
    """These come on top of gravity."""
    spin_accelerations: Floats = field(init=False)

    @classmethod
    def at(cls, positions: Points, entity: int = 0) -> "LooseThings":
        """Returns specks with no size that stand still at some points, to feel what acts there."""
        zeros = np.zeros(len(positions))
        ones = zeros + 1
        entities = np.full(len(positions), entity)
        still = np.zeros(len(positions), complex)
        return cls(entities, positions, still, zeros, zeros, ones, zeros, zeros, ones, ones, ones)


class Influence:
    """Acts on bodies and shards without keeping them awake. Subclass it for `add_influence`.

    Its methods are called in every physics step, and also only to ask. So they must change nothing
    but the arrays that they add to.
    """

    is_active: bool = True
    """While it is false, the influence is not called and costs nothing."""
    has_gravity: bool = False
    """It must be true for `pull` to be called."""

    def revision(self) -> object:
        """Returns a value that changes when the influence does. What is at rest then feels it."""
        return None

    def pull(self, things: LooseThings, dt: float) -> None:
        """Adds to `things.gravities`. That says which way is down, for all that needs to know."""

    def push(self, things: LooseThings, dt: float) -> None:
        """Adds to the accelerations of some things, which they will keep for `dt` seconds."""

    def depths(self, points: Points) -> Floats | float:
        """Returns how far under its surface some points are, if it is a liquid, and else 0."""
        return 0.0

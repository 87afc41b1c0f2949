"""The forces in bonds, set against what their materials can bear."""

from typing import NamedTuple

import numpy as np

from ...fracture import BondForces
from ...geometry import Floats, Ints
from ..model import Breakable

ROUNDS_A_SECOND = 60
"""Bonds give way a round at a time, at the same pace whatever the tick rate."""
_CREEP = 1.5
"""Health lost in a second by a bond that is just short of its fatal limit."""


class Stress(NamedTuple):
    """A row for each of `bonds`, which index the family's."""

    bonds: Ints
    positions: Floats
    """In the world."""
    normal: Floats
    """Positive pulls the bond apart."""
    shear: Floats
    moment: Floats
    strain: Floats
    """The worst of its stresses, as a share of the elastic limit. Over 1 it is being damaged."""


class Overload(NamedTuple):
    elastic: Floats
    fatal: Floats
    """Each bond's worst stress, as a share of its elastic and of its fatal limit."""
    straight: Floats
    """As `fatal`, without its bending."""
    by_mode: Floats
    """As `elastic`, in tension, in compression and in shear."""
    bearing: Floats
    """Its even compression, as a share of the fatal limit."""


def limits_of(breakable: Breakable, bonds: Ints) -> Floats:
    """As `Breakable.stress_limits`, and less for a bond that is cracked."""
    health = np.minimum(breakable.family.bond_healths[bonds], 1e9)
    limits: Floats = breakable.stress_limits(bonds) * (0.5 + 0.5 * health)[:, None, None]
    return limits


def overload(breakable: Breakable, forces: BondForces) -> Overload:
    family = breakable.family
    lengths = family.bonds.length[forces.bonds]
    even, bending = forces.normal / lengths, 6 * np.abs(forces.moment) / lengths**2
    stresses = np.column_stack([even + bending, bending - even, np.abs(forces.shear) / lengths])
    limits = limits_of(breakable, forces.bonds)
    shares = stresses[:, :, None] / limits
    elastic, fatal = shares.max(axis=1).T
    straight = np.column_stack([even, -even, stresses[:, 2]]) / limits[:, :, 1]
    return Overload(elastic, fatal, straight.max(axis=1), shares[:, :, 0], straight[:, 1])


def creep(load: Overload) -> tuple[Ints, Floats]:
    """The rows that are past their elastic limit, and the health that each loses in a second."""
    at = np.flatnonzero(load.elastic > 1)
    return at, (load.elastic[at] - 1) / (load.elastic[at] / load.fatal[at] - 1) * _CREEP


def scale_to_bear(worst: Floats) -> tuple[float, float, float]:
    """A `stress_scale` for the worst `Overload.by_mode`, with 15% to spare."""
    # Each limit is fitted, or a cracked stone beam would stand on as an arch.
    tension, compression, shear = (np.maximum(worst, worst.max() / 4) * 1.15).tolist()
    return (tension, compression, shear) if worst.any() else (1.0, 1.0, 1.0)

"""Sets the forces in bonds against what their materials can bear."""

import math
from typing import NamedTuple

import numpy as np

from ....ecs import App
from ...fracture import BondForces
from ...geometry import Floats, Ints
from ...physics import Physics, world_points
from ..model import Breakable, Piece

ROUNDS_A_SECOND = 60
"""Bonds give way a round at a time, at the same pace whatever the tick rate."""
_CREEP = 1.5
"""A bond that is just short of its fatal limit loses this much health in a second."""


class Stress(NamedTuple):
    """The forces in a piece's bonds. Each array has a row for each of `bonds`."""

    bonds: Ints
    """These are the bonds' numbers in the family."""
    positions: Floats
    """These are their middles, in the world."""
    normal: Floats
    """A positive force pulls the bond apart."""
    shear: Floats
    """This force acts along the bond."""
    moment: Floats
    """This torque bends the bond."""
    strain: Floats
    """This is its worst stress, as a share of the elastic limit. Over 1 it is being damaged."""


class Overload(NamedTuple):
    """How near each bond is to its limits. At 1 it has reached one."""

    elastic: Floats
    """This is its worst stress, as a share of the elastic limit."""
    fatal: Floats
    """This is its worst stress, as a share of the fatal limit."""
    unbent: Floats
    """This is what `fatal` would be without its bending."""
    by_mode: Floats
    """These are the shares of the elastic limit in tension, in compression and in shear."""
    bearing: Floats
    """This is its even compression, as a share of the fatal limit."""


def rounds_of_tick(app: App) -> range:
    """Returns the numbers of the rounds that fall in the present tick."""
    rate = app.settings.tick_rate
    first = math.ceil(app.tick * ROUNDS_A_SECOND / rate - 1e-9)
    return range(first, math.ceil((app.tick + 1) * ROUNDS_A_SECOND / rate - 1e-9))


def limits_of(breakable: Breakable, bonds: Ints) -> Floats:
    """Returns the bonds' limits of stress. A cracked bond has down to half of a whole one's."""
    health = np.minimum(breakable.family.bond_healths[bonds], 1e9)
    limits: Floats = breakable.stress_limits(bonds) * (0.5 + 0.5 * health)[:, None, None]
    return limits


def overload(breakable: Breakable, forces: BondForces) -> Overload:
    """Returns how near some forces bring the bonds to their limits."""
    lengths = breakable.family.bonds.length[forces.bonds]
    even = forces.normal / lengths
    bending = 6 * np.abs(forces.moment) / lengths**2
    shear = np.abs(forces.shear) / lengths
    limits = limits_of(breakable, forces.bonds)
    shares = np.array([even + bending, bending - even, shear]) / limits.T
    elastic, fatal = shares.max(axis=1)
    unbent = np.array([even, -even, shear]) / limits[:, :, 1].T
    return Overload(elastic, fatal, unbent.max(axis=0), shares[0].T, unbent[1])


def creep(load: Overload) -> tuple[Ints, Floats]:
    """Returns the rows that are past their elastic limit, and the health each loses a second."""
    rows = np.flatnonzero(load.elastic > 1)
    elastic = load.elastic[rows]
    return rows, (elastic - 1) / (elastic / load.fatal[rows] - 1) * _CREEP


def scale_to_bear(worst: Floats) -> tuple[float, float, float]:
    """Returns a `stress_scale` that bears the worst `Overload.by_mode` with 15% to spare."""
    if not worst.any():
        return 1.0, 1.0, 1.0
    # Each limit is fitted, or a cracked stone beam would stand on as an arch.
    tension, compression, shear = (np.maximum(worst, worst.max() / 4) * 1.15).tolist()
    return tension, compression, shear


def bond_positions(app: App, breakable: Breakable, entity: int, bonds: Ints) -> Floats:
    """Returns the middles of some of a piece's bonds, in the world."""
    local = breakable.family.bonds.centroid[bonds] - app.component(entity, Piece).origin
    return world_points(app.service(Physics).body(entity), local)


def stress_report(app: App, breakable: Breakable, entity: int, forces: BondForces) -> Stress:
    """Returns the forces in a piece as a game is shown them."""
    positions = bond_positions(app, breakable, entity, forces.bonds)
    return Stress(forces.bonds, positions, *forces[1:], overload(breakable, forces).elastic)

"""Finds where an overloaded loose piece breaks across. A crack in it runs through at once.

A *section* is the run of bonds that a straight line crosses. Bonds are given as rows of the forces.
"""

import cmath
import math
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ....fracture import BondForces
from ....fracture.loose_stress import LooseSolver
from ....fracture.partition import component_labels
from ....geometry import Floats, Ints
from ...model import Breakable
from ..overload import limits_of

_TURNS = [cmath.rect(1, math.pi * eighth / 8) for eighth in range(8)]
"""Sections through a bond are tried at these angles to it."""
_MOST_TRIED = 16
_CHIP = 0.06
"""A blow that would snap off a smaller share is left to the damage of impacts."""
_ENOUGH = 0.75
"""A section in which one bond has failed breaks at this share of its own fatal limit."""


class Snap(NamedTuple):
    """The bonds that break."""

    bonds: Ints
    excess: float
    """They were loaded this many times more than they could bear."""


def snap(
    breakable: Breakable, solver: LooseSolver, forces: BondForces, fatal: Floats, is_blow: bool
) -> Snap:
    """Returns the worst section, or several if the piece is a frame that no one section parts.

    A steady load is relieved once the frame has parted. A blow is on all of a frame at once.
    """
    sections = _Sections(breakable, solver, forces)
    is_cut = np.zeros(len(fatal), bool)
    untried = fatal.copy()
    excess = 1.0
    for _ in range(_MOST_TRIED):
        worst = int(untried.argmax())
        if untried[worst] < 1:
            break
        untried[worst] = 0
        strain, rows = max((sections.through(worst, turn) for turn in _TURNS), key=itemgetter(0))
        if strain < _ENOUGH:
            continue
        share_parted = sections.share_parted_by(rows)
        if is_blow and 0 < share_parted < _CHIP:
            untried[rows] = 0
            continue
        is_cut[rows] = True
        excess = max(excess, strain)
        if share_parted or (not is_blow and sections.share_parted_by(np.flatnonzero(is_cut))):
            break
        untried[sections.near(rows)] = 0
    return Snap(forces.bonds[is_cut], excess)


class _Sections:
    """Measures straight sections through one piece, under one set of forces."""

    def __init__(self, breakable: Breakable, solver: LooseSolver, forces: BondForces) -> None:
        bonds = breakable.family.bonds.rows(forces.bonds)
        area = breakable.family.chunks.area[solver.chunks].sum()
        self._solver = solver
        self._reach = 2.5 * math.sqrt(area / len(solver.places))
        self._a = solver.nodes_of(bonds.a)
        self._b = solver.nodes_of(bonds.b)
        self._places = bonds.centroid @ (1, 1j)
        self._normals = bonds.normal @ (1, 1j)
        self._lengths = bonds.length
        self._moments = forces.moment
        self._forces = (forces.normal + 1j * forces.shear) * self._normals
        self._fatal_limits = limits_of(breakable, forces.bonds)[:, :, 1]

    def through(self, row: int, turn: complex) -> tuple[float, Ints]:
        """Returns a section's share of its fatal limit, by the beam formula, and its bonds."""
        normal = self._normals[row] * turn
        is_beyond = ((self._solver.places - self._places[row]) / normal).real > 0
        rows = np.flatnonzero(is_beyond[self._a] != is_beyond[self._b])
        if row not in rows:
            return 0.0, rows
        rows = self._same_member(row, rows, normal)
        signs = np.where(is_beyond[self._b[rows]], 1.0, -1.0)
        widths = np.maximum(self._lengths[rows] * (self._normals[rows] / normal).real * signs, 0)
        width = widths.sum()
        if not width > 0:
            return 0.0, rows
        forces = self._forces[rows] * signs
        arms = self._places[rows] - widths @ self._places[rows] / width
        moment = (self._moments[rows] * signs + (arms.conj() * forces).imag).sum()
        even = forces.sum() / normal / width
        bending = 6 * abs(moment) / width**2
        stresses = even.real + bending, bending - even.real, abs(even.imag)
        limits = widths @ np.minimum(self._fatal_limits[rows], 1e200) / width
        return float((stresses / limits).max()), rows

    def _same_member(self, row: int, crossed: Ints, normal: complex) -> Ints:
        """Returns those of the crossed bonds that no gap parts from one of them, in order."""
        along = ((self._places[crossed] - self._places[row]) / normal).imag
        order = along.argsort(kind="stable")
        crossed = crossed[order]
        lengths = self._lengths[crossed]
        gaps = np.diff(along[order]) - (lengths[1:] + lengths[:-1]) / 2
        members = np.append(0, np.cumsum(gaps > self._reach / 4))
        same: Ints = crossed[members == members[crossed == row]]
        return same

    def near(self, rows: Ints) -> Ints:
        """Returns the bonds within a few chunks of these."""
        distances = np.abs(self._places[:, None] - self._places[rows]).min(axis=1)
        return np.flatnonzero(distances < self._reach)

    def share_parted_by(self, cut: Ints) -> float:
        """Returns the share of the mass that cutting these bonds parts from the largest part."""
        count = len(self._solver.places)
        a, b = np.delete(self._a, cut), np.delete(self._b, cut)
        labels = component_labels(np.arange(count), count, a, b)
        masses = np.bincount(labels[:-1], self._solver.masses)
        return float(1 - masses.max() / masses.sum()) if np.count_nonzero(masses) > 1 else 0.0

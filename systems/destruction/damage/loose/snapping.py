"""Where an overloaded loose piece breaks across. A crack that starts in it runs through at once."""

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

_TURNS = [cmath.rect(1, math.pi * at / 8) for at in range(8)]
_MOST_TRIED = 16
_CHIP = 0.06
"""A blow that would snap off a smaller share is left to the damage of impacts."""
_ENOUGH = 0.75
"""Of its fatal limit, for a whole section in which one bond is past its own."""


class Snap(NamedTuple):
    bonds: Ints
    excess: float
    """How many times more it was loaded than it could bear."""


def snap(
    breakable: Breakable, solver: LooseSolver, forces: BondForces, fatal: Floats, is_blow: bool
) -> Snap:
    """The worst section, or several of a frame, in which no one section parts it.

    A steady load is relieved once it has parted. A blow is on all of a frame at once.
    """
    sections = _Sections(breakable, solver, forces)
    is_cut, fatal, excess = np.zeros(len(fatal), bool), fatal.copy(), 1.0
    for _ in range(_MOST_TRIED):
        if fatal[worst := int(fatal.argmax())] < 1:
            break
        strain, rows = max((sections.through(worst, each) for each in _TURNS), key=itemgetter(0))
        fatal[worst] = 0
        if strain < _ENOUGH:
            continue
        share = sections.smaller_share(rows)
        if is_blow and 0 < share < _CHIP:
            fatal[rows] = 0
            continue
        is_cut[rows], excess = True, max(excess, strain)
        if share or (not is_blow and sections.smaller_share(np.flatnonzero(is_cut))):
            break
        fatal[sections.near(rows)] = 0
    return Snap(forces.bonds[is_cut], excess)


class _Sections:
    def __init__(self, breakable: Breakable, solver: LooseSolver, forces: BondForces) -> None:
        bonds = breakable.family.bonds.rows(forces.bonds)
        self._solver, self._reach = (
            solver,
            2.5 * math.sqrt(breakable.family.chunks.area[solver.chunks].sum() / len(solver.places)),
        )
        self._a, self._b = solver.nodes_of(bonds.a), solver.nodes_of(bonds.b)
        self._places, self._normals = bonds.centroid @ (1, 1j), bonds.normal @ (1, 1j)
        self._lengths, self._moments = bonds.length, forces.moment
        self._forces = (forces.normal + 1j * forces.shear) * self._normals
        self._limits = limits_of(breakable, forces.bonds)[:, :, 1]

    def through(self, row: int, turn: complex) -> tuple[float, Ints]:
        """A straight section's share of its fatal limit, by the beam formula, and its bonds."""
        normal, origin = self._normals[row] * turn, self._places[row]
        is_beyond = ((self._solver.places - origin) / normal).real > 0
        rows = np.flatnonzero(is_beyond[self._a] != is_beyond[self._b])
        if row not in rows:
            return 0.0, rows
        along = ((self._places[rows] - origin) / normal).imag
        rows, along = rows[order := along.argsort(kind="stable")], along[order]
        gaps = np.diff(along) - (self._lengths[rows[1:]] + self._lengths[rows[:-1]]) / 2
        members = np.append(0, np.cumsum(gaps > self._reach / 4))
        rows = rows[members == members[rows == row]]
        signs = np.where(is_beyond[self._b[rows]], 1.0, -1.0)
        widths = np.maximum(self._lengths[rows] * (self._normals[rows] / normal).real * signs, 0)
        if not (width := widths.sum()) > 0:
            return 0.0, rows
        forces, arms = (
            self._forces[rows] * signs,
            self._places[rows] - widths @ self._places[rows] / width,
        )
        moment = (self._moments[rows] * signs + (arms.conj() * forces).imag).sum()
        even, bending = forces.sum() / normal / width, 6 * abs(moment) / width**2
        stresses = even.real + bending, bending - even.real, abs(even.imag)
        return float(
            (stresses / (widths @ np.minimum(self._limits[rows], 1e200) / width)).max()
        ), rows

    def near(self, rows: Ints) -> Ints:
        distances = np.abs(self._places[:, None] - self._places[rows]).min(axis=1)
        return np.flatnonzero(distances < self._reach)

    def smaller_share(self, cut: Ints) -> float:
        """Of the mass, if cutting these rows parts it; or else 0."""
        count, masses = len(self._solver.places), self._solver.masses
        labels = component_labels(
            np.arange(count), count, np.delete(self._a, cut), np.delete(self._b, cut)
        )
        sums = np.bincount(labels[:-1], masses)
        return float(1 - sums.max() / sums.sum()) if np.count_nonzero(sums) > 1 else 0.0

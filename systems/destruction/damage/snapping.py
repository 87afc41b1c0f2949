"""Where an overloaded loose piece breaks across. A crack that starts in it runs through at once."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...fracture import BondForces
from ...fracture.loose_stress import LooseSolver
from ...fracture.partition import component_labels
from ...geometry import Floats, Ints
from ..model import Breakable
from .overload import limits_of

_TURNS = [cmath.rect(1, math.pi * at / 8) for at in range(8)]
_MOST_TRIED = 10
_ENOUGH = 0.75
"""Of its fatal limit, for a whole section in which one bond is past its own."""


class Snap(NamedTuple):
    bonds: Ints
    smaller_share: float
    """Of the mass, if that parts it; or else 0."""
    excess: float
    """How many times more it was loaded than it could bear."""


def snap(breakable: Breakable, solver: LooseSolver, forces: BondForces, fatal: Floats) -> Snap:
    """The worst sections, until it is parted: a frame has to break in several places."""
    sections = _Sections(breakable, solver, forces)
    is_cut, fatal, excess = np.zeros(len(fatal), bool), fatal.copy(), 1.0
    for _ in range(_MOST_TRIED):
        if fatal[worst := int(fatal.argmax())] < 1:
            break
        strain, rows = max(
            (sections.through(worst, turn) for turn in _TURNS), key=lambda each: each[0]
        )
        fatal[worst] = 0
        if strain >= _ENOUGH:
            is_cut[rows], excess = True, max(excess, strain)
            if share := sections.smaller_share(is_cut):
                return Snap(forces.bonds[is_cut], share, excess)
            fatal[sections.near(rows)] = 0
    return Snap(forces.bonds[is_cut], 0.0, excess)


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

    def smaller_share(self, is_cut: NDArray[np.bool_]) -> float:
        count, masses = len(self._solver.places), self._solver.masses
        labels = component_labels(np.arange(count), count, self._a[~is_cut], self._b[~is_cut])
        sums = np.bincount(labels[:-1], masses)
        return float(1 - sums.max() / sums.sum())

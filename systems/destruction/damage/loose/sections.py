"""Finds where an overloaded loose piece breaks across. A crack in it runs through at once.

A *section* is the run of bonds that a straight line crosses. Bonds are given as rows of the forces.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....fracture import BondForces
from ....fracture.loose_stress import LooseSolver, Points
from ....fracture.partition import component_labels
from ....geometry import Floats, Ints
from ...model import Breakable
from ..overload import limits_of

_TURNS = np.exp(1j * math.pi * np.arange(8) / 8)[:, None]
"""Sections through a bond are tried at these angles to it."""
_MOST_TRIED = 16
CHIP = 0.06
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
        strain, rows = sections.worst_through(worst)
        if strain < _ENOUGH:
            continue
        share_parted = sections.share_parted_by(rows)
        if is_blow and 0 < share_parted < CHIP:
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

    def worst_through(self, row: int) -> tuple[float, Ints]:
        """Returns the worst section through a bond: its share of its fatal limit, and its bonds.

        The share comes from the beam formula. The arrays here have a row for each angle.
        """
        normals = self._normals[row] * _TURNS
        is_beyond = ((self._solver.places - self._places[row]) / normals).real > 0
        is_crossed = is_beyond[:, self._a] != is_beyond[:, self._b]
        is_in = self._in_same_member(row, is_crossed & is_crossed[:, [row]], normals)
        signs = np.where(is_beyond[:, self._b], 1.0, -1.0) * is_in
        widths = np.maximum(self._lengths * (self._normals / normals).real * signs, 0)
        angles = np.flatnonzero(widths.any(axis=1))
        if not len(angles):
            return 0.0, angles
        signs, widths = signs[angles], widths[angles]
        width = widths.sum(axis=1)
        forces = self._forces * signs
        arms = self._places - (widths @ self._places / width)[:, None]
        moment = (self._moments * signs + (arms.conj() * forces).imag).sum(axis=1)
        even = forces.sum(axis=1) / normals[angles, 0] / width
        bending = 6 * np.abs(moment) / width**2
        stresses = np.array([even.real + bending, bending - even.real, np.abs(even.imag)])
        limits = (widths @ np.minimum(self._fatal_limits, 1e200)).T / width
        shares = (stresses / limits).max(axis=0)
        return float(shares.max()), np.flatnonzero(signs[shares.argmax()])

    def _in_same_member(
        self, row: int, is_crossed: NDArray[np.bool_], normals: Points
    ) -> NDArray[np.bool_]:
        """Marks, for each angle, those of the crossed bonds that no gap parts from one of them."""
        along = ((self._places - self._places[row]) / normals).imag
        order = np.where(is_crossed, along, np.inf).argsort(axis=1, kind="stable")
        angles = np.arange(len(normals))[:, None]
        lengths = self._lengths[order]
        gaps = np.diff(along[angles, order]) - (lengths[:, 1:] + lengths[:, :-1]) / 2
        members = np.zeros_like(order)
        members[angles, order[:, 1:]] = (gaps > self._reach / 4).cumsum(axis=1)
        is_in: NDArray[np.bool_] = is_crossed & (members == members[:, [row]])
        return is_in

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

"""How a contact's force is spread along it.

pymunk gives one force for a whole edge, and shares a rigid thing's weight out at random among its
supports. Taken as they come, a plank that lies on a floor would seem to span it.
"""

from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....fracture.loose_stress import LooseSolver, Points
from ....geometry import Floats, Ints
from .loading import Contact, Loading

ALONG = np.linspace(-1, 1, 17)
"""Where a contact is sampled."""
_EVEN = np.full(len(ALONG), 1 / len(ALONG))
_PEAKED = (1 - np.abs(ALONG)) ** 2 / ((1 - np.abs(ALONG)) ** 2).sum()
_STRICT = 1e6


def first_shares(is_long: NDArray[np.bool_], leeway: Floats, missing: float) -> Floats:
    """Of each contact's force, along it. `leeway` is its torque if it all acts at its far end."""
    lean = np.sign(leeway) * max(-1.0, min(missing / (np.abs(leeway).sum() or 1.0), 1.0))
    shares: Floats = np.where(is_long[:, None], _EVEN, _PEAKED) * (1 - np.abs(lean))[:, None]
    shares[:, -1] += np.maximum(lean, 0)
    shares[:, 0] -= np.minimum(lean, 0)
    return shares


def move_under_loads(points: Points, is_long: NDArray[np.bool_], loading: Loading) -> None:
    """Shifts samples of the long contacts, which must be able to press right under each load."""
    loads = [(abs(own.force), own.middle) for own in loading.contacts]
    loads += [(abs(force), point) for point, force, _ in loading.others]
    for at in np.flatnonzero(is_long).tolist():
        middle, half, _, _ = loading.contacts[at]
        for _, place in sorted(loads[:at] + loads[at + 1 :], key=itemgetter(0))[-8:]:
            if abs(under := ((place - middle) / half).real) < 1:
                points[at, 1 + np.abs(ALONG[1:-1] - under).argmin()] = middle + half * under


class Beds(NamedTuple):
    """The patches of a bed share one force. Each sample of a long contact is a patch, and a short
    one has three: its middle, and its ends, which bear only what the balance needs."""

    patches: Ints
    """Of each sample."""
    shares: Floats
    """Of each sample, in its patch."""
    beds: Ints
    """Of each patch."""
    forces: Points
    """Of each sample's bed."""
    is_end: Floats
    """For each patch."""

    @classmethod
    def of(cls, contacts: list[Contact], is_long: NDArray[np.bool_]) -> "Beds":
        numbers: dict[object, int] = {}
        beds = np.array([numbers.setdefault(own.backing, len(numbers)) for own in contacts])
        totals = np.zeros(len(numbers), complex)
        np.add.at(totals, beds, [own.force for own in contacts])
        counts = np.where(is_long, len(ALONG), 3)
        firsts = counts.cumsum() - counts
        within = np.where(is_long[:, None], np.arange(len(ALONG)), np.trunc(ALONG).astype(int) + 1)
        shares = np.where(is_long[:, None] | (np.abs(ALONG) == 1), 1.0, _PEAKED)
        is_end = np.zeros(counts.sum())
        is_end[firsts[~is_long]] = is_end[firsts[~is_long] + 2] = 1
        patches, forces = (firsts[:, None] + within).ravel(), totals[beds].repeat(len(ALONG))
        return cls(patches, shares.ravel(), beds.repeat(counts), forces, is_end)

    def gentlest(
        self,
        solver: LooseSolver,
        points: Points,
        torque: float,
        reaches: Floats,
        rest: Floats,
        weights: Floats,
    ) -> Floats:
        """The response that stores least energy, for a given torque about its centre."""
        forces, arms = self.forces * self.shares, (points - solver.center).conj().ravel()
        columns = solver.respond(points.ravel(), forces, 0.0, reaches, self.patches)
        weighed, size = columns * weights[:, None], np.abs(self.forces).max() * solver.span
        energy, pull = weighed.T @ weighed, -weighed.T @ (rest * weights)
        unit = np.trace(energy) / len(energy) or 1.0
        rules = np.vstack(
            [
                self.beds == np.arange(self.beds.max() + 1)[:, None],
                np.bincount(self.patches, (arms * forces).imag) / size,
            ]
        )
        sums = np.append(np.ones(len(rules) - 1), torque / size)
        matrix = energy / unit + _STRICT * rules.T @ rules + 1e-5 * np.eye(len(energy))
        wanted = pull / unit + _STRICT * sums @ rules - self.is_end
        response: Floats = rest + columns @ _none_negative(matrix, wanted)
        return response


def _none_negative(matrix: Floats, wanted: Floats) -> Floats:
    """Lawson and Hanson's least squares with no unknown under 0, since a bed cannot pull."""
    found, is_free = np.zeros(len(wanted)), np.ones(len(wanted), bool)
    for _ in range(3 * len(wanted)):
        trial = np.zeros(len(wanted))
        trial[is_free] = np.linalg.solve(matrix[is_free][:, is_free], wanted[is_free])
        if (is_under := trial < 0).any():
            steps = found[is_under] / (found - trial)[is_under]
            found += (trial - found) * steps.min()
            is_free[np.flatnonzero(is_under)[steps <= steps.min()]] = False
            continue
        found = trial
        gains = (wanted - matrix @ found) * ~is_free
        if gains.max() < 1e-7:
            break
        is_free[gains.argmax()] = True
    return found

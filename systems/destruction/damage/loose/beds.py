"""Spreads a contact's force along it, in the way that strains the piece least.

pymunk gives one force for a whole edge, and shares a rigid thing's weight out at random among its
supports. Taken as they come, a plank that lies on a floor would seem to span it.

Each contact is sampled at 17 points. A *bed* is all the contacts with one backing, which share one
force. It is divided into *patches*, and the share of each patch is what is solved for.
"""

from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....fracture.loose_stress import LooseSolver, Points
from ....geometry import Floats, Ints
from .loads import Contact, Loading

ALONG = np.linspace(-1, 1, 17)
"""A contact is sampled at these places, from one end to the other."""
_EVEN = np.full(len(ALONG), 1 / len(ALONG))
_PEAKED = (1 - np.abs(ALONG)) ** 2 / ((1 - np.abs(ALONG)) ** 2).sum()
_STRICT = 1e6
"""The balance of force and torque counts this many times more than the stored energy."""
_MOST_LOADS = 8
"""Samples are moved under this many of the largest loads."""


def first_shares(is_long: NDArray[np.bool_], leeway: Floats, missing_torque: float) -> Floats:
    """Returns a first guess at the share of each contact's force that each of its samples has.

    `leeway` is the torque that a contact would add if all its force acted at its far end. All
    contacts lean toward one of their ends alike, until they give the missing torque.
    """
    wanted = missing_torque / (np.abs(leeway).sum() or 1.0)
    lean = np.sign(leeway) * max(-1.0, min(wanted, 1.0))
    shares: Floats = np.where(is_long[:, None], _EVEN, _PEAKED) * (1 - np.abs(lean))[:, None]
    shares[:, -1] += np.maximum(lean, 0)
    shares[:, 0] -= np.minimum(lean, 0)
    return shares


def move_under_loads(points: Points, is_long: NDArray[np.bool_], loading: Loading) -> None:
    """Shifts samples of the long contacts, which must be able to press right under each load."""
    loads = [(abs(contact.force), contact.middle) for contact in loading.contacts]
    loads += [(abs(load.force), load.point) for load in loading.point_loads]
    for row in np.flatnonzero(is_long).tolist():
        middle, half, _, _ = loading.contacts[row]
        other_loads = loads[:row] + loads[row + 1 :]
        for _, place in sorted(other_loads, key=itemgetter(0))[-_MOST_LOADS:]:
            along = ((place - middle) / half).real
            if abs(along) < 1:
                nearest_inner_sample = 1 + np.abs(ALONG[1:-1] - along).argmin()
                points[row, nearest_inner_sample] = middle + half * along


class Beds(NamedTuple):
    """The beds under a piece, and their patches.

    Each sample of a long contact is a patch. A short contact has three: its middle, and its two
    ends, which bear only what the balance needs.
    """

    patch_of_sample: Ints
    share_of_sample: Floats
    """Each sample has this share of its patch's force."""
    bed_of_patch: Ints
    force_of_sample: Points
    """This is the whole force of each sample's bed."""
    is_end_patch: Floats

    @classmethod
    def of(cls, contacts: list[Contact], is_long: NDArray[np.bool_]) -> "Beds":
        """Groups contacts into beds, and divides those into patches."""
        numbers: dict[object, int] = {}
        beds = np.array([numbers.setdefault(contact.backing, len(numbers)) for contact in contacts])
        totals = np.zeros(len(numbers), complex)
        np.add.at(totals, beds, [contact.force for contact in contacts])
        counts = np.where(is_long, len(ALONG), 3)
        firsts = counts.cumsum() - counts
        end_or_middle = np.trunc(ALONG).astype(int) + 1
        within = np.where(is_long[:, None], np.arange(len(ALONG)), end_or_middle)
        shares = np.where(is_long[:, None] | (np.abs(ALONG) == 1), 1.0, _PEAKED)
        is_end = np.zeros(counts.sum())
        is_end[firsts[~is_long]] = is_end[firsts[~is_long] + 2] = 1
        patches = (firsts[:, None] + within).ravel()
        forces = totals[beds].repeat(len(ALONG))
        return cls(patches, shares.ravel(), beds.repeat(counts), forces, is_end)

    def gentlest_response(
        self,
        solver: LooseSolver,
        points: Points,
        torque: float,
        reaches: Floats,
        rest: Floats,
        weights: Floats,
    ) -> Floats:
        """Returns the response that stores least energy, for a given torque about the centre.

        `rest` is the response to all the other loads.
        """
        forces = self.force_of_sample * self.share_of_sample
        arms = (points - solver.center).conj().ravel()
        by_patch = solver.respond(points.ravel(), forces, 0.0, reaches, self.patch_of_sample)
        weighed = by_patch * weights[:, None]
        energy = weighed.T @ weighed
        pull = -weighed.T @ (rest * weights)
        energy_unit = np.trace(energy) / len(energy) or 1.0
        torque_unit = np.abs(self.force_of_sample).max() * solver.span
        # The patches of each bed must add up to 1, and all together must give the torque.
        is_in_bed = self.bed_of_patch == np.arange(self.bed_of_patch.max() + 1)[:, None]
        patch_torques = np.bincount(self.patch_of_sample, (arms * forces).imag) / torque_unit
        rules = np.vstack([is_in_bed, patch_torques])
        sums = np.append(np.ones(len(rules) - 1), torque / torque_unit)
        matrix = energy / energy_unit + _STRICT * rules.T @ rules + 1e-5 * np.eye(len(energy))
        wanted = pull / energy_unit + _STRICT * sums @ rules - self.is_end_patch
        response: Floats = rest + by_patch @ _solve_non_negative(matrix, wanted)
        return response


def _solve_non_negative(matrix: Floats, wanted: Floats) -> Floats:
    """Solves by Lawson and Hanson's method, with no unknown under 0, since a bed cannot pull."""
    found = np.zeros(len(wanted))
    is_free = np.ones(len(wanted), bool)
    for _ in range(3 * len(wanted)):
        trial = np.zeros(len(wanted))
        trial[is_free] = np.linalg.solve(matrix[is_free][:, is_free], wanted[is_free])
        is_negative = trial < 0
        if is_negative.any():
            steps = found[is_negative] / (found - trial)[is_negative]
            found += (trial - found) * steps.min()
            is_free[np.flatnonzero(is_negative)[steps <= steps.min()]] = False
            continue
        found = trial
        gains = (wanted - matrix @ found) * ~is_free
        if gains.max() < 1e-7:
            break
        is_free[gains.argmax()] = True
    return found

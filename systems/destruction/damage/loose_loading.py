"""From the forces on a loose piece to those in its bonds.

pymunk gives one force for a whole edge of contact, and shares it out at random among the supports
of a rigid thing. Taken as they come, a plank that lies on a floor would seem to span it.
"""

import cmath
import math
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray

from ....psr import Vec2
from ...fracture import BondForces
from ...fracture.loose_stress import LooseSolver, Points
from ...geometry import Floats, Ints
from ...physics import Forces
from ..model import Breakable
from .overload import overload

_ALONG = np.linspace(-1, 1, 17)
"""Where a contact is sampled."""
_EVEN = np.full(len(_ALONG), 1 / len(_ALONG))
_PEAKED = (1 - np.abs(_ALONG)) ** 2 / ((1 - np.abs(_ALONG)) ** 2).sum()
_BEARING = 3.0
"""Times the length over which the material could just bear a force."""
_STRICT = 1e6
_LONG = 0.2
"""A contact of more than this share of the piece presses back most where it is loaded."""


class _Contact(NamedTuple):
    middle: complex
    half: complex
    force: complex
    backing: tuple[object, int]
    """Contacts that have the same may share their forces out in any way."""


class Loading(NamedTuple):
    """In the asset's frame."""

    contacts: list[_Contact]
    others: list[tuple[complex, complex, float]]
    """The point, the force and the torque of each."""
    missing: float
    """The torque that the contacts give by not acting at their middles."""
    spinning: float
    """Its mass times the square of its spin."""

    @classmethod
    def of(cls, forces: Forces, body: pymunk.Body, origin: Vec2, share: float = 1.0) -> "Loading":
        """With `share` of each force."""
        back, place = cmath.rect(1, -body.angle), complex(*body.position)
        shift = complex(*origin) - place * back
        center = complex(*origin) + complex(*body.center_of_gravity)
        contacts, turning = [], forces.turning * share
        for start, end, force, normal, _, other in forces.presses:
            one, two = complex(*start) * back + shift, complex(*end) * back + shift
            backer = other if other.body_type == pymunk.Body.DYNAMIC else None
            side = round(cmath.phase(complex(*normal) * back) * 8 / math.pi) % 16
            push = complex(*force) * back * share
            contacts.append(_Contact((one + two) / 2, (two - one) / 2, push, (backer, side)))
        contacts = _joined_up(contacts)
        turning -= sum(((own.middle - center).conjugate() * own.force).imag for own in contacts)
        others = [
            (complex(*point) * back + shift, complex(*force) * back * share, torque * share)
            for point, force, torque, _ in (*forces.joints, *forces.pushes)
        ]
        for point, push, torque in others[: len(forces.joints)]:
            turning -= ((point - center).conjugate() * push).imag + torque
        spinning = body.mass * body.angular_velocity**2 * (not body.is_sleeping)
        return cls(contacts, others, turning * math.isfinite(body.moment), spinning)


def _joined_up(contacts: list[_Contact]) -> list[_Contact]:
    """Those that lie end to end, as on a floor of tiles, are one."""
    by_backing: dict[tuple[object, int], list[_Contact]] = {}
    for own in contacts:
        by_backing.setdefault(own.backing, []).append(own)
    joined = []
    for backing, group in by_backing.items():
        across = cmath.rect(1, backing[1] * math.pi / 8) * 1j

        def along(point: complex, across: complex = across) -> float:
            return (point / across).real

        runs: list[list[complex]] = []
        spans = [
            (*sorted((own.middle - own.half, own.middle + own.half), key=along), own.force)
            for own in group
        ]
        for start, end, force in sorted(spans, key=lambda each: along(each[0])):
            if runs and abs(start - runs[-1][1]) <= 0.1 * abs(end - runs[-1][0]):
                runs[-1][1:] = end, runs[-1][2] + force
            else:
                runs.append([start, end, force])
        if any(force for _, _, force in runs):
            joined += [_Contact((a + b) / 2, (b - a) / 2, force, backing) for a, b, force in runs]
    return joined


def solve(breakable: Breakable, solver: LooseSolver, loading: Loading, least: float) -> BondForces:
    """A strain that is under `least` may come out too high."""
    contacts, response = loading.contacts, solver.spinning * loading.spinning
    if loading.others:
        points, forces, torques = map(np.array, zip(*loading.others, strict=True))
        response += response_to(breakable, solver, points, forces, torques)
    if not contacts:
        return solver.bond_forces(response)
    middles, halves, forces = np.array([own[:3] for own in contacts]).T
    is_long = 2 * np.abs(halves) > _LONG * solver.span
    points = middles[:, None] + halves[:, None] * _ALONG
    shares = _shares(is_long, (halves.conj() * forces).imag, loading.missing)
    pushes, reaches = (
        shares * forces[:, None],
        _reaches(breakable, solver, forces).repeat(len(_ALONG)),
    )
    is_used = shares.ravel() > 0
    used = points.ravel()[is_used], pushes.ravel()[is_used], 0.0, reaches[is_used]
    first = solver.bond_forces(response + solver.respond(*used, np.zeros(is_used.sum(), int))[:, 0])
    has_choice = is_long.any() or len({own.backing for own in contacts}) < len(contacts)
    if not has_choice or overload(breakable, first).elastic.max(initial=0) < least:
        return first
    lengths = breakable.family.bonds.length[solver.bonds]
    weights = np.concatenate([lengths**-0.5, lengths**-0.5, 12**0.5 * lengths**-1.5])
    beds, torque = (
        _Beds.of(contacts, is_long),
        ((points - solver.center).conj() * pushes).imag.sum(),
    )
    loads = [(abs(own.force), own.middle) for own in contacts]
    loads += [(abs(force), point) for point, force, _ in loading.others]
    for at in np.flatnonzero(is_long).tolist():  # which must be able to press right under each load
        for _, place in sorted(loads[:at] + loads[at + 1 :], key=itemgetter(0))[-8:]:
            if abs(under := ((place - middles[at]) / halves[at]).real) < 1:
                nearest = 1 + np.abs(_ALONG[1:-1] - under).argmin()
                points[at, nearest] = middles[at] + halves[at] * under
    return solver.bond_forces(beds.gentlest(solver, points, torque, reaches, response, weights))


def response_to(
    breakable: Breakable, solver: LooseSolver, points: Points, forces: Points, torques: Floats
) -> Floats:
    reaches = _reaches(breakable, solver, forces)
    return solver.respond(points, forces, torques, reaches, np.zeros(len(points), int))[:, 0]


def _reaches(breakable: Breakable, solver: LooseSolver, forces: Points) -> Floats:
    """A force that is too much for one point crushes it a little, and so bears on more."""
    own = breakable.settings
    limit = min(each.tension.x for each in breakable.materials) * own.strength * own.stress_scale[0]
    reaches: Floats = np.minimum(_BEARING * np.abs(forces) / limit, 1.5 * solver.thickness)
    return reaches


def _shares(is_long: NDArray[np.bool_], leeway: Floats, missing: float) -> Floats:
    """Of each contact's force, along it. `leeway` is its torque if it all acts at its far end."""
    lean = np.sign(leeway) * max(-1.0, min(missing / (np.abs(leeway).sum() or 1.0), 1.0))
    shares: Floats = np.where(is_long[:, None], _EVEN, _PEAKED) * (1 - np.abs(lean))[:, None]
    shares[:, -1] += np.maximum(lean, 0)
    shares[:, 0] -= np.minimum(lean, 0)
    return shares


class _Beds(NamedTuple):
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
    def of(cls, contacts: list[_Contact], is_long: NDArray[np.bool_]) -> "_Beds":
        numbers: dict[object, int] = {}
        beds = np.array([numbers.setdefault(own.backing, len(numbers)) for own in contacts])
        totals = np.zeros(len(numbers), complex)
        np.add.at(totals, beds, [own.force for own in contacts])
        counts = np.where(is_long, len(_ALONG), 3)
        firsts = counts.cumsum() - counts
        within = np.where(
            is_long[:, None], np.arange(len(_ALONG)), np.trunc(_ALONG).astype(int) + 1
        )
        shares = np.where(is_long[:, None] | (np.abs(_ALONG) == 1), 1.0, _PEAKED)
        is_end = np.zeros(counts.sum())
        is_end[firsts[~is_long]] = is_end[firsts[~is_long] + 2] = 1
        patches, forces = (firsts[:, None] + within).ravel(), totals[beds].repeat(len(_ALONG))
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

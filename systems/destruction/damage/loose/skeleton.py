"""Estimates the strain in a piece of a few chunks by statics, which clears most without a solver.

A piece's *skeleton* is the tree of its longest bonds. Each bond of a tree carries all the loads on
the chunks beyond it, so there is no system to solve. The bonds that are left out could only share
that work. This is plain Python, since on so few numbers numpy's calls cost more than they save.
"""

import math
from typing import NamedTuple

import numpy as np

from ....fracture import Actor, ActorGraph
from ....geometry import Ints
from ...model import Breakable
from ..overload import limits_of
from .loads import Loading, PointLoad, torque_of
from .response import LONG, reach_by_force
from .sections import CHIP

MOST_CHUNKS = 16
"""A larger piece is solved as soon by a `LooseSolver`."""
_APART = 0.55
"""A long contact presses at two points, which are this share of the way to its ends."""


class _Chunk(NamedTuple):
    """One chunk. Its place is measured from the piece's centre of mass, and its box is not."""

    place: complex
    mass: float
    inertia: float
    box: list[float]


class _Limb(NamedTuple):
    """A bond of the tree, and the chunks beyond it."""

    bond: int
    inner: int
    outer: int
    """These are its two chunks, as places in the skeleton's list. `inner` is nearer the root."""
    place: complex
    normal: complex
    """It points from the inner chunk to the outer."""
    length: float


class Strain(NamedTuple):
    """The worst stress in a skeleton, as a share of its limit."""

    share: float
    sure_to_fail: int | None = None
    """This bond has that stress, if it is over the limit and no solver could find otherwise."""


class Skeleton:
    """Bears loads as a `LooseSolver` does, but with only a tree of the piece's bonds."""

    def __init__(self, breakable: Breakable, actor: Actor) -> None:
        table = breakable.family.chunks
        chunks = actor.chunk_array
        areas = table.area[chunks]
        densities = breakable.densities[table.material[chunks]]
        masses = areas * densities
        places = table.centroid[chunks] @ (1, 1j)
        boxes = table.bounds[chunks]
        self._breakable = breakable
        self._mass = float(masses.sum())
        self._center = complex(masses @ places) / self._mass
        columns = places - self._center, masses, table.second_moment[chunks] * densities, boxes
        self._chunks = list(map(_Chunk, *(column.tolist() for column in columns)))
        self._inertia = sum(inertia + mass * abs(at) ** 2 for at, mass, inertia, _ in self._chunks)
        self._span = float((boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)).max())
        self._thickness = float(areas.sum()) / self._span
        bonds = ActorGraph(actor).intact_bonds()
        self._limbs = self._grow_tree(actor, bonds)
        self._has_all_bonds = len(self._limbs) == len(bonds)
        self._bonds = np.array([limb.bond for limb in self._limbs], int)

    def _grow_tree(self, actor: Actor, bonds: Ints) -> list[_Limb]:
        """Returns the limbs, with each before the one that it grows from."""
        table = self._breakable.family.bonds.rows(bonds)
        number_of = {chunk: number for number, chunk in enumerate(actor.chunk_array.tolist())}
        columns = bonds, table.a, table.b, table.centroid, table.normal, table.length
        rows = zip(*(column.tolist() for column in columns), strict=True)
        unused = [
            _Limb(bond, number_of[a], number_of[b], complex(*at) - self._center, complex(*to), size)
            for bond, a, b, at, to, size in rows
        ]
        unused.sort(key=lambda limb: -limb.length)
        reached = {0}
        limbs = []
        while limb := next(
            (x for x in unused if (x.inner in reached) != (x.outer in reached)), None
        ):
            unused.remove(limb)
            if limb.outer in reached:
                limb = limb._replace(inner=limb.outer, outer=limb.inner, normal=-limb.normal)
            reached.add(limb.outer)
            limbs.append(limb)
        return limbs[::-1]

    def strain(self, loading: Loading, is_blow: bool) -> Strain:
        """Returns its worst stress as a share of the elastic limit, or for a blow of the fatal."""
        if len(self._limbs) < len(self._chunks) - 1:  # It is in several islands.
            return Strain(math.inf)
        limits = limits_of(self._breakable, self._bonds)[:, :, int(is_blow)]
        try:
            return self._worst_share(loading, limits.tolist())
        except ArithmeticError:  # The forces have overflowed.
            return Strain(math.inf)

    def _is_exact_under(self, loading: Loading) -> bool:
        """Returns whether statics alone decide the forces, so that a solver would find the same."""
        contacts = loading.contacts
        is_any_long = any(2 * abs(contact.half) > LONG * self._span for contact in contacts)
        shares_a_bed = len({contact.backing for contact in contacts}) < len(contacts)
        return self._has_all_bonds and not (is_any_long or shares_a_bed or loading.holds)

    def _worst_share(self, loading: Loading, limits: list[list[float]]) -> Strain:
        forces, torques = self._balanced_loads(loading)
        masses = [chunk.mass for chunk in self._chunks]
        worst = Strain(0.0)
        for limb, (tension, compression, shear) in zip(self._limbs, limits, strict=True):
            bond, inner, outer, place, normal, length = limb
            forces[inner] += forces[outer]
            torques[inner] += torques[outer]
            masses[inner] += masses[outer]
            even = forces[outer] * normal.conjugate() / length
            bending = 6 * abs(torques[outer] - torque_of(place, forces[outer])) / length**2
            share = max(
                (bending + even.real) / tension,
                (bending - even.real) / compression,
                abs(even.imag) / shear,
            )
            if share > worst.share:
                is_chip = not CHIP <= masses[outer] / self._mass <= 1 - CHIP
                worst = Strain(share, None if is_chip else bond)
        return worst if worst.share >= 1 and self._is_exact_under(loading) else Strain(worst.share)

    def _balanced_loads(self, loading: Loading) -> tuple[list[complex], list[float]]:
        """Returns each chunk's force and its torque about the centre, with those of its inertia."""
        forces = [0j] * len(self._chunks)
        torques = [0.0] * len(self._chunks)
        by_force = reach_by_force(self._breakable)
        for load in self._point_loads(loading):
            reach = min(by_force * abs(load.force), 1.5 * self._thickness)
            self._spread(load, reach, forces, torques)
        acceleration = sum(forces) / self._mass
        turning = sum(torques) / self._inertia
        spinning = loading.spinning / self._mass
        for number, (place, mass, inertia, _) in enumerate(self._chunks):
            relief = mass * (acceleration + place * (1j * turning - spinning))
            forces[number] -= relief
            torques[number] -= torque_of(place, relief) + inertia * turning
        return forces, torques

    def _point_loads(self, loading: Loading) -> list[PointLoad]:
        """Returns all the loads as points. Contacts lean to one end, to give the missing torque."""
        leeways = [torque_of(half, force) for _, half, force, _ in loading.contacts]
        wanted = loading.missing_torque / (sum(map(abs, leeways)) or 1.0)
        wanted = max(-1.0, min(wanted, 1.0))
        loads = list(loading.point_loads)
        for (middle, half, force, _), leeway in zip(loading.contacts, leeways, strict=True):
            point = middle + half * (wanted if leeway > 0 else -wanted)
            if 2 * abs(half) > LONG * self._span:
                apart = half * _APART * (1 - abs(wanted))
                loads += (PointLoad(point + side, force / 2, 0.0) for side in (apart, -apart))
            else:
                loads.append(PointLoad(point, force, 0.0))
        return loads

    def _spread(
        self, load: PointLoad, reach: float, forces: list[complex], torques: list[float]
    ) -> None:
        """Adds a load to the chunks within its reach, by the rule of `LooseSolver.respond`."""
        x, y = load.point.real, load.point.imag
        point = load.point - self._center
        distances = [
            0.7 * max(left - x, x - right, top - y, y - bottom, 0.0) + 0.3 * abs(point - place)
            for place, _, _, (left, top, right, bottom) in self._chunks
        ]
        fading = reach + self._span * 1e-6
        farthest = min(distances) + fading
        patch = []
        patch_mass = patch_inertia = 0.0
        middle = 0j
        for number, distance in enumerate(distances):
            if distance < farthest:
                place, mass, inertia, _ = self._chunks[number]
                nearness = (farthest - distance) / fading
                patch.append((number, place, mass * nearness, inertia * nearness))
                patch_mass += mass * nearness
                middle += mass * nearness * place
        middle /= patch_mass
        for _, place, mass, inertia in patch:
            patch_inertia += inertia + mass * abs(place - middle) ** 2
        lever = point - middle
        lever *= max(1 - reach / 3 / (abs(lever) or 1.0), 0.0)
        turning = (torque_of(lever, load.force) + load.torque) / patch_inertia
        for number, place, mass, inertia in patch:
            force = mass * (load.force / patch_mass + 1j * (place - middle) * turning)
            forces[number] += force
            torques[number] += torque_of(place, force) + inertia * turning

"""A piece's anchors as probes, and which of those that touch nothing lean on those that do.

A hut is wider than the tower under it, and a bridge spans the air between its piers. If their
anchors in the air held to the world, they would stay up when the tower or the piers had gone. So
where a side or an area plainly stands on what it touches, the rest of it only *leans* on that.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from ....ecs import App
from ....psr import Vec2
from ...fracture import WORLD, Family
from ...fracture.partition import component_labels
from ...geometry import Floats, Ints
from ...physics import Collider, Physics
from ..model import THE_WORLD, Destructibles, Piece, asset_to_world
from .probes import REACH, Probes, Touches

Flags = NDArray[np.bool_]

_LEAST_STANCE = 0.15
"""A side or an area stands on what it touches only if that spans this share of it."""
_SLOPE_SAMPLES = 9
"""Ground that slopes away under a side is looked for at this many places."""


class Anchors:
    """Some anchors of one piece, where they are now. Each array has a row for each."""

    def __init__(self, app: App, entity: int, as_built: bool = False) -> None:
        """Takes the intact anchors, or with `as_built` all that the piece's asset has."""
        breakable = app.service(Destructibles).of(entity)
        piece = app.component(entity, Piece)
        family = self._family = breakable.family
        self._actor = piece.actor
        if as_built:
            self.bonds = np.flatnonzero(family.asset.bonds.b == WORLD)
        else:
            bonds = np.flatnonzero((family.bonds.b == WORLD) & (family.bond_healths > 0))
            self.bonds = bonds[family.actor_indices[family.bonds.a[bonds]] == piece.actor]
        self._chunks = family.bonds.a[self.bonds]
        self._is_side = family.bonds.on_edge[self.bonds]
        self.cells = family.forebears(self._chunks)
        """These are the asset's chunks that they are on."""
        shift, angle = asset_to_world(app, entity)
        turn = np.exp(1j * angle)
        local = self._local_probes(breakable.pixel)
        self.probes = local._replace(
            centers=local.centers * turn + shift, outwards=local.outwards * turn
        )
        self._pixel = breakable.pixel
        self._physics = app.service(Physics)
        center = app.component(entity, Collider).center + piece.origin
        self._center = complex(*center) * turn + shift

    def _local_probes(self, pixel: float) -> Probes:
        """An anchor on a side looks just beyond that, and one in an area all round its chunk."""
        table = self._family.bonds
        middles = table.centroid[self.bonds].view(complex)[:, 0]
        outwards = table.normal[self.bonds].view(complex)[:, 0]
        sides = Probes.along_sides(middles, outwards, table.length[self.bonds], pixel)
        if self._is_side.all():
            return sides
        low, high = self._family.chunks.bounds[self._chunks].view(complex).T
        halves = (high - low) / 2 + REACH * pixel * (1 + 1j)
        areas = (low + high) / 2, 1j, halves.real, halves.imag
        return Probes(*(np.where(self._is_side, *pair) for pair in zip(sides, areas, strict=True)))

    def are_touching(self, touches: Touches) -> Flags:
        """Returns which of the anchors have some of these touches."""
        return np.bincount(touches.probes, minlength=len(self.bonds)) > 0

    def find_leaning(self, touches: Touches) -> Flags:
        """Returns which anchors touch nothing, on a side or an area that stands on something."""
        is_touching = self.are_touching(touches)
        is_leaning = np.zeros(len(self.bonds), bool)
        if is_touching.all():
            return is_leaning
        for is_member in self._areas():
            if is_touching[is_member].mean() >= _LEAST_STANCE:
                is_leaning |= is_member
        # A wall that reaches up past the thing's middle is beside it, and not under it.
        heights = (self.probes.centers - self._center) * self.probes.outwards.conj()
        under = touches.select(np.flatnonzero(touches.backs < heights.real[touches.probes]))
        for is_member, first, last in self._sides(under):
            if self._stands_on_span(is_member, first, last):
                is_leaning |= is_member
        for is_member, first, last in self._sides(touches):
            if not is_leaning[is_member].all():
                over_slope = self._span_over_slope(is_member, first, last, touches)
                if over_slope and self._stands_on_span(is_member, *over_slope):
                    is_leaning |= is_member
        return is_leaning & ~is_touching

    def _ends_of(self, is_member: Flags) -> tuple[float, float]:
        """Returns the places at which a side starts and ends."""
        places = self._places[is_member]
        half_lengths = self.probes.half_lengths[is_member]
        return (places - half_lengths).min(), (places + half_lengths).max()

    def _stands_on_span(self, is_member: Flags, first: float, last: float) -> bool:
        start, end = self._ends_of(is_member)
        is_astride = first + self._pixel < (start + end) / 2 < last - self._pixel
        return is_astride and last - first >= _LEAST_STANCE * (end - start)

    def _span_over_slope(
        self, is_member: Flags, first: float, last: float, touches: Touches
    ) -> tuple[float, float] | None:
        """Widens a side's span for as far as what it touches falls away by 45° at most."""
        ground = {shape.body for shape in touches.shapes}
        outward = complex(self.probes.outwards[is_member][0])
        level = (self.probes.centers[is_member] / outward).real.max()

        def is_over_ground(place: float) -> bool:
            depth = max(first - place, place - last) + REACH * self._pixel
            near, far = (complex(along, place) * outward for along in (level, level + depth))
            ray = Vec2(near.real, near.imag), Vec2(far.real, far.imag)
            return any(body in ground for body, _ in self._physics.core.solid_hits_along(*ray))

        places = np.linspace(*self._ends_of(is_member), _SLOPE_SAMPLES)
        before = list(takewhile(is_over_ground, places[places < first][::-1].tolist()))
        after = list(takewhile(is_over_ground, places[places > last].tolist()))
        return (min([first, *before]), max([last, *after])) if before or after else None

    def find_borne(self, touches: Touches) -> Flags:
        """Returns which anchors lie between two touches of their side, or in a touching area.

        A touch counts only for the anchors that its matter is still joined to.
        """
        is_touching = self.are_touching(touches)
        is_borne = np.zeros(len(self.bonds), bool)
        islands = _islands(self._family, self._actor)[self._chunks]
        for island in np.unique(islands[is_touching]):
            is_joined = islands == island
            for is_member in self._areas():
                is_borne |= is_member & is_joined & is_touching[is_member & is_joined].any()
            its_touches = touches.select(np.flatnonzero(is_joined[touches.probes]))
            for is_member, first, last in self._sides(its_touches):
                is_borne |= is_member & is_joined & (first <= self._places) & (self._places <= last)
        return is_borne

    def contact_lengths(self, feet: Floats) -> Floats:
        """Returns the length along which each anchor touches other matter, by some `feet`."""
        contacts = feet[feet[:, 0] != THE_WORLD]
        middles = contacts[:, 1] + 1j * contacts[:, 2]
        offsets = (middles[:, None] - self.probes.centers) / self.probes.outwards
        beyond_ends = np.abs(offsets.imag) - self.probes.half_lengths
        distances = np.maximum(np.abs(offsets.real), beyond_ends)
        is_on_one = distances.min(axis=1) < 1e-3 * self._pixel
        owners = distances.argmin(axis=1)[is_on_one]
        return np.bincount(owners, contacts[is_on_one, 3], len(self.bonds)).astype(float)

    @cached_property
    def _places(self) -> Floats:
        """Each anchor's middle is this far along its side."""
        return np.asarray((self.probes.centers * self.probes.outwards.conj()).imag)

    def _sides(self, touches: Touches) -> Iterator[tuple[Flags, float, float]]:
        """Yields the anchors of each side that touches, and the places of its outermost touches."""
        outwards = self.probes.outwards
        touched = touches.probes[self._is_side[touches.probes]]
        for outward in np.unique(outwards[touched].round(6)):
            is_member = self._is_side & (np.abs(outwards - outward) < 1e-3)
            is_its = is_member[touches.probes]
            first = (self._places[touches.probes] + touches.starts)[is_its].min()
            last = (self._places[touches.probes] + touches.ends)[is_its].max()
            yield is_member, first, last

    def _areas(self) -> Iterator[Flags]:
        """Yields the anchors of each patch of chunks that an area holds."""
        if self._is_side.all():
            return
        labels = np.full(len(self.bonds), -1)
        labels[~self._is_side] = _patches(self._family, self._chunks[~self._is_side])
        for label in np.unique(labels[labels >= 0]):
            yield labels == label

    def feet(self, touches: Touches, holds_the_world: Flags) -> Floats:
        """Returns `Footing.feet` for some touches, and for the anchors that hold to the world."""
        probes = self.probes
        free = np.flatnonzero(holds_the_world)
        rows = np.append(touches.probes, free)
        carriers = np.append(touches.carriers, np.full(len(free), THE_WORLD))
        starts = np.append(touches.starts, -probes.half_lengths[free])
        ends = np.append(touches.ends, probes.half_lengths[free])
        middles = probes.centers[rows] + probes.outwards[rows] * 0.5j * (starts + ends)
        lengths = np.maximum(ends - starts, self._pixel)
        return np.column_stack([carriers, middles.real, middles.imag, lengths])


def _islands(family: Family, actor: int) -> Ints:
    """Returns a label for each chunk. An actor's chunks that intact bonds join have the same."""
    bonds = family.bonds
    is_its = family.actor_indices == actor
    joins = (bonds.b != WORLD) & (family.bond_healths > 0) & is_its[bonds.a]
    chunks = np.flatnonzero(is_its)
    labels = np.full(len(family.chunks), -1)
    labels[chunks] = component_labels(chunks, len(labels), bonds.a[joins], bonds.b[joins])[:-1]
    return labels


def _patches(family: Family, chunks: Ints) -> Ints:
    """Returns a label for each of some chunks, which is the same for those that adjoin."""
    members, rows = np.unique(chunks, return_inverse=True)
    bonds = family.bonds
    is_within = np.isin(bonds.a, members) & np.isin(bonds.b, members)
    labels = component_labels(members, len(family.chunks), bonds.a[is_within], bonds.b[is_within])
    return labels[rows]

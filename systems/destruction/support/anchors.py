"""A piece's anchors as probes, and which of those that touch nothing lean on those that do.

A hut is wider than the tower under it, and a bridge spans the air between its piers. If their
anchors in the air held to the world, they would stay up when the tower or the piers had gone. So
where a side or an area plainly stands on what it touches, the rest of it only *leans* on that.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ....ecs import App
from ...fracture import WORLD, Family
from ...fracture.partition import component_labels
from ...geometry import Floats, Ints
from ...physics import Collider
from ..model import THE_WORLD, Destructibles, Piece, asset_to_world
from .probes import REACH, Probes, Touches

Flags = NDArray[np.bool_]

_LEAST_STANCE = 0.15
"""A side or an area stands on what it touches only if that spans this share of it."""


class Anchors:
    """Some anchors of one piece, where they are now. Each array has a row for each."""

    def __init__(self, app: App, entity: int, as_built: bool = False) -> None:
        """Takes the intact anchors, or with `as_built` all that the piece's asset has."""
        breakable = app.service(Destructibles).of(entity)
        piece = app.component(entity, Piece)
        family = self._family = breakable.family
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
        for is_member, places, first, last in self._sides(under):
            start = (places - self.probes.half_lengths)[is_member].min()
            end = (places + self.probes.half_lengths)[is_member].max()
            is_astride = first + self._pixel < (start + end) / 2 < last - self._pixel
            if is_astride and last - first >= _LEAST_STANCE * (end - start):
                is_leaning |= is_member
        return is_leaning & ~is_touching

    def find_borne(self, touches: Touches) -> Flags:
        """Returns which anchors lie between two touches of their side, or in a touching area."""
        is_touching = self.are_touching(touches)
        is_borne = np.zeros(len(self.bonds), bool)
        for is_member in self._areas():
            is_borne[is_member] = is_touching[is_member].any()
        for is_member, places, first, last in self._sides(touches):
            is_borne |= is_member & (first <= places) & (places <= last)
        return is_borne

    def _sides(self, touches: Touches) -> Iterator[tuple[Flags, Floats, float, float]]:
        """Yields the anchors of each side that touches, their places along it, and its span."""
        outwards = self.probes.outwards
        touched = touches.probes[self._is_side[touches.probes]]
        for outward in np.unique(outwards[touched].round(6)):
            is_member = self._is_side & (np.abs(outwards - outward) < 1e-3)
            places = (self.probes.centers * outwards.conj()).imag
            is_its = is_member[touches.probes]
            first = (places[touches.probes] + touches.starts)[is_its].min()
            last = (places[touches.probes] + touches.ends)[is_its].max()
            yield is_member, places, first, last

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


def _patches(family: Family, chunks: Ints) -> Ints:
    """Returns a label for each of some chunks, which is the same for those that adjoin."""
    members, rows = np.unique(chunks, return_inverse=True)
    bonds = family.bonds
    is_within = np.isin(bonds.a, members) & np.isin(bonds.b, members)
    labels = component_labels(members, len(family.chunks), bonds.a[is_within], bonds.b[is_within])
    return labels[rows]

"""A new asset and family, in which an actor of one family is bonded on to an actor of another."""

import cmath
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..geometry import Floats, Ints, Polygons, difference, polygons_in
from .actor import Actor
from .asset import Asset, InternalJoint
from .damage import ActorGraph
from .family import Family
from .family_data import load_family
from .structure import measure_chunks
from .tables import WORLD, Bonds

_FACING = 0.96
"""The least cosine between two edges that make a seam."""


class Placement(NamedTuple):
    """From one frame to another."""

    shift: complex
    angle: float

    def __call__(self, points: Any) -> Any:
        return points * cmath.rect(1, self.angle) + self.shift

    def of_rows(self, points: Floats) -> Floats:
        moved = self(points[:, 0] + 1j * points[:, 1])
        return np.column_stack([moved.real, moved.imag])

    def after(self, first: "Placement") -> "Placement":
        return Placement(self(first.shift), self.angle + first.angle)

    def inverse(self) -> "Placement":
        return Placement(-self.shift * cmath.rect(1, -self.angle), -self.angle)


class Fusion:
    """`guest` is put into the frame of `host`, less whatever of it the host covers."""

    def __init__(self, host: Actor, guest: Actor, placement: Placement, gap: float) -> None:
        """Chunks that are within `gap` of each other touch."""
        self._host, self._guest, self._placement = host, guest, placement
        family = guest.family
        chunks = np.flatnonzero(family.holders(np.arange(len(family.chunks))) == guest.index)
        shapes = shapely.transform(family.structure.shapes(chunks), placement.of_rows)
        near = ActorGraph(host).chunks_in(
            shapely.total_bounds(shapes) + np.array([-1, -1, 1, 1]) * gap
        )
        tree = shapely.STRtree(host.family.structure.shapes(near))
        is_held = family.actor_indices[chunks] == guest.index
        self.overlaps = bool(tree.query(shapes[is_held], "dwithin", gap).size)
        is_kept = _trim(shapes, is_held, tree)
        # What a trimmed chunk would have crumbled into no longer fits it.
        is_whole = is_kept & np.isclose(shapely.area(shapes), family.chunks.area[chunks], 1e-9, 0)
        is_kept &= is_held | np.isin(_held_by(family, chunks), chunks[is_held & is_whole])
        self.guests: Ints = chunks[is_kept]
        """The chunks that come along."""
        self._shapes = shapes[is_kept]
        held = np.flatnonzero(is_held[is_kept])
        places, touched = tree.query(self._shapes[held], "dwithin", gap)
        pairs = sorted(zip(near[touched].tolist(), held[places].tolist(), strict=True))
        self._seam = _seam(host.family, self._shapes, pairs, gap)
        self.is_possible = bool(pairs)
        everyone = np.arange(len(host.family.chunks))
        self.hosts: Ints = everyone[host.family.holders(everyone) >= 0]
        """The chunks that all of the host's family has left."""

    def weight(self, densities: Floats) -> float:
        """Of what comes along of the guest."""
        family = self._guest.family
        is_held = family.actor_indices[self.guests] >= 0
        return float(
            shapely.area(self._shapes) @ (densities[family.chunks.material[self.guests]] * is_held)
        )

    def family(self, guest_materials: list[str]) -> Family:
        """Its chunks are `hosts` and then `guests`, and its actors have the indices of the host's
        family. The guest's materials, by these names, follow the host's."""
        one, other = self._host.family, self._guest.family
        ours, theirs = (
            _Renumbered(one, self.hosts, 0),
            _Renumbered(other, self.guests, len(self.hosts)),
        )
        polygons = Polygons.from_geometries(
            np.append(one.structure.shapes(self.hosts), self._shapes)
        )
        labels = np.append(ours.labels, np.where(theirs.labels < 0, -1, self._host.index))
        materials = other.chunks.material[self.guests] + len(one.structure.materials)
        materials = np.append(one.chunks.material[self.hosts], materials)
        chunks = measure_chunks(
            polygons, np.append(ours.parents, theirs.parents), labels >= 0, materials
        )
        stays, turned = Placement(0, 0), self._placement
        seam = Bonds(
            ours.numbers[self._seam.a],
            self._seam.b + len(self.hosts),
            *[*self._seam.columns().values()][2:],
        )
        bonds = ours.bonds(stays).followed_by(theirs.bonds(turned)).followed_by(seam)
        joints = [*ours.joints(stays), *theirs.joints(turned)]
        asset = Asset(
            polygons,
            chunks,
            bonds.rows(np.arange(len(bonds))),
            joints,
            [*one.structure.materials, *guest_materials],
        )
        healths = one._chunk_health[self.hosts], other._chunk_health[self.guests]
        data = {
            "bond_health": np.concatenate([ours.healths, theirs.healths, np.ones(len(seam))]),
            "chunk_health": np.concatenate(healths),
            "actors": labels,
            "next_actor": one._next_index,
            "unsorted": one._may_have_islands
            or (other._may_have_islands and len(one.actors) == 1 and not self._host.index),
            "joints": [[at, joint.a, joint.b] for at, joint in enumerate(joints)],
        }
        return load_family(asset, data, one.registry)


def _held_by(family: Family, chunks: Ints) -> Ints:
    """For each, itself or the forebear that an actor has."""
    while (is_below := family.actor_indices[chunks] < 0).any():
        chunks = np.where(is_below, family.chunks.parent[chunks], chunks)
    return chunks


def _trim(shapes: Any, is_held: Any, covering: shapely.STRtree) -> Any:
    """Takes from `shapes` what is covered. Returns which have anything worth keeping."""
    is_kept = np.ones(len(shapes), bool)
    own, others = covering.query(shapes, "intersects")
    for at in np.unique(own[is_held[own]]).tolist():
        whole, left = shapes[at].area, shapes[at]
        for cover in covering.geometries[np.sort(others[own == at])]:
            left = difference(left, cover)
        parts = [part for part in polygons_in(left)[0] if part.area > whole * 1e-4]
        if not parts:
            is_kept[at] = False
        elif left.area < whole * (1 - 1e-9):
            shapes[at] = parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)
    return is_kept


def _seam(family: Family, shapes: Any, pairs: list[tuple[int, int]], gap: float) -> Bonds:
    """From the family's chunks to `shapes`: along edges that face each other, or else at points."""
    rows = []
    for chunk, at in pairs:
        one, other = (
            family.structure.polygons.select([chunk]),
            Polygons.from_geometries(shapes[[at]]),
        )
        if found := _facing(one, other, gap):
            rows.append((chunk, at, *found))
    for chunk, at in () if rows else pairs:
        middle = shapely.shortest_line(family.polygon(chunk), shapes[at])
        way = complex(*shapes[at].centroid.coords[0]) - complex(*family.chunks.centroid[chunk])
        rows.append(
            (chunk, at, complex(*shapely.get_coordinates(middle).mean(axis=0)), way or 1, gap)
        )
    table = np.array(rows, complex).reshape(-1, 5)
    table[:, 3] /= np.abs(table[:, 3])
    (a, b), points = table[:, :2].real.astype(np.int64).T, table.view(float)
    return Bonds(a, b, points[:, 4:6], points[:, 6:8], points[:, 8], np.zeros(len(a), bool))


def _facing(one: Polygons, other: Polygons, gap: float) -> tuple[complex, complex, float] | None:
    """The middle, the way out of `one`, and the length of where their edges run side by side."""
    starts, ends, froms, tos = (own @ (1, 1j) for own in (*one.edges()[:2], *other.edges()[:2]))
    lengths = np.abs(ends - starts)[:, None]
    along = (ends - starts)[:, None] / np.maximum(lengths, 1e-300)
    tails, heads = ((own - starts[:, None]) * along.conj() for own in (froms, tos))
    low, high = np.maximum(heads.real, 0), np.minimum(tails.real, lengths)
    runs = tails - heads
    aside = heads.imag + runs.imag * ((low + high) / 2 - heads.real) / np.maximum(runs.real, 1e-300)
    is_seam = (runs.real > _FACING * np.abs(runs)) & (np.abs(aside) <= gap)
    shared = np.where(is_seam, np.maximum(high - low, 0), 0)
    way = complex((shared * along * -1j).sum())
    if (total := float(shared.sum())) < gap / 10 or not way:
        return None
    return (
        complex((shared * (starts[:, None] + along * (low + high) / 2)).sum() / total),
        way,
        total,
    )


class _Renumbered:
    """Some of a family's chunks with their bonds and joints, numbered from `first`."""

    def __init__(self, family: Family, chunks: Ints, first: int) -> None:
        self._family = family
        self.numbers = np.full(len(family.chunks) + 1, -2)
        self.numbers[chunks], self.numbers[WORLD] = np.arange(len(chunks)) + first, WORLD
        self.labels = family.actor_indices[chunks]
        self.parents = np.where(self.labels < 0, self.numbers[family.chunks.parent[chunks]], -1)
        self._is_end = np.append(family.actor_indices >= 0, True) & (self.numbers > -2)
        table, healths = family.bonds, family.bond_healths
        rows = np.flatnonzero(self._is_end[table.a] & self._is_end[table.b])
        rows = rows[np.argsort(-healths[rows], kind="stable")]  # cuts may have left two for a pair
        pairs = np.sort([table.a[rows], table.b[rows]], axis=0)
        self._rows = np.sort(rows[np.unique(pairs, axis=1, return_index=True)[1]])
        self.healths = healths[self._rows]

    def bonds(self, placement: Placement) -> Bonds:
        own, turn = self._family.bonds.rows(self._rows), placement._replace(shift=0)
        ends = self.numbers[own.a], self.numbers[own.b]
        return Bonds(
            *ends,
            placement.of_rows(own.centroid),
            turn.of_rows(own.normal),
            own.length,
            own.on_edge,
        )

    def joints(self, placement: Placement) -> list[InternalJoint]:
        """The asset's own that have not yet come apart."""
        found = []
        for joint in self._family.joints:
            ends = [end.chunk for end in joint.ends]
            if joint.internal is not None and self._is_end[ends].all():
                _, _, point, kind = self._family.asset.joints[joint.internal]
                point = tuple(placement.of_rows(np.array([point]))[0].tolist())
                a, b = self.numbers[ends].tolist()
                found.append(InternalJoint(a, b, point, kind))
        return found

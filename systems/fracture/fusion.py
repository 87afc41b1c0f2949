"""Fusing, which bonds an actor of one family (the guest) on to an actor of another (the host).

The result is a new family of a new asset, in which all the chunks and bonds have new numbers.
Points are complex numbers here, so that multiplying turns them.
"""

import cmath
import dataclasses
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..geometry import Floats, Geometry, Ints, Polygons, difference, mended, polygons_in
from .actor import Actor
from .asset import Asset, InternalJoint
from .damage import ActorGraph
from .family import Family
from .family_data import load_family
from .structure import measure_chunks
from .tables import WORLD, Bonds

_FACING = 0.96
"""Two edges make a seam only if the cosine of the angle between them is above this."""


_LEFT_OUT = -2
"""This is the new number of a chunk that the fused family does not have."""


class Placement(NamedTuple):
    """Converts points from one frame to another, by turning them and then shifting them."""

    shift: complex
    angle: float

    def __call__(self, points: Any) -> Any:
        return points * cmath.rect(1, self.angle) + self.shift

    def of_rows(self, points: Floats) -> Floats:
        """Returns converted points, for an array with a row of x and y for each."""
        moved = self(points[:, 0] + 1j * points[:, 1])
        return np.column_stack([moved.real, moved.imag])

    def after(self, first: "Placement") -> "Placement":
        """Returns the placement that applies `first`, and then this one."""
        return Placement(self(first.shift), self.angle + first.angle)

    def inverse(self) -> "Placement":
        """Returns the placement that undoes this one."""
        return Placement(-self.shift * cmath.rect(1, -self.angle), -self.angle)


class Fusion:
    """Plans the fusing of two actors, without changing either. `family` then makes the result.

    The guest is placed in the host's frame, and loses whatever of it the host covers.
    """

    def __init__(self, host: Actor, guest: Actor, placement: Placement, gap: float) -> None:
        """Finds the seam, counting chunks that are within `gap` of each other as touching."""
        self._host = host
        self._guest = guest
        self._placement = placement
        family = guest.family
        # These are the chunks that the guest holds, and those that they would crumble into.
        chunks = np.flatnonzero(family.holders(np.arange(len(family.chunks))) == guest.index)
        is_held = family.actor_indices[chunks] == guest.index
        shapes = shapely.transform(family.structure.shapes(chunks), placement.of_rows)
        reach = shapely.total_bounds(shapes) + np.array([-1, -1, 1, 1]) * gap
        near = ActorGraph(host).chunks_in(reach)
        host_shapes = shapely.STRtree(host.family.structure.shapes(near))
        self.overlaps = bool(host_shapes.query(shapes[is_held], "dwithin", gap).size)
        """This is true if the guest touches the host before it is trimmed."""

        is_kept = _trim(shapes, is_held, host_shapes)
        # What a trimmed chunk would have crumbled into no longer fits it.
        has_same_area = np.isclose(
            shapely.area(shapes), family.chunks.area[chunks], rtol=1e-9, atol=0
        )
        untrimmed = chunks[is_held & is_kept & has_same_area]
        is_kept &= is_held | np.isin(_held_ancestors(family, chunks), untrimmed)
        self.guests: Ints = chunks[is_kept]
        """These chunks of the guest come along."""
        self._shapes = shapes[is_kept]

        held = np.flatnonzero(is_held[is_kept])
        in_held, in_near = host_shapes.query(self._shapes[held], "dwithin", gap)
        pairs = sorted(zip(near[in_near].tolist(), held[in_held].tolist(), strict=True))
        self._seam = _seam(host.family, self._shapes, pairs, gap)
        self.is_possible = bool(pairs)
        """This is true if what is left of the guest touches the host."""
        all_chunks = np.arange(len(host.family.chunks))
        self.hosts: Ints = all_chunks[host.family.holders(all_chunks) >= 0]
        """These are the chunks that the host's whole family has left."""

    def weight(self, densities: Floats) -> float:
        """Returns the mass of what comes along of the guest, given each material's density."""
        family = self._guest.family
        is_held = family.actor_indices[self.guests] >= 0
        held_densities = np.where(is_held, densities[family.chunks.material[self.guests]], 0.0)
        return float(shapely.area(self._shapes) @ held_densities)

    def family(self, guest_materials: list[str]) -> Family:
        """Returns the fused family, whose chunks are `hosts` and then `guests`, numbered from 0.

        Its actors have the indices of the host's family. The guest's materials, under the names
        given, follow the host's.
        """
        host_family = self._host.family
        guest_family = self._guest.family
        hosts = _Renumbered(host_family, self.hosts, 0)
        guests = _Renumbered(guest_family, self.guests, len(self.hosts))
        labels = np.append(hosts.labels, np.where(guests.labels < 0, -1, self._host.index))
        asset = self._asset(hosts, guests, labels >= 0, guest_materials)
        is_host_alone = len(host_family.actors) == 1 and self._host.index == 0
        guest_brings_islands = guest_family._may_have_islands and is_host_alone
        data = {
            "bond_health": np.concatenate(
                [hosts.healths, guests.healths, np.ones(len(self._seam))]
            ),
            "chunk_health": np.append(
                host_family._chunk_health[self.hosts], guest_family._chunk_health[self.guests]
            ),
            "actors": labels,
            "next_actor": host_family._next_index,
            "unsorted": host_family._may_have_islands or guest_brings_islands,
            "joints": [[index, joint.a, joint.b] for index, joint in enumerate(asset.joints)],
        }
        data["values"] = {
            name: np.append(
                host_family.values(name, self.hosts), guest_family.values(name, self.guests)
            )
            for name in (*host_family.value_names, *guest_family.value_names)
        }
        return load_family(asset, data, host_family.registry)

    def _asset(
        self, hosts: "_Renumbered", guests: "_Renumbered", support: Any, guest_materials: list[str]
    ) -> Asset:
        """Returns an asset with the host's rows, then the guest's, and then the seam's bonds."""
        structure = self._host.family.structure
        shapes = np.append(structure.shapes(self.hosts), self._shapes)
        # Rounding can make an outline cross itself, and GEOS may then turn it inside out.
        for crossed in np.flatnonzero(~shapely.is_valid(shapes)):
            shapes[crossed] = mended(shapes[crossed])
        polygons = Polygons.from_geometries(shapes)
        guest_material = self._guest.family.chunks.material[self.guests] + len(structure.materials)
        material = np.append(structure.chunks.material[self.hosts], guest_material)
        chunks = measure_chunks(
            polygons, np.append(hosts.parents, guests.parents), support, material
        )
        unmoved = Placement(0, 0)
        seam = dataclasses.replace(
            self._seam, a=hosts.numbers[self._seam.a], b=self._seam.b + len(self.hosts)
        )
        bonds = hosts.bonds(unmoved)._followed_by(guests.bonds(self._placement))._followed_by(seam)
        bonds = bonds.rows(np.arange(len(bonds)))  # a copy, without the room that appending leaves
        joints = [*hosts.joints(unmoved), *guests.joints(self._placement)]
        return Asset(polygons, chunks, bonds, joints, [*structure.materials, *guest_materials])


def _held_ancestors(family: Family, chunks: Ints) -> Ints:
    """Returns each chunk itself if an actor holds it, or else its ancestor that one holds."""
    while (is_below := family.actor_indices[chunks] < 0).any():
        chunks = np.where(is_below, family.chunks.parent[chunks], chunks)
    return chunks


def _trim(shapes: Any, is_held: Any, covering: shapely.STRtree) -> Any:
    """Cuts what is covered out of the held shapes, in place. Returns which have anything left."""
    is_kept = np.ones(len(shapes), bool)
    covered, covers = covering.query(shapes, "intersects")
    for index in np.unique(covered[is_held[covered]]).tolist():
        remains = shapes[index]
        whole_area = remains.area
        for cover in covering.geometries[np.sort(covers[covered == index])]:
            remains = difference(remains, cover)
        parts = [part for part in polygons_in(remains)[0] if part.area > whole_area * 1e-4]
        if not parts:
            is_kept[index] = False
        elif remains.area < whole_area * (1 - 1e-9):
            shapes[index] = parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)
    return is_kept


class _Contact(NamedTuple):
    """Where a chunk of the host meets one of the guest."""

    middle: complex
    outward: complex
    """This points from the host toward the guest, and may have any length but 0."""
    length: float


def _seam(family: Family, shapes: Any, pairs: list[tuple[int, int]], gap: float) -> Bonds:
    """Returns the bonds between pairs of a chunk of the host's family and an index into `shapes`.

    They lie along edges that face each other. If no edges do, each pair is bonded at a point.
    """
    contacts = {}
    for chunk, index in pairs:
        host_polygon = family.structure.polygons.select([chunk])
        contact = _edge_contact(host_polygon, Polygons.from_geometries(shapes[[index]]), gap)
        if contact is not None:
            contacts[chunk, index] = contact
    if not contacts:
        for chunk, index in pairs:
            contacts[chunk, index] = _point_contact(family, chunk, shapes[index], gap)
    a, b = np.array(list(contacts), np.int64).reshape(-1, 2).T
    middles, outward, lengths = np.array(list(contacts.values()), complex).reshape(-1, 3).T
    normals = outward / np.abs(outward)
    return Bonds(
        a,
        b,
        centroid=np.column_stack([middles.real, middles.imag]),
        normal=np.column_stack([normals.real, normals.imag]),
        length=lengths.real,
        on_edge=np.zeros(len(a), bool),
    )


def _point_contact(family: Family, chunk: int, shape: Geometry, gap: float) -> _Contact:
    """Returns a contact that is `gap` long, where a chunk and a shape come nearest."""
    bridge = shapely.shortest_line(family.polygon(chunk), shape)
    middle = complex(*shapely.get_coordinates(bridge).mean(axis=0))
    outward = complex(*shape.centroid.coords[0]) - complex(*family.chunks.centroid[chunk])
    return _Contact(middle, outward or 1, gap)


def _edge_contact(host: Polygons, guest: Polygons, gap: float) -> _Contact | None:
    """Returns the contact along which two polygons' edges face each other, or None if none do.

    Each edge of the guest is measured in the frame of each edge of the host, where the real part is
    along that edge and the imaginary part is to its side. The arrays have a row for each edge of
    the host, and a column for each edge of the guest.
    """
    starts, ends = (points @ (1, 1j) for points in host.edges()[:2])
    guest_starts, guest_ends = (points @ (1, 1j) for points in guest.edges()[:2])
    lengths = np.abs(ends - starts)[:, None]
    along = (ends - starts)[:, None] / np.maximum(lengths, 1e-300)
    # Edges that face each other run opposite ways, so the guest's end comes before its start.
    far = (guest_starts - starts[:, None]) * along.conj()
    near = (guest_ends - starts[:, None]) * along.conj()
    runs = far - near
    low = np.maximum(near.real, 0)
    high = np.minimum(far.real, lengths)
    gap_at_middle = near.imag + runs.imag * ((low + high) / 2 - near.real) / np.maximum(
        runs.real, 1e-300
    )
    is_facing = (runs.real > _FACING * np.abs(runs)) & (np.abs(gap_at_middle) <= gap)
    shared = np.where(is_facing, np.maximum(high - low, 0), 0)
    outward = complex((shared * along * -1j).sum())
    length = float(shared.sum())
    if length < gap / 10 or not outward:
        return None
    middles = starts[:, None] + along * (low + high) / 2
    return _Contact(complex((shared * middles).sum() / length), outward, length)


class _Renumbered:
    """Some of a family's chunks with their bonds and joints, numbered from `first`."""

    def __init__(self, family: Family, chunks: Ints, first: int) -> None:
        self._family = family
        self.numbers = np.full(len(family.chunks) + 1, _LEFT_OUT)
        """This gives each chunk's new number. Its last entry is for `WORLD`."""
        self.numbers[chunks] = np.arange(len(chunks)) + first
        self.numbers[WORLD] = WORLD
        self.labels = family.actor_indices[chunks]
        # The chunks that actors hold become roots, and only what they crumble into has a parent.
        self.parents = np.where(self.labels < 0, self.numbers[family.chunks.parent[chunks]], -1)
        self._may_be_end = np.append(family.actor_indices >= 0, True) & (self.numbers != _LEFT_OUT)
        bonds = family.bonds
        healths = family.bond_healths
        rows = np.flatnonzero(self._may_be_end[bonds.a] & self._may_be_end[bonds.b])
        # Cuts may have left two bonds for one pair, of which the healthier is kept.
        rows = rows[np.argsort(-healths[rows], kind="stable")]
        pairs = np.sort([bonds.a[rows], bonds.b[rows]], axis=0)
        _, first_of_each_pair = np.unique(pairs, axis=1, return_index=True)
        self._rows = np.sort(rows[first_of_each_pair])
        self.healths = healths[self._rows]

    def bonds(self, placement: Placement) -> Bonds:
        """Returns the bonds among the chunks, in the new numbers and the new frame."""
        bonds = self._family.bonds.rows(self._rows)
        turn = placement._replace(shift=0)
        return dataclasses.replace(
            bonds,
            a=self.numbers[bonds.a],
            b=self.numbers[bonds.b],
            centroid=placement.of_rows(bonds.centroid),
            normal=turn.of_rows(bonds.normal),
        )

    def joints(self, placement: Placement) -> list[InternalJoint]:
        """Returns the internal joints among the chunks, in the new numbers and the new frame."""
        found = []
        for joint in self._family.joints:
            ends = [end.chunk for end in joint.ends]
            if joint.internal is not None and self._may_be_end[ends].all():
                _, _, point, kind = self._family.asset.joints[joint.internal]
                point = tuple(placement.of_rows(np.array([point]))[0].tolist())
                a, b = self.numbers[ends].tolist()
                found.append(InternalJoint(a, b, point, kind))
        return found

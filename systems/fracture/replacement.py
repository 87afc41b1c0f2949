"""Puts new chunks in the place of old ones, with the bonds and joints that those had."""

import dataclasses
from dataclasses import dataclass, field
from itertools import combinations, compress, product
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from ..geometry import Ints, Polygons, edges_between
from .bonding import edge_bonds
from .tables import WORLD, Bonds, appended

if TYPE_CHECKING:
    from .actor import Actor
    from .family import Family


_FEW = 8


class Replacement(NamedTuple):
    pieces: range
    bonded: bool
    """Whether the pieces are bonded to each other where they touch."""


@dataclass
class Growth:
    """What the replacements did to one actor."""

    retired: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    seeds: list[int] = field(default_factory=list)
    """Where it may have come apart."""
    anchors_gained: int = 0


def apply(actor: "Actor", replacements: dict[int, Replacement]) -> Growth:
    family = actor.family
    structure, health = family.structure, family._bond_health
    intact = health.data
    old = {
        (min(chunk, other), max(chunk, other)): bond
        for chunk in replacements
        for other, bond in structure.links(chunk)
        if intact[bond] > 0
    }
    growth = Growth(sorted(replacements))
    growth.added = sorted(piece for each in replacements.values() for piece in each.pieces)
    neighbours = sorted({chunk for pair in old for chunk in pair} - replacements.keys())
    growth.seeds = growth.added + neighbours
    if growth.added:
        bonds, inherited = _new_bonds(family, replacements, old)
        structure.add_bonds(bonds)
        family._bond_health = appended(health, inherited)
        growth.anchors_gained = bonds.b.tolist().count(WORLD)
    growth.anchors_gained -= sum(pair[0] == WORLD for pair in old)
    family._bond_health[list(old.values())] = 0.0
    labels, chunk_health = family._labels.data, family._chunk_health.data
    for chunk, replacement in replacements.items():
        labels[chunk] = -1
        for piece in replacement.pieces:
            labels[piece], chunk_health[piece] = actor.index, chunk_health[chunk]
    move_joints(actor, replacements)
    return growth


def _new_bonds(
    family: "Family", replacements: dict[int, Replacement], old: dict[tuple[int, int], int]
) -> tuple[Bonds, list[float]]:
    """A piece keeps its old chunk's bonds, health and all, along the edges that it still has."""
    structure, health = family.structure, family._bond_health.data
    heirs_of = {chunk: each.pieces for chunk, each in replacements.items()}
    is_many = max(map(len, heirs_of.values())) > _FEW
    find = _among_all if is_many else _pair_by_pair
    bonds, carried = find(structure.polygons, replacements, old)
    healths = [1.0 if bond is None else health[bond] for bond in carried]
    on_edge = structure.bonds.on_edge.data
    for pair, bond in sorted(old.items(), key=itemgetter(1)):
        if pair[0] == WORLD and on_edge[bond]:
            heirs = along_anchor(family, structure.bonds.rows([bond]), heirs_of[pair[1]])
        elif not on_edge[bond] and bond not in carried:
            heirs = _nearest_heirs(family, structure.bonds.rows([bond]), replacements)
        else:
            continue
        bonds = bonds.followed_by(heirs)
        healths += [float(health[bond])] * len(heirs)
    return bonds, healths


def _pair_by_pair(
    polygons: Polygons, replacements: dict[int, Replacement], old: dict[tuple[int, int], int]
) -> tuple[Bonds, list[int | None]]:
    """The bonds along edges, and the old bond that each comes from, if any."""
    heirs_of = {chunk: each.pieces for chunk, each in replacements.items()}
    wanted: dict[tuple[int, int], int | None] = {
        pair: None
        for own in replacements.values()
        if own.bonded
        for pair in combinations(own.pieces, 2)
    }
    for (a, b), bond in old.items():
        for one, other in (
            product(heirs_of.get(a, (a,)), heirs_of.get(b, (b,))) if a != WORLD else ()
        ):
            wanted[min(one, other), max(one, other)] = bond
    edges = edges_between(polygons, sorted(wanted))
    carried = [wanted[pair] for pair in zip(edges.a.tolist(), edges.b.tolist(), strict=True)]
    return Bonds(*edges, np.ones(len(edges.a), bool)), carried


def _among_all(
    polygons: Polygons, replacements: dict[int, Replacement], old: dict[tuple[int, int], int]
) -> tuple[Bonds, list[int | None]]:
    """As `_pair_by_pair`, for so many pieces that their pairs cannot be listed."""
    came_from = {chunk: chunk for pair in old for chunk in pair if chunk not in replacements}
    came_from.pop(WORLD, None)
    came_from |= {piece: chunk for chunk, own in replacements.items() for piece in own.pieces}
    found, rows, carried = edge_bonds(polygons, np.array(sorted(came_from))), [], []
    for row, (a, b) in enumerate(zip(found.a.tolist(), found.b.tolist(), strict=True)):
        one, other = sorted((came_from[a], came_from[b]))
        if replacements[one].bonded if one == other else (one, other) in old:
            rows.append(row)
            carried.append(old.get((one, other)))
    return found.rows(rows), carried


def along_anchor(family: "Family", anchor: Bonds, pieces: range) -> Bonds:
    """Each piece holds on by the stretch of the anchored side that it has."""
    polygons, origin, normal = family.structure.polygons, anchor.centroid[0], anchor.normal[0]
    along, half = normal[::-1] * [-1, 1], anchor.length[0] / 2
    depth = 1e-4 * np.sqrt(family.chunks.area[anchor.a[0]])
    rows, boxes = [], family.chunks.bounds[pieces.start : pieces.stop].reshape(-1, 2, 2)
    may_reach = ((boxes - origin) * normal).max(axis=1).sum(axis=1) >= -depth
    for piece in compress(pieces, may_reach):
        offsets = np.concatenate(polygons.rings(piece)) - origin
        stretch = np.clip(offsets[offsets @ normal >= -depth] @ along, -half, half)
        if len(stretch):
            rows.append((piece, (stretch.min() + stretch.max()) / 2, np.ptp(stretch)))
    # Touching at a point is enough only where that is all there is, as on an uneven foot.
    rows = [row for row in rows if row[2] > depth] or [(*row[:2], half) for row in rows[:1]]
    table = np.array(rows).reshape(-1, 3)
    return dataclasses.replace(
        anchor.rows([0] * len(rows)),
        a=table[:, 0].astype(np.int64),
        centroid=origin + table[:, 1:2] * along,
        length=table[:, 2],
    )


def _nearest_heirs(family: "Family", bond: Bonds, replacements: dict[int, Replacement]) -> Bonds:
    """A bond that is only a point goes to the piece nearest to it."""
    ends: list[Ints] = []
    for end in (bond.a, bond.b):
        if (replacement := replacements.get(int(end[0]))) is not None:
            if not replacement.pieces:
                return bond.rows([])
            end = np.array([_nearest(family, replacement.pieces, bond.centroid[0])[0]])
        ends.append(end)
    return dataclasses.replace(bond, a=ends[0], b=ends[1])


def _nearest(family: "Family", chunks: range, point: object) -> tuple[int, float]:
    distances = shapely.distance(
        family.structure.polygons.geometries(chunks), shapely.points(point)
    )
    return chunks[distances.argmin()], float(distances.min())


def move_joints(actor: "Actor", replacements: dict[int, Replacement]) -> None:
    """An end whose point was carved away stays on the retired chunk, and so is lost."""
    family = actor.family
    for joint in actor.joints:
        for side, end in enumerate(joint.ends):
            if end.family is not family or end.chunk not in replacements:
                continue
            if pieces := replacements[end.chunk].pieces:
                slack = 1e-6 * np.sqrt(family.chunks.area[end.chunk])
                _, before = _nearest(family, range(end.chunk, end.chunk + 1), end.point)
                piece, distance = _nearest(family, pieces, end.point)
                if distance <= before + slack:
                    joint.ends[side] = end._replace(chunk=piece)

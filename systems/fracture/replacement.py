"""Puts new chunks in the place of old ones, with the bonds and joints that those had."""

import dataclasses
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from ..geometry import Ints
from .bonding import edge_bonds
from .tables import WORLD, Bonds, appended

if TYPE_CHECKING:
    from .actor import Actor
    from .family import Family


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
    old = sorted({b for chunk in replacements for _, b in structure.links(chunk) if health[b] > 0})
    before = structure.bonds.rows(old)
    growth = Growth(sorted(replacements))
    growth.added = sorted(piece for each in replacements.values() for piece in each.pieces)
    neighbours = sorted({*before.a.tolist(), *before.b.tolist()} - replacements.keys())
    growth.seeds = growth.added + neighbours
    if growth.added:
        bonds, inherited = _new_bonds(family, replacements, old, growth.seeds)
        structure.add_bonds(bonds)
        family._bond_health = appended(health, inherited)
        growth.anchors_gained = int((bonds.b == WORLD).sum())
    growth.anchors_gained -= int((before.b == WORLD).sum())
    family._bond_health[old] = 0.0
    family._labels[growth.retired] = -1
    family._labels[growth.added] = actor.index
    for chunk, replacement in replacements.items():
        family._chunk_health[replacement.pieces] = family._chunk_health[chunk]
    _move_joints(actor, replacements)
    return growth


def _new_bonds(
    family: "Family", replacements: dict[int, Replacement], old: list[int], involved: list[int]
) -> tuple[Bonds, list[float]]:
    """A piece keeps its old chunk's bonds, health and all, along the edges that it still has."""
    structure, health = family.structure, family._bond_health
    source = {piece: chunk for chunk, each in replacements.items() for piece in each.pieces}
    ends = zip(structure.bonds.a[old].tolist(), structure.bonds.b[old].tolist(), strict=True)
    old_by_pair = {frozenset(pair): bond for pair, bond in zip(ends, old, strict=True)}
    touching = edge_bonds(structure.polygons, np.array(sorted(set(involved) - {WORLD})))
    kept, healths = [], []
    for row, (a, b) in enumerate(zip(touching.a.tolist(), touching.b.tolist(), strict=True)):
        pair = frozenset((source.get(a, a), source.get(b, b)))
        if pair in old_by_pair:
            kept.append(row)
            healths.append(float(health[old_by_pair[pair]]))
        elif len(pair) == 1 and replacements[source[a]].bonded:
            kept.append(row)
            healths.append(1.0)
    bonds = touching.rows(kept)
    carried = {
        frozenset((source.get(a, a), source.get(b, b)))
        for a, b in zip(bonds.a.tolist(), bonds.b.tolist(), strict=True)
    }
    for pair, bond in old_by_pair.items():
        was = structure.bonds.rows([bond])
        if WORLD in pair and was.on_edge[0]:
            heirs = _along_anchor(family, was, replacements[int(was.a[0])].pieces)
        elif pair not in carried and not was.on_edge[0]:
            heirs = _nearest_heirs(family, was, replacements)
        else:
            continue
        bonds = bonds.followed_by(heirs)
        healths += [float(health[bond])] * len(heirs)
    return bonds, healths


def _along_anchor(family: "Family", anchor: Bonds, pieces: range) -> Bonds:
    """Each piece holds on by the stretch of the anchored side that it has."""
    polygons, origin, normal = family.structure.polygons, anchor.centroid[0], anchor.normal[0]
    along, half = normal[::-1] * [-1, 1], anchor.length[0] / 2
    depth = 1e-4 * np.sqrt(family.chunks.area[anchor.a[0]])
    rows = []
    for piece in pieces:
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


def _move_joints(actor: "Actor", replacements: dict[int, Replacement]) -> None:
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

"""Puts new chunks in the place of old ones, with the bonds and joints that those had."""

import dataclasses
import math
from dataclasses import dataclass, field
from itertools import combinations, product
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import shapely

from ..geometry import Ints, Polygons, edges_between
from .bonds import edge_bonds
from .tables import WORLD, Bonds, appended

if TYPE_CHECKING:
    from .actor import Actor
    from .family import Family


_FEW_PIECES = 8
"""If a chunk has more pieces than this, their pairs are too many to try one by one."""


_OldBonds: TypeAlias = dict[tuple[int, int], int]
"""This gives the intact bonds of the replaced chunks by their two ends, the lower end first."""


class Replacement(NamedTuple):
    """Names the new chunks that are to take the place of one old chunk."""

    pieces: range
    bonded: bool
    """If this is true, the pieces are bonded to each other where they touch."""


@dataclass
class Replaced:
    """Records what the replacements did to one actor."""

    retired: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    seeds: list[int] = field(default_factory=list)
    """The actor may have come apart at these chunks, so the search for islands starts there."""
    anchors_gained: int = 0


def apply_replacements(actor: "Actor", replacements: dict[int, Replacement]) -> Replaced:
    """Retires chunks of an actor, and gives their health, bonds and joints to their pieces."""
    family = actor.family
    structure = family.structure
    health = family._bond_health.data
    old_bonds = {
        (min(chunk, other), max(chunk, other)): bond
        for chunk in replacements
        for other, bond in structure.links(chunk)
        if health[bond] > 0
    }
    added = sorted(piece for replacement in replacements.values() for piece in replacement.pieces)
    neighbours = sorted({chunk for pair in old_bonds for chunk in pair} - replacements.keys())
    anchors_gained = -sum(lower == WORLD for lower, _ in old_bonds)
    if added:
        bonds, inherited_healths = _new_bonds(family, replacements, old_bonds)
        structure.add_bonds(bonds)
        family._bond_health = appended(family._bond_health, inherited_healths)
        anchors_gained += bonds.b.tolist().count(WORLD)
    family._bond_health[list(old_bonds.values())] = 0.0
    labels = family._actor_of_chunk.data
    chunk_health = family._chunk_health.data
    for chunk, replacement in replacements.items():
        labels[chunk] = -1
        for piece in replacement.pieces:
            labels[piece] = actor.index
            chunk_health[piece] = chunk_health[chunk]
    move_joints(actor, replacements)
    return Replaced(sorted(replacements), added, added + neighbours, anchors_gained)


def _new_bonds(
    family: "Family", replacements: dict[int, Replacement], old_bonds: _OldBonds
) -> tuple[Bonds, list[float]]:
    """Returns the pieces' bonds, and the health of each.

    A piece keeps its old chunk's bonds, with their healths, along the edges that it still has.
    """
    structure = family.structure
    health = family._bond_health.data
    most_pieces = max(len(replacement.pieces) for replacement in replacements.values())
    find = _edge_bonds_of_many if most_pieces > _FEW_PIECES else _edge_bonds_of_few
    bonds, sources = find(structure.polygons, replacements, old_bonds)
    healths = [1.0 if source is None else health[source] for source in sources]
    # Anchors and point bonds lie on no edge between two chunks, so they are handed on separately.
    on_edge = structure.bonds.on_edge.data
    tables = [bonds]
    for (lower, higher), bond in sorted(old_bonds.items(), key=itemgetter(1)):
        if lower != WORLD and on_edge[bond]:
            continue
        if not all(replacements[end].pieces for end in (lower, higher) if end in replacements):
            continue  # It has gone with its chunk.
        if on_edge[bond]:
            heirs = share_anchor(family, structure.bonds.rows([bond]), replacements[higher].pieces)
        elif bond not in sources:
            heirs = _move_point_bond(family, structure.bonds.rows([bond]), replacements)
        else:
            continue
        tables.append(heirs)
        healths += [float(health[bond])] * len(heirs)
    return Bonds._joined(tables), healths


def _edge_bonds_of_few(
    polygons: Polygons, replacements: dict[int, Replacement], old_bonds: _OldBonds
) -> tuple[Bonds, list[int | None]]:
    """Returns the pieces' bonds along edges, and the old bond that each comes from, or None.

    It lists every pair that may be bonded, and keeps those that touch.
    """
    pieces_of = {chunk: replacement.pieces for chunk, replacement in replacements.items()}
    source_of_pair: dict[tuple[int, int], int | None] = {
        pair: None
        for replacement in replacements.values()
        if replacement.bonded
        for pair in combinations(replacement.pieces, 2)
    }
    for (a, b), bond in old_bonds.items():
        if a == WORLD:
            continue
        for one, other in product(pieces_of.get(a, (a,)), pieces_of.get(b, (b,))):
            source_of_pair[min(one, other), max(one, other)] = bond
    edges = edges_between(polygons, sorted(source_of_pair))
    touching = zip(edges.a.tolist(), edges.b.tolist(), strict=True)
    sources = [source_of_pair[pair] for pair in touching]
    return Bonds(*edges, np.ones(len(edges.a), bool)), sources


def _edge_bonds_of_many(
    polygons: Polygons, replacements: dict[int, Replacement], old_bonds: _OldBonds
) -> tuple[Bonds, list[int | None]]:
    """Returns the same as `_edge_bonds_of_few`, by the opposite route.

    It finds every pair that touches, and keeps those that may be bonded.
    """
    came_from = {chunk: chunk for pair in old_bonds for chunk in pair if chunk not in replacements}
    came_from.pop(WORLD, None)
    for chunk, replacement in replacements.items():
        came_from |= dict.fromkeys(replacement.pieces, chunk)
    touching = edge_bonds(polygons, np.array(sorted(came_from)))
    rows = []
    sources = []
    for row, (a, b) in enumerate(zip(touching.a.tolist(), touching.b.tolist(), strict=True)):
        one, other = sorted((came_from[a], came_from[b]))
        is_bonded = replacements[one].bonded if one == other else (one, other) in old_bonds
        if is_bonded:
            rows.append(row)
            sources.append(old_bonds.get((one, other)))
    return touching.rows(rows), sources


def share_anchor(family: "Family", anchor: Bonds, pieces: range) -> Bonds:
    """Returns an anchor for each piece that has a stretch of an anchored side.

    `anchor` is a table of one row, which gives the side's middle, outward normal and length.
    """
    polygons = family.structure.polygons
    origin = complex(*anchor.centroid[0])
    along = complex(*anchor.normal[0]) * 1j
    half_length = float(anchor.length[0]) / 2
    slack = 1e-4 * math.sqrt(family.chunks.area[anchor.a[0]])
    stretches = []  # each is a piece, and the middle and the length of what it has of the side
    for piece in pieces:
        # These are real along the side, and imaginary inward.
        corners = [(point - origin) / along for ring in polygons.corners([piece]) for point in ring]
        if on_side := [corner.real for corner in corners if corner.imag <= slack]:
            low = min(max(min(on_side), -half_length), half_length)
            high = min(max(max(on_side), -half_length), half_length)
            stretches.append((piece, (low + high) / 2, high - low))
    held = [(piece, middle, length) for piece, middle, length in stretches if length > slack]
    if stretches and not held:
        # Touching at a point is enough only where that is all there is, as on an uneven foot.
        piece, middle, _ = stretches[0]
        held = [(piece, middle, half_length)]
    held_pieces, middles, lengths = np.array(held).reshape(-1, 3).T
    return dataclasses.replace(
        anchor.rows([0] * len(held)),
        a=held_pieces.astype(np.int64),
        centroid=(origin + middles * along).view(float).reshape(-1, 2),
        length=lengths,
    )


def _move_point_bond(family: "Family", bond: Bonds, replacements: dict[int, Replacement]) -> Bonds:
    """Returns a point bond with each replaced end moved to the piece that is nearest to it.

    `bond` is a table of one row.
    """
    ends: list[Ints] = []
    for end in (bond.a, bond.b):
        replacement = replacements.get(int(end[0]))
        if replacement is None:
            ends.append(end)
        elif len(replacement.pieces) == 1:
            ends.append(np.array(replacement.pieces))
        else:
            piece, _ = _nearest(family, replacement.pieces, bond.centroid[0])
            ends.append(np.array([piece]))
    return dataclasses.replace(bond, a=ends[0], b=ends[1])


def _nearest(family: "Family", chunks: range, point: object) -> tuple[int, float]:
    """Returns the one of `chunks` that is nearest to a point, and its distance."""
    distances = shapely.distance(family.structure.shapes(np.array(chunks)), shapely.points(point))
    return chunks[distances.argmin()], float(distances.min())


def move_joints(actor: "Actor", replacements: dict[int, Replacement]) -> None:
    """Moves each joint's end on a replaced chunk to the piece that has its point.

    An end whose point was carved away stays on the retired chunk, and so is lost.
    """
    family = actor.family
    for joint in actor.joints:
        for side, end in enumerate(joint.ends):
            if end.family is not family or end.chunk not in replacements:
                continue
            if pieces := replacements[end.chunk].pieces:
                slack = 1e-6 * np.sqrt(family.chunks.area[end.chunk])
                _, old_distance = _nearest(family, range(end.chunk, end.chunk + 1), end.point)
                piece, distance = _nearest(family, pieces, end.point)
                if distance <= old_distance + slack:
                    joint.ends[side] = end._replace(chunk=piece)

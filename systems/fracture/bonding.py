"""Works out and checks an asset's bonds."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...psr import Point
from ..geometry import Ints, Polygons, shared_edges
from .errors import FractureError
from .tables import WORLD, Bonds, Chunks


class Bond(NamedTuple):
    """A bond with its geometry given. A plain `(a, b)` leaves all of it to be worked out."""

    a: int
    b: int
    centroid: Point | None = None
    normal: Point | None = None
    length: float | None = None


def edge_bonds(polygons: Polygons, members: Ints) -> Bonds:
    """A bond for each pair of `members` that share an edge."""
    edges = shared_edges(polygons if len(members) == len(polygons) else polygons.select(members))
    on_edge = np.ones(len(edges.a), bool)
    return Bonds(members[edges.a], members[edges.b], *edges[2:], on_edge)


def listed_bonds(polygons: Polygons, chunks: Chunks, listed: Iterable[Sequence[Any]]) -> Bonds:
    rows = list(listed)
    try:
        ends = np.array([row[:2] for row in rows]).reshape(len(rows), 2)
    except (TypeError, ValueError):
        ends = np.full((1, 2), 0.5)
    if len(ends) and ends.dtype.kind not in "iu":
        raise FractureError("each bond is a pair of chunk indices, or a Bond")
    ends = ends.astype(np.int64)
    flipped = ends[:, 0] == WORLD
    ends[flipped] = ends[flipped, ::-1]
    a, b = ends.T.copy()
    check_ends(a, b, chunks)
    bonds = _with_geometry(polygons, chunks, a, b)
    for index, row in enumerate(rows):
        if len(row) > 2:
            _override(bonds, index, Bond(*row), flipped[index])
    return bonds


def check_ends(a: Ints, b: Ints, chunks: Chunks) -> None:
    def refuse(faulty: Any, reason: str) -> None:
        if np.any(faulty):
            at = int(np.argmax(faulty))
            far = "WORLD" if b[at] == WORLD else b[at]
            raise FractureError(f"bond {at}, ({a[at]}, {far}), {reason}")

    count = len(chunks)
    refuse(a == b, "is a self bond: it joins a chunk to itself")
    refuse(
        (a < 0) | (b < WORLD) | (np.maximum(a, b) >= count), f"names no chunk: there are {count}"
    )
    refuse(~chunks.support[a] | ((b != WORLD) & ~chunks.support[b]), "joins a non-support chunk")
    repeated = np.ones(len(a), bool)
    repeated[np.unique(_keys(a, b, count), return_index=True)[1]] = False
    refuse(repeated, "is a duplicate of an earlier one")


def _keys(a: Ints, b: Ints, count: int) -> Ints:
    keys: Ints = (np.minimum(a, b) + 1) * count + np.maximum(a, b)
    return keys


def point_bonds(chunks: Chunks, a: Ints, b: Ints) -> Bonds:
    """Midway between the centroids, or at the centroid for a bond to the world."""
    far = np.where(b == WORLD, a, b)
    span = chunks.centroid[far] - chunks.centroid[a]
    distance = np.hypot(*span.T)[:, None]
    normal = np.where(distance > 0, span / np.maximum(distance, 1e-300), [0.0, 1.0])
    length = np.sqrt(np.minimum(chunks.area[a], chunks.area[far]))
    return Bonds(a, b, chunks.centroid[a] + span / 2, normal, length, np.zeros(len(a), bool))


def _with_geometry(polygons: Polygons, chunks: Chunks, a: Ints, b: Ints) -> Bonds:
    bonds = point_bonds(chunks, a, b)
    shared = edge_bonds(polygons, np.flatnonzero(chunks.support))
    _, own, theirs = np.intersect1d(
        _keys(a, b, len(chunks)), _keys(shared.a, shared.b, len(chunks)), True, True
    )
    bonds.centroid[own], bonds.length[own] = shared.centroid[theirs], shared.length[theirs]
    bonds.normal[own] = shared.normal[theirs] * np.where(a[own] < b[own], 1, -1)[:, None]
    bonds.on_edge[own] = True
    return bonds


def _override(bonds: Bonds, index: int, given: Bond, flipped: bool) -> None:
    if given.centroid is not None:
        bonds.centroid[index] = given.centroid[0], given.centroid[1]
    if given.length is not None:
        bonds.length[index] = given.length
    size = 1.0
    if given.normal is not None:
        size = float(np.hypot(given.normal[0], given.normal[1]))
        if 0 < size < np.inf:
            bonds.normal[index] = np.array([given.normal[0], given.normal[1]]) / size
            bonds.normal[index] *= -1 if flipped else 1
    if not (0 < size < np.inf and 0 < bonds.length[index] < np.inf):
        raise FractureError(f"bond {index} needs a finite length above 0, and a normal")
    if not np.isfinite(bonds.centroid[index]).all():
        raise FractureError(f"bond {index} has a centroid that is not finite")
    bonds.on_edge[index] |= None not in (given.centroid, given.normal, given.length)

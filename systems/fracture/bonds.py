"""Works out the geometry of bonds, and checks the bonds that a user lists."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...psr import Point
from ..geometry import Ints, Polygons, shared_edges
from .errors import FractureError
from .tables import WORLD, Bonds, Chunks


class Bond(NamedTuple):
    """A bond whose geometry you give yourself. Whatever is left as None is worked out."""

    a: int
    b: int
    centroid: Point | None = None
    normal: Point | None = None
    length: float | None = None


def edge_bonds(polygons: Polygons, members: Ints) -> Bonds:
    """Returns a bond for each pair of the chunks `members` that share an edge."""
    edges = shared_edges(polygons if len(members) == len(polygons) else polygons.select(members))
    on_edge = np.ones(len(edges.a), bool)
    return Bonds(
        members[edges.a], members[edges.b], edges.centroid, edges.normal, edges.length, on_edge
    )


def listed_bonds(polygons: Polygons, chunks: Chunks, listed: Iterable[Sequence[Any]]) -> Bonds:
    """Returns the table for a list of pairs of chunks and `Bond`s. Raises `FractureError`."""
    rows = list(listed)
    ends = _ends_of(rows)
    is_flipped = ends[:, 0] == WORLD  # in the table, the world is always the second end
    ends[is_flipped] = ends[is_flipped, ::-1]
    a, b = ends.T.copy()
    check_ends(a, b, chunks)
    bonds = _with_geometry(polygons, chunks, a, b)
    for index, row in enumerate(rows):
        if len(row) > 2:
            _override(bonds, index, Bond(*row), is_flipped[index])
    return bonds


def _ends_of(rows: list[Sequence[Any]]) -> Ints:
    """Returns the two chunks of each listed bond, as a row of an array."""
    problem = "each bond is a pair of chunk indices, or a Bond"
    try:
        ends = np.array([row[:2] for row in rows]).reshape(len(rows), 2)
    except (TypeError, ValueError):
        raise FractureError(problem) from None
    if len(ends) and ends.dtype.kind not in "iu":
        raise FractureError(problem)
    return ends.astype(np.int64)


def check_ends(a: Ints, b: Ints, chunks: Chunks) -> None:
    """Raises `FractureError` for a bond that repeats another or has an end that it may not have."""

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
    _, first_of_each_pair = np.unique(_pair_keys(a, b, count), return_index=True)
    repeated = np.ones(len(a), bool)
    repeated[first_of_each_pair] = False
    refuse(repeated, "is a duplicate of an earlier one")


def _pair_keys(a: Ints, b: Ints, count: int) -> Ints:
    """Returns one number for each pair of ends, which is the same in either order."""
    keys: Ints = (np.minimum(a, b) + 1) * count + np.maximum(a, b)
    return keys


def point_bonds(chunks: Chunks, a: Ints, b: Ints) -> Bonds:
    """Returns bonds that lie midway between the centroids, or at the centroid for an anchor."""
    far = np.where(b == WORLD, a, b)
    span = chunks.centroid[far] - chunks.centroid[a]
    distance = np.hypot(*span.T)[:, None]
    normal = np.where(distance > 0, span / np.maximum(distance, 1e-300), [0.0, 1.0])
    length = np.sqrt(np.minimum(chunks.area[a], chunks.area[far]))
    return Bonds(a, b, chunks.centroid[a] + span / 2, normal, length, np.zeros(len(a), bool))


def _with_geometry(polygons: Polygons, chunks: Chunks, a: Ints, b: Ints) -> Bonds:
    """Returns bonds that lie on the edge that their chunks share, or else are points."""
    bonds = point_bonds(chunks, a, b)
    shared = edge_bonds(polygons, np.flatnonzero(chunks.support))
    _, rows, shared_rows = np.intersect1d(
        _pair_keys(a, b, len(chunks)),
        _pair_keys(shared.a, shared.b, len(chunks)),
        assume_unique=True,
        return_indices=True,
    )
    signs = np.where(a[rows] < b[rows], 1, -1)  # a shared edge's normal leaves the lower chunk
    bonds.centroid[rows] = shared.centroid[shared_rows]
    bonds.length[rows] = shared.length[shared_rows]
    bonds.normal[rows] = shared.normal[shared_rows] * signs[:, None]
    bonds.on_edge[rows] = True
    return bonds


def _override(bonds: Bonds, index: int, given: Bond, flipped: bool) -> None:
    """Writes the geometry that the user gave into row `index`. Raises `FractureError`."""
    if given.centroid is not None:
        bonds.centroid[index] = given.centroid[0], given.centroid[1]
    if given.length is not None:
        bonds.length[index] = given.length
    normal_length = 1.0
    if given.normal is not None:
        normal_length = float(np.hypot(given.normal[0], given.normal[1]))
        if 0 < normal_length < np.inf:
            bonds.normal[index] = np.array([given.normal[0], given.normal[1]]) / normal_length
            bonds.normal[index] *= -1 if flipped else 1
    if not (0 < normal_length < np.inf and 0 < bonds.length[index] < np.inf):
        raise FractureError(f"bond {index} needs a finite length above 0, and a normal")
    if not np.isfinite(bonds.centroid[index]).all():
        raise FractureError(f"bond {index} has a centroid that is not finite")
    if None not in (given.centroid, given.normal, given.length):
        bonds.on_edge[index] = True

"""Damage programs' base class and their view of an actor, and amounts of damage and of health."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ...psr import Point
from ..geometry import Floats, Geometry, Ints, distance_to
from .errors import FractureError

if TYPE_CHECKING:
    from .actor import Actor

_FEW_POINTS = 5
"""Finding the chunks under this many points is quicker one by one."""


@dataclass(frozen=True)
class DamageMaterial:
    """Turns a program's raw damage `d` into a loss of `d / health`.

    A loss at or under `lower` counts as 0, and one over `upper` counts as `upper`. Raises
    `FractureError` unless `health` is above 0 and `0 <= lower <= upper`.
    """

    health: float = 1.0
    lower: float = 0.0
    upper: float = math.inf

    def __post_init__(self) -> None:
        if not (self.health > 0 and 0 <= self.lower <= self.upper):
            raise FractureError(f"{self} needs a health above 0, and 0 <= lower <= upper")

    def scale(self, raw: Floats) -> Floats:
        """Returns the loss of health for each raw damage."""
        scaled = raw / self.health
        return np.where(scaled > self.lower, np.minimum(scaled, self.upper), 0.0)


class ActorGraph:
    """A read-only view of one actor's chunks and intact bonds, in the asset's coordinates.

    The tables `chunks`, `bonds` and `bond_health` are the whole family's. The methods return only
    rows that belong to the actor.
    """

    def __init__(self, actor: "Actor") -> None:
        self._index = actor.index
        self._family = actor.family
        self._structure = actor.family.structure
        self.chunks = self._structure.chunks
        self.bonds = self._structure.bonds
        self.bond_health = actor.family._bond_health

    def intact_bonds(self, box: Sequence[float] | None = None) -> Ints:
        """Returns the actor's intact bonds, or with `box` only those near it.

        Those include every bond whose centroid, or the line between whose chunks, is in the box.
        """
        labels = self._family._actor_of_chunk
        if box is None:
            return np.flatnonzero((self.bond_health > 0) & (labels[self.bonds.a] == self._index))
        near = self._structure.bonds_in(box)
        is_intact = self.bond_health[near] > 0
        is_in_actor = labels[self.bonds.a[near]] == self._index
        found: Ints = near[is_intact & is_in_actor]
        return found

    def chunks_in(self, box: Sequence[float]) -> Ints:
        """Returns the actor's chunks whose bounding boxes overlap `box`."""
        near = self._structure.chunks_in(box)
        found: Ints = near[self._family._actor_of_chunk[near] == self._index]
        return found

    def links(self, chunk: int) -> list[tuple[int, int]]:
        """Returns `(neighbour, bond)` for a chunk's intact bonds. A neighbour may be `WORLD`."""
        return [link for link in self._structure.links(chunk) if self.bond_health[link[1]] > 0]

    def polygon(self, chunk: int) -> Geometry:
        """Returns a chunk's outline, as shapely geometry."""
        return self._structure.polygons.geometry(chunk)

    def nearest_chunk(self, point: Point) -> int:
        """Returns the chunk that holds a point, or else the one whose outline is nearest.

        It searches ever larger squares around the point. Raises `FractureError` if none has a
        chunk.
        """
        x, y = float(point[0]), float(point[1])
        size = math.sqrt(self.chunks.area[0])
        reach = size * 1e-3
        while math.isfinite(reach):
            near = self.chunks_in((x - reach, y - reach, x + reach, y + reach))
            if not len(near):
                reach = max(reach * 8, size / 4)
                continue
            distance, chunk = self._nearest_among(near, x, y)
            if distance <= reach:
                return chunk
            reach = distance  # a nearer chunk may lie just outside the square
        raise FractureError(f"no chunk is near ({x}, {y})")

    def _nearest_among(self, chunks: Ints, x: float, y: float) -> tuple[float, int]:
        """Returns the distance from a point to the nearest of some chunks, and that chunk."""
        gaps = [
            math.hypot(max(left - x, x - right, 0), max(top - y, y - bottom, 0))
            for left, top, right, bottom in self.chunks.bounds[chunks].tolist()
        ]
        nearest = math.inf, -1
        for gap, chunk in sorted(zip(gaps, chunks.tolist(), strict=True)):
            if gap >= nearest[0]:
                break
            distance = distance_to(self._structure.polygons.corners([chunk]), complex(x, y))
            nearest = min(nearest, (distance, chunk))
        return nearest


def chunks_under(graph: ActorGraph, points: Floats) -> Ints:
    """Returns each point's `nearest_chunk`. It is quick for many that lie on or in the actor."""
    found = np.full(len(points), -1)
    if len(points) > _FEW_POINTS:
        reach = math.sqrt(graph.chunks.area[0]) * 1e-3
        near = graph.chunks_in((*(points.min(axis=0) - reach), *(points.max(axis=0) + reach)))
        left, top, right, bottom = graph.chunks.bounds[near].T
        x, y = points.T[:, :, None]
        is_across = (left <= x + reach) & (right >= x - reach)
        rows, places = np.nonzero(is_across & (top <= y + reach) & (bottom >= y - reach))
        chunks = near[places]
        distances = shapely.distance(graph._structure.shapes(chunks), shapely.points(points[rows]))
        order = np.lexsort((chunks, distances))
        order = order[distances[order] <= reach]
        touching, nearest = np.unique(rows[order], return_index=True)
        found[touching] = chunks[order[nearest]]
    for row in np.flatnonzero(found < 0).tolist():
        found[row] = graph.nearest_chunk(points[row])
    return found


class DamageProgram:
    """Decides how much each bond, or a lone chunk, is damaged. Subclass it to write your own.

    Its methods may run on any thread, and must change nothing.
    """

    def bounds(self) -> Sequence[float] | None:
        """Returns the box in which it can do damage, or None for anywhere.

        A box is the least x and y, and then the greatest.
        """
        return None

    def damage_bonds(self, graph: ActorGraph) -> tuple[ArrayLike, ArrayLike]:
        """Returns some bonds and the raw damage to each, unless the actor is one free chunk."""
        return (), ()

    def damage_chunk(self, graph: ActorGraph, chunk: int) -> float:
        """Returns the raw damage to an actor that is one free chunk."""
        return 0.0


def checked_healths(given: ArrayLike, count: int, what: str) -> Floats:
    """Returns a health for each of `count` bonds or chunks, from one number or one for each.

    Raises `FractureError` unless all are above 0. `what` is "bond" or "chunk", for its message.
    """
    values = np.asarray(given, np.float64)
    if values.shape not in ((), (count,)) or not (values > 0).all():
        raise FractureError(
            f"{what}_health is a number above 0, or one for each of {count} {what}s"
        )
    return np.full(count, values)


def checked_amounts(given: ArrayLike) -> Floats:
    """Returns amounts of damage as an array. Raises `FractureError` unless all are 0 or more."""
    try:
        amounts = np.array(given, np.float64)
    except (TypeError, ValueError):
        amounts = np.array(math.nan)
    if not (amounts >= 0).all():
        raise FractureError(f"damage must be a number from 0 up, got {given!r}")
    return amounts

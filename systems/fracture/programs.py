"""The six stock damage programs. Points and radii are in the asset's coordinates."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ...psr import Point
from ..geometry import Floats
from .damage import ActorGraph, DamageProgram
from .errors import FractureError
from .tables import WORLD


def falloff(distance: Any, min_radius: float, max_radius: float) -> Floats:
    """Returns 1 up to `min_radius`, falling linearly to 0 at `max_radius`."""
    if max_radius <= min_radius:
        return np.where(distance <= min_radius, 1.0, 0.0)
    ramp = (max_radius - distance) / (max_radius - min_radius)
    share: Floats = np.minimum(np.maximum(ramp, 0), 1)
    return share


def _check_fields(program: Any, *points: str) -> None:
    """Raises `FractureError` for a bad damage, radius or point. `points` names the points' fields.

    It also replaces each point by a copy, since the caller's vector may be mutable.
    """
    name = type(program).__name__
    for field in points:
        given = getattr(program, field)
        try:
            x, y = map(float, given)
        except (TypeError, ValueError):
            x = y = math.nan
        if not (math.isfinite(x) and math.isfinite(y)):
            raise FractureError(f"{name}: {field} must be two finite numbers, got {given!r}")
        object.__setattr__(program, field, (x, y))
    if not 0 <= program.damage < math.inf:
        raise FractureError(f"{name}: damage must be finite and 0 or more, got {program.damage}")
    low = getattr(program, "min_radius", 0)
    high = getattr(program, "max_radius", 0)
    if not 0 <= low <= high < math.inf:
        raise FractureError(f"{name}: it needs 0 <= min_radius <= max_radius, got {low} and {high}")


def _box_around(start: Point, end: Point, reach: float) -> Sequence[float]:
    """Returns the box that holds all that is within `reach` of a segment."""
    left, right = sorted((start[0], end[0]))
    top, bottom = sorted((start[1], end[1]))
    return left - reach, top - reach, right + reach, bottom + reach


def _distances(points: Floats, center: Point) -> Floats:
    distances: Floats = np.hypot(points[..., 0] - center[0], points[..., 1] - center[1])
    return distances


class _PositionalDamage(DamageProgram):
    """A program whose damage depends only on where a bond's or a lone chunk's centroid is."""

    def at(self, points: Floats) -> Floats:
        """Returns the raw damage at each of some points."""
        raise NotImplementedError

    def damage_bonds(self, graph: ActorGraph) -> tuple[ArrayLike, ArrayLike]:
        """Returns the intact bonds within its bounds, and the raw damage at each one's centroid."""
        bonds = graph.intact_bonds(self.bounds())
        return bonds, self.at(graph.bonds.centroid[bonds])

    def damage_chunk(self, graph: ActorGraph, chunk: int) -> float:
        """Returns the raw damage at the chunk's centroid."""
        return float(self.at(graph.chunks.centroid[chunk]))


class _DamageAroundPoint(_PositionalDamage):
    """A program whose damage falls off around `position`."""

    position: Point
    min_radius: float
    max_radius: float
    damage: float

    def bounds(self) -> Sequence[float]:
        """Returns the box that reaches `max_radius` from `position`."""
        return _box_around(self.position, self.position, self.max_radius)

    def at(self, points: Floats) -> Floats:
        """Returns the raw damage at each of some points."""
        distances = _distances(points, self.position)
        return self.damage * falloff(distances, self.min_radius, self.max_radius)


@dataclass(frozen=True)
class Radial(_DamageAroundPoint):
    """Deals `damage` within `min_radius` of a point, falling to none at `max_radius`."""

    position: Point
    min_radius: float
    max_radius: float
    damage: float = 1.0

    def __post_init__(self) -> None:
        _check_fields(self, "position")


@dataclass(frozen=True)
class RingCutter(Radial):
    """Deals full damage between the two radii, and none inside or outside."""

    def at(self, points: Floats) -> Floats:
        """Returns the raw damage at each of some points."""
        distances = _distances(points, self.position)
        return np.where(
            (distances >= self.min_radius) & (distances <= self.max_radius), self.damage, 0.0
        )


@dataclass(frozen=True)
class Capsule(_PositionalDamage):
    """Deals `damage` within `min_radius` of a segment, falling to none at `max_radius`."""

    start: Point
    end: Point
    min_radius: float
    max_radius: float
    damage: float = 1.0

    def __post_init__(self) -> None:
        _check_fields(self, "start", "end")

    def bounds(self) -> Sequence[float]:
        """Returns the box that reaches `max_radius` from the segment."""
        return _box_around(self.start, self.end, self.max_radius)

    def at(self, points: Floats) -> Floats:
        """Returns the raw damage at each of some points."""
        start = np.array(self.start)
        span = np.array(self.end) - start
        offsets = points - start
        length_squared = span @ span or 1.0  # any number will do for a segment of no length
        along = np.clip((offsets * span).sum(axis=-1) / length_squared, 0, 1)
        distances = _distances(offsets - along[..., None] * span, (0, 0))
        return self.damage * falloff(distances, self.min_radius, self.max_radius)


@dataclass(frozen=True)
class Segment(DamageProgram):
    """Deals full damage to each bond whose chunks' centroids lie on either side of a segment."""

    start: Point
    end: Point
    damage: float = 1.0

    def __post_init__(self) -> None:
        _check_fields(self, "start", "end")
        if self.start == self.end:
            raise FractureError("Segment: start and end are the same point")

    def bounds(self) -> Sequence[float]:
        """Returns the box around the segment."""
        return _box_around(self.start, self.end, 0)

    def damage_bonds(self, graph: ActorGraph) -> tuple[ArrayLike, ArrayLike]:
        """Returns the bonds that the segment crosses, and the damage to each."""
        bonds = graph.intact_bonds(self.bounds())
        b = graph.bonds.b[bonds]
        near = graph.chunks.centroid[graph.bonds.a[bonds]]
        far = np.where((b == WORLD)[:, None], graph.bonds.centroid[bonds], graph.chunks.centroid[b])
        start = np.array(self.start)
        end = np.array(self.end)
        # A centroid on the line counts as on one side, so that the cut has no gap and no double.
        crossed = (_side(start, end, near) > 0) != (_side(start, end, far) > 0)
        crossed &= _side(near, far, start) * _side(near, far, end) <= 0
        return bonds[crossed], self.damage

    def damage_chunk(self, graph: ActorGraph, chunk: int) -> float:
        """Returns the full damage if the segment touches the chunk, and otherwise 0."""
        crossed = graph.polygon(chunk).intersects(shapely.LineString([self.start, self.end]))
        return self.damage if crossed else 0.0


def _side(start: Floats, end: Floats, points: Floats) -> Floats:
    """Returns a number for each point, whose sign says which side of a line the point is on."""
    span = end - start
    offsets = points - start
    side: Floats = span[..., 0] * offsets[..., 1] - span[..., 1] * offsets[..., 0]
    return side


@dataclass(frozen=True)
class Shear(_DamageAroundPoint):
    """Walks from the nearest chunk along `direction`, damaging the bonds that it would slide."""

    position: Point
    direction: Point
    min_radius: float
    max_radius: float
    damage: float = 1.0

    def __post_init__(self) -> None:
        _check_fields(self, "position", "direction")
        if self.direction == (0, 0):
            raise FractureError("Shear: direction must not be zero")

    def damage_bonds(self, graph: ActorGraph) -> tuple[ArrayLike, ArrayLike]:
        """Returns the bonds of the chunks on the walk, and the raw damage to each.

        Each step crosses the bond that lies farthest ahead. A bond takes full damage if its edge
        runs along `direction`, and none if it faces that way.
        """
        heading = np.array(self.direction) / math.hypot(self.direction[0], self.direction[1])
        origin = np.array(self.position)
        walked: dict[int, None] = {}
        chunk = graph.nearest_chunk(self.position)
        reached = -math.inf
        while chunk != WORLD and reached <= self.max_radius:
            links = graph.links(chunk)
            if not links:
                break
            bonds_here = [bond for _, bond in links]
            walked.update(dict.fromkeys(bonds_here))
            ahead = (graph.bonds.centroid[bonds_here] - origin) @ heading
            if ahead.max() <= max(reached, (graph.chunks.centroid[chunk] - origin) @ heading):
                break
            chunk, _ = links[ahead.argmax()]
            reached = ahead.max()
        bonds = list(walked)
        sliding = np.maximum(1 - np.abs(graph.bonds.normal[bonds] @ heading), 0)
        return bonds, self.at(graph.bonds.centroid[bonds]) * sliding


@dataclass(frozen=True)
class ImpactSpread(Radial):
    """Deals damage that falls off along the path over intact bonds from the nearest chunk.

    The path runs from centroid to centroid, ends at the bond's own, and never crosses the world.
    """

    def damage_bonds(self, graph: ActorGraph) -> tuple[ArrayLike, ArrayLike]:
        """Returns the bonds that Dijkstra's search reaches, and the raw damage to each."""
        centroids = graph.chunks.centroid
        reached: dict[int, float] = {}
        visited = {WORLD}
        queue = [(0.0, graph.nearest_chunk(self.position))]
        while queue and queue[0][0] <= self.max_radius:
            travelled, chunk = heapq.heappop(queue)
            if chunk in visited:
                continue
            visited.add(chunk)
            here = centroids[chunk].tolist()
            for neighbour, bond in graph.links(chunk):
                path = travelled + math.dist(here, graph.bonds.centroid[bond].tolist())
                reached[bond] = min(path, reached.get(bond, math.inf))
                if neighbour not in visited:
                    onward = travelled + math.dist(here, centroids[neighbour].tolist())
                    heapq.heappush(queue, (onward, neighbour))
        paths = np.array(list(reached.values()))
        return list(reached), self.damage * falloff(paths, self.min_radius, self.max_radius)

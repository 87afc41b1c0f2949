"""Cracks that run from where a thing was struck, as replacements of the chunks that they cross."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from ...psr import Vec2
from ..geometry import Floats, Ints, Polygons, difference, intersection, polygons_in
from .actor import Actor
from .cutting import touched
from .damage import ActorGraph
from .tables import WORLD

_WIDENING = 1.9
"""The radius of ring `n` goes as `n` to this power, so the outer shards are long."""


class Star(NamedTuple):
    """Rays from a point, crossed by rings. It is that of a whole thing, of which a blow may make
    only the middle."""

    center: Vec2
    corners: Floats
    """For each ring and each ray: where they cross. The last ring lies beyond the thing."""

    @classmethod
    def of(
        cls, center: Vec2, shards: int, reach: float, finest: float, random: np.random.Generator
    ) -> "Star":
        rays = min(max(5, round(math.sqrt(shards * 3.2))), 64)
        rings = max(2, round(shards / rays * 1.05))
        turns = np.arange(rays) + random.uniform(-0.3, 0.3, rays) + random.random()
        angles = (turns + random.uniform(-0.1, 0.1, (rings, rays))) * (math.tau / rays)
        steps = np.arange(1.0, rings + 1)[:, None] + random.uniform(-0.3, 0.3, (rings, rays))
        radii = (steps / rings) ** _WIDENING * (reach - finest) + finest
        radii[-1] = reach * 2
        ways = np.stack([np.cos(angles), np.sin(angles)], axis=2)
        return cls(center, radii[:, :, None] * ways + center)

    @property
    def radii(self) -> Floats:
        """Each ring's mean."""
        return np.asarray(np.linalg.norm(self.corners - self.center, axis=2).mean(axis=1))

    def within(self, radius: float) -> "Star":
        """With only the rings that a blow of that reach makes, and at least one."""
        return self._replace(corners=self.corners[: np.count_nonzero(self.radii[:-1] < radius) + 1])

    def _from_center(self) -> Floats:
        return np.vstack([np.broadcast_to(self.center, self.corners[:1].shape), self.corners])

    def rays(self) -> shapely.Geometry:
        return shapely.multilinestrings(self._from_center().transpose(1, 0, 2))

    def cells(self) -> Floats:
        points = self._from_center()
        beside = np.roll(points, -1, axis=1)
        quads = np.stack([points[:-1], points[1:], beside[1:], beside[:-1]], axis=2)
        middle, rest = quads[0, :, :3], quads[1:].reshape(-1, 4, 2)
        return np.concatenate([shapely.polygons(middle), shapely.polygons(rest)])


def crack(actor: Actor, star: Star, among: Ints) -> bool:
    """Queues the parting of some chunks along a star, into pieces that are still bonded."""
    family, outline, cells = actor.family, shapely.polygons(star.corners[-1]), star.cells()
    chunks, shapes = touched(actor, outline)
    is_due = np.isin(chunks, among)
    chunks, shapes, areas = chunks[is_due], shapes[is_due], family.chunks.area[chunks[is_due]]
    if not len(chunks):
        return False
    owners, crossed = shapely.STRtree(cells).query(shapes, "intersects")
    parts = cells[crossed]
    shapely.prepare(shapes)
    is_cut = ~shapely.covers(shapes[owners], parts)
    parts[is_cut] = intersection(parts[is_cut], shapes[owners[is_cut]])
    beyond = np.flatnonzero(~shapely.covers(outline, shapes))
    pieces, places = polygons_in(np.append(parts, difference(shapes[beyond], outline)))
    owners, sizes = np.append(owners, beyond)[places], shapely.area(pieces)
    is_kept = sizes > areas[owners] * 1e-10
    counts = np.bincount(owners[is_kept], minlength=len(chunks))
    # GEOS can go wrong in silence, so a chunk whose pieces do not add up is left as it is.
    is_parted = (counts > 1) & np.isclose(np.bincount(owners, sizes, len(chunks)), areas, 1e-7, 0)
    order = np.lexsort((np.append(crossed, beyond * 0 - 1)[places], owners))
    pieces = pieces[order[(is_kept & is_parted[owners])[order]]]
    if len(pieces):
        replaced = dict(zip(chunks[is_parted].tolist(), counts[is_parted].tolist(), strict=True))
        family._replace(actor.index, replaced, Polygons.from_geometries(pieces), True, pieces)
    return bool(len(pieces))


def bonds_on_rays(actor: Actor, star: Star) -> tuple[Ints, Floats]:
    """Once the cracking is processed: those that lie along a ray, and how far out each is."""
    graph, rays = ActorGraph(actor), star.rays()
    near = graph.intact_bonds(rays.bounds)
    places = graph.bonds.centroid[near]
    shapely.prepare(rays)
    is_on_ray = shapely.dwithin(rays, shapely.points(places), star.radii[0] * 1e-6)
    is_on_ray &= graph.bonds.b[near] != WORLD
    return near[is_on_ray], np.hypot(*(places[is_on_ray] - star.center).T)

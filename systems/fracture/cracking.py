"""Cracks that run from where a thing was struck, made by replacing the chunks that they cross."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...psr import Vec2
from ..geometry import Floats, Geometry, Ints, Polygons, difference, intersection, polygons_in
from .actor import Actor
from .cutting import NEGLIGIBLE_SHARE, touched
from .damage import ActorGraph
from .patterns import quads_between_rings
from .tables import WORLD

_WIDENING = 1.9
"""The radius of ring `n` goes as `n` to this power, so the outer shards are long."""


class Star(NamedTuple):
    """A web of cracks: rays from a point, crossed by rings.

    `of` lays one out over a whole thing, and `within` gives the middle part that one blow makes.
    """

    center: Vec2
    corners: Floats
    """This is where each ring crosses each ray. A whole star's last ring lies beyond the thing."""

    @classmethod
    def of(
        cls, center: Vec2, shards: int, reach: float, finest: float, random: np.random.Generator
    ) -> "Star":
        """Returns a random star of about `shards` cells, with rings from `finest` to `reach`."""
        rays = min(max(5, round(math.sqrt(shards * 3.2))), 64)
        rings = max(2, round(shards / rays * 1.05))
        turns = np.arange(rays) + random.uniform(-0.3, 0.3, rays) + random.random()
        angles = (turns + random.uniform(-0.1, 0.1, (rings, rays))) * (math.tau / rays)
        steps = np.arange(1.0, rings + 1)[:, None] + random.uniform(-0.3, 0.3, (rings, rays))
        radii = (steps / rings) ** _WIDENING * (reach - finest) + finest
        radii[-1] = reach * 2
        headings = np.stack([np.cos(angles), np.sin(angles)], axis=2)
        return cls(center, radii[:, :, None] * headings + center)

    @property
    def radii(self) -> Floats:
        """Returns each ring's mean radius."""
        return np.asarray(np.linalg.norm(self.corners - self.center, axis=2).mean(axis=1))

    def within(self, radius: float) -> "Star":
        """Returns a star with only the rings inside `radius`, and the next one."""
        rings = np.count_nonzero(self.radii[:-1] < radius) + 1
        return self._replace(corners=self.corners[:rings])

    def _from_center(self) -> Floats:
        """Returns the corners, after an innermost ring whose points are all at the centre."""
        return np.vstack([np.broadcast_to(self.center, self.corners[:1].shape), self.corners])

    def rays(self) -> shapely.Geometry:
        """Returns the rays as shapely lines."""
        return shapely.multilinestrings(self._from_center().transpose(1, 0, 2))

    def cells(self) -> Floats:
        """Returns shapely polygons: the triangles around the centre, and then the other cells."""
        quads = quads_between_rings(self._from_center())
        triangles = quads[0, :, :3]
        outer = quads[1:].reshape(-1, 4, 2)
        return np.concatenate([shapely.polygons(triangles), shapely.polygons(outer)])


def crack(actor: Actor, star: Star, among: Ints) -> bool:
    """Queues the parting of the chunks `among` along a star, into pieces that are still bonded.

    Returns whether any chunk is parted.
    """
    family = actor.family
    rim = shapely.polygons(star.corners[-1])
    chunks, shapes = touched(actor, rim)
    is_wanted = np.isin(chunks, among)
    chunks = chunks[is_wanted]
    if not len(chunks):
        return False
    pieces, owners, cell_of = _cut_along_cells(shapes[is_wanted], star.cells(), rim)
    areas = family.chunks.area[chunks]
    piece_areas = shapely.area(pieces)
    has_area = piece_areas > areas[owners] * NEGLIGIBLE_SHARE
    counts = np.bincount(owners[has_area], minlength=len(chunks))
    # GEOS can go wrong in silence, so a chunk whose pieces do not add up is left as it is.
    adds_up = np.abs(np.bincount(owners, piece_areas, len(chunks)) - areas) <= 1e-7 * areas
    is_parted = (counts > 1) & adds_up
    is_kept = has_area & is_parted[owners]
    order = np.lexsort((cell_of, owners))
    pieces = pieces[order[is_kept[order]]]
    if not len(pieces):
        return False
    replaced = dict(zip(chunks[is_parted].tolist(), counts[is_parted].tolist(), strict=True))
    family._replace(replaced, Polygons.from_geometries(pieces), True, pieces)
    return True


def _cut_along_cells(shapes: Any, cells: Any, rim: Geometry) -> tuple[Any, Ints, Ints]:
    """Returns the pieces of some shapes, and the shape and the cell that each piece is of.

    What lies outside `rim`, which the cells fill, has the cell -1.
    """
    owners, cell_of = shapely.STRtree(cells).query(shapes, "intersects")
    inside = cells[cell_of]
    shapely.prepare(shapes)
    is_cut = ~shapely.covers(shapes[owners], inside)
    inside[is_cut] = intersection(inside[is_cut], shapes[owners[is_cut]])
    sticking_out = np.flatnonzero(~shapely.covers(rim, shapes))
    outside = difference(shapes[sticking_out], rim)
    pieces, sources = polygons_in(np.append(inside, outside))
    owners = np.append(owners, sticking_out)
    cell_of = np.append(cell_of, np.full(len(sticking_out), -1))
    return pieces, owners[sources], cell_of[sources]


def bonds_on_rays(actor: Actor, star: Star) -> tuple[Ints, Floats]:
    """Returns the intact bonds that lie along a star's rays, and their distances from its centre.

    Call it once the cracking has been processed.
    """
    graph = ActorGraph(actor)
    rays = star.rays()
    near = graph.intact_bonds(rays.bounds)
    places = graph.bonds.centroid[near]
    shapely.prepare(rays)
    is_on_ray = shapely.dwithin(rays, shapely.points(places), star.radii[0] * 1e-6)
    is_on_ray &= graph.bonds.b[near] != WORLD
    return near[is_on_ray], np.hypot(*(places[is_on_ray] - star.center).T)

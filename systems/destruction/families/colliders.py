"""Makes the convex parts that a piece collides as.

Intact chunks are merged into a few large parts, and only those near a hit are made again.
"""

import math
from collections.abc import Sequence
from itertools import compress, product, starmap
from typing import Any, NamedTuple

import numpy as np
import shapely

from ....ecs import App, Box, Transform
from ....psr import Vec2
from ...fracture.structure import Structure
from ...geometry import (
    Disc,
    Geometry,
    Ints,
    Island,
    area_of,
    as_geometry,
    box_around_all,
    clean_islands,
    comes_within,
    difference,
    grazes,
    islands_of,
    joined,
    may_overlap_any,
    outline_of,
    polygons_of,
    thick_parts,
    union_all,
    united,
    without_disc,
)
from ...physics import Part, Physics

_NEAR = 32
"""Things within this many steps of the grid all but touch."""
_MOST_JOINED = 200
"""The outline of more chunks than this is left to GEOS."""
_MOST_TAKEN_OUT = 64
"""So is a hole that has more chunks than this, or more parts near it."""


def grid_of(structure: Structure) -> float:
    """Returns the size of the grid that outlines are snapped to as they are united.

    It is wider than the gaps that rounding leaves at T-junctions, and far too fine to matter. It
    is a power of two, so that round coordinates stay as they are.
    """
    return float(2.0 ** round(math.log2(math.sqrt(structure.chunks.area[0]) * 2e-7)))


def _outline_of_chunks(
    structure: Structure, chunks: Sequence[int] | Ints, grid: float
) -> list[Island]:
    """Returns the outline of what some chunks cover together."""
    numbers = np.asarray(chunks)
    if len(numbers) <= _MOST_JOINED:
        islands = joined(structure.polygons.corners(numbers.tolist()), grid)
        if islands is not None:
            return islands
    return clean_islands(united(structure.shapes(numbers), grid), grid)


def united_chunks(structure: Structure, chunks: Sequence[int] | Ints) -> Geometry:
    """Returns the area that some chunks cover together."""
    return as_geometry(_outline_of_chunks(structure, chunks, grid_of(structure)))


def parts_of(structure: Structure, chunks: Sequence[int] | Ints, origin: Vec2) -> list[Part]:
    """Returns the parts of some chunks, in a frame whose origin is at `origin` in the asset's."""
    if len(chunks) > 1:
        grid = grid_of(structure)
        merged = shifted(thick_parts(_outline_of_chunks(structure, chunks, grid), grid), origin)
        if is_same_area(structure, area_of(merged), structure.chunks.area[chunks].sum()):
            return merged
    return shifted(
        [part for chunk in chunks for part in structure.convex_parts(int(chunk))], origin
    )


def parts_of_area(area: Geometry, grid: float) -> list[Part]:
    """Returns the parts of an area, without its hairlines."""
    return list(map(tuple, thick_parts(clean_islands(area, grid), grid)))


def is_same_area(structure: Structure, found: float, wanted: float) -> bool:
    """Returns whether two areas agree. GEOS can go wrong in silence, so its work is measured."""
    return math.isclose(found, wanted, rel_tol=1e-6, abs_tol=(grid_of(structure) * 1e5) ** 2)


def shifted(parts: Any, origin: Vec2) -> list[Part]:
    """Returns parts as they are in a frame whose origin lies at `origin`."""
    left, top = origin
    return [tuple([(x - left, y - top) for x, y in part]) for part in parts]


class Remains(NamedTuple):
    """Some of a collider's parts, and what a hole leaves of them."""

    parts: list[Part]
    islands: list[Island]

    def new_parts(self, grid: float) -> list[Part]:
        """Returns the parts of what is left."""
        return list(map(tuple, thick_parts(self.islands, grid)))


class Patch(NamedTuple):
    """Some of a collider's parts, which are about to be made again."""

    parts: list[Part]
    area: Geometry

    @classmethod
    def around(
        cls, shape: Geometry, parts: Sequence[Part], grid: float, or_near: bool = False
    ) -> "Patch":
        """Returns the patch of those parts that a shape touches, or with `or_near` all but does."""
        rings = [list(starmap(complex, part)) for part in parts]
        polygons = polygons_of(rings)
        shapely.prepare(shape)
        if or_near:
            touched = shapely.dwithin(shape, polygons, grid * _NEAR)
        else:
            touched = shapely.intersects(shape, polygons)
        found = list(compress(parts, touched.tolist()))
        if len(found) == 1:
            return cls(found, polygons[touched.argmax()])
        islands = joined(compress(rings, touched.tolist()), grid)
        area = united(polygons[touched], grid) if islands is None else as_geometry(islands)
        return cls(found, area)

    def without(self, hole: Geometry, grid: float) -> Remains:
        """Returns what is left of it when a hole is cut."""
        islands = clean_islands(difference(self.area, hole), grid) if self.parts else []
        return Remains(self.parts, islands)


def _parts_near(app: App, entity: int, box: Box, grid: float) -> list[Part]:
    """Returns an entity's parts that all but touch a box in its own frame, and perhaps others."""
    left, top, right, bottom = box
    margin = _NEAR * grid
    corners = product((left - margin, right + margin), (top - margin, bottom + margin))
    in_the_world = app.component(entity, Transform).box_around(corners)
    return app.service(Physics).core.parts_in(entity, in_the_world)


def patch_of(app: App, entity: int, shape: Geometry, grid: float, or_near: bool = False) -> Patch:
    """Returns the patch of an entity's parts that a shape in its own frame touches."""
    return Patch.around(shape, _parts_near(app, entity, shape.bounds, grid), grid, or_near)


def remains_around(app: App, entity: int, disc: Disc, margin: float, grid: float) -> Remains | None:
    """Returns what a round hole leaves of the parts within a margin of it, without GEOS.

    It returns None if that is too intricate, or if it may leave a wall as thin as the margin.
    """
    reach = disc.outer_radius + margin
    x, y = disc.center.real, disc.center.imag
    near = _parts_near(app, entity, (x - reach, y - reach, x + reach, y + reach), grid)
    rings = [list(starmap(complex, part)) for part in near]
    is_touched = [comes_within(ring, disc.center, reach) for ring in rings]
    outline = outline_of(compress(rings, is_touched), grid)
    if outline is None or grazes(outline, disc, margin):
        return None
    rest = without_disc(outline, disc)
    islands = None if rest is None else islands_of(rest, grid)
    return None if islands is None else Remains(list(compress(near, is_touched)), islands)


def without_chunks(
    app: App, entity: int, structure: Structure, chunks: Ints, origin: Vec2
) -> Remains | None:
    """Returns what is left of an entity's parts around a few chunks that go, without GEOS.

    It returns None if that is too intricate. The entity's origin is at `origin` in the asset.
    """
    if len(chunks) > _MOST_TAKEN_OUT:
        return None
    grid = grid_of(structure)
    box = box_around_all(structure.chunks.bounds[chunks] - (*origin, *origin))
    near = _parts_near(app, entity, box, grid)
    if not 0 < len(near) <= _MOST_TAKEN_OUT:
        return None
    shift = complex(*origin)
    # Each runs backward, so that joining it to the parts takes it out of them.
    holes = [
        [corner - shift for corner in reversed(ring)]
        for ring in structure.polygons.corners(chunks.tolist())
    ]
    rings = [list(starmap(complex, part)) for part in near]
    is_touched = may_overlap_any(rings, holes)
    islands = joined([*compress(rings, is_touched), *holes], grid)
    return None if islands is None else Remains(list(compress(near, is_touched)), islands)


def with_area(parts: Sequence[Part], area: Geometry, grid: float) -> list[Part]:
    """Returns parts with an area merged into those of them that it touches."""
    patch = Patch.around(area, parts, grid, or_near=True)
    whole = union_all([area, patch.area], grid)
    gone = set(patch.parts)
    return [part for part in parts if part not in gone] + parts_of_area(whole, grid)

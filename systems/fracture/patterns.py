"""Fracture patterns. Each gives cells that cover an outline; clipping them comes later."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from ..geometry import Floats, Geometry, Scatterer
from .errors import FractureError
from .recipe import MAX_PATTERN_CHUNKS, Pattern, Recipe

Cells: TypeAlias = NDArray[Any]
Random: TypeAlias = np.random.Generator

_GRAIN = 6.0
"""How much longer than wide a splinter is."""


def cells_for(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    if (recipe.chunks == 1 and not recipe.sites) or recipe.pattern is Pattern.IMPACT:
        return np.array([_frame(outline)])
    if recipe.pattern is Pattern.VORONOI:
        return voronoi(outline, recipe, random)
    if recipe.pattern is Pattern.RADIAL:
        return _radial(outline, recipe, random)
    left, top, right, bottom = outline.bounds
    angle = recipe.angle
    if angle is None:
        angle = 90 if recipe.pattern is Pattern.SPLINTERS and bottom - top > right - left else 0
    make = _ALIGNED[recipe.pattern]
    if angle == 0:
        return make(outline, recipe, random)
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return _through(np.array([[cos, -sin], [sin, cos]]), make, outline, recipe, random)


def _through(
    matrix: Floats, make: Callable[..., Cells], outline: Geometry, recipe: Recipe, random: Random
) -> Cells:
    """A pattern made for the transformed outline, and transformed back."""
    inverse = np.linalg.inv(matrix).astype(np.float64)
    cells = make(shapely.transform(outline, lambda xy: _times(xy, matrix)), recipe, random)
    return np.asarray(shapely.transform(cells, lambda xy: _times(xy, inverse)))


def _times(points: Floats, matrix: Floats) -> Floats:
    # Not `@`, whose rounding depends on a row's place, so that equal points stay equal.
    product: Floats = points[:, :1] * matrix[0] + points[:, 1:] * matrix[1]
    return product


def _frame(outline: Geometry) -> Geometry:
    left, top, right, bottom = outline.bounds
    margin = max(right - left, bottom - top)
    return shapely.box(left - margin, top - margin, right + margin, bottom + margin)


def _cells_around(sites: Floats, outline: Geometry) -> Cells:
    frame = _frame(outline)
    step = math.sqrt(frame.area) * 1e-7
    # One that is too far off to have a share would only cost the others their precision.
    distances = np.hypot(*(sites - shapely.get_coordinates(frame.centroid)).T)
    sites = sites[distances <= distances.min(initial=np.inf) + frame.length]
    sites = sites[np.unique(np.rint(sites / step), axis=0, return_index=True)[1]]
    if len(sites) < 2:
        return np.array([frame])
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=frame))
    return np.asarray(shapely.convex_hull(cells))  # mends the twists of sites on one circle


def voronoi(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    if recipe.sites:
        return _cells_around(np.array(recipe.sites), outline)
    # Choosing among spare points keeps sites apart, and so keeps needle-thin cells rare.
    scatterer = Scatterer(outline)
    spare = scatterer.points(recipe.chunks * (16 if recipe.clusters else 4), random)
    spacing = math.sqrt(outline.area / recipe.chunks)
    if recipe.clusters:
        nearest = np.full(len(spare), np.inf)
        for center in scatterer.points(recipe.clusters, random):
            nearest = np.minimum(nearest, np.hypot(*(spare - center).T))
        reach = math.sqrt(outline.area / recipe.clusters) / 7
        weights = 0.015 + np.exp(-((nearest / reach) ** 2))
        spare = spare[random.choice(len(spare), recipe.chunks, False, weights / weights.sum())]
        return _cells_around(spare, outline)
    return _cells_around(_spaced(spare, recipe.chunks, spacing * 0.6), outline)


def _spaced(spare: Floats, count: int, distance: float) -> Floats:
    """The first `count` points, preferring those with no earlier one within `distance`."""
    taken: dict[tuple[int, int], list[list[float]]] = {}
    chosen, crowded = [], []
    for point, (i, j) in zip(spare.tolist(), (spare // distance).astype(int).tolist(), strict=True):
        near = (
            p for x in (i - 1, i, i + 1) for y in (j - 1, j, j + 1) for p in taken.get((x, y), ())
        )
        if any(math.dist(point, other) < distance for other in near):
            crowded.append(point)
            continue
        taken.setdefault((i, j), []).append(point)
        chosen.append(point)
        if len(chosen) == count:
            break
    return np.array((chosen + crowded)[:count])


def _splinters(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    plain = Recipe(chunks=recipe.chunks)
    return _through(np.diag([1 / _GRAIN, 1.0]), voronoi, outline, plain, random)


def _rows_and_columns(
    outline: Geometry, chunks: int, aspect: float, spare: float = 0
) -> tuple[int, int]:
    """For cells about `aspect` times as wide as high, of which `chunks` lie on the outline."""
    left, top, right, bottom = outline.bounds
    width, height = right - left, bottom - top
    wanted = chunks * width * height / outline.area
    if wanted > 10 * MAX_PATTERN_CHUNKS:
        raise FractureError("the outline fills too little of its box for rows; use voronoi")
    rows = max(1, min(round(math.sqrt(wanted * aspect * height / width)), round(wanted)))
    return rows, max(1, round(wanted / rows - spare + 1e-9))


def _cuts(low: float, high: float, inner: Floats) -> Floats:
    """From beyond one side to beyond the other, so that rounding leaves no gap at the edge."""
    return np.concatenate([[2 * low - high], low + inner * (high - low), [2 * high - low]])


def _courses(outline: Geometry, rows: int, joints: tuple[Floats, Floats]) -> Cells:
    left, top, right, bottom = outline.bounds
    ys = _cuts(top, bottom, np.arange(1, rows) / rows)
    xs = [_cuts(left, right, inner) for inner in joints]
    return np.concatenate(
        [
            shapely.box(xs[row % 2][:-1], ys[row], xs[row % 2][1:], ys[row + 1])
            for row in range(rows)
        ]
    )


def _grid(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    rows, columns = _rows_and_columns(outline, recipe.chunks, 1)
    joints = np.arange(1, columns) / columns
    return _courses(outline, rows, (joints, joints))


def _bricks(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    rows, columns = _rows_and_columns(outline, recipe.chunks, 2, spare=0.5)
    joints = np.arange(1, columns) / columns, (np.arange(columns) + 0.5) / columns
    return _courses(outline, rows, joints)


def _slices(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Slanted strips, each sliced across at slants of its own."""
    rows, columns = _rows_and_columns(outline, recipe.chunks, 1)
    left, top, right, bottom = outline.bounds

    def slanted(count: int, *shape: int) -> Floats:
        shares = (
            np.arange(count + 1.0)
            + random.uniform(-0.49, 0.49, (*shape, count + 1)) * recipe.jitter
        )
        shares[..., 0], shares[..., -1] = -0.01, count + 0.01
        return np.asarray(shares / count)

    upper, lower = slanted(columns, 2)
    down = slanted(rows, columns, 2)  # for each strip, down its left side and down its right
    sides = np.stack([np.arange(columns), np.arange(columns) + 1], axis=1)
    across = upper[sides, None] + (lower - upper)[sides, None] * down
    points = np.stack([left + across * (right - left), top + down * (bottom - top)], axis=-1)
    quads = [points[:, 0, :-1], points[:, 1, :-1], points[:, 1, 1:], points[:, 0, 1:]]
    return np.asarray(shapely.polygons(np.stack(quads, axis=2).reshape(-1, 4, 2)))


def _radial(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Spokes from a point of impact, crossed by rings that widen outward."""
    center = np.array(recipe.center or outline.centroid.coords[0])
    spokes = max(3, min(round(math.sqrt(recipe.chunks * 3)), recipe.chunks))
    rings = max(1, round(recipe.chunks / spokes))
    shifts = random.uniform(-0.4, 0.4, spokes) * recipe.jitter * min(1.0, (spokes - 2) / 2)
    angles = (np.arange(spokes) + shifts + random.random()) * 2 * math.pi / spokes
    headings = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = shapely.get_coordinates(outline) - center
    reach = np.hypot(*offsets.T).max()
    steps = (
        np.arange(rings + 1.0)[:, None]
        + random.uniform(-0.45, 0.45, (rings + 1, spokes)) * recipe.jitter
    )
    steps[0] = 0
    radii = (steps / rings) ** 1.4 * math.sqrt(reach * math.sqrt(outline.area / math.pi))
    radii[-1] = reach * 8
    points = center + radii[:, :, None] * headings
    beside = np.roll(points, -1, axis=1)
    quads = np.stack([points[:-1], points[1:], beside[1:], beside[:-1]], axis=2)
    return np.asarray(shapely.remove_repeated_points(shapely.polygons(quads.reshape(-1, 4, 2))))


_ALIGNED: dict[Pattern, Callable[[Geometry, Recipe, Random], Cells]] = {
    Pattern.BRICKS: _bricks,
    Pattern.GRID: _grid,
    Pattern.SLICES: _slices,
    Pattern.SPLINTERS: _splinters,
}

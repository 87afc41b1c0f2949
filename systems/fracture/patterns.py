"""Fracture patterns. Each gives cells that cover an outline, which `tile` then clips to it."""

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
"""This is an array of shapely polygons."""
Random: TypeAlias = np.random.Generator

_GRAIN = 6.0
"""A splinter is this many times as long as it is wide."""


def cells_for(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Returns the cells of a recipe's pattern. Raises `FractureError` or `GeometryError`."""
    if (recipe.chunks == 1 and not recipe.sites) or recipe.pattern is Pattern.IMPACT:
        return np.array([_frame(outline)])
    if recipe.pattern is Pattern.VORONOI:
        return voronoi(outline, recipe, random)
    if recipe.pattern is Pattern.RADIAL:
        return _radial(outline, recipe, random)
    left, top, right, bottom = outline.bounds
    angle = recipe.angle
    if angle is None:
        is_tall = bottom - top > right - left
        angle = 90 if recipe.pattern is Pattern.SPLINTERS and is_tall else 0
    make = _ALIGNED[recipe.pattern]
    if angle == 0:
        return make(outline, recipe, random)
    cos = math.cos(math.radians(angle))
    sin = math.sin(math.radians(angle))
    return _make_transformed(np.array([[cos, -sin], [sin, cos]]), make, outline, recipe, random)


def _make_transformed(
    matrix: Floats, make: Callable[..., Cells], outline: Geometry, recipe: Recipe, random: Random
) -> Cells:
    """Makes a pattern for the outline transformed by `matrix`, and transforms its cells back."""
    inverse = np.linalg.inv(matrix).astype(np.float64)
    cells = make(
        shapely.transform(outline, lambda xy: _transform_points(xy, matrix)), recipe, random
    )
    return np.asarray(shapely.transform(cells, lambda xy: _transform_points(xy, inverse)))


def _transform_points(points: Floats, matrix: Floats) -> Floats:
    # Not `@`, whose rounding depends on a row's place, so that equal points stay equal.
    product: Floats = points[:, :1] * matrix[0] + points[:, 1:] * matrix[1]
    return product


def _frame(outline: Geometry) -> Geometry:
    """Returns a box that holds the outline with a wide margin."""
    left, top, right, bottom = outline.bounds
    margin = max(right - left, bottom - top)
    return shapely.box(left - margin, top - margin, right + margin, bottom + margin)


def _voronoi_cells(sites: Floats, outline: Geometry) -> Cells:
    """Returns a cell for each distinct site, which holds all that is nearest to that site."""
    frame = _frame(outline)
    # A site that is too far off to have a share would only cost the others their precision.
    distances = np.hypot(*(sites - shapely.get_coordinates(frame.centroid)).T)
    sites = sites[distances <= distances.min(initial=np.inf) + frame.length]
    resolution = math.sqrt(frame.area) * 1e-7
    _, distinct = np.unique(np.rint(sites / resolution), axis=0, return_index=True)
    sites = sites[distinct]
    if len(sites) < 2:
        return np.array([frame])
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=frame))
    return np.asarray(shapely.convex_hull(cells))  # mends the twists of sites on one circle


def voronoi(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Returns Voronoi cells around the recipe's sites, or around random ones."""
    if recipe.sites:
        return _voronoi_cells(np.array(recipe.sites), outline)
    scatterer = Scatterer(outline)
    if recipe.clusters:
        candidates = scatterer.points(recipe.chunks * 16, random)
        to_cluster = np.full(len(candidates), np.inf)
        for center in scatterer.points(recipe.clusters, random):
            to_cluster = np.minimum(to_cluster, np.hypot(*(candidates - center).T))
        cluster_radius = math.sqrt(outline.area / recipe.clusters) / 7
        weights = 0.015 + np.exp(-((to_cluster / cluster_radius) ** 2))  # a bell, on a low floor
        chosen = random.choice(
            len(candidates), recipe.chunks, replace=False, p=weights / weights.sum()
        )
        return _voronoi_cells(candidates[chosen], outline)
    # Choosing among spare points keeps sites apart, and so keeps needle-thin cells rare.
    candidates = scatterer.points(recipe.chunks * 4, random)
    spacing = math.sqrt(outline.area / recipe.chunks)
    return _voronoi_cells(_spaced_out(candidates, recipe.chunks, spacing * 0.6), outline)


def _spaced_out(candidates: Floats, count: int, distance: float) -> Floats:
    """Returns the first `count` points, preferring those with no chosen one within `distance`."""
    by_square: dict[tuple[int, int], list[list[float]]] = {}
    chosen = []
    crowded = []
    squares = (candidates // distance).astype(int)
    for point, (i, j) in zip(candidates.tolist(), squares.tolist(), strict=True):
        near = (
            other
            for x in (i - 1, i, i + 1)
            for y in (j - 1, j, j + 1)
            for other in by_square.get((x, y), ())
        )
        if any(math.dist(point, other) < distance for other in near):
            crowded.append(point)
            continue
        by_square.setdefault((i, j), []).append(point)
        chosen.append(point)
        if len(chosen) == count:
            break
    return np.array((chosen + crowded)[:count])


def _splinters(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Returns Voronoi cells that are stretched along x."""
    plain = Recipe(chunks=recipe.chunks)
    return _make_transformed(np.diag([1 / _GRAIN, 1.0]), voronoi, outline, plain, random)


def _rows_and_columns(
    outline: Geometry, chunks: int, aspect: float, extra_per_row: float = 0
) -> tuple[int, int]:
    """Returns how many rows and columns put about `chunks` cells on the outline.

    The cells are about `aspect` times as wide as high. `extra_per_row` is how many more cells than
    columns an average row has. Raises `FractureError` if that takes far too many cells.
    """
    left, top, right, bottom = outline.bounds
    width = right - left
    height = bottom - top
    in_box = chunks * width * height / outline.area
    if in_box > 10 * MAX_PATTERN_CHUNKS:
        raise FractureError("the outline fills too little of its box for rows; use voronoi")
    rows = max(1, min(round(math.sqrt(in_box * aspect * height / width)), round(in_box)))
    return rows, max(1, round(in_box / rows - extra_per_row + 1e-9))


def _cut_positions(low: float, high: float, inner: Floats) -> Floats:
    """Returns the cuts at the shares `inner` of the way from `low` to `high`, and one beyond each.

    The outer two lie well outside, so that rounding leaves no gap at the edge.
    """
    return np.concatenate([[2 * low - high], low + inner * (high - low), [2 * high - low]])


def _rows_of_boxes(outline: Geometry, rows: int, joints: tuple[Floats, Floats]) -> Cells:
    """Returns rows of boxes. `joints` has the even and the odd rows' cuts, as shares of a row."""
    left, top, right, bottom = outline.bounds
    ys = _cut_positions(top, bottom, np.arange(1, rows) / rows)
    xs = [_cut_positions(left, right, inner) for inner in joints]
    return np.concatenate(
        [
            shapely.box(xs[row % 2][:-1], ys[row], xs[row % 2][1:], ys[row + 1])
            for row in range(rows)
        ]
    )


def _grid(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Returns cells that are about square, in rows and columns."""
    rows, columns = _rows_and_columns(outline, recipe.chunks, 1)
    joints = np.arange(1, columns) / columns
    return _rows_of_boxes(outline, rows, (joints, joints))


def _bricks(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Returns cells about twice as wide as high, with every second row shifted by half of one."""
    rows, columns = _rows_and_columns(outline, recipe.chunks, 2, extra_per_row=0.5)
    joints = np.arange(1, columns) / columns, (np.arange(columns) + 0.5) / columns
    return _rows_of_boxes(outline, rows, joints)


def _slices(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Returns slanted upright strips, each sliced across at slants of its own."""
    rows, columns = _rows_and_columns(outline, recipe.chunks, 1)
    left, top, right, bottom = outline.bounds

    def jittered_cuts(count: int, *shape: int) -> Floats:
        """Returns sets of cuts that divide a length into `count` uneven parts, as shares of it."""
        jitter = random.uniform(-0.49, 0.49, (*shape, count + 1)) * recipe.jitter
        cuts = np.arange(count + 1.0) + jitter
        cuts[..., 0] = -0.01  # the first and the last lie just outside
        cuts[..., -1] = count + 0.01
        return np.asarray(cuts / count)

    at_top, at_bottom = jittered_cuts(columns, 2)  # the two ends of each line between strips
    # The next arrays are indexed by strip, by its left or right side, and by cut down that side.
    down = jittered_cuts(rows, columns, 2)
    sides = np.stack([np.arange(columns), np.arange(columns) + 1], axis=1)
    across = at_top[sides, None] + (at_bottom - at_top)[sides, None] * down
    points = np.stack([left + across * (right - left), top + down * (bottom - top)], axis=-1)
    quads = [points[:, 0, :-1], points[:, 1, :-1], points[:, 1, 1:], points[:, 0, 1:]]
    return np.asarray(shapely.polygons(np.stack(quads, axis=2).reshape(-1, 4, 2)))


def _radial(outline: Geometry, recipe: Recipe, random: Random) -> Cells:
    """Returns the cells between spokes from a point of impact, and rings that widen outward."""
    center = np.array(recipe.center or outline.centroid.coords[0])
    spokes = max(3, min(round(math.sqrt(recipe.chunks * 3)), recipe.chunks))
    rings = max(1, round(recipe.chunks / spokes))
    spoke_jitter = random.uniform(-0.4, 0.4, spokes) * recipe.jitter * min(1.0, (spokes - 2) / 2)
    angles = (np.arange(spokes) + spoke_jitter + random.random()) * 2 * math.pi / spokes
    headings = np.column_stack([np.cos(angles), np.sin(angles)])
    farthest = np.hypot(*(shapely.get_coordinates(outline) - center).T).max()
    ring_jitter = random.uniform(-0.45, 0.45, (rings + 1, spokes)) * recipe.jitter
    steps = np.arange(rings + 1.0)[:, None] + ring_jitter
    steps[0] = 0
    # The rings reach to between the farthest corner and the radius of a disc of the same area.
    outer_radius = math.sqrt(farthest * math.sqrt(outline.area / math.pi))
    radii = (steps / rings) ** 1.4 * outer_radius
    radii[-1] = farthest * 8  # so that even three spokes' cells cover the outline
    quads = quads_between_rings(center + radii[:, :, None] * headings)
    return np.asarray(shapely.remove_repeated_points(shapely.polygons(quads.reshape(-1, 4, 2))))


def quads_between_rings(points: Floats) -> Floats:
    """Returns the four corners of each cell of a web, whose `points` are by ring and by spoke."""
    on_next_spoke = np.roll(points, -1, axis=1)
    return np.stack([points[:-1], points[1:], on_next_spoke[1:], on_next_spoke[:-1]], axis=2)


_ALIGNED: dict[Pattern, Callable[[Geometry, Recipe, Random], Cells]] = {
    Pattern.BRICKS: _bricks,
    Pattern.GRID: _grid,
    Pattern.SLICES: _slices,
    Pattern.SPLINTERS: _splinters,
}
"""These patterns are made along the axes, and turned by a recipe's `angle`."""

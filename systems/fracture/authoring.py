"""Builds an asset from an outline and a recipe.

The pattern gives cells that cover the outline, and the regions divide it into zones. Each zone is
cut along the cells into support chunks, which are bonded wherever they share an edge.
"""

import math
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import shapely

from ...psr import SceneError, record_of
from ...psr.errors import warn
from ..geometry import (
    Geometry,
    Ints,
    Polygons,
    checked,
    difference,
    intersection,
    polygon,
    solid_part,
    union_all,
)
from .anchors import anchor_bonds, anchor_cells
from .asset import Asset, InternalJoint
from .bonds import edge_bonds
from .errors import FractureError
from .patterns import Cells, Random, cells_for, voronoi
from .recipe import (
    MAX_PATTERN_CHUNKS,
    PATTERNS_THAT_USE,
    Area,
    Pattern,
    Recipe,
    RecipeKeywords,
    Region,
)
from .structure import measure_chunks
from .tables import Bonds
from .tiling import tile


def build_asset(
    outline: Any, *, cells: Any = None, y_up: bool = False, **recipe: Unpack[RecipeKeywords]
) -> Asset:
    """Returns an asset for an outline: shapely geometry, or a list of points.

    The other keywords are the fields of `Recipe`. `cells` are polygons that take the place of a
    pattern, such as those of `trace_labels`. With `y_up`, `bottom` is the side of least y. Raises
    `FractureError` or `GeometryError`.
    """
    try:
        parsed = record_of(Recipe).parse(recipe)
    except SceneError as error:
        raise FractureError(str(error)) from None
    for field, patterns in PATTERNS_THAT_USE.items():
        if parsed.pattern not in patterns and getattr(parsed, field) != getattr(Recipe, field):
            users = " or ".join(patterns)
            warn(f"{field}: has no effect with the pattern {parsed.pattern}; it is for {users}")
    shape = (
        checked(outline, "the outline")
        if isinstance(outline, shapely.Geometry)
        else polygon(outline)
    )
    return follow_recipe(shape, parsed, cells, y_up)


def follow_recipe(
    outline: Geometry,
    recipe: Recipe,
    cells: Any = None,
    y_up: bool = False,
    salt: int = 0,
    painted: Sequence[tuple[str, Geometry]] = (),
) -> Asset:
    """Returns the asset for a checked outline. Raises `FractureError` or `GeometryError`.

    `salt` is a second seed, such as a scene's. `painted` lists materials with their areas, which
    the recipe's regions cover.
    """
    random = np.random.default_rng([recipe.seed, salt])
    cells = _choose_cells(outline, recipe, cells, y_up, random)
    zones = _zones(outline, recipe.regions, [area for _, area in painted])
    chunks_by_zone = [tile(zone, cells) for zone in zones]
    support_shapes = np.concatenate(chunks_by_zone)
    zone_of = np.repeat(np.arange(len(zones)), [len(shapes) for shapes in chunks_by_zone])
    support = Polygons.from_geometries(support_shapes)
    shapes, parents = _with_levels(support_shapes, recipe.levels, random)

    zone_materials = [
        "",
        *(region.material or "" for region in recipe.regions),
        *(name for name, _ in painted),
    ]
    materials = list(dict.fromkeys(zone_materials))
    material = np.empty(len(shapes), np.int64)
    material[: len(support)] = np.array([materials.index(name) for name in zone_materials])[zone_of]
    for chunk in range(len(support), len(shapes)):
        material[chunk] = material[parents[chunk]]

    polygons = Polygons.from_geometries(shapes) if recipe.levels else support
    chunks = measure_chunks(polygons, parents, parents < 0, material)
    bonds = edge_bonds(support, np.arange(len(support)))
    bonds, joints = _swap_bonds_for_joints(bonds, zone_of, recipe.regions)
    anchors = anchor_bonds(
        support, chunks, recipe.anchor, y_up, by_length=recipe.pattern is Pattern.IMPACT
    )
    return Asset(polygons, chunks, bonds._followed_by(anchors), joints, materials)


def _choose_cells(
    outline: Geometry, recipe: Recipe, given: Any, y_up: bool, random: Random
) -> Cells:
    """Returns cells that cover the outline: the given ones, or else those of the pattern."""
    if given is not None:
        return _covering(outline, given)
    if recipe.pattern is Pattern.CUTOUT:
        raise FractureError("the cutout pattern needs a label image, or `cells`")
    needs_anchor_cells = len(recipe.anchor) > 1 or Area in map(type, recipe.anchor)
    if recipe.pattern is Pattern.IMPACT and needs_anchor_cells:
        width = math.sqrt(outline.area / recipe.chunks) / 3
        return _covering(outline, anchor_cells(outline, recipe.anchor, width, y_up))
    return cells_for(outline, recipe, random)


def _covering(outline: Geometry, given: Any) -> Cells:
    """Returns the given cells, checked, and one more for all that they leave of the outline."""
    if len(given) > MAX_PATTERN_CHUNKS:
        raise FractureError(
            f"{len(given):,} cells are more than the limit of {MAX_PATTERN_CHUNKS:,}"
        )
    cells = np.empty(len(given), object)
    cells[:] = [
        checked(cell, f"cell {index}") if isinstance(cell, shapely.Geometry) else polygon(cell)
        for index, cell in enumerate(given)
    ]
    covered = union_all(cells)
    if shapely.area(cells).sum() > covered.area * (1 + 1e-6):
        raise FractureError("the cells overlap")
    # One cell, so that its crumbs count as offcuts and join their neighbours.
    return np.append(cells, difference(shapely.envelope(outline), covered))


def _zones(
    outline: Geometry, regions: tuple[Region, ...], painted: list[Geometry]
) -> list[Geometry]:
    """Divides an outline into what nothing covers, each region's share, and each painted area's."""
    uncovered = outline
    region_zones = []
    for index, region in reversed(list(enumerate(regions))):  # a later one covers an earlier one
        area = region.geometry()
        zone = solid_part(intersection(uncovered, area))
        if zone.is_empty:
            raise FractureError(
                f"regions: region {index} is outside the outline, or covered by a later one"
            )
        region_zones.append(zone)
        uncovered = solid_part(difference(uncovered, area))
    painted_zones = []
    for area in painted:
        painted_zones.append(solid_part(intersection(uncovered, area)))
        uncovered = solid_part(difference(uncovered, area))
    return [uncovered, *reversed(region_zones), *painted_zones]


def _with_levels(support: Cells, levels: tuple[int, ...], random: Random) -> tuple[Cells, Ints]:
    """Returns the support shapes and then those that they crumble into, and each one's parent."""
    shapes = list(support)
    parents = [-1] * len(support)
    level = range(0)
    for count in levels:
        level = range(level.stop, len(shapes))
        for parent in level:
            pieces = tile(shapes[parent], voronoi(shapes[parent], Recipe(chunks=count), random))
            if len(pieces) > 1:
                shapes += list(pieces)
                parents += [parent] * len(pieces)
    return np.array(shapes, object), np.array(parents, np.int64)


def _swap_bonds_for_joints(
    bonds: Bonds, zone_of: Ints, regions: tuple[Region, ...]
) -> tuple[Bonds, list[InternalJoint]]:
    """Returns the bonds less those across jointed regions' borders, and a joint for each border."""
    region_of_zone = dict(enumerate(regions, 1))
    low_zones, high_zones = np.sort([zone_of[bonds.a], zone_of[bonds.b]], axis=0)
    zone_pairs = np.column_stack([low_zones, high_zones])[low_zones != high_zones]
    is_kept = np.ones(len(bonds), bool)
    joints = []
    for low, high in np.unique(zone_pairs, axis=0).tolist():
        region = region_of_zone.get(high)  # the later region decides, if it asks for a joint
        if region is None or region.joint is None:
            region = region_of_zone.get(low)
        if region is None or region.joint is None:
            continue
        border = np.flatnonzero((low_zones == low) & (high_zones == high))
        is_kept[border] = False
        middle = np.average(bonds.centroid[border], axis=0, weights=bonds.length[border])
        x, y = region.joint_at or middle.tolist()
        nearest = border[np.hypot(*(bonds.centroid[border] - (x, y)).T).argmin()]
        joints.append(
            InternalJoint(int(bonds.a[nearest]), int(bonds.b[nearest]), (x, y), region.joint)
        )
    return bonds.rows(is_kept), joints

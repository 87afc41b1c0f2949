"""From an outline and a recipe to an asset."""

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
from .anchors import anchor_bonds, held_cells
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
    """Breaks up an outline: shapely geometry, or a list of points. See `Recipe` for the rest.

    `cells` are polygons that take the place of a pattern, such as those of `trace_labels`.
    With `y_up`, `bottom` is the side of least y. Raises `FractureError` or `GeometryError`.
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
    """`salt` is a second seed, for a scene's. `painted` are materials' areas, under the regions."""
    random = np.random.default_rng([recipe.seed, salt])
    if cells is not None:
        cells = _covering(outline, cells)
    elif recipe.pattern is Pattern.CUTOUT:
        raise FractureError("the cutout pattern needs a label image, or `cells`")
    elif recipe.pattern is Pattern.IMPACT and (
        recipe.anchor[1:] or Area in map(type, recipe.anchor)
    ):
        width = math.sqrt(outline.area / recipe.chunks) / 3
        cells = _covering(outline, held_cells(outline, recipe.anchor, width, y_up))
    else:
        cells = cells_for(outline, recipe, random)
    plain, *zones = _zones(outline, recipe.regions)
    for _, area in painted:
        zones.append(solid_part(intersection(plain, area)))
        plain = solid_part(difference(plain, area))
    tiles = [tile(zone, cells) for zone in (plain, *zones)]
    shapes = np.concatenate(tiles)
    zone_of = np.repeat(np.arange(len(tiles)), [len(each) for each in tiles])
    support = Polygons.from_geometries(shapes)
    shapes, parents = _with_levels(shapes, recipe.levels, random)
    names = [
        "",
        *(region.material or "" for region in recipe.regions),
        *(name for name, _ in painted),
    ]
    materials = list(dict.fromkeys(names))
    material = np.resize(np.array([materials.index(name) for name in names])[zone_of], len(shapes))
    for chunk in range(len(support), len(shapes)):
        material[chunk] = material[parents[chunk]]
    polygons = Polygons.from_geometries(shapes) if recipe.levels else support
    chunks = measure_chunks(polygons, parents, parents < 0, material)
    bonds, joints = _jointed(edge_bonds(support, np.arange(len(support))), zone_of, recipe.regions)
    bonds = bonds.followed_by(
        anchor_bonds(support, chunks, recipe.anchor, y_up, recipe.pattern is Pattern.IMPACT)
    )
    return Asset(polygons, chunks, bonds, joints, materials)


def _covering(outline: Geometry, given: Any) -> Cells:
    """The given cells, and whatever of the outline they leave out."""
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


def _zones(outline: Geometry, regions: tuple[Region, ...]) -> list[Geometry]:
    """What no region covers, and then each region's share."""
    zones = []
    for index, region in reversed(list(enumerate(regions))):
        area = region.geometry()
        zones.append(solid_part(intersection(outline, area)))
        if zones[-1].is_empty:
            raise FractureError(
                f"regions: region {index} is outside the outline, or covered by a later one"
            )
        outline = solid_part(difference(outline, area))
    return [outline, *reversed(zones)]


def _with_levels(support: Cells, levels: tuple[int, ...], random: Random) -> tuple[Cells, Ints]:
    shapes, parents, first = list(support), [-1] * len(support), 0
    for count in levels:
        level, first = range(first, len(shapes)), len(shapes)
        for parent in level:
            pieces = tile(shapes[parent], voronoi(shapes[parent], Recipe(chunks=count), random))
            if len(pieces) > 1:
                shapes += list(pieces)
                parents += [parent] * len(pieces)
    return np.array(shapes, object), np.array(parents, np.int64)


def _jointed(
    bonds: Bonds, zone_of: Ints, regions: tuple[Region, ...]
) -> tuple[Bonds, list[InternalJoint]]:
    """Swaps the bonds across each jointed border for one joint."""
    low, high = np.sort([zone_of[bonds.a], zone_of[bonds.b]], axis=0)
    kept, joints = np.ones(len(bonds), bool), []
    for one, other in np.unique(np.column_stack([low, high])[low != high], axis=0).tolist():
        region = next(
            (
                regions[z - 1]
                for z in (other, one)
                if 0 < z <= len(regions) and regions[z - 1].joint
            ),
            None,
        )
        if region is None or region.joint is None:
            continue
        border = np.flatnonzero((low == one) & (high == other))
        kept[border] = False
        middle = np.average(bonds.centroid[border], axis=0, weights=bonds.length[border])
        x, y = region.joint_at or middle.tolist()
        nearest = border[np.hypot(*(bonds.centroid[border] - (x, y)).T).argmin()]
        joints.append(
            InternalJoint(int(bonds.a[nearest]), int(bonds.b[nearest]), (x, y), region.joint)
        )
    return bonds.rows(kept), joints

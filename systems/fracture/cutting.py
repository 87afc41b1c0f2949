"""Exact cuts and craters, as replacements of chunks. Points are in the asset's coordinates."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ...psr import Point
from ..geometry import (
    Floats,
    Geometry,
    Ints,
    Polygons,
    circle,
    difference,
    intersection,
    polygons_in,
    without_strips,
)
from .actor import Actor
from .damage import ActorGraph
from .tables import WORLD
from .territory import tiled

_CRATER_ERROR = 0.004
"""How far a crater's sides may stray from its circle, as a share of its radius."""
_CRATER_SIDES = math.ceil(math.pi / math.acos(1 - _CRATER_ERROR * 1.5))
_UNIT_CRATER = shapely.get_coordinates(circle(1.0, _CRATER_SIDES))
_MOST_CORNERS = 48

Materials = NDArray[np.bool_] | None
"""For each of a family's materials, whether it is meant. None is all."""


def _pieces(shapes: Any, whole: Geometry) -> list[Geometry]:
    parts, _ = polygons_in(shapes)
    return list(parts[shapely.area(parts) > whole.area * 1e-10])


def touched(actor: Actor, tool: Geometry, among: Materials = None) -> tuple[Ints, Any]:
    """Its chunks that a shape touches, and their polygons."""
    chunks = ActorGraph(actor).chunks_in(tool.bounds)
    if among is not None:
        chunks = chunks[among[actor.family.chunks.material[chunks]]]
    shapes = actor.family.structure.shapes(chunks)
    shapely.prepare(tool)
    hit = shapely.intersects(tool, shapes)
    return chunks[hit], shapes[hit]


def crater(center: Point, radius: float) -> Geometry:
    return shapely.polygons(_UNIT_CRATER * radius + (center[0], center[1]))


class Carving(NamedTuple):
    chunks: Ints
    """Those that are to be replaced."""
    lost: Floats
    """The area that each loses."""


def carve(actor: Actor, hole: Geometry, among: Materials = None) -> Carving | None:
    """Queues the removal of all that lies in `hole`. None if that is nothing."""
    family, (chunks, shapes) = actor.family, touched(actor, hole, among)
    areas, owners = family.chunks.area[chunks], (~shapely.covers(hole, shapes)).nonzero()[0]
    shapes, reach = shapes[owners], _reach(hole)
    bounds = family.chunks.bounds[chunks[owners]]
    is_large = (bounds[:, 2:] - bounds[:, :2]).max(initial=0) > 8 * reach
    if is_large or shapely.get_num_coordinates(shapes).max(initial=0) > _MOST_CORNERS:
        diced = [_diced(shape, hole) for shape in shapes]
        shapes, owners = [part for own in diced for part in own], owners.repeat([*map(len, diced)])
    left = difference(shapes, hole)
    if family._has_regrown:  # whose edges may lie a rounding error from the hole's
        left = without_strips(left, reach * 1e-9)
    pieces, places = polygons_in(left)
    owners, sizes = owners[places], shapely.area(pieces)
    sizes *= sizes > areas[owners] * 1e-10
    lost = areas - np.bincount(owners, sizes, len(chunks))
    if not (is_changed := lost > areas * 1e-10).any():
        return None
    pieces = pieces[is_kept := is_changed[owners] & (sizes > 0)]
    counts = np.bincount(owners[is_kept], minlength=len(chunks))[is_changed].tolist()
    replaced = dict(zip(chunks[is_changed].tolist(), counts, strict=True))
    added = Polygons.from_geometries(pieces) if len(pieces) else None
    family._replace(actor.index, replaced, added, True, pieces)
    return Carving(chunks[is_changed], lost[is_changed])


def _reach(hole: Geometry) -> float:
    """About its width, though never much less than its length."""
    return max(math.sqrt(hole.area), float(hole.length) / 16)


def _diced(shape: Geometry, hole: Geometry) -> list[Geometry]:
    """A chunk that is far larger than the hole, or has grown intricate, is halved around it.

    Or it would collect the corners of every crater, and each would cost more than the last.
    """
    left, top, right, bottom = shape.bounds
    extent, reach = max(right - left, bottom - top), _reach(hole)
    intricate = shapely.get_num_coordinates(shape) > _MOST_CORNERS and extent > reach
    if not (extent > 8 * reach or intricate) or not hole.intersects(shape):
        return [shape]
    x, y = (left + right) / 2, (top + bottom) / 2
    wide = right - left >= bottom - top
    far = left - extent, top - extent, right + extent, bottom + extent
    halves = (
        ((*far[:2], x, far[3]), (x, *far[1:])) if wide else ((*far[:3], y), (far[0], y, *far[2:]))
    )
    parts = _pieces([intersection(shape, shapely.box(*half)) for half in halves], shape)
    return [piece for part in parts for piece in _diced(part, hole)]


def score(actor: Actor, start: Point, end: Point, among: Materials = None) -> bool:
    """Queues the parting of every chunk along a segment, into pieces that are still bonded.

    Once that is processed, `bonds_along` gives the bonds to break. False if no chunk is crossed.
    """
    origin, along, across, length = _frame(start, end)
    replaced: dict[int, list[Geometry]] = {}
    chunks, crossed = touched(actor, shapely.LineString([origin, origin + along * length]), among)
    for chunk, shape in zip(chunks.tolist(), crossed, strict=True):
        offsets = shapely.get_coordinates(shape) - origin
        sides, places = offsets @ across, offsets @ along
        slack = math.sqrt(shape.area) * 1e-7
        if sides.min() > -slack or sides.max() < slack:
            continue
        # The sides of the cut, and what lies before its start and beyond its end.
        wide, low, high = (
            np.abs(sides).max() * 2,
            places.min() - slack * 1e6,
            places.max() + slack * 1e6,
        )
        near, far = max(low, 0), min(high, length)
        spans = [
            (near, far, -wide, 0),
            (near, far, 0, wide),
            (low, near, -wide, wide),
            (far, high, -wide, wide),
        ]
        corners = np.array([[(a, c), (b, c), (b, d), (a, d)] for a, b, c, d in spans if b > a])
        zones = shapely.polygons(origin + corners[..., :1] * along + corners[..., 1:] * across)
        if len(pieces := _pieces(intersection(shape, zones), shape)) > 1:
            replaced[chunk] = pieces
    if shapes := [piece for own in replaced.values() for piece in own]:
        counts = {chunk: len(own) for chunk, own in replaced.items()}
        actor.family._replace(actor.index, counts, Polygons.from_geometries(shapes), True, shapes)
    return bool(shapes)


def bonds_along(actor: Actor, start: Point, end: Point) -> Ints:
    """Those that a segment parts: lying on it, or a mere point between chunks on either side."""
    origin, along, across, length = _frame(start, end)
    graph = ActorGraph(actor)
    slack = math.sqrt(graph.chunks.area[0]) * 1e-5
    ends = np.array([origin, origin + along * length])
    near = graph.intact_bonds((*(ends.min(axis=0) - slack), *(ends.max(axis=0) + slack)))
    bonds = graph.bonds.rows(near)
    offsets = bonds.centroid - origin
    a, b = ((graph.chunks.centroid[chunks] - origin) @ across for chunks in (bonds.a, bonds.b))
    on_line = (np.abs(offsets @ across) < slack) & (np.abs(bonds.normal @ along) < 1e-4)
    parted = np.where(bonds.on_edge, on_line, (a * b < 0) & (bonds.b != WORLD))
    found: Ints = near[parted & (offsets @ along >= 0) & (offsets @ along <= length)]
    return found


def dice(actor: Actor, chunks: Ints, size: float) -> None:
    """Queues the parting of these from the rest, and of each into loose bits of about that size."""
    family = actor.family
    counts, bits = {}, []
    for chunk, shape in zip(chunks.tolist(), family.structure.shapes(chunks), strict=True):
        own = _pieces(tiled(shape, size), shape) if shape.area > 1.5 * size**2 else [shape]
        counts[chunk] = len(own)
        bits += own
    bonds = [bond for chunk in counts for _, bond in family.structure.links(chunk)]
    family._bond_health[bonds], family._may_have_islands = 0.0, True
    family._replace(actor.index, counts, Polygons.from_geometries(bits), False, bits)


def promote(actor: Actor) -> bool:
    """Queues a copy in the place of a crumbled fragment, which itself could have no bonds."""
    if is_fragment := actor.size == 1 and not actor.family.chunks.support[actor.chunks[0]]:
        shapes = list(actor.family.structure.shapes(actor.chunk_array))
        polygons = Polygons.from_geometries(shapes)
        actor.family._replace(actor.index, {actor.chunks[0]: 1}, polygons, True, shapes)
    return is_fragment


def _frame(start: Point, end: Point) -> tuple[Any, Any, Any, float]:
    origin = np.array([start[0], start[1]], float)
    span = np.array([end[0], end[1]], float) - origin
    length = math.hypot(*span)
    return origin, span / length, np.array([-span[1], span[0]]) / length, length

"""Exact cuts and craters, made by replacing chunks. Points are in the asset's coordinates."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ...psr import Point, Vec2
from ..geometry import (
    Disc,
    Floats,
    Geometry,
    Ints,
    Island,
    Polygons,
    area_of,
    as_ring,
    difference,
    encloses,
    grouped,
    intersection,
    polygons_in,
    sides_of_circle,
    split_along,
    without_disc,
    without_strips,
)
from .actor import Actor
from .damage import ActorGraph
from .family import Family
from .tables import WORLD
from .territory import cut_along_lattice

_CRATER_ERROR = 0.004
"""A crater's sides may stray from its circle by this share of its radius."""
_CRATER_SIDES = math.ceil(math.pi / math.acos(1 - _CRATER_ERROR * 1.5))
_LARGEST_PLAIN_CRATER = 80.0
"""A crater of a greater radius has more sides, or they would show."""
_MOST_CORNERS = 48
"""A chunk with more corners than this is halved before it is carved."""
_MOST_WIDTHS = 8
"""A chunk that is more than this many times as wide as the hole is halved before it is carved."""
_THINNEST_STRIP = 1e-6
"""A cut leaves nothing that is thinner than about this share of a chunk's size."""
NEGLIGIBLE_SHARE = 1e-10
"""A piece with no more than this share of its chunk's area comes from rounding."""

Segment = tuple[Vec2, Vec2]
"""This is a start and an end."""
Materials = NDArray[np.bool_] | None
"""This says, for each of a family's materials, whether a cut affects it. None means all."""


def _pieces(shapes: Any, whole: Geometry) -> list[Geometry]:
    """Returns the single polygons in shapes that were cut from `whole`, less negligible ones."""
    parts, _ = polygons_in(shapes)
    return list(parts[shapely.area(parts) > whole.area * NEGLIGIBLE_SHARE])


def _chunks_in(actor: Actor, box: Sequence[float], among: Materials) -> Ints:
    """Returns those of the actor's chunks near a box that a cut affects."""
    chunks = ActorGraph(actor).chunks_in(box)
    return chunks if among is None else chunks[among[actor.family.chunks.material[chunks]]]


def touched(actor: Actor, tool: Geometry, among: Materials = None) -> tuple[Ints, Any]:
    """Returns the actor's chunks that a shape touches, and their shapely polygons."""
    chunks = _chunks_in(actor, tool.bounds, among)
    shapes = actor.family.structure.shapes(chunks)
    shapely.prepare(tool)
    hit = shapely.intersects(tool, shapes)
    return chunks[hit], shapes[hit]


def covers(actor: Actor, point: Point) -> bool:
    """Returns whether a point lies in any of an actor's chunks."""
    x, y = point[0], point[1]
    chunks = ActorGraph(actor).chunks_in((x, y, x, y))
    return encloses(actor.family.structure.polygons.corners(chunks.tolist()), complex(x, y))


def crater(center: Point, radius: float) -> Disc:
    """Returns the polygon that stands for a round hole."""
    sides = sides_of_circle(radius) if radius > _LARGEST_PLAIN_CRATER else _CRATER_SIDES
    return Disc.of(complex(center[0], center[1]), radius, sides)


class Carving(NamedTuple):
    """Says what a carving takes from an actor."""

    chunks: Ints
    """These chunks are to be replaced."""
    lost: Floats
    """Each of them loses this area."""


def carve(actor: Actor, hole: Geometry | Disc, among: Materials = None) -> Carving:
    """Queues the removal of all that lies in `hole`, and returns what is lost."""
    if isinstance(hole, Disc):
        return _carve_disc(actor, hole, among) or _carve_by_overlay(actor, hole.polygon(), among)
    return _carve_by_overlay(actor, hole, among)


def _carve_disc(actor: Actor, disc: Disc, among: Materials) -> Carving | None:
    """Carves a round hole without GEOS. If that is too intricate, it returns None."""
    family = actor.family
    widest = _MOST_WIDTHS * math.sqrt(disc.area)
    pieces_of = {}
    losses = []
    for chunk in _chunks_in(actor, disc.bounds, among).tolist():
        rings = family.structure.polygons.corners([chunk])
        rest = without_disc(rings, disc)
        if rest == rings:
            continue
        if rest is None:
            return None
        left, top, right, bottom = family.chunks.bounds[chunk].tolist()
        is_large = max(right - left, bottom - top) > widest or sum(map(len, rings)) >= _MOST_CORNERS
        pieces = grouped(list(map(as_ring, rest)))
        if pieces is None or (pieces and is_large):
            return None
        area = family.chunks.area.item(chunk)
        areas = list(map(area_of, pieces))
        if min([area - sum(areas), *areas]) <= area * NEGLIGIBLE_SHARE:
            return None
        pieces_of[chunk] = pieces
        losses.append(area - sum(areas))
    _replace_by_pieces(family, pieces_of, bonded=True)
    return Carving(np.array(list(pieces_of), np.int64), np.array(losses))


def _carve_by_overlay(actor: Actor, hole: Geometry, among: Materials) -> Carving:
    family = actor.family
    chunks, shapes = touched(actor, hole, among)
    pieces, owners = _pieces_outside(hole, family, chunks, shapes)
    areas = family.chunks.area[chunks]
    piece_areas = shapely.area(pieces)
    has_area = piece_areas > areas[owners] * NEGLIGIBLE_SHARE
    lost = areas - np.bincount(owners, np.where(has_area, piece_areas, 0.0), len(chunks))
    is_changed = lost > areas * NEGLIGIBLE_SHARE
    is_kept = is_changed[owners] & has_area
    pieces = pieces[is_kept]
    counts = np.bincount(owners[is_kept], minlength=len(chunks))[is_changed].tolist()
    replaced = dict(zip(chunks[is_changed].tolist(), counts, strict=True))
    added = Polygons.from_geometries(pieces) if len(pieces) else None
    family._replace(replaced, added, True, pieces)
    return Carving(chunks[is_changed], lost[is_changed])


def _pieces_outside(hole: Geometry, family: Family, chunks: Ints, shapes: Any) -> tuple[Any, Ints]:
    """Returns the polygons that a hole leaves of some chunks, and each one's place in `chunks`."""
    owners = (~shapely.covers(hole, shapes)).nonzero()[0]
    shapes = shapes[owners]
    width = _width_of(hole)
    bounds = family.chunks.bounds[chunks[owners]]
    is_large = (bounds[:, 2:] - bounds[:, :2]).max(initial=0) > _MOST_WIDTHS * width
    if is_large or shapely.get_num_coordinates(shapes).max(initial=0) > _MOST_CORNERS:
        parts_by_shape = [_halve_around(shape, hole) for shape in shapes]
        shapes = [part for parts in parts_by_shape for part in parts]
        owners = owners.repeat([len(parts) for parts in parts_by_shape])
    remains = difference(shapes, hole)
    if family._has_regrown:  # the edge of a filling may lie a rounding error from the hole's
        size = math.sqrt(family.chunks.area[chunks].max(initial=0))
        remains = without_strips(remains, size * _THINNEST_STRIP)
    pieces, sources = polygons_in(remains)
    return pieces, owners[sources]


def _width_of(hole: Geometry) -> float:
    """Returns about how wide a hole is, though never much less than its length."""
    return max(math.sqrt(hole.area), float(hole.length) / 16)


def _halve_around(shape: Geometry, hole: Geometry) -> list[Geometry]:
    """Halves a shape again and again, until the parts that touch the hole are small and simple.

    Otherwise a large chunk would collect the corners of every crater, and each crater would cost
    more than the last.
    """
    left, top, right, bottom = shape.bounds
    extent = max(right - left, bottom - top)
    width = _width_of(hole)
    is_intricate = shapely.get_num_coordinates(shape) > _MOST_CORNERS and extent > width
    if not (extent > _MOST_WIDTHS * width or is_intricate) or not hole.intersects(shape):
        return [shape]
    x0 = left - extent  # the halves reach well past the shape
    y0 = top - extent
    x1 = right + extent
    y1 = bottom + extent
    if right - left >= bottom - top:
        middle = (left + right) / 2
        halves = shapely.box(x0, y0, middle, y1), shapely.box(middle, y0, x1, y1)
    else:
        middle = (top + bottom) / 2
        halves = shapely.box(x0, y0, x1, middle), shapely.box(x0, middle, x1, y1)
    parts = _pieces([intersection(shape, half) for half in halves], shape)
    return [piece for part in parts for piece in _halve_around(part, hole)]


class _Cut(NamedTuple):
    """A straight cut, as a frame in which to measure points."""

    origin: Floats
    along: Floats
    across: Floats
    length: float

    @classmethod
    def between(cls, start: Point, end: Point) -> "_Cut":
        """Returns the cut from one point to another."""
        origin = np.array([start[0], start[1]], float)
        span = np.array([end[0], end[1]], float) - origin
        length = math.hypot(*span)
        return cls(origin, span / length, np.array([-span[1], span[0]]) / length, length)

    def ends(self) -> Floats:
        """Returns the cut's two ends."""
        return np.array([self.origin, self.origin + self.along * self.length])

    def box(self, margin: float = 0.0) -> tuple[float, float, float, float]:
        """Returns the box that lies around the cut, at a margin."""
        (left, right), (top, bottom) = map(sorted, self.ends().T.tolist())
        return left - margin, top - margin, right + margin, bottom + margin


def score(family: Family, segments: dict[Actor, Segment], among: Materials = None) -> set[Actor]:
    """Queues the parting of each actor's chunks along its segment, into pieces that are bonded.

    Returns the actors that have a chunk which is crossed. Once the pieces have taken their places,
    `bonds_along` gives the bonds to break.
    """
    pieces_of: dict[int, list[Island]] = {}
    for actor, (start, end) in segments.items():
        cut = _Cut.between(start, end)
        near = _chunks_near(actor, cut, among)
        ends = complex(*start), complex(*end)
        intricate = []
        for chunk, area in zip(near.tolist(), family.chunks.area[near].tolist(), strict=True):
            shell, *other_rings = family.structure.polygons.corners([chunk])
            rings = None if other_rings else split_along(shell, *ends, math.sqrt(area) * 1e-4)
            if rings is None:
                intricate.append(chunk)
            elif rings:
                pieces_of[chunk] = [[as_ring(ring)] for ring in rings]
        if intricate:
            pieces_of |= _pieces_by_overlay(family, np.array(intricate), cut)
    if pieces_of:
        _replace_by_pieces(family, dict(sorted(pieces_of.items())), bonded=True)
    return {family.actor(family._actor_of_chunk.item(chunk)) for chunk in pieces_of}


def _chunks_near(actor: Actor, cut: _Cut, among: Materials) -> Ints:
    """Returns those of an actor's chunks that a cut affects, and whose boxes it may cross."""
    if actor.size == 1 and among is None:
        return actor.chunk_array
    near = _chunks_in(actor, cut.box(), among)
    lows, highs = actor.family.chunks.bounds[near].reshape(-1, 2, 2).transpose(1, 0, 2)
    asides = ((lows + highs) / 2 - cut.origin) @ cut.across
    crossed: Ints = near[abs(asides) <= (highs - lows) @ abs(cut.across) / 2]
    return crossed


def _pieces_by_overlay(family: Family, chunks: Ints, cut: _Cut) -> dict[int, list[Island]]:
    """Returns the pieces of those chunks that a cut divides, whatever their shapes."""
    shapes = family.structure.shapes(chunks)
    is_touched = shapely.intersects(shapely.linestrings(cut.ends()), shapes)
    if not is_touched.any():
        return {}
    chunks = chunks[is_touched]
    shapes = shapes[is_touched]
    areas = family.chunks.area[chunks]
    zones, owners = _zones_around(cut, shapes, np.sqrt(areas) * 1e-7)
    if not len(zones):
        return {}
    # A cut that runs along an edge may leave a strip of it, which would hold its ends together.
    sides, sources = polygons_in(intersection(shapes[owners], zones))
    owners = owners[sources]
    pieces, sources = polygons_in(without_strips(sides, math.sqrt(areas.max()) * _THINNEST_STRIP))
    owners = owners[sources]
    has_area = shapely.area(pieces) > areas[owners] * NEGLIGIBLE_SHARE
    pieces_of: dict[int, list[Geometry]] = {}
    for chunk, piece in zip(chunks[owners[has_area]].tolist(), pieces[has_area], strict=True):
        pieces_of.setdefault(chunk, []).append(piece)
    return {chunk: _as_islands(parts) for chunk, parts in pieces_of.items() if len(parts) > 1}


def _zones_around(cut: _Cut, shapes: Any, slacks: Floats) -> tuple[Any, Ints]:
    """Returns the rectangles that part shapes along a cut, and each one's place in `shapes`.

    They lie on each side of the cut, before its start, and beyond its end. A shape that the cut's
    line enters by no more than its slack gets none.
    """
    corners, shape_of_corner = shapely.get_coordinates(shapes, return_index=True)
    firsts = shape_of_corner.searchsorted(np.arange(len(shapes)))
    places = (corners - cut.origin) @ np.array([cut.along, cut.across]).T
    lows, highs = np.minimum.reduceat(places, firsts), np.maximum.reduceat(places, firsts)
    boxes = []
    owners = []
    extents = np.column_stack([lows, highs, slacks]).tolist()
    for owner, (first, left, last, right, slack) in enumerate(extents):
        if left > -slack or right < slack:
            continue
        wide = max(-left, right) * 2
        margin = slack * 1e6
        before = first - margin
        beyond = last + margin
        start = max(before, 0)
        end = min(beyond, cut.length)
        # Each zone runs from and to along the cut, and then from and to across it.
        spans = [
            (start, end, -wide, 0),
            (start, end, 0, wide),
            (before, start, -wide, wide),
            (end, beyond, -wide, wide),
        ]
        for x0, x1, y0, y1 in spans:
            if x1 > x0:
                boxes.append([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
                owners.append(owner)
    local = np.reshape(boxes, (-1, 4, 2))
    zones = shapely.polygons(cut.origin + local[..., :1] * cut.along + local[..., 1:] * cut.across)
    return zones, np.array(owners, np.int64)


def _as_islands(shapes: Any) -> list[Island]:
    """Returns the rings of each of some shapely geometries, as a chunk has them."""
    polygons = Polygons.from_geometries(shapes)
    return [list(map(as_ring, polygons.corners([index]))) for index in range(len(polygons))]


def _replace_by_pieces(family: Family, pieces_of: dict[int, list[Island]], bonded: bool) -> None:
    """Queues the replacement of each chunk in `pieces_of` by its pieces."""
    counts = {chunk: len(pieces) for chunk, pieces in pieces_of.items()}
    islands = [piece for pieces in pieces_of.values() for piece in pieces]
    family._replace(counts, Polygons.from_islands(islands) if islands else None, bonded)


def bonds_along(graph: ActorGraph, start: Point, end: Point) -> Ints:
    """Returns the bonds that a segment parts.

    Those are the bonds whose edges lie on it, and the point bonds between chunks on either side.
    """
    cut = _Cut.between(start, end)
    slack = math.sqrt(graph.chunks.area[0]) * 1e-5
    near = graph.intact_bonds(cut.box(slack))
    if not len(near):
        return near
    bonds = graph.bonds.rows(near)
    offsets = bonds.centroid - cut.origin
    is_parallel = np.abs(bonds.normal @ cut.along) < 1e-4
    is_on_line = (np.abs(offsets @ cut.across) < slack) & is_parallel
    side_of_a = (graph.chunks.centroid[bonds.a] - cut.origin) @ cut.across
    side_of_b = (graph.chunks.centroid[bonds.b] - cut.origin) @ cut.across
    straddles_line = (side_of_a * side_of_b < 0) & (bonds.b != WORLD)
    is_parted = np.where(bonds.on_edge, is_on_line, straddles_line)
    ahead = offsets @ cut.along
    found: Ints = near[is_parted & (ahead >= 0) & (ahead <= cut.length)]
    return found


def dice(actor: Actor, chunks: Ints, size: float) -> None:
    """Queues the parting of some chunks into loose bits about `size` across.

    A large chunk is cut up. Small ones stay bonded to those in the same square of that size.
    """
    family = actor.family
    areas = family.chunks.area[chunks]
    small = chunks[areas < size**2 / 2]
    squares = np.floor(family.chunks.centroid[small] / size).tolist()
    square_of = dict(zip(small.tolist(), squares, strict=True))
    parted = [
        bond
        for chunk in chunks.tolist()
        for other, bond in family.structure.links(chunk)
        if chunk not in square_of or square_of[chunk] != square_of.get(other)
    ]
    family._bond_health[parted] = 0.0
    family._may_have_islands = True
    family._orders_for(actor.index)  # even if no chunk is large
    large = chunks[areas > 1.5 * size**2]
    bits_of = {
        chunk: _as_islands(_pieces(cut_along_lattice(shape, size), shape))
        for chunk, shape in zip(large.tolist(), family.structure.shapes(large), strict=True)
    }
    _replace_by_pieces(family, bits_of, bonded=False)


def promote(actor: Actor) -> bool:
    """Queues the replacement of a crumbled fragment by a copy that, unlike it, can have bonds.

    Returns False, and does nothing, if the actor is not such a fragment.
    """
    if actor.size != 1 or actor.family.chunks.support[actor.chunks[0]]:
        return False
    copy = actor.family.structure.polygons.select(actor.chunk_array)
    actor.family._replace({actor.chunks[0]: 1}, copy, bonded=True)
    return True

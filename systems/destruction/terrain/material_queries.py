"""Says which material is where."""

import numpy as np
import shapely

from ....ecs import App, Transform
from ....psr import Point, Vec2
from ...fracture import ActorGraph, cutting
from ...geometry import intersection
from ...physics import Body, Physics
from ..model import Breakable, Destructibles, Piece, TileGrid, asset_to_world


def material_at(app: App, point: Point) -> str | None:
    """Returns the name of the material at a point. A breakable thing comes before any other."""
    breakables = app.service(Destructibles).breakables
    unbreakable = None
    for entity in app.service(Physics).entities_at(point):
        body = app.component(entity, Body)
        if body.sensor:
            continue
        piece = app.try_component(entity, Piece)
        if piece is not None and piece.source in breakables:
            breakable = breakables[piece.source]
            local = asset_to_world(app, entity).inverse()(complex(point[0], point[1]))
            graph = ActorGraph(breakable.actor_of(piece))
            return breakable.material_name(graph.nearest_chunk((local.real, local.imag)))
        unbreakable = unbreakable or _material_of_tile(app, entity, point) or body.material
    return unbreakable


def _material_of_tile(app: App, entity: int, point: Point) -> str | None:
    """Returns the material of the tile at a point, if the entity collides for a map's tiles."""
    parent = app.parent(entity)
    grid = app.try_component(parent, TileGrid)
    if parent is None or grid is None:
        return None
    kind = grid.kind_at(app.component(parent, Transform).to_local(point))
    return kind.material if kind else None


def first_harder(
    app: App, breakable: Breakable, entity: int, start: Vec2, end: Vec2, power: float | None
) -> float | None:
    """Returns how far along a segment a piece is first harder than `power`, if it is anywhere."""
    is_soft = breakable.softer_than(power)
    if is_soft is None:
        return None
    to_asset = asset_to_world(app, entity).inverse()
    a, b = to_asset(complex(*start)), to_asset(complex(*end))
    line = shapely.LineString([(a.real, a.imag), (b.real, b.imag)])
    actor = breakable.actor_of(app.component(entity, Piece))
    _, hard_shapes = cutting.touched(actor, line, ~is_soft)
    if not len(hard_shapes):
        return None
    crossings = intersection(line, hard_shapes)
    return float(shapely.distance(shapely.Point(a.real, a.imag), crossings).min())


def collides_for_tiles(app: App, entity: int) -> bool:
    """Returns whether an entity is a child that a tile map has for its tiles to collide as."""
    grid = app.try_component(app.parent(entity), TileGrid)
    name = app.name(entity)
    return bool(grid and name and any(kind.body == name for kind in grid.kinds))


def first_harder_tile(
    app: App, holder: int, start: Vec2, end: Vec2, power: float | None
) -> float | None:
    """Returns how far along a segment one of a child's tiles first withstands a cut, or None."""
    tile_map = app.parent(holder) or 0
    grid = app.component(tile_map, TileGrid)
    withstands = [False]
    for kind in grid.kinds:
        settings = kind.destructible
        is_hard = settings is None
        if settings is not None and power is not None:
            material = app.service(Physics).material(settings.material or kind.material or "wood")
            is_hard = material.hardness > power
        withstands.append(is_hard and kind.body == app.name(holder))
    to_local = app.component(tile_map, Transform).to_local
    tail, head = np.array([to_local(start), to_local(end)]) / grid.step
    size = grid.cells.shape[::-1]
    crossings = [np.array([0.0, 1.0])]
    for first, last, count in zip(tail, head, size, strict=True):
        lines = np.arange(count + 1)
        crossed = lines[(min(first, last) < lines) & (lines < max(first, last))]
        crossings.append((crossed - first) / (last - first))
    shares = np.unique(np.concatenate(crossings))
    middles = tail + np.outer((shares[:-1] + shares[1:]) / 2, head - tail)
    is_inside = ((middles >= 0) & (middles < size)).all(axis=1)
    columns, rows = middles[is_inside].astype(int).T
    stops = shares[:-1][is_inside][np.take(withstands, grid.cells[rows, columns])]
    return float(stops[0]) * (end - start).length if len(stops) else None

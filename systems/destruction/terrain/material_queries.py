"""Says which material is where."""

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

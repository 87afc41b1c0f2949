"""Which material is where."""

import shapely

from ....ecs import App, Transform
from ....psr import Point, Vec2
from ...fracture import ActorGraph, cutting
from ...geometry import intersection
from ...physics import Body, Physics
from ..model import Breakable, Piece, TileGrid
from ..pieces import to_world


def material_at(app: App, breakables: dict[int, Breakable], point: Point) -> str | None:
    """A breakable thing comes before one that is not."""
    found = None
    for entity in app.service(Physics).entities_at(point):
        body, piece = app.component(entity, Body), app.try_component(entity, Piece)
        if body.sensor:
            continue
        if piece is not None and (breakable := breakables.get(piece.source)):
            local = to_world(app, entity).inverse()(complex(point[0], point[1]))
            graph = ActorGraph(breakable.family.actor(piece.actor))
            return breakable.material_name(graph.nearest_chunk((local.real, local.imag)))
        if grid := app.try_component(parent := app.parent(entity), TileGrid):
            kind = grid.kind_at(app.component(parent or 0, Transform).to_local(point))
            found = found or (kind.material if kind else None)
        found = found or body.material
    return found


def first_harder(
    app: App, breakable: Breakable, entity: int, start: Vec2, end: Vec2, power: float | None
) -> float | None:
    """How far along a segment a piece is first harder than `power`."""
    if (is_soft := breakable.softer_than(power)) is None:
        return None
    local = to_world(app, entity).inverse()
    a, b = (local(complex(*point)) for point in (start, end))
    line = shapely.LineString([(a.real, a.imag), (b.real, b.imag)])
    actor = breakable.family.actor(app.component(entity, Piece).actor)
    if not len(shapes := cutting.touched(actor, line, ~is_soft)[1]):
        return None
    crossings = intersection(line, shapes)
    return float(shapely.distance(shapely.Point(a.real, a.imag), crossings).min())

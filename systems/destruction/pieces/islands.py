"""Finds the fixed pieces that still lie where they did in their original."""

from ....ecs import App
from ...fracture.fusion import Placement
from ...physics import Body, BodyType
from ..model import Breakable, Destructibles, Piece, asset_to_world


def is_static(app: App, entity: int) -> bool:
    """Returns whether an entity's body is static."""
    return app.component(entity, Body).type is BodyType.STATIC


def lies_with(app: App, other: int, entity: int, frame: Placement) -> bool:
    """Returns whether another entity is a fixed piece of the same original, and has not moved."""
    destructibles = app.service(Destructibles)
    breakable = destructibles.of(entity)
    if not app.has(other, Piece) or destructibles.of(other) is not breakable:
        return False
    shift, angle = asset_to_world(app, other)
    tolerance = breakable.pixel / 1e4
    is_in_place = abs(shift - frame.shift) < tolerance and abs(angle - frame.angle) < tolerance
    is_related = other in app.search(entity, where="up") or entity in app.search(other, where="up")
    return is_in_place and is_static(app, other) and not is_related


def heir_of(app: App, breakable: Breakable) -> int | None:
    """Returns the island that is to take over a terrain's entity if that one's own matter goes.

    It is the heaviest that still hangs in place. So the terrain's name, its back wall and the calls
    on it go on for as long as any of it does.
    """
    source = breakable.source
    if breakable.settings.islands != "stay" or not is_static(app, source):
        return None
    frame = asset_to_world(app, source)
    others = sorted(set(breakable.entities.values()) - {source})
    islands = [entity for entity in others if lies_with(app, entity, source, frame)]
    return max(islands, key=lambda entity: app.component(entity, Piece).weight, default=None)

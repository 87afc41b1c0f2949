"""With `islands: stay`, a terrain outlives the island that had its entity: another takes that over.

So its name, its back wall and the calls on it go on for as long as any of it hangs.
"""

import cmath

from ....ecs import App
from ...physics import Body, BodyType
from ..model import Breakable, Piece, asset_to_world


def heir_of(app: App, breakable: Breakable) -> int | None:
    """Returns the heaviest island that still hangs where it did in a static original, if any."""
    source = breakable.source
    if breakable.settings.islands != "stay" or not _is_static(app, source):
        return None
    frame = asset_to_world(app, source)
    spots = 0j, complex(1000 * breakable.pixel)
    slack = breakable.pixel / 100

    def is_in_place(entity: int) -> bool:
        its_frame = asset_to_world(app, entity)
        return all(cmath.isclose(its_frame(spot), frame(spot), abs_tol=slack) for spot in spots)

    others = sorted(set(breakable.entities.values()) - {source})
    islands = [entity for entity in others if _is_static(app, entity) and is_in_place(entity)]
    return max(islands, key=lambda entity: app.component(entity, Piece).weight, default=None)


def _is_static(app: App, entity: int) -> bool:
    return app.component(entity, Body).type is BodyType.STATIC

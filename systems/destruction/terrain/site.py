"""Finds the pieces that a fill or a repair can add matter to."""

from typing import NamedTuple

import numpy as np
import shapely

from ....ecs import LARGEST, App, Box
from ...fracture import Actor
from ...fracture.fusion import Placement
from ...geometry import Geometry
from ...physics import Body, BodyType, Physics
from ..model import Breakable, Destructibles, Piece, asset_to_world, placed

_OUTWARD = np.array([-1, -1, 1, 1])
"""Times a margin, it is added to a box to widen that."""


class Site(NamedTuple):
    """Where matter is to be added."""

    breakable: Breakable
    hosts: list[int]
    """These pieces may get some. They lie to each other as they do in the asset."""
    frame: Placement
    """It leads from the asset's frame to the world."""
    area: Geometry
    """This is the area to fill, in the asset's frame."""
    box: Box
    """This box of the world lies around the area."""


def actor_of(app: App, entity: int) -> Actor:
    """Returns the toolkit's actor behind a piece."""
    return app.service(Destructibles).of(entity).actor_of(app.component(entity, Piece))


def is_static(app: App, entity: int) -> bool:
    """Returns whether an entity's body is static."""
    return app.component(entity, Body).type is BodyType.STATIC


def find_site(app: App, entity: int, area: Geometry | None) -> Site:
    """Returns the site of an area of the world on a piece. None stands for all of its original."""
    breakable = app.service(Destructibles).of(entity)
    frame = asset_to_world(app, entity)
    if area is None:
        local = shapely.box(*(breakable.family.asset.bounds + _OUTWARD * breakable.chunk_size))
        area = placed(local, frame)
    else:
        local = placed(area, frame.inverse())
    box = np.clip(area.bounds + _OUTWARD * breakable.pixel, -LARGEST, LARGEST).tolist()
    hosts = [entity]
    if is_static(app, entity) and len(breakable.entities) > 1:
        near = {breakable.source, *app.service(Physics).entities_in(box, exact=False)} - {entity}
        hosts += [other for other in sorted(near) if _lies_with(app, other, entity, frame)]
        # Where several become one, the first keeps its entity.
        hosts.sort(key=lambda host: (not actor_of(app, host).anchored, host != breakable.source))
    return Site(breakable, hosts, frame, local, box)


def _lies_with(app: App, other: int, entity: int, frame: Placement) -> bool:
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

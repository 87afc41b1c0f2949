"""Finds the pieces that a fill or a repair can add matter to, and the bodies in its way."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np
import pymunk
import shapely

from ....ecs import LARGEST, App, Box
from ...fracture import Actor
from ...fracture.fusion import Placement
from ...geometry import Geometry
from ...physics import Physics, corners_of, world_points
from ..model import Breakable, Destructibles, Piece, asset_to_world, placed
from ..pieces import is_static, lies_with

_OUTWARD = np.array([-1, -1, 1, 1])
"""Times a margin, it is added to a box to widen that."""
_MARGIN = 0.75
"""A body that can move is left this many pixels all round."""
_ROUNDNESS = 0.02
"""A circle reaches beyond the polygon that stands for it by this share of its radius."""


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
        hosts += [other for other in sorted(near) if lies_with(app, other, entity, frame)]
        # Where several become one, the first keeps its entity.
        hosts.sort(key=lambda host: (not actor_of(app, host).anchored, host != breakable.source))
    return Site(breakable, hosts, frame, local, box)


class Obstacle(NamedTuple):
    """One shape of a body, and the area of the world that is kept free for it."""

    body: pymunk.Body
    entity: int | None
    area: Geometry

    @property
    def is_fixed(self) -> bool:
        """It is true if the body is static."""
        return self.body.body_type == pymunk.Body.STATIC


def obstacles_in(
    physics: Physics, box: Box, but_for: Container[pymunk.Body], pixel: float
) -> list[Obstacle]:
    """Returns the obstacles in a box, in an order that is the same in every run."""
    margin = _MARGIN * pixel
    left, top, right, bottom = box
    near = pymunk.BB(left - margin, top - margin, right + margin, bottom + margin)
    obstacles = []
    for shape in physics.core.solid_shapes_in(near):
        body = shape.body
        if body is None or body in but_for:
            continue
        corners = world_points(body, corners_of(shape).view(float).reshape(-1, 2))
        area = shapely.multipoints(corners).convex_hull
        if body.body_type != pymunk.Body.STATIC:
            room = margin + _ROUNDNESS * getattr(shape, "radius", 0.0)
            area = area.buffer(room, join_style="mitre", mitre_limit=1.5)
        if area.area > 0:
            obstacles.append(Obstacle(body, physics.entity_of(body), area))
    return sorted(obstacles, key=lambda obstacle: (obstacle.entity or 0, obstacle.area.bounds))

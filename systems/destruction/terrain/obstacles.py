"""Finds the bodies that are in the way of new matter, and the room that each needs."""

from collections.abc import Container
from typing import NamedTuple

import pymunk
import shapely

from ....ecs import Box
from ...geometry import Geometry
from ...physics import Physics, corners_of, world_points

_MARGIN = 0.75
"""A body that can move is left this many pixels all round."""
_ROUNDNESS = 0.02
"""A circle reaches beyond the polygon that stands for it by this share of its radius."""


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

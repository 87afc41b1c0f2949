"""The room that new matter leaves for the bodies that are in its way."""

from collections.abc import Container
from typing import NamedTuple

import pymunk
import shapely

from ....ecs import Box
from ...geometry import Geometry
from ...physics import Physics, corners_of, world_points

_MARGIN = 0.75
"""Pixels all round a body that can move."""
_ROUNDNESS = 0.02
"""How far a circle reaches beyond the polygon that stands for it, as a share of its radius."""


class Room(NamedTuple):
    """For one shape."""

    body: pymunk.Body
    entity: int | None
    area: Geometry

    @property
    def is_fixed(self) -> bool:
        return self.body.body_type == pymunk.Body.STATIC


def rooms_in(
    physics: Physics, box: Box, but_for: Container[pymunk.Body], pixel: float
) -> list[Room]:
    """In an order that is the same in every run."""
    rooms, reach = [], _MARGIN * pixel
    near = pymunk.BB(box[0] - reach, box[1] - reach, box[2] + reach, box[3] + reach)
    for shape in physics.core.solid_shapes_in(near):
        body = shape.body
        if body is not None and body not in but_for:
            corners = world_points(body, corners_of(shape).view(float).reshape(-1, 2))
            area = shapely.multipoints(corners).convex_hull
            if body.body_type != pymunk.Body.STATIC:
                margin = reach + _ROUNDNESS * getattr(shape, "radius", 0.0)
                area = area.buffer(margin, join_style="mitre", mitre_limit=1.5)
            if area.area > 0:
                rooms.append(Room(body, physics.entity_of(body), area))
    return sorted(rooms, key=lambda room: (room.entity or 0, room.area.bounds))

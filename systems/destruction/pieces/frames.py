"""Between the world and the frame of a piece's asset."""

import math
from typing import Any

import shapely

from ....ecs import App, Transform
from ...fracture.fusion import Placement
from ..model import Piece


def to_world(app: App, entity: int) -> Placement:
    """From its asset's frame."""
    x, y, angle = app.poses.pose(app.poses.row_of[entity])
    origin = complex(*app.component(entity, Piece).origin)
    return Placement(complex(x, y), angle).after(Placement(-origin, 0))


def placed(geometry: Any, placement: Placement) -> Any:
    return geometry if not any(placement) else shapely.transform(geometry, placement.of_rows)


def between(app: App, a: int, b: int) -> Placement:
    """From the own frame of `b` to that of `a`, as they are now."""
    one, other = (app.component(each, Transform) for each in (a, b))
    turn = math.radians(other.world_angle - one.world_angle)
    return Placement(complex(*one.to_local(other.world_position)), turn)

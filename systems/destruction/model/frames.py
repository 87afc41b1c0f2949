"""Converts between the world and the frame of the asset that a piece came from."""

import math
from typing import Any

import shapely

from ....ecs import App, Transform
from ...fracture.fusion import Placement
from .destructible import Piece


def asset_to_world(app: App, entity: int) -> Placement:
    """Returns the placement that takes points of a piece's asset to where they are now."""
    x, y, angle = app.poses.pose(app.poses.row_of[entity])
    origin = complex(*app.component(entity, Piece).origin)
    return Placement(complex(x, y), angle).after(Placement(-origin, 0))


def placement_between(app: App, a: int, b: int) -> Placement:
    """Returns the placement from the frame of entity `b` to that of `a`, as they are now."""
    transform_a = app.component(a, Transform)
    transform_b = app.component(b, Transform)
    turn = math.radians(transform_b.world_angle - transform_a.world_angle)
    return Placement(complex(*transform_a.to_local(transform_b.world_position)), turn)


def placed(geometry: Any, placement: Placement) -> Any:
    """Returns a geometry, or a list of them, moved and turned by a placement."""
    return shapely.transform(geometry, placement.of_rows) if any(placement) else geometry

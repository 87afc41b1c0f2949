"""Notices when everything has come to rest."""

from dataclasses import dataclass

import pymunk

from ..geometry import Floats
from .bodies import Bodies
from .census import Census

CALM_SPEED = 20.0
"""In px/s. pymunk puts a body to sleep at up to about 15."""
CALM_TIME = 0.5


@dataclass(frozen=True)
class SettledEvent:
    """Dynamic bodies, the host's too, had been moving, and none has for half a second."""

    tick: int


def is_anything_moving(bodies: Bodies, batch: tuple[Census, Floats], calm_speed: float) -> bool:
    for body_id in bodies.fast_ids(batch, calm_speed, foreign_reach=calm_speed * 2).tolist():
        body = bodies.with_id(body_id)
        if body is not None and body.body_type == pymunk.Body.DYNAMIC and not body.is_sleeping:
            return True
    return False

"""Notices when everything has come to rest."""

from dataclasses import dataclass

import pymunk

from ..space import Bodies, BodyStates

CALM_SPEED = 20.0
"""In px/s. pymunk puts a body to sleep at up to about 15."""
CALM_TIME = 0.5


@dataclass(frozen=True)
class SettledEvent:
    """Dynamic bodies, the host's too, had been moving, and none has for half a second."""

    tick: int


def is_anything_moving(bodies: Bodies, body_states: BodyStates, calm_speed: float) -> bool:
    for body_id in body_states.body_index.ids[
        body_states.point_speeds(calm_speed * 2) >= calm_speed
    ].flat:
        body = bodies.with_id(int(body_id))
        if body is not None and body.body_type == pymunk.Body.DYNAMIC and not body.is_sleeping:
            return True
    return False

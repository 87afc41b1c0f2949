"""Notices when everything has come to rest. It runs once a tick, after the steps."""

from dataclasses import dataclass

import pymunk

from ....ecs import App
from ..space import Bodies, BodyStates, Trait

_CALM_SPEED = 20.0
"""A body that is slower, in px/s, is calm. pymunk puts a body to sleep at up to about 15."""
_CALM_SECONDS = 0.5


@dataclass(frozen=True)
class SettledEvent:
    """Dynamic bodies, the host's too, had been moving, and none has for half a second."""

    tick: int


def notice_settling(
    app: App, bodies: Bodies, states: BodyStates | None, dt: float, pixels_per_unit: float
) -> None:
    """Counts down to a `SettledEvent`. `states` is None if nothing stirred in the tick."""
    state = bodies.state
    if states and _is_anything_moving(bodies, states, _CALM_SPEED / pixels_per_unit):
        state.until_settled = _CALM_SECONDS
    elif state.until_settled is not None:
        state.until_settled -= dt
        if state.until_settled < 1e-9:
            state.until_settled = None
            app.emit(SettledEvent(app.tick + 1))


def _is_anything_moving(bodies: Bodies, states: BodyStates, calm_speed: float) -> bool:
    motion = states.motion
    if motion.top_speed < calm_speed:
        return False
    ids = states.body_index.ids
    is_ours = states.body_index.rows.item(motion.fastest) >= 0
    if is_ours and _is_loose_and_awake(bodies.with_id(ids.item(motion.fastest))):
        return True
    point_speeds = motion.speeds + motion.spins * states.trait(Trait.RADIUS, calm_speed * 2)
    fast_bodies = map(bodies.with_id, ids[point_speeds >= calm_speed].tolist())
    return any(map(_is_loose_and_awake, fast_bodies))


def _is_loose_and_awake(body: pymunk.Body | None) -> bool:
    return body is not None and body.body_type == pymunk.Body.DYNAMIC and not body.is_sleeping

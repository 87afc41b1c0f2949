"""Static and kinematic bodies that a game moves by their positions.

For one tick such a body has the velocity that its move stands for, so that it carries its riders
and knocks what is in its way.
"""

import contextlib
from collections.abc import Iterator

import numpy as np
import pymunk

from ....ecs.world import LARGEST
from ..space import Bodies, Trait

_JUMP = 600.0
"""In px/s. A move is a jump if it is faster, and also differs from the last tick's by more."""


@contextlib.contextmanager
def moving_platforms(bodies: Bodies, dt: float, pixel: float) -> Iterator[None]:
    """Around the steps of a tick."""
    state, moving = bodies.state, []
    shifts, last, state.shifts, state.paces = state.shifts, state.paces, {}, {}
    for entity, shift in shifts.items():
        rigid = bodies.by_entity.get(entity)
        if rigid is None or rigid.body.body_type == pymunk.Body.DYNAMIC:
            continue
        pace, scale = np.divide(shift, dt), (1, 1, bodies.traits[rigid.row, Trait.LEVER])
        gain = min(
            np.linalg.norm((pace - own) * scale) for own in (0, last.get(entity, [0] * 3)[:3])
        )
        is_felt = bool(gain <= _JUMP * pixel and np.abs(pace).max() < LARGEST)
        state.paces[entity] = [*pace.tolist(), float(is_felt)]
        if is_felt:
            bodies.pull(rigid.row)
            moving.append((rigid, pace.tolist(), bodies.poses.world[rigid.row].copy()))
            _start(rigid.body, shift, pace.tolist())
    try:
        yield
    finally:
        for rigid, (x, y, spin), row in moving:
            if bodies.is_current(rigid):
                rigid.body.velocity -= x, y
                rigid.body.angular_velocity -= spin
                bodies.pull(rigid.row)
                if np.allclose(bodies.poses.world[rigid.row], row, 0, 1e-6):  # but for rounding
                    bodies.poses.world[rigid.row] = row
                    bodies.put(rigid.row)


def _start(body: pymunk.Body, shift: list[float], pace: list[float]) -> None:
    body.velocity += pace[0], pace[1]
    body.angular_velocity += pace[2]
    if body.body_type == pymunk.Body.KINEMATIC:  # which the steps will bring back
        body.angle -= shift[2]
        body.position -= shift[0], shift[1]
        if body.space is not None:
            body.space.reindex_shapes_for_body(body)

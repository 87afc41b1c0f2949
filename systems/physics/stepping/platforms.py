"""Static and kinematic bodies that a game moves by their positions.

For the tick or the frame of its move, such a body has the velocity that the move stands for, so
that it carries its riders and knocks what is in its way.
"""

import contextlib
from collections.abc import Iterator

import numpy as np
import pymunk

from ....ecs.world import LARGEST
from ..space import Bodies, Trait

_JUMP = {pymunk.Body.STATIC: 600.0, pymunk.Body.KINEMATIC: 2000.0}
"""In px/s. A move is a jump if it is faster, and also differs from the last one by more."""


@contextlib.contextmanager
def moving_platforms(bodies: Bodies, dt: float, pixel: float) -> Iterator[None]:
    """Around the steps of a tick."""
    bodies.one_way.tick_seconds = dt
    state, moving = bodies.state, []
    shifts, last, state.shifts, state.paces = state.shifts, state.paces, {}, {}
    for entity in {**last, **shifts}:
        rigid, before = bodies.by_entity.get(entity), last.get(entity, [0.0] * 5)
        if rigid is None or rigid.body.body_type == pymunk.Body.DYNAMIC:
            continue
        *pace, is_felt, left = before
        if entity in shifts:
            *shift, time = shifts[entity]
            left = time or dt
            pace = [own / left for own in shift]
            lever = bodies.traits.item(rigid.row, Trait.LEVER)
            is_felt = float(not _is_jump(rigid.body, pace, before, shift[2], pixel, lever))
        elif left < 1e-9:
            continue
        state.paces[entity] = [*pace, is_felt, left - dt]
        if is_felt:
            bodies.pull(rigid.row)
            moving.append((rigid, pace, bodies.poses.world[rigid.row].copy()))
            _start(rigid.body, [own * dt for own in pace], pace)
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


def _is_jump(
    body: pymunk.Body, pace: list[float], last: list[float], turn: float, pixel: float, lever: float
) -> bool:
    lever *= body.body_type == pymunk.Body.STATIC  # a flipper may start at any speed
    gains = (np.subtract(pace, own) * (1, 1, lever) for own in (0, last[:3]))
    is_sudden = min(map(np.linalg.norm, gains)) > _JUMP[body.body_type] * pixel
    return bool(is_sudden or abs(turn) > np.pi / 2 or not max(map(abs, pace)) < LARGEST)


def _start(body: pymunk.Body, shift: list[float], pace: list[float]) -> None:
    body.velocity += pace[0], pace[1]
    body.angular_velocity += pace[2]
    if body.body_type == pymunk.Body.KINEMATIC:  # which the steps will bring back
        body.angle -= shift[2]
        body.position -= shift[0], shift[1]
        if body.space is not None:
            body.space.reindex_shapes_for_body(body)

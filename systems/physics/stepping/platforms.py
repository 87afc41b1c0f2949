"""Gives a velocity to static and kinematic bodies that a game moves by setting their positions.

To pymunk such a move is a jump, which carries no rider and knocks nothing away. So for the tick or
the frame of its move, the body gets the velocity that the move stands for. That is its *pace*: x, y
and spin.
"""

from typing import NamedTuple

import numpy as np
import pymunk

from ....ecs.world import LARGEST
from ...geometry import Floats
from ..space import Bodies, Rigid, Trait

_JUMP_SPEEDS = {pymunk.Body.STATIC: 600.0, pymunk.Body.KINEMATIC: 2000.0}
"""A move is a real jump if it is faster, in px/s, and also differs from the last one by more."""


class _Platform(NamedTuple):
    """A body that has been given a pace for the running tick."""

    rigid: Rigid
    pace: list[float]
    state: Floats
    """This is its row of the poses as the game left it."""


def start_platforms(bodies: Bodies, dt: float, pixel: float) -> list[_Platform]:
    """Turns the game's shifts into paces, and starts the bodies whose paces are not used up.

    It comes before the steps of a tick, and `stop_platforms` takes its result after them.
    """
    bodies.one_way.tick_seconds = dt
    state = bodies.state
    shifts = state.shifts
    last_paces = state.paces
    state.shifts = {}
    state.paces = {}
    platforms = []
    for entity in {**last_paces, **shifts}:
        rigid = bodies.by_entity.get(entity)
        if rigid is None or rigid.body.body_type == pymunk.Body.DYNAMIC:
            continue
        *pace, is_felt, seconds_left = last_paces.get(entity, [0.0] * 5)
        if entity in shifts:
            *shift, seconds = shifts[entity]
            seconds_left = seconds or dt
            last_pace = pace
            pace = [amount / seconds_left for amount in shift]
            lever = bodies.traits.item(rigid.row, Trait.LEVER)
            is_felt = float(not _is_jump(rigid.body, pace, last_pace, shift[2], pixel, lever))
        elif seconds_left < 1e-9:
            continue
        state.paces[entity] = [*pace, is_felt, seconds_left - dt]
        if is_felt:
            bodies.pull(rigid.row)
            platforms.append(_Platform(rigid, pace, bodies.poses.world[rigid.row].copy()))
            _start(rigid.body, pace, dt)
    return platforms


def stop_platforms(bodies: Bodies, platforms: list[_Platform]) -> None:
    """Takes their paces off the platforms that are still there."""
    for platform in platforms:
        if bodies.is_current(platform.rigid):
            _stop(bodies, platform)


def _is_jump(
    body: pymunk.Body,
    pace: list[float],
    last_pace: list[float],
    turn: float,
    pixel: float,
    lever: float,
) -> bool:
    """Returns whether a move is too sudden to stand for a velocity."""
    if body.body_type != pymunk.Body.STATIC:
        lever = 0.0  # a flipper may start to turn at any speed
    gains = (np.subtract(pace, earlier) * (1, 1, lever) for earlier in (0, last_pace))
    is_sudden = min(map(np.linalg.norm, gains)) > _JUMP_SPEEDS[body.body_type] * pixel
    return bool(is_sudden or abs(turn) > np.pi / 2 or not max(map(abs, pace)) < LARGEST)


def _start(body: pymunk.Body, pace: list[float], dt: float) -> None:
    x, y, spin = pace
    body.velocity += x, y
    body.angular_velocity += spin
    if body.body_type == pymunk.Body.KINEMATIC:
        # The steps will move it, so it starts as far back as they will take it.
        body.angle -= spin * dt
        body.position -= x * dt, y * dt
        if body.space is not None:
            body.space.reindex_shapes_for_body(body)


def _stop(bodies: Bodies, platform: _Platform) -> None:
    """Takes the pace off a body again, and undoes the rounding of its pose."""
    rigid = platform.rigid
    x, y, spin = platform.pace
    rigid.body.velocity -= x, y
    rigid.body.angular_velocity -= spin
    bodies.pull(rigid.row)
    if np.allclose(bodies.poses.world[rigid.row], platform.state, rtol=0, atol=1e-6):
        bodies.poses.world[rigid.row] = platform.state
        bodies.put(rigid.row)

"""Worlds that several benchmarks share."""

from typing import Any

import pymunk

from shardkit import Engine

DT = 1 / 60
SIDE = 12
_ROWS = 20


def pile(count: int, ticks: int = 90, **fields: Any) -> Engine:
    """Boxes laid like bricks, up to twenty deep, in a pit, so many ticks later. None sleeps."""
    engine, columns = Engine(), max(count // _ROWS, 25)
    engine.physics.space.sleep_time_threshold = float("inf")
    width = (columns + 1) * (SIDE + 1)
    for x, y, size in (
        (width / 2, 20, (width + 80, 40)),
        (-20, -200, (40, 400)),
        (width + 20, -200, (40, 400)),
    ):
        engine.spawn(transform={"position": (x, y)}, shape={"box": size}, body={"type": "static"})
    with engine.batch():
        for index in range(count):
            row, column = divmod(index, columns)
            place = (column + 0.75 + row % 2 / 2) * (SIDE + 1), -(row + 0.5) * (SIDE + 0.2)
            engine.spawn(
                transform={"position": place}, shape={"box": (SIDE, SIDE)}, body={}, **fields
            )
    engine.step(ticks)
    return engine


def empty_like(model: pymunk.Space) -> pymunk.Space:
    space = pymunk.Space()
    for name in ("gravity", "iterations", "solver_mode", "sleep_time_threshold", "collision_slop"):
        setattr(space, name, getattr(model, name))
    return space


def twin(engine: Engine) -> pymunk.Space:
    """The same bodies, shapes and settings in bare pymunk."""
    space = empty_like(engine.physics.space)
    for body in engine.physics.space.bodies:
        add_copy(space, describe(body))
    return space


def describe(body: pymunk.Body) -> tuple[Any, ...]:
    shapes = [(shape.get_vertices(), shape.friction, shape.elasticity) for shape in body.shapes]
    motion = body.position, body.angle, body.velocity, body.angular_velocity
    return body.body_type, body.mass, body.moment, motion, shapes


def add_copy(space: pymunk.Space, description: tuple[Any, ...]) -> None:
    body_type, mass, moment, motion, shapes = description
    body, made = pymunk.Body(mass, moment, body_type), []
    body.position, body.angle, body.velocity, body.angular_velocity = motion
    for corners, friction, elasticity in shapes:
        made.append(shape := pymunk.Poly(body, corners))
        shape.friction, shape.elasticity = friction, elasticity
    space.add(body, *made)

"""Worlds that several benchmarks share."""

from typing import Any

from shardkit import Engine

SIDE = 12
_ROWS = 10


def pile(count: int, awake: bool = True, **fields: Any) -> Engine:
    """Boxes laid like bricks, ten deep, in a pit. They have settled."""
    engine, columns = Engine(), count // _ROWS
    if awake:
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
    engine.step(90)
    return engine

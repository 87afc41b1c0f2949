"""What it costs that loose things feel load, and that a pane cracks where it is struck."""

from collections.abc import Callable, Iterator

import numpy as np

from shardkit import Engine

from . import by_hand
from .measuring import Result, Size, in_turn, repeated, require

_BATCH = 6
"""Ticks in each time, since stress is not looked at in all of them."""


def crates(count: int, material: str, stress: bool, may_sleep: bool) -> Engine:
    """Five deep, on a floor."""
    engine = Engine()
    if not may_sleep:
        engine.physics.space.sleep_time_threshold = float("inf")
    floor = {"box": (count * 30, 40)}
    engine.spawn(transform={"position": (0, 20)}, shape=floor, body={"type": "static"})
    for index in range(count):
        place = index // 5 * 44, -20 - index % 5 * 40
        breakable = {"material": material, "chunks": 20, "stress": stress}
        engine.spawn(transform={"position": place}, shape={"box": (40, 40)}, destructible=breakable)
    engine.step(120 + 9 * count * may_sleep)
    return engine


def piles(size: Size, material: str, may_sleep: bool, target: float) -> Result:
    count = size.of(200, 10)
    engines = [crates(count, material, stress, may_sleep) for stress in (True, False)]
    steps = (lambda engine=engine: engine.step(_BATCH) for engine in engines)
    times = np.divide(in_turn(size.rounds(100), *repeated(*steps)), _BATCH).tolist()
    require(not engines[0].destruction.splits, "nothing breaks")
    how = "asleep" if may_sleep else "awake"
    case = f"a tick of {count:,} loose {material} things of 20 chunks with stress, {how}"
    return Result(case, "without stress", *times, target)


def panes(size: Size) -> Result:
    count, counts = size.of(80, 30), {}

    def trial(pattern: str) -> Callable[[], object]:
        engine, screen = Engine(), by_hand.new_screen()
        engine.particles.enabled = False
        glass = {"material": "glass", "pattern": pattern, "chunks": count, "anchor": "bottom"}
        pane = engine.spawn(
            transform={"position": (640, 360)}, shape={"box": (300, 300)}, destructible=glass
        )
        engine.step()
        engine.draw(screen)

        def work() -> None:
            engine.destruction.shatter(pane)
            engine.step()
            engine.draw(screen)
            counts[pattern] = engine.physics.body_count

        return work

    times = in_turn(size.rounds(30), lambda: trial("impact"), lambda: trial("radial"))
    require(abs(counts["impact"] / counts["radial"] - 1) < 0.25, "the shards are as many")
    case = f"cracking a pane into {count} shards, ticked and drawn"
    return Result(case, "shattering one that was cut beforehand", *times, 2)


def run(size: Size) -> Iterator[Result]:
    yield piles(size, "wood", False, 1.5)
    yield piles(size, "stone", False, 1.5)
    yield piles(size, "wood", True, 1.1)
    yield panes(size)

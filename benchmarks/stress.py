"""What stress costs: nothing at rest, and a bounded amount in a collapse."""

import time
from collections.abc import Iterator

from shardkit import Engine

from .measuring import Result, Size, in_turn, require


def tower(chunks: int, stress: bool) -> Engine:
    engine = Engine()
    engine.particles.enabled = False
    engine.spawn(
        transform={"position": (0, 450)}, shape={"box": (9000, 100)}, body={"type": "static"}
    )
    engine.spawn(
        shape={"box": (200, 800)},
        destructible={
            "material": "stone",
            "pattern": "bricks",
            "chunks": chunks,
            "anchor": "bottom",
            "stress": stress,
        },
    )
    engine.step(20)
    return engine


def worst_tick_of_a_collapse(chunks: int) -> float:
    engine, worst = tower(chunks, stress=True), 0.0
    engine.destruction.carve((100, 380), 110)
    engine.step()
    for _ in range(900):
        start = time.perf_counter()
        engine.step()
        worst = max(worst, (time.perf_counter() - start) * 1000)
        if engine.destruction.integrity(2) < 0.5 or engine.get("2/body.type") == "dynamic":
            return worst
    require(False, "the tower comes down")
    return worst


def run(size: Size) -> Iterator[Result]:
    small, large, rounds = size.of(1000, 100), size.of(10_000, 500), 1 if size.quick else 3
    stressed, plain = tower(large, stress=True), tower(large, stress=False)
    times = in_turn(rounds * 100, lambda: stressed.step, lambda: plain.step)
    yield Result(f"a tick of {large:,} chunks at rest under stress", "without stress", *times)
    worsts = [
        (worst_tick_of_a_collapse(large), worst_tick_of_a_collapse(small)) for _ in range(rounds)
    ]
    case = f"the worst tick while {large:,} chunks give way"
    yield Result(case, f"the same of {small:,}", *map(list, zip(*worsts, strict=True)))

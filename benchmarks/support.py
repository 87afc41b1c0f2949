"""What it costs that things stand on each other, beside the same world with no such care."""

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from shardkit import Engine

from .measuring import Result, Size, in_turn, repeated, require

_TILE = 16
_LEGEND = {1: {}, 2: {"destructible": {"material": "dirt", "chunks": 4}}}


def _town(towers: int, anchor_to: str) -> Engine:
    """Returns ground with towers on it from x = 0 on, and a bare stretch before that."""
    engine = Engine()
    engine.particles.enabled = False
    width = 30 * towers + 4000
    dirt = {"material": "dirt", "anchor": "bottom", "chunks": 1000}
    middle = {"position": (width / 2 - 4000, 100)}
    engine.spawn(transform=middle, shape={"box": (width, 200)}, destructible=dirt)
    stone = {"material": "stone", "anchor": "bottom", "anchor_to": anchor_to, "chunks": 4}
    for number in range(towers):
        place = {"position": (15 + 30 * number, -30)}
        engine.spawn(transform=place, shape={"box": (20, 60)}, destructible=stone)
    engine.step(5)
    return engine


def _anchored_things(size: Size) -> Iterator[Result]:
    towers = size.of(1000, 20)
    engines = [_town(towers, anchor_to) for anchor_to in ("matter", "world")]
    baseline = "with `anchor_to: world`"
    times = in_turn(size.rounds(2000), *repeated(*(engine.step for engine in engines)))
    yield Result(f"a tick of {towers:,} anchored things at rest", baseline, *times, 1.1)

    def crater(engine: Engine, places: Iterator[int]) -> Callable[[], object]:
        engine.destruction.carve((next(places), 0), 20)
        return engine.step

    trials = (functools.partial(crater, engine, itertools.count(-3900, 60)) for engine in engines)
    times = in_turn(size.rounds(60), *trials)
    require(engines[0].physics.body_count == engines[1].physics.body_count, "nothing fell")
    yield Result("a crater under none of them", baseline, *times, 1.1)


def _mine(side: int) -> tuple[Engine, int]:
    """Returns a square map of ground with many small caves, and a tree on every fifth column."""
    cells = np.full((side, side), 2)
    cells[:8] = 0
    cells[10::4, 1::3] = 0
    cells[4:8, 2::5] = 2
    cells[4, np.arange(side) % 5 % 4 > 0] = 2
    cells[-1] = 1
    engine = Engine()
    engine.particles.enabled = False
    tiles = engine.add_tiles(cells, _TILE, _LEGEND, collapse=True)
    engine.step(5)
    return engine, tiles


def _tiles(size: Size) -> Iterator[Result]:
    sides = (40, 20) if size.quick else (1000, 100)
    mines = list(map(_mine, sides))

    def removal(
        engine: Engine, tiles: int, row: int, columns: Iterator[int]
    ) -> Callable[[], object]:
        column = next(columns)
        return lambda: (engine.set_tile(tiles, column, row, None), engine.step())

    for case, row in (("frees nothing", 12), ("drops a tree of five", 7)):
        trials = (functools.partial(removal, *mine, row, itertools.count(2, 5)) for mine in mines)
        times = in_turn(size.rounds(19), *trials)
        require(len({engine.physics.body_count for engine, _ in mines}) == 1, "as many fell")
        yield Result(
            f"removing one of {sides[0] ** 2:,} tiles, which {case}",
            f"one of {sides[1] ** 2:,}",
            *times,
            2,
        )


def run(size: Size) -> Iterator[Result]:
    yield from _anchored_things(size)
    if size.scale == 1:
        yield from _tiles(size)

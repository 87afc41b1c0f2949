"""The tick in which things break, and the frame after it."""

import gc
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np
import pygame
import pymunk

from shardkit import Camera, Engine

from .measuring import Result, Size, Trial, in_turn, require
from .scenery import add_copy, describe

_BRICK = 8


def crates(count: int) -> Engine:
    """With the order to shatter them all queued."""
    engine = Engine(settings={"gravity": (0, 0)})
    ids = [
        engine.spawn(
            transform={"position": (index % 40 * 100, index // 40 * 100)},
            shape={"box": (64, 64)},
            destructible={"material": "wood", "chunks": 20},
        )
        for index in range(count)
    ]
    engine.step(61)
    for entity in ids:
        engine.destruction.shatter(entity)
    return engine


def shattering(count: int, rounds: int) -> Result:
    broken = crates(count)
    broken.step()
    pieces = [describe(body) for body in broken.physics.space.bodies]
    require(len(pieces) == 20 * count, "each crate breaks into 20")

    def ours() -> Callable[[], object]:
        engine = crates(count)
        gc.collect()
        return lambda: (engine.step(), engine)

    def bare() -> Callable[[], object]:
        space = pymunk.Space()
        gc.collect()
        return lambda: ([add_copy(space, each) for each in pieces], space)

    case = f"the tick in which {count:,} crates break into {len(pieces):,} pieces"
    return Result(
        case, "making those bodies and shapes in pymunk", *in_turn(rounds, ours, bare), 2.5
    )


def wall_hits(chunks: int) -> Trial:
    """Each is at a fresh place in the same corner of the wall, which is all that is in view."""
    side = round(math.sqrt(chunks)) * _BRICK
    surface, camera = pygame.Surface((240, 240), depth=32), Camera((120, 120))
    queue: list[tuple[Engine, tuple[int, int]]] = []

    def trial() -> Callable[[], object]:
        if not queue:
            engine = Engine(settings={"gravity": (0, 0)})
            engine.spawn(
                transform={"position": (side / 2, side / 2)},
                shape={"box": (side, side)},
                destructible={
                    "material": "stone",
                    "pattern": "grid",
                    "chunks": chunks,
                    "anchor": "bottom",
                },
            )
            engine.step(61)
            engine.draw(surface, camera)
            places = list(itertools.product(range(20, min(side, 240) - 20, 40), repeat=2))
            np.random.default_rng(0).shuffle(places)
            queue.extend((engine, place) for place in places)
        engine, place = queue.pop()
        before = engine.physics.body_count

        def hit() -> None:
            engine.destruction.explode(place, 14)
            engine.step()
            engine.draw(surface, camera)
            require(0 < engine.physics.body_count - before < 15, "a few chunks come free")

        return hit

    return trial


def run(size: Size) -> Iterator[Result]:
    yield shattering(size.of(20, 2), size.rounds(30))
    many, few = size.of(10_000, 400), 100 if size.quick else 1000
    case = f"a small hit on a wall of {many:,} chunks, ticked and drawn"
    yield Result(
        case,
        f"the same on {few:,}",
        *in_turn(2 if size.quick else 75, wall_hits(many), wall_hits(few)),
        2,
    )

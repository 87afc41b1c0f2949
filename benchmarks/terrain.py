"""A crater costs the same after a thousand as after one."""

from collections.abc import Callable, Iterator

import numpy as np
import pygame

from shardkit import Camera, Engine

from .measuring import Result, Size, in_turn, require

RADIUS = 25


class Terrain:
    def __init__(self, width: int, height: int, chunks: int) -> None:
        self.engine, self.size = Engine(), (width, height)
        self.engine.particles.enabled = False
        self.land = self.engine.spawn(
            transform={"position": (width / 2, height / 2)},
            shape={"box": self.size},
            destructible={
                "material": "dirt",
                "chunks": chunks,
                "anchor": "bottom",
                "islands": "stay",
            },
        )
        self.random = np.random.default_rng(0)
        self.surface = pygame.Surface((640, 360), depth=32)

    def crater(self) -> Callable[[], object]:
        """Somewhere solid, and already in view."""
        engine = self.engine
        while not engine.physics.near(point := (self.random.random(2) * self.size).tolist(), 0):
            pass
        engine.draw(self.surface, camera := Camera(point))

        def work() -> None:
            engine.destruction.carve(point, RADIUS)
            engine.step()
            engine.draw(self.surface, camera)
            require(not engine.physics.near(point, RADIUS * 0.99), "the crater is empty")

        return work

    def dig(self, count: int) -> None:
        for point in self.random.random((count, 2)) * self.size:
            self.engine.destruction.carve(point, RADIUS)
            self.engine.step()


def run(size: Size) -> Iterator[Result]:
    extent, craters = (size.of(4000, 800), 300 if size.quick else 1000), 10 if size.quick else 1000
    for chunks in (12,) if size.quick else (size.of(12, 0), size.of(2000, 0)):
        worn = Terrain(*extent, chunks)
        worn.dig(craters)
        fresh: list[Terrain] = []

        def after_one(fresh: list[Terrain] = fresh, chunks: int = chunks) -> Callable[[], object]:
            if len(fresh) % 5 == 0:
                fresh[:] = [Terrain(*extent, chunks)]
                fresh[0].dig(1)
            else:
                fresh.append(fresh[0])
            return fresh[0].crater()

        case = f"a crater, ticked and drawn, after {craters:,} in terrain of {chunks:,} chunks"
        yield Result(case, "after 1 to 5", *in_turn(size.rounds(60) * 2, worn.crater, after_one), 2)

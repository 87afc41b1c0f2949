"""Seeded games in which ground is dug, filled, mended, fused and left to crumble."""

import contextlib
import random

import pygame
from bitmap_terrain import SIZE, random_area
from props import block

import shardkit as sk

_TURF = {
    "prefab": "dirt",
    "top": {"color": "forestgreen", "width": 6},
    "rim": {"color": "tan", "width": 3},
}


class DiggingGame:
    """Areas are used again and again, since edges that all but coincide are what GEOS fails on."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.engine = engine = sk.Engine(settings={"seed": seed, "bounds": (-400, -400, 800, 600)})
        engine.particles.enabled = False
        engine.define("materials", {"turf": _TURF})
        skyline = [(x, chance.uniform(50, 130)) for x in range(0, 361, 60)]
        self.land = engine.spawn(
            transform={"angle": chance.choice((0, 0, 0, 7))},
            shape={"polygon": [(0, 260), *skyline, (360, 260)]},
            destructible={
                "material": "turf",
                "pattern": chance.choice(("voronoi", "voronoi", "grid", "bricks")),
                "chunks": chance.choice((8, 30, 80)),
                "anchor": "bottom",
                "islands": chance.choice(("crumble", "crumble", "crumble", "stay", "drop")),
                "back_wall": 0.5,
                "regions": [{"circle": 25, "at": (180, 190), "material": "stone"}],
            },
        )
        engine.add_walls([pygame.Rect(-400, 310, 1200, 40)])
        self._areas = [random_area(chance)[0] for _ in range(4)]
        self._screen = pygame.Surface(SIZE)

    def play(self):
        """Makes one random call, lets a few ticks pass, and sometimes draws."""
        moves = [self._dig, self._tunnel, self._fill, self._fill, self._repair]
        moves += [self._explode, self._slice, self._fuse, self._carve]
        if self.engine.exists(self.land):
            self.chance.choice(moves)()
        self.engine.step(self.chance.choice((1, 1, 4, 15)))
        if self.chance.random() < 0.1:
            self.engine.draw(self._screen)

    def _area(self):
        if self.chance.random() < 0.4:
            self._areas.append(random_area(self.chance)[0])
        return self.chance.choice(self._areas[-4:])

    def _point(self):
        return self.chance.randrange(0, 360, 4), self.chance.randrange(60, 240, 4)

    def _dig(self):
        self.engine.destruction.carve_area(self._area(), power=self.chance.choice((None, 2)))

    def _carve(self):
        self.engine.destruction.carve(self._point(), self.chance.choice((8, 20)))

    def _tunnel(self):
        left, top = self._point()
        self._areas.append(pygame.Rect(left - 120, top, 240, self.chance.choice((8, 20))))
        self.engine.destruction.carve_area(self._areas[-1])

    def _fill(self):
        material = self.chance.choice((None, None, "dirt", "stone"))
        self.engine.destruction.fill(self._area(), self.land, material)

    def _repair(self):
        area = self._area() if self.chance.random() < 0.8 else None
        self.engine.destruction.repair(self.land, area)

    def _explode(self):
        self.engine.destruction.explode(self._point(), radius=40, impulse=200)

    def _slice(self):
        start, end = self._point(), self._point()
        if start != end:
            self.engine.destruction.slice(start, end)

    def _fuse(self):
        crate = block(self.engine, self._point(), (40, 24), chunks=4)
        with contextlib.suppress(sk.SceneError):  # it does not touch, or lies wholly inside
            self.engine.destruction.fuse(self.land, crate)

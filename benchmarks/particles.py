"""100,000 particles, updated and drawn as points."""

from collections.abc import Iterator

import numpy as np
import pygame

from shardkit import Engine

from .measuring import Result, Size, in_turn, require

SIZE, DT, LIFE = (1280, 720), 1 / 60, 2.0
ORIGIN, VELOCITY, SPREAD, GRAVITY = (640, 700), (0, -800), (120, 80), 900
COLORS = (255, 240, 160), (200, 40, 20)


class BareFountain:
    """As a competent user would write it: float32 columns, and the dead reborn in place."""

    def __init__(self, count: int, surface: pygame.Surface) -> None:
        self.surface, self.random = surface, np.random.default_rng(0)
        self.x, self.y, self.vx, self.vy = np.zeros((4, count), np.float32)
        self.age = np.linspace(0, LIFE, count, dtype=np.float32)
        shades = np.linspace(*COLORS, 32).astype(int).tolist()
        self.palette = np.array([surface.map_rgb(shade) for shade in shades], np.uint32)

    def frame(self) -> None:
        self.age += DT
        dead = np.flatnonzero(self.age >= LIFE)
        self.age[dead] = 0
        self.x[dead], self.y[dead] = ORIGIN
        self.vx[dead], self.vy[dead] = self.random.normal(VELOCITY, SPREAD, (len(dead), 2)).T
        self.vy += GRAVITY * DT
        self.x += self.vx * DT
        self.y += self.vy * DT
        seen = (self.x >= 0) & (self.x < SIZE[0]) & (self.y >= 0) & (self.y < SIZE[1])
        colors = self.palette[(self.age[seen] * (31 / LIFE)).astype(np.intp)]
        pixels = pygame.surfarray.pixels2d(self.surface)
        pixels[self.x[seen].astype(np.intp), self.y[seen].astype(np.intp)] = colors


def fountain(count: int, **look: object) -> Engine:
    engine = Engine()
    engine.spawn(
        transform={"position": ORIGIN},
        emitter={"rate": count / LIFE, "velocity": VELOCITY, "velocity_spread": SPREAD},
        particles={"lifetime": LIFE, "colors": COLORS, "cap": count, **look},
    )
    return engine


def lit(surface: pygame.Surface) -> int:
    return int(np.count_nonzero(pygame.surfarray.pixels2d(surface)))


def compare(count: int, name: str, target: float | None, rounds: int, **look: object) -> Result:
    screen, bare_screen = pygame.Surface(SIZE, depth=32), pygame.Surface(SIZE, depth=32)
    engine, bare = fountain(count, **look), BareFountain(count, bare_screen)

    def engine_frame() -> None:
        engine.step()
        engine.draw(screen)

    trials = (
        lambda: (screen.fill(0), engine_frame)[1],
        lambda: (bare_screen.fill(0), bare.frame)[1],
    )
    in_turn(130, *trials)
    times = in_turn(rounds, *trials)
    require(abs(lit(screen) / lit(bare_screen) - 1) < 0.05, "as many pixels are lit")
    return Result(f"{count:,} particles, a tick and {name}", "bare numpy, opaque", *times, target)


def run(size: Size) -> Iterator[Result]:
    count, rounds = size.of(100_000, 5000), size.rounds(300)
    yield compare(count, "opaque points", 2, rounds)
    yield compare(count, "points that fade", None, rounds, alphas=(1, 0.3))
    yield compare(count, "additive points", None, rounds, additive=True)

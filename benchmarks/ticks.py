"""What a tick and a frame add to pymunk's own step."""

import math
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pygame
import pymunk

from shardkit import Body, Camera, Engine

from .measuring import Result, Size, in_turn, repeated, require
from .scenery import DT, SIDE, pile, twin

_BREAKABLE = {"destructible": {"material": "wood", "chunks": 4}}
_CHUNKS = 13


def middle(space: pymunk.Space) -> np.ndarray:
    return np.mean([body.position for body in space.bodies], axis=0)


class BareGame:
    """Impacts by a `post_solve` callback, and a rotated copy of the texture for each piece."""

    def __init__(self, space: pymunk.Space, texture: pygame.Surface, camera: Camera) -> None:
        self.space, self.texture, self.shift = space, texture, camera.shift
        self.surface = pygame.Surface(camera.size, depth=32)
        self.pieces = [body for body in space.bodies if body.body_type == pymunk.Body.DYNAMIC]
        self.blows: list[float] = []
        space.on_collision(post_solve=self.note)

    def note(self, arbiter: pymunk.Arbiter, *_: object) -> None:
        if arbiter.is_first_contact and arbiter.total_ke > 4e5:
            self.blows.append(arbiter.total_ke)

    def frame(self) -> None:
        self.space.step(DT)
        (left, top), (width, height), blits = self.shift, self.surface.get_size(), []
        for body in self.pieces:
            x, y = body.position
            if -SIDE < x + left < width + SIDE and -SIDE < y + top < height + SIDE:
                image = pygame.transform.rotate(self.texture, -math.degrees(body.angle))
                blits.append((image, image.get_rect(center=(x + left, y + top))))
        self.surface.blits(blits, False)


def drawn(
    case: str,
    engine: Engine,
    space: pymunk.Space,
    texture: pygame.Surface,
    rounds: int,
    target: float | None,
) -> Result:
    camera = Camera((650, -200), size=(1300, 720))
    bare, surface = BareGame(space, texture, camera), pygame.Surface(camera.size, depth=32)

    def frame() -> None:
        engine.step()
        engine.draw(surface, camera)

    trials = lambda: (surface.fill(0), frame)[1], lambda: (bare.surface.fill(0), bare.frame)[1]
    in_turn(min(rounds * 5, 60), *trials)
    times = in_turn(rounds, *trials)
    pixels, bare_pixels = (
        np.count_nonzero(pygame.surfarray.array_blue(s) == 7) for s in (surface, bare.surface)
    )
    require(abs(pixels / bare_pixels - 1) < 0.1, "as many pixels are drawn")
    return Result(case, "`post_solve`, and rotate-and-blit", *times, target)


def whirl(count: int, **fields: object) -> Engine:
    engine = Engine(settings={"gravity": (0, 0)})
    for index in range(count):
        place = index // 36 * 19 + 10, index % 36 * 19 - 540
        body = {"angular_velocity": 360}
        engine.spawn(
            transform={"position": place}, shape={"box": (SIDE, SIDE)}, body=body, **fields
        )
    engine.step(61)
    return engine


def rubble(count: int) -> Engine:
    """Spinning blocks of stone that have just been shattered above the ground. None will sleep."""
    engine, random = Engine(), np.random.default_rng(1)
    engine.physics.space.sleep_time_threshold = float("inf")
    engine.particles.enabled = False  # since the bare Space throws no dust
    ground = {"transform": {"position": (0, 650)}, "shape": {"box": (30 * count + 2000, 100)}}
    engine.spawn(body={"type": "static"}, **ground)
    engine.step(61)  # past the solver's warm-up
    for index in range(count // _CHUNKS):
        column, row = divmod(index, 5)
        block = engine.spawn(
            transform={"position": (column * 75, 500 - row * 90), "angle": random.uniform(0, 90)},
            shape={"box": (56, 56)},
            body={"angular_velocity": random.uniform(-300, 300)},
            destructible={"material": "stone", "chunks": _CHUNKS},
        )
        engine.destruction.shatter(block, speed=120)
    engine.step(2)
    return engine


def tumbling(size: Size) -> Result:
    """The pieces fall, land on each other and come to lie in a heap, in two and a half seconds."""
    count = size.of(130, 26)
    ours, bare = [], []
    for _ in range(size.rounds(5)):
        engine = rubble(count)
        space = twin(engine)
        require(len(space.bodies) > 0.9 * count, "every piece has a body")
        times = in_turn(150, *repeated(engine.step, partial(space.step, DT)))
        apart = np.abs(middle(space) - middle(engine.physics.space))
        require(apart[1] < 10, "the heaps lie alike")
        ours += times[0]
        bare += times[1]
    case = f"a tick of {count:,} awake breakable pieces that tumble into a heap"
    return Result(case, "bare `space.step`", ours, bare, 5)


def idle_world(count: int) -> Engine:
    """Static slabs, with a sleeping crate on each."""
    engine = Engine()
    for index in range(count // 2):
        x, y = index % 300 * 40, index // 300 * 80
        engine.spawn(
            transform={"position": (x, y)}, shape={"box": (30, 10)}, body={"type": "static"}
        )
        engine.spawn(transform={"position": (x, y - 11)}, shape={"box": (SIDE, SIDE)}, **_BREAKABLE)
    engine.step(100 + count // 300)
    require(all(engine.physics.body(e).is_sleeping for e in engine.entities()[1::2]), "all sleep")
    engine.step(5 + count // 400)  # asking for a body has it watched again
    return engine


def overheads(engines: list[Engine], rounds: int) -> list[list[float]]:
    """Each tick's time without that of a step of its Space."""
    times: list[list[float]] = [[] for _ in engines]
    for _ in range(rounds):
        for engine, engine_times in zip(engines, times, strict=True):
            space, start = engine.physics.space, time.perf_counter()
            engine.step()
            between = time.perf_counter()
            space.step(DT)
            engine_times.append((2 * between - start - time.perf_counter()) * 1000)
    return times


def run(size: Size) -> Iterator[Result]:
    yield tumbling(size)
    count, rounds = size.of(2000, 100), size.rounds(300)
    texture = pygame.Surface((SIDE, SIDE), pygame.SRCALPHA)
    for x, y in np.ndindex(SIDE, SIDE):
        texture.set_at((x, y), (150 + 8 * x, 90 + 8 * y, 7))
    fields = _BREAKABLE | {"sprite": {"image": texture}}
    engine = pile(count, ticks=0, **fields)  # so that both Spaces have the same past
    space = twin(engine)
    trials = repeated(engine.step, lambda: space.step(DT))
    in_turn(120, *trials)
    times = in_turn(rounds, *trials)
    apart = np.abs(middle(space) - middle(engine.physics.space))
    require(apart[0] < 3 * size.scale and apart[1] < 3, "the piles lie alike")
    require(not any(body.is_sleeping for body in engine.physics.space.bodies), "all are awake")
    yield Result(
        f"a tick of {count:,} awake breakable pieces in a pile", "bare `space.step`", *times, 1.3
    )
    yield drawn(
        f"a tick of a pile of {count:,} textured pieces, drawn", engine, space, texture, rounds, 0.5
    )
    engine = whirl(count, **fields)
    yield drawn(
        f"a tick of {count:,} textured pieces that spin, drawn",
        engine,
        twin(engine),
        texture,
        rounds,
        None,
    )

    many, few = size.of(10_000, 400), 100
    engines = [idle_world(many), idle_world(few)]
    case = f"an idle tick of {many:,} static or sleeping, less `space.step`"
    yield Result(case, f"the same of {few}", *overheads(engines, rounds), 2)
    for engine in engines:
        flier = engine.spawn(transform={"position": (-99, 0)}, body={})
        engine.component(flier, Body).velocity = (0, -9e3)
    case = f"a tick with one body in flight among {many:,} at rest, less `space.step`"
    yield Result(case, f"the same among {few}", *overheads(engines, rounds), 1.6)

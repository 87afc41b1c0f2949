"""What forces, water and fire cost, beside the same world without them."""

from collections.abc import Callable, Iterator

import numpy as np
import pygame

from shardkit import Camera, Engine

from .measuring import Result, Size, in_turn, repeated, require

_SURFACE = 0


def _crates(count: int, **more: object) -> Engine:
    """Returns a row of tilted crates at the height of the surface, far enough apart not to meet."""
    engine = Engine()
    engine.particles.enabled = False
    for number in range(count):
        place = {"position": (60 * number, _SURFACE), "angle": 7 * number}
        engine.spawn(transform=place, shape={"box": (30, 20)}, body={"material": "wood"})
    if more:
        middle = {"position": (30 * count, _SURFACE + 50_000)}
        engine.spawn(transform=middle, shape={"box": (60 * count + 200, 100_000)}, **more)
    return engine


def _pushed_bodies(size: Size) -> Iterator[Result]:
    count = size.of(200, 10)
    wind = {"force_zone": {}, "directional": {"acceleration": (5, 0)}}
    for case, keys in (("floating", {"water": {}}), ("in a force zone", wind)):
        times: list[list[float]] = [[], []]
        for _ in range(size.rounds(8)):  # Each lasts under a second, in which all are awake.
            engines = _crates(count, **keys), _crates(count)
            for engine in engines:
                engine.step(3)
            found = in_turn(45, *repeated(*(engine.step for engine in engines)))
            require(not any(engines[0].physics.bodies_in().asleep), "all were awake")
            times = [old + new for old, new in zip(times, found, strict=True)]
        yield Result(f"a tick of {count:,} bodies {case}", "in free fall", *times, 2)


def _by_numpy(depths: np.ndarray, width: float) -> Callable[[], None]:
    """Returns a tick of the same equations, on one layer between two walls, in as many steps."""
    speeds = np.zeros(len(depths) + 1)
    dt = 1 / 240

    def tick() -> None:
        for _ in range(4):
            inner = speeds[1:-1]
            fluxes = np.zeros(len(speeds))
            fluxes[1:-1] = np.where(inner > 0, depths[:-1], depths[1:]) * inner
            depths[:] = np.maximum(depths - np.diff(fluxes) * (dt / width), 0)
            means = np.maximum((depths[:-1] + depths[1:]) / 2, 0.1)
            through = (fluxes[:-1] + fluxes[1:]) / 2
            changes = np.diff(speeds)
            carried = np.maximum(through[:-1], 0) * changes[:-1]
            carried += np.minimum(through[1:], 0) * changes[1:]
            inner -= (900 * np.diff(depths) + carried / means) * (dt / width)
            inner /= 1 + abs(inner) / means * (0.008 * dt)
            inner[:] = inner.clip(-960, 960) * (means > 0.1)

    return tick


def _basin(width: int, **water: object) -> Engine:
    engine = Engine()
    engine.particles.enabled = False
    engine.add_walls([(-50, -400, 50, 450), (0, 0, width, 50), (width, -400, 50, 450)])
    if water:
        engine.spawn(water={"flows": True}, **water)
    return engine


def _flowing_water(size: Size) -> Iterator[Result]:
    width = size.of(4000, 400)
    engine = _basin(width, shape={"polygon": [(0, 0), (0, -200), (width, -40), (width, 0)]})
    engine.step(5)
    by_numpy = _by_numpy(np.linspace(200, 40, width // 8), 8)
    times = in_turn(size.rounds(300), *repeated(engine.step, by_numpy))
    require(engine.get("shardkit_flood.calm_for") == 0, "the water moved")
    yield Result(f"a tick of flowing water {width:,} px wide", "numpy, on one layer", *times, 3)


def _still_lake(size: Size) -> Iterator[Result]:
    width = size.of(4000, 400)
    lake = {"shape": {"box": (width, 100)}, "transform": {"position": (width / 2, -50)}}
    engines = _basin(width, **lake), _basin(width)
    for engine in engines:
        for x in range(50, width, 80):
            place = {"position": (x, -100 if engine is engines[0] else -10)}
            engine.spawn(transform=place, shape={"box": (40, 20)}, body={"material": "wood"})
        engine.step(400)
        require(all(engine.physics.bodies_in().asleep), "all were asleep")
    times = in_turn(size.rounds(3000), *repeated(*(engine.step for engine in engines)))
    yield Result("a tick of that lake at rest, with crates afloat", "with no water", *times, 1.1)


def _timber(things: int, chunks: int) -> Engine:
    """Returns wooden things that burn for so long that they go through one stage in the run."""
    engine = Engine()
    engine.define("materials", {"wood": {"burn_time": 12}})
    side = 20 * chunks**0.5
    in_a_row = int(1200 // (side + 30))
    for number in range(things):
        row, column = divmod(number, in_a_row)
        place = {
            "position": (40 + side / 2 + column * (side + 30), 700 - (row + 0.5) * (side + 60))
        }
        wood = {"material": "wood", "chunks": chunks, "anchor": "bottom"}
        engine.spawn(transform=place, shape={"box": (side, side)}, destructible=wood)
    return engine


def _fire(size: Size) -> Iterator[Result]:
    chunks = size.of(300, 20)
    screen = pygame.display.get_surface()
    camera = Camera((640, 360))
    for things in (1, chunks // 10):
        lit, unlit = _timber(things, chunks // things), _timber(things, chunks // things)
        lit.fire.ignite((640, 360), 1e5)
        for engine in lit, unlit:
            engine.step(120)
            engine.draw(screen, camera)

        def frame(engine: Engine) -> Callable[[], object]:
            return lambda: (engine.step(), screen.fill("black"), engine.draw(screen, camera))

        def frame_with_as_many(lit: Engine = lit, unlit: Engine = unlit) -> Callable[[], object]:
            copies = unlit.particles.prepare(lit.particles.save())
            copies()
            return frame(unlit)

        rounds = 2 if size.quick else 400
        times = in_turn(rounds, lambda lit=lit: frame(lit), frame_with_as_many)
        require(all(lit.fire.burning(each) > 0.99 for each in lit.entities()), "all burnt")
        case = f"a frame with {chunks:,} burning chunks, in {things} thing" + "s" * (things > 1)
        yield Result(case, "unlit, with as many particles", *times, 1.5)
        means = ([float(np.mean(each))] for each in times)
        yield Result("the mean of those frames", "likewise", *means, 1.5)


def run(size: Size) -> Iterator[Result]:
    yield from _pushed_bodies(size)
    yield from _flowing_water(size)
    yield from _still_lake(size)
    yield from _fire(size)

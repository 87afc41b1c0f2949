"""Bytes that Python and numpy hold for each entity, shard, chunk and particle."""

import gc
import tracemalloc
from collections.abc import Callable, Iterator

import esper
import pygame
import pymunk

from shardkit import Engine
from shardkit.systems.fracture import Asset, Family

from .entities import Esper, Shardkit
from .fracture import squares
from .measuring import Result, Size
from .particles import BareFountain, fountain
from .scenery import add_copy


def bytes_per_item(count: int, make: Callable[[int], object]) -> list[float]:
    """From the difference between few and many, so that fixed costs drop out."""
    held = []
    for total in (count // 50 + 1, count):
        make(20)
        gc.collect()
        tracemalloc.start()
        made = make(total)
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        del made
        esper.clear_database()
    return [(held[1] - held[0]) / (count - count // 50 - 1)]


def bodies(count: int) -> Engine:
    engine = Engine()
    for index in range(count):
        engine.spawn(transform={"position": (index * 20, 0)}, shape={"box": (9, 9)}, body={})
    return engine


def bare_bodies(count: int) -> pymunk.Space:
    space, corners = pymunk.Space(), [(0, 0), (9, 0), (9, 9), (0, 9)]
    for index in range(count):
        add_copy(
            space, (pymunk.Body.DYNAMIC, 1, 1, ((index * 20, 0), 0, (0, 0), 0), [(corners, 1, 0)])
        )
    return space


def running_fountain(count: int) -> Engine:
    engine = fountain(count)
    engine.step(130)
    return engine


def shards(count: int) -> Engine:
    engine, image = Engine(settings={"max_shards": 200_000}), pygame.Surface((40, 40))
    engine.particles.enabled = False
    for _ in range(-(-count // 10)):
        engine.burst(image, (0, 0), chunks=10)
    engine.step()
    return engine


def run(size: Size) -> Iterator[Result]:
    count, surface = size.of(10_000, 100), pygame.Surface((1, 1), depth=32)
    cases = [
        (
            "entity of two plain components",
            count,
            lambda n: Shardkit(n, 0),
            "esper",
            lambda n: Esper(n, 0),
        ),
        ("entity with a body", count // 5, bodies, "pymunk's Python objects", bare_bodies),
        ("shard", count, shards, "pymunk's Python objects", bare_bodies),
        (
            "chunk",
            count,
            lambda n: Family(Asset.from_polygons(squares(n))),
            "its corners as lists",
            lambda n: squares(n).tolist(),
        ),
        (
            "particle",
            10 * count,
            running_fountain,
            "bare numpy",
            lambda n: BareFountain(n, surface),
        ),
    ]
    for name, total, make, baseline, make_baseline in cases:
        case = f"memory for each {name}, of {total:,}"
        yield Result(
            case,
            baseline,
            bytes_per_item(total, make),
            bytes_per_item(total, make_baseline),
            unit="B",
        )

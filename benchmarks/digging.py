"""Craters and drilling, ticked and drawn, beside terrain that is written by hand."""

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np
import pygame
import pymunk

from shardkit import Engine, Vec2

from . import by_hand
from .measuring import Result, Size, in_turn, require, timed

_BY_HAND = "an erased image, and a grid of triangulated outlines"
Point = tuple[float, float]


class Field:
    """The same dirt twice."""

    def __init__(self, size: Size) -> None:
        self.extent = size.of(4000, 1400), 300 if size.quick else 1000
        dirt = {
            "material": "dirt",
            "chunks": size.of(2000, 200),
            "anchor": "bottom",
            "islands": "stay",
        }
        self.engine, self.screen = Engine(), by_hand.new_screen()
        self.engine.particles.enabled = False
        middle = {"position": np.divide(self.extent, 2)}
        self.land = self.engine.spawn(
            transform=middle, shape={"box": self.extent}, destructible=dirt
        )
        self.ground = by_hand.Ground(self.engine.physics.space, by_hand.picture(self.extent, dirt))
        self.scroll = 0.0, 0.0

    def frame(self) -> None:
        self.engine.step()
        self.engine.draw(self.screen, self.scroll)

    def look_at(self, point: Point) -> None:
        self.scroll = round(point[0] - 640), max(round(point[1] - 600), -100)
        renderer = self.engine.renderer
        budget, renderer.paint_budget = renderer.paint_budget, math.inf  # the jump is not timed
        for _ in range(2):
            self.frame()
            self.ground.frame(self.scroll)
        renderer.paint_budget = budget

    def dig(self, point: Point, radius: float) -> list[float]:
        """What a crater and its frame took on each side."""

        def trial(screen: object, *works: Callable[[], object]) -> Callable[[], object]:
            screen.fill("magenta")
            return lambda: [work() for work in works]

        with_engine = self.screen, lambda: self.engine.destruction.carve(point, radius), self.frame
        ground = self.ground
        with_pymunk = (
            ground.screen,
            lambda: ground.carve(point, radius),
            lambda: ground.frame(self.scroll),
        )
        times = in_turn(
            1, functools.partial(trial, *with_engine), functools.partial(trial, *with_pymunk)
        )
        pixel = np.subtract(point, self.scroll).astype(int)
        for space in self.engine.physics.space, ground.space:
            near = space.point_query(point, radius - 1, pymunk.ShapeFilter())
            is_solid = any(hit.shape.body.body_type == pymunk.Body.STATIC for hit in near)
            require(not is_solid, "the crater is empty")
        require(ground.screen.get_at(pixel) == (255, 0, 255, 255), "the crater shows")
        return [took for (took,) in times]


def _craters(field: Field, count: int, random: np.random.Generator) -> list[list[float]]:
    rows = []
    while len(rows) < count:
        point = tuple((random.random(2) * field.extent).round().tolist())
        if field.engine.physics.entities_at(point):
            field.look_at(point)
            rows.append(field.dig(point, 35))
    return np.transpose(rows).tolist()


def _other_calls(
    field: Field, count: int, random: np.random.Generator, when: str
) -> Iterator[Result]:
    """Each on a circle of radius 35 that is half ground and half air, in turn with a crater."""
    engine, calls = field.engine, field.engine.destruction
    brush, decal = (pygame.Surface((70, 70), pygame.SRCALPHA) for _ in range(2))
    pygame.draw.circle(brush, "white", (35, 35), 35)
    pygame.draw.circle(decal, (0, 0, 0, 99), (35, 35), 35)
    works: dict[str, Callable[[Vec2], object]] = {
        "crater": lambda at: calls.carve(at, 35),
        "`carve_area` with a Surface": lambda at: calls.carve_area((brush, at - (35, 35))),
        "`fill`": lambda at: calls.fill({"circle": 35, "at": at}, field.land),
        "`repair`": lambda at: calls.repair(field.land, {"circle": 35, "at": at}),
        "`paint`": lambda at: calls.paint(decal, at - (35, 35)),
    }
    times: dict[str, list[float]] = {name: [] for name in works}
    for name, work in list(works.items()) * count:
        at = Vec2(*(random.uniform(0.1, 0.9, 2) * field.extent).round())
        calls.carve(at - (0, 30), 40)
        field.look_at(at)
        times[name].append(timed(lambda work=work, at=at: (work(at), field.frame())))
        engine.despawn_all([e for e in calls.pieces(field.land) if e != field.land])
    crater = times.pop("crater")
    for name, work_times in times.items():
        yield Result(f"{name}, {when}", "a crater of its size", work_times, crater, 1.5)


def _reshaping(size: Size) -> Iterator[Result]:
    field, random, count = Field(size), np.random.default_rng(1), 2 if size.quick else 50
    yield from _other_calls(field, count, random, "in new terrain")
    calls = field.engine.destruction
    for n, at in enumerate((random.random((6 if size.quick else 1000, 2)) * field.extent).tolist()):
        area = {"circle": 30, "at": at}
        calls.carve_area(area)
        field.engine.step()
        if n % 3:
            calls.fill(area, field.land) if n % 3 == 1 else calls.repair(field.land, area)
    yield from _other_calls(field, count, random, "after 1,000 craters, fills and repairs")


def run(size: Size) -> Iterator[Result]:
    field, random, count = Field(size), np.random.default_rng(0), 4 if size.quick else 150
    case = f"a crater of radius 35 in terrain {field.extent[0]:,} px wide"
    yield Result(case, _BY_HAND, *_craters(field, count, random), 2)
    for point in (random.random((5 if size.quick else 1000, 2)) * field.extent).tolist():
        field.engine.destruction.carve(point, 20)
        field.engine.step()
        field.ground.carve(point, 20)
    case = "a crater of radius 35, after 1,000 small ones"
    yield Result(case, _BY_HAND, *_craters(field, count, random), 2)

    field, rows, x, y = Field(size), [], 700.0, 0.0
    for frame in range(6 if size.quick else 400):
        if frame % 40 == 0:
            field.look_at((x, y))
        slope = 0.5 * math.cos(frame / 90) + 0.4 * math.sin(frame / 13)
        x, y = x + 5 * math.cos(slope), y + 5 * math.sin(slope)
        rows.append(field.dig((round(x), round(abs(y))), 14))
    case = "drilling: a crater of radius 14 in every frame"
    yield Result(case, _BY_HAND, *np.transpose(rows).tolist(), 1.8)
    yield from _reshaping(size)

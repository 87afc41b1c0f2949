"""Plays the demo's levels as a person would: through pygame's event queue."""

import itertools
from collections.abc import Callable, Iterator

import pygame

from shardkit import Point, SceneError, Vec2
from shardkit.demo.bridge_building import DECK, GRID, LEFT
from shardkit.demo.game import Game
from shardkit.demo.menu import KEYS
from shardkit.demo.mission import Mission

Script = Iterator[None]
"""It yields once a frame."""


def post(kind: int, **fields: object) -> None:
    pygame.event.post(pygame.event.Event(kind, **fields))


class Player:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._pointer = Vec2(640, 360)

    @property
    def mission(self) -> Mission:
        assert isinstance(self._game.screen, Mission)
        return self._game.screen

    def place(self, name: str) -> Vec2:
        """The middle of the stage, for what has gone."""
        engine = self.mission.engine
        try:
            return engine.physics.middle(engine.entity(name))
        except SceneError:
            return Vec2(640, 360)

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> Script:
        for _ in range(round(seconds * 60)):
            if until():
                return
            yield

    def tap(
        self, key: int, seconds: float = 0.05, until: Callable[[], object] = lambda: False
    ) -> Script:
        post(pygame.KEYDOWN, key=key, mod=0, unicode="")
        yield from self.wait(seconds, until)
        post(pygame.KEYUP, key=key, mod=0)
        yield

    def aim(self, point: Point) -> Script:
        start, end = self._pointer, self.mission.camera.to_screen(point)
        for frame in range(1, 19):
            self._pointer = start + (end - start) * (1 - (1 - frame / 18) ** 2)
            post(
                pygame.MOUSEMOTION,
                pos=tuple(map(round, self._pointer)),
                rel=(0, 0),
                buttons=(0, 0, 0),
            )
            yield

    def fire(self, point: Point, button: int = pygame.BUTTON_LEFT, then: float = 0.45) -> Script:
        yield from self.aim(point)
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            post(kind, pos=tuple(map(round, self._pointer)), button=button)
            yield
        yield from self.wait(then)

    def cut(self, point: Point) -> Script:
        yield from self.aim(point)
        yield from self.tap(pygame.K_SPACE)

    def drive_to(self, x: float, seconds: float = 8) -> Script:
        yield from self.tap(
            pygame.K_d, seconds, lambda: self.place("tank").x >= x or self.is_over()
        )

    def is_over(self) -> bool:
        return self.mission.match.outcome != "playing"

    def finish_off(self) -> Script:
        """Shoots at what is left, and lobs at what shells have not reached."""
        engine = self.mission.engine
        while not self.is_over():
            targets = engine.tagged("target")
            button = (
                pygame.BUTTON_RIGHT if engine.get("tank/mortar/weapon.ammo") else pygame.BUTTON_LEFT
            )
            if targets:
                yield from self.fire(engine.physics.middle(targets[-1]), button, 0)
            yield from self.wait(3, self.is_over)

    def play(self, level: str) -> Script:
        """From the menu until the result is shown."""
        yield from self.tap(ord(KEYS[level]))
        yield from self.tap(pygame.K_RETURN)
        yield from getattr(self, f"_{level}")()
        yield from self.wait(20, self.is_over)
        yield from self.wait(2)

    def _castle(self) -> Script:
        yield from self.fire(self.place("keep_gun"), pygame.BUTTON_RIGHT, 0)
        yield from self.fire((775, 322))
        yield from self.fire((790, 305))
        yield from self.cut((700, 436))
        yield from self.wait(1.3)
        yield from self.cut((720, 432))
        yield from self.drive_to(380)
        for height in (590, 545, 570):
            yield from self.fire((785, height))
        yield from self.drive_to(1000, 14)

    def _bridge(self) -> Script:
        yield from self.fire((552, 520))
        yield from self.fire((772, 520))
        yield from self.wait(16, self.is_over)

    def _tower(self) -> Script:
        yield from self.fire((515, 570), then=1.1)
        yield from self.fire((805, 570))
        yield from self.wait(1.5, self.is_over)
        yield from self.finish_off()

    def _hill(self) -> Script:
        physics = self.mission.engine.physics
        yield from self.fire(self.place("lookout"), pygame.BUTTON_RIGHT, 0)
        while faces := [
            hit.point
            for height in (586, 612, 562)
            for hit in physics.ray((self.place("tank").x + 55, height), (900, height))
            if hit.body.mass == float("inf")
        ]:
            yield from self.drive_to(min(faces).x - 190, 2)
            is_stump = max(faces).x - min(faces).x < 1 or min(faces).x < faces[0].x - 30
            yield from self.fire((min(faces) if is_stump else faces[0]) + Vec2(4, 0), then=0.4)
            if self.is_over():
                return
        yield from self.drive_to(1000)

    def _crane(self) -> Script:
        yield from self.fire(self.place("latch"))
        yield from self.wait(9, self.is_over)
        yield from self.finish_off()

    def lay(self, *dots: tuple[int, int]) -> Script:
        """Planks from each dot to the next. A dot is its column, and its row below the deck."""
        points = [(LEFT + GRID * column, DECK + GRID * row) for column, row in dots]
        for ends in itertools.pairwise(points):
            for point, kind in zip(
                ends, (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP), strict=True
            ):
                yield from self.aim(point)
                post(kind, pos=tuple(map(round, self._pointer)), button=pygame.BUTTON_LEFT)
            yield

    def _ravine(self) -> Script:
        yield from self.lay((0, 0), (1, -1), (2, 0), (0, 0))
        yield from self.lay((6, 0), (5, -1), (4, 0), (6, 0))
        yield from self.lay((2, 0), (3, -1), (4, 0), (2, 0))
        yield from self.lay((1, -1), (3, -1), (5, -1))
        yield from self.tap(pygame.K_SPACE)

    def _dam(self) -> Script:
        engine = self.mission.engine
        while not self.is_over() and engine.get("tank/mortar/weapon.ammo"):
            yield from self.fire((850, 420), pygame.BUTTON_RIGHT, 0)
            yield from self.fire((806, 275), then=1.2)
            if engine.water.depth((1100, 655)) > 30:
                return

    def _town(self) -> Script:
        yield from self.fire((425, 340))
        yield from self.fire((895, 280), pygame.BUTTON_RIGHT, 0)
        yield from self.wait(25, self.is_over)

    def walk_round_to(self, angle: float) -> Script:
        """Walks clockwise round the planet, and jumps whenever it is stopped."""

        def to_go() -> float:
            return (angle - (self.place("tank") - self.place("core")).angle + 30) % 360 - 30

        post(pygame.KEYDOWN, key=pygame.K_d, mod=0, unicode="")
        for _ in range(60):
            before = to_go()
            yield from self.wait(0.2, lambda: to_go() < 0 or self.is_over())
            if to_go() < 0 or self.is_over():
                break
            if before - to_go() < 3:
                yield from self.tap(pygame.K_w)
        post(pygame.KEYUP, key=pygame.K_d, mod=0)
        yield from self.wait(1.5, lambda: self.mission.engine.get("tank/walking/legs.grounded"))

    def _planet(self) -> Script:
        engine, core = self.mission.engine, self.place("core")
        angles = {
            each: (engine.physics.middle(each) - core).angle for each in engine.tagged("target")
        }
        for beacon, angle in angles.items():
            yield from self.walk_round_to(angle - 17)
            for shot in range(12):
                if engine.exists(beacon) and not self.is_over():
                    yield from self.fire(
                        core + Vec2(172, 0).rotated(angle - 8 + 3 * shot), then=0.5
                    )

    def _chimney(self) -> Script:
        yield from self.fire((778, 460))
        yield from self.tap(pygame.K_SPACE)

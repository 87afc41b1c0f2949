"""The mission in which the player lays planks between the dots of a grid.

The plan is kept in the world, as entities tagged `sketch`, so that it saves and rewinds with the rest.
"""

import itertools
import math
from collections.abc import Callable

import pygame

from shardkit import Piece, Shape, Transform, Vec2

from .mission import Mission
from .palette import GOLD, PAPER, RED
from .session import Plugins

Dot = tuple[int, int]
Plank = tuple[Dot, Dot]

GRID, DECK, LEFT, RIGHT = 70, 385, 430, 850
"""The space between two dots, the height of the road's middle, and the edges of the ravine."""
_DOTS = list(itertools.product(range(LEFT, RIGHT + 1, GRID), range(DECK - 2 * GRID, 526, GRID)))
_ON_ROCK = {(x, y) for x, y in _DOTS if x in (LEFT, RIGHT) and y >= DECK}
_LONGEST = 160
_GAUGE_TICKS = 6


class BridgeBuilding(Mission):
    def __init__(self, level: str, plugins: Plugins, go_to: Callable[[str], object]) -> None:
        super().__init__(level, plugins, go_to)
        self.shows_stress = True
        self._held: Dot | None = None

    @property
    def plan(self) -> list[Plank]:
        planks = []
        for sketch in self.engine.tagged("sketch"):
            place, box = (
                self.engine.component(sketch, Transform),
                self.engine.component(sketch, Shape).box,
            )
            start, end = (
                _dot_near(place.to_world((side * box[0] / 2, 0))) for side in (-1, 1) if box
            )
            planks.append((start, end))
        return planks

    @property
    def _is_building(self) -> bool:
        return not (self.is_briefing or self.engine.get("sent.value"))

    def _starts(self) -> set[Dot]:
        return _ON_ROCK.union(*self.plan)

    def _objection(self, start: Dot, end: Dot) -> str | None:
        if not self.engine.get("planks.value"):
            return "No plank is left. A right click takes one back."
        if self._starts().isdisjoint((start, end)):
            return "A plank must start from a gold dot."
        if math.dist(start, end) > _LONGEST:
            return "That is too long for one plank."
        if {(start, end), (end, start)}.intersection(self.plan):
            return "There is a plank there already."
        return None

    def restart(self) -> None:
        """A bridge that has been tried is kept, to be improved."""
        plan = [] if self._is_building else self.plan
        super().restart()
        self._build(plan)

    def _build(self, plan: list[Plank]) -> None:
        """All of it afresh, since what stood has sagged."""
        engine, ends = self.engine, dict[Dot, list[int]]()
        with engine.batch():
            engine.set("planks.value", engine.get("planks.value") + len(self.plan) - len(plan))
            for entity in (*engine.tagged("sketch"), *engine.tagged("built")):
                if engine.exists(entity):
                    engine.despawn(entity)
            for start, end in plan:
                along, is_road = Vec2(*end) - start, start[1] == end[1] == DECK
                place = {"position": along / 2 + start, "angle": along.angle}
                engine.spawn("sketch", transform=place, shape={"box": (along.length, 2)})
                prefab, width = ("road", 10) if is_road else ("brace", 7)
                plank = engine.spawn(prefab, transform=place, shape={"box": (along.length, width)})
                for dot in (start, end):
                    ends.setdefault(dot, []).append(plank)
            for dot, planks in ends.items():
                holder = None if dot in _ON_ROCK else planks.pop(0)
                for plank in planks:
                    engine.spawn("bolt", joint={"a": plank, "b": holder, "at": dot})

    def _take_back(self, point: Vec2) -> None:
        plan = self.plan
        if plan:
            plan.remove(min(plan, key=lambda own: math.dist((Vec2(*own[0]) + own[1]) / 2, point)))
            self._build(plan)

    def _send(self) -> None:
        self.engine.set("sent.value", True)

    def _handle_own(self, event: pygame.event.Event) -> None:
        button = getattr(event, "button", None)
        if not self._is_building:
            self._held = None
            super()._handle_own(event)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
            self._send()
        elif event.type == pygame.MOUSEBUTTONDOWN and button == pygame.BUTTON_RIGHT:
            self._take_back(self.camera.to_world(event.pos))
        elif event.type == pygame.MOUSEBUTTONDOWN and button == pygame.BUTTON_LEFT:
            self._held = _dot_near(self.camera.to_world(event.pos))
        elif event.type == pygame.MOUSEBUTTONUP and self._held is not None:
            start, end, self._held = self._held, _dot_near(self.camera.to_world(event.pos)), None
            if start == end:
                self.notify("Hold the button down, and drag from this dot to another.")
            elif objection := self._objection(start, end):
                self.notify(objection)
            else:
                self._build([*self.plan, (start, end)])

    def update(self, dt: float) -> None:
        super().update(dt)
        engine = self.engine
        if engine.tick % _GAUGE_TICKS == 0:
            planks = (own for own in engine.tagged("built") if engine.has(own, Piece))
            stresses = filter(None, map(engine.destruction.stress, planks))
            engine.set("load.value", max((float(own.strain.max()) for own in stresses), default=0))

    def _draw_own(self, area: pygame.Rect) -> None:
        if self._is_building:
            surface, to_screen, starts = self.widgets.surface, self.camera.to_screen, self._starts()
            for dot in _DOTS:
                color, radius = (GOLD, 6) if dot in starts else (PAPER, 3)
                pygame.draw.circle(surface, color, to_screen(dot), radius)
            near = _dot_near(self.camera.to_world(self.widgets.pointer))
            pygame.draw.circle(surface, PAPER, to_screen(near), 11, 2)
            if self._held is not None:
                color = RED if self._objection(self._held, near) else PAPER
                pygame.draw.line(surface, color, to_screen(self._held), to_screen(near), 6)
            rect = pygame.Rect(0, 0, 270, 40)
            rect.center = round(to_screen((220, 530)).x), round(to_screen((220, 530)).y)
            self.widgets.button("Send the convoy", "space", rect, self._send)
        super()._draw_own(area)


def _dot_near(point: Vec2) -> Dot:
    return min(_DOTS, key=lambda dot: math.dist(dot, point))

"""The mission in which the player lays planks between the dots of a grid.

The plan is kept in the world, as entities tagged `sketch`, so that it saves and rewinds.
"""

import itertools
import math
from collections.abc import Callable

import pygame

from shardkit import Body, Piece, Shape, Transform, Vec2

from .mission import Mission
from .palette import GOLD, PAPER, RED, TEAL
from .session import Plugins

Dot = tuple[int, int]
Plank = tuple[Dot, Dot]

GRID, DECK, LEFT, RIGHT = 70, 385, 430, 850
"""The space between two dots, the height of the road's middle, and the edges of the ravine."""
_DOTS = list(itertools.product(range(LEFT, RIGHT + 1, GRID), range(DECK - 2 * GRID, 526, GRID)))
_ON_ROCK = set(itertools.product((LEFT, RIGHT), (DECK, DECK + 2 * GRID)))
_LONGEST = 160
_MEASURED_AT_ONCE = 4


class BridgeBuilding(Mission):
    def __init__(self, level: str, plugins: Plugins, go_to: Callable[[str], object]) -> None:
        super().__init__(level, plugins, go_to)
        self._strains: dict[int, float] = {}
        self._build([((LEFT, DECK), (LEFT + GRID, DECK))])  # the first plank loads the solver
        self._build([])
        self._held: Dot | None = None

    @property
    def plan(self) -> list[Plank]:
        ends = map(self._ends, self.engine.tagged("sketch"))
        return [(_dot_near(start), _dot_near(end)) for start, end in ends]

    def _ends(self, entity: int, inset: float = 0) -> tuple[Vec2, Vec2]:
        place, box = (
            self.engine.component(entity, Transform),
            self.engine.component(entity, Shape).box,
        )
        reach = box[0] / 2 - inset if box else 0
        return place.to_world((-reach, 0)), place.to_world((reach, 0))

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

    def _planks(self) -> list[int]:
        """And their pieces."""
        return [own for own in self.engine.tagged("built") if self.engine.has(own, Piece)]

    def _build(self, plan: list[Plank]) -> None:
        """What has sagged goes back to its place. If a plank has cracked, all are laid anew."""
        engine, before, planks = self.engine, self.plan, self._planks()
        are_whole = len(planks) == len(before) and all(
            engine.has(own, Shape) and engine.destruction.integrity(own) == 1 for own in planks
        )
        with engine.batch():
            engine.set("planks.value", engine.get("planks.value") + len(before) - len(plan))
            if plan[: len(before)] != before or not are_whole:
                planks = []
                for entity in filter(
                    engine.exists, engine.tagged("sketch") + engine.tagged("built")
                ):
                    engine.despawn(entity)
            holders: dict[Dot, int | None] = dict.fromkeys(_ON_ROCK)
            for number, (start, end) in enumerate(plan):
                along = Vec2(*end) - start
                if is_new := number == len(planks):
                    planks.append(self._lay(start, end))
                place = engine.component(planks[number], Transform)
                body = engine.component(planks[number], Body)
                place.position, place.angle = along / 2 + start, along.angle
                body.velocity, body.angular_velocity = Vec2(), 0
                for dot in (start, end):
                    if holders.setdefault(dot, planks[number]) != planks[number] and is_new:
                        engine.spawn(
                            "bolt", joint={"a": planks[number], "b": holders[dot], "at": dot}
                        )

    def _lay(self, start: Dot, end: Dot) -> int:
        along = Vec2(*end) - start
        place = {"position": along / 2 + start, "angle": along.angle}
        self.engine.spawn("sketch", transform=place, shape={"box": (along.length, 2)})
        prefab, width = ("road", 10) if start[1] == end[1] == DECK else ("brace", 8)
        return self.engine.spawn(prefab, transform=place, shape={"box": (along.length, width)})

    def _take_back(self, point: Vec2) -> None:
        plan = self.plan
        if plan:
            plan.remove(min(plan, key=lambda own: math.dist((Vec2(*own[0]) + own[1]) / 2, point)))
            self._build(plan)

    def _send(self) -> None:
        self._build(self.plan)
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
        if self.engine.tick % 3 == 2:  # not a tick in which the engine works out loads
            self._measure()

    def _measure(self) -> None:
        """A few planks at a time, those that have waited longest."""
        engine, planks = self.engine, self._planks()
        strains = {own: 0.0 for own in planks if own not in self._strains}
        strains |= {own: strain for own, strain in self._strains.items() if own in planks}
        for plank in list(strains)[:_MEASURED_AT_ONCE]:
            del strains[plank]
            stress = engine.destruction.stress(plank)
            strains[plank] = float(stress.strain.max()) if stress else 0.0
        self._strains = strains
        engine.set("load.value", max(strains.values(), default=0))

    def _draw_loads(self) -> None:
        """A stripe along each whole plank, from green to red."""
        engine = self.engine
        for plank, strain in self._strains.items():
            if engine.has(plank, Shape) and engine.destruction.integrity(plank) > 0.8:
                share = min(strain, 1)
                color = round(255 * min(2 * share, 1)), round(220 * min(2 - 2 * share, 1)), 40
                ends = map(self.camera.to_screen, self._ends(plank, 8))
                pygame.draw.lines(self.widgets.surface, color, False, [*ends], 3)

    def _draw_own(self, area: pygame.Rect) -> None:
        self._draw_loads()
        if self._is_building:
            surface, to_screen, starts = self.widgets.surface, self.camera.to_screen, self._starts()
            for dot in _DOTS:
                color, radius = (GOLD, 6) if dot in starts else (PAPER, 3)
                pygame.draw.circle(surface, color, to_screen(dot), radius)
                if self._held is not None and math.dist(dot, self._held) <= _LONGEST:
                    pygame.draw.circle(surface, TEAL, to_screen(dot), 9, 2)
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

"""The mission in which the player lays planks between the dots of a grid.

The plan is kept in the world, as entities tagged `sketch`, so that it saves and rewinds.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import pygame

from shardkit import Body, Piece, Shape, Transform, Vec2

from .mission import Mission
from .session import Plugins
from .widgets import GOLD, PAPER, RED, TEAL

Dot = tuple[int, int]
Plank = tuple[Dot, Dot]

GRID = 70
"""The space between two dots."""
DECK = 385
"""The y of the road's middle."""
LEFT = 430
"""The x of the ravine's left edge."""
RIGHT = 850
"""The x of the ravine's right edge."""
_COLUMNS = range(LEFT, RIGHT + 1, GRID)
_ROWS = range(DECK - 2 * GRID, DECK + 2 * GRID + 1, GRID)
_DOTS = list(itertools.product(_COLUMNS, _ROWS))
_ON_ROCK = set(itertools.product((LEFT, RIGHT), (DECK, DECK + 2 * GRID)))
_LONGEST_PLANK = 160
_MEASURED_AT_ONCE = 4


class BridgeBuilding(Mission):
    """A mission in which the player builds a bridge, and then sends a convoy over it."""

    def __init__(self, level: str, plugins: Plugins, go_to: Callable[[str], object]) -> None:
        super().__init__(level, plugins, go_to)
        self._strains: dict[int, float] = {}
        self._build([((LEFT, DECK), (LEFT + GRID, DECK))])  # the first plank loads the solver
        self._build([])
        self._drag_start: Dot | None = None

    @property
    def plan(self) -> list[Plank]:
        """The planks that the player has laid, each as its two dots, oldest first."""
        ends = map(self._ends, self.engine.tagged("sketch"))
        return [(_dot_near(start), _dot_near(end)) for start, end in ends]

    def _ends(self, entity: int, inset: float = 0) -> tuple[Vec2, Vec2]:
        """Returns the two ends of a plank or a sketch in the world, each moved in by `inset`."""
        transform = self.engine.component(entity, Transform)
        box = self.engine.component(entity, Shape).box
        reach = box[0] / 2 - inset if box else 0
        return transform.to_world((-reach, 0)), transform.to_world((reach, 0))

    @property
    def _is_building(self) -> bool:
        return not (self.is_briefing or self.engine.get("sent.value"))

    def _anchored_dots(self) -> set[Dot]:
        """Returns the dots from which a plank may start: those on rock, and the ends of planks."""
        return _ON_ROCK.union(*self.plan)

    def _objection(self, start: Dot, end: Dot) -> str | None:
        """Returns why a plank cannot be laid between two dots, or None if it can."""
        if not self.engine.get("planks.value"):
            return "No plank is left. A right click takes one back."
        if self._anchored_dots().isdisjoint((start, end)):
            return "A plank must start from a gold dot."
        if math.dist(start, end) > _LONGEST_PLANK:
            return "That is too long for one plank."
        if {(start, end), (end, start)}.intersection(self.plan):
            return "There is a plank there already."
        return None

    def restart(self) -> None:
        """Starts the level again. A bridge that has been tried is kept, to be improved."""
        plan = [] if self._is_building else self.plan
        super().restart()
        self._build(plan)

    def _planks(self) -> list[int]:
        """Returns the entities of the planks, and of any pieces that have broken off them."""
        return [entity for entity in self.engine.tagged("built") if self.engine.has(entity, Piece)]

    def _is_whole(self, plank: int) -> bool:
        return self.engine.has(plank, Shape) and self.engine.destruction.integrity(plank) == 1

    def _build(self, plan: list[Plank]) -> None:
        """Makes the bridge match a plan, with what has sagged back in its place.

        The old planks are kept if the plan only adds to them and none has cracked.
        """
        engine = self.engine
        old_plan = self.plan
        planks = self._planks()
        are_whole = len(planks) == len(old_plan) and all(map(self._is_whole, planks))
        only_adds = plan[: len(old_plan)] == old_plan
        with engine.batch():
            engine.set("planks.value", engine.get("planks.value") + len(old_plan) - len(plan))
            if not (only_adds and are_whole):
                planks = []
                for entity in engine.tagged("sketch") + engine.tagged("built"):
                    if engine.exists(entity):
                        engine.despawn(entity)
            # Every plank is bolted to the first one that reached its dot. None is the rock.
            holders: dict[Dot, int | None] = dict.fromkeys(_ON_ROCK)
            for number, (start, end) in enumerate(plan):
                is_new = number == len(planks)
                if is_new:
                    planks.append(self._lay(start, end))
                plank = planks[number]
                self._put_at_rest(plank, start, end)
                for dot in (start, end):
                    holder = holders.setdefault(dot, plank)
                    if is_new and holder != plank:
                        engine.spawn("bolt", joint={"a": plank, "b": holder, "at": dot})

    def _put_at_rest(self, plank: int, start: Dot, end: Dot) -> None:
        along = Vec2(*end) - start
        transform = self.engine.component(plank, Transform)
        transform.position = along / 2 + start
        transform.angle = along.angle
        body = self.engine.component(plank, Body)
        body.velocity = Vec2()
        body.angular_velocity = 0

    def _lay(self, start: Dot, end: Dot) -> int:
        """Spawns a plank and its sketch, and returns the plank."""
        along = Vec2(*end) - start
        place: Any = {"position": along / 2 + start, "angle": along.angle}
        self.engine.spawn("sketch", transform=place, shape={"box": (along.length, 2)})
        prefab, width = ("road", 10) if start[1] == end[1] == DECK else ("brace", 8)
        return self.engine.spawn(prefab, transform=place, shape={"box": (along.length, width)})

    def _take_back(self, point: Vec2) -> None:
        """Removes the plank whose middle is nearest to the point."""
        plan = self.plan
        if plan:
            plan.remove(min(plan, key=lambda plank: math.dist(_middle_of(plank), point)))
            self._build(plan)

    def _send_convoy(self) -> None:
        self._build(self.plan)
        self.engine.set("sent.value", True)

    def _handle_unused(self, event: pygame.event.Event) -> None:
        button = getattr(event, "button", None)
        if not self._is_building:
            self._drag_start = None
            super()._handle_unused(event)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
            self._send_convoy()
        elif event.type == pygame.MOUSEBUTTONDOWN and button == pygame.BUTTON_RIGHT:
            self._take_back(self.camera.to_world(event.pos))
        elif event.type == pygame.MOUSEBUTTONDOWN and button == pygame.BUTTON_LEFT:
            self._drag_start = _dot_near(self.camera.to_world(event.pos))
        elif event.type == pygame.MOUSEBUTTONUP and self._drag_start is not None:
            start = self._drag_start
            self._drag_start = None
            self._try_plank(start, _dot_near(self.camera.to_world(event.pos)))

    def _try_plank(self, start: Dot, end: Dot) -> None:
        """Lays a plank, or tells the player why it cannot be laid."""
        if start == end:
            self.notify("Hold the button down, and drag from this dot to another.")
        elif objection := self._objection(start, end):
            self.notify(objection)
        else:
            self._build([*self.plan, (start, end)])

    def update(self, dt: float) -> None:
        """Advances the mission, and keeps the planks' strains up to date."""
        super().update(dt)
        # The engine seldom works out loads in those ticks. On a slow machine every frame is busy.
        if self.engine.tick % (15 if self._is_frame_busy else 3) == 0:
            self._measure_strains()

    def _measure_strains(self) -> None:
        """Measures the few planks that have waited longest, and publishes the worst strain."""
        planks = self._planks()
        # The dict is a queue: new planks go to its front, and measured ones to its back.
        strains = {plank: 0.0 for plank in planks if plank not in self._strains}
        strains |= {plank: strain for plank, strain in self._strains.items() if plank in planks}
        for plank in list(strains)[:_MEASURED_AT_ONCE]:
            del strains[plank]
            stress = self.engine.destruction.stress(plank)
            strains[plank] = float(stress.strain.max()) if stress else 0.0
        self._strains = strains
        self.engine.set("load.value", max(strains.values(), default=0))

    def _draw_loads(self) -> None:
        """Draws a stripe along each whole plank, from green to red as its strain rises."""
        engine = self.engine
        for plank, strain in self._strains.items():
            if engine.has(plank, Shape) and engine.destruction.integrity(plank) > 0.8:
                share = min(strain, 1)
                red = round(255 * min(2 * share, 1))
                green = round(220 * min(2 - 2 * share, 1))
                ends = [self.camera.to_screen(end) for end in self._ends(plank, inset=8)]
                pygame.draw.lines(self.widgets.surface, (red, green, 40), False, ends, 3)

    def _draw_grid(self) -> None:
        """Draws the dots, and the plank that is being dragged out."""
        surface = self.widgets.surface
        to_screen = self.camera.to_screen
        anchored = self._anchored_dots()
        start = self._drag_start
        for dot in _DOTS:
            color, radius = (GOLD, 6) if dot in anchored else (PAPER, 3)
            pygame.draw.circle(surface, color, to_screen(dot), radius)
            if start is not None and math.dist(dot, start) <= _LONGEST_PLANK:
                pygame.draw.circle(surface, TEAL, to_screen(dot), 9, 2)
        hovered = _dot_near(self.camera.to_world(self.widgets.pointer))
        pygame.draw.circle(surface, PAPER, to_screen(hovered), 11, 2)
        if start is not None:
            color = RED if self._objection(start, hovered) else PAPER
            pygame.draw.line(surface, color, to_screen(start), to_screen(hovered), 6)

    def _draw_overlay(self, area: pygame.Rect) -> None:
        self._draw_loads()
        if self._is_building:
            self._draw_grid()
            x, y = self.camera.to_screen((220, 530))
            rect = pygame.Rect(0, 0, 270, 40)
            rect.center = round(x), round(y)
            self.widgets.button("Send the convoy", "space", rect, self._send_convoy)
        super()._draw_overlay(area)


def _middle_of(plank: Plank) -> Vec2:
    start, end = plank
    return (Vec2(*start) + end) / 2


def _dot_near(point: Vec2) -> Dot:
    return min(_DOTS, key=lambda dot: math.dist(dot, point))

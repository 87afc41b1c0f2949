"""Slides a Rect along x and then along y, as a game with no physics does."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ....ecs import LARGEST
from ....psr import Point, SceneError
from ...images import is_rect
from ..space import Bodies, arguments
from .lifts import Lifts
from .obstacle import Obstacle
from .slide import OverlapError, Slide
from .surroundings import Surroundings

_TOUCH = 0.01
"""An overlap of fewer pixels is a touch: an FRect is not much more exact than this."""
_MOST_LEGS = 64


class RectMove(NamedTuple):
    """Where a Rect has come to, and what stopped it."""

    rect: Any
    """This is a new Rect, of the same type."""
    ground: bool
    ceiling: bool
    left: bool
    right: bool
    entities: tuple[int | None, ...]
    """These stopped it, in order of id. None, which comes last, is for a host's own bodies."""


class RectMover:
    """Carries out `Physics.move_rect`."""

    def __init__(
        self,
        bodies: Bodies,
        get_scale: Callable[[], float],
        is_y_up: Callable[[], bool],
        lifts: Lifts,
    ) -> None:
        self.pushers: dict[int, tuple[int, object]] = {}
        """Followed Rects push rubble aside. This has each one, after its entity, by its `id`."""
        self._surroundings = Surroundings(bodies, get_scale, lifts)
        self._lifts = lifts
        self._is_y_up = is_y_up

    def move(self, rect: Any, motion: Any, step: float, mask: int) -> RectMove:
        """Returns where a Rect comes to. Raises `SceneError` for a bad Rect or number."""
        # A game calls this for each sprite, so the arguments get only a quick check at first.
        try:
            x, y, width, height = rect
            dx, dy = motion
            extent = abs(x) + abs(y) + abs(dx) + abs(dy) + width + height + step
            is_sound = extent < LARGEST and width > 0 and height > 0 and step >= 0 and rect.topleft
        except (TypeError, ValueError, AttributeError):
            is_sound = False
        if not is_sound:
            raise _refusal(rect, motion, step)
        slide = Slide()
        slide.size = width, height
        slide.is_whole = type(x) is int
        slide.mask = mask
        slide.place = [x, y]
        left, right = (x + dx, x) if dx < 0 else (x, x + dx)
        top, bottom = (y + dy, y) if dy < 0 else (y, y + dy)
        surroundings = self._surroundings
        margin = surroundings.pixel + step
        # If the Rect turns out to start inside something, it looks farther and gets clear first.
        for starts_inside in (False, True):
            slide.obstacles = surroundings.within(
                left - margin, top - margin, right + width + margin, bottom + height + margin, mask
            )
            slide.touch = _TOUCH * surroundings.pixel
            if self.pushers and id(rect) in self.pushers:
                _leave_out_pushed(slide, entity=self.pushers[id(rect)][0])
            if surroundings.has_one_way:
                slide.leave_out_platforms(self._is_y_up(), self._lifts.travel)
            try:
                if not starts_inside or slide.get_clear():
                    return self._slide(slide, rect, dx, dy, step)
            except OverlapError:
                slide.place = [x, y]
                margin += max(width, height)
        return self._stuck(slide, rect, dx, dy)

    def _slide(self, slide: Slide, rect: Any, dx: float, dy: float, step: float) -> RectMove:
        width, height = slide.size
        rise = -step if step and not self._is_y_up() else step
        start = slide.place[:]
        hits: list[Obstacle] = []
        is_stopped_in_x = is_stopped_in_y = False
        legs = [(dx, dy)]
        if abs(dx) > width and abs(dy) > height:
            # A long way goes in legs, or it could turn a corner that a straight one would meet.
            count = min(math.ceil(min(abs(dx) / width, abs(dy) / height)), _MOST_LEGS)
            legs = _legs(dx, dy, count, slide.is_whole)
        for leg_x, leg_y in legs:
            if leg_x and slide.walk(leg_x, rise / len(legs)):
                is_stopped_in_x = True
                hits += slide.hits
            if leg_y and slide.go(1, leg_y):
                is_stopped_in_y = True
                hits += slide.hits
        is_falling = dy * rise < 0
        if dx and is_falling and not is_stopped_in_y and _step_down(slide, start, rise):
            is_stopped_in_y = True
            hits += slide.hits
        if self._lifts.farthest and dy and not is_stopped_in_y and self._ride_down(slide, dy):
            is_stopped_in_y = True
            hits += slide.hits
        is_on_ground = is_stopped_in_y and (dy > 0) != self._is_y_up()
        fields = (
            type(rect)(*slide.place, width, height),
            is_on_ground,
            is_stopped_in_y and not is_on_ground,
            is_stopped_in_x and dx < 0,
            is_stopped_in_x and dx > 0,
            (hits[0].entity,) if len(hits) == 1 else _entities_of(hits),
        )
        return tuple.__new__(RectMove, fields)  # which is quicker than calling the class

    def _ride_down(self, slide: Slide, dy: float) -> bool:
        """Keeps a falling Rect on a lift that has sunk away under it. Returns whether it did."""
        down = -1 if self._is_y_up() else 1
        if dy * down < 0:
            return False
        x, y = slide.place
        width, height = slide.size
        leeway = 2 * self._surroundings.pixel  # for a Rect that keeps to whole pixels
        reach = self._lifts.farthest + leeway
        near = self._surroundings.within(x, y - reach, x + width, y + height + reach, slide.mask)
        slide.obstacles = [obstacle for obstacle in near if not slide.overlaps(obstacle)]
        if slide.go(1, reach * down):
            sunk = max(self._lifts.travel(hit.entity) * down for hit in slide.hits)
            if sunk > 0 and abs(slide.place[1] - y) <= sunk + leeway:
                return True
        slide.place = [x, y]
        return False

    def _stuck(self, slide: Slide, rect: Any, dx: float, dy: float) -> RectMove:
        """Returns the move of a Rect that cannot get clear, and so stays where it is."""
        is_downward = (dy > 0) != self._is_y_up()
        return RectMove(
            rect.copy(),
            ground=bool(dy) and is_downward,
            ceiling=bool(dy) and not is_downward,
            left=dx < 0,
            right=dx > 0,
            entities=_entities_of(list(filter(slide.overlaps, slide.obstacles))),
        )


def _leave_out_pushed(slide: Slide, entity: int) -> None:
    """Drops a followed Rect's own body from its obstacles, and rubble that is no larger than it."""
    width, height = slide.size
    area = width * height
    slide.obstacles = [
        obstacle
        for obstacle in slide.obstacles
        if obstacle.rubble_area > area and obstacle.entity != entity
    ]


def _legs(dx: float, dy: float, count: int, is_whole: bool) -> list[tuple[float, float]]:
    """Cuts a motion into equal parts, or as nearly equal as whole pixels allow."""
    if not is_whole:
        return [(dx / count, dy / count)] * count
    stops = [(round(dx * n / count), round(dy * n / count)) for n in range(count + 1)]
    return [(x1 - x0, y1 - y0) for (x0, y0), (x1, y1) in itertools.pairwise(stops)]


def _step_down(slide: Slide, start: list[float], rise: float) -> bool:
    """Keeps a Rect that stood on the ground on it, down a slope or a stair. Returns if it did."""
    end = slide.place
    feeler = math.copysign(100 * slide.touch, -rise)  # one pixel down
    slide.place = start
    stood = slide.go(1, feeler)
    slide.place = end[:]
    if stood and slide.go(1, -rise + feeler):
        return True
    slide.place = end
    return False


def _entities_of(hits: list[Obstacle]) -> tuple[int | None, ...]:
    if not hits:
        return ()
    return tuple(sorted({hit.entity for hit in hits}, key=lambda entity: entity or math.inf))


def _refusal(rect: Any, motion: Point, step: float) -> SceneError:
    """Returns or raises the error that says which argument is wrong."""
    if not is_rect(rect):
        return SceneError(f"move_rect takes a Rect or an FRect, not {type(rect).__name__}")
    arguments.point("motion", motion)
    arguments.number("step", step, min=0)
    return SceneError(f"move_rect needs a Rect with a size, which stays within {LARGEST:g}: {rect}")

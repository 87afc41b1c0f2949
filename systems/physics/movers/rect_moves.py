"""Slides a Rect along x and then along y, as a game with no physics does."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ....ecs import LARGEST
from ....psr import Point, SceneError
from ...images import is_rect
from ..space import Bodies, arguments
from .obstacle import Obstacle
from .slide import OverlapError, Slide
from .surroundings import Surroundings

_TOUCH = 0.01
"""Pixels. A shallower overlap is a touch: an FRect is not much more exact than this."""
_MOST_LEGS = 64


class RectMove(NamedTuple):
    """Where a Rect has come to, and what stopped it."""

    rect: Any
    """A new one, of the same type."""
    ground: bool
    ceiling: bool
    left: bool
    right: bool
    entities: tuple[int | None, ...]
    """Those that stopped it, in order of id. None, which comes last, is for a host's own bodies."""


class RectMover:
    def __init__(
        self, bodies: Bodies, scale: Callable[[], float], is_y_up: Callable[[], bool]
    ) -> None:
        self.pushers: dict[int, tuple[int, object]] = {}
        """By `id`: each Rect that is followed, after its entity. It pushes small rubble aside."""
        self._surroundings, self._is_y_up = Surroundings(bodies, scale), is_y_up

    def move(self, rect: Any, motion: Any, step: float, mask: int) -> RectMove:
        try:
            (x, y, width, height), (dx, dy) = rect, motion
            size = abs(x) + abs(y) + abs(dx) + abs(dy) + width + height + step
            is_sound = size < LARGEST and width > 0 < height and step >= 0 and rect.topleft
        except (TypeError, ValueError, AttributeError):
            is_sound = False
        if not is_sound:
            raise _refusal(rect, motion, step)
        slide = Slide()
        slide.size, slide.is_whole, slide.place = (width, height), type(x) is int, [x, y]
        ways = (x + dx, x) if dx < 0 else (x, x + dx), (y + dy, y) if dy < 0 else (y, y + dy)
        (left, right), (top, bottom) = ways
        margin = self._surroundings.pixel + step
        for is_first in (True, False):
            near = self._surroundings.within(
                left - margin, top - margin, right + width + margin, bottom + height + margin, mask
            )
            slide.obstacles = near
            if self.pushers and id(rect) in self.pushers:
                entity, area = self.pushers[id(rect)][0], width * height
                slide.obstacles = [o for o in near if o.rubble_area > area and o.entity != entity]
            slide.touch = _TOUCH * self._surroundings.pixel
            if self._surroundings.has_one_way:
                slide.leave_out_platforms(self._is_y_up())
            try:
                if is_first or slide.get_clear():
                    return self._slid(slide, rect, dx, dy, step)
            except OverlapError:
                slide.place, margin = [x, y], margin + max(width, height)
        is_down = (dy > 0) != self._is_y_up()
        flags = bool(dy) and is_down, bool(dy) and not is_down, dx < 0, dx > 0
        return RectMove(
            rect.copy(), *flags, _entities([o for o in slide.obstacles if slide.overlaps(o)])
        )

    def _slid(self, slide: Slide, rect: Any, dx: float, dy: float, step: float) -> RectMove:
        width, height = slide.size
        rise = step and (step if self._is_y_up() else -step)
        hits: list[Obstacle] = []
        start, is_blocked, is_stopped = slide.place[:], False, False
        # A long way goes in legs, or it could turn a corner that a straight one would meet.
        is_long = abs(dx) > width and abs(dy) > height
        legs = min(math.ceil(min(abs(dx) / width, abs(dy) / height)), _MOST_LEGS) if is_long else 1
        for across, down in _legs(dx, dy, legs, slide.is_whole) if is_long else ((dx, dy),):
            if across and slide.walk(across, rise / legs):
                is_blocked, hits = True, hits + slide.hits
            if down and slide.go(1, down):
                is_stopped, hits = True, hits + slide.hits
        if dx and dy * rise < 0 and not is_stopped and _walks_down(slide, start, rise):
            is_stopped, hits = True, hits + slide.hits
        is_ground = is_stopped and (dy > 0) != self._is_y_up()
        fields = (
            type(rect)(*slide.place, width, height),
            is_ground,
            is_stopped and not is_ground,
            is_blocked and dx < 0,
            is_blocked and dx > 0,
            (hits[0].entity,) if len(hits) == 1 else _entities(hits),
        )
        return tuple.__new__(RectMove, fields)


def _legs(dx: float, dy: float, count: int, is_whole: bool) -> list[tuple[float, float]]:
    if not is_whole:
        return [(dx / count, dy / count)] * count
    ends = [(round(dx * n / count), round(dy * n / count)) for n in range(count + 1)]
    return [(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(ends)]


def _walks_down(slide: Slide, start: list[float], rise: float) -> bool:
    """One that stood on the ground keeps to it, down a slope or a stair."""
    end, slide.place = slide.place, start
    stood = slide.go(1, math.copysign(100 * slide.touch, -rise))
    slide.place = end[:]
    if stood and slide.go(1, -rise - math.copysign(100 * slide.touch, rise)):
        return True
    slide.place = end
    return False


def _entities(hits: list[Obstacle]) -> tuple[int | None, ...]:
    return (
        tuple(sorted({own.entity for own in hits}, key=lambda own: own or math.inf)) if hits else ()
    )


def _refusal(rect: Any, motion: Point, step: float) -> SceneError:
    if not is_rect(rect):
        return SceneError(f"move_rect takes a Rect or an FRect, not {type(rect).__name__}")
    arguments.point("motion", motion)
    arguments.number("step", step, min=0)
    return SceneError(f"move_rect needs a Rect with a size, which stays within {LARGEST:g}: {rect}")

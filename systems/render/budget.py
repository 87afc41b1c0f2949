"""Says how long each draw may spend on painting, and shares that time out."""

import math
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple, TypeVar

import pygame

T = TypeVar("T")

EXACT_DRAWS = 10
"""The first draws of a level on a Surface are exact. After so many, it is taken for a screen."""
_SECONDS_PER_TEXEL = 4e-8
"""A guess at what painting costs, so that work which cannot fit is not begun."""
_FRAMES_TO_GROW = 30
_MOST_GROWTH = 3
"""While painting stays behind, the budget grows over that many draws to this multiple."""
_PRESSED_FRAMES = 8
"""The frame of a break is long already, and so is the next, in which the pieces are fastest. So
up to this many of those in a row only draft."""
_PAINTS_EVERY = 2
"""While damage goes on beyond that, as a drill's does, one in this many frames paints."""
_DETAILS_REMEMBERED = 5
_TICKS_REMEMBERED = 15
"""The quickest of this many ticks is taken for a usual one."""


class Chore(NamedTuple):
    """Some painting that can wait for a later frame."""

    distance: float
    """The pixels from the middle of the view to where it shows."""
    texels: Callable[[], int]
    """Returns how many texels it would have to paint now."""
    do: Callable[[], object]


class Budget:
    """The time that one draw has for painting. With no limit, the draw is exact."""

    def __init__(self, seconds: float = math.inf, is_overdue: bool = False) -> None:
        """A budget that `is_overdue` affords its first piece of work, however large that is."""
        self.is_limited = seconds < math.inf
        self.is_behind = False
        """Whether some work has been put off."""
        self.is_loading = False
        """Whether this is a level's first draw in a game, which prepares what later ones need."""
        self.is_untouched = True
        """Whether nothing has been spent."""
        self.is_pressed = False
        """Whether it is the frame of a break or the next, which puts off all that it can."""
        self._seconds_left = seconds
        self._is_overdue = is_overdue

    @property
    def has_time_to_spare(self) -> bool:
        """Whether it is a frame of a game in which nothing has broken, and nothing been painted."""
        return self.is_limited and self.is_untouched and not self.is_pressed

    def affords(self, texels: int) -> bool:
        """Returns whether there is time to paint some texels. If not, it notes that it's behind."""
        is_owed = self._is_overdue and self.is_untouched
        if not texels or is_owed or texels * _SECONDS_PER_TEXEL <= self._seconds_left:
            return True
        self.is_behind = True
        return False

    def spend(self, work: Callable[[], T]) -> T:
        """Does some work, whether or not there is time for it, and returns its result."""
        start = time.perf_counter()
        result = work()
        self._seconds_left -= time.perf_counter() - start
        self.is_untouched = False
        return result

    def work_through(self, chores: Iterable[Chore]) -> None:
        """Does the chores that there is time for, nearest first."""
        for chore in sorted(chores, key=lambda chore: chore.distance):
            if self.is_pressed:  # Even a chore with no texels to paint has cracks to draw.
                self.is_behind = True
            elif self.affords(chore.texels()):
                self.spend(chore.do)


class Pacer:
    """Tells the frames of a running game from pictures that must be exact, and gives budgets."""

    def __init__(self) -> None:
        self._level: object = None
        self._draws_of_level = 0
        self._draws_on = weakref.WeakKeyDictionary[pygame.Surface, int]()
        self._details: deque[float] = deque(maxlen=_DETAILS_REMEMBERED)
        self._ticks = deque([0.0], maxlen=_TICKS_REMEMBERED)
        self._last = Budget()
        self._zoom = 1.0
        self._frames_behind = 0
        self._long_frames_to_come = 0
        self._damaged_frames = 0

    def note_damage(self, *_: object) -> None:
        """Notes that something has been damaged, which makes for two long ticks."""
        self._long_frames_to_come = 2

    def note_tick(self, seconds: float) -> None:
        """Notes how long the tick before a draw took. Painting gives way to a long one."""
        self._ticks.append(seconds)

    def budget(
        self, surface: pygame.Surface, level: object, zoom: float, detail: float, seconds: float
    ) -> Budget:
        """Returns the budget of a draw. `level` is another object after each load or restore."""
        if pygame.display.get_surface() is None or seconds == math.inf:
            return Budget()
        # A game that rewinds restores in every frame, and must not prepare a level each time.
        is_loading = level is not self._level and not 0 < self._draws_of_level <= EXACT_DRAWS
        if level is not self._level:
            self._level = level
            self._draws_of_level = 0
            self._draws_on.clear()
        self._draws_of_level += 1
        whole_surface = surface.get_abs_parent()  # a split screen makes new subsurfaces
        draws = self._draws_on[whole_surface] = self._draws_on.get(whole_surface, 0) + 1

        # Two details that take turns in one place discard each other's art, and never catch up.
        self._details.append(detail)
        takes_turns = sum(one != other for one, other in pairwise(self._details)) > 2

        # A zoom is dear to draw and hides the stand-ins, so the budget grows only after it.
        is_overdue = self._last.is_behind
        if not is_overdue or zoom != self._zoom:
            self._frames_behind = 0
        elif not self._long_frames_to_come:
            self._frames_behind += 1
        self._zoom = zoom
        self._damaged_frames = self._damaged_frames + 1 if self._long_frames_to_come else 0
        if draws <= EXACT_DRAWS or takes_turns:
            self._last = Budget()
            self._last.is_loading = is_loading
        else:
            growth = 1 + (_MOST_GROWTH - 1) * min(self._frames_behind / _FRAMES_TO_GROW, 1)
            damaged = self._damaged_frames
            is_pressed = 0 < damaged <= _PRESSED_FRAMES or damaged % _PAINTS_EVERY != 0
            tick_overrun = min(self._ticks[-1] - min(self._ticks), seconds)
            seconds_left = seconds * growth - tick_overrun
            self._last = Budget(0.0) if is_pressed else Budget(seconds_left, is_overdue)
            self._last.is_pressed = is_pressed
        self._long_frames_to_come = max(self._long_frames_to_come - 1, 0)
        return self._last

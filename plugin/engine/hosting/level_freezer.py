"""Keeps Python's cycle collector from walking a whole level in mid-play, which costs frames."""

import gc
import time
from collections.abc import Callable, Mapping

import pygame

from ...ecs import App
from ...ecs.app import core_of
from ...psr import Plain

_MOST_FROZEN_BY_PYTHON = 1000
"""Python 3.12 starts with a few hundred frozen objects. Any `gc.freeze()` adds thousands."""
_IDLE_SECONDS = 5.0
"""After this long with no frame drawn, we assume that no level is in play."""
_OLDEST_GENERATION = 2


def _is_unfrozen(thing: object) -> bool:
    return any(tracked is thing for tracked in gc.get_objects())  # which leaves out the frozen


class _Freeze:
    """Owns our use of `gc.freeze`, which acts on the whole process. All engines share one."""

    def __init__(self) -> None:
        self.has_ended = False
        """It is true if a level that is still in play should freeze again."""
        self.last_frame = 0.0
        """An engine last drew a frame at this `time.monotonic()`."""
        self._witness: list[None] | None = None
        """This is made just after our freeze. If it is frozen, the game has frozen objects too."""
        self._has_left_garbage = False
        self._canary: list[None] = []
        """It is never frozen unless all is."""

    def resume(self) -> None:
        """Freezes again after a full collection, unless the game has followed that with a freeze.

        Counting the frozen objects would say so too, but takes half of a frame.
        """
        self.has_ended = False
        if _is_unfrozen(self._canary):
            self.renew()

    def renew(self) -> None:
        """Freezes all objects that exist now, unless the game has frozen objects itself."""
        self.end()
        self.has_ended = False
        if gc.get_freeze_count() > _MOST_FROZEN_BY_PYTHON:
            return
        if self._has_left_garbage:
            gc.collect()
        gc.freeze()
        self._witness = []
        if self._before_collection not in gc.callbacks:
            gc.callbacks.append(self._before_collection)

    def end(self) -> None:
        """Unfreezes everything, unless the game has frozen objects since we did."""
        witness = self._witness
        self._witness = None
        if witness is not None and _is_unfrozen(witness):
            gc.unfreeze()
            self.has_ended = True
            self._has_left_garbage = True

    def _before_collection(self, phase: str, details: Mapping[str, int]) -> None:
        """Ends the freeze before a full collection, if the game asked for that or is not in play.

        An engine that is dropped without `close` is frozen itself, so nothing else would free it.
        """
        if phase != "start" or details["generation"] != _OLDEST_GENERATION:
            return
        # Python starts a collection by itself only once the count has passed the threshold.
        is_asked_for = gc.get_count()[0] <= gc.get_threshold()[0] or not gc.isenabled()
        if is_asked_for or time.monotonic() - self.last_frame > _IDLE_SECONDS:
            self.end()
            self._has_left_garbage = False


_FREEZE = _Freeze()


class LevelFreezer:
    """Hides a level's objects from the cycle collector, from its first frame to its end.

    It does so only in a game with a window. It is a `Store` with nothing to save, since a store is
    told when a level ends.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._is_level_drawn = False
        self._wants_freeze = False
        app.register_store("shardkit_collector", self, hashed=False, local=True)

    def note_frame(self) -> None:
        """Freezes after a level's first frame, and again if the freeze has ended meanwhile."""
        _FREEZE.last_frame = time.monotonic()
        if self._is_level_drawn:
            if self._wants_freeze and _FREEZE.has_ended:
                _FREEZE.resume()
            return
        self._is_level_drawn = True
        has_window = pygame.display.get_surface() is not None
        is_open = not core_of(self._app).operations.closed
        self._wants_freeze = has_window and is_open and gc.isenabled()
        if self._wants_freeze:
            _FREEZE.renew()

    def save(self) -> None:
        """Saves nothing."""

    def prepare(self, _: Plain, /) -> Callable[[], None]:
        """Returns a function that does nothing, since nothing was saved."""
        return lambda: None

    def clear(self) -> None:
        """Ends the freeze with the level, but not for a restore, which may come in every frame."""
        if self._app.restoring:
            return
        if self._wants_freeze:
            _FREEZE.end()
        self._is_level_drawn = False
        self._wants_freeze = False

"""Keeps Python's cycle collector from walking a whole level in mid-play, which costs frames."""

import gc
import time
from collections.abc import Callable, Mapping

import pygame

from ...ecs import App
from ...ecs.app import core_of
from ...psr import Plain

_PYTHONS_OWN = 1000
"""Python 3.12 starts with a few hundred frozen objects. Any `gc.freeze()` adds thousands."""
_IDLE_SECONDS = 5.0
"""After this long with no frame drawn, no level is taken to be in play."""
_OLDEST_GENERATION = 2


class _Freeze:
    """Our use of `gc.freeze`. It acts on the whole process, so all engines share one of these."""

    def __init__(self) -> None:
        self.has_ended = False
        """True if a level that is still in play should freeze again."""
        self.last_frame = 0.0
        self._witness: list[None] | None = None
        """Made just after our freeze, so that only a later one, the game's, can take it in."""
        self._has_left_garbage = False

    def renew(self) -> None:
        """Sets aside all that exists now, unless the game has frozen objects itself."""
        self.end()
        self.has_ended = False
        if gc.get_freeze_count() > _PYTHONS_OWN:
            return
        if self._has_left_garbage:
            gc.collect()
        gc.freeze()
        self._witness = []
        if self._before_collection not in gc.callbacks:
            gc.callbacks.append(self._before_collection)

    def end(self) -> None:
        """Gives the collector everything back, unless the game has frozen objects since."""
        witness, self._witness = self._witness, None
        if witness is not None and any(tracked is witness for tracked in gc.get_objects()):
            gc.unfreeze()
            self.has_ended = True
            self._has_left_garbage = True

    def _before_collection(self, phase: str, details: Mapping[str, int]) -> None:
        """Ends the freeze for a full collection that the game asks for, or that is not in play.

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
    """Sets all that exists aside from a level's first frame, in a game with a window, to its end.

    It is a store with nothing to save, since a store is told when a level ends.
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
                _FREEZE.renew()
            return
        self._is_level_drawn = True
        has_window = pygame.display.get_surface() is not None
        is_open = not core_of(self._app).operations.closed
        self._wants_freeze = has_window and is_open and gc.isenabled()
        if self._wants_freeze:
            _FREEZE.renew()

    def save(self) -> None:
        """As a `Store`: saves nothing."""

    def prepare(self, _: Plain, /) -> Callable[[], None]:
        """As a `Store`: has nothing to put in place."""
        return lambda: None

    def clear(self) -> None:
        """As a `Store`: ends the freeze, but not for a restore, which may come in every frame."""
        if self._app.restoring:
            return
        if self._wants_freeze:
            _FREEZE.end()
        self._is_level_drawn = False
        self._wants_freeze = False

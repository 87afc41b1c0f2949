"""Keeps Python's cycle collector from walking a whole level in mid-play, which costs frames."""

import gc
from typing import ClassVar

import pygame

from ...ecs import App, RestoreEvent
from ...ecs.app import core_of


class LevelFreezer:
    """When a level has first been drawn in a game with a window, all that exists is set aside."""

    _has_frozen: ClassVar[bool] = False

    def __init__(self, app: App) -> None:
        self._current = core_of(app).current
        self._world: object = None
        app.on(RestoreEvent, self._keep_level, local=True)

    def _keep_level(self, _: RestoreEvent) -> None:
        """A rewind may come in every frame."""
        self._world = self._world and self._current.world

    def note_frame(self) -> None:
        if self._world is not self._current.world:
            self._world = self._current.world
            if gc.isenabled() and pygame.display.get_surface() is not None:
                if LevelFreezer._has_frozen:  # the last level, and its garbage
                    gc.unfreeze()
                    gc.collect()
                gc.freeze()
                LevelFreezer._has_frozen = True

"""The demo's main loop, which shows one screen at a time."""

from collections.abc import Callable
from pathlib import Path

import pygame

from shardkit import key_of

from .bridge_building import BridgeBuilding
from .joystick import HELP, Joysticks
from .menu import Menu
from .mission import Mission
from .sandbox import Sandbox
from .session import Plugins
from .widgets import PAPER
from .window import FullScreenKey, window

Edit = Callable[[Path], object]


def play(scene: Path | None = None, plugins: Plugins = (), edit: Edit | None = None) -> None:
    """Runs the game, or a scene with the sandbox's tools, until the window is closed.

    The menu offers to `edit` a copy of each level, if it is given a function for that.
    Raises `ShardkitError` if no window can be opened, or the scene cannot be loaded.
    """
    with window("shardkit" if scene is None else f"shardkit: {scene.name}"):
        game = Game(scene, plugins, edit)
        clock = pygame.time.Clock()
        try:
            while game.running:
                game.frame(clock.tick(60) / 1000)
                pygame.display.flip()
        finally:
            game.screen.close()


class Game:
    """Passes events and time to the current screen: the menu, a mission or the sandbox."""

    def __init__(
        self, scene: Path | None = None, plugins: Plugins = (), edit: Edit | None = None
    ) -> None:
        self.running = True
        self._edit = edit
        self._plugins = list(plugins)
        self._next_screen: str | None = None
        self._joysticks = Joysticks()
        self._full_screen = FullScreenKey()
        self.screen: Menu | Mission | Sandbox = (
            Menu(self.go_to, edit)
            if scene is None
            else Sandbox(scene, plugins, lambda: self.go_to("quit"))
        )

    def go_to(self, name: str) -> None:
        """Changes to a level, `sandbox`, `menu` or `quit`, once this frame's events are over."""
        self._next_screen = name

    def frame(self, dt: float) -> None:
        """Handles the waiting events, advances the screen by `dt` seconds, and draws it."""
        for event in self._joysticks.translate(pygame.event.get(), dt):
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                event.key = key_of(event)  # so that every screen's letters work under any layout
            if event.type == pygame.QUIT:
                self.running = False
            self._full_screen.handle(event)
            self.screen.handle(event)
        if self._next_screen == "quit":
            self.running = False
        elif self._next_screen is not None:
            self.screen.close()
            self.screen = self._open(self._next_screen)
            dt = 0.0
        self._next_screen = None
        self.screen.update(min(dt, 0.05))
        surface = pygame.display.get_surface()
        self.screen.draw(surface)
        if self._joysticks.is_in_use:
            self._joysticks.draw_pointer(surface)
            self.screen.widgets.text(
                HELP, 19, PAPER, midbottom=surface.get_rect().move(0, -38).midbottom
            )

    def _open(self, name: str) -> Menu | Mission | Sandbox:
        if name == "menu":
            return Menu(self.go_to, self._edit)
        if name == "sandbox":
            return Sandbox(None, self._plugins, lambda: self.go_to("menu"))
        cls = BridgeBuilding if name == "ravine" else Mission
        return cls(name, self._plugins, self.go_to)

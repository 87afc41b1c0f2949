"""The loop, and which screen it shows."""

from pathlib import Path

import pygame

from .bridge_building import BridgeBuilding
from .joystick import HELP, Joysticks
from .menu import Menu
from .mission import Mission
from .palette import PAPER
from .sandbox import Sandbox
from .session import Plugins
from .window import FullScreenKey, window


def play(scene: Path | None = None, plugins: Plugins = ()) -> None:
    """The game, or a scene with the sandbox's tools, until the window is closed.

    Raises `ShardkitError`.
    """
    with window("shardkit" if scene is None else f"shardkit: {scene.name}"):
        game, clock = Game(scene, plugins), pygame.time.Clock()
        try:
            while game.running:
                game.frame(clock.tick(60) / 1000)
                pygame.display.flip()
        finally:
            game.screen.close()


class Game:
    def __init__(self, scene: Path | None = None, plugins: Plugins = ()) -> None:
        self.running = True
        self._plugins = list(plugins)
        self._wanted: str | None = None
        self._joysticks, self._full_screen = Joysticks(), FullScreenKey()
        self.screen: Menu | Mission | Sandbox = (
            Menu(self.go_to)
            if scene is None
            else Sandbox(scene, plugins, lambda: self.go_to("quit"))
        )

    def go_to(self, name: str) -> None:
        """A level, `sandbox`, `menu` or `quit`, once this frame's events are over."""
        self._wanted = name

    def frame(self, dt: float) -> None:
        for event in self._joysticks.translate(pygame.event.get(), dt):
            if event.type == pygame.QUIT:
                self.running = False
            self._full_screen.handle(event)
            self.screen.handle(event)
        if self._wanted == "quit":
            self.running = False
        elif self._wanted is not None:
            self.screen.close()
            self.screen, dt = self._open(self._wanted), 0.0
        self._wanted = None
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
            return Menu(self.go_to)
        if name == "sandbox":
            return Sandbox(None, self._plugins, lambda: self.go_to("menu"))
        cls = BridgeBuilding if name == "ravine" else Mission
        return cls(name, self._plugins, self.go_to)

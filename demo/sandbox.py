"""A window on any scene, in which a click explodes."""

from collections.abc import Callable, Iterable
from importlib import resources
from pathlib import Path
from typing import Any

import pygame

from shardkit import Engine, Overlay

from .stage import draw_backdrop, frame_scene, move_view
from .window import window

_HELP = (
    "click: explode    wheel: zoom    right-drag: pan    Tab: overlays    "
    "space: pause    R: restart    Esc: quit"
)


def play(scene: Path | None = None, plugins: Iterable[Callable[[Any], object]] = ()) -> None:
    """Returns when the window is closed. Raises `ShardkitError`."""
    path = scene or Path(str(resources.files("shardkit.assets") / "scenes" / "outpost.yaml"))
    with Engine.from_file(path, plugins=plugins) as engine:
        engine.hot_reload()
        with window(f"shardkit: {path.name}"):
            Sandbox(engine, pygame.display.get_surface(), path).run()


class Sandbox:
    def __init__(self, engine: Engine, screen: pygame.Surface, path: Path) -> None:
        self.engine = engine
        self.screen = screen
        self.camera = frame_scene(engine, screen.get_size())
        self.running = True
        self._overlays: list[list[Overlay]] = [[], *([each] for each in Overlay)]
        self._path = path
        self._help = pygame.font.Font(None, 24).render(_HELP, True, "#26323c")

    def run(self) -> None:
        clock = pygame.time.Clock()
        while self.running:
            self.frame(clock.tick(60) / 1000)
            pygame.display.flip()

    def frame(self, dt: float) -> None:
        for event in pygame.event.get():
            if not self.engine.process_event(event):
                self._handle(event)
        self.engine.update(dt)
        draw_backdrop(self.screen)
        self.engine.draw(self.screen, self.camera, overlays=self._overlays[0])
        self.screen.blit(self._help, (16, 14))

    def _handle(self, event: pygame.event.Event) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
            self.running = False
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            unit = self.engine.physics.pixels_per_unit
            self.engine.destruction.explode(
                self.camera.to_world(event.pos), 70 / unit, impulse=400 / unit
            )
            self.camera.shake(5)
        elif key == pygame.K_TAB:
            self._overlays.append(self._overlays.pop(0))
        elif key == pygame.K_SPACE:
            self.engine.paused = not self.engine.paused
        elif key == pygame.K_r and self.engine.reload_error is None:
            self.engine.load_scene(self._path)
        else:
            move_view(self.camera, event)

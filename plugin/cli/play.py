"""`shardkit play`: plays a scene as a finished game."""

import argparse

import pygame

from ..demo.stage import frame_scene
from ..demo.window import FullScreenKey, window
from ..engine import Engine
from ..systems.control import AnyPad, key_of
from ..systems.render import Camera, newest_camera
from ..systems.render.camera import MIN_ZOOM

_WINDOW = 1280, 720
_BACKGROUND = "#20242e"
_PAUSE_HELP = "P goes on.   R starts the level again.   F11 is full screen.   Q quits."


class Player:
    """Runs a scene with keys to pause, restart and quit, where the scene has no use for them."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.is_running = True
        self._full_screen = FullScreenKey()
        self._pad = AnyPad()
        self._note_level()

    def _note_level(self) -> None:
        """Remembers how the level starts, and frames it if it has no camera of its own."""
        self._level_settings = self.engine.settings
        self._start = self.engine.snapshot()
        self._camera: Camera | None = None
        if newest_camera(self.engine) is None:
            self._camera = frame_scene(self.engine, _WINDOW)
            self._camera.center = self._camera.center  # which it then keeps in any window
            self._framing_zoom = self._camera.zoom

    def handle(self, event: pygame.event.Event) -> None:
        """Passes an event to the scene, and acts on it if the scene does not."""
        engine = self.engine
        is_taken = engine.process_event(event) and not engine.paused
        key = key_of(event) if event.type == pygame.KEYDOWN and not is_taken else None
        is_start = "start" in self._pad.take(event)
        if event.type == pygame.QUIT or (key == pygame.K_q and engine.paused):
            self.is_running = False
        elif key in (pygame.K_p, pygame.K_ESCAPE) or (is_start and not is_taken):
            engine.paused = not engine.paused
        elif key == pygame.K_r:
            engine.restore(self._start)
            self._level_settings = engine.settings
            engine.paused = False
        elif key is not None:
            self._full_screen.handle(event)

    def frame(self, screen: pygame.Surface, seconds: float) -> None:
        """Advances the scene by so many seconds, and draws it."""
        engine = self.engine
        engine.update(seconds)
        if engine.settings is not self._level_settings:  # a rule has loaded another level
            self._note_level()
        if self._camera is not None:
            fit = max(min(screen.get_width() / _WINDOW[0], screen.get_height() / _WINDOW[1]), 0.01)
            self._camera.zoom = max(self._framing_zoom * fit, MIN_ZOOM)
            self._camera.hud_scale = fit
        screen.fill(_BACKGROUND)
        engine.draw(screen, None if newest_camera(engine) else self._camera)
        if engine.paused:
            screen.fill((110, 110, 110), special_flags=pygame.BLEND_RGB_MULT)
            _draw_centered(screen, "Paused", size=72, down=-30)
            _draw_centered(screen, _PAUSE_HELP, size=28, down=30)


def _draw_centered(screen: pygame.Surface, text: str, size: int, down: int) -> None:
    line = pygame.font.Font(None, size).render(text, True, "white")
    screen.blit(line, line.get_rect(center=screen.get_rect().move(0, down).center))


def _window_for(engine: Engine) -> tuple[int, int]:
    """Returns a size for the window, in the proportions that the scene's camera asks for."""
    found = newest_camera(engine)
    size = None if found is None else found[1].size
    if size is None:
        return _WINDOW
    scale = min(_WINDOW[0] / size.x, _WINDOW[1] / size.y)
    return max(round(size.x * scale), 200), max(round(size.y * scale), 200)


def run(arguments: argparse.Namespace) -> int:
    """Plays the scene until the player quits, and returns the exit status."""
    scene = arguments.scene
    title = scene.absolute().parent.name if scene.stem == "game" else scene.stem
    with (
        Engine.from_file(scene, plugins=arguments.plugins) as engine,
        window(title, _window_for(engine)),
    ):
        player = Player(engine)
        clock = pygame.time.Clock()
        while player.is_running:
            for event in pygame.event.get():
                player.handle(event)
            player.frame(pygame.display.get_surface(), clock.tick(60) / 1000)
            pygame.display.flip()
    return 0

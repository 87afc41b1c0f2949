"""A window on a recording, with pause and seek."""

import time

import pygame

from shardkit import Replay

from .stage import draw_backdrop, frame_scene, move_view
from .window import window

_HELP = (
    "space: pause    left, right: 5 s    comma, period: a tick    wheel: zoom    right-drag: pan"
)
_SEEKING_TIME = 0.05
"""Seconds that a frame may spend on a seek, so that the window stays alive."""


def watch(replay: Replay, title: str) -> None:
    """Returns when the window is closed. Raises `ShardkitError`."""
    with window(f"shardkit: {title}"):
        cinema, clock = Cinema(replay), pygame.time.Clock()
        while cinema.running:
            cinema.frame(clock.tick(60) / 1000)
            pygame.display.flip()


class Cinema:
    def __init__(self, replay: Replay) -> None:
        self.running, self.paused = True, False
        self.wanted = 0.0
        """The position to show."""
        self._replay = replay
        self._camera = frame_scene(replay.engine, pygame.display.get_surface().get_size())
        self._font = pygame.font.Font(None, 22)

    @property
    def bar(self) -> pygame.Rect:
        width, height = pygame.display.get_surface().get_size()
        return pygame.Rect(20, height - 26, max(width - 40, 1), 10)

    def frame(self, dt: float) -> None:
        replay = self._replay
        if not self.paused and replay.position == int(self.wanted):
            self.wanted += min(dt, 0.1) * replay.engine.settings.tick_rate
        for event in pygame.event.get():
            self._handle(event)
        self.wanted = min(max(self.wanted, 0), replay.length)
        deadline = time.perf_counter() + _SEEKING_TIME
        start = replay.checkpoint_before(int(self.wanted))
        if not start <= replay.position <= int(self.wanted):
            replay.seek(start)
        while replay.position < int(self.wanted) and time.perf_counter() < deadline:
            replay.step()
        self._draw(pygame.display.get_surface())

    def _handle(self, event: pygame.event.Event) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        jump = 5 * self._replay.engine.settings.tick_rate
        is_held = event.type == pygame.MOUSEMOTION and event.buttons[0]
        is_click = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
            self.running = False
        elif key == pygame.K_SPACE:
            self.paused = not self.paused
        elif key in (pygame.K_LEFT, pygame.K_RIGHT):
            self.wanted += jump if key == pygame.K_RIGHT else -jump
        elif key in (pygame.K_COMMA, pygame.K_PERIOD):
            self.paused = True
            self.wanted = self._replay.position + (1 if key == pygame.K_PERIOD else -1)
        elif (is_held or is_click) and self.bar.inflate(40, 40).collidepoint(event.pos):
            self.wanted = (event.pos[0] - self.bar.left) / self.bar.width * self._replay.length
        else:
            move_view(self._camera, event)

    def _draw(self, screen: pygame.Surface) -> None:
        replay, bar = self._replay, self.bar
        draw_backdrop(screen)
        replay.engine.draw(screen, self._camera)
        screen.fill("#26323c", (0, bar.top - 32, screen.get_width(), 60))
        pygame.draw.rect(screen, "#55636e", bar, border_radius=5)
        played = bar.width * replay.position / max(replay.length, 1)
        pygame.draw.rect(screen, "#f2b84b", (*bar.topleft, played, bar.height), border_radius=5)
        place = f"{'paused at ' * self.paused}{replay.position} of {replay.length}"
        screen.blit(self._font.render(_HELP, True, "#f3ead8"), (bar.left, bar.top - 22))
        label = self._font.render(place, True, "#f3ead8")
        screen.blit(label, label.get_rect(topright=(bar.right, bar.top - 22)))
        if replay.warning is not None:
            notice = self._font.render(replay.warning[:200], True, "#fff3ea")
            screen.fill("#7a1f24", (0, 0, screen.get_width(), notice.get_height() + 20))
            screen.blit(notice, (bar.left, 10))

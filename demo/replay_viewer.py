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
    """Plays a recording in a window until that is closed.

    Raises `ShardkitError` if no window can be opened, or the recording cannot be read.
    """
    with window(f"shardkit: {title}"):
        viewer = ReplayViewer(replay)
        clock = pygame.time.Clock()
        while viewer.running:
            viewer.frame(clock.tick(60) / 1000)
            pygame.display.flip()


class ReplayViewer:
    """Plays a recording in the open window, with keys and a bar to pause and seek."""

    def __init__(self, replay: Replay) -> None:
        self.running = True
        self.paused = False
        self.wanted = 0.0
        """The position to show. The replay may take several frames to get there."""
        self._replay = replay
        self._camera = frame_scene(replay.engine, pygame.display.get_surface().get_size())
        self._font = pygame.font.Font(None, 22)

    @property
    def bar(self) -> pygame.Rect:
        """The rectangle of the seek bar on the screen."""
        width, height = pygame.display.get_surface().get_size()
        return pygame.Rect(20, height - 26, max(width - 40, 1), 10)

    def frame(self, dt: float) -> None:
        """Handles the waiting events, moves the replay on, and draws it."""
        replay = self._replay
        if not self.paused and replay.position == int(self.wanted):
            self.wanted += min(dt, 0.1) * replay.engine.settings.tick_rate
        for event in pygame.event.get():
            self._handle(event)
        self.wanted = min(max(self.wanted, 0), replay.length)
        self._catch_up()
        self._draw(pygame.display.get_surface())

    def _catch_up(self) -> None:
        """Brings the replay as near to the wanted position as one frame allows."""
        replay = self._replay
        deadline = time.perf_counter() + _SEEKING_TIME
        start = replay.checkpoint_before(int(self.wanted))
        if not start <= replay.position <= int(self.wanted):
            replay.seek(start)
        while replay.position < int(self.wanted) and time.perf_counter() < deadline:
            replay.step()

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
        replay = self._replay
        bar = self.bar
        draw_backdrop(screen)
        replay.engine.draw(screen, self._camera)
        screen.fill("#26323c", (0, bar.top - 32, screen.get_width(), 60))
        pygame.draw.rect(screen, "#55636e", bar, border_radius=5)
        played = bar.width * replay.position / max(replay.length, 1)
        pygame.draw.rect(screen, "#f2b84b", (*bar.topleft, played, bar.height), border_radius=5)
        place = f"{replay.position} of {replay.length}"
        if self.paused:
            place = f"paused at {place}"
        screen.blit(self._font.render(_HELP, True, "#f3ead8"), (bar.left, bar.top - 22))
        label = self._font.render(place, True, "#f3ead8")
        screen.blit(label, label.get_rect(topright=(bar.right, bar.top - 22)))
        if replay.warning is not None:
            notice = self._font.render(replay.warning[:200], True, "#fff3ea")
            screen.fill("#7a1f24", (0, 0, screen.get_width(), notice.get_height() + 20))
            screen.blit(notice, (bar.left, 10))

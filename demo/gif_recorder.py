"""Keeps small copies of the latest frames, and writes them as a GIF."""

import collections
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pygame

from shardkit import GifWriter, ShardkitError

from .levels import data_folder

_SECONDS = 10
_FPS = 15
_SIZE = (640, 360)


class GifRecorder:
    """Keeps the last ten seconds of the screen, and writes them as a GIF in the background."""

    def __init__(self) -> None:
        self._frames: collections.deque[pygame.Surface] = collections.deque(maxlen=_SECONDS * _FPS)
        self._frames_due = 0.0
        self._scaled: pygame.Surface | None = None
        """It is kept, since fresh memory of this size takes milliseconds to touch."""
        self._writing: Future[Path] | None = None

    def capture(self, screen: pygame.Surface, dt: float, is_busy: bool) -> None:
        """Keeps a copy of the screen if one is due. A busy frame puts that off for a while."""
        self._frames_due = min(self._frames_due + dt * _FPS, 2)
        if self._frames_due < (2 if is_busy else 1):
            return
        self._frames_due -= 1
        size = screen.get_rect().fit((0, 0), _SIZE).size
        if self._scaled is None or self._scaled.get_size() != size:
            self._scaled = pygame.Surface(size, 0, screen)
            self._frames.clear()
        # 16 bits halve the memory, and a GIF has fewer colours than that anyway.
        frame = pygame.Surface(size, depth=16)
        frame.blit(pygame.transform.scale(screen, size, self._scaled), (0, 0))
        self._frames.append(frame)

    def save(self, name: str) -> None:
        """Starts to write the GIF, unless one is being written already.

        Raises `ShardkitError` or `OSError` if it cannot be started.
        """
        if self._writing is None:
            path = data_folder() / time.strftime(f"{name}-%Y%m%d-%H%M%S.gif")
            gif = GifWriter(path, fps=_FPS)
            pool = ThreadPoolExecutor(1)
            self._writing = pool.submit(_write, gif, list(self._frames))
            pool.shutdown(wait=False)

    def take_result(self) -> str | None:
        """Returns a message for the player once, when the writing has ended. Otherwise None."""
        if self._writing is None or not self._writing.done():
            return None
        finished = self._writing
        self._writing = None
        try:
            return f"The GIF is in {finished.result()}"
        except ShardkitError as error:
            return str(error)


def _write(gif: GifWriter, frames: list[pygame.Surface]) -> Path:
    with gif:
        for frame in frames:
            gif.add(frame)
    return gif.path

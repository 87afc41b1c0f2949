"""Keeps small copies of the latest frames, and writes them as a GIF."""

import collections
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pygame

from shardkit import GifWriter, ShardkitError

from .levels import data_folder

_SECONDS, _RATE, _SIZE = 10, 15, (640, 360)


class Film:
    def __init__(self) -> None:
        self._frames: collections.deque[pygame.Surface] = collections.deque(maxlen=_SECONDS * _RATE)
        self._owed = 0.0
        self._writing: Future[Path] | None = None

    def take(self, screen: pygame.Surface, dt: float, is_busy: bool) -> None:
        self._owed = min(self._owed + dt * _RATE, 2)
        if self._owed >= (2 if is_busy else 1):
            self._owed -= 1
            size = screen.get_rect().fit((0, 0), _SIZE).size
            if self._frames and self._frames[0].get_size() != size:
                self._frames.clear()
            frame = pygame.Surface(
                size, depth=16
            )  # which halves the memory; a GIF has fewer colours
            frame.blit(pygame.transform.scale(screen, size), (0, 0))
            self._frames.append(frame)

    def save(self, name: str) -> None:
        """Writes while the game goes on. Raises `ShardkitError` or `OSError`."""
        if self._writing is None:
            path = data_folder() / time.strftime(f"{name}-%Y%m%d-%H%M%S.gif")
            gif, pool = GifWriter(path, fps=_RATE), ThreadPoolExecutor(1)
            self._writing = pool.submit(_write, gif, list(self._frames))
            pool.shutdown(wait=False)

    def news(self) -> str | None:
        """Once, when the writing has ended."""
        if self._writing is None or not self._writing.done():
            return None
        done, self._writing = self._writing, None
        try:
            return f"The GIF is in {done.result()}"
        except ShardkitError as error:
            return str(error)


def _write(gif: GifWriter, frames: list[pygame.Surface]) -> Path:
    with gif:
        for frame in frames:
            gif.add(frame)
    return gif.path

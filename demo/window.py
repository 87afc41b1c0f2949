"""Opens the window, or says why it cannot."""

import contextlib
from collections.abc import Iterator

import pygame

from shardkit import ShardkitError

from .stage import WINDOW_SIZE

_ADVICE = "`shardkit run SCENE --screenshot out.png` needs none"


@contextlib.contextmanager
def window(title: str) -> Iterator[None]:
    try:
        try:
            _open(title)
        except pygame.error as error:
            raise ShardkitError(f"cannot open a window ({error}); {_ADVICE}") from None
        yield
    finally:
        pygame.quit()


def _open(title: str) -> None:
    pygame.display.init()
    pygame.font.init()
    # With no display SDL falls back on this driver, and would play unseen for ever.
    if pygame.display.get_driver() == "offscreen":
        raise ShardkitError(f"there is no display to open a window on; {_ADVICE}")
    with contextlib.suppress(pygame.error, NotImplementedError):  # then it plays in silence
        pygame.mixer.init()
    pygame.display.set_caption(title)
    pygame.display.set_mode(WINDOW_SIZE, pygame.RESIZABLE)

"""Opens the window, or says why it cannot."""

import contextlib
from collections.abc import Iterator

import pygame

from shardkit import ShardkitError

from .stage import WINDOW_SIZE

_ADVICE = "`shardkit run SCENE --screenshot out.png` needs none"


@contextlib.contextmanager
def window(title: str, size: tuple[int, int] = WINDOW_SIZE) -> Iterator[None]:
    """Opens a window for the length of a `with` block. Raises `ShardkitError` if it cannot."""
    try:
        try:
            _open(title, size)
        except pygame.error as error:
            raise ShardkitError(f"cannot open a window ({error}); {_ADVICE}") from None
        yield
    finally:
        pygame.quit()


def _open(title: str, size: tuple[int, int]) -> None:
    pygame.display.init()
    pygame.font.init()
    pygame.joystick.init()
    # With no display SDL falls back on this driver, and would play unseen for ever.
    if pygame.display.get_driver() == "offscreen":
        raise ShardkitError(f"there is no display to open a window on; {_ADVICE}")
    with contextlib.suppress(pygame.error, NotImplementedError):  # then it plays in silence
        pygame.mixer.init()
    pygame.display.set_caption(title)
    pygame.display.set_mode(size, pygame.RESIZABLE)


class FullScreenKey:
    """Makes F11 fill the desktop at its own resolution, which `toggle_fullscreen` would change."""

    def __init__(self) -> None:
        self._window_size: tuple[int, int] | None = None

    def handle(self, event: pygame.event.Event) -> None:
        """Enters or leaves the full screen if the event is a press of F11."""
        if event.type != pygame.KEYDOWN or event.key != pygame.K_F11:
            return
        size = self._window_size
        self._window_size = None
        if size is None:
            self._window_size = pygame.display.get_surface().get_size()
            pygame.display.set_mode(pygame.display.get_desktop_sizes()[0], pygame.FULLSCREEN)
        else:
            for _ in range(2):  # SDL ignores the size while it leaves the full screen
                pygame.display.set_mode(size, pygame.RESIZABLE)

"""`AnyPad`, for a menu or a pause key that every joystick may work."""

import pygame

from ....psr import Vec2
from .pads import Pads, button_name


class AnyPad:
    """Hears all joysticks as one, by the names that the `joystick` part has for their buttons.

    Make it once `pygame.joystick` is initialised. It opens every pad, then and when one is added.
    """

    def __init__(self) -> None:
        self._pads = Pads()
        self._pads.open_all()
        self._codes: set[int] = set()

    def take(self, event: pygame.event.Event) -> set[str]:
        """Notes any pygame event, and returns the names of the buttons that it has pressed."""
        before = self.held
        for code, is_down in self._pads.take(event).items():
            if is_down:
                self._codes.add(code)
            else:
                self._codes.discard(code)
        return self.held - before

    @property
    def held(self) -> set[str]:
        """The names of the buttons that are down."""
        return set(filter(None, map(button_name, self._codes)))

    @property
    def stick(self) -> Vec2:
        """The push of the left stick that is pushed farthest, from -1 to 1 along each axis."""
        pushes = (Vec2(x, y) for x, y, *_ in self._pads.axes.values())
        return max(pushes, key=lambda push: push.length, default=Vec2())

"""Lets a joystick stand in for the mouse and the keys, so that it plays every screen."""

from collections.abc import Iterator

import pygame

from shardkit import AnyPad, Vec2

from .widgets import INK, PAPER

HELP = "stick: point    A, B: clicks    X: space    Y: rewind    LB, RB: drive    back: menu"
_CLICKS = {"a": pygame.BUTTON_LEFT, "b": pygame.BUTTON_RIGHT}
"""The mouse button that each of these buttons stands for."""
_KEYS = {
    "x": pygame.K_SPACE,
    "y": pygame.K_z,
    "lb": pygame.K_LEFT,
    "rb": pygame.K_RIGHT,
    "back": pygame.K_ESCAPE,
    "start": pygame.K_RETURN,
    "left": pygame.K_LEFT,
    "right": pygame.K_RIGHT,
    "up": pygame.K_UP,
    "down": pygame.K_DOWN,
}
"""The key that each of these buttons stands for."""
_DEAD_ZONE = 0.15
_SPEED = 1.1
"""The pointer's top speed, in heights of the window a second."""


def _key_event(key: int, is_down: bool) -> pygame.event.Event:
    kind = pygame.KEYDOWN if is_down else pygame.KEYUP
    return pygame.event.Event(kind, key=key, mod=0, unicode="")


class Joysticks:
    """Turns the events of all joysticks into those of a mouse and a keyboard."""

    def __init__(self) -> None:
        self.is_in_use = False
        """It is true if a joystick was touched more recently than the mouse."""
        self._pointer = Vec2(*pygame.display.get_surface().get_rect().center)
        self._keys: set[int] = set()
        self._clicks: set[int] = set()
        self._pad = AnyPad()

    @property
    def _spot(self) -> tuple[int, int]:
        return round(self._pointer.x), round(self._pointer.y)

    def translate(
        self, events: list[pygame.event.Event], dt: float
    ) -> Iterator[pygame.event.Event]:
        """Yields each event and those that it stands for, and then the pointer's motion."""
        for event in events:
            yield event
            yield from self._stand_ins(event)
        push = self._pad.stick
        if push.length > _DEAD_ZONE:
            yield self._move_pointer(push, dt)

    def _move_pointer(self, push: Vec2, dt: float) -> pygame.event.Event:
        """Moves the pointer as the stick is pushed, and returns the mouse event for that."""
        area = pygame.display.get_surface().get_rect()
        before = self._pointer
        # The speed goes by the square of the push, so that a light one aims finely.
        x, y = before + push * (push.length * _SPEED * area.height * dt)
        self._pointer = Vec2(min(max(x, 0), area.right - 1), min(max(y, 0), area.bottom - 1))
        self.is_in_use = True
        return pygame.event.Event(
            pygame.MOUSEMOTION,
            pos=self._spot,
            rel=tuple(self._pointer - before),
            buttons=[button in self._clicks for button in (1, 2, 3)],
        )

    def _stand_ins(self, event: pygame.event.Event) -> Iterator[pygame.event.Event]:
        """Notes an event, and yields the key and mouse events that it stands for."""
        if event.type == pygame.MOUSEMOTION:
            self._pointer = Vec2(*event.pos)
            self.is_in_use = False
        self.is_in_use |= bool(self._pad.take(event))
        names = self._pad.held
        keys = {key for name, key in _KEYS.items() if name in names}
        clicks = {button for name, button in _CLICKS.items() if name in names}
        yield from self._hold(keys, clicks)

    def _hold(self, keys: set[int], clicks: set[int]) -> Iterator[pygame.event.Event]:
        """Yields the presses and releases that leave exactly these keys and buttons down."""
        for key in sorted(keys ^ self._keys):
            yield _key_event(key, key in keys)
        for button in sorted(clicks ^ self._clicks):
            kind = pygame.MOUSEBUTTONDOWN if button in clicks else pygame.MOUSEBUTTONUP
            yield pygame.event.Event(kind, pos=self._spot, button=button, by_joystick=True)
        self._keys = keys
        self._clicks = clicks

    def draw_pointer(self, surface: pygame.Surface) -> None:
        """Draws a ring where the joystick is pointing."""
        for color, radius, width in ((INK, 10, 5), (PAPER, 9, 3), (PAPER, 2, 0)):
            pygame.draw.circle(surface, color, self._spot, radius, width)


def is_confirming(event: pygame.event.Event) -> bool:
    """Returns whether the event is a press of Enter, or of a joystick's A."""
    if event.type == pygame.MOUSEBUTTONDOWN:
        return getattr(event, "by_joystick", False) and event.button == pygame.BUTTON_LEFT
    return bool(event.type == pygame.KEYDOWN and event.key == pygame.K_RETURN)

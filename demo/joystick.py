"""Lets a joystick stand in for the mouse and the keys, so that it plays every screen."""

from collections.abc import Iterator
from typing import Any

import pygame

from shardkit import Vec2

from .palette import INK, PAPER

HELP = "stick: point    A, B: clicks    X: space    Y: rewind    LB, RB: drive    back: menu"
_CLICKS = {0: pygame.BUTTON_LEFT, 1: pygame.BUTTON_RIGHT}
_KEYS = {
    2: pygame.K_SPACE,
    3: pygame.K_z,
    4: pygame.K_LEFT,
    5: pygame.K_RIGHT,
    6: pygame.K_ESCAPE,
    7: pygame.K_RETURN,
}
"""By the numbers of an Xbox pad's buttons."""
_HAT = pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN
_DEAD_ZONE = 0.15
_SPEED = 1.1
"""Of the pointer, in heights of the window a second."""


def _key(key: int, is_down: bool) -> pygame.event.Event:
    kind = pygame.KEYDOWN if is_down else pygame.KEYUP
    return pygame.event.Event(kind, key=key, mod=0, unicode="")


class Joysticks:
    def __init__(self) -> None:
        self.is_in_use = False
        """Whether one was touched more lately than the mouse."""
        self._pointer = Vec2(*pygame.display.get_surface().get_rect().center)
        self._stick = [0.0, 0.0]
        self._keys: set[int] = set()
        self._clicks: set[int] = set()
        self._open: dict[int, Any] = {}
        """pygame sends a joystick's events only while it is open."""

    @property
    def _spot(self) -> tuple[int, int]:
        return round(self._pointer.x), round(self._pointer.y)

    def translate(
        self, events: list[pygame.event.Event], dt: float
    ) -> Iterator[pygame.event.Event]:
        """The events, each followed by those that it stands for, and then the pointer's move."""
        for event in events:
            yield event
            yield from self._meaning(event)
        push = Vec2(*self._stick)
        if push.length > _DEAD_ZONE:
            area, before = pygame.display.get_surface().get_rect(), self._pointer
            # By the square of the push, so that a light one aims finely.
            x, y = before + push * (push.length * _SPEED * area.height * dt)
            self._pointer = Vec2(min(max(x, 0), area.right - 1), min(max(y, 0), area.bottom - 1))
            self.is_in_use = True
            yield pygame.event.Event(
                pygame.MOUSEMOTION,
                pos=self._spot,
                rel=tuple(self._pointer - before),
                buttons=[button in self._clicks for button in (1, 2, 3)],
            )

    def _meaning(self, event: pygame.event.Event) -> Iterator[pygame.event.Event]:
        if event.type == pygame.MOUSEMOTION:
            self._pointer, self.is_in_use = Vec2(*event.pos), False
        elif (
            event.type == pygame.JOYDEVICEADDED and event.device_index < pygame.joystick.get_count()
        ):
            pad = pygame.joystick.Joystick(event.device_index)
            self._open[pad.get_instance_id()] = pad
        elif event.type == pygame.JOYDEVICEREMOVED:
            self._open.pop(event.instance_id, None)
            self._stick = [0.0, 0.0]
            yield from self._hold(set(), set())
        elif event.type == pygame.JOYAXISMOTION and event.axis < 2:
            self._stick[event.axis] = event.value
        elif event.type == pygame.JOYHATMOTION:
            x, y = event.value
            pushed = {key for key, on in zip(_HAT, (x < 0, x > 0, y > 0, y < 0), strict=True) if on}
            yield from self._hold(self._keys - {*_HAT} | pushed, self._clicks)
        elif event.type in (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP):
            self.is_in_use = True
            change = set.union if event.type == pygame.JOYBUTTONDOWN else set.difference
            keys, clicks = (
                {own[event.button]} if event.button in own else set() for own in (_KEYS, _CLICKS)
            )
            yield from self._hold(change(self._keys, keys), change(self._clicks, clicks))

    def _hold(self, keys: set[int], clicks: set[int]) -> Iterator[pygame.event.Event]:
        for key in sorted(keys ^ self._keys):
            yield _key(key, key in keys)
        for button in sorted(clicks ^ self._clicks):
            kind = pygame.MOUSEBUTTONDOWN if button in clicks else pygame.MOUSEBUTTONUP
            yield pygame.event.Event(kind, pos=self._spot, button=button, by_joystick=True)
        self._keys, self._clicks = keys, clicks

    def draw_pointer(self, surface: pygame.Surface) -> None:
        for color, radius, width in ((INK, 10, 5), (PAPER, 9, 3), (PAPER, 2, 0)):
            pygame.draw.circle(surface, color, self._spot, radius, width)


def is_confirming(event: pygame.event.Event) -> bool:
    """Enter, or a joystick's A where that has pressed no button."""
    if event.type == pygame.MOUSEBUTTONDOWN:
        return getattr(event, "by_joystick", False) and event.button == pygame.BUTTON_LEFT
    return bool(event.type == pygame.KEYDOWN and event.key == pygame.K_RETURN)

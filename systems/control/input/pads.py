"""Joysticks as they come and go. Each has the lowest number that was free when it came."""

import itertools
from typing import Any

import pygame

HAT = {"left": 96, "right": 97, "up": 98, "down": 99}
"""The directions of a hat count as these buttons."""
MOST_PADS, MOST_AXES = 8, 8


def pad_code(player: int, button: int) -> int:
    """Joysticks' buttons share the sets of keys, far below the mouse's."""
    return -1000 - 100 * player - button


class Pads:
    def __init__(self) -> None:
        self.axes: dict[int, list[float]] = {}
        """By player, of those that are plugged in."""
        self.is_wanted = False
        self._players: dict[int, int] = {}
        self._open: dict[int, Any] = {}

    def open_all(self) -> None:
        """pygame sends a joystick's events only while it is open."""
        self.is_wanted = True
        for index in range(pygame.joystick.get_count()) if pygame.joystick.get_init() else ():
            try:
                pad = pygame.joystick.Joystick(index)
            except pygame.error:  # it has gone again
                continue
            self._open[pad.get_instance_id()] = pad
            self._player(pad.get_instance_id())

    def _player(self, instance: int) -> int | None:
        if instance not in self._players and len(self._players) < MOST_PADS:
            player = next(own for own in itertools.count() if own not in self.axes)
            self._players[instance], self.axes[player] = player, [0.0] * MOST_AXES
        return self._players.get(instance)

    def take(self, event: pygame.event.Event) -> dict[int, bool]:
        """The buttons that an event is about, and whether each is down."""
        if event.type == pygame.JOYDEVICEADDED and self.is_wanted:
            self.open_all()
        elif event.type == pygame.JOYDEVICEREMOVED and event.instance_id in self._players:
            self._open.pop(event.instance_id, None)
            del self.axes[gone := self._players.pop(event.instance_id)]
            return {pad_code(gone, button): False for button in range(100)}
        elif event.type in _MOVES and (player := self._player(event.instance_id)) is not None:
            if event.type == pygame.JOYHATMOTION:
                x, y = event.value
                pushed = zip(HAT.values(), (x < 0, x > 0, y > 0, y < 0), strict=True)
                return {pad_code(player, button): is_down for button, is_down in pushed}
            if event.type != pygame.JOYAXISMOTION:
                is_down = event.type == pygame.JOYBUTTONDOWN
                return {pad_code(player, event.button): is_down} if event.button < 96 else {}
            if event.axis < MOST_AXES:
                self.axes[player][event.axis] = max(-1.0, min(round(event.value, 3), 1.0))
        return {}


_MOVES = pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP, pygame.JOYHATMOTION, pygame.JOYAXISMOTION

"""Tracks joysticks as they are plugged in and out, and gives each the lowest free player number."""

import itertools
from typing import Any

import pygame

MOST_PADS = 8
MOST_AXES = 8
MOST_BUTTONS = 96
HAT = {"left": 96, "right": 97, "up": 98, "down": 99}
"""The directions of a hat count as these buttons, after the real ones."""
_CODES_PER_PAD = 100
_CONTROL_EVENTS = (
    pygame.JOYBUTTONDOWN,
    pygame.JOYBUTTONUP,
    pygame.JOYHATMOTION,
    pygame.JOYAXISMOTION,
)


def pad_code(player: int, button: int) -> int:
    """Returns the code of a joystick's button. It is far below those of keys and the mouse."""
    return -1000 - _CODES_PER_PAD * player - button


class Pads:
    """Keeps the joysticks open, and turns their events into axes and button codes."""

    def __init__(self) -> None:
        self.axes: dict[int, list[float]] = {}
        """The axes of each joystick that is plugged in, by player."""
        self._opens_new_pads = False
        # Both of these are keyed by pygame's instance id.
        self._players: dict[int, int] = {}
        self._open: dict[int, Any] = {}

    def open_all(self) -> None:
        """Opens every joystick, now and from now on. pygame sends events only for open ones."""
        self._opens_new_pads = True
        if not pygame.joystick.get_init():
            return
        for index in range(pygame.joystick.get_count()):
            try:
                pad = pygame.joystick.Joystick(index)
            except pygame.error:  # it has been unplugged again
                continue
            self._open[pad.get_instance_id()] = pad
            self._assign_player(pad.get_instance_id())

    def _assign_player(self, instance: int) -> int | None:
        """Returns a joystick's player, choosing one if it is new, or None if all are taken."""
        if instance not in self._players and len(self._players) < MOST_PADS:
            player = next(number for number in itertools.count() if number not in self.axes)
            self._players[instance] = player
            self.axes[player] = [0.0] * MOST_AXES
        return self._players.get(instance)

    def take(self, event: pygame.event.Event) -> dict[int, bool]:
        """Notes an event, and returns whether each button that it is about is down, by code."""
        if event.type == pygame.JOYDEVICEADDED and self._opens_new_pads:
            self.open_all()
        elif event.type == pygame.JOYDEVICEREMOVED and event.instance_id in self._players:
            return self._unplug(event.instance_id)
        elif event.type in _CONTROL_EVENTS:
            player = self._assign_player(event.instance_id)
            if player is not None:
                return self._take_control_event(player, event)
        return {}

    def _unplug(self, instance: int) -> dict[int, bool]:
        """Frees a joystick's player number, and returns all its buttons as released."""
        self._open.pop(instance, None)
        player = self._players.pop(instance)
        del self.axes[player]
        return {pad_code(player, button): False for button in range(_CODES_PER_PAD)}

    def _take_control_event(self, player: int, event: pygame.event.Event) -> dict[int, bool]:
        if event.type == pygame.JOYHATMOTION:
            x, y = event.value
            pushed = {"left": x < 0, "right": x > 0, "up": y > 0, "down": y < 0}
            return {pad_code(player, HAT[name]): is_down for name, is_down in pushed.items()}
        if event.type == pygame.JOYAXISMOTION:
            if event.axis < MOST_AXES:
                self.axes[player][event.axis] = max(-1.0, min(round(event.value, 3), 1.0))
        elif event.button < MOST_BUTTONS:
            return {pad_code(player, event.button): event.type == pygame.JOYBUTTONDOWN}
        return {}

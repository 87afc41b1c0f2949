"""Tracks joysticks as they are plugged in and out, and numbers their controls alike on any make.

A pad that SDL has a mapping for has named buttons and axes, and apart from those its own numbers.
Any other joystick has only its own numbers, and is taken to be laid out as an Xbox pad is.
"""

from dataclasses import dataclass, field
from typing import Any

import pygame

from .pad_mapping import PadMapping, mapping_of

MOST_PADS = 8
MOST_AXES = 8
MOST_BUTTONS = 96
BUTTONS = {
    "a": 0,
    "b": 1,
    "x": 2,
    "y": 3,
    "lb": 4,
    "rb": 5,
    "back": 6,
    "start": 7,
    "ls": 8,
    "rs": 9,
    "guide": 10,
    "lt": 94,
    "rt": 95,
    "left": 96,
    "right": 97,
    "up": 98,
    "down": 99,
}
"""Recordings keep these numbers for the named buttons."""
AXES = {"x": 0, "y": 1, "lt": 2, "rx": 3, "ry": 4, "rt": 5}
"""These are the places of the named axes. A mapped pad's own axes come after `MOST_AXES`."""

_BUTTON_EVENTS = pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP
_CONTROL_EVENTS = *_BUTTON_EVENTS, pygame.JOYHATMOTION, pygame.JOYAXISMOTION
_CODES_PER_PAD = 100
_FIRST_CODE = -1000
_FIRST_UNMAPPED_CODE = -2000
_PULLED = 0.4
"""A trigger that is pulled farther than this counts as a button that is down."""


def pad_code(player: int, button: int, bypasses_mapping: bool = False) -> int:
    """Returns the code of a joystick's button. It is far below those of keys and the mouse."""
    first = _FIRST_UNMAPPED_CODE if bypasses_mapping else _FIRST_CODE
    return first - _CODES_PER_PAD * player - button


def button_name(code: int) -> str | None:
    """Returns the name of the button that a code stands for, on any player's pad, if it has one."""
    player, button = divmod(_FIRST_CODE - code, _CODES_PER_PAD)
    names = (name for name, number in BUTTONS.items() if number == button)
    return next(names, None) if 0 <= player < MOST_PADS else None


@dataclass
class _Pad:
    """One joystick that is plugged in."""

    player: int
    axes: list[float]
    model: str = ""
    mapping: PadMapping | None = None
    joystick: Any = None
    """pygame sends its events only while this is held."""
    rests: dict[int, float] = field(default_factory=dict)
    """Each of its own axes that is known rests here: at 0 for a stick, or an end for a trigger."""


class Pads:
    """Keeps the joysticks open, and turns their events into axes and button codes."""

    def __init__(self) -> None:
        self._opens_new_pads = False
        self._pads: dict[int, _Pad] = {}
        """The keys are pygame's instance ids."""
        self._last_models: dict[int, str] = {}
        """Each player whose pad has been pulled out had this model, and gets it back."""

    @property
    def axes(self) -> dict[int, list[float]]:
        """The axes of each joystick that is plugged in, by player."""
        return {pad.player: pad.axes for pad in self._pads.values()}

    def open_all(self) -> None:
        """Opens every joystick, now and from now on. pygame sends events only for open ones."""
        self._opens_new_pads = True
        if not pygame.joystick.get_init():
            return
        for index in range(pygame.joystick.get_count()):
            try:
                self._open(index)
            except (pygame.error, RuntimeError):  # it has been unplugged again
                continue

    def _open(self, index: int) -> None:
        joystick = pygame.joystick.Joystick(index)
        pad = self._pad_of(joystick.get_instance_id(), joystick.get_guid())
        if pad is None or pad.joystick is not None:
            return
        pad.model = joystick.get_guid()
        pad.joystick = joystick
        pad.mapping = mapping_of(index)
        if pad.mapping is not None:
            pad.axes = [0.0] * 2 * MOST_AXES
            pad.rests = {axis: pad.mapping.rest_of(axis) for axis in range(MOST_AXES)}

    def _pad_of(self, instance: int, model: str = "") -> _Pad | None:
        """Returns a joystick's record, choosing a player if it is new, or None if all are taken."""
        if instance not in self._pads and len(self._pads) < MOST_PADS:
            free = [player for player in range(MOST_PADS) if player not in self.axes]
            owners = [player for player in free if model and self._last_models.get(player) == model]
            self._pads[instance] = _Pad((owners or free)[0], [0.0] * MOST_AXES)
        return self._pads.get(instance)

    def take(self, event: pygame.event.Event) -> dict[int, bool]:
        """Notes an event, and returns whether each button that it is about is down, by code."""
        if event.type == pygame.JOYDEVICEADDED and self._opens_new_pads:
            self.open_all()
        elif event.type == pygame.JOYDEVICEREMOVED and event.instance_id in self._pads:
            return self._unplug(self._pads.pop(event.instance_id))
        elif event.type in _CONTROL_EVENTS and (pad := self._pad_of(event.instance_id)):
            named = {} if pad.mapping is None else _take_mapped(pad, pad.mapping, event)
            return named | _take_numbered(pad, event)
        return {}

    def _unplug(self, pad: _Pad) -> dict[int, bool]:
        """Remembers whose a pad was, and returns all its buttons as released."""
        self._last_models[pad.player] = pad.model
        return {
            pad_code(pad.player, button, bypasses_mapping): False
            for button in range(_CODES_PER_PAD)
            for bypasses_mapping in (False, True)
        }


def _take_mapped(pad: _Pad, mapping: PadMapping, event: pygame.event.Event) -> dict[int, bool]:
    """Returns the named buttons that an event changes, and notes where it has moved named axes."""
    changes = {}
    for name, is_stick, value in mapping.take(event):
        if is_stick or name in ("lt", "rt"):
            pad.axes[AXES[name]] = round(value, 3)
        if not is_stick:
            changes[pad_code(pad.player, BUTTONS[name])] = value > _PULLED
    return changes


def _take_numbered(pad: _Pad, event: pygame.event.Event) -> dict[int, bool]:
    """Returns the pad's own buttons that an event changes, and notes a move of its own axes."""
    is_mapped = pad.mapping is not None
    if event.type in _BUTTON_EVENTS and event.button < MOST_BUTTONS:
        return {pad_code(pad.player, event.button, is_mapped): event.type == pygame.JOYBUTTONDOWN}
    if event.type == pygame.JOYHATMOTION and not is_mapped:
        x, y = event.value
        pushed = {"left": x < 0, "right": x > 0, "up": y > 0, "down": y < 0}
        return {pad_code(pad.player, BUTTONS[name]): is_down for name, is_down in pushed.items()}
    if event.type != pygame.JOYAXISMOTION or event.axis >= MOST_AXES:
        return {}
    # SDL's first report of an axis says where it rests. The first two are always a stick.
    is_at_an_end = event.axis > 1 and event.value < -0.99
    rest = pad.rests.setdefault(event.axis, -1.0 if is_at_an_end else 0.0)
    value = (1 - event.value * rest) / 2 if rest else event.value
    pad.axes[event.axis + MOST_AXES * is_mapped] = max(-1.0, min(round(value, 3), 1.0))
    return {
        pad_code(pad.player, BUTTONS[name]): value > _PULLED
        for name in ("lt", "rt")
        if rest and not is_mapped and AXES[name] == event.axis
    }

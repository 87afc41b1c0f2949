"""Gives names to a pad's own buttons, hats and axes, by the mapping that SDL has for its model.

SDL's controller events would do the same. But they stop if a game starts `pygame.joystick` anew,
and a game that passes on only joystick events would lose them.
"""

import re
from typing import NamedTuple

import pygame
from pygame._sdl2 import controller

_NAMES = {
    **{name: name for name in ("a", "b", "x", "y", "back", "start", "guide")},
    "leftshoulder": "lb",
    "rightshoulder": "rb",
    "leftstick": "ls",
    "rightstick": "rs",
    **{f"dp{way}": way for way in ("left", "right", "up", "down")},
    "lefttrigger": "lt",
    "righttrigger": "rt",
}
"""These are our names for SDL's buttons and triggers, which go from 0 to 1."""
_STICKS = {"leftx": "x", "lefty": "y", "rightx": "rx", "righty": "ry"}
_SOURCE = re.compile(r"([+-]?)([abh])(\d+)(?:\.(\d+))?(~?)")
"""SDL writes `b3` for a button, `h0.4` for a way of a hat, and `a2`, `+a2` or `a2~` for an axis."""


class _Binding(NamedTuple):
    """One entry of a mapping."""

    target: str
    """This is SDL's name. A sign before it means half of a stick's axis."""
    half: str
    kind: str
    number: int
    hat_bit: int
    is_reversed: bool


class Change(NamedTuple):
    """A named control's new value."""

    name: str
    is_stick: bool
    value: float


class PadMapping:
    """Turns one pad's events into the values of named controls."""

    def __init__(self, entries: dict[str, str]) -> None:
        self._bindings = []
        for target, source in entries.items():
            if (match := _SOURCE.fullmatch(source)) and target.lstrip("+-") in _NAMES | _STICKS:
                half, kind, number, bit, tilde = match.groups()
                binding = _Binding(target, half, kind, int(number), int(bit or 0), bool(tilde))
                self._bindings.append(binding)
        self._pushes: dict[str, float] = {}
        """Each target that has been heard of is pushed this far, from 0 to 1."""

    def rest_of(self, axis: int) -> float:
        """Returns where one of the pad's own axes rests: at 0, or for a trigger at an end."""
        for target, half, kind, number, _, is_reversed in self._bindings:
            if target.endswith("trigger") and (half, kind, number) == ("", "a", axis):
                return 1.0 if is_reversed else -1.0
        return 0.0

    def take(self, event: pygame.event.Event) -> list[Change]:
        """Returns the named controls that an event of a button, a hat or an axis is about."""
        changes = []
        for binding in self._bindings:
            push = _push_of(binding, event)
            if push is None:
                continue
            self._pushes[binding.target] = push
            control = binding.target.lstrip("+-")
            if control in _NAMES:
                changes.append(Change(_NAMES[control], False, push))
            elif control == binding.target:
                changes.append(Change(_STICKS[control], True, 2 * push - 1))
            else:
                plus, minus = (self._pushes.get(sign + control, 0.0) for sign in "+-")
                changes.append(Change(_STICKS[control], True, plus - minus))
        return changes


def _push_of(binding: _Binding, event: pygame.event.Event) -> float | None:
    """Returns how far an event pushes a binding, from 0 to 1, or None if it is about another."""
    source = binding.kind, binding.number
    if event.type == pygame.JOYAXISMOTION:
        value = max(-1.0, min(-event.value if binding.is_reversed else event.value, 1.0))
        push: float = {"": (value + 1) / 2, "+": value, "-": -value}[binding.half]
        return max(push, 0.0) if source == ("a", event.axis) else None
    if event.type == pygame.JOYHATMOTION:
        x, y = event.value
        bits = (y > 0) + 2 * (x > 0) + 4 * (y < 0) + 8 * (x < 0)
        return float(bool(bits & binding.hat_bit)) if source == ("h", event.hat) else None
    return float(event.type == pygame.JOYBUTTONDOWN) if source == ("b", event.button) else None


def mapping_of(index: int) -> PadMapping | None:
    """Returns the mapping for the joystick at one of pygame's indices, if SDL knows its model."""
    controller.init()
    if not controller.is_controller(index):
        return None
    return PadMapping(controller.Controller(index).get_mapping())

"""Controllers that a player works: the keyboard and the mouse."""

from dataclasses import dataclass
from typing import Annotated, Any

import pygame

from ....ecs import Controller, Transform
from ....psr import (
    Kind,
    Plain,
    Reading,
    SceneError,
    Vec2,
    fixed_fields,
    output_port,
    param,
    unknown,
)
from .keys import CODES
from .service import Input, mouse_code

_LEFT = mouse_code(pygame.BUTTON_LEFT)
_MIDDLE = mouse_code(pygame.BUTTON_MIDDLE)
_RIGHT = mouse_code(pygame.BUTTON_RIGHT)


class _KeyName(Kind):
    """The kind of a field that names a key."""

    def describe(self) -> str:
        """Returns what a scene may write, in words."""
        return "a key: pygame's name without K_, such as a or lshift, or a place such as place_w"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of a key's name."""
        return {"type": ["string", "integer"], "examples": sorted(CODES)}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the name in lower case and without `K_`. Raises `SceneError` if it is unknown."""
        name = str(value).strip().lower().removeprefix("k_")
        if name not in CODES:
            raise unknown("key", value, CODES)
        return name


Key = Annotated[str, _KeyName()]


@dataclass
class Device(Controller):
    """The base of the controllers that read input events."""

    priority: int = param(
        10,
        "The active source with the highest priority drives a link. This default lets a player "
        "override an autopilot, which has 0.",
    )

    def takes(self, code: int) -> bool:
        """Returns whether the key or button with this code is bound to the part."""
        raise NotImplementedError

    def _add_outputs(
        self, buttons: dict[str, Any], taps: dict[str, Any], axes: dict[str, Any]
    ) -> None:
        if twice := buttons.keys() & taps.keys():
            raise SceneError(f"'{min(twice)}' is both a button and a tap")
        for name in (*buttons, *taps):
            self.add_output(name, bool, False)
        for name in axes:
            self.add_output(name, float, 0.0)


@fixed_fields
@dataclass
class Keyboard(Device):
    """Turns keys into outputs: one for each name under `buttons`, `taps` and `axes`.

    It is active only while one of its keys is down, so an autopilot has the rest of the time.
    """

    buttons: dict[str, list[Key]] = param(
        {}, "Each of these outputs is true while one of its keys is down."
    )
    taps: dict[str, list[Key]] = param(
        {}, "Each of these outputs is true for one tick when one of its keys goes down."
    )
    axes: dict[str, tuple[Key, Key]] = param(
        {},
        "Each of these outputs is -1 while its first key is down, 1 while its second is, and 0 "
        "for both or neither.",
    )
    always_active: bool = param(
        False, "If this is true, the keyboard is active even while none of its keys is down."
    )

    def declare_ports(self) -> None:
        """Adds the outputs. Raises `SceneError` if a name is both a button and a tap."""
        self._add_outputs(self.buttons, self.taps, self.axes)

    def takes(self, code: int) -> bool:
        """Returns whether the key with this code is bound to one of the outputs."""
        bindings = (*self.buttons.values(), *self.taps.values(), *self.axes.values())
        return any(CODES[key] == code for keys in bindings for key in keys)

    def update(self, dt: float) -> None:
        """Writes every output from this tick's keys."""
        keyboard = self.app.service(Input)
        for name, keys in self.buttons.items():
            setattr(self, name, not keyboard.held.isdisjoint(map(CODES.get, keys)))
        for name, keys in self.taps.items():
            setattr(self, name, not keyboard.pressed.isdisjoint(map(CODES.get, keys)))
        for name, (negative_key, positive_key) in self.axes.items():
            negative = float(CODES[negative_key] in keyboard.held)
            positive = float(CODES[positive_key] in keyboard.held)
            setattr(self, name, positive - negative)
        self.active = self.always_active or any(map(self.takes, keyboard.held))


@fixed_fields
@dataclass
class Mouse(Device):
    """Reports the mouse's buttons, and where its pointer is in the world.

    The pointer is seen through the camera that was last drawn with.
    """

    always_active: bool = param(
        True, "If this is false, the mouse is active only while a button is down."
    )
    position: Vec2 = output_port(Vec2(), "The pointer is at this point in the world.", unit="px")
    aim: float = output_port(
        0.0, "This is the direction from the entity toward the pointer.", unit="°"
    )
    left: bool = output_port(False, "It is true while the left button is down.")
    middle: bool = output_port(False, "It is true while the middle button is down.")
    right: bool = output_port(False, "It is true while the right button is down.")
    clicked: bool = output_port(False, "It is true for one tick when the left button goes down.")
    released: bool = output_port(False, "It is true for one tick when the left button has come up.")
    distance: float = output_port(0.0, "The pointer is this far from the entity.", unit="px")

    def takes(self, code: int) -> bool:
        """Returns whether the code is that of the left, middle or right button."""
        return code in (_LEFT, _MIDDLE, _RIGHT)

    def update(self, dt: float) -> None:
        """Writes every output from this tick's buttons and pointer."""
        mouse = self.app.service(Input)
        self.released = self.left and _LEFT not in mouse.held
        self.left = _LEFT in mouse.held
        self.middle = _MIDDLE in mouse.held
        self.right = _RIGHT in mouse.held
        self.clicked = _LEFT in mouse.pressed
        is_used = self.left or self.middle or self.right or self.released
        self.active = (self.always_active or is_used) and mouse.pointer is not None
        if mouse.pointer is not None:
            transform = self.app.try_component(self.entity, Transform) or Transform()
            offset = mouse.pointer - transform.world_position
            self.position = mouse.pointer
            self.aim = offset.angle
            self.distance = offset.length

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
from .gathering import Input, mouse_code

_CODES: dict[str, int] = {
    name[2:].lower(): code for name, code in vars(pygame.constants).items() if name.startswith("K_")
} | {"enter": pygame.K_RETURN, "esc": pygame.K_ESCAPE}


class _KeyName(Kind):
    def describe(self) -> str:
        return "a key: pygame's name without K_, such as a, space, left or lshift"

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer"], "examples": sorted(_CODES)}

    def read(self, value: Any, reading: Reading) -> Plain:
        name = str(value).strip().lower().removeprefix("k_")
        if name not in _CODES:
            raise unknown("key", value, _CODES)
        return name


Key = Annotated[str, _KeyName()]


@dataclass
class Device(Controller):
    """A controller that input events are for."""

    priority: int = param(10, "Above the default of 0, so that a player overrides an autopilot.")

    def takes(self, code: int) -> bool:
        raise NotImplementedError


@fixed_fields
@dataclass
class Keyboard(Device):
    """Each name under `buttons`, `taps` and `axes` becomes an output.

    It is active only while one of its keys is down, so an autopilot has the rest of the time.
    """

    buttons: dict[str, list[Key]] = param({}, "True while one of the keys is down.")
    taps: dict[str, list[Key]] = param({}, "True for one tick when one of the keys goes down.")
    axes: dict[str, tuple[Key, Key]] = param({}, "-1 for the first key, 1 for the second, or 0.")
    always_active: bool = param(False)

    def declare_ports(self) -> None:
        if twice := self.buttons.keys() & self.taps.keys():
            raise SceneError(f"'{min(twice)}' is both a button and a tap")
        for name in (*self.buttons, *self.taps):
            self.add_output(name, bool, False)
        for name in self.axes:
            self.add_output(name, float, 0.0)

    def takes(self, code: int) -> bool:
        bindings = (*self.buttons.values(), *self.taps.values(), *self.axes.values())
        return any(_CODES[key] == code for keys in bindings for key in keys)

    def update(self, dt: float) -> None:
        keys = self.app.service(Input)
        for bindings, down in ((self.buttons, keys.held), (self.taps, keys.pressed)):
            for name, names in bindings.items():
                setattr(self, name, any(_CODES[key] in down for key in names))
        for name, (less, more) in self.axes.items():
            setattr(self, name, float((_CODES[more] in keys.held) - (_CODES[less] in keys.held)))
        self.active = self.always_active or any(map(self.takes, keys.held))


@fixed_fields
@dataclass
class Mouse(Device):
    """Where the pointer is in the world, through the camera that was last drawn with."""

    always_active: bool = param(True, "If false, it is active only while a button is down.")
    position: Vec2 = output_port(Vec2(), unit="px")
    aim: float = output_port(0.0, "From the entity toward the pointer.", unit="°")
    left: bool = output_port(False)
    middle: bool = output_port(False)
    right: bool = output_port(False)
    clicked: bool = output_port(False, "True for one tick when the left button goes down.")
    released: bool = output_port(False, "True for one tick when the left button has come up.")
    distance: float = output_port(0.0, "From the entity to the pointer.", unit="px")

    def takes(self, code: int) -> bool:
        return code in map(mouse_code, (1, 2, 3))

    def update(self, dt: float) -> None:
        mouse = self.app.service(Input)
        self.released = self.left and mouse_code(1) not in mouse.held
        self.left, self.middle, self.right = (mouse_code(n) in mouse.held for n in (1, 2, 3))
        self.clicked = mouse_code(1) in mouse.pressed
        wanted = self.always_active or self.left or self.middle or self.right or self.released
        self.active = wanted and mouse.pointer is not None
        if mouse.pointer is not None:
            own = self.app.try_component(self.entity, Transform) or Transform()
            self.position, self.aim = mouse.pointer, (mouse.pointer - own.world_position).angle
            self.distance = (mouse.pointer - own.world_position).length

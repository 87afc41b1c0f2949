"""The `joystick` part."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from ....psr import Kind, Plain, Reading, SceneError, fixed_fields, output_port, param, unknown
from .devices import Device
from .gathering import Input, open_pads
from .pads import HAT, MOST_AXES, MOST_PADS, pad_code

_BUTTONS = {"a": 0, "b": 1, "x": 2, "y": 3, "lb": 4, "rb": 5, "back": 6, "start": 7} | HAT
_AXES = {"x": 0, "y": 1}


class _Numbered(Kind):
    def __init__(self, noun: str, names: dict[str, int], count: int) -> None:
        self._noun, self._names, self._count = noun, names, count

    def describe(self) -> str:
        return f"a joystick's {self._noun}: its number, or one of {', '.join(self._names)}"

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer"], "examples": list(self._names)}

    def read(self, value: Any, reading: Reading) -> Plain:
        name = str(value).strip().lower()
        if name not in self._names and name not in map(str, range(self._count)):
            raise unknown(self._noun, value, self._names)
        return name


_Button = Annotated[str, _Numbered("button", _BUTTONS, 96)]
_Axis = Annotated[str, _Numbered("axis", _AXES, MOST_AXES)]


@fixed_fields
@dataclass
class Joystick(Device):
    """Each name under `buttons`, `taps` and `axes` becomes an output, as on a `keyboard`.

    It may be plugged in and out at any time. The names of buttons are those of an Xbox pad.
    """

    player: int = param(0, "0 is the first to be plugged in.", min=0, max=MOST_PADS - 1)
    buttons: dict[str, list[_Button]] = param({}, "True while one of them is down.")
    taps: dict[str, list[_Button]] = param({}, "True for one tick when one of them goes down.")
    axes: dict[str, _Axis] = param({}, "From -1 to 1. `x` and `y` follow the hat too.")
    dead_zone: float = param(0.2, "A smaller push of a stick counts as none.", min=0, max=0.95)
    always_active: bool = param(False)
    connected: bool = output_port(False)

    def declare_ports(self) -> None:
        if twice := self.buttons.keys() & self.taps.keys():
            raise SceneError(f"'{min(twice)}' is both a button and a tap")
        for names, cls in (((*self.buttons, *self.taps), bool), (self.axes, float)):
            for name in names:
                self.add_output(name, cls, cls())

    def init(self) -> None:
        open_pads(self.app.service(Input))

    def _code(self, button: str) -> int:
        return pad_code(self.player, _BUTTONS[button] if button in _BUTTONS else int(button))

    def takes(self, code: int) -> bool:
        bound = (own for each in (*self.buttons.values(), *self.taps.values()) for own in each)
        return code in map(self._code, bound)

    def _push(self, axis: str, pads: Input) -> float:
        hat = {"x": ("left", "right"), "y": ("up", "down")}.get(axis, ())
        less, more = [self._code(own) in pads.held for own in hat] or (False, False)
        stick = pads.sticks.get(self.player)
        value = stick[_AXES[axis] if axis in _AXES else int(axis)] if stick else 0.0
        beyond = max(abs(value) - self.dead_zone, 0) / (1 - self.dead_zone)
        return float(more - less) or math.copysign(beyond, value) + 0.0

    def update(self, dt: float) -> None:
        pads = self.app.service(Input)
        for bindings, down in ((self.buttons, pads.held), (self.taps, pads.pressed)):
            for name, own in bindings.items():
                setattr(self, name, not down.isdisjoint(map(self._code, own)))
        for name, axis in self.axes.items():
            setattr(self, name, self._push(axis, pads))
        self.connected = self.player in pads.sticks
        is_used = any(getattr(self, name) for name in self.axes) or any(map(self.takes, pads.held))
        self.active = self.always_active or is_used

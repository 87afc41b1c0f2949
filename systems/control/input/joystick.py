"""The `joystick` part, which turns a joystick's buttons and sticks into outputs."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from ....psr import Kind, Plain, Reading, fixed_fields, output_port, param, unknown
from .devices import Device
from .pads import AXES, BUTTONS, MOST_AXES, MOST_BUTTONS, MOST_PADS, pad_code
from .service import Input, open_pads

_HAT_DIRECTIONS = {"x": ("left", "right"), "y": ("up", "down")}


class _NameOrNumber(Kind):
    """The kind of a field that gives a joystick's button or axis, by name or by number."""

    def __init__(self, noun: str, names: dict[str, int], count: int) -> None:
        self._noun = noun
        self._names = names
        self._count = count

    def describe(self) -> str:
        """Returns what a scene may write, in words."""
        return f"a joystick's {self._noun}: its number, or one of {', '.join(self._names)}"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of the name or number."""
        return {"type": ["string", "integer"], "examples": list(self._names)}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the name or number as lower-case text. Raises `SceneError` if it is unknown."""
        name = str(value).strip().lower()
        if name not in self._names and name not in map(str, range(self._count)):
            raise unknown(self._noun, value, self._names)
        return name


_Button = Annotated[str, _NameOrNumber("button", BUTTONS, MOST_BUTTONS)]
_Axis = Annotated[str, _NameOrNumber("axis", AXES, MOST_AXES)]


@fixed_fields
@dataclass
class Joystick(Device):
    """Turns a joystick into outputs: one for each name under `buttons`, `taps` and `axes`.

    It may be plugged in and out at any time. A name means the same control on every make, and is
    that of an Xbox pad. A number is the pad's own.
    """

    player: int = param(
        0,
        "The part reads this player's joystick. Player 0 has the first to be plugged in, and "
        "a pad that comes back goes to the player who had it.",
        min=0,
        max=MOST_PADS - 1,
    )
    buttons: dict[str, list[_Button]] = param(
        {}, "Each of these outputs is true while one of its buttons is down."
    )
    taps: dict[str, list[_Button]] = param(
        {}, "Each of these outputs is true for one tick when one of its buttons goes down."
    )
    axes: dict[str, _Axis] = param(
        {},
        "Each of these outputs follows an axis, from -1 to 1, or a trigger from 0 to 1. The axes "
        "`x` and `y` follow the d-pad too.",
    )
    dead_zone: float = param(
        0.2, "A smaller push of a stick than this counts as none.", min=0, max=0.95
    )
    always_active: bool = param(
        False, "If this is true, the part is active even while the joystick is left alone."
    )
    connected: bool = output_port(False, "It is true while the player's joystick is plugged in.")

    def declare_ports(self) -> None:
        """Adds the outputs. Raises `SceneError` if a name is both a button and a tap."""
        self._add_outputs(self.buttons, self.taps, self.axes)

    def init(self) -> None:
        """Opens the joysticks, so that pygame sends their events."""
        open_pads(self.app.service(Input))

    def _code(self, button: str) -> int:
        if button in BUTTONS:
            return pad_code(self.player, BUTTONS[button])
        return pad_code(self.player, int(button), self._is_mapped())

    def _is_mapped(self) -> bool:
        """Returns whether SDL knows the pad, so that its own numbers are apart from the names."""
        return len(self.app.service(Input).sticks.get(self.player, ())) > MOST_AXES

    def takes(self, code: int) -> bool:
        """Returns whether the button with this code is bound to one of the outputs."""
        bindings = (*self.buttons.values(), *self.taps.values())
        return any(self._code(button) == code for buttons in bindings for button in buttons)

    def _read_axis(self, axis: str, pads: Input) -> float:
        """Returns how far the axis is pushed, from -1 to 1. The hat overrides the stick."""
        if axis in _HAT_DIRECTIONS:
            negative, positive = (self._code(name) in pads.held for name in _HAT_DIRECTIONS[axis])
            if negative != positive:
                return 1.0 if positive else -1.0
        sticks = pads.sticks.get(self.player)
        if not sticks:
            return 0.0
        value = sticks[AXES[axis] if axis in AXES else int(axis) + MOST_AXES * self._is_mapped()]
        if abs(value) <= self.dead_zone:
            return 0.0
        return math.copysign((abs(value) - self.dead_zone) / (1 - self.dead_zone), value)

    def update(self, dt: float) -> None:
        """Writes every output from this tick's buttons and sticks."""
        pads = self.app.service(Input)
        for name, buttons in self.buttons.items():
            setattr(self, name, any(self._code(button) in pads.held for button in buttons))
        for name, buttons in self.taps.items():
            setattr(self, name, any(self._code(button) in pads.pressed for button in buttons))
        for name, axis in self.axes.items():
            setattr(self, name, self._read_axis(axis, pads))
        self.connected = self.player in pads.sticks
        is_used = any(getattr(self, name) for name in self.axes) or any(map(self.takes, pads.held))
        self.active = self.always_active or is_used

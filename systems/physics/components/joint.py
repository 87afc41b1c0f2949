"""The `joint` component, and its event."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....ecs import LARGEST, Live
from ....psr import Converted, EntityRef, Point, Vec2, converted_param, derived, param, state
from .body import Body

if TYPE_CHECKING:
    from .... import keywords

PLACEMENT = ("a", "b", "at", "b_at", "type")
"""Editing one of these fields places the joint anew, where its bodies are then."""


class JointType(enum.StrEnum):
    """A pivot turns, a pin is a rod, a slide is a rope, a spring pulls, and a weld holds fast.

    A wheel is a pivot that rides on a spring.
    """

    PIVOT = "pivot"
    PIN = "pin"
    SLIDE = "slide"
    SPRING = "spring"
    WELD = "weld"
    WHEEL = "wheel"


class JointChange(enum.StrEnum):
    """What has happened to a joint."""

    EXTERNAL = "external"
    """Its ends were in one piece, and have come apart."""
    CHANGED = "changed"
    """A piece that it holds has split."""
    UNREFERENCED = "unreferenced"
    """What it held is gone, and so is the joint."""
    BROKEN = "broken"
    """It was pulled or twisted harder than its `break_force` or `break_torque`, and is gone."""


@dataclass(frozen=True)
class JointEvent:
    """A joint has moved to another piece, or has gone. `position` is where its end on `a` is."""

    joint: int
    kind: JointChange
    a: int | None
    b: int | None
    """This is None for the world."""
    position: Vec2

    @property
    def entities(self) -> tuple[int | None, ...]:
        """The entities that a listener's `entity` or `tag` may match."""
        return self.joint, self.a, self.b


@dataclass
class Joint(Live):
    """Holds two bodies together, or one to the world. Points are relative to the joint's parent.

    A pivot, a weld or a wheel acts at `at`. The others reach from `at` on `a` to `b_at` on `b`;
    with neither `b` nor `b_at`, `a` hangs from the world point `at`.
    """

    type: Converted[JointType, "keywords.JointTypeLike"] = converted_param(
        JointType.PIVOT, "This says how it holds the bodies."
    )
    a: Converted[EntityRef, str] = converted_param(
        None,
        "It holds this body. By default that is its own entity's, or else its parent's.",
        requires=Body,
    )
    b: Converted[EntityRef, str] = converted_param(
        None, "It holds `a` to this body, or by default to the world.", requires=Body
    )
    at: Converted[Vec2 | None, Point] = converted_param(
        None,
        "Its first end is here, or by default where `a` is.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )
    b_at: Converted[Vec2 | None, Point] = converted_param(
        None,
        "Its second end is here, or by default where `b` is.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )
    length: float | None = param(
        None,
        "A pin has this length, a slide at most, and a spring at rest. By default it is as placed.",
        unit="px",
        min=0,
        max=LARGEST,
    )
    min_length: float = param(0.0, "A slide is at least this long.", unit="px", min=0, max=LARGEST)
    stiffness: float = param(
        200.0,
        "A spring or a wheel has this force for each unit of stretch, up to what the step can "
        "simulate.",
        min=0,
        max=1e18,
    )
    damping: float = param(
        5.0, "A spring or a wheel resists with this force for each unit of speed.", min=0, max=1e18
    )
    limits: Converted[Vec2 | None, Point] = converted_param(
        None,
        "These are the least and the most that `a` may turn against `b`, from how it was placed.",
        unit="°",
        min=-LARGEST,
        max=LARGEST,
    )
    motor_speed: float = param(
        0.0, "The motor turns `a` against `b` this fast.", unit="°/s", min=-1e6, max=1e6
    )
    motor_torque: float = param(
        0.0, "The motor gives at most this torque. With 0 there is no motor.", min=0, max=1e24
    )
    break_force: float = param(
        math.inf, "It breaks when it is pulled harder than this.", above=0, max=math.inf
    )
    collide: bool | None = param(
        None, "This lets `a` and `b` collide. By default only a pin, a slide and a spring do."
    )
    anchors: tuple[Vec2, Vec2] | None = state(
        None, "These are its ends, each in its own body's frame."
    )
    rest_angle: float = state(
        0.0, "`a` had this angle against `b` when the joint was placed.", unit="rad"
    )
    break_torque: float = param(
        math.inf,
        "It breaks when a weld, a limit or a motor is twisted harder than this.",
        above=0,
        max=math.inf,
    )
    axis: float = param(
        90.0,
        "A wheel, which is `a`, slides along this direction of `b`'s frame.",
        unit="°",
        min=-LARGEST,
        max=LARGEST,
    )
    travel: float = param(
        12.0,
        "A wheel slides this far each way from where it was placed.",
        unit="px",
        min=1e-4,
        max=LARGEST,
    )

    def _read_loads(self) -> Sequence[float]:
        """Returns its force and torque. The physics replaces this while it is in a world."""
        return 0.0, 0.0

    @property
    def _loads(self) -> list[float]:
        return list(self._read_loads())

    @derived("_loads")
    def load(self) -> float:
        """The size of the force that it carries now."""
        return self._loads[0]

    @derived("_loads")
    def torque(self) -> float:
        """The size of the torque that its weld, its limit or its motor carries now."""
        return self._loads[1]

    def __post_init__(self) -> None:
        if self.limits is not None and self.limits[0] > self.limits[1]:
            raise ValueError("limits are [least, most], and these are the other way round")
        if self.length is not None and self.min_length > self.length:
            raise ValueError("min_length is more than length")

    @property
    def is_point(self) -> bool:
        """Whether its two ends start at one place, as a pivot's, a weld's and a wheel's do."""
        return self.type in (JointType.PIVOT, JointType.WELD, JointType.WHEEL)

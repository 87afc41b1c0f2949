"""The `body` component."""

import enum
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, cast

from ....ecs import LARGEST, Live, columns
from ....ecs.tick import recorded
from ....psr import Point, SceneError, Vec2, param, state
from ....psr.errors import warn
from ...materials import Material, MaterialName
from .layers import ALL_LAYERS, Layers


class _Pushes(Protocol):
    def apply_force(self, row: int, force: Point, at: Point | None, torque: float = 0) -> None: ...
    def apply_impulse(self, row: int, impulse: Point, at: Point | None) -> None: ...


class _Simulated(Protocol):
    """What a `body` needs of the pymunk bodies, by its row of the poses."""

    def velocity(self, row: int) -> tuple[float, float, float]: ...
    def set_velocity(self, row: int, velocity: tuple[float, float, float]) -> None: ...

    @property
    def pushes(self) -> _Pushes: ...


LIGHTEST, HEAVIEST = 1e-12, 1e18


class BodyType(enum.StrEnum):
    """Forces move a dynamic body, only the game moves a kinematic one, and a static one stays."""

    DYNAMIC = "dynamic"
    STATIC = "static"
    KINEMATIC = "kinematic"


@columns("velocity", "angular_velocity")
@dataclass
class Body(Live):
    """A pymunk body. What is left out of `mass`, `friction` and `elasticity` is filled in."""

    type: BodyType = param(BodyType.DYNAMIC)
    material: MaterialName | None = param(None)
    mass: float | None = param(
        None,
        "By default its area times its material's density.",
        above=0,
        min=LIGHTEST,
        max=HEAVIEST,
    )
    velocity: Vec2 = param(
        Vec2(), "Of the centre of mass.", unit="px/s", min=-LARGEST, max=LARGEST, saved=False
    )
    angular_velocity: float = param(0.0, unit="°/s", min=-LARGEST, max=LARGEST, saved=False)
    friction: float | None = param(None, "By default its material's.", min=0, max=1e6)
    elasticity: float | None = param(None, "By default its material's.", min=0, max=10)
    fixed_rotation: bool = param(False, "Nothing can turn it.")
    sensor: bool = param(False, "It reports overlaps, and touches nothing.")
    collision_type: int = param(0, "pymunk's, for a host's own handlers.", min=0, max=2**63)
    group: int = param(
        0, "Bodies in one group, other than 0, pass through each other.", min=0, max=2**63
    )
    categories: Layers = param(ALL_LAYERS, "The collision layers that it is on.")
    mask: Layers = param(ALL_LAYERS, "The layers that it collides with.")
    adopted: bool = state(False, "True while it is a host's own body, unbroken.")
    filled_in: tuple[str, ...] = state((), "The fields that follow the material and the shape.")
    one_way: bool = param(False, "Only what comes from above meets it. It cannot be dynamic.")

    _row = -1
    _is_told_of_pushes = False
    if TYPE_CHECKING:
        _bodies = cast(_Simulated, None)

    @recorded
    def apply_force(self, force: Point, at: Point | None = None) -> None:
        """For the next tick's physics.

        `at` is a world point; by default the centre of mass. Raises `SceneError` if the body has
        left the world, or a number is not finite.
        """
        self._pushes().apply_force(self._row, force, at)

    @recorded
    def apply_torque(self, torque: float) -> None:
        """For the next tick's physics.

        Positive turns from +x toward +y. Raises `SceneError` as `apply_force` does.
        """
        self._pushes().apply_force(self._row, (0, 0), None, torque)

    @recorded
    def apply_impulse(self, impulse: Point, at: Point | None = None) -> None:
        """Changes the velocity at once. Raises `SceneError` as `apply_force` does."""
        self._pushes().apply_impulse(self._row, impulse, at)

    def __post_init__(self) -> None:
        if self.one_way and self.collision_type:
            raise ValueError("one_way needs the collision type for itself, so give no other")

    def _live(self) -> _Simulated:
        if self._row < 0:
            raise SceneError("this body is not in a world")
        return self._bodies

    def _pushes(self) -> _Pushes:
        pushes = self._live().pushes
        if self.type is not BodyType.DYNAMIC and not self._is_told_of_pushes:
            self._is_told_of_pushes = True
            warn(f"a push has no effect on a {self.type} body; make its `type` dynamic first")
        return pushes

    def _get_velocity(self) -> Vec2:
        return Vec2(*self._bodies.velocity(self._row)[:2])

    def _set_velocity(self, velocity: Vec2) -> None:
        self._bodies.set_velocity(self._row, (*velocity, self._bodies.velocity(self._row)[2]))

    def _get_angular_velocity(self) -> float:
        return round(math.degrees(self._bodies.velocity(self._row)[2]), 11)

    def _set_angular_velocity(self, degrees: float) -> None:
        x, y, _ = self._bodies.velocity(self._row)
        self._bodies.set_velocity(self._row, (x, y, math.radians(degrees)))


def fill_in(body: Body, material: Material, area: float) -> None:
    mass = min(max(material.density * area, LIGHTEST), HEAVIEST) if area else 1.0
    own, names = body.__dict__, []
    for name, value in (
        ("mass", mass),
        ("friction", material.friction),
        ("elasticity", material.elasticity),
    ):
        if own[name] is None or name in body.filled_in:
            own[name] = value
            names.append(name)
    own["filled_in"] = tuple(names)

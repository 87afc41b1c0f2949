"""The `body` component with its collision layers, and `follower`, which marks a kind of body."""

import enum
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol, cast

from ....ecs import LARGEST, Live, columns
from ....ecs.tick import recorded
from ....psr import (
    Converted,
    Kind,
    Plain,
    Point,
    Reading,
    SceneError,
    Vec2,
    converted_param,
    fixed_fields,
    param,
    state,
)
from ....psr.containers import Many, is_sequence
from ....psr.errors import expected, warn
from ....psr.fields import Declaration
from ....psr.scalars import Integer
from ...materials import Material, MaterialName

if TYPE_CHECKING:
    from .... import keywords

ALL_LAYERS = 0xFFFFFFFF
BURST_LAYER = 31
"""The pieces that `Engine.burst` makes are on this layer alone."""


class _Layers(Kind):
    """The kind of a field that reads a list of layers, and holds their bits."""

    _layers = Many(Integer(Declaration(min=0, max=31)))

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "layers from 0 to 31 as [1, 2] or {except: [1]}, or their bits as one number"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of the three forms."""
        layers = self._layers.schema()
        others = {"type": "object", "properties": {"except": layers}, "additionalProperties": False}
        return {"anyOf": [Integer().schema(), layers, others]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the bits that any of the three forms stands for, or raises `SceneError`."""
        if isinstance(value, Mapping):
            if list(value) != ["except"]:
                raise expected(self.describe(), value)
            return ALL_LAYERS ^ self._bits(value["except"], reading)
        if is_sequence(value):
            return self._bits(value, reading)
        return Integer(Declaration(min=0, max=ALL_LAYERS)).read(value, reading)

    def _bits(self, layers: Any, reading: Reading) -> int:
        return sum(1 << layer for layer in set(self._layers.read(layers, reading)))

    def encode(self, value: Any) -> Plain:
        """Returns the bits as a plain int."""
        return int(value)


Layers = Annotated[int, _Layers()]
"""This is the type of a field that is a set of collision layers, kept as bits."""


OWN_GROUP = "own"


class _Group(Integer):
    """The kind of a collision group, which is a number or the word `own`."""

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "a whole number from 0, or own"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of the two forms."""
        return {"anyOf": [super().schema(), {"enum": [OWN_GROUP]}]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the number or the word, or raises `SceneError`."""
        if isinstance(value, str) and value.isalpha():
            if value.lower() != OWN_GROUP:
                raise expected(self.describe(), value)
            return OWN_GROUP
        return super().read(value, reading)

    def decode(self, data: Plain) -> Any:
        """Returns the word or the number as it is."""
        return data

    def encode(self, value: Any) -> Plain:
        """Returns the word as it is, and a number as a plain int."""
        return OWN_GROUP if value == OWN_GROUP else super().encode(value)


class _Pushes(Protocol):
    """What a `body` needs of `Pushes`, which is in a layer above."""

    def apply_force(self, row: int, force: Point, at: Point | None, torque: float = 0) -> None:
        """Pushes a body during the next tick."""

    def apply_impulse(self, row: int, impulse: Point, at: Point | None) -> None:
        """Changes a body's velocity at once."""


class _Simulated(Protocol):
    """What a `body` needs of the pymunk bodies, by its row of the poses."""

    def velocity(self, row: int) -> tuple[float, float, float]:
        """Returns a body's velocity and spin."""

    def set_velocity(self, row: int, x: float, y: float) -> None:
        """Sets a body's velocity."""

    def set_spin(self, row: int, spin: float) -> None:
        """Sets a body's spin."""

    @property
    def pushes(self) -> _Pushes:
        """The object that applies forces and impulses."""


LIGHTEST = 1e-12
HEAVIEST = 1e18


class BodyType(enum.StrEnum):
    """Forces move a dynamic body, only the game moves a kinematic one, and a static one stays."""

    DYNAMIC = "dynamic"
    STATIC = "static"
    KINEMATIC = "kinematic"


@columns("velocity", "angular_velocity")
@dataclass
class Body(Live):
    """Gives an entity a pymunk body. Its material decides any mass, friction or bounce left out."""

    type: Converted[BodyType, "keywords.BodyTypeLike"] = converted_param(
        BodyType.DYNAMIC, "This says what moves the body."
    )
    material: MaterialName | None = param(None, "The body is made of this material.")
    mass: float | None = param(
        None,
        "By default, the mass is its area times its material's density.",
        above=0,
        min=LIGHTEST,
        max=HEAVIEST,
    )
    velocity: Converted[Vec2, Point] = converted_param(
        Vec2(),
        "Its centre of mass moves at this velocity.",
        unit="px/s",
        min=-LARGEST,
        max=LARGEST,
        saved=False,
    )
    angular_velocity: float = param(
        0.0,
        "It turns this fast, from +x toward +y.",
        unit="°/s",
        min=-LARGEST,
        max=LARGEST,
        saved=False,
    )
    friction: float | None = param(
        None, "By default, it has its material's friction.", min=0, max=1e6
    )
    elasticity: float | None = param(
        None, "By default, it bounces as its material does.", min=0, max=10
    )
    fixed_rotation: bool = param(False, "If this is true, nothing can turn it.")
    sensor: bool = param(False, "A sensor reports overlaps, and touches nothing.")
    collision_type: int = param(
        0,
        "Its shapes have this collision type, for a host's own pymunk handlers.",
        min=0,
        max=2**63,
    )
    group: Annotated[int | Literal["own"], _Group(Declaration(min=0, max=2**63))] = param(
        0,
        "Bodies in one group, other than 0, pass through each other. With `own`, each copy of a "
        "prefab is a group.",
    )
    categories: Converted[Layers, "keywords.LayersLike"] = converted_param(
        ALL_LAYERS, "It is on these collision layers."
    )
    mask: Converted[Layers, "keywords.LayersLike"] = converted_param(
        ALL_LAYERS, "It collides with what is on these layers."
    )
    adopted: bool = state(False, "This is true while it is a host's own body, unbroken.")
    filled_in: tuple[str, ...] = state((), "These fields follow the material and the shape.")
    one_way: bool = param(
        False, "A one-way body stops only what comes from above. It cannot be dynamic."
    )
    copy_group: int = state(0, "`group: own` stands for this number.", min=0, max=2**63)

    gravity_scale: float = param(
        1.0, "It feels this multiple of gravity, a planet's too.", min=-1e3, max=1e3
    )
    drag: float = param(
        0.0, "Its speed and its spin fall by a factor of e this often.", unit="1/s", min=0, max=1e6
    )

    _row = -1
    """This is its row of the poses while it is in a world."""
    _direct_fields = ("velocity", "angular_velocity")
    _has_warned_of_pushes = False
    if TYPE_CHECKING:
        _bodies = cast(_Simulated, None)

    @recorded
    def apply_force(self, force: Point, at: Point | None = None) -> None:
        """Pushes the body during the next tick, at a world point or else at its centre of mass.

        Raises `SceneError` if the body has left the world, or a number is not finite.
        """
        self._pushes().apply_force(self._row, force, at)

    @recorded
    def apply_torque(self, torque: float) -> None:
        """Turns the body during the next tick. A positive torque turns from +x toward +y.

        Raises `SceneError` as `apply_force` does.
        """
        self._pushes().apply_force(self._row, (0, 0), None, torque)

    @recorded
    def apply_impulse(self, impulse: Point, at: Point | None = None) -> None:
        """Changes the velocity at once. Raises `SceneError` as `apply_force` does."""
        self._pushes().apply_impulse(self._row, impulse, at)

    def __post_init__(self) -> None:
        if self.one_way and self.collision_type:
            raise ValueError("one_way needs the collision type for itself, so give no other")

    def _pushes(self) -> _Pushes:
        """Returns what carries out a push. It warns once if a push can have no effect."""
        if self._row < 0:
            raise SceneError("this body is not in a world")
        if self.type is not BodyType.DYNAMIC and not self._has_warned_of_pushes:
            self._has_warned_of_pushes = True
            warn(f"a push has no effect on a {self.type} body; make its `type` dynamic first")
        return self._bodies.pushes

    # `columns` makes the velocities go through these while the body is in a world.

    def _get_velocity(self) -> Vec2:
        return Vec2(*self._bodies.velocity(self._row)[:2])

    def _set_velocity(self, velocity: Vec2) -> None:
        self._bodies.set_velocity(self._row, *velocity)

    def _get_angular_velocity(self) -> float:
        return round(math.degrees(self._bodies.velocity(self._row)[2]), 11)

    def _set_angular_velocity(self, degrees: float) -> None:
        self._bodies.set_spin(self._row, math.radians(degrees))


@fixed_fields
@dataclass
class Follower:
    """Marks a body that stands for a Rect of the game's."""

    solid: bool = param(False, "A solid follower stops other Rects in `move_rect`, as a lift must.")


def group_of(body: Body) -> int:
    """Returns the number of a body's collision group."""
    return body.group if isinstance(body.group, int) else body.copy_group


def fill_in(body: Body, material: Material, area: float) -> None:
    """Sets the mass, friction and elasticity that a body was not given, from its material."""
    mass = min(max(material.density * area, LIGHTEST), HEAVIEST) if area else 1.0
    fields = body.__dict__  # so that no hook takes this for an edit
    filled_in = []
    for name, value in (
        ("mass", mass),
        ("friction", material.friction),
        ("elasticity", material.elasticity),
    ):
        if fields[name] is None or name in body.filled_in:
            fields[name] = value
            filled_in.append(name)
    fields["filled_in"] = tuple(filled_in)

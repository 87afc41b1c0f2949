"""All that the physics holds for one entity, and the making of its pymunk body and shapes."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice

import pymunk

from ..components import Body, BodyType, Collider, Part
from .adoption import HostOriginal
from .host_extras import Extras, shape_extras
from .one_way import ONE_WAY
from .traits import PieceTraits

TYPES = {
    BodyType.DYNAMIC: pymunk.Body.DYNAMIC,
    BodyType.STATIC: pymunk.Body.STATIC,
    BodyType.KINEMATIC: pymunk.Body.KINEMATIC,
}
_AS_IS = pymunk.Transform.identity()
_DEFAULT_SURFACE = (pymunk.ShapeFilter(), 0, False)
"""The filter, the collision type and the sensor flag of a new shape."""

# Assigning goes through a `__setattr__` of pymunk's, which costs more than the setting itself.
_PLACE, _TURN, _MOVE, _SPIN, _RUB, _BOUNCE, _FILTER = (
    vars(cls)[name].fset
    for cls, names in (
        (pymunk.Body, ("position", "angle", "velocity", "angular_velocity")),
        (pymunk.Shape, ("friction", "elasticity", "filter")),
    )
    for name in names
)


@dataclass(eq=False, slots=True)
class Rigid:
    """All that the physics holds for one entity."""

    entity: int
    row: int
    component: Body
    collider: Collider
    body: pymunk.Body
    shapes: dict[Part, pymunk.Shape]
    """A circle is under the empty key."""
    group: int = 0
    """While not 0, instead of the component's."""
    friction: float | None = None
    """While not None, instead of the component's."""
    loan: HostOriginal | None = None
    """While it is a host's unbroken body, whose shapes are not in `shapes`."""
    piece: PieceTraits | None = None

    def shape_extras(self) -> Extras | None:
        """What a host has put on its shapes, to judge by the oldest."""
        if self.loan is not None:
            return self.loan.shape_extras()
        return shape_extras(islice(self.shapes.values(), 1))


def inertia(component: Body, collider: Collider) -> tuple[float, float]:
    mass = component.mass or 1.0
    return mass, math.inf if component.fixed_rotation else mass * collider.gyration


def nudge(body: pymunk.Body, shift: tuple[float, float]) -> None:
    """Moves a body between steps, and its shapes too, so that queries find it where it is."""
    body.position += shift
    if body.space is not None:
        body.space.reindex_shapes_for_body(body)


def write_state(body: pymunk.Body, state: list[float]) -> None:
    """In the layout of `Poses.world`."""
    x, y, angle, vx, vy, spin = state
    _TURN(body, angle)  # before the position, which pymunk keeps as the centre of mass's
    _PLACE(body, (x, y))
    _MOVE(body, (vx, vy))
    _SPIN(body, spin)


def make_shapes(rigid: Rigid, parts: Iterable[Part]) -> dict[Part, pymunk.Shape]:
    body, collider, made = rigid.body, rigid.collider, dict[Part, pymunk.Shape]()
    for part in parts:
        made[part] = pymunk.Poly(body, part, _AS_IS)
    if radius := collider.radius:
        stem = collider.stem
        made[()] = (
            pymunk.Segment(body, (0, -stem), (0, stem), radius)
            if stem
            else pymunk.Circle(body, radius)
        )
    apply_surface(rigid, made.values(), are_new=True)
    return made


def apply_friction(rigid: Rigid, shapes: Iterable[pymunk.Shape]) -> None:
    friction = rigid.component.friction if rigid.friction is None else rigid.friction
    for shape in shapes:
        _RUB(shape, friction or 0.0)


def apply_surface(rigid: Rigid, shapes: Collection[pymunk.Shape], are_new: bool = False) -> None:
    component = rigid.component
    apply_friction(rigid, shapes)
    rest = (
        (rigid.group or component.group, component.categories, component.mask),
        ONE_WAY if component.one_way and component.type != "dynamic" else component.collision_type,
        component.sensor,
    )
    for shape in shapes:
        _BOUNCE(shape, component.elasticity or 0.0)
        if not are_new or rest != _DEFAULT_SURFACE:
            _FILTER(shape, pymunk.ShapeFilter(*rest[0]))
        if not are_new or rest[1:] != _DEFAULT_SURFACE[1:]:
            shape.collision_type, shape.sensor = rest[1:]

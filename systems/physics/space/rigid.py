"""All that the physics holds for one entity, and the making of its pymunk body and shapes."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice

import pymunk

from ..components import Body, BodyType, Collider, Part, group_of
from .corners import Points
from .host_extras import Extras, shape_extras
from .host_original import HostOriginal
from .one_way import ONE_WAY
from .pymunk_internals import new_poly, set_filter, write_surface
from .traits import PieceTraits

PYMUNK_TYPES = {
    BodyType.DYNAMIC: pymunk.Body.DYNAMIC,
    BodyType.STATIC: pymunk.Body.STATIC,
    BodyType.KINEMATIC: pymunk.Body.KINEMATIC,
}
_DEFAULT_FILTER = pymunk.ShapeFilter()


@dataclass(eq=False, slots=True)
class Rigid:
    """All that the physics holds for one entity."""

    entity: int
    row: int
    """This is its row in `App.poses`, and in `Bodies.traits`."""
    component: Body
    collider: Collider
    body: pymunk.Body
    shapes: dict[Part, pymunk.Shape]
    """This has the shape of each part. A circle or a capsule is under the empty key."""
    group: int = 0
    """While this is not 0, it takes the place of the component's group."""
    friction: float | None = None
    """While this is not None, it takes the place of the component's friction."""
    loan: HostOriginal | None = None
    """This is set while it is a host's unbroken body, whose shapes are not in `shapes`."""
    piece: PieceTraits | None = None
    """This is set if the body can break."""
    walks: bool = False
    """While this is true, it does not turn, rub or bounce, whatever its component says."""
    edges: Points | None = None
    """This has the edges of its shapes, once an influence has asked for them."""

    def shape_extras(self) -> Extras | None:
        """Returns what a host has put on the body's shapes, to judge by the oldest."""
        if self.loan is not None:
            return self.loan.shape_extras()
        return shape_extras(islice(self.shapes.values(), 1))


def inertia(component: Body, collider: Collider, walks: bool = False) -> tuple[float, float]:
    """Returns a body's mass and its moment of inertia."""
    mass = component.mass or 1.0
    return mass, math.inf if component.fixed_rotation or walks else mass * collider.gyration


def nudge(body: pymunk.Body, shift: tuple[float, float]) -> None:
    """Moves a body between steps, and its shapes too, so that queries find it where it is."""
    body.position += shift
    if body.space is not None:
        body.space.reindex_shapes_for_body(body)


def make_shapes(rigid: Rigid, parts: Iterable[Part]) -> dict[Part, pymunk.Shape]:
    """Returns a new shape for each part, and one for the collider's circle or capsule if any."""
    body = rigid.body
    collider = rigid.collider
    shapes: dict[Part, pymunk.Shape] = {}
    for part in parts:
        shapes[part] = new_poly(body, part)
    if collider.radius and collider.stem:
        shapes[()] = pymunk.Segment(body, (0, -collider.stem), (0, collider.stem), collider.radius)
    elif collider.radius:
        shapes[()] = pymunk.Circle(body, collider.radius)
    apply_surface(rigid, shapes.values(), are_new=True)
    return shapes


def apply_friction_and_elasticity(rigid: Rigid, shapes: Iterable[pymunk.Shape]) -> None:
    """Gives shapes their body's friction and elasticity."""
    if rigid.walks:
        write_surface(shapes, 0.0, 0.0)
        return
    friction = rigid.component.friction if rigid.friction is None else rigid.friction
    write_surface(shapes, friction or 0.0, rigid.component.elasticity or 0.0)


def apply_surface(rigid: Rigid, shapes: Collection[pymunk.Shape], are_new: bool = False) -> None:
    """Gives shapes their body's friction, elasticity, filter, collision type and sensor flag."""
    component = rigid.component
    apply_friction_and_elasticity(rigid, shapes)
    shape_filter = (rigid.group or group_of(component), component.categories, component.mask)
    is_one_way = component.one_way and component.type != "dynamic"
    collision_type = ONE_WAY if is_one_way else component.collision_type
    # Setting is slow, and most new shapes are right as pymunk makes them.
    needs_flags = not are_new or collision_type or component.sensor
    if not needs_flags and shape_filter == _DEFAULT_FILTER:
        return
    for shape in shapes:
        set_filter(shape, pymunk.ShapeFilter(*shape_filter))
        if needs_flags:
            shape.collision_type = collision_type
            shape.sensor = component.sensor

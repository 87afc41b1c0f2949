"""A host's body as one of ours. It is left exactly as the host made it until it breaks.

Its *loan* outlasts a break, and even a despawn, so that a reset or a restore can give it back.
"""

import itertools
import math
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import pymunk
import shapely

from ....psr import SceneError
from ...geometry import Geometry
from .corners import core_of
from .host_extras import Extras, shape_extras
from .pymunk_internals import cancel_adding
from .space_changer import SpaceChanger

_ARC_ERROR = 0.25
"""The polygon of a round outline may lie this many pixels inside it."""
_MOST_SIDES_IN_A_QUARTER = 64
_WIDEST_STOCK_CIRCLE = 75.0
"""Up to this radius in pixels, the polygon that a `circle` breaks as is that close."""
_MOST_SPENT = 1000
"""The loans of this many despawned entities are kept."""


@dataclass(eq=False)
class HostOriginal:
    """A body that the host has lent us, and all that it takes to put it back as it was."""

    body: pymunk.Body
    shapes: list[pymunk.Shape]
    body_type: int
    mass: float
    moment: float
    center: pymunk.Vec2d
    constraints: list[pymunk.Constraint] = field(default_factory=list)
    """These are the host's constraints that were on it, and that we took out of the Space."""

    @classmethod
    def of(cls, body: pymunk.Body) -> "HostOriginal":
        """Notes how a body and its solid shapes are now."""
        solid = [shape for shape in body.shapes if not shape.sensor]
        return cls(body, solid, body.body_type, *_inertia_of(body))

    @property
    def area(self) -> float:
        """The area of the host's shapes."""
        return sum(shape.area for shape in self.shapes)

    @property
    def is_broken(self) -> bool:
        """Whether the host's shapes have been taken off the body."""
        return any(shape.body is not self.body for shape in self.shapes)

    def shape_extras(self) -> Extras | None:
        """Returns what the host has put on its shapes. Where they differ, the largest wins."""
        return shape_extras(sorted(self.shapes, key=lambda shape: shape.area))

    def mend(self, changer: SpaceChanger, our_shapes: Container[pymunk.Shape]) -> None:
        """Gives a broken body its own shapes, type and mass back.

        `our_shapes` stay on it. They were made while this waited for a step's end.
        """
        body = self.body
        if not self.is_broken:
            return
        for shape in list(body.shapes):
            if shape.space is None and not shape.sensor and shape not in our_shapes:
                shape.body = None
        for shape in self.shapes:
            shape.body = body
        body.body_type = pymunk.Body.DYNAMIC  # or pymunk objects to its constraints
        body.body_type = self.body_type
        changer.drop_constraints(itertools.filterfalse(_can_act, body.constraints))
        if self.body_type == pymunk.Body.DYNAMIC:
            body.mass = self.mass
            body.moment = self.moment
        body.center_of_gravity = self.center

    def put_into(
        self, space: pymunk.Space, changer: SpaceChanger, our_shapes: Container[pymunk.Shape]
    ) -> None:
        """Puts the body into a Space whole, with each constraint whose other end is there too."""
        body = self.body
        self.mend(changer, our_shapes)
        cancel_adding(space, {body, *body.shapes})  # which the host may have added in a handler
        if body.space is None:
            space.add(body)
        missing = [
            shape for shape in body.shapes if shape.space is None and shape not in our_shapes
        ]
        for shape in missing:
            shape.body = body  # a Space that is collected takes its shapes off their bodies
        space.add(*missing)
        for constraint in list(self.constraints):
            if constraint.a.space is space and constraint.b.space is space and _can_act(constraint):
                self.constraints.remove(constraint)
                changer.put_back(constraint)


def _can_act(constraint: pymunk.Constraint) -> bool:
    return pymunk.Body.DYNAMIC in (constraint.a.body_type, constraint.b.body_type)


def _inertia_of(body: pymunk.Body) -> tuple[float, float, pymunk.Vec2d]:
    """Returns mass, moment and centre. pymunk counts those of shapes only in a Space."""
    heavy = [shape for shape in body.shapes if shape.mass]
    if body.body_type != pymunk.Body.DYNAMIC or all(shape.space for shape in heavy):
        return body.mass, body.moment, body.center_of_gravity
    mass = sum(shape.mass for shape in heavy)
    weighted_centers = (shape.center_of_gravity * shape.mass for shape in heavy)
    center = sum(weighted_centers, pymunk.Vec2d(0, 0)) / mass
    moments = (
        shape.moment + shape.mass * (shape.center_of_gravity - center).length_squared
        for shape in heavy
    )
    return mass, sum(moments), center


def body_fields(loan: HostOriginal) -> dict[str, Any]:
    """Returns the fields of a `Body` that is like the host's. Its largest shape gives most."""
    body = loan.body
    kinds = {
        pymunk.Body.DYNAMIC: "dynamic",
        pymunk.Body.STATIC: "static",
        pymunk.Body.KINEMATIC: "kinematic",
    }
    fields: dict[str, Any] = {"type": kinds[body.body_type]}
    mass, _, _ = _inertia_of(body)
    if 0 < mass < math.inf:
        fields["mass"] = mass
    if loan.shapes:
        shape = max(loan.shapes, key=lambda shape: shape.area)
        group, categories, mask = shape.filter
        fields.update(
            friction=shape.friction,
            elasticity=shape.elasticity,
            collision_type=shape.collision_type,
        )
        fields.update(group=group, categories=categories, mask=mask)
    return fields


def shape_fields(loan: HostOriginal, pixel: float) -> dict[str, Any]:
    """Returns the fields of a `Shape` with the body's outline. `pixel` is in the world's units.

    Raises `SceneError` unless its shapes make up one area.
    """
    first = loan.shapes[0]
    if (
        len(loan.shapes) == 1
        and isinstance(first, pymunk.Circle)
        and first.offset == (0, 0)
        and first.radius <= _WIDEST_STOCK_CIRCLE * pixel
    ):
        return {"circle": first.radius}
    outline = shapely.union_all([_outline(shape, pixel) for shape in loan.shapes])
    if not isinstance(outline, shapely.Polygon) or outline.is_empty:
        raise SceneError("adopt needs a body whose shapes have an area, and touch each other")
    holes = [ring.coords[:-1] for ring in outline.interiors]
    return {"polygon": outline.exterior.coords[:-1], "holes": holes}


def _outline(shape: pymunk.Shape, pixel: float) -> Geometry:
    """Returns a shape's area: all that is within its radius of a point, a line or a polygon."""
    core = shapely.MultiPoint(core_of(shape)).convex_hull
    radius = getattr(shape, "radius", 0.0)
    if radius <= 0:
        return core if core.area else shapely.Polygon()
    widest_arc = math.sqrt(8 * _ARC_ERROR * pixel / radius)
    sides = min(max(math.ceil(math.pi / 2 / widest_arc), 2), _MOST_SIDES_IN_A_QUARTER)
    return core.buffer(radius, quad_segs=sides)


class Loans(dict[int, HostOriginal]):
    """Gives the host's original of each adopted entity."""

    def __init__(self) -> None:
        self.despawned: dict[int, None] = {}
        """These entities have gone, the oldest first."""
        self._entity_by_body: dict[pymunk.Body, int] = {}

    def lend(self, entity: int, loan: HostOriginal) -> None:
        """Notes a loan, in place of any earlier one to this entity or of this body."""
        self.forget(self._entity_by_body.get(loan.body, entity))
        self.forget(entity)
        self[entity] = loan
        self._entity_by_body[loan.body] = entity

    def note_despawn(self, entity: int) -> None:
        """Notes that an entity has gone. If too many have, the oldest one's loan is forgotten."""
        if entity in self:
            self.despawned[entity] = None
        if len(self.despawned) > _MOST_SPENT:
            self.forget(next(iter(self.despawned)))

    def forget(self, entity: int) -> None:
        """Drops an entity's loan, if it has one."""
        loan = self.pop(entity, None)
        if loan is not None:
            del self._entity_by_body[loan.body]
        self.despawned.pop(entity, None)

    def of_body(self, body: pymunk.Body) -> HostOriginal | None:
        """Returns the loan of a pymunk body, or None if it was never adopted."""
        return self.get(self._entity_by_body.get(body, 0))

    def renumber(self, saved_areas: dict[int, float]) -> None:
        """Moves the loans to the ids of a save, for a level that was built again with other ids.

        The loans pair up with the saved entities in order, but only if all their areas agree.
        """
        pairs = list(zip(sorted(self), sorted(saved_areas), strict=False))
        areas_agree = all(math.isclose(self[old].area, saved_areas[new]) for old, new in pairs)
        if areas_agree and not saved_areas.keys() & self.keys():
            for old, new in pairs:
                self.lend(new, self[old])

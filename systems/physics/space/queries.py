"""Questions about what is where. Answers come in an order that is the same in every run."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pymunk
import shapely

from ....ecs import App, Box, Transform
from ....psr import Point, Vec2
from ....psr.containers import corners_of_box
from ....psr.errors import GoneError
from ..components import Body
from . import arguments
from .bodies import Bodies
from .body_index import center_of_mass, world_points
from .corners import corners_of
from .rigid import Rigid
from .traits import Mover, PieceTraits, Trait

_ANY = pymunk.ShapeFilter()
_SEAM = 1e-7
"""pymunk takes a point on the edge of a shape to be outside it, and so outside both at a seam."""


_PLAIN_RUBBLE = PieceTraits(True, None)
_MOVER, _PHYSICS, _RUBBLE = map(int, (Trait.MOVER, Mover.PHYSICS, Mover.RUBBLE))


class RayHit(NamedTuple):
    """Where a ray first meets one body."""

    entity: int | None
    """None for a host's own body."""
    body: pymunk.Body
    point: Vec2
    normal: Vec2
    distance: float
    """0 if the ray starts inside it."""


class Queries:
    _app: App
    _bodies: Bodies

    @property
    def _space(self) -> pymunk.Space:
        self._bodies.changer.catch_up()
        self._bodies.push_outdated()
        return self._bodies.space

    def _rigid(self, entity: int) -> Rigid:
        self._app.component(entity, Body)
        if entity not in self._bodies.by_entity:  # asked by a handler that its going set off
            raise GoneError(f"the body of entity '{self._app.path(entity)}' is being removed")
        return self._bodies.by_entity[entity]

    def body(self, entity: int) -> pymunk.Body:
        """The entity's pymunk body. Raises `SceneError` if it has none."""
        self._bodies.changer.catch_up()
        self._bodies.push_outdated()
        self._bodies.sleepers.stir(body := self._rigid(entity).body)
        return body

    def middle(self, entity: int) -> Vec2:
        """Its centre of mass in the world, or its position if it has no body."""
        rigid = self._bodies.by_entity.get(entity)
        center = rigid.collider.center if rigid else Vec2()
        return self._app.component(entity, Transform).to_world(center)

    def entity_of(self, body_or_shape: pymunk.Body | pymunk.Shape) -> int | None:
        """None for a host's own."""
        body = body_or_shape.body if isinstance(body_or_shape, pymunk.Shape) else body_or_shape
        rigid = None if body is None else self._bodies.by_body.get(body)
        return rigid.entity if rigid else None

    def _ghost_shapes(self, box: pymunk.BB) -> list[pymunk.Shape]:
        """At least those in a box, of the bodies that collide with nothing."""
        ghosts, bodies = list(self._bodies.ghosts.values()), self._bodies
        if len(ghosts) > 8:
            rows = np.array([rigid.row for rigid in ghosts])
            (x, y), traits = bodies.poses.world[rows, :2].T, bodies.traits[rows]
            reach = 2 * traits[:, Trait.REACH] + np.abs(traits[:, :2]).sum(axis=1)
            near = (x + reach >= box.left) & (x - reach <= box.right)
            near &= (y + reach >= box.bottom) & (y - reach <= box.top)
            ghosts = list(itertools.compress(ghosts, near))
        shapes = (shape for rigid in ghosts for shape in rigid.shapes.values())
        return [shape for shape in shapes if shape.space is not None and shape.bb.intersects(box)]

    def _shapes_in(self, box: pymunk.BB) -> list[pymunk.Shape]:
        return self._space.bb_query(box, _ANY) + self._ghost_shapes(box)

    def _hits_at(self, point: Vec2, radius: float) -> list[pymunk.PointQueryInfo]:
        hits = self._space.point_query(point, radius + _SEAM, _ANY)
        ghosts = self._ghost_shapes(pymunk.BB.newForCircle(point, radius + _SEAM))
        asked = (shape.point_query(point) for shape in ghosts)
        return hits + [hit for hit in asked if hit.distance < radius + _SEAM]

    def _entities(self, shapes: list[pymunk.Shape]) -> list[int]:
        return sorted(filter(None, set(map(self.entity_of, shapes))))

    def ray(self, start: Point, end: Point) -> list[RayHit]:
        """Each body but sensors that a segment meets, the host's too, nearest first."""
        origin, goal = arguments.point("start", start), arguments.point("end", end)
        length, hits = (goal - origin).length, []
        found = self._space.segment_query(origin, goal, 0, _ANY)
        if self._bodies.ghosts:
            ghosts = self._ghost_shapes(pymunk.BB(*origin, *origin).expand(goal))
            found += filter(None, (shape.segment_query(origin, goal) for shape in ghosts))
        for shape, _, normal, share in found:
            if shape.body is not None and not shape.sensor:
                point = origin + (goal - origin) * share
                hits.append(
                    RayHit(self.entity_of(shape), shape.body, point, Vec2(*normal), share * length)
                )
        if len(hits) < 2:
            return hits
        first: dict[pymunk.Body, RayHit] = {}
        for hit in sorted(hits, key=lambda each: (each.distance, each.entity or 0, each.normal)):
            first.setdefault(hit.body, hit)
        return list(first.values())

    def entities_at(self, point: Point, radius: float = 0.0) -> list[int]:
        """Those that cover a point, or come within `radius` of it. Sensors count."""
        point, radius = arguments.point("point", point), arguments.number("radius", radius, min=0)
        return self._entities([hit.shape for hit in self._hits_at(point, radius)])

    def entities_in(self, box: Box, exact: bool = True) -> list[int]:
        """Those in a Rect, or a box of the least x and y and then the greatest. Sensors count.

        Without `exact` it is quicker, and goes by their shapes' bounding boxes.
        """
        box = corners_of_box(box)
        area = pymunk.BB(*arguments.point("box", box[:2]), *arguments.point("box", box[2:]))
        shapes = self._shapes_in(area)
        if exact and area.area() > 0:
            holder = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
            probe = pymunk.Poly.create_box_bb(holder, area)
            shapes = [hit.shape for hit in self._space.shape_query(probe)]
            shapes += [each for each in self._ghost_shapes(area) if _overlaps(each, area)]
        return self._entities(shapes)

    def overlapping(self, entity: int) -> list[int]:
        """The entities whose bodies overlap this one's, sensors and sleepers too."""
        space = self._space
        hits = [hit.shape for shape in self.body(entity).shapes for hit in space.shape_query(shape)]
        return [other for other in self._entities(hits) if other != entity]

    def entered(self, sensor: int) -> list[int]:
        """Entities that came into a sensor fast in the last tick, and may have left it already."""
        came = self._bodies.state.entered.get(self._rigid(sensor).entity, ())
        return sorted(entity for entity in came if entity in self._bodies.by_entity)

    def near(self, point: Point, radius: float) -> list[tuple[pymunk.Body, Vec2, float]]:
        """Each solid body within `radius`, its nearest point, and the distance (0 inside it)."""
        point, radius = arguments.point("point", point), arguments.number("radius", radius, min=0)
        nearest: dict[pymunk.Body, tuple[float, Vec2]] = {}
        for hit in self._hits_at(point, radius):
            if hit.shape.body is not None and not hit.shape.sensor:
                self._bodies.sleepers.stir(hit.shape.body)
                found = (hit.distance, Vec2(*hit.point)) if hit.distance > 0 else (0.0, point)
                nearest[hit.shape.body] = min(found, nearest.get(hit.shape.body, found))
        rows = [(body, where, distance) for body, (distance, where) in nearest.items()]
        return sorted(rows, key=lambda row: (self.entity_of(row[0]) or 0, row[1]))

    def touching(self, entity: int) -> list[tuple[Vec2, Vec2]]:
        """For each of a body's contacts: the normal toward it, and the other side's velocity."""
        contacts = []

        def note(arbiter: pymunk.Arbiter) -> None:
            if points := arbiter.contact_point_set.points:
                other = arbiter.bodies[1]
                velocity = Vec2(*other.velocity_at_world_point(points[0].point_b))
                pace = self._bodies.state.paces.get(self.entity_of(other) or 0)
                if pace and pace[3]:  # the game moves it by its position
                    arm = center_of_mass(other) - points[0].point_b
                    velocity += arm.rotated(-90) * pace[2] + pace[:2]
                contacts.append((-Vec2(*arbiter.normal), velocity))

        self.body(entity).each_arbiter(note)
        return sorted(contacts)


def _overlaps(shape: pymunk.Shape, box: pymunk.BB) -> bool:
    assert shape.body is not None
    corners = world_points(shape.body, corners_of(shape).view(float).reshape(-1, 2))
    return bool(shapely.multipoints(corners).convex_hull.intersects(shapely.box(*box)))


def note_pieces(physics: Queries, pieces: Iterable[tuple[int, PieceTraits | None]]) -> None:
    """Says of each entity that its body can break, or with None that it no longer can."""
    bodies = physics._bodies
    for entity, piece in pieces:
        if (rigid := bodies.by_entity.get(entity)) is not None:
            rigid.piece = piece
            if piece == _PLAIN_RUBBLE and bodies.traits.item(rigid.row, _MOVER) == _PHYSICS:
                bodies.traits[rigid.row, _MOVER] = _RUBBLE  # which is all that differs
            else:
                bodies.describe(rigid)


def solid_shapes_in(physics: Queries, box: pymunk.BB) -> list[pymunk.Shape]:
    """Those that things collide with, by their bounding boxes and in no order."""
    return [shape for shape in physics._space.bb_query(box, _ANY) if not shape.sensor]


def solid_hits_along(physics: Queries, start: Vec2, end: Vec2) -> list[tuple[pymunk.Body, float]]:
    """As `Queries.ray` but quicker: each shape's body, and the share of the way to it."""
    hits = physics._space.segment_query(start, end, 0, _ANY)
    return [(own.body, share) for own, _, _, share in hits if own.body and not own.sensor]


def body_or_ground(physics: Queries, entity: int | None) -> pymunk.Body:
    """The Space's static body if it has none. On a mirror it may not have been moved yet."""
    rigid = physics._bodies.by_entity.get(entity or 0)
    return rigid.body if rigid else physics._bodies.space.static_body


def static_revision(physics: Queries) -> tuple[int, int]:
    """It changes when anything of ours that is static does, or a host's shape comes or goes."""
    bodies = physics._bodies
    return bodies.static_changes, len(bodies.space.shapes) - len(bodies.part_of)

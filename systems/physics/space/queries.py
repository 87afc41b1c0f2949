"""Questions about what is where. Answers come in an order that is the same in every run.

pymunk's own queries miss ghosts, which are bodies that collide with nothing. So each query here
also looks through those.
"""

import itertools
from typing import NamedTuple

import numpy as np
import pymunk
import shapely

from ....ecs import App, Box, Transform
from ....psr import Point, Vec2
from ....psr.errors import GoneError
from ..components import Body
from . import arguments
from .bodies import Bodies
from .body_index import center_of_mass, world_points
from .corners import corners_of
from .pymunk_internals import shapes_touching, those_touching
from .rigid import Rigid
from .traits import Trait

_ANY_LAYER = pymunk.ShapeFilter()
_SEAM = 1e-7
"""pymunk takes a point on the edge of a shape to be outside it, and so outside both at a seam."""
_FEW_GHOSTS = 8
_FEW_SHAPES = 16


class RayHit(NamedTuple):
    """The place where a ray first meets one body."""

    entity: int | None
    """This is None for a host's own body."""
    body: pymunk.Body
    point: Vec2
    normal: Vec2
    distance: float
    """This is 0 if the ray starts inside the body."""


class Queries:
    """The base class of `Physics`, with its methods that find bodies."""

    _app: App
    _bodies: Bodies

    def body(self, entity: int) -> pymunk.Body:
        """Returns the entity's pymunk body. Raises `SceneError` if it has none."""
        self._bodies.synced_space()
        body = rigid_of(self._app, self._bodies, entity).body
        self._bodies.sleepers.stir(body)  # since the caller may wake it
        return body

    def middle(self, entity: int) -> Vec2:
        """Returns the entity's centre of mass in the world, or its position if it has no body."""
        rigid = self._bodies.by_entity.get(entity)
        center = rigid.collider.center if rigid else Vec2()
        return self._app.component(entity, Transform).to_world(center)

    def entity_of(self, body_or_shape: pymunk.Body | pymunk.Shape) -> int | None:
        """Returns the entity of a pymunk body or shape, or None if it is the host's own."""
        body = body_or_shape.body if isinstance(body_or_shape, pymunk.Shape) else body_or_shape
        rigid = None if body is None else self._bodies.by_body.get(body)
        return rigid.entity if rigid else None

    def ray(self, start: Point, end: Point) -> list[RayHit]:
        """Returns a hit for each solid body on a segment, the host's too, nearest first."""
        origin = arguments.point("start", start)
        goal = arguments.point("end", end)
        length = (goal - origin).length
        found = self._bodies.synced_space().segment_query(origin, goal, 0, _ANY_LAYER)
        if self._bodies.ghosts:
            ghosts = _ghost_shapes_in(self._bodies, pymunk.BB(*origin, *origin).expand(goal))
            found += filter(None, (shape.segment_query(origin, goal) for shape in ghosts))
        hits = []
        for shape, _, normal, share in found:
            if shape.body is not None and not shape.sensor:
                point = origin + (goal - origin) * share
                entity = self.entity_of(shape)
                hits.append(RayHit(entity, shape.body, point, Vec2(*normal), share * length))
        if len(hits) < 2:
            return hits
        first_hits: dict[pymunk.Body, RayHit] = {}
        for hit in sorted(hits, key=lambda hit: (hit.distance, hit.entity or 0, hit.normal)):
            first_hits.setdefault(hit.body, hit)
        return list(first_hits.values())

    def entities_at(self, point: Point, radius: float = 0.0) -> list[int]:
        """Returns the entities that cover a point, or come within `radius` of it. Sensors count."""
        point = arguments.point("point", point)
        radius = arguments.number("radius", radius, min=0)
        return self._entities_of([hit.shape for hit in self._hits_at(point, radius)])

    def entities_in(self, box: Box, exact: bool = True) -> list[int]:
        """Returns the entities in a Rect, or in a box of the least x and y and then the greatest.

        Sensors count. Without `exact` it is quicker, and goes by the shapes' bounding boxes.
        """
        area = pymunk.BB(*arguments.box("box", box))
        shapes = shapes_in(self._bodies, area)
        if exact and area.area() > 0:
            holder = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
            probe = pymunk.Poly.create_box_bb(holder, area)
            shapes = [hit.shape for hit in self._bodies.synced_space().shape_query(probe)]
            ghosts = _ghost_shapes_in(self._bodies, area)
            shapes += [shape for shape in ghosts if _overlaps(shape, area)]
        return self._entities_of(shapes)

    def overlapping(self, entity: int, tag: str | None = None) -> list[int]:
        """Returns the entities whose bodies overlap this one's, sensors and sleepers too.

        With a `tag`, it returns only those that have it.
        """
        space = self._bodies.synced_space()
        tagged = None if tag is None else self._app.tagged(tag)
        candidates = None if tagged is None else self._few_shapes_of(tagged)
        hits = []
        for shape in rigid_of(self._app, self._bodies, entity).body.shapes:
            if candidates is None:
                hits += shapes_touching(space, shape)
            else:
                touching = those_touching(shape, candidates)
                hits += (hit for hit in touching if not hit.filter.rejects_collision(shape.filter))
        if not hits:
            return []
        found = [other for other in self._entities_of(hits) if other != entity]
        return found if tagged is None else sorted(set(found).intersection(tagged))

    def _few_shapes_of(self, entities: list[int]) -> list[pymunk.Shape] | None:
        """Returns the shapes of some entities, or None if a search of the Space is quicker."""
        shapes: list[pymunk.Shape] = []
        for rigid in filter(None, map(self._bodies.by_entity.get, entities)):
            if rigid.loan or len(shapes) + len(rigid.shapes) > _FEW_SHAPES:
                return None
            shapes += rigid.shapes.values()
        return shapes

    def entered(self, sensor: int) -> list[int]:
        """Returns the entities that came into a sensor fast in the last tick, even if they left."""
        rigid = rigid_of(self._app, self._bodies, sensor)
        visitors = self._bodies.state.entered.get(rigid.entity)
        return sorted(self._bodies.by_entity.keys() & visitors) if visitors else []

    def near(self, point: Point, radius: float) -> list[tuple[pymunk.Body, Vec2, float]]:
        """Returns each solid body within `radius`, its nearest point, and the distance to that.

        The distance is 0 for a body that covers the point.
        """
        point = arguments.point("point", point)
        radius = arguments.number("radius", radius, min=0)
        nearest: dict[pymunk.Body, tuple[float, Vec2]] = {}
        for hit in self._hits_at(point, radius):
            body = hit.shape.body
            if body is not None and not hit.shape.sensor:
                self._bodies.sleepers.stir(body)
                found = (hit.distance, Vec2(*hit.point)) if hit.distance > 0 else (0.0, point)
                nearest[body] = min(found, nearest.get(body, found))
        rows = [(body, where, distance) for body, (distance, where) in nearest.items()]
        return sorted(rows, key=lambda row: (self.entity_of(row[0]) or 0, row[1]))

    def touching(self, entity: int) -> list[tuple[Vec2, Vec2]]:
        """Returns, for each of a body's contacts, the normal toward it and the other's velocity."""
        contacts = []

        def note(arbiter: pymunk.Arbiter) -> None:
            points = arbiter.contact_point_set.points
            if not points:
                return
            other = arbiter.bodies[1]
            velocity = Vec2(*other.velocity_at_world_point(points[0].point_b))
            pace = self._bodies.state.paces.get(self.entity_of(other) or 0)
            if pace and pace[3]:  # the game moves the other body by setting its position
                arm = center_of_mass(other) - points[0].point_b
                velocity += arm.rotated(-90) * pace[2] + pace[:2]
            contacts.append((-Vec2(*arbiter.normal), velocity))

        self.body(entity).each_arbiter(note)
        return sorted(contacts)

    def _hits_at(self, point: Vec2, radius: float) -> list[pymunk.PointQueryInfo]:
        reach = radius + _SEAM
        hits = self._bodies.synced_space().point_query(point, reach, _ANY_LAYER)
        ghosts = _ghost_shapes_in(self._bodies, pymunk.BB.newForCircle(point, reach))
        ghost_hits = (shape.point_query(point) for shape in ghosts)
        return hits + [hit for hit in ghost_hits if hit.distance < reach]

    def _entities_of(self, shapes: list[pymunk.Shape]) -> list[int]:
        return sorted(filter(None, set(map(self.entity_of, shapes))))


def rigid_of(app: App, bodies: Bodies, entity: int) -> Rigid:
    """Returns what the physics holds for an entity. Raises `SceneError` if it has no body."""
    app.component(entity, Body)
    if entity not in bodies.by_entity:  # asked by a handler that its removal set off
        raise GoneError(f"the body of entity '{app.path(entity)}' is being removed")
    return bodies.by_entity[entity]


def shapes_in(bodies: Bodies, box: pymunk.BB) -> list[pymunk.Shape]:
    """Returns all shapes whose bounding boxes overlap a box, those of ghosts too."""
    return bodies.synced_space().bb_query(box, _ANY_LAYER) + _ghost_shapes_in(bodies, box)


def _ghost_shapes_in(bodies: Bodies, box: pymunk.BB) -> list[pymunk.Shape]:
    ghosts = list(bodies.ghosts.values())
    if len(ghosts) > _FEW_GHOSTS:  # it pays to rule out the far ones in one go
        rows = np.array([rigid.row for rigid in ghosts])
        x, y = bodies.poses.world[rows, :2].T
        traits = bodies.traits[rows]
        reach = 2 * traits[:, Trait.REACH] + np.abs(traits[:, :2]).sum(axis=1)
        is_near = (x + reach >= box.left) & (x - reach <= box.right)
        is_near &= (y + reach >= box.bottom) & (y - reach <= box.top)
        ghosts = list(itertools.compress(ghosts, is_near))
    shapes = (shape for rigid in ghosts for shape in rigid.shapes.values())
    return [shape for shape in shapes if shape.space is not None and shape.bb.intersects(box)]


def _overlaps(shape: pymunk.Shape, box: pymunk.BB) -> bool:
    assert shape.body is not None
    corners = world_points(shape.body, corners_of(shape).view(float).reshape(-1, 2))
    return bool(shapely.multipoints(corners).convex_hull.intersects(shapely.box(*box)))

"""`engine.physics`: the Space, and its step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pymunk

from ...ecs import App, Settings
from ...psr import Plain, Point, SceneError, ShardkitError, Vec2
from ..geometry import Floats
from . import arguments
from .allowances import Allowances
from .bodies import Bodies, is_stepping
from .body import Body
from .census import Census
from .collider import Collider, Part
from .collisions import Collisions
from .impacts import Impact, fast_ids, find_impacts
from .joints import Joints
from .loads import Load, loads_on
from .own_space import own_space
from .relay import relayed
from .sweeping import sweep

IMPACT_SPEED = 120.0
"""Bodies that close more slowly, in px/s, make no impact. In a pile they stay under 60."""


@dataclass(frozen=True)
class SpaceReplacedEvent:
    """A restore has replaced the engine's own Space, and every pymunk object of ours in it."""

    space: pymunk.Space


class Physics:
    def __init__(self, app: App, space: pymunk.Space | None) -> None:
        if space is not None and not isinstance(space, pymunk.Space):
            raise ShardkitError(f"space must be a pymunk.Space, not {type(space).__name__}")
        self.borrowed = space is not None
        self.impacts: list[Impact] = []
        """Of the running tick, for systems in the damage phase."""
        self.stirred = False
        """Whether any body moved, came or went in the running tick."""
        self._changes = 0
        self._app = app
        self._bodies = Bodies(own_space() if space is None else space, app.poses)
        self.joints = Joints(app, self._bodies)
        self.collisions = Collisions(app, self._bodies)
        self._allowances = Allowances(self._bodies)
        self._shown = self.borrowed
        self._gravity: Vec2 | None = None
        self._before: tuple[Census, Floats] | None = None
        self._host_time = 0.0
        self._host_steps = False
        self.agree_on_gravity()

    @property
    def space(self) -> pymunk.Space:
        self._shown = True
        self.agree_on_gravity()
        return self._bodies.space

    def body(self, entity: int) -> pymunk.Body:
        """Raises `SceneError` if the entity has none."""
        self._app.component(entity, Body)
        return self._bodies.by_entity[entity].body

    def entity_of(self, body_or_shape: pymunk.Body | pymunk.Shape) -> int | None:
        """None for a host's own."""
        body = body_or_shape.body if isinstance(body_or_shape, pymunk.Shape) else body_or_shape
        rigid = None if body is None else self._bodies.by_body.get(body)
        return rigid.entity if rigid else None

    @property
    def body_count(self) -> int:
        return len(self._bodies.by_entity)

    def collider(self, entity: int) -> Collider:
        """What it collides with, whether that comes from its shape or is a component."""
        self._app.component(entity, Body)
        return self._bodies.by_entity[entity].collider

    def near(self, point: Point, radius: float) -> list[tuple[pymunk.Body, Vec2, float]]:
        """Each solid body within `radius`, its nearest point, and the distance (0 inside it)."""
        point, radius = arguments.point("point", point), arguments.number("radius", radius, min=0)
        nearest: dict[pymunk.Body, tuple[float, Vec2]] = {}
        for hit in self._bodies.space.point_query(point, radius, pymunk.ShapeFilter()):
            if hit.shape.body is not None and not hit.shape.sensor:
                found = (hit.distance, Vec2(*hit.point)) if hit.distance > 0 else (0.0, point)
                nearest[hit.shape.body] = min(found, nearest.get(hit.shape.body, found))
        rows = [(body, where, distance) for body, (distance, where) in nearest.items()]
        return sorted(rows, key=lambda row: (self.entity_of(row[0]) or 0, row[1]))

    def along(self, start: Vec2, end: Vec2) -> list[tuple[pymunk.Body, float]]:
        """Each solid body that a segment meets, nearest first, and how far along (0 inside it)."""
        hits = self._bodies.space.segment_query(start, end, 0, pymunk.ShapeFilter())
        length = (end - start).length
        found = [
            (h.shape.body, h.alpha * length) for h in hits if h.shape.body and not h.shape.sensor
        ]
        return sorted(found, key=lambda row: (row[1], self.entity_of(row[0]) or 0))

    def loads_on(self, entity: int) -> list[Load]:
        """What rests on a static body or hangs from it, asleep or awake."""
        return loads_on(self.body(entity), self._bodies.space)

    def entities_in(self, box: tuple[float, float, float, float]) -> list[int]:
        """Those with a shape whose bounding box overlaps the box: least x and y, then greatest."""
        corners = (*arguments.point("box", box[:2]), *arguments.point("box", box[2:]))
        shapes = self._bodies.space.bb_query(pymunk.BB(*corners), pymunk.ShapeFilter())
        return sorted(filter(None, set(map(self.entity_of, shapes))))

    def overlapping(self, entity: int) -> list[int]:
        """The entities whose bodies overlap this one's, sensors and sleepers too."""
        body = self.body(entity)
        hits = (hit for shape in body.shapes for hit in self._bodies.space.shape_query(shape))
        found = {self.entity_of(hit.shape) for hit in hits}
        return sorted(other for other in found if other is not None and other != entity)

    def parts_in(self, entity: int, box: tuple[float, float, float, float]) -> list[Part]:
        """At least those of its collider's parts that overlap a box in the world."""
        rigid = self._bodies.by_entity[entity]
        if len(rigid.shapes) < 32:
            return list(rigid.collider.parts)
        near = self._bodies.space.bb_query(pymunk.BB(*box), pymunk.ShapeFilter())
        return sorted(
            self._bodies.part_of[s]
            for s in near
            if s.body is rigid.body and s in self._bodies.part_of
        )

    def reshape(self, entity: int, removed: Iterable[Part], added: Iterable[Part]) -> None:
        """Swaps parts of an entity's `Collider`. The shapes of the others keep their contacts."""
        rigid = self._bodies.by_entity[entity]
        collider, new = rigid.collider, dict.fromkeys(added)
        gone = [part for part in removed if part not in new]
        fresh = [part for part in new if part not in collider.parts]
        for part in gone:
            del collider.parts[part]
        collider.parts.update(dict.fromkeys(fresh))
        if collider.radius:
            gone, collider.radius = [(), *gone], 0.0
        self._bodies.reshape(rigid, gone, fresh)

    def use_collider(self, entity: int) -> None:
        """A body that is already there goes over to its entity's new `Collider`."""
        rigid, given = self._bodies.by_entity.get(entity), self._app.component(entity, Collider)
        if rigid is not None and rigid.collider is not given:
            rigid.collider = given
            self._bodies.reshape(rigid, list(rigid.shapes), given.parts)
            self.reweigh(entity)

    def reweigh(self, entity: int) -> None:
        """Applies a changed type, mass or centre of mass."""
        rigid = self._bodies.by_entity[entity]
        self.joints.release(entity)
        if rigid.component.type != "dynamic":
            for constraint in list(rigid.body.constraints):
                other = constraint.b if constraint.a is rigid.body else constraint.a
                if (
                    other.body_type != pymunk.Body.DYNAMIC
                    and constraint in self._bodies.space.constraints
                ):
                    raise SceneError("a constraint of the host's needs this body to be dynamic")
        self._bodies.reweigh(rigid)
        for joint in self.joints.on(entity):
            self.joints.rebuild(joint)

    def let_pass(self, entities: Iterable[int], seconds: float) -> None:
        """For a while these bodies do not collide with each other."""
        self._allowances.let_pass(entities, self._tick_after(seconds))

    def lubricate(self, entities: Iterable[int], friction: float, seconds: float) -> None:
        """For a while these bodies have at most this friction."""
        friction = arguments.number("friction", friction, min=0)
        self._allowances.lubricate(entities, friction, self._tick_after(seconds))

    def _tick_after(self, seconds: float) -> int:
        seconds = arguments.number("seconds", seconds, min=0)
        return self._app.tick + 1 + round(seconds * self._app.settings.tick_rate)

    def agree_on_gravity(self) -> None:
        """Whichever of the settings and the Space was changed last has its way."""
        settings, space = self._app.settings, self._bodies.space
        if not self.borrowed and settings.gravity != self._gravity:
            space.gravity = arguments.point("gravity", settings.gravity)
        self._gravity = settings.gravity = Vec2(*space.gravity)

    def is_y_up(self, settings: Settings) -> bool:
        gravity = self._bodies.space.gravity if self.borrowed else settings.gravity
        return gravity[1] < 0 if settings.y_up is None else settings.y_up

    def run(self, _: App, dt: float) -> None:
        bodies, substeps = self._bodies, self._app.settings.substeps
        self.agree_on_gravity()
        self._allowances.expire(self._app.tick)
        if not self._host_steps:
            self.impacts, self.stirred = [], False
            for _substep in range(substeps):
                bodies.poses.carry_children()
                bodies.exert_forces()
                self._before = bodies.survey()
                sweep(bodies, *self._before, dt / substeps)
                bodies.space.step(dt / substeps)
                self._collect(dt / substeps)
            bodies.forces.clear()

    def _collect(self, dt: float) -> None:
        bodies = self._bodies
        bodies.catch_up()
        after = bodies.survey()
        before = self._before or after
        same_bodies = before[0] is after[0]
        self.stirred |= self._changes != bodies.changes or not (
            same_bodies and np.array_equal(before[1], after[1])
        )
        self._changes = bodies.changes
        # A host may have set a velocity since we last looked, so there every contact is read.
        everything = self.collisions.wanted or self._host_steps
        contacts = bodies.reader.contacts(
            bodies.space, None if everything else fast_ids(bodies, before, IMPACT_SPEED)
        )
        impacts = find_impacts(bodies, contacts, before, dt, IMPACT_SPEED)
        self.impacts += impacts + relayed(bodies, impacts)
        self.collisions.update(contacts, after[0])
        self.joints.break_overloaded(dt)

    def after_step(self, dt: float) -> int:
        """Takes in a step that the host made, and runs the ticks that have come due."""
        dt = arguments.number("dt", dt, above=0)
        if is_stepping(self._bodies.space):
            raise ShardkitError("after_step goes after space.step, not in one of its callbacks")
        self._host_time += dt * self._app.settings.tick_rate
        due = int(self._host_time + 1e-6)
        self._host_time -= due
        self._host_steps = True
        try:
            with self._app.batch():
                self._collect(dt)
            for _ in range(min(due, self._app.max_catch_up)):
                self._bodies.forces.clear()
                self._app.step()
                self.impacts, self.stirred = [], False
        finally:
            self._host_steps = False
        self._bodies.exert_forces()
        self._before = self._bodies.survey()
        return min(due, self._app.max_catch_up)

    def save(self) -> Plain:
        self.agree_on_gravity()
        return {
            "forces": [[entity, *force] for entity, force in self._bodies.forces.items()],
            "allowances": self._allowances.save(),
            "joint_events": self.joints.events_sent,
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        forces = {entity: force for entity, *force in data["forces"]}
        allowances, joint_events = data["allowances"], data["joint_events"]

        def commit() -> None:
            self._bodies.forces = forces
            self._allowances.load(allowances)
            self.joints.events_sent = joint_events

        return commit

    def clear(self) -> None:
        # A used Space has hidden state that changes how a scene runs. A new one is sure to give
        # the same run, so only a Space that the host may be holding outlasts a level.
        if not self.borrowed and (self._app.restoring or not self._shown):
            self._bodies.space = own_space()
            if self._app.restoring:
                self._app.emit(SpaceReplacedEvent(self._bodies.space))
        self._allowances = Allowances(self._bodies)
        self._gravity = self._before = None
        self.impacts, self.joints.events_sent = [], 0

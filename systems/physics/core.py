"""`engine.physics.core`: builds the parts of the physics, and serves shardkit's other systems."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pymunk

from ...ecs import LARGEST, App, Box
from ...ecs.app import is_closed
from ...psr import ShardkitError, Vec2
from ...psr.containers import corners_of_box
from .characters import Character, Stance
from .components import Collider, Part
from .contacts import Collisions, ForceMeter, Impact, Load, load_of
from .movers import Lifts, RectMover
from .space import (
    AdoptedBodies,
    Bodies,
    HostOriginal,
    Joints,
    PieceTraits,
    Rigid,
    SpaceSettings,
    TemporaryOverrides,
    arguments,
    center_of_mass,
    presses_on,
    rigid_of,
    shapes_in,
    shapes_revision,
    state_of,
)
from .stepper import Stepper
from .stepping import Aftermath
from .store import PhysicsStore, make_own_space

_ANY_LAYER = pymunk.ShapeFilter()
_RIGHTING = 3 * math.tau
"""A walker turns toward a new way up by this many radians a second."""
_FEW_PARTS = 32
"""For a collider with fewer parts than this, asking the Space which are near is not worth it."""


class PhysicsCore:
    """The object behind `Physics`, with the members that only shardkit's own systems call."""

    def __init__(
        self,
        app: App,
        space: pymunk.Space | None,
        spread_shifts: Callable[[list[int], float], None],
    ) -> None:
        """`space` is the host's, if any. `spread_shifts` is the recorded call for `frame`."""
        self._app = app
        self._spread_shifts = spread_shifts
        self.bodies = bodies = Bodies(make_own_space() if space is None else space, app.poses)
        self.settings = settings = SpaceSettings(app, bodies, is_borrowed=space is not None)
        self._adopted = AdoptedBodies(app, bodies)
        self.joints = Joints(app, bodies)
        self.collisions = Collisions(app, bodies)
        self.stepper = Stepper(app, bodies, self.joints, self.collisions, settings)
        self.influences = self.stepper.influences
        self.overrides = TemporaryOverrides(bodies)
        self.rect_mover = RectMover(
            bodies,
            lambda: settings.pixels_per_unit,
            lambda: settings.is_y_up(app.settings),
            Lifts(app, bodies),
        )
        self.store = PhysicsStore(app, bodies, self.joints, self._adopted, settings, self.stepper)
        settings.sync()
        bodies.changer.make_static_body()

    # Running.

    def run(self, _: App, dt: float) -> None:
        """Runs one tick's physics. This is the system of the `physics` phase."""
        self.settings.sync()
        self.overrides.expire(self._app.tick)
        self.stepper.run_tick(dt)

    def after_host_step(self, dt: float) -> int:
        """Takes in a step that the host made, runs the ticks that are due, and returns how many.

        Raises `ShardkitError` inside one of pymunk's callbacks.
        """
        app = self._app
        if self.bodies.is_stepping:
            raise ShardkitError("after_step goes after space.step, not in one of its callbacks")
        if not dt:
            return 0
        if app.poses.journal.log is not None:
            app.poses.journal.log.after_hosts_step()
        state = self.bodies.state
        state.host_time += dt * app.settings.tick_rate
        due = int(state.host_time + 1e-6)
        state.host_time -= due
        self.stepper.host_steps = True
        try:
            with app.batch():
                self.stepper.after_host_step(dt)
            for _ in range(min(due, app.max_catch_up)):
                if is_closed(app):  # by a handler or a listener
                    return 0
                app.step()
                self.stepper.forget_tick()
        finally:
            self.stepper.host_steps = False
        self.stepper.before_host_step(dt)
        return min(due, app.max_catch_up)

    @contextlib.contextmanager
    def frame(self, seconds: float) -> Iterator[None]:
        """Goes around an update, and notes how long the host's moves of its platforms took.

        The host moves a platform once a frame, but a frame may run no tick, or several.
        """
        bodies = self.bodies
        moved = sorted(bodies.shifted & bodies.state.shifts.keys())
        if moved:
            self._spread_shifts(moved, seconds)
        tick = self._app.tick
        try:
            yield
        finally:
            if self._app.tick != tick:
                bodies.shifted.clear()

    # What happened in the running tick.

    @property
    def impacts(self) -> list[Impact]:
        """The impacts of the running tick."""
        return self.stepper.reporter.impacts

    @property
    def stirred(self) -> bool:
        """Whether any body moved, came or went in the running tick."""
        return self.stepper.stirred

    @property
    def aftermath(self) -> Aftermath:
        """What destruction needs of the running tick's steps, beside the impacts."""
        return self.stepper.reporter.aftermath

    @property
    def meter(self) -> ForceMeter:
        """The object that measures the forces that the last step put on a body."""
        return self.stepper.meter

    def loads_on(self, entity: int) -> list[Load]:
        """Returns the loads of all that rests on a static body or hangs from it, even asleep."""
        body = self._body(entity)
        names: dict[object, object] = {
            constraint: f"{joint}/{index}"
            for joint in self.joints.on(entity)
            for index, constraint in enumerate(self.joints.constraints(joint))
        }
        is_just_restored = self.stepper.restored_contacts.was_just_applied
        # A new contact is a blow and not a load, except after a restore, when all are new.
        loads = [
            load_of(press)
            for press in presses_on(body, self.bodies.synced_space())
            if press.force and (is_just_restored or not press.is_new)
        ]
        loads += self.meter.joint_loads().on(body)
        for load in loads:
            if rigid := self.bodies.by_body.get(load.source):
                names[rigid.body] = str(rigid.entity)
        return [load._replace(source=names.get(load.source, load.source)) for load in loads]

    # Quick questions, whose arguments are not checked.

    def body_or_ground(self, entity: int | None) -> pymunk.Body:
        """Returns the entity's body, or the Space's static body if it has none.

        On a mirror, the body may not have been moved to the entity's pose yet.
        """
        rigid = self.bodies.by_entity.get(entity or 0)
        return rigid.body if rigid else self.bodies.space.static_body

    def solid_shapes_in(self, box: pymunk.BB) -> list[pymunk.Shape]:
        """Returns the solid shapes whose bounding boxes overlap a box, in no order."""
        shapes = self.bodies.synced_space().bb_query(box, _ANY_LAYER)
        return [shape for shape in shapes if not shape.sensor]

    def solid_hits_along(self, start: Vec2, end: Vec2) -> list[tuple[pymunk.Body, float]]:
        """Returns the body of each solid shape on a segment, and the share of the way to it."""
        hits = self.bodies.synced_space().segment_query(start, end, 0, _ANY_LAYER)
        return [
            (shape.body, share) for shape, _, _, share in hits if shape.body and not shape.sensor
        ]

    def static_revision(self) -> tuple[int, int]:
        """Returns a value that changes when a static body does, or a host's shape comes or goes."""
        host_shape_count = len(self.bodies.space.shapes) - len(self.bodies.part_of)
        return self.bodies.static_changes, host_shape_count

    def shapes_revision(self) -> object:
        """Returns a value that changes when any shape enters or leaves the Space."""
        return shapes_revision(self.bodies.space)

    def parts_in(self, entity: int, box: Box) -> list[Part]:
        """Returns the parts of a collider that overlap a box in the world, and perhaps others."""
        rigid = self.bodies.by_entity[entity]
        if len(rigid.shapes) < _FEW_PARTS or self.bodies.changer.is_behind:
            return list(rigid.collider.parts)
        part_of = self.bodies.part_of
        near = shapes_in(self.bodies, pymunk.BB(*corners_of_box(box)))
        return sorted(
            part_of[shape] for shape in near if shape.body is rigid.body and shape in part_of
        )

    def gravity_at(self, point: Vec2, entity: int | None = None) -> Vec2:
        """Returns the gravity that an entity, or anything, would feel at a point."""
        if not self.influences.has_gravity:
            return self._app.settings.gravity
        gravity = self.influences.gravities_at(np.array([complex(*point)]), entity or 0).item()
        return Vec2(gravity.real, gravity.imag) if abs(gravity) < LARGEST else Vec2()

    def gravity_on(self, entity: int) -> Vec2:
        """Returns the acceleration with which an entity's body would fall."""
        rigid = self._rigid(entity)
        gravity = self._app.settings.gravity
        if self.influences.has_gravity:
            gravity = self.gravity_at(center_of_mass(rigid.body), entity)
        scale = rigid.component.gravity_scale
        return gravity if scale == 1 else gravity * scale

    def drive(self, entity: int, velocity: Vec2) -> None:
        """Gives a body a velocity. One that has it already is left alone, and so wakes nothing.

        Raises `SceneError` for a bad number.
        """
        rigid = self.bodies.by_entity[entity]
        if state_of(rigid.body)[3:5] != velocity:
            self.bodies.set_velocity(rigid.row, *arguments.point("velocity", velocity))

    def walk(
        self,
        entity: int,
        stance: Stance,
        gravity: Vec2,
        max_slope: float,
        step_height: float | None,
    ) -> Character:
        """Makes a body a character for the running tick. Without that it is ordinary again."""
        rigid = self._rigid(entity)
        if rigid.loan is not None:
            self.take_over(entity)
        return self.stepper.characters.take(
            rigid,
            stance,
            self._app.tick,
            gravity=gravity,
            base_gravity=self._app.settings.gravity if self.influences.has_gravity else None,
            most_turn=_RIGHTING / self._app.settings.tick_rate,
            max_slope=max_slope,
            step_height=step_height,
            pixel=1 / self.settings.pixels_per_unit,
        )

    # Changing a body as it breaks.

    def note_pieces(self, pieces: Iterable[tuple[int, PieceTraits | None]]) -> None:
        """Notes of each entity that its body can break, or with None that it no longer can."""
        self.bodies.note_pieces(pieces)

    def reshape(self, entity: int, removed: Iterable[Part], added: Iterable[Part]) -> None:
        """Swaps parts of an entity's `Collider`. The shapes of the others keep their contacts."""
        rigid = self._rigid(entity)
        self._app.mark_changed(entity)
        collider = rigid.collider
        wanted = dict.fromkeys(added)
        gone = [part for part in removed if part not in wanted]
        fresh = [part for part in wanted if part not in collider.parts]
        for part in gone:
            del collider.parts[part]
        collider.parts.update(dict.fromkeys(fresh))
        if collider.radius:  # the round shape, whose key is empty, gives way to the polygons
            gone.insert(0, ())
            collider.radius = collider.stem = 0.0
        self.bodies.reshape(rigid, gone, fresh)

    def note_lost_matter(self, entity: int) -> None:
        """Has what stands on a fixed body, or sleeps on it, look whether it is still held."""
        self.bodies.tell_if_fixed(self._rigid(entity))

    def use_collider(self, entity: int) -> None:
        """Rebuilds the entity's body, if it has one yet, from its `Collider` component."""
        rigid = self.bodies.by_entity.get(entity)
        collider = self._app.component(entity, Collider)
        if rigid is not None:
            self.bodies.refit(rigid, collider)
            self.reweigh(entity)

    def reweigh(self, entity: int) -> None:
        """Applies a changed type, mass or centre of mass.

        Raises `SceneError` if the body is no longer dynamic, and a joint needs it to be.
        """
        rigid = self._rigid(entity)
        if rigid.component.type != "dynamic":
            self.joints.check_may_be_fixed(entity, rigid.component)
        self.bodies.changer.between_steps(self._reweigh_now, rigid)

    def _reweigh_now(self, rigid: Rigid) -> None:
        if not self.bodies.is_current(rigid):
            return
        self.joints.release(rigid.entity)
        if rigid.component.type != "dynamic":  # a handler may have added one since the check
            constraints = self.joints.needing_it_dynamic(rigid.entity, rigid.body)
            self.bodies.changer.drop_constraints(constraints)
        self.bodies.reweigh(rigid)
        if rigid.component.one_way:  # which it is only while it is not dynamic
            self.bodies.apply_surface(rigid)
        for joint in self.joints.on(rigid.entity):
            self.joints.rebuild(joint)

    # The host's own bodies and constraints.

    @contextlib.contextmanager
    def borrowing(self, loan: HostOriginal) -> Iterator[None]:
        """Lets the adopted `Body` that is spawned in the block use the host's pymunk body."""
        self._app.poses.journal.cut()
        self.bodies.on_offer = loan
        was_in_space = loan.body.space is not None
        try:
            yield
        except BaseException:
            if loan.body not in self.bodies.by_body:
                self._undo_borrowing(loan, was_in_space)
            raise
        finally:
            self.bodies.on_offer = None

    def _undo_borrowing(self, loan: HostOriginal, was_in_space: bool) -> None:
        bodies = self.bodies
        state = bodies.state
        borrowers = [entity for entity, lent in bodies.loans.items() if lent is loan]
        for entity in borrowers:
            bodies.loans.forget(entity)
            state.adopted_areas.pop(entity, None)
            state.adopted = [other for other in state.adopted if other != entity]
        if not was_in_space and loan.body.space is not None:
            bodies.changer.between_steps(bodies.changer.take_out, loan.body)

    def take_over(self, entity: int) -> None:
        """Replaces the host's shapes on an adopted body with ours, since it is about to break."""
        self._app.mark_changed(entity)
        self.bodies.take_over(self._rigid(entity))

    def hand_over_constraints(
        self, entity: int, piece_at: Callable[[Vec2], int], heir: int | None = None
    ) -> None:
        """Moves each of the host's constraints on a body to the piece that has its point.

        The point is in the body's frame. A constraint with no point stays, or goes to `heir`.
        """
        self._move_constraints(entity, lambda point: self._body(piece_at(point)), heir or entity)

    def drop_constraints_where(self, entity: int, is_gone: Callable[[Vec2], bool]) -> None:
        """Removes the host's constraints on a body whose points, in its frame, are gone."""
        body = self._body(entity)
        if len(body.constraints):
            self._move_constraints(entity, lambda point: None if is_gone(point) else body, entity)

    def _move_constraints(
        self, entity: int, holder_at: Callable[[Vec2], pymunk.Body | None], heir: int
    ) -> None:
        of_joints = {
            constraint
            for joint in self.joints.on(entity)
            for constraint in self.joints.constraints(joint)
        }
        self._adopted.move_constraints(self._body(entity), of_joints, holder_at, self._body(heir))

    def pass_on_extras(self, entity: int, pieces: Iterable[int], again: bool = False) -> None:
        """Copies to the pieces the attributes that the host has put on a body and its shapes.

        `again` is for pieces that a restore has rebuilt.
        """
        if again:
            self._adopted.pass_on_extras_again(entity, pieces)
        else:
            self._adopted.pass_on_extras(self.bodies.by_entity[entity], pieces)

    def _rigid(self, entity: int) -> Rigid:
        return rigid_of(self._app, self.bodies, entity)

    def _body(self, entity: int) -> pymunk.Body:
        """Returns the entity's body up to date, just as `Physics.body` does."""
        self.bodies.synced_space()
        body = self._rigid(entity).body
        self.bodies.sleepers.stir(body)
        return body

"""`engine.physics`: the Space, and its step."""

import contextlib
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pymunk

from ...ecs import App, Draft, Settings
from ...ecs.app import is_closed
from ...ecs.tick import listed, recorded
from ...psr import Plain, Point, ShardkitError, Vec2, fixed_fields, record_of
from ...psr.containers import corners_of_box
from ...psr.errors import warn
from ..materials import Material
from .components import ALL_LAYERS, BURST_LAYER, Body, Collider, Part
from .contacts import Collisions, ForceMeter, Impact, Load, center_of_pressure, presses_on
from .movers import RectMove, RectMover
from .space import (
    Bodies,
    HostOriginal,
    Joints,
    Lending,
    PhysicsState,
    Queries,
    Rigid,
    TemporaryOverrides,
    arguments,
    forget_contacts,
    load_state,
    own_space,
)
from .stepper import Aftermath, Stepper
from .stepping import moving_platforms, wrap_around

_MANY_SHAPES = 300
_IN_THE_WAY = ALL_LAYERS ^ 1 << BURST_LAYER
_NO_MATERIAL = Material()


@dataclass(frozen=True)
class SpaceReplacedEvent:
    """A restore has replaced the engine's own Space, and every pymunk object of ours in it."""

    space: pymunk.Space


@fixed_fields
class Physics(Queries):
    """`engine.physics`: the pymunk Space, its step, and questions about what is where.

    A call raises `SceneError` for an entity that has no body, or a number that is not finite.
    """

    borrowed: bool
    joints: Joints
    collisions: Collisions

    def __init__(self, app: App, space: pymunk.Space | None) -> None:
        if space is not None and not isinstance(space, pymunk.Space):
            raise ShardkitError(f"space must be a pymunk.Space, not {type(space).__name__}")
        self.borrowed = space is not None
        self._app = app
        self._journal = app.poses.journal
        self._bodies = Bodies(own_space() if space is None else space, app.poses)
        self._lending = Lending(app, self._bodies)
        self._were_alive: set[HostOriginal] = set()
        self.joints = Joints(app, self._bodies)
        self.collisions = Collisions(app, self._bodies)
        self._stepper = Stepper(
            app,
            self._bodies,
            self.joints,
            self.collisions,
            lambda: self.pixels_per_unit,
            self.borrowed,
        )
        self._overrides = TemporaryOverrides(self._bodies)
        self._mover = RectMover(
            self._bodies, lambda: self.pixels_per_unit, lambda: self.is_y_up(app.settings)
        )
        self._shown = self.borrowed
        self._gravity: Vec2 | None = None
        self._damping: float | None = None
        self._state = self._bodies.state
        self.agree_on_gravity()
        self._make_static_body()

    def _make_static_body(self) -> None:
        """pymunk makes it on first use, and aborts if that is in a handler."""
        self._bodies.changer.between_steps(getattr, self._bodies.space, "static_body")

    @property
    def space(self) -> pymunk.Space:
        """The pymunk Space. A restore replaces one that is ours, and sends `SpaceReplacedEvent`."""
        self._shown = True
        self.agree_on_gravity()
        return self._space

    @property
    def impacts(self) -> list[Impact]:
        """Of the running tick, for systems in the damage phase."""
        return self._stepper.impacts

    @property
    def stirred(self) -> bool:
        """Whether any body moved, came or went in the running tick."""
        return self._stepper.stirred

    @property
    def body_count(self) -> int:
        """How many entities have a body."""
        return len(self._bodies.by_entity)

    def collider(self, entity: int) -> Collider:
        """What it collides with, whether that comes from its shape or is a component."""
        return self._rigid(entity).collider

    def move_rect(self, rect: Any, motion: Point, step: float = 0, *, mask: Any = None) -> RectMove:
        """Where a Rect or an FRect comes to, if it slides by `motion` along all that is solid.

        It climbs what is up to `step` high. `mask` has the layers that stop it: by default all but
        that of a burst's pieces. Nothing is changed, not even the Rect.
        """
        if mask is None:
            return self._mover.move(rect, motion, step, _IN_THE_WAY)
        return self._mover.move(rect, motion, step, record_of(Body).parse({"mask": mask}).mask)

    def loads_on(self, entity: int) -> list[Load]:
        """What rests on a static body or hangs from it, asleep or awake."""
        body = self.body(entity)
        names: dict[object, object] = {
            constraint: f"{joint}/{index}"
            for joint in self.joints.on(entity)
            for index, constraint in enumerate(self.joints.constraints(joint))
        }
        found = [  # a contact that is new is a blow
            Load(center_of_pressure(press), press.force, 0.0, press.other)
            for press in presses_on(body, self._space)
            if any(press.force) and (self._stepper.has_just_resumed or not press.is_new)
        ]
        found += self._stepper.meter.joint_loads().on(body)
        for rigid in filter(None, (self._bodies.by_body.get(load.source) for load in found)):
            names[rigid.body] = str(rigid.entity)
        return [load._replace(source=names.get(load.source, load.source)) for load in found]

    def parts_in(self, entity: int, box: tuple[float, float, float, float]) -> list[Part]:
        """At least those of its collider's parts that overlap a box in the world."""
        rigid = self._bodies.by_entity[entity]
        if len(rigid.shapes) < 32 or self._bodies.changer.is_behind:
            return list(rigid.collider.parts)
        near = self._shapes_in(pymunk.BB(*corners_of_box(box)))
        return sorted(
            self._bodies.part_of[s]
            for s in near
            if s.body is rigid.body and s in self._bodies.part_of
        )

    def reshape(self, entity: int, removed: Iterable[Part], added: Iterable[Part]) -> None:
        """Swaps parts of an entity's `Collider`. The shapes of the others keep their contacts."""
        rigid = self._rigid(entity)
        self._app.mark_changed(entity)
        collider, new = rigid.collider, dict.fromkeys(added)
        gone = [part for part in removed if part not in new]
        fresh = [part for part in new if part not in collider.parts]
        for part in gone:
            del collider.parts[part]
        collider.parts.update(dict.fromkeys(fresh))
        if collider.radius:
            gone, collider.radius, collider.stem = [(), *gone], 0.0, 0.0
        self._bodies.reshape(rigid, gone, fresh)

    def use_collider(self, entity: int) -> None:
        """A body that is already there goes over to its entity's `Collider`, as that is now."""
        rigid, given = self._bodies.by_entity.get(entity), self._app.component(entity, Collider)
        if rigid is not None:
            self._bodies.refit(rigid, given)
            self.reweigh(entity)

    def reweigh(self, entity: int) -> None:
        """Applies a changed type, mass or centre of mass."""
        rigid = self._rigid(entity)
        if rigid.component.type != "dynamic":
            self.joints.check_may_be_fixed(entity, rigid.component)
        self._bodies.changer.between_steps(self._reweigh, rigid)

    def _reweigh(self, rigid: Rigid) -> None:
        if not self._bodies.is_current(rigid):
            return
        self.joints.release(rigid.entity)
        if rigid.component.type != "dynamic":  # a handler may have added one since the check
            self._bodies.changer.drop_constraints(
                self.joints.needing_it_dynamic(rigid.entity, rigid.body)
            )
        self._bodies.reweigh(rigid)
        if rigid.component.one_way:  # which it is only while it is not dynamic
            self._bodies.apply_surface(rigid)
        for joint in self.joints.on(rigid.entity):
            self.joints.rebuild(joint)

    @recorded
    def let_pass(self, entities: Iterable[int], seconds: float) -> None:
        """For a while these bodies do not collide with each other."""
        self._overrides.let_pass(self._with_bodies(entities), self._tick_after(seconds))

    @recorded
    def lubricate(self, entities: Iterable[int], friction: float, seconds: float) -> None:
        """For a while these bodies have at most this friction."""
        friction = arguments.number("friction", friction, min=0, max=1e6)
        self._overrides.lubricate(self._with_bodies(entities), friction, self._tick_after(seconds))

    def _with_bodies(self, entities: Iterable[int]) -> list[int]:
        known = self._bodies.by_entity
        given = listed(entities, "entities")
        return [int(each) for each in given if isinstance(each, Hashable) and each in known]

    def _tick_after(self, seconds: float) -> int:
        seconds = arguments.number("seconds", seconds, min=0)
        return self._app.tick + 1 + round(seconds * self._app.settings.tick_rate)

    def agree_on_gravity(self) -> None:
        """Whichever of the settings and the Space was changed last has its way. So for damping."""
        settings, space = self._app.settings, self._bodies.space
        if not self.borrowed and settings.gravity != self._gravity:
            space.gravity = arguments.point("gravity", settings.gravity)
            space.collision_slop = 0.1 / self.pixels_per_unit
        if self.borrowed and not self._app.restoring:
            self._warn_if_overruled("gravity", self._gravity, Vec2(*space.gravity))
            self._warn_if_overruled("damping", self._damping, space.damping)
        self._gravity = vars(settings)["gravity"] = Vec2(*space.gravity)
        if not self.borrowed and settings.damping != self._damping:
            space.damping = settings.damping
        if settings.damping != space.damping and 0 <= space.damping <= 1:
            settings.damping = space.damping
        self._damping = settings.damping

    def _warn_if_overruled(self, name: str, agreed: object, in_space: object) -> None:
        wanted = getattr(self._app.settings, name)
        if wanted not in (agreed, in_space, getattr(Settings, name)):
            warn(f"settings.{name}: has no effect on a borrowed Space; set `space.{name}`")

    @property
    def pixels_per_unit(self) -> float:
        """The running scene's, given or guessed."""
        return self.scale_for(self._app.settings)

    def scale_for(self, settings: Settings) -> float:
        """Its `pixels_per_unit`, given or guessed."""
        if settings.pixels_per_unit is not None:
            return settings.pixels_per_unit
        pull = math.hypot(*(self._bodies.space.gravity if self.borrowed else settings.gravity))
        return 900 / pull if 3 <= pull <= 40 else 1.0

    def material(self, name: str | None, draft: Draft | None = None) -> Material:
        """In the world's own units: that of the running scene, or of one that is being loaded."""
        source = draft or self._app
        found = source.definition("materials", name) if name else _NO_MATERIAL
        return found.in_units(self.scale_for(source.settings))

    @contextlib.contextmanager
    def borrowing(self, loan: HostOriginal) -> Iterator[None]:
        """The adopted `Body` that is spawned in the block takes over this pymunk body."""
        self._journal.cut()
        bodies = self._bodies
        bodies.on_offer, was_in_space = loan, loan.body.space is not None
        try:
            yield
        except BaseException:
            if loan.body not in bodies.by_body:
                for entity in [each for each, own in bodies.loans.items() if own is loan]:
                    bodies.loans.forget(entity)
                    self._state.adopted_areas.pop(entity, None)
                    self._state.adopted = [e for e in self._state.adopted if e != entity]
                if not was_in_space and loan.body.space is not None:
                    bodies.changer.between_steps(bodies.changer.take_out, loan.body)
            raise
        finally:
            self._bodies.on_offer = None

    def take_over(self, entity: int) -> None:
        """An adopted body is about to break, and from now on its shapes and mass are ours."""
        self._app.mark_changed(entity)
        self._bodies.take_over(self._rigid(entity))

    def hand_over_constraints(
        self, entity: int, piece_at: Callable[[Vec2], int], heir: int | None = None
    ) -> None:
        """The host's constraints on a body go to the piece at each one's point in its frame.

        Those with no point stay, or go to `heir`.
        """
        self._move_constraints(entity, lambda point: self.body(piece_at(point)), heir or entity)

    def _move_constraints(
        self, entity: int, holder_at: Callable[[Vec2], pymunk.Body | None], heir: int
    ) -> None:
        ours = {each for joint in self.joints.on(entity) for each in self.joints.constraints(joint)}
        self._lending.move_constraints(self.body(entity), ours, holder_at, self.body(heir))

    def is_y_up(self, settings: Settings) -> bool:
        """Whether +y is up in a world with these settings."""
        gravity = self._bodies.space.gravity if self.borrowed else settings.gravity
        return gravity[1] < 0 if settings.y_up is None else settings.y_up

    def run(self, _: App, dt: float) -> None:
        """The system of the `physics` phase."""
        bodies, substeps = self._bodies, self._app.settings.substeps
        self.agree_on_gravity()
        self._overrides.expire(self._app.tick)
        self._state.acting, self._state.forces = self._state.forces, {}
        self._state.pushing, self._state.pushes = self._state.pushes, {}
        self._state.entered = {}
        if (
            self._stepper.host_steps
        ):  # whose steps are yet to come, so that the forces wait for them
            self._state.shifts = {}
        else:
            self._stepper.forget_tick()
            bodies.changer.catch_up()
            with moving_platforms(bodies, dt, 1 / self.pixels_per_unit):
                for left in reversed(range(substeps)):
                    bodies.poses.carry_children()
                    self._stepper.prepare(dt / substeps)
                    self._stepper.step(dt / substeps)
                    self._stepper.collect(dt / substeps, is_last=not left)
            self._state.acting, self._state.pushing = {}, {}
        if self._app.settings.wrap and self._app.settings.bounds:
            wrap_around(self._app, bodies)
        self._stepper.notice_settling(dt)

    @recorded
    def _spread_shifts(self, entities: list[int], seconds: float) -> None:
        """The moves that the host has made of these stand for so much more time."""
        for entity in filter(self._state.shifts.__contains__, entities):
            self._state.shifts[entity][3] += seconds

    def after_step(self, dt: float) -> int:
        """Takes in a step that the host made, and runs the ticks that have come due.

        Raises `ShardkitError` inside one of pymunk's callbacks.
        """
        dt = arguments.number("dt", dt, min=0)
        if self._bodies.is_stepping:
            raise ShardkitError("after_step goes after space.step, not in one of its callbacks")
        if not dt:
            return 0
        if self._journal.log is not None:
            self._journal.log.after_hosts_step()
        self._state.host_time += dt * self._app.settings.tick_rate
        due = int(self._state.host_time + 1e-6)
        self._state.host_time -= due
        self._stepper.host_steps = True
        try:
            with self._app.batch():
                self._stepper.collect(dt)
            for _ in range(min(due, self._app.max_catch_up)):
                if is_closed(self._app):  # by a handler or a listener
                    return 0
                self._app.step()
                self._stepper.forget_tick()
        finally:
            self._stepper.host_steps = False
        self._stepper.prepare(dt)
        return min(due, self._app.max_catch_up)

    def why_unrepeatable(self) -> str | None:
        """Why a restore would not bring back all that moves."""
        bodies, space = self._bodies, self._space
        if self.borrowed:
            return "its Space is borrowed, and only the host could rebuild that"
        ours = [rigid for rigid in bodies.by_entity.values() if rigid.loan is None]
        counts = (len(ours), sum(len(rigid.shapes) for rigid in ours), self.joints.constraint_count)
        if counts != (len(space.bodies), len(space.shapes), len(space.constraints)):
            return "its Space holds bodies, shapes or constraints that the host made"
        return None

    def save(self) -> Plain:
        """As a `Store`: what it remembers between ticks, beside the poses."""
        self.agree_on_gravity()
        return self._state.save()

    def prepare(self, data: Plain) -> Callable[[], None]:
        """As a `Store`: reads what `save` gave."""
        loaded = load_state(data)

        def commit() -> None:
            vars(self._state).update(vars(loaded))
            self._bodies.loans.renumber(loaded.adopted_areas)

        return commit

    def _after_restore(self) -> None:
        were_alive, self._were_alive = self._were_alive, set()
        self._lending.after_restore(were_alive)

    def clear(self) -> None:
        """As a `Store`: forgets that, and starts a new Space if it may."""
        self._bodies.changer.catch_up()
        loans = self._bodies.loans
        self._were_alive = {own for own in loans.values() if own.body in self._bodies.by_body}
        # A used Space has hidden state that changes how a scene runs. A new one is sure to give
        # the same run, so only a Space that the host may be holding outlasts a level.
        if not self.borrowed and (self._app.restoring or not self._shown):
            self._lending.take_all_out()
            old, self._bodies.space = self._bodies.space, own_space()
            if self._shown or len(old.shapes) > _MANY_SHAPES:
                self._journal.interrupting(True, forget_contacts, old, self._bodies.part_of)
            self._make_static_body()
            if self._app.restoring:
                self._app.emit(SpaceReplacedEvent(self._bodies.space))
        vars(self._state).update(vars(PhysicsState(host_time=self._state.host_time)))
        self._gravity = self._damping = None
        if not self._app.restoring:
            self._lending.end_level()
        self._stepper.clear()


@contextlib.contextmanager
def frame_of(physics: Physics, seconds: float) -> Iterator[None]:
    """Around an update, which may run no tick or several for one move of a host's platform."""
    bodies = physics._bodies
    if due := sorted(bodies.shifted & bodies.state.shifts.keys()):
        physics._spread_shifts(due, seconds)
    tick = physics._app.tick
    try:
        yield
    finally:
        if physics._app.tick != tick:
            bodies.shifted.clear()


def drop_constraints_where(physics: Physics, entity: int, is_gone: Callable[[Vec2], bool]) -> None:
    """The host's on a body, by their points in its frame."""
    if len((body := physics.body(entity)).constraints):
        physics._move_constraints(entity, lambda point: None if is_gone(point) else body, entity)


def pass_on_extras(
    physics: Physics, entity: int, pieces: Iterable[int], again: bool = False
) -> None:
    """What a host has put on a body and its shapes. `again` is for pieces that were restored."""
    if again:
        physics._lending.pass_on_again(entity, pieces)
    else:
        physics._lending.pass_on(physics._bodies.by_entity[entity], pieces)


def pushing_rects(physics: Physics) -> dict[int, tuple[int, object]]:
    return physics._mover.pushers


def aftermath_of(physics: Physics) -> Aftermath:
    return physics._stepper.aftermath


def meter_of(physics: Physics) -> ForceMeter:
    return physics._stepper.meter

"""One step of the Space, with what comes before and after it: sweeps, reading and impacts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pymunk

from ...ecs import App
from ...ecs.world import OVERFLOWING
from .contacts import (
    Collisions,
    ForceMeter,
    Impact,
    SolvedStep,
    find_impacts,
    last_contacts,
    relayed,
)
from .space import NO_CONTACTS, Bodies, BodyStates, Joints
from .stepping import (
    CALM_SPEED,
    CALM_TIME,
    Columns,
    Crossing,
    RestoredContactFilter,
    SettledEvent,
    SolverWarmup,
    Sweeper,
    deep_overlaps,
    drop_runaways,
    is_anything_moving,
    keep_out_of_walls,
    may_be_squeezed,
    read_bodies,
    relieve,
    suspects,
)

IMPACT_SPEED = 120.0
"""Bodies that close more slowly, in px/s, make no impact. In a pile they stay under 60."""
_SQUEEZING = 1 / 20
"""Seconds between looks at what is being slowly pressed into something."""
_MANY_BODIES = 300


class Aftermath(NamedTuple):
    """What destruction needs of the running tick's steps, beside the impacts."""

    steps: dict[int, SolvedStep]
    """By the `id` of an impact on something that can break."""
    crushed: list[int]
    """Debris that has been left no room."""


class Stepper:
    def __init__(
        self,
        app: App,
        bodies: Bodies,
        joints: Joints,
        collisions: Collisions,
        scale: Callable[[], float],
        is_borrowed: bool,
    ) -> None:
        """`scale` gives the pixels for each unit."""
        self._app, self._bodies, self._joints, self._collisions = app, bodies, joints, collisions
        self._scale, self._is_borrowed = scale, is_borrowed
        self.resumption = RestoredContactFilter(bodies)
        self.meter = ForceMeter(bodies)
        self.has_just_resumed = self.host_steps = self.stirred = False
        self._changes = self._changes_before_step = 0
        self.clear()

    def clear(self) -> None:
        """For another world."""
        self.impacts: list[Impact] = []
        self.aftermath = Aftermath({}, [])
        self._sweeper, self._columns = Sweeper(self._bodies), Columns(self._bodies)
        self._warmup = SolverWarmup()
        self._crossings: list[Crossing] = []
        self.meter.note_step(None)
        self._before: BodyStates | None = None
        self._after: BodyStates | None = None
        self._is_still = self._are_few_read = False
        self._present: set[pymunk.Body] = set()
        """Those that were in the Space before the step, if a handler could take any out."""
        self._until_squeezed, self._bodies.sleepers.awake = 0.0, None

    def forget_tick(self) -> None:
        self.impacts, self.stirred, self.aftermath = [], False, Aftermath({}, [])

    def step(self, dt: float) -> None:
        bodies = self._bodies
        if self._is_borrowed:
            bodies.space.step(dt)
            return
        # pymunk takes what gravity adds in a step for rest, so at 30 Hz a slow fall would sleep.
        # With no gravity nothing would be slow enough, though damping has all but stopped it.
        space = bodies.space
        is_damped = space.damping < 1 and not any(space.gravity)
        if is_coarse := (dt > 1 / 59 or is_damped) and not space.idle_speed_threshold:
            space.idle_speed_threshold = (
                1 / self._scale() if is_damped else space.gravity.length / 60
            )
        try:
            self._warmup.step(space, dt, bodies.poses.free_count, self.resumption.is_due)
        finally:
            if is_coarse:
                space.idle_speed_threshold = 0

    def prepare(self, dt: float) -> None:
        self._bodies.changer.catch_up()
        self._bodies.pushes.exert_forces()
        self.meter.note_forces()
        bodies, pixel = self._bodies, 1 / self._scale()
        before = self._before = read_bodies(self._app, bodies, is_after_step=False)
        self._are_few_read = bodies.sleepers.are_most(bodies.space)
        self._changes_before_step, bodies.sleepers.longest_unswept = bodies.changes, 3 * pixel
        self._present = set(bodies.space.bodies) if bodies.changer.has_handlers else set()
        if not (self._is_still and before is self._after):
            self._columns.look(before, dt, pixel)
            self._crossings = self._sweeper.sweep(before, dt, self._app.settings.substeps, pixel)

    def notice_settling(self, dt: float) -> None:
        speed = CALM_SPEED / self._scale()
        if self.stirred and self._after and is_anything_moving(self._bodies, self._after, speed):
            self._bodies.state.until_settled = CALM_TIME
        elif self._bodies.state.until_settled is not None:
            self._bodies.state.until_settled -= dt
            if self._bodies.state.until_settled < 1e-9:
                self._bodies.state.until_settled = None
                self._app.emit(SettledEvent(self._app.tick + 1))

    def collect(self, dt: float, is_last: bool = True) -> None:
        bodies = self._bodies
        bodies.changer.catch_up()
        self._joints.wake_shapeless()
        gone = self._present.difference(bodies.space.bodies) if self._present else ()
        bodies.departed = {
            body.id: body for body in gone if body.body_type == pymunk.Body.DYNAMIC and body.mass
        }
        pixel = 1 / self._scale()
        self._columns.steady(dt, pixel)
        if self._before is not None:
            self._sweeper.release(self._before)
        after = self._after = read_bodies(self._app, bodies, is_after_step=True)
        before = self._before or after
        if after is not before and not np.abs(after.states).max(initial=0) < OVERFLOWING:
            drop_runaways(self._app, bodies, after)
            after = self._after = read_bodies(self._app, bodies, is_after_step=True)
        if self._are_few_read and after.body_index is not before.body_index:
            before = before.with_sleepers_of(after)
        self.meter.note_step((before, after))
        was_still = self._is_still
        is_still = self._is_still = before is after and self._changes == bodies.changes
        self.stirred |= not is_still
        self._changes = bodies.changes
        bodies.sleepers.review(bodies.space, lambda: _count_moved(before, after), bodies.by_body)
        is_known = self._collisions.static_changes == bodies.static_changes and not self._crossings
        is_known = is_known and was_still and not self._is_borrowed
        if is_still and not ((self._collisions.wanted and not is_known) or self.resumption.is_due):
            self.has_just_resumed = False
            if not self._collisions.wanted:
                self._collisions.clear()
            self._joints.break_overloaded(dt)
            return
        gate, fast = IMPACT_SPEED * pixel, None
        if not self.host_steps:  # who may have set a velocity since we last looked
            fast = before.could_close_at(min(gate, bodies.least_break_speed))
        contacts = NO_CONTACTS
        if self._collisions.wanted or fast is None or len(fast):
            contacts = bodies.reader.contacts(
                bodies.space, None if self._collisions.wanted else fast
            )
        could_hit = bodies.reader.among(contacts, fast) if self._collisions.wanted else contacts
        if bodies.departed:
            could_hit = last_contacts(bodies, before, could_hit)
        impacts = find_impacts(bodies, could_hit, before, dt, gate)
        self.has_just_resumed = self.resumption.is_due
        if self.has_just_resumed:
            impacts = self.resumption.finish(impacts)
        if impacts:
            self._keep(impacts + relayed(bodies, impacts), before, after, dt)
            for impact in impacts if self._app.is_heard(Impact) else ():
                self._app.emit(impact)
        crossings, self._crossings = self._crossings, []
        for sensor, visitor, *_ in crossings:
            if visitor and sensor in bodies.sensors:
                self._bodies.state.entered[sensor] = sorted(
                    {visitor, *self._bodies.state.entered.get(sensor, ())}
                )
        self._collisions.update(contacts, after.body_index, crossings, is_last)
        if not is_still:
            self._mend_overlaps(before, after, dt, pixel, bool(impacts))
        self._joints.break_overloaded(dt)

    def _mend_overlaps(
        self, before: BodyStates, after: BodyStates, dt: float, pixel: float, is_struck: bool
    ) -> None:
        bodies, self._until_squeezed = self._bodies, self._until_squeezed - dt
        is_due = self._until_squeezed < 1e-9
        if is_due:
            self._until_squeezed = _SQUEEZING
        is_rough = (is_struck or self._sweeper.starts) and len(after.states) < _MANY_BODIES
        is_rough = is_rough or (is_due and (self._sweeper.has_seen_speed or may_be_squeezed(after)))
        if overlaps := deep_overlaps(bodies, after, pixel) if is_rough else None:
            self.aftermath.crushed.extend(relieve(bodies, after, overlaps, pixel))
        if not self.host_steps and bodies.changes == self._changes_before_step:
            rows = suspects(before, after, overlaps, dt, pixel)
            keep_out_of_walls(bodies, rows, self._sweeper.starts)

    def _keep(
        self, impacts: list[Impact], before: BodyStates, after: BodyStates, dt: float
    ) -> None:
        self.impacts += impacts
        rigids = (self._bodies.by_entity.get(each or 0) for own in impacts for each in own.entities)
        if any(rigid and rigid.piece for rigid in rigids):
            step = SolvedStep(self._bodies, before, after, dt)
            self.aftermath.steps.update(dict.fromkeys(map(id, impacts), step))
            self.meter.on_blows(impacts, dt)


def _count_moved(before: BodyStates, after: BodyStates) -> int:
    if before is after:
        return 0
    if before.body_index is not after.body_index:
        return int(np.count_nonzero(after.speeds))
    return int(np.count_nonzero(before.states[:, 4] != after.states[:, 4]))

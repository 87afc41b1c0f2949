"""Has the influences act on the bodies, and wakes a sleeper when what acts on it changes.

pymunk wakes a body whenever it is given a force, so one in a steady wind would never sleep. These
forces are therefore written past its setters, for all bodies at once.
"""

import math
from typing import NamedTuple

import numpy as np

from ....ecs import LARGEST, App
from ...geometry import Floats, Ints
from ...materials import buoyancy_of
from ..space import Bodies, BodyMemory, BodyStates, Mover, Points, Trait, as_points
from .influence import Influence, LooseThings
from .outlines import OutlineGatherer

_REVIEWS_A_SECOND = 10
"""Sleepers feel a change in an influence up to this often."""
_NOTICEABLE = 0.01
"""A sleeper wakes if its acceleration changes by this share of what acts on it."""
_STILL = 1.5
"""A body that is slower, in px/s, is at rest even if nothing presses it against anything."""
_JITTER_SECONDS = 1 / 60
"""A body that is pressed against another is at rest under the speed that it gains in this time."""
_ROCKING_SECONDS = 1 / 20
_ROCKING_DRAG = 8.0
"""On a planet's curve a box would rock for ever. So a body that is slower than what it gains in
that time loses its spin by a factor of e this many times a second."""


_MOST_CORRECTIONS = 16


def _integral(values: Points, every: float) -> Points:
    """Returns the running integral of some evenly spaced values, by the trapezoid rule."""
    return np.asarray((values.cumsum() - (values + values[0]) / 2) * every)


class _Dynamic(NamedTuple):
    """Some dynamic bodies of ours."""

    rows: Ints
    traits: Floats
    """Each trait is a row here, with a column for each body. The last row is the buoyancy."""
    memory: BodyMemory


class Influences:
    """Holds the influences, and says what they add up to."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self.all: list[Influence] = []
        self.rest_speed = 0.0
        """pymunk is to take a body under this speed to be at rest, unless we say otherwise."""
        self._app = app
        self._bodies = bodies
        self._outlines = OutlineGatherer(bodies)
        self._until_review = 0.0
        self._reviewed: object = None
        """The sleepers have been checked against the influences as they were at this revision."""

    @property
    def active(self) -> list[Influence]:
        """These influences act just now."""
        return [influence for influence in self.all if influence.is_active]

    @property
    def has_gravity(self) -> bool:
        """It is true if gravity may differ from place to place."""
        return any(influence.has_gravity for influence in self.active)

    def revision(self) -> object:
        """Returns a value that changes when any influence does."""
        return self._app.settings.gravity, [influence.revision() for influence in self.active]

    def pull(self, things: LooseThings, dt: float) -> None:
        """Works out the gravity at some things."""
        things.gravities = np.full(len(things.entities), complex(*self._app.settings.gravity))
        for influence in self.active:
            if influence.has_gravity:
                influence.pull(things, dt)

    def act(self, things: LooseThings, dt: float) -> Points:
        """Has all the influences act, and returns each thing's whole acceleration."""
        self.pull(things, dt)
        things.accelerations = np.zeros(len(things.entities), complex)
        things.spin_accelerations = np.zeros(len(things.entities))
        for influence in self.active:
            influence.push(things, dt)
        return things.gravities * things.gravity_scales + things.accelerations

    def gravities_at(self, points: Points, entity: int = 0) -> Points:
        """Returns the gravity that an entity, or anything, would feel at some points."""
        specks = LooseThings.at(points, entity)
        self.pull(specks, 1 / self._app.settings.tick_rate)
        return specks.gravities

    def depths_at(self, points: Points) -> Floats:
        """Returns how far some points are under the surface of any liquid, or 0."""
        depths = np.zeros(len(points))
        for influence in self.active:
            depths = np.maximum(depths, influence.depths(points))
        return depths

    def flight(
        self, start: complex, velocity: complex, times: Floats, scale: float, drag: float
    ) -> Points:
        """Returns where a speck with a gravity scale and a drag will be at evenly spaced times.

        The whole path is guessed and then corrected, which is far quicker than stepping along it.
        The end is left off if that has not settled.
        """
        every = times.item(1)
        path, velocities = start + velocity * times, np.full(len(times), velocity)
        fading = np.exp(-np.minimum(drag * times, 300))
        for _ in range(_MOST_CORRECTIONS):
            specks = LooseThings.at(path)
            specks.velocities = velocities
            specks.gravity_scales = np.full(len(times), scale)
            accelerations = self.act(specks, 1 / self._app.settings.tick_rate)
            velocities = (velocity + _integral(accelerations / fading, every)) * fading
            path, guess = start + _integral(velocities, every), path
            is_settled = abs(path - guess) <= abs(velocity) * every / 100
            if is_settled.all():
                break
        return np.asarray(path[np.logical_and.accumulate(is_settled)])

    # Around a step.

    def welcome(self, rows: Ints, pixel: float) -> None:
        """Gives new bodies their forces at once, since a host may step before we do again."""
        if (self._bodies.with_own_air or self.active) and (dynamic := self._dynamic_in(rows)):
            self._push(dynamic, dynamic.memory.awake(), 1 / self._app.settings.tick_rate, pixel)

    def before_step(self, states: BodyStates, dt: float, pixel: float) -> None:
        """Gives each body that is awake its force for a step. `states` are as they are now."""
        self.rest_speed = 0.0
        if not (self._bodies.with_own_air or self.active):
            if self._reviewed is not None:
                self._review(None, dt, pixel)
            return
        self._until_review -= dt
        if self._until_review < 1e-9:
            self._until_review = 1 / _REVIEWS_A_SECOND
            self._review(self.revision(), dt, pixel)
        dynamic = states.derived(self._dynamic_among)
        if dynamic is not None and not dynamic.memory.are_all_asleep():
            self._push(dynamic, dynamic.memory.awake(), dt, pixel)

    def _dynamic_among(self, states: BodyStates) -> _Dynamic | None:
        # A batch has its own order, and a sum over the bodies must not depend on that.
        return self._dynamic_in(np.sort(states.body_index.our_rows))

    def _dynamic_in(self, rows: Ints) -> _Dynamic | None:
        bodies = self._bodies
        rows = rows[bodies.traits[rows, Trait.MOVER] >= Mover.HOST]
        if not len(rows):
            return None
        names = [bodies.by_row[row].component.material for row in rows.tolist()]
        buoyancies = {name: self._buoyancy_of(name) for name in set(names)}
        traits = np.vstack([bodies.traits[rows].T, [buoyancies[name] for name in names]])
        return _Dynamic(rows, np.ascontiguousarray(traits), BodyMemory(bodies.addresses[rows]))

    def _buoyancy_of(self, material: str | None) -> float:
        return buoyancy_of(self._app.definition("materials", material)) if material else 1.0

    def _accelerations(
        self, rows: Ints, traits: Floats, states: Floats, dt: float
    ) -> tuple[LooseThings, Points]:
        """Returns some bodies as the influences have left them, and their whole accelerations."""
        velocities = as_points(states, 3)
        spins = states[:, 5]
        # pymunk moves a body before it applies a force. One for the old place would add energy.
        angles = states[:, 2] + spins * dt
        positions = as_points(states) + velocities * dt
        if traits[: Trait.THICKNESS].any():
            positions += (traits[Trait.CENTER_X] + 1j * traits[Trait.CENTER_Y]) * np.exp(
                1j * angles
            )
        things = LooseThings(
            self._bodies.poses.entity.take(rows),
            positions,
            velocities,
            angles,
            spins,
            traits[Trait.MASS],
            traits[Trait.AREA],
            traits[Trait.RADIUS],
            traits[Trait.GYRATION],
            traits[Trait.GRAVITY_SCALE],
            traits[-1],
            lambda chosen: self._outlines.of_rows(rows.take(chosen)),
        )
        accelerations = self.act(things, dt)
        if self._bodies.with_own_air:
            # This is exact for a steady force, so the speed at the end of a fall is too.
            slowing = np.maximum(traits[Trait.DRAG] * dt, 1e-12)
            share = -np.expm1(-slowing) / slowing
            accelerations = (accelerations - velocities * traits[Trait.DRAG]) * share
            things.spin_accelerations -= spins * traits[Trait.DRAG]
            things.spin_accelerations *= share
        return things, accelerations

    def _push(self, dynamic: _Dynamic, awake: Ints, dt: float, pixel: float) -> None:
        bodies = self._bodies
        rows, traits, memory = dynamic
        if len(awake) < len(rows):
            rows = rows.take(awake)
            traits = traits.take(awake, axis=1)
        states = bodies.poses.world.take(rows, axis=0)
        things, accelerations = self._accelerations(rows, traits, states, dt)
        # What is pressed upward is afloat under a load, and has no firm ground to jitter on.
        pressing = abs(accelerations) * ((accelerations * things.gravities.conj()).real >= 0)
        rest_speeds = np.maximum(pressing * _JITTER_SECONDS, _STILL * pixel)
        speeds = abs(things.velocities) + abs(things.spins) * np.sqrt(things.gyrations)
        memory.keep_awake(awake[speeds > rest_speeds])
        self.rest_speed = min(float(np.fmax.reduce(rest_speeds, initial=0.0)), LARGEST)
        if self.has_gravity:
            is_rocking = speeds < pressing * _ROCKING_SECONDS
            things.spin_accelerations -= things.spins * is_rocking * min(_ROCKING_DRAG, 1 / dt)

        forces = (accelerations - complex(*bodies.space.gravity)) * things.masses
        torques = things.spin_accelerations * things.masses * things.gyrations
        if not math.isfinite(abs(forces.sum()) + torques.sum()):
            forces, torques = (np.where(np.isfinite(each), each, 0) for each in (forces, torques))
        memory.add_forces(awake, forces, torques, *bodies.steady.of(rows))
        bodies.steady.put(rows, forces, torques)

    def _review(self, revision: object, dt: float, pixel: float) -> None:
        """Wakes each sleeper on which something else acts than when it fell asleep.

        With no `revision`, nothing acts any more, and the sleepers lose the forces they kept.
        """
        if revision == self._reviewed:
            return
        self._reviewed = revision
        bodies = self._bodies
        dynamic = self._dynamic_in(bodies.addresses.nonzero()[0])
        if dynamic is None:
            return
        rows, traits, memory = dynamic
        asleep = np.delete(np.arange(len(rows)), memory.awake())
        forces, torques = bodies.steady.of(rows)
        if len(asleep):
            states = bodies.poses.world[rows[asleep]] * (1, 1, 1, 0, 0, 0)
            things, now = self._accelerations(rows[asleep], traits[:, asleep], states, dt)
            gravity = complex(*bodies.space.gravity)
            added = forces[asleep] / things.masses
            allowed = _NOTICEABLE * (abs(added) + abs(gravity)) + pixel
            for row in rows[asleep[abs(now - gravity - added) > allowed]].tolist():
                bodies.by_row[row].body.activate()
                bodies.sleepers.stir(bodies.by_row[row].body)
        if revision is None:
            self._until_review = 0.0
            memory.add_forces(np.arange(len(rows)), forces * 0, torques * 0, forces, torques)
            bodies.steady.put(rows, forces * 0, torques * 0)

    def clear(self) -> None:
        """Forgets the world, since another is taking its place."""
        self._until_review = 0.0
        self._reviewed = None

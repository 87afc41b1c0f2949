"""Saves and restores what the physics remembers, and replaces the Space between levels."""

import ctypes
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pymunk

from ...ecs import App
from ...psr import Plain
from .space import (
    AdoptedBodies,
    Bodies,
    HostOriginal,
    Joints,
    PhysicsState,
    SpaceSettings,
    load_state,
)
from .stepper import Stepper

_MANY_SHAPES = 300
"""Freeing a Space with more shapes than this is slow, unless its contacts are dropped first."""


@dataclass(frozen=True)
class SpaceReplacedEvent:
    """A restore has replaced the engine's own Space, and every pymunk object of ours in it."""

    space: pymunk.Space


class PhysicsStore:
    """The `Store` named `physics`. Poses and velocities are not in it, but in `App.poses`."""

    def __init__(
        self,
        app: App,
        bodies: Bodies,
        joints: Joints,
        adopted: AdoptedBodies,
        settings: SpaceSettings,
        stepper: Stepper,
    ) -> None:
        self._app = app
        self._bodies = bodies
        self._joints = joints
        self._adopted = adopted
        self._settings = settings
        self._stepper = stepper
        self.host_has_space = settings.is_borrowed
        """This is true once the host may be holding a reference to the Space."""
        self._alive_before_restore: set[HostOriginal] = set()

    def why_unrepeatable(self) -> str | None:
        """Returns why a restore would not bring back all that moves, or None if it would."""
        space = self._bodies.synced_space()
        if self._settings.is_borrowed:
            return "its Space is borrowed, and only the host could rebuild that"
        built = [rigid for rigid in self._bodies.by_entity.values() if rigid.loan is None]
        shape_count = sum(len(rigid.shapes) for rigid in built)
        counts = (len(built), shape_count, self._joints.constraint_count)
        if counts != (len(space.bodies), len(space.shapes), len(space.constraints)):
            return "its Space holds bodies, shapes or constraints that the host made"
        return None

    def save(self) -> Plain:
        """Returns what the physics remembers between ticks, as plain data."""
        self._settings.sync()
        return self._bodies.state.save()

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` returned, and returns a function that puts it in place."""
        loaded = load_state(data)

        def commit() -> None:
            vars(self._bodies.state).update(vars(loaded))
            self._bodies.loans.renumber(loaded.adopted_areas)

        return commit

    def after_restore(self) -> None:
        """Brings the host's adopted bodies in line with the world that was restored."""
        were_alive = self._alive_before_restore
        self._alive_before_restore = set()
        self._adopted.after_restore(were_alive)

    def clear(self) -> None:
        """Forgets the running level, and starts a new Space if it may."""
        bodies = self._bodies
        bodies.changer.catch_up()
        self._alive_before_restore = {
            loan for loan in bodies.loans.values() if loan.body in bodies.by_body
        }
        # A used Space has hidden state that changes how a scene runs. A new one is sure to give
        # the same run, so only a Space that the host may be holding outlasts a level.
        if not self._settings.is_borrowed and (self._app.restoring or not self.host_has_space):
            self._replace_space()
        vars(bodies.state).update(vars(PhysicsState(host_time=bodies.state.host_time)))
        self._settings.reset()
        if not self._app.restoring:
            self._adopted.end_level()
        self._stepper.clear()

    def _replace_space(self) -> None:
        bodies = self._bodies
        self._adopted.take_all_out()
        old_space = bodies.space
        bodies.space = make_own_space()
        if self.host_has_space or len(old_space.shapes) > _MANY_SHAPES:
            self._app.poses.journal.interrupting(True, _forget_contacts, old_space, bodies.part_of)
        bodies.changer.make_static_body()
        if self._app.restoring:
            self._app.emit(SpaceReplacedEvent(bodies.space))


def make_own_space() -> pymunk.Space:
    """Returns a new Space for an engine that borrows none."""
    space = pymunk.Space()
    space.solver_mode = pymunk.SolverMode.BASELINE  # the others depend on the CPU
    space.sleep_time_threshold = 0.5
    weakref.finalize(space, _leak_at_exit, weakref.ref(space))
    return space


def _leak_at_exit(reference: weakref.ref[pymunk.Space]) -> None:
    """Leaves a Space that is still alive at exit for the system to free.

    pymunk crashes if one is freed late in Python's shutdown, as happens if a cache leads to it.
    """
    space = reference()
    if space is not None and hasattr(ctypes, "pythonapi"):
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(space))


def _forget_contacts(space: pymunk.Space, our_shapes: Iterable[pymunk.Shape]) -> None:
    """Ends our shapes' contacts in a Space that is being given up.

    Otherwise freeing each shape would scan all the contacts, and run a host's `separate` handlers
    at whatever moment the garbage collector chose.
    """
    collides_with_nothing = pymunk.ShapeFilter(mask=0)
    for shape in our_shapes:
        shape.filter = collides_with_nothing
    space.collision_persistence = 0
    space.step(1e-12)

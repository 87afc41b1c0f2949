"""The named phases of a tick, the systems that run in them, and how far the simulation is."""

import contextlib
import enum
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ...psr.scalars import Choice
from .events import Handle


class Phase(enum.StrEnum):
    """The steps of a tick, in the order in which they run."""

    INPUT = "input"
    CONTROLLERS = "controllers"
    ACTUATORS = "actuators"
    PHYSICS = "physics"
    DAMAGE = "damage"
    FRACTURE = "fracture"
    BODIES = "bodies"
    PARTICLES = "particles"
    LISTENERS = "listeners"


def phase_named(name: str) -> Phase:
    """Returns the phase of that name. Raises `SceneError` if there is none."""
    phase: Phase = Choice(list(Phase)).parse(name)
    return phase


@dataclass(eq=False)
class System:
    """A function that runs once a tick, in one phase, and is given the app and the time step."""

    name: str
    run: Callable[[Any, float], object]
    phase: Phase
    order: int
    needs: type | None = None
    """It is not called while no entity has a component of this class."""


class Schedule:
    """Holds the systems of each phase in their running order, and can time them."""

    def __init__(self) -> None:
        self.phases: list[tuple[Phase, list[System]]] = [(phase, []) for phase in Phase]
        """This is in running order. It is replaced, not changed, so a system may add another."""
        self.times: dict[str, float] | None = None
        """While profiling, this holds each system's running average in milliseconds."""

    def run_timed(self, system: System, app: object, dt: float) -> None:
        """Runs a system, and blends the time that it took into its running average."""
        start = time.perf_counter()
        system.run(app, dt)
        took_ms = (time.perf_counter() - start) * 1000
        if self.times is not None:
            average_ms = self.times.get(system.name, took_ms)
            self.times[system.name] = 0.95 * average_ms + 0.05 * took_ms

    def add(self, system: System) -> Handle:
        """Adds a system behind the others of its order, and returns the handle that removes it."""
        phases = dict(self.phases)
        phases[system.phase] = sorted(
            [*phases[system.phase], system], key=lambda other: other.order
        )
        self.phases = list(phases.items())
        return Handle(lambda: self._remove(system))

    def _remove(self, system: System) -> None:
        self.phases = [
            (phase, [other for other in systems if other is not system])
            for phase, systems in self.phases
        ]


@dataclass(eq=False)
class Status:
    """Says where the simulation has got to, and whether it is being restored or reloaded."""

    tick: int = 0
    """This counts the ticks that have finished."""
    phase: Phase | None = None
    """This is the running phase, or None between ticks."""
    seconds_taken: float = 0.0
    """The last tick took this long by the clock. Only drawing may depend on it."""
    restoring: bool = False
    """While it is true, hooks build their caches and work out no state."""
    reloading: bool = False
    """It is true while edits to the scene's files are applied, which is no game event."""

    @contextlib.contextmanager
    def reloading_now(self) -> Iterator[None]:
        """Marks the `with` block as a reload."""
        self.reloading = True
        try:
            yield
        finally:
            self.reloading = False

    @contextlib.contextmanager
    def restoring_as(self, restoring: bool) -> Iterator[None]:
        """Sets `restoring` for the length of the `with` block."""
        before = self.restoring
        self.restoring = restoring
        try:
            yield
        finally:
            self.restoring = before

"""The named phases of a tick, and the systems that run in them."""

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
    phase: Phase = Choice(list(Phase)).parse(name)
    return phase


@dataclass(eq=False)
class System:
    name: str
    run: Callable[[Any, float], object]
    phase: Phase
    order: int


class Schedule:
    def __init__(self) -> None:
        self.phases: list[tuple[Phase, list[System]]] = [(phase, []) for phase in Phase]
        """In running order. Replaced, not mutated, so that a system may add another."""
        self.times: dict[str, float] | None = None

    def run_timed(self, system: System, app: object, dt: float) -> None:
        start = time.perf_counter()
        system.run(app, dt)
        took = (time.perf_counter() - start) * 1000
        if self.times is not None:
            self.times[system.name] = 0.95 * self.times.get(system.name, took) + 0.05 * took

    def add(self, system: System) -> Handle:
        self.phases = [
            (phase, sorted([*own, system], key=lambda s: s.order) if phase is system.phase else own)
            for phase, own in self.phases
        ]

        def undo() -> None:
            self.phases = [(p, [s for s in own if s is not system]) for p, own in self.phases]

        return Handle(undo)


@dataclass(eq=False)
class Status:
    tick: int = 0
    phase: Phase | None = None
    """None between ticks."""
    restoring: bool = False
    reloading: bool = False
    """True while edits to the scene's files are applied, which are no events of the game."""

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
        """While it is restoring, hooks build their caches and work out no state."""
        before, self.restoring = self.restoring, restoring
        try:
            yield
        finally:
            self.restoring = before

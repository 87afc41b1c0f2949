"""The named phases of a tick, and the systems that run in them."""

import enum
import time
from collections.abc import Callable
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

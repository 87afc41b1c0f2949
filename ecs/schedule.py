"""The named phases of a tick, and the systems that run in them."""

import enum
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..psr.scalars import Choice
from .events import Handle


class Phase(enum.StrEnum):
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
        self.systems: tuple[System, ...] = ()
        """In running order. Replaced, not mutated, so that a system may add another."""
        self.times: dict[str, float] | None = None

    def run(self, system: System, app: object, dt: float) -> None:
        if self.times is None:
            system.run(app, dt)
            return
        start = time.perf_counter()
        system.run(app, dt)
        took = (time.perf_counter() - start) * 1000
        self.times[system.name] = 0.95 * self.times.get(system.name, took) + 0.05 * took

    def add(self, system: System) -> Handle:
        phases = list(Phase)
        self.systems = tuple(
            sorted((*self.systems, system), key=lambda s: (phases.index(s.phase), s.order))
        )

        def undo() -> None:
            self.systems = tuple(other for other in self.systems if other is not system)

        return Handle(undo)

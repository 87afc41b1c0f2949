"""A timer."""

from dataclasses import dataclass

from ....ecs import Controller
from ....psr import creates, fixed_fields, input_port, output_port, param


@fixed_fields
@dataclass
class Clock:
    """A timer's state."""

    waited: float = param(0.0, "Since it last rang.", unit="s", min=0)
    rings: int = param(0, "So far.", min=0)


@fixed_fields
@dataclass
class Timer(Controller):
    """Rings after each interval, or only after the first."""

    interval: float = param(1.0, unit="s", above=0)
    repeat: bool = param(True)
    running: bool = input_port(True, "While false, it pauses.")
    restart: bool = input_port(False, "While true, it is back at 0.")
    rang: bool = output_port(False, "True for the tick in which it rings.")
    done: bool = output_port(False, "True from its first ring on.")
    progress: float = output_port(0.0, "Toward the next ring.", min=0, max=1)
    clock: Clock = creates("clock")

    def update(self, dt: float) -> None:
        clock = self.clock
        if self.restart:
            clock.waited, clock.rings = 0.0, 0
        finished = clock.rings > 0 and not self.repeat
        if self.running and not (self.restart or finished):
            clock.waited += dt
        self.rang = clock.waited >= self.interval - 1e-9
        if self.rang:
            clock.waited = (
                max(clock.waited - self.interval, 0.0) % self.interval if self.repeat else 0.0
            )
            clock.rings += 1
        self.done = clock.rings > 0
        self.progress = 1.0 if self.done and not self.repeat else clock.waited / self.interval

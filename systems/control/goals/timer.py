"""The `timer` part, which rings at intervals."""

from dataclasses import dataclass

from ....ecs import Controller
from ....psr import creates, fixed_fields, input_port, output_port, param


@fixed_fields
@dataclass
class Clock:
    """Holds how long a timer has waited, and how often it has rung."""

    waited: float = param(
        0.0, "The timer has run for this long since it last rang.", unit="s", min=0
    )
    rings: int = param(0, "The timer has rung this many times.", min=0)


@fixed_fields
@dataclass
class Timer(Controller):
    """Rings after each interval, or only after the first."""

    interval: float = param(1.0, "The timer rings after this long.", unit="s", above=0)
    repeat: bool = param(
        True, "The timer starts again after each ring. If this is false, it rings once."
    )
    running: bool = input_port(True, "The timer pauses while this is false.")
    restart: bool = input_port(
        False, "The timer is held at 0 while this is true, and forgets its rings."
    )
    rang: bool = output_port(False, "It is true for the tick in which the timer rings.")
    done: bool = output_port(False, "It is true from the first ring on.")
    progress: float = output_port(0.0, "This share of the interval has passed.", min=0, max=1)
    clock: Clock = creates("clock", "This repository holds the time waited and the count of rings.")

    def update(self, dt: float) -> None:
        """Advances the clock, and rings if the interval has passed."""
        clock = self.clock
        if self.restart:
            clock.waited = 0.0
            clock.rings = 0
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

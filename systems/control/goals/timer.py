"""Counts time: the `timer` part rings at intervals, and a `lifetime` despawns its entity."""

from collections.abc import Callable
from dataclasses import dataclass

from ....ecs import App, Controller, Phase
from ....psr import creates, fixed_fields, input_port, output_port, param, state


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


@fixed_fields
@dataclass
class Lifetime:
    """Despawns its entity after a time. `lifetime: 2` is short for `{seconds: 2}`."""

    __shardkit_shorthand__ = "seconds"

    seconds: float = param(1.0, "The entity has this long left.", unit="s", min=0)
    lived: float = state(0.0, "The lifetime has been running down for this long.", unit="s", min=0)


def _keep_age(_: int, before: Lifetime) -> Callable[[Lifetime], None]:
    """Returns a reload hook that counts a new lifetime from the entity's birth, not from the
    reload.
    """
    left = before.seconds
    lived = before.lived

    def subtract_age(lifetime: Lifetime) -> None:
        if lifetime is not before or lifetime.seconds != left:
            lifetime.seconds = max(lifetime.seconds - lived, 0.0)
            lifetime.lived = lived

    return subtract_age


def add_lifetimes(app: App) -> None:
    """Registers the `lifetime` component, and the system that counts it down."""

    def age(app: App, dt: float) -> None:
        due = []
        for entity, lifetime in app.query(Lifetime):
            lifetime.seconds = max(lifetime.seconds - dt, 0.0)
            lifetime.lived += dt
            if lifetime.seconds < 1e-9:
                due.append(entity)
        if due:
            app.despawn_all(due)

    app.register_component("lifetime", Lifetime)
    app.watch(Lifetime, reloading=_keep_age)
    app.add_system(age, Phase.ACTUATORS, name="lifetimes", needs=Lifetime)

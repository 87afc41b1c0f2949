"""Small parts that compare, combine, remember and count, and repositories of one value."""

from dataclasses import dataclass

from ....ecs import Controller
from ....psr import Vec2, fixed_fields, input_port, output_port, param, state


@fixed_fields
@dataclass
class NumberValue:
    """One number of the game's own, such as a score: `score.value`."""

    value: float = param(0.0)


@fixed_fields
@dataclass
class FlagValue:
    """One truth of the game's own, such as whether the hero has a key."""

    value: bool = param(False)


@fixed_fields
@dataclass
class PointValue:
    """One place of the game's own, such as a checkpoint."""

    value: Vec2 = param(Vec2(), unit="px")


@fixed_fields
@dataclass
class Compare(Controller):
    """Says how `a` stands to `b`."""

    a: float = input_port(0.0)
    b: float = input_port(0.0)
    less: bool = output_port(False)
    at_most: bool = output_port(False)
    equal: bool = output_port(False)
    at_least: bool = output_port(False)
    greater: bool = output_port(False)

    def update(self, dt: float) -> None:
        self.less, self.equal, self.greater = self.a < self.b, self.a == self.b, self.a > self.b
        self.at_most, self.at_least = not self.greater, not self.less


@fixed_fields
@dataclass
class Combine(Controller):
    """Combines two flags or numbers. A flag counts as 0 or 1, and a number is on unless it is 0."""

    a: float = input_port(0.0)
    b: float = input_port(0.0)
    both: bool = output_port(False)
    either: bool = output_port(False)
    neither: bool = output_port(False)
    sum: float = output_port(0.0)
    product: float = output_port(0.0)
    least: float = output_port(0.0)
    most: float = output_port(0.0)

    def update(self, dt: float) -> None:
        a, b = (max(-1e150, min(own, 1e150)) for own in (self.a, self.b))  # a loop would overflow
        self.both, self.either, self.neither = bool(a and b), bool(a or b), not (a or b)
        self.sum, self.product, self.least, self.most = a + b, a * b, min(a, b), max(a, b)


@fixed_fields
@dataclass
class Latch(Controller):
    """Stays on from `set` until `reset`, which wins."""

    set: bool = input_port(False)
    reset: bool = input_port(False)
    toggle: bool = input_port(False, "It changes over when this comes on.")
    on: bool = output_port(False)
    off: bool = output_port(True)
    was_toggled: bool = state(False)

    def update(self, dt: float) -> None:
        on = self.on != (self.toggle and not self.was_toggled)
        self.on, self.was_toggled = (on or self.set) and not self.reset, self.toggle
        self.off = not self.on


@fixed_fields
@dataclass
class Counter(Controller):
    """Counts how often `up` comes on, less how often `down` does."""

    goal: int = param(1)
    up: bool = input_port(False)
    down: bool = input_port(False)
    reset: bool = input_port(False, "While true, it is back at 0.")
    count: int = output_port(0)
    reached: bool = output_port(False, "True while the count is at least `goal`.")
    were_on: tuple[bool, bool] = state((False, False))

    def update(self, dt: float) -> None:
        change = (self.up and not self.were_on[0]) - (self.down and not self.were_on[1])
        self.count, self.were_on = 0 if self.reset else self.count + change, (self.up, self.down)
        self.reached = self.count >= self.goal

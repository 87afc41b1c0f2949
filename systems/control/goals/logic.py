"""Small parts that compare, combine, remember and count, and repositories of one value."""

from dataclasses import dataclass

from ....ecs import Controller
from ....psr import Vec2, fixed_fields, input_port, output_port, param, state

_LARGEST_OPERAND = 1e150
"""Keeps a product finite, even when a `combine` has its output linked back to its input."""


@fixed_fields
@dataclass
class NumberValue:
    """Holds one number for the game, such as a score: `score.value`."""

    value: float = param(0.0, "This is the number that it holds.")


@fixed_fields
@dataclass
class FlagValue:
    """Holds one flag for the game, such as whether the hero has a key."""

    value: bool = param(False, "This is the flag that it holds.")


@fixed_fields
@dataclass
class PointValue:
    """Holds one point for the game, such as a checkpoint."""

    value: Vec2 = param(Vec2(), "This is the point that it holds.", unit="px")


@fixed_fields
@dataclass
class Compare(Controller):
    """Compares the numbers `a` and `b`."""

    a: float = input_port(0.0, "This is the number on the left of the comparison.")
    b: float = input_port(0.0, "This is the number on the right of the comparison.")
    less: bool = output_port(False, "It is true while `a` is less than `b`.")
    at_most: bool = output_port(False, "It is true while `a` is less than or equal to `b`.")
    equal: bool = output_port(False, "It is true while `a` equals `b` exactly.")
    at_least: bool = output_port(False, "It is true while `a` is greater than or equal to `b`.")
    greater: bool = output_port(False, "It is true while `a` is greater than `b`.")

    def update(self, dt: float) -> None:
        """Writes the result of every comparison."""
        self.less = self.a < self.b
        self.equal = self.a == self.b
        self.greater = self.a > self.b
        self.at_most = not self.greater
        self.at_least = not self.less


@fixed_fields
@dataclass
class Combine(Controller):
    """Combines two flags or numbers. A flag counts as 0 or 1, and a number is on unless it is 0."""

    a: float = input_port(0.0, "This is the first flag or number.")
    b: float = input_port(0.0, "This is the second flag or number.")
    both: bool = output_port(False, "It is true while `a` and `b` are both on.")
    either: bool = output_port(False, "It is true while at least one of `a` and `b` is on.")
    neither: bool = output_port(False, "It is true while `a` and `b` are both off.")
    sum: float = output_port(0.0, "It is `a` plus `b`.")
    product: float = output_port(0.0, "It is `a` times `b`.")
    least: float = output_port(0.0, "It is the smaller of `a` and `b`.")
    most: float = output_port(0.0, "It is the larger of `a` and `b`.")

    def update(self, dt: float) -> None:
        """Writes every combination of the two inputs."""
        a = max(-_LARGEST_OPERAND, min(self.a, _LARGEST_OPERAND))
        b = max(-_LARGEST_OPERAND, min(self.b, _LARGEST_OPERAND))
        self.both = bool(a and b)
        self.either = bool(a or b)
        self.neither = not self.either
        self.sum = a + b
        self.product = a * b
        self.least = min(a, b)
        self.most = max(a, b)


@fixed_fields
@dataclass
class Latch(Controller):
    """Remembers a flag: it stays on from `set` until `reset`."""

    set: bool = input_port(False, "The latch turns on while this is true.")
    reset: bool = input_port(
        False, "The latch turns off while this is true, whatever the other inputs say."
    )
    toggle: bool = input_port(False, "The latch changes over each time that this comes on.")
    on: bool = output_port(False, "It is true while the latch is on.")
    off: bool = output_port(True, "It is true while the latch is off.")
    was_toggled: bool = state(False, "It records whether `toggle` was on in the last tick.")

    def update(self, dt: float) -> None:
        """Applies `reset`, or else `set`, or else `toggle`."""
        if self.reset:
            self.on = False
        elif self.set:
            self.on = True
        elif self.toggle and not self.was_toggled:
            self.on = not self.on
        self.off = not self.on
        self.was_toggled = self.toggle


@fixed_fields
@dataclass
class Counter(Controller):
    """Counts how often `up` comes on, less how often `down` does."""

    goal: int = param(1, "`reached` comes on at this count.")
    up: bool = input_port(False, "The count rises by one each time that this comes on.")
    down: bool = input_port(False, "The count falls by one each time that this comes on.")
    reset: bool = input_port(False, "The count is held at 0 while this is true.")
    count: int = output_port(0, "This is the count so far, which may be negative.")
    reached: bool = output_port(False, "It is true while the count is at least `goal`.")
    were_on: tuple[bool, bool] = state(
        (False, False), "It records whether `up` and `down` were on in the last tick."
    )

    def update(self, dt: float) -> None:
        """Counts the inputs that have come on since the last tick."""
        was_up, was_down = self.were_on
        if self.up and not was_up:
            self.count += 1
        if self.down and not was_down:
            self.count -= 1
        if self.reset:
            self.count = 0
        self.were_on = (self.up, self.down)
        self.reached = self.count >= self.goal

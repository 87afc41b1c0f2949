"""Calls `space.step`, with two of the Space's settings changed for the call if it is ours.

A new Space has no contact impulses to start from. With the usual ten iterations a stack would jolt,
sway and perhaps fall. So for a second it gets more, and stands still until it sleeps.

pymunk takes a body to be at rest if it is slower than what gravity adds in a step. At 30 Hz a slow
fall would then sleep. With no gravity nothing would, though damping has all but stopped it. So in
those cases the Space gets a speed limit for rest.
"""

from typing import NamedTuple

from ..space import Bodies, SpaceSettings


class _Effort(NamedTuple):
    """How many solver iterations a step gets."""

    budget: int
    """This is the number of moving bodies times the number of iterations."""
    fewest_iterations: int
    most_iterations: int


_WARM_UP_SECONDS = 1.0
_WARM_UP = _Effort(12_000, 0, 300)
_FIRST_AFTER_RESTORE = _Effort(400_000, 100, 1000)
_LONGEST_FINE_STEP = 1 / 59


class Solver:
    """Steps the Space."""

    def __init__(self, bodies: Bodies, settings: SpaceSettings) -> None:
        self._bodies = bodies
        self._settings = settings
        self.clear()

    def clear(self) -> None:
        """Starts the warm-up again."""
        self._warm_up_left = _WARM_UP_SECONDS

    def step(self, dt: float, is_first_after_restore: bool, rest_speed: float) -> None:
        """Steps the Space by `dt` seconds. A borrowed one is stepped just as the host set it up.

        A `rest_speed` above 0 is the speed limit for rest that the influences ask for.
        """
        space = self._bodies.space
        if self._settings.is_borrowed:
            space.step(dt)
            return
        is_only_damped = space.damping < 1 and not any(space.gravity)
        is_usual = dt <= _LONGEST_FINE_STEP and not is_only_damped and not rest_speed
        needs_limit = not (is_usual or space.idle_speed_threshold)
        if needs_limit and rest_speed:
            space.idle_speed_threshold = rest_speed
        elif needs_limit and is_only_damped:
            space.idle_speed_threshold = 1 / self._settings.pixels_per_unit
        elif needs_limit:
            space.idle_speed_threshold = space.gravity.length / 60
        try:
            if self._warm_up_left > 0:
                self._warm_up(dt, _FIRST_AFTER_RESTORE if is_first_after_restore else _WARM_UP)
            else:
                space.step(dt)
        finally:
            if needs_limit:
                space.idle_speed_threshold = 0

    def _warm_up(self, dt: float, effort: _Effort) -> None:
        """Steps with more iterations than usual."""
        space = self._bodies.space
        usual = space.iterations
        affordable = effort.budget // max(self._bodies.poses.free_count, 1)
        extra = max(effort.fewest_iterations, min(affordable, effort.most_iterations))
        space.iterations = max(usual, extra)
        self._warm_up_left -= dt
        try:
            space.step(dt)
        finally:
            space.iterations = usual

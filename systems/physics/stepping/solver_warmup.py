"""More solver iterations while a new Space beds in.

It has no contact impulses to start from. With the usual ten iterations a stack would jolt, sway and
perhaps fall; with more it stands still until it sleeps.
"""

import pymunk

_SECONDS = 1.0
_FIRST = (400_000, 100, 1000)
"""For the first step after a restore: bodies times iterations, the fewest, and the most."""
_LATER = (12_000, 0, 300)


class SolverWarmup:
    def __init__(self) -> None:
        self._left = _SECONDS

    def step(self, space: pymunk.Space, dt: float, movers: int, is_resuming: bool) -> None:
        if self._left <= 0:
            space.step(dt)
            return
        effort, fewest, most = _FIRST if is_resuming else _LATER
        usual = space.iterations
        space.iterations = max(usual, fewest, min(effort // max(movers, 1), most))
        self._left -= dt
        try:
            space.step(dt)
        finally:
            space.iterations = usual

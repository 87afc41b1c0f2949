"""Skips the reading of a large world in which nothing moves.

A batch lists every body, asleep or static too. So once all is still, each dynamic body gets a
velocity function that pymunk calls only if that body has been woken, by whatever means.
"""

from typing import Any

import pymunk

from ..space import Bodies

_FEWEST_BODIES = 300
_ARMED_A_STEP = 500


class SleepSkip:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._unarmed: list[pymunk.Body] | None = None
        """None unless all is still."""
        self._seen = (0, 0, 0)
        self._wire = _WakeDetector()

    def _counts(self) -> tuple[int, int, int]:
        bodies = self._bodies
        return bodies.changes, bodies.poses.revision, len(bodies.space.bodies)

    @property
    def holds(self) -> bool:
        """Whether the bodies are sure to be as they were last read."""
        return self._unarmed == [] and not self._wire.tripped and self._counts() == self._seen

    def note(self, is_still: bool) -> None:
        """After each step whose result was read."""
        bodies = self._bodies
        if not is_still or 0 < len(bodies.space.bodies) < _FEWEST_BODIES:
            self._unarmed = None
        elif self._unarmed is None or self._counts() != self._seen or self._wire.tripped:
            self._unarmed, self._seen = list(bodies.space.bodies), self._counts()
            self._wire.tripped = False
        else:
            self._arm()

    def _arm(self) -> None:
        for _ in range(min(len(self._unarmed or ()), _ARMED_A_STEP)):
            body = self._unarmed.pop()  # type: ignore[union-attr]
            is_plain = body.velocity_func in (pymunk.Body.update_velocity, self._wire)
            if body.is_sleeping and is_plain and body in self._bodies.by_body:
                body.velocity_func = self._wire
            elif body.body_type != pymunk.Body.STATIC:  # a host's, or one that is awake
                self._unarmed.append(body)  # type: ignore[union-attr]
                return


class _WakeDetector:
    tripped = False

    def __call__(self, body: pymunk.Body, *arguments: Any) -> None:
        self.tripped = True
        body.velocity_func = pymunk.Body.update_velocity
        pymunk.Body.update_velocity(body, *arguments)

"""Knows which bodies may move, so that a large world that is mostly asleep is not read whole.

A batch lists every body, asleep or static too. So each of ours that sleeps gets an *alarm*: two
functions which pymunk calls only once that body has been woken, by whatever means.
"""

import weakref
from collections.abc import Callable, Container, Iterable
from itertools import islice
from typing import Any

import pymunk

_FEWEST_BODIES = 200
_COST_OF_ASKING = 24
"""Asking one body for its state costs as much as this many in a batch."""
_MOST_ALARMS_A_STEP = 500


class Sleepers:
    """Sorts the Space's bodies into those that rest and those that have to be read."""

    def __init__(self) -> None:
        self.resting: set[pymunk.Body] = set()
        """These are bodies of ours that are static, or that have an alarm."""
        self.awake: dict[pymunk.Body, None] | None = None
        """These are all the others. It is None unless few bodies move, and none comes or goes."""
        self.longest_unswept = 0.0
        """A body may move this far in the step in which it wakes."""
        self._membership: object = None
        self._alarm = _Alarm(self)

    def stir(self, body: pymunk.Body) -> None:
        """Notes that a body may have been moved or changed."""
        self.resting.discard(body)
        if self.awake is not None:
            self.awake[body] = None

    def are_most(self, space: pymunk.Space) -> bool:
        """Returns whether reading only those that are `awake` is quicker, and sure to be enough."""
        if self.awake is not None and self._membership != _membership_of(space):
            self.awake = None
        return self.awake is not None and len(self.awake) * _COST_OF_ASKING <= len(space.bodies)

    def review(
        self,
        space: pymunk.Space,
        count_moved: Callable[[], int],
        our_bodies: Container[pymunk.Body],
    ) -> None:
        """Decides after a step whether to keep `awake`, and sets alarms on new sleepers."""
        count = len(space.bodies)
        last_membership = self._membership
        self._membership = None if count < _FEWEST_BODIES else _membership_of(space)
        if self._membership is None or self._membership != last_membership:
            self.awake = None
            return
        moved = count_moved()
        if moved * _COST_OF_ASKING > count:
            self.awake = None
            return
        if self.awake is None:
            self.awake = dict.fromkeys(body for body in space.bodies if body not in self.resting)
        elif len(self.awake) <= moved:
            return
        at_rest = (body for body in self.awake if body in our_bodies and _is_at_rest(body))
        self._set_alarms(list(islice(at_rest, _MOST_ALARMS_A_STEP)), self.awake)

    def _set_alarms(self, at_rest: Iterable[pymunk.Body], awake: dict[pymunk.Body, None]) -> None:
        alarm = self._alarm
        for body in at_rest:
            if body.body_type != pymunk.Body.STATIC:
                if not alarm.may_be_set_on(body):
                    continue
                body.position_func = alarm.position_func
                body.velocity_func = alarm.velocity_func
            self.resting.add(body)
            del awake[body]


def _membership_of(space: pymunk.Space) -> object:
    """Returns a value that differs once any body has been added or removed."""
    return len(space.bodies), next(reversed(space.bodies), None)  # type: ignore[call-overload]


def _is_at_rest(body: pymunk.Body) -> bool:
    return body.is_sleeping or body.body_type == pymunk.Body.STATIC


class _StandIn:
    """Takes the place of a function of `pymunk.Body`, which a copy or a pickle gets instead."""

    def __init__(self, function: Callable[..., None], replaced_name: str) -> None:
        self._function = function
        self._replaced_name = replaced_name

    def __call__(self, *arguments: Any) -> None:
        self._function(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (pymunk.Body, self._replaced_name)


class _Alarm:
    """Holds the functions that a sleeping body gets. They take themselves off it as it wakes."""

    def __init__(self, sleepers: Sleepers) -> None:
        self._sleepers = weakref.ref(sleepers)
        self.position_func = _StandIn(self._update_position, "update_position")
        self.velocity_func = _StandIn(self._update_velocity, "update_velocity")

    def may_be_set_on(self, body: pymunk.Body) -> bool:
        """Returns False for a body that a host has given functions of its own."""
        if body.position_func not in (pymunk.Body.update_position, self.position_func):
            return False
        return body.velocity_func in (pymunk.Body.update_velocity, self.velocity_func)

    def _update_position(self, body: pymunk.Body, dt: float) -> None:
        """Moves the body, unless a host has hurled it unseen. That waits a step, to be swept."""
        sleepers = self._sleepers()
        must_wait = (
            sleepers is not None
            and sleepers.awake is not None
            and body in sleepers.resting
            and body.velocity.length * dt > sleepers.longest_unswept
        )
        if not must_wait:
            pymunk.Body.update_position(body, dt)
        self._ring(body)

    def _update_velocity(self, body: pymunk.Body, *arguments: Any) -> None:
        pymunk.Body.update_velocity(body, *arguments)
        self._ring(body)

    def _ring(self, body: pymunk.Body) -> None:
        """Takes the alarm off a body, and reports that it is awake."""
        if body.position_func == self.position_func:
            body.position_func = pymunk.Body.update_position
        if body.velocity_func == self.velocity_func:
            body.velocity_func = pymunk.Body.update_velocity
        if sleepers := self._sleepers():
            sleepers.stir(body)

"""Knows which bodies may move, so that a large world that is mostly asleep is not read whole.

A batch lists every body, asleep or static too. So each of ours that sleeps gets functions which
pymunk calls only once that body has been woken, by whatever means.
"""

import weakref
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import pymunk

_FEWEST_BODIES = 200
_SHARE = 24
"""Asking one body costs as much as this many in a batch."""
_ARMED_A_STEP = 500


class Sleepers:
    def __init__(self) -> None:
        self.unwatched: set[pymunk.Body] = set()
        """Ours that are static, or that will tell us when they wake."""
        self.awake: dict[pymunk.Body, None] | None = None
        """All the others, while few bodies move and none comes or goes."""
        self.longest_unswept = 0.0
        self._company: object = None
        self._alarm = _Alarm(self)

    def stir(self, body: pymunk.Body) -> None:
        """It may have been moved or changed."""
        self.unwatched.discard(body)
        if self.awake is not None:
            self.awake[body] = None

    def are_most(self, space: pymunk.Space) -> bool:
        """Whether it is quicker to ask those that are `awake`, and sure to be enough."""
        if self.awake is not None and self._company != _company(space):
            self.awake = None
        return self.awake is not None and len(self.awake) * _SHARE <= len(space.bodies)

    def review(
        self, space: pymunk.Space, count_moved: Callable[[], int], ours: dict[pymunk.Body, Any]
    ) -> None:
        """After each step."""
        count, company = len(space.bodies), _company(space)
        is_steady, self._company = company == self._company, company
        if not is_steady or count < _FEWEST_BODIES or (moved := count_moved()) * _SHARE > count:
            self.awake = None
            return
        if self.awake is None:
            self.awake = dict.fromkeys(own for own in space.bodies if own not in self.unwatched)
        elif len(self.awake) <= moved:
            return
        resting = (body for body in self.awake if body in ours and _rests(body))
        self._arm(list(islice(resting, _ARMED_A_STEP)))

    def _arm(self, resting: Iterable[pymunk.Body]) -> None:
        alarm = self._alarm
        for body in resting:
            if body.body_type != pymunk.Body.STATIC:
                if not alarm.may_take(body):
                    continue
                body.position_func, body.velocity_func = alarm.move, alarm.speed_up
            self.unwatched.add(body)
            del self.awake[body]  # type: ignore[union-attr]


def _company(space: pymunk.Space) -> object:
    """It differs once any body has been added or removed."""
    return len(space.bodies), next(reversed(space.bodies), None)  # type: ignore[call-overload]


def _rests(body: pymunk.Body) -> bool:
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
        self.move = _StandIn(self._move, "update_position")
        self.speed_up = _StandIn(self._speed_up, "update_velocity")

    def may_take(self, body: pymunk.Body) -> bool:
        """Not one that a host has given functions of its own."""
        return body.position_func in (pymunk.Body.update_position, self.move) and (
            body.velocity_func in (pymunk.Body.update_velocity, self.speed_up)
        )

    def _move(self, body: pymunk.Body, dt: float) -> None:
        """One that a host has hurled behind our back waits a step, to be swept first."""
        sleepers = self._sleepers()
        is_unswept = sleepers and sleepers.awake is not None and body in sleepers.unwatched
        if not (sleepers and is_unswept and body.velocity.length * dt > sleepers.longest_unswept):
            pymunk.Body.update_position(body, dt)
        self._ring(body)

    def _speed_up(self, body: pymunk.Body, *arguments: Any) -> None:
        pymunk.Body.update_velocity(body, *arguments)
        self._ring(body)

    def _ring(self, body: pymunk.Body) -> None:
        if body.position_func == self.move:
            body.position_func = pymunk.Body.update_position
        if body.velocity_func == self.speed_up:
            body.velocity_func = pymunk.Body.update_velocity
        if sleepers := self._sleepers():
            sleepers.stir(body)

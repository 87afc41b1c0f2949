"""The `mover` component: lifts and patrols."""

import contextlib
import copy
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, Unpack

from ....ecs import LARGEST, App, Draft, Order, Phase, Transform
from ....psr import Vec2, fixed_fields, param, state
from ....psr.errors import GoneError
from ...destruction import Destructible
from ...fracture import WORLD
from ...physics import Body, BodyType, Physics

if TYPE_CHECKING:
    from .... import keywords

_ZERO = Vec2()
_MOST_STOPS_A_TICK = 100


@fixed_fields
@dataclass
class Mover:
    """Takes its body along a path, whatever is in the way, and carries what rides on it.

    The body becomes kinematic.
    """

    path: tuple[Vec2, ...] = param(
        (),
        "The mover stops at these points, which are relative to where it starts.",
        unit="px",
        min=-LARGEST / 4,
        max=LARGEST / 4,
    )
    speed: float = param(80.0, "The mover travels at this speed.", unit="px/s", min=0, max=1e6)
    wait: float = param(
        0.0, "The mover waits this long at each stop, and at the start.", unit="s", min=0
    )
    then: Literal["back", "loop", "stop"] = param(
        "back",
        "After the last stop it goes `back` the way that it came, makes a `loop` straight to the "
        "start, or stays at that `stop`.",
    )
    running: bool = param(True, "The mover stands still while this is false.")
    faces_left: bool = state(False, "It is true if the mover last moved toward -x.")
    leg: int = state(0, "The mover has reached this many stops.", min=0)
    offset: Vec2 = state(Vec2(), "The mover is this far from where it started.", unit="px")
    waited: float = state(
        0.0, "The mover has waited this long at its present stop.", unit="s", min=0
    )

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(self, *values: object, **fields: Unpack["keywords.MoverFields"]) -> None: ...

    def goal(self) -> Vec2 | None:
        """Returns its next stop, or None once it has stopped for good."""
        if not self.path:
            return None
        if self.then == "stop" and self.leg >= len(self.path):
            return None if self.offset == self.path[-1] else self.path[-1]
        stops = _stops(self)
        return stops[self.leg % len(stops)]


def _stops(mover: Mover) -> list[Vec2]:
    """Returns the stops of one lap, in order."""
    if mover.then == "stop":
        return list(mover.path)
    way_back = mover.path[-2::-1] if mover.then == "back" else ()
    return [*mover.path, *way_back, _ZERO]


def _leg_lengths(mover: Mover) -> list[float]:
    return [math.dist(start, end) for start, end in pairwise([Vec2(), *_stops(mover)])]


def _distance_travelled(mover: Mover) -> float:
    if not mover.path:
        return 0.0
    lengths = _leg_lengths(mover)
    if mover.then == "stop" and mover.leg >= len(lengths):
        return sum(lengths)
    laps, legs = divmod(mover.leg, len(lengths))
    last_stop = [Vec2(), *_stops(mover)][legs]
    return laps * sum(lengths) + sum(lengths[:legs]) + math.dist(last_stop, mover.offset)


def _put_at_distance(mover: Mover, distance: float) -> None:
    """Sets `leg` and `offset` to where the mover is after this distance along its path."""
    stops = _stops(mover)
    lengths = _leg_lengths(mover)
    mover.leg = 0
    mover.offset = Vec2()
    if sum(lengths) < 1e-6:
        return
    if mover.then != "stop":
        laps, distance = divmod(distance, sum(lengths))
        mover.leg = int(laps) * len(stops)
    for stop, length in zip(stops, lengths, strict=True):
        if distance < length:
            mover.offset += (stop - mover.offset) * (distance / length)
            return
        distance -= length
        mover.offset = stop
        mover.leg += 1


def _keep_on_path(app: App, entity: int, before: Mover) -> Callable[[Mover], None]:
    """Returns a reload hook that keeps the mover as far along its path as it was."""
    earlier = copy.copy(before)
    earlier_transform = app.component(entity, Transform)
    earlier_position = earlier_transform.position
    earlier_type = app.component(entity, Body).type

    def place(mover: Mover) -> None:
        transform = app.component(entity, Transform)
        body = app.component(entity, Body)
        if body.type not in (earlier_type, BodyType.KINEMATIC):
            body.type = BodyType.KINEMATIC
        is_at_start = transform is not earlier_transform or transform.position != earlier_position
        start = transform.world_position - (Vec2() if is_at_start else earlier.offset)
        mover.waited = earlier.waited
        mover.faces_left = earlier.faces_left
        if (mover.path, mover.then) == (earlier.path, earlier.then):
            mover.leg = earlier.leg
            mover.offset = earlier.offset
        else:
            _put_at_distance(mover, _distance_travelled(earlier))
        if is_at_start or mover.offset != earlier.offset:
            transform.world_position = start + mover.offset

    return place


def _advance(mover: Mover, dt: float) -> Vec2:
    """Advances the mover by one tick, and returns the velocity that its body needs for that."""
    fields = vars(mover)  # quicker than assignments, whose names are checked
    start_x, start_y = mover.offset
    seconds = dt
    for _ in range(_MOST_STOPS_A_TICK):
        goal = mover.goal() if mover.running and seconds > 1e-9 else None
        if goal is None:
            break
        wait = min(mover.wait - mover.waited, seconds)
        if wait > 0:
            fields["waited"] += wait
            seconds -= wait
        x, y = mover.offset
        distance = math.hypot(goal[0] - x, goal[1] - y)
        stride = mover.speed * seconds
        if distance > stride + 1e-9 or mover.waited < mover.wait - 1e-9:
            share = stride / distance if stride > 1e-9 else 0.0
            fields["offset"] = Vec2(x + (goal[0] - x) * share, y + (goal[1] - y) * share)
            break
        fields.update(offset=goal, leg=mover.leg + 1, waited=0.0)
        seconds -= distance / mover.speed if distance > 1e-9 else 0.0
        if not any(map(any, mover.path)):  # Its laps have no length, and so take no time.
            break

    move_x = mover.offset[0] - start_x
    if abs(move_x) > 1e-9:
        fields["faces_left"] = move_x < 0
    return Vec2(move_x / dt, (mover.offset[1] - start_y) / dt)


def add_movers(app: App) -> None:
    """Registers the `mover` component, its hooks, and the system that moves it."""

    def make_kinematic(draft: Draft, _: Mover) -> None:
        """Makes kinematic a body that arrives together with the mover."""
        body = draft.get(Body)
        if body and app.try_component(draft.entity, Body) is not body:
            body.type = BodyType.KINEMATIC

    def take_body(entity: int, _: Mover) -> None:
        """Makes kinematic a body that was there before the mover, unless an anchor holds it."""
        body = app.component(entity, Body)
        destructible = app.try_component(entity, Destructible)
        if destructible and destructible.built and (destructible.built.bonds.b == WORLD).any():
            return
        if app.simulates and not app.restoring and body.type != BodyType.KINEMATIC:
            body.type = BodyType.KINEMATIC

    def stop_body(entity: int, _: Mover) -> None:
        """Stops a kinematic body that has lost its mover, since nothing else ever would."""
        body = app.try_component(entity, Body)
        if app.simulates and body is not None and body.type == BodyType.KINEMATIC:
            with contextlib.suppress(GoneError):  # the body is leaving with the mover
                body.velocity = Vec2()

    def move(app: App, dt: float) -> None:
        drive = app.service(Physics).core.drive
        for entity, mover, body in app.query(Mover, Body):
            if body.type == "kinematic":
                drive(entity, _advance(mover, dt))

    app.register_component("mover", Mover, implies=(Body, Transform))
    app.watch(Mover, check=make_kinematic, order=Order.MOVER)
    app.watch(
        Mover, added=take_body, removed=stop_body, reloading=functools.partial(_keep_on_path, app)
    )
    app.add_system(move, Phase.CONTROLLERS, name="movers", needs=Mover)

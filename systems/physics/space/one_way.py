"""One-way platforms. pymunk can let one pair of shapes pass only from a handler."""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import pymunk

ONE_WAY = 0x5AD0_01CE
"""This is their collision type. No host has it, so our handler takes the place of none."""
_LEVEL = 0.5
"""This is the cosine of the steepest slope that counts as a top."""
_LIP = 3.0
"""What has come no more than this many pixels below the top is lifted onto it."""
_RISING = 0.1
"""What moves away from the top by more pixels in a step is on its way through from below."""


class OneWayRule:
    """Decides what a one-way platform holds. It is also the Space's `pre_solve` handler for them.

    A host's pickled Space names `fixed_rule`, so that function must keep its name and its module.
    """

    def __init__(self, up: Callable[[], complex]) -> None:
        """`up` gives the direction that is up, one pixel long."""
        self.up = up
        self.tick_seconds = 0.0
        """This is the length of the running tick."""
        self.dropping: set[pymunk.Body] = set()
        """These bodies land only on what was under their feet a step ago, with no lip."""
        self._passing: weakref.WeakKeyDictionary[pymunk.Shape, weakref.WeakSet[pymunk.Shape]] = (
            weakref.WeakKeyDictionary()
        )
        """For each shape, this has the platforms that this rule is letting it through."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of the Space gets a rule that needs no engine."""
        up = self.up()
        return fixed_rule, (up.real, up.imag)

    def watch(self, space: pymunk.Space) -> None:
        """Becomes the handler of a Space's one-way platforms."""
        space.on_collision(ONE_WAY, None, pre_solve=self)

    def is_top(self, normal: complex) -> bool:
        """Returns whether a side of a platform with this outward normal holds things."""
        return self._upwardness(normal) >= _LEVEL

    def is_within_lip(
        self, platform: pymunk.Body, point: tuple[float, float], normal: complex, depth: float
    ) -> bool:
        """Returns whether something so deep below the top, near a point, still gets onto it."""
        if platform.body_type == pymunk.Body.STATIC:
            # One that the game moves is already where the tick will end.
            rise = platform.velocity_at_world_point(point).dot((normal.real, normal.imag))
            depth -= max(rise, 0) * self.tick_seconds
        return depth <= _LIP * abs(self.up())

    def __call__(self, arbiter: pymunk.Arbiter, space: pymunk.Space, _: Any) -> None:
        """Decides on one contact. pymunk keeps `process_collision` until the two shapes part."""
        platform, visitor = arbiter.shapes
        passing = self._passing.get(visitor)
        if passing and arbiter.is_first_contact:
            passing.discard(platform)
        if passing and platform in passing:
            if self._lands(arbiter, space.current_time_step):
                passing.discard(platform)
                arbiter.process_collision = True
        # What a host's handler lets through is never taken up here, and so never stopped again.
        elif arbiter.process_collision and not self._holds(arbiter, space.current_time_step):
            self._passing.setdefault(visitor, weakref.WeakSet()).add(platform)
            arbiter.process_collision = False

    def _upwardness(self, normal: complex) -> float:
        """Returns the cosine of the angle between a normal and up."""
        up = self.up()
        return (normal / up).real * abs(up)

    def _holds(self, arbiter: pymunk.Arbiter, dt: float) -> bool:
        """Returns whether the visitor is held. Once landed, it is until it goes over the edge."""
        if arbiter.is_first_contact or (self.dropping and arbiter.bodies[1] in self.dropping):
            return self._lands(arbiter, dt)
        return abs(self._upwardness(complex(*arbiter.normal))) >= _LEVEL

    def _lands(self, arbiter: pymunk.Arbiter, dt: float) -> bool:
        """Returns whether the visitor was on or above the top a step ago, and is not rising."""
        normal = arbiter.normal
        if not self.is_top(complex(*normal)):
            return False
        platform, visitor = arbiter.bodies
        contacts = arbiter.contact_point_set.points
        # The corner of a body that spins may be on its way up while the body comes down.
        points = [visitor.local_to_world(visitor.center_of_gravity)]
        points += [contact.point_b for contact in contacts]
        fall = dt * max(
            normal.dot(platform.velocity_at_world_point(at) - visitor.velocity_at_world_point(at))
            for at in points
        )
        depth = -min((contact.distance for contact in contacts), default=0.0)
        if fall < -_RISING * abs(self.up()):
            return False
        if visitor in self.dropping:
            box = arbiter.shapes[1].bb
            feet = box.top if self.up().imag < 0 else box.bottom
            above_feet = max(abs(contact.point_a.y - feet) for contact in contacts)
            return above_feet - fall <= abs(self.up()) / 2
        return self.is_within_lip(platform, points[-1], complex(*normal), depth - max(fall, 0))


def fixed_rule(up_x: float, up_y: float) -> OneWayRule:
    """Makes a rule for which up never changes."""
    return OneWayRule(partial(complex, up_x, up_y))

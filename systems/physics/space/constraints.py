"""Makes the pymunk constraints that each type of joint comes to, and reads their loads."""

import math
from collections.abc import Sequence

import pymunk

from ....psr import Vec2
from ..components import Joint, JointType

_GREATEST_LOAD = 1e38
"""A load is saved as a float32, which holds little more."""


def set_motor(motor: pymunk.SimpleMotor, joint: Joint) -> None:
    motor.rate = -math.radians(joint.motor_speed)
    motor.max_force = joint.motor_torque


def can_turn(a: pymunk.Body, b: pymunk.Body) -> bool:
    """Returns whether either body can turn. If not, an angular constraint would yield NaN."""
    return min(a.moment, b.moment) < math.inf


def _greatest_stiffness(ends: list[tuple[pymunk.Body, Vec2]], dt: float) -> float:
    """Returns the stiffness at which a spring swings by a radian a step. Stiffer ones fly apart."""
    inverse_mass = sum(
        1 / body.mass + (anchor - body.center_of_gravity).length ** 2 / body.moment
        for body, anchor in ends
    )
    return 1 / (inverse_mass * dt * dt)


def make_constraints(
    joint: Joint, a: pymunk.Body, b: pymunk.Body, dt: float
) -> list[pymunk.Constraint]:
    """Returns the constraints that hold the ends, and one for a weld or for limits if needed."""
    on_a, on_b = joint.anchors or (Vec2(), Vec2())
    length = joint.length or 0.0
    constraints: list[pymunk.Constraint] = []
    if joint.type is JointType.WHEEL:
        constraints += _suspension(joint, (a, on_a), (b, on_b), dt)
    elif joint.is_point or (joint.type is JointType.PIN and length == 0):
        constraints.append(pymunk.PivotJoint(a, b, on_a, on_b))
    elif joint.type is JointType.SPRING:
        stiffness = min(joint.stiffness, _greatest_stiffness([(a, on_a), (b, on_b)], dt))
        constraints.append(pymunk.DampedSpring(a, b, on_a, on_b, length, stiffness, joint.damping))
    elif joint.type is JointType.SLIDE:
        constraints.append(pymunk.SlideJoint(a, b, on_a, on_b, joint.min_length, length))
    else:
        pin = pymunk.PinJoint(a, b, on_a, on_b)
        pin.distance = length
        constraints.append(pin)
    if joint.type is JointType.WELD and can_turn(a, b):
        constraints.append(pymunk.GearJoint(b, a, joint.rest_angle, 1))
    elif joint.limits is not None and can_turn(a, b):
        least, most = (joint.rest_angle + math.radians(limit) for limit in joint.limits)
        constraints.append(pymunk.RotaryLimitJoint(b, a, least, most))
    return constraints


def _suspension(
    joint: Joint, wheel: tuple[pymunk.Body, Vec2], frame: tuple[pymunk.Body, Vec2], dt: float
) -> list[pymunk.Constraint]:
    """Returns the groove that a wheel's axle slides in, and the spring that keeps it in place."""
    (a, axle), (b, middle) = wheel, frame
    stroke = Vec2(joint.travel, 0).rotated(joint.axis)
    groove = pymunk.GrooveJoint(b, a, middle - stroke, middle + stroke, axle)
    # The spring starts beyond the groove's end, so that it never has a length of 0.
    top = middle - stroke * 2
    stiffness = min(joint.stiffness, _greatest_stiffness([wheel, frame], dt))
    spring = pymunk.DampedSpring(b, a, top, axle, 2 * joint.travel, stiffness, joint.damping)
    return [groove, spring]


def load_of(constraints: Sequence[pymunk.Constraint], dt: float) -> tuple[float, float]:
    """Returns a joint's force and torque in the last step.

    Its first constraint is what pulls, and so does a wheel's spring, at right angles to that.
    """
    if not (constraints and dt):
        return 0.0, 0.0
    sizes = (abs(constraint.impulse) / dt for constraint in constraints)
    # Unlike `min`, this also replaces NaN.
    pull, *twists = (size if size < _GREATEST_LOAD else _GREATEST_LOAD for size in sizes)
    if isinstance(constraints[0], pymunk.GrooveJoint):
        pull = math.hypot(pull, twists.pop(0))
    return pull, max(twists, default=0.0)

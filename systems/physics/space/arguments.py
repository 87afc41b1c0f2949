"""Checks on the numbers that calls hand to pymunk, which aborts on a bad one."""

from typing import Any

from ....ecs import LARGEST, Box
from ....psr import Kind, SceneError, Vec2
from ....psr.containers import Vector, corners_of_box, is_sequence
from ....psr.fields import Declaration
from ....psr.scalars import Number

_STRONGEST = 1e24
_POINT = Vector(Number(Declaration(min=-LARGEST, max=LARGEST)))
_STRENGTH = Vector(Number(Declaration(min=-_STRONGEST, max=_STRONGEST)))


def _checked(kind: Kind, name: str, value: Any) -> Any:
    try:
        return kind.parse(value)
    except SceneError as error:
        raise SceneError(*error.within(name)) from None


def point(name: str, value: Any) -> Vec2:
    """Returns the argument `name` as a point. Raises `SceneError` if it is none, or too far out."""
    # Most points need none of the slow, full check.
    if type(value) in (Vec2, tuple, list) and len(value) == 2:
        x, y = value
        if type(x) is type(y) is float and abs(x) + abs(y) <= LARGEST:
            return Vec2(x, y)
    checked: Vec2 = _checked(_POINT, name, value)
    return checked


def box(name: str, value: Any) -> Box:
    """Returns a Rect, or the least x and y and the greatest, as a box. Raises `SceneError`."""
    corners = corners_of_box(value)
    if not (is_sequence(corners) and len(corners) == 4):
        raise SceneError(f"{name}: expected a Rect, or [left, top, right, bottom]")
    left, top = point(name, corners[:2])
    right, bottom = point(name, corners[2:])
    if right < left or bottom < top:
        raise SceneError(f"{name}: give the least x and y and then the greatest, or a Rect")
    return left, top, right, bottom


def strength(name: str, value: Any) -> Vec2:
    """Returns the argument `name` as a force or an impulse. Raises `SceneError` if it is none."""
    checked: Vec2 = _checked(_STRENGTH, name, value)
    return checked


def number(name: str, value: Any, **limits: Any) -> float:
    """Returns the argument `name` as a number. Raises `SceneError` if it is not within limits."""
    limits = {"min": -_STRONGEST, "max": _STRONGEST} | limits
    checked: float = _checked(Number(Declaration(**limits)), name, value)
    return checked

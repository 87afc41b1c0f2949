"""Checks on the numbers that calls hand to pymunk, which aborts on a bad one."""

from typing import Any

from ....ecs import LARGEST
from ....psr import Kind, SceneError, Vec2
from ....psr.containers import Vector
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
    is_plain = type(value) is Vec2 and type(value.x) is type(value.y) is float
    if is_plain and abs(value.x) + abs(value.y) <= LARGEST:
        return value  # type: ignore[no-any-return]
    checked: Vec2 = _checked(_POINT, name, value)
    return checked


def strength(name: str, value: Any) -> Vec2:
    """Returns the argument `name` as a force or an impulse. Raises `SceneError` if it is none."""
    checked: Vec2 = _checked(_STRENGTH, name, value)
    return checked


def number(name: str, value: Any, **limits: Any) -> float:
    """Returns the argument `name` as a number. Raises `SceneError` if it is not within limits."""
    limits = {"min": -_STRONGEST, "max": _STRONGEST} | limits
    checked: float = _checked(Number(Declaration(**limits)), name, value)
    return checked

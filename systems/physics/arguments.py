"""Checks on the numbers that calls hand to pymunk, which aborts on a bad one."""

from typing import Any

from ...ecs import LARGEST
from ...psr import Kind, SceneError, Vec2
from ...psr.containers import Vector
from ...psr.fields import Declaration
from ...psr.scalars import Number

_STRONGEST = 1e24


def _checked(kind: Kind, name: str, value: Any) -> Any:
    try:
        return kind.parse(value)
    except SceneError as error:
        raise SceneError(*error.within(name)) from None


def point(name: str, value: Any) -> Vec2:
    checked: Vec2 = _checked(Vector(Number(Declaration(min=-LARGEST, max=LARGEST))), name, value)
    return checked


def strength(name: str, value: Any) -> Vec2:
    """A force or an impulse."""
    limits = Declaration(min=-_STRONGEST, max=_STRONGEST)
    checked: Vec2 = _checked(Vector(Number(limits)), name, value)
    return checked


def number(name: str, value: Any, **limits: Any) -> float:
    limits = {"min": -_STRONGEST, "max": _STRONGEST} | limits
    checked: float = _checked(Number(Declaration(**limits)), name, value)
    return checked

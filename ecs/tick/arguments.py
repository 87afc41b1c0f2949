"""Checks on arguments that are only kept at first, and so would otherwise fail in a later tick."""

import numbers
from collections.abc import Iterable
from typing import Any

from ...psr import SceneError, ShardkitError
from ...psr.source import show


def check_function(given: object, what: str) -> None:
    if not callable(given):
        raise ShardkitError(f"{what} is a function, not {show(given)}")


def check_order(given: object, name: str = "order") -> None:
    if not isinstance(given, numbers.Real):
        raise ShardkitError(f"{name} is a number, not {show(given)}")


def check_instance(given: object, what: str) -> None:
    """A class is the usual slip."""
    if isinstance(given, type):
        name = given.__name__
        raise SceneError(f"{what} is an object, and {name} is a class: write {name}()")
    if given is None:
        raise SceneError(f"{what} is an object, not None")


def listed(given: Any, what: str) -> list[Any]:
    """Any iterable as a list. Raises `SceneError`, which asks for a list of `what`."""
    if not isinstance(given, Iterable):
        raise SceneError(f"expected a list of {what}, got {show(given)}")
    return list(given)

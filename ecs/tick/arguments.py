"""Checks arguments that are only stored at first, and would otherwise fail in a later tick."""

import numbers
from collections.abc import Iterable
from typing import Any

from ...psr import SceneError, ShardkitError
from ...psr.source import show


def check_function(given: object, what: str) -> None:
    """Raises `ShardkitError` unless `given` can be called. `what` names it in the message."""
    if not callable(given):
        raise ShardkitError(f"{what} is a function, not {show(given)}")


def check_order(given: object, name: str = "order") -> None:
    """Raises `ShardkitError` unless `given` is a number."""
    if not isinstance(given, numbers.Real):
        raise ShardkitError(f"{name} is a number, not {show(given)}")


def check_instance(given: object, what: str) -> None:
    """Raises `SceneError` if `given` is None, or is a class in place of an instance."""
    if isinstance(given, type):
        name = given.__name__
        raise SceneError(f"{what} is an object, and {name} is a class: write {name}()")
    if given is None:
        raise SceneError(f"{what} is an object, not None")


def listed(given: Any, what: str) -> list[Any]:
    """Returns any iterable as a list.

    Otherwise raises `SceneError`, asking for a list of `what`.
    """
    if not isinstance(given, Iterable):
        raise SceneError(f"expected a list of {what}, got {show(given)}")
    return list(given)

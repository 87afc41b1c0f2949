"""Finds the fields that were given a value, and whose condition is not met."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...psr import record_of
from ...psr.plain import imprint
from .conditions import CONDITIONS, NEEDS, NESTED, Condition, Surroundings

Keys = tuple[str, ...]
"""These lead from a component or a part to a field, through any lists and nested values."""


@dataclass(frozen=True)
class IdleField:
    """A field that has no effect, and what to say of it."""

    keys: Keys
    decided_by: str | None
    message: str


def has_conditions(owner: object) -> bool:
    """Returns whether `idle_fields` could find anything in a component or a part."""
    return any(type(owner) in table for table in (CONDITIONS, NEEDS, NESTED))


def idle_fields(
    owner: Any,
    around: Surroundings,
    is_linked: Callable[[Keys], bool],
    is_set_later: Callable[[Keys], bool],
    above: Keys = (),
    only: str | None = None,
) -> Iterator[IdleField]:
    """Yields the idle fields of a component, a part, or a nested value at the keys `above`.

    With `only`, it looks at no other of the owner's fields.
    """
    cls: type = type(owner)
    for need in NEEDS.get(cls, ()):
        if not need.is_met(around):
            yield IdleField(above, None, f"has no effect {need.advice}")
            return
    for name, default, conditions in _conditional_fields(cls):
        if only not in (None, name):
            continue
        keys = (*above, name)
        if getattr(owner, name) is default and not is_linked(keys):
            continue
        for condition in conditions:
            decider = (*above, condition.decided_by or "")
            may_change = condition.decided_by and (is_linked(decider) or is_set_later(decider))
            if may_change or condition.is_met(owner, around):
                continue
            if _is_given(owner, name) or is_linked(keys):  # which is slow, and so comes last
                advice = condition.advice.format_map(vars(owner))
                yield IdleField(keys, condition.decided_by, f"has no effect {advice}")
            break
    for name in NESTED.get(cls, ()):
        if only not in (None, name):
            continue
        for keys, inner in _values_in(getattr(owner, name), (*above, name)):
            yield from idle_fields(inner, around, is_linked, is_set_later, keys)


@functools.cache
def _conditional_fields(cls: type) -> list[tuple[str, Any, list[Condition]]]:
    """Returns the name, the default and the conditions of each field that has conditions."""
    by_field: dict[str, list[Condition]] = {}
    for condition in CONDITIONS.get(cls, ()):
        for name in condition.fields.split():
            by_field.setdefault(name, []).append(condition)
    defaults = {field.name: field.default for field in dataclasses.fields(cls)} if by_field else {}
    return [(name, defaults[name], conditions) for name, conditions in by_field.items()]


def _is_given(owner: Any, name: str) -> bool:
    """Whether it has a value other than its default, which the engine did not fill in."""
    value = getattr(owner, name)
    if name in getattr(owner, "filled_in", ()):
        return False
    field = record_of(type(owner)).fields[name]
    if field.default is dataclasses.MISSING:
        return True
    return imprint(field.kind.encode(value)) != imprint(field.default)


def _values_in(held: Any, keys: Keys) -> list[tuple[Keys, Any]]:
    if isinstance(held, Mapping):
        return [((*keys, name), value) for name, value in held.items()]
    if isinstance(held, tuple | list):
        return [((*keys, str(index)), value) for index, value in enumerate(held)]
    return [] if held is None else [(keys, held)]

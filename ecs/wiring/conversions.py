"""Which kinds of value may flow along a link: only those that lose nothing on the way."""

from collections.abc import Callable
from typing import Any

from ...psr import Kind, Record
from ...psr.containers import Array, Fixed, Keyed, Many, Nullable
from ...psr.scalars import Boolean, Choice, Defined, Integer, Number, Reference, String


def _inner(kind: Kind) -> Kind:
    return kind.inner if isinstance(kind, Nullable) else kind


def may_be_silent(source: Kind, target: Kind) -> bool:
    """A source that is None gives nothing to a field that cannot be."""
    return isinstance(source, Nullable) and not isinstance(target, Nullable)


def link_fits(source: Kind, target: Kind) -> bool:
    return fits(_inner(source), _inner(target))


def fits(source: Kind, target: Kind) -> bool:
    if isinstance(target, Nullable):
        return fits(_inner(source), target.inner)
    if isinstance(target, Integer):
        return isinstance(source, Integer | Boolean)
    if isinstance(target, Number):
        return isinstance(source, Number | Boolean)
    if isinstance(target, Choice):
        return isinstance(source, Choice) and source.options.keys() <= target.options.keys()
    if isinstance(target, Defined):
        return isinstance(source, Defined) and source.section == target.section
    if type(target) is String:
        return isinstance(source, String | Choice)
    if isinstance(target, Fixed):
        return (
            isinstance(source, Fixed)
            and len(source.items) == len(target.items)
            and all(map(fits, source.items, target.items))
        )
    if isinstance(target, Many):
        return isinstance(source, Many) and fits(source.item, target.item)
    if isinstance(target, Keyed):
        return (
            isinstance(source, Keyed)
            and fits(source.key, target.key)
            and fits(source.item, target.item)
        )
    if isinstance(target, Record):
        return isinstance(source, Record) and source.cls is target.cls
    if isinstance(target, Array) and isinstance(source, Array):
        return target.dtype in (None, source.dtype)
    return type(source) is type(target)


def converter(source: Kind, target: Kind) -> Callable[[Any], Any] | None:
    """For kinds that fit. None where the value can be passed as it is."""
    source = _inner(source)
    if isinstance(target, Nullable):
        inner = converter(source, target.inner)
        return inner and (lambda value: None if value is None else inner(value))
    if isinstance(target, Number):
        cast = int if isinstance(target, Integer) else float
        if target.min is not None or target.max is not None:
            return lambda value: target.clamp(cast(value))
        return None if type(source) is type(target) else cast
    if isinstance(target, Boolean | Reference):
        return None
    return lambda value: target.decode(
        target.encode(source.encode(value) if isinstance(source, Choice) else value)
    )

"""Decides which kinds of value may flow along a link: only those that lose nothing on the way."""

from collections.abc import Callable
from typing import Any

from ...psr import Kind, Record
from ...psr.containers import Array, Fixed, Keyed, Many, Nullable
from ...psr.scalars import (
    Boolean,
    Choice,
    Defined,
    Integer,
    Number,
    NumberOrText,
    Reference,
    String,
)


def without_null(kind: Kind) -> Kind:
    """Returns the kind of `X` for that of `X | None`, and any other kind as it is."""
    return kind.inner if isinstance(kind, Nullable) else kind


def may_be_silent(source: Kind, target: Kind) -> bool:
    """Returns whether a source may be None while its target may not, and so give nothing."""
    return isinstance(source, Nullable) and not isinstance(target, Nullable)


def link_fits(source: Kind, target: Kind) -> bool:
    """Returns whether a link may join two kinds. A None from the source is never a misfit."""
    return _fits(without_null(source), without_null(target))


def _fits(source: Kind, target: Kind) -> bool:
    """Returns whether every value of the source's kind is also one of the target's."""
    if isinstance(target, Nullable):
        return _fits(without_null(source), target.inner)
    if isinstance(target, NumberOrText):
        return isinstance(source, Number | Boolean | String | Choice)
    if isinstance(source, NumberOrText):
        return False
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
            and all(map(_fits, source.items, target.items))
        )
    if isinstance(target, Many):
        return isinstance(source, Many) and _fits(source.item, target.item)
    if isinstance(target, Keyed):
        return (
            isinstance(source, Keyed)
            and _fits(source.key, target.key)
            and _fits(source.item, target.item)
        )
    if isinstance(target, Record):
        return isinstance(source, Record) and source.cls is target.cls
    if isinstance(target, Array) and isinstance(source, Array):
        return target.dtype in (None, source.dtype)
    return type(source) is type(target)


def converter(source: Kind, target: Kind) -> Callable[[Any], Any] | None:
    """Returns the function that converts between kinds that fit, or None if none is needed."""
    source = without_null(source)
    if isinstance(target, Nullable):
        convert = converter(source, target.inner)
        if convert is None:
            return None
        return lambda value: None if value is None else convert(value)
    if isinstance(target, NumberOrText) and isinstance(source, String | Choice):
        return lambda value: str(source.encode(value))
    if isinstance(target, Number):
        cast = int if isinstance(target, Integer) else float
        if target.min is not None or target.max is not None:
            return lambda value: target.clamp(cast(value))
        return None if type(source) is type(target) else cast
    if isinstance(target, Boolean | Reference):
        return None
    if isinstance(source, Choice):  # by its word, since the target may be text or another enum
        return lambda value: target.decode(target.encode(source.encode(value)))
    return lambda value: target.decode(target.encode(value))  # so that the two share nothing

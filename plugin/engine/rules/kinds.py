"""The values that rules are written with. Each path is checked at load, and followed when used."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any

from ...psr import Kind, Plain, Reading, Role, SceneError, unknown
from ...psr.containers import Vector
from ...psr.errors import expected, within
from ...psr.links import LINK_KEY, is_link, read_scaling
from ...psr.records import Field
from ...psr.scalars import Boolean, Number, String
from ...psr.source import is_null

OTHER = "other"
"""In a rule, this name stands for the entity that touched or hit the rule's own."""
_DEEPEST_VALUE = 9
EVENTS = (
    *("start", "touched", "parted", "hit", "split", "destroyed", "unmounted", "died", "gone"),
    *("won", "lost", "settled", "ignited"),
)


def is_others(path: str) -> bool:
    """Returns whether a path starts at the other entity."""
    return path.partition("/")[0] == OTHER


def inner_kind(field: Field) -> Kind:
    """Returns a field's kind, leaving aside that it may also be None."""
    return getattr(field.kind, "inner", field.kind)


def _check_flag(field: Field) -> None:
    if not isinstance(inner_kind(field), Boolean | Number):
        raise SceneError(f"'{field.name}' is {field.kind.describe()}, not a flag or a number")


class _Flag(String):
    """The kind of a path to a field that is on or off."""

    def describe(self) -> str:
        """Returns what such a value is, for an error or the reference."""
        return "the path of a flag, or of a number, which is on unless it is 0"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the path. Raises `SceneError` unless it leads to a flag or a number."""
        path = super().read(value, reading)
        if not is_others(path):
            reading.check_path(value, _check_flag)
        return path


class _When(_Flag):
    """The kind of a rule's `when`, which is an event's name or a flag's path."""

    def describe(self) -> str:
        """Returns what such a value is, for an error or the reference."""
        return f"one of {', '.join(EVENTS)}; or a flag's path, for when that comes on"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of such a value."""
        return {"type": "string", "examples": list(EVENTS)}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the event's name or the flag's path. Raises `SceneError` if it is neither."""
        word = String().read(value, reading)
        if "." in word and not is_others(word):
            return super().read(value, reading)
        if word.lower() not in EVENTS:
            raise unknown("event", value, EVENTS)
        return word.lower()


class _Target(String):
    """The kind of a path to the entity that an action is done to."""

    def describe(self) -> str:
        """Returns what such a value is, for an error or the reference."""
        return "an entity's name, `.` for this one, or `other`"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the path. Raises `SceneError` unless it leads to an entity."""
        path = super().read(value, reading)
        if not is_others(path):
            reading.check_path(value)
        return path


class _AnyEntity(Reading):
    """A reading that accepts any entity's name, since that is looked up when the rule fires."""

    def entity(self, value: object, requires: type | None) -> Plain:
        """Accepts the name without looking it up."""
        return None


class _Writes(Kind):
    """The kind of a rule's `set` or `add`, which maps paths to values or links."""

    immutable = False

    def __init__(self, adds: bool) -> None:
        self._adds = adds

    def describe(self) -> str:
        """Returns what such a value is, for an error or the reference."""
        return f"a mapping of paths to {'amounts' if self._adds else 'values'}, or to links"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of such a value."""
        return {"type": "object"}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the mapping as plain data. Raises `SceneError` for a wrong path or value."""
        if not isinstance(value, Mapping):
            raise expected(self.describe(), value)
        for path, given in value.items():
            with within(path):
                if not is_others(String().read(path, reading)):
                    reading.check_path(path, functools.partial(self._check, given=given))
                if is_link(given) and not is_others(String().read(given[LINK_KEY], reading)):
                    reading.check_path(given[LINK_KEY], lambda _: None)
        return {str(path): plain(given) for path, given in value.items()}

    def _check(self, field: Field, given: Any) -> None:
        """Raises `SceneError` unless this value may be written or added to the field."""
        if field.declaration.role is Role.STATE:
            raise SceneError(f"'{field.name}' is kept by the game, and cannot be set")
        kind = inner_kind(field)
        if self._adds and not isinstance(kind, Number | Vector):
            raise SceneError(f"cannot add to '{field.name}', which is {kind.describe()}")
        if is_link(given):
            read_scaling(given, kind)
        else:
            (amount_of(kind) if self._adds else field.kind).read(given, _AnyEntity())

    def encode(self, value: Any) -> Plain:
        """Returns a copy of the mapping, which is plain data already."""
        return plain(value)

    def decode(self, data: Plain) -> Any:
        """Returns a copy of the data."""
        return plain(data)


class _LastValues(_Writes):
    """The kind of the values that are remembered of an entity that has gone."""

    def describe(self) -> str:
        """Returns what such a value is, for an error or the reference."""
        return "a mapping of paths to values"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the mapping as plain data, without following its paths."""
        if not isinstance(value, Mapping):
            raise expected(self.describe(), value)
        return plain(value)


def kind_of(value: Plain) -> Kind:
    """Returns the kind of a value whose field has gone, as far as a link's scaling needs it."""
    if isinstance(value, bool):
        return Boolean()
    return Vector(Number()) if isinstance(value, list) else Number()


def amount_of(kind: Kind) -> Kind:
    """Returns the kind of what may be added to a value of this kind."""
    return Vector(Number()) if isinstance(kind, Vector) else Number()


def plain(value: Any, depth: int = 0) -> Plain:
    """Returns a value as plain data. What it means waits for the field that it is written to."""
    if is_null(value):
        return None
    if isinstance(value, bool | int | float):
        return value
    if isinstance(value, Mapping) and depth < _DEEPEST_VALUE:
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple) and depth < _DEEPEST_VALUE:
        return [plain(item, depth + 1) for item in value]
    return String().read(value, Reading())


When = Annotated[str, _When()]
Flag = Annotated[str, _Flag()]
Target = Annotated[str, _Target()]
Values = Annotated[dict[str, Any], _Writes(adds=False)]
LastValues = Annotated[dict[str, Any], _LastValues(adds=False)]
Amounts = Annotated[dict[str, Any], _Writes(adds=True)]

"""The values that rules are written with. Each path is checked at load, and followed when used."""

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
"""In a rule, the entity that touched or hit this one."""
EVENTS = (
    *("start", "touched", "parted", "hit", "split", "destroyed", "died", "gone"),
    *("won", "lost", "settled"),
)


def is_others(path: str) -> bool:
    return path.partition("/")[0] == OTHER


def inner_kind(field: Field) -> Kind:
    return getattr(field.kind, "inner", field.kind)


def _check_flag(field: Field) -> None:
    if not isinstance(inner_kind(field), Boolean | Number):
        raise SceneError(f"'{field.name}' is {field.kind.describe()}, not a flag or a number")


class _Flag(String):
    def describe(self) -> str:
        return "the path of a flag, or of a number, which is on unless it is 0"

    def read(self, value: Any, reading: Reading) -> Plain:
        if not is_others(path := super().read(value, reading)):
            reading.check_path(value, _check_flag)
        return path


class _When(_Flag):
    def describe(self) -> str:
        return f"one of {', '.join(EVENTS)}; or a flag's path, for when that comes on"

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "examples": list(EVENTS)}

    def read(self, value: Any, reading: Reading) -> Plain:
        word = String().read(value, reading)
        if "." in word and not is_others(word):
            return super().read(value, reading)
        if word.lower() not in EVENTS:
            raise unknown("event", value, EVENTS)
        return word.lower()


class _Target(String):
    def describe(self) -> str:
        return "an entity's name, `.` for this one, or `other`"

    def read(self, value: Any, reading: Reading) -> Plain:
        if not is_others(path := super().read(value, reading)):
            reading.check_path(value)
        return path


class _AnyEntity(Reading):
    def entity(self, value: object, requires: type | None) -> Plain:
        return None


class _Writes(Kind):
    immutable = False

    def __init__(self, adds: bool) -> None:
        self._adds = adds

    def describe(self) -> str:
        return f"a mapping of paths to {'amounts' if self._adds else 'values'}, or to links"

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}

    def read(self, value: Any, reading: Reading) -> Plain:
        if not isinstance(value, Mapping):
            raise expected(self.describe(), value)
        for path, given in value.items():
            with within(path):
                if not is_others(String().read(path, reading)):
                    reading.check_path(path, lambda field, own=given: self._check(field, own))  # type: ignore[misc]
                if is_link(given) and not is_others(String().read(given[LINK_KEY], reading)):
                    reading.check_path(given[LINK_KEY], lambda _: None)
        return {str(path): plain(given) for path, given in value.items()}

    def _check(self, field: Field, given: Any) -> None:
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
        return plain(value)

    def decode(self, data: Plain) -> Any:
        return plain(data)


class _LastValues(_Writes):
    def describe(self) -> str:
        return "a mapping of paths to values"

    def read(self, value: Any, reading: Reading) -> Plain:
        if not isinstance(value, Mapping):
            raise expected(self.describe(), value)
        return plain(value)


def kind_of(value: Plain) -> Kind:
    """Returns the kind of a value whose field has gone, as far as a link's scaling needs it."""
    if isinstance(value, bool):
        return Boolean()
    return Vector(Number()) if isinstance(value, list) else Number()


def amount_of(kind: Kind) -> Kind:
    """What may be added to it."""
    return Vector(Number()) if isinstance(kind, Vector) else Number()


def plain(value: Any, depth: int = 0) -> Plain:
    """Returns a value as plain data. What it means waits for the field that it is written to."""
    if is_null(value) or isinstance(value, bool | int | float):
        return None if is_null(value) else value
    if isinstance(value, Mapping) and depth < 9:
        return {str(key): plain(own, depth + 1) for key, own in value.items()}
    if isinstance(value, list | tuple) and depth < 9:
        return [plain(own, depth + 1) for own in value]
    return String().read(value, Reading())


When = Annotated[str, _When()]
Flag = Annotated[str, _Flag()]
Target = Annotated[str, _Target()]
Values = Annotated[dict[str, Any], _Writes(adds=False)]
LastValues = Annotated[dict[str, Any], _LastValues(adds=False)]
Amounts = Annotated[dict[str, Any], _Writes(adds=True)]

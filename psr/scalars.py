"""Kinds of single values. The declared type decides what a piece of text means."""

import enum
import math
import numbers
import os
import re
from collections.abc import Container, Iterable, Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np

from .errors import SceneError, expected, suggest
from .fields import Declaration
from .kinds import Kind, Reading
from .plain import Plain
from .source import is_null, show

_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER_PATTERN = r"^\s*[-+]?((\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?|\.?[iI][nN][fF])\s*$"
_TEXT = {"type": ["string", "number", "boolean"]}
"""YAML tools take `007` or `no` for a number or a truth, where we want a name."""


def any_case(words: Iterable[str]) -> dict[str, Any]:
    """JSON Schema of the words in any letter case. Its patterns have no flag for that."""

    def letter(c: str) -> str:
        return f"[{c.lower()}{c.upper()}]" if c.isalpha() else c if c.isalnum() else f"[{c}]"

    spelled = "|".join("".join(map(letter, word)) for word in words)
    return {"type": "string", "pattern": f"^({spelled})$"}


class Number(Kind):
    """Finite, unless the declared range itself includes infinity."""

    noun = "a number"
    json_type = "number"

    def __init__(self, limits: Declaration | None = None) -> None:
        limits = limits or Declaration()
        self.min, self.max, self.above = limits.min, limits.max, limits.above

    def describe(self) -> str:
        low = ("at least", self.min) if self.above is None else ("above", self.above)
        words = (low, ("at most", self.max))
        # Bounds that only guard against overflow would be noise.
        bounds = [f"{w} {v:g}" for w, v in words if v is not None and abs(v) < 1e9]
        return f"{self.noun} ({', '.join(bounds)})" if bounds else self.noun

    def schema(self) -> dict[str, Any]:
        bounds = {"minimum": self.min, "exclusiveMinimum": self.above, "maximum": self.max}
        finite = {word: v for word, v in bounds.items() if v is not None and math.isfinite(v)}
        return {"type": [self.json_type, "string"], "pattern": _NUMBER_PATTERN, **finite}

    def read(self, value: Any, reading: Reading) -> Plain:
        number = self._number(value)
        if not math.isfinite(number) and number not in (self.min, self.max):
            raise expected("a finite number", value)
        if self.above is not None and number <= self.above:
            raise SceneError.at(value, f"must be above {self.above:g}, got {number:g}")
        if self.min is not None and number < self.min:
            raise SceneError.at(value, f"must be at least {self.min:g}, got {number:g}")
        if self.max is not None and number > self.max:
            raise SceneError.at(value, f"must be at most {self.max:g}, got {number:g}")
        return number

    def _number(self, value: Any) -> float:
        if type(value) is float:
            return value
        try:
            if isinstance(value, str):
                return float(value.replace("\N{MINUS SIGN}", "-").lower().replace(".inf", "inf"))
            if isinstance(value, numbers.Real) and not isinstance(value, bool):
                return float(value)
        except (ValueError, OverflowError):
            pass
        comma = isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value)
        hint = "; write decimals with a point, and thousands with no comma" if comma else ""
        raise expected(self.noun, value, hint)

    encode: Any = staticmethod(float)

    def clamp(self, value: float) -> float:
        """The nearest value that is within `min` and `max`."""
        if self.min is not None and value < self.min:
            return type(value)(self.min)
        if self.max is not None and value > self.max:
            return type(value)(self.max)
        return value


class Integer(Number):
    """A whole number, within the range of a `Declaration`."""

    noun = "a whole number"
    json_type = "integer"

    def _number(self, value: Any) -> float:
        number = super()._number(value)
        if not number.is_integer():
            raise expected(self.noun, value)
        try:
            return int(value)  # exact beyond 2**53, where the float is not
        except ValueError:
            return int(number)

    def encode(self, value: Any) -> Plain:
        """An int, unless a fraction has been assigned to it."""
        return int(value) if value == int(value) else float(value)


class Boolean(Kind):
    def describe(self) -> str:
        return "true or false"

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"type": "boolean"}, any_case(_TRUTHS)]}

    def read(self, value: Any, reading: Reading) -> Plain:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, str) and (word := value.strip().lower()) in _TRUTHS:
            return _TRUTHS[word]
        raise expected(self.describe(), value)

    encode: Any = staticmethod(bool)


class String(Kind):
    """Text."""

    def describe(self) -> str:
        return "text"

    def schema(self) -> dict[str, Any]:
        return dict(_TEXT)

    def read(self, value: Any, reading: Reading) -> Plain:
        if not isinstance(value, str) or (value == "" and is_null(value)):
            raise expected(self.describe(), value)
        return str(value)

    def encode(self, value: Any) -> Plain:
        if not isinstance(value, str):
            raise TypeError(f"{show(value)} is not text")
        return str(value)


class Choice(Kind):
    """An enum or a `Literal`. Any letter case is accepted."""

    def __init__(self, options: Sequence[Any]) -> None:
        self.options = {self.encode(option): option for option in options}
        self._spellings = {word.casefold(): word for word in self.options}

    def describe(self) -> str:
        return "one of " + ", ".join(self.options)

    def schema(self) -> dict[str, Any]:
        numbers = [int(word) for word in self.options if word.isdecimal()]
        truths = sorted({_TRUTHS[word] for word in self._spellings if word in _TRUTHS})
        return {"anyOf": [{"enum": [*self.options, *numbers, *truths]}, any_case(self.options)]}

    def read(self, value: Any, reading: Reading) -> Plain:
        word = self._spellings.get(self.encode(value).strip().casefold())
        if word is None:
            hint = suggest(value, self.options)
            raise expected(self.describe(), value, hint if hint.endswith("?") else "")
        return word

    def decode(self, data: Plain) -> Any:
        return self.options[data]

    def encode(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return value._value_ if isinstance(value._value_, str) else value.name.lower()
        return str(value)


class Reference(Kind):
    """An entity: a name or path in a file, an id while running, and None once it is gone."""

    holds_entities = True

    def __init__(self, requires: type | None = None) -> None:
        self.requires = requires

    def describe(self) -> str:
        return "an entity" + (f" with a {self.requires.__name__}" if self.requires else "")

    def schema(self) -> dict[str, Any]:
        return {"type": [*_TEXT["type"], "null"]}

    def read(self, value: Any, reading: Reading) -> Plain:
        if is_null(value):
            return None
        if isinstance(value, bool) or not isinstance(value, str | numbers.Integral):
            raise expected("an entity's name or id", value)
        return reading.entity(value, self.requires)

    def encode(self, value: Any) -> Plain:
        return None if value is None else int(value)

    def forget(self, value: Any, gone: Container[int]) -> Any:
        return None if value in gone else value


class Defined(String):
    """The name of an entry in a section of the scene: a prefab, a material."""

    def __init__(self, section: str) -> None:
        self.section = section

    def describe(self) -> str:
        return f"a name from `{self.section}`"

    def schema(self) -> dict[str, Any]:
        return {"$ref": f"#/definitions/name_in_{self.section}"}

    def read(self, value: Any, reading: Reading) -> Plain:
        super().read(value, reading)
        return reading.definition(self.section, value)


class File(String):
    """A path, relative to the scene file that names it."""

    def describe(self) -> str:
        return "a file's path"

    def read(self, value: Any, reading: Reading) -> Plain:
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        super().read(value, reading)
        return reading.file(value)


EntityRef: TypeAlias = Annotated[int | None, Reference()]
"""The type of a field that names an entity. It becomes None when that entity goes."""
PrefabName: TypeAlias = Annotated[str, Defined("prefabs")]
"""The type of a field that names a prefab."""

"""The kinds of single values. The declared type decides what a piece of text means."""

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
_OVERFLOW_GUARD = 1e9
"""A bound of this size only guards against overflow, and would be noise in a description."""


def _any_case_schema(words: Iterable[str]) -> dict[str, Any]:
    """Returns the JSON Schema of the words in any letter case. Its patterns have no such flag."""

    def pattern_of(character: str) -> str:
        if character.isalpha():
            return f"[{character.lower()}{character.upper()}]"
        return character if character.isalnum() else f"[{character}]"

    choices = "|".join("".join(map(pattern_of, word)) for word in words)
    return {"type": "string", "pattern": f"^({choices})$"}


class Number(Kind):
    """The kind of a float within a declared range.

    It must be finite, unless the range itself includes infinity.
    """

    noun = "a number"
    """Messages call a value of this kind by these words."""
    json_type = "number"
    """JSON Schema calls a value of this kind by this word."""

    def __init__(self, limits: Declaration | None = None) -> None:
        limits = limits or Declaration()
        self.min = limits.min
        self.max = limits.max
        self.above = limits.above

    def describe(self) -> str:
        """Returns the noun and the range, such as "a number (at least 0)"."""
        lower = ("at least", self.min) if self.above is None else ("above", self.above)
        upper = ("at most", self.max)
        bounds = [
            f"{words} {bound:g}"
            for words, bound in (lower, upper)
            if bound is not None and abs(bound) < _OVERFLOW_GUARD
        ]
        return f"{self.noun} ({', '.join(bounds)})" if bounds else self.noun

    def schema(self) -> dict[str, Any]:
        """Returns the schema of a number within the range, or of text that spells a number."""
        bounds = {"minimum": self.min, "exclusiveMinimum": self.above, "maximum": self.max}
        finite = {
            word: bound
            for word, bound in bounds.items()
            if bound is not None and math.isfinite(bound)
        }
        return {"type": [self.json_type, "string"], "pattern": _NUMBER_PATTERN, **finite}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the number. Raises `SceneError` if it is none, or is out of range."""
        number = self._to_number(value)
        if not math.isfinite(number) and number not in (self.min, self.max):
            raise expected("a finite number", value)
        if self.above is not None and number <= self.above:
            raise SceneError.at(value, f"must be above {self.above:g}, got {number:g}")
        if self.min is not None and number < self.min:
            raise SceneError.at(value, f"must be at least {self.min:g}, got {number:g}")
        if self.max is not None and number > self.max:
            raise SceneError.at(value, f"must be at most {self.max:g}, got {number:g}")
        return number

    def _to_number(self, value: Any) -> float:
        if type(value) is float:
            return value
        try:
            if type(value) is int:  # which is much quicker to ask than whether it is `Real`
                return float(value)
            if isinstance(value, str):
                return float(value.replace("\N{MINUS SIGN}", "-").lower().replace(".inf", "inf"))
            if isinstance(value, numbers.Real) and not isinstance(value, bool):
                return float(value)
        except (ValueError, OverflowError):
            pass
        hint = ""
        if isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value):
            hint = "; write decimals with a point, and thousands with no comma"
        raise expected(self.noun, value, hint)

    encode: Any = staticmethod(float)

    def clamp(self, value: float) -> float:
        """Returns the nearest value that is within `min` and `max`."""
        if self.min is not None and value < self.min:
            return type(value)(self.min)
        if self.max is not None and value > self.max:
            return type(value)(self.max)
        return value


class Integer(Number):
    """The kind of a whole number within a declared range."""

    noun = "a whole number"
    json_type = "integer"

    def _to_number(self, value: Any) -> float:
        number = super()._to_number(value)
        if not number.is_integer():
            raise expected(self.noun, value)
        try:
            return int(value)  # exact beyond 2**53, where the float is not
        except ValueError:
            return int(number)

    def encode(self, value: Any) -> Plain:
        """Returns an int, or a float if a fraction has been assigned to the field."""
        return int(value) if value == int(value) else float(value)


class Boolean(Kind):
    """The kind of a truth value. A file may also write `yes`, `no`, `on` or `off`."""

    def describe(self) -> str:
        """Returns "true or false"."""
        return "true or false"

    def schema(self) -> dict[str, Any]:
        """Returns the schema of a boolean, or of a word for one."""
        return {"anyOf": [{"type": "boolean"}, _any_case_schema(_TRUTHS)]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns True or False. Raises `SceneError` for anything else, even 0 or 1."""
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, str):
            word = value.strip().lower()
            if word in _TRUTHS:
                return _TRUTHS[word]
        raise expected(self.describe(), value)

    encode: Any = staticmethod(bool)


class String(Kind):
    """The kind of a piece of text."""

    def describe(self) -> str:
        """Returns "text"."""
        return "text"

    def schema(self) -> dict[str, Any]:
        """Returns the schema of any single value, since YAML may take text for a number."""
        return dict(_TEXT)

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the text. Raises `SceneError` if it is not text, or was left blank."""
        if not isinstance(value, str) or (value == "" and is_null(value)):
            raise expected(self.describe(), value)
        return str(value)

    def encode(self, value: Any) -> Plain:
        """Returns the text as a plain `str`. Raises `TypeError` if it is not text."""
        if not isinstance(value, str):
            raise TypeError(f"{show(value)} is not text")
        return str(value)


class Choice(Kind):
    """The kind of an enum or a `Literal`. Any letter case is accepted."""

    def __init__(self, options: Sequence[Any]) -> None:
        self.options = {self.encode(option): option for option in options}
        """This maps each option's word to the option itself."""
        self._spellings = {word.casefold(): word for word in self.options}

    def describe(self) -> str:
        """Returns words that list the options."""
        return "one of " + ", ".join(self.options)

    def schema(self) -> dict[str, Any]:
        """Returns the schema of the options' words, and of what YAML may take those for."""
        numbers = [int(word) for word in self.options if word.isdecimal()]
        truths = sorted({_TRUTHS[word] for word in self._spellings if word in _TRUTHS})
        return {
            "anyOf": [{"enum": [*self.options, *numbers, *truths]}, _any_case_schema(self.options)]
        }

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the option's word. Raises `SceneError` if there is no such option."""
        word = self._spellings.get(self.encode(value).strip().casefold())
        if word is None:
            hint = suggest(value, self.options)
            is_near_miss = hint.endswith("?")  # any other hint would list the options again
            raise expected(self.describe(), value, hint if is_near_miss else "")
        return word

    def decode(self, data: Plain) -> Any:
        """Returns the option that a word stands for."""
        return self.options[data]

    def encode(self, value: Any) -> str:
        """Returns an option's word. That is an enum member's value if text, else its name."""
        if isinstance(value, enum.Enum):
            return value._value_ if isinstance(value._value_, str) else value.name.lower()
        return str(value)


class Reference(Kind):
    """The kind of a field that refers to an entity.

    It is a name or a path in a file, an id while running, and None once the entity is gone.
    """

    holds_entities = True

    def __init__(self, requires: type | None = None) -> None:
        self.requires = requires

    def describe(self) -> str:
        """Returns "an entity", with the component that it must have."""
        return "an entity" + (f" with a {self.requires.__name__}" if self.requires else "")

    def schema(self) -> dict[str, Any]:
        """Returns the schema of a name, an id or null."""
        return {"type": [*_TEXT["type"], "null"]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the entity's id, or None. Raises `SceneError` if there is no such entity."""
        if is_null(value):
            return None
        if isinstance(value, bool) or not isinstance(value, str | numbers.Integral):
            raise expected("an entity's name or id", value)
        return reading.entity(value, self.requires)

    def encode(self, value: Any) -> Plain:
        """Returns the id as a plain `int`, or None."""
        return None if value is None else int(value)

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """Returns None if the entity is in `gone`, and otherwise its id."""
        return None if value in gone else value


class Defined(String):
    """The kind of the name of an entry in a section of the scene, such as a material."""

    def __init__(self, section: str) -> None:
        self.section = section

    def describe(self) -> str:
        """Returns words that ask for a name from the section."""
        return f"a name from `{self.section}`"

    def schema(self) -> dict[str, Any]:
        """Returns a reference to the section's names, which the scene's schema defines."""
        return {"$ref": f"#/definitions/name_in_{self.section}"}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the name. Raises `SceneError` if the section has no such entry."""
        super().read(value, reading)
        return reading.definition(self.section, value)


class NumberOrText(Number):
    """The kind of a value that is only shown: a number if it is or spells one, or else text."""

    def describe(self) -> str:
        """Returns "a number or text"."""
        return "a number or text"

    def schema(self) -> dict[str, Any]:
        """Returns the schema of a number or any text."""
        return {"type": ["number", "string"]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the number or the text. Raises `SceneError` for anything else."""
        try:
            number = super().read(value, reading)
        except SceneError:
            if not isinstance(value, str):
                raise
            return str(value)
        is_given_as_text = isinstance(value, str) and getattr(value, "quoted", True)
        # Text such as "007" or "1.50" would lose digits as a number.
        return str(value) if is_given_as_text and f"{number:.15g}" != value else number

    def encode(self, value: Any) -> Plain:
        """Returns text as it is, and a number as a float."""
        return str(value) if isinstance(value, str) else float(value)


class File(String):
    """The kind of a file's path, which is relative to the scene file that names it."""

    def describe(self) -> str:
        """Returns "a file's path"."""
        return "a file's path"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the path as it is stored. Raises `SceneError` if there is no such file."""
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        super().read(value, reading)
        return reading.file(value)


EntityRef: TypeAlias = Annotated[int | None, Reference()]
"""This is the type of a field that names an entity. It becomes None when that goes."""
PrefabName: TypeAlias = Annotated[str, Defined("prefabs")]
"""This is the type of a field that names a prefab."""

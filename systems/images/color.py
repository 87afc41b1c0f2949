"""Colours, which a scene may give by name, in hex or as numbers."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pygame

from ...psr import Kind, Plain, Reading
from ...psr.containers import Many, is_sequence
from ...psr.errors import expected, suggest
from ...psr.fields import Declaration
from ...psr.scalars import Integer


class Color(NamedTuple):
    """A colour whose channels run from 0 to 255. pygame takes it wherever it takes a colour."""

    r: int
    g: int
    b: int
    a: int = 255


class _ColorKind(Kind):
    """Reads and writes a `Color` field. Its plain data is always the four channels."""

    _channels = Many(Integer(Declaration(min=0, max=255)))

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return 'a colour: a name, "#rrggbb" or [r, g, b]'

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of a colour, which offers pygame's names."""
        channels = {"type": "array", "items": self._channels.item.schema()}
        names = [name for name in pygame.color.THECOLORS if name.isalpha()]
        return {
            "anyOf": [
                {"type": "string", "examples": names},
                channels | {"minItems": 3, "maxItems": 4},
            ]
        }

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the channels of a colour in any form. Raises `SceneError` if it is none."""
        if is_sequence(value) and len(value) in (3, 4):
            return _with_alpha(self._channels.read(value, reading))
        if not isinstance(value, str):
            raise expected(self.describe(), value)
        if value == "":
            raise expected("a colour", value, "; a '#' starts a comment, so put it in quotes")
        try:
            return self.encode(value)
        except ValueError:
            hint = suggest(value, pygame.color.THECOLORS)
            is_near_miss = hint.endswith("?")  # otherwise it lists names that are no help
            raise expected(self.describe(), value, hint if is_near_miss else "") from None

    def decode(self, data: Plain) -> Any:
        """Returns the `Color` with these channels."""
        return Color(*data)

    def encode(self, value: Any) -> Plain:
        """Returns the four channels of a colour, a name or a hex code."""
        if isinstance(value, str):
            text = value.strip().lower()
            if text.startswith("#") and len(text) in (4, 5):  # "#f80" is short for "#ff8800"
                text = "#" + "".join(2 * digit for digit in text[1:])
            value = pygame.Color(text)
        return _with_alpha(map(int, value))


def _with_alpha(channels: Iterable[int]) -> list[int]:
    """Returns four channels, of which the last is 255 if only three were given."""
    return [*channels, 255][:4]


COLOR_KIND = _ColorKind()
Color.__shardkit_kind__ = COLOR_KIND  # type: ignore[attr-defined]

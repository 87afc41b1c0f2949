"""Colours, by name, in hex or as numbers."""

from typing import Any, NamedTuple

import pygame

from ...psr import Kind, Plain, Reading
from ...psr.containers import Many, is_sequence
from ...psr.errors import expected, suggest
from ...psr.fields import Declaration
from ...psr.scalars import Integer


class Color(NamedTuple):
    """From 0 to 255. pygame takes it wherever it takes a colour."""

    r: int
    g: int
    b: int
    a: int = 255


class _ColorKind(Kind):
    _channels = Many(Integer(Declaration(min=0, max=255)))

    def describe(self) -> str:
        return 'a colour: a name, "#rrggbb" or [r, g, b]'

    def schema(self) -> dict[str, Any]:
        channels = {"type": "array", "items": self._channels.item.schema()}
        names = [name for name in pygame.color.THECOLORS if name.isalpha()]
        return {
            "anyOf": [
                {"type": "string", "examples": names},
                channels | {"minItems": 3, "maxItems": 4},
            ]
        }

    def read(self, value: Any, reading: Reading) -> Plain:
        if is_sequence(value) and len(value) in (3, 4):
            return [*self._channels.read(value, reading), 255][:4]
        if not isinstance(value, str):
            raise expected(self.describe(), value)
        if value == "":
            raise expected("a colour", value, "; a '#' starts a comment, so put it in quotes")
        try:
            return self.encode(value)
        except ValueError:
            hint = suggest(value, pygame.color.THECOLORS)
            raise expected(self.describe(), value, hint if hint.endswith("?") else "") from None

    def decode(self, data: Plain) -> Any:
        return Color(*data)

    def encode(self, value: Any) -> Plain:
        if isinstance(value, str):
            text = value.strip().lower()
            short = text.startswith("#") and len(text) in (4, 5)
            value = pygame.Color("#" + "".join(2 * c for c in text[1:]) if short else text)
        return [*map(int, value), 255][:4]


Color.__shardkit_kind__ = _ColorKind()  # type: ignore[attr-defined]

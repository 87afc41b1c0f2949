"""Finds and opens the fonts of texts, and tells which characters they have."""

import functools
import os
import unicodedata
from pathlib import Path
from typing import Annotated, Any

import pygame

from ...psr import Plain, Reading, SceneError
from ...psr.scalars import File, String

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2", ".fon", ".pcf", ".bdf")
_NO_CHARACTER = "\U0010fffd"
"""No font has a picture for this, so it shows what a font draws for all that it lacks."""
_SAMPLE_SIZE = 32
_SPACES_FOR = {"\t": 4, "\N{EM SPACE}": 3, "\N{EN SPACE}": 2, "\N{IDEOGRAPHIC SPACE}": 3}
"""In a font that lacks one of these, it is this many plain spaces. Any other space is one."""


def _is_file(font: str) -> bool:
    return font.lower().endswith(_SUFFIXES) or "/" in font or "\\" in font


class _FontKind(File):
    """The kind of a field that has a font file's path, or the name of a system font."""

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "a font file's path, or a system font's name"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the path or the name. Raises `SceneError` if there is no such file."""
        if isinstance(value, os.PathLike) or (isinstance(value, str) and _is_file(value)):
            return super().read(value, reading)
        return String.read(self, value, reading)


Font = Annotated[str, _FontKind()]


@functools.lru_cache(maxsize=64)
def find_font(font: str, root: Path) -> str | None:
    """Returns the file of a `Font`, or None if this computer has no font of that name."""
    return str(root / font) if _is_file(font) else pygame.font.match_font(font)


def check_font(font: str, root: Path) -> None:
    """Raises `SceneError` if a `Font` is a file that cannot be used."""
    if _is_file(font):
        _points_per_pixel(str(root / font))


def _open(file: str | None, points: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(file, points)  # a font that was kept would not outlast pygame.quit


@functools.lru_cache(maxsize=64)
def _points_per_pixel(file: str) -> float:
    try:
        font = _open(file, 100)
        font.render("x", True, "white")  # pygame opens any file, and fails only here
    except (OSError, ValueError, pygame.error):
        raise SceneError(f"'{file}' cannot be read as a font") from None
    return 100 / max(font.get_height(), 1)


def open_font(file: str | None, line_height: int) -> pygame.font.Font:
    """Opens a font file, or with None pygame's own font, for lines of some pixels each."""
    points = line_height if file is None else round(line_height * _points_per_pixel(file))
    return _open(file, max(points, 1))


@functools.lru_cache(maxsize=8192)
def _look_of(file: str | None, character: str) -> bytes:
    font = _open(file, _SAMPLE_SIZE)
    if not font.size(character)[0]:  # pygame refuses text with no width
        return b""
    return pygame.image.tobytes(font.render(character, False, "white", "black"), "P")


def _has(file: str | None, character: str) -> bool:
    return " " <= character <= "~" or _look_of(file, character) != _look_of(file, _NO_CHARACTER)


def fit_to_font(line: str, file: str | None) -> tuple[str, str]:
    """Returns a line as a font can draw it, and the characters that it has no picture for."""
    drawn = []
    lacking = []
    for character in line:
        category = unicodedata.category(character)
        if character == "\t" or (category == "Zs" and not _has(file, character)):
            drawn.append(" " * _SPACES_FOR.get(character, 1))
        elif category in ("Cc", "Cs", "Cf") or "VARIATION" in unicodedata.name(character, ""):
            is_joiner = character in "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
            if is_joiner and _has(file, character):
                drawn.append(character)
        else:
            drawn.append(character)
            if not _has(file, character):
                lacking.append(character)
    return "".join(drawn), "".join(dict.fromkeys(lacking))

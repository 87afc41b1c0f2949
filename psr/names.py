"""Names that look the same are the same, however their accents are encoded.

A name is kept as it was written, and is looked up in its other normal forms only if it is missing.
"""

import unicodedata
from collections.abc import Container


def composed(name: str) -> str:
    """The one form in which to compare names."""
    return unicodedata.normalize("NFC", name)


def spellings(name: str) -> tuple[str, ...]:
    """The name, and then as keyboards and as macOS would give it."""
    if not isinstance(name, str) or name.isascii():
        return (name,)
    return name, composed(name), unicodedata.normalize("NFD", name)


def spelled(name: str, known: Container[str]) -> str:
    """As `known` has it, or else as it is."""
    return next((each for each in spellings(name) if each in known), name)

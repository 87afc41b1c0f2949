"""Names that look the same are the same, however their accents are encoded.

A name is kept as it was written, and is looked up in its other normal forms only if it is missing.
"""

import unicodedata
from collections.abc import Container


def composed(name: str) -> str:
    """Returns the one form in which names are compared, with accents joined to letters."""
    return unicodedata.normalize("NFC", name)


def spellings(name: str) -> tuple[str, ...]:
    """Returns the name as it is, and then as keyboards and as macOS would encode it."""
    if not isinstance(name, str) or name.isascii():
        return (name,)
    return name, composed(name), unicodedata.normalize("NFD", name)


def spelled(name: str, known: Container[str]) -> str:
    """Returns the spelling of the name that `known` has, or the name itself if it has none."""
    return next((spelling for spelling in spellings(name) if spelling in known), name)

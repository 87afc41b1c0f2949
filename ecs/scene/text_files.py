"""Reads a text file in UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import json
from pathlib import Path

from ...psr import Problem, SceneError
from ...psr.errors import reason_of
from ...psr.source import Place

MAX_BYTES = 32 * 2**20
_FIRST_READ_BYTES = 2**18


def read_text(path: Path) -> str:
    """Returns a file's text. Raises `SceneError` if it is unreadable, too large or not Unicode."""
    return decode_text(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    """Returns a file's bytes. Raises `SceneError` if it is unreadable or too large."""
    place = Place(str(path))
    try:
        with path.open("rb") as file:
            # A read sets aside as much memory as it asks for, so a small one comes first.
            raw = file.read(_FIRST_READ_BYTES)
            if len(raw) == _FIRST_READ_BYTES:
                raw += file.read(MAX_BYTES + 1 - len(raw))
    except (OSError, ValueError) as error:
        raise SceneError(Problem(f"cannot read the file: {reason_of(error)}", place)) from None
    if len(raw) > MAX_BYTES:
        raise SceneError(Problem(f"the file is over the limit of {MAX_BYTES >> 20} MB", place))
    return raw


def decode_text(raw: bytes, name: str) -> str:
    """Returns the text of the file called `name`. Raises `SceneError` if it is not Unicode."""
    encoding = json.detect_encoding(raw)
    try:
        return raw.decode(encoding).lstrip("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError as error:
        good_text = error.object[: error.start].decode(error.encoding, "replace")
        place = place_after(good_text, name)
        message = (
            f"the byte 0x{error.object[error.start]:02x} is not {error.encoding.upper()}: the file "
            "is in a legacy encoding or is not text; save it as UTF-8"
        )
        raise SceneError(Problem(message, place)) from None


def place_after(text: str, name: str) -> Place:
    """Returns the place just after `text`, which is the start of the file called `name`."""
    return Place(name, text.count("\n") + 1, len(text.rpartition("\n")[2]) + 1)

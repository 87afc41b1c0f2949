"""A text file, however it was saved."""

import codecs
from pathlib import Path

from ...psr import Problem, SceneError
from ...psr.source import Place

MAX_BYTES = 32 * 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    """Raises `SceneError`."""
    return _decode(_read_bytes(path), str(path))


def _read_bytes(path: Path) -> bytes:
    place = Place(str(path))
    try:
        with path.open("rb") as file:
            raw = file.read(1 << 18)  # since asking for the limit sets that much memory aside
            raw += file.read(MAX_BYTES + 1 - len(raw)) if len(raw) == 1 << 18 else b""
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise SceneError(Problem(f"cannot read the file: {reason.lower()}", place)) from None
    if len(raw) > MAX_BYTES:
        raise SceneError(Problem(f"the file is over the limit of {MAX_BYTES >> 20} MB", place))
    return raw


def _decode(raw: bytes, name: str) -> str:
    encoding = next((codec for mark, codec in _MARKS if raw.startswith(mark)), "utf-8")
    if encoding == "utf-8" and raw[:2].count(0) == 1:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        return raw.decode(encoding).lstrip("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError as error:
        place = place_after(raw[: error.start].decode(encoding, "replace"), name)
        message = (
            f"the byte 0x{raw[error.start]:02x} is not {encoding.upper()}: the file is in a "
            "legacy encoding or is not text; save it as UTF-8"
        )
        raise SceneError(Problem(message, place)) from None


def place_after(text: str, name: str) -> Place:
    return Place(name, text.count("\n") + 1, len(text.rpartition("\n")[2]) + 1)

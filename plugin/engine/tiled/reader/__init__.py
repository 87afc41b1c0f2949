"""Reads Tiled's files, with the place of each part."""

from .parsing import Notes as Notes, ParsedMap as ParsedMap, Placed as Placed, reading as reading
from .properties import (
    as_written as as_written,
    near_miss as near_miss,
    overrides as overrides,
    table as table,
    text as text,
)

"""Spells new data as YAML, and tells whether data means what is already written."""

import math
import re
import sys
from collections.abc import Mapping
from typing import Any

import yaml

from ...psr.source import Text, is_null

_WIDTH = 100
"""A new mapping that would make its line longer than this gets a line for each key."""
_LISTS_OF_ENTRIES = ("entities", "prefabs", "children", "copies")
"""The mappings under these keys get a line for each key, however short they are."""
_SAFE_WITHOUT_QUOTES = re.compile(r"-?[\w./+][\w./+-]*( [\w./+-]+)*")
_LONGEST_UNQUOTED = 100
_YAML_TEXT = "tag:yaml.org,2002:str"
_RESOLVER: Any = yaml.resolver.Resolver()


def means_the_same(written: Any, wanted: Any) -> bool:
    """Returns whether written data needs no change to be the wanted data."""
    if written is wanted:
        return True
    if isinstance(wanted, Mapping):
        has_its_keys = isinstance(written, dict) and written.keys() == wanted.keys()
        return has_its_keys and all(means_the_same(written[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list | tuple):
        has_its_length = isinstance(written, list) and len(written) == len(wanted)
        return has_its_length and all(map(means_the_same, written, wanted))
    if is_null(written) or is_null(wanted):
        return is_null(written) and is_null(wanted)
    if not isinstance(written, str):
        return bool(written == wanted)
    if isinstance(wanted, bool):
        return written.lower() == str(wanted).lower()
    if isinstance(wanted, str):
        return written == wanted
    try:
        return bool(float(written.replace(".inf", "inf")) == wanted or int(written) == wanted)
    except ValueError:
        return False


class Speller:
    """Spells data in the manner of one file."""

    def __init__(self, newline: str, indent: str, is_json: bool) -> None:
        """`indent` is what each level of a block adds. In JSON, all text has quotes."""
        self.newline = newline
        self._indent = indent
        self._is_json = is_json

    def inline(self, data: Any, quote: str = "") -> str:
        """Returns data on one line. A text keeps the `quote` that was there, if it can."""
        if isinstance(data, Mapping):
            return "{" + ", ".join(self.pair(*pair) for pair in data.items()) + "}"
        if isinstance(data, list | tuple):
            return "[" + ", ".join(map(self.inline, data)) + "]"
        if is_null(data):
            return "{}" if data == "" else "null"  # A blank is a component with no fields.
        if isinstance(data, bool):
            return str(data).lower()
        if isinstance(data, str):
            return self._text(data, quote)
        if math.isinf(data):
            return ".inf" if data > 0 else "-.inf"
        return str(int(data)) if data == int(data) and abs(data) < 1e20 else repr(float(data))

    def pair(self, key: str, data: Any) -> str:
        """Returns a key and its value on one line."""
        return f"{self.key(key)}: {self.inline(data)}"

    def key(self, key: str, quote: str = "") -> str:
        """Returns a key. A copy's number needs no quotes, since every key is read as text."""
        is_number = re.fullmatch("[1-9][0-9]{0,8}", key) and not self._is_json
        return key if is_number and not quote else self._text(key, quote)

    def needs_lines(self, key: str, data: Any, margin: str) -> bool:
        """Returns whether a new value of a block is better written under its key than beside it."""
        if not (isinstance(data, Mapping) and data):
            return False
        return key in _LISTS_OF_ENTRIES or len(margin + self.pair(key, data)) > _WIDTH

    def lines(self, key: str, data: Any, margin: str) -> str:
        """Returns a key of a block with its value. Each line has a line break before it."""
        start = f"{margin}{self.key(key)}:"
        if self.needs_lines(key, data, margin):
            return self.newline + start + self.lines_under(data, margin)
        if not (isinstance(data, list | tuple) and data):
            return self.newline + margin + self.pair(key, data)
        first, *others = map(self.inline, data)
        lines = [f"{start} [{first}"]
        for item in others:
            lines[-1] += ","
            if len(f"{lines[-1]} {item}]") > _WIDTH:
                lines.append(" " * (len(start) + 1))
            lines[-1] += f" {item}"
        return self.newline + self.newline.join(lines) + "]"

    def lines_under(self, data: Mapping[str, Any], margin: str) -> str:
        """Returns the lines of a mapping that stands under a key with this margin."""
        return "".join(self.lines(key, value, margin + self._indent) for key, value in data.items())

    def _text(self, text: str, quote: str) -> str:
        if quote == "'" and text.isprintable():
            return "'" + text.replace("'", "''") + "'"
        if quote != '"' and self._may_go_unquoted(text):
            return text
        dumped = yaml.safe_dump(str(text), default_style='"', allow_unicode=True, width=sys.maxsize)
        return dumped.rstrip("\n")

    def _may_go_unquoted(self, text: str) -> bool:
        """Text is quoted if any YAML reader could take it for a number, a truth or nothing."""
        if len(text) > _LONGEST_UNQUOTED or not _SAFE_WITHOUT_QUOTES.fullmatch(text):
            return False
        tag = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
        if isinstance(text, Text) and not (self._is_json and tag == _YAML_TEXT):
            return not text.quoted  # It was written or typed in that manner.
        return tag == _YAML_TEXT and not self._is_json and not text.startswith("...")

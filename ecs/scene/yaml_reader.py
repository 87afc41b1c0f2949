"""Reads YAML from the parser's events, so that every value keeps its text and its position."""

import codecs
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ...psr import Problem, SceneError
from ...psr.source import Items, Place, Table, Text, is_null, key_in, place_of

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 64
MAX_VALUES = 3_000_000
"""In one file, counting what aliases expand to."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PLAIN_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")
}
_BARE_COLOR = re.compile(r"[:,\[]\s+#[0-9a-fA-F]{3,8}\s*[],}]")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_yaml(path: Path, problems: list[Problem]) -> Any:
    """The file's one document. Raises `SceneError` if there is no reading on; mistakes that
    leave the rest readable are appended to `problems`."""
    name = str(path)
    text = _decode(_read_bytes(path), name)
    stream = io.StringIO(text, newline=None)
    stream.name = name
    try:
        return _TreeBuilder(problems).build(stream)
    except yaml.MarkedYAMLError as error:
        raise SceneError(_syntax_problem(error, text, name)) from None
    except yaml.reader.ReaderError as error:
        code = error.character if isinstance(error.character, int) else ord(error.character)
        place = _place_after(text.partition(chr(max(code, 0)))[0], name)
        raise SceneError(Problem(f"the character U+{code:04X} is not allowed", place)) from None


def _read_bytes(path: Path) -> bytes:
    place = Place(str(path))
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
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
        place = _place_after(raw[: error.start].decode(encoding, "replace"), name)
        message = (
            f"the byte 0x{raw[error.start]:02x} is not {encoding.upper()}: the file is in a "
            "legacy encoding or is not text; save it as UTF-8"
        )
        raise SceneError(Problem(message, place)) from None


def _place_after(text: str, name: str) -> Place:
    return Place(name, text.count("\n") + 1, len(text.rpartition("\n")[2]) + 1)


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, name: str) -> Problem:
    mark = error.problem_mark or error.context_mark
    line, column = (mark.line, mark.column) if mark else (0, 0)
    start = error.context_mark.line if error.context_mark else line
    lines = text.splitlines()
    message = f"broken YAML: {error.problem}"
    if error.context and start != line:
        message += f", {error.context} that starts on line {start + 1}"
    if "\t" in "".join(lines[line : line + 1])[: column + 1]:
        message = "YAML is indented with spaces, not tabs"
    elif "escape" in str(error.problem) or "hexdecimal" in str(error.problem):
        message += "; put a path with backslashes in single quotes"
    elif "flow" in str(error.context):
        for number, content in enumerate(lines[: line + 1]):
            if bare := _BARE_COLOR.search(content):
                line, column = number, content.index("#", bare.start())
                message = "a '#' starts a comment: put the colour in quotes"
                break
    return Problem(message, Place(name, line + 1, column + 1))


@dataclass(slots=True)
class _Open:
    """A mapping or sequence whose end has not come yet."""

    node: Any
    anchor: str | None
    count_before: int
    key: Text | None = None
    merged: list[Any] | None = None
    height: int = 1


class _TreeBuilder:
    def __init__(self, problems: list[Problem]) -> None:
        self._problems = problems
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._count = 0

    def build(self, stream: io.StringIO) -> Any:
        documents = Items()
        stack = [_Open(documents, None, 0)]
        event: Any
        for event in yaml.parse(stream, _LOADER):
            kind, height = type(event), 0
            if kind is yaml.ScalarEvent:
                node = self._scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                node = Table() if kind is yaml.MappingStartEvent else Items()
                self._start(node, event, len(stack))
                stack.append(_Open(node, event.anchor, self._count))
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                height = stack[-1].height
                node = self._close(stack.pop())
            elif kind is yaml.AliasEvent:
                node, height = self._alias(event, len(stack))
            else:
                continue
            self._put(stack[-1], node, height)
        found = [document for document in documents if not is_null(document)]
        if len(found) > 1:
            raise SceneError.at(found[1], "a scene is one YAML document; this starts a second")
        return found[0] if found else None

    def _scalar(self, event: Any) -> Any:
        node = Text(event.value)
        node.quoted = bool(event.style) or event.tag == "tag:yaml.org,2002:str"
        self._start(node, event, 0)
        if event.anchor:
            self._anchors[event.anchor] = (node, 1, 0)
        return node

    def _start(self, node: Any, event: Any, depth: int) -> None:
        node.mark = event.start_mark
        if event.tag not in _PLAIN_TAGS:
            raise SceneError.at(node, f"the tag '{event.tag}' is not allowed: a scene is data")
        self._grow(event, 1, depth)

    def _grow(self, event: Any, size: int, depth: int) -> None:
        self._count += size
        if depth > MAX_DEPTH:
            raise _refusal(event, f"nested deeper than the limit of {MAX_DEPTH}")
        if self._count > MAX_VALUES:
            raise _refusal(event, f"the file expands past the limit of {MAX_VALUES:,} values")

    def _alias(self, event: Any, depth: int) -> tuple[Any, int]:
        if event.anchor not in self._anchors:
            raise _refusal(event, f"no finished value above has the anchor &{event.anchor}")
        node, size, height = self._anchors[event.anchor]
        self._grow(event, size, depth + height - 1)
        return node, height

    def _close(self, opened: _Open) -> Any:
        for source in opened.merged or ():
            if not isinstance(source, Table):
                raise SceneError.at(source, "`<<` takes a mapping or a list of mappings")
            for key, value in source.items():
                opened.node.setdefault(key, value)
        if opened.anchor:
            size = self._count - opened.count_before + 1
            self._anchors[opened.anchor] = (opened.node, size, opened.height)
        return opened.node

    def _put(self, parent: _Open, node: Any, height: int) -> None:
        if height >= parent.height:
            parent.height = height + 1
        if type(parent.node) is Items:
            parent.node.append(node)
        elif parent.key is None:
            if type(node) is not Text:
                raise SceneError.at(node, "a key is a name, not a list or a mapping")
            parent.key = node
        else:
            key, parent.key = parent.key, None
            if key == "<<" and not key.quoted:
                parent.merged = (parent.merged or []) + (node if type(node) is Items else [node])
            elif key in parent.node:
                first = place_of(key_in(parent.node, key))
                message = f"'{key}' is given twice; the first is on line {first and first.line}"
                self._problems.append(Problem(message, place_of(key)))
            else:
                parent.node[key] = node


def _refusal(event: Any, message: str) -> SceneError:
    mark = event.start_mark
    return SceneError(Problem(message, Place(mark.name, mark.line + 1, mark.column + 1)))

"""Reads YAML from the parser's events, so that every value keeps its text and its position."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ...psr import Problem, SceneError
from ...psr.errors import MAX_PROBLEMS, LimitError, suggest
from ...psr.names import spelled
from ...psr.source import Items, Place, Table, Text, is_null, key_in, place_of
from .text_files import place_after, read_text

MAX_DEPTH = 64
MAX_VALUES = 3_000_000
"""In one file, counting what aliases expand to."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PLAIN_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")
}
_BARE_COLOR = re.compile(r"[:,\[]\s+#[0-9a-fA-F]{3,8}\s*[],}]")


def read_yaml(path: Path, problems: list[Problem]) -> Any:
    """The file's one document. Raises `SceneError` if there is no reading on; mistakes that
    leave the rest readable are appended to `problems`."""
    return parse_yaml(read_text(path), str(path), problems)


def parse_yaml(text: str, name: str, problems: list[Problem]) -> Any:
    stream = io.StringIO(text, newline=None)
    stream.name = name
    try:
        return _TreeBuilder(problems).build(stream)
    except yaml.MarkedYAMLError as error:
        raise SceneError(_syntax_problem(error, text, name)) from None
    except yaml.reader.ReaderError as error:
        code = error.character if isinstance(error.character, int) else ord(error.character)
        place = place_after(text.partition(chr(max(code, 0)))[0], name)
        raise SceneError(Problem(f"the character U+{code:04X} is not allowed", place)) from None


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
    elif "".join(lines[line : line + 1]).startswith("```"):
        message = "this is a Markdown fence, not YAML: delete the line"
    elif any("\N{NO-BREAK SPACE}" in near for near in lines[max(line - 1, 0) : line + 1]):
        message += "; there is a no-break space here or just above: retype it as a plain one"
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
        self._stack: list[_Open] = []

    def build(self, stream: io.StringIO) -> Any:
        documents = Items()
        stack = self._stack = [_Open(documents, None, 0)]
        for event in _events(stream):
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
        node.mark, node.quoted = event.start_mark, bool(event.style)
        self._count += 1
        if event.tag or self._count > MAX_VALUES:
            node.quoted |= event.tag == "tag:yaml.org,2002:str"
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
            hint = suggest(event.anchor, self._anchors)
            raise _refusal(event, f"no finished value above has the anchor &{event.anchor}{hint}")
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
            elif (known := key if key.isascii() else spelled(key, parent.node)) not in parent.node:
                parent.node[key] = node
            elif len(self._problems) < MAX_PROBLEMS:
                first = place_of(key_in(parent.node, known))
                message = f"'{key}' is given twice; the first is on line {first and first.line}"
                path = tuple(str(each.key) for each in self._stack if each.key is not None)
                inner = path[1:] if path[:1] == ("entities",) else path
                self._problems.append(Problem(message, place_of(key), inner))


def _events(stream: io.StringIO) -> Iterator[Any]:
    """As `yaml.parse`, with half the calls."""
    loader = _LOADER(stream)
    while (event := loader.get_event()) is not None:
        yield event


def _refusal(event: Any, message: str) -> SceneError:
    mark = event.start_mark
    return LimitError(Problem(message, Place(mark.name, mark.line + 1, mark.column + 1)))

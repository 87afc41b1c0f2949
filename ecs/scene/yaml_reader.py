"""Reads YAML from the parser's events, so that every value keeps its text and its position."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from ...psr import Problem, SceneError
from ...psr.errors import MAX_PROBLEMS, LimitError, suggest
from ...psr.names import spelled
from ...psr.source import Items, Place, Table, Text, is_null, key_in, place_of
from .text_files import place_after

MAX_DEPTH = 64
"""How deep mappings and lists may nest."""
MAX_VALUES = 3_000_000
"""The most values in one file, counting what aliases expand to."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PLAIN_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")
}
_UNQUOTED_COLOR = re.compile(r"[:,\[]\s+#[0-9a-fA-F]{3,8}\s*[],}]")


def parse_yaml(text: str, name: str, problems: list[Problem]) -> Any:
    """Returns the one document in a text, or None if it is empty. `name` is its file's name.

    Mistakes that leave the rest readable are appended to `problems`. Others raise `SceneError`.
    """
    stream = io.StringIO(text, newline=None)
    stream.name = name
    try:
        return _TreeBuilder(problems).build(stream)
    except yaml.MarkedYAMLError as error:
        raise SceneError(_syntax_problem(error, text, name)) from None
    except yaml.reader.ReaderError as error:
        code = error.character if isinstance(error.character, int) else ord(error.character)
        text_before = text.partition(chr(max(code, 0)))[0]
        place = place_after(text_before, name)
        raise SceneError(Problem(f"the character U+{code:04X} is not allowed", place)) from None


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, name: str) -> Problem:
    """Returns the parser's error as a problem, with advice for the most common slips."""
    mark = error.problem_mark or error.context_mark
    line = mark.line if mark else 0
    column = mark.column if mark else 0
    start = error.context_mark.line if error.context_mark else line
    lines = text.splitlines()
    bad_line = lines[line] if line < len(lines) else ""
    message = f"broken YAML: {error.problem}"
    if error.context and start != line:
        message += f", {error.context} that starts on line {start + 1}"
    if "\t" in bad_line[: column + 1]:
        message = "YAML is indented with spaces, not tabs"
    elif bad_line.startswith("```"):
        message = "this is a Markdown fence, not YAML: delete the line"
    elif any("\N{NO-BREAK SPACE}" in near for near in lines[max(line - 1, 0) : line + 1]):
        message += "; there is a no-break space here or just above: retype it as a plain one"
    elif "escape" in str(error.problem) or "hexdecimal" in str(error.problem):  # libyaml's typo
        message += "; put a path with backslashes in single quotes"
    elif "flow" in str(error.context):
        for number, content in enumerate(lines[: line + 1]):
            if color := _UNQUOTED_COLOR.search(content):
                line = number
                column = content.index("#", color.start())
                message = "a '#' starts a comment: put the colour in quotes"
                break
    return Problem(message, Place(name, line + 1, column + 1))


@dataclass(slots=True)
class _OpenNode:
    """A mapping or a list whose end has not been read yet."""

    node: Any
    anchor: str | None
    count_before: int
    """How many values the file had when this one began."""
    key: Text | None = None
    """The key of a mapping that is waiting for its value."""
    merged: list[Any] | None = None
    """The mappings that a `<<` key merges into this one."""
    height: int = 1
    """How many levels of mappings and lists it has, counting itself."""


class _Anchored(NamedTuple):
    """A value that aliases may repeat, with the number of values and of levels in it."""

    node: Any
    size: int
    height: int


class _TreeBuilder:
    """Builds `Table`, `Items` and `Text` nodes from the parser's events, within the limits."""

    def __init__(self, problems: list[Problem]) -> None:
        self._problems = problems
        self._anchors: dict[str, _Anchored] = {}
        self._count = 0
        self._stack: list[_OpenNode] = []

    def build(self, stream: io.StringIO) -> Any:
        """Returns the stream's one document, or None if it has none."""
        documents = Items()
        stack = self._stack = [_OpenNode(documents, None, 0)]
        for event in yaml_events(stream):
            kind = type(event)
            height = 0
            if kind is yaml.ScalarEvent:
                node = self._scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                node = Table() if kind is yaml.MappingStartEvent else Items()
                self._start(node, event, len(stack))
                stack.append(_OpenNode(node, event.anchor, self._count))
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
        node.mark = event.start_mark
        node.quoted = bool(event.style)
        self._count += 1
        # Scalars are many, so only an unusual one pays for the full checks.
        if event.tag or self._count > MAX_VALUES:
            node.quoted |= event.tag == "tag:yaml.org,2002:str"
            self._start(node, event, 0)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(node, size=1, height=0)
        return node

    def _start(self, node: Any, event: Any, depth: int) -> None:
        """Gives a node its place, counts it, and refuses a tag that asks for a Python object."""
        node.mark = event.start_mark
        if event.tag not in _PLAIN_TAGS:
            raise SceneError.at(node, f"the tag '{event.tag}' is not allowed: a scene is data")
        self._count_values(event, 1, depth)

    def _count_values(self, event: Any, size: int, depth: int) -> None:
        self._count += size
        if depth > MAX_DEPTH:
            raise _limit_error(event, f"nested deeper than the limit of {MAX_DEPTH}")
        if self._count > MAX_VALUES:
            raise _limit_error(event, f"the file expands past the limit of {MAX_VALUES:,} values")

    def _alias(self, event: Any, depth: int) -> tuple[Any, int]:
        """Returns the node that an alias repeats, and its height."""
        if event.anchor not in self._anchors:
            hint = suggest(event.anchor, self._anchors)
            raise _limit_error(
                event, f"no finished value above has the anchor &{event.anchor}{hint}"
            )
        node, size, height = self._anchors[event.anchor]
        self._count_values(event, size, depth + height - 1)
        return node, height

    def _close(self, opened: _OpenNode) -> Any:
        """Finishes a mapping or a list, and returns it."""
        for source in opened.merged or ():
            if not isinstance(source, Table):
                raise SceneError.at(source, "`<<` takes a mapping or a list of mappings")
            for key, value in source.items():
                opened.node.setdefault(key, value)
        if opened.anchor:
            size = self._count - opened.count_before + 1
            self._anchors[opened.anchor] = _Anchored(opened.node, size, opened.height)
        return opened.node

    def _put(self, parent: _OpenNode, node: Any, height: int) -> None:
        """Adds a finished node to its parent as an item, a key or the value of the waiting key."""
        if height >= parent.height:
            parent.height = height + 1
        if type(parent.node) is Items:
            parent.node.append(node)
        elif parent.key is None:
            if type(node) is not Text:
                raise SceneError.at(node, "a key is a name, not a list or a mapping")
            parent.key = node
        else:
            key = parent.key
            parent.key = None
            if key == "<<" and not key.quoted:
                sources = node if type(node) is Items else [node]
                parent.merged = (parent.merged or []) + sources
                return
            # Text that is not ASCII may be there already in another Unicode form.
            spelling = key if key.isascii() else spelled(key, parent.node)
            if spelling in parent.node:
                self._report_repeated_key(key, key_in(parent.node, spelling))
            else:
                parent.node[key] = node

    def _report_repeated_key(self, key: Text, first_key: str) -> None:
        if len(self._problems) >= MAX_PROBLEMS:
            return
        first = place_of(first_key)
        message = f"'{key}' is given twice; the first is on line {first and first.line}"
        path = tuple(str(opened.key) for opened in self._stack if opened.key is not None)
        if path[:1] == ("entities",):  # Other messages start with the entity's name too.
            path = path[1:]
        self._problems.append(Problem(message, place_of(key), path))


def yaml_events(stream: io.StringIO) -> Iterator[Any]:
    """Yields the same events as `yaml.parse`, with half the calls."""
    loader = _LOADER(stream)
    while (event := loader.get_event()) is not None:
        yield event


def _limit_error(event: Any, message: str) -> SceneError:
    mark = event.start_mark
    return LimitError(Problem(message, Place(mark.name, mark.line + 1, mark.column + 1)))

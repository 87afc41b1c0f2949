"""Where each value of a YAML text starts and ends, from the events of the scene reader's parser."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from ...ecs.scene import yaml_events
from ...psr.source import Text, is_null

LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
"""YAML counts lines by these."""


@dataclass(slots=True, eq=False)
class Node:
    """One value, with the indices in the text of its first character and the one past its last."""

    start: int
    end: int
    data: Any
    """This is a dict, a list or a `Text`. A dict has the keys that `<<` merges in, too."""
    style: str = ""
    """This is a scalar's quote, `flow` or `block` for a mapping or a list, or else `alias`."""
    members: list["Node"] = field(default_factory=list)
    """These are a list's items, or a mapping's keys and values by turns."""

    def pairs(self) -> list[tuple["Node", "Node"]]:
        """Returns a mapping's keys, each with its value."""
        return list(zip(self.members[::2], self.members[1::2], strict=True))

    @property
    def is_merge_key(self) -> bool:
        """Whether it is the key `<<`."""
        return bool(self.data == "<<" and not self.style)


class Layout:
    """A YAML text and its values. The reader must have accepted the text, within its limits."""

    def __init__(self, text: str) -> None:
        """Raises `yaml.YAMLError` or `LookupError` if the text is broken."""
        self.text = text
        self._line_starts = [0, *(found.end() for found in LINE_BREAK.finditer(text)), len(text)]
        documents = [node for node in self._documents() if not is_null(node.data)]
        self.root = documents[0] if documents else None

    @property
    def data(self) -> dict[str, Any]:
        """This is all that the text says. It must not be changed in place."""
        return self.root.data if self.root else {}

    def index_of(self, line: int, column: int) -> int:
        """Returns the index of the character at a line and a column, which count from 0."""
        return self._line_starts[line] + column

    def keys_at(self, index: int) -> tuple[Any, ...] | None:
        """Returns the keys and list indices that lead to the scalar that starts at an index."""
        keys: list[Any] = []
        node = self.root
        while node is not None and node.members:
            named: Iterator[tuple[Any, Node]] = enumerate(node.members)
            if isinstance(node.data, dict):
                named = ((key.data, value) for key, value in node.pairs())
            key, node = next((pair for pair in named if pair[1].end > index), (None, None))
            keys.append(key)
        return tuple(keys) if node is not None and node.start == index else None

    def _documents(self) -> list[Node]:
        starts = self._line_starts
        anchored: dict[str, Any] = {}
        stack: list[tuple[Node, str | None]] = [(Node(0, 0, []), None)]
        for event in yaml_events(io.StringIO(self.text, newline="")):
            start = starts[event.start_mark.line] + event.start_mark.column
            end = starts[event.end_mark.line] + event.end_mark.column
            if isinstance(event, yaml.ScalarEvent):
                node = self._scalar(event, start, end)
                anchor = event.anchor
            elif isinstance(event, yaml.AliasEvent):
                node = Node(start, end, anchored[event.anchor or ""], "alias")
                anchor = None
            elif isinstance(event, yaml.CollectionStartEvent):
                empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
                style = "flow" if event.flow_style else "block"
                stack.append((Node(start, end, empty, style), event.anchor))
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                node, anchor = stack.pop()
                _finish(node, end)
            else:
                continue
            if anchor:
                anchored[anchor] = node.data
            stack[-1][0].members.append(node)
        return stack[0][0].members

    def _scalar(self, event: yaml.ScalarEvent, start: int, end: int) -> Node:
        value = Text(event.value)
        value.quoted = bool(event.style) or event.tag == "tag:yaml.org,2002:str"
        if event.style in ("|", ">"):  # The parser counts the blank lines after it as its own.
            end = start + len(self.text[start:end].rstrip())
        return Node(start, end, value, event.style or "")


def _finish(node: Node, end: int) -> None:
    """Gives a mapping or a list its data and its end."""
    # The parser ends a block where the next value starts, which is after any comments.
    node.end = end if node.style == "flow" else node.members[-1].end
    if isinstance(node.data, list):
        node.data += [item.data for item in node.members]
        return
    merged = []
    for key, value in node.pairs():
        if key.is_merge_key:
            merged += value.data if isinstance(value.data, list) else [value.data]
        else:
            node.data[key.data] = value.data
    for source in merged:
        for name, data in source.items():
            node.data.setdefault(name, data)

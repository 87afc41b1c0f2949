"""Custom properties, as text that knows its place."""

import contextlib
import json
from collections.abc import Callable, Iterator
from typing import Any

from ....psr.source import Text
from .nodes import Node, Warnings, text

TEXT_OR_COLOR = "text or color"
"""The type of a member that JSON gives as `#aarrggbb`."""


class ObjectId(Text):
    """A property that refers to another object."""


class Member(Text):
    """A member of a class whose meaning depends on its field, since JSON saves no member's type.

    A whole number may be an object's id, `#aarrggbb` may be text, and what is empty may be unset.
    """


class ListValue(Text):
    """A list property. Its text is the list as a scene file would have it."""

    items: list[Any]
    """Each is a `Text`, a list, or a dict for a class."""


def class_of(node: Node) -> str:
    """Of an object or a tile. Only Tiled 1.9 calls it `class`."""
    return node.get("class") or node.get("type")


def properties_of(node: Node, warn: Warnings, within: str = "") -> dict[str, Text]:
    """A class's members get dotted names."""
    found: dict[str, Text] = {}
    for child in _property_nodes(node):
        name, kind = within + child.get("name").strip(), child.get("type")
        if kind == "class":
            if not any(_property_nodes(child)):
                why = "Tiled saves a class's defaults only in its project file, which is not read"
                warn(child.mark, f"the property '{name}' is empty, since {why}; set a member of it")
            found |= properties_of(child, warn, f"{name}.")
        elif kind == "list":
            found[text(name, child.mark)] = _listed(_value(child, False), text("", child.mark))
        elif (value := _value(child, bool(within))) or within or kind not in ("color", "file"):
            found[text(name, child.mark)] = value
    return found


def converted(value: Any, convert: Callable[[Text], Text]) -> Any:
    """Gives a property's value with each single value in it converted."""
    if isinstance(value, ListValue):
        return _listed(converted(value.items, convert), value)
    if isinstance(value, list):
        return [converted(item, convert) for item in value]
    if isinstance(value, dict):
        return {name: converted(member, convert) for name, member in value.items()}
    return convert(value)


def opacity_last(color: str) -> str:
    """Tiled puts a colour's opacity first, and a scene file puts it last."""
    return f"#{color[3:]}{color[1:3]}" if len(color) == 9 else color


def _property_nodes(holder: Node) -> Iterator[Node]:
    return (child for group in holder.all("properties") for child in group.all("property"))


def _listed(items: list[Any], place: Text) -> ListValue:
    value = ListValue(json.dumps(items, ensure_ascii=False))
    value.mark, value.quoted, value.items = place.mark, True, items
    return value


def _value(node: Node, is_member: bool) -> Any:
    kind, value = node.get("type"), node.get("value", node.words)
    if kind == "list":
        return [_value(item, False) for item in node.all("item")]
    if kind == "class":
        return {member.get("name"): _value(member, True) for member in _property_nodes(node)}
    if kind == "object":
        return text(value, node.mark, ObjectId)
    if is_member and (kind in ("int", TEXT_OR_COLOR) or not value):
        return text(value, node.mark, Member)
    if kind == "color":
        value = opacity_last(value)
    elif kind == "float":  # A million is 1e+06 in XML, and 1000000 in JSON.
        with contextlib.suppress(ValueError):
            value = repr(float(value)).removesuffix(".0")
    return text(value, node.mark)

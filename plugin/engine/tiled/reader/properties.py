"""Custom properties, as text that knows its place."""

import contextlib
import json
from collections.abc import Callable, Iterator
from typing import Any

from ....psr.source import Text
from .nodes import Node, Warnings, text

TEXT_OR_COLOR = "text or color"
"""This stands for the type of a member that JSON gives as `#aarrggbb`."""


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
    """Returns the class of an object or a tile. All but Tiled 1.9 save it as `type`."""
    return node.get("class") or node.get("type")


def properties_of(node: Node, warn: Warnings, prefix: str = "") -> dict[str, Text]:
    """Returns a node's custom properties by name.

    A property that is a class is flattened, and its members are named `property.member`.
    """
    found: dict[str, Text] = {}
    for child in _property_nodes(node):
        name = prefix + child.get("name").strip()
        kind = child.get("type")
        if kind == "class":
            if not any(_property_nodes(child)):
                why = "Tiled saves a class's defaults only in its project file, which is not read"
                warn(child.mark, f"the property '{name}' is empty, since {why}; set a member of it")
            found |= properties_of(child, warn, f"{name}.")
        elif kind == "list":
            items = _value(child, is_member=False)
            found[text(name, child.mark)] = _listed(items, text("", child.mark))
        else:
            value = _value(child, is_member=bool(prefix))
            is_unset = not value and kind in ("color", "file")
            if prefix or not is_unset:
                found[text(name, child.mark)] = value
    return found


def converted(value: Any, convert: Callable[[Text], Text]) -> Any:
    """Returns a property's value with `convert` applied to each single value in it."""
    if isinstance(value, ListValue):
        return _listed(converted(value.items, convert), value)
    if isinstance(value, list):
        return [converted(item, convert) for item in value]
    if isinstance(value, dict):
        return {name: converted(member, convert) for name, member in value.items()}
    return convert(value)


def opacity_last(color: str) -> str:
    """Turns Tiled's `#aarrggbb` into the `#rrggbbaa` of a scene file."""
    return f"#{color[3:]}{color[1:3]}" if len(color) == 9 else color


def _property_nodes(holder: Node) -> Iterator[Node]:
    return (child for group in holder.all("properties") for child in group.all("property"))


def _listed(items: list[Any], place: Text) -> ListValue:
    value = ListValue(json.dumps(items, ensure_ascii=False))
    value.mark = place.mark
    value.quoted = True
    value.items = items
    return value


def _value(node: Node, is_member: bool) -> Any:
    """Returns the value of a property, of a member of a class, or of an item of a list."""
    kind = node.get("type")
    value = node.get("value", node.words)
    if kind == "list":
        return [_value(item, is_member=False) for item in node.all("item")]
    if kind == "class":
        return {
            member.get("name"): _value(member, is_member=True) for member in _property_nodes(node)
        }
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

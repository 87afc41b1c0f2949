"""Custom properties, as text that knows its place."""

import json
from typing import Any

from ....psr.source import Text
from .nodes import Node, text


class ObjectId(Text):
    """A property that refers to another object."""


def class_of(node: Node) -> str:
    """Of an object or a tile. Only Tiled 1.9 calls it `class`."""
    return node.get("class") or node.get("type")


def properties_of(node: Node, within: str = "") -> dict[str, Text]:
    """A class's members get dotted names, and a list is written as in a scene file."""
    found: dict[str, Text] = {}
    for each in (own for group in node.all("properties") for own in group.all("property")):
        name, kind = within + each.get("name").strip(), each.get("type")
        if kind == "class":
            found |= properties_of(each, f"{name}.")
            continue
        value = json.dumps(_value(each), ensure_ascii=False) if kind == "list" else _value(each)
        if value or kind not in ("color", "file"):
            cls = ObjectId if kind == "object" else Text
            found[text(name, each.mark)] = text(value, each.mark, cls)
    return found


def _value(node: Node) -> Any:
    kind, value = node.get("type"), node.get("value", node.words)
    if kind == "list":
        return [_value(item) for item in node.all("item")]
    if kind == "class":
        members = (own for group in node.all("properties") for own in group.all("property"))
        return {member.get("name"): _value(member) for member in members}
    if kind == "color" and len(value) == 9:
        return f"#{value[3:]}{value[1:3]}"  # Tiled puts the opacity first
    return value

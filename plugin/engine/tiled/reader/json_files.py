"""TMJ, TSJ and TJ files as the nodes that their XML twins would give."""

import json
import json.scanner
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from ....ecs.scene import MAX_DEPTH
from ....psr import Problem, SceneError
from ....psr.source import Mark, Place, show
from .nodes import Node, Spot
from .properties import TEXT_OR_COLOR

_NUMBERS = re.compile(r"[\d\s,]*\]")
_COLOR = re.compile(r"#[0-9a-fA-F]{8}")
_TAGS_OF_LISTS = {
    "tilesets": "tileset",
    "objects": "object",
    "layers": "layer",
    "animation": "frame",
    "wangsets": "wangset",
    "colors": "wangcolor",
}
"""For each key that holds a list, this has the tag that XML gives to the items."""
_SINGLES = ("tileset", "object", "objectgroup", "tileoffset", "text")
"""These keys hold one object, for which XML has a tag of the same name."""


class _Object(dict[str, Any]):
    """A JSON object that knows where it starts in its file."""

    mark: Mark


def parse_json(written: str, name: str, tag: str) -> Node:
    """Returns the root node of some JSON, which should hold a `tag`.

    `name` is the file's name. Raises `SceneError`.
    """
    try:
        return _node(tag, _decoded(written, name), Node("", {}, Spot(name, 0, 0)), 0)
    except json.JSONDecodeError as error:
        place = Place(name, error.lineno, error.colno)
        raise SceneError(Problem(f"broken JSON: {error.msg.lower()}", place)) from None
    except RecursionError:
        raise SceneError(Problem("nested too deeply", Place(name))) from None
    except ValueError:
        raise SceneError(Problem("broken JSON: a number is too long", Place(name))) from None


def _decoded(written: str, name: str) -> Any:
    """Decodes JSON, and marks each object with its place.

    It uses the scanner that is written in Python, since only that tells where an object starts.
    """
    breaks = [-1, *(found.start() for found in re.finditer("\n", written))]
    decoder: Any = json.JSONDecoder(object_pairs_hook=_Object)
    parse_object = decoder.parse_object
    parse_array = decoder.parse_array
    quick_decoder = json.JSONDecoder()

    def parse_marked_object(state: tuple[str, int], *rest: Any) -> Any:
        parsed, end = parse_object(state, *rest)
        _, after_brace = state
        line = bisect_left(breaks, after_brace) - 1
        parsed.mark = Spot(name, line, after_brace - breaks[line] - 2)
        return parsed, end

    def parse_array_quickly(state: tuple[str, int], *rest: Any) -> Any:
        # A layer's data is long and holds no objects, so the decoder in C may read it.
        _, after_bracket = state
        if _NUMBERS.match(*state):
            return quick_decoder.raw_decode(written, after_bracket - 1)
        return parse_array(state, *rest)

    decoder.parse_object = parse_marked_object
    decoder.parse_array = parse_array_quickly
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(written)


def _of_type(cls: type, value: Any, what: str, holder: Node) -> Any:
    """Returns a value, or an empty `cls` for an empty one. Raises `SceneError` for a wrong type."""
    if value and not isinstance(value, cls):
        raise holder.error(f"this is not as Tiled saves it: '{what}' is {show(value)}")
    return value or cls()


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _node(tag: str, data: Any, parent: Node, depth: int) -> Node:
    """Returns a JSON object as a node, with all that is inside it."""
    data = _of_type(dict, data, tag, parent)
    values = {
        key: _as_text(value)
        for key, value in data.items()
        if not isinstance(value, dict | list | None)
    }
    node = Node(tag, values, getattr(data, "mark", parent.mark), words=values.get("text", ""))
    if depth > MAX_DEPTH:
        raise node.error(f"nested deeper than the limit of {MAX_DEPTH}")
    if tag == "layer":
        node.tag = values.pop("type", "tilelayer").replace("tilelayer", "layer")
    node.children = [
        _node(part_tag, part, node, depth + 1) for part_tag, part in _parts(node, data)
    ]
    if tag == "chunk":
        _fill_with_cells(node, data.get("data"))
    elif "data" in data or "chunks" in data:
        cells = Node(
            "data", {"encoding": "base64", "compression": node.get("compression")}, node.mark
        )
        chunks = _of_type(list, data.get("chunks"), "chunks", node)
        cells.children = [_node("chunk", chunk, node, depth + 1) for chunk in chunks]
        node.children.append(_fill_with_cells(cells, data.get("data") or ""))
    if properties := list(_properties(data, node)):
        node.children.append(Node("properties", {}, node.mark, properties))
    return node


def _fill_with_cells(node: Node, cells: Any) -> Node:
    """Gives a node its cells, which are Base64 text or a list of gids, and returns the node."""
    if isinstance(cells, str):
        node.words = cells
    else:
        node.gids = _of_type(list, cells, "data", node)
    return node


def _parts(node: Node, data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields the tag and the data of each child that XML would give a node."""
    for key, tag in _TAGS_OF_LISTS.items():
        for item in _of_type(list, data.get(key), key, node):
            yield tag, item
    for tag in _SINGLES:
        if isinstance(data.get(tag), dict):
            yield tag, data[tag]
    for tile in _tiles(node, data):
        yield "tile", tile
    for tag in ("ellipse", "point", "capsule"):
        if data.get(tag):
            yield tag, {}
    for tag in sorted(data.keys() & {"polygon", "polyline"}):
        points = (
            _of_type(dict, point, tag, node) for point in _of_type(list, data[tag], tag, node)
        )
        pairs = (f"{point.get('x', 0)},{point.get('y', 0)}" for point in points)
        yield tag, {"points": " ".join(pairs)}
    if node.get("image"):
        names = {"source": "image", "width": "imagewidth", "trans": "transparentcolor"}
        yield "image", {xml_name: node.get(json_name) for xml_name, json_name in names.items()}


def _tiles(node: Node, data: dict[str, Any]) -> list[Any]:
    """Returns the tiles that a tileset describes.

    Before Tiled 1.2 they were in a mapping by id, and their properties were in another.
    """
    if isinstance(data.get("tiles"), list):
        return list(data["tiles"])
    tiles, properties, types = (
        _of_type(dict, data.get(key), key, node)
        for key in ("tiles", "tileproperties", "tilepropertytypes")
    )
    return [
        _of_type(dict, tiles.get(key), "tiles", node)
        | {"id": key, "properties": properties.get(key), "propertytypes": types.get(key)}
        for key in tiles | properties
    ]


def _properties(data: dict[str, Any], holder: Node) -> Iterator[Node]:
    listed = data.get("properties")
    if isinstance(listed, dict):  # before Tiled 1.2
        types = _of_type(dict, data.get("propertytypes"), "propertytypes", holder)
        listed = [
            {"name": name, "type": types.get(name), "value": value}
            for name, value in listed.items()
        ]
    for item in _of_type(list, listed, "properties", holder):
        yield _property("property", _of_type(dict, item, "properties", holder), holder.mark)


def _property(tag: str, data: dict[str, Any], mark: Mark) -> Node:
    value = data.get("value", "")
    mark = getattr(data, "mark", mark)
    node = Node(
        tag, {"name": _as_text(data.get("name", "")), "type": _as_text(data.get("type"))}, mark
    )
    if isinstance(value, dict):
        members = [
            _property("property", {"name": name, "type": _type_of(member), "value": member}, mark)
            for name, member in value.items()
        ]
        node.values["type"] = "class"
        node.children = [Node("properties", {}, mark, members)]
    elif isinstance(value, list) and data.get("type") == "list":
        node.children = [
            _property("item", _of_type(dict, item, "value", node), mark) for item in value
        ]
    else:
        node.values["value"] = _as_text(value)
    return node


def _type_of(member: Any) -> str:
    """Guesses the type of a class's member from its value, since JSON does not save the type."""
    if isinstance(member, list) and all(isinstance(item, dict) for item in member):
        return "list"
    if isinstance(member, str) and _COLOR.fullmatch(member):
        return TEXT_OR_COLOR
    return {int: "int", float: "float"}.get(type(member), "string")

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
_LISTS = {
    "tilesets": "tileset",
    "objects": "object",
    "layers": "layer",
    "animation": "frame",
    "wangsets": "wangset",
    "colors": "wangcolor",
}
_SINGLES = ("tileset", "object", "objectgroup", "tileoffset", "text")


class _Object(dict[str, Any]):
    mark: Mark


def parse_json(written: str, name: str, tag: str) -> Node:
    """`tag` is what the file should hold. Raises `SceneError`."""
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
    """Only the scanner that is written in Python tells where an object starts."""
    breaks = [-1, *(found.start() for found in re.finditer("\n", written))]
    decoder: Any = json.JSONDecoder(object_pairs_hook=_Object)
    parse_object, parse_array, quick = decoder.parse_object, decoder.parse_array, json.JSONDecoder()

    def marked(state: tuple[str, int], *rest: Any) -> Any:
        made, end = parse_object(state, *rest)
        line = bisect_left(breaks, state[1]) - 1
        made.mark = Spot(name, line, state[1] - breaks[line] - 2)
        return made, end

    def array(state: tuple[str, int], *rest: Any) -> Any:
        if _NUMBERS.match(*state):
            return quick.raw_decode(written, state[1] - 1)
        return parse_array(state, *rest)

    decoder.parse_object, decoder.parse_array = marked, array
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(written)


def _of_type(cls: type, value: Any, what: str, holder: Node) -> Any:
    if value and not isinstance(value, cls):
        raise holder.error(f"this is not as Tiled saves it: '{what}' is {show(value)}")
    return value or cls()


def _words(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _node(tag: str, data: Any, parent: Node, depth: int) -> Node:
    data = _of_type(dict, data, tag, parent)
    values = {k: _words(v) for k, v in data.items() if not isinstance(v, dict | list | None)}
    node = Node(tag, values, getattr(data, "mark", parent.mark), words=values.get("text", ""))
    if depth > MAX_DEPTH:
        raise node.error(f"nested deeper than the limit of {MAX_DEPTH}")
    if tag == "layer":
        node.tag = values.pop("type", "tilelayer").replace("tilelayer", "layer")
    node.children = [_node(*each, node, depth + 1) for each in _parts(node, data)]
    if tag == "chunk":
        _fill(node, data.get("data"))
    elif "data" in data or "chunks" in data:
        cells = Node(
            "data", {"encoding": "base64", "compression": node.get("compression")}, node.mark
        )
        chunks = _of_type(list, data.get("chunks"), "chunks", node)
        cells.children = [_node("chunk", each, node, depth + 1) for each in chunks]
        node.children.append(_fill(cells, data.get("data") or ""))
    if properties := list(_properties(data, node)):
        node.children.append(Node("properties", {}, node.mark, properties))
    return node


def _fill(node: Node, cells: Any) -> Node:
    if isinstance(cells, str):
        node.words = cells
    else:
        node.gids = _of_type(list, cells, "data", node)
    return node


def _parts(node: Node, data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, tag in _LISTS.items():
        yield from ((tag, each) for each in _of_type(list, data.get(key), key, node))
    yield from ((tag, data[tag]) for tag in _SINGLES if isinstance(data.get(tag), dict))
    yield from (("tile", each) for each in _tiles(node, data))
    yield from ((tag, {}) for tag in ("ellipse", "point", "capsule") if data.get(tag))
    for tag in sorted(data.keys() & {"polygon", "polyline"}):
        points = (_of_type(dict, each, tag, node) for each in _of_type(list, data[tag], tag, node))
        yield tag, {"points": " ".join(f"{p.get('x', 0)},{p.get('y', 0)}" for p in points)}
    if node.get("image"):
        names = {"source": "image", "width": "imagewidth", "trans": "transparentcolor"}
        yield "image", {ours: node.get(theirs) for ours, theirs in names.items()}


def _tiles(node: Node, data: dict[str, Any]) -> list[Any]:
    """Before Tiled 1.2 they were in mappings by id, with their properties apart."""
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
        listed = [{"name": k, "type": types.get(k), "value": v} for k, v in listed.items()]
    for each in _of_type(list, listed, "properties", holder):
        yield _property("property", _of_type(dict, each, "properties", holder), holder.mark)


def _property(tag: str, data: dict[str, Any], mark: Mark) -> Node:
    value, mark = data.get("value", ""), getattr(data, "mark", mark)
    node = Node(tag, {"name": _words(data.get("name", "")), "type": _words(data.get("type"))}, mark)
    if isinstance(value, dict):
        members = [
            _property("property", {"name": name, "type": _type_of(member), "value": member}, mark)
            for name, member in value.items()
        ]
        node.values["type"], node.children = "class", [Node("properties", {}, mark, members)]
    elif isinstance(value, list) and data.get("type") == "list":
        node.children = [_property("item", _of_type(dict, v, "value", node), mark) for v in value]
    else:
        node.values["value"] = _words(value)
    return node


def _type_of(member: Any) -> str:
    """A class's members do not say their types, so this tells what their values give away."""
    if isinstance(member, list) and all(isinstance(item, dict) for item in member):
        return "list"
    if isinstance(member, str) and _COLOR.fullmatch(member):
        return TEXT_OR_COLOR
    return {int: "int", float: "float"}.get(type(member), "string")

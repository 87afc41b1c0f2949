"""Tiled's files as XML and as JSON, behind one face, and with the place of each part."""

import json
import json.decoder
import json.scanner
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from pytiled_parser.parsers.json import (
    layer as json_layer,
    tiled_object as json_object,
    tileset as json_tileset,
)
from pytiled_parser.parsers.tmx import (
    layer as xml_layer,
    tiled_object as xml_object,
    tileset as xml_tileset,
)

from ....ecs.scene import MAX_DEPTH, read_text
from ....psr import Problem, SceneError
from ....psr.source import Place

_LAYERS = ("layer", "objectgroup", "imagelayer", "group")


@dataclass
class Mark:
    name: str
    line: int
    column: int


class _Element(ElementTree.Element):
    mark: Mark


class _Object(dict[str, Any]):
    mark: Mark


class Xml:
    layer, tiled_object, tileset = xml_layer, xml_object, xml_tileset

    @staticmethod
    def load(text: str, name: str) -> Any:
        builder, parser = ElementTree.TreeBuilder(_Element), expat.ParserCreate("utf-8")
        open_tags: list[str] = []

        def refusal(message: str) -> SceneError:
            place = Place(name, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)
            return SceneError(Problem(message, place))

        def start(tag: str, attributes: dict[str, str]) -> None:
            element: Any = builder.start(tag, attributes)
            element.mark = Mark(name, parser.CurrentLineNumber - 1, parser.CurrentColumnNumber)
            open_tags.append(tag)
            if len(open_tags) > MAX_DEPTH:
                raise refusal(f"nested deeper than the limit of {MAX_DEPTH}")

        def refuse_entity(*_: object) -> None:
            raise refusal("a map may not declare XML entities")

        parser.StartElementHandler, parser.EntityDeclHandler = start, refuse_entity
        parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
        parser.CharacterDataHandler, parser.buffer_text = builder.data, True
        try:
            parser.Parse(text.encode(), True)
        except expat.ExpatError as error:
            raise refusal(f"broken XML: {expat.ErrorString(error.code)}") from None
        return builder.close()

    @staticmethod
    def values(node: Any) -> dict[str, Any]:
        """Its own, to read or change."""
        values: dict[str, Any] = node.attrib
        return values

    @staticmethod
    def inside(node: Any, kind: str) -> list[Any]:
        return [each for each in node if each.tag in (_LAYERS if kind == "layer" else (kind,))]

    @staticmethod
    def is_blank(layer: Any) -> bool:
        """A layer with no image or no tiles yet, which the parser refuses."""
        if layer.tag == "imagelayer":
            return layer.find("image") is None or not layer.find("image").get("source")
        data = layer.find("data")
        return data is not None and not len(data) and not (data.text or "").strip()

    @staticmethod
    def drop(parent: Any, layer: Any) -> None:
        parent.remove(layer)

    @staticmethod
    def grids(layer: Any) -> Iterator[tuple[dict[str, Any], Any, str]]:
        """The values with its width and height, the data and the compression of each."""
        for data in layer.findall("data"):
            for chunk in data.findall("chunk") or [None]:
                sized, text = (layer, data.text) if chunk is None else (chunk, chunk.text)
                yield sized.attrib, text, data.get("compression", "")

    @classmethod
    def properties(cls, node: Any) -> Iterator[tuple[Any, str, str, Any]]:
        """Each one's node, name, type and value. That of a class is its members, likewise."""
        for each in node.findall("properties/property"):
            kind, value = each.get("type", "string"), each.get("value", each.text or "")
            members = cls.properties(each) if kind == "class" else value
            yield each, each.attrib["name"], kind, members

    @staticmethod
    def replace_properties(node: Any, name: str, value: str) -> None:
        for old in node.findall("properties"):
            node.remove(old)
        new = ElementTree.SubElement(node, "properties")
        ElementTree.SubElement(new, "property", name=name, value=value)


class Json:
    layer, tiled_object, tileset = json_layer, json_object, json_tileset

    @staticmethod
    def load(text: str, name: str) -> Any:
        breaks = [-1, *(at for at, letter in enumerate(text) if letter == "\n")]
        decoder: Any = json.JSONDecoder(object_pairs_hook=_Object)
        parse = decoder.parse_object

        def parse_marked(state: tuple[str, int], *rest: Any) -> Any:
            made, end = parse(state, *rest)
            line = bisect_left(breaks, state[1]) - 1
            made.mark = Mark(name, line, state[1] - breaks[line] - 2)
            return made, end

        decoder.parse_object = parse_marked
        decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
        try:
            return decoder.decode(text)
        except json.JSONDecodeError as error:
            place = Place(name, error.lineno, error.colno)
            raise SceneError(Problem(f"broken JSON: {error.msg.lower()}", place)) from None
        except RecursionError:
            raise SceneError(Problem("nested too deeply", Place(name))) from None

    @staticmethod
    def values(node: Any) -> dict[str, Any]:
        values: dict[str, Any] = node
        return values

    @staticmethod
    def inside(node: Any, kind: str) -> list[Any]:
        lone = node.get("objectgroup" if kind == "layer" else kind)
        return [lone] if isinstance(lone, dict) else list(node.get(f"{kind}s", ()))

    @staticmethod
    def is_blank(layer: Any) -> bool:
        return bool(layer.get("type") == "imagelayer" and not layer.get("image"))

    @staticmethod
    def drop(parent: Any, layer: Any) -> None:
        parent["layers"].remove(layer)

    @staticmethod
    def grids(layer: Any) -> Iterator[tuple[dict[str, Any], Any, str]]:
        for sized in layer.get("chunks", [layer] if "data" in layer else []):
            yield sized, sized["data"], layer.get("compression", "")

    @classmethod
    def properties(cls, node: Any) -> Iterator[tuple[Any, str, str, Any]]:
        for each in node.get("properties", ()):
            yield cls._property(each, each["name"], each.get("type", "string"), each["value"])

    @classmethod
    def _property(cls, node: Any, name: str, kind: str, value: Any) -> tuple[Any, str, str, Any]:
        if isinstance(value, dict):  # whose members do not say their types
            return node, name, "class", [cls._property(node, n, "", v) for n, v in value.items()]
        return node, name, kind, value if isinstance(value, str) else json.dumps(value)

    @staticmethod
    def replace_properties(node: Any, name: str, value: str) -> None:
        node["properties"] = [{"name": name, "type": "string", "value": value}]


Dialect = type[Xml] | type[Json]


def load(path: Path) -> tuple[Dialect, Any]:
    """Raises `SceneError`."""
    text = read_text(path)
    dialect: Dialect = Xml if text.lstrip().startswith("<") else Json
    return dialect, dialect.load(text, str(path))

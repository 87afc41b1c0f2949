"""Opens one of Tiled's files, as XML or as JSON, whatever its name ends in."""

import json
from pathlib import Path
from typing import Any
from xml.parsers import expat

from ....ecs.scene import MAX_DEPTH, read_text
from ....psr import Problem, SceneError
from ....psr.source import Place
from .json_files import parse_json
from .nodes import Node, Spot

_NOT_READ = {
    "ldtk": "LDtk files are not read; have LDtk export Tiled maps, and load one of those",
    "world": "Tiled's world files are not read; load one of the maps that this one lists",
    "project": "Tiled's project files are not read; load one of the project's maps",
}
_TELLING_KEYS = {
    "map": ({"tilewidth", "layers"},),
    "tileset": ({"tilewidth", "tilecount"},),
    "template": ({"type", "object"},),
    "ldtk": ({"__header__"}, {"jsonVersion"}, {"layerInstances"}),
    "project": ({"folders", "extensionsPath"},),
}
"""The top of such a JSON file has one of these sets of keys."""


def load(path: Path, tag: str) -> Node:
    """Returns the root of a file that should hold a `map`, a `tileset` or a `template`.

    `tag` says which. Raises `SceneError`.
    """
    written = read_text(path)
    is_xml = written.lstrip().startswith("<")
    if is_xml:
        root = parse_xml(written, str(path))
        found = root.tag
    else:
        root = parse_json(written, str(path), tag)
        found = _json_kind(written) or tag
        if found in _NOT_READ:
            raise root.error(_NOT_READ[found])
    if found != tag:
        raise root.error(f"expected a Tiled {tag}, got <{found}>")
    return root


def is_scene(path: Path) -> bool:
    """Returns whether a file is a scene, and not an editor's. Raises `SceneError` if unreadable."""
    written = read_text(path)
    return not (written.lstrip().startswith("<") or _json_kind(written))


def ldtk_refusal(path: Path) -> SceneError:
    """Makes the error for a file whose name says that it is LDtk's."""
    return SceneError(Problem(_NOT_READ["ldtk"], Place(str(path))))


def _json_kind(written: str) -> str | None:
    """Tells which of the editors' files some JSON is, if any."""
    try:
        top: Any = json.loads(written)
    except (ValueError, RecursionError):
        # A broken map is still taken for a map, so that its error is that of JSON and not of YAML.
        return "map" if '"tilewidth"' in written and '"tilesets"' in written else None
    if not isinstance(top, dict):
        return None
    for kind, key_sets in _TELLING_KEYS.items():
        if any(top.keys() >= keys for keys in key_sets):
            return kind
    maps = top.get("maps", top.get("patterns"))
    # A scene may have a section called `maps` too, but that would be a mapping and not a list.
    return "world" if isinstance(maps, list) or top.get("type") == "world" else None


def parse_xml(written: str, name: str) -> Node:
    """Returns the root node of some XML. `name` is the file's name. Raises `SceneError`."""
    parser = expat.ParserCreate("utf-8")
    document = Node("", {}, Spot(name, 0, 0))
    opened: list[tuple[Node, list[str]]] = [(document, [])]  # each with its text so far

    def node_here(tag: str, values: dict[str, str]) -> Node:
        spot = Spot(name, parser.CurrentLineNumber - 1, parser.CurrentColumnNumber)
        return Node(tag, values, spot)

    def start(tag: str, values: dict[str, str]) -> None:
        parent, _ = opened[-1]
        if tag == "tile" and parent.tag in ("data", "chunk"):  # too many for a node each
            node = parent
            parent.gids = parent.gids or []
            parent.gids.append(values.get("gid") or 0)
        else:
            node = node_here(tag, values)
            parent.children.append(node)
        if len(opened) > MAX_DEPTH:
            raise node.error(f"nested deeper than the limit of {MAX_DEPTH}")
        opened.append((node, []))

    def end(_: str) -> None:
        node, words = opened.pop()
        node.words = "".join(words)

    def add_words(words: str) -> None:
        _, words_so_far = opened[-1]
        words_so_far.append(words)

    def refuse_entity(*_: object) -> None:
        raise node_here("", {}).error("a map may not declare XML entities")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = add_words
    parser.EntityDeclHandler = refuse_entity
    parser.buffer_text = True
    parser.specified_attributes = True  # a declared default would be copied to every element
    try:
        parser.Parse(written.encode(errors="replace"), True)
    except expat.ExpatError as error:
        raise node_here("", {}).error(f"broken XML: {expat.ErrorString(error.code)}") from None
    return document.children[0]

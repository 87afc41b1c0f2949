"""Opens one of Tiled's files, as XML or as JSON, whatever its name ends in."""

import json
from pathlib import Path
from typing import Any

from ....ecs.scene import read_text
from ....psr import Problem, SceneError
from ....psr.source import Place
from .json_files import parse_json
from .nodes import Node
from .xml_files import parse_xml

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
    """`tag` is `map`, `tileset` or `template`. Raises `SceneError`."""
    written = read_text(path)
    is_xml = written.lstrip().startswith("<")
    root = parse_xml(written, str(path)) if is_xml else parse_json(written, str(path), tag)
    found = root.tag if is_xml else _json_kind(written) or tag
    if found in _NOT_READ and not is_xml:
        raise root.error(_NOT_READ[found])
    if found != tag:
        raise root.error(f"expected a Tiled {tag}, got <{found}>")
    return root


def is_scene(path: Path) -> bool:
    """Whether a file is not an editor's. Raises `SceneError` if it is unreadable."""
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
        return "map" if '"tilewidth"' in written and '"tilesets"' in written else None
    if not isinstance(top, dict):
        return None
    for kind, key_sets in _TELLING_KEYS.items():
        if any(top.keys() >= keys for keys in key_sets):
            return kind
    maps = top.get("maps", top.get("patterns"))
    # A section of a scene is a mapping, so this is no scene whose game has added one.
    return "world" if isinstance(maps, list) or top.get("type") == "world" else None

"""Opens one of Tiled's files, as XML or as JSON, whatever its name ends in."""

import json
from pathlib import Path

from ....ecs.scene import read_text
from .json_files import parse_json
from .nodes import Node
from .xml_files import parse_xml


def load(path: Path, tag: str) -> Node:
    """`tag` is `map`, `tileset` or `template`. Raises `SceneError`."""
    written = read_text(path)
    is_xml = written.lstrip().startswith("<")
    root = parse_xml(written, str(path)) if is_xml else parse_json(written, str(path), tag)
    if root.tag != tag:
        raise root.error(f"expected a Tiled {tag}, got <{root.tag}>")
    return root


def is_map(path: Path) -> bool:
    """For an ending that a scene file may have too. Raises `SceneError` if it is unreadable."""
    written = read_text(path)
    if written.lstrip().startswith("<") or '"tilewidth"' not in written:
        return written.lstrip().startswith("<")
    try:
        top = json.loads(written)
    except (ValueError, RecursionError):
        return '"tilesets"' in written
    return isinstance(top, dict) and top.keys() >= {"tilewidth", "layers"}

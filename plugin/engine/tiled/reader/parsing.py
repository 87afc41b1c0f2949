"""Reads a map through pytiled-parser, which is handed one layer or tileset at a time.

Its own handling of templates loses an instance's overrides, and of properties their types, so
those two are taken out beforehand and kept here as `Notes`.
"""

import base64
import contextlib
import copy
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytiled_parser import Tileset
from pytiled_parser.tiled_object import Rectangle, Tile as TileObject, TiledObject

from ....ecs import LARGEST
from ....ecs.catalog import Sources
from ....psr import Problem, SceneError
from ....psr.errors import LimitError
from ....psr.source import Place, Text, show
from .dialects import Dialect, Json, Mark, Xml, load
from .properties import flattened, text

MAX_CELLS = 4_000_000
"""In all of a map's tile layers."""
_KEY = "notes"
_OBJECT_DEFAULTS = {"id": 0, "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "name": ""}
_NUMBERS = {"x", "y", "width", "height", "rotation", "opacity", "offsetx", "offsety"}
_OVERRIDABLE = {
    "name": "name",
    "type": "class_",
    "class": "class_",
    "width": "size",
    "height": "size",
    "rotation": "rotation",
    "visible": "visible",
}


@dataclass
class Notes:
    mark: Mark
    properties: dict[str, Text]
    given: frozenset[str]
    """The attributes that the file has for it."""
    template: Path | None = None


@dataclass
class Placed:
    """An object with its template applied."""

    own: TiledObject
    notes: Notes
    tilesets: dict[int, Tileset]
    """By their first ids, as its `gid` counts."""


class ParsedMap:
    def __init__(self, path: Path, sources: Sources) -> None:
        """Raises `SceneError`."""
        self.path = path
        self._sources = sources
        self._notes: list[Notes] = []
        self._templates: dict[Path, Placed] = {}
        self._cells = 0
        dialect, root = load(path)
        with reading(path, root):
            values = dialect.values(root)
            if values["orientation"] != "orthogonal":
                message = f"only orthogonal maps are read, and this one is {values['orientation']}"
                raise SceneError.at(text("", root.mark), message)
            self.tile_size = int(values["tilewidth"]), int(values["tileheight"])
            self.height = int(values["height"]) * self.tile_size[1]
            self.render_order = str(values.get("renderorder", "right-down"))
            self.properties = flattened(dialect.properties(root))
            self.tilesets = self._tilesets(dialect, root, path.parent)
            self._annotate_layers(dialect, root, path.parent)
            self.layers = []
            for layer in dialect.inside(root, "layer"):
                with reading(path, layer):
                    self.layers.append(dialect.layer.parse(layer, "utf-8", path.parent))

    def notes(self, parsed: Any) -> Notes:
        """Of a layer, an object or a tile."""
        return self._notes[int(parsed.properties[_KEY])]

    def _annotate(self, dialect: Dialect, node: Any) -> Notes:
        _check_numbers(node, dialect)
        notes = Notes(
            node.mark, flattened(dialect.properties(node)), frozenset(dialect.values(node))
        )
        dialect.replace_properties(node, _KEY, str(len(self._notes)))
        self._notes.append(notes)
        return notes

    def _annotate_layers(self, dialect: Dialect, parent: Any, folder: Path) -> None:
        for layer in dialect.inside(parent, "layer"):
            if dialect.is_blank(layer):
                dialect.drop(parent, layer)
                continue
            self._annotate(dialect, layer)
            for name in ("offsetx", "offsety"):
                dialect.values(layer).setdefault(name, 0)
            for grid in dialect.grids(layer):
                self._check_grid(text("", layer.mark), *grid)
            for each in dialect.inside(layer, "object"):
                self._annotate_object(dialect, each, folder)
            self._annotate_layers(dialect, layer, folder)

    def _check_grid(self, where: Text, sized: dict[str, Any], data: Any, compression: str) -> None:
        cells = int(sized["width"]) * int(sized["height"])
        self._cells += abs(cells)
        if self._cells > MAX_CELLS:
            raise LimitError.at(where, f"the map has more cells than the limit of {MAX_CELLS:,}")
        if compression == "zstd" or (isinstance(data, str) and not data.strip()):
            raise SceneError.at(where, "in Map Properties, set the layer format to CSV or zlib")
        if compression:
            unpacked = zlib.decompressobj(47).decompress(base64.b64decode(data), abs(cells) * 4 + 1)
            if len(unpacked) != cells * 4:
                raise SceneError.at(where, "the layer's data does not fit its size")

    def _annotate_object(self, dialect: Dialect, node: Any, folder: Path) -> None:
        notes, values = self._annotate(dialect, node), dialect.values(node)
        if "template" in values:
            notes.template = self._sources.find(folder, text(values.pop("template"), node.mark))
        for name, default in (_OBJECT_DEFAULTS | {"visible": dialect is Json or 1}).items():
            values.setdefault(name, default)

    def _tilesets(self, dialect: Dialect, root: Any, folder: Path) -> dict[int, Tileset]:
        found = {}
        for node in dialect.inside(root, "tileset"):
            values, own, home = dialect.values(node), dialect, folder
            if "source" in values:
                path = self._sources.find(folder, text(values["source"], node.mark))
                (own, node), home = load(path), path.parent
            with reading(Path(node.mark.name), node):
                for tile in own.inside(node, "tile"):
                    self._annotate(own, tile)
                    self._annotate_layers(own, tile, home)
                first = int(values["firstgid"])
                found[first] = own.tileset.parse(node, first, "utf-8", home)
        return found

    def placed(self, own: TiledObject) -> Placed:
        """Raises `SceneError`."""
        notes = self.notes(own)
        if notes.template is None:
            return Placed(own, notes, self.tilesets)
        template = self._template(notes.template)
        has_own_form = not isinstance(own, Rectangle)
        merged = copy.copy(own if has_own_form else template.own)
        merged.id, merged.coordinates = own.id, own.coordinates
        for field in set(_OVERRIDABLE.values()):
            is_given = any(_OVERRIDABLE.get(name) == field for name in notes.given)
            setattr(merged, field, getattr(own if is_given else template.own, field))
        properties = template.notes.properties | notes.properties
        tilesets = self.tilesets if isinstance(own, TileObject) else template.tilesets
        return Placed(merged, Notes(notes.mark, properties, notes.given), tilesets)

    def _template(self, path: Path) -> Placed:
        if path not in self._templates:
            dialect, root = load(path)
            with reading(path, root):
                (node,) = dialect.inside(root, "object")
                self._annotate_object(dialect, node, path.parent)
                own = dialect.tiled_object.parse(node, "utf-8")
                tilesets = self._tilesets(dialect, root, path.parent)
            self._templates[path] = Placed(own, self.notes(own), tilesets)
        return self._templates[path]


def _check_numbers(node: Any, dialect: Dialect) -> None:
    """The parser passes JSON's values on as they are, and takes `nan` for a number."""
    for name, value in dialect.values(node).items():
        if name in _NUMBERS and not (
            (dialect is Xml or type(value) in (int, float)) and abs(float(value)) <= LARGEST
        ):
            raise SceneError.at(text("", node.mark), f"'{name}' is a number, not {show(value)}")


@contextlib.contextmanager
def reading(path: Path, node: Any) -> Iterator[None]:
    """The parser trusts its input, so that anything else leads to whatever Python raises."""
    try:
        yield
    except SceneError:
        raise
    except Exception as error:
        mark = getattr(node, "mark", Mark(str(path), 0, 0))
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        place = Place(mark.name, mark.line + 1, mark.column + 1)
        raise SceneError(Problem(f"this is not as Tiled saves it: {cause}", place)) from None

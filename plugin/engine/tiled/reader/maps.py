"""A map as a flat list of layers, with its groups and its templates applied."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ....ecs.catalog import Sources
from ....psr import SceneError, Vec2
from ....psr.errors import within
from ....psr.source import Mark, Text, show
from ....systems.images import Images
from .cells import CellReader
from .files import load
from .nodes import Node, Warnings, text
from .properties import class_of, properties_of
from .tilesets import MissingTileset, Picture, Tile, Tileset, picture_of

_ID_BITS = 0x0FFFFFFF
"""These bits of a gid are the tile's number, and the others are its flips."""
_FORMS = ("ellipse", "capsule", "point", "polygon", "polyline", "text")
_LAYERS = ("layer", "objectgroup", "imagelayer")
_BESIDE_LAYERS = ("properties", "tileset", "editorsettings")
_Tilesets = dict[int, Tileset | MissingTileset]
"""It has each tileset by the gid of its first tile."""


@dataclass
class MapObject:
    """An object in an object layer, or one of a tile's collision shapes."""

    node: Node
    """It has the object's attributes, over those of its template."""
    form: Node
    """This part says what the object is, such as `<ellipse>`. A rectangle's has no tag."""
    properties: dict[str, Text]
    tilesets: _Tilesets
    """Its `gid` refers to these, which are the map's or its template's."""

    @property
    def class_(self) -> str:
        """Its class, or an empty string."""
        return class_of(self.node)

    @property
    def position(self) -> Vec2:
        """Its origin, in pixels."""
        return self.node.pair("x", "y")

    @property
    def size(self) -> Vec2:
        """Its width and height, in pixels."""
        return self.node.pair("width", "height")

    @property
    def rotation(self) -> float:
        """Its clockwise rotation about its origin, in degrees."""
        return self.node.number("rotation")

    @property
    def gid(self) -> int:
        """The tile that it shows with that tile's flips, or 0 if it is no tile."""
        return self.node.whole("gid", least=-(2**31)) & 0xFFFFFFFF

    @property
    def points(self) -> list[Vec2]:
        """The corners of a polygon or a polyline, measured from its origin."""
        points = []
        for pair in self.form.get("points").split():
            x, _, y = pair.partition(",")
            points.append(Vec2(self.form.as_number("points", x), self.form.as_number("points", y)))
        return points


@dataclass
class Layer:
    """A layer, with what the groups around it add."""

    node: Node
    offset: Vec2 = Vec2()
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    visible: bool = True
    parallax: Vec2 = Vec2(1, 1)
    class_: Text | None = None
    properties: dict[str, Text] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    """These are the names of its groups, and then its own."""
    depth: int = 0
    """This is its `sprite.layer`. The map's last object layer has 0."""
    objects: list[MapObject] = field(default_factory=list)
    """They are in the order in which they are drawn."""
    cells: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """This has the column and row of each tile, and `gids` has its gid."""
    gids: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))


class Map:
    """A Tiled map that has been read, with its tilesets and its templates."""

    def __init__(self, path: Path, sources: Sources, images: Images) -> None:
        """Raises `SceneError`."""
        self.warn = Warnings()
        self._sources = sources
        self._images = images
        self._cells = CellReader()
        self._sizes: dict[tuple[Path, str], tuple[int, int]] = {}
        self._tileset_files: dict[Path, Tileset] = {}
        self._templates: dict[tuple[Path, str], MapObject] = {}
        self.node = root = load(path, "map")
        orientation = root.get("orientation", "orthogonal")
        if orientation != "orthogonal":
            raise root.error(f"only orthogonal maps are read, and this one is {orientation}")
        self.cell = Vec2(root.whole("tilewidth", None, 1), root.whole("tileheight", None, 1))
        """This is the size of one cell, in pixels."""
        self.size = Vec2(root.whole("width") * self.cell.x, root.whole("height") * self.cell.y)
        self.properties = properties_of(root, self.warn)
        self.tilesets = self._tilesets(root)
        self.layers = list(self._layers(Layer(root)))
        self._set_depths()

    def _set_depths(self) -> None:
        """Numbers the layers so that the last object layer has 0, as a spawned sprite does."""
        is_objects = [layer.node.tag == "objectgroup" for layer in self.layers]
        zero = max(np.flatnonzero(is_objects).tolist(), default=len(self.layers))
        for index, layer in enumerate(self.layers):
            layer.depth = index - zero

    def tile(self, gid: int, tilesets: _Tilesets, user: Mark) -> Tile | None:
        """Returns the tile with a gid, or None for gid 0 or, with a warning, one that cannot be
        drawn.

        `user` is the place that uses the tile. Raises `SceneError`.
        """
        gid &= _ID_BITS
        if not gid:
            return None
        first = max((start for start in tilesets if start <= gid), default=None)
        if first is None:
            raise SceneError.at(text("", user), f"no tileset has the tile {gid}")
        return tilesets[first].tile(gid - first, user)

    def picture(self, image: Node) -> Picture | None:
        """Returns the picture of an `<image>`, or warns and returns None. Raises `SceneError`."""
        return picture_of(image, self._measure, self.warn)

    def _measure(self, folder: Path, file: Text) -> tuple[int, int]:
        """Returns the width and height of an image file."""
        if (folder, file) not in self._sizes:
            path = self._sources.find(folder, file)
            with within("image", file):
                height, width, _ = self._images.pixels(path.name, path.parent).rgba.shape
            self._sizes[folder, file] = width, height
        return self._sizes[folder, file]

    def _tilesets(self, root: Node) -> _Tilesets:
        return {node.whole("firstgid", 1): self._tileset(node) for node in root.all("tileset")}

    def _tileset(self, node: Node) -> Tileset | MissingTileset:
        if not node.get("source"):
            return Tileset(node, self._measure, self.warn)
        try:
            path = self._sources.find(node.folder, text(node.get("source"), node.mark))
        except SceneError as error:
            return MissingTileset(error)
        if path not in self._tileset_files:
            self._tileset_files[path] = Tileset(load(path, "tileset"), self._measure, self.warn)
        return self._tileset_files[path]

    def _layers(self, outer: Layer) -> Iterator[Layer]:
        """Yields the layers in a map or a group from back to front, with inner groups flattened."""
        for node in outer.node.children:
            if node.tag == "group":
                yield from self._layers(self._layer_within(outer, node))
            elif node.tag not in _LAYERS:
                if node.tag not in _BESIDE_LAYERS:
                    message = f"a layer of the kind {show(node.tag)} is not read"
                    self.warn(node.mark, f"{message}; use a tile, object or image layer")
            elif _is_blank(node):
                if node.tag == "imagelayer":
                    self.warn.of_unread(node, "an image layer with no image", "choose its image")
            else:
                layer = self._layer_within(outer, node)
                layer.cells, layer.gids = self._cells.read(node)
                layer.objects = [self.object(child) for child in node.all("object")]
                if node.get("draworder") != "index":
                    layer.objects.sort(key=lambda map_object: map_object.position.y)
                yield layer

    def _layer_within(self, outer: Layer, node: Node) -> Layer:
        """Returns a layer or a group with all that it inherits from the group around it."""
        if node.get("mode", "normal") != "normal":
            message = f"the blend mode {show(node.get('mode'))} is drawn as normal"
            self.warn(node.mark, f"{message}; use the layer's tint and opacity instead")
        if node.tag == "layer" and any(node.pair("x", "y")):
            self.warn(node.mark, "a tile layer's x and y are not read; give it an offset instead")
        offset = node.pair("offsetx", "offsety")
        if node.tag == "imagelayer" and "offsetx" not in node.values:  # before Tiled 0.15
            offset += node.pair("x", "y")
        opacity = node.number("opacity", 1)
        tint = np.divide(node.color("tintcolor") or (255,) * 4, 255) * (1, 1, 1, opacity)
        x, y = node.pair("parallaxx", "parallaxy", 1)
        return Layer(
            node,
            outer.offset + offset,
            tuple(tint * outer.tint),
            outer.visible and node.flag("visible", True),
            Vec2(x * outer.parallax.x, y * outer.parallax.y),
            text(node.get("class"), node.mark) or outer.class_,
            outer.properties | properties_of(node, self.warn),
            (*outer.names, node.get("name")),
        )

    def object(self, node: Node) -> MapObject:
        """Returns the object that a node describes, with its template applied.

        Raises `SceneError`.
        """
        instance = self._plain_object(node, self.tilesets)
        if not node.get("template"):
            return instance
        template = self._template(node)
        left_out = {"id", "x", "y"}
        if node.values.keys() & {"type", "class"}:
            left_out |= {"type", "class"}
        if instance.form.tag:  # a form of its own replaces the template's tile
            left_out.add("gid")
        values = {
            name: value for name, value in template.node.values.items() if name not in left_out
        }
        return MapObject(
            Node(node.tag, values | node.values, node.mark),
            instance.form if instance.form.tag or instance.gid else template.form,
            template.properties | instance.properties,
            instance.tilesets if "gid" in node.values else template.tilesets,
        )

    def _template(self, user: Node) -> MapObject:
        key = user.folder, text(user.get("template"), user.mark)
        if key not in self._templates:
            root = load(self._sources.find(*key), "template")
            node = root.first("object")
            if node is None:
                raise root.error("this is not as Tiled saves it: it has no 'object'")
            self._templates[key] = self._plain_object(node, self._tilesets(root))
        return self._templates[key]

    def _plain_object(self, node: Node, tilesets: _Tilesets) -> MapObject:
        """Returns an object without looking at its template."""
        form = node.first(*_FORMS) or Node("", {}, node.mark)
        return MapObject(node, form, properties_of(node, self.warn), tilesets)


def _is_blank(layer: Node) -> bool:
    """Returns whether a layer has no image or no tiles yet. Such a layer is left out."""
    if layer.tag == "imagelayer":
        image = layer.first("image")
        return image is None or not (image.get("source") or image.children)
    data = layer.first("data")
    return data is not None and data.gids is None and not (data.children or data.words.strip())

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
_FORMS = ("ellipse", "capsule", "point", "polygon", "polyline", "text")
_LAYERS = ("layer", "objectgroup", "imagelayer")
_BESIDE_LAYERS = ("properties", "tileset", "editorsettings")
_Tilesets = dict[int, Tileset | MissingTileset]
"""By their first ids."""


@dataclass
class MapObject:
    node: Node
    """Its attributes, over those of its template."""
    form: Node
    """The part that says what it is, such as `<ellipse>`. A rectangle's has no tag."""
    properties: dict[str, Text]
    tilesets: _Tilesets
    """Those that its `gid` counts in."""

    @property
    def class_(self) -> str:
        return class_of(self.node)

    @property
    def position(self) -> Vec2:
        return self.node.pair("x", "y")

    @property
    def size(self) -> Vec2:
        return self.node.pair("width", "height")

    @property
    def rotation(self) -> float:
        return self.node.number("rotation")

    @property
    def gid(self) -> int:
        return self.node.whole("gid", least=-(2**31)) & 0xFFFFFFFF

    @property
    def points(self) -> list[Vec2]:
        pairs = (each.partition(",")[::2] for each in self.form.get("points").split())
        return [Vec2(*(self.form.as_number("points", own) for own in pair)) for pair in pairs]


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
    """Those of its groups, and its own."""
    depth: int = 0
    """Its `sprite.layer`."""
    objects: list[MapObject] = field(default_factory=list)
    """In the order of drawing."""
    cells: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """The column and row of each tile."""
    gids: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))


class Map:
    def __init__(self, path: Path, sources: Sources, images: Images) -> None:
        """Raises `SceneError`."""
        self.warn = Warnings()
        self._sources, self._images = sources, images
        self._cells = CellReader()
        self._sizes: dict[tuple[Path, str], tuple[int, int]] = {}
        self._tileset_files: dict[Path, Tileset] = {}
        self._templates: dict[tuple[Path, str], MapObject] = {}
        self.node = root = load(path, "map")
        if (orientation := root.get("orientation", "orthogonal")) != "orthogonal":
            raise root.error(f"only orthogonal maps are read, and this one is {orientation}")
        self.cell = Vec2(root.whole("tilewidth", None, 1), root.whole("tileheight", None, 1))
        self.size = Vec2(root.whole("width") * self.cell.x, root.whole("height") * self.cell.y)
        self.properties = properties_of(root, self.warn)
        self.tilesets = self._tilesets(root)
        self.layers = list(self._layers(Layer(root)))
        fronts = [at for at, layer in enumerate(self.layers) if layer.node.tag == "objectgroup"]
        front = max(fronts, default=len(self.layers))
        for at, layer in enumerate(self.layers):
            layer.depth = at - front

    def tile(self, gid: int, tilesets: _Tilesets, user: Mark) -> Tile | None:
        """None, after a warning, for one that cannot be drawn. Raises `SceneError`."""
        if not (gid := gid & _ID_BITS):
            return None
        first = max((each for each in tilesets if each <= gid), default=None)
        if first is None:
            raise SceneError.at(text("", user), f"no tileset has the tile {gid}")
        return tilesets[first].tile(gid - first, user)

    def picture(self, image: Node) -> Picture | None:
        """Likewise."""
        return picture_of(image, self._measure, self.warn)

    def _measure(self, folder: Path, file: Text) -> tuple[int, int]:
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
        for node in outer.node.children:
            if node.tag == "group":
                yield from self._layers(self._within(outer, node))
            elif node.tag not in _LAYERS:
                if node.tag not in _BESIDE_LAYERS:
                    message = f"a layer of the kind {show(node.tag)} is not read"
                    self.warn(node.mark, f"{message}; use a tile, object or image layer")
            elif _is_blank(node):
                if node.tag == "imagelayer":
                    self.warn.of_unread(node, "an image layer with no image", "choose its image")
            else:
                layer = self._within(outer, node)
                layer.cells, layer.gids = self._cells.read(node)
                layer.objects = [self.object(each) for each in node.all("object")]
                if node.get("draworder") != "index":
                    layer.objects.sort(key=lambda each: each.position.y)
                yield layer

    def _within(self, outer: Layer, node: Node) -> Layer:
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
        """Raises `SceneError`."""
        own = self._plain_object(node, self.tilesets)
        if not node.get("template"):
            return own
        template = self._template(node)
        left_out = {"id", "x", "y"}
        if node.values.keys() & {"type", "class"}:
            left_out |= {"type", "class"}
        if own.form.tag:
            left_out.add("gid")
        values = {k: value for k, value in template.node.values.items() if k not in left_out}
        return MapObject(
            Node(node.tag, values | node.values, node.mark),
            own.form if own.form.tag or own.gid else template.form,
            template.properties | own.properties,
            own.tilesets if "gid" in node.values else template.tilesets,
        )

    def _template(self, user: Node) -> MapObject:
        key = user.folder, text(user.get("template"), user.mark)
        if key not in self._templates:
            root = load(self._sources.find(*key), "template")
            if (node := root.first("object")) is None:
                raise root.error("this is not as Tiled saves it: it has no 'object'")
            self._templates[key] = self._plain_object(node, self._tilesets(root))
        return self._templates[key]

    def _plain_object(self, node: Node, tilesets: _Tilesets) -> MapObject:
        form = node.first(*_FORMS) or Node("", {}, node.mark)
        return MapObject(node, form, properties_of(node, self.warn), tilesets)


def _is_blank(layer: Node) -> bool:
    """With no image or no tiles yet. It becomes no entity, and takes no place in the order."""
    if layer.tag == "imagelayer":
        image = layer.first("image")
        return image is None or not (image.get("source") or image.children)
    data = layer.first("data")
    return data is not None and data.gids is None and not (data.children or data.words.strip())

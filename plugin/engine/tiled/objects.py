"""Each of a map's objects as an entity."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...ecs.scene import as_mapping, as_names
from ...psr import Vec2
from ...systems.geometry import moved
from ...systems.images.tile_image import TRANSPOSE
from .figures import as_placed, collider_of, flags_of, outline
from .looks import sprite_clip, sprite_of
from .reader import Layer, MapObject, Tile, Warnings
from .translator import STATIC, Translator, as_flag

# These two give our font's sizes for a `pixelsize` of 1. To measure the font instead would make
# the scene depend on pygame's version.
_LINE_HEIGHT = 1.3
_LETTER_WIDTH = 0.45
_MOST_LETTERS = 2000
_TALLEST_LINE = 500
_FARTHEST_TEXT_OFFSET = 1e5
_STYLES = ("fontfamily", "bold", "italic", "underline", "strikeout")
# Each alignment has a fraction of the object's size, and its part of a word such as `topleft`.
_HORIZONTAL_ALIGNMENTS = {"center": (0.5, ""), "right": (1, "right")}
_VERTICAL_ALIGNMENTS = {"center": (0.5, ""), "bottom": (1, "bottom")}


class PlacedObject:
    """Works out the entity for one object of a map."""

    def __init__(self, translator: Translator, layer: Layer, map_object: MapObject) -> None:
        """Raises `SceneError`."""
        self._translator = translator
        self._layer = layer
        self._object = map_object
        node = map_object.node
        self._mark = node.mark
        self._is_visible = layer.visible and node.flag("visible", True)
        self._tint = (*layer.tint[:3], layer.tint[3] * node.number("opacity", 1))
        self._flags = flags_of(map_object.gid) & ~TRANSPOSE
        translator.unused.use(layer.class_, layer.properties)
        self._tile = translator.map.tile(map_object.gid, map_object.tilesets, node.mark)

    def entity(self) -> dict[str, Any]:
        """Returns the keys of the object's entity. Raises `SceneError`."""
        translator = self._translator
        layer = self._layer
        tile = self._tile
        class_ = self._object.class_
        properties = self._object.properties
        if tile:
            translator.unused.use(tile.class_, tile.properties)
            class_ = class_ or tile.class_
            properties = tile.properties | properties
        properties = layer.properties | properties
        base = self._base_keys()
        is_wall = bool(
            "shape" in base
            and translator.is_named_solid(layer)
            and not translator.is_prefab(class_)
            and as_flag(properties.get("solid")) is not False
        )
        if is_wall:
            base |= STATIC
        written, expanded = translator.read_keys(
            class_ or layer.class_, properties, self._mark, base
        )
        inherits_shape = "shape" in expanded and "shape" not in written
        if tile and "destructible" in expanded and inherits_shape:
            # A tile breaks as it is drawn, and not in its prefab's shape.
            written["remove"] = ["shape", *as_names(written.get("remove"))]
        self._settle_sprite(base, expanded, is_wall)
        if tile:
            base |= animation(translator, tile, self._flags, written, expanded)
        return translator.merged(base, written)

    def _base_keys(self) -> dict[str, Any]:
        """Returns the keys that come from the object's form and place, without its properties."""
        translator = self._translator
        map_object = self._object
        middle = Vec2()  # from the object's origin, before the object is rotated
        base: dict[str, Any] = {}
        if self._tile:
            middle, base = self._tile_keys(self._tile)
        elif map_object.form.tag == "text":
            fields = _text_fields(translator, map_object, self._tint)
            looks = {"layer": self._layer.depth, "visible": self._is_visible}
            base[translator.stock_name("text")] = fields | looks
        elif not map_object.gid:
            middle, base = _figure_keys(translator, map_object)
        point = self._layer.offset + map_object.position + middle.rotated(map_object.rotation)
        base["transform"] = translator.transform(point, map_object.rotation)
        return base | translator.parallax(self._layer)

    def _tile_keys(self, tile: Tile) -> tuple[Vec2, dict[str, Any]]:
        """Returns the middle of a tile object, and the keys for its sprite and its shape."""
        width, height = self._object.size
        size = Vec2(abs(width) or tile.picture.size.x, abs(height) or tile.picture.size.y)
        scale = tile.scale_in(size)
        middle = (0.5 - np.array(tile.alignment)) * size + np.multiply(tile.offset, scale)
        keys = tile_entity(self._translator, tile, self._flags, scale, self._tint)
        return Vec2(*middle.tolist()), keys

    def _settle_sprite(
        self, base: dict[str, Any], expanded: Mapping[str, Any], is_wall: bool
    ) -> None:
        """Hides the entity if it is only a marker, and puts its sprite on the right layer."""
        translator = self._translator
        depth = self._layer.depth
        given_sprite = expanded.get("sprite")
        # `pixel_art` is given to whole layers, and does not ask for their markers to be drawn.
        has_sprite = bool(self._tile) or (
            "sprite" in expanded and list(as_mapping(given_sprite)) != ["pixel_art"]
        )
        solid_keys = ("body", "destructible", translator.stock_name("mover"))
        is_solid = not expanded.keys().isdisjoint(solid_keys)
        is_drawn = has_sprite or (is_solid and not is_wall)  # tiles show where a wall is
        is_figure = not self._object.gid and self._object.form.tag != "text"
        if self._is_visible and is_drawn and is_figure and min(self._tint) < 1:
            message = "opacity and tint count only for tiles, images and text"
            translator.map.warn(self._mark, f"{message}; give this object a `sprite.tint` instead")
        is_marker = not is_drawn and "shape" in base
        if is_marker or not self._is_visible:
            base.setdefault("sprite", {})["visible"] = False
        elif depth and is_drawn and (has_sprite or not _mentions_sensor(expanded)):
            base.setdefault("sprite", {})  # to hold the layer
        if "sprite" in base and "layer" not in as_mapping(given_sprite):
            base["sprite"]["layer"] = depth


def _mentions_sensor(entity: Mapping[str, Any]) -> bool:
    return "sensor" in as_mapping(entity.get("body"))


def tile_entity(
    translator: Translator, tile: Tile, flags: int, scale: Vec2, tint: tuple[float, ...]
) -> dict[str, Any]:
    """Returns the keys for a tile's sprite, and for any shape from the collision editor."""
    stretch = Vec2(scale.y, scale.x) if flags & TRANSPOSE else scale
    keys = {"sprite": translator.sprite(sprite_of(tile.picture, flags), tint, stretch)}
    collider = collider_of(tile, translator.map)
    if collider is not None:
        if collider.geom_type != "Polygon":
            collider = collider.convex_hull
            message = "a tile that is an entity has one outline around all its collision shapes"
            translator.map.warn(tile.mark, f"{message}; make them overlap to keep the gaps")
        keys["shape"] = translator.shape(as_placed(collider, scale, flags))
    return keys


def animation(
    translator: Translator,
    tile: Tile,
    flags: int,
    written: Mapping[str, Any],
    expanded: Mapping[str, Any],
) -> dict[str, Any]:
    """Returns the key for a tile's animation.

    It returns no keys if the tile is still, or the entity is given another animation or picture.
    """
    name = translator.stock_name("animation")
    has_other_picture = as_mapping(written.get("sprite")).keys() & {"image", "color", "region"}
    if not tile.frames or name in expanded or has_other_picture:
        return {}
    if "destructible" in expanded:  # its chunks are cut from one picture
        message = "a tile that can break is not animated; use a still tile for it"
        translator.map.warn(tile.mark, message)
        return {}
    return {name: {"clips": {"tile": sprite_clip(tile, flags)}}}


def _figure_keys(translator: Translator, map_object: MapObject) -> tuple[Vec2, dict[str, Any]]:
    """Returns the middle of a rectangle, an ellipse or the like, and the key for its shape."""
    size = map_object.size
    form = map_object.form.tag
    figure = outline(map_object)
    if figure is None:
        return Vec2(), {}
    if not form:  # a rectangle
        return size / 2, {"shape": {"box": size * translator.unit}}
    if form in ("ellipse", "capsule") and size.x == size.y:
        return size / 2, {"shape": {"circle": size.x / 2 * translator.unit}}
    middle = Vec2(*np.reshape(figure.bounds, (2, 2)).mean(axis=0).tolist())
    return middle, {"shape": translator.shape(moved(figure, -middle))}


def _text_fields(
    translator: Translator, map_object: MapObject, tint: tuple[float, ...]
) -> dict[str, Any]:
    """Returns the fields of the `text` component for a text object."""
    form = map_object.form
    width, height = map_object.size
    size = max(form.number("pixelsize", 16), 1)
    lines = form.words[: _MOST_LETTERS + 1].splitlines()
    if form.flag("wrap") and width > 0:
        letters_in_a_line = max(int(width / (size * _LETTER_WIDTH)), 1)
        lines = [textwrap.fill(line, letters_in_a_line) for line in lines]
    # The component would put a value in the place of `{}`.
    words = "\n".join(lines).replace("{}", "{\N{ZERO WIDTH SPACE}}")
    _warn_of_text_limits(translator.map.warn, map_object, words, size)
    across, side = _HORIZONTAL_ALIGNMENTS.get(form.get("halign"), (0, "left"))
    down, end = _VERTICAL_ALIGNMENTS.get(form.get("valign"), (0, "top"))
    offset = (width * across, height * down)
    color = np.multiply(form.color("color") or (0, 0, 0, 255), np.clip(tint, 0, 1))
    return {
        "words": words[:_MOST_LETTERS],
        "size": min(size * _LINE_HEIGHT, _TALLEST_LINE),
        "color": color.round().astype(int).tolist(),
        "outline": None,
        "align": (end + side) or "center",
        "offset": np.clip(offset, -_FARTHEST_TEXT_OFFSET, _FARTHEST_TEXT_OFFSET).tolist(),
    }


def _warn_of_text_limits(warn: Warnings, map_object: MapObject, words: str, size: float) -> None:
    """Warns of each way in which a text object will not be drawn as Tiled draws it."""
    form = map_object.form
    if len(words) > _MOST_LETTERS:
        message = f"text is cut short at {_MOST_LETTERS:,} characters; share it among objects"
        warn(form.mark, message)
    if map_object.rotation or any(map(form.flag, _STYLES)) or not form.flag("kerning", True):
        warn(form.mark, "text is drawn upright, and in one plain font; use an image for any other")
    if form.get("halign") == "justify":
        warn(form.mark, "text is not justified; align it left, right or in the centre")
    if size * _LINE_HEIGHT > _TALLEST_LINE:
        message = f"text is drawn at a size of {int(_TALLEST_LINE / _LINE_HEIGHT)} at most"
        warn(form.mark, f"{message}; use an image for larger text")

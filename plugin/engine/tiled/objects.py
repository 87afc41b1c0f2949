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
from .reader import Layer, MapObject, Tile
from .translator import STATIC, Translator, truth

_LINE_HEIGHT, _LETTER_WIDTH = 1.3, 0.45
"""Of our font, against Tiled's size of one. Measuring would tie the scene to pygame's version."""
_MOST_LETTERS = 2000
_TALLEST_LINE = 500
_STYLES = ("fontfamily", "bold", "italic", "underline", "strikeout")


def object_entity(terms: Translator, layer: Layer, own: MapObject) -> dict[str, Any]:
    """Raises `SceneError`."""
    mark, class_, properties = own.node.mark, own.class_, own.properties
    is_visible = layer.visible and own.node.flag("visible", True)
    tint = (*layer.tint[:3], layer.tint[3] * own.node.number("opacity", 1))
    flags, middle = flags_of(own.gid) & ~TRANSPOSE, Vec2()
    base: dict[str, Any] = {}
    terms.unused.use(layer.class_, layer.properties)
    if tile := terms.map.tile(own.gid, own.tilesets, mark):
        terms.unused.use(tile.class_, tile.properties)
        class_, properties = class_ or tile.class_, tile.properties | properties
        size = Vec2(
            *(abs(given) or had for given, had in zip(own.size, tile.picture.size, strict=True))
        )
        scale = tile.scale_in(size)
        shift = (0.5 - np.array(tile.alignment)) * size + np.multiply(tile.offset, scale)
        middle, base = Vec2(*shift.tolist()), tile_entity(terms, tile, flags, scale, tint)
    elif own.form.tag == "text":
        base[terms.stock("text")] = _text(terms, own, tint) | {
            "layer": layer.depth,
            "visible": is_visible,
        }
    elif not own.gid:
        middle, base = _figure(terms, own)
    point = layer.offset + own.position + middle.rotated(own.rotation)
    base["transform"] = terms.transform(point, own.rotation)
    base |= terms.parallax(layer)
    properties = layer.properties | properties
    is_wall = (
        "shape" in base
        and terms.is_named_solid(layer)
        and not terms.is_prefab(class_)
        and truth(properties.get("solid")) is not False
    )
    base |= STATIC if is_wall else {}
    written, whole = terms.classified(class_ or layer.class_, properties, mark, base)
    if tile and "destructible" in whole and "shape" in whole.keys() - written.keys():
        written["remove"] = ["shape", *as_names(written.get("remove"))]  # it breaks as drawn
    # `pixel_art` is given to whole layers, and does not ask for their markers to be drawn.
    has_sprite = bool(tile) or (
        "sprite" in whole and [*as_mapping(whole["sprite"])] != ["pixel_art"]
    )
    is_solid = not whole.keys().isdisjoint(("body", "destructible", terms.stock("mover")))
    is_drawn = has_sprite or (is_solid and not is_wall)  # tiles show where a wall is
    if is_visible and is_drawn and not own.gid and own.form.tag != "text" and min(tint) < 1:
        message = "opacity and tint count only for tiles, images and text"
        terms.map.warn(mark, f"{message}; give this object a `sprite.tint` instead")
    if not is_visible or (not is_drawn and "shape" in base):
        base.setdefault("sprite", {})["visible"] = False
    elif layer.depth and (
        has_sprite or (is_drawn and "sensor" not in as_mapping(whole.get("body")))
    ):
        base.setdefault("sprite", {})
    if "sprite" in base and "layer" not in as_mapping(whole.get("sprite")):
        base["sprite"]["layer"] = layer.depth
    return terms.over(
        base | (animation(terms, tile, flags, written, whole) if tile else {}), written
    )


def tile_entity(
    terms: Translator, tile: Tile, flags: int, scale: Vec2, tint: tuple[float, ...]
) -> dict[str, Any]:
    """Its sprite, and the shape that the collision editor gave it."""
    stretch = Vec2(scale.y, scale.x) if flags & TRANSPOSE else scale
    made = {"sprite": terms.sprite(sprite_of(tile.picture, flags), tint, stretch)}
    if (solid := collider_of(tile, terms.map)) is not None:
        if solid.geom_type != "Polygon":
            solid = solid.convex_hull
            message = "a tile that is an entity has one outline around all its collision shapes"
            terms.map.warn(tile.mark, f"{message}; make them overlap to keep the gaps")
        made["shape"] = terms.shape(as_placed(solid, scale, flags))
    return made


def animation(
    terms: Translator, tile: Tile, flags: int, written: Mapping[str, Any], whole: Mapping[str, Any]
) -> dict[str, Any]:
    """The tile's own, unless the entity is given another, or another picture."""
    name, sprite = terms.stock("animation"), as_mapping(written.get("sprite"))
    if not tile.frames or name in whole or sprite.keys() & {"image", "color", "region"}:
        return {}
    if "destructible" in whole:  # its chunks are cut from one picture
        terms.map.warn(tile.mark, "a tile that can break is not animated; use a still tile for it")
        return {}
    return {name: {"clips": {"tile": sprite_clip(tile, flags)}}}


def _figure(terms: Translator, own: MapObject) -> tuple[Vec2, dict[str, Any]]:
    """Its middle, and its shape."""
    size = own.size
    if (figure := outline(own)) is None:
        return Vec2(), {}
    if not own.form.tag:
        return size / 2, {"shape": {"box": size * terms.unit}}
    if own.form.tag in ("ellipse", "capsule") and size.x == size.y:
        return size / 2, {"shape": {"circle": size.x / 2 * terms.unit}}
    middle = Vec2(*np.reshape(figure.bounds, (2, 2)).mean(axis=0).tolist())
    return middle, {"shape": terms.shape(moved(figure, -middle))}


def _text(terms: Translator, own: MapObject, tint: tuple[float, ...]) -> dict[str, Any]:
    form, (width, height) = own.form, own.size
    size = max(form.number("pixelsize", 16), 1)
    lines = form.words[: _MOST_LETTERS + 1].splitlines()
    if form.flag("wrap") and width > 0:
        letters = max(int(width / (size * _LETTER_WIDTH)), 1)
        lines = [textwrap.fill(line, letters) for line in lines]
    words = "\n".join(lines).replace("{}", "{\N{ZERO WIDTH SPACE}}")  # it stands for no value
    if len(words) > _MOST_LETTERS:
        message = f"text is cut short at {_MOST_LETTERS:,} characters; share it among objects"
        terms.map.warn(form.mark, message)
    if own.rotation or any(map(form.flag, _STYLES)) or not form.flag("kerning", True):
        message = "text is drawn upright, and in one plain font; use an image for any other"
        terms.map.warn(form.mark, message)
    if form.get("halign") == "justify":
        terms.map.warn(form.mark, "text is not justified; align it left, right or in the centre")
    if size * _LINE_HEIGHT > _TALLEST_LINE:
        message = f"text is drawn at a size of {int(_TALLEST_LINE / _LINE_HEIGHT)} at most"
        terms.map.warn(form.mark, f"{message}; use an image for larger text")
    across, side = {"center": (0.5, ""), "right": (1, "right")}.get(form.get("halign"), (0, "left"))
    down, end = {"center": (0.5, ""), "bottom": (1, "bottom")}.get(form.get("valign"), (0, "top"))
    color = np.multiply(form.color("color") or (0, 0, 0, 255), np.clip(tint, 0, 1))
    return {
        "words": words[:_MOST_LETTERS],
        "size": min(size * _LINE_HEIGHT, _TALLEST_LINE),
        "color": color.round().astype(int).tolist(),
        "outline": None,
        "align": end + side or "center",
        "offset": np.clip((width * across, height * down), -1e5, 1e5).tolist(),
    }

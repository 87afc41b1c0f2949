"""An image layer as an entity."""

import math
from typing import Any

import numpy as np

from ...psr import Vec2
from .reader import Layer, Map
from .translator import Translator, as_flag

_BEYOND = 8192
"""An image repeats for this many pixels past what the map holds, which is more than a screen."""
_FARTHEST = 1e6


def image_layer_entity(translator: Translator, layer: Layer) -> dict[str, Any]:
    """Returns the keys of the entity for an image layer. Raises `SceneError`."""
    node = layer.node
    base = translator.parallax(layer)
    properties = {name: value for name, value in layer.properties.items() if name != "solid"}
    translator.unused.use(layer.class_, properties)
    if as_flag(layer.properties.get("solid")):
        reason = "an image layer is only drawn; give it `body.type` static instead"
        translator.unused.drop(None, {"solid": layer.properties["solid"]}, reason)
    picture = translator.map.picture(node.all("image")[0])
    if picture is not None:
        fields = {
            "image": picture.file,
            "color_key": picture.color_key,
            "layer": layer.depth,
            "visible": layer.visible,
        }
        base["sprite"] = translator.sprite(fields, layer.tint)
    size = picture.size if picture else Vec2()
    base["transform"] = translator.transform(layer.offset + size / 2)
    written, expanded = translator.read_keys(layer.class_, properties, node.mark, base)
    if picture and (node.flag("repeatx") or node.flag("repeaty")):
        if expanded.keys() & {"shape", "body", "destructible"}:
            message = "an image layer with a shape or a body does not repeat"
            translator.map.warn(node.mark, f"{message}; give the body to an object instead")
        else:
            box = _repeated_size(translator.map, layer, size) * translator.unit
            base["shape"] = {"box": box.tolist()}
            base["sprite"]["tile"] = True
    return translator.merged(base, written)


def _repeated_size(tiled_map: Map, layer: Layer, size: Vec2) -> np.ndarray:
    """Returns the size of a box that a repeating image fills, with one copy in its middle."""
    reach = _reach(tiled_map, layer)
    copies = [1, 1]
    for axis, flag in enumerate(("repeatx", "repeaty")):
        if layer.node.flag(flag):
            copies[axis] += 2 * math.ceil(reach / size[axis])
    return np.array([size.x * copies[0], size.y * copies[1]])


def _reach(tiled_map: Map, image_layer: Layer) -> float:
    """Returns how far from the image a view of any part of the map may look."""
    coordinates = [*tiled_map.size, *tiled_map.node.pair("parallaxoriginx", "parallaxoriginy")]
    for layer in tiled_map.layers:
        coordinates.append(np.abs(layer.cells).max(initial=0) * max(tiled_map.cell))
        for map_object in layer.objects:
            coordinates.extend(map_object.position)
    farthest = max(map(abs, coordinates)) * (1 + max(map(abs, image_layer.parallax)))
    return float(min(farthest + image_layer.offset.length + _BEYOND, _FARTHEST))

"""An image layer as an entity."""

import math
from typing import Any

import numpy as np

from ...psr import Vec2
from .reader import Layer, Map
from .translator import Translator, truth

_BEYOND = 8192
"""Pixels for which an image repeats past what the map holds, which is more than a screen."""
_FARTHEST = 1e6


def image_layer_entity(terms: Translator, layer: Layer) -> dict[str, Any]:
    """Raises `SceneError`."""
    node, base = layer.node, terms.parallax(layer)
    properties = {name: value for name, value in layer.properties.items() if name != "solid"}
    terms.unused.use(layer.class_, properties)
    if truth(layer.properties.get("solid")):
        reason = "an image layer is only drawn; give it `body.type` static instead"
        terms.unused.drop(None, {"solid": layer.properties["solid"]}, reason)
    if (picture := terms.map.picture(node.all("image")[0])) is not None:
        fields: dict[str, Any] = {"image": picture.file, "color_key": picture.color_key}
        fields |= {"layer": layer.depth, "visible": layer.visible}
        base["sprite"] = terms.sprite(fields, layer.tint)
    size = picture.size if picture else Vec2()
    base["transform"] = terms.transform(layer.offset + size / 2)
    written, whole = terms.classified(layer.class_, properties, node.mark, base)
    repeats = node.flag("repeatx"), node.flag("repeaty")
    if picture and any(repeats):
        if whole.keys() & {"shape", "body", "destructible"}:
            message = "an image layer with a shape or a body does not repeat"
            terms.map.warn(node.mark, f"{message}; give the body to an object instead")
        else:
            reach = _reach(terms.map, layer)
            counts = [
                2 * math.ceil(reach / own) * on + 1 for own, on in zip(size, repeats, strict=True)
            ]
            base["shape"] = {"box": (np.multiply(size, counts) * terms.unit).tolist()}
            base["sprite"]["tile"] = True
    return terms.over(base, written)


def _reach(holder: Map, layer: Layer) -> float:
    """How far from the image a view of any part of the map may look."""
    spans = [*holder.size, *holder.node.pair("parallaxoriginx", "parallaxoriginy")]
    for each in holder.layers:
        spans.append(np.abs(each.cells).max(initial=0) * max(holder.cell))
        spans += [own for placed in each.objects for own in placed.position]
    farthest = max(map(abs, spans)) * (1 + max(map(abs, layer.parallax)))
    return float(min(farthest + layer.offset.length + _BEYOND, _FARTHEST))

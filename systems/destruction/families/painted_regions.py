"""`material_map`: the regions, and perhaps the outline, that an image's colours stand for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....psr import SceneError
from ...geometry import Geometry, GeometryError, patches_of, trace, union_all
from ...images import Color, solid_mask
from ..model import MaterialMap

_NEAR = 40
"""How far each channel may be from a key, as along a soft brush's edge or in a JPEG."""
_OVERHANG = 3
"""Pixels by which a region reaches into the air, so that the outline alone decides the edge."""


def painted_outline(key: MaterialMap, rgba: NDArray[np.uint8]) -> Geometry:
    """In pixels, about the image's middle."""
    try:
        return trace(~_is_air(key, rgba))
    except GeometryError as error:
        raise SceneError.at(None, str(error), "material_map") from None


def painted_regions(key: MaterialMap, rgba: NDArray[np.uint8]) -> list[tuple[str, Geometry]]:
    """Each material's name and area, in pixels about the image's middle."""
    taken = {} if key.empty is None else {key.empty[:3]: "empty"}
    for name, color in key.colors.items():
        if (other := taken.setdefault(color[:3], name)) != name:
            raise SceneError.at(None, f"'{name}' has the same colour as '{other}'", "material_map")
    is_air = _is_air(key, rgba)
    labels = np.where(is_air, 0, _nearest(rgba, list(key.colors.values())))
    for at, (name, color) in enumerate(key.colors.items(), 1):
        if not (labels == at).any():
            message = f"no pixel of the image is near #{bytes(color[:3]).hex()}, for '{name}'"
            raise SceneError.at(None, message, "material_map")
    labels = np.pad(np.where(is_air, -1, labels), _OVERHANG, constant_values=-1).astype(np.int16)
    for _ in range(_OVERHANG):
        for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
            labels = np.where(labels < 0, np.roll(labels, step, axis), labels)
    try:
        patches, values = patches_of(np.maximum(labels, 0)) if key.colors else ((), ())
    except GeometryError as error:
        raise SceneError.at(None, str(error), "material_map") from None
    found = np.asarray(patches), np.asarray(values)
    return [(name, union_all(found[0][found[1] == at])) for at, name in enumerate(key.colors, 1)]


def _is_air(key: MaterialMap, rgba: NDArray[np.uint8]) -> NDArray[np.bool_]:
    is_air = ~solid_mask(rgba)
    if key.empty is not None:
        is_air |= _nearest(rgba, [key.empty, *key.colors.values()]) == 1
    return is_air


def _nearest(rgba: NDArray[np.uint8], colors: Sequence[Color]) -> NDArray[np.int16]:
    """For each pixel, its colour's place counted from 1, or 0 if it is near none."""
    labels, best = np.zeros(rgba.shape[:2], np.int16), np.full(rgba.shape[:2], _NEAR + 1, np.int16)
    channels = [rgba[..., at].astype(np.int16) for at in range(3)]
    for at, color in enumerate(colors, 1):
        off = np.maximum.reduce([np.abs(own - c) for own, c in zip(channels, color, strict=False)])
        labels[off < best], best = at, np.minimum(best, off)
    return labels

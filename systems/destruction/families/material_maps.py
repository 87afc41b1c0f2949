"""Reads a `material_map`: the regions, and perhaps the outline, that its colours stand for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....psr import SceneError
from ...geometry import Geometry, GeometryError, patches_of, trace, union_all
from ...images import Color, solid_mask
from ..model import MaterialMap

_NEAR = 40
"""Each channel may be this far from a material's, as along a soft brush's edge or in a JPEG."""
_OVERHANG = 3
"""A region reaches this many pixels into the air, so that the outline alone decides the edge."""


def painted_outline(material_map: MaterialMap, rgba: NDArray[np.uint8]) -> Geometry:
    """Returns the outline of all that is not air, in pixels about the image's middle."""
    try:
        return trace(~_is_air(material_map, rgba))
    except GeometryError as error:
        raise SceneError.at(None, str(error), "material_map") from None


def painted_regions(
    material_map: MaterialMap, rgba: NDArray[np.uint8]
) -> list[tuple[str, Geometry]]:
    """Returns each material's name and area, in pixels about the image's middle."""
    taken = {} if material_map.empty is None else {material_map.empty[:3]: "empty"}
    for name, color in material_map.colors.items():
        other = taken.setdefault(color[:3], name)
        if other != name:
            raise SceneError.at(None, f"'{name}' has the same colour as '{other}'", "material_map")
    is_air = _is_air(material_map, rgba)
    labels = np.where(is_air, 0, _nearest(rgba, list(material_map.colors.values())))
    for label, (name, color) in enumerate(material_map.colors.items(), 1):
        if not (labels == label).any():
            message = f"no pixel of the image is near #{bytes(color[:3]).hex()}, for '{name}'"
            raise SceneError.at(None, message, "material_map")
    if not material_map.colors:
        return []
    try:
        patches, patch_labels = map(np.asarray, patches_of(_spread_into_air(labels, is_air)))
    except GeometryError as error:
        raise SceneError.at(None, str(error), "material_map") from None
    names = enumerate(material_map.colors, 1)
    return [(name, union_all(patches[patch_labels == label])) for label, name in names]


def _spread_into_air(labels: NDArray[np.int16], is_air: NDArray[np.bool_]) -> NDArray[np.int16]:
    """Returns the labels with a margin, each grown by `_OVERHANG` where there is air."""
    spread = np.pad(np.where(is_air, -1, labels), _OVERHANG, constant_values=-1).astype(np.int16)
    for _ in range(_OVERHANG):
        for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
            spread = np.where(spread < 0, np.roll(spread, step, axis), spread)
    return np.maximum(spread, 0)


def _is_air(material_map: MaterialMap, rgba: NDArray[np.uint8]) -> NDArray[np.bool_]:
    is_air = ~solid_mask(rgba)
    if material_map.empty is not None:
        is_air |= _nearest(rgba, [material_map.empty, *material_map.colors.values()]) == 1
    return is_air


def _nearest(rgba: NDArray[np.uint8], colors: Sequence[Color]) -> NDArray[np.int16]:
    """Returns for each pixel the place of its colour, counted from 1, or 0 if it is near none."""
    labels = np.zeros(rgba.shape[:2], np.int16)
    least = np.full(rgba.shape[:2], _NEAR + 1, np.int16)
    channels = [rgba[..., channel].astype(np.int16) for channel in range(3)]
    for label, color in enumerate(colors, 1):
        pairs = zip(channels, color, strict=False)
        distance = np.maximum.reduce([np.abs(channel - level) for channel, level in pairs])
        labels[distance < least] = label
        least = np.minimum(least, distance)
    return labels

"""Draws a picture of an asset's chunks, bonds and anchors."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from ..fracture import WORLD, Asset

_SIZE = 900
"""The pixels that the asset's longer side takes up."""
_MARGIN = 24
_BACKGROUND = "#2b2f38"
_EDGE = "#ffffff"
_INNER_EDGE = "#10131a"
_BOND = "#3ddc84"
_ANCHOR = "#ff4d4d"
_JOINT = "#ffd23f"

_ToPixels = Callable[[Any], list[list[float]]]
"""Turns one point or many in the asset's frame into a list of places in the picture."""


def draw_asset(asset: Asset, rgba: NDArray[np.uint8] | None = None) -> pygame.Surface:
    """Returns a picture of an asset, over its centred image if it has one.

    Chunks are outlined in white and their children in black. Bonds are green, anchors red and
    joints yellow.
    """
    low, high = np.reshape(asset.bounds, (2, 2))
    if rgba is not None:
        height, width, _ = rgba.shape
        half_image = np.array([width, height]) / 2
        low = np.minimum(low, -half_image)
        high = np.maximum(high, half_image)
    zoom = _SIZE / (high - low).max()

    def to_pixels(points: Any) -> list[list[float]]:
        pixels: list[list[float]] = ((np.reshape(points, (-1, 2)) - low) * zoom + _MARGIN).tolist()
        return pixels

    surface = pygame.Surface(((high - low) * zoom + 2 * _MARGIN).tolist())
    surface.fill(_BACKGROUND)
    if rgba is not None:
        image = pygame.image.frombytes(rgba.tobytes(), (width, height), "RGBA")
        scaled = pygame.transform.scale(image, (2 * half_image * zoom).round().tolist())
        surface.blit(scaled, to_pixels(-half_image)[0])
    line_width = 2 if len(asset.chunks) < 1500 else 1
    _draw_chunks(surface, asset, to_pixels, line_width)
    _draw_bonds(surface, asset, to_pixels, line_width)
    for joint in asset.joints:
        pygame.draw.circle(surface, _JOINT, to_pixels(joint.point)[0], 9, 3)
    return surface


def _draw_chunks(surface: pygame.Surface, asset: Asset, to_pixels: _ToPixels, width: int) -> None:
    is_support = asset.chunks.support
    for chunk in np.argsort(is_support, kind="stable").tolist():  # the white lines go on top
        for ring in asset.structure.polygons.rings(chunk):
            if is_support[chunk]:
                pygame.draw.lines(surface, _EDGE, True, to_pixels(ring), width)
            else:
                pygame.draw.lines(surface, _INNER_EDGE, True, to_pixels(ring), 1)


def _draw_bonds(surface: pygame.Surface, asset: Asset, to_pixels: _ToPixels, width: int) -> None:
    centroids = asset.chunks.centroid
    bonds = asset.bonds
    for a, b, middle in zip(bonds.a.tolist(), bonds.b.tolist(), bonds.centroid, strict=True):
        if b == WORLD:
            points = to_pixels([centroids[a], middle, middle])
            pygame.draw.lines(surface, _ANCHOR, False, points, width)
            pygame.draw.circle(surface, _ANCHOR, points[1], 3 * width)
        else:
            points = to_pixels([centroids[a], middle, centroids[b]])
            pygame.draw.lines(surface, _BOND, False, points, width)
    for point in to_pixels(centroids[asset.chunks.support]):
        pygame.draw.circle(surface, _BOND, point, 2 * width - 1)

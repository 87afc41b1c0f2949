"""A picture of an asset's chunks, bonds and anchors."""

import numpy as np
import pygame
from numpy.typing import NDArray

from ...fracture import WORLD, Asset

_SIZE, _MARGIN = 900, 24
_BACKGROUND, _EDGE, _INNER_EDGE = "#2b2f38", "#ffffff", "#10131a"
_BOND, _ANCHOR, _JOINT = "#3ddc84", "#ff4d4d", "#ffd23f"


def draw_asset(asset: Asset, rgba: NDArray[np.uint8] | None = None) -> pygame.Surface:
    """Chunks are outlined in white and their children in black, over the centred image if there
    is one. Bonds are green, anchors red and joints yellow."""
    chunks, bonds = asset.chunks, asset.bonds
    low, high = np.reshape(asset.bounds, (2, 2))
    if rgba is not None:
        half = np.array(rgba.shape[1::-1]) / 2
        low, high = np.minimum(low, -half), np.maximum(high, half)
    zoom = _SIZE / (high - low).max()
    surface = pygame.Surface(((high - low) * zoom + 2 * _MARGIN).tolist())
    surface.fill(_BACKGROUND)

    def at(points: object) -> list[list[float]]:
        placed: list[list[float]] = ((np.reshape(points, (-1, 2)) - low) * zoom + _MARGIN).tolist()  # type: ignore[call-overload]
        return placed

    if rgba is not None:
        image = pygame.image.frombytes(rgba.tobytes(), (rgba.shape[1], rgba.shape[0]), "RGBA")
        surface.blit(
            pygame.transform.scale(image, (2 * half * zoom).round().tolist()), at(-half)[0]
        )
    bold = 2 if len(chunks) < 1500 else 1
    for chunk in np.argsort(chunks.support, kind="stable").tolist():
        for ring in asset.structure.polygons.rings(chunk):
            color, width = (_EDGE, bold) if chunks.support[chunk] else (_INNER_EDGE, 1)
            pygame.draw.lines(surface, color, True, at(ring), width)
    for a, b, middle in zip(bonds.a.tolist(), bonds.b.tolist(), bonds.centroid, strict=True):
        ends = at([chunks.centroid[a], middle, middle if b == WORLD else chunks.centroid[b]])
        pygame.draw.lines(surface, _ANCHOR if b == WORLD else _BOND, False, ends, bold)
        if b == WORLD:
            pygame.draw.circle(surface, _ANCHOR, ends[1], 3 * bold)
    for point in at(chunks.centroid[chunks.support]):
        pygame.draw.circle(surface, _BOND, point, 2 * bold - 1)
    for joint in asset.joints:
        pygame.draw.circle(surface, _JOINT, at(joint.point)[0], 9, 3)
    return surface

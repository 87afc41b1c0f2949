"""Draws what the editor shows over the world: the grid, the forecast, the chunks and the grips."""

from collections.abc import Iterable

import numpy as np
import pygame
from numpy.typing import ArrayLike

from ..engine.inspector.painter import ACCENT, TEXT, WELL
from ..systems.geometry import Floats
from ..systems.render import Camera
from .forecast import Outlook
from .grips import Grip, Look

RESTING = "#6fe08a"
FLOATING = "#62b6ff"
_STRAINED = 255, 205, 50, 130
_BREAKING = 255, 30, 30, 190
_FARTHEST = 1e5
"""Points are kept within this many pixels of the screen, which is all that pygame can draw."""
_CELLS_A_DOT = 10
_COLORS = {Look.JOINT: "#ff9d5c", Look.ANCHOR: FLOATING}


def on_screen(camera: Camera, points: ArrayLike) -> Floats:
    """Returns a row for each of some points of the world, with where it is on the screen."""
    spots = np.reshape(points, (-1, 2)) * camera.scale + camera.shift
    return np.asarray(spots.clip(-_FARTHEST, _FARTHEST), float)


def draw_lines(
    surface: pygame.Surface, camera: Camera, lines: Iterable[ArrayLike], color: str
) -> None:
    """Draws some lines of the world, one pixel wide."""
    for line in lines:
        if len(spots := on_screen(camera, line).tolist()) > 1:
            pygame.draw.lines(surface, color, False, spots)


def draw_grid(surface: pygame.Surface, camera: Camera, cell: float) -> None:
    """Draws a dot at every tenth crossing of the grid, unless those are too close together."""
    step = cell * _CELLS_A_DOT
    if step * camera.zoom >= 25:
        left, top, right, bottom = np.ceil(np.divide(camera.view, step)) * step
        xs, ys = np.meshgrid(np.arange(left, right, step), np.arange(top, bottom, step))
        for x, y in on_screen(camera, np.dstack([xs, ys])).tolist():
            surface.fill(TEXT, (x - 1, y - 1, 2, 2))


def draw_outlook(surface: pygame.Surface, camera: Camera, outlook: Outlook) -> None:
    """Tints the chunks that will be strained or will break, and marks each anchor."""
    clip = surface.get_clip()
    if outlook.strained:
        rings = [on_screen(camera, chunk.corners) for chunk in outlook.strained]
        corners = np.concatenate(rings)
        low, high = corners.min(axis=0), corners.max(axis=0)
        area = pygame.Rect(low.tolist(), (high - low + 2).tolist()).clip(clip)
        tints = pygame.Surface(area.size, pygame.SRCALPHA)
        for chunk, ring in zip(outlook.strained, rings, strict=True):
            color = _BREAKING if chunk.strain >= 1 else _STRAINED
            pygame.draw.polygon(tints, color, (ring - area.topleft).tolist())
        surface.blit(tints, area)
    for points, dot in (outlook.resting, RESTING), (outlook.floating, FLOATING):
        spots = on_screen(camera, points)
        is_seen = ((spots >= clip.topleft) & (spots < clip.bottomright)).all(axis=1)
        for x, y in spots[is_seen].tolist():
            surface.fill(WELL, (x - 3, y - 3, 6, 6))
            surface.fill(dot, (x - 2, y - 2, 4, 4))


def draw_grips(surface: pygame.Surface, camera: Camera, grips: list[Grip]) -> None:
    """Draws a square for each grip that resizes, and a disc for each other."""
    spots = on_screen(camera, [grip.point for grip in grips]).tolist()
    for grip, (x, y) in zip(grips, spots, strict=True):
        if grip.look is Look.SIZE:
            pygame.draw.rect(surface, WELL, (x - 4, y - 4, 9, 9))
            pygame.draw.rect(surface, ACCENT, (x - 3, y - 3, 7, 7))
        else:
            radius = {Look.MORE: 2, Look.CORNER: 3}.get(grip.look, 5)
            color = ACCENT if grip.look is Look.TURN else _COLORS.get(grip.look, TEXT)
            pygame.draw.circle(surface, WELL, (x, y), radius + 1)
            pygame.draw.circle(surface, color, (x, y), radius)

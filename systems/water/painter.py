"""Draws the water as one translucent picture for each layer, which tints all that is behind it."""

import functools
import math

import numpy as np
import pygame

from ...ecs import App, Handle, Transform
from ..images import Color
from ..physics import Physics
from ..render import Camera, Renderer
from .component import Water
from .figures import Falls, Figure, figure_of_spring, figures_of_flood, figures_of_pool
from .flood import Flood
from .pools import Pools
from .splashes import Ripples
from .stencil import Stencil

_SPACING = 8.0
"""The points of a pool's surface are this many pixels apart on the screen."""
_MARGIN = 24
"""Figures are worked out this many pixels beyond the view, so that no wave shows their ends."""
_CLEAR = (0, 0, 0, 0)


class WaterPainter:
    """Keeps a painter with the renderer for each layer that has water."""

    def __init__(self, app: App, pools: Pools, flood: Flood, ripples: Ripples) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._pools = pools
        self._flood = flood
        self._ripples = ripples
        self._handles: dict[int, Handle] = {}
        self._stencils: dict[int, Stencil] = {}

    def follow_layers(self, *_: object) -> None:
        """Adds and removes painters, so that there is one for each layer that is in use."""
        layers = {water.layer for water in self._pools.waters.values()}
        if self._flood.exists:
            layers.add(self._flood.state.water.layer)
        for layer in self._handles.keys() - layers:
            self._handles.pop(layer).disconnect()
            del self._stencils[layer]
        for layer in layers - self._handles.keys():
            paint = functools.partial(self._paint, layer)
            self._handles[layer] = self._app.service(Renderer).add_painter(paint, layer)
            self._stencils[layer] = Stencil(self._app)

    def _figures(self, layer: int, camera: Camera, clip: pygame.Rect) -> list[tuple[Figure, Water]]:
        app = self._app
        pixel = 1 / self._physics.pixels_per_unit
        now = (app.tick + app.tick_fraction) / app.settings.tick_rate
        waves = functools.partial(self._ripples.heights, now=now, pixel=pixel)
        seen = clip.inflate(2 * _MARGIN, 2 * _MARGIN)
        corners = camera.to_world(seen.topleft), camera.to_world(seen.bottomright)
        (left, right), (top, bottom) = (sorted(axis) for axis in zip(*corners, strict=True))
        view = left, top, right, bottom
        up = -complex(*app.settings.gravity.normalized())
        found = [
            (figure, pool.water)
            for pool in self._pools.present()
            if pool.water.layer == layer
            for figure in figures_of_pool(pool, view, up, _SPACING / camera.zoom, waves)
        ]
        flood = self._flood
        if flood.exists and flood.state.water.layer == layer:
            falls = Falls.of(flood, 2000 * pixel) if flood.is_moving else None
            figures = [*falls.figures(now)] if falls else []
            for entity, water in self._pools.waters.items():
                if water.inflow:
                    mouth = complex(*app.component(entity, Transform).world_position)
                    figures += figure_of_spring(flood, mouth, water.inflow, now)
            figures += figures_of_flood(flood, view, waves, falls.passed if falls else ())
            found += [(figure, flood.state.water) for figure in figures]
        return found

    def _paint(self, layer: int, surface: pygame.Surface, camera: Camera) -> None:
        clip = surface.get_clip()
        shift = [math.floor(pixels + 0.5) for pixels in camera.shift]
        reach = clip.inflate(2 * _MARGIN, 2 * _MARGIN)
        shown = []
        for figure, water in self._figures(layer, camera, clip):
            exact = figure.ring.view(float).reshape(-1, 2) * camera.scale + shift
            near = np.minimum(np.maximum(exact, reach.topleft), reach.bottomright)
            points = np.rint(near).astype(int)
            low, high = points.min(axis=0), points.max(axis=0)
            box = pygame.Rect(low.tolist(), (high - low + 1).tolist()).inflate(4, 4).clip(clip)
            if box:
                shown.append((figure, water.color, points, box))
        if not shown:
            return
        area = shown[0][3].unionall([box for *_, box in shown])
        picture = pygame.Surface(area.size, pygame.SRCALPHA)
        zoom = camera.zoom / self._physics.pixels_per_unit
        for figure, color, points, _ in shown:
            _draw(picture, figure, points - area.topleft, color, zoom)
        in_the_world = area.move(-shift[0], -shift[1])
        self._stencils[layer].apply(picture, in_the_world, complex(*camera.scale))
        surface.blit(picture, area)


def _draw(
    picture: pygame.Surface,
    figure: Figure,
    points: np.typing.NDArray[np.int64],
    color: Color,
    zoom: float,
) -> None:
    """Fills a figure, and draws the lighter stripes along its surface."""
    pygame.draw.polygon(picture, _CLEAR if figure.is_hole else color, points.tolist())
    framed = np.concatenate([[False], figure.is_surface, [False]])
    changes = (framed[1:] != framed[:-1]).nonzero()[0]
    for start, stop in changes.reshape(-1, 2).tolist():
        if stop - start > 1:
            width = min(max(round(2 * zoom), 1), 8)
            pygame.draw.lines(picture, _foam(color), False, points[start:stop].tolist(), width)


def _foam(color: Color) -> list[int]:
    """Returns the colour of the surface, which is lighter and more opaque than the water."""
    return [round(level + (255 - level) * 0.8) for level in color]

"""Draws particles: points and streaks straight into the pixels, and the other kinds as blits."""

import math
import operator
from typing import Any

import numpy as np
import pygame

from ....ecs import App
from ...control import FIREBALL_STYLES
from ...geometry import Window
from ...images import Images
from ...particles import Cloud, Column, ParticleSystem
from ..art import as_surface, to_argb
from ..view import View
from .particle_pictures import (
    LARGEST_PICTURE,
    PUFF_SHAPES,
    Dots,
    ParticlePictures,
    blend_flags,
    puff,
)
from .particle_style import LIFE_STEPS, ParticleStyle

_LONGEST_STREAK = 64
_PIXELS_BACK = np.arange(_LONGEST_STREAK, dtype=np.float32)
_LEAST_LENGTHS = np.array([0, *range(2, _LONGEST_STREAK + 1)], float)
"""A streak has each of those pixels if it is this long. It always has its head."""
_STYLES_KEPT = 64
_ZOOM_LEEWAY = 0.1
"""While a game zooms, pictures are kept until their size is out by this share."""
_REDUCTION = 4
"""Thick smoke is drawn this many times too small, and then enlarged in one go."""
_SOFT_WIDTH = 60
"""Puffs that are this many pixels wide have no detail that the reduction would lose."""
_THICK = 2
"""The reduction pays once puffs cover the box around them this many times over."""
_EVEN_BYTES = np.uint32(0x00FF00FF)
_plain_fields_of = operator.attrgetter(
    "color_spread", "size_spread", "pick_color", "additive", "draw"
)


class ParticlePainter:
    """Draws clouds of particles, and keeps the styles that it has worked out for them."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._styles: dict[tuple[Any, ...], ParticleStyle] = {}
        self._pictures: dict[tuple[ParticleStyle, int], ParticlePictures] = {}
        """The pictures of each style, at each reduction."""
        self._last_zooms: dict[ParticleStyle, float] = {}

    def prepare(self) -> None:
        """Makes the shapes and colours of puffs, which a first explosion needs all at once."""
        for shape in range(PUFF_SHAPES):
            puff(shape, True)
        for system in FIREBALL_STYLES:
            self._style_of(system)

    def draw(self, view: View, system: ParticleSystem, cloud: Cloud) -> None:
        """Draws the living particles of one system that are in view."""
        style = self._style_of(system)
        x = _on_screen(cloud.x, cloud.vx, view.behind, view.scale.x, view.shift.x)
        y = _on_screen(cloud.y, cloud.vy, view.behind, view.scale.y, view.shift.y)
        margin = min(style.largest_size * view.zoom, LARGEST_PICTURE)
        if system.draw == "points":
            margin = 0
        left, top, right, bottom = view.clip
        is_seen = (cloud.age > 0) & (cloud.age < 1)
        is_seen &= (x >= left - margin) & (x < right + margin)
        is_seen &= (y >= top - margin) & (y < bottom + margin)
        (seen,) = is_seen.nonzero()
        if not len(seen):
            return
        looks = (cloud.variant + np.minimum(cloud.age, 0.999)) * LIFE_STEPS
        dots = Dots(x.take(seen), y.take(seen), looks.take(seen).astype(np.intp))

        if system.draw == "streaks":
            dots = _streaks_behind(dots, cloud.vx[seen], cloud.vy[seen], view, style)
        if system.draw in ("points", "streaks"):
            _plot(view.surface, dots, style, system.additive)
        elif system.draw == "puffs":
            self._blit_puffs(view, style, dots._replace(looks=dots.looks % style.look_count))
        else:
            self._pictures_of(style, view, 1).blit(view.surface, dots)

    def _style_of(self, system: ParticleSystem) -> ParticleStyle:
        # An image is known by its pixels, since a file may be edited, or be another level's.
        image = None
        if system.image and system.draw == "sprites":
            image = self._app.service(Images).pixels(system.image, self._app.root)
        key = (
            tuple(map(tuple, system.colors)),
            tuple(system.alphas),
            tuple(system.sizes),
            _plain_fields_of(system),
            None if image is None else image.key,
        )
        style = self._styles.get(key)
        if style is None:
            if len(self._styles) >= _STYLES_KEPT:
                self._styles.clear()
                self._pictures.clear()
                self._last_zooms.clear()
            picture = None if image is None else as_surface(to_argb(image.rgba))
            style = self._styles[key] = ParticleStyle(system, picture)
        return style

    def _pictures_of(self, style: ParticleStyle, view: View, reduction: int) -> ParticlePictures:
        is_zooming = view.budget.is_limited and view.zoom != self._last_zooms.get(style)
        self._last_zooms[style] = view.zoom
        leeway = _ZOOM_LEEWAY * view.zoom if is_zooming else 0
        pictures = self._pictures.get((style, reduction))
        if pictures is None or abs(pictures.zoom - view.zoom) > leeway:
            pictures = ParticlePictures(style, view.zoom, reduction)
            self._pictures[style, reduction] = pictures
        return pictures

    def _blit_puffs(self, view: View, style: ParticleStyle, dots: Dots) -> None:
        """Draws puffs one by one, or if they are large and thick, small and then enlarged."""
        box = _box_of_thick_smoke(view, style, dots)
        may_lag = view.budget.is_limited
        if box is None:
            self._pictures_of(style, view, 1).blit(view.surface, dots, may_lag)
            return
        left = box.left // _REDUCTION * _REDUCTION
        top = box.top // _REDUCTION * _REDUCTION
        columns = math.ceil((box.right - left) / _REDUCTION)
        rows = math.ceil((box.bottom - top) / _REDUCTION)
        # pygame enlarges from the first pixel's middle to the last one's, so it needs one more.
        small = pygame.Surface((columns + 1, rows + 1), pygame.SRCALPHA)
        x = _on_small(dots.x, left)
        y = _on_small(dots.y, top)
        self._pictures_of(style, view, _REDUCTION).blit(small, Dots(x, y, dots.looks), may_lag)
        smoke = pygame.transform.smoothscale(small, (columns * _REDUCTION, rows * _REDUCTION))
        flags = blend_flags(view.surface, style.is_additive)
        view.surface.blit(smoke, (left, top), special_flags=flags)


def _box_of_thick_smoke(view: View, style: ParticleStyle, dots: Dots) -> Window | None:
    """Returns the pixels that some puffs cover, or None unless they are large and overlap much."""
    if style.largest_size * view.zoom < _SOFT_WIDTH:
        return None
    widths = np.minimum(style.sizes.take(dots.looks) * view.zoom, LARGEST_PICTURE)
    area = float(np.square(widths).sum())
    if len(widths) <= _THICK or area < len(widths) * _SOFT_WIDTH**2:
        return None
    radii = widths / 2
    box = Window(
        math.floor((dots.x - radii).min()),
        math.floor((dots.y - radii).min()),
        math.ceil((dots.x + radii).max()),
        math.ceil((dots.y + radii).max()),
    )
    if area < _THICK * math.prod(box.shape):
        return None
    box = box.grown(2 * _REDUCTION).within(view.clip)
    return None if box.is_empty else box


def _on_small(pixels: Column, edge: int) -> Column:
    """Returns, along one axis, where screen places are on reduced smoke that starts at `edge`."""
    return np.asarray((pixels - edge) / _REDUCTION + 0.5, np.float32)


def _on_screen(
    position: Column, velocity: Column, behind: float, scale: float, shift: float
) -> Column:
    """Returns, along one axis, where on the screen particles were `behind` seconds ago."""
    if behind:
        position = position - velocity * behind
    if scale != 1:
        position = position * scale
    return position + shift if shift else position


def _streaks_behind(heads: Dots, vx: Column, vy: Column, view: View, style: ParticleStyle) -> Dots:
    """Returns a row of dots, a pixel apart, that trails behind each particle."""
    lengths = np.minimum(style.sizes.take(heads.looks) * view.zoom, _LONGEST_STREAK)
    speeds = np.hypot(vx, vy) + 1e-9
    across = vx / speeds
    down = vy / speeds if view.scale.y > 0 else vy / -speeds
    # These tables have a row for each streak, and a column for each pixel back from its head.
    pixels_back = _PIXELS_BACK[: max(int(style.largest_size * view.zoom), 1)]
    x: Any = heads.x[:, None] - across[:, None] * pixels_back
    y: Any = heads.y[:, None] - down[:, None] * pixels_back
    left, top, right, bottom = view.clip
    is_seen = _LEAST_LENGTHS[: len(pixels_back)] <= lengths[:, None]
    is_seen &= (x >= left) & (x < right) & (y >= top) & (y < bottom)
    return Dots(x[is_seen], y[is_seen], heads.looks.take(is_seen.nonzero()[0]))


def _plot(surface: pygame.Surface, dots: Dots, style: ParticleStyle, additive: bool) -> None:
    """Writes one pixel for each dot. The dots must all be on the Surface."""
    if surface.get_bytesize() != 4:
        deep_copy = pygame.Surface(surface.get_size(), depth=32)
        deep_copy.blit(surface, (0, 0))
        _plot(deep_copy, dots, style, additive)
        surface.blit(deep_copy, (0, 0))
        return
    x, y, looks = dots
    if not len(x):
        return

    # The Surface's memory is seen as one flat row, which is quicker to index.
    width, height = surface.get_size()
    pitch = surface.get_pitch() // 4
    memory: Any = surface.get_buffer()
    pixels = np.frombuffer(memory, np.uint32, (height - 1) * pitch + width)
    places = y.astype(np.intp) * pitch + x.astype(np.intp)

    colors = style.colors_on(surface)
    if additive:
        pixels[places] = _added(pixels.take(places), colors.take(looks))
    elif style.is_opaque:
        pixels[places] = colors.take(looks)
    else:
        pixels[places] = _mixed(pixels.take(places), colors.take(looks), style.weights.take(looks))


def _mixed(behind: Any, colors: Any, weights: Any) -> Any:
    """Returns colours blended over the pixels behind them, by weights from 0 to 256.

    It multiplies two channels at a time, each of which has a spare byte to grow into.
    """
    rest = 256 - weights
    even = (behind & _EVEN_BYTES) * rest + (colors & _EVEN_BYTES) * weights
    odd = (behind >> 8 & _EVEN_BYTES) * rest + (colors >> 8 & _EVEN_BYTES) * weights
    return (even >> 8 & _EVEN_BYTES) | (odd & ~_EVEN_BYTES)


def _added(behind: Any, colors: Any) -> Any:
    """Adds colours to the pixels behind them, in place. Each channel stops at 255."""
    channels = behind.view(np.uint8)
    room = ~channels
    channels += np.minimum(colors.view(np.uint8), room)
    return behind

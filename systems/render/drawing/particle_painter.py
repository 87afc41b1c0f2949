"""Draws particles: points and streaks straight into the pixels, and the other kinds as blits."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from ....ecs import App
from ...images import Images
from ...particles import Cloud, Column, ParticleSystem
from ..art import as_surface, to_argb
from ..view import View
from .particle_style import LIFE_STEPS, PUFF_VARIANTS, ParticleStyle, disc, puff

_LARGEST_PICTURE = 512
"""The most pixels across that a particle's picture has, however far the camera zooms in."""
_LONGEST_STREAK = 64
_STYLES_KEPT = 64
_ZOOM_LEEWAY = 0.1
_EVEN_BYTES = np.uint32(0x00FF00FF)


class _Dots(NamedTuple):
    """Places on the screen, each with the number of its look in a `ParticleStyle`."""

    x: Column
    y: Column
    looks: NDArray[np.intp]


class ParticlePainter:
    """Draws clouds of particles, and keeps the styles that it has worked out for them."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._styles: dict[tuple[Any, ...], ParticleStyle] = {}

    def prepare(self) -> None:
        """Makes the shapes of puffs, which a first explosion needs all at once."""
        for variant in range(PUFF_VARIANTS):
            puff(variant, True)

    def draw(self, view: View, system: ParticleSystem, cloud: Cloud) -> None:
        """Draws the living particles of one system that are in view."""
        style = self._style_of(system)
        x = _on_screen(cloud.x, cloud.vx, view.behind, view.scale.x, view.shift.x)
        y = _on_screen(cloud.y, cloud.vy, view.behind, view.scale.y, view.shift.y)
        margin = min(style.largest_size * view.zoom, _LARGEST_PICTURE)
        if system.draw == "points":
            margin = 0
        left, top, right, bottom = view.clip
        is_seen = (cloud.age > 0) & (cloud.age < 1)
        is_seen &= (x >= left - margin) & (x < right + margin)
        is_seen &= (y >= top - margin) & (y < bottom + margin)
        seen = np.flatnonzero(is_seen)
        looks = (cloud.variant + np.minimum(cloud.age, 0.999)) * LIFE_STEPS
        dots = _Dots(x.take(seen), y.take(seen), looks.take(seen).astype(np.intp))

        if system.draw == "streaks":
            dots = _streaks_behind(dots, cloud.vx[seen], cloud.vy[seen], view, style)
        if system.draw in ("points", "streaks"):
            _plot(view.surface, dots, style, system.additive)
        else:
            self._blit_pictures(view, system, style, dots)

    def _style_of(self, system: ParticleSystem) -> ParticleStyle:
        # An image is known by its pixels, since a file may be edited, or be another level's.
        image_key = None
        if system.image:
            image_key = self._app.service(Images).pixels(system.image, self._app.root).key
        key = (
            tuple(map(tuple, system.colors)),
            tuple(system.alphas),
            tuple(system.sizes),
            system.color_spread,
            system.size_spread,
            system.pick_color,
            system.additive,
            system.draw,
            image_key,
        )
        style = self._styles.get(key)
        if style is None:
            if len(self._styles) >= _STYLES_KEPT:
                self._styles.clear()
            style = self._styles[key] = ParticleStyle(system)
        return style

    def _blit_pictures(
        self, view: View, system: ParticleSystem, style: ParticleStyle, dots: _Dots
    ) -> None:
        x, y, looks = dots
        if system.draw == "puffs" and not system.pick_color:
            looks = looks % (PUFF_VARIANTS * LIFE_STEPS)
        # While a game zooms, pictures of nearly the right size will do.
        leeway = _ZOOM_LEEWAY if view.budget.is_limited and view.zoom != style.last_zoom else 0
        style.last_zoom = view.zoom
        if abs(style.zoom - view.zoom) > leeway * view.zoom:
            style.forget_pictures(view.zoom)
        has_no_picture = np.isnan(style.corners[0].take(looks))
        for look in set(looks[has_no_picture].tolist()):
            picture = style.pictures[look] = self._new_picture(system, style, look)
            style.corners[:, look] = [0.5 - side / 2 for side in picture.get_size()]

        corners = np.add(style.corners.take(looks, axis=1), (x, y))
        lefts, tops = np.floor(corners).astype(int).tolist()
        places = zip(lefts, tops, strict=True)
        pictures = style.pictures.take(looks).tolist()
        flags = 0
        if system.additive:
            has_alpha = view.surface.get_masks()[3]
            flags = pygame.BLEND_RGBA_ADD if has_alpha else pygame.BLEND_RGB_ADD
        blits: Any = zip(pictures, places, itertools.repeat(None), itertools.repeat(flags))
        view.surface.blits(blits, False)

    def _new_picture(
        self, system: ParticleSystem, style: ParticleStyle, look: int
    ) -> pygame.Surface:
        """Returns the picture of one look, in its colour and at its size on the screen."""
        width = min(max(round(style.sizes[look] * style.zoom), 1), _LARGEST_PICTURE)
        color = style.rgba[look].tolist()
        if system.draw == "puffs":
            shape = puff(look // LIFE_STEPS % PUFF_VARIANTS, system.additive)
            if width > shape.get_width():  # it is tinted while it is small
                return pygame.transform.scale(_tinted(shape, color), (width, width))
            return _tinted(pygame.transform.scale(shape, (width, width)), color)
        if system.draw == "sprites":
            pixels = to_argb(self._app.service(Images).pixels(system.image, self._app.root).rgba)
            height = max(round(width * pixels.shape[0] / pixels.shape[1]), 1)
            size = width, min(height, _LARGEST_PICTURE)
            picture = pygame.transform.smoothscale(as_surface(pixels), size)
        elif system.draw == "squares":
            picture = as_surface(np.full((width, width), 0xFFFFFFFF, np.uint32))
        else:
            picture = disc(width)
        return _tinted(picture.premul_alpha() if system.additive else picture, color)


def _tinted(picture: pygame.Surface, color: list[int]) -> pygame.Surface:
    """Returns a picture multiplied by a colour. A blit does that far quicker than a fill."""
    red, green, blue, alpha = color
    flat = np.full(picture.get_size()[::-1], alpha << 24 | red << 16 | green << 8 | blue, np.uint32)
    tinted = as_surface(flat)
    tinted.blit(picture, (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
    return tinted


def _on_screen(
    position: Column, velocity: Column, behind: float, scale: float, shift: float
) -> Column:
    """Returns, along one axis, where on the screen particles were `behind` seconds ago."""
    if behind:
        position = position - velocity * behind
    return position if (scale, shift) == (1, 0) else position * scale + shift


def _streaks_behind(
    heads: _Dots, vx: Column, vy: Column, view: View, style: ParticleStyle
) -> _Dots:
    """Returns a row of dots, a pixel apart, that trails behind each particle."""
    lengths = np.clip(style.sizes[heads.looks] * view.zoom, 1, _LONGEST_STREAK).astype(np.intp)
    owners = np.repeat(np.arange(len(heads.x)), lengths)
    first_dots = np.cumsum(lengths) - lengths
    pixels_back = np.arange(len(owners)) - first_dots[owners]
    speeds = np.hypot(vx, vy)[owners] * view.zoom + 1e-9
    seconds_back = (pixels_back / speeds).astype(np.float32)
    x = heads.x[owners] - vx[owners] * seconds_back * view.scale.x
    y = heads.y[owners] - vy[owners] * seconds_back * view.scale.y
    left, top, right, bottom = view.clip
    is_seen = (x >= left) & (x < right) & (y >= top) & (y < bottom)
    return _Dots(x[is_seen], y[is_seen], heads.looks[owners[is_seen]])


def _plot(surface: pygame.Surface, dots: _Dots, style: ParticleStyle, additive: bool) -> None:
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
    grid = pygame.surfarray.pixels2d(surface)
    pixels = np.lib.stride_tricks.as_strided(grid, ((height - 1) * pitch + width,), (4,))
    places = y.astype(np.intp) * pitch + x.astype(np.intp)

    channel_shifts = np.array(surface.get_shifts()[:3], np.uint32)
    full_alpha = np.uint32(surface.get_masks()[3] & 0xFFFFFFFF)
    colors = (style.rgba[:, :3] << channel_shifts).sum(axis=1, dtype=np.uint32) | full_alpha
    if additive:
        pixels[places] = _added(pixels.take(places), colors.take(looks))
    elif style.is_opaque:
        pixels[places] = colors.take(looks)
    else:
        weights = (style.rgba[:, 3] * 256 + 127) // 255
        pixels[places] = _mixed(pixels.take(places), colors.take(looks), weights.take(looks))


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

"""Draws particles: points and streaks straight into the pixels, discs and sprites as blits."""

import functools
import itertools
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from ....ecs import App
from ...geometry import Floats
from ...images import Images
from ...particles import VARIANTS, Cloud, Column, ParticleSystem
from ..art import as_surface, packed
from ..frame import View
from .puffs import puff

_STEPS = 32
"""Of a life, for colour, alpha and size."""
_LARGEST = 512
"""Pixels across a disc or sprite, however far the camera zooms in."""
_STYLES_KEPT = 64
_LOW = np.uint32(0x00FF00FF)


class _Style:
    """A look for each variant at each step of life, at `variant * _STEPS + step`."""

    def __init__(self, system: ParticleSystem) -> None:
        life = np.linspace(0, 1, _STEPS)

        def over_life(values: Any) -> Floats:
            return np.asarray(np.interp(life, np.linspace(0, 1, len(values)), values))

        strays = np.random.default_rng(0).uniform(-1, 1, (VARIANTS, 1, 5))
        colors = np.stack([over_life(each) for each in zip(*system.colors, strict=True)], axis=1)
        rgba = np.tile(colors, (VARIANTS, 1, 1))
        if system.pick_color:
            rgba[:] = np.resize(system.colors, (VARIANTS, 1, 4))
        rgba[..., :3] *= 1 + system.color_spread * (strays[..., 3:4] + strays[..., :3] / 3)
        rgba[..., 3] *= over_life(system.alphas)
        if system.additive:
            rgba[..., :3] *= rgba[..., 3:] / 255
        self.rgba = np.clip(rgba, 0, 255).round().astype(np.uint32).reshape(-1, 4)
        self.sizes = (over_life(system.sizes) * (1 + system.size_spread * strays[..., 4])).ravel()
        self.opaque = bool((self.rgba[:, 3] == 255).all())
        self.largest = float(self.sizes.max())
        self.forget_stamps(0.0)

    def forget_stamps(self, zoom: float) -> None:
        self.stamps_zoom = zoom
        self.stamps = np.empty(len(self.sizes), object)
        self.corners = np.full((2, len(self.sizes)), np.nan, np.float32)
        """Of each stamp, from its particle. NaN for one that is yet to be made."""


def _look_of(system: ParticleSystem, picture: object) -> tuple[Any, ...]:
    over_life = (*map(tuple, system.colors),), tuple(system.alphas), tuple(system.sizes)
    spreads = system.color_spread, system.size_spread
    return over_life, spreads, system.additive, system.draw, picture, system.pick_color


@functools.lru_cache(maxsize=128)
def _disc(width: int) -> pygame.Surface:
    offsets = np.arange(width) - (width - 1) / 2
    cover = (width / 2 - np.hypot(offsets, offsets[:, None])) / max(width / 5, 1) + 0.5
    return as_surface((cover.clip(0, 1) * 255).astype(np.uint32) << 24 | np.uint32(0xFFFFFF))


class ParticlePainter:
    def __init__(self, app: App) -> None:
        self._app = app
        self._styles: dict[tuple[Any, ...], _Style] = {}

    def draw(self, view: View, system: ParticleSystem, cloud: Cloud) -> None:
        # By its pixels and not its name, since a file may be edited, or be another level's.
        picture = (
            system.image and self._app.service(Images).pixels(system.image, self._app.root).key
        )
        key = _look_of(system, picture)
        if (style := self._styles.get(key)) is None:
            if len(self._styles) >= _STYLES_KEPT:
                self._styles.clear()
            style = self._styles[key] = _Style(system)
        x, y = (
            _on_screen(position, velocity, view.behind, scale, shift)
            for position, velocity, scale, shift in zip(
                cloud[:2], cloud[2:4], view.scale, view.shift, strict=True
            )
        )
        margin = 0 if system.draw == "points" else min(style.largest * view.zoom, _LARGEST)
        left, top, right, bottom = view.clip
        seen = (x >= left - margin) & (x < right + margin) & (cloud.age < 1)
        seen &= (y >= top - margin) & (y < bottom + margin) & (cloud.age > 0)
        at = np.flatnonzero(seen)
        x, y = x.take(at), y.take(at)
        looks = ((cloud.variant + np.minimum(cloud.age, 0.999)) * _STEPS).take(at).astype(np.intp)
        if system.draw == "streaks":
            x, y, looks = _streaks(view, x, y, cloud.vx[at], cloud.vy[at], looks, style)
        if system.draw in ("points", "streaks"):
            _plot(view.surface, x, y, looks, style, system.additive)
        else:
            self._stamp(view, system, style, x, y, looks)

    def _stamp(
        self,
        view: View,
        system: ParticleSystem,
        style: _Style,
        x: Column,
        y: Column,
        looks: NDArray[np.intp],
    ) -> None:
        if style.stamps_zoom != view.zoom:
            style.forget_stamps(view.zoom)
        for look in set(looks[np.isnan(style.corners[0].take(looks))].tolist()):
            width = min(max(round(style.sizes[look] * view.zoom), 1), _LARGEST)
            stamp = style.stamps[look] = self._new_stamp(
                system, width, style.rgba[look].tolist(), look // _STEPS
            )
            style.corners[:, look] = [0.5 - side / 2 for side in stamp.get_size()]
        left, top = np.floor(np.add(style.corners.take(looks, axis=1), (x, y))).astype(int).tolist()
        places, stamps = zip(left, top, strict=True), style.stamps.take(looks).tolist()
        adding = pygame.BLEND_RGBA_ADD if view.surface.get_masks()[3] else pygame.BLEND_RGB_ADD
        flags = adding if system.additive else 0
        blits: Any = zip(stamps, places, itertools.repeat(None), itertools.repeat(flags))
        view.surface.blits(blits, False)

    def _new_stamp(
        self, system: ParticleSystem, width: int, color: list[int], variant: int
    ) -> pygame.Surface:
        if system.draw == "sprites":
            pixels = packed(self._app.service(Images).pixels(system.image, self._app.root).rgba)
            height = max(round(width * pixels.shape[0] / pixels.shape[1]), 1)
            stamp = pygame.transform.smoothscale(as_surface(pixels), (width, min(height, _LARGEST)))
        elif system.draw == "squares":
            stamp = as_surface(np.full((width, width), 0xFFFFFFFF, np.uint32))
        elif system.draw == "puffs":
            stamp = pygame.transform.scale(puff(variant), (width, width))
        else:
            stamp = _disc(width).copy()
        if system.additive:
            stamp = stamp.premul_alpha()
        stamp.fill(color, special_flags=pygame.BLEND_RGBA_MULT)
        return stamp


def _on_screen(
    position: Column, velocity: Column, behind: float, scale: float, shift: float
) -> Column:
    if behind:
        position = position - velocity * behind
    return position if (scale, shift) == (1, 0) else position * scale + shift


def _streaks(
    view: View, x: Column, y: Column, vx: Column, vy: Column, looks: NDArray[np.intp], style: _Style
) -> tuple[Column, Column, NDArray[np.intp]]:
    """Each as a row of points that trails behind it."""
    lengths = np.clip(style.sizes[looks] * view.zoom, 1, 64).astype(np.intp)
    owner = np.repeat(np.arange(len(x)), lengths)
    steps = np.arange(len(owner)) - (np.cumsum(lengths) - lengths)[owner]
    back = (steps / (np.hypot(vx, vy)[owner] * view.zoom + 1e-9)).astype(np.float32)
    x, y = x[owner] - vx[owner] * back * view.scale.x, y[owner] - vy[owner] * back * view.scale.y
    left, top, right, bottom = view.clip
    seen = (x >= left) & (x < right) & (y >= top) & (y < bottom)
    return x[seen], y[seen], looks[owner[seen]]


def _plot(
    surface: pygame.Surface,
    x: Column,
    y: Column,
    looks: NDArray[np.intp],
    style: _Style,
    additive: bool,
) -> None:
    if surface.get_bytesize() != 4:  # by way of a 32-bit copy
        wide = pygame.Surface(surface.get_size(), depth=32)
        wide.blit(surface, (0, 0))
        _plot(wide, x, y, looks, style, additive)
        surface.blit(wide, (0, 0))
        return
    if not len(x):
        return
    pitch, (width, height) = surface.get_pitch() // 4, surface.get_size()
    grid = pygame.surfarray.pixels2d(surface)
    pixels = np.lib.stride_tricks.as_strided(grid, ((height - 1) * pitch + width,), (4,))
    places = y.astype(np.intp) * pitch + x.astype(np.intp)
    shifts = np.array(surface.get_shifts()[:3], np.uint32)
    colors = (style.rgba[:, :3] << shifts).sum(axis=1, dtype=np.uint32) | np.uint32(
        surface.get_masks()[3] & 0xFFFFFFFF
    )
    if additive:
        pixels[places] = _added(pixels.take(places), colors.take(looks))
    elif style.opaque:
        pixels[places] = colors.take(looks)
    else:
        weights = (style.rgba[:, 3] * 256 + 127) // 255
        pixels[places] = _mixed(pixels.take(places), colors.take(looks), weights.take(looks))


def _mixed(behind: Any, colors: Any, weights: Any) -> Any:
    """Two channels at a time, each with a spare byte to grow into."""
    rest = 256 - weights
    even = ((behind & _LOW) * rest + (colors & _LOW) * weights) >> 8 & _LOW
    odd = ((behind >> 8 & _LOW) * rest + (colors >> 8 & _LOW) * weights) & ~_LOW
    return even | odd


def _added(behind: Any, colors: Any) -> Any:
    channels = behind.view(np.uint8)
    channels += np.minimum(colors.view(np.uint8), ~channels)
    return behind

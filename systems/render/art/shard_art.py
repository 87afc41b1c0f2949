"""Cuts a shard's picture out of its look."""

import functools
import math
from typing import NamedTuple

import numpy as np
import pygame

from ....ecs import App
from ...geometry import Window
from ...images import Pixels
from ...physics import Physics
from ...shards import Birth, Form, Look, ShardTable
from ..view import Detail
from .textures import (
    OUTLINE_SHADE,
    Argb,
    ImageTexture,
    as_surface,
    lay_over,
    procedural_texture,
    texel_centers,
    to_argb,
)

_MOST_TEXELS = 512
"""A shard's picture is at most about this many texels across, however near the camera is."""
_KEPT_TEXTURES = 32
_EDGE = (round(255 * OUTLINE_SHADE),) * 3


class ShardArt(NamedTuple):
    """The upright picture of a shard."""

    surface: pygame.Surface
    premultiplied: pygame.Surface
    """This is the same picture, with its colours multiplied by their alpha."""
    middle: complex
    """This is the way from the shard's centre to the picture's, in texels."""
    texels: float
    """It has this many texels for each unit of the world."""
    detail: float
    """It was asked for with this many."""


class ShardPainter:
    """Paints the pictures of shards, and keeps the textures of the latest looks."""

    def __init__(self, app: App) -> None:
        self._physics = app.service(Physics)
        self._table = app.service(ShardTable)
        self._texture_of = functools.lru_cache(_KEPT_TEXTURES)(_texture_of)

    def paint(self, slot: int, wanted: Detail) -> ShardArt:
        """Returns the picture of the shard in a slot."""
        table = self._table
        look = table.looks[table.births.item(slot, Birth.LOOK)]
        x, y, reach = table.forms.measures[slot, : Form.LONG].tolist()
        halvings = math.ceil(math.log2(max(2 * reach * wanted.texels / _MOST_TEXELS, 1)))
        pixel = 1 / self._physics.pixels_per_unit
        texture, detail = self._texture_of(look, wanted.texels / 2**halvings, wanted.y_up, pixel)
        center = detail.texel((x - look.middle.x, y - look.middle.y))
        xs, ys = (table.forms.corners(slot) * detail.scale + center).T.tolist()
        left, top = math.floor(min(xs) + 0.25), math.floor(min(ys) + 0.25)
        right = max(math.ceil(max(xs) - 0.25), left + 1)
        bottom = max(math.ceil(max(ys) - 0.25), top + 1)
        window = Window(left, top, right, bottom)

        pixels = texture.cut(window, detail)
        if look.tint:
            red, green, blue, alpha = look.tint
            tint = np.array([[[red * alpha, green * alpha, blue * alpha, 255 * alpha]]]) // 255
            pixels = lay_over(pixels, np.full(window.shape, to_argb(tint.astype(np.uint8))))
        if isinstance(look.decal, Pixels):
            pixels = lay_over(pixels, _decal_in(window, look, look.decal, detail, pixel))
        surface = pygame.Surface((right - left, bottom - top), pygame.SRCALPHA)
        corners = [
            (min(x, right - 1) - left, min(y, bottom - 1) - top)
            for x, y in zip(xs, ys, strict=True)
        ]
        pygame.draw.polygon(surface, "white", corners)
        pygame.draw.polygon(surface, _EDGE if look.image is None else "white", corners, 1)
        surface.blit(as_surface(pixels), (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
        shown = surface.get_bounding_rect()
        if shown and shown.size != surface.get_size():
            surface = surface.subsurface(shown).copy()
            left += shown.left
            top += shown.top
        middle = complex(left, top) + complex(*surface.get_size()) / 2 - complex(*center)
        return ShardArt(surface, _premultiplied(surface), middle, detail.texels, wanted.texels)


def _premultiplied(surface: pygame.Surface) -> pygame.Surface:
    """Returns a premultiplied copy with the same middle, whose first pixel is clear.

    pygame pads a turned picture with that pixel's colour, which pygame-ce would add to the screen.
    """
    if surface.get_at((0, 0)).a:
        framed = pygame.Surface(surface.get_rect().inflate(2, 2).size, pygame.SRCALPHA)
        framed.blit(surface, (1, 1), special_flags=pygame.BLEND_RGBA_MAX)
        surface = framed
    return surface.premul_alpha()


def _texture_of(look: Look, texels: float, y_up: bool, pixel: float) -> tuple[ImageTexture, Detail]:
    """Returns a look's texture, and the detail whose texels line up with that."""
    if isinstance(look.image, Pixels):
        texture = ImageTexture(to_argb(look.image.rgba), look.scale, look.repeats, look.pixel_art)
    else:
        texture = procedural_texture(look.shading, look.color, look.has_upright_grain, pixel)
    return texture, Detail(texels, y_up).aligned_with(texture.box)


def _decal_in(window: Window, look: Look, decal: Pixels, detail: Detail, pixel: float) -> Argb:
    """Returns the texels of a look's decal. Its pixels are the world's, so their y may point up."""
    xs, ys = texel_centers(window, detail)
    x_scale, y_scale = detail.scale
    columns = np.floor((xs / x_scale + look.middle.x) / pixel - look.decal_corner.x).astype(int)
    rows = np.floor((ys / y_scale + look.middle.y) / pixel - look.decal_corner.y).astype(int)
    return to_argb(decal.rgba.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip"))

"""What fills a thing. Pixels are `[y, x]` arrays of 32-bit ARGB, which pygame blits fastest."""

import cmath
import functools
import math
from typing import Protocol, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from ....ecs import Box
from ....psr import Vec2
from ...geometry import PIXEL_CENTER, Window
from ...images import Color
from ..frame import Detail
from . import looks

Argb: TypeAlias = NDArray[np.uint32]


RIM = 0.68
"""The shade of an outline."""


def border(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The texels of a padded mask that have a neighbour outside it, without the padding."""
    return inside[1:-1, 1:-1] & ~(
        inside[:-2, 1:-1] & inside[2:, 1:-1] & inside[1:-1, :-2] & inside[1:-1, 2:]
    )


def with_broken_edges(pixels: Argb) -> Argb:
    """A quarter darker along its outline."""
    inside = np.zeros((len(pixels) + 2, pixels.shape[1] + 2), bool)
    np.not_equal(pixels, 0, out=inside[1:-1, 1:-1])
    darker: Argb = pixels - (pixels >> 2 & np.uint32(0x3F3F3F)) * border(inside)
    return darker


def packed(rgba: NDArray[np.uint8]) -> Argb:
    return np.ascontiguousarray(rgba[..., [2, 1, 0, 3]]).view("<u4")[..., 0]


def as_surface(pixels: Argb) -> pygame.Surface:
    """It shares the array's memory, if that is contiguous."""
    return pygame.image.frombuffer(np.ascontiguousarray(pixels).data, pixels.shape[::-1], "BGRA")


def shaded(pixels: Argb, shades: NDArray[np.floating]) -> Argb:
    """Each pixel's colour times its shade. Alpha stays."""
    result: Argb = pixels & np.uint32(0xFF000000)
    for shift in (0, 8, 16):  # numpy is slow over an innermost axis of three
        channel = (pixels >> shift).astype(np.uint8)
        result |= np.minimum(channel * shades, 255).astype(np.uint32) << shift
    return result


class Texture(Protocol):
    box: Box | None
    """What it covers, or None if it repeats for ever."""

    def cut(self, window: Window, detail: Detail) -> Argb: ...


def centers(window: Window, detail: Detail) -> list[NDArray[np.floating]]:
    spans = zip(window[:2], window[2:], detail.phase, strict=True)
    return [np.arange(start, stop) + (PIXEL_CENTER - phase) for start, stop, phase in spans]


class Picture:
    """An image, centred on the origin or repeating."""

    def __init__(self, pixels: Argb, scale: Vec2, repeats: bool, is_crisp: bool = False) -> None:
        self._is_crisp = is_crisp
        x, y = pixels.shape[1] * scale.x / 2, pixels.shape[0] * scale.y / 2
        self.box: Box | None = None if repeats else (-x, -y, x, y)
        self._size = Vec2(2 * x, 2 * y)
        self._pixels = pixels
        self._reduced: dict[float, Argb] = {}

    def _at(self, detail: Detail) -> Argb:
        """Averaged down if it has more pixels than will be shown, or it would sparkle."""
        if detail.texels not in self._reduced:
            pixels = self._pixels
            wanted = np.clip(np.round(self._size * detail.texels), 1, pixels.shape[::-1]).astype(
                int
            )
            if not self._is_crisp and (wanted < np.multiply(pixels.shape[::-1], 0.8)).any():
                pixels = _averaged(pixels, wanted.tolist())
            self._reduced[detail.texels] = pixels
        return self._reduced[detail.texels]

    def cut(self, window: Window, detail: Detail) -> Argb:
        pixels = self._at(detail)
        height, width = pixels.shape
        if self.box is None and self._size * detail.texels == (width, height):  # texel for pixel
            left = math.floor(window.left + PIXEL_CENTER - detail.phase.x + width / 2) % width
            top = math.floor(window.top + PIXEL_CENTER - detail.phase.y + height / 2) % height
            down, across = window.shape
            if left + across <= width and top + down <= height:
                return pixels[top : top + down, left : left + across].copy()
        columns, rows = (
            np.floor((own / (size * detail.texels) + 0.5) * count).astype(np.int64)
            for own, size, count in zip(
                centers(window, detail), self._size, (width, height), strict=True
            )
        )
        if self.box is None:
            return np.asarray(pixels.take(rows % height, axis=0).take(columns % width, axis=1))
        cut: Argb = pixels.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
        cut[(rows < 0) | (rows >= height)] = 0
        cut[:, (columns < 0) | (columns >= width)] = 0
        return cut


class Placed:
    """A texture that has been moved and turned."""

    box: Box | None = None

    def __init__(self, texture: Texture, shift: Vec2, angle: float) -> None:
        self._texture, self._shift, self._angle = texture, shift, angle

    def cut(self, window: Window, detail: Detail) -> Argb:
        own = detail.aligned_with(self._texture.box)
        xs, ys = centers(window, detail)
        points = xs + 1j * ys[:, None] - complex(*np.multiply(self._shift, detail.scale))
        points = points * cmath.rect(1, self._angle * (1 if detail.y_up else -1)) + complex(
            *own.phase
        )
        columns, rows = (np.floor(each).astype(np.int64) for each in (points.real, points.imag))
        source = Window(
            int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1
        )
        pixels: Argb = self._texture.cut(source, own)[rows - source.top, columns - source.left]
        return pixels


def _averaged(pixels: Argb, size: list[int]) -> Argb:
    """Weighted by alpha, so that the colour of transparent pixels does not bleed in."""
    small = pygame.transform.smoothscale(as_surface(pixels).premul_alpha(), size)
    channels = np.frombuffer(pygame.image.tobytes(small, "RGBA"), np.uint8).reshape(
        size[1], size[0], 4
    )
    alpha = channels[..., 3]
    restored = shaded(packed(channels), 255 / np.maximum(alpha, 1))
    return np.where(alpha > 250, restored | np.uint32(0xFF000000), restored)


@functools.lru_cache(maxsize=64)
def material_look(look: str, color: Color, upright: bool, scale: float) -> Picture:
    """`upright` turns the grain, for a thing that is higher than wide."""
    shades = looks.brightness(look)
    flat = np.full(shades.shape, packed(np.array([[color]], np.uint8))[0, 0])
    return Picture(shaded(flat, shades.T if upright else shades), Vec2(scale, scale), repeats=True)

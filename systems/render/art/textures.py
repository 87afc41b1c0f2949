"""The textures that fill things, and the arithmetic on their pixels."""

import cmath
import functools
import math
from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from ....ecs import Box
from ....psr import Vec2
from ...geometry import PIXEL_CENTER, Floats, Ints, Window
from ...images import Color
from ..view import Detail

Argb: TypeAlias = NDArray[np.uint32]
"""A picture as a `[y, x]` array of 32-bit ARGB, which pygame blits fastest."""
Mask: TypeAlias = NDArray[np.bool_]

ALPHA_BITS = np.uint32(0xFF000000)
LEAST_VISIBLE = 0x01000000
"""A pixel that is less than this has an alpha of 0."""
OUTLINE_SHADE = 0.68
_LOOK_SIZE = 256
"""A material's procedural look is a tile of this many pixels a side, which repeats."""


def border(is_inside: Mask) -> Mask:
    """Returns the texels of a padded mask that have a neighbour outside it, without the padding."""
    is_surrounded = is_inside[:-2, 1:-1] & is_inside[2:, 1:-1]
    is_surrounded &= is_inside[1:-1, :-2] & is_inside[1:-1, 2:]
    return is_inside[1:-1, 1:-1] & ~is_surrounded


def with_broken_edges(pixels: Argb) -> Argb:
    """Returns a copy of a picture that is a quarter darker along its outline."""
    height, width = pixels.shape
    is_inside = np.zeros((height + 2, width + 2), bool)
    np.not_equal(pixels, 0, out=is_inside[1:-1, 1:-1])
    quarter_of_color = pixels >> 2 & np.uint32(0x3F3F3F)
    darker: Argb = pixels - quarter_of_color * border(is_inside)
    return darker


def to_argb(rgba: NDArray[np.uint8]) -> Argb:
    """Packs the four channels of each pixel into one number."""
    return np.ascontiguousarray(rgba[..., [2, 1, 0, 3]]).view("<u4")[..., 0]


def as_surface(pixels: Argb) -> pygame.Surface:
    """Returns a Surface of some pixels. It shares the array's memory, if that is contiguous."""
    return pygame.image.frombuffer(np.ascontiguousarray(pixels).data, pixels.shape[::-1], "BGRA")


def shaded(pixels: Argb, shades: NDArray[np.floating]) -> Argb:
    """Returns each pixel with its colour multiplied by its shade. Its alpha stays."""
    result: Argb = pixels & ALPHA_BITS
    for shift in (0, 8, 16):  # numpy is slow over an innermost axis of three
        channel = (pixels >> shift).astype(np.uint8)
        result |= np.minimum(channel * shades, 255).astype(np.uint32) << shift
    return result


def darkened(pixels: Argb, shade: float) -> Argb:
    """Returns about what `shaded` does for one shade of at most 1, and far sooner."""
    level = round(255 * shade)
    result = np.full_like(pixels, 0xFF000000 | level * 0x010101)
    as_surface(result).blit(as_surface(pixels), (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
    return result


def lay_over(pixels: Argb, paint: Argb) -> Argb:
    """Returns some texels with premultiplied paint over them. Their opacity stays."""
    opaque = pixels | ALPHA_BITS
    as_surface(opaque).blit(as_surface(paint), (0, 0), special_flags=pygame.BLEND_PREMULTIPLIED)
    painted: Argb = (opaque & ~ALPHA_BITS) | (pixels & ALPHA_BITS)
    painted *= pixels > 0  # an empty texel must stay all zeros
    return painted


def texel_centers(window: Window, detail: Detail) -> list[NDArray[np.floating]]:
    """Returns the x of each column's centre and the y of each row's, in texels from the origin."""
    return [
        np.arange(window.left, window.right) + (PIXEL_CENTER - detail.phase.x),
        np.arange(window.top, window.bottom) + (PIXEL_CENTER - detail.phase.y),
    ]


def window_around(columns: Ints, rows: Ints) -> Window:
    """Returns the smallest window that has all these columns and rows."""
    return Window(int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1)


class Texture(Protocol):
    """Gives a colour to every point of a thing's frame, whatever the thing's outline."""

    box: Box | None
    """What it covers, or None if it repeats for ever."""

    def cut(self, window: Window, detail: Detail) -> Argb:
        """Returns the texels of a window, in a new array."""


class ImageTexture:
    """A texture made of an image, which is centred on the origin and may repeat."""

    def __init__(self, pixels: Argb, scale: Vec2, repeats: bool, is_crisp: bool = False) -> None:
        """`scale` is the world size of one of its pixels. A crisp image is never smoothed."""
        x = pixels.shape[1] * scale.x / 2
        y = pixels.shape[0] * scale.y / 2
        self.box: Box | None = None if repeats else (-x, -y, x, y)
        self._size = Vec2(2 * x, 2 * y)
        self._pixels = pixels
        self._is_crisp = is_crisp
        self._reduced: dict[float, Argb] = {}

    def _pixels_for(self, detail: Detail) -> Argb:
        """Returns the image, averaged down if it has so many pixels that it would sparkle."""
        if detail.texels not in self._reduced:
            pixels = self._pixels
            height, width = pixels.shape
            across = min(max(round(self._size.x * detail.texels), 1), width)
            down = min(max(round(self._size.y * detail.texels), 1), height)
            if not self._is_crisp and (across < 0.8 * width or down < 0.8 * height):
                pixels = _averaged(pixels, [across, down])
            self._reduced[detail.texels] = pixels
        return self._reduced[detail.texels]

    def cut(self, window: Window, detail: Detail) -> Argb:
        """Returns the texels of a window, each with the colour of the pixel under its centre."""
        pixels = self._pixels_for(detail)
        height, width = pixels.shape
        repeats = self.box is None
        if self._size * detail.texels == (width, height):
            # A texel is one pixel, so a window that lies within the image is a plain slice.
            left = math.floor(window.left + PIXEL_CENTER - detail.phase.x + width / 2)
            top = math.floor(window.top + PIXEL_CENTER - detail.phase.y + height / 2)
            if repeats:
                left %= width
                top %= height
            down, across = window.shape
            if 0 <= left <= width - across and 0 <= top <= height - down:
                return pixels[top : top + down, left : left + across].copy()

        xs, ys = texel_centers(window, detail)
        columns = np.floor((xs / (self._size.x * detail.texels) + 0.5) * width).astype(np.int64)
        rows = np.floor((ys / (self._size.y * detail.texels) + 0.5) * height).astype(np.int64)
        if repeats:
            return np.asarray(pixels.take(rows % height, axis=0).take(columns % width, axis=1))
        cut: Argb = pixels.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
        cut[(rows < 0) | (rows >= height)] = 0
        cut[:, (columns < 0) | (columns >= width)] = 0
        return cut


class MovedTexture:
    """A texture that has been moved and turned, as that of a graft in a fused thing is."""

    box: Box | None = None

    def __init__(self, texture: Texture, shift: Vec2, angle: float) -> None:
        self._texture = texture
        self._shift = shift
        self._angle = angle

    def cut(self, window: Window, detail: Detail) -> Argb:
        """Returns the texels of a window, each looked up where it was before the move."""
        source_detail = detail.aligned_with(self._texture.box)
        xs, ys = texel_centers(window, detail)
        shift = complex(*np.multiply(self._shift, detail.scale))
        turn_back = cmath.rect(1, self._angle if detail.y_up else -self._angle)
        points = (xs + 1j * ys[:, None] - shift) * turn_back + complex(*source_detail.phase)
        columns = np.floor(points.real).astype(np.int64)
        rows = np.floor(points.imag).astype(np.int64)
        source = window_around(columns, rows)
        unmoved = self._texture.cut(source, source_detail)
        pixels: Argb = unmoved[rows - source.top, columns - source.left]
        return pixels


def _averaged(pixels: Argb, size: list[int]) -> Argb:
    """Scales a picture down, weighted by alpha so that transparent pixels' colours stay out."""
    width, height = size
    small = pygame.transform.smoothscale(as_surface(pixels).premul_alpha(), size)
    rgba = np.frombuffer(pygame.image.tobytes(small, "RGBA"), np.uint8).reshape(height, width, 4)
    alpha = rgba[..., 3]
    unweighted = shaded(to_argb(rgba), 255 / np.maximum(alpha, 1))
    is_opaque = alpha > 250  # scaling rounds a little down
    return np.where(is_opaque, unweighted | ALPHA_BITS, unweighted)


@functools.lru_cache(maxsize=64)
def procedural_texture(look: str, color: Color, is_upright: bool, scale: float) -> ImageTexture:
    """Returns a colour shaded by a material's look. `is_upright` makes the grain run upward."""
    shades = brightness(look)
    flat = np.full(shades.shape, to_argb(np.array([[color]], np.uint8))[0, 0])
    pixels = shaded(flat, shades.T if is_upright else shades)
    return ImageTexture(pixels, Vec2(scale, scale), repeats=True)


def _noise(seed: int, width: float, height: float) -> Floats:
    """Returns noise with features of about that size, a mean of 0 and a deviation of 1.

    It is white noise blurred by way of its Fourier transform, so it repeats with no seam.
    """
    white = np.random.default_rng(seed).standard_normal((_LOOK_SIZE, _LOOK_SIZE))
    down = np.fft.fftfreq(_LOOK_SIZE)[:, None]
    across = np.fft.rfftfreq(_LOOK_SIZE)
    blur = np.exp(-((across * width) ** 2 + (down * height) ** 2) * 2)
    smooth = np.fft.irfft2(np.fft.rfft2(white) * blur)
    return np.asarray((smooth - smooth.mean()) / smooth.std())


def _specks(seed: int, size: float, above: float) -> Floats:
    """Returns 0, but rises to 1 in the spots where noise of that size is above a level."""
    return np.clip(_noise(seed, size, size) - above, 0, 0.4) / 0.4


def _diagonal_streaks(seed: int) -> Floats:
    y, x = np.indices((_LOOK_SIZE, _LOOK_SIZE))
    stripes = np.clip(_noise(seed, 9, 9)[0] - 0.5, 0, 0.3)
    return np.asarray(stripes[(x + y) % _LOOK_SIZE] / 0.3)


def _wood() -> Floats:
    """Returns level boards, 16 pixels high, each with its own tone and a dark gap above it."""
    rows = np.arange(_LOOK_SIZE)[:, None]
    rings = np.sin(rows * (2 * np.pi / 8) + _noise(1, 90, 14) * 2.4)
    fibres = _noise(3, 30, 1.2)
    board_tones = _noise(2, 1, 1)[rows // 16, 0] * 0.035
    gaps = np.select([rows % 16 == 0, rows % 16 == 1], [0.16, -0.06])
    return np.asarray(rings * 0.04 + fibres * 0.04 + board_tones - gaps)


_LOOKS: dict[str, Callable[[], Floats]] = {
    "plain": lambda: np.zeros((_LOOK_SIZE, _LOOK_SIZE)),
    "wood": _wood,
    "stone": lambda: _noise(4, 22, 16) * 0.035 + _noise(5, 4, 3) * 0.025 + _noise(6, 1, 1) * 0.02,
    "concrete": lambda: (
        _noise(7, 40, 40) * 0.02 + _noise(8, 1, 1) * 0.025 - _specks(9, 2.5, 2.1) * 0.18
    ),
    "dirt": lambda: (
        _noise(10, 50, 14) * 0.05
        + _noise(11, 2, 2) * 0.035
        + _specks(12, 7, 2.0) * 0.22
        - _specks(13, 4, 2.1) * 0.16
    ),
    "metal": lambda: _noise(14, 60, 1) * 0.025 + _noise(15, 200, 30) * 0.05,
    "glass": lambda: _diagonal_streaks(16) * 0.13,
    "ice": lambda: _noise(17, 30, 30) * 0.025 + (np.abs(_noise(18, 34, 24)) < 0.06) * 0.1,
}


@functools.cache
def brightness(look: str) -> NDArray[np.float32]:
    """Returns the shade of each pixel of a look, in a read-only tile whose mean is 1."""
    tile = _LOOKS[look]()
    shades: NDArray[np.float32] = (1 + tile - tile.mean()).astype(np.float32)
    shades.flags.writeable = False
    return shades


def prepare_looks() -> None:
    """Works out every look, since each takes a good part of a frame when it is first needed."""
    for look in _LOOKS:
        brightness(look)

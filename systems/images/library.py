"""Loads each image once, with no display, and finds its outline and its colours."""

import functools
import struct
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pygame
import shapely
from numpy.typing import NDArray

from ...psr import Problem, SceneError
from ...psr.errors import reason_of, within
from ...psr.files import tidy
from ...psr.plain import digest
from ...psr.source import Place
from ..geometry import MAX_PIXELS, Geometry, GeometryError, trace, trace_labels
from .color import Color
from .pixels import Pixels, rgba_of
from .sprite import Sprite
from .tile_image import TileImage

T = TypeVar("T")

_KEPT_LOOKS = 512
"""The most outlines that are kept, and the most average colours. There must be a limit, since a
host's Sprite that turns or grows has a new look in every frame."""
_MOST_COLORS = 256
"""A picture with more colours than this is not pixel art."""
_SWATCHES = 8
_FEWEST_GRAINS = 6
"""A picture that would be fewer large pixels across than this is just plain, and not scaled up."""


class Palette(NamedTuple):
    """What a picture is made of, so that its dust can be made to match."""

    is_pixel_art: bool
    """Whether it has few colours, and no pixel that is partly transparent."""
    colors: tuple[Color, ...]
    """A few of its colours, each about as often as the picture has it."""
    grain: int
    """The side of its pixels, which is above 1 if it has been scaled up."""


@functools.lru_cache(maxsize=256)
def palette_of(pixels: Pixels) -> Palette:
    """Returns the palette of a picture."""
    alpha = pixels.rgba[..., 3]
    packed = np.ascontiguousarray(pixels.rgba).view(np.uint32)[..., 0]
    packed = np.where(alpha > 0, packed, np.uint32(0))  # all clear pixels count as one colour
    solid = np.sort(packed[alpha > 127])
    has_translucency = np.count_nonzero(alpha) != np.count_nonzero(alpha == 255)
    has_few_colors = np.count_nonzero(np.diff(solid)) < _MOST_COLORS
    return Palette(bool(has_few_colors and not has_translucency), _swatches(solid), _grain(packed))


def _swatches(sorted_pixels: NDArray[np.uint32]) -> tuple[Color, ...]:
    """Returns colours from even steps along some sorted pixels, or black if there are none."""
    if not len(sorted_pixels):
        return (Color(0, 0, 0),)
    places = (np.arange(_SWATCHES) + 0.5) * len(sorted_pixels) / _SWATCHES
    swatches = sorted_pixels[places.astype(int)].view(np.uint8).reshape(-1, 4)
    return tuple(Color(red, green, blue) for red, green, blue, _ in swatches.tolist())


def _grain(packed: NDArray[np.uint32]) -> int:
    """Returns the side of the largest squares, all of one colour, that a picture divides into."""
    changing_rows = np.flatnonzero(np.diff(packed, axis=0).any(axis=1)) + 1
    changing_columns = np.flatnonzero(np.diff(packed, axis=1).any(axis=0)) + 1
    grain = int(np.gcd.reduce(np.concatenate([changing_rows, changing_columns, packed.shape])))
    return grain if grain * _FEWEST_GRAINS <= max(packed.shape) else 1


def load_pixels(path: Path) -> Pixels:
    """Reads an image file. Raises `SceneError`, naming it, if it is unreadable or too large."""
    try:
        with path.open("rb") as file:
            header = file.read(24)
        if header.startswith(b"\x89PNG") and len(header) == 24:  # refused before it is unpacked
            _check_size(path, *struct.unpack(">II", header[16:]))
        surface = pygame.image.load(path)
    except (OSError, pygame.error) as error:
        raise SceneError(f"cannot read the image '{path}': {reason_of(error)}") from None
    _check_size(path, *surface.get_size())
    return Pixels(rgba_of(surface))


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise SceneError(
            f"the image '{path}' is {width}x{height}; the limit is {MAX_PIXELS:,} pixels"
        )


def solid_mask(rgba: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Returns which pixels are solid: those at least half as opaque as the most opaque one."""
    alpha = rgba[..., 3]
    half_of_greatest = int(alpha.max(initial=0)) // 2
    return alpha >= max(1, half_of_greatest)


def label_cells(rgba: NDArray[np.uint8], tolerance: float) -> NDArray[Any]:
    """Returns a cell for each patch of one colour. Transparent pixels go to their neighbours."""
    colors = rgba[..., :3].astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    labels = np.where(solid_mask(rgba), colors + 1, 0)  # label 0 is for no colour, not for black
    return trace_labels(labels, tolerance)


def _average_color(rgba: NDArray[np.uint8]) -> Color:
    """Returns the mean of at most 64 by 64 of an image's pixels, weighted by their opacity."""
    height, width, _ = rgba.shape
    sample = rgba[:: height // 64 + 1, :: width // 64 + 1].reshape(-1, 4)
    mean = np.average(sample[:, :3], axis=0, weights=sample[:, 3] + 1e-6)
    return Color(*mean.round().astype(int).tolist())


class RecentValues(Generic[T]):
    """Keeps at most `limit` values, and drops the one that has been unused for longest."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._values: OrderedDict[Hashable, T] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """Returns the key's value, which `make` makes if there is none."""
        if key in self._values:
            self._values.move_to_end(key)
            return self._values[key]
        value = self._values[key] = make()
        if len(self._values) > self._limit:
            self._values.popitem(last=False)
        return value


class Images:
    """The service that loads each image file once, and traces outlines.

    Its methods take `root`, the folder that an image's path is relative to.
    """

    def __init__(self) -> None:
        self._files: dict[Path, Pixels] = {}
        self._files_used: set[Path] = set()
        """The files that have been asked for since a level last ended."""
        self._tile_images: weakref.WeakValueDictionary[str, Pixels] = weakref.WeakValueDictionary()
        self._paths: dict[tuple[Path, str], Path] = {}
        self._colors = RecentValues[Color](_KEPT_LOOKS)
        self._outlines = RecentValues[Geometry](_KEPT_LOOKS)

    def pixels(self, image: Any, root: Path) -> Pixels:
        """Returns the pixels of an `Image` field's value. Raises `SceneError` for a bad file."""
        if isinstance(image, Pixels):
            return image
        if isinstance(image, pygame.Surface):
            return Pixels.of(image)
        if isinstance(image, TileImage):
            return self._composed(image, root)
        if (root, image) not in self._paths:
            self._paths[root, image] = tidy(root / image)
        path = self._paths[root, image]
        if path not in self._files:
            self._files[path] = load_pixels(path)
        self._files_used.add(path)
        return self._files[path]

    def _forget_unused(self) -> None:
        """Drops the files that neither the level that is ending nor the next one has asked for."""
        self._files = {path: self._files[path] for path in self._files_used}
        self._files_used = set()
        self._paths.clear()

    def _composed(self, tile_image: TileImage, root: Path) -> Pixels:
        """Returns a tile image's pixels, which are composed again if any of its files changed."""
        sheets = [self.pixels(file, root) for file, *_ in tile_image.tiles]
        key = digest([tile_image.key, [sheet.key for sheet in sheets]])
        if tile_image.pixels is None or tile_image.pixels.key != key:
            composed = self._tile_images.get(key)
            if composed is None:
                composed = Pixels(tile_image.compose([sheet.rgba for sheet in sheets]), key)
            tile_image.pixels = self._tile_images[key] = composed
        pixels: Pixels = tile_image.pixels
        return pixels

    def refresh(self, path: Path) -> Callable[[], None] | None:
        """Reads a file again after it was saved, and returns a function that undoes that.

        Returns None for a file that it has not loaded. Raises `SceneError` if it is unreadable.
        """
        before = self._files.get(path)
        if before is None:
            return None
        try:
            self._files[path] = load_pixels(path)
        except SceneError as error:
            raise SceneError(Problem(str(error), Place(str(path)))) from None
        return lambda: self._files.update({path: before})

    def check(self, sprite: Sprite, root: Path) -> None:
        """Raises `SceneError` if a sprite's image is unreadable, or lacks its region."""
        self.load(sprite.image, root, "image")
        if sprite.image is not None and sprite.region is not None:
            left, top, width, height = sprite.region
            image_height, image_width, _ = self.pixels(sprite.image, root).rgba.shape
            if left + width > image_width or top + height > image_height:
                message = f"reaches outside the image of {image_width}x{image_height}"
                raise SceneError.at(None, message, "region")

    def size(self, sprite: Sprite, root: Path) -> tuple[int, int]:
        """Returns the unscaled width and height of a sprite's region, or else of its image."""
        height, width, _ = self.pixels(sprite.image, root).rgba.shape
        return sprite.region[2:] if sprite.region else (width, height)

    def load(self, image: Any, root: Path, field: str) -> None:
        """Reads an image now, unless it is None. Raises `SceneError` at `field` for a bad file."""
        with within(field):
            if image is not None:
                self.pixels(image, root)

    def rgba(self, sprite: Sprite, root: Path) -> NDArray[np.uint8]:
        """Returns a sprite's image, cut out, keyed, tinted and flipped, but not scaled."""
        rgba = self.pixels(sprite.image, root).rgba
        if sprite.region is not None:
            left, top, width, height = sprite.region
            rgba = rgba[top : top + height, left : left + width]
        if sprite.color_key is not None:
            rgba = rgba.copy()
            rgba[(rgba[..., :3] == sprite.color_key[:3]).all(axis=2), 3] = 0
        if sprite.tint is not None:
            rgba = ((rgba * np.array(sprite.tint, np.uint16) + 127) // 255).astype(np.uint8)
        row_step = -1 if sprite.flip_y else 1
        column_step = -1 if sprite.flip_x else 1
        return rgba[::row_step, ::column_step]

    def key(self, sprite: Sprite, root: Path) -> tuple[Any, ...]:
        """Returns a value that is equal for sprites whose images look the same."""
        pixels = self.pixels(sprite.image, root)
        colors = sprite.color_key, sprite.tint
        return pixels.key, sprite.region, colors, sprite.flip_x, sprite.flip_y, sprite.scale_xy

    def color(self, sprite: Sprite, root: Path) -> Color | None:
        """Returns a sprite's own colour, or the average of its image."""
        if sprite.image is None:
            return sprite.color
        key = self.key(sprite, root)
        return self._colors.get(key, lambda: _average_color(self.rgba(sprite, root)))

    def palette(self, sprite: Sprite, root: Path) -> Palette:
        """Returns the colours and the grain of a sprite's image."""
        key = self.key(sprite, root)
        return palette_of(Pixels(self.rgba(sprite, root), repr(key)))

    def outline(self, sprite: Sprite, root: Path, tolerance: float, y_up: bool) -> Geometry:
        """Returns the outline of a sprite's solid pixels, in its entity's own frame.

        Raises `SceneError` for an empty image.
        """
        key = (*self.key(sprite, root), tolerance, y_up)
        return self._outlines.get(key, lambda: self._trace(sprite, root, tolerance, y_up))

    def _trace(self, sprite: Sprite, root: Path, tolerance: float, y_up: bool) -> Geometry:
        try:
            traced = trace(solid_mask(self.rgba(sprite, root)), tolerance)
        except GeometryError as error:
            raise SceneError(f"cannot trace '{sprite.image}': {error}") from None
        scale = np.multiply(sprite.scale_xy, (1, -1 if y_up else 1))
        return shapely.transform(traced, lambda points: points * scale)

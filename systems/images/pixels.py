"""A Surface that was made in code, kept as plain data so that it can be saved."""

import hashlib
from typing import Annotated, Any, Self

import numpy as np
import pygame
from numpy.typing import NDArray

from ...psr import Plain, Reading
from ...psr.errors import expected
from ...psr.scalars import File
from .tile_image import TileImage


def rgba_of(surface: pygame.Surface) -> NDArray[np.uint8]:
    """Indexed `[y, x, channel]`, as it would be blitted: colour key and overall alpha applied."""
    rgba = np.empty((surface.get_height(), surface.get_width(), 4), np.uint8)
    if not rgba.size:
        return rgba
    if surface.get_masks()[3] and surface.get_colorkey() is None and surface.get_alpha() == 255:
        return np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8).reshape(rgba.shape)
    rgba[..., :3] = pygame.surfarray.array3d(surface).swapaxes(0, 1)
    alpha = np.full(surface.get_size(), 255, np.uint16)
    if surface.get_masks()[3]:
        alpha[:] = pygame.surfarray.array_alpha(surface)
    if surface.get_colorkey() is not None:
        alpha[pygame.surfarray.array_colorkey(surface) == 0] = 0
    overall = surface.get_alpha()
    rgba[..., 3] = (alpha if overall is None else alpha * overall // 255).T
    return rgba


class Pixels:
    """A copy of a Surface. Two with the same pixels are equal."""

    def __init__(self, rgba: NDArray[np.uint8], key: str | None = None) -> None:
        rgba.flags.writeable = False
        self.rgba = rgba
        self.key = key or f"{rgba.shape}{hashlib.sha256(rgba.tobytes()).hexdigest()[:24]}"

    @classmethod
    def of(cls, surface: pygame.Surface) -> Self:
        return cls(rgba_of(surface))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pixels) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<Pixels {self.rgba.shape[1]}x{self.rgba.shape[0]}>"


class _ImageKind(File):
    def describe(self) -> str:
        return "an image file's path, or a Surface"

    def read(self, value: Any, reading: Reading) -> Plain:
        if isinstance(value, pygame.Surface | Pixels):
            return self.encode(value)
        if isinstance(value, TileImage) or (isinstance(value, dict) and "placed" in value):
            data = self.encode(value) if isinstance(value, TileImage) else value
            if not isinstance(data["placed"], np.ndarray):  # which a file cannot give
                raise expected(self.describe(), value)
            return data | {"tiles": [[reading.file(file), *rest] for file, *rest in data["tiles"]]}
        if not isinstance(value, dict):
            return super().read(value, reading)
        rgba = value.get("rgba")
        if not (isinstance(rgba, np.ndarray) and rgba.dtype == np.uint8 and rgba.shape[2:] == (4,)):
            raise expected(self.describe(), value)
        return {"key": str(value.get("key") or Pixels(rgba).key), "rgba": rgba}

    def decode(self, data: Plain) -> Any:
        if not isinstance(data, dict):
            return data
        return TileImage(**data) if "placed" in data else Pixels(data["rgba"], data["key"])

    def encode(self, value: Any) -> Plain:
        if isinstance(value, TileImage):
            return {"size": value.size, "tiles": value.tiles, "placed": value.placed}
        if isinstance(value, pygame.Surface):
            value = Pixels.of(value)
        return {"key": value.key, "rgba": value.rgba} if isinstance(value, Pixels) else str(value)


Image = Annotated[str | Pixels | TileImage | pygame.Surface, _ImageKind()]
"""The type of a field that is an image file's path, or a Surface."""

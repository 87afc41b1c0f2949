"""Pictures as plain data, which can be saved, and the type of a field that holds an image."""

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
    """Returns a Surface's pixels by `[y, x, channel]`, with its colour key and alpha applied."""
    rgba = np.empty((surface.get_height(), surface.get_width(), 4), np.uint8)
    if not rgba.size:
        return rgba
    has_alpha_channel = surface.get_masks()[3]
    if has_alpha_channel and surface.get_colorkey() is None and surface.get_alpha() == 255:
        return np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8).reshape(rgba.shape)
    rgba[..., :3] = pygame.surfarray.array3d(surface).swapaxes(0, 1)
    alpha = np.full(surface.get_size(), 255, np.uint16)
    if has_alpha_channel:
        alpha[:] = pygame.surfarray.array_alpha(surface)
    if surface.get_colorkey() is not None:
        alpha[pygame.surfarray.array_colorkey(surface) == 0] = 0
    overall = surface.get_alpha()
    rgba[..., 3] = (alpha if overall is None else alpha * overall // 255).T
    return rgba


class Pixels:
    """A read-only copy of a picture. Two with the same pixels are equal."""

    def __init__(self, rgba: NDArray[np.uint8], key: str | None = None) -> None:
        rgba.flags.writeable = False
        self.rgba = rgba
        self.key = key or f"{rgba.shape}{hashlib.sha256(rgba.tobytes()).hexdigest()[:24]}"
        """A text that is the same only for the same pixels."""

    @classmethod
    def of(cls, surface: pygame.Surface) -> Self:
        """Returns a copy of a Surface's pixels."""
        return cls(rgba_of(surface))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pixels) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<Pixels {self.rgba.shape[1]}x{self.rgba.shape[0]}>"


class _ImageKind(File):
    """Reads and writes an `Image` field.

    Its plain data is a path, a dict with `rgba` for `Pixels`, or one with `placed` for a
    `TileImage`.
    """

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "an image file's path, or a Surface"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the plain data of an image in any form. Raises `SceneError` if it is none."""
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
        """Returns the path, the `Pixels` or the `TileImage` that plain data stands for."""
        if not isinstance(data, dict):
            return data
        return TileImage(**data) if "placed" in data else Pixels(data["rgba"], data["key"])

    def encode(self, value: Any) -> Plain:
        """Returns the plain data of a field's value."""
        if isinstance(value, TileImage):
            return {"size": value.size, "tiles": value.tiles, "placed": value.placed}
        if isinstance(value, pygame.Surface):
            value = Pixels.of(value)
        return {"key": value.key, "rgba": value.rgba} if isinstance(value, Pixels) else str(value)


Image = Annotated[str | Pixels | TileImage | pygame.Surface, _ImageKind()]
"""The type of a field that is an image file's path, or a Surface."""

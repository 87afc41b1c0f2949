"""Checks and converts what a game passes to `Engine`: Surfaces, Sprites, Rects and keywords."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from ...ecs import App
from ...psr import CheckpointError, SceneError, record_of
from ...psr.source import show
from ...systems.images import Images, Pixels, is_rect, palette_of
from ...systems.physics import Physics

_LONGEST_THUMBNAIL_SIDE = 320


def sprite_fields(app: App, image: Any, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Returns the fields of a `sprite` that shows an image at its own size.

    The sprite is pixel art if the image looks like it. The fields in `given` override the others.
    Raises `SceneError` if `image` is not a Surface, pixels or the path of an image.
    """
    if not isinstance(image, pygame.Surface | Pixels | str | os.PathLike):
        raise SceneError(f"expected a Surface, a Sprite or an image's path, got {show(image)}")
    pixels = app.service(Images).pixels(image, app.root)
    return {
        "image": pixels if isinstance(image, pygame.Surface) else image,
        "scale": 1 / app.service(Physics).pixels_per_unit,
        "pixel_art": palette_of(pixels).is_pixel_art,
        **(given or {}),
    }


def rect_of_thing(thing: Any) -> Any:
    """Returns a Rect as it is, or that of a Sprite or an Actor. Raises `SceneError` otherwise."""
    rect = thing if is_rect(thing) else getattr(thing, "rect", None)
    if not is_rect(rect):
        rect = getattr(thing, "_rect", None)
    if not is_rect(rect):
        raise SceneError(f"expected a Rect, or a Sprite that has a `rect`, got {show(thing)}")
    return rect


def middle_of(rect: Any) -> tuple[float, float]:
    """Returns the exact middle of a Rect, whose own `center` is rounded down."""
    return rect.x + rect.width / 2, rect.y + rect.height / 2


def thumbnail_pixels(surface: pygame.Surface) -> NDArray[np.uint8]:
    """Returns the pixels of a Surface, shrunk if they are too many to go with a checkpoint.

    Raises `CheckpointError` if it is not a Surface.
    """
    if not isinstance(surface, pygame.Surface):
        raise CheckpointError(f"a thumbnail is a Surface, not {type(surface).__name__}")
    if max(surface.get_size()) > _LONGEST_THUMBNAIL_SIDE:
        factor = _LONGEST_THUMBNAIL_SIDE / max(surface.get_size())
        size = [max(round(side * factor), 1) for side in surface.get_size()]
        if surface.get_bitsize() > 16:  # `smoothscale` takes only 24 and 32 bits
            surface = pygame.transform.smoothscale(surface, size)
        else:
            surface = pygame.transform.scale(surface, size)
    return pygame.surfarray.array3d(surface)


def refuse_misplaced(given: Iterable[str], known: Collection[str], **homes: type) -> None:
    """Raises `SceneError` for a keyword that belongs inside another, and says where to put it.

    The keywords in `known` are in the right place. `homes` gives, by its keyword, each class whose
    fields a game might pass at the top level by mistake.
    """
    for key in given:
        if key in known:
            continue
        for home, cls in homes.items():
            if key in record_of(cls).fields:
                raise SceneError(f"'{key}' is a field of `{home}`: write {home}={{'{key}': ...}}")

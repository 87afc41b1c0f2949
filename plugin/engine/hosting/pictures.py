"""A game's Surface or Sprite, as the fields of our `sprite`."""

import os
from collections.abc import Mapping
from typing import Any

import pygame

from ...ecs import App
from ...psr import SceneError
from ...psr.source import show
from ...systems.images import Images, Pixels, is_rect, palette_of
from ...systems.physics import Physics


def sprite_fields(app: App, image: Any, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """It is pixel art if it looks like it. `given` has the last word."""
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
    """A Rect itself, or a Sprite's. Raises `SceneError`."""
    rect = thing if is_rect(thing) else getattr(thing, "rect", None)
    if not is_rect(rect):
        raise SceneError(f"expected a Rect, or a Sprite that has a `rect`, got {show(thing)}")
    return rect


def middle_of(rect: Any) -> tuple[float, float]:
    """`center` is rounded down."""
    return rect.x + rect.width / 2, rect.y + rect.height / 2

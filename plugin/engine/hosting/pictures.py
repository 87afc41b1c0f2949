"""What a game's Group draws for one of its Sprites, or Pygame Zero for an Actor."""

import zlib
from typing import Any

import numpy as np
import pygame

from ...systems.images import Pixels
from .arguments import rect_of_thing


def surface_of(thing: Any) -> Any:
    """Returns the picture of a Sprite or an Actor, without what its `source_rect` leaves out."""
    image = getattr(thing, "_surf", thing.image)  # an Actor's `image` is only a name
    source_rect = getattr(thing, "source_rect", None)
    if source_rect is None or not isinstance(image, pygame.Surface):
        return image
    shown = image.get_rect().clip(source_rect)
    return image.subsurface(shown) if shown else pygame.Surface((0, 0))


def pixels_to_break(surface: pygame.Surface) -> Pixels:
    """Returns a Surface's pixels. One that blinks by an alpha of 0 is taken as when it is seen."""
    if surface.get_alpha() == 0:
        surface = surface.copy()
        surface.set_alpha(255)
    return Pixels.of(surface)


def is_blank(pixels: Pixels) -> bool:
    """Returns whether a picture has nothing in it."""
    return not pixels.rgba[..., 3].any()


def fingerprint(surface: pygame.Surface) -> object:
    """Returns a value that changes with a Surface's look, even if it is painted over in place."""
    return surface.get_size(), surface.get_alpha(), zlib.crc32(surface.get_buffer().raw)


def centred_on_rect(pixels: Pixels, thing: Any) -> Pixels:
    """Pads a picture that is drawn from the corner of a Rect, so that their middles are one."""
    height, width, _ = pixels.rgba.shape
    rect = rect_of_thing(thing)
    excesses = round(height - rect.height), round(width - rect.width)
    if not any(excesses):
        return pixels
    padding = [(max(excess, 0), max(-excess, 0)) for excess in excesses]
    return Pixels(np.pad(pixels.rgba, [*padding, (0, 0)]))

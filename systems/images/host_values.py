"""Converts the pygame objects that a game may hand to us: Rects, Masks and Surfaces."""

from typing import Any

import pygame

from .pixels import Pixels

_FLOAT_RECT = getattr(pygame, "FRect", pygame.Rect)  # only pygame-ce has it
_RECTS = pygame.Rect, _FLOAT_RECT


def is_rect(value: Any) -> bool:
    """Returns whether a value is a Rect, an FRect, or Pygame Zero's ZRect."""
    return isinstance(value, _RECTS) or type(value).__name__ == "ZRect"


def corner_of(place: Any) -> Any:
    """Returns a Rect's top left corner, as `blit` takes it, and any other place as it is."""
    return place.topleft if is_rect(place) else place


def rect_of(*numbers: float) -> Any:
    """Returns a Rect, or an FRect if any number is a float and this pygame has FRects."""
    has_float = float in map(type, numbers)
    return _FLOAT_RECT(numbers) if has_float else pygame.Rect(numbers)


def pixels_of(picture: pygame.Mask | pygame.Surface | Pixels) -> Pixels:
    """Returns the pixels of a picture. A Mask is white where it is set, and clear elsewhere."""
    if isinstance(picture, pygame.Mask):
        picture = picture.to_surface(unsetcolor=(0, 0, 0, 0))
    return picture if isinstance(picture, Pixels) else Pixels.of(picture)

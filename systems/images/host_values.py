"""pygame's own objects, as a game hands them to us."""

from typing import Any

import pygame

from .pixels import Pixels

_RECTS = pygame.Rect, getattr(pygame, "FRect", pygame.Rect)  # only pygame-ce has the second


def is_rect(value: Any) -> bool:
    return isinstance(value, _RECTS)


def corner_of(place: Any) -> Any:
    """A Rect stands for its top left corner, as it does in `blit`."""
    return place.topleft if is_rect(place) else place


def rect_of(*numbers: float) -> Any:
    """A Rect of whole numbers, and else an FRect where there is such a thing."""
    return _RECTS[float in map(type, numbers)](numbers)


def pixels_of(picture: pygame.Mask | pygame.Surface | Pixels) -> Pixels:
    """A Mask is white where it is set, and clear elsewhere."""
    if isinstance(picture, pygame.Mask):
        picture = picture.to_surface(unsetcolor=(0, 0, 0, 0))
    return picture if isinstance(picture, Pixels) else Pixels.of(picture)

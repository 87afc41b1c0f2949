"""The form in which a frame's blits are handed over."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pygame

from ...geometry import Ints
from ...physics import Points
from ..view import View

_FARTHEST_PIXEL = 1e9
"""Blits are kept within this distance, since pygame takes only 32-bit coordinates."""


class Run(NamedTuple):
    """Things of one layer that are drawn one after another, with one call of `Surface.blits`."""

    layer: int
    entities: list[int]
    """The entity of each blit. A tiled thing is a run by itself: one entity with many blits."""
    blits: Any
    """It yields each blit's arguments, which start with a picture and its corner on the screen."""


@dataclass(slots=True)
class Blits:
    """Gives the arguments of some blits, each only as it is needed.

    A list of thousands of tuples would set Python's cycle collector off many times in each frame.
    """

    pictures: list[pygame.Surface]
    xs: list[int]
    ys: list[int]
    flags: Iterable[int]

    def __iter__(self) -> Iterator[tuple[pygame.Surface, tuple[int, int], None, int]]:
        corners = zip(self.xs, self.ys, strict=True)
        return zip(self.pictures, corners, itertools.repeat(None), self.flags)


def whole_pixels(places: Points, view: View) -> Ints:
    """Returns rows of the x and y on the screen for some places before the camera's shift."""
    rounded = np.floor(places.view(float) + 0.5).view(complex) + complex(*view.shift)
    limited = np.minimum(np.maximum(rounded.view(float), -_FARTHEST_PIXEL), _FARTHEST_PIXEL)
    return np.asarray(limited.astype(np.int64).reshape(-1, 2))

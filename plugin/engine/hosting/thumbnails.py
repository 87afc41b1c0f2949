"""The picture that goes with a checkpoint."""

import numpy as np
import pygame
from numpy.typing import NDArray

from ...psr import CheckpointError

_LONGEST_SIDE = 320


def shrunk(surface: pygame.Surface) -> NDArray[np.uint8]:
    if not isinstance(surface, pygame.Surface):
        raise CheckpointError(f"a thumbnail is a Surface, not {type(surface).__name__}")
    if max(surface.get_size()) > _LONGEST_SIDE:
        factor = _LONGEST_SIDE / max(surface.get_size())
        scale = (
            pygame.transform.smoothscale if surface.get_bitsize() > 16 else pygame.transform.scale
        )
        surface = scale(surface, [max(round(side * factor), 1) for side in surface.get_size()])
    return pygame.surfarray.array3d(surface)

"""The `animated_tiles` component."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....psr import fixed_fields, param
from ...animation import Clip


@fixed_fields
@dataclass
class AnimatedTiles:
    """Looping pictures over its entity's sprite, such as the water of a Tiled layer.

    They stay upright, and take that sprite's scale, tint, layer and visibility.
    """

    __shardkit_checked__ = True

    clips: tuple[Clip, ...] = param((), "Each frame is the whole of its `image`.")
    cells: NDArray[np.float32] = param(
        np.zeros((0, 5), np.float32),
        "A row for each: a place in `clips`, then left, top, right and bottom, in the sprite's "
        "pixels from its middle.",
        min=-1e6,
        max=1e6,
    )

    def __post_init__(self) -> None:
        cells = np.asarray(self.cells)
        if cells.shape[1:] != (5,) or not np.isin(cells[:, 0], range(len(self.clips))).all():
            raise ValueError("cells are rows of five numbers, the first a place in clips")
        if any(frame.image is None for clip in self.clips for frame in clip.frames):
            raise ValueError("clips need an image for each frame")

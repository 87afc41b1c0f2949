"""Frames, and the clips that they make up."""

import math
from dataclasses import dataclass

from ...psr import param
from ..images import Image


@dataclass(frozen=True)
class Frame:
    """One picture of a clip. A number is short for `{number: ...}`."""

    __shardkit_shorthand__ = "number"

    number: int = param(0, "It has this place on the sheet, counted from 0 along the rows.", min=0)
    seconds: float | None = param(
        None, "It is shown for this long, whatever the clip's `rate`.", unit="s", above=0
    )
    region: tuple[int, int, int, int] | None = param(
        None,
        "It is this part of the sheet, whatever its `number`: left, top, width and height.",
        min=0,
    )
    image: Image | None = param(None, "It is taken from this image, instead of the sheet.")


@dataclass(frozen=True)
class Clip:
    """A run of frames, such as a walk. A list is short for `{frames: [...]}`."""

    __shardkit_shorthand__ = "frames"

    frames: tuple[Frame, ...] = param((Frame(),), "These frames are shown in order.")
    rate: float = param(10.0, "It shows this many frames a second.", unit="Hz", min=1e-3, max=1e4)
    loop: bool = param(True, "It starts again at its end. If false, it stays at its last frame.")

    def __post_init__(self) -> None:
        if not self.frames:
            raise ValueError("frames needs at least one")

    def frame_at(self, seconds: float) -> tuple[Frame, bool]:
        """Returns the frame that shows at a time since the start, and whether the clip is over."""
        frame, seconds_left = self._frame_and_time_left(seconds)
        return frame, seconds_left == math.inf

    def _frame_and_time_left(self, seconds: float) -> tuple[Frame, float]:
        """Returns the frame that shows at a time, and how long it stays, which may be for ever."""
        lengths = [frame.seconds or 1 / self.rate for frame in self.frames]
        seconds += 1e-9  # so that rounding does not hold a frame for one tick more
        if self.loop:
            seconds %= sum(lengths)
        for frame, length in zip(self.frames, lengths, strict=True):
            seconds -= length
            if seconds < 0:
                return frame, -seconds
        return self.frames[-1], 0.0 if self.loop else math.inf

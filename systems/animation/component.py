"""The `animation` component."""

from dataclasses import dataclass

from ...psr import fixed_fields, param, state, unknown
from ..images import Image


@dataclass(frozen=True)
class Frame:
    """A number is short for `{number: ...}`."""

    __shardkit_shorthand__ = "number"

    number: int = param(0, "Its place on the sheet, counted from 0 along the rows.", min=0)
    seconds: float | None = param(None, "Instead of the clip's `rate`.", unit="s", above=0)
    region: tuple[int, int, int, int] | None = param(
        None, "Instead of `number`: left, top, width and height.", min=0
    )
    image: Image | None = param(None, "Instead of the sheet.")


@dataclass(frozen=True)
class Clip:
    """A list is short for `{frames: [...]}`."""

    __shardkit_shorthand__ = "frames"

    frames: tuple[Frame, ...] = param((Frame(),))
    rate: float = param(10.0, "Frames a second.", unit="Hz", min=1e-3, max=1e4)
    loop: bool = param(True, "Or else it stays at its last frame.")

    def __post_init__(self) -> None:
        if not self.frames:
            raise ValueError("frames needs at least one")

    def frame_at(self, seconds: float) -> tuple[Frame, bool]:
        """Also whether the clip has ended."""
        lengths = [frame.seconds or 1 / self.rate for frame in self.frames]
        seconds += 1e-9
        seconds = seconds % sum(lengths) if self.loop else seconds
        for frame, length in zip(self.frames, lengths, strict=True):
            if (seconds := seconds - length) < 0:
                return frame, False
        return self.frames[-1], not self.loop


@fixed_fields
@dataclass
class Animation:
    """Sets the `region` of its entity's sprite, whose image is a sheet of frames."""

    size: tuple[int, int] | None = param(None, "Of a frame, in the sheet's pixels.", min=1)
    clips: dict[str, Clip] = param({}, "By name.")
    clip: str | None = param(
        None, "The one to play, by default the first. It ignores a linked name that is no clip's."
    )
    choice: int | None = param(
        None,
        "Instead of `clip`: a place among the clips, from 0. A flag chooses the first or second.",
    )
    speed: float = param(1.0, "Multiplies the rates.", min=0, max=1e4)
    playing: str = state("", "The clip's name.")
    seconds: float = state(0.0, "Since that began.", unit="s", min=0)
    ended: bool = state(False, "True once a clip that does not loop is over.")

    def __post_init__(self) -> None:
        if not self.clips:
            raise ValueError("clips needs at least one")

    def _check_clip(self) -> None:
        if self.clip is not None and self.clip not in self.clips:
            raise unknown("clip", self.clip, self.clips)

    def _wanted(self) -> str:
        names = list(self.clips)
        if self.choice is not None:
            return names[max(0, min(self.choice, len(names) - 1))]
        return next(own for own in (self.clip, self.playing, names[0]) if own in self.clips) or ""

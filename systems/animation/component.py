"""The `animation` component, with its clips and their frames."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from ...psr import fixed_fields, param, state, unknown
from ..images import Image

if TYPE_CHECKING:
    from ... import keywords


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
        lengths = [frame.seconds or 1 / self.rate for frame in self.frames]
        seconds += 1e-9  # so that rounding does not hold a frame for one tick more
        if self.loop:
            seconds %= sum(lengths)
        for frame, length in zip(self.frames, lengths, strict=True):
            seconds -= length
            if seconds < 0:
                return frame, False
        return self.frames[-1], not self.loop


@fixed_fields
@dataclass
class Animation:
    """Sets the `region` of its entity's sprite, whose image is a sheet of frames."""

    size: tuple[int, int] | None = param(
        None, "A frame is this many of the sheet's pixels wide and high.", min=1
    )
    clips: dict[str, Clip] = param({}, "It can play these clips, each under its name.")
    clip: str | None = param(
        None,
        "This clip plays, or by default the first. A linked name that is no clip's is ignored.",
    )
    choice: int | None = param(
        None,
        "It overrides `clip` with a place among the clips, from 0. A flag chooses the first or "
        "second.",
    )
    speed: float = param(1.0, "It multiplies the rate of every clip.", min=0, max=1e4)
    playing: str = state("", "This is the name of the clip that is playing.")
    seconds: float = state(0.0, "That clip has played for this long.", unit="s", min=0)
    ended: bool = state(False, "It is true once a clip that does not loop is over.")

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(
            self, *values: object, **fields: Unpack["keywords.AnimationFields"]
        ) -> None: ...

    def __post_init__(self) -> None:
        if not self.clips:
            raise ValueError("clips needs at least one")

    def _check_clip(self) -> None:
        if self.clip is not None and self.clip not in self.clips:
            raise unknown("clip", self.clip, self.clips)

    def _wanted_clip(self) -> str:
        """Returns the name of the clip that should be playing now."""
        names = list(self.clips)
        if self.choice is not None:
            return names[max(0, min(self.choice, len(names) - 1))]
        if self.clip is not None and self.clip in self.clips:
            return self.clip
        return self.playing if self.playing in self.clips else names[0]

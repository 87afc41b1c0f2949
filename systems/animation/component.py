"""The `animation` component, and the clocks that it keeps its time in."""

import math
from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any, Unpack, cast

import numpy as np

from ...psr import fixed_fields, param, state
from ...psr.scalars import File
from .clips import Clip

if TYPE_CHECKING:
    from ... import keywords


class Clocks:
    """Keeps each playing animation's `seconds` in a row of arrays, so that a tick is one sum.

    An animation is *due* when its frame may have to change. No other is looked at.
    """

    def __init__(self) -> None:
        self.seconds = np.zeros(0)
        self.speeds = np.zeros(0)
        self.due_at = np.zeros(0)
        """Each row is due once its `seconds` have reached this. It is NaN for a spare row."""
        self._playing: dict[int, tuple[int, Animation]] = {}
        """This has the entity and the animation of each row that is in use."""
        self._spare: list[int] = []

    def add(self, entity: int, animation: "Animation") -> None:
        """Gives an animation a row, and makes it due."""
        if not self._spare:
            size = len(self.seconds)
            more = max(size, 8)
            self._spare = list(range(size, size + more))
            self.seconds = np.pad(self.seconds, (0, more))
            self.speeds = np.pad(self.speeds, (0, more))
            self.due_at = np.pad(self.due_at, (0, more), constant_values=np.nan)
        row = self._spare.pop()
        self._playing[row] = entity, animation
        self.seconds[row] = animation.seconds
        vars(animation).update(_clocks=self, _row=row)
        animation._note_change()

    def remove(self, _: int, animation: "Animation") -> None:
        """Frees an animation's row. The animation keeps its last `seconds`."""
        row = animation._row
        vars(animation).update(seconds=animation.seconds, _clocks=None, _row=-1)
        del self._playing[row]
        self.speeds[row] = 0.0
        self.due_at[row] = np.nan
        self._spare.append(row)

    def advance(self, dt: float) -> list[tuple[int, "Animation"]]:
        """Lets time pass. Returns the animations that are due, with their entities, in order."""
        self.seconds += dt * self.speeds
        rows = (self.seconds >= self.due_at).nonzero()[0].tolist()
        return sorted(map(self._playing.__getitem__, rows), key=itemgetter(0))


class _Seconds:
    """Stands for `Animation.seconds`, which is in `Clocks` while the animation is in a world."""

    def __get__(self, animation: "Animation | None", _: type) -> Any:
        if animation is None:
            return self
        if animation._clocks is None:
            return vars(animation)["seconds"]
        return animation._clocks.seconds.item(animation._row)

    def __set__(self, animation: "Animation", seconds: float) -> None:
        if animation._clocks is None:
            vars(animation)["seconds"] = seconds
        else:
            animation._clocks.seconds[animation._row] = seconds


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
    sheet: Annotated[str, File()] | None = param(
        None, "Aseprite's JSON export gives the image, and a clip for each of its tags."
    )
    margin: int = param(0, "A plain sheet has this many pixels around its frames.", min=0)
    spacing: int = param(0, "A plain sheet has this many pixels between its frames.", min=0)
    frozen: bool = state(False, "It is true once the entity has broken, and keeps its frame.")

    _clocks = cast("Clocks | None", None)  # an annotation would make it a field
    _row = -1
    """This is its row of `_clocks`, while it has those."""
    _with_sheet = cast("dict[str, Clip] | None", None)
    """This caches its clips together with those of its sheet."""

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(
            self, *values: object, **fields: Unpack["keywords.AnimationFields"]
        ) -> None: ...

    def __post_init__(self) -> None:
        if not (self.clips or self.sheet):
            raise ValueError("clips needs at least one, unless there is a `sheet`")

    def __getstate__(self) -> dict[str, Any]:
        """Returns what a copy is made from, which is a plain value that belongs to no world."""
        return vars(self) | {"seconds": self.seconds, "_clocks": None, "_row": -1}

    def _assign(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)
        if name == "clips":
            vars(self)["_with_sheet"] = None
        self._note_change()

    # A type checker that saw this would take it to mean that any attribute may be set.
    if not TYPE_CHECKING:
        __setattr__ = _assign

    def _note_change(self) -> None:
        """Makes the animation due in the next tick, since what it shows may have changed."""
        if self._clocks is not None:
            self._clocks.speeds[self._row] = 0.0 if self.frozen else self.speed
            self._clocks.due_at[self._row] = -math.inf

    def _rest_for(self, seconds: float) -> None:
        """Keeps the animation from being due until just before this much more has been played."""
        if self._clocks is not None:
            self._clocks.due_at[self._row] = (self.seconds + seconds) * (1 - 1e-9) - 1e-6

    def _wanted_clip(self, clips: dict[str, Clip]) -> str:
        """Returns the name of the one among some clips that should be playing now."""
        names = list(clips)
        if self.choice is not None:
            return names[max(0, min(self.choice, len(names) - 1))]
        if self.clip is not None and self.clip in clips:
            return self.clip
        return self.playing if self.playing in clips else names[0]


Animation.seconds = _Seconds()  # type: ignore[assignment]

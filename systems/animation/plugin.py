"""The `animation` component, which takes a sprite through the frames of a sheet."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from ..ecs import App, Draft, Order, Phase, ReloadEvent
from ..psr import SceneError, fixed_fields, param, state, unknown
from ..psr.errors import warn, within
from .images import Image, Images, Sprite, images_plugin

if TYPE_CHECKING:
    from .. import keywords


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


class _Clocks:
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
    """Stands for `Animation.seconds`, which is in `_Clocks` while the animation is in a world."""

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

    _clocks = cast("_Clocks | None", None)  # an annotation would make it a field
    _row = -1
    """This is its row of `_clocks`, while it has those."""

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(
            self, *values: object, **fields: Unpack["keywords.AnimationFields"]
        ) -> None: ...

    def __post_init__(self) -> None:
        if not self.clips:
            raise ValueError("clips needs at least one")

    def __getstate__(self) -> dict[str, Any]:
        """Returns what a copy is made from, which is a plain value that belongs to no world."""
        return vars(self) | {"seconds": self.seconds, "_clocks": None, "_row": -1}

    def _assign(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)
        self._note_change()

    # A type checker that saw this would take it to mean that any attribute may be set.
    if not TYPE_CHECKING:
        __setattr__ = _assign

    def _note_change(self) -> None:
        """Makes the animation due in the next tick, since what it shows may have changed."""
        if self._clocks is not None:
            self._clocks.speeds[self._row] = self.speed
            self._clocks.due_at[self._row] = -math.inf

    def _rest_for(self, seconds: float) -> None:
        """Keeps the animation from being due until just before this much more has been played."""
        if self._clocks is not None:
            self._clocks.due_at[self._row] = (self.seconds + seconds) * (1 - 1e-9) - 1e-6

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


Animation.seconds = _Seconds()  # type: ignore[assignment]


def _region_of(frame: Frame, animation: Animation, sheet: Any, images: Images, root: Path) -> Any:
    """Returns the part of its image that a frame shows. Raises `SceneError` if that is outside."""
    image_height, image_width, _ = images.pixels(frame.image or sheet, root).rgba.shape
    region = frame.region
    if not region:
        width, height = animation.size or (image_width, image_height)
        frames_in_a_row = max(image_width // width, 1)
        row, column = divmod(frame.number, frames_in_a_row)
        region = (column * width, row * height, width, height)
    left, top, width, height = region
    if left + width > image_width or top + height > image_height or not (width and height):
        what = f"the region {list(region)}" if frame.region else f"frame {frame.number}"
        raise SceneError(f"{what} is not within the image of {image_width}x{image_height}")
    return region


def animation_plugin(app: App) -> None:
    """Registers `animation`, and the system that plays it."""
    app.add_plugin(images_plugin)
    images = app.service(Images)
    clocks = _Clocks()

    def check(draft: Draft, animation: Animation) -> None:
        sprite = draft.get(Sprite)
        if sprite is None or sprite.image is None:
            raise SceneError("needs a sprite with an image")
        with within("clip"):
            animation._check_clip()
        for name, clip in animation.clips.items():
            with within("clips"), within(name):
                for frame in clip.frames:
                    _region_of(frame, animation, sprite.image, images, draft.root)
        # A new sprite gets its first frame now, so that its outline is not traced from the sheet.
        is_new_sprite = app.try_component(draft.entity, Sprite) is not sprite
        if is_new_sprite:
            show(animation, sprite, draft.root)

    def show(animation: Animation, sprite: Sprite, root: Path) -> None:
        """Starts another clip if one is wanted, and gives the sprite the present frame."""
        wanted = animation._wanted_clip()
        if wanted != animation.playing:
            animation.playing = wanted
            animation.seconds = 0.0
        frame, seconds_left = animation.clips[wanted]._frame_and_time_left(animation.seconds)
        vars(animation)["ended"] = seconds_left == math.inf
        region = _region_of(frame, animation, sprite.image, images, root)
        if frame.image is not None and frame.image != sprite.image:
            sprite.region = None  # first, since the old region may not fit the new image
            sprite.image = frame.image
        if region != sprite.region:
            sprite.region = region
        animation._rest_for(seconds_left)

    def keep_place(entity: int, before: Animation) -> Callable[[Animation], None]:
        """Lets an animation that a reload makes anew go on from where it was."""
        playing = before.playing
        seconds = before.seconds

        def go_on(animation: Animation) -> None:
            animation.playing = playing
            animation.seconds = seconds
            show_or_warn(entity, animation, app.component(entity, Sprite))

        return go_on

    def show_or_warn(entity: int, animation: Animation, sprite: Sprite) -> None:
        try:
            if sprite.image is not None and animation.clips:
                show(animation, sprite, app.root)
        except SceneError as error:  # its image has been changed since
            warn(f"the animation of '{app.path(entity)}' is stuck: {error}")

    def play(app: App, dt: float) -> None:
        for entity, animation in clocks.advance(dt):
            sprite = app.try_component(entity, Sprite)
            if sprite is not None:  # or a hook on an earlier one's sprite has despawned it
                show_or_warn(entity, animation, sprite)

    def look_again(entity: int, *_: object) -> None:
        """Makes an entity's animation due, if it has one."""
        if animation := app.try_component(entity, Animation):
            animation._note_change()

    def look_at_all(_: ReloadEvent) -> None:
        """Makes every animation due, since a sheet may have changed its size."""
        for _entity, animation in app.query(Animation):
            animation._note_change()

    def look_at_new_sprites(pairs: list[tuple[int, Sprite]]) -> None:
        """Makes due the animations whose sprites have been replaced."""
        if any(app.query(Animation)):
            for entity, _ in pairs:
                look_again(entity)

    app.register_component("animation", Animation, implies=(Sprite,))
    app.watch(
        Animation,
        check=check,
        added=clocks.add,
        edited=look_again,
        removed=clocks.remove,
        reloading=keep_place,
        order=Order.ANIMATION,
    )
    app.watch(Sprite, added_together=look_at_new_sprites, edited=look_again)
    app.on(ReloadEvent, look_at_all)
    app.add_system(play, Phase.BODIES, order=Order.JUST_AFTER, name="animations", needs=Animation)

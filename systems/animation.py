"""The `animation` component, which takes a sprite through the frames of a sheet."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ..ecs import App, Draft, Order, Phase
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
        frame, animation.ended = animation.clips[animation.playing].frame_at(animation.seconds)
        region = _region_of(frame, animation, sprite.image, images, root)
        if frame.image is not None and frame.image != sprite.image:
            sprite.region = None  # first, since the old region may not fit the new image
            sprite.image = frame.image
        if region != sprite.region:
            sprite.region = region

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
        for entity, animation, sprite in app.query(Animation, Sprite):
            animation.seconds += dt * animation.speed
            show_or_warn(entity, animation, sprite)

    app.register_component("animation", Animation, implies=(Sprite,))
    app.watch(Animation, check=check, reloading=keep_place, order=Order.ANIMATION)
    app.add_system(play, Phase.BODIES, order=Order.JUST_AFTER, name="animations")

"""Plays each `animation`, by giving its sprite one frame after another."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...ecs import App, Draft, Order, Phase, ReloadEvent
from ...psr import SceneError, unknown
from ...psr.errors import warn, within
from ..images import Images, Sprite, images_plugin
from .clips import Clip, Frame
from .component import Animation, Clocks
from .sheets import Sheets


def _region_of(frame: Frame, animation: Animation, sheet: Any, images: Images, root: Path) -> Any:
    """Returns the part of its image that a frame shows. Raises `SceneError` if that is outside."""
    image_height, image_width, _ = images.pixels(frame.image or sheet, root).rgba.shape
    region = frame.region
    if not region:
        width, height = animation.size or (image_width, image_height)
        margin = animation.margin
        step_x, step_y = width + animation.spacing, height + animation.spacing
        frames_in_a_row = max((image_width - margin + animation.spacing) // step_x, 1)
        row, column = divmod(frame.number, frames_in_a_row)
        region = (margin + column * step_x, margin + row * step_y, width, height)
    left, top, width, height = region
    if left + width > image_width or top + height > image_height or not (width and height):
        what = f"the region {list(region)}" if frame.region else f"frame {frame.number}"
        raise SceneError(f"{what} is not within the image of {image_width}x{image_height}")
    return region


def _refuse_another_sheet(_: int, __: Animation, field: str) -> None:
    if field == "sheet":
        raise SceneError("a sheet is read when its animation is added; add a new `animation`")


def animation_plugin(app: App) -> None:
    """Registers `animation`, and the system that plays it."""
    app.add_plugin(images_plugin)
    images = app.service(Images)
    clocks = Clocks()
    sheets = Sheets()

    def check(draft: Draft, animation: Animation) -> None:
        sprite = draft.get(Sprite)
        if sprite is None or (sprite.image is None and animation.sheet is None):
            raise SceneError("needs a sprite with an image")
        if animation.sheet and (image := sheets.image_of(animation.sheet, sprite, draft.root)):
            draft.uses_file(image)
        clips = clips_of(animation, sprite, draft.root)
        if animation.clip is not None and animation.clip not in clips:
            with within("clip"):
                raise unknown("clip", animation.clip, clips)
        for name, clip in clips.items():
            with within("clips"), within(name):
                for frame in clip.frames:
                    _region_of(frame, animation, sprite.image, images, draft.root)
        is_new_sprite = app.try_component(draft.entity, Sprite) is not sprite
        # A new sprite gets its first frame now, so that its outline is not traced from the sheet.
        if is_new_sprite:
            show(animation, sprite, draft.root)

    def clips_of(animation: Animation, sprite: Sprite, root: Path) -> dict[str, Clip]:
        """Returns all the clips that an animation can play, with those of its sheet."""
        if animation.sheet is None:
            return animation.clips
        if animation._with_sheet is None:
            image = sheets.image_of(animation.sheet, sprite, root)
            animation._with_sheet = sheets.clips_of(animation.sheet, image, animation.clips, root)
        return animation._with_sheet

    def show(animation: Animation, sprite: Sprite, root: Path) -> None:
        """Starts another clip if one is wanted, and gives the sprite the present frame."""
        clips = clips_of(animation, sprite, root)
        wanted = animation._wanted_clip(clips)
        if wanted != animation.playing:
            animation.playing = wanted
            animation.seconds = 0.0
        frame, seconds_left = clips[wanted]._frame_and_time_left(animation.seconds)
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
        is_frozen = before.frozen

        def go_on(animation: Animation) -> None:
            animation.playing = playing
            animation.seconds = seconds
            animation.frozen = is_frozen
            show_or_warn(entity, animation, app.component(entity, Sprite))

        return go_on

    def show_or_warn(entity: int, animation: Animation, sprite: Sprite) -> None:
        try:
            if (animation.sheet or (sprite.image and animation.clips)) and not animation.frozen:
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

    def edited(_: int, animation: Animation, field: str) -> None:
        if field == "clips":
            animation._with_sheet = None
        animation._note_change()

    def look_at_all(_: ReloadEvent) -> None:
        """Makes every animation due, since a sheet may have changed."""
        for _entity, animation in app.query(Animation):
            animation._with_sheet = None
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
        check_edit=_refuse_another_sheet,
        added=clocks.add,
        edited=edited,
        removed=clocks.remove,
        reloading=keep_place,
        order=Order.ANIMATION,
    )
    app.watch(Sprite, added_together=look_at_new_sprites, edited=look_again)
    app.on(ReloadEvent, look_at_all)
    app.on_file_saved(sheets.forget)
    app.add_system(play, Phase.BODIES, order=Order.JUST_AFTER, name="animations", needs=Animation)

"""Registers `animation`, and plays it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...ecs import App, Draft, Order, Phase
from ...psr import SceneError
from ...psr.errors import warn, within
from ..images import Images, Sprite, images_plugin
from .component import Animation, Frame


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

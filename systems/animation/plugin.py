"""Registers `animation`, and plays it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...ecs import App, Draft, Order, Phase
from ...psr import SceneError
from ...psr.errors import warn, within
from ..images import Images, Sprite, images_plugin
from .component import Animation, Frame


def _region(images: Images, root: Path, own: Animation, frame: Frame, sheet: Any) -> Any:
    """Raises `SceneError` if the image lacks it."""
    height, width, _ = images.pixels(frame.image or sheet, root).rgba.shape
    across, down = own.size or (width, height)
    row, column = divmod(frame.number, max(width // across, 1))
    left, top, across, down = region = frame.region or (column * across, row * down, across, down)
    if left + across > width or top + down > height or not (across and down):
        what = f"the region {list(region)}" if frame.region else f"frame {frame.number}"
        raise SceneError(f"{what} is not within the image of {width}x{height}")
    return region


def animation_plugin(app: App) -> None:
    """Registers `animation`."""
    app.add_plugin(images_plugin)
    images = app.service(Images)

    def check(draft: Draft, own: Animation) -> None:
        sprite = draft.get(Sprite)
        if sprite is None or sprite.image is None:
            raise SceneError("needs a sprite with an image")
        with within("clip"):
            own._check_clip()
        for name, clip in own.clips.items():
            with within("clips"), within(name):
                for frame in clip.frames:
                    _region(images, draft.root, own, frame, sprite.image)
        if app.try_component(draft.entity, Sprite) is not sprite:  # before its outline is traced
            show(own, sprite, draft.root)

    def show(own: Animation, sprite: Sprite, root: Path) -> None:
        if (wanted := own._wanted()) != own.playing:
            own.playing, own.seconds = wanted, 0.0
        frame, own.ended = own.clips[own.playing].frame_at(own.seconds)
        region = _region(images, root, own, frame, sprite.image)
        if frame.image is not None and frame.image != sprite.image:
            sprite.region, sprite.image = None, frame.image
        if region != sprite.region:
            sprite.region = region

    def keep_place(entity: int, before: Animation) -> Callable[[Animation], None]:
        playing, seconds = before.playing, before.seconds

        def go_on(animation: Animation) -> None:
            animation.playing, animation.seconds = playing, seconds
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

"""Registers `sprite`, and reads each image while its scene loads."""

from pathlib import Path

from ...ecs import App, Box, Transform
from ...psr import SceneError
from .library import Images
from .sprite import Sprite


def images_plugin(app: App) -> None:
    images = Images()

    def load(sprite: Sprite, root: Path) -> None:
        try:
            if sprite.image is not None:
                images.pixels(sprite.image, root)
        except SceneError as error:
            raise SceneError(*error.within("image")) from None

    def bounds(entity: int, sprite: Sprite) -> Box | None:
        if sprite.image is None:
            return None
        height, width, _ = images.pixels(sprite.image, app.root).rgba.shape
        x, y = sprite.scale_xy.x * width / 2, sprite.scale_xy.y * height / 2
        return app.component(entity, Transform).box_around([(-x, -y), (x, -y), (x, y), (-x, y)])

    app.provide(images)
    app.register_component("sprite", Sprite, implies=(Transform,), one_of=("image", "color"))
    app.watch(
        Sprite,
        check=lambda draft, sprite: load(sprite, draft.root),
        edited=lambda _, sprite, __: load(sprite, app.root),
        bounds=bounds,
        order=-50,
    )

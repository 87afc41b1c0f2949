"""Registers `sprite`, and reads each image while its scene loads."""

from ...ecs import App, Box, Transform
from .library import Images
from .sprite import Sprite


def images_plugin(app: App) -> None:
    """Registers `sprite` and provides `Images`."""
    images = Images()

    def bounds(entity: int, sprite: Sprite) -> Box | None:
        if sprite.image is None or sprite.tile:
            return None
        width, height = images.size(sprite, app.root)
        x, y = sprite.scale_xy.x * width / 2, sprite.scale_xy.y * height / 2
        return app.component(entity, Transform).box_around([(-x, -y), (x, -y), (x, y), (-x, y)])

    app.provide(images)
    app.on_file_saved(images.refresh)
    app.register_component(
        "sprite", Sprite, implies=(Transform,), one_of=("image", "color"), announced=True
    )
    app.watch(
        Sprite,
        check=lambda draft, sprite: images.check(sprite, draft.root),
        check_edit=lambda _, sprite, __: images.check(sprite, app.root),
        loaded=lambda draft, sprite: images.check(sprite, draft.root),
        bounds=bounds,
        order=-50,
    )

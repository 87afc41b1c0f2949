"""Registers `sprite`, and reads each image while its scene loads."""

from collections.abc import Callable

from ...ecs import App, Box, Order, Transform
from ...psr import Plain
from .library import Images
from .sprite import Sprite


class _FileKeeper:
    """Lets go of earlier levels' images. It is a store, since a store is told when a level ends."""

    def __init__(self, app: App, images: Images) -> None:
        self._app = app
        self._images = images

    def save(self) -> None:
        """Saves nothing, since images are read again from their files."""

    def prepare(self, _: Plain, /) -> Callable[[], None]:
        """Returns a function that does nothing, since nothing was saved."""
        return lambda: None

    def clear(self) -> None:
        """Drops the unused images, but not for a restore, which may come in every frame."""
        if not self._app.restoring:
            self._images._forget_unused()


def images_plugin(app: App) -> None:
    """Registers `sprite` and provides `Images`."""
    images = Images()

    def bounds(entity: int, sprite: Sprite) -> Box | None:
        if sprite.image is None or sprite.tile:
            return None
        width, height = images.size(sprite, app.root)
        x = sprite.scale_xy.x * width / 2
        y = sprite.scale_xy.y * height / 2
        return app.component(entity, Transform).box_around([(-x, -y), (x, -y), (x, y), (-x, y)])

    app.provide(images)
    app.register_store("shardkit_images", _FileKeeper(app, images), hashed=False, local=True)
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
        order=Order.SPRITE,
    )

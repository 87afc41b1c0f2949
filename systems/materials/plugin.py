"""Registers the `materials` section."""

from importlib import resources
from pathlib import Path

from ...ecs import App
from ..images import Images, images_plugin
from .material import Material


def materials_plugin(app: App) -> None:
    """Registers the `materials` section, with the stock ones."""

    def check(material: Material, root: Path) -> None:
        app.service(Images).load(material.texture, root, "texture")

    app.add_plugin(images_plugin)
    app.register_section("materials", Material, check)
    with resources.as_file(resources.files("shardkit.assets") / "materials.yaml") as stock:
        app.define_from(stock)

"""Registers the `materials` section."""

from importlib import resources

from ...ecs import App
from .material import Material


def materials_plugin(app: App) -> None:
    app.register_section("materials", Material)
    with resources.as_file(resources.files("shardkit.assets") / "materials.yaml") as stock:
        app.define_from(stock)

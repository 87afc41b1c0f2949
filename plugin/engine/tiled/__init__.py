"""Tiled maps as scenes. The reader is imported when a map is first read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...ecs import App
from ...ecs.catalog import Sources
from ...ecs.scene import parse_yaml, read_text
from ...psr import Problem, SceneError
from .map_properties import MapProperties as MapProperties


def tiled_plugin(app: App) -> None:
    """Lets Tiled maps be loaded and included as scenes, and registers `map_properties`.

    It also claims the endings of editors' other files, to say why those cannot be loaded.
    """

    def read(path: Path, sources: Sources) -> Mapping[str, Any]:
        from .map_scene import read_map

        return read_map(app, path, sources)

    def read_map_or_scene(path: Path, sources: Sources) -> Any:
        from .reader import is_scene

        if not is_scene(path):
            return read(path, sources)
        problems: list[Problem] = []
        scene = parse_yaml(read_text(path), str(path), problems)
        if problems:
            raise SceneError(*problems)
        return scene

    def refuse_ldtk(path: Path, _: Sources) -> Any:
        from .reader import ldtk_refusal

        raise ldtk_refusal(path)

    app.register_component("map_properties", MapProperties)
    for suffix in (".tmx", ".tmj"):
        app.register_format(suffix, read)
    for suffix in (".xml", ".json", ".world", ".tsx", ".tsj", ".tx", ".tj", ".tiled-project"):
        app.register_format(suffix, read_map_or_scene)
    for suffix in (".ldtk", ".ldtkl"):
        app.register_format(suffix, refuse_ldtk)

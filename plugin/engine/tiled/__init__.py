"""Tiled maps as scenes. The reader is imported when a map is first read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...ecs import App
from ...ecs.catalog import Sources
from ...ecs.scene.yaml_reader import read_yaml
from ...psr import Problem, SceneError
from .map_properties import MapProperties as MapProperties


def tiled_plugin(app: App) -> None:
    def read(path: Path, sources: Sources) -> Mapping[str, Any]:
        from .map_scene import read_map

        return read_map(app, path, sources)

    def read_map_or_scene(path: Path, sources: Sources) -> Any:
        from .reader import is_scene

        problems: list[Problem] = []
        top = read_yaml(path, problems) if is_scene(path) else read(path, sources)
        if problems:
            raise SceneError(*problems)
        return top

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

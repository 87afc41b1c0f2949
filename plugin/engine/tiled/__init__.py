"""Tiled maps as scenes. The parser is an extra, imported when a map is first read."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...ecs import App
from ...ecs.catalog import Sources
from ...psr import Problem, SceneError
from ...psr.source import Place
from .map_properties import MapProperties as MapProperties


def tiled_plugin(app: App) -> None:
    def read(path: Path, sources: Sources) -> Mapping[str, Any]:
        if importlib.util.find_spec("pytiled_parser") is None:
            advice = 'in a clone of shardkit, run: pip install ".[tiled]"'
            raise SceneError(Problem(f"a Tiled map needs an extra; {advice}", Place(str(path))))
        from .placing import read_map

        return read_map(app, path, sources)

    app.register_component("map_properties", MapProperties)
    for suffix in (".tmx", ".tmj"):
        app.register_format(suffix, read)

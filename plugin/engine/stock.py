"""The prefabs that any scene can include by name."""

from importlib import resources
from pathlib import Path

from ..ecs import App


def stock_prefabs_plugin(app: App) -> None:
    for path in sorted(Path(str(resources.files("shardkit.assets") / "prefabs")).glob("*.yaml")):
        app.register_library(path.stem, path)

"""How the stock parts spawn their prefabs."""

import warnings
from typing import Any

from ...ecs import App
from ...psr import SceneError


def spawn_or_warn(app: App, prefab: str, **placing: Any) -> int | None:
    """A prefab may name an entity that has gone, which is no reason to end the game."""
    try:
        return app.spawn(prefab, **placing)
    except SceneError as error:
        message = f"the prefab {prefab!r} could not be spawned: {error}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        return None

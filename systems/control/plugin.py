"""Registers the stock parts."""

from ...ecs import App
from .gun import Gun
from .gunner import Gunner


def control_plugin(app: App) -> None:
    app.register_part("gun", Gun)
    app.register_part("gunner", Gunner)

"""Keeps in the world the firings that must wait for a later tick, so that they are saved."""

from ...ecs import App
from .rule import Firing, RuleBacklog


class Backlog:
    """A queue of firings, in `RuleBacklog` components that exist only while they hold some."""

    def __init__(self, app: App) -> None:
        self._app = app

    def take(self) -> list[Firing]:
        """Returns all that wait, and leaves none."""
        held = list(self._app.query(RuleBacklog))
        if held:
            self._app.despawn_all([entity for entity, _ in held])
        return [firing for _, backlog in held for firing in backlog.firings]

    def put(self, firings: list[Firing]) -> None:
        """Adds firings after those that wait already."""
        if firings:
            self._app.spawn_built([[RuleBacklog(tuple(firings))]])

"""Keeps components for the listeners that hear of an entity after it has been despawned."""

from typing import Generic, TypeVar

from ....ecs import App, Phase
from ....psr import Vec2
from ...physics import Physics

C = TypeVar("C")


class DespawnedComponents(Generic[C]):
    """Finds an entity's component of one type, even if the entity was despawned in this tick."""

    def __init__(self, app: App, cls: type[C]) -> None:
        self._app = app
        self._cls = cls
        self._middle = app.service(Physics).middle
        self._gone: dict[int, tuple[C, Vec2]] = {}
        app.watch(cls, despawned=self._remember)
        app.add_system(lambda *_: self._gone.clear(), Phase.INPUT, name=f"departed {cls.__name__}")

    def _remember(self, entity: int, component: C) -> None:
        self._gone[entity] = (component, self._middle(entity))

    def find(self, entity: int) -> tuple[C, Vec2] | None:
        """Returns the component and where its entity is or last was, or None if it had none."""
        component = self._app.try_component(entity, self._cls)
        if component is None:
            return self._gone.get(entity)
        return component, self._middle(entity)

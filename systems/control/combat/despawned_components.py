"""A listener may hear of an entity that went in the same tick. This still has its component."""

from typing import Generic, TypeVar

from ....ecs import App, Phase
from ....psr import Vec2
from ...physics import Physics

C = TypeVar("C")


class DespawnedComponents(Generic[C]):
    def __init__(self, app: App, cls: type[C]) -> None:
        self._app = app
        self._cls = cls
        self._middle = app.service(Physics).middle
        self._gone: dict[int, tuple[C, Vec2]] = {}
        app.watch(
            cls,
            despawned=lambda entity, own: self._gone.update({entity: (own, self._middle(entity))}),
        )
        app.add_system(lambda *_: self._gone.clear(), Phase.INPUT, name=f"departed {cls.__name__}")

    def find(self, entity: int) -> tuple[C, Vec2] | None:
        """The component, and where its entity is or last was."""
        own = self._app.try_component(entity, self._cls)
        return self._gone.get(entity) if own is None else (own, self._middle(entity))

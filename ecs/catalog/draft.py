"""The draft, which is how a `check` hook sees an entity that is not in the world yet."""

from pathlib import Path
from typing import Any, Protocol, TypeVar

from ...psr import SceneError
from ...psr.errors import FollowOnProblem, LimitError
from ..world import Settings, World
from .catalog import Catalog
from .current import Definitions
from .paths import Resolver
from .unresolved import Unresolved

T = TypeVar("T")


class _Planned(Protocol):
    """Lists what a draft needs of the plan that it is part of."""

    catalog: Catalog
    world: World
    definitions: Definitions
    resolver: Resolver
    unresolved: Unresolved
    tallies: dict[str, int]

    def note_file(self, path: str) -> None:
        """Notes that the plan depends on a file, whose path is from the root."""

    def attach(self, entity: int, components: dict[type, Any]) -> None:
        """Plans more components for an entity."""


class Draft:
    """An entity that is about to be spawned, or to get a component."""

    __slots__ = ("_plan", "entity")

    def __init__(self, plan: _Planned, entity: int) -> None:
        self._plan = plan
        self.entity = entity
        """This is the id that the entity has, or will have."""

    @property
    def parent(self) -> int | None:
        """Returns the id of its parent, or None."""
        return self._plan.world.record(self.entity).parent

    @property
    def settings(self) -> Settings:
        """Returns the settings of the world that it is to be in, which may not be running yet."""
        settings: Settings = self._plan.world.repositories["settings"]
        return settings

    @property
    def root(self) -> Path:
        """Returns the folder that file paths in fields are relative to."""
        return self._plan.definitions.root

    def get(self, cls: type[T], entity: int | None = None) -> T | None:
        """Returns a component of this entity or another, new or already there, or else None.

        If that component has a mistake in it, this raises a `SceneError` that ends the check
        without adding a problem of its own.
        """
        plan = self._plan
        entity = entity or self.entity
        found: T | None = plan.resolver.component(entity, cls)
        if plan.unresolved:
            name = plan.catalog.component_name(cls)
            if found is None:
                has_mistake = plan.unresolved.may_lack((entity, None), name)
            else:
                has_mistake = plan.unresolved.is_in_doubt((entity, None), name)
            if has_mistake:
                raise SceneError(FollowOnProblem(f"the {name} has a mistake in it"))
        return found

    def add(self, component: object) -> None:
        """Gives the entity another component, and any that this implies."""
        self._plan.attach(self.entity, {type(component): component})

    def definition(self, section: str, name: str) -> Any:
        """Returns an entry of a section, such as a material. Raises `SceneError` if none."""
        record = self._plan.catalog.sections[section]
        return self._plan.definitions.decoded(section, name, record)

    def uses_file(self, path: str) -> None:
        """Notes a file, by its path from `root`, so that saving it reloads the scene."""
        self._plan.note_file(path)

    def tally(self, what: str, count: int, limit: int) -> None:
        """Adds to a total for the whole scene or spawn. Raises `SceneError` past `limit`."""
        total = self._plan.tallies[what] = self._plan.tallies.get(what, 0) + count
        if total > limit:
            raise LimitError(f"there are more {what} than the limit of {limit:,}")

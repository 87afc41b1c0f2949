"""The methods of `App` that find, add and remove subsystems, and that find repositories."""

from collections.abc import Mapping
from typing import Any, TypeVar

from ...psr import RepositoryManager
from ..catalog import Address
from ..tick import recorded
from ..wiring import find_repository
from ..world import Part, Subsystem, check_name
from .core import Core

A = TypeVar("A")


class SubsystemMethods:
    """A base class of `App`, with its methods for subsystems, parts and repositories."""

    _core: Core

    def subsystem(self, entity: int, name: str) -> Subsystem:
        """Returns an entity's subsystem. Raises `SceneError` if it has none of that name."""
        return self._core.current.world.subsystem(entity, name)

    def subsystems(self, entity: int) -> list[Subsystem]:
        """Returns all of an entity's subsystems. Raises `SceneError` if it does not exist."""
        return list(self._core.current.world.record(entity).subsystems.values())

    def parts(self) -> list[Part]:
        """Returns every controller and actuator that is running."""
        return self._core.subsystems.running()

    @recorded
    def add_subsystem(self, entity: int, name: str, parts: str | Mapping[str, Any]) -> Subsystem:
        """Starts a subsystem on an entity, and returns it.

        `parts` is written as in a scene file, or is the name of an entry in the scene's
        `subsystems`. Raises `SceneError` for a mistake or a name that is taken, and then nothing
        has changed.
        """
        core = self._core
        plan = core.planner.plan()
        entity = core.current.world.record(entity).id
        name = check_name(name, "a subsystem's", "/.")
        with core.operations.begin():
            with plan.checking():
                written = {"prefab": parts} if isinstance(parts, str) else parts
                expanded = core.new_expander().expand("subsystems", written)
                plan.describe(entity, {"subsystems": {name: expanded}})
            core.lifecycle.commit(plan)
        return plan.subsystems[0]

    @recorded
    def remove_subsystem(self, entity: int, name: str) -> None:
        """Tears down an entity's subsystem.

        Parts elsewhere that use its repositories pause until there are such repositories again.
        Raises `SceneError` if the entity has no subsystem of that name.
        """
        with self._core.operations.begin():
            self._core.subsystems.stop([self.subsystem(entity, name)])

    @recorded
    def enable_subsystem(self, entity: int, name: str, enabled: bool = True) -> None:
        """Switches an entity's subsystem on or off.

        A disabled subsystem keeps its state, but does not update, listen or feed inputs. Raises
        `SceneError` if the entity has no subsystem of that name.
        """
        with self._core.operations.begin():
            self._core.subsystems.enable(self.subsystem(entity, name), bool(enabled))

    def repositories(self, entity: int | None = None) -> RepositoryManager:
        """Returns the repositories of an entity by name, or those of the world if given none.

        Raises `SceneError` if the entity does not exist.
        """
        return self._core.current.world.manager(entity)

    def repository(self, path: str, cls: type[A]) -> A:
        """Returns the repository of class `cls` at a path such as `red_team/armoury`.

        Raises `SceneError` if there is none, or if it is of another class.
        """
        found: A = find_repository(self._core.current.resolver, path, cls, Address())
        return found

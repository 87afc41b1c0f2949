"""The methods of `App` with which plugins add types, hooks, systems, stores and services."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self, TypeVar

from ...psr import ShardkitError
from ...psr.manager import check_type
from ...psr.records import record_of
from ...psr.registry import TypeRegistry
from ..catalog import Box, Draft, Store, Watch
from ..tick import (
    Handle,
    Phase,
    System,
    check_function,
    check_instance,
    check_order,
    listed,
    phase_named,
)
from ..world import Part, Processor
from .core import Core

if TYPE_CHECKING:
    from ... import keywords

T = TypeVar("T")


class RegistrationMethods:
    """A base class of `App`, with its methods for extending the engine."""

    _core: Core
    _plugins: list[object]

    def add_plugin(self, plugin: Callable[[Self], object]) -> None:
        """Calls `plugin` with this app, unless it has been added before.

        Raises `ShardkitError` if it is not a function.
        """
        if not callable(plugin):
            raise ShardkitError(f"a plugin is a function that takes the app, not {plugin!r}")
        if plugin not in self._plugins:
            self._plugins.append(plugin)
            self._core.journal.within(False, plugin, self)

    def _add_plugins(self, plugins: Iterable[Callable[[Self], object]]) -> None:
        if not isinstance(plugins, Iterable):
            raise ShardkitError("plugins is a list of functions: write plugins=[yours]")
        for plugin in plugins:
            self.add_plugin(plugin)

    def register_component(
        self,
        name: str,
        cls: type,
        *,
        implies: tuple[type, ...] = (),
        needs: tuple[type, ...] = (),
        one_of: tuple[str, ...] = (),
        local: bool = False,
        announced: bool = False,
    ) -> None:
        """Lets scenes, paths and snapshots use a dataclass as a component called `name`.

        An entity with this component gets a default of each class in `implies` that it lacks. It
        must be given each class in `needs`, by the scene or by a `check` hook. Implied and needed
        components cannot be removed while this one is there.

        Setting one of the fields named in `one_of` clears the others, even inherited ones.

        A `local` component is never sent to mirrors. An `announced` component is not searched for
        changes, so it must change only through `set`, or be followed by `mark_changed`.

        Raises `ShardkitError` if the name is taken or a field cannot be saved.
        """
        catalog = self._core.catalog
        implies = tuple(listed(implies, "component classes"))
        needs = tuple(listed(needs, "component classes"))
        if not all(isinstance(other, type) for other in implies + needs):
            raise ShardkitError("implies and needs are tuples of component classes")
        catalog.add_component(name, cls, implies, one_of)
        catalog.needed[cls] = needs
        if local:
            catalog.local.add(cls)
            catalog.unsent.add(cls)
        if announced:
            catalog.announced.add(cls)

    def register_event(self, name: str, cls: type, *, on_request: bool = False) -> None:
        """Lets the events of a dataclass be sent to mirrors.

        With `on_request`, they are sent only while a mirror listens for them. Raises
        `ShardkitError` if the name is taken or a field cannot be saved.
        """
        self._core.catalog.events.add(name, cls)
        if on_request:
            self._core.catalog.on_request.add(cls)

    def leave_unsaved(self, cls: type) -> None:
        """Makes snapshots and mirrors skip the components of a class, registered or not.

        A restore does not bring such components back.
        """
        self._core.catalog.unsaved.add(cls)
        self._core.catalog.unsent.add(cls)

    def register_part(self, name: str, cls: type[Part]) -> None:
        """Lets scenes use a class of controller or actuator as `type: name`.

        It also registers the repositories that the part declares, under their snake_case names.
        Raises `ShardkitError` if the name is taken or a field cannot be saved.
        """
        self._core.catalog.add_part(name, cls)

    def register_repository(self, name: str, cls: type) -> None:
        """Lets scenes and snapshots use a dataclass as a repository, as `type: name`.

        Raises `ShardkitError` if the name is taken or a field cannot be saved.
        """
        self._core.catalog.repositories.add(name, cls)

    def add_world_repository(self, name: str, cls: type) -> None:
        """Registers a dataclass as a repository, and gives every world one of it under `name`.

        It is saved, hashed, mirrored and inspected, and a scene may set it under `repositories`.
        Each load makes a new one, so call `repository(name, cls)` whenever you need it. Raises
        `ShardkitError` if the name is taken or a field has no default.
        """
        core = self._core
        if isinstance(name, str) and isinstance(cls, type) and dataclasses.is_dataclass(cls):
            if name in core.current.world.repositories:
                check_type(name, core.current.world.repositories[name], cls)
            record_of(cls).parse({})  # This refuses a field that has no default.
        self.register_repository(name, cls)
        core.catalog.world_repositories[name] = cls
        self._add_missing_repositories()

    def _add_missing_repositories(self) -> None:
        """Gives the running world the repositories that were registered after it was made."""
        plan = self._core.planner.plan()
        plan.add_world_repositories()
        self._core.lifecycle.commit(plan)
        self._core.changes.mark((None,))
        self._core.journal.cut_always()

    def register_store(
        self,
        name: str,
        store: Store,
        *,
        hashed: bool = True,
        local: bool = False,
        repositories: Mapping[str, object] | None = None,
    ) -> None:
        """Adds a store, an object that packs its own state into snapshots.

        With `hashed=False` it is left out of `state_hash`, which suits state that is kept only
        while somebody listens or looks. Unless it is `local`, it is saved for each update of
        mirrors, and what changed is sent to them.

        `repositories` are the dataclass objects in which the store keeps its state, by name. They
        appear in every world, for paths and the inspector to read, but only the store saves them.

        Raises `ShardkitError` if a name is taken, or the store lacks `save`, `prepare` or `clear`.
        """
        check_instance(store, "a store")
        for method in ("save", "prepare", "clear"):
            check_function(getattr(store, method, None), f"a store's `{method}`")
        catalog = self._core.catalog
        existing = self._core.current.world.repositories
        for key, repository in (repositories or {}).items():
            check_instance(repository, "a store's repository")
            TypeRegistry("repository").add(key, type(repository))  # It refuses a bad name or class.
            if existing.get(key, repository) is not repository:
                raise ShardkitError(f"there is already a repository named '{key}'")
        if catalog.stores.setdefault(name, store) is not store:
            raise ShardkitError(f"there is already a store named '{name}'")
        if repositories:
            catalog.stored_repositories |= repositories
            self._add_missing_repositories()
        if not hashed:
            catalog.unhashed.add(name)
        if local:
            catalog.local.add(name)

    def registered(self) -> dict[str, TypeRegistry]:
        """Returns the registries of `components`, `parts`, `repositories` and `sections`."""
        catalog = self._core.catalog
        sections = TypeRegistry("section")
        for name, record in catalog.sections.items():
            sections.add(name, record.cls)
        return {
            "components": catalog.components,
            "parts": catalog.parts,
            "repositories": catalog.repositories,
            "sections": sections,
        }

    def component_types(self, base: type[T]) -> list[type[T]]:
        """Returns the registered component classes that are `base` or derive from it."""
        return self._core.catalog.derived_from(base)

    def watch(
        self,
        cls: type[T],
        *,
        check: Callable[[Draft, T], object] | None = None,
        added: Callable[[int, T], object] | None = None,
        check_edit: Callable[[int, T, str], object] | None = None,
        edited: Callable[[int, T, str], object] | None = None,
        removed: Callable[[int, T], object] | None = None,
        despawned: Callable[[int, T], object] | None = None,
        bounds: Callable[[int, T], Box | None] | None = None,
        built_from: Callable[[int, T], object] | None = None,
        loaded: Callable[[Draft, T], object] | None = None,
        added_together: Callable[[list[tuple[int, T]]], object] | None = None,
        reloading: Callable[[int, T], Callable[[T], object]] | None = None,
        order: int = 0,
        ignores: Iterable[str] = (),
    ) -> None:
        """Adds hooks that run when a component of a class is added, changed or removed.

        Hooks with a lower `order` run first, except that their `removed` runs last. A hook refuses
        by raising `SceneError`.

        `check(draft, component)` runs before a spawn or a load has changed anything, and may
        refuse. It also runs for subclasses.

        `loaded(draft, component)` takes the place of `check` for a component from a checkpoint. It
        may refuse, and must change nothing.

        `added(entity, component)` and `removed(entity, component)` build and drop caches. They also
        run around a restore.

        `added_together(pairs)` is a quicker `added`, which gets every `(entity, component)` of one
        spawn or load in a list. If it raises, `removed` runs for them all.

        `despawned(entity, component)` runs before `removed` when the whole entity goes.

        `check_edit(entity, copy, field)` gets a copy of the component as a `set` would leave it,
        and may refuse.

        `edited(entity, component, field)` runs after a `set`. If it refuses, it is called again
        with the old value put back.

        Those two do not run for the fields that `ignores` names. Assigning to a body's `velocity`
        or `angular_velocity` is many times quicker while every watch ignores it.

        `bounds(entity, component)` returns the box that the component covers in the world, or None.
        The box from the highest `order` is used.

        `built_from(entity, component)` returns the values that `added` relied on and `edited` does
        not follow. When a hot reload changes them, the entity is reset.

        `reloading(entity, component)` runs before a hot reload changes anything, and returns a
        function. Afterward that is called with the edited or rebuilt component, to give it back the
        progress that it had made in play.

        Raises `ShardkitError` if `cls` is not a class, a hook is not a function, or `ignores` is
        not a list of names.
        """
        hooks = (
            check,
            added,
            check_edit,
            edited,
            removed,
            despawned,
            bounds,
            built_from,
            loaded,
            added_together,
            reloading,
        )
        if not isinstance(cls, type):
            raise ShardkitError(f"watch takes a component's class, not {cls!r}")
        check_order(order)
        for hook in filter(None, hooks):
            check_function(hook, "a hook")
        if isinstance(ignores, str) or not isinstance(ignores, Iterable):
            raise ShardkitError(f"ignores is a list of fields' names, not {ignores!r}")
        self._core.catalog.add_watch(Watch(cls, order, *hooks, frozenset(map(str, ignores))))

    def add_system(
        self,
        system: Callable[[Self, float], object],
        phase: "keywords.PhaseLike" = Phase.ACTUATORS,
        *,
        order: int = 0,
        name: str | None = None,
        local: bool | None = None,
        needs: type | None = None,
    ) -> Handle:
        """Runs `system(app, dt)` in a phase of every tick, and returns a handle that removes it.

        Systems with a lower `order` run first. The stock systems have order 0, and ties run in the
        order that they were added. A mirror runs only `local` systems, which by default are those
        that the host adds, and not those that a plugin adds. `name` labels it in errors and in
        `time_systems`. With `needs`, it runs only while some entity has a component of that class.
        Raises `SceneError` for an unknown phase, and `ShardkitError` if `system` is not a function
        or `needs` is not a class.
        """
        check_function(system, "a system")
        check_order(order)
        if not isinstance(needs, type | None):
            raise ShardkitError(f"needs is a component's class, not {needs!r}")
        if self._core.operations.leaves_out(local):
            return Handle(lambda: None)
        name = name or getattr(system, "__name__", type(system).__name__)
        scheduled = System(str(name), system, phase_named(phase), order, needs)
        return self._core.schedule.add(scheduled)

    def add_processor(
        self,
        processor: Processor,
        phase: "keywords.PhaseLike" = Phase.ACTUATORS,
        *,
        priority: int = 0,
    ) -> None:
        """Runs an `esper.Processor` on this world in a phase of every tick.

        Its `process` method gets `dt` if it takes an argument. Raises `SceneError` for an unknown
        phase, and `ShardkitError` if it has no `process` method.
        """
        check_instance(processor, "a processor")
        check_function(getattr(processor, "process", None), "a processor's `process`")
        check_order(priority, "priority")
        if not self._core.operations.leaves_out(None):
            self._core.processors.add(processor, phase_named(phase), priority)

    @contextmanager
    def esper_world(self) -> Iterator[None]:
        """Returns a context manager in which esper's functions act on this app's entities."""
        self._core.journal.cut()
        with self._core.operations.begin(), self._core.processors.world():
            yield

    def provide(self, service: object) -> None:
        """Offers an object to other plugins and to parts, which find it with `service`.

        From now on, the host's calls of its `recorded` methods go into recordings. A later object
        of the same class takes its place. Raises `SceneError` if it is given a class or None.
        """
        check_instance(service, "a service")
        self._core.journal.follow(service)
        self._core.catalog.services[type(service)] = service

    def service(self, cls: type[T]) -> T:
        """Returns the object of a class that a plugin gave to `provide`.

        Raises `ShardkitError` if no plugin did.
        """
        service: T | None = self._core.catalog.services.get(cls)
        if service is None:
            raise ShardkitError(f"no plugin provides {cls.__name__}")
        return service

"""The side of `App` that plugins use to add types, systems, sections and state."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from ...psr import SceneError, ShardkitError
from ...psr.errors import FollowOnProblem, unknown
from ...psr.manager import check_type
from ...psr.records import record_of
from ...psr.registry import TypeRegistry
from ..catalog import CORE_SECTIONS, Box, Draft, Sources, Store, Watch
from ..loading import make_expander, read_definitions
from ..scene import Document, PrefabReading, as_mapping, scene_schema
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

T = TypeVar("T")


class Registration:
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
        """Lets scenes, paths and snapshots use a dataclass under `name`.

        An entity with it gets a default of each type in `implies` that it lacks. It must be given
        those in `needs`, by the scene or by a `check` hook. Neither kind can be removed while this
        one is there. Setting one of the fields in `one_of` clears the others, inherited ones too. A
        `local` one is never sent to mirrors. An `announced` one is not searched for changes: it
        changes only by `set`, or with a call of `mark_changed`. Raises `ShardkitError` if the name
        is taken or a field cannot be saved.
        """
        catalog = self._core.catalog
        implies, needs = (tuple(listed(own, "component classes")) for own in (implies, needs))
        if not all(isinstance(each, type) for each in implies + needs):
            raise ShardkitError("implies and needs are tuples of component classes")
        catalog.add_component(name, cls, implies, one_of)
        catalog.needed[cls] = needs
        if local:
            catalog.local.add(cls)
            catalog.unsent.add(cls)
        if announced:
            catalog.announced.add(cls)

    def register_event(self, name: str, cls: type, *, on_request: bool = False) -> None:
        """Lets mirrors hear a dataclass event; with `on_request`, only while one listens to it.

        Raises `ShardkitError` if the name is taken or a field cannot be saved.
        """
        self._core.catalog.events.add(name, cls)
        if on_request:
            self._core.catalog.on_request.add(cls)

    def leave_unsaved(self, cls: type) -> None:
        """Lets snapshots skip components of any class. A restore does not bring them back."""
        self._core.catalog.unsaved.add(cls)
        self._core.catalog.unsent.add(cls)

    def register_part(self, name: str, cls: type[Part]) -> None:
        """Lets scenes use a controller or an actuator as `type: name`.

        It also registers the repositories that the part declares, under their snake_case names.
        Raises `ShardkitError` if the name is taken or a field cannot be saved.
        """
        self._core.catalog.add_part(name, cls)

    def register_repository(self, name: str, cls: type) -> None:
        """Lets scenes and snapshots use a dataclass as a repository of the type `name`.

        Raises `ShardkitError` if the name is taken or a field cannot be saved.
        """
        self._core.catalog.repositories.add(name, cls)

    def add_world_repository(self, name: str, cls: type) -> None:
        """Registers a dataclass, and gives every world one of it under `name`.

        It is saved, hashed, mirrored and inspected, and a scene may set it under `repositories`.
        Each load makes a new one, so ask `repository(name, cls)` for it whenever you need it.
        Raises `ShardkitError` if the name is taken or a field has no default.
        """
        core = self._core
        if isinstance(name, str) and isinstance(cls, type) and dataclasses.is_dataclass(cls):
            if name in core.current.world.repositories:
                check_type(name, core.current.world.repositories[name], cls)
            record_of(cls).parse({})
        self.register_repository(name, cls)
        core.catalog.world_repositories[name] = cls
        self._fill_world()

    def _fill_world(self) -> None:
        plan = self._core.planner.plan()
        plan.add_world_repositories()
        self._core.lifecycle.commit(plan)
        self._core.changes.mark((None,))
        self._core.journal.cut_always()

    def register_section(
        self, name: str, cls: type[T], check: Callable[[T, Path], object] | None = None
    ) -> None:
        """Adds a top-level scene key that maps names to instances of a dataclass.

        `check` gets each, and the folder that its paths start from, and may raise `SceneError`.
        Raises `ShardkitError` if the name is taken.
        """
        if name in (*CORE_SECTIONS, "entities", *self._core.catalog.sections):
            raise ShardkitError(f"there is already a scene section named '{name}'")
        record = TypeRegistry("section").add("entry", cls).record  # which refuses a bad class
        if check is not None:
            check_function(check, "a section's check")
            self._core.catalog.section_checks[name] = check
        self._core.catalog.sections[name] = record
        self._core.in_code.sections[name] = {}
        self._core.current.definitions.sections[name] = {}

    def register_store(
        self,
        name: str,
        store: Store,
        *,
        hashed: bool = True,
        local: bool = False,
        repositories: Mapping[str, object] | None = None,
    ) -> None:
        """Adds state that packs itself into snapshots. Raises `ShardkitError` for a taken name.

        `repositories` are the dataclass objects in which it keeps that state, by name. They are in
        every world, for paths and the inspector to read, and only the store saves them.
        `hashed=False` is for state that is kept only while somebody listens or looks.

        Unless it is `local`, it is saved for each update of mirrors, and what changed is sent.
        """
        check_instance(store, "a store")
        for method in ("save", "prepare", "clear"):
            check_function(getattr(store, method, None), f"a store's `{method}`")
        catalog, present = self._core.catalog, self._core.current.world.repositories
        for key, own in (repositories or {}).items():
            check_instance(own, "a store's repository")
            TypeRegistry("repository").add(key, type(own))  # which refuses a bad name or class
            if present.get(key, own) is not own:
                raise ShardkitError(f"there is already a repository named '{key}'")
        if catalog.stores.setdefault(name, store) is not store:
            raise ShardkitError(f"there is already a store named '{name}'")
        if repositories:
            catalog.stored_repositories |= repositories
            self._fill_world()
        if not hashed:
            catalog.unhashed.add(name)
        if local:
            catalog.local.add(name)

    def registered(self) -> dict[str, TypeRegistry]:
        """The registries of components, parts and repositories, and of scene sections."""
        catalog, sections = self._core.catalog, TypeRegistry("section")
        for name, record in catalog.sections.items():
            sections.add(name, record.cls)
        return {
            "components": catalog.components,
            "parts": catalog.parts,
            "repositories": catalog.repositories,
            "sections": sections,
        }

    def scene_schema(self) -> dict[str, Any]:
        """The JSON Schema of scene files for this app's types."""
        return scene_schema(self._core.catalog, self._core.current.definitions)

    def component_types(self, base: type[T]) -> list[type[T]]:
        """The registered component types that are, or derive from, `base`."""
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
    ) -> None:
        """Hooks into the life of a component type. Lower `order` runs first, and is removed last.

        `check` runs before anything has changed, for subclasses too, and refuses by raising
        `SceneError`. `added` and `removed` build and drop caches, also around a restore.
        `check_edit` gets a copy as a `set` would leave it, and may refuse that. `edited` follows
        the `set`; if it refuses, it is called again with the old value.
        `despawned` comes before `removed` when the entity itself goes. `bounds` gives
        the box that the component covers in the world; the highest `order` that has one counts.
        `built_from` gives what `added` relied on and `edited` does not follow: an entity is reset
        when a hot reload changes that. `loaded` is `check` for one from a checkpoint: it may
        refuse, and must change nothing. `added_together` is a quicker `added`: it gets a list of
        each entity and component of one spawn or load. If it raises, `removed` runs for them all.
        `reloading` runs before a hot reload changes anything, and returns a function that gets the
        component afterward, edited or made anew, to give it the progress that it had made in play.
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
        self._core.catalog.add_watch(Watch(cls, order, *hooks))

    def define(self, section: str, entries: Mapping[str, Any]) -> None:
        """Adds prefabs, subsystems or materials, written as in a scene.

        They outlast a level. Raises `SceneError`, and then nothing has changed.
        """
        if not isinstance(section, str) or section not in self._core.in_code.sections:
            raise unknown("section", section, self._core.in_code.sections)
        self._define({section: as_mapping(entries)})

    def define_from(self, path: str | os.PathLike[str]) -> None:
        """As `define`, for the sections of a file.

        Its entities and settings are not used. Raises `SceneError`, and then nothing has changed.
        """
        document = Document(Path(path), self._core.catalog, Sources(), self._core.in_code.sections)
        if document.problems:
            raise SceneError(*document.problems)
        self._define(document.sections)

    def _define(self, written: Mapping[str, Mapping[str, Any]]) -> None:
        core = self._core
        reading = PrefabReading(core.current.definitions.copy())
        expander = make_expander(core.catalog, core.current.definitions.sections, written)
        try:
            read_definitions(core.catalog, reading, expander, written)
        except SceneError as error:
            raise SceneError(
                *(p for p in error.problems if not isinstance(p, FollowOnProblem))
            ) from None
        core.current.definitions = reading.definitions
        core.journal.cut()
        for section, known in core.in_code.sections.items():
            for name in map(str, written.get(section, ())):
                known[name] = core.current.definitions.sections[section][name]
                if reading.named_a_file:
                    core.in_code.folders[section, name] = core.current.definitions.root

    def register_library(self, name: str, path: str | os.PathLike[str]) -> None:
        """Lets any scene `include` a file of definitions by one word.

        Raises `ShardkitError` if the word is taken.
        """
        catalog = self._core.catalog
        taken = catalog.libraries.get(name.lower())
        if not name.isidentifier() or (taken and taken not in catalog.stock_libraries):
            raise ShardkitError(f"a library's name is one word that no other has, not {name!r}")
        catalog.libraries[name.lower()] = Path(path).absolute()

    def register_format(
        self, suffix: str, read: Callable[[Path, Sources], Mapping[str, Any]]
    ) -> None:
        """Lets files with another ending, such as `.tmx`, be loaded and included as scenes.

        `read` gives what a YAML file would hold, and tells `sources.note` of each other file.
        """
        check_function(read, "a format's reader")
        self._core.catalog.formats[suffix.lower()] = read

    def on_file_saved(self, refresh: Callable[[Path], Callable[[], object] | None]) -> None:
        """For a plugin that keeps what it reads from a scene's files.

        Before a load or a reload, `refresh` gets each file that has changed since. It may raise
        `SceneError`, and may return a function that undoes it, for when the load fails.
        """
        check_function(refresh, "what on_file_saved takes")
        self._core.catalog.file_caches.append(refresh)

    def definition(self, section: str, name: str) -> Any:
        """An entry of a section that a plugin registered, such as a material.

        Raises `SceneError` if there is no such entry.
        """
        core = self._core
        if section not in core.catalog.sections:
            raise unknown("section", section, core.catalog.sections)
        return core.current.definitions.decoded(section, name, core.catalog.sections[section])

    def add_system(
        self,
        system: Callable[[Self, float], object],
        phase: Phase | str = Phase.ACTUATORS,
        *,
        order: int = 0,
        name: str | None = None,
        local: bool | None = None,
    ) -> Handle:
        """Runs `system(app, dt)` every tick. Ours have order 0, and ties run as they were added.

        A mirror runs only `local` ones: by default the host's own, and not a plugin's. Raises
        `SceneError` for an unknown phase.
        """
        check_function(system, "a system")
        check_order(order)
        if self._core.operations.leaves_out(local):
            return Handle(lambda: None)
        name = name or getattr(system, "__name__", type(system).__name__)
        return self._core.schedule.add(System(str(name), system, phase_named(phase), order))

    def add_processor(
        self, processor: Processor, phase: Phase | str = Phase.ACTUATORS, *, priority: int = 0
    ) -> None:
        """Runs an `esper.Processor` on this world every tick, with `dt` if it takes an argument."""
        check_instance(processor, "a processor")
        check_function(getattr(processor, "process", None), "a processor's `process`")
        check_order(priority, "priority")
        if not self._core.operations.leaves_out(None):
            self._core.processors.add(processor, phase_named(phase), priority)

    @contextmanager
    def esper_world(self) -> Iterator[None]:
        """Within the `with` block, esper's functions act on this app's entities."""
        self._core.journal.cut()
        with self._core.operations.begin(), self._core.processors.world():
            yield

    def provide(self, service: object) -> None:
        """Offers an object to other plugins and to parts, under its class.

        From now on, a host's calls of its `recorded` methods go into recordings. A later object
        of the same class takes its place.
        """
        check_instance(service, "a service")
        self._core.journal.follow(service)
        self._core.catalog.services[type(service)] = service

    def service(self, cls: type[T]) -> T:
        """The object of a class that a plugin gave to `provide`.

        Raises `ShardkitError` if none did.
        """
        if cls not in self._core.catalog.services:
            raise ShardkitError(f"no plugin provides {cls.__name__}")
        service: T = self._core.catalog.services[cls]
        return service

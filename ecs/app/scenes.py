"""The methods of `App` that load scenes, and that add to what a scene file may use."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

from ...psr import CheckpointError, Plain, SceneError, ShardkitError
from ...psr.errors import FollowOnProblem, unknown
from ...psr.registry import TypeRegistry
from ...psr.source import show
from ..catalog import CORE_SECTIONS, Sources
from ..lifecycle import Plan
from ..loading import copy_kept_repositories, make_expander, read_definitions
from ..scene import Document, PrefabReading, as_mapping, scene_schema
from ..tick import Handle, check_function, collector_paused
from ..world import World
from .core import Core

T = TypeVar("T")


class SceneMethods:
    """A base class of `App`, with its methods for scenes and definitions."""

    _core: Core

    def load_scene(self, path: str | os.PathLike[str]) -> None:
        """Replaces the world with the one that a scene file describes.

        In a listener or a system, the load waits until the tick has ended. Raises `SceneError`
        with all the problems of the file, and then nothing has changed.
        """
        if not isinstance(path, str | os.PathLike):
            raise SceneError(f"load_scene takes a file's path, not {show(path)}")

        def load() -> None:
            core = self._core
            sources = Sources()
            with collector_paused(), core.origin.refreshing_files(sources) as check_readable:
                plan, origin = core.scenes.plan_scene(Path(path), sources)
                check_readable()
                copy_kept_repositories(core.current.world, plan.world)
                self._start_world(plan, origin)
            core.watcher.forget_failure()

        self._core.operations.when_idle(load)

    def clear(self) -> None:
        """Removes every entity, and keeps the listeners, the settings and the definitions.

        In a listener or a system, it waits until the tick has ended.
        """

        def clear() -> None:
            core = self._core
            plan = Plan(core.planner, World(core.current.world.next_id), core.current.definitions)
            plan.declare_repository(None, "settings", core.current.settings)
            plan.add_world_repositories()
            self._start_world(plan)

        self._core.operations.when_idle(clear)

    def _start_world(self, plan: Plan, origin: Plain = None) -> None:
        """Replaces the world with a planned one, and brings the old one back if that fails."""
        core = self._core
        old_world = None
        if plan.new:
            with contextlib.suppress(CheckpointError):
                old_world = core.taker.take()
        with core.operations.begin():
            core.lifecycle.replace_world(plan.world, plan.definitions)
            core.origin.data = origin
            try:
                core.lifecycle.commit(plan)
            except Exception:  # A part's own code refused, which no check could foresee.
                if old_world is not None:
                    core.restorer.restore(old_world)
                raise

    def reload_scene(self) -> None:
        """Reads the scene's files again, and applies what has changed to the running world.

        In a listener or a system, it waits until the tick has ended. Raises `SceneError` if the
        files have a mistake or no scene is loaded, and then nothing has changed.
        """
        self._core.operations.when_idle(self._core.watcher.reload)

    def hot_reload(self) -> Handle:
        """Starts reloading the scene whenever one of its files is saved.

        The reload happens inside `update` or `step`. A mistake in a file is printed to stderr, sent
        as a `ReloadFailedEvent` and kept as `reload_error`. Returns a handle that stops watching.
        """
        return self._core.watcher.start()

    @property
    def reload_error(self) -> ShardkitError | None:
        """The reason why the scene's files could not be reloaded, or None if they could."""
        return self._core.watcher.error

    def define(self, section: str, entries: Mapping[str, Any]) -> None:
        """Adds entries to a section such as `prefabs`, `subsystems` or `materials`.

        `entries` are written as in a scene file, and stay when another scene is loaded. Raises
        `SceneError` for an unknown section or a mistake in an entry, and then nothing has changed.
        """
        if not isinstance(section, str) or section not in self._core.in_code.sections:
            raise unknown("section", section, self._core.in_code.sections)
        self._define({section: as_mapping(entries)})

    def define_from(self, path: str | os.PathLike[str]) -> None:
        """Adds the prefabs, subsystems, materials and other definitions of a file, like `define`.

        The file's entities and settings are ignored. Raises `SceneError` if the file is unreadable
        or has a mistake, and then nothing has changed.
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
            causes = [found for found in error.problems if not isinstance(found, FollowOnProblem)]
            raise SceneError(*causes) from None
        core.current.definitions = reading.definitions
        core.journal.cut()
        for section, entries in core.in_code.sections.items():
            for name in map(str, written.get(section, ())):
                entries[name] = core.current.definitions.sections[section][name]
                if reading.named_a_file:
                    core.in_code.folders[section, name] = core.current.definitions.root

    @property
    def prefabs(self) -> Mapping[str, Plain]:
        """These are the prefabs by name, as plain data with all they inherit. Only read them."""
        return MappingProxyType(self._core.current.definitions.sections["prefabs"])

    def definition(self, section: str, name: str) -> Any:
        """Returns an entry of a section that a plugin registered, such as a material.

        Raises `SceneError` if there is no such section or entry.
        """
        core = self._core
        if section not in core.catalog.sections:
            raise unknown("section", section, core.catalog.sections)
        return core.current.definitions.decoded(section, name, core.catalog.sections[section])

    def register_section(
        self, name: str, cls: type[T], check: Callable[[T, Path], object] | None = None
    ) -> None:
        """Adds a top-level key to scene files, which maps names to instances of a dataclass.

        `check` is called with each entry and the folder that its file paths start from, and may
        refuse the entry by raising `SceneError`. Raises `ShardkitError` if the name is taken.
        """
        if name in (*CORE_SECTIONS, "entities", *self._core.catalog.sections):
            raise ShardkitError(f"there is already a scene section named '{name}'")
        record = TypeRegistry("section").add("entry", cls).record  # This refuses a bad class.
        if check is not None:
            check_function(check, "a section's check")
            self._core.catalog.section_checks[name] = check
        self._core.catalog.sections[name] = record
        self._core.in_code.sections[name] = {}
        self._core.current.definitions.sections[name] = {}

    def extend_section(self, name: str, cls: type) -> None:
        """Gives every entry of a section, such as `materials`, the fields of a frozen dataclass.

        Each of those needs a default. Raises `ShardkitError` if the section has such a field.
        """
        sections = self._core.catalog.sections
        if name not in sections:
            raise unknown("section", name, sections)
        present = sections[name]
        added = TypeRegistry("section").add("entry", cls).record  # This refuses a bad class.
        yielding = set(getattr(present.cls, "__shardkit_yields__", ())) & added.fields.keys()
        for field in added.fields.keys() - yielding:
            if hasattr(present.cls, field) or field in present.fields:
                raise ShardkitError(f"the entries of '{name}' already have a field '{field}'")
        try:
            cls()
            extended = dataclasses.make_dataclass(
                present.cls.__name__, [], bases=(cls, present.cls), frozen=True
            )
        except TypeError:
            message = f"{cls.__name__} must be a frozen dataclass whose fields all have defaults"
            raise ShardkitError(message) from None
        extended.__doc__ = present.cls.__doc__
        sections[name] = TypeRegistry("section").add("entry", extended).record
        if yielding:  # The stock entries' values are for the fields that have yielded.
            for definitions in self._core.in_code, self._core.current.definitions:
                entries = definitions.sections.get(name, {})
                for key, entry in entries.items():
                    entries[key] = {field: entry[field] for field in entry if field not in yielding}

    def register_library(self, name: str, path: str | os.PathLike[str]) -> None:
        """Lets any scene `include` a file of definitions by a one-word name.

        Raises `ShardkitError` if the name is not one word, or another library of yours has it.
        """
        catalog = self._core.catalog
        existing = catalog.libraries.get(name.lower())
        is_taken = existing is not None and existing not in catalog.stock_libraries
        if is_taken or not name.isidentifier():
            raise ShardkitError(f"a library's name is one word that no other has, not {name!r}")
        catalog.libraries[name.lower()] = Path(path).absolute()

    def register_format(
        self, suffix: str, read: Callable[[Path, Sources], Mapping[str, Any]]
    ) -> None:
        """Lets files with another ending, such as `.tmx`, be loaded and included as scenes.

        `read(path, sources)` returns the mapping that a YAML file would hold, and passes every
        other file that it reads to `sources.note`. Raises `ShardkitError` if it is not a function.
        """
        check_function(read, "a format's reader")
        self._core.catalog.formats[suffix.lower()] = read

    def on_file_saved(self, refresh: Callable[[Path], Callable[[], object] | None]) -> None:
        """Lets a plugin that caches a scene's files, such as images, hear when one has changed.

        Before a load or a reload, `refresh` is called with each file that was saved since it was
        read. It may raise `SceneError`. It may return a function that undoes its work, which is
        called if the load fails. Raises `ShardkitError` if `refresh` is not a function.
        """
        check_function(refresh, "what on_file_saved takes")
        self._core.catalog.file_caches.append(refresh)

    def scene_schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of scene files, for the types that this app has registered."""
        return scene_schema(self._core.catalog, self._core.current.definitions)

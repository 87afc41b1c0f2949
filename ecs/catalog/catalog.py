"""The catalog of everything that plugins have registered: types, hooks, sections and stores."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ...psr import Plain, Record, ShardkitError, record_of, unknown
from ...psr.registry import TypeRegistry
from ..world import RESERVED_FIELDS, Actuator, Controller
from .sources import Sources

if TYPE_CHECKING:
    from .draft import Draft

Replacer = Callable[[str, Plain], Mapping[str, Plain]]
"""It takes the name and the saved data of an obsolete thing, and returns new ones by name."""
CATEGORIES = ("component", "part", "repository")
"""A type of one of these categories can be replaced by others."""
RESERVED_KEYS = ("prefab", "tags", "children", "subsystems", "repositories", "remove", "repeat")
"""These keys of an entity in a scene are not components."""
CORE_SECTIONS = ("format", "include", "settings", "repositories", "subsystems", "prefabs")
"""The core itself reads these sections of a scene."""

Box = tuple[float, float, float, float]
"""A box is the least x and y, and then the greatest."""


@dataclass(frozen=True)
class Step:
    """Brings a type's saved data up by one version."""

    rename: Mapping[str, str | None]
    """This gives the new name of each renamed field, or None for one that was dropped."""
    hook: Callable[[Plain], Plain] | None


@dataclass(frozen=True)
class Replacement:
    """Turns the saved data of a type that has gone into that of other types."""

    hook: Replacer
    redirect: Mapping[str, str | None]
    """This says where links to each of the old fields are to lead, if anywhere."""


class Migrations:
    """Holds every registered migration step and replacement."""

    def __init__(self) -> None:
        self.replacements: dict[tuple[str, str], Replacement] = {}
        """These are keyed by the old type's category and name."""
        self._steps: dict[int, dict[int, Step]] = {}
        """These are keyed by the `id` of a class or a store, and then by version.

        The catalog keeps those objects alive, so no `id` is reused.
        """

    def add(self, owner: object, version: int, step: Step) -> None:
        """Adds the step that brings the data of a class or a store up to `version`.

        Raises `ShardkitError` if the version is below 2, or has a step already.
        """
        if type(version) is not int or version < 2:
            raise ShardkitError(f"a type starts at version 1, so migrate to 2 or more: {version!r}")
        steps = self._steps.setdefault(id(owner), {})
        if steps.setdefault(version, step) is not step:
            raise ShardkitError(f"there is already a migration of that to version {version}")

    def version(self, owner: object) -> int:
        """Returns the present version of a class or a store, which starts at 1."""
        return max(self._steps.get(id(owner), ()), default=1)

    def since(self, owner: object, version: int) -> list[Step]:
        """Returns the steps from a saved version to the present one, in order."""
        steps = self._steps.get(id(owner), {})
        return [steps[number] for number in sorted(steps) if number > version]


class Store(Protocol):
    """State that packs itself into every snapshot, for what is too large or odd for fields.

    It may also have `validate_saved(data, world)`, which gets a file's data and its `SavedWorld`
    and raises to refuse them, and `why_unrepeatable()`, which returns why a restore would not bring
    back all that matters, or None.
    """

    def save(self) -> Plain:
        """Returns the state as plain data that no later tick changes."""

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Decodes saved data without changing anything, and returns a function that applies it.

        That function is called after `clear`, and before any component's `added` hook.
        """

    def clear(self) -> None:
        """Runs before the world is emptied, for a level change or a restore."""


@dataclass(frozen=True)
class Watch:
    """One plugin's hooks on one component type. `App.watch` says when each runs."""

    cls: type
    order: int
    check: "Callable[[Draft, Any], object] | None"
    added: Callable[[int, Any], object] | None
    check_edit: Callable[[int, Any, str], object] | None
    edited: Callable[[int, Any, str], object] | None
    removed: Callable[[int, Any], object] | None
    despawned: Callable[[int, Any], object] | None
    bounds: Callable[[int, Any], Box | None] | None
    built_from: Callable[[int, Any], object] | None
    loaded: "Callable[[Draft, Any], object] | None"
    added_together: Callable[[list[tuple[int, Any]]], object] | None
    reloading: Callable[[int, Any], Callable[[Any], object]] | None
    ignores: frozenset[str]


class Alternatives(dict[str, tuple[str, ...]]):
    """Gives, for each component's name, the fields that exclude each other in a merge."""

    def __init__(self) -> None:
        self.shorthands: dict[str, str | None] = {}
        """This gives each component's field that a lone value stands for, if any."""


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", class_name).lower()


class Catalog:
    """Holds everything that plugins have registered with one engine."""

    def __init__(self) -> None:
        self.components = TypeRegistry("component")
        self.parts = TypeRegistry("part")
        self.repositories = TypeRegistry("repository")
        self.events = TypeRegistry("event")
        self.services: dict[type, Any] = {}

        # What is known of component types.
        self.implied: dict[type, tuple[type, ...]] = {}
        """This gives the components that each one brings with it, at their defaults."""
        self.needed: dict[type, tuple[type, ...]] = {}
        """This gives those that a `check` hook must add, since they have no use as defaults."""
        self.alternatives = Alternatives()
        self.referring: list[type] = []
        """These component types hold references to entities."""
        self.watches: list[Watch] = []
        self._edit_watches: dict[type, list[Watch]] = {}
        self._direct_fields: dict[type, set[str]] = {}
        """These are the hooks of all component types, in their running order."""
        self._subclasses: dict[type, list[Any]] = {}

        # What is saved, and what mirrors are sent.
        self.stores: dict[str, Store] = {}
        self.unhashed: set[str] = set()
        """These stores are saved, but are no part of the state's hash."""
        self.unsaved: set[type] = set()
        """These component types are left out of snapshots."""
        self.local: set[type | str] = set()
        """Mirrors are not sent these component types, or the stores of these names."""
        self.unsent: set[type] = set()
        """These component types are local or unsaved."""
        self.announced: set[type] = set()
        """Each change to a component of these types is marked, so they need not be compared."""
        self.on_request: set[type] = set()
        """A mirror is sent events of these classes only while it listens to them."""
        self.migrations = Migrations()

        # What a scene can hold, and where its files come from.
        self.sections: dict[str, Record] = {}
        """This gives the record of an entry for each section that a plugin has added."""
        self.section_checks: dict[str, Callable[[Any, Path], object]] = {}
        self.world_repositories: dict[str, type] = {}
        """Every world gets a repository of each of these names and classes."""
        self.stored_repositories: dict[str, object] = {}
        """Stores own these repositories, which stay the same objects from world to world."""
        self.libraries: dict[str, Path] = {}
        """A scene can include these files by name."""
        self.formats: dict[str, Callable[[Path, Sources], Mapping[str, Any]]] = {}
        """This gives the reader for each suffix of a scene file that is not YAML."""
        self.unsaved_texts: dict[Path, str] = {}
        """A load reads these texts in place of the scene files at these tidy paths."""
        self.file_caches: list[Callable[[Path], Callable[[], object] | None]] = []
        """Each of these is told of a saved file, and may return a function that undoes that."""

        # How stock names give way to a game's own.
        self.stock_libraries: set[Path] = set()
        self.yielding_entries: dict[tuple[str, str], Plain] = {}
        """A game's namesake replaces these stock definitions whole. Keys are section and name."""
        self.first_entries: set[tuple[str, str]] = set()
        """The first release had these definitions and types. Each has its section or category."""

    def add_component(
        self, name: str, cls: type, implies: tuple[type, ...], one_of: tuple[str, ...]
    ) -> None:
        """Registers a component type. Raises `ShardkitError` for a bad name or declaration."""
        if name in (*RESERVED_KEYS, "name", "parent"):
            raise ShardkitError(f"'{name}' is a reserved key, and cannot name a component")
        fields = getattr(cls, "__dataclass_fields__", {})
        for field in one_of:
            if field not in fields:
                raise ShardkitError(f"one_of: {unknown('field', field, fields)}")
        entry = self.components.add(name, cls)
        self._subclasses = {}
        base = cls.__mro__[1]
        self.implied[cls] = implies or self.implied.get(base, ())
        # A stock type that has just given up this name keeps its alternatives under its new one.
        stock_name = self.components.stock_name(name)
        if stock_name not in self.alternatives:
            self.alternatives[stock_name] = self.alternatives.get(name, ())
        self.alternatives[name] = one_of
        self.alternatives.shorthands[name] = entry.record.shorthand
        if entry.record.holds_entities and cls not in self.referring:
            self.referring.append(cls)

    def add_part(self, name: str, cls: type) -> None:
        """Registers a part type, and the repository types that its fields name.

        Raises `ShardkitError` for a bad name or declaration.
        """
        if not (isinstance(cls, type) and issubclass(cls, Controller | Actuator)):
            raise ShardkitError(f"the part '{name}' must subclass Controller or Actuator")
        if vars(cls).get("__annotations__") and "__dataclass_fields__" not in vars(cls):
            raise ShardkitError(f"the part '{name}' must be a class with @dataclass")
        record = record_of(cls)
        taken = RESERVED_FIELDS & {*record.fields, *record.repositories}
        if taken:
            raise ShardkitError(f"{cls.__name__}.{min(taken)}: every part has that name already")
        for repository, _ in record.repositories.values():
            if self.repositories.of(repository) is None:
                self.repositories.add(_snake_case(repository.__name__), repository)
        self.parts.add(name, cls)

    def registry(self, category: str) -> TypeRegistry | None:
        """Returns the registry for "component", "part" or "repository", and otherwise None."""
        registries = (self.components, self.parts, self.repositories)
        return next((registry for registry in registries if registry.category == category), None)

    def needs_of(self, cls: type) -> tuple[type, ...]:
        """Returns the components that an entity with this one cannot be without."""
        return self.implied.get(cls, ()) + self.needed.get(cls, ())

    def derived_from(self, base: type) -> list[Any]:
        """Returns the registered component types that are `base` or a subclass of it."""
        if base not in self._subclasses:
            classes = (entry.cls for entry in self.components)
            self._subclasses[base] = [cls for cls in classes if issubclass(cls, base)]
        return self._subclasses[base]

    def add_watch(self, watch: Watch) -> None:
        """Adds a set of hooks, behind the others of its order."""
        self.watches = sorted([*self.watches, watch], key=lambda other: other.order)
        if watch.check_edit or watch.edited:
            self._edit_watches[watch.cls] = [
                other
                for other in self.watches
                if other.cls is watch.cls and (other.check_edit or other.edited)
            ]
            self.direct_fields(watch.cls).intersection_update(watch.ignores)

    def edit_watches(self, cls: type, field: str) -> list[Watch]:
        """Returns, in order, the watches with a hook for an edit to a field of a component."""
        return [watch for watch in self._edit_watches.get(cls, ()) if field not in watch.ignores]

    def direct_fields(self, cls: type) -> set[str]:
        """Returns the live set of a class's fields whose assignments need no hook to be run."""
        return self._direct_fields.setdefault(cls, set(getattr(cls, "_direct_fields", ())))

    def component_name(self, cls: type) -> str:
        """Returns a component's registered name, or else its class's in lower case."""
        entry = self.components.of(cls)
        return entry.name if entry else str(getattr(cls, "__name__", cls)).lower()

    def reasons_unrepeatable(self) -> Iterator[str]:
        """Yields each store's reason why a restore would not bring back all that matters."""
        for store in self.stores.values():
            if hasattr(store, "why_unrepeatable"):
                reason = store.why_unrepeatable()
                if reason:
                    yield reason

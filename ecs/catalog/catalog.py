"""Everything that plugins have registered: types, hooks, scene sections and stores."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ...psr import Plain, Record, ShardkitError, record_of, unknown
from ...psr.registry import TypeRegistry
from ..world import RESERVED_FIELDS, Actuator, Controller
from .migrations import Migrations
from .sources import Sources

if TYPE_CHECKING:
    from .draft import Draft

RESERVED_KEYS = ("prefab", "tags", "children", "subsystems", "repositories", "remove", "repeat")
"""The keys of an entity that are not components."""
CORE_SECTIONS = ("format", "include", "settings", "repositories", "subsystems", "prefabs")

Box = tuple[float, float, float, float]
"""The least x and y, then the greatest."""


class Store(Protocol):
    """State that packs itself into every snapshot, for what is too large or odd for fields.

    It may also have `validate_saved(data, world)`, which gets a file's data and its `SavedWorld`
    and raises to refuse them, and `why_unrepeatable()`, which returns why a restore would not bring
    back all that matters, or None.
    """

    def save(self) -> Plain:
        """Plain data that no later tick changes."""

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Decodes without changing anything. The function that it returns puts the state in
        place, after `clear` and before any component's `added` hook."""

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


class Alternatives(dict[str, tuple[str, ...]]):
    """What merging must know of each component: the fields that exclude each other."""

    def __init__(self) -> None:
        self.shorthands: dict[str, str | None] = {}
        """And the field that a value in the place of its mapping stands for."""


class Catalog:
    def __init__(self) -> None:
        self.components = TypeRegistry("component")
        self.parts = TypeRegistry("part")
        self.repositories = TypeRegistry("repository")
        self.events = TypeRegistry("event")
        self.on_request: set[type] = set()
        self.local: set[type | str] = set()
        """The component types and the stores that mirrors are not sent."""
        self.announced: set[type] = set()
        self.implied: dict[type, tuple[type, ...]] = {}
        self.needed: dict[type, tuple[type, ...]] = {}
        """Like `implied`, of types that a `check` hook adds, since they have no use as defaults."""
        self.alternatives = Alternatives()
        self._derived: dict[type, list[Any]] = {}
        self.unsaved: set[type] = set()
        self.unsent: set[type] = set()
        """Those that are local or unsaved."""
        self.referring: list[type] = []
        """The component types that hold entity references."""
        self.watches: list[Watch] = []
        self.sections: dict[str, Record] = {}
        self.section_checks: dict[str, Callable[[Any, Path], object]] = {}
        self.stores: dict[str, Store] = {}
        self.services: dict[type, Any] = {}
        self.world_repositories: dict[str, type] = {}
        self.stored_repositories: dict[str, object] = {}
        self.unhashed: set[str] = set()
        self.migrations = Migrations()
        self.libraries: dict[str, Path] = {}
        self.stock_libraries: set[Path] = set()
        self.yielding_entries: dict[tuple[str, str], Plain] = {}
        """Stock definitions, by section and name, that a game's namesake replaces whole."""
        self.first_entries: set[tuple[str, str]] = set()
        """The stock definitions and types of the first release, by section or category."""
        self.formats: dict[str, Callable[[Path, Sources], Mapping[str, Any]]] = {}
        self.file_caches: list[Callable[[Path], Callable[[], object] | None]] = []

    def add_component(
        self, name: str, cls: type, implies: tuple[type, ...], one_of: tuple[str, ...]
    ) -> None:
        if name in (*RESERVED_KEYS, "name", "parent"):
            raise ShardkitError(f"'{name}' is a reserved key, and cannot name a component")
        for field in one_of:
            if field not in (fields := getattr(cls, "__dataclass_fields__", {})):
                raise ShardkitError(f"one_of: {unknown('field', field, fields)}")
        entry = self.components.add(name, cls)
        self._derived = {}
        self.implied[cls] = implies or self.implied.get(cls.__mro__[1], ())
        if (aside := self.components.stock_name(name)) not in self.alternatives:
            self.alternatives[aside] = self.alternatives.get(name, ())
        self.alternatives[name] = one_of
        self.alternatives.shorthands[name] = entry.record.shorthand
        if entry.record.holds_entities and cls not in self.referring:
            self.referring.append(cls)

    def add_part(self, name: str, cls: type) -> None:
        if not (isinstance(cls, type) and issubclass(cls, Controller | Actuator)):
            raise ShardkitError(f"the part '{name}' must subclass Controller or Actuator")
        if vars(cls).get("__annotations__") and "__dataclass_fields__" not in vars(cls):
            raise ShardkitError(f"the part '{name}' must be a class with @dataclass")
        record = record_of(cls)
        if taken := RESERVED_FIELDS & {*record.fields, *record.repositories}:
            raise ShardkitError(f"{cls.__name__}.{min(taken)}: every part has that name already")
        for repository, _ in record.repositories.values():
            if self.repositories.of(repository) is None:
                words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", repository.__name__)
                self.repositories.add(words.lower(), repository)
        self.parts.add(name, cls)

    def registry(self, category: str) -> TypeRegistry | None:
        registries = (self.components, self.parts, self.repositories)
        return next((each for each in registries if each.category == category), None)

    def needs_of(self, cls: type) -> tuple[type, ...]:
        """The components that an entity with this one cannot be without."""
        return self.implied.get(cls, ()) + self.needed.get(cls, ())

    def derived_from(self, base: type) -> list[Any]:
        if base not in self._derived:
            self._derived[base] = [e.cls for e in self.components if issubclass(e.cls, base)]
        return self._derived[base]

    def add_watch(self, watch: Watch) -> None:
        self.watches = sorted([*self.watches, watch], key=lambda other: other.order)

    def component_name(self, cls: type) -> str:
        entry = self.components.of(cls)
        return entry.name if entry else str(getattr(cls, "__name__", cls)).lower()

    def reasons_unrepeatable(self) -> Iterator[str]:
        for store in self.stores.values():
            if reason := getattr(store, "why_unrepeatable", lambda: None)():
                yield reason

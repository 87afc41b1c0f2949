"""The registry of types by name. A file can name only what a program has registered."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from .errors import STOCK_PREFIX, ShardkitError, unknown
from .records import Record, record_of


@dataclass(frozen=True)
class Registered:
    """One registered type: its name in files, its class, and the record of its fields."""

    name: str
    cls: type
    record: Record


class TypeRegistry:
    """Holds the types of one category: components, parts, repositories or events."""

    def __init__(self, category: str) -> None:
        self.category = category
        self._by_name: dict[str, Registered] = {}
        self._by_class: dict[type, Registered] = {}
        self.stock: set[type] = set()
        """These types give their names up to a game's own, and then take `STOCK_PREFIX`."""

    def add(self, name: str, cls: type) -> Registered:
        """Registers a dataclass under a name, and returns its entry.

        Raises `ShardkitError` if the name or the class is taken, or if a field cannot be saved.
        """
        self._check_declaration(name, cls)
        namesake = self._by_name.get(name)
        displaced = None
        if namesake and namesake.cls in self.stock and namesake.cls is not cls:
            displaced = namesake
            namesake = None
        taken = namesake or self._by_class.get(cls)
        if taken and (taken.name, taken.cls) != (name, cls):
            raise ShardkitError(
                f"{taken.cls.__name__} is already registered as the {self.category} '{taken.name}'"
            )
        entry = Registered(name, cls, record_of(cls))
        # Working the kinds out now refuses a bad declaration here, not at the first save.
        _ = entry.record.fields, entry.record.derived, entry.record.holds_entities
        if displaced:
            self._enter(dataclasses.replace(displaced, name=STOCK_PREFIX + name))
        self._enter(entry)
        return entry

    def _check_declaration(self, name: str, cls: type) -> None:
        if not (isinstance(name, str) and name.isidentifier()):
            raise ShardkitError(f"a {self.category}'s name is one word, not {name!r}")
        is_dataclass = isinstance(cls, type) and dataclasses.is_dataclass(cls)
        # A subclass that lacks the decorator still has its own fields as class attributes.
        if not is_dataclass or any(
            isinstance(member, dataclasses.Field) for member in vars(cls).values()
        ):
            raise ShardkitError(f"the {self.category} '{name}' must be a class with @dataclass")

    def _enter(self, entry: Registered) -> None:
        self._by_name[entry.name] = entry
        self._by_class[entry.cls] = entry

    def named(self, name: object) -> Registered:
        """Returns the entry of a name. Raises `SceneError`, with a suggestion, if none."""
        if not isinstance(name, str) or name not in self._by_name:
            raise unknown(f"{self.category} type", name, self._by_name)
        return self._by_name[name]

    def get(self, name: str) -> Registered | None:
        """Returns the entry of a name, or None."""
        return self._by_name.get(name)

    def stock_name(self, name: str) -> str:
        """Returns what the stock type that had this name is called now."""
        return STOCK_PREFIX + name if STOCK_PREFIX + name in self._by_name else name

    def of(self, cls: type) -> Registered | None:
        """Returns the entry of a class, or None."""
        return self._by_class.get(cls)

    def __iter__(self) -> Iterator[Registered]:
        return iter(self._by_name.values())

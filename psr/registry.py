"""Types by string key. A file can name only what a program has registered."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from .errors import STOCK_PREFIX, ShardkitError, unknown
from .records import Record, record_of


@dataclass(frozen=True)
class Registered:
    name: str
    cls: type
    record: Record


class TypeRegistry:
    """The types of one category: components, parts or repositories."""

    def __init__(self, category: str) -> None:
        self.category = category
        self._by_name: dict[str, Registered] = {}
        self._by_class: dict[type, Registered] = {}
        self.stock: set[type] = set()
        """Types that give their names up to a game's own, and then take `STOCK_PREFIX`."""

    def add(self, name: str, cls: type) -> Registered:
        """Raises `ShardkitError` if the name or class is taken, or a field cannot be saved."""
        if not (isinstance(name, str) and name.isidentifier()):
            raise ShardkitError(f"a {self.category}'s name is one word, not {name!r}")
        is_dataclass = isinstance(cls, type) and dataclasses.is_dataclass(cls)
        if not is_dataclass or any(isinstance(v, dataclasses.Field) for v in vars(cls).values()):
            raise ShardkitError(f"the {self.category} '{name}' must be a class with @dataclass")
        namesake = self._by_name.get(name)
        yielding = namesake if namesake and namesake.cls in self.stock - {cls} else None
        taken = (None if yielding else namesake) or self._by_class.get(cls)
        if taken and (taken.name, taken.cls) != (name, cls):
            raise ShardkitError(
                f"{taken.cls.__name__} is already registered as the {self.category} '{taken.name}'"
            )
        entry = Registered(name, cls, record_of(cls))
        # Working the kinds out now refuses a bad declaration here, not at the first save.
        _ = entry.record.fields, entry.record.derived, entry.record.holds_entities
        if yielding:
            aside = dataclasses.replace(yielding, name=STOCK_PREFIX + name)
            self._by_name[aside.name] = self._by_class[aside.cls] = aside
        self._by_name[name] = self._by_class[cls] = entry
        return entry

    def named(self, name: object) -> Registered:
        """Raises `SceneError`, with a spelling suggestion."""
        if not isinstance(name, str) or name not in self._by_name:
            raise unknown(f"{self.category} type", name, self._by_name)
        return self._by_name[name]

    def get(self, name: str) -> Registered | None:
        return self._by_name.get(name)

    def stock_name(self, name: str) -> str:
        """What the stock type that had this name is called now."""
        return STOCK_PREFIX + name if STOCK_PREFIX + name in self._by_name else name

    def of(self, cls: type) -> Registered | None:
        return self._by_class.get(cls)

    def __iter__(self) -> Iterator[Registered]:
        return iter(self._by_name.values())

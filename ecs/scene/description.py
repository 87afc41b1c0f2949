"""Checks what a file or a call says about an entity, and gives it as plain data.

The result has the layout of a scene file, and reads back unchanged.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ...psr import Plain, Problem, Reading, Record, SceneError, record_of
from ...psr.errors import MAX_PROBLEMS, LimitError, unknown
from ...psr.registry import Registered, TypeRegistry
from ...psr.scalars import Boolean, String
from ...psr.source import is_null, marked_like
from ..catalog import RESERVED_KEYS, Catalog
from ..world import check_name
from .inheritance import as_mapping, as_names
from .repeat import Repeat, split_join


def read_each(mapping: Any, read: Callable[[Any, Any], Plain]) -> dict[str, Plain]:
    """Reads every value, and raises for all the mistakes together."""
    data: dict[str, Plain] = {}
    problems: list[Problem] = []
    for key, value in as_mapping(mapping).items():
        try:
            data[str(key)] = read(key, value)
        except SceneError as error:
            if isinstance(error, LimitError):
                raise LimitError(*error.within(key)) from None
            problems += error.within(key)
            if error.salvaged is not None:
                data[str(key)] = error.salvaged
            if len(problems) >= MAX_PROBLEMS:
                break
    if problems:
        raise SceneError.salvaging(data, problems)
    return data


class DescriptionReader:
    def __init__(self, catalog: Catalog, reading: Reading) -> None:
        self._catalog = catalog
        self._reading = reading
        self._seen: dict[tuple[Record, int], tuple[Any, Plain | SceneError]] = {}

    def entity(self, expanded: Mapping[str, Any]) -> Plain:
        """Without its children."""
        if "children" in expanded:
            expanded = {key: value for key, value in expanded.items() if key != "children"}
        return read_each(expanded, self.entry)

    def entry(self, key: str, value: Any) -> Plain:
        if entry := self._catalog.components.get(key):
            return self._component(entry.record, value)
        if key == "tags":
            return sorted({String().read(tag, self._reading) for tag in as_names(value)})
        if key == "subsystems":
            return read_each(value, self.subsystem)
        if key == "repositories":
            return read_each(value, self.repository)
        if key == "repeat":
            return self.repeat(value)
        known = [*(entry.name for entry in self._catalog.components), *RESERVED_KEYS]
        raise unknown("component", key, known)

    def _component(self, record: Record, value: Any) -> Plain:
        """What many entities inherit is read once, unless it names things near each of them."""
        reading = self._reading
        if record.holds_entities or reading.saw_link:
            return record.read(value, reading)
        if (seen := self._seen.get((record, id(value)))) is not None:
            if isinstance(seen[1], SceneError):
                raise seen[1].with_traceback(None)
            return seen[1]
        try:
            data = record.read(value, reading)
        except SceneError as error:
            if not reading.saw_link:
                self._seen[record, id(value)] = value, error
            raise
        if not reading.saw_link:
            self._seen[record, id(value)] = value, data
        return data

    def repeat(self, value: Any) -> Plain:
        fields, join = split_join(value)
        data = record_of(Repeat).read(fields, self._reading)
        if join is None:
            return data
        return data | read_each({"join": join}, lambda _, joint: self.entry("joint", joint))

    def subsystem(self, name: str, expanded: Any) -> Plain:
        check_name(name, "a subsystem's", "/.")
        return read_each(expanded, self._part)

    def _part(self, name: str, value: Any) -> Plain:
        if name == "enabled":
            return Boolean().read(value, self._reading)
        check_name(name, "a part's", "/.")
        return self._typed(self._catalog.parts, value)

    def repository(self, name: str, value: Any) -> Plain:
        check_name(name, "a repository's", "/.")
        return self._typed(self._catalog.repositories, value)

    def _typed(self, registry: TypeRegistry, value: Any) -> Plain:
        if entry := registry.of(type(value)):
            return {"type": entry.name, **entry.record.read(value, self._reading)}
        written = as_mapping(value, f"a mapping with the {registry.category}'s `type`")
        if "type" not in written:
            raise SceneError.at(value, f"a {registry.category} needs a `type`")
        entry = registry.named(written["type"])
        names = {key: name for key, name in written.items() if key in entry.record.repositories}
        fields = {k: v for k, v in written.items() if k != "type" and k not in names}
        data = {"type": entry.name}
        data |= read_each(names, functools.partial(self._repository_name, entry))
        try:
            return data | entry.record.read(marked_like(fields, written), self._reading)
        except SceneError as error:
            salvaged = None if error.salvaged is None else data | error.salvaged
            raise SceneError.salvaging(salvaged, error.problems) from None

    def _repository_name(self, part: Registered, field: str, name: Any) -> Plain:
        optional = part.record.repositories[field][1].repository is None
        return None if optional and is_null(name) else String().read(name, self._reading)


def bare(data: Plain) -> Plain:
    """Plain data with no trace of the file that it came from."""
    if isinstance(data, dict):
        return {key: bare(value) for key, value in data.items()}
    if isinstance(data, list):
        return [bare(value) for value in data]
    return str(data) if isinstance(data, str) else data

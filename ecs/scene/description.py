"""Checks what a file or a call says about an entity, and returns it as a description.

A description is plain data with the layout of a scene file. Reading it again gives the same data.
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
from .repeat import Repeat, WrittenRepeat


def read_each(mapping: Any, read: Callable[[Any, Any], Plain]) -> dict[str, Plain]:
    """Returns `read(key, value)` for each key of a mapping.

    Raises one `SceneError` for all the mistakes. Its `salvaged` holds what could be read.
    """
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
    """Reads entities and subsystems, whose prefabs have been expanded, into descriptions."""

    def __init__(self, catalog: Catalog, reading: Reading) -> None:
        self._catalog = catalog
        self._reading = reading
        self._results: dict[tuple[Record, int], tuple[Any, Plain | SceneError]] = {}
        """Each written component, by its type and id, with the result of reading it."""

    def entity(self, expanded: Mapping[str, Any]) -> Plain:
        """Returns an entity's description, without its children. Raises `SceneError`."""
        if "children" in expanded:
            expanded = {key: value for key, value in expanded.items() if key != "children"}
        return read_each(expanded, self.entry)

    def entry(self, key: str, value: Any) -> Plain:
        """Reads one key of an entity, such as a component or `tags`. Raises `SceneError`."""
        if entry := self._catalog.components.get(key):
            return self._component(entry.record, value)
        if key == "tags":
            return sorted({String().read(tag, self._reading) for tag in as_names(value)})
        if key == "subsystems":
            return read_each(value, self.subsystem)
        if key == "repositories":
            return read_each(value, self._repository)
        if key == "repeat":
            return self._repeat(value)
        known = [*(entry.name for entry in self._catalog.components), *RESERVED_KEYS]
        raise unknown("component", key, known)

    def _component(self, record: Record, value: Any) -> Plain:
        """Reads a component, and only once if many entities inherit the same written value.

        One that names entities or has links is read each time, since a name depends on who uses it.
        """
        reading = self._reading
        if record.holds_entities or reading.saw_link:
            return record.read(value, reading)
        key = (record, id(value))
        if key in self._results:
            _, result = self._results[key]
            if isinstance(result, SceneError):
                raise result.with_traceback(None)
            return result
        try:
            data = record.read(value, reading)
        except SceneError as error:
            if not reading.saw_link:
                self._results[key] = value, error
            raise
        if not reading.saw_link:
            self._results[key] = value, data
        return data

    def _repeat(self, value: Any) -> Plain:
        fields, join, copies = WrittenRepeat.of(value)
        if copies:
            raise SceneError.at(copies, "belongs on an entity, and not in a prefab", "copies")
        data = record_of(Repeat).read(fields, self._reading)
        if join is None:
            return data
        return data | read_each({"join": join}, lambda _, joint: self.entry("joint", joint))

    def subsystem(self, name: str, expanded: Any) -> Plain:
        """Returns the description of a subsystem's parts. Raises `SceneError`."""
        check_name(name, "a subsystem's", "/.")
        return read_each(expanded, self._part)

    def _part(self, name: str, value: Any) -> Plain:
        if name == "enabled":
            return Boolean().read(value, self._reading)
        check_name(name, "a part's", "/.")
        return self._typed(self._catalog.parts, value)

    def _repository(self, name: str, value: Any) -> Plain:
        check_name(name, "a repository's", "/.")
        return self._typed(self._catalog.repositories, value)

    def _typed(self, registry: TypeRegistry, value: Any) -> Plain:
        """Reads a part or a repository, given as an object or as a mapping with a `type`."""
        if entry := registry.of(type(value)):
            return {"type": entry.name, **entry.record.read(value, self._reading)}
        written = as_mapping(value, f"a mapping with the {registry.category}'s `type`")
        if "type" not in written:
            raise SceneError.at(value, f"a {registry.category} needs a `type`")
        entry = registry.named(written["type"])
        # A part's `creates` and `uses` fields are given the names of repositories, not values.
        names = {key: name for key, name in written.items() if key in entry.record.repositories}
        fields = {
            key: given for key, given in written.items() if key != "type" and key not in names
        }
        data = {"type": entry.name}
        data |= read_each(names, functools.partial(self._repository_name, entry))
        try:
            return data | entry.record.read(marked_like(fields, written), self._reading)
        except SceneError as error:
            salvaged = None if error.salvaged is None else data | error.salvaged
            raise SceneError.salvaging(salvaged, error.problems) from None

    def _repository_name(self, part: Registered, field: str, name: Any) -> Plain:
        _, declaration = part.record.repositories[field]
        is_optional = declaration.repository is None
        if is_optional and is_null(name):
            return None
        return String().read(name, self._reading)


def strip_marks(data: Plain) -> Plain:
    """Returns a copy of the data whose values no longer know where they were written."""
    if isinstance(data, dict):
        return {key: strip_marks(value) for key, value in data.items()}
    if isinstance(data, list):
        return [strip_marks(value) for value in data]
    return str(data) if isinstance(data, str) else data

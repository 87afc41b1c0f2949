"""Reads the entries of `prefabs`, `subsystems` and the plugins' sections, such as `materials`."""

import functools
from collections.abc import Mapping
from typing import Any

from ...psr import Plain, SceneError
from ..catalog import Catalog
from ..scene import DescriptionReader, Expander, PrefabReading, read_each, strip_marks
from ..world import check_name

_Sections = Mapping[str, Mapping[str, Any]]
"""Entries by section, and then by name."""


def make_expander(catalog: Catalog, known: _Sections, written: _Sections) -> Expander:
    """Returns an expander for newly written entries, which may build on the known ones.

    A written entry does not build on a stock one of the same name that came after the first
    release, since the game may have used that name first.
    """
    afresh = {
        (section, name)
        for (section, name), entry in catalog.yielding_entries.items()
        if known.get(section, {}).get(name) == entry
    }
    sections = {section: dict(entries) for section, entries in known.items()}
    return Expander(sections, catalog.alternatives, written, afresh)


def read_definitions(
    catalog: Catalog, reading: PrefabReading, expander: Expander, written: _Sections
) -> None:
    """Checks the written definitions, and puts them into `reading.definitions`.

    Raises one `SceneError` for all their mistakes.
    """
    order = (*catalog.sections, "subsystems", "prefabs")
    sections = {section: written[section] for section in order if section in written}
    # Every name is entered first, so that entries can name each other in any order.
    for section, entries in sections.items():
        known = reading.definitions.sections.setdefault(section, {})
        known.update({str(name): {} for name in entries})
    read_each(sections, _DefinitionReader(catalog, reading, expander).read_section)


class _DefinitionReader:
    """Expands and reads entries, and stores each in the reading's definitions."""

    def __init__(self, catalog: Catalog, reading: PrefabReading, expander: Expander) -> None:
        self._catalog = catalog
        self._reading = reading
        self._expander = expander
        self._reader = DescriptionReader(catalog, reading)
        self._prefabs: dict[int, Plain] = {}
        """The description of each expanded prefab, by its id. The expander keeps them alive."""

    def read_section(self, section: str, entries: Any) -> None:
        """Reads every entry of one section. Raises `SceneError`."""
        read_each(entries, functools.partial(self._read_entry, section))

    def _read_entry(self, section: str, name: str, _: Any) -> None:
        expanded = self._expander.entry(section, name)
        check_name(name, "a definition's", "/")
        # Prefabs and subsystems are completed by whoever uses them. Other entries are final.
        is_template = section not in self._catalog.sections
        self._reading.partial = is_template
        self._reading.allows_links = is_template
        if section == "prefabs":
            data = self._read_prefab(expanded)
        elif section == "subsystems":
            data = strip_marks(self._reader.subsystem(name, expanded))
        else:
            data = strip_marks(self._read_plugin_entry(section, expanded))
        self._reading.definitions.sections[section][str(name)] = data

    def _read_prefab(self, expanded: Mapping[str, Any]) -> Plain:
        if id(expanded) not in self._prefabs:
            self._prefabs[id(expanded)] = read_each(expanded, self._read_prefab_key)
        return self._prefabs[id(expanded)]

    def _read_prefab_key(self, key: str, value: Any) -> Plain:
        if key == "children":
            return read_each(value, lambda _, child: self._read_prefab(child))
        return strip_marks(self._reader.entry(key, value))

    def _read_plugin_entry(self, section: str, written: Any) -> Plain:
        record = self._catalog.sections[section]
        data = record.read(written, self._reading)
        try:
            entry = record.decode(data)
            if section in self._catalog.section_checks:
                self._catalog.section_checks[section](entry, self._reading.definitions.root)
        except SceneError as error:
            raise record.locate(error, written) from None
        return data

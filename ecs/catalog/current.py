"""The running world, and the named things that its entities are made from."""

from pathlib import Path
from typing import Any

from ...psr import Plain, Record, SceneError
from ...psr.errors import unknown
from ...psr.names import spelled
from ..world import Settings, World
from .catalog import Catalog
from .paths import Address, Resolver, descend


class Definitions:
    """Holds a scene's named entries, by section.

    An entry is checked plain data, and is never changed in place.
    """

    def __init__(
        self, sections: dict[str, dict[str, Plain]], root: Path, files: set[str] | None = None
    ) -> None:
        self.sections = {name: dict(entries) for name, entries in sections.items()}
        self.root = root
        """Stored file paths are relative to this folder. It is not saved: a game may move."""
        self.files = files or set()
        """These stored paths have been read, and serve to recognize that folder again."""
        self._decoded: dict[tuple[str, str], tuple[Plain, Any]] = {}
        """This caches each decoded entry, beside the data that it was decoded from."""

    def copy(self) -> "Definitions":
        """Returns a copy whose sections can be changed without touching these."""
        return Definitions(self.sections, self.root, set(self.files))

    def entry(self, section: str, name: str) -> Plain:
        """Returns an entry's plain data. Raises `SceneError` if there is no such entry."""
        entries = self.sections.get(section, {})
        if name not in entries:
            name = spelled(name, entries)
            if name not in entries:
                raise unknown(section.removesuffix("s"), name, entries).dangling()
        return entries[name]

    def decoded(self, section: str, name: str, record: Record) -> Any:
        """Returns an entry as an object, which is the same one until the entry is replaced.

        Raises `SceneError` if there is no such entry.
        """
        data = self.entry(section, name)
        known = self._decoded.get((section, name))
        if known is None or known[0] is not data or type(known[1]) is not record.cls:
            known = self._decoded[section, name] = (data, record.decode(data))
        return known[1]


class Current:
    """Holds the running world and its definitions.

    A load replaces both, so keep a reference to this object and not to them.
    """

    def __init__(self, catalog: Catalog, world: World, definitions: Definitions) -> None:
        self._catalog = catalog
        self.replace(world, definitions)

    def replace(self, world: World, definitions: Definitions) -> None:
        """Makes another world, with its definitions, the running one."""
        self.world = world
        self.definitions = definitions
        self.resolver = Resolver(world, self._catalog)

    @property
    def settings(self) -> Settings:
        """Returns the running world's settings."""
        settings: Settings = self.world.repositories["settings"]
        return settings

    def tags_of(self, entity: int) -> frozenset[str]:
        """Returns an entity's tags, which are none if it has gone."""
        record = self.world.records.get(entity)
        return record.tags if record else frozenset()

    def read(self, address: Address) -> Any:
        """Returns the value, the owner, the subsystem or the entity's id at an address.

        Raises `SceneError` if that is not there.
        """
        if address.owner is None:
            if address.entity is None or address.subsystem is None:
                return address.entity
            return self.world.subsystem(address.entity, address.subsystem)
        owner = self.resolver.owner(address)
        if owner is None:
            raise SceneError(f"'{self.resolver.label(address)}' is not there")
        try:
            return descend(owner, address.fields)[1] if address.fields else owner
        except SceneError as error:
            label = self.resolver.label(address._replace(fields=()))
            raise SceneError(*error.within(label)) from None

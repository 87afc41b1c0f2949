"""The running world and its definitions."""

from typing import Any

from ...psr import SceneError
from ..world import Settings, World
from .catalog import Catalog
from .definitions import Definitions
from .paths import Address, Resolver, descend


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

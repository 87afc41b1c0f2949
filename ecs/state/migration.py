"""Takes a whole snapshot through its types' migrations, and redirects links to what has moved."""

from collections.abc import Iterator

from ...psr import CheckpointError, Plain
from ...psr.links import LINK_KEY, is_link
from ..catalog import RESERVED_KEYS, Catalog
from ..wiring import split_link
from .upgrader import Moves, Owner, Upgraded, Upgrader, record_in

_OwnerAddress = tuple[int | None, str | None, str]
"""The entity, the subsystem and the name of a component, a part or a repository."""
_MovesByOwner = dict[str, Moves]


def migrate(catalog: Catalog, data: Plain, saved_types: Plain) -> Plain:
    """Returns a snapshot's data as the game's present types would have saved it.

    `data` is not changed. Raises `CheckpointError`.
    """
    upgrader = Upgrader(catalog, saved_types)
    if not upgrader.has_work():
        return data
    return _Migration(catalog, upgrader).run(data)


class _Migration:
    """Migrates one snapshot. It notes which fields move, and redirects the links at the end."""

    def __init__(self, catalog: Catalog, upgrader: Upgrader) -> None:
        self._catalog = catalog
        self._upgrader = upgrader
        self._moves: dict[_OwnerAddress, Moves] = {}
        """The moves of the owners that are in the world."""
        self._moves_by_name: _MovesByOwner = {}
        """The moves by an owner's name alone, for the paths in prefabs, which have no address."""
        self._new_repository_names: dict[str, str] = {}
        self._described_links: list[tuple[Plain, _MovesByOwner]] = []
        """Each link in a prefab or an origin, with the moves of the owners next to its own."""

    def run(self, data: Plain) -> Plain:
        """Returns the migrated data."""
        new = dict(data)
        for key in ("stores", "unhashed"):
            new[key] = {
                name: self._upgrader.upgrade_store(name, saved) for name, saved in data[key].items()
            }
        new["components"] = self._migrate_components(data["components"])
        new["repositories"] = list(self._migrate_repositories(data["repositories"]))
        new["subsystems"] = [self._migrate_subsystem(saved) for saved in data["subsystems"]]
        new["entities"] = [
            [entity, name, parent, tags, self._migrate_described_entity(origin)]
            for entity, name, parent, tags, origin in data["entities"]
        ]
        new["definitions"] = {
            section: {
                name: self._migrate_definition(section, entry) for name, entry in entries.items()
            }
            for section, entries in data["definitions"].items()
        }
        if scene := new["unhashed"].get("scene"):
            declared = self._migrate_described_group("repository", scene["repositories"])
            new["unhashed"]["scene"] = scene | {"repositories": declared}

        new["links"] = list(self._redirect_links(data["links"]))
        for link, siblings in self._described_links:
            link[LINK_KEY] = [self._redirect_path(path, siblings) for path in link[LINK_KEY]]
        for subsystem in new["subsystems"]:
            for part in subsystem["parts"]:
                self._redirect_repository_names(part["repository_names"])
        return new

    # What is in the world

    def _upgrade(
        self, category: str, type_name: str, address: _OwnerAddress, fields: Plain
    ) -> Upgraded:
        """Upgrades the owner at an address, and notes where its fields went."""
        _, _, name = address
        upgraded = self._upgrader.upgrade_state(category, type_name, name, fields)
        if upgraded.moves:
            self._moves[address] = upgraded.moves
            self._moves_by_name.setdefault(name, {}).update(upgraded.moves)
        return upgraded

    def _migrate_components(self, columns: Plain) -> Plain:
        by_type: dict[str, dict[int, Plain]] = {}
        for name, column in columns.items():
            for entity, saved in zip(column["entities"], column["values"], strict=True):
                upgraded = self._upgrade("component", name, (entity, None, name), saved)
                for new_name, (_, fields) in upgraded.owners.items():
                    by_entity = by_type.setdefault(new_name, {})
                    present = by_entity.get(entity, {})
                    # What a replaced type hands to a component wins over that component's values.
                    by_entity[entity] = fields | present if new_name == name else present | fields
        new_columns = {}
        for name, by_entity in by_type.items():
            entities = sorted(by_entity)
            values = [by_entity[entity] for entity in entities]
            new_columns[name] = {"entities": entities, "values": values}
        return new_columns

    def _migrate_repositories(self, saved: Plain) -> Iterator[Plain]:
        for entity, name, type_name, fields in saved:
            owners = self._migrate_repository((entity, None, name), type_name, fields)
            for new_name, owner in owners.items():
                yield [entity, new_name, owner.type_name, owner.fields]

    def _migrate_repository(
        self, address: _OwnerAddress, type_name: str, fields: Plain
    ) -> dict[str, Owner]:
        owners = self._upgrade("repository", type_name, address, fields).owners
        _, _, name = address
        if owners and name not in owners:
            self._new_repository_names[name] = next(iter(owners))
        return owners

    def _migrate_subsystem(self, subsystem: Plain) -> Plain:
        parts: list[Plain] = []
        for part in subsystem["parts"]:
            parts += self._migrate_part(subsystem["entity"], subsystem["name"], part)
        return subsystem | {"parts": parts}

    def _migrate_part(self, entity: int, subsystem: str, old: Plain) -> Iterator[Plain]:
        """Yields the parts that take the place of a saved one."""
        unclaimed = self._migrate_created(entity, subsystem, old)
        address = entity, subsystem, old["name"]
        owners, moves = self._upgrade("part", old["type"], address, old["fields"])
        for name, (type_name, fields) in owners.items():
            record = record_in(self._catalog, "part", type_name)
            named_by_hook = {key: fields[key] for key in fields.keys() & record.repositories}
            paths = {}
            for field, path in (old["repository_names"] | named_by_hook).items():
                _, new_field = _new_home(old["name"], field, moves)
                paths[new_field] = path

            # A saved repository goes to the first new part that creates one of its type.
            created = {}
            for field, (cls, declared) in record.repositories.items():
                entry = self._catalog.repositories.of(cls)
                if declared.role == "creates" and entry and entry.name in unclaimed:
                    path, values = unclaimed.pop(entry.name)
                    paths.setdefault(field, path)
                    created[field] = [entry.name, values]

            ports = {}
            for port_name, port in old["ports"].items():
                new_owner, new_port_name = _new_home(old["name"], port_name, moves)
                if new_owner == name and new_port_name not in record.fields:
                    ports[new_port_name] = port

            yield {
                "name": name,
                "type": type_name,
                "created": created,
                "fields": {key: fields[key] for key in fields if key not in record.repositories},
                "repository_names": {
                    key: paths[key] for key in paths if key in record.repositories
                },
                "ports": ports,
            }

    def _migrate_created(
        self, entity: int, subsystem: str, part: Plain
    ) -> dict[str, tuple[str, Plain]]:
        """Returns the path and the fields of each repository that a part created, by new type."""
        created = {}
        for field, (type_name, fields) in part["created"].items():
            path = part["repository_names"][field]
            address = _repository_address(entity, subsystem, path)
            for owner in self._migrate_repository(address, type_name, fields).values():
                created[owner.type_name] = path, owner.fields
        return created

    # Descriptions: definitions, and the origins that `reset` goes back to

    def _migrate_definition(self, section: str, data: Plain) -> Plain:
        if section == "prefabs":
            return self._migrate_described_entity(data)
        if section == "subsystems":
            return self._migrate_described_subsystem(data)
        upgraded = self._upgrader.upgrade_description("section", section, section, data)
        return upgraded.owners[section].fields

    def _migrate_described_entity(self, description: Plain) -> Plain:
        if description is None:
            return None
        new = {key: value for key, value in description.items() if key in RESERVED_KEYS}
        for name, fields in description.items():
            if name not in RESERVED_KEYS:
                owners = self._migrate_described_owner("component", name, name, fields, {})
                for new_name, owner in owners.items():
                    new[new_name] = new.get(new_name, {}) | owner.fields
        children = new.get("children")
        if isinstance(children, dict):  # in a prefab
            new["children"] = {
                name: self._migrate_described_entity(child) for name, child in children.items()
            }
        elif children:  # in an origin
            new["children"] = [
                [entity, name, self._migrate_described_entity(child)]
                for entity, name, child in children
            ]
        if "subsystems" in new:
            new["subsystems"] = {
                name: self._migrate_described_subsystem(subsystem)
                for name, subsystem in new["subsystems"].items()
            }
        if "repositories" in new:
            new["repositories"] = self._migrate_described_group("repository", new["repositories"])
        return new

    def _migrate_described_subsystem(self, subsystem: Plain) -> Plain:
        enabled = {key: value for key, value in subsystem.items() if key == "enabled"}
        parts = {key: value for key, value in subsystem.items() if key != "enabled"}
        return enabled | self._migrate_described_group("part", parts)

    def _migrate_described_group(self, category: str, entries: Plain) -> Plain:
        """Migrates named parts or repositories, each of which has a `type` among its fields."""
        new = {}
        siblings: _MovesByOwner = {}
        for name, entry in entries.items():
            fields = {key: value for key, value in entry.items() if key != "type"}
            owners = self._migrate_described_owner(category, entry["type"], name, fields, siblings)
            for new_name, owner in owners.items():
                if new_name != name and new_name in entries:
                    raise CheckpointError(
                        f"'{name}' is to become '{new_name}', a name that is taken"
                    )
                new[new_name] = {"type": owner.type_name, **owner.fields}
        return new

    def _migrate_described_owner(
        self, category: str, type_name: str, name: str, data: Plain, siblings: _MovesByOwner
    ) -> dict[str, Owner]:
        """Returns what takes an owner's place, and adds its moves to `siblings`."""
        owners, moves = self._upgrader.upgrade_description(category, type_name, name, data)
        siblings[name] = moves
        self._moves_by_name.setdefault(name, {}).update(moves)
        return {
            new_name: Owner(owner.type_name, self._copy_noting_links(owner.fields, siblings))
            for new_name, owner in owners.items()
        }

    def _copy_noting_links(self, data: Plain, siblings: _MovesByOwner) -> Plain:
        """Copies fields, and notes each link, to redirect it once all the moves are known."""
        if is_link(data):
            link = dict(data)
            self._described_links.append((link, siblings))
            return link
        if not isinstance(data, dict):
            return data
        return {key: self._copy_noting_links(value, siblings) for key, value in data.items()}

    # Links and paths

    def _redirect_links(self, links: Plain) -> Iterator[Plain]:
        """Yields the links of the world, but for those whose target or every source has gone."""
        for ends, scaling in map(split_link, links):
            target, *sources = map(self._redirect_address, ends)
            if target and any(sources):
                yield [target, *filter(None, sources), *scaling]

    def _redirect_address(self, address: Plain) -> Plain:
        """Returns a field's new address, or None if the field has gone."""
        entity, subsystem, owner, (field, *deeper) = address
        owner, field = _new_home(owner, field, self._moves.get((entity, subsystem, owner), {}))
        return [entity, subsystem, owner, [field, *deeper]] if owner else None

    def _redirect_path(self, path: str, siblings: _MovesByOwner) -> str:
        """Redirects a path such as `tank/gun.aim.x`. One whose field has gone is left alone."""
        start, slash, last = path.rpartition("/")
        # The empty text stands in for the field if the path ends at its owner.
        owner, field, *deeper = [*last.split("."), ""]
        if not slash and owner in siblings:
            moves = siblings[owner]
        else:
            moves = self._moves_by_name.get(owner, {})
        owner, field = _new_home(owner, field, moves)
        if not owner:
            return path
        return start + slash + ".".join([owner, field, *deeper]).rstrip(".")

    def _redirect_repository_names(self, paths: dict[str, str | None]) -> None:
        for field, path in paths.items():
            start, slash, name = (path or "").rpartition("/")
            if name in self._new_repository_names:
                paths[field] = start + slash + self._new_repository_names[name]


def _new_home(owner: str, field: str, moves: Moves) -> tuple[str, str]:
    """Returns a field's new owner and name. Both are empty if the field has gone."""
    return moves.get(field, (owner, field)) or ("", "")


def _repository_address(entity: int, subsystem: str, path: str) -> _OwnerAddress:
    """Returns the address of the repository that a part of that subsystem names by `path`."""
    name = path.rpartition("/")[2]
    if path[0] == "/":  # the world's
        return None, None, name
    if "/" in path:  # the entity's
        return entity, None, name
    return entity, subsystem, name

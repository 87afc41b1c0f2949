"""Takes a whole snapshot through its types' migrations, and redirects links to what has moved."""

from collections.abc import Iterator
from typing import Any

from ...psr import CheckpointError, Plain
from ...psr.links import LINK_KEY, is_link
from ..catalog import RESERVED_KEYS, Catalog
from ..wiring import split_link
from .upgrader import Moves, Upgraded, Upgrader, record_in


def migrate(catalog: Catalog, data: Plain, saved_types: Plain) -> Plain:
    """`data` is not changed. Raises `CheckpointError`."""
    upgrader = Upgrader(catalog, saved_types)
    return _Migration(catalog, upgrader).snapshot(data) if upgrader.has_work() else data


class _Migration:
    def __init__(self, catalog: Catalog, upgrader: Upgrader) -> None:
        self._catalog = catalog
        self._upgrader = upgrader
        self._moves: dict[tuple[int | None, str | None, str], Moves] = {}
        """By the address of an owner that is in the world."""
        self._by_name: dict[str, Moves] = {}
        """By an owner's name alone, for the paths in prefabs, which nothing has resolved."""
        self._repository_names: dict[str, str] = {}
        self._written_links: list[tuple[Plain, dict[str, Moves]]] = []

    def snapshot(self, data: Plain) -> Plain:
        stores = {
            key: {name: self._upgrader.store(name, own) for name, own in data[key].items()}
            for key in ("stores", "unhashed")
        }
        new = data | stores
        new["components"] = self._components(data["components"])
        new["repositories"] = [
            [entity, own, *typed]
            for entity, name, kind, fields in data["repositories"]
            for own, typed in self._repository((entity, None, name), kind, fields).items()
        ]
        new["subsystems"] = [
            own | {"parts": [part for old in own["parts"] for part in self._parts(own, old)]}
            for own in data["subsystems"]
        ]
        new["entities"] = [[*row[:4], self._entity(row[4])] for row in data["entities"]]
        new["definitions"] = {
            section: {name: self._definition(section, own) for name, own in entries.items()}
            for section, entries in data["definitions"].items()
        }
        if scene := new["unhashed"].get("scene"):
            declared = self._typed("repository", scene["repositories"], {})
            new["unhashed"]["scene"] = scene | {"repositories": declared}
        new["links"] = list(self._links(data["links"]))
        self._redirect_names(new["subsystems"])
        return new

    def _note(self, address: tuple[int | None, str | None, str], upgraded: Upgraded) -> Plain:
        if upgraded.moves:
            self._moves[address] = upgraded.moves
            self._by_name.setdefault(address[2], {}).update(upgraded.moves)
        return upgraded.owners

    def _components(self, columns: Plain) -> Plain:
        by_type: dict[str, dict[int, Plain]] = {}
        for name, column in columns.items():
            for entity, data in zip(column["entities"], column["values"], strict=True):
                upgraded = self._upgrader.state("component", name, name, data)
                for own, (_, fields) in self._note((entity, None, name), upgraded).items():
                    rows = by_type.setdefault(own, {})
                    present = rows.get(entity, {})
                    rows[entity] = fields | present if own == name else present | fields
        return {
            name: {"entities": sorted(rows), "values": [rows[each] for each in sorted(rows)]}
            for name, rows in by_type.items()
        }

    def _repository(self, address: Any, kind: str, fields: Plain) -> Plain:
        owners = self._note(address, self._upgrader.state("repository", kind, address[2], fields))
        if owners and address[2] not in owners:
            self._repository_names[address[2]] = next(iter(owners))
        return owners

    def _parts(self, subsystem: Plain, old: Plain) -> Iterator[Plain]:
        entity, scope = subsystem["entity"], subsystem["name"]
        created: dict[str, tuple[str, Plain]] = {}
        for field, (kind, fields) in old["created"].items():
            path = old["repository_names"][field]
            home = (None, None) if path[0] == "/" else (entity, None if "/" in path else scope)
            made = self._repository((*home, path.rpartition("/")[2]), kind, fields)
            created |= {new_kind: (path, new) for new_kind, new in made.values()}
        upgraded = self._upgrader.state("part", old["type"], old["name"], old["fields"])
        owners = self._note((entity, scope, old["name"]), upgraded)
        for name, (kind, fields) in owners.items():
            record = record_in(self._catalog, "part", kind)
            given = old["repository_names"] | {
                k: fields[k] for k in fields.keys() & record.repositories
            }
            names = {_moved(k, old["name"], upgraded.moves)[1]: path for k, path in given.items()}
            part = {"name": name, "type": kind, "created": {}}
            for field, (cls, declared) in record.repositories.items():
                entry = self._catalog.repositories.of(cls)
                if declared.role == "creates" and entry and entry.name in created:
                    path, data = created.pop(entry.name)
                    names.setdefault(field, path)
                    part["created"][field] = [entry.name, data]
            ports = {
                home[1]: port
                for key, port in old["ports"].items()
                if (home := _moved(key, old["name"], upgraded.moves))[0] == name
                and home[1] not in record.fields
            }
            yield part | {
                "fields": {k: v for k, v in fields.items() if k not in record.repositories},
                "repository_names": {k: v for k, v in names.items() if k in record.repositories},
                "ports": ports,
            }

    def _links(self, rows: Plain) -> Iterator[Plain]:
        """A link from or to a field that has gone goes too."""
        for ends, scaling in map(split_link, rows):
            target, *sources = map(self._address, ends)
            if target and any(sources):
                yield [target, *filter(None, sources), *scaling]

    def _address(self, address: Plain) -> Plain:
        entity, subsystem, owner, (field, *deeper) = address
        owner, field = _moved(field, owner, self._moves.get((entity, subsystem, owner), {}))
        return owner and [entity, subsystem, owner, [field, *deeper]]

    def _definition(self, section: str, data: Plain) -> Plain:
        if section == "prefabs":
            return self._entity(data)
        if section == "subsystems":
            return self._subsystem(data)
        return self._upgrader.description("section", section, section, data).owners[section][1]

    def _entity(self, description: Plain) -> Plain:
        if description is None:
            return None
        new = {key: value for key, value in description.items() if key in RESERVED_KEYS}
        for name in (key for key in description if key not in RESERVED_KEYS):
            for own, (_, fields) in self._described("component", name, name, description[name], {}):
                new[own] = new.get(own, {}) | fields
        if isinstance(children := new.get("children"), dict):
            new["children"] = {name: self._entity(child) for name, child in children.items()}
        elif children:
            new["children"] = [[*row[:2], self._entity(row[2])] for row in children]
        if "subsystems" in new:
            new["subsystems"] = {n: self._subsystem(own) for n, own in new["subsystems"].items()}
        if "repositories" in new:
            new["repositories"] = self._typed("repository", new["repositories"], {})
        return new

    def _subsystem(self, parts: Plain) -> Plain:
        flag = {key: value for key, value in parts.items() if key == "enabled"}
        return flag | self._typed("part", {k: v for k, v in parts.items() if k not in flag}, {})

    def _typed(self, category: str, entries: Plain, beside: dict[str, Moves]) -> Plain:
        new = {}
        for name, data in entries.items():
            fields = {key: value for key, value in data.items() if key != "type"}
            for own, (kind, made) in self._described(category, data["type"], name, fields, beside):
                if own != name and own in entries:
                    raise CheckpointError(f"'{name}' is to become '{own}', a name that is taken")
                new[own] = {"type": kind, **made}
        return new

    def _described(
        self, category: str, kind: str, name: str, data: Plain, beside: dict[str, Moves]
    ) -> Any:
        owners, beside[name] = self._upgrader.description(category, kind, name, data)
        self._by_name.setdefault(name, {}).update(beside[name])
        return [(own, (new, self._copied(fields, beside))) for own, (new, fields) in owners.items()]

    def _copied(self, data: Plain, beside: dict[str, Moves]) -> Plain:
        """With each link noted, to be redirected once all the moves are known."""
        if is_link(data):
            self._written_links.append((link := dict(data), beside))
            return link
        if not isinstance(data, dict):
            return data
        return {key: self._copied(value, beside) for key, value in data.items()}

    def _redirect_names(self, subsystems: Plain) -> None:
        for link, beside in self._written_links:
            link[LINK_KEY] = [self._path(path, beside) for path in link[LINK_KEY]]
        for part in (part for own in subsystems for part in own["parts"]):
            for field, path in part["repository_names"].items():
                start, slash, name = (path or "").rpartition("/")
                if name in self._repository_names:
                    part["repository_names"][field] = start + slash + self._repository_names[name]

    def _path(self, path: str, beside: dict[str, Moves]) -> str:
        start, slash, last = path.rpartition("/")
        owner, field, *deeper = (*last.split("."), "")
        moves = beside[owner] if not slash and owner in beside else self._by_name.get(owner, {})
        new = _moved(field, owner, moves)
        return start + slash + ".".join([*new, *deeper]).rstrip(".") if new[0] else path


def _moved(field: str, owner: str, moves: Moves) -> tuple[str, str]:
    """Empty names for one that has gone."""
    return moves.get(field, (owner, field)) or ("", "")

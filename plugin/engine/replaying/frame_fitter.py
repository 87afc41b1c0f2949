"""Fits recorded frames to the types of the program that plays them.

A game's types go through its migrations. Those that the player lacks are left out, since showing a
run takes none of its logic.
"""

from collections.abc import Iterator

from ...ecs.catalog import Catalog
from ...ecs.state import PRIVATE, Upgrader, record_in
from ...psr import Plain, Role
from ...psr.plain import is_same
from ..updates import delta


class FrameFitter:
    def __init__(self, catalog: Catalog, saved_types: Plain) -> None:
        self._catalog = catalog
        self._upgrader = Upgrader(catalog, saved_types)
        self._saved_repositories = {
            self._upgrader.name_now("repository", name): name for name in saved_types["repository"]
        }
        self._rows: dict[int, Plain] = {}
        self._has_work = self._upgrader.has_work() or any(
            own["defaults"].keys() - record_in(catalog, category, name).fields.keys()
            for category in ("component", "part", "repository")
            for name, own in saved_types[category].items()
        )

    def full(self, message: Plain) -> Plain:
        self._rows = {}
        return self.update(message, {key: row for key, _, row in message["entities"]})

    def update(self, message: Plain, rows: dict[int, Plain]) -> Plain:
        """`rows` are those of the entities that the message changes, as they were recorded."""
        fitted = dict(message)
        if "events" in message:
            fitted["events"] = [own for own in message["events"] if self._is_known(*own)]
        if self._has_work:
            fitted["entities"] = list(self._entries(rows))
            fitted["stores"] = [
                own for own in message.get("stores", ()) if self._is_current("store", own[0])
            ]
        return fitted

    def _is_known(self, name: str, *values: Plain) -> bool:
        entry = self._catalog.events.get(name)
        return entry is not None and len(values) <= len(entry.record.fields)

    def _is_current(self, category: str, name: str) -> bool:
        return self._upgrader.name_now(category, name) is not None and not self._upgrader.steps(
            category, name
        )

    def _entries(self, rows: dict[int, Plain]) -> Iterator[Plain]:
        for entity, row in rows.items():
            old = self._rows.pop(entity, None)
            if row is None:
                yield [entity, None, None]
                continue
            new = self._rows[entity] = self._row(row)
            if old is None:
                yield [entity, None, new]
            elif not is_same(old, new):
                yield [entity, entity, delta(old, new)]

    def _row(self, row: Plain) -> Plain:
        return row | {
            "components": {
                new: fields
                for name, own in row["components"].items()
                for new, _, fields in self._owners("component", name, name, own)
            },
            "repositories": {
                new: {"type": kind, "fields": fields}
                for name, own in row["repositories"].items()
                for new, kind, fields in self._owners(
                    "repository", own["type"], name, own["fields"]
                )
            },
            "subsystems": {
                name: own | {"parts": dict(self._parts(own["parts"]))}
                for name, own in row["subsystems"].items()
            },
        }

    def _parts(self, parts: Plain) -> Iterator[tuple[str, Plain]]:
        """One that another type has replaced is left out too."""
        for name, part in parts.items():
            for new, kind, fields in self._owners("part", part["type"], name, part["fields"]):
                if (new, kind) == (name, self._upgrader.name_now("part", part["type"])):
                    fitted = part | {"type": kind, "fields": fields}
                    yield name, fitted | {"created": dict(self._created(fitted))}

    def _created(self, part: Plain) -> Iterator[tuple[str, Plain]]:
        catalog = self._catalog
        for field, (cls, own) in catalog.parts.named(part["type"]).record.repositories.items():
            if own.role is Role.CREATES and (entry := catalog.repositories.of(cls)):
                recorded = part["created"].get(field)
                kind = self._saved_repositories.get(entry.name)
                made = recorded and kind and self._owners("repository", kind, field, recorded)
                yield field, next((row[2] for row in made or () if row[1] == entry.name), {})

    def _owners(
        self, category: str, kind: str, name: str, fields: Plain
    ) -> list[tuple[str, str, Plain]]:
        is_replaced = (category, kind) in self._catalog.migrations.replacements
        if self._upgrader.name_now(category, kind) is None and not is_replaced:
            return []
        owners = []
        for new, (own, data) in self._upgrader.state(category, kind, name, fields).owners.items():
            names = {PRIVATE, *record_in(self._catalog, category, own).sent_fields}
            owners.append((new, own, {key: data[key] for key in data if key in names}))
        return owners

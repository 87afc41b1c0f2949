"""Fits recorded frames to the types of the program that plays them.

A game's types go through its migrations. Those that the player lacks are left out, since showing a
run takes none of its logic.
"""

from collections.abc import Iterator

from ...ecs.catalog import Catalog
from ...ecs.state import PRIVATE, Owner, Upgrader, record_in
from ...psr import Plain, Role
from ...psr.plain import is_same
from ..updates import delta


class FrameFitter:
    """Rewrites recorded full states and updates, so that this program's mirror accepts them."""

    def __init__(self, catalog: Catalog, saved_types: Plain) -> None:
        self._catalog = catalog
        self._upgrader = Upgrader(catalog, saved_types)
        self._saved_repository_types = {
            self._upgrader.name_now("repository", name): name for name in saved_types["repository"]
        }
        """The name that each repository type was recorded under, by the name that it has now."""
        self._fitted_rows: dict[int, Plain] = {}
        """The rows that the mirror has been given."""
        self._has_work = self._upgrader.has_work() or _has_lost_fields(catalog, saved_types)

    def fit_full(self, message: Plain) -> Plain:
        """Returns a fitted full state, from which the next updates go on."""
        self._fitted_rows = {}
        return self.fit_update(message, {entity: row for entity, _, row in message["entities"]})

    def fit_update(self, message: Plain, rows: dict[int, Plain]) -> Plain:
        """Returns a fitted update. `rows` are the recorded rows of the entities it changes."""
        fitted = dict(message)
        if "events" in message:
            fitted["events"] = [event for event in message["events"] if self._knows_event(*event)]
        if self._has_work:
            fitted["entities"] = list(self._entity_entries(rows))
            stores = message.get("stores", ())
            fitted["stores"] = [entry for entry in stores if self._is_store_unchanged(entry[0])]
        return fitted

    def _knows_event(self, name: str, *values: Plain) -> bool:
        entry = self._catalog.events.get(name)
        return entry is not None and len(values) <= len(entry.record.fields)

    def _is_store_unchanged(self, name: str) -> bool:
        """Returns whether this program has a store, in the version that was recorded."""
        if self._upgrader.name_now("store", name) is None:
            return False
        return not self._upgrader.steps("store", name)

    def _entity_entries(self, rows: dict[int, Plain]) -> Iterator[Plain]:
        """Yields a message's entry for each row that differs once it has been fitted."""
        for entity, row in rows.items():
            old = self._fitted_rows.pop(entity, None)
            if row is None:
                yield [entity, None, None]
                continue
            new = self._fitted_rows[entity] = self._fit_row(row)
            if old is None:
                yield [entity, None, new]
            elif not is_same(old, new):
                yield [entity, entity, delta(old, new)]

    def _fit_row(self, row: Plain) -> Plain:
        components = {}
        for name, fields in row["components"].items():
            for new_name, owner in self._fit_owner("component", name, name, fields).items():
                components[new_name] = owner.fields
        repositories = {}
        for name, saved in row["repositories"].items():
            owners = self._fit_owner("repository", saved["type"], name, saved["fields"])
            for new_name, owner in owners.items():
                repositories[new_name] = {"type": owner.type_name, "fields": owner.fields}
        subsystems = {
            name: subsystem | {"parts": self._fit_parts(subsystem["parts"])}
            for name, subsystem in row["subsystems"].items()
        }
        return row | {
            "components": components,
            "repositories": repositories,
            "subsystems": subsystems,
        }

    def _fit_parts(self, parts: Plain) -> Plain:
        """Fits the parts of a subsystem. One that another type has replaced is left out too."""
        fitted = {}
        for name, part in parts.items():
            owner = self._fit_owner("part", part["type"], name, part["fields"]).get(name)
            if owner and owner.type_name == self._upgrader.name_now("part", part["type"]):
                fitted[name] = part | {
                    "type": owner.type_name,
                    "fields": owner.fields,
                    "created": self._fit_created(owner.type_name, part),
                }
        return fitted

    def _fit_created(self, part_type: str, recorded_part: Plain) -> Plain:
        """Returns the fields of each repository that a type of part creates now."""
        created = {}
        record = self._catalog.parts.named(part_type).record
        for field, (cls, declared) in record.repositories.items():
            entry = self._catalog.repositories.of(cls)
            if declared.role is Role.CREATES and entry:
                recorded = recorded_part["created"].get(field)
                created[field] = self._fit_repository(entry.name, field, recorded)
        return created

    def _fit_repository(self, type_name: str, name: str, recorded: Plain) -> Plain:
        """Returns the fields of a created repository, or none if the recording has none for it."""
        saved_type = self._saved_repository_types.get(type_name)
        if recorded and saved_type:
            for owner in self._fit_owner("repository", saved_type, name, recorded).values():
                if owner.type_name == type_name:
                    return owner.fields
        return {}

    def _fit_owner(
        self, category: str, type_name: str, name: str, fields: Plain
    ) -> dict[str, Owner]:
        """Returns what a recorded owner has become, by name, with only the fields that are sent."""
        upgrader = self._upgrader
        is_known = upgrader.name_now(category, type_name) is not None
        if not (is_known or upgrader.is_replaced(category, type_name)):
            return {}
        owners = {}
        upgraded = upgrader.upgrade_state(category, type_name, name, fields)
        for new_name, (new_type, values) in upgraded.owners.items():
            sent = {PRIVATE, *record_in(self._catalog, category, new_type).sent_fields}
            owners[new_name] = Owner(new_type, {key: values[key] for key in values if key in sent})
        return owners


def _has_lost_fields(catalog: Catalog, saved_types: Plain) -> bool:
    """Returns whether any recorded type had a field that it now lacks."""
    return any(
        saved["defaults"].keys() - record_in(catalog, category, name).fields.keys()
        for category in ("component", "part", "repository")
        for name, saved in saved_types[category].items()
    )

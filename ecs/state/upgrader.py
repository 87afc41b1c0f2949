"""Brings the saved data of one object up to the types that a game has now.

An *owner* is whatever has fields: a component, a part or a repository. A *category* is one of
"component", "part", "repository", "section" and "store".
"""

import copy
from dataclasses import MISSING
from typing import Any, NamedTuple

from ...psr import CheckpointError, Plain, Record, Role
from ...psr.errors import STOCK_PREFIX, suggest
from ...psr.links import is_link
from ...psr.plain import imprint
from ..catalog import Catalog, Step
from .rows import PRIVATE

Moves = dict[str, tuple[str, str] | None]
"""For each field that has moved, its new owner's name and its new name, or None if it has gone."""


class Owner(NamedTuple):
    """The type and the fields of a component, a part or a repository."""

    type_name: str
    fields: Plain


class Upgraded(NamedTuple):
    """What a saved owner has become. A replaced type may become several owners, or none."""

    owners: dict[str, Owner]
    """The owners that take its place, by name."""
    moves: Moves


def owners_by_category(catalog: Catalog) -> dict[str, dict[str, Any]]:
    """Returns every class and store that has a version, by category and name."""
    owners: dict[str, dict[str, Any]] = {}
    for registry in (catalog.components, catalog.parts, catalog.repositories):
        owners[registry.category] = {entry.name: entry.cls for entry in registry}
    owners["section"] = {name: record.cls for name, record in catalog.sections.items()}
    owners["store"] = catalog.stores
    return owners


def record_in(catalog: Catalog, category: str, name: str) -> Record:
    """Returns the record that declares the fields of a registered type."""
    if category == "section":
        return catalog.sections[name]
    registry = catalog.registry(category)
    assert registry is not None
    return registry.named(name).record


def describe_types(catalog: Catalog) -> Plain:
    """Returns what a file stores about each type, by category and name.

    The defaults are stored so that a later migration sees the fields that a prefab left out.
    """

    def describe(category: str, name: str, owner: object) -> Plain:
        fields = {} if category == "store" else record_in(catalog, category, name).fields
        defaults = {
            key: field.default for key, field in fields.items() if field.default is not MISSING
        }
        return {
            "version": catalog.migrations.version(owner),
            "defaults": defaults,
            "stock": owner in getattr(catalog.registry(category), "stock", []),
        }

    return {
        category: {name: describe(category, name, owners[name]) for name in sorted(owners)}
        for category, owners in owners_by_category(catalog).items()
    }


class Upgrader:
    """Runs a game's migrations on data that was saved with the given `describe_types`.

    Its methods raise `CheckpointError` for a type that is unknown or newer than the game's, and
    for a migration that fails.
    """

    def __init__(self, catalog: Catalog, saved_types: Plain) -> None:
        self._catalog = catalog
        self._migrations = catalog.migrations
        self._saved_types = saved_types
        self._present_types = owners_by_category(catalog)

    def name_now(self, category: str, name: str) -> str | None:
        """Returns the name that a saved type has now, or None if the game lacks that type.

        The name can differ because a stock type and a game's own type may share one.
        """
        registry = self._catalog.registry(category)
        if registry is None:
            return name if name in self._present_types[category] else None
        # The first release's files do not say which types are stock.
        was_in_first_release = (category, name) in self._catalog.first_entries
        was_stock = self._saved_types[category].get(name, {}).get("stock", was_in_first_release)
        if was_stock:
            entry = registry.get(registry.stock_name(name.removeprefix(STOCK_PREFIX)))
        else:
            entry = registry.get(name)
            if entry and entry.cls in registry.stock:
                return None
        return entry.name if entry else None

    def is_replaced(self, category: str, name: str) -> bool:
        """Returns whether the game has called `replace_type` for a saved type."""
        return (category, name) in self._migrations.replacements

    def has_work(self) -> bool:
        """Returns whether any saved type is missing, renamed, replaced or of another version."""
        return any(
            self.name_now(category, name) != name
            or self._migrations.version(self._present_types[category][name]) != saved["version"]
            or self.is_replaced(category, name)
            for category, types in self._saved_types.items()
            for name, saved in types.items()
        )

    def steps(self, category: str, name: str) -> list[Step]:
        """Returns the migrations that a saved type has to go through, oldest first."""
        known = self._present_types[category]
        present_name = self.name_now(category, name)
        if present_name is None:
            hint = suggest(name, known.keys() - {name})
            advice = hint if hint.endswith("?") else "; add its plugin, or call replace_type"
            raise CheckpointError(f"unknown {category} type '{name}'{advice}")
        saved = self._saved_types[category].get(name, {"version": 1})["version"]
        latest = self._migrations.version(known[present_name])
        if saved > latest:
            raise CheckpointError(
                f"its {category} '{name}' has version {saved}, and this game knows only {latest}: "
                "it was saved by a newer version"
            )
        return self._migrations.since(known[present_name], saved)

    def upgrade_store(self, name: str, data: Plain) -> Plain:
        """Returns a store's saved data as the store expects it now."""
        for step in self.steps("store", name):
            if step.rename:
                data = _rename_fields(data, step)
            if step.hook:
                data = _run_hook(step.hook, f"the store '{name}'", copy.deepcopy(data))
        return data

    def upgrade_state(self, category: str, type_name: str, name: str, data: Plain) -> Upgraded:
        """Upgrades an owner that was in the world, and so was saved with all of its fields."""
        if self.is_replaced(category, type_name):
            return self._replace(category, type_name, name, data)
        moves: Moves = {}
        for step in self.steps(category, type_name):
            _note_renames(moves, name, step)
            data = _rename_fields(data, step)
            if step.hook:
                data = _run_hook(step.hook, f"the {category} '{type_name}'", copy.deepcopy(data))
        new_type = self.name_now(category, type_name) or type_name
        if category == "component" and new_type != name:
            # A component goes by the name of its type, so all of its fields have a new owner.
            renamed = moves
            declared = record_in(self._catalog, category, new_type).fields
            moves = {field: (new_type, field) for field in declared}
            for field, home in renamed.items():
                moves[field] = None if home is None else (new_type, home[1])
            name = new_type
        return Upgraded({name: Owner(new_type, data)}, moves)

    def _replace(self, category: str, type_name: str, name: str, data: Plain) -> Upgraded:
        """Runs the hook of a `replace_type`, and works out where each old field has gone."""
        what = f"the {category} '{type_name}'"
        replacement = self._migrations.replacements[category, type_name]
        owners = {}
        for new_name, made in _run_hook(replacement.hook, what, name, copy.deepcopy(data)).items():
            fields = dict(made)
            new_type = new_name if category == "component" else fields.pop("type")
            owners[new_name] = Owner(new_type, fields)

        # Where several new owners have a field of the same name, the first of them gets it.
        home_by_field: Moves = {}
        home_by_path: Moves = {}
        for new_name, owner in owners.items():
            record = record_in(self._catalog, category, owner.type_name)
            for field in record.fields | record.derived:
                home_by_field.setdefault(field, (new_name, field))
                home_by_path.setdefault(f"{owner.type_name}.{field}", (new_name, field))

        moves: Moves = dict.fromkeys(data) | home_by_field
        for field, path in replacement.redirect.items():
            if path is not None and path not in home_by_path:
                raise CheckpointError(f"{what} redirects '{field}' to '{path}', which is not made")
            moves[field] = None if path is None else home_by_path[path]
        return Upgraded(owners, moves)

    def upgrade_description(
        self, category: str, type_name: str, name: str, data: Plain
    ) -> Upgraded:
        """Upgrades an owner in a prefab or an origin, which may leave fields out or link them.

        For what is left out, a hook sees the defaults of the time when the file was saved.
        """
        is_renamed = self.name_now(category, type_name) != type_name
        is_replaced = self.is_replaced(category, type_name)
        if not (is_replaced or is_renamed or self.steps(category, type_name)):
            return Upgraded({name: Owner(type_name, data)}, {})
        links = {key: value for key, value in data.items() if is_link(value)}
        given = {key: value for key, value in data.items() if key not in links}
        defaults = self._saved_types[category].get(type_name, {}).get("defaults", {})
        owners, moves = self.upgrade_state(category, type_name, name, defaults | given)

        homes_of_given = {moves.get(key, (name, key)) for key in given}
        for new_name, (new_type, fields) in owners.items():
            record = record_in(self._catalog, category, new_type)
            described = {
                key: value
                for key, value in fields.items()
                if _belongs_in_description(record, key, value, (new_name, key) in homes_of_given)
            }
            owners[new_name] = Owner(new_type, described)

        for key, link in links.items():
            home = moves.get(key, (name, key))
            if home is not None:
                new_name, field = home
                if new_name in owners:
                    owners[new_name].fields[field] = link
        return Upgraded(owners, moves)


def _belongs_in_description(record: Record, key: str, value: Plain, was_given: bool) -> bool:
    """Returns whether a description may set a field, and either did so or now has to."""
    if key in record.repositories:
        return True
    field = record.fields.get(key)
    if field is None or key == PRIVATE or field.declaration.role in (Role.OUTPUT, Role.STATE):
        return False
    return was_given or imprint(value) != imprint(field.default)


def _note_renames(moves: Moves, owner_name: str, step: Step) -> None:
    """Adds a step's renames to `moves`, under the names that the fields were saved with."""
    for old, new in step.rename.items():
        renamed_before = [saved for saved, home in moves.items() if home == (owner_name, old)]
        for saved in renamed_before or [old]:
            moves[saved] = None if new is None else (owner_name, new)


def _rename_fields(data: Plain, step: Step) -> Plain:
    """Returns the fields under their new names, without those that the step drops."""
    renamed = {}
    for name, value in data.items():
        new_name = step.rename.get(name, name)
        if new_name is not None:
            renamed[new_name] = value
    return renamed


def _run_hook(hook: Any, what: str, *arguments: Any) -> Plain:
    """Returns what a game's hook returns, or else its last argument, which it changed in place."""
    try:
        result = hook(*arguments)
    except Exception as error:
        message = f"the migration of {what} raised {type(error).__name__}: {error}"
        raise CheckpointError(message) from error
    return arguments[-1] if result is None else result

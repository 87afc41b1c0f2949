"""Brings the data of one component, part or repository up to the types that a game has now."""

import copy
from collections.abc import Iterator
from dataclasses import MISSING
from typing import Any, NamedTuple

from ...psr import CheckpointError, Plain, Record, Role
from ...psr.errors import STOCK_PREFIX, suggest
from ...psr.links import is_link
from ...psr.plain import imprint
from ..catalog import Catalog, Step
from .rows import PRIVATE

Moves = dict[str, tuple[str, str] | None]
"""For a field that has moved: its new owner's name and its own, or None if it has gone."""


class Upgraded(NamedTuple):
    owners: dict[str, tuple[str, Plain]]
    """What takes its place: by name, the type and the fields."""
    moves: Moves


def owners_by_category(catalog: Catalog) -> dict[str, dict[str, Any]]:
    """Everything that has a version: classes, and stores."""
    registries = (catalog.components, catalog.parts, catalog.repositories)
    return {
        **{each.category: {entry.name: entry.cls for entry in each} for each in registries},
        "section": {name: record.cls for name, record in catalog.sections.items()},
        "store": catalog.stores,
    }


def record_in(catalog: Catalog, category: str, name: str) -> Record:
    if category == "section":
        return catalog.sections[name]
    registry = catalog.registry(category)
    assert registry is not None
    return registry.named(name).record


def describe_types(catalog: Catalog) -> Plain:
    """Each one's version, and its defaults, which fill out a prefab for a later migration."""

    def describe(category: str, name: str, owner: object) -> Plain:
        fields = {} if category == "store" else record_in(catalog, category, name).fields
        defaults = {n: own.default for n, own in fields.items() if own.default is not MISSING}
        is_stock = owner in getattr(catalog.registry(category), "stock", [])
        return {
            "version": catalog.migrations.version(owner),
            "defaults": defaults,
            "stock": is_stock,
        }

    return {
        category: {name: describe(category, name, owners[name]) for name in sorted(owners)}
        for category, owners in owners_by_category(catalog).items()
    }


class Upgrader:
    def __init__(self, catalog: Catalog, saved_types: Plain) -> None:
        self._catalog = catalog
        self._saved = saved_types
        self._owners = owners_by_category(catalog)

    def name_now(self, category: str, name: str) -> str | None:
        """Of a saved type, or None if we lack it. A stock type and a game's may share a name."""
        if (registry := self._catalog.registry(category)) is None:
            return name if name in self._owners[category] else None
        was_first = (category, name) in self._catalog.first_entries
        if self._saved[category].get(name, {}).get("stock", was_first):
            entry = registry.get(registry.stock_name(name.removeprefix(STOCK_PREFIX)))
        elif (entry := registry.get(name)) and entry.cls in registry.stock:
            return None
        return entry.name if entry else None

    def has_work(self) -> bool:
        return any(
            self.name_now(category, name) != name
            or self._catalog.migrations.version(self._owners[category][name]) != about["version"]
            or (category, name) in self._catalog.migrations.replacements
            for category, types in self._saved.items()
            for name, about in types.items()
        )

    def steps(self, category: str, name: str) -> list[Step]:
        """Raises `CheckpointError` for a type that is unknown, or newer than ours."""
        known, migrations = self._owners[category], self._catalog.migrations
        if (now := self.name_now(category, name)) is None:
            hint = suggest(name, known.keys() - {name})
            advice = hint if hint.endswith("?") else "; add its plugin, or call replace_type"
            raise CheckpointError(f"unknown {category} type '{name}'{advice}")
        saved = self._saved[category].get(name, {"version": 1})["version"]
        if saved > (ours := migrations.version(known[now])):
            raise CheckpointError(
                f"its {category} '{name}' has version {saved}, and this game knows only {ours}: "
                "it was saved by a newer version"
            )
        return migrations.since(known[now], saved)

    def store(self, name: str, data: Plain) -> Plain:
        for step in self.steps("store", name):
            data = _renamed(data, step) if step.rename else data
            if step.hook:
                data = _hooked(step.hook, f"the store '{name}'", copy.deepcopy(data))
        return data

    def state(self, category: str, type_name: str, name: str, data: Plain) -> Upgraded:
        """Of a thing that is in the world, with all its fields."""
        what = f"the {category} '{type_name}'"
        replacement = self._catalog.migrations.replacements.get((category, type_name))
        if replacement is None:
            moves: Moves = {}
            for step in self.steps(category, type_name):
                for old, new in step.rename.items():
                    for first in [k for k, v in moves.items() if v == (name, old)] or [old]:
                        moves[first] = None if new is None else (name, new)
                data = _renamed(data, step)
                data = _hooked(step.hook, what, copy.deepcopy(data)) if step.hook else data
            kind = self.name_now(category, type_name) or type_name
            if category == "component" and kind != name:  # which is its owner's name too
                declared = record_in(self._catalog, category, kind).fields
                moves = {own: (kind, own) for own in declared} | {
                    old: new and (kind, new[1]) for old, new in moves.items()
                }
                name = kind
            return Upgraded({name: (kind, data)}, moves)
        owners = {}
        for own, fields in _hooked(replacement.hook, what, name, copy.deepcopy(data)).items():
            fields = dict(fields)
            owners[own] = (own if category == "component" else fields.pop("type"), fields)
        homes = list(self._homes(category, owners))
        moves = dict.fromkeys(data) | {field: (own, field) for own, _, field in reversed(homes)}
        for old, new in replacement.redirect.items():
            moves[old] = next(((own, f) for own, kind, f in homes if f"{kind}.{f}" == new), None)
            if new is not None and moves[old] is None:
                raise CheckpointError(f"{what} redirects '{old}' to '{new}', which is not made")
        return Upgraded(owners, moves)

    def _homes(self, category: str, owners: Plain) -> Iterator[tuple[str, str, str]]:
        for own, (kind, _) in owners.items():
            record = record_in(self._catalog, category, kind)
            yield from ((own, kind, field) for field in record.fields | record.derived)

    def description(self, category: str, type_name: str, name: str, data: Plain) -> Upgraded:
        """Of a prefab or an origin. A hook sees the defaults of its time for what is left out."""
        is_replaced = (category, type_name) in self._catalog.migrations.replacements
        is_renamed = self.name_now(category, type_name) != type_name
        if not (is_replaced or is_renamed or self.steps(category, type_name)):
            return Upgraded({name: (type_name, data)}, {})
        links = {key: value for key, value in data.items() if is_link(value)}
        given = {key: value for key, value in data.items() if key not in links}
        defaults = self._saved[category].get(type_name, {}).get("defaults", {})
        owners, moves = self.state(category, type_name, name, defaults | given)
        kept = {moves.get(key, (name, key)) for key in given}
        for own, (kind, fields) in owners.items():
            record = record_in(self._catalog, category, kind)
            said = {k for k, v in fields.items() if _is_said(record, k, v, (own, k) in kept)}
            said |= record.repositories.keys()
            owners[own] = kind, {key: value for key, value in fields.items() if key in said}
        for key, link in links.items():
            if (home := moves.get(key, (name, key))) is not None and home[0] in owners:
                owners[home[0]][1][home[1]] = link
        return Upgraded(owners, moves)


def _is_said(record: Record, key: str, value: Plain, was_given: bool) -> bool:
    field = record.fields.get(key)
    if field is None or key == PRIVATE or field.declaration.role in (Role.OUTPUT, Role.STATE):
        return False
    return was_given or imprint(value) != imprint(field.default)


def _renamed(data: Plain, step: Step) -> Plain:
    return {new: v for key, v in data.items() if (new := step.rename.get(key, key)) is not None}


def _hooked(hook: Any, what: str, *arguments: Any) -> Plain:
    try:
        result = hook(*arguments)
    except Exception as error:
        message = f"the migration of {what} raised {type(error).__name__}: {error}"
        raise CheckpointError(message) from error
    return arguments[-1] if result is None else result

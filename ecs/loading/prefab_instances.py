"""Carries changed prefabs to the entities that were spawned from them while the game ran."""

import contextlib
from collections.abc import Mapping
from typing import Any

from ...psr import Plain, SceneError
from ..catalog import Catalog, Current, Definitions
from ..scene import (
    DescriptionReader,
    Expander,
    WorldReading,
    bare,
    inherited,
    lay_out,
    with_own,
    with_placeholders,
)
from .patch import Patch, differ


class _LateReading(WorldReading):
    """What an entity named when it was spawned may have gone since."""

    allows_links = partial = True

    def entity(self, value: Any, requires: type | None) -> Plain:
        with contextlib.suppress(SceneError):
            return super().entity(value, requires)
        return None


class PrefabInstances:
    def __init__(
        self, catalog: Catalog, current: Current, patch: Patch, before: Definitions
    ) -> None:
        self.removed: list[int] = []
        self._catalog, self._current, self._patch = catalog, current, patch
        self._old = Expander(before.sections, catalog.alternatives)
        self._new = Expander(current.definitions.sections, catalog.alternatives)
        self._expanded: dict[str, Mapping[str, Any] | None] = {}
        self._due: list[tuple[int, Mapping[str, Any], Plain]] = []

    def update(self) -> None:
        """An entity whose prefab is no longer there stays as it is."""
        for record in list(self._current.world.records.values()):
            outline = record.origin and record.origin.get("prefab")
            if outline and (expanded := self._changed(outline)) is not None:
                self._gather(record.id, expanded)
        for entity, expanded, children in self._due:  # once all are there to be named
            self._describe(entity, expanded, children)

    def _changed(self, outline: Plain) -> Mapping[str, Any] | None:
        if (key := repr(outline)) not in self._expanded:
            self._expanded[key], written = None, with_placeholders(outline)
            with contextlib.suppress(SceneError):
                old, new = (each.expand("prefabs", written) for each in (self._old, self._new))
                self._expanded[key] = new if differ(old, new) else None
        return self._expanded[key]

    def _gather(self, entity: int, expanded: Mapping[str, Any]) -> None:
        """Children first, since a parent's origin holds theirs."""
        records = self._current.world.records
        if "repeat" in expanded:
            expanded = lay_out(expanded, self._new.budget)
        rows = {row[1]: row for row in (records[entity].origin or {}).get("children", ())}
        children = []
        for name, child in expanded.get("children", {}).items():
            row = rows.pop(name, None) or [self._patch.add(name, entity), name, None]
            children.append(row)
            if row[0] in records:
                self._gather(row[0], child)
        self.removed += [row[0] for row in rows.values()]
        self._due.append((entity, expanded, children))

    def _describe(self, entity: int, expanded: Mapping[str, Any], children: Plain) -> None:
        records = self._current.world.records
        origin = records[entity].origin or {}
        own = {key: value for key, value in expanded.items() if key != "children"}
        reading = _LateReading(self._current.resolver, self._current.definitions, entity)
        read = bare(DescriptionReader(self._catalog, reading).entity(inherited(own)))
        description = with_own(read, own, origin)
        if "prefab" in origin:
            description["prefab"] = origin["prefab"]
        if children:
            description["children"] = [
                [child, name, records[child].origin if child in records else before]
                for child, name, before in children
            ]
        self._patch.describe(entity, description)

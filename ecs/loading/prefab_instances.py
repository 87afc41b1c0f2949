"""Carries changed prefabs to the entities that were spawned from them while the game ran."""

import contextlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...psr import Plain, SceneError
from ..catalog import Catalog, Current, Definitions
from ..scene import (
    DescriptionReader,
    Expander,
    WorldReading,
    expand_repeat,
    fill_placeholders,
    strip_marks,
    with_placeholders,
    without_placeholders,
)
from .patch import Patch, differ


class _LateReading(WorldReading):
    """Reads an entity again long after its spawn, when those that it named may have gone."""

    allows_links = partial = True

    def entity(self, value: Any, requires: type | None) -> Plain:
        """Returns the id that a name refers to, or None if that entity has gone."""
        with contextlib.suppress(SceneError):
            return super().entity(value, requires)
        return None


class _Instance(NamedTuple):
    """An entity whose prefab has changed, or a descendant of one."""

    entity: int
    expanded: Mapping[str, Any]
    """What it now inherits, with placeholders for what its spawn set."""
    children: list[Plain]
    """The id, the name and the old origin of each child that it is to have."""


class PrefabInstances:
    """Finds the entities whose prefabs a reload has changed, and describes them to its patch."""

    def __init__(
        self, catalog: Catalog, current: Current, patch: Patch, old_definitions: Definitions
    ) -> None:
        self.removed: list[int] = []
        """The children that their prefabs no longer have, for the caller to despawn."""
        self._catalog = catalog
        self._current = current
        self._patch = patch
        self._old = Expander(old_definitions.sections, catalog.alternatives)
        self._new = Expander(current.definitions.sections, catalog.alternatives)
        self._expanded: dict[str, Mapping[str, Any] | None] = {}
        """The results of `_expand_if_changed`, since many entities have the same outline."""
        self._instances: list[_Instance] = []

    def update(self) -> None:
        """Patches every instance of a changed prefab. One whose prefab has gone stays as it is."""
        for record in list(self._current.world.records.values()):
            outline = record.origin.get("prefab") if record.origin else None
            if outline:
                expanded = self._expand_if_changed(outline)
                if expanded is not None:
                    self._gather(record.id, expanded)
        # They are described only now, so that they can name each other's new children.
        for instance in self._instances:
            self._describe(instance)

    def _expand_if_changed(self, outline: Plain) -> Mapping[str, Any] | None:
        """Returns an outline expanded with the new prefabs, or None if that changes nothing."""
        key = repr(outline)
        if key not in self._expanded:
            self._expanded[key] = None
            written = with_placeholders(outline)
            with contextlib.suppress(SceneError):
                old = self._old.expand("prefabs", written)
                new = self._new.expand("prefabs", written)
                if differ(old, new):
                    self._expanded[key] = new
        return self._expanded[key]

    def _gather(self, entity: int, expanded: Mapping[str, Any]) -> None:
        """Notes an entity and its descendants as instances, and adds its new children.

        Children are noted first, since a parent's description holds theirs.
        """
        records = self._current.world.records
        if "repeat" in expanded:
            expanded = expand_repeat(expanded, self._new)
        origin = records[entity].origin or {}
        unmatched = {name: (child, old) for child, name, old in origin.get("children", ())}
        children = []
        for name, expanded_child in expanded.get("children", {}).items():
            if name in unmatched:
                child, old_origin = unmatched.pop(name)
            else:
                child = self._patch.add_entity(name, entity)
                old_origin = None
            children.append((child, name, old_origin))
            if child in records:
                self._gather(child, expanded_child)
        self.removed += [child for child, _ in unmatched.values()]
        self._instances.append(_Instance(entity, expanded, children))

    def _describe(self, instance: _Instance) -> None:
        """Gives the patch an instance's new description, with the values that its spawn set."""
        records = self._current.world.records
        origin = records[instance.entity].origin or {}
        expanded = {key: value for key, value in instance.expanded.items() if key != "children"}
        reading = _LateReading(self._current.resolver, self._current.definitions, instance.entity)
        reader = DescriptionReader(self._catalog, reading)
        inherited = strip_marks(reader.entity(without_placeholders(expanded)))
        description = fill_placeholders(inherited, expanded, origin)
        if "prefab" in origin:
            description["prefab"] = origin["prefab"]
        if instance.children:
            description["children"] = [
                [child, name, records[child].origin if child in records else old_origin]
                for child, name, old_origin in instance.children
            ]
        self._patch.describe(instance.entity, description)

"""Finds where a running world's entities and fields are written in its scene's files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import Address
from ...ecs.scene import as_mapping, expand_repeat
from ...ecs.wiring import DECLARED
from ...psr import Kind, Plain, ShardkitError
from ...psr.files import is_file, relative_to, tidy
from ...psr.names import spelled
from ...psr.scalars import File
from ...psr.source import is_null
from .changes import Changes, Keys
from .field_data import without_none

Names = tuple[str, ...]
"""The names of an entity's ancestors, outermost first, and then its own. They outlast a load."""


class FieldKeys(NamedTuple):
    """The keys that lead from an entity's entry, or from the top of the file, to a field."""

    owner: tuple[str, ...]
    """These lead to its component, its part or its repository."""
    names: tuple[str, ...]
    """These are the names of the field, and of any fields that it is within."""

    @classmethod
    def of(cls, app: App, address: Address) -> Self:
        """Returns a field's keys. Raises `ShardkitError` if no scene can set it."""
        owner = address.owner or ""
        manager = core_of(app).current.world.manager(address.entity)
        if address.entity is not None and address.subsystem is not None:
            if owner in app.subsystem(address.entity, address.subsystem).parts:
                return cls(("subsystems", address.subsystem, owner), address.fields)
        elif owner not in manager or (address.entity is None and owner == "settings"):
            return cls((owner,), address.fields)
        elif manager.creator(owner) == DECLARED:
            return cls(("repositories", owner), address.fields)
        raise ShardkitError(f"'{owner}' is kept by the running game, and is in no scene file")


class Entry(NamedTuple):
    """The place in a scene's files for what is to differ in one entity."""

    keys: Keys
    """These lead to it. Nothing need be written there yet, if the entity is a child."""
    inherited: Mapping[str, Any] | None
    """This is what its parent's prefab or `repeat` makes of it, or None if those do not."""
    expanded: Mapping[str, Any]
    """This is all that is said of it, with its prefabs expanded and its `repeat` not."""

    @property
    def is_copy(self) -> bool:
        """Whether a `repeat` has made it."""
        return len(self.keys) > 2 and self.keys[-2] == "copies"


class Entries:
    """Looks entities up in a scene's files, and writes their fields there."""

    def __init__(self, app: App, changes: Changes) -> None:
        self._app = app
        self._core = core = core_of(app)
        self._changes = changes
        self._expander = core.new_expander()
        placed = core.origin.data["entities"] if core.origin.data else ()
        self._placed = {entity: (parent, name) for entity, parent, name in placed}
        self._entries: dict[Names, Entry] = {}
        self._children: dict[Names, Mapping[str, Any]] = {}

    def is_placed(self, entity: int) -> bool:
        """Returns whether an entity came with the scene, and was not spawned since."""
        return entity in self._placed

    def names_of(self, entity: int) -> Names:
        """Returns the names that an entity came with. Raises `ShardkitError` if it came later."""
        if entity not in self._placed:
            label = self._app.path(entity)
            raise ShardkitError(f"'{label}' was made by the running game, and is in no scene file")
        parent, name = self._placed[entity]
        return (name,) if parent is None else (*self.names_of(parent), name)

    def of(self, entity: int) -> Entry:
        """Returns an entity's entry. Raises `ShardkitError`, with the reason, if it has none."""
        return self.at(self.names_of(entity))

    def at(self, names: Names) -> Entry:
        """Returns the entry of the entity with these names. Raises as `of` does."""
        if names not in self._entries:
            self._entries[names] = self._find_child(names) if names[1:] else self._find(*names)
        return self._entries[names]

    def _find(self, name: str) -> Entry:
        keys = ("entities", name)
        if not self._changes.has(keys):
            raise ShardkitError(
                f"'{name}' is not written in the scene's own YAML files; "
                "what comes from a Tiled map can be changed only in Tiled"
            )
        return Entry(keys, None, self._expander.expand("prefabs", self._changes.get(keys)))

    def _find_child(self, names: Names) -> Entry:
        above = self.at(names[:-1])
        if names[:-1] not in self._children:
            self._children[names[:-1]] = self._children_of(above.expanded)
        children = self._children[names[:-1]]
        name = spelled(names[-1], children)
        if name not in children:
            raise ShardkitError(f"'{'/'.join(names)}' is no longer in the scene's files")
        if "repeat" in above.expanded:
            keys = (*above.keys, "repeat", "copies", name)
            return Entry(keys, _plain_copy(above.expanded, name), children[name])
        inherited = self.inherited_by(above).get("children", {})
        return Entry((*above.keys, "children", name), inherited.get(name), children[name])

    def _children_of(self, expanded: Mapping[str, Any]) -> Mapping[str, Any]:
        if "repeat" in expanded:
            expanded = expand_repeat(expanded, self._expander)
        return as_mapping(expanded.get("children"))

    def inherited_by(self, entry: Entry) -> Mapping[str, Any]:
        """Returns what an entity would be if only `prefab` and `remove` were written on it."""
        written = as_mapping(self._changes.get(entry.keys))
        bases = {key: written[key] for key in ("prefab", "remove") if key in written}
        return self._expander.expand("prefabs", bases, entry.inherited)

    def write(self, names: Names, field: FieldKeys, data: Plain, kind: Kind | None = None) -> None:
        """Writes a field of the entity with these names, or with no names one of the world's."""
        changes = self._changes
        alternatives = self._core.catalog.alternatives
        owner = field.owner[-1]
        owner_keys = (*(self.at(names).keys if names else ()), *field.owner)
        keys = (*owner_keys, *field.names)
        path = changes.file_of(keys)
        written = changes.get(owner_keys, path)
        is_component = len(field.owner) == 1
        shorthand = alternatives.shorthands.get(owner) if is_component else None
        if shorthand and not (is_null(written) or isinstance(written, Mapping)):
            if field.names == (shorthand,):
                keys = owner_keys
            else:
                changes.put(owner_keys, {shorthand: written}, path)
        if owner_keys == ("repositories", owner) and written is None:
            changes.put((*owner_keys, "type"), owner, path)  # A plugin's has its type's name.
        if is_component and field.names[0] in alternatives.get(owner, ()) and data is not None:
            for other in set(alternatives[owner]) - {field.names[0]}:
                changes.delete((*owner_keys, other), path)
        if kind is not None and isinstance(without_none(kind), File):
            data = self._as_seen_from(path, data)
        changes.put(keys, data, path)

    def _as_seen_from(self, path: Path, file: Plain) -> Plain:
        """Returns a file's path, which starts at the main file's folder, as another file has it."""
        if isinstance(file, dict):
            raise ShardkitError("a picture that has no file cannot be written in a scene")
        target = tidy(self._core.current.definitions.root / (file or ""))
        return relative_to(path.parent, target) if is_file(target) else file


def _plain_copy(repeated: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    """Returns what any copy or joint of a `repeat` has, but for its place in the row."""
    if "-" in name:
        return {"joint": repeated["repeat"]["join"]}
    return {key: data for key, data in repeated.items() if key != "repeat"}

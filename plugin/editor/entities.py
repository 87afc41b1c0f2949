"""The edits that add, duplicate, rename and delete entities."""

import itertools
import re
from collections.abc import Collection, Mapping
from typing import Any

from ..ecs.scene import as_names
from ..engine.scene_text import Changes, Entry, Names
from ..psr import ShardkitError
from ..psr.names import composed
from ..systems.physics import Joint
from .arranging import arrange
from .components import add_to_remove, write_removal
from .geometry import Motion, frame_of, is_bare_joint
from .level import Level
from .renaming import rename_in_text
from .writer import Writer

_ENTITIES = ("entities",)


def free_name(wanted: str, taken: Collection[str]) -> str:
    """Returns a name, with the next number that is free if it is taken."""
    stem = re.sub(r"_\d+$", "", wanted)
    numbered = (f"{stem}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([wanted], numbered) if name not in taken)


def _names_under(level: Level, parent: Names) -> set[str]:
    return {names[-1] for names in level.placed.values() if names[:-1] == parent}


def add(level: Level, name: str, data: Mapping[str, Any], library: str | None = None) -> None:
    """Adds an entity to the main file, with the `include` of a stock library, and selects it."""
    main = level.files.path
    with level.editing() as writer:
        changes = writer.changes
        if library is not None and changes.has(("include",), main):
            # It comes first, so that the scene's own definitions still win.
            changes.put(("include",), [library, *as_names(changes.get(("include",), main))], main)
        elif library is not None:
            after = "format" if changes.has(("format",), main) else None
            changes.insert(("include",), library, after, main)
        name = free_name(name, _names_under(level, ()))
        changes.put((*_ENTITIES, name), writer.rounded(data), main)
        level.selection = [(name,)]


def duplicate(level: Level, entities: list[int], motion: Motion) -> None:
    """Copies some entities and the joints among them, selects the copies, and moves those."""
    engine = level.engine
    members = {member for entity in entities for member in engine.search(entity)}
    ties = [
        entity
        for entity, joint in engine.query(Joint)
        if entity in level.placed and engine.parent(entity) is None
        if is_bare_joint(engine, entity) and joint.a in members and joint.b in {None, *members}
    ]
    steps = level.steps
    with level.editing() as writer:
        entries = {each: writer.entries.of(each) for each in level.outermost([*entities, *ties])}
        copies = _names_of_copies(level, entries)
        written = {
            entry.keys: copies[entity][-1]
            for entity, entry in entries.items()
            if entry.inherited is None
        }
        # The copies are what the originals would be if those were renamed, so they name each other.
        texts = dict(level.files.texts)
        rename_in_text(level.files, written)
        renamed = Changes(level.files)
        data = {keys: renamed.get((*keys[:-1], name)) for keys, name in written.items()}
        level.files.texts = texts
        for entity, entry in entries.items():
            holder = _ENTITIES if entry.is_copy else entry.keys[:-1]
            copy = data[entry.keys] if entry.keys in data else _spelled_out(level, writer, entity)
            writer.changes.put(
                (*holder, copies[entity][-1]), copy, writer.changes.file_of(entry.keys)
            )
        level.selection = list(copies.values())
    arrange(level, level.selected, motion)
    level.join_steps(steps)


def _names_of_copies(level: Level, entries: Mapping[int, Entry]) -> dict[int, Names]:
    """Returns free names beside the originals. That of a `repeat`'s copy is at the top."""
    taken: dict[Names, set[str]] = {}
    copies = {}
    for entity, entry in entries.items():
        names = level.placed[entity][-2:-1] if entry.is_copy else level.placed[entity]
        parent = names[:-1]
        if parent not in taken:
            taken[parent] = _names_under(level, parent)
        copies[entity] = (*parent, free_name(names[-1], taken[parent]))
        taken[parent].add(copies[entity][-1])
    return copies


def _spelled_out(level: Level, writer: Writer, entity: int) -> dict[str, Any]:
    """Returns an entry that gives by itself what an entity gets from its parent."""
    entry = writer.entries.of(entity)
    if not entry.is_copy:
        return dict(entry.expanded)
    if is_bare_joint(level.engine, entity):
        raise ShardkitError("this joint is made by `repeat`, and cannot be duplicated")
    repeated = writer.entries.at(level.placed[entity][:-1])
    data = dict(entry.expanded)
    if (
        repeated.inherited is None and writer.changes.get(entry.keys) is None
    ):  # It keeps its prefab.
        data = dict(writer.changes.get(repeated.keys))
        data.pop("repeat", None)
        if "repeat" in writer.entries.inherited_by(repeated):
            data["remove"] = [*as_names(data.get("remove")), "repeat"]
    frame = frame_of(level.engine, entity)
    pose = {"position": frame.world_position, "angle": frame.world_angle}
    return data | {"transform": writer.rounded({key: pose[key] for key in pose if pose[key]})}


def rename(level: Level, entity: int, name: str) -> None:
    """Renames an entity, and what refers to it. Raises `ShardkitError` if it cannot."""
    *parent, old_name = level.placed[entity]
    name = composed(name.strip())
    if name == old_name:
        return
    if name in _names_under(level, tuple(parent)):
        raise ShardkitError(f"there is already an entity named '{name}'")
    with level.editing() as writer:
        entry = writer.entries.of(entity)
        if entry.inherited is not None:
            raise ShardkitError(f"'{old_name}' has its name from a prefab or a `repeat`")
        rename_in_text(level.files, {entry.keys: name})
        level.selection = [(*parent, name)]


def delete(level: Level, entities: list[int]) -> None:
    """Deletes some entities, and the joints that hold them. Raises `ShardkitError` if it cannot."""
    engine = level.engine
    members = {member for entity in entities for member in engine.search(entity)}
    with level.editing("it is still needed") as writer:
        doomed = list(entities)
        for entity, joint in engine.query(Joint):
            if entity in members or entity not in level.placed:
                continue
            if members.isdisjoint((joint.a, joint.b)):
                continue
            entry = writer.entries.of(entity)
            if not is_bare_joint(engine, entity):
                write_removal(writer, entry, "joint")
            elif entry.is_copy:  # `without` leaves it out with the copy.
                writer.changes.delete(entry.keys)
            else:
                doomed.append(entity)
        for entity in level.outermost(doomed):
            _write_deletion(level, writer, entity)
        level.selection = []


def _write_deletion(level: Level, writer: Writer, entity: int) -> None:
    changes = writer.changes
    entry = writer.entries.of(entity)
    names = level.placed[entity]
    if entry.is_copy and is_bare_joint(level.engine, entity):
        write_removal(writer, entry, "joint")
        return
    for path in level.files.in_order:
        changes.delete(entry.keys, path)
    if len(names) > 1:
        parent = writer.entries.at(names[:-1])
        if changes.get(entry.keys[:-1]) == {}:
            changes.delete(entry.keys[:-1])
        if entry.is_copy:
            _leave_out(writer, parent, names[-1])
        elif entry.inherited is not None:
            add_to_remove(writer, parent, f"children.{names[-1]}")


def _leave_out(writer: Writer, repeated: Entry, number: str) -> None:
    keys = (*repeated.keys, "repeat", "without")
    before = writer.changes.get(keys) or repeated.expanded["repeat"].get("without") or []
    writer.changes.put(keys, [*(before if isinstance(before, list) else [before]), int(number)])

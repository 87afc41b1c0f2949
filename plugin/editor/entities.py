"""The edits that add, duplicate, rename and delete entities."""

import itertools
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..ecs.scene import as_mapping, as_names
from ..engine.scene_text import Changes, Entry, Keys, Names
from ..psr import SceneError, ShardkitError
from ..psr.names import composed
from ..systems.physics import Joint
from .arranging import arrange
from .components import add_to_remove, write_removal
from .geometry import Motion, frame_of, is_bare_joint
from .level import Level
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
        copies: dict[int, tuple[Names, Keys]] = {}
        for entity in level.outermost([*entities, *ties]):
            copies[entity] = _write_copy(
                level, writer, entity, [each for each, _ in copies.values()]
            )
        for entity, (_, keys) in copies.items():
            _rejoin(level, writer, entity, keys, {old: new for old, (new, _) in copies.items()})
        level.selection = [names for names, _ in copies.values()]
    arrange(level, level.selected, motion)
    level.join_steps(steps)


def _write_copy(level: Level, writer: Writer, entity: int, made: list[Names]) -> tuple[Names, Keys]:
    """Writes a copy of an entity in the same place, and returns its names and its keys."""
    changes = writer.changes
    entry = writer.entries.of(entity)
    *parent, name = level.placed[entity]
    data = dict(as_mapping(changes.get(entry.keys)) if entry.inherited is None else entry.expanded)
    holder, path = entry.keys[:-1], changes.file_of(entry.keys)
    if entry.is_copy:  # A `repeat` can have no other children.
        if is_bare_joint(level.engine, entity):
            raise ShardkitError("this joint is made by `repeat`, and cannot be duplicated")
        frame = frame_of(level.engine, entity)
        pose = {"position": frame.world_position, "angle": frame.world_angle}
        data["transform"] = writer.rounded(pose)
        name, parent, holder = parent[-1], [], _ENTITIES
    taken = {names[-1] for names in made if list(names[:-1]) == parent}
    name = free_name(name, taken | _names_under(level, tuple(parent)))
    changes.put((*holder, name), data, path)
    return (*parent, name), (*holder, name)


def _rejoin(
    level: Level, writer: Writer, entity: int, keys: Keys, copies: dict[int, Names]
) -> None:
    """Has the copy of an entity's joint hold the copies of the bodies that it holds."""
    joint = level.engine.try_component(entity, Joint)
    for field, body in (("a", joint.a), ("b", joint.b)) if joint else ():
        lineage = [] if body is None else level.engine.search(body, where="up")
        if (copied := next((each for each in lineage if each in copies), None)) and body != entity:
            within = level.placed[lineage[0]][len(level.placed[copied]) :]
            path = "/".join((*copies[copied], *within))
            writer.changes.put((*keys, "joint", field), path if len(keys) == 2 else f"/{path}")


def rename(level: Level, entity: int, name: str) -> None:
    """Renames an entity, and what refers to it. Raises `ShardkitError` if it cannot."""
    *parent, old_name = level.placed[entity]
    name = composed(name.strip())
    if name == old_name:
        return
    if name in _names_under(level, tuple(parent)):
        raise ShardkitError(f"there is already an entity named '{name}'")
    old_in_a_path = re.compile(rf"(?<![^/]){re.escape(old_name)}(?![^/])")

    def mend(error: SceneError, changes: Changes) -> bool:
        # The loader knows best what is a path, and says where each that is broken stands.
        mended = False
        for problem in error.problems:
            path = Path(problem.place.file) if problem.place else None
            if problem.place is None or path not in level.files.in_order:
                continue
            layout = level.files.layout(path)
            keys = layout.keys_at(layout.index_of(problem.place.line - 1, problem.place.column - 1))
            text = changes.get(keys, path) if keys else None
            if keys and isinstance(text, str) and old_in_a_path.search(text):
                changes.put(keys, old_in_a_path.sub(lambda _: name, text, count=1), path)
                mended = True
        return mended

    with level.editing(mend) as writer:
        entry = writer.entries.of(entity)
        if entry.inherited is not None:
            raise ShardkitError(f"'{old_name}' has its name from a prefab or a `repeat`")
        changes = writer.changes
        for path in level.files.in_order:  # One that is overridden would else come back.
            if changes.has(entry.keys, path):
                changes.insert(
                    (*entry.keys[:-1], name), changes.get(entry.keys, path), old_name, path
                )
                changes.delete(entry.keys, path)
        level.selection = [(*parent, name)]


def delete(level: Level, entities: list[int]) -> None:
    """Deletes some entities, and the joints that hold them. Raises `ShardkitError` if it cannot."""
    engine = level.engine
    members = {member for entity in entities for member in engine.search(entity)}
    with level.editing() as writer:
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

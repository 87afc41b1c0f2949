"""Renames entities in a scene's text, with every path that leads through them."""

from collections.abc import Mapping
from pathlib import Path

from ..engine.scene_text import Changes, Keys, SceneFiles
from ..psr import Problem

_MOST_ROUNDS = 100
"""A load tells of only so many broken paths, so mending them all may take several."""


def rename_in_text(files: SceneFiles, names: Mapping[Keys, str]) -> None:
    """Gives new names to the entries at some keys. Raises `ShardkitError` if it cannot."""
    changes = Changes(files)
    for keys, name in names.items():
        for path in files.in_order:  # One that is overridden would else come back.
            if changes.has(keys, path):
                changes.insert((*keys[:-1], name), changes.get(keys, path), keys[-1], path)
                changes.delete(keys, path)
    changes.apply()
    # The loader knows best which texts are paths, and says where each that is broken stands.
    by_old_name = {keys[-1]: name for keys, name in names.items()}
    for _ in range(_MOST_ROUNDS if names else 0):
        if not sum(_mend(changes, problem, by_old_name) for problem in files.problems()):
            return
        changes.apply()


def _mend(changes: Changes, problem: Problem, names: Mapping[str, str]) -> bool:
    """Puts a new name into the path that a problem is about, and returns whether there was one."""
    place = problem.place
    if place is None or (path := Path(place.file)) not in changes.files.in_order:
        return False
    layout = changes.files.layout(path)
    keys = layout.keys_at(layout.index_of(place.line - 1, place.column - 1))
    text = changes.get(keys, path) if keys else None
    steps = text.split("/") if isinstance(text, str) else []
    index = next((index for index, step in enumerate(steps) if step in names), None)
    if not keys or index is None:
        return False
    steps[index] = names[steps[index]]
    changes.put(keys, "/".join(steps), path)
    return True

"""The shared world as plain data, of which the authority and each mirror keep a copy.

A message has a list of entries for each table. An entry is `[key, base, content]`:

- `[key, None, row]` gives a whole row.
- `[key, base, delta]` gives the delta from the row of the key `base`, which may be the same key.
- `[key, None, None]` removes the row.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...ecs.state import EMPTY_ROW, has_transform
from ...psr import Plain
from ...systems.fracture import Asset
from ...systems.geometry import Ints
from .deltas import patched
from .pose_table import PoseTable

FIRST_LOCAL_ID = 2**40
"""The entities that a mirror spawns for itself have ids from this one up."""

Tables = dict[str, dict[Any, Plain]]
"""Entities and families by id, and assets and stores by name. In changes, None is a removal."""
_KEY_TYPES = {"entities": int, "families": int, "assets": str, "stores": str}


def empty_tables() -> Tables:
    """Returns each of the tables with no rows."""
    return {name: {} for name in _KEY_TYPES}


class ChangedTable:
    """A view of a table as it would be after some changes."""

    def __init__(self, table: dict[Any, Plain], changes: dict[Any, Plain]) -> None:
        self._table = table
        self._changes = changes

    def get(self, key: Any) -> Plain:
        """Returns the row of a key, or None if there would be none."""
        return self._changes[key] if key in self._changes else self._table.get(key)

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None


def whole_number(value: Plain, what: str) -> int:
    """Returns a tick or an id from a message. Raises `ValueError` if it cannot be one."""
    if type(value) is not int or not 0 <= value < FIRST_LOCAL_ID:
        raise ValueError(f"{what} is not a whole number in range")
    return value


@dataclass
class Replica:
    """One side's copy of the shared world. Rows are replaced, and never changed in place."""

    tables: Tables = field(default_factory=empty_tables)
    poses: PoseTable = field(default_factory=PoseTable)
    assets: dict[str, Asset] = field(default_factory=dict)
    """On a mirror, the objects that were built from the rows of the table of assets."""

    def as_message(self) -> Plain:
        """Returns the tables and the poses, as a full state holds them."""
        entries = {
            name: [[key, None, row] for key, row in table.items()]
            for name, table in self.tables.items()
        }
        return entries | {"poses": PoseTable().delta_to(self.poses)}

    def changes_in(self, data: Plain) -> tuple[Tables, dict[int, Plain]]:
        """Returns the rows that a message changes, and the row that each entity's was made from.

        The replica is not changed. Raises whatever a message of the wrong form leads to.
        """
        changes = empty_tables()
        bases = {}
        for name, key_type in _KEY_TYPES.items():
            table = ChangedTable(self.tables[name], changes[name])
            for key, base_key, content in data.get(name, ()):
                if type(key) is not key_type or key in changes[name]:
                    raise ValueError(f"a key of its {name} is wrong, or comes twice")
                base = None if base_key is None else table.get(base_key)
                removes_nothing = content is None and key not in table
                if removes_nothing or (base_key is not None and base is None):
                    raise ValueError(f"it changes one of the {name} that is not there")
                changes[name][key] = content if base is None else patched(base, content)
                if name == "entities":
                    bases[whole_number(key, "an id")] = base or EMPTY_ROW
        return changes, bases

    def posed_after(self, changed_rows: dict[int, Plain]) -> Ints:
        """Returns the entities that will have a transform once these rows have changed."""
        known = self.tables["entities"]
        gained_or_lost = [
            entity
            for entity, row in changed_rows.items()
            if has_transform(row) != has_transform(known.get(entity))
        ]
        if not gained_or_lost:
            return self.poses.entities
        return np.setxor1d(self.poses.entities, gained_or_lost, assume_unique=True)

    def advance(self, changes: Tables, poses: PoseTable, assets: dict[str, Asset]) -> None:
        """Takes all that an update brings: its rows, its poses and the assets built for it."""
        self.change_rows(changes)
        self.poses = poses
        for key in changes["assets"]:
            self.assets.pop(key, None)
        self.assets |= assets

    def change_rows(self, changes: Tables) -> None:
        """Adds, replaces and removes rows of the tables."""
        for name, rows in changes.items():
            table = self.tables[name]
            for key, row in rows.items():
                if row is None:
                    table.pop(key, None)
                else:
                    table[key] = row


def source_of(row: Plain) -> int | None:
    """Returns the id of the family that a row's entity is a piece of, or None if it is no piece."""
    piece = row["components"].get("piece") if row else None
    return piece["source"] if piece else None

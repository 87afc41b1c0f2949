"""The shared world as plain data, of which the authority and each mirror keep a copy."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...ecs.state import NO_ENTITY, has_transform
from ...psr import Plain
from ...systems.fracture import Asset
from ...systems.geometry import Ints
from .deltas import patched
from .pose_table import PoseTable

FIRST_LOCAL_ID = 2**40
"""Of the entities that a mirror spawns for itself."""

Tables = dict[str, dict[Any, Plain]]
"""Entities and families by id, and assets and stores by name. In changes, None is a removal."""
KEY_TYPES = {"entities": int, "families": int, "assets": str, "stores": str}


def no_tables() -> Tables:
    return {name: {} for name in KEY_TYPES}


class ChangedTable:
    """A table as it would be after some changes."""

    def __init__(self, table: dict[Any, Plain], changes: dict[Any, Plain]) -> None:
        self._table, self._changes = table, changes

    def get(self, key: Any) -> Plain:
        return self._changes[key] if key in self._changes else self._table.get(key)

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None


def whole_number(value: Plain, what: str) -> int:
    if type(value) is not int or not 0 <= value < FIRST_LOCAL_ID:
        raise ValueError(f"{what} is not a whole number in range")
    return value


@dataclass
class Replica:
    """Rows are never changed in place."""

    tables: Tables = field(default_factory=no_tables)
    poses: PoseTable = field(default_factory=PoseTable)
    assets: dict[str, Asset] = field(default_factory=dict)
    """On a mirror, what the rows of that table were built into."""

    def as_message(self) -> Plain:
        """The tables and the poses of a full state."""
        rows = {
            name: [[key, None, row] for key, row in own.items()]
            for name, own in self.tables.items()
        }
        return rows | {"poses": PoseTable().delta_to(self.poses)}

    def changes_in(self, data: Plain) -> tuple[Tables, dict[int, Plain]]:
        """What a message changes; and for each entity, the row that its new one was made from."""
        changes, bases = no_tables(), {}
        for name, key_type in KEY_TYPES.items():
            table = ChangedTable(self.tables[name], changes[name])
            for key, like, row in data.get(name, ()):
                if type(key) is not key_type or key in changes[name]:
                    raise ValueError(f"a key of its {name} is wrong, or comes twice")
                base = None if like is None else table.get(like)
                if (row is None and key not in table) or (like is not None and base is None):
                    raise ValueError(f"it changes one of the {name} that is not there")
                changes[name][key] = row if base is None else patched(base, row)
                if name == "entities":
                    bases[whole_number(key, "an id")] = base or NO_ENTITY
        return changes, bases

    def holders_after(self, entities: dict[int, Plain]) -> Ints:
        """The entities that will have a transform."""
        known, holders = self.tables["entities"], self.poses.entities
        flipped = [
            entity
            for entity, row in entities.items()
            if has_transform(row) != has_transform(known.get(entity))
        ]
        return np.setxor1d(holders, flipped, assume_unique=True) if flipped else holders

    def follow(self, changes: Tables, poses: PoseTable, assets: dict[str, Asset]) -> None:
        self.take(changes)
        self.poses = poses
        for key in changes["assets"]:
            self.assets.pop(key, None)
        self.assets |= assets

    def take(self, changes: Tables) -> None:
        for name, rows in changes.items():
            table = self.tables[name]
            for key, row in rows.items():
                if row is None:
                    table.pop(key, None)
                else:
                    table[key] = row


def source_of(entity: Plain) -> int | None:
    """Of a row that is a piece."""
    piece = entity and entity["components"].get("piece")
    return piece["source"] if piece else None

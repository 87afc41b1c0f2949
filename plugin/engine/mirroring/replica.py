"""The shared world as plain data, of which the authority and each mirror keep a copy."""

from dataclasses import dataclass, field
from typing import Any

from ...psr import Plain
from ...systems.fracture import Asset
from .pose_table import PoseTable

WORLD = 0
"""Among the entities, it holds the world's repositories."""
FIRST_LOCAL_ID = 2**40
"""Of the entities that a mirror spawns for itself."""

Tables = dict[str, dict[Any, Plain]]
"""Entities and families by id, and assets and stores by name. In changes, None is a removal."""
KEY_TYPES = {"entities": int, "families": int, "assets": str, "stores": str}
NO_ENTITY: Plain = {
    "name": None,
    "parent": None,
    "tags": [],
    "components": {},
    "repositories": {},
    "subsystems": {},
}


def no_tables() -> Tables:
    return {name: {} for name in KEY_TYPES}


@dataclass
class Replica:
    """Rows are never changed in place."""

    tables: Tables = field(default_factory=no_tables)
    poses: PoseTable = field(default_factory=PoseTable)
    assets: dict[str, Asset] = field(default_factory=dict)
    """On a mirror, what the rows of that table were built into."""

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

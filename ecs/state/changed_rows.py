"""The rows that have changed since the last keyframe, so that a keyframe costs what changed."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from ...psr.plain import Plain
from ...psr.records import record_of
from ..catalog import Catalog
from ..world import Changes, Frozen, View, World, freeze
from .row_watcher import RowWatcher
from .rows import WORLD_ROW, Keys

_SMALLEST_BATCH = 10
"""Fewer rows than this are not worth encoding ahead of time."""


class KeptRow(NamedTuple):
    """An entity as a keyframe keeps it."""

    frozen: Frozen
    origin: Plain
    """The description that the entity was spawned from. It is shared with the world."""


class ChangedRows(RowWatcher):
    """Collects the changed rows of one world for keyframes. The first `take` has every row."""

    def __init__(self, catalog: Catalog, world: World, changes: Changes) -> None:
        super().__init__(catalog, world, changes, catalog.unsaved)
        self._always_encoded = {WORLD_ROW}
        """The entities with parts or repositories. These change too often to be worth polling."""
        self._encoded: dict[int, KeptRow | None] = {}
        """The rows that the next `take` returns."""
        self.subscribe()
        self._marked_before = 0
        self._was_spared = False

    def look_at(self, entities: Iterable[int]) -> None:
        """Marks entities as changed. They need not be in this world."""
        self.marked.update(entities)

    def work_ahead(self, share: float) -> None:
        """Encodes that share of what is marked, so that a burst of new entities is spread out."""
        count = int(len(self.marked) * share)
        # The tick that has made the burst is long already, so it is spared if the last one was not.
        is_burst = len(self.marked) - self._marked_before >= _SMALLEST_BATCH
        self._was_spared = is_burst and not self._was_spared
        if count >= _SMALLEST_BATCH and not self._was_spared:
            for entity in list(itertools.islice(self.marked, count)):
                self._encode_entity(entity)
        self._marked_before = len(self.marked)

    def take(self) -> dict[int, KeptRow | None]:
        """Returns the rows that may have changed since the last call, with None for a despawn.

        Raises `CheckpointError` for what cannot be saved.
        """
        self.marked.update(self._always_encoded)
        self.marked.update(entity for entity, _ in self.suspects())
        for entity in sorted(self.marked):
            self._encode_entity(entity)
        self._marked_before = 0
        encoded = self._encoded
        self._encoded = {}
        return encoded

    def _encode_entity(self, entity: int) -> None:
        row = self.row(entity)
        record = self.world.records.get(entity)
        if row is None:
            self._encoded[entity] = None
        else:
            self._encoded[entity] = KeptRow(freeze(row), record.origin if record else None)
        self.marked.discard(entity)
        if entity == WORLD_ROW or (record and (record.subsystems or record.repositories)):
            self._always_encoded.add(entity)
        else:
            self._always_encoded.discard(entity)

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        """Returns an object's fields, and polls it if it is a component that changes unmarked."""
        values = super().encode(entity, keys, owner)
        record = record_of(type(owner))
        # A write to a view marks its entity, but the clearing of a reference to a despawned
        # entity does not.
        if keys[0] == "components" and (record.holds_entities or not isinstance(owner, View)):
            fields = [record.fields[name] for name in values if name in record.fields]
            self.poll_from_now(entity, keys, owner, fields)
        return values

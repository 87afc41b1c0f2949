"""The rows that have changed since they were last taken, so that a keyframe costs what changed."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from ...psr.plain import Plain
from ...psr.records import record_of
from ..catalog import Catalog
from ..world import Changes, Frozen, View, World, freeze
from .row_watcher import Poller
from .rows import WORLD, Keys, RowWriter

_FEW = 10


class KeptRow(NamedTuple):
    frozen: Frozen
    origin: Plain
    """Which the world keeps anyway."""


class ChangedRows(RowWriter):
    """It serves one world, and at first takes all of it for changed."""

    def __init__(self, catalog: Catalog, world: World, changes: Changes) -> None:
        super().__init__(catalog, world, catalog.unsaved)
        self.world, self._changes = world, changes
        self._marks = set(world.records)
        self._restless = {WORLD}
        """Those with parts or repositories, which change in most ticks."""
        self._ready: dict[int, KeptRow | None] = {}
        self._poller: Poller[tuple[int, type]] = Poller()
        self._polled: dict[int, list[type]] = {}
        changes.readers.append(self._marks)

    def close(self) -> None:
        self._changes.readers = [own for own in self._changes.readers if own is not self._marks]

    def look_at(self, entities: Iterable[int]) -> None:
        """They may be of an earlier world, and not in this one."""
        self._marks.update(entities)

    def work_ahead(self, share: float) -> None:
        """Encodes that share of what is marked, so that a burst of new entities is spread out."""
        if (count := int(len(self._marks) * share)) >= _FEW:
            for entity in list(itertools.islice(self._marks, count)):
                self._encode(entity)

    def take(self) -> dict[int, KeptRow | None]:
        """None for an entity that has gone. Raises `CheckpointError` for what cannot be saved."""
        self._marks.update(self._restless, (entity for entity, _ in self._poller.suspects()))
        for entity in sorted(self._marks):
            self._encode(entity)
        ready, self._ready = self._ready, {}
        return ready

    def _encode(self, entity: int) -> None:
        for cls in self._polled.pop(entity, ()):
            self._poller.forget((entity, cls))
        row, record = self.row(entity), self.world.records.get(entity)
        self._ready[entity] = row and KeptRow(freeze(row), record and record.origin)
        self._marks.discard(entity)
        if entity == WORLD or (record and (record.subsystems or record.repositories)):
            self._restless.add(entity)
        else:
            self._restless.discard(entity)

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        fields = super().encode(entity, keys, owner)
        record = record_of(cls := type(owner))
        # A view's writes are marked, but not its forgetting of an entity that has gone.
        if keys[0] == "components" and (record.holds_entities or not isinstance(owner, View)):
            declared = record.fields
            self._polled.setdefault(entity, []).append(cls)
            self._poller.watch((entity, cls), owner, [declared[n] for n in fields if n in declared])
        return fields

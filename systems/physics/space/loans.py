"""The host's bodies that have been adopted.

A *loan* outlasts a break, and even a despawn, so that a reset or a restore can give the body back.
"""

import math

import pymunk

from .host_original import HostOriginal

_MOST_SPENT = 1000
"""The loans of this many despawned entities are kept."""


class Loans(dict[int, HostOriginal]):
    """Gives the host's original of each adopted entity."""

    def __init__(self) -> None:
        self.despawned: dict[int, None] = {}
        """These entities have gone, the oldest first."""
        self._entity_by_body: dict[pymunk.Body, int] = {}

    def lend(self, entity: int, loan: HostOriginal) -> None:
        """Notes a loan, in place of any earlier one to this entity or of this body."""
        self.forget(self._entity_by_body.get(loan.body, entity))
        self.forget(entity)
        self[entity] = loan
        self._entity_by_body[loan.body] = entity

    def note_despawn(self, entity: int) -> None:
        """Notes that an entity has gone. If too many have, the oldest one's loan is forgotten."""
        if entity in self:
            self.despawned[entity] = None
        if len(self.despawned) > _MOST_SPENT:
            self.forget(next(iter(self.despawned)))

    def forget(self, entity: int) -> None:
        """Drops an entity's loan, if it has one."""
        loan = self.pop(entity, None)
        if loan is not None:
            del self._entity_by_body[loan.body]
        self.despawned.pop(entity, None)

    def of_body(self, body: pymunk.Body) -> HostOriginal | None:
        """Returns the loan of a pymunk body, or None if it was never adopted."""
        return self.get(self._entity_by_body.get(body, 0))

    def renumber(self, saved_areas: dict[int, float]) -> None:
        """Moves the loans to the ids of a save, for a level that was built again with other ids.

        The loans pair up with the saved entities in order, but only if all their areas agree.
        """
        pairs = list(zip(sorted(self), sorted(saved_areas), strict=False))
        areas_agree = all(math.isclose(self[old].area, saved_areas[new]) for old, new in pairs)
        if areas_agree and not saved_areas.keys() & self.keys():
            for old, new in pairs:
                self.lend(new, self[old])

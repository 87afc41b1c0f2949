"""The host's bodies that have been adopted, by entity. They outlast a break, and even a despawn,
so that a reset or a restore can give them back."""

import math

import pymunk

from .adoption import HostOriginal

_MOST_SPENT = 1000


class Loans(dict[int, HostOriginal]):
    def __init__(self) -> None:
        self.spent: dict[int, None] = {}
        """Those whose entities have been despawned, the oldest first."""
        self._entities: dict[pymunk.Body, int] = {}

    def lend(self, entity: int, loan: HostOriginal) -> None:
        for earlier in {entity, self._entities.get(loan.body, entity)}:
            self.forget(earlier)
        self[entity], self._entities[loan.body] = loan, entity

    def spend(self, entity: int) -> None:
        if entity in self:
            self.spent[entity] = None
        if len(self.spent) > _MOST_SPENT:
            self.forget(next(iter(self.spent)))

    def forget(self, entity: int) -> None:
        if (loan := self.pop(entity, None)) is not None:
            del self._entities[loan.body]
        self.spent.pop(entity, None)

    def of_body(self, body: pymunk.Body) -> HostOriginal | None:
        return self.get(self._entities.get(body, 0))

    def renumber(self, saved: dict[int, float]) -> None:
        """For a restore into a level that was built again, and so has other ids.

        `saved` has the area of each that had been adopted. They pair up if those agree in order.
        """
        pairs = list(zip(sorted(self), sorted(saved), strict=False))
        is_same = all(math.isclose(self[old].area, saved[new]) for old, new in pairs)
        if is_same and not saved.keys() & self.keys():
            for old, new in pairs:
                self.lend(new, self[old])

"""The first step after a restore, in which pymunk has forgotten every contact."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....psr import Plain
from ....psr.fields import state
from ..contacts import Impact
from ..space import Bodies


@dataclass
class RestoredContacts:
    """The world's `shardkit_touching`."""

    pairs: NDArray[np.int64] | None = state(
        None, "From a restore until the step after it: who touched whom, with 0 for a host's body."
    )


class RestoredContactFilter:
    """A store of who touched whom, so that an old contact is not taken for a blow."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self.contacts = RestoredContacts()

    @property
    def is_due(self) -> bool:
        return self.contacts.pairs is not None

    def finish(self, impacts: list[Impact]) -> list[Impact]:
        """Of that step's impacts, those between bodies that had not been touching."""
        touched, self.contacts.pairs = self.contacts.pairs, None
        old = set(map(tuple, touched.tolist())) if impacts and touched is not None else set()
        return [hit for hit in impacts if tuple(sorted(e or 0 for e in hit.entities)) not in old]

    def save(self) -> Plain:
        if self.contacts.pairs is not None:
            return self.contacts.pairs
        bodies = self._bodies
        body_index = bodies.read().body_index
        ids = bodies.reader.contacts(bodies.space, None).ids
        pairs = np.sort(body_index.entities(ids, bodies.poses.entity), axis=1)
        return pairs[np.lexsort(pairs.T)]

    def prepare(self, data: Plain) -> Callable[[], None]:
        touched = np.asarray(data, np.int64).reshape(-1, 2)
        return lambda: setattr(self.contacts, "pairs", touched)

    def clear(self) -> None:
        self.contacts.pairs = None

"""The first step after a restore, in which pymunk has forgotten every contact."""

from collections.abc import Callable

import numpy as np

from ....psr import Plain
from ...geometry import Ints
from ..contacts import Impact
from ..space import Bodies


class Resumption:
    """A store of who touched whom, so that an old contact is not taken for a blow."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._touched: Ints | None = None
        """From a restore until the step after it: pairs of entities, with 0 for a host's body."""

    @property
    def is_due(self) -> bool:
        return self._touched is not None

    def finish(self, impacts: list[Impact]) -> list[Impact]:
        """Of that step's impacts, those between bodies that had not been touching."""
        touched, self._touched = self._touched, None
        old = set(map(tuple, touched.tolist())) if impacts and touched is not None else set()
        return [hit for hit in impacts if tuple(sorted(e or 0 for e in hit.entities)) not in old]

    def save(self) -> Plain:
        if self._touched is not None:
            return self._touched
        bodies = self._bodies
        body_index = bodies.read().body_index
        ids = bodies.reader.contacts(bodies.space, None).ids
        pairs = np.sort(body_index.entities(ids, bodies.poses.entity), axis=1)
        return pairs[np.lexsort(pairs.T)]

    def prepare(self, data: Plain) -> Callable[[], None]:
        touched = np.asarray(data, np.int64).reshape(-1, 2)
        return lambda: setattr(self, "_touched", touched)

    def clear(self) -> None:
        self._touched = None

"""Keeps old contacts from counting as blows in the first step after a restore.

A restore rebuilds every body, so pymunk takes all contacts for new ones. The pairs that were
touching are therefore saved, and their impacts in that step are dropped.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....psr import Plain
from ....psr.fields import state
from ..space import Bodies
from .step import Step


@dataclass
class RestoredContacts:
    """The world's repository `shardkit_touching`."""

    pairs: NDArray[np.int64] | None = state(
        None,
        "From a restore until the step after it, these are the pairs of entities that were "
        "touching. A host's body is 0.",
    )


class RestoredContactFilter:
    """The `Store` of who touched whom, and the pass that uses it."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self.contacts = RestoredContacts()
        self.was_just_applied = False
        """This is true if the last step was the first after a restore."""

    @property
    def is_due(self) -> bool:
        """Whether there has been a restore, and no step since."""
        return self.contacts.pairs is not None

    def drop_old_contacts(self, step: Step) -> None:
        """Drops the impacts between bodies that were touching when the world was saved."""
        pairs = self.contacts.pairs
        self.contacts.pairs = None
        self.was_just_applied = pairs is not None
        if pairs is not None and step.impacts:
            old_pairs = set(map(tuple, pairs.tolist()))
            step.impacts = [
                impact
                for impact in step.impacts
                if tuple(sorted(entity or 0 for entity in impact.entities)) not in old_pairs
            ]

    def save(self) -> Plain:
        """Returns the pairs of entities that are touching, in order."""
        if self.contacts.pairs is not None:
            return self.contacts.pairs
        bodies = self._bodies
        body_index = bodies.read().body_index
        ids = bodies.reader.contacts(bodies.space).ids
        pairs = np.sort(body_index.entities(ids, bodies.poses.entity), axis=1)
        return pairs[np.lexsort(pairs.T)]

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` returned, and returns a function that puts it in place."""
        pairs = np.asarray(data, np.int64).reshape(-1, 2)
        return lambda: setattr(self.contacts, "pairs", pairs)

    def clear(self) -> None:
        """Forgets the saved pairs."""
        self.contacts.pairs = None

"""Drops a family's retired chunks during play, so that its size follows what it has left.

An engine calls `compact` late in each tick in which a family had chunks replaced. This changes the
numbers of the chunks and bonds that are not the asset's, as `LivingChunks` describes, and sends no
event. A family that no engine processes is never compacted.
"""

import numpy as np

from .actor import Actor
from .family import Family
from .family_data import LivingChunks

_FEWEST_RETIRED = 1000
"""Fewer retired chunks than this are not worth the work."""


def compact(family: Family) -> LivingChunks | None:
    """Renumbers a family and returns the new numbers, or returns None if it is not due.

    It is due when nothing is queued, and the added chunks that have been retired number at least
    `_FEWEST_RETIRED` and are at least half of all its chunks. Each `Actor` is replaced by a new
    object with the same index, and joints follow their chunks.
    """
    labels_of_added = family._actor_of_chunk[len(family.asset.chunks) :]
    retired = int(np.count_nonzero(labels_of_added < 0))
    if retired < max(_FEWEST_RETIRED, len(family.chunks) - retired) or family._orders:
        return None
    living = LivingChunks(family)
    kept = living.chunks
    family._actors = {
        index: Actor(family, index, kept.searchsorted(actor.chunk_array), actor._anchors)
        for index, actor in family._actors.items()
    }
    for joint in family.joints:
        for side, end in enumerate(joint.ends):
            if end.family is family:
                joint.ends[side] = end._replace(chunk=living.chunk(end.chunk))
    family._structure = family.structure.with_only(kept, living.bonds)
    family._actor_of_chunk = family._actor_of_chunk[kept]
    family._chunk_health = family._chunk_health[kept]
    family._values = {name: values[kept] for name, values in family._values.items()}
    family._bond_health = family._bond_health[living.bonds]
    family._compactions += 1
    return living

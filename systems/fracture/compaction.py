"""Drops the chunks that a family has made and retired, so that its size follows what it has."""

import numpy as np

from .actor import Actor
from .family import Family
from .family_data import LivingChunks

_LEAST = 1000
"""Retired chunks. Fewer are not worth the work."""


def compact(family: Family) -> LivingChunks | None:
    """Once they outnumber the rest. Returns the new numbers, or None if it has done nothing."""
    grown = family._labels[len(family.asset.chunks) :]
    retired = int(np.count_nonzero(grown < 0))
    if retired < max(_LEAST, len(family.chunks) - retired) or family._orders:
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
    family._labels, family._chunk_health = family._labels[kept], family._chunk_health[kept]
    family._bond_health = family._bond_health[living.bonds]
    family._compactions += 1
    return living

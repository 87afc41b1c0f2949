"""What each piece of a split weighs. A lone chunk's figures are worked out once for its asset."""

import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....psr import Vec2
from ... import fracture
from ...fracture import Actor, Asset
from ...fracture.actor import joined_chunks
from ...physics import Collider, Part
from ..families import colliders
from ..model import Breakable, Moments, Piece, chunk_moments


class Figures(NamedTuple):
    area: float
    weight: float
    center: Vec2
    gyration: float
    parts: dict[Part, None] | None = None
    """About its centre, if they are known. They are shared: copy them."""

    @classmethod
    def of(cls, moments: Moments) -> "Figures":
        return cls(moments.area, moments.weight, moments.center, moments.gyration)


@dataclass(eq=False, slots=True)
class NewPiece:
    actor: Actor
    figures: Figures
    parts: list[Part] | None = None
    """In the parent's frame, if they had to be taken from the parent's."""
    stays: bool = False


_LONE: weakref.WeakKeyDictionary[Asset, dict[bytes, dict[int, Figures]]] = (
    weakref.WeakKeyDictionary()
)
"""By the materials' densities, and by chunk."""


def weighed(
    breakable: Breakable, split: fracture.SplitEvent, piece: Piece, collider: Collider
) -> list[NewPiece]:
    """`piece` and `collider` are the parent's."""
    family, rest = breakable.family, split.remainder
    is_large_rest = rest is not None and rest.size > 64 and rest.anchored
    actors = split.children[1:] if is_large_rest else split.children
    children = list(map(NewPiece, actors, figures_of(breakable, actors)))
    if is_large_rest and rest is not None:  # by difference, so that its size costs nothing
        left = np.array(
            Moments.of(
                collider.area, piece.weight, collider.center + piece.origin, collider.gyration
            )
        )
        if changed := [*split.added, *split.retired]:
            signs = [1] * len(split.added) + [-1] * len(split.retired)
            left += signs @ chunk_moments(family.chunks, breakable.densities, changed)
        if children:
            left -= np.sum([Moments.of(*child.figures[:4]) for child in children], axis=0)
        children.insert(0, NewPiece(rest, Figures.of(Moments(*left.tolist()))))
    return children


def figures_of(breakable: Breakable, actors: Sequence[Actor]) -> list[Figures]:
    known = _LONE.setdefault(breakable.family.asset, {}).setdefault(
        breakable.densities.tobytes(), {}
    )
    found = [known.get(actor.chunks[0]) if actor.size == 1 else None for actor in actors]
    unknown = [actor for actor, figures in zip(actors, found, strict=True) if not figures]
    made = _figures(breakable, unknown, known)
    return [figures or next(made) for figures in found]


def _figures(
    breakable: Breakable, actors: list[Actor], known: dict[int, Figures]
) -> Iterator[Figures]:
    family = breakable.family
    chunks = joined_chunks(actors)
    firsts = np.cumsum([0, *(actor.size for actor in actors[:-1])])
    sums = np.add.reduceat(chunk_moments(family.chunks, breakable.densities, chunks), firsts)
    for actor, chunk, row in zip(actors, chunks[firsts].tolist(), sums.tolist(), strict=True):
        figures = Figures.of(Moments(*row))
        if actor.size == 1 and chunk < len(family.asset.chunks):
            parts = colliders.parts_of(family.structure, [chunk], figures.center)
            figures = known[chunk] = Figures(*figures[:4], dict.fromkeys(parts))
        yield figures

"""Works out the area, weight and centre of each new piece, and which of them are too many."""

import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ....psr import Vec2
from ... import fracture
from ...fracture import Actor, Asset, Chunks
from ...fracture.actor import joined_chunks
from ...geometry import Floats
from ...physics import Collider, Part
from ..families import colliders
from ..model import Breakable, Piece

MOST_PIECES = 5000
"""One break makes at most this many bodies."""
_MOST_SPECKS = 1000
"""A break makes more pieces than this only if it has a pixel of area for each."""
_LARGE = 64
"""What is left anchored with more chunks than this is weighed by what it has lost."""


class Moments(NamedTuple):
    """Sums over chunks, about the asset's origin, so that they can be added and subtracted."""

    area: float
    weight: float
    x: float
    y: float
    """These two are the centre, times the weight."""
    spread: float
    """This is the moment of inertia."""

    @classmethod
    def of(cls, area: float, weight: float, center: Vec2, gyration: float) -> "Moments":
        """Returns the moments of a piece whose figures are known."""
        return cls(area, weight, *(center * weight), weight * (gyration + center.dot(center)))

    @classmethod
    def of_chunks(cls, chunks: Chunks, densities: Floats, selection: Any) -> "Moments":
        """Returns the moments of the selected chunks together."""
        return cls(*chunk_moments(chunks, densities, selection).sum(axis=0).tolist())

    @property
    def center(self) -> Vec2:
        """This is the centre of mass."""
        return Vec2(self.x / self.weight, self.y / self.weight)

    @property
    def gyration(self) -> float:
        """This is the moment of inertia about the centre, for each unit of weight."""
        area, weight, x, y, spread = self
        # No shape is more compact than a disc, whatever rounding says.
        return max((spread - (x * x + y * y) / weight) / weight, area / 50)


def chunk_moments(chunks: Chunks, densities: Floats, selection: Any) -> Floats:
    """Returns a row of `Moments` for each selected chunk. `densities` has one for each material."""
    area = chunks.area[selection]
    x, y = chunks.centroid[selection].T
    density = densities[chunks.material[selection]]
    weight = area * density
    spread = chunks.second_moment[selection] * density + weight * (x * x + y * y)
    return np.array([area, weight, x * weight, y * weight, spread]).T


class Figures(NamedTuple):
    """The measures of one piece, in the frame of its asset."""

    area: float
    weight: float
    center: Vec2
    gyration: float
    parts: dict[Part, None] | None = None
    """A lone chunk's parts lie about its centre. They are shared, so copy them."""

    @classmethod
    def of(cls, moments: Moments) -> "Figures":
        """Returns the figures that some moments come to."""
        return cls(moments.area, moments.weight, moments.center, moments.gyration)


@dataclass(eq=False, slots=True)
class NewPiece:
    """An actor that is about to get an entity."""

    actor: Actor
    figures: Figures
    parts: list[Part] | None = None
    """A large piece takes these from its parent's collider. They are in the parent's frame."""
    stays: bool = False
    """It is true for an island that hangs where it is."""


_LONE_CHUNKS = weakref.WeakKeyDictionary[Asset, dict[bytes, dict[int, Figures]]]()
"""The figures of an asset's single chunks are worked out once for each set of densities."""


def new_pieces(
    breakable: Breakable, split: fracture.SplitEvent, parent: Piece, parents_collider: Collider
) -> list[NewPiece]:
    """Returns the children of a split, with their figures."""
    rest = split.remainder
    if rest is None or rest.size <= _LARGE or not rest.anchored:
        return list(map(NewPiece, split.children, figures_of(breakable, split.children)))
    freed = list(map(NewPiece, split.children[1:], figures_of(breakable, split.children[1:])))
    # The rest is weighed by difference, so that its size costs nothing.
    center = parents_collider.center + parent.origin
    left = np.array(
        Moments.of(parents_collider.area, parent.weight, center, parents_collider.gyration)
    )
    if changed := [*split.added, *split.retired]:
        signs = [1] * len(split.added) + [-1] * len(split.retired)
        left += signs @ chunk_moments(breakable.family.chunks, breakable.densities, changed)
    if freed:
        left -= np.sum([Moments.of(*piece.figures[:4]) for piece in freed], axis=0)
    return [NewPiece(rest, Figures.of(Moments(*left.tolist()))), *freed]


def figures_of(breakable: Breakable, actors: Sequence[Actor]) -> list[Figures]:
    """Returns the figures of each of some actors."""
    by_densities = _LONE_CHUNKS.setdefault(breakable.family.asset, {})
    lone_chunks = by_densities.setdefault(breakable.densities.tobytes(), {})
    known = [lone_chunks.get(actor.chunks[0]) if actor.size == 1 else None for actor in actors]
    unknown = [actor for actor, figures in zip(actors, known, strict=True) if not figures]
    measured = _measure(breakable, unknown, lone_chunks)
    return [figures or next(measured) for figures in known]


def _measure(
    breakable: Breakable, actors: list[Actor], lone_chunks: dict[int, Figures]
) -> Iterator[Figures]:
    """Yields the figures of actors, and caches those of each that is one of the asset's chunks."""
    family = breakable.family
    structure = family.structure
    assets_chunks = len(family.asset.chunks)
    chunks = joined_chunks(actors)
    firsts = list(accumulate([actor.size for actor in actors[:-1]], initial=0))
    sums = np.add.reduceat(chunk_moments(family.chunks, breakable.densities, chunks), firsts)
    for actor, chunk, row in zip(actors, chunks[firsts].tolist(), sums.tolist(), strict=True):
        figures = Figures.of(Moments(*row))
        may_be_a_body = figures.area >= (breakable.settings.rubble.shards or 0)
        if actor.size == 1 and chunk < assets_chunks and may_be_a_body:
            parts = colliders.shifted(structure.convex_parts(chunk), figures.center)
            figures = lone_chunks[chunk] = Figures(*figures[:4], dict.fromkeys(parts))
        yield figures


def surplus(areas: Sequence[float], pixel: float, most: int = MOST_PIECES) -> set[int]:
    """Returns the indices of the pieces that are too many for one break, which are the smallest.

    pymunk keeps a record for every two shapes that lie within a tenth of a second's flight of each
    other, even if they cannot collide. In a dense crowd of pieces that is nearly every pair.
    """
    if len(areas) <= _MOST_SPECKS:
        return set()
    pixels = round(sum(areas) / pixel**2)
    limit = min(max(pixels, _MOST_SPECKS), most)
    largest_first = sorted(range(len(areas)), key=areas.__getitem__, reverse=True)
    return set(largest_first[limit:])

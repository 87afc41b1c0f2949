"""What a damage program is, what it can see, and how a material scales its work."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ...psr import Point
from ..geometry import Floats, Geometry, Ints
from .errors import FractureError

if TYPE_CHECKING:
    from .actor import Actor


@dataclass(frozen=True)
class DamageMaterial:
    """Raw damage `d` becomes `d / health`: 0 at or under `lower`, and at most `upper`."""

    health: float = 1.0
    lower: float = 0.0
    upper: float = math.inf

    def __post_init__(self) -> None:
        if not (self.health > 0 and 0 <= self.lower <= self.upper):
            raise FractureError(f"{self} needs a health above 0, and 0 <= lower <= upper")

    def scale(self, raw: Floats) -> Floats:
        """The loss of health for each raw damage."""
        scaled = raw / self.health
        return np.where(scaled > self.lower, np.minimum(scaled, self.upper), 0.0)


class ActorGraph:
    """One actor's chunks and intact bonds, in the asset's coordinates. For reading only."""

    def __init__(self, actor: "Actor") -> None:
        self._index = actor.index
        self._family = actor.family
        self._structure = actor.family.structure
        self.chunks = self._structure.chunks
        self.bonds = self._structure.bonds
        self.bond_health = actor.family._bond_health

    def intact_bonds(self, box: Sequence[float] | None = None) -> Ints:
        """All of them, or at least those whose centroid or link lies in `box`."""
        labels = self._family._labels
        if box is None:
            return np.flatnonzero((self.bond_health > 0) & (labels[self.bonds.a] == self._index))
        near = self._structure.bonds_in(box)
        own: Ints = near[(self.bond_health[near] > 0) & (labels[self.bonds.a[near]] == self._index)]
        return own

    def chunks_in(self, box: Sequence[float]) -> Ints:
        """Those whose bounding box overlaps `box`."""
        near = self._structure.chunks_in(box)
        own: Ints = near[self._family._labels[near] == self._index]
        return own

    def links(self, chunk: int) -> list[tuple[int, int]]:
        """`(neighbour, bond)` for each intact bond. The neighbour may be `WORLD`."""
        return [link for link in self._structure.links(chunk) if self.bond_health[link[1]] > 0]

    def polygon(self, chunk: int) -> Geometry:
        """A chunk's outline, as shapely geometry."""
        return self._structure.polygons.geometry(chunk)

    def nearest_chunk(self, point: Point) -> int:
        """The chunk that holds the point, or else the one whose outline is nearest."""
        x, y = float(point[0]), float(point[1])
        reach = math.sqrt(self.chunks.area[0]) * 1e-3
        while math.isfinite(reach):
            near = self.chunks_in((x - reach, y - reach, x + reach, y + reach))
            if not len(near):
                reach *= 8
                continue
            distances = shapely.distance(self._structure.shapes(near), shapely.points((x, y)))
            if distances.min() <= reach:
                return int(near[distances.argmin()])
            reach = float(distances.min())
        raise FractureError(f"no chunk is near ({x}, {y})")


class DamageProgram:
    """Subclass it to write your own. It may run on any thread, and must change nothing."""

    def bounds(self) -> Sequence[float] | None:
        """The least x and y, then the greatest, of where it can do damage. None for anywhere."""
        return None

    def damage_bonds(self, graph: ActorGraph) -> tuple[ArrayLike, ArrayLike]:
        """For an actor of several graph nodes, the world included: bonds, and raw damage."""
        return (), ()

    def damage_chunk(self, graph: ActorGraph, chunk: int) -> float:
        """For an actor that is one free chunk: the raw damage to it."""
        return 0.0

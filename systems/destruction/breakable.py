"""All that is kept for one original destructible, however many pieces it is in."""

from typing import Any, NamedTuple

import numpy as np

from ...psr import Vec2
from ..fracture import WORLD, Chunks, Family
from ..geometry import Floats, Ints
from ..materials import Material
from .destructible import Destructible


class Moments(NamedTuple):
    """Sums over chunks, about the asset's origin, so that they can be added and subtracted."""

    area: float
    weight: float
    x: float
    y: float
    spread: float

    @classmethod
    def of(cls, area: float, weight: float, center: Vec2, gyration: float) -> "Moments":
        return cls(area, weight, *(center * weight), weight * (gyration + center.dot(center)))

    @property
    def center(self) -> Vec2:
        return Vec2(self.x / self.weight, self.y / self.weight)

    @property
    def gyration(self) -> float:
        center = self.center
        # No shape is more compact than a disc, whatever rounding says.
        return max(self.spread / self.weight - center.dot(center), self.area / 50)


def chunk_moments(chunks: Chunks, densities: Floats, which: Any) -> Floats:
    """A row of `Moments` for each of `which`."""
    area, centroid, density = (
        chunks.area[which],
        chunks.centroid[which],
        densities[chunks.material[which]],
    )
    weight = area * density
    spread = chunks.second_moment[which] * density + weight * (centroid**2).sum(axis=1)
    return np.column_stack([area, weight, centroid * weight[:, None], spread])


class Breakable:
    def __init__(
        self, source: int, family: Family, settings: Destructible, materials: list[Material]
    ) -> None:
        self.source = source
        self.family = family
        self.settings = settings
        self.materials = materials
        """By `family.chunks.material`."""
        self.entities: dict[int, int] = {}
        """By actor index."""
        self.densities = np.array([material.density for material in materials])
        self._toughness = np.array([material.toughness for material in materials])
        self._resistance = np.array([material.blast_resistance for material in materials])
        asset = family.asset
        self.chunk_size = float(np.sqrt(asset.chunks.area[asset.chunks.support].mean()))

    def material_name(self, chunk: int) -> str:
        named = self.family.asset.materials[self.family.chunks.material[chunk]]
        return named or self.settings.material or ""

    def material(self, chunk: int) -> Material:
        return self.materials[int(self.family.chunks.material[chunk])]

    def entity_of(self, chunk: int) -> int | None:
        return self.entities.get(int(self.family.actor_indices[chunk]))

    def bond_energies(self, bonds: Ints) -> Floats:
        """What it takes to break each, from full health."""
        return self._weaker(self._toughness, bonds) * self.family.bonds.length[bonds]

    def blast_resistances(self, bonds: Ints) -> Floats:
        return self._weaker(self._resistance, bonds)

    def _weaker(self, by_material: Floats, bonds: Ints) -> Floats:
        a, b = self.family.bonds.a[bonds], self.family.bonds.b[bonds]
        values = by_material[self.family.chunks.material[np.stack([a, np.where(b == WORLD, a, b)])]]
        weaker: Floats = values.min(axis=0) * self.settings.strength
        return weaker

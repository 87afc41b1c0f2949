"""All that is kept for one original destructible, however many pieces it is in."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....psr import Plain, Vec2, record_of
from ....psr.fields import state
from ....psr.kinds import Summary
from ....psr.names import composed
from ...fracture import WORLD, Actor, Bonds, Chunks, Family, Pattern
from ...geometry import Floats, Ints
from ...materials import Material
from .destructible import Destructible
from .graft import Graft
from .marks import MarksByPiece

_HAIRLINE = 0.1
"""A bond that is shorter than this share of a chunk, and than a pixel, is one."""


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
        area, weight, x, y, spread = self
        # No shape is more compact than a disc, whatever rounding says.
        return max((spread - (x * x + y * y) / weight) / weight, area / 50)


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


def bond_ends(table: Bonds, bonds: Ints) -> Ints:
    """Two rows of chunks. An anchor has its one chunk at both ends."""
    a, b = table.a[bonds], table.b[bonds]
    return np.array([a, np.where(b == WORLD, a, b)])


def stones_of(forebears: Ints, stones: Ints | None) -> Ints:
    """`stones` are those of a fused thing. Matter outside its asset keeps its cell's number."""
    if stones is None:
        return forebears
    return np.where(forebears < 0, forebears, stones.take(forebears, mode="clip"))


class Breakable:
    """One original destructible with all its pieces: its family, settings and materials."""

    def __init__(
        self,
        source: int,
        family: Family,
        settings: Destructible,
        materials: list[Material],
        pixel: float = 1.0,
    ) -> None:
        self.source = source
        self.pixel = pixel
        """The size of one, in the world's units."""
        self.family = family
        self.settings = settings
        self.entities: dict[int, int] = {}
        """By actor index."""
        self.names: tuple[str | None, tuple[str, ...]] | None = None
        """The original's name and tags, once that is no longer a piece."""
        self.grafts: list[Graft] = []
        """By `family.chunks.material`, once something has been fused to it."""
        self.stones: Ints | None = None
        """Likewise, for each of its asset's chunks: the number that gives a stone its shade."""
        self.marks = MarksByPiece()
        self.soil_owed = 0.0
        """The area by which its piles have fallen short of the clods that made them."""
        self.use(materials)
        self.whole = (1.0, 1.0)
        """The area and the bonding that it started with."""
        self.measure_chunks()

    def measure_chunks(self) -> None:
        """Sets `chunk_size`, the side of a square with the area of its usual chunk."""
        table = self.family.asset.chunks
        areas = table.area[table.support]
        self.shard_sizes = np.array(
            [own.shard_size for own in self.grafts] or [0.0] * len(self.materials)
        )
        """By material: the `chunk_size` of what cracks where it is struck, or else 0."""
        if self.settings.pattern is Pattern.IMPACT and not self.grafts:
            self.shard_sizes += math.sqrt(areas.sum() / self.settings.chunks)
        sizes = self.shard_sizes[table.material[table.support]]
        counts = np.divide(areas, sizes**2, out=np.ones(len(areas)), where=sizes > 0)
        self.chunk_size = float(np.sqrt(areas.sum() / counts.sum()))

    def shard_size(self, chunk: int) -> float:
        """As `shard_sizes`, for a chunk."""
        return float(self.shard_sizes[self.family.chunks.material[chunk]])

    @property
    def speck_area(self) -> float:
        """What has less cannot be seen, and so must hold nothing up."""
        return min(25 * self.pixel**2, self.chunk_size**2 / 4)

    def use(self, materials: list[Material]) -> None:
        """Takes on these materials, in the order of its asset's."""
        self._as_defined = materials
        if self.grafts:
            materials = list(map(Graft.applied_to, self.grafts, materials))
        self.materials = materials
        """By `family.chunks.material`."""
        self.densities = np.array([material.density for material in materials])
        self._hardness = np.array([material.hardness for material in materials])
        self._toughness = np.array([material.toughness for material in materials])
        self._resistance = np.array([material.blast_resistance for material in materials])
        self._limits = np.array([(m.tension, m.compression, m.shear) for m in materials])

    def summary(self) -> Plain:
        """Its pieces and its integrity, for the inspector."""
        return {"pieces": sorted(self.entities.values()), "integrity": self.settings.integrity}

    def save(self, family: Plain) -> Plain:
        """Plain data of it, around that of its family."""
        return {
            "source": self.source,
            "asset": self.family.asset.id,
            "whole": list(self.whole),
            "family": family,
            "settings": record_of(Destructible).encode(self.settings),
            **({"names": [self.names[0], list(self.names[1])]} if self.names else {}),
            **({"grafts": self._saved_grafts(), "stones": self.stones} if self.grafts else {}),
            **(self.marks.save() if self.marks else {}),
            **({"soil_owed": self.soil_owed} if self.soil_owed else {}),
        }

    def _saved_grafts(self) -> Plain:
        return [record_of(Graft).encode(own) for own in self.grafts]

    def stones_of(self, chunks: Ints) -> Ints:
        """For each chunk, a number that it shares with all that were once one stone with it."""
        forebears = self.family.forebears(chunks)
        return stones_of(forebears, self.stones)

    def load(self, saved: Plain) -> None:
        """Takes from what `save` gave all but the family and the settings."""
        self.whole = tuple(saved["whole"])
        self.marks.load(saved)
        self.soil_owed = float(saved.get("soil_owed", 0.0))
        if names := saved.get("names"):
            self.names = names[0] and str(names[0]), tuple(map(str, names[1]))
        if len(saved.get("grafts", ())) > len(self.grafts):
            self.grafts = list(map(record_of(Graft).decode, saved["grafts"]))
            self.stones = saved["stones"]
            self.use(self._as_defined)
            self.measure_chunks()

    def take_as_whole(self, actor: int, area: float) -> None:
        """Integrity is measured against this."""
        self.whole = (area, self.bonding([actor]))

    def soundness(self, actors: list[int], area: float) -> float:
        """The lesser of the shares of area and of bond health that actors have of the whole."""
        whole_area, whole_bonding = self.whole
        bonding = self.bonding(actors) / whole_bonding if whole_bonding else 1.0
        return min(area / whole_area, bonding, 1.0)

    def bonding(self, actors: list[int]) -> float:
        """The length of their bonds, each times its health."""
        family = self.family
        owners = family.actor_indices.take(family.bonds.a)
        is_theirs = owners == actors[0] if len(actors) == 1 else np.isin(owners, actors)
        return float((np.minimum(family.bond_healths, 1) * is_theirs * family.bonds.length).sum())

    def accepts(self, tags: Iterable[str] | None) -> bool:
        """Whether `damaged_by` lets something do damage. The game itself, None, always may."""
        allowed = self.settings.damaged_by
        return (
            allowed is None
            or tags is None
            or bool({*map(composed, allowed)} & {*map(composed, tags)})
        )

    @property
    def thresholds(self) -> list[float]:
        """By material."""
        own = self.settings.threshold
        if own is None and self.settings.break_speed is not None:
            own = 0.0
        return [
            material.threshold * self.settings.heft if own is None else own
            for material in self.materials
        ]

    def is_final(self, actor: Actor) -> bool:
        """Whether it is a free chunk that cannot crumble."""
        lone = actor.size == 1 and not actor.anchored
        return lone and not self.family.structure.children(actor.chunks[0])

    def toughness(self, chunk: int) -> float:
        """The energy that breaks a unit length of a chunk's bonds."""
        return self.material(chunk).toughness * self.settings.strength * self.settings.heft

    def chunk_energy(self, chunk: int) -> float:
        """What it takes to crumble a lone chunk."""
        return min(self.toughness(chunk), 1e300) * 2 * math.sqrt(self.family.chunks.area[chunk])

    def damage_bonds(self, bonds: Ints, amounts: Floats | float) -> float:
        """Queues it, and returns the energy that it stands for."""
        energies = self.bond_energies(bonds) * np.minimum(amounts, self.family.bond_healths[bonds])
        self.family.damage_bonds(bonds, amounts)
        if len(bonds) < len(self.family.bonds) or not np.all(np.isinf(amounts)):
            self._break_hairlines(bonds[amounts >= self.family.bond_healths[bonds]])
        return float(energies[np.isfinite(energies)].sum())

    def _break_hairlines(self, broken: Ints) -> None:
        """Chunks that touch at little more than a corner hold only while their other bonds do."""
        table = self.family.bonds
        if len(broken) and len(thin := np.flatnonzero(table.length < self.chunk_size * _HAIRLINE)):
            is_loosened = np.zeros(len(self.family.chunks), bool)
            is_loosened[bond_ends(table, broken)] = True
            thin = thin[is_loosened[bond_ends(table, thin)].any(axis=0)]
            self.family.damage_bonds(thin[table.length[thin] < self.pixel], np.inf)

    def stress_limits(self, bonds: Ints) -> Floats:
        """For each bond, in tension, compression and shear: the elastic and the fatal limit."""
        scales: Floats = np.array(self.settings.stress_scale)[:, None]
        return self._weaker(self._limits, bonds) * scales

    @property
    def material_names(self) -> list[str]:
        """By `family.chunks.material`."""
        return [name or self.settings.material or "" for name in self.family.structure.materials]

    def softer_than(self, power: float | None) -> NDArray[np.bool_] | None:
        """By material: whether a cut of that power goes through it. None if it does through all."""
        return None if power is None or power >= self._hardness.max() else self._hardness <= power

    def yielding(self, bonds: Ints, power: float | None) -> Ints:
        """Those that have a chunk which is no harder than `power`."""
        if (is_soft := self.softer_than(power)) is None:
            return bonds
        materials = self.family.chunks.material[bond_ends(self.family.bonds, bonds)]
        return bonds[is_soft[materials].any(axis=0)]

    def material_name(self, chunk: int) -> str:
        """The name of a chunk's material."""
        named = self.family.structure.materials[self.family.chunks.material[chunk]]
        return named or self.settings.material or ""

    def main_material(self, chunks: Ints, amounts: Floats | None = None) -> str:
        """The name of the one that these have most of: by their areas, or by `amounts`."""
        return self.material_name(self.main_chunk(chunks, amounts))

    def main_chunk(self, chunks: Ints, amounts: Floats | None = None) -> int:
        """One of these that is of their `main_material`."""
        if len(self.materials) == 1:
            return int(chunks[0])
        table = self.family.chunks
        materials = table.material[chunks]
        sums = np.bincount(materials, table.area[chunks] if amounts is None else amounts)
        return int(chunks[(materials == sums.argmax()).argmax()])

    def material(self, chunk: int) -> Material:
        """A chunk's material, in the world's units."""
        return self.materials[int(self.family.chunks.material[chunk])]

    def entity_of(self, chunk: int) -> int | None:
        """The piece that a chunk is in, or None if it is in none."""
        return self.entities.get(int(self.family.actor_indices[chunk]))

    def bond_energies(self, bonds: Ints) -> Floats:
        """What it takes to break each, from full health."""
        return (
            self._weaker(self._toughness, bonds)
            * self.settings.heft
            * self.family.bonds.length[bonds]
        )

    def blast_resistances(self, bonds: Ints) -> Floats:
        """The explosion damage that breaks each."""
        return self._weaker(self._resistance, bonds)

    def _weaker(self, by_material: Floats, bonds: Ints) -> Floats:
        if len(by_material) == 1:
            return by_material.repeat(len(bonds), axis=0) * self.settings.strength
        values = by_material[self.family.chunks.material[bond_ends(self.family.bonds, bonds)]]
        weaker: Floats = values.min(axis=0) * self.settings.strength
        return weaker


@dataclass
class Families:
    """The world's `shardkit_destructibles`."""

    breakables: dict[int, Annotated[Breakable, Summary("a family", Breakable.summary)]] = state(
        {}, "By the id of the original."
    )

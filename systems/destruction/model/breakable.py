"""All that is kept for one original destructible, however many pieces it is in."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....psr import Plain, Vec2, param, record_of
from ....psr.names import composed
from ...fracture import WORLD, Actor, Bonds, Family, Pattern
from ...geometry import Floats, Ints
from ...images import Sprite
from ...materials import Material
from .destructible import Destructible, Piece
from .marks import MarksByPiece

MOST_FACTOR = 1e9
"""One part of a fused thing is at most this many times stronger than another."""
SOFTNESS = "shardkit_softness"
"""The share of its strength that a chunk lacks is kept among its values under this name."""
MOST_SOFTNESS = 0.999
_HAIRLINE = 0.1
"""A bond that is shorter than this share of a chunk, and than a pixel, is a hairline."""


@dataclass(frozen=True, eq=False)
class Graft:
    """The looks and the strength that one material of a fused thing has kept from its source."""

    sprite: Sprite | None = param(None, "It is drawn with this, or else as its entity is.")
    size: Vec2 = param(Vec2(1, 1), "The thing that it came from was this large.", min=0, max=1e12)
    shift: Vec2 = param(Vec2(), "That thing's origin is here now.", min=-1e12, max=1e12)
    angle: float = param(0.0, "That thing is turned by this.", unit="rad", min=-1e12, max=1e12)
    is_laid: bool = param(False, "Its chunks show as bricks.")
    shard_size: float = param(
        0.0, "If it cracks where it is struck, its shards are this large.", min=0, max=1e12
    )
    threshold: float | None = param(
        None, "It takes the place of its material's.", min=0, max=math.inf
    )
    density: float = param(1.0, "It multiplies its material's.", min=1e-40, max=1e40)
    strength: float = param(
        1.0, "It multiplies what its material can take.", min=1 / MOST_FACTOR, max=MOST_FACTOR
    )
    bearing: tuple[float, float, float] = param(
        (1.0, 1.0, 1.0),
        "They multiply its three limits of stress.",
        min=1 / MOST_FACTOR,
        max=MOST_FACTOR,
    )

    def applied_to(self, material: Material) -> Material:
        """Returns a material with this graft's density and strength."""
        tension, compression, shear = (self.strength * factor for factor in self.bearing)
        return replace(
            material,
            density=material.density * self.density,
            threshold=material.threshold if self.threshold is None else self.threshold,
            toughness=material.toughness * self.strength,
            blast_resistance=material.blast_resistance * self.strength,
            tension=material.tension * tension,
            compression=material.compression * compression,
            shear=material.shear * shear,
        )


def bond_ends(table: Bonds, bonds: Ints) -> Ints:
    """Returns two rows with the chunks at the bonds' ends. An anchor has its one chunk in both."""
    a, b = table.a[bonds], table.b[bonds]
    return np.array([a, np.where(b == WORLD, a, b)])


def stones_of(forebears: Ints, stones: Ints | None) -> Ints:
    """Returns the numbers that give chunks their shades, from those of their forebears.

    `stones` are those of a fused thing. Matter outside its asset keeps its cell's number.
    """
    if stones is None:
        return forebears
    return np.where(forebears < 0, forebears, stones.take(forebears, mode="clip"))


def is_damaged_by(settings: Destructible, tags: Iterable[str] | None) -> bool:
    """Returns whether `damaged_by` lets a culprit with these tags do damage.

    None stands for the game itself, which always may.
    """
    if settings.damaged_by is None or tags is None:
        return True
    return not set(map(composed, settings.damaged_by)).isdisjoint(map(composed, tags))


class Whole(NamedTuple):
    """What a destructible had before any damage. Its integrity is measured against this."""

    area: float
    bonding: float
    """This is the length of its bonds, each times its health."""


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
        """This is the original's entity, which may have gone."""
        self.family = family
        """The toolkit keeps its chunks and bonds here."""
        self.settings = settings
        """This is the original's component, which outlasts its entity."""
        self.pixel = pixel
        """This is the size of a pixel, in the world's units."""
        self.entities: dict[int, int] = {}
        """It maps the index of each of the family's actors to that piece's entity."""
        self.names: tuple[str | None, tuple[str, ...]] | None = None
        """It holds the original's name and tags, once that is no longer a piece."""
        self.grafts: list[Graft] = []
        """Once something has been fused to it, each of its materials has one of these."""
        self.stones: Ints | None = None
        """Once something has been fused to it, this gives each of its asset's chunks a shade."""
        self.marks = MarksByPiece()
        """These are the decals on its pieces."""
        self.soil_owed = 0.0
        """Its piles have fallen short of the clods that made them by this area."""
        self.whole = Whole(1.0, 1.0)
        """It had this much before any damage."""
        self.use_materials(materials)
        self.measure_chunks()

    def use_materials(self, materials: list[Material]) -> None:
        """Takes on these materials, which are in the order of its family's."""
        self._materials_as_defined = materials
        if self.grafts:
            materials = list(map(Graft.applied_to, self.grafts, materials))
        self.materials = materials
        """A chunk's material is at the index that `family.chunks.material` gives."""
        self.densities = np.array([material.density for material in materials])
        self._hardness = np.array([material.hardness for material in materials])
        self._toughness = np.array([material.toughness for material in materials])
        self._resistance = np.array([material.blast_resistance for material in materials])
        self._limits = np.array(
            [(material.tension, material.compression, material.shear) for material in materials]
        )

    def measure_chunks(self) -> None:
        """Works out `shard_sizes` and `chunk_size` from its asset."""
        table = self.family.asset.chunks
        areas = table.area[table.support]
        if self.grafts:
            sizes = [graft.shard_size for graft in self.grafts]
        elif self.settings.pattern is Pattern.IMPACT:
            sizes = [math.sqrt(areas.sum() / self.settings.chunks)] * len(self.materials)
        else:
            sizes = [0.0] * len(self.materials)
        self.shard_sizes = np.array(sizes)
        """A material that cracks where it is struck has its shards' size here, and another 0."""
        size_by_chunk = self.shard_sizes[table.material[table.support]]
        counts = np.divide(
            areas, size_by_chunk**2, out=np.ones(len(areas)), where=size_by_chunk > 0
        )
        self.chunk_size = float(np.sqrt(areas.sum() / counts.sum()))
        """This is the side of a square with the area of its usual chunk."""

    def shard_size(self, chunk: int) -> float:
        """Returns the size of the shards that a chunk cracks into, or 0 if it does not crack."""
        return float(self.shard_sizes[self.family.chunks.material[chunk]])

    @property
    def speck_area(self) -> float:
        """What has less area than this cannot be seen, and so must hold nothing up."""
        return min(25 * self.pixel**2, self.chunk_size**2 / 4)

    def summary(self) -> Plain:
        """Returns its pieces and its integrity, for the inspector."""
        return {"pieces": sorted(self.entities.values()), "integrity": self.settings.integrity}

    def save(self, saved_family: Plain) -> Plain:
        """Returns it as plain data, around that of its family."""
        saved: Plain = {
            "source": self.source,
            "asset": self.family.asset.id,
            "whole": list(self.whole),
            "family": saved_family,
            "settings": record_of(Destructible).encode(self.settings),
        }
        if self.names:
            name, tags = self.names
            saved["names"] = [name, list(tags)]
        if self.grafts:
            saved["grafts"] = [record_of(Graft).encode(graft) for graft in self.grafts]
            saved["stones"] = self.stones
        if self.marks:
            saved |= self.marks.save()
        if self.soil_owed:
            saved["soil_owed"] = self.soil_owed
        return saved

    def load(self, saved: Plain) -> None:
        """Takes from what `save` gave all but the family and the settings."""
        self.whole = Whole(*saved["whole"])
        self.marks.load(saved)
        self.soil_owed = float(saved.get("soil_owed", 0.0))
        if saved.get("names"):
            name, tags = saved["names"]
            self.names = (str(name) if name else name), tuple(map(str, tags))
        if len(saved.get("grafts", ())) > len(self.grafts):
            self.grafts = list(map(record_of(Graft).decode, saved["grafts"]))
            self.stones = saved["stones"]
            self.use_materials(self._materials_as_defined)
            self.measure_chunks()

    def actor_of(self, piece: Piece) -> Actor:
        """Returns the toolkit's actor behind one of its pieces."""
        return self.family.actor(piece.actor)

    def stones_of(self, chunks: Ints) -> Ints:
        """Returns a number for each chunk, which all that were once one stone have in common."""
        return stones_of(self.family.forebears(chunks), self.stones)

    def soundness(self, actors: list[int], area: float) -> float:
        """Returns the share of the whole that some actors have: of area, or of bonding if less."""
        bonding = self.bonding(actors) / self.whole.bonding if self.whole.bonding else 1.0
        return min(area / self.whole.area, bonding, 1.0)

    def bonding(self, actors: list[int]) -> float:
        """Returns the length of some actors' bonds, each times its health."""
        family = self.family
        if len(actors) == 1 and (actor := family.actor(actors[0])).size == 1 and not actor.anchored:
            return 0.0
        owners = family.actor_indices.take(family.bonds.a)
        is_counted = owners == actors[0] if len(actors) == 1 else np.isin(owners, actors)
        return float((np.minimum(family.bond_healths, 1) * is_counted * family.bonds.length).sum())

    def accepts(self, tags: Iterable[str] | None) -> bool:
        """Returns whether a culprit with these tags may damage it."""
        return is_damaged_by(self.settings, tags)

    @property
    def thresholds(self) -> list[float]:
        """An impact must have more energy than this to harm each of its materials."""
        settings = self.settings
        if settings.threshold is not None:
            return [settings.threshold] * len(self.materials)
        if settings.break_speed is not None:
            return [0.0] * len(self.materials)
        return [material.threshold * settings.heft for material in self.materials]

    def is_final(self, actor: Actor) -> bool:
        """Returns whether an actor is one free chunk that cannot crumble any further."""
        is_lone = actor.size == 1 and not actor.anchored
        return is_lone and not self.family.structure.children(actor.chunks[0])

    def toughness(self, chunk: int) -> float:
        """Returns the energy that breaks a unit length of a chunk's bonds."""
        strength = self.settings.strength
        if SOFTNESS in self.family.value_names:
            strength *= self._firmness(np.array([chunk])).item()
        return self.material(chunk).toughness * strength * self.settings.heft

    def _firmness(self, chunks: Ints) -> Floats:
        """Returns the share of its strength that `Destruction.soften` has left each chunk."""
        return np.asarray(1 - self.family.values(SOFTNESS, chunks).clip(0, MOST_SOFTNESS))

    def chunk_energy(self, chunk: int) -> float:
        """Returns the energy that crumbles a lone chunk."""
        return min(self.toughness(chunk), 1e300) * 2 * math.sqrt(self.family.chunks.area[chunk])

    def energy_of_damage(self, bonds: Ints, amounts: Floats | float) -> float:
        """Returns the energy that it takes to damage bonds by these amounts of health."""
        lost = np.minimum(amounts, self.family.bond_healths[bonds])
        energies = self.bond_energies(bonds) * lost
        return float(energies[np.isfinite(energies)].sum())

    def damage_bonds(self, bonds: Ints, amounts: Floats | float) -> float:
        """Queues damage on the family, and returns the energy that it stands for."""
        energy = self.energy_of_damage(bonds, amounts)
        self.family.damage_bonds(bonds, amounts)
        breaks_all = len(bonds) >= len(self.family.bonds) and np.all(np.isinf(amounts))
        if not breaks_all:
            hairlines = self.hairlines_beside(bonds[amounts >= self.family.bond_healths[bonds]])
            if len(hairlines):
                self.family.damage_bonds(hairlines, np.inf)
        return energy

    def hairlines_beside(self, broken: Ints) -> Ints:
        """Returns the intact hairlines that break with some bonds.

        Chunks that touch at little more than a corner hold only while their other bonds do.
        """
        if not len(broken):
            return broken
        table = self.family.bonds
        thin = (table.length < min(self.chunk_size * _HAIRLINE, self.pixel)).nonzero()[0]
        thin = thin[self.family.bond_healths[thin] > 0]
        if not len(thin):
            return thin
        is_loosened = np.zeros(len(self.family.chunks), bool)
        is_loosened[bond_ends(table, broken)] = True
        hairlines: Ints = thin[is_loosened[bond_ends(table, thin)].any(axis=0)]
        return hairlines

    def stress_limits(self, bonds: Ints) -> Floats:
        """Returns each bond's elastic and fatal limit, in tension, compression and shear."""
        scales: Floats = np.array(self.settings.stress_scale)[:, None]
        return self._of_weaker_end(self._limits, bonds) * scales

    @property
    def material_names(self) -> list[str]:
        """These are the names of `materials`, in the same order."""
        return [name or self.settings.material or "" for name in self.family.structure.materials]

    def softer_than(self, power: float | None) -> NDArray[np.bool_] | None:
        """Returns which materials a cut of some power goes through, or None if that is all."""
        if power is None or power >= self._hardness.max():
            return None
        return self._hardness <= power

    def bonds_yielding_to(self, power: float | None, bonds: Ints) -> Ints:
        """Returns those of the bonds that have a chunk which is no harder than `power`."""
        is_soft = self.softer_than(power)
        if is_soft is None:
            return bonds
        materials = self.family.chunks.material[bond_ends(self.family.bonds, bonds)]
        return bonds[is_soft[materials].any(axis=0)]

    def material(self, chunk: int) -> Material:
        """Returns a chunk's material, in the world's units."""
        return self.materials[int(self.family.chunks.material[chunk])]

    def material_name(self, chunk: int) -> str:
        """Returns the name of a chunk's material."""
        name = self.family.structure.materials[self.family.chunks.material[chunk]]
        return name or self.settings.material or ""

    def main_material(self, chunks: Ints, amounts: Floats | None = None) -> str:
        """Returns the name of the material that chunks have most of, by area or by `amounts`."""
        return self.material_name(self.main_chunk(chunks, amounts))

    def main_chunk(self, chunks: Ints, amounts: Floats | None = None) -> int:
        """Returns one of the chunks that is of their `main_material`."""
        if len(self.materials) == 1:
            return int(chunks[0])
        table = self.family.chunks
        materials = table.material[chunks]
        sums = np.bincount(materials, table.area[chunks] if amounts is None else amounts)
        return int(chunks[(materials == sums.argmax()).argmax()])

    def areas_by_material(self, chunks: Ints, areas: Floats) -> dict[str, float]:
        """Returns the sums of an area for each of some chunks, by the names of their materials."""
        sums = np.bincount(self.family.chunks.material[chunks], areas).tolist()
        by_name: dict[str, float] = {}
        for name, area in zip(self.material_names, sums, strict=False):
            if area:
                by_name[name] = by_name.get(name, 0.0) + area
        return by_name

    def bond_energies(self, bonds: Ints) -> Floats:
        """Returns the energy that breaks each bond, from full health."""
        toughness = self._of_weaker_end(self._toughness, bonds)
        return toughness * self.settings.heft * self.family.bonds.length[bonds]

    def blast_resistances(self, bonds: Ints) -> Floats:
        """Returns the explosion damage that breaks each bond."""
        return self._of_weaker_end(self._resistance, bonds)

    def _of_weaker_end(self, by_material: Floats, bonds: Ints) -> Floats:
        """Returns for each bond the lower value of its two chunks' materials, times `strength`."""
        is_softened = SOFTNESS in self.family.value_names
        if len(by_material) == 1 and not is_softened:
            return by_material.repeat(len(bonds), axis=0) * self.settings.strength
        ends = bond_ends(self.family.bonds, bonds)
        values = by_material[self.family.chunks.material[ends]]
        if is_softened:
            values = (values.T * self._firmness(ends).T).T
        weaker: Floats = values.min(axis=0) * self.settings.strength
        return weaker

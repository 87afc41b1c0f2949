"""Families that an engine processes. A game may queue damage on them, and save meanwhile."""

import weakref
from collections.abc import Callable

import shapely

from ...psr.plain import Plain
from ..geometry import Floats, Ints
from .events import Event
from .family import Family
from .family_data import LivingChunks
from .registry import Registry


class EngineRegistry(Registry):
    def __init__(self, on_queued: Callable[[], object]) -> None:
        super().__init__()
        # Nobody releases an engine's assets, so each lives only as long as something uses it.
        self._assets = weakref.WeakKeyDictionary()
        self._waiting: dict[Family, None] = {}

        def note(family: Family) -> None:
            self._waiting[family] = None
            on_queued()

        self._on_queued = note

    def take_waiting(self) -> list[Family]:
        """Those with something queued."""
        waiting, self._waiting = self._waiting, {}
        return [family for family in waiting if family._orders and not family.released]


def process(family: Family) -> list[Event]:
    return family._process()


def may_be_cracked(family: Family) -> bool:
    """False while no bond has lost health, but for those that have gone with their chunks."""
    return family._is_hurt


def may_overlap(family: Family) -> bool:
    """Whether matter has grown in it, perhaps where a loose piece's chunks lie in the asset."""
    return family._has_regrown


def add_material(family: Family, name: str) -> None:
    """Gives it the next index, for what is about to be filled in."""
    family._growable().materials += (name,)
    family._has_regrown = True


def queued_on(family: Family) -> dict[int, tuple[Ints, Floats]]:
    """For each actor with something queued: the bonds to be damaged, and by how much."""
    return {index: own.bond_damage() for index, own in sorted(family._orders.items())}


def save_queued(family: Family, living: LivingChunks) -> Plain:
    """Empty if nothing is."""
    return [
        {
            "bonds": living.bonds.searchsorted(own.bond_damage()[0]),
            "amounts": own.bond_damage()[1],
            "chunks": [[living.chunk(chunk), amount] for chunk, amount in own.chunks],
            "replacements": [
                [
                    living.chunk(chunk),
                    new.bonded,
                    shapely.to_wkb(
                        family.structure.polygons.geometries(new.pieces), hex=True
                    ).tolist(),
                ]
                for chunk, new in own.replacements.items()
            ],
        }
        for _, own in sorted(family._orders.items())
    ]


def queue_saved(family: Family, saved: Plain) -> None:
    """Raises `FractureError`, or whatever data of the wrong form leads to."""
    for own in saved:
        family.damage_bonds(own["bonds"], own["amounts"])
        for chunk, amount in own["chunks"]:
            family.damage_chunk(chunk, amount)
        for chunk, bonded, shapes in own["replacements"]:
            family.replace_chunk(chunk, shapely.from_wkb(shapes), bonded=bool(bonded))

"""What an engine needs from the families that it processes, beyond the toolkit's public calls.

A game may queue damage on such a family, but only the engine processes it, in its next tick. The
game may be saved in between, so what is queued can be saved too.
"""

import weakref
from collections.abc import Callable

import shapely

from ...psr.plain import Plain
from ..geometry import Floats, Ints
from .actor import Actor
from .damage import DamageProgram
from .events import Event
from .family import Family
from .family_data import LivingChunks
from .registry import Registry


class EngineRegistry(Registry):
    """A registry that notes which families have something queued, and calls `on_queued` then."""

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
        """Returns the families that have had something queued since the last call, and still do."""
        waiting, self._waiting = self._waiting, {}
        return [family for family in waiting if family._orders and not family.released]


def process(family: Family) -> list[Event]:
    """Processes an engine's family, which `Family.process` refuses to do."""
    return family._process()


def queue_after_replacements(actor: Actor, program: DamageProgram) -> None:
    """Queues a program that is to see the chunks that are queued to replace others.

    Such a program cannot be saved, so process the family at once.
    """
    actor.family._orders_for(actor.index).programs.append((program, None))


def may_be_cracked(family: Family) -> bool:
    """Returns False while no bond has lost health, other than by going with its chunk."""
    return family._has_damaged_bonds


def may_have_islands(family: Family) -> bool:
    """Returns whether an actor may still hold parts that no bond joins."""
    return family._may_have_islands


def may_overlap(family: Family) -> bool:
    """Returns whether matter has been filled in, perhaps where a loose piece's chunks once lay."""
    return family._has_regrown


def add_material(family: Family, name: str) -> None:
    """Adds a name to the end of the family's materials, for what is about to be filled in."""
    family._growable_structure().materials += (name,)
    family._has_regrown = True


def queued_on(family: Family) -> dict[int, tuple[Ints, Floats]]:
    """Returns the bonds to be damaged and the amounts, by actor index, for all that is queued."""
    return {index: orders.bond_damage() for index, orders in sorted(family._orders.items())}


def save_queued(family: Family, living: LivingChunks) -> Plain:
    """Returns what is queued as a list with an entry for each actor, in the numbers of `living`."""
    saved = []
    for _, orders in sorted(family._orders.items()):
        bonds, amounts = orders.bond_damage()
        replacements = []
        for chunk, replacement in orders.replacements.items():
            shapes = family.structure.polygons.geometries(replacement.pieces)
            encoded = shapely.to_wkb(shapes, hex=True).tolist()
            replacements.append([living.chunk(chunk), replacement.bonded, encoded])
        saved.append(
            {
                "bonds": living.bonds.searchsorted(bonds),
                "amounts": amounts,
                "chunks": [[living.chunk(chunk), amount] for chunk, amount in orders.chunks],
                "replacements": replacements,
            }
        )
    return saved


def queue_saved(family: Family, saved: Plain) -> None:
    """Queues again what `save_queued` returned.

    Raises `FractureError`, or whatever error data of the wrong form leads to.
    """
    for orders in saved:
        family.damage_bonds(orders["bonds"], orders["amounts"])
        for chunk, amount in orders["chunks"]:
            family.damage_chunk(chunk, amount)
        for chunk, bonded, shapes in orders["replacements"]:
            family.replace_chunk(chunk, shapely.from_wkb(shapes), bonded=bool(bonded))

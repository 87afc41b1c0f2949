"""Converts a family's state to plain data and back.

The data leaves out the family's asset, and joints made with `Family.join`. It is a mapping:

- `bond_health`, `chunk_health` and `actors` (each chunk's actor's index, or -1) are arrays.
- `next_actor` is the next actor's index, and `unsorted` is true while there may be islands.
- `joints` lists each remaining internal joint's index in the asset, and its two chunks.
- `grown`, if there, holds the chunks and bonds that were added after the asset's.
- `is_cut` marks a family that has been cut, but has no added chunk to save.
- `fillings`, once matter has been filled in, names the materials after the asset's.
- `values`, if there, maps names to arrays with a number for each chunk.
- `compactions`, if there, counts how often the family has been renumbered in play.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ...psr import Plain
from ..geometry import Ints, Polygons
from .actor import Actor
from .asset import Asset
from .asset_file import checked_columns, checked_polygons
from .errors import FractureError
from .family import Family
from .joint import Joint, JointEnd
from .registry import Registry
from .structure import renumber_ends
from .tables import WORLD, Bonds

_MAX_ACTOR_INDEX = 2**48
_LEAST_LATTICE_CELL = -(2**62)
"""The forebear of matter that was filled in outside the asset is negative, down to this."""


def save_family(family: Family) -> Plain:
    """Returns a family's state as plain data, in which every chunk and bond keeps its number.

    Raises `FractureError` while damage is queued.
    """
    if family._orders or family._busy:
        raise FractureError("a family cannot be saved with damage queued; call process first")
    return save_as_it_stands(family)


def save_as_it_stands(family: Family) -> Plain:
    """Returns a family's state without what is queued. Every chunk and bond keeps its number."""
    data = _save(family, np.arange(len(family.chunks)), np.arange(len(family.bonds)))
    if family._compactions:
        data["compactions"] = family._compactions
    return data


class LivingChunks:
    """The new numbers that a family's chunks and bonds get when the retired ones are dropped.

    The asset's chunks and bonds are never dropped, so they keep their numbers. An added chunk is
    dropped if no actor has it, and an added bond if either of its chunks is in no actor. The added
    ones that are left close up, in the same order.

    An engine's snapshot is written in the new numbers, so they take effect at a restore; the family
    that was saved does not change. `compact` applies them to a family in play.
    """

    def __init__(self, family: Family) -> None:
        self._family = family
        self.chunks: Ints = np.arange(len(family.chunks))
        """These are the old numbers of the chunks that stay. Each one's place is its new number."""
        self.bonds: Ints = np.arange(len(family.bonds))
        """These are the old numbers of the bonds that stay, in the same form."""
        original = family.asset.structure
        if family.structure is not original:
            is_held = np.append(family._actor_of_chunk >= 0, True)  # the last is WORLD
            self.chunks = self.chunks[is_held[:-1] | (self.chunks < len(original.chunks))]
            has_both_ends = is_held[family.bonds.a] & is_held[family.bonds.b]
            self.bonds = self.bonds[has_both_ends | (self.bonds < len(original.bonds))]

    def chunk(self, chunk: int) -> int:
        """Returns the new number of a chunk that stays."""
        return int(self.chunks.searchsorted(chunk))

    def save(self) -> Plain:
        """Returns the family's state in the new numbers, without what is queued."""
        return _save(self._family, self.chunks, self.bonds)


def _save(family: Family, chunks: Ints, bonds: Ints) -> Plain:
    """Returns the state of these chunks and bonds, each numbered by its place among them."""
    asset = family.asset
    structure = family.structure
    data: Plain = {
        "bond_health": family._bond_health[bonds],
        "chunk_health": family._chunk_health[chunks],
        "actors": family._actor_of_chunk[chunks],
        "next_actor": family._next_index,
        "unsorted": family._may_have_islands,
        "joints": [
            [joint.internal, *(int(chunks.searchsorted(end.chunk)) for end in joint.ends)]
            for joint in family.joints
            if joint.internal is not None and all(joint.actors)
        ],
    }
    if family._values:
        data["values"] = {name: family._values[name][chunks] for name in sorted(family._values)}
    if family._has_regrown:
        data["fillings"] = list(structure.materials[len(asset.materials) :])
    added_chunks = chunks[len(asset.chunks) :]
    if len(added_chunks):
        added_bonds = structure.bonds.rows(bonds[len(asset.bonds) :])
        data["grown"] = {
            "polygons": dict(vars(structure.polygons.select(added_chunks))),
            "forebears": structure.forebear[added_chunks],
            "bonds": renumber_ends(added_bonds, chunks).columns(),
        }
        if family._has_regrown:  # otherwise each chunk has its forebear's material
            data["grown"]["materials"] = structure.chunks.material[added_chunks]
    elif structure is not asset.structure:  # its edges are painted as those of a cut thing
        data["is_cut"] = True
    return data


def load_family(asset: Asset, data: Plain, registry: Registry | None = None) -> Family:
    """Returns a new family in a saved state, with the chunk and bond numbers that the data has.

    Raises `FractureError` if the data is not of a family of this asset.
    """
    family = Family(asset, registry=registry)
    for joint in family.joints:
        joint.release()
    try:
        advance_family(family, data)
    except FractureError:
        family.release()
        raise
    for internal, a, b in data["joints"]:
        point = asset.joints[internal].point
        Joint(JointEnd(family, a, point), JointEnd(family, b, point), internal)
    return family


def advance_family(family: Family, data: Plain) -> None:
    """Brings a family that has no joints to a later saved state of itself, as a mirror does.

    Raises `FractureError` if the data is of another asset.
    """
    compactions = data.get("compactions", 0)
    if compactions != family._compactions:
        # The added chunks have been renumbered, so they are all dropped and read again.
        family._structure = family.asset.structure
        family._compactions = compactions
    family._has_regrown = "fillings" in data
    if data.get("is_cut"):
        family._growable_structure()
    if data.get("fillings"):
        family._growable_structure().materials = (*family.asset.materials, *data["fillings"])
    if data.get("grown"):
        _add_missing_rows(family, data["grown"])
    labels = np.array(data["actors"], np.int64)
    bond_health = np.array(data["bond_health"], float)
    if len(labels) != len(family.chunks) or len(bond_health) != len(family.bonds):
        raise FractureError("the saved family is of another asset")
    family._actor_of_chunk = labels
    family._bond_health = bond_health
    family._has_damaged_bonds = True
    family._chunk_health = np.array(data["chunk_health"], float)
    family._values = {name: np.array(row, float) for name, row in data.get("values", {}).items()}
    family._next_index = data["next_actor"]
    family._may_have_islands = data["unsorted"]
    _rebuild_actors(family)


def _add_missing_rows(family: Family, grown: Plain) -> None:
    """Appends those of the saved added chunks and bonds that the family does not have yet."""
    polygons = Polygons(**grown["polygons"])
    bonds = Bonds(**grown["bonds"])
    new_chunks = np.arange(len(family.chunks) - len(family.asset.chunks), len(polygons))
    if len(new_chunks):
        forebears = grown["forebears"][new_chunks]
        if "materials" in grown:
            materials = grown["materials"][new_chunks]
        else:
            materials = family.chunks.material[forebears]
        family._growable_structure().add_chunks(polygons.select(new_chunks), forebears, materials)
    new_bonds = np.arange(len(family.bonds) - len(family.asset.bonds), len(bonds))
    family._growable_structure().add_bonds(bonds.rows(new_bonds))


def _rebuild_actors(family: Family) -> None:
    """Makes an actor for each index that the family's chunks are labelled with."""
    labels = family._actor_of_chunk
    is_intact_anchor = (family.bonds.b == WORLD) & (family._bond_health > 0)
    anchor_counts = Counter(labels[family.bonds.a[is_intact_anchor]].tolist())
    order = np.argsort(labels, kind="stable")
    family._actors = {}
    for chunks in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        index = int(labels[chunks[0]])
        if index >= 0:
            family._actors[index] = Actor(family, index, chunks, anchor_counts[index])


def check_family(asset: Asset, data: Plain) -> None:
    """Checks that data from outside describes a family of this asset.

    Raises `ValueError`, or whatever error data of the wrong form leads to.
    """
    support = asset.chunks.support
    a, b = asset.bonds.a, asset.bonds.b
    fillings = data.get("fillings", [])
    if not (type(fillings) is list and all(type(name) is str and name for name in fillings)):
        raise ValueError("a family's materials are not names")
    if "grown" in data:
        material_count = len(asset.materials) + len(fillings)
        polygons, added_bonds = _checked_grown(data["grown"], len(support), material_count)
        support = np.append(support, np.ones(len(polygons), bool))
        a, b = np.append(a, added_bonds.a), np.append(b, added_bonds.b)
    _check_state(data, len(support), len(a))
    _check_actors(data, support, a, b)
    labels = data["actors"]
    for internal, *ends in data["joints"]:
        is_held = all(type(chunk) is int and chunk >= 0 and labels[chunk] >= 0 for chunk in ends)
        if not (is_held and len(ends) == 2 and internal in range(len(asset.joints))):
            raise ValueError("a family's joints are not its asset's")


def _checked_grown(grown: Plain, asset_chunks: int, material_count: int) -> tuple[Polygons, Bonds]:
    """Returns the polygons and bonds that were added, once they are known to be proper."""
    forebears = grown["forebears"]
    materials = grown.get("materials", np.zeros(len(forebears), np.int64))
    polygons = checked_polygons(grown["polygons"])
    bonds = Bonds(**checked_columns(grown["bonds"], len(grown["bonds"]["a"])))
    chunk_count = asset_chunks + len(polygons)
    least_forebear = _LEAST_LATTICE_CELL if "materials" in grown else 0
    is_proper = (
        forebears.shape == materials.shape == (len(polygons),)
        and _are_in_range(forebears, least_forebear, asset_chunks)
        and _are_in_range(materials, 0, material_count)
        and _are_in_range(bonds.a, 0, chunk_count)
        and _are_in_range(bonds.b, WORLD, chunk_count)
        and (bonds.length > 0).all()
        and (polygons.measure()[0] > 0).all()
    )
    if not is_proper:
        raise ValueError("a family's new chunks and bonds do not add up")
    return polygons, bonds


def _check_state(data: Plain, chunk_count: int, bond_count: int) -> None:
    """Checks the sizes and the ranges of the healths and of the actors' indices."""
    next_actor = data["next_actor"]
    shapes = data["actors"].shape, data["chunk_health"].shape, data["bond_health"].shape
    fits = (
        shapes == ((chunk_count,), (chunk_count,), (bond_count,))
        and type(next_actor) is int
        and next_actor < _MAX_ACTOR_INDEX
        and type(data["unsorted"]) is bool
        and _are_in_range(data["actors"], -1, next_actor)
        and (data["bond_health"] >= 0).all()
        and (data["chunk_health"] >= 0).all()
        and all(
            type(name) is str and values.shape == (chunk_count,) and np.isfinite(values).all()
            for name, values in data.get("values", {}).items()
        )
    )
    if not fits:
        raise ValueError("a family does not fit its asset")


def _check_actors(data: Plain, support: NDArray[np.bool_], a: Ints, b: Ints) -> None:
    """Checks that no intact bond joins two actors, and that a fragment is an actor by itself."""
    labels = data["actors"]
    joins_two_actors = (data["bond_health"] > 0) & (b != WORLD) & (labels[a] != labels[b])
    fragment_actors = labels[~support & (labels >= 0)]
    chunks_in_those = np.count_nonzero(np.isin(labels, fragment_actors))
    if joins_two_actors.any() or chunks_in_those > len(set(fragment_actors.tolist())):
        raise ValueError("a family's pieces do not follow its bonds")


def _are_in_range(indices: Ints, least: int, end: int) -> bool:
    """Returns whether an array holds only integers from `least` up to, but not including, `end`."""
    return indices.dtype.kind == "i" and bool(((least <= indices) & (indices < end)).all())

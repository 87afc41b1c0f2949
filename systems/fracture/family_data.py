"""A family's state as plain data. Its asset, and joints made while running, are saved apart."""

import numpy as np

from ...psr import Plain
from ..geometry import Ints, Polygons
from .actor import Actor
from .asset import Asset
from .asset_file import checked_columns, checked_polygons
from .errors import FractureError
from .family import Family
from .joint import Joint, JointEnd
from .registry import Registry
from .tables import WORLD, Bonds


def save_family(family: Family) -> Plain:
    """Raises `FractureError` while damage is queued."""
    if family._orders or family._busy:
        raise FractureError("a family cannot be saved with damage queued; call process first")
    return save_as_it_stands(family)


def save_as_it_stands(family: Family) -> Plain:
    """Without what is queued."""
    data = _save(family, np.arange(len(family.chunks)), np.arange(len(family.bonds)))
    return data | ({"compactions": family._compactions} if family._compactions else {})


class LivingChunks:
    """A family less the chunks that cuts have made and retired, and less those chunks' bonds.

    The rest are numbered anew, in the same order. The asset's own keep their numbers.
    """

    def __init__(self, family: Family) -> None:
        self._family = family
        self.chunks: Ints = np.arange(len(family.chunks))
        self.bonds: Ints = np.arange(len(family.bonds))
        if family.structure is not (own := family.asset.structure):
            is_held = np.append(family._labels >= 0, True)  # the last is WORLD
            self.chunks = self.chunks[is_held[:-1] | (self.chunks < len(own.chunks))]
            is_kept = is_held[family.bonds.a] & is_held[family.bonds.b]
            self.bonds = self.bonds[is_kept | (self.bonds < len(own.bonds))]

    def chunk(self, chunk: int) -> int:
        """Its new number."""
        return int(self.chunks.searchsorted(chunk))

    def save(self) -> Plain:
        """As `save_as_it_stands`."""
        return _save(self._family, self.chunks, self.bonds)


def _save(family: Family, chunks: Ints, bonds: Ints) -> Plain:
    asset, structure = family.asset, family.structure
    data: Plain = {
        "bond_health": family._bond_health[bonds],
        "chunk_health": family._chunk_health[chunks],
        "actors": family._labels[chunks],
        "next_actor": family._next_index,
        "unsorted": family._may_have_islands,
        "joints": [
            [joint.internal, *(int(chunks.searchsorted(end.chunk)) for end in joint.ends)]
            for joint in family.joints
            if joint.internal is not None and all(joint.actors)
        ],
    }
    if family._has_regrown:
        data["fillings"] = list(structure.materials[len(asset.materials) :])
    if len(grown := chunks[len(asset.chunks) :]):
        added = structure.bonds.rows(bonds[len(asset.bonds) :])
        a, b = (
            np.where(end == WORLD, WORLD, chunks.searchsorted(end)) for end in (added.a, added.b)
        )
        data["grown"] = {
            "polygons": dict(vars(structure.polygons.select(grown))),
            "forebears": structure.forebear[grown],
            "bonds": added.columns() | {"a": a, "b": b},
        }
        if family._has_regrown:  # or each is of its forebear's
            data["grown"]["materials"] = structure.chunks.material[grown]
    elif structure is not asset.structure:  # its edges are painted as those of a cut thing
        data["is_cut"] = True
    return data


def load_family(asset: Asset, data: Plain, registry: Registry | None = None) -> Family:
    """Raises `FractureError` if the data is not of a family of this asset."""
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
    """Brings a family that has no joints to a later state of itself."""
    if data.get("compactions", 0) != family._compactions:  # its numbers have changed
        family._structure, family._compactions = family.asset.structure, data.get("compactions", 0)
    family._has_regrown = "fillings" in data
    if data.get("is_cut"):
        family._growable_structure()
    if data.get("fillings"):
        family._growable_structure().materials = (*family.asset.materials, *data["fillings"])
    if grown := data.get("grown"):
        polygons, bonds = Polygons(**grown["polygons"]), Bonds(**grown["bonds"])
        new = np.arange(len(family.chunks) - len(family.asset.chunks), len(polygons))
        if len(new):
            forebears = grown["forebears"][new]
            is_given = "materials" in grown
            materials = grown["materials"][new] if is_given else family.chunks.material[forebears]
            family._growable_structure().add_chunks(polygons.select(new), forebears, materials)
        new = np.arange(len(family.bonds) - len(family.asset.bonds), len(bonds))
        family._growable_structure().add_bonds(bonds.rows(new))
    labels, health = np.array(data["actors"], np.int64), np.array(data["bond_health"], float)
    if (len(labels), len(health)) != (len(family.chunks), len(family.bonds)):
        raise FractureError("the saved family is of another asset")
    family._labels, family._bond_health, family._has_damaged_bonds = labels, health, True
    family._chunk_health = np.array(data["chunk_health"], float)
    family._next_index, family._may_have_islands = data["next_actor"], data["unsorted"]
    held = labels[family.bonds.a[(family.bonds.b == WORLD) & (health > 0)]]
    anchors = dict(zip(*(a.tolist() for a in np.unique(held, return_counts=True)), strict=True))
    order = np.argsort(labels, kind="stable")
    family._actors = {}
    for chunks in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if (index := int(labels[chunks[0]])) >= 0:
            family._actors[index] = Actor(family, index, chunks, anchors.get(index, 0))


def check_family(asset: Asset, data: Plain) -> None:
    """For data from outside. Raises `ValueError`, or what data of the wrong form leads to."""
    support, a, b = asset.chunks.support, asset.bonds.a, asset.bonds.b
    fillings = data.get("fillings", [])
    if not (type(fillings) is list and all(type(name) is str and name for name in fillings)):
        raise ValueError("a family's materials are not names")
    if "grown" in data:
        grown = data["grown"]
        materials = grown.get("materials", np.zeros(len(grown["forebears"]), np.int64))
        polygons, forebears = checked_polygons(grown["polygons"]), grown["forebears"]
        added = Bonds(**checked_columns(grown["bonds"], len(grown["bonds"]["a"])))
        if {forebears.shape, materials.shape} != {(len(polygons),)} or not (
            _are_below(forebears, -(2**62) if "materials" in grown else 0, len(support))
            and _are_below(materials, 0, len(asset.materials) + len(fillings))
            and _are_below(added.a, 0, len(support) + len(polygons))
            and _are_below(added.b, WORLD, len(support) + len(polygons))
            and (added.length > 0).all()
            and (polygons.measure()[0] > 0).all()
        ):
            raise ValueError("a family's new chunks and bonds do not add up")
        support = np.append(support, np.ones(len(polygons), bool))
        a, b = np.append(a, added.a), np.append(b, added.b)
    labels, health, end = data["actors"], data["bond_health"], data["next_actor"]
    shapes = labels.shape, data["chunk_health"].shape, health.shape
    if shapes != (support.shape, support.shape, a.shape) or not (
        type(end) is int
        and end < 2**48
        and type(data["unsorted"]) is bool
        and _are_below(labels, -1, end)
        and (health >= 0).all()
        and (data["chunk_health"] >= 0).all()
    ):
        raise ValueError("a family does not fit its asset")
    across = (health > 0) & (b != WORLD) & (labels[a] != labels[b])
    fragments = labels[~support & (labels >= 0)]
    if across.any() or np.count_nonzero(np.isin(labels, fragments)) > len(set(fragments.tolist())):
        raise ValueError("a family's pieces do not follow its bonds")
    for internal, *ends in data["joints"]:
        is_held = all(type(at) is int and at >= 0 and labels[at] >= 0 for at in ends)
        if not (is_held and len(ends) == 2 and internal in range(len(asset.joints))):
            raise ValueError("a family's joints are not its asset's")


def _are_below(indices: Ints, least: int, end: int) -> bool:
    return indices.dtype.kind == "i" and bool(((least <= indices) & (indices < end)).all())

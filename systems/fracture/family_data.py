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
    asset, structure = family.asset, family.structure
    data = {
        "bond_health": family._bond_health.copy(),
        "chunk_health": family._chunk_health.copy(),
        "actors": family._labels.copy(),
        "next_actor": family._next_index,
        "unsorted": family._unsorted,
        "joints": [
            [joint.internal, *(end.chunk for end in joint.ends)]
            for joint in family.joints
            if joint.internal is not None and all(joint.actors)
        ],
    }
    if len(structure.chunks) > len(asset.chunks):
        grown = np.arange(len(asset.chunks), len(structure.chunks))
        data["grown"] = {
            "polygons": dict(vars(structure.polygons.select(grown))),
            "forebears": structure.forebear[grown],
            "bonds": structure.bonds.rows(
                np.arange(len(asset.bonds), len(structure.bonds))
            ).columns(),
        }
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
    if grown := data.get("grown"):
        polygons, bonds = Polygons(**grown["polygons"]), Bonds(**grown["bonds"])
        new = np.arange(len(family.chunks) - len(family.asset.chunks), len(polygons))
        if len(new):
            family._growable().add_chunks(polygons.select(new), grown["forebears"][new])
        new = np.arange(len(family.bonds) - len(family.asset.bonds), len(bonds))
        family._growable().add_bonds(bonds.rows(new))
    labels, health = np.array(data["actors"], np.int64), np.array(data["bond_health"], float)
    if (len(labels), len(health)) != (len(family.chunks), len(family.bonds)):
        raise FractureError("the saved family is of another asset")
    family._labels, family._bond_health = labels, health
    family._chunk_health = np.array(data["chunk_health"], float)
    family._next_index, family._unsorted = data["next_actor"], data["unsorted"]
    held = labels[family.bonds.a[(family.bonds.b == WORLD) & (health > 0)]]
    anchors = dict(zip(*(a.tolist() for a in np.unique(held, return_counts=True)), strict=True))
    order = np.argsort(labels, kind="stable")
    family._actors = {}
    for chunks in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if (index := int(labels[chunks[0]])) >= 0:
            family._actors[index] = Actor(family, index, chunks, anchors.get(index, 0))


def check_family(asset: Asset, data: Plain) -> None:
    """For data from outside. Raises `ValueError`, or what data of the wrong form leads to."""
    chunks, bonds = len(asset.chunks), len(asset.bonds)
    if grown := data.get("grown"):
        count, forebears = len(checked_polygons(grown["polygons"])), grown["forebears"]
        added = Bonds(**checked_columns(grown["bonds"], len(grown["bonds"]["a"])))
        if forebears.shape != (count,) or not (
            _are_below(forebears, 0, chunks)
            and _are_below(added.a, 0, chunks + count)
            and _are_below(added.b, WORLD, chunks + count)
        ):
            raise ValueError("a family's new chunks and bonds do not add up")
        chunks, bonds = chunks + count, bonds + len(added)
    shapes = [data[name].shape for name in ("actors", "chunk_health", "bond_health")]
    if shapes != [(chunks,), (chunks,), (bonds,)] or not (
        _are_below(data["actors"], -1, data["next_actor"]) and (data["bond_health"] >= 0).all()
    ):
        raise ValueError("a family does not fit its asset")


def _are_below(indices: Ints, least: int, end: int) -> bool:
    return indices.dtype.kind == "i" and bool(((least <= indices) & (indices < end)).all())

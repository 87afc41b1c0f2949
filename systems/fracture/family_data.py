"""A family's state as plain data. Its asset, and joints made while running, are saved apart."""

import numpy as np

from ...psr import Plain
from ..geometry import Polygons
from .actor import Actor
from .asset import Asset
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
    if grown := data.get("grown"):
        family._growable().add_chunks(Polygons(**grown["polygons"]), grown["forebears"])
        family._growable().add_bonds(Bonds(**grown["bonds"]))
    labels, health = np.array(data["actors"], np.int64), np.array(data["bond_health"], float)
    if (len(labels), len(health)) != (len(family.chunks), len(family.bonds)):
        family.release()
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
    for internal, a, b in data["joints"]:
        point = asset.joints[internal].point
        Joint(JointEnd(family, a, point), JointEnd(family, b, point), internal)
    return family

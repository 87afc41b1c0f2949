"""The fracture toolkit tracks which chunks hold together. It needs no pygame, pymunk or engine.

An `Asset` describes a breakable thing as chunks and the bonds between them. A `Family` is one
instance of an asset, and an `Actor` is one connected piece of a family. Damage is queued on a
family, whose `process` applies it and reports which actors have split. See docs/toolkit.md.
"""

from ..geometry import GeometryError, box, circle, polygon, trace, trace_labels
from .actor import Actor
from .asset import Asset, InternalJoint
from .authoring import build_asset
from .bonds import Bond
from .damage import ActorGraph, DamageMaterial, DamageProgram
from .errors import FractureError, ReleasedError
from .events import FractureCommands, FractureResults, JointChange, JointEvent, SplitEvent
from .family import Family
from .family_data import load_family, save_family
from .group import Group
from .job import Job
from .joint import Joint, JointEnd
from .programs import Capsule, ImpactSpread, Radial, RingCutter, Segment, Shear
from .recipe import Area, Pattern, Recipe, RecipeKeywords, Region, Side
from .registry import Registry
from .stress import BondForces, StressSolver
from .tables import WORLD, Bonds, Chunks

__all__ = [
    "WORLD",
    "Actor",
    "ActorGraph",
    "Area",
    "Asset",
    "Bond",
    "BondForces",
    "Bonds",
    "Capsule",
    "Chunks",
    "DamageMaterial",
    "DamageProgram",
    "Family",
    "FractureCommands",
    "FractureError",
    "FractureResults",
    "GeometryError",
    "Group",
    "ImpactSpread",
    "InternalJoint",
    "Job",
    "Joint",
    "JointChange",
    "JointEnd",
    "JointEvent",
    "Pattern",
    "Radial",
    "Recipe",
    "RecipeKeywords",
    "Region",
    "Registry",
    "ReleasedError",
    "RingCutter",
    "Segment",
    "Shear",
    "Side",
    "SplitEvent",
    "StressSolver",
    "box",
    "build_asset",
    "circle",
    "load_family",
    "polygon",
    "save_family",
    "trace",
    "trace_labels",
]

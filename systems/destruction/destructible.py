"""The components of things that break."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Annotated

from ...psr import Vec2, cache, param, state
from ...psr.scalars import File
from ..fracture import Asset, Recipe
from ..images import Image
from ..materials import MaterialName


@dataclass
class Destructible(Recipe):
    """Breaks along a pattern. It implies a body, which is static while it is anchored."""

    material: MaterialName | None = param(None, "By default the body's, or else wood.")
    labels: Image | None = param(
        None, "cutout: a patch of one colour is a chunk. It is stretched over the outline."
    )
    asset: Annotated[str, File()] | None = param(
        None, "A saved asset, instead of an outline and a pattern."
    )
    threshold: float | None = param(None, "Instead of the material's.", min=0, max=math.inf)
    strength: float = param(
        1.0, "Multiplies the damage that its bonds can take.", above=0, max=math.inf
    )
    built: Asset | None = cache(None)


STRUCTURAL_FIELDS = frozenset(
    {*(field.name for field in dataclasses.fields(Recipe)), "material", "labels", "asset"}
)
"""These shape the chunks, so they cannot change once the thing is there."""


@dataclass
class Piece:
    """One connected part of a destructible. The original has one too."""

    source: int = state(0, "The original's id, which stays when that entity has gone.")
    actor: int = state(0, "Its actor's index in the family.")
    origin: Vec2 = state(Vec2(), "Where its own origin lies in the original's frame.", unit="px")
    weight: float = state(0.0, "Its mass at its materials' densities.")

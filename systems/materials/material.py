"""What a thing is made of."""

import math
from dataclasses import dataclass
from typing import Annotated

from ...psr import param
from ...psr.scalars import Defined
from ..images import Color

MaterialName = Annotated[str, Defined("materials")]


@dataclass(frozen=True)
class Material:
    """An entry with a stock material's name changes it; `prefab` builds on another."""

    density: float = param(0.002, "Mass for each unit of area.", unit="1/px²", min=1e-12, max=1e9)
    friction: float = param(0.7, min=0, max=100)
    elasticity: float = param(0.1, "How much it bounces.", min=0, max=1)
    color: Color = param(Color(160, 160, 160), "For things with no colour or image of their own.")
    threshold: float = param(4e5, "An impact of less energy does no damage.", min=0, max=math.inf)
    toughness: float = param(
        3000.0, "The impact energy that breaks a unit length of bond.", above=0, max=math.inf
    )
    blast_resistance: float = param(
        0.25, "The explosion damage that breaks a bond.", above=0, max=math.inf
    )

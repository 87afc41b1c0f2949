"""What a fused thing remembers of the things that it was made of."""

import math
from dataclasses import dataclass, replace

from ....psr import Vec2, param
from ...images import Sprite
from ...materials import Material

MOST_FACTOR = 1e9
"""One part of a fused thing is at most this many times stronger than another."""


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

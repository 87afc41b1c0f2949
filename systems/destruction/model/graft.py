"""What a fused thing remembers of the things that it was made of."""

import math
from dataclasses import dataclass, replace

from ....psr import Vec2, param
from ...images import Sprite
from ...materials import Material

MOST_FACTOR = 1e9


@dataclass(frozen=True, eq=False)
class Graft:
    """There is one for each of its asset's materials."""

    sprite: Sprite | None = param(None, "None for the entity's own.")
    size: Vec2 = param(Vec2(1, 1), "Of the thing that it came from.", min=0, max=1e12)
    shift: Vec2 = param(Vec2(), "Where that thing's origin is now.", min=-1e12, max=1e12)
    angle: float = param(0.0, unit="rad", min=-1e12, max=1e12)
    is_laid: bool = param(False, "Whether its chunks show as bricks.")
    shard_size: float = param(
        0.0, "Its `chunk_size` if it cracks where it is struck.", min=0, max=1e12
    )
    threshold: float | None = param(None, "Instead of its material's.", min=0, max=math.inf)
    density: float = param(1.0, "Times its material's.", min=1e-40, max=1e40)
    strength: float = param(1.0, "Likewise.", min=1 / MOST_FACTOR, max=MOST_FACTOR)
    bearing: tuple[float, float, float] = param(
        (1.0, 1.0, 1.0), "As `stress_scale`.", min=1 / MOST_FACTOR, max=MOST_FACTOR
    )

    def applied_to(self, material: Material) -> Material:
        tension, compression, shear = (self.strength * each for each in self.bearing)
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

"""The `water` component, and the event of a splash."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from ...psr import Vec2, fixed_fields, param, state
from ..images import Color

if TYPE_CHECKING:
    from ... import keywords

MOST_AREA = 1e9
"""No more than this many square pixels of flowing water may be added at once."""


@fixed_fields
@dataclass
class Water:
    """Makes its entity's shape water.

    All flowing water runs together, and has the density, colour and layer that were poured last.
    """

    density: float = param(
        0.003, "What has a lower density floats in it.", unit="1/px²", min=1e-12, max=1e3
    )
    flows: bool = param(False, "It runs downhill, and the shape is only where it starts.")
    inflow: float = param(
        0.0,
        "With `flows`, this much more is poured each second, at the entity's position.",
        unit="px²/s",
        min=0,
        max=1e7,
    )
    color: Color = param(Color(38, 118, 190, 150), "It lays this colour over what is in it.")
    layer: int = param(9, "Higher layers are drawn on top.", min=-1_000_000, max=1_000_000)
    poured: bool = state(False, "It is true once flowing water has left the shape.")

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(self, *values: object, **fields: Unpack["keywords.WaterFields"]) -> None: ...

    def __post_init__(self) -> None:
        if self.inflow and not self.flows:
            raise ValueError("inflow has no effect on still water; give `flows: true` too")


@dataclass(frozen=True)
class SplashEvent:
    """A body has fallen into water."""

    entity: int
    position: Vec2
    """This is where it went through the surface."""
    speed: float
    """It fell this fast."""
    size: float
    """It is about this wide."""

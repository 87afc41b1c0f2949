"""The `particles` component: how a system's particles live and look."""

from dataclasses import dataclass
from typing import Literal

from ...psr import EntityRef, fixed_fields, param
from ..images import Color, Image
from .forces import Force

MAX_PARTICLES = 2_000_000
"""The highest cap that one system may have."""


@fixed_fields
@dataclass
class ParticleSystem:
    """Particles that share a look and forces. Lists of values are spread evenly over a life."""

    lifetime: float = param(1.0, unit="s", min=1e-3, max=1e6)
    lifetime_spread: float = param(0.0, "A share of it, either way.", min=0, max=0.99)
    colors: tuple[Color, ...] = param((Color(255, 255, 255),), "Over life.")
    color_spread: float = param(
        0.0, "The most that brightness strays; hue strays a third of that.", min=0, max=1
    )
    alphas: tuple[float, ...] = param((1.0,), "Over life.", min=0, max=1)
    sizes: tuple[float, ...] = param(
        (4.0,),
        "Over life: a disc's or sprite's width, a streak's length.",
        unit="px",
        min=0,
        max=1e4,
    )
    size_spread: float = param(0.0, "A share of it, either way.", min=0, max=1)
    draw: Literal["points", "streaks", "discs", "puffs", "squares", "sprites"] = param(
        "points", "A point is one pixel, and a puff is a billow of smoke or fire."
    )
    image: Image | None = param(None, "For sprites. The colour tints it.")
    additive: bool = param(False, "Adds its light to what is behind.")
    layer: int = param(10, min=-1_000_000, max=1_000_000)
    gravity: float = param(1.0, "A multiple of the world's.", min=-1e3, max=1e3)
    forces: list[EntityRef] = param(
        [], "Entities with a force, which systems may share.", requires=Force
    )
    cap: int = param(100_000, "Beyond this many, the oldest go.", min=1, max=MAX_PARTICLES)
    pick_color: bool = param(False, "Each keeps one of `colors`, instead of going through them.")

    def __post_init__(self) -> None:
        for name in ("colors", "alphas", "sizes"):
            if not getattr(self, name):
                raise ValueError(f"{name} needs at least one value")
        if self.draw == "sprites" and self.image is None:
            raise ValueError("draw is `sprites`, which needs an image")

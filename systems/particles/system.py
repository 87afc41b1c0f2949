"""The `particles` component: how a system's particles live and look."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Unpack

from ...psr import EntityRef, fixed_fields, param
from ..images import Color, Image
from .forces import Force

if TYPE_CHECKING:
    from ... import keywords

MAX_PARTICLES = 2_000_000
"""The highest cap that one system may have."""


@fixed_fields
@dataclass
class ParticleSystem:
    """Holds particles that share a look and forces. A list's values spread evenly over a life."""

    lifetime: float = param(1.0, "A particle lives for this long.", unit="s", min=1e-3, max=1e6)
    lifetime_spread: float = param(
        0.0, "A lifetime strays by up to this share, either way.", min=0, max=0.99
    )
    colors: tuple[Color, ...] = param(
        (Color(255, 255, 255),), "A particle goes through these colours in its life."
    )
    color_spread: float = param(
        0.0, "Brightness strays by up to this share, and hue by a third of it.", min=0, max=1
    )
    alphas: tuple[float, ...] = param(
        (1.0,), "A particle goes through these opacities in its life.", min=0, max=1
    )
    sizes: tuple[float, ...] = param(
        (4.0,),
        "A particle goes through these sizes in its life. Each is a width, or a streak's length.",
        unit="px",
        min=0,
        max=1e4,
    )
    size_spread: float = param(0.0, "A size strays by up to this share, either way.", min=0, max=1)
    draw: Literal["points", "streaks", "discs", "puffs", "squares", "sprites"] = param(
        "points", "A point is one pixel, and a puff is a billow of smoke or fire."
    )
    image: Image | None = param(
        None, "With `draw: sprites`, each particle is this image, tinted by its colour."
    )
    additive: bool = param(False, "The particles add their light to what is behind them.")
    layer: int = param(10, "Higher layers are drawn on top.", min=-1_000_000, max=1_000_000)
    gravity: float = param(
        1.0, "The particles feel this multiple of the world's gravity.", min=-1e3, max=1e3
    )
    forces: list[EntityRef] = param(
        [],
        "The forces of these entities act on the particles. Systems may share them.",
        requires=Force,
    )
    cap: int = param(
        100_000, "Beyond this many particles, the oldest go.", min=1, max=MAX_PARTICLES
    )
    pick_color: bool = param(
        False, "Each particle keeps one of `colors`, instead of going through them."
    )
    lands: bool = param(False, "A particle stops where it meets a static body.")

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(
            self, *values: object, **fields: Unpack["keywords.ParticleSystemFields"]
        ) -> None: ...

    def __post_init__(self) -> None:
        for name in ("colors", "alphas", "sizes"):
            if not getattr(self, name):
                raise ValueError(f"{name} needs at least one value")
        if self.draw == "sprites" and self.image is None:
            raise ValueError("draw is `sprites`, which needs an image")

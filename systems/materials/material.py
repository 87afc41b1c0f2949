"""What a thing is made of."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from ...psr import REQUIRED, Vec2, param
from ...psr.scalars import Defined, File
from ..images import Color, Image

MaterialName = Annotated[str, Defined("materials")]
"""The type of a field that names a material."""


@dataclass(frozen=True)
class Debris:
    """Particles that a material throws where it breaks."""

    draw: Literal["points", "streaks", "discs", "puffs", "squares"] = param("discs")
    amount: float = param(0.15, "For each unit of broken length.", unit="1/px", min=0, max=1e6)
    speed: float = param(50.0, "The standard deviation.", unit="px/s", min=0, max=1e6)
    drag: float = param(0.0, unit="1/s", min=0)
    gravity: float = param(1.0, "A multiple of the world's.", min=-1e3, max=1e3)
    lifetime: float = param(0.7, unit="s", min=1e-3, max=60)
    sizes: tuple[float, ...] = param((3.0,), "Over life.", unit="px", min=0, max=1e3)
    alphas: tuple[float, ...] = param((1.0, 1.0, 0.0), "Over life.", min=0, max=1)
    colors: tuple[Color, ...] = param((), "Over life; by default that of the thing that broke.")
    lighten: float = param(0.0, "Moves that default toward white.", min=0, max=1)
    additive: bool = param(False)

    def __post_init__(self) -> None:
        if not (self.sizes and self.alphas):
            raise ValueError("sizes and alphas each need at least one value")


@dataclass(frozen=True)
class Band:
    """A stripe of colour just inside an edge."""

    color: Color = param(REQUIRED, "It may be translucent.")
    width: float = param(4.0, unit="px", above=0, max=32)


@dataclass(frozen=True)
class Material:
    """An entry with a stock material's name changes it; `prefab` builds on another."""

    density: float = param(0.002, "Mass for each unit of area.", unit="1/px²", min=1e-12, max=1e9)
    friction: float = param(0.7, min=0, max=100)
    elasticity: float = param(0.1, "How much it bounces.", min=0, max=1)
    color: Color = param(Color(160, 160, 160), "For things with no colour or image of their own.")
    look: Literal["plain", "wood", "stone", "concrete", "dirt", "metal", "glass", "ice"] = param(
        "plain", "The pattern that shades the colour."
    )
    texture: Image | None = param(None, "An image to repeat, instead of the colour and look.")
    debris: tuple[Debris, ...] = param((), "What it throws where it breaks.")
    threshold: float = param(4e5, "An impact of less energy does no damage.", min=0, max=math.inf)
    toughness: float = param(
        3000.0, "The impact energy that breaks a unit length of bond.", above=0, max=math.inf
    )
    blast_resistance: float = param(
        0.25, "The explosion damage that breaks a bond.", above=0, max=math.inf
    )
    tension: Vec2 = param(
        Vec2(3e4, 5e4),
        "Force for each unit of bond: nothing happens under the first; it breaks at the second.",
        unit="1/px",
        above=0,
        max=1e30,
    )
    compression: Vec2 = param(Vec2(4e4, 7e4), "As `tension`.", unit="1/px", above=0, max=1e30)
    shear: Vec2 = param(Vec2(1.5e4, 2.5e4), "As `tension`.", unit="1/px", above=0, max=1e30)
    break_sound: Annotated[str, File()] | None = param(
        None, "A file, instead of the sound of its look."
    )
    impact_sound: Annotated[str, File()] | None = param(None, "Likewise.")
    contact_time: float = param(
        0.05,
        "How long a blow presses on a loose thing with `stress`. A longer one loads it less.",
        unit="s",
        min=1e-4,
        max=1e3,
    )
    hardness: float = param(1.0, "A cut with less `power` spares it.", min=0, max=math.inf)
    repose: float | None = param(
        35.0,
        "The slope at which it piles, with `islands: crumble`. With none, it falls in one piece.",
        unit="°",
        min=10,
        max=75,
    )
    rim: Band | None = param(None, "Along the edges where it has been cut.")
    top: Band | None = param(None, "Along the top that it started with, as grass or snow is.")

    def in_units(self, pixels: float) -> "Material":
        """For a world whose unit is that many pixels. Stress is the same in any unit of length."""
        if pixels == 1:
            return self
        debris = tuple(
            replace(
                each,
                amount=each.amount * pixels,
                speed=each.speed / pixels,
                sizes=tuple(size / pixels for size in each.sizes),
            )
            for each in self.debris
        )
        return replace(
            self,
            density=self.density * pixels**2,
            threshold=self.threshold / pixels**2,
            toughness=self.toughness / pixels,
            debris=debris,
        )

    def __post_init__(self) -> None:
        for name in ("tension", "compression", "shear"):
            elastic, fatal = getattr(self, name)
            if fatal <= elastic:
                raise ValueError(
                    f"{name} is [elastic, fatal], and the fatal limit must be the higher"
                )

"""The `materials` section, and the fields of a material, which says what a thing is made of."""

import math
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Annotated, Literal

from ..ecs import App
from ..psr import REQUIRED, Vec2, param
from ..psr.scalars import Defined, File
from .images import Color, Image, Images, images_plugin

MaterialName = Annotated[str, Defined("materials")]
"""The type of a field that names a material."""
MaterialLook = Literal["plain", "wood", "stone", "concrete", "dirt", "metal", "glass", "ice"]


@dataclass(frozen=True)
class Debris:
    """Describes particles that a material throws where it breaks."""

    draw: Literal["points", "streaks", "discs", "puffs", "squares"] = param(
        "discs", "Each particle is drawn as one of these."
    )
    amount: float = param(
        0.15, "It throws this many for each unit of broken length.", unit="1/px", min=0, max=1e6
    )
    speed: float = param(
        50.0, "Their velocities have this standard deviation.", unit="px/s", min=0, max=1e6
    )
    drag: float = param(0.0, "Their speed falls by a factor of e this often.", unit="1/s", min=0)
    gravity: float = param(
        1.0, "They feel this multiple of the world's gravity.", min=-1e3, max=1e3
    )
    lifetime: float = param(
        0.7, "A particle lives for about this long.", unit="s", min=1e-3, max=60
    )
    sizes: tuple[float, ...] = param(
        (3.0,), "A particle goes through these sizes in its life.", unit="px", min=0, max=1e3
    )
    alphas: tuple[float, ...] = param(
        (1.0, 1.0, 0.0), "A particle goes through these opacities in its life.", min=0, max=1
    )
    colors: tuple[Color, ...] = param(
        (), "A particle goes through these colours. By default it has that of the thing that broke."
    )
    lighten: float = param(0.0, "It moves the default colour this far toward white.", min=0, max=1)
    additive: bool = param(False, "The particles add their light to what is behind them.")

    def __post_init__(self) -> None:
        if not (self.sizes and self.alphas):
            raise ValueError("sizes and alphas each need at least one value")


@dataclass(frozen=True)
class Band:
    """Describes a stripe of colour just inside an edge."""

    color: Color = param(REQUIRED, "The stripe has this colour, which may be translucent.")
    width: float = param(4.0, "The stripe is this wide.", unit="px", above=0, max=32)


@dataclass(frozen=True)
class Material:
    """Says how heavy and how strong a thing is, and how it looks and sounds.

    An entry with a stock material's name changes that material, and `prefab` builds on another.
    """

    density: float = param(
        0.002, "Each unit of area has this mass.", unit="1/px²", min=1e-12, max=1e9
    )
    friction: float = param(0.7, "It says how much it grips: 0 slides freely.", min=0, max=100)
    elasticity: float = param(0.1, "It says how much it bounces: 0 does not at all.", min=0, max=1)
    color: Color = param(
        Color(160, 160, 160), "Things with no colour or image of their own have this colour."
    )
    look: MaterialLook = param(
        "plain", "This pattern shades the colour, and chooses the stock sounds."
    )
    texture: Image | None = param(None, "This image is repeated, instead of the colour and look.")
    debris: tuple[Debris, ...] = param((), "It throws these particles where it breaks.")
    threshold: float = param(4e5, "An impact of less energy does no damage.", min=0, max=math.inf)
    toughness: float = param(
        3000.0, "This much impact energy breaks a unit length of bond.", above=0, max=math.inf
    )
    blast_resistance: float = param(
        0.25, "This much explosion damage breaks a bond.", above=0, max=math.inf
    )
    tension: Vec2 = param(
        Vec2(3e4, 5e4),
        "These limit the pull on a unit length of bond: it is unharmed under the first, and breaks "
        "at the second.",
        unit="1/px",
        above=0,
        max=1e30,
    )
    compression: Vec2 = param(
        Vec2(4e4, 7e4),
        "These limit the push on a bond, as `tension` limits the pull.",
        unit="1/px",
        above=0,
        max=1e30,
    )
    shear: Vec2 = param(
        Vec2(1.5e4, 2.5e4),
        "These limit the sideways force on a bond, as `tension` limits the pull.",
        unit="1/px",
        above=0,
        max=1e30,
    )
    break_sound: Annotated[str, File()] | None = param(
        None, "This file is played when it breaks, instead of the sound of its look."
    )
    impact_sound: Annotated[str, File()] | None = param(
        None, "This file is played when it is hit, instead of the sound of its look."
    )
    contact_time: float = param(
        0.05,
        "A blow presses this long on a loose thing with `stress`. A longer one loads it less.",
        unit="s",
        min=1e-4,
        max=1e3,
    )
    hardness: float = param(1.0, "A cut with less `power` spares it.", min=0, max=math.inf)
    repose: float | None = param(
        35.0,
        "With `islands: crumble`, it piles up at this slope. With none, it falls in one piece.",
        unit="°",
        min=10,
        max=75,
    )
    rim: Band | None = param(None, "This stripe runs along the edges where it has been cut.")
    top: Band | None = param(
        None, "This stripe runs along the top that it started with, as grass or snow does."
    )
    burn_time: float | None = param(
        None,
        "A chunk burns for this long before it is gone. With none, it does not burn.",
        unit="s",
        min=0.01,
        max=1e6,
    )
    fire_speed: float = param(
        25.0, "Fire travels sideways in it at this speed.", unit="px/s", min=0, max=1e6
    )
    buoyancy: float = param(
        1.0,
        "It displaces this multiple of its area in water. Glass and dirt have less, and so sink.",
        min=0,
        max=1e3,
    )
    __shardkit_yields__ = ("burn_time", "fire_speed", "buoyancy")
    """A game's own fields of these names, from `extend_section`, take the place of ours."""

    def in_units(self, pixels: float) -> "Material":
        """Returns this material for a world whose unit is that many pixels.

        The limits of stress stay, since they are the same in any unit of length.
        """
        if pixels == 1:
            return self
        debris = tuple(
            replace(
                spray,
                amount=spray.amount * pixels,
                speed=spray.speed / pixels,
                sizes=tuple(size / pixels for size in spray.sizes),
            )
            for spray in self.debris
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


def buoyancy_of(material: Material) -> float:
    """Returns a material's buoyancy, which is 1 if a game's own field has taken that name."""
    is_ours = material.__dataclass_fields__["buoyancy"] is Material.__dataclass_fields__["buoyancy"]
    return material.buoyancy if is_ours else 1.0


def materials_plugin(app: App) -> None:
    """Registers the `materials` section, with the stock ones."""

    def check(material: Material, root: Path) -> None:
        app.service(Images).load(material.texture, root, "texture")

    app.add_plugin(images_plugin)
    app.register_section("materials", Material, check)
    with resources.as_file(resources.files("shardkit.assets") / "materials.yaml") as stock:
        app.define_from(stock)

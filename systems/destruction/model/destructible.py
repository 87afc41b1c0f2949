"""The components of things that break."""

import dataclasses
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from ....ecs import App
from ....psr import REQUIRED, Vec2, cache, fixed_fields, param, state
from ....psr.scalars import File
from ...fracture import Asset, Recipe
from ...images import Color, Image
from ...materials import MaterialName
from ...physics import Layers

if TYPE_CHECKING:
    from .... import keywords


@dataclass(frozen=True)
class Rubble:
    """What becomes of the pieces that break off, and of a destroyed thing that is loose."""

    lifetime: float | None = param(
        None, "A piece goes after this long. By default it stays.", unit="s", above=0, max=1e6
    )
    fade: float = param(
        1.0, "A piece fades for this long at the end of its lifetime.", unit="s", min=0
    )
    smallest: float | None = param(
        None,
        "A smaller piece turns to dust. By default it is 4, or 1% of a chunk if that is less.",
        unit="px²",
        min=0,
    )
    categories: Layers | None = param(None, "Pieces are on these layers, instead of the body's.")
    mask: Layers | None = param(None, "Pieces collide with these layers, instead of the body's.")
    stress: bool = param(False, "What falls from an anchored structure feels load too.")
    drag: float = param(
        0.0,
        "It slows pieces and their spin, as a floor seen from above does.",
        unit="1/s",
        min=0,
        max=1e6,
    )
    collision_type: int | None = param(
        None, "Pieces have this, instead of the body's.", min=0, max=2**63
    )
    tags: tuple[str, ...] | None = param(
        None, "Pieces get these tags, and a destroyed original gets them instead of its own."
    )
    shards: float | None = param(
        None,
        "A loose piece with less area is a shard, and not an entity. By default that is none, or "
        "for a burst all.",
        unit="px²",
        min=0,
        max=math.inf,
    )

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(self, *values: object, **fields: Unpack["keywords.RubbleFields"]) -> None: ...

    @property
    def layers(self) -> dict[str, int]:
        """It holds those of `categories` and `mask` that are given, by name."""
        given = {"categories": self.categories, "mask": self.mask}
        return {name: bits for name, bits in given.items() if bits is not None}

    @property
    def body_fields(self) -> dict[str, int]:
        """It holds the fields of `Body` that pieces get from here, by name."""
        fields = self.layers
        if self.collision_type is not None:
            fields["collision_type"] = self.collision_type
        return fields

    def expiry(self, app: App) -> int | None:
        """Returns the tick at which rubble that is made now goes, or None if it stays."""
        if self.lifetime is None:
            return None
        return app.tick + round(self.lifetime * app.settings.tick_rate)


@dataclass(frozen=True)
class MaterialMap:
    """An image whose colours say which material is where.

    With no shape and no sprite image, it gives the outline too.
    """

    image: Image = param(REQUIRED, "It lies over the sprite's image, or else over the outline.")
    colors: dict[MaterialName, Color] = param(
        {}, "Each material is painted in its colour. Any other colour is the thing's own material."
    )
    empty: Color | None = param(None, "This colour stands for air, as transparent pixels do.")


@fixed_fields
@dataclass
class Destructible(Recipe):
    """Makes its entity break along a pattern. Its body is static while it is anchored."""

    material: MaterialName | None = param(
        None, "It is made of this. By default it is the body's, or else wood."
    )
    labels: Image | None = param(
        None, "For `cutout`, each patch of one colour is a chunk. It is stretched over the outline."
    )
    asset: Annotated[str, File()] | None = param(
        None, "This saved asset takes the place of an outline and a pattern."
    )
    threshold: float | None = param(
        None,
        "An impact needs this energy to do harm, instead of the material's.",
        min=0,
        max=math.inf,
    )
    strength: float = param(
        1.0, "It multiplies the damage that its bonds can take.", above=0, max=math.inf
    )
    break_speed: float | None = param(
        None,
        "A slower impact does nothing, and a faster one always breaks something off.",
        unit="px/s",
        min=0,
    )
    damaged_by: tuple[str, ...] | None = param(
        None, "Only entities with one of these tags damage it, and calls that name no culprit."
    )
    islands: Literal["drop", "stay", "crumble"] = param(
        "drop", "What a cut parts from the anchors falls, hangs where it is, or pours and piles."
    )
    stress: bool = param(
        False, "Its weight and its loads can break it, and its pieces too if it has no anchor."
    )
    holds: float | None = param(
        None,
        "It is made just strong enough to carry this mass, anywhere on it. That implies `stress`.",
        min=0,
        max=1e18,
    )
    destroyed_at: float = param(0.5, "It counts as destroyed at this integrity.", min=0, max=1)
    rubble: Rubble = param(Rubble(), "It says what becomes of the pieces that break off.")
    integrity: float = state(
        1.0, "Its entity still has this share of its area, or of its bonds' health if that is less."
    )
    heft: float = state(
        1.0, "An adopted body is this many times heavier than its material. Impacts scale with it."
    )
    destroyed: bool = state(False, "It is true once the integrity has fallen to `destroyed_at`.")
    stress_scale: tuple[float, float, float] = state(
        (1.0, 1.0, 1.0),
        "`holds` has multiplied the limits in tension, compression and shear by these.",
    )
    built: Asset | None = cache(None)
    material_map: MaterialMap | None = param(None, "The colours of this image stand for materials.")
    back_wall: float | None = param(
        None,
        "Where it has lost matter, its picture stays behind, at this brightness.",
        min=0,
        max=1,
    )
    anchor_to: Literal["matter", "world"] = param(
        "matter",
        "Where an anchor touches other fixed matter as the thing is placed, it holds only while "
        "that is there. With `world`, it holds whatever happens around it.",
    )

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(
            self, *values: object, **fields: Unpack["keywords.DestructibleFields"]
        ) -> None: ...


STRUCTURAL_FIELDS = frozenset(
    {
        *(field.name for field in dataclasses.fields(Recipe)),
        "material",
        "labels",
        "asset",
        "material_map",
    }
)
"""These shape the chunks, so they cannot change once the thing is there."""


@fixed_fields
@dataclass
class Piece:
    """One connected part of a destructible. The original has one too."""

    __shardkit_checked__ = True

    source: int = state(0, "This is the original's id, which stays when that entity has gone.")
    actor: int = state(0, "Its actor has this index in the family.")
    origin: Vec2 = state(Vec2(), "Its own origin lies here in the original's frame.", unit="px")
    weight: float = state(1.0, "This is its mass at its materials' densities.", above=0)
    born: int = state(0, "It broke off at this tick.")
    expires: int | None = state(None, "It goes at this tick.")

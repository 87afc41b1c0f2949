"""The scene's `settings`. They are a repository of the world, so `settings.gravity` is a path."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from ...psr import Vec2, fixed_fields, param, record_of
from ...psr.containers import Corners
from ...psr.errors import within

LARGEST = 1e9
"""No coordinate or speed may be larger. Far beyond it, pymunk's arithmetic overflows."""

Bounds = Annotated[tuple[float, float, float, float], Corners()]
"""This is the type of a field that is a Rect, or the least x and y and then the greatest."""


@fixed_fields
@dataclass
class Settings:
    """Holds what is true of the whole scene."""

    __shardkit_checked__ = True

    gravity: Vec2 = param(
        Vec2(0, 900),
        "It accelerates every dynamic body. A borrowed Space keeps its own.",
        unit="px/s²",
        min=-LARGEST,
        max=LARGEST,
    )
    y_up: bool | None = param(
        None,
        "It says whether +y is up, for anchors, images and the camera. By default that follows "
        "from gravity.",
    )
    pixels_per_unit: float | None = param(
        None,
        "It scales materials and speeds for a world that is not in pixels. By default it is 1, or "
        "with gravity between 3 and 40, what makes that 900 px/s².",
        min=1e-3,
        max=1e4,
    )
    seed: int = param(0, "It seeds every random stream and fracture pattern.", min=0, max=2**63)
    tick_rate: float = param(
        60.0, "A simulated second has this many ticks.", unit="Hz", min=1, max=10_000
    )
    substeps: int = param(1, "A tick has this many physics steps.", min=1, max=64)
    bounds: Bounds | None = param(
        None,
        "A dynamic body that leaves this box is despawned. Give the least x and y and then the "
        "greatest, or a Rect.",
        unit="px",
    )
    max_pieces: int = param(
        5000, "Beyond this many loose pieces, the small and old ones fade away as shards.", min=0
    )
    damping: float = param(
        1.0,
        "A body keeps this share of its speed over a second, as in pymunk. A borrowed Space "
        "keeps its own.",
        min=0,
        max=1,
    )

    wrap: bool = param(False, "A dynamic body that leaves the bounds comes in on the other side.")
    keep: tuple[str, ...] = param(
        (), "These repositories of the world start with their values from the level before."
    )
    max_shards: int = param(
        10_000, "Beyond this many shards, the oldest are removed.", min=0, max=200_000
    )

    # A type checker that saw this would take it to mean that any attribute may be set.
    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if field := record_of(Settings).fields.get(name):
                with within(name):
                    value = field.kind.parse(value)
            super().__setattr__(name, value)

    def __post_init__(self) -> None:
        if self.wrap and not self.bounds:
            raise ValueError("wrap needs bounds")
        if self.bounds:
            min_x, min_y, max_x, max_y = self.bounds
            if not (min_x < max_x and min_y < max_y):
                raise ValueError("bounds are the least x and y, and then the greatest")

"""The scene's `settings`: a repository of the world, so `settings.gravity` is a path."""

from dataclasses import dataclass
from typing import Annotated

from ...psr import Vec2, fixed_fields, param, record_of
from ...psr.containers import Corners
from ...psr.errors import within

LARGEST = 1e9
"""The bound on any coordinate or speed. Far beyond it, pymunk's arithmetic overflows."""

Bounds = Annotated[tuple[float, float, float, float], Corners()]
"""The type of a field that is a Rect, or the least x and y and then the greatest."""


@fixed_fields
@dataclass
class Settings:
    """What holds for the whole scene."""

    __shardkit_checked__ = True

    gravity: Vec2 = param(
        Vec2(0, 900), "A borrowed Space keeps its own.", unit="px/s²", min=-LARGEST, max=LARGEST
    )
    y_up: bool | None = param(
        None, "Whether +y is up, for anchors, images and the camera. By default, if gravity is."
    )
    pixels_per_unit: float | None = param(
        None,
        "Scales materials and speeds for a world that is not in pixels. By default 1, or with "
        "gravity between 3 and 40, what makes that 900 px/s².",
        min=1e-3,
        max=1e4,
    )
    seed: int = param(0, "Seeds every random stream and fracture pattern.", min=0, max=2**63)
    tick_rate: float = param(60.0, "Ticks in a simulated second.", unit="Hz", min=1, max=10_000)
    substeps: int = param(1, "Physics steps in a tick.", min=1, max=64)
    bounds: Bounds | None = param(
        None,
        "The least x and y, then the greatest; or a Rect. A dynamic body that leaves is despawned.",
        unit="px",
    )
    max_pieces: int = param(5000, "Beyond this much loose rubble, the small and old goes.", min=0)
    damping: float = param(
        1.0,
        "The share of its speed that a body keeps over a second, as in pymunk. A borrowed Space "
        "keeps its own.",
        min=0,
        max=1,
    )

    wrap: bool = param(False, "A dynamic body that leaves the bounds comes in on the other side.")
    keep: tuple[str, ...] = param(
        (), "Repositories of the world that start with their values from the level before."
    )

    def __setattr__(self, name: str, value: object) -> None:
        if field := record_of(Settings).fields.get(name):
            with within(name):
                value = field.kind.parse(value)
        super().__setattr__(name, value)

    def __post_init__(self) -> None:
        if self.wrap and not self.bounds:
            raise ValueError("wrap needs bounds")
        if self.bounds and not (
            self.bounds[0] < self.bounds[2] and self.bounds[1] < self.bounds[3]
        ):
            raise ValueError("bounds are the least x and y, and then the greatest")

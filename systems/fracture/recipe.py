"""How an outline is to be broken up: one declaration for scene files and for Python."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict

from ...psr import Kind, Plain, Reading, Vec2, param, record_of
from ...psr.scalars import Choice, Defined
from ...psr.vector import Point
from .. import geometry
from ..geometry import MAX_COORDINATE, Geometry

MAX_PATTERN_CHUNKS = 100_000
"""What one recipe may ask for, all its levels together."""

MaterialName = Annotated[str, Defined("materials")]


class Pattern(enum.StrEnum):
    """How an outline is cut into chunks."""

    VORONOI = "voronoi"
    RADIAL = "radial"
    BRICKS = "bricks"
    GRID = "grid"
    SLICES = "slices"
    SPLINTERS = "splinters"
    CUTOUT = "cutout"
    IMPACT = "impact"
    """One chunk, until an engine cracks it from where it is struck."""


PATTERNS_THAT_USE = {
    "sites": (Pattern.VORONOI,),
    "clusters": (Pattern.VORONOI,),
    "center": (Pattern.RADIAL,),
    "angle": (Pattern.BRICKS, Pattern.GRID, Pattern.SLICES, Pattern.SPLINTERS),
    "jitter": (Pattern.RADIAL, Pattern.SLICES),
}
"""The fields of a `Recipe` that only some patterns use."""


class Side(enum.StrEnum):
    """A side of an outline, to anchor it by."""

    BOTTOM = "bottom"
    TOP = "top"
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Area:
    """A part of an outline, in its own coordinates: one of `box`, `circle` and `polygon`."""

    box: Vec2 | None = param(None, "Width and height.", unit="px", above=0, max=MAX_COORDINATE)
    circle: float | None = param(None, "Radius.", unit="px", above=0, max=MAX_COORDINATE)
    polygon: tuple[Vec2, ...] | None = param(None, unit="px")
    at: Vec2 = param(Vec2(), "Its centre, or the origin of its points.", unit="px")

    def __post_init__(self) -> None:
        if [self.box, self.circle, self.polygon].count(None) != 2:
            raise ValueError("an area is exactly one of box, circle and polygon")
        self.geometry()

    def geometry(self) -> Geometry:
        """It as a shapely polygon. Raises `GeometryError` if it is not a proper one."""
        if self.box is not None:
            shape = geometry.box(*self.box)
        elif self.circle is not None:
            shape = geometry.circle(self.circle)
        else:
            shape = geometry.polygon(self.polygon or ())
        return geometry.moved(shape, self.at)


@dataclass(frozen=True)
class Region(Area):
    """An area whose chunks end at its border. A later region covers an earlier one."""

    material: MaterialName | None = param(None, "Instead of the whole thing's.")
    joint: Literal["pivot", "weld", "spring"] | None = param(
        None, "Joints it to each neighbouring region, instead of bonding it."
    )
    joint_at: Vec2 | None = param(None, "By default the middle of the shared border.", unit="px")


class _Anchor(Kind):
    def __init__(self) -> None:
        self._side, self._area = Choice(list(Side)), record_of(Area)

    def describe(self) -> str:
        return "a side (bottom, top, left, right) or an Area"

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self._side.schema(), self._area.schema()]}

    def read(self, value: Any, reading: Reading) -> Plain:
        is_area = isinstance(value, Mapping | Area)
        return (self._area if is_area else self._side).read(value, reading)

    def decode(self, data: Plain) -> Any:
        return (self._area if isinstance(data, dict) else self._side).decode(data)

    def encode(self, value: Any) -> Plain:
        return (self._area if isinstance(value, Area) else self._side).encode(value)


Anchor = Annotated[Side | Area, _Anchor()]


class RecipeKeywords(TypedDict, total=False):
    """The fields of `Recipe`, for an editor to complete."""

    pattern: Pattern | str
    chunks: int
    levels: Sequence[int] | int
    seed: int
    anchor: Any
    regions: Sequence[Region | Mapping[str, Any]]
    sites: Any
    clusters: int
    center: Point | None
    angle: float | None
    jitter: float


@dataclass
class Recipe:
    """The keyword arguments of `build_asset`."""

    pattern: Pattern = param(Pattern.VORONOI)
    chunks: int = param(12, "About how many.", min=1, max=MAX_PATTERN_CHUNKS)
    levels: tuple[int, ...] = param(
        (),
        "How many pieces a lone chunk crumbles into, and each of those, and so on.",
        min=2,
        max=64,
    )
    seed: int = param(0, "Another seed gives another pattern.", min=0, max=2**63)
    anchor: tuple[Anchor, ...] = param((), "What is bonded to the world.")
    regions: tuple[Region, ...] = param((), "Parts of another material, or jointed on.")
    sites: tuple[Vec2, ...] = param(
        (),
        "voronoi: the cells' centres, instead of random ones.",
        unit="px",
        min=-MAX_COORDINATE,
        max=MAX_COORDINATE,
    )
    clusters: int = param(
        0, "voronoi: gathers small cells around this many points.", min=0, max=1000
    )
    center: Vec2 | None = param(
        None,
        "radial: where the cracks meet; by default the middle.",
        unit="px",
        min=-MAX_COORDINATE,
        max=MAX_COORDINATE,
    )
    angle: float | None = param(
        None,
        "Turns rows, slices or the grain; splinters follow the long side.",
        unit="°",
        min=-360,
        max=360,
    )
    jitter: float = param(0.5, "radial and slices: how irregular.", min=0, max=1)

    def chunks_in_all(self) -> int:
        """About how many it asks for, at all levels. The count stops once it is past the limit."""
        count = total = len(self.sites) or self.chunks
        for pieces in self.levels:
            count *= pieces
            total += count
            if total > MAX_PATTERN_CHUNKS:
                break
        return total

    def __post_init__(self) -> None:
        if self.pattern is Pattern.IMPACT and self.levels:
            raise ValueError("levels cannot go with the impact pattern, whose shards crack anew")
        if self.chunks_in_all() > MAX_PATTERN_CHUNKS:
            field = "levels" if self.levels else "sites"
            raise ValueError(
                f"{field} ask for more chunks than the limit of {MAX_PATTERN_CHUNKS:,}"
            )

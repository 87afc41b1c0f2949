"""Recipes, which say how to break up an outline, in scene files and in Python alike."""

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
"""One recipe may ask for at most this many chunks, at all its levels together."""

MaterialName = Annotated[str, Defined("materials")]


class Pattern(enum.StrEnum):
    """Names a way to cut an outline into chunks."""

    VORONOI = "voronoi"
    RADIAL = "radial"
    BRICKS = "bricks"
    GRID = "grid"
    SLICES = "slices"
    SPLINTERS = "splinters"
    CUTOUT = "cutout"
    IMPACT = "impact"
    """The outline stays one chunk, until an engine cracks it from where it is struck."""


PATTERNS_THAT_USE = {
    "sites": (Pattern.VORONOI,),
    "clusters": (Pattern.VORONOI,),
    "center": (Pattern.RADIAL,),
    "angle": (Pattern.BRICKS, Pattern.GRID, Pattern.SLICES, Pattern.SPLINTERS),
    "jitter": (Pattern.RADIAL, Pattern.SLICES),
}
"""For each field of a `Recipe` that only some patterns use, this lists those patterns."""


class Side(enum.StrEnum):
    """Names a side of an outline, by which to anchor it."""

    BOTTOM = "bottom"
    TOP = "top"
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Area:
    """Marks a part of an outline, in its coordinates. Give one of `box`, `circle` and `polygon`."""

    box: Vec2 | None = param(
        None, "The area is a box of this width and height.", unit="px", above=0, max=MAX_COORDINATE
    )
    circle: float | None = param(
        None, "The area is a circle of this radius.", unit="px", above=0, max=MAX_COORDINATE
    )
    polygon: tuple[Vec2, ...] | None = param(
        None, "The area is a polygon with these corners.", unit="px"
    )
    at: Vec2 = param(
        Vec2(),
        "This is the centre of the box or circle, or the origin of the polygon's corners.",
        unit="px",
    )

    def __post_init__(self) -> None:
        if [self.box, self.circle, self.polygon].count(None) != 2:
            raise ValueError("an area is exactly one of box, circle and polygon")
        self.geometry()

    def geometry(self) -> Geometry:
        """Returns the area as a shapely polygon. Raises `GeometryError` for an improper one."""
        if self.box is not None:
            shape = geometry.box(*self.box)
        elif self.circle is not None:
            shape = geometry.smooth_circle(self.circle)
        else:
            shape = geometry.polygon(self.polygon or ())
        return geometry.moved(shape, self.at)


@dataclass(frozen=True)
class Region(Area):
    """An area whose chunks end at its border. A later region covers an earlier one."""

    material: MaterialName | None = param(
        None, "The region is made of this, instead of the whole thing's material."
    )
    joint: Literal["pivot", "weld", "spring"] | None = param(
        None, "A joint of this type holds the region to each neighbour, instead of bonds."
    )
    joint_at: Vec2 | None = param(
        None, "The joint is here, or by default in the middle of the shared border.", unit="px"
    )


class _AnchorKind(Kind):
    """Reads and writes an anchor, which is either the name of a side or an area."""

    def __init__(self) -> None:
        self._side = Choice(list(Side))
        self._area = record_of(Area)

    def describe(self) -> str:
        """Returns the words for an anchor in an error message."""
        return "a side (bottom, top, left, right) or an Area"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of an anchor."""
        return {"anyOf": [self._side.schema(), self._area.schema()]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns plain data for an anchor that a user gave."""
        kind = self._area if isinstance(value, Mapping | Area) else self._side
        return kind.read(value, reading)

    def decode(self, data: Plain) -> Any:
        """Returns the `Side` or the `Area` that plain data stands for."""
        kind = self._area if isinstance(data, dict) else self._side
        return kind.decode(data)

    def encode(self, value: Any) -> Plain:
        """Returns plain data for a `Side` or an `Area`."""
        kind = self._area if isinstance(value, Area) else self._side
        return kind.encode(value)


Anchor = Annotated[Side | Area, _AnchorKind()]


class RecipeKeywords(TypedDict, total=False):
    """Lists the fields of `Recipe` as keywords, for an editor to complete."""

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
    """Says how to break up an outline. Its fields are the keyword arguments of `build_asset`."""

    pattern: Pattern = param(Pattern.VORONOI, "The outline is cut into chunks in this pattern.")
    chunks: int = param(
        12, "The pattern has about this many chunks.", min=1, max=MAX_PATTERN_CHUNKS
    )
    levels: tuple[int, ...] = param(
        (),
        "A lone chunk crumbles into this many pieces, each of those into the next, and so on.",
        min=2,
        max=64,
    )
    seed: int = param(0, "Another seed gives another pattern.", min=0, max=2**63)
    anchor: tuple[Anchor, ...] = param(
        (), "These sides and areas are anchored, and hold it in place."
    )
    regions: tuple[Region, ...] = param(
        (), "These parts are of another material, or are jointed on."
    )
    sites: tuple[Vec2, ...] = param(
        (),
        "The voronoi pattern centres its cells on these points, instead of on random ones.",
        unit="px",
        min=-MAX_COORDINATE,
        max=MAX_COORDINATE,
    )
    clusters: int = param(
        0, "The voronoi pattern gathers small cells around this many points.", min=0, max=1000
    )
    center: Vec2 | None = param(
        None,
        "The radial pattern's cracks meet here, or by default in the middle.",
        unit="px",
        min=-MAX_COORDINATE,
        max=MAX_COORDINATE,
    )
    angle: float | None = param(
        None,
        "This turns the rows, slices or grain. By default, splinters follow the long side.",
        unit="°",
        min=-360,
        max=360,
    )
    jitter: float = param(0.5, "The radial and slices patterns are this irregular.", min=0, max=1)

    def chunks_in_all(self) -> int:
        """Returns about how many chunks it asks for at all levels, counting only to the limit."""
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

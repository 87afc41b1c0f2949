"""How an entity looks."""

from dataclasses import dataclass
from typing import Annotated, Any

from ...ecs import Live
from ...psr import Kind, Plain, Reading, Vec2, param
from ...psr.containers import Vector, is_sequence
from ...psr.fields import Declaration
from ...psr.scalars import Number
from .color import Color
from .pixels import Image


class _Scale(Kind):
    _number = Number(Declaration(above=0, max=1e4))

    def describe(self) -> str:
        return "a number above 0, or [x, y]"

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self._number.schema(), Vector(self._number).schema()]}

    def read(self, value: Any, reading: Reading) -> Plain:
        return (Vector(self._number) if is_sequence(value) else self._number).read(value, reading)

    def decode(self, data: Plain) -> Any:
        return Vec2(*data) if isinstance(data, list) else data

    def encode(self, value: Any) -> Plain:
        return [float(value[0]), float(value[1])] if is_sequence(value) else float(value)


@dataclass
class Sprite(Live):
    """An image centred on the entity, or its shape in a colour or in its material's look."""

    image: Image | None = param(None, "Relative to the file that names it.")
    color: Color | None = param(None, "Instead of an image.")
    scale: Annotated[float | Vec2, _Scale()] = param(
        1.0, "World units for each of the image's pixels."
    )
    flip_x: bool = param(False)
    flip_y: bool = param(False)
    color_key: Color | None = param(None, "The image's pixels of this colour are transparent.")
    region: tuple[int, int, int, int] | None = param(
        None, "The part of the image to use: left, top, width and height.", min=0
    )
    tint: Color | None = param(None, "Multiplies the image's colours, and its opacity.")
    tile: bool = param(False, "Repeats the image to fill the shape.")
    layer: int = param(0, "Higher layers are drawn on top.", min=-1_000_000, max=1_000_000)
    visible: bool = param(True)
    pixel_art: bool = param(False, "It is never smoothed, and its dust is squares of its colours.")

    def __post_init__(self) -> None:
        if self.image is not None and self.color is not None:
            raise ValueError("color and image exclude each other: give one")
        if self.region is not None and not all(self.region[2:]):
            raise ValueError("region is [left, top, width, height], and cannot be empty")

    @property
    def scale_xy(self) -> Vec2:
        """`scale` for x and for y."""
        return Vec2(*self.scale) if isinstance(self.scale, tuple) else Vec2(self.scale, self.scale)

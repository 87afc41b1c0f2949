"""The `sprite` component, which says how an entity looks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from ...ecs import Live
from ...psr import Converted, Kind, Plain, Point, Reading, Vec2, converted_param, param
from ...psr.containers import Vector, is_sequence
from ...psr.fields import Declaration
from ...psr.scalars import Number
from .color import Color
from .pixels import Image

if TYPE_CHECKING:
    from ... import keywords


class _Scale(Kind):
    """Reads and writes a scale, which is one number, or one for x and one for y."""

    _number = Number(Declaration(above=0, max=1e4))

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "a number above 0, or [x, y]"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of a scale."""
        return {"anyOf": [self._number.schema(), Vector(self._number).schema()]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a checked number or pair. Raises `SceneError` for anything else."""
        kind = Vector(self._number) if is_sequence(value) else self._number
        return kind.read(value, reading)

    def decode(self, data: Plain) -> Any:
        """Returns a pair as a `Vec2`, and a number as it is."""
        return Vec2(*data) if isinstance(data, list) else data

    def encode(self, value: Any) -> Plain:
        """Returns a scale as a float, or as a list of two."""
        return [float(value[0]), float(value[1])] if is_sequence(value) else float(value)


@dataclass
class Sprite(Live):
    """Shows an image centred on the entity, or its shape in a colour or in its material's look."""

    image: Converted[Image | None, "keywords.ImageLike"] = converted_param(
        None, "This image is shown. A path is relative to the file that names it."
    )
    color: Converted[Color | None, "keywords.ColorLike"] = converted_param(
        None, "The shape is drawn in this colour, instead of with an image."
    )
    scale: Converted[Annotated[float | Vec2, _Scale()], Point] = converted_param(
        1.0, "Each of the image's pixels covers this many world units."
    )
    flip_x: bool = param(False, "It mirrors the image from left to right.")
    flip_y: bool = param(False, "It mirrors the image from top to bottom.")
    color_key: Converted[Color | None, "keywords.ColorLike"] = converted_param(
        None, "The image's pixels of this colour are transparent."
    )
    region: Converted[tuple[int, int, int, int] | None, Sequence[int]] = converted_param(
        None, "Only this part of the image is used: left, top, width and height.", min=0
    )
    tint: Converted[Color | None, "keywords.ColorLike"] = converted_param(
        None, "It multiplies the image's colours, and its opacity."
    )
    tile: bool = param(False, "It repeats the image to fill the shape.")
    layer: int = param(0, "Higher layers are drawn on top.", min=-1_000_000, max=1_000_000)
    visible: bool = param(True, "While it is false, the entity is not drawn.")
    pixel_art: bool = param(
        False, "The image is never smoothed, and its dust is squares of its colours."
    )

    def __post_init__(self) -> None:
        if self.image is not None and self.color is not None:
            raise ValueError("color and image exclude each other: give one")
        if self.region is not None and not all(self.region[2:]):
            raise ValueError("region is [left, top, width, height], and cannot be empty")

    @property
    def scale_xy(self) -> Vec2:
        """The scale as an x and a y, even if it was given as one number."""
        return Vec2(*self.scale) if isinstance(self.scale, tuple) else Vec2(self.scale, self.scale)

"""Text and bars. Link their `value` to the field that they are to show."""

from dataclasses import dataclass
from typing import Literal

from ....psr import Vec2, fixed_fields, param
from ...images import Color

Anchor = Literal[
    "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"
]
_LONGEST = 2000


@dataclass(kw_only=True)
class Gauge:
    anchor: Anchor | None = param(None, "A place on the screen. With none, it is at its entity.")
    offset: Vec2 = param(Vec2(), "From there, with +y down.", unit="px", min=-1e5, max=1e5)
    color: Color = param(Color(255, 255, 255))
    layer: int = param(100, min=-1_000_000, max=1_000_000)
    visible: bool = param(True)


@fixed_fields
@dataclass
class Text(Gauge):
    """Words, in the world or on the screen. `text: Hello` is short for `{words: Hello}`."""

    __shardkit_shorthand__ = "words"

    words: str = param("{}", "Each `{}` in them stands for `value`.")
    value: float | None = param(None)
    decimals: int = param(0, min=0, max=9)
    size: float = param(28.0, "The height of a line.", unit="px", min=1, max=500)
    outline: Color | None = param(Color(0, 0, 0, 200))
    align: Anchor = param("center", "The part of it that is at its entity, if it has no anchor.")

    def __post_init__(self) -> None:
        if len(self.words) > _LONGEST:
            raise ValueError(f"words are longer than the limit of {_LONGEST:,} characters")

    def shown(self) -> str:
        """Its words, with the value in them."""
        number = "" if self.value is None else f"{self.value:z.{self.decimals}f}"[:30]
        return self.words.replace("{}", number)


@fixed_fields
@dataclass
class Bar(Gauge):
    """A bar that is as full as `value` is of `maximum`, in the world or on the screen."""

    value: float = param(1.0)
    maximum: float = param(1.0, above=0)
    size: Vec2 = param(Vec2(120, 12), unit="px", min=1, max=4000)
    back_color: Color = param(Color(0, 0, 0, 160))

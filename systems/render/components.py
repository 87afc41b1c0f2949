"""The components with which a scene says how it is shown: camera, backdrop, text and bars."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from ...ecs import LARGEST, Bounds
from ...psr import Vec2, fixed_fields, param
from ...psr.scalars import NumberOrText
from ..animation import Clip
from ..images import Color
from .fonts import Font

if TYPE_CHECKING:
    from ... import keywords

Anchor = Literal[
    "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"
]
_MOST_CHARACTERS = 2000
MOST_DIGITS = 30
"""A text shows at most this many characters of a number."""


@fixed_fields
@dataclass
class SceneCamera:
    """Makes `draw` follow this entity when it is given no camera. Of several, the newest counts."""

    size: Vec2 | None = param(
        None,
        "The view shows this much of the world, whatever the window's size.",
        unit="px",
        min=1e-2,
        max=1e6,
    )
    zoom: float = param(
        1.0,
        "It magnifies the view that `size` gives. With no `size`, it is the scale itself.",
        min=1e-2,
        max=100,
    )
    lag: float = param(
        0.15, "The view catches up with the entity in about this time.", unit="s", min=0
    )
    lead: Vec2 = param(
        Vec2(),
        "The view's middle is this far from the entity.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )
    limits: Bounds | None = param(
        None, "The view stays within these: left, top, right, bottom.", unit="px"
    )
    enabled: bool = param(True, "While it is false, this camera is ignored.")


@dataclass(frozen=True)
class ShakeEvent:
    """Shakes the camera that the next frame is drawn with."""

    __shardkit_checked__ = True

    pixels: float = param(8.0, "The view shakes by this many pixels at first.", min=0, max=1e4)
    seconds: float = param(0.4, "The shake fades away over this time.", above=0, max=1e4)


@fixed_fields
@dataclass
class Parallax:
    """Draws its entity and that one's children as if they were far away, or near. Bodies stay put.

    For a backdrop that repeats, give it a wide `shape` and a sprite with `tile`.
    """

    __shardkit_shorthand__ = "factor"

    factor: Vec2 = param(
        Vec2(0.5, 1),
        "Along each axis, 1 scrolls with the world, and 0 stays on the screen.",
        min=-100,
        max=100,
    )
    origin: Vec2 = param(
        Vec2(),
        "The entity is drawn in its true place when the view's middle is here.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )


@fixed_fields
@dataclass
class Background:
    """Makes `draw` fill the Surface with a colour first. Of several, the newest counts."""

    __shardkit_shorthand__ = "color"

    color: Color = param(Color(0, 0, 0), "The Surface is filled with this colour.")


@fixed_fields
@dataclass
class AnimatedTiles:
    """Shows looping pictures over its entity's sprite, such as the water of a Tiled layer.

    They stay upright, and take that sprite's scale, tint, layer and visibility.
    """

    __shardkit_checked__ = True

    clips: tuple[Clip, ...] = param(
        (), "The cells play these clips. Each frame is the whole of its `image`."
    )
    cells: NDArray[np.float32] = param(
        np.zeros((0, 5), np.float32),
        "Each cell is a row: a place in `clips`, then left, top, right and bottom, in the sprite's "
        "pixels from its middle.",
        min=-1e6,
        max=1e6,
    )

    def __post_init__(self) -> None:
        cells = np.asarray(self.cells)
        if cells.shape[1:] != (5,) or not np.isin(cells[:, 0], range(len(self.clips))).all():
            raise ValueError("cells are rows of five numbers, the first a place in clips")
        if any(frame.image is None for clip in self.clips for frame in clip.frames):
            raise ValueError("clips need an image for each frame")


@fixed_fields
@dataclass
class Sights:
    """Shows dots along the arc of each gun on its entity."""

    seconds: float = param(1.0, "The dots cover this much of the flight.", unit="s", min=0, max=20)
    color: Color = param(Color(255, 255, 255), "The dots have this colour.")
    visible: bool = param(True, "While it is false, the dots are hidden.")


class _Reshapings:
    """Counts the assignments that may change where a text or a bar shows. No hook hears those."""

    def __init__(self) -> None:
        self.count = 0

    def note(self, item: "HudItem", field: str) -> None:
        """Counts a write to a field, if that matters. What has an anchor is always in view."""
        is_text = field == "words" or (field == "value" and isinstance(vars(item)[field], str))
        if field == "anchor" or ((is_text or field in ("offset", "size")) and item.anchor is None):
            self.count += 1


reshapings = _Reshapings()


@dataclass(kw_only=True)
class HudItem:
    """The fields that a text and a bar share. Link their `value` to the field to be shown."""

    anchor: Anchor | None = param(
        None, "It is drawn at this place on the screen. With none, it is drawn at its entity."
    )
    offset: Vec2 = param(
        Vec2(),
        "It is moved this far from its anchor or its entity, with +y down.",
        unit="px",
        min=-1e5,
        max=1e5,
    )
    color: Color = param(
        Color(255, 255, 255), "The letters, or the bar's full part, have this colour."
    )
    layer: int = param(100, "Higher layers are drawn on top.", min=-1_000_000, max=1_000_000)
    visible: bool = param(True, "While it is false, nothing is drawn.")

    if not TYPE_CHECKING:  # a type checker would take this to allow any name

        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            reshapings.note(self, name)


@fixed_fields
@dataclass
class Text(HudItem):
    """Shows words, in the world or on the screen. `text: Hello` is short for `{words: Hello}`."""

    __shardkit_shorthand__ = "words"

    words: str = param("{}", "These words are shown. Each `{}` in them stands for `value`.")
    value: Annotated[float | str, NumberOrText()] | None = param(
        None, "This number or text is shown in place of each `{}`."
    )
    decimals: int = param(0, "The value is shown with this many decimal places.", min=0, max=9)
    size: float = param(28.0, "Each line is this high.", unit="px", min=1, max=500)
    outline: Color | None = param(
        Color(0, 0, 0, 200), "The letters are outlined in this colour, if there is one."
    )
    align: Anchor = param("center", "This part of the text is at its entity, if it has no anchor.")
    font: Font | None = param(None, "The words are in this font, or by default in pygame's own.")

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(self, *values: object, **fields: Unpack["keywords.TextFields"]) -> None: ...

    def __post_init__(self) -> None:
        if len(self.words) > _MOST_CHARACTERS:
            raise ValueError(f"words are longer than the limit of {_MOST_CHARACTERS:,} characters")

    def shown(self) -> str:
        """Returns its words, with the value in them."""
        if isinstance(self.value, str):
            return self.words.replace("{}", self.value[:_MOST_CHARACTERS])[:_MOST_CHARACTERS]
        number = "" if self.value is None else f"{self.value:z.{self.decimals}f}"
        return self.words.replace("{}", number[:MOST_DIGITS])


@fixed_fields
@dataclass
class Bar(HudItem):
    """Shows a bar that is as full as `value` is of `maximum`, in the world or on the screen."""

    value: float = param(1.0, "The bar shows this amount.")
    maximum: float = param(1.0, "The bar is full at this value.", above=0)
    size: Vec2 = param(Vec2(120, 12), "The bar is this wide and high.", unit="px", min=1, max=4000)
    back_color: Color = param(Color(0, 0, 0, 160), "The bar's empty part has this colour.")

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(self, *values: object, **fields: Unpack["keywords.BarFields"]) -> None: ...

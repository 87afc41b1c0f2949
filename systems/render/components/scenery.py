"""The camera, and what lies behind the world."""

from dataclasses import dataclass

from ....ecs import LARGEST, Bounds
from ....psr import Vec2, fixed_fields, param
from ...images import Color


@fixed_fields
@dataclass
class SceneCamera:
    """`draw` follows its entity, when it is given no camera. Of several, the newest counts."""

    size: Vec2 | None = param(
        None,
        "How much of the world it shows, whatever the window's size.",
        unit="px",
        min=1e-2,
        max=1e6,
    )
    zoom: float = param(1.0, "Multiplies that; with no size, it is the scale.", min=1e-2, max=100)
    lag: float = param(0.15, "In which it catches up.", unit="s", min=0)
    lead: Vec2 = param(
        Vec2(), "From the entity to the view's middle.", unit="px", min=-LARGEST, max=LARGEST
    )
    limits: Bounds | None = param(
        None, "The view stays within these: left, top, right, bottom.", unit="px"
    )
    enabled: bool = param(True)


@dataclass(frozen=True)
class ShakeEvent:
    """Shakes the camera that the next frame is drawn with."""

    __shardkit_checked__ = True

    pixels: float = param(8.0, min=0, max=1e4)
    seconds: float = param(0.4, above=0, max=1e4)


@fixed_fields
@dataclass
class Parallax:
    """Its entity and that one's children are drawn as if far away, or near. Bodies stay put.

    For a backdrop that repeats, give it a wide `shape` and a sprite with `tile`.
    """

    __shardkit_shorthand__ = "factor"

    factor: Vec2 = param(
        Vec2(0.5, 1), "1 scrolls with the world, and 0 stays on the screen.", min=-100, max=100
    )
    origin: Vec2 = param(
        Vec2(),
        "It is drawn in its place when the view's middle is here.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )


@fixed_fields
@dataclass
class Background:
    """`draw` first fills the Surface with it. Of several, the newest counts."""

    __shardkit_shorthand__ = "color"

    color: Color = param(Color(0, 0, 0))


@fixed_fields
@dataclass
class Sights:
    """Dots along the arc of each gun on its entity."""

    seconds: float = param(1.0, "Of the flight.", unit="s", min=0, max=20)
    color: Color = param(Color(255, 255, 255))
    visible: bool = param(True)

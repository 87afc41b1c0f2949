"""What a scene says of how it is shown."""

from .animated_tiles import AnimatedTiles as AnimatedTiles
from .hud import Bar as Bar, Gauge as Gauge, Text as Text
from .scenery import (
    Background as Background,
    Parallax as Parallax,
    SceneCamera as SceneCamera,
    ShakeEvent as ShakeEvent,
    Sights as Sights,
)

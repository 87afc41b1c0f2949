"""What the sandbox's tools work with: a shape, its size, and a material."""

import math
from pathlib import Path
from typing import Any

import pygame

from shardkit import Engine, ShardkitError, Vec2

_OUTLINES = {
    "round": [Vec2(1, 0).rotated(n * 15) for n in range(24)],
    "square": [Vec2(1.2, 0).rotated(45 + n * 90) for n in range(4)],
    "star": [Vec2(0, -0.55 if n % 2 else -1.3).rotated(n * 36) for n in range(10)],
    "girder": [Vec2(x, y) for x, y in ((-2, -0.25), (2, -0.25), (2, 0.25), (-2, 0.25))],
}
_MATERIALS = None, "dirt", "wood", "stone", "concrete", "glass", "ice", "metal"
_RADII = 26, 44, 70, 14
_LARGEST_PICTURE = 220


class Brush:
    def __init__(self, engine: Engine) -> None:
        self.shape = "round"
        self.radius = _RADII[0]
        """In pixels."""
        self.material: str | None = None
        """None leaves it to the tool."""
        self._engine = engine
        self._outlines = dict(_OUTLINES)

    def next_shape(self) -> None:
        self.shape = _after(self.shape, tuple(self._outlines))

    def next_size(self) -> None:
        self.radius = _after(self.radius, _RADII)

    def next_material(self) -> None:
        self.material = _after(self.material, _MATERIALS)

    def learn(self, picture: pygame.Surface) -> None:
        """Adds the outline of a picture to the shapes."""
        mask = pygame.mask.from_surface(picture).connected_component()
        middle, reach = Vec2(*mask.get_size()) / 2, max(mask.get_size()) / 2.6
        if len(outline := mask.outline(3)) > 8:
            self._outlines["picture"] = [(Vec2(*own) - middle) / reach for own in outline]

    def area(self, point: Vec2) -> list[Vec2]:
        physics = self._engine.physics
        scale = self.radius / physics.pixels_per_unit
        down = -1 if physics.is_y_up(self._engine.settings) else 1
        return [point + Vec2(x, y * down) * scale for x, y in self._outlines[self.shape]]


def _after(own: Any, choices: tuple[Any, ...]) -> Any:
    return choices[(choices.index(own) + 1) % len(choices)]


def load_picture(path: Path) -> pygame.Surface:
    """At a size that suits the stage. Raises `ShardkitError`."""
    try:
        picture = pygame.image.load(path).convert_alpha()
    except (pygame.error, OSError) as error:
        raise ShardkitError(f"{path.name} cannot be read as an image: {error}") from None
    longest = max(picture.get_size())
    if longest > _LARGEST_PICTURE:
        size = [math.ceil(own * _LARGEST_PICTURE / longest) for own in picture.get_size()]
        return pygame.transform.smoothscale(picture, size)
    return pygame.transform.scale_by(picture, max(100 // longest, 1))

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
    """Holds the shape, size and material that the player has chosen in the sandbox."""

    def __init__(self, engine: Engine) -> None:
        self.shape = "round"
        self.radius = _RADII[0]
        """The brush's radius, in pixels."""
        self.material: str | None = None
        """The chosen material, or None to leave the choice to the tool."""
        self._engine = engine
        self._outlines = dict(_OUTLINES)

    def next_shape(self) -> None:
        """Changes to the next shape."""
        self.shape = _after(self.shape, tuple(self._outlines))

    def next_size(self) -> None:
        """Changes to the next radius."""
        self.radius = _after(self.radius, _RADII)

    def next_material(self) -> None:
        """Changes to the next material."""
        self.material = _after(self.material, _MATERIALS)

    def add_outline(self, picture: pygame.Surface) -> None:
        """Adds the outline of a picture to the shapes, in place of any earlier picture's."""
        mask = pygame.mask.from_surface(picture).connected_component()
        middle = Vec2(*mask.get_size()) / 2
        radius = max(mask.get_size()) / 2.6  # so that it is about as large as the star
        outline = mask.outline(3)
        if len(outline) > 8:
            self._outlines["picture"] = [(Vec2(*point) - middle) / radius for point in outline]

    def area(self, point: Vec2) -> list[Vec2]:
        """Returns the brush's outline around a point in the world."""
        physics = self._engine.physics
        scale = self.radius / physics.pixels_per_unit
        down = -1 if physics.is_y_up(self._engine.settings) else 1
        return [point + Vec2(x, y * down) * scale for x, y in self._outlines[self.shape]]


def _after(current: Any, choices: tuple[Any, ...]) -> Any:
    """Returns the choice after the current one. The first follows the last."""
    return choices[(choices.index(current) + 1) % len(choices)]


def load_picture(path: Path) -> pygame.Surface:
    """Returns an image at a size that suits the stage.

    Raises `ShardkitError` if the file cannot be read as an image.
    """
    try:
        picture = pygame.image.load(path).convert_alpha()
    except (pygame.error, OSError) as error:
        raise ShardkitError(f"{path.name} cannot be read as an image: {error}") from None
    longest = max(picture.get_size())
    if longest > _LARGEST_PICTURE:
        size = [math.ceil(side * _LARGEST_PICTURE / longest) for side in picture.get_size()]
        return pygame.transform.smoothscale(picture, size)
    return pygame.transform.scale_by(picture, max(100 // longest, 1))

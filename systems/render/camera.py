"""From the world to the screen, and back."""

from dataclasses import dataclass

from ...psr import Point, Vec2


@dataclass
class Camera:
    offset: Point = (0.0, 0.0)
    """The world point at the screen's top left."""
    zoom: float = 1.0

    def to_screen(self, point: Point) -> Vec2:
        return (Vec2(point[0], point[1]) - self.offset) * self.zoom

    def to_world(self, point: Point) -> Vec2:
        return Vec2(point[0], point[1]) / self.zoom + self.offset

"""What one frame is drawn with."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pygame

from ....ecs import App, Box
from ....psr import Point, Vec2
from ...geometry import Floats, Ints, Polygons, Window, rasterize
from ...physics import Physics
from .camera import Camera


@dataclass(frozen=True)
class Detail:
    """The resolution that art is made at: a power of two, so that zooming seldom remakes it."""

    texels: float
    """For each unit of the world."""
    y_up: bool

    phase: Vec2 = Vec2()
    """Where the origin lies in its texel: in the middle, for an image of an odd size."""

    @classmethod
    def for_zoom(cls, zoom: float, y_up: bool, pixels_per_unit: float) -> Self:
        return cls(pixels_per_unit * 2.0 ** round(math.log2(zoom / pixels_per_unit)), y_up)

    @property
    def scale(self) -> tuple[float, float]:
        return self.texels, -self.texels if self.y_up else self.texels

    def aligned_with(self, box: Box | None) -> "Detail":
        """So that a centred image's corner is a texel's."""
        corner = (0, 0) if box is None else box[2:]
        return Detail(
            self.texels, self.y_up, Vec2(*(round(c * self.texels, 6) % 1 for c in corner))
        )

    def texel(self, point: Point) -> Vec2:
        x, y = self.scale
        return self.phase + Vec2(point[0] * x, point[1] * y)

    def window(self, box: Box) -> Window:
        """The texels that cover a box."""
        (x, y), texels = self.phase, self.texels
        left, right = x + box[0] * texels, x + box[2] * texels
        top, bottom = (-box[3], -box[1]) if self.y_up else (box[1], box[3])
        top, bottom = y + top * texels, y + bottom * texels
        return Window(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))

    def box(self, window: Window) -> Box:
        (x, y), (across, down) = self.scale, self.phase
        top, bottom = sorted(((window.top - down) / y, (window.bottom - down) / y))
        return (window.left - across) / x, top, (window.right - across) / x, bottom

    def rasterize(self, polygons: Polygons, window: Window) -> Ints:
        return rasterize(polygons, self.scale, self.phase, window)


@dataclass(frozen=True)
class View:
    surface: pygame.Surface
    scale: Vec2
    shift: Vec2
    """In whole pixels, so that what stands still keeps its pixels while the camera pans."""
    detail: Detail
    clip: Window
    poses: Floats
    """By row: x, y and angle, between the last two ticks."""
    behind: float
    """How many seconds before the last tick this frame is."""

    @classmethod
    def of(cls, app: App, surface: pygame.Surface, camera: Camera) -> Self:
        poses, fraction = app.poses, app.tick_fraction
        if poses.driver is not None:
            poses.driver.pull_all()
        now = poses.world[:, :3]
        between = now if fraction == 1 else poses.previous + (now - poses.previous) * fraction
        followed = poses.row_of.get(camera.following or 0)
        camera.size = Vec2(*surface.get_size())
        dt = 1 / app.settings.tick_rate
        camera.advance(
            (app.tick + fraction) * dt, None if followed is None else between[followed].tolist()
        )
        clip = surface.get_clip()
        return cls(
            surface,
            camera.scale,
            Vec2(*(math.floor(each + 0.5) for each in camera.shift)),
            Detail.for_zoom(camera.zoom, camera.y_up, app.service(Physics).pixels_per_unit),
            Window(clip.left, clip.top, clip.right, clip.bottom),
            between,
            (1 - fraction) * dt,
        )

    @property
    def zoom(self) -> float:
        return self.scale.x

    @property
    def box(self) -> Box:
        """The part of the world that can be seen."""
        low, high = (np.array(self.clip).reshape(2, 2) - self.shift) / self.scale
        return (*np.minimum(low, high).tolist(), *np.maximum(low, high).tolist())

    def to_screen(self, point: Point) -> Vec2:
        return Vec2(point[0] * self.scale.x + self.shift.x, point[1] * self.scale.y + self.shift.y)

    def place(self, row: int | None, points: object) -> Floats:
        """Points in the frame of a row of the poses, or of the world, on the screen."""
        x, y, angle = (0.0, 0.0, 0.0) if row is None else self.poses[row].tolist()
        cos, sin = math.cos(angle), math.sin(angle)
        world = np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]]) + (x, y)
        return np.asarray(world * self.scale + self.shift)

    def line(self, color: object, start: Point, end: Point, width: int = 1) -> None:
        """Between screen points. pygame is slow on, or refuses, a line that ends far away."""
        reach = pygame.Rect(self.clip.left, self.clip.top, *self.clip.shape[::-1]).inflate(64, 64)
        ends = [round(max(-1e9, min(each, 1e9))) for each in (start[0], start[1], end[0], end[1])]
        if inside := reach.clipline(*ends):
            pygame.draw.line(self.surface, pygame.Color(color), *inside, width)  # type: ignore[call-overload]

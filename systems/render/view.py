"""The view that one frame is drawn with, its level of detail, and how a scene's camera sets it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pygame

from ...ecs import App, Box, Transform
from ...psr import Point, Vec2
from ..geometry import Floats, Ints, Polygons, Window, rasterize
from ..physics import Physics, Points
from .budget import Budget
from .camera import MAX_ZOOM, MIN_ZOOM, Camera
from .components import Parallax, SceneCamera

_STILL = 0.01
"""A move of fewer pixels than this in a tick is none."""


@dataclass(frozen=True)
class Detail:
    """The resolution that art is made at. It maps a thing's own frame to texels, the art's pixels.

    Texels run down the screen, even in a world whose y points up.
    """

    texels: float
    """The texels for each unit of the world."""
    y_up: bool
    phase: Vec2 = Vec2()
    """Where the origin lies in its texel. For an image of an odd size, that is in the middle."""

    @classmethod
    def for_zoom(cls, zoom: float, y_up: bool, pixels_per_unit: float) -> Self:
        """Returns the detail at the nearest power of two, so that zooming seldom remakes art."""
        return cls(pixels_per_unit * 2.0 ** round(math.log2(zoom / pixels_per_unit)), y_up)

    @property
    def scale(self) -> tuple[float, float]:
        """The factors that turn a world x and y into texels."""
        return self.texels, -self.texels if self.y_up else self.texels

    def aligned_with(self, box: Box | None) -> "Detail":
        """Returns this detail, shifted so that a centred image's corner is a texel's corner."""
        corner = (0, 0) if box is None else box[2:]
        phase = Vec2(*(round(coordinate * self.texels, 6) % 1 for coordinate in corner))
        return Detail(self.texels, self.y_up, phase)

    def texel(self, point: Point) -> Vec2:
        """Returns where a point is, in texels."""
        x, y = self.scale
        return self.phase + Vec2(point[0] * x, point[1] * y)

    def window(self, box: Box) -> Window:
        """Returns the texels that cover a box."""
        left, top, right, bottom = box
        if self.y_up:
            top, bottom = -bottom, -top
        x, y = self.phase
        return Window(
            math.floor(x + left * self.texels),
            math.floor(y + top * self.texels),
            math.ceil(x + right * self.texels),
            math.ceil(y + bottom * self.texels),
        )

    def box(self, window: Window) -> Box:
        """Returns the box that some texels cover."""
        x_scale, y_scale = self.scale
        x, y = self.phase
        top, bottom = sorted(((window.top - y) / y_scale, (window.bottom - y) / y_scale))
        return (window.left - x) / x_scale, top, (window.right - x) / x_scale, bottom

    def rasterize(self, polygons: Polygons, window: Window) -> Ints:
        """Returns, for each texel of a window, the index of the polygon that it is in, or -1."""
        return rasterize(polygons, self.scale, self.phase, window)


class View(NamedTuple):
    """All that the painters need to know about one frame.

    A world point is on the screen at that point times `scale`, plus `shift`.
    """

    surface: pygame.Surface
    scale: Vec2
    shift: Vec2
    """It is in whole pixels, so that what stands still keeps its pixels while the camera pans."""
    detail: Detail
    clip: Window
    """The pixels of the Surface that may be drawn on."""
    poses: Floats
    """The x, y and angle at which each row of `App.poses` is drawn, between the last two ticks."""
    behind: float
    """How many seconds before the last tick this frame is."""
    budget: Budget
    """The time that the frame has for painting."""

    @classmethod
    def of(cls, app: App, surface: pygame.Surface, camera: Camera) -> Self:
        """Moves a camera on to the present moment, and returns what it then sees."""
        if app.poses.driver is not None:
            app.poses.driver.pull_all()
        fraction = app.tick_fraction
        poses = poses_at(app, fraction)

        dt = 1 / app.settings.tick_rate
        followed_row = app.poses.row_of.get(camera.following or 0)
        followed = None if followed_row is None else poses[followed_row].tolist()
        camera.size = Vec2(*surface.get_size())
        camera.advance((app.tick + fraction) * dt, followed)

        shift = Vec2(*(math.floor(pixels + 0.5) for pixels in camera.shift))
        if camera.following and followed is not None:
            poses = _steadied(app, poses, camera, camera.following, shift)
        clip = surface.get_clip()
        return cls(
            surface=surface,
            scale=camera.scale,
            shift=shift,
            detail=Detail.for_zoom(camera.zoom, camera.y_up, app.service(Physics).pixels_per_unit),
            clip=Window(clip.left, clip.top, clip.right, clip.bottom),
            poses=poses,
            behind=(1 - fraction) * dt,
            budget=Budget(),
        )

    @property
    def zoom(self) -> float:
        """The screen pixels for each unit of the world."""
        return self.scale.x

    @property
    def box(self) -> Box:
        """The part of the world that can be seen."""
        one, other = (np.array(self.clip).reshape(2, 2) - self.shift) / self.scale
        return (*np.minimum(one, other).tolist(), *np.maximum(one, other).tolist())

    def gaps_to(self, places: Points) -> Floats:
        """Returns how far outside it some places are, in pixels, given before the shift."""
        left, top, right, bottom = self.clip
        offsets = places + (complex(*self.shift) - complex(left + right, top + bottom) / 2)
        across = abs(offsets.real) - (right - left) / 2
        return np.asarray(np.maximum(across, abs(offsets.imag) - (bottom - top) / 2))

    def to_screen(self, point: Point) -> Vec2:
        """Returns where a world point is on the screen."""
        return Vec2(point[0] * self.scale.x + self.shift.x, point[1] * self.scale.y + self.shift.y)

    def points_on_screen(self, row: int | None, points: object) -> Floats:
        """Returns the screen places of points in the frame of a row of `poses`, or of the world."""
        x, y, angle = (0.0, 0.0, 0.0) if row is None else self.poses[row].tolist()
        cos = math.cos(angle)
        sin = math.sin(angle)
        world = np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]]) + (x, y)
        return np.asarray(world * self.scale + self.shift)

    def draw_line(self, color: object, start: Point, end: Point, width: int = 1) -> None:
        """Draws a line between two screen points, however far off the screen they are."""
        # pygame is slow on, or refuses, a line that ends far away. So it is clipped first.
        area = pygame.Rect(self.clip.left, self.clip.top, *self.clip.shape[::-1]).inflate(64, 64)
        ends = [round(max(-1e9, min(value, 1e9))) for value in (start[0], start[1], end[0], end[1])]
        clipped = area.clipline(*ends)
        if clipped:
            pygame.draw.line(self.surface, pygame.Color(color), *clipped, width)  # type: ignore[call-overload]


def poses_at(app: App, fraction: float) -> Floats:
    """Returns the x, y and angle of every row, some way from the last tick but one to the last."""
    poses = app.poses.world[:, :3]
    return poses if fraction == 1 else app.poses.previous + (poses - app.poses.previous) * fraction


def _steadied(app: App, poses: Floats, camera: Camera, entity: int, shift: Vec2) -> Floats:
    """Returns the poses, with the followed entity moved to the pixel that the camera gives it.

    Its place and the camera's shift are rounded apart, so it would hop as the two move on together.
    Along an axis where it stands still, it stays put on its ground instead.
    """
    row = app.poses.row_of[entity]
    place = poses[row, :2] * camera.scale
    is_moving = abs(app.poses.world[row, :2] - app.poses.previous[row, :2]) * camera.zoom > _STILL
    if not is_moving.any():
        return poses
    on_screen = np.floor(place + camera.shift + (0.5 + _STILL))
    rows = [app.poses.row_of[member] for member in app.search(entity, Transform)]
    poses = poses.copy()
    poses[rows, :2] += (on_screen - shift - place) / camera.scale * is_moving
    return poses


def newest_camera(app: App) -> tuple[int, SceneCamera] | None:
    """Returns the newest entity that has an enabled `camera`, with that component."""
    newest = None
    for entity, camera, _ in app.query(SceneCamera, Transform):
        if camera.enabled:
            newest = entity, camera
    return newest


class SceneView:
    """Keeps a `Camera` in line with the scene's. If that entity goes, the view stays put."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._camera: Camera | None = None
        self._settings: object = None

    def camera(self, screen: Point) -> Camera | None:
        """Returns the camera for a screen of this size, or None if the scene has had none."""
        app = self._app
        physics = app.service(Physics)
        if app.settings is not self._settings:  # another level, or a restore
            self._settings = app.settings
            self._camera = None
        newest = newest_camera(app)
        if newest is None:
            return self._camera

        entity, wanted = newest
        fit = 1.0
        if wanted.size is not None:
            fit = min(screen[0] / wanted.size.x, screen[1] / wanted.size.y)
            fit = max(fit / physics.pixels_per_unit, 1e-3)
        if self._camera is None:
            self._camera = Camera()
        camera = self._camera
        camera.hud_scale = fit
        camera.zoom = max(MIN_ZOOM, min(fit * wanted.zoom * physics.pixels_per_unit, MAX_ZOOM))
        camera.y_up = physics.is_y_up(app.settings)
        camera.limits = wanted.limits
        camera.follow(entity, wanted.lag, wanted.lead)
        return camera


def with_parallax(app: App, view: View, camera_center: Vec2) -> View:
    """Returns the view, with the poses of all that has `parallax` moved to where it is drawn."""
    backdrops = list(app.query(Parallax, Transform))
    if not backdrops:
        return view
    poses = view.poses.copy()
    for entity, parallax, _ in backdrops:
        rows = [app.poses.row_of[member] for member in app.search(entity, Transform)]
        axes = zip(camera_center, parallax.origin, parallax.factor, strict=True)
        poses[rows, :2] += [(center - origin) * (1 - factor) for center, origin, factor in axes]
    return view._replace(poses=poses)

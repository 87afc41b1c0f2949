"""The camera, which maps points from the world to the screen and back."""

import math

from ...ecs import Box
from ...psr import Point, ShardkitError, Vec2, fixed_fields
from ...psr.containers import corners_of_box

MIN_ZOOM = 1e-6
MAX_ZOOM = 1e6


def _finite(name: str, point: Point) -> Vec2:
    """Returns a point as a `Vec2`, or raises `ShardkitError` if it is not finite."""
    if not (math.isfinite(point[0]) and math.isfinite(point[1])):
        raise ShardkitError(f"a camera's {name} must be finite, got ({point[0]}, {point[1]})")
    return Vec2(float(point[0]), float(point[1]))


@fixed_fields
class Camera:
    """Says which part of the world is drawn, and how large.

    It is no part of the simulation: moving it changes no state and no hash. It raises
    `ShardkitError` for a point that is not finite, or a zoom outside 1e-6 to 1e6.
    """

    size: Vec2
    y_up: bool
    limits: Box | None
    following: int | None
    hud_scale: float

    def __init__(
        self,
        center: Point | None = None,
        zoom: float = 1.0,
        *,
        y_up: bool = False,
        size: Point = (1280, 720),
    ) -> None:
        """With no `center`, the origin is at the top left, or with `y_up` the bottom left."""
        self.size = _finite("size", size)
        """The size of the screen, in pixels. Each draw sets it."""
        self.y_up = y_up
        """Whether the world's y points up the screen."""
        self.zoom = zoom
        self.limits = None
        """If set, each draw keeps the view inside this part of the world, even as it shakes."""
        self.following = None
        """The entity that it follows, if any."""
        self.hud_scale = 1.0
        """The texts and bars that are anchored to the screen are drawn this many times as large."""
        # The view is held by its centre, or while that is None by its corner.
        self._center = None if center is None else _finite("center", center)
        self._corner = Vec2()
        self._lag = 0.0
        self._lead = Vec2()
        self._time: float | None = None
        self._shake = 0.0
        self._shake_lost_per_second = 1.0
        self._jolt = Vec2()

    @property
    def zoom(self) -> float:
        """The screen pixels for each unit of the world."""
        return self._zoom

    @zoom.setter
    def zoom(self, zoom: float) -> None:
        if not MIN_ZOOM <= zoom <= MAX_ZOOM:
            raise ShardkitError(f"a camera's zoom is between 1e-6 and 1e6, got {zoom}")
        self._zoom = float(zoom)

    @property
    def center(self) -> Vec2:
        """The world point in the middle of the screen."""
        return self._corner + self._half if self._center is None else self._center

    @center.setter
    def center(self, center: Point) -> None:
        self._center = _finite("center", center)

    @property
    def offset(self) -> Vec2:
        """The least world x and y in view: what many games call their scroll."""
        return self._corner if self._center is None else self._center - self._half

    @offset.setter
    def offset(self, offset: Point) -> None:
        self._corner = _finite("offset", offset)
        self._center = None

    @property
    def _half(self) -> Vec2:
        """Half of the view's width and height, in the world's units."""
        return self.size / (2 * self._zoom)

    @property
    def scale(self) -> Vec2:
        """What a world point is multiplied by, axis by axis, before `shift` is added."""
        return Vec2(self._zoom, -self._zoom if self.y_up else self._zoom)

    @property
    def shift(self) -> Vec2:
        """What is added to a scaled world point to give a screen point. It includes any shake."""
        x, y = self.center
        scale = self.scale
        return self.size / 2 - (x * scale.x, y * scale.y) + self._jolt

    @property
    def view(self) -> Box:
        """The part of the world that is on the screen."""
        return (*self.offset, *(self.offset + self._half * 2))

    def to_screen(self, point: Point) -> Vec2:
        """Returns where a world point is on the screen."""
        x, y = self.scale
        return Vec2(point[0] * x, point[1] * y) + self.shift

    def to_world(self, point: Point) -> Vec2:
        """Returns the world point under a screen point."""
        x, y = point - self.shift
        return Vec2(x / self.scale.x, y / self.scale.y)

    def pan(self, pixels: Point) -> None:
        """Moves the view across the screen. To drag the world, pass minus the mouse's motion."""
        self.center += (pixels[0] / self.scale.x, pixels[1] / self.scale.y)

    def zoom_at(self, point: Point, factor: float) -> None:
        """Zooms, keeping what is under a screen point where it is."""
        before = self.to_world(point)
        self.zoom *= factor
        self.center += before - self.to_world(point)

    def frame(self, box: Box, margin: float = 0.0) -> None:
        """Shows all of a part of the world, with `margin` pixels around it."""
        left, top, right, bottom = corners_of_box(box)
        room = self.size - (2 * margin, 2 * margin)
        width = max(right - left, 1e-3)
        height = max(bottom - top, 1e-3)
        self.zoom = max(MIN_ZOOM, min(room.x / width, room.y / height, MAX_ZOOM))
        self.center = Vec2(left + right, top + bottom) / 2

    def follow(self, entity: int | None, lag: float = 0.15, lead: Point = (0, 0)) -> None:
        """Keeps `lead` ahead of an entity, catching up in about `lag` simulated seconds.

        None stops following. Raises `ShardkitError` for anything else that is not an id.
        """
        if entity is not None and not isinstance(entity, int):
            raise ShardkitError(
                f"follow takes an id, not {entity!r}; entity(name) gives a name's id"
            )
        self._lead = _finite("lead", lead)
        self._lag = lag
        self.following = entity

    def shake(self, pixels: float = 8.0, seconds: float = 0.4) -> None:
        """Shakes the view by `pixels`, fading over `seconds`.

        Raises `ShardkitError` for a negative size or time.
        """
        if not (0 <= pixels < math.inf and 0 < seconds < math.inf):
            raise ShardkitError(
                f"a shake takes pixels from 0 and seconds above 0: {pixels}, {seconds}"
            )
        if pixels >= self._shake:
            self._shake = pixels
            self._shake_lost_per_second = pixels / seconds

    def advance(self, time: float, followed: Point | None) -> None:
        """Follows, keeps within the limits and shakes, up to a simulated time.

        Each draw calls it. `followed` is where the followed entity is drawn.
        """
        dt = math.inf if self._time is None else abs(time - self._time)
        if followed is not None:
            share = 1 - math.exp(-dt / self._lag) if self._lag > 0 else 1.0
            self.center += (self._lead + followed - self.center) * share
        if self.limits is not None:
            self.center = self._within(self.limits, self.center)
        if self._time is not None:
            self._shake = max(self._shake - self._shake_lost_per_second * dt, 0.0)
        # Two fast waves that are out of step look random, and are the same in every run.
        self._jolt = Vec2(math.sin(time * 71 + 1), math.sin(time * 93 + 2)) * self._shake
        if self.limits is not None and self._shake:
            x_scale, y_scale = self.scale
            shaken = self.center - (self._jolt.x / x_scale, self._jolt.y / y_scale)
            x, y = self.center - self._within(self.limits, shaken)
            self._jolt = Vec2(x * x_scale, y * y_scale)
        self._time = time

    def _within(self, limits: Box, center: Vec2) -> Vec2:
        """Returns the nearest centre at which the view keeps within some limits."""
        left, top, right, bottom = corners_of_box(limits)
        x = _kept_inside(center.x, self._half.x, left, right)
        y = _kept_inside(center.y, self._half.y, top, bottom)
        return Vec2(x, y)


def _kept_inside(center: float, half: float, low: float, high: float) -> float:
    """Returns the nearest centre that keeps a view within limits, or their middle if none does."""
    if high - low < 2 * half:
        return (low + high) / 2
    return min(max(center, low + half), high - half)

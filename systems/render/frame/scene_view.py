"""Applies a scene's own `camera` and `parallax` components to a frame."""

import dataclasses

from ....ecs import App, Transform
from ....psr import Point, Vec2
from ...physics import Physics
from ..components import Parallax, SceneCamera
from .camera import MAX_ZOOM, MIN_ZOOM, Camera
from .view import View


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
        self.fit = 1.0
        """How many times larger the screen is than the size that the scene's camera asks for."""

    def camera(self, screen: Point) -> Camera | None:
        """Returns the camera for a screen of this size, or None if the scene has had none."""
        app = self._app
        physics = app.service(Physics)
        if app.settings is not self._settings:  # another level, or a restore
            self._settings = app.settings
            self._camera = None
            self.fit = 1.0
        newest = newest_camera(app)
        if newest is None:
            return self._camera

        entity, wanted = newest
        self.fit = 1.0
        if wanted.size is not None:
            fit = min(screen[0] / wanted.size.x, screen[1] / wanted.size.y)
            self.fit = max(fit / physics.pixels_per_unit, 1e-3)
        if self._camera is None:
            self._camera = Camera()
        camera = self._camera
        camera.zoom = max(MIN_ZOOM, min(self.fit * wanted.zoom * physics.pixels_per_unit, MAX_ZOOM))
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
    return dataclasses.replace(view, poses=poses)

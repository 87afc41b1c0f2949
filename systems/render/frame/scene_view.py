"""What a scene's own camera and parallax make of a frame."""

import dataclasses

from ....ecs import App, Transform
from ....psr import Point, Vec2
from ...physics import Physics
from ..components import Parallax, SceneCamera
from .camera import Camera
from .view import View


def newest_camera(app: App) -> tuple[int, SceneCamera] | None:
    rows = [(entity, own) for entity, own, _ in app.query(SceneCamera, Transform) if own.enabled]
    return rows[-1] if rows else None


def _fit_of(app: App, screen: Point) -> float:
    """The screen's size against that which the scene's camera asks for."""
    _, own = newest_camera(app) or (0, SceneCamera())
    if own.size is None:
        return 1.0
    fit = min(screen[0] / own.size.x, screen[1] / own.size.y) / app.service(Physics).pixels_per_unit
    return max(fit, 1e-3)


class SceneView:
    """Keeps a `Camera` to the scene's. If that entity goes, the view stays where it was."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._camera: Camera | None = None
        self._settings: object = None
        self.fit = 1.0

    def camera(self, screen: Point) -> Camera | None:
        app, physics = self._app, self._app.service(Physics)
        if app.settings is not self._settings:  # another level, or a restore
            self._camera, self._settings, self.fit = None, app.settings, 1.0
        if (found := newest_camera(app)) is not None:
            entity, own = found
            camera = self._camera = self._camera or Camera()
            self.fit = _fit_of(app, screen)
            camera.zoom = max(1e-6, min(self.fit * own.zoom * physics.pixels_per_unit, 1e6))
            camera.y_up, camera.limits = physics.is_y_up(app.settings), own.limits
            camera.follow(entity, own.lag, own.lead)
        return self._camera


def with_parallax(app: App, view: View, middle: Vec2) -> View:
    """`middle` is the camera's."""
    poses = view.poses
    for entity, own, _ in app.query(Parallax, Transform):
        poses = poses.copy() if poses is view.poses else poses
        rows = [app.poses.row_of[each] for each in app.search(entity, Transform)]
        poses[rows, :2] += [
            (m - o) * (1 - f) for m, o, f in zip(middle, own.origin, own.factor, strict=True)
        ]
    return view if poses is view.poses else dataclasses.replace(view, poses=poses)

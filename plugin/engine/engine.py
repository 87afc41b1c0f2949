"""The one object that a game holds."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import pygame
import pymunk

from ..ecs import App
from ..psr import Point
from ..systems.control import Input, control_plugin
from ..systems.control.plugin import take_event
from ..systems.destruction import Destruction, destruction_plugin
from ..systems.particles import Particles
from ..systems.physics import Physics, physics_plugin
from ..systems.render import Camera, Overlay, Renderer, render_plugin


class Engine(App):
    """A world with physics, destruction, the stock parts and drawing."""

    def __init__(
        self,
        *,
        space: pymunk.Space | None = None,
        plugins: Iterable[Callable[[Any], object]] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`space` is borrowed: its gravity, solver settings and handlers are never changed."""
        stock = (physics_plugin(space), destruction_plugin, control_plugin, render_plugin)
        super().__init__(plugins=stock, settings=settings)
        self.physics = self.service(Physics)
        self.destruction = self.service(Destruction)
        self.particles = self.service(Particles)
        self.renderer = self.service(Renderer)
        self._own_camera = Camera()
        for plugin in plugins:
            self.add_plugin(plugin)

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        space: pymunk.Space | None = None,
        plugins: Iterable[Callable[[Any], object]] = (),
    ) -> Self:
        """Raises `SceneError`."""
        engine = cls(space=space, plugins=plugins)
        engine.load_scene(path)
        return engine

    def after_step(self, dt: float) -> int:
        """Instead of `update`, for a host that steps its own Space: after each `space.step(dt)`."""
        return self.physics.after_step(dt)

    def despawn(self, entity: int, pieces: bool = False) -> None:
        """With its children, bodies, joints and repositories; with `pieces`, its rubble too."""
        rubble = self.destruction.pieces(entity) if pieces else []
        self.despawn_all(rubble or [entity])

    def process_event(self, event: pygame.event.Event) -> bool:
        """Show it every event. True if a `keyboard` or `mouse` part is bound to this one."""
        return take_event(self, event)

    def draw(
        self,
        surface: pygame.Surface,
        camera: Camera | Point | None = None,
        *,
        overlays: Iterable[Overlay | str] | str = (),
        layers: range | None = None,
    ) -> None:
        """Draws over what is there: the host clears the Surface and flips the display.

        `camera` may be just a scroll offset. `layers` keeps to some, to draw between them.
        """
        if not isinstance(camera, Camera):
            self._own_camera.offset = (0, 0) if camera is None else camera
            self._own_camera.y_up = self.physics.is_y_up(self.settings)
            camera = self._own_camera
        self.service(Input).to_world = camera.to_world
        self.renderer.draw(surface, camera, overlays, layers)

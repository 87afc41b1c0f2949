"""Draws each body's outline in its colour, and each joint as a line."""

import pygame

from ...ecs import App, Transform
from ..images import Sprite
from ..physics import Body, Joint, Physics
from .camera import Camera


class Renderer:
    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)

    def draw(self, surface: pygame.Surface, camera: Camera) -> None:
        app = self._app
        for entity, transform, body in app.query(Transform, Body):
            sprite = app.try_component(entity, Sprite) or Sprite()
            color = sprite.color or app.definition("materials", body.material or "stone").color
            collider = self._physics.collider(entity)
            if collider.radius:
                center = camera.to_screen(transform.world_position)
                pygame.draw.circle(surface, color, center, collider.radius * camera.zoom)
            for part in collider.parts:
                corners = [camera.to_screen(transform.to_world(corner)) for corner in part]
                pygame.draw.polygon(surface, color, corners)
                pygame.draw.polygon(surface, pygame.Color(*color).lerp("black", 0.3), corners, 1)
        for _, joint in app.query(Joint):
            start, end = map(camera.to_screen, self._physics.joints.ends(joint))
            pygame.draw.line(surface, "#3a3a40", start, end, 2)


def render_plugin(app: App) -> None:
    app.provide(Renderer(app))

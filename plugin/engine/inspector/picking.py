"""Finds the entity under the pointer."""

import pygame

from ...ecs import App
from ...psr import Vec2
from ...systems.images import Sprite
from ...systems.physics import Body, Physics, Shape
from ...systems.render import Camera
from .painter import ACCENT, Spot

Marks = list[tuple[int, Vec2]]
"""Some entities that have no size, each with the place on the screen of the ring that shows it."""

_MARK = 9
"""The radius of a ring, in pixels."""


def pick(app: App, camera: Camera, spot: Spot, marks: Marks) -> int | None:
    """Returns the marked entity at a spot, or else the smallest body or other thing there."""
    for entity, mark in marks:
        if (mark - spot).length <= _MARK:
            return entity
    x, y = camera.to_world(spot)
    bodies = app.service(Physics).entities_at((x, y), 2 / camera.zoom)
    others = (entity for cls in (Sprite, Shape) for entity, _ in app.query(cls, without=Body))
    by_area = []
    for entity in bodies or others:
        if box := app.bounds(entity):
            left, top, right, bottom = box
            if bodies or (left <= x <= right and top <= y <= bottom):
                by_area.append(((right - left) * (bottom - top), entity))
    return min(by_area)[1] if by_area else None


def draw_marks(surface: pygame.Surface, marks: Marks, color: str = ACCENT) -> None:
    """Draws the rings."""
    area = surface.get_rect().inflate(2 * _MARK, 2 * _MARK)
    for _, mark in marks:
        if area.left < mark.x < area.right and area.top < mark.y < area.bottom:
            pygame.draw.circle(surface, color, mark, _MARK, 2)
            pygame.draw.circle(surface, color, mark, 2)
